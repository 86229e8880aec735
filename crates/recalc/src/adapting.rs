//! Rewrites a formula where the library would not give Excel's result.

use crate::corrections::{self, COMPARED, DIFFERENCE, FORMAT, KEY, SETTLED};
use crate::functions::{EACH, FITTED, variable};
use crate::terms::{Term, Terms, call, flat, nested};
use workbook::formula::functions::{Takes, bare_name, is_listed, takes};
use workbook::formula::{Formula, Kind, Reference};
use workbook::{Task, TaskRun};

const COMPARISONS: [&str; 6] = ["=", "<>", "<", ">", "<=", ">="];
/// They would see the digits past Excel's fifteen.
const SEEING_DIGITS: [&str; 19] = [
    "CONCAT",
    "CONCATENATE",
    "EXACT",
    "FIND",
    "INT",
    "LEFT",
    "LEN",
    "LOWER",
    "MID",
    "PROPER",
    "REPLACE",
    "REPT",
    "RIGHT",
    "SEARCH",
    "SUBSTITUTE",
    "SWITCH",
    "TEXTJOIN",
    "TRIM",
    "UPPER",
];

/// `None` if it cannot be taken apart, or has no sure meaning.
pub fn adapted(run: &TaskRun, task: &Task) -> Option<Formula> {
    if crate::local_dates::are_read_by(run, task) {
        return None;
    }
    let adapter = Adapter { today: task.today };
    let terms = adapter.terms(nested(&with_even_columns(run, task))?);
    let number = |number: u32| vec![Term::literal(&number.to_string())];
    Some(flat(match run.block {
        Some(block) => {
            let size = [block.height, block.width, block.is_dynamic.into()];
            call(
                FITTED,
                [terms].into_iter().chain(size.map(number)).collect(),
            )
        }
        None if run.may_spill => call("@", vec![terms]),
        None => with_exact_zero(terms),
    }))
}

/// The library ends each whole column at its own last cell, so that two do not fit together as
/// arrays. Here they all end just past the last row of any sheet.
fn with_even_columns(run: &TaskRun, task: &Task) -> Formula {
    let mut formula = run.formula.clone();
    let takes_arrays = |name: String| ["AGGREGATE", "LOOKUP", "SUMPRODUCT"].contains(&&*name);
    let has_arrays = run.block.is_some() || run.formula.functions().any(takes_arrays);
    let is_whole = |own: &&mut Reference| has_arrays && own.corners[0].row.is_none();
    for reference in formula.references.iter_mut().filter(is_whole) {
        let columns = task.sheets.iter().flat_map(|sheet| sheet.columns);
        let height = columns.map(Vec::len).max().unwrap_or(0) as u32;
        for (corner, row) in reference.corners.iter_mut().zip([0, height.max(1)]) {
            corner.row = Some(row);
            corner.fixed_row = true;
        }
    }
    formula
}

/// Excel makes 0 of a last subtraction that leaves only noise.
fn with_exact_zero(mut terms: Terms) -> Terms {
    let is_operand = |term: &Term| match term {
        Term::Piece(own) => own.kind != Kind::Operator || own.text == "%",
        _ => true,
    };
    let is_sign =
        |index: &usize| terms[*index].is_operator(&["+", "-"]) && is_operand(&terms[index - 1]);
    let is_sum = !terms
        .iter()
        .any(|term| term.is_operator(&COMPARISONS) || term.is_operator(&["&"]));
    let last = (1..terms.len()).rfind(is_sign);
    let Some(minus) = last.filter(|index| is_sum && terms[*index].is_operator(&["-"])) else {
        return terms;
    };
    let right = terms.split_off(minus + 1);
    terms.pop();
    call(DIFFERENCE, vec![as_number(terms), as_number(right)])
}

/// The library's own arithmetic makes the number, or the error.
fn as_number(terms: Terms) -> Terms {
    [call("", vec![terms]), vec![Term::literal("*1")]].concat()
}

/// The library compares anything with such a text as Excel does.
fn is_plain_text(terms: &[Term]) -> bool {
    matches!(terms, [Term::Piece(own)] if own.text.starts_with('"') && own.text.is_ascii())
}

/// The number of each row or column of a range. The library gives only the first.
fn numbers_of(name: &str, range: Vec<Terms>) -> Terms {
    let count = call(&format!("{name}S"), range.clone());
    let first = call("MIN", vec![call(name, range)]);
    let one = vec![Term::literal("1")];
    match name {
        "ROW" => call("SEQUENCE", vec![count, one, first]),
        _ => call("SEQUENCE", vec![one, count, first]),
    }
}

/// Rounded to fifteen digits, unless it is written out.
fn settled(terms: Terms) -> Terms {
    match &terms[..] {
        [] | [Term::Piece(_) | Term::List(_)] => terms,
        _ => call(SETTLED, vec![terms]),
    }
}

/// Changes each operand of these operators, if there are any.
fn with_operands(terms: &[Term], operators: &[&str], change: impl Fn(Terms) -> Terms) -> Terms {
    let mut changed = Terms::new();
    let mut signs = terms.iter().filter(|term| term.is_operator(operators));
    for operand in terms.split(|term| term.is_operator(operators)) {
        changed.extend(change(operand.to_vec()));
        changed.extend(signs.next().cloned());
    }
    changed
}

/// Whether it surely gives several values.
fn is_array(terms: &[Term]) -> bool {
    terms.iter().any(|term| match term {
        Term::Piece(_) => false,
        Term::List(_) => true,
        Term::Reference(piece, own) => own.is_several_cells() && !piece.text.starts_with('@'),
        Term::Call(name, arguments) => match &*bare_name(name) {
            // It is the `EACH` that `lifted` makes.
            "LET" => arguments.first().is_some_and(|own| is_variable(own)),
            "SEQUENCE" => true,
            "" | "CHOOSE" | "IF" | "IFS" | COMPARED | SETTLED => {
                arguments.iter().any(|own| is_array(own))
            }
            _ => false,
        },
    })
}

fn is_cell(terms: &[Term]) -> bool {
    matches!(terms, [Term::Reference(..)]) && !is_array(terms)
}

fn is_false(terms: Option<&Terms>) -> bool {
    matches!(terms.map(Vec::as_slice), Some([Term::Call(name, _)]) if name == "FALSE")
}

fn is_variable(terms: &[Term]) -> bool {
    matches!(terms, [Term::Piece(own)] if own.text == variable(0))
}

struct Adapter<'a> {
    today: &'a str,
}

impl Adapter<'_> {
    fn terms(&self, terms: Terms) -> Terms {
        let adapt = |term| match term {
            Term::Call(name, arguments) => self.call(&name, arguments),
            other => vec![other],
        };
        let terms: Terms = terms.into_iter().flat_map(adapt).collect();
        let joined = |terms: Terms| match terms.iter().any(|term| term.is_operator(&["&"])) {
            true => with_operands(&terms, &["&"], settled),
            false => terms,
        };
        let terms = with_operands(&terms, &COMPARISONS, joined);
        let sides = Vec::from_iter(terms.split(|term| term.is_operator(&COMPARISONS)));
        match sides.len() > 1 && !sides.iter().any(|side| is_plain_text(side)) {
            true => with_operands(&terms, &COMPARISONS, |side| call(COMPARED, vec![side])),
            false => terms,
        }
    }

    fn call(&self, written: &str, arguments: Vec<Terms>) -> Terms {
        let name = bare_name(written);
        let mut arguments = Vec::from_iter(arguments.into_iter().map(|own| self.terms(own)));
        if SEEING_DIGITS.contains(&&*name) {
            arguments = arguments.into_iter().map(settled).collect();
        }
        let is_literal = |index: usize, texts: &[&str]| {
            let argument = arguments.get(index).map(Vec::as_slice);
            matches!(argument, Some([Term::Piece(own)]) if texts.contains(&&*own.text))
        };
        let is_corrected = match &*name {
            // So that the library needs no clock.
            "TODAY" => {
                return call(
                    "DATE",
                    vec![vec![Term::literal(&self.today.replace('-', ","))]],
                );
            }
            "ROW" | "COLUMN" if arguments.iter().any(|own| is_array(own)) => {
                return numbers_of(&name, arguments);
            }
            "HLOOKUP" | "MATCH" | "VLOOKUP" => {
                let is_exact =
                    is_literal(arguments.len() - 1, &["0", "FALSE"]) || is_false(arguments.last());
                if let Some(key) = arguments.first_mut().filter(|key| is_exact && is_cell(key)) {
                    *key = call(KEY, vec![key.clone()]);
                }
                false
            }
            "TEXT" => {
                if let Some(format) = arguments.get_mut(1) {
                    *format = call(FORMAT, vec![format.clone()]);
                }
                false
            }
            "SEARCH" => {
                for text in arguments.iter_mut().take(2) {
                    *text = lifted("LOWER", &corrections::name_for("LOWER"), vec![text.clone()]);
                }
                false
            }
            "AGGREGATE" => is_literal(0, &["14", "15"]) && is_literal(1, &["6"]),
            "LOOKUP" => arguments
                .get(1)
                .is_some_and(|own| is_array(own) && own.len() > 1),
            "CEILING" | "FLOOR" => {
                arguments = arguments.into_iter().map(as_number).collect();
                true
            }
            name => corrections::replaces(name),
        };
        let own_name = if is_corrected {
            corrections::name_for(&name)
        } else {
            written.to_owned()
        };
        match is_listed(&name) {
            true => lifted(&name, &own_name, arguments),
            false => call(&own_name, arguments),
        }
    }
}

/// The library gives a function only the first of several values, where Excel goes through them.
fn lifted(name: &str, own_name: &str, mut arguments: Vec<Terms>) -> Terms {
    let is_lifted = |index: usize, taken| {
        let is_value = takes(name, index) == taken || (name, index) == ("AGGREGATE", 3);
        is_value && is_array(&arguments[index])
    };
    let places = |taken| (0..arguments.len()).filter(move |index| is_lifted(*index, taken));
    let mut places = match places(Takes::Value).next() {
        Some(_) => Vec::from_iter(places(Takes::Value).chain(places(Takes::Either))),
        None => return call(own_name, arguments),
    };
    places.sort_unstable();
    places.dedup();
    // LET only tells the library that the variables are no defined names.
    let mut declared = Vec::new();
    let mut arrays = Vec::new();
    for (number, place) in places.into_iter().enumerate() {
        let variable = vec![Term::literal(&variable(number))];
        declared.extend([variable.clone(), vec![Term::literal("0")]]);
        arrays.push(std::mem::replace(&mut arguments[place], variable));
    }
    arrays.insert(0, call(own_name, arguments));
    declared.push(call(EACH, arrays));
    call("LET", declared)
}
