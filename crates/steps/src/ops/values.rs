//! Steps that change cells where they stand.

use super::read::{self, index, indexes, meaning, some};
use crate::{Case, ColumnName, Literal, Mapping, Report, StepError, clusters};
use regex::{NoExpand, Regex, RegexBuilder};
use std::convert::Infallible;
use table::reading::{Choice, DateStyle, NumberStyle, Reading, date};
use table::text::{self, is_space, listed, quoted};
use table::{Cell, Column, Kind, Rows, Table, Tag, Value};

pub fn push_trimmed(text: &str, keep_inner: bool, out: &mut String) {
    let text = text::trim(text);
    let plain = text.is_ascii() && !text.as_bytes().windows(2).any(|pair| pair == b"  " || pair[0] == b'\t');
    if keep_inner || plain {
        return out.push_str(text);
    }
    // Line breaks inside a cell are meant.
    let is_gap = |c: char| is_space(c) && c != '\n' && c != '\r';
    for (index, word) in text.split(is_gap).filter(|word| !word.is_empty()).enumerate() {
        out.extend((index > 0).then_some(' '));
        out.push_str(word);
    }
}

pub fn push_case(text: &str, case: Case, out: &mut String) {
    match case {
        Case::Lower if text.is_ascii() => {
            let start = out.len();
            out.push_str(text);
            out[start..].make_ascii_lowercase();
        }
        Case::Lower => out.push_str(&text.to_lowercase()),
        Case::Upper => out.push_str(&text.to_uppercase()),
        Case::Title | Case::Sentence => {
            let (mut capital, mut letters) = (true, 0);
            for letter in text.to_lowercase().chars() {
                if capital {
                    out.extend(letter.to_uppercase())
                } else {
                    out.push(letter)
                }
                capital = match letter {
                    _ if letter.is_alphanumeric() => false,
                    _ if case == Case::Sentence => capital || ".!?".contains(letter),
                    // O'Brien, but Joe's.
                    '\'' | '’' => letters <= 1,
                    _ => !('\u{300}'..='\u{36f}').contains(&letter),
                };
                letters = if letter.is_alphanumeric() { letters + 1 } else { 0 };
            }
        }
    }
}

fn text_tag(old: Cell) -> Tag {
    if old.tag.kind() == Kind::Quoted { old.tag } else { Tag::WRITTEN }
}

/// Rewrites each named column, or each column if none is named.
fn each(
    table: &mut Table,
    names: &[ColumnName],
    mut work: impl FnMut(&mut Column, &Rows) -> Result<(), StepError>,
) -> Result<(), StepError> {
    let chosen = if names.is_empty() {
        (0..table.columns.len()).filter(|index| table.columns[*index].formulas.is_none()).collect()
    } else {
        indexes(table, names)?
    };
    for index in chosen {
        table.columns[index].check_results()?;
        work(&mut table.columns[index], &table.rows)?;
    }
    Ok(())
}

fn rewrite(column: &mut Column, rows: &Rows, mut work: impl FnMut(&Column, Cell, &mut String) -> Option<Tag>) {
    let Ok(cells) = column.cells.rewrite(rows, |cell, out| Ok::<_, Infallible>(work(column, cell, out)));
    column.cells = cells;
}

/// Changes spacing or case, which leaves the meaning of a cell as it is.
pub fn retype(table: &mut Table, names: &[ColumnName], write: impl Fn(&str, &mut String)) -> Result<(), StepError> {
    each(table, names, |column, rows| {
        rewrite(column, rows, |_, cell, out| {
            (!cell.tag.is_typed()).then(|| write(cell.text, out))?;
            (out != cell.text).then(|| text_tag(cell))
        });
        Ok(())
    })
}

pub fn finder(find: &str, is_pattern: bool, whole_cell: bool, match_case: bool) -> Result<Regex, StepError> {
    if find.is_empty() {
        return Err(StepError::Needs("something to find"));
    }
    let pattern = if is_pattern { find.to_owned() } else { regex::escape(find) };
    let pattern = if whole_cell { format!(r"^\s*(?:{pattern})\s*$") } else { pattern };
    let built = RegexBuilder::new(&pattern).case_insensitive(!match_case).build();
    built.map_err(|error| {
        StepError::Pattern(
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned(),
        )
    })
}

pub fn replace(
    table: &mut Table,
    names: &[ColumnName],
    find: &Regex,
    with: &str,
    is_pattern: bool,
) -> Result<(), StepError> {
    each(table, names, |column, rows| {
        let mut changed = false;
        let cells = column.cells.rewrite(rows, |cell, out| {
            // A workbook's numbers and dates are not text, unless their column is named.
            if (cell.tag.is_typed() && names.is_empty()) || !find.is_match(cell.text) {
                return Ok(None);
            }
            table::limits::CELL_BYTES.check(find.find_iter(cell.text).count() * with.len())?;
            out.push_str(&if is_pattern {
                find.replace_all(cell.text, with)
            } else {
                find.replace_all(cell.text, NoExpand(with))
            });
            changed |= out != cell.text;
            table::limits::CELL_BYTES.check(out.len()).map(|()| (out != cell.text).then(|| text_tag(cell)))
        });
        column.cells = cells.map_err(|(_, error)| error)?;
        if changed {
            column.review_reading(rows);
        }
        Ok(())
    })
}

/// Writes a literal in the column's style if it is one of its values, and as text if not.
fn write_literal(column: &Column, literal: &Literal, typed: Option<Value>, old: Cell, out: &mut String) -> Tag {
    column.spell(typed.unwrap_or(Value::Text(&literal.text())), old, out)
}

pub fn map(
    table: &mut Table,
    name: &ColumnName,
    mappings: &[Mapping],
    exact: bool,
    report: &mut Report,
) -> Result<(), StepError> {
    each(table, std::slice::from_ref(name), |column, rows| {
        let key = |text: &str| if exact { text.to_owned() } else { text::match_key(text) };
        let (mut by_text, mut by_value, mut targets) =
            (foldhash::HashMap::default(), foldhash::HashMap::default(), Vec::new());
        for (index, mapping) in mappings.iter().enumerate().rev() {
            by_text.insert(key(&mapping.from.text()), index);
            by_value.extend(
                read::literal(&mapping.from, column)?
                    .filter(|_| !exact && column.alternative.is_none())
                    .map(|value| (value, index)),
            );
            targets.push((read::literal(&mapping.to, column)?, false));
        }
        targets.reverse();
        rewrite(column, rows, |column, cell, out| {
            let typed = column.reading.value(cell).detached();
            let index = *by_text.get(&key(cell.text)).or_else(|| by_value.get(&typed?))?;
            targets[index].1 = true;
            Some(write_literal(column, &mappings[index].to, targets[index].0, cell, out)).filter(|_| out != cell.text)
        });
        let unused =
            listed(mappings.iter().zip(&targets).filter(|(_, target)| !target.1).map(|(mapping, _)| &mapping.from));
        if !unused.is_empty() {
            report.note(format!("Not found in {name}: {unused}."));
        }
        column.review_reading(rows);
        Ok(())
    })
}

pub fn unify(table: &mut Table, name: &ColumnName) -> Result<(), StepError> {
    each(table, std::slice::from_ref(name), |column, rows| {
        let source = column.clone();
        let clusters = clusters::find(&source, rows, false);
        let usual: foldhash::HashMap<&str, &str> =
            clusters.iter().flat_map(|cluster| cluster[1..].iter().map(|(text, _)| (*text, cluster[0].0))).collect();
        rewrite(column, rows, |column, cell, out| {
            out.push_str(usual.get(cell.text).filter(|_| matches!(column.reading.value(cell), Value::Text(_)))?);
            Some(text_tag(cell))
        });
        Ok(())
    })
}

pub fn fill(table: &mut Table, names: &[ColumnName], value: &Literal) -> Result<(), StepError> {
    each(table, some(names)?, |column, rows| {
        let typed = read::literal(value, column)?;
        rewrite(column, rows, |column, cell, out| {
            cell.is_blank().then(|| write_literal(column, value, typed, cell, out))
        });
        column.review_reading(rows);
        Ok(())
    })
}

pub fn fill_down(table: &mut Table, names: &[ColumnName]) -> Result<(), StepError> {
    each(table, some(names)?, |column, rows| {
        let (mut sources, mut above) = (vec![None; rows.held().len()], None);
        for row in rows.iter().copied() {
            if column.cells.get(row).is_blank() { sources[row as usize] = above } else { above = Some(row) }
        }
        let Ok(cells) = column.cells.rewrite_rows(rows, |row, _, out| {
            let source = sources[row as usize].map(|source| column.cells.get(source));
            out.extend(source.map(|cell| cell.text));
            Ok::<_, Infallible>(source.map(|cell| cell.tag.with_formula(false)))
        });
        column.cells = cells;
        Ok(())
    })
}

fn report_odd(column: &Column, rows: &Rows, report: &mut Report) {
    let odd = column.cells.map(rows, |cell| column.reading.is_odd(cell));
    let odd: Vec<_> = rows.iter().copied().filter(|row| odd[*row as usize]).collect();
    let example = quoted(odd.first().map_or("", |row| column.cells.get(*row).text));
    report.warn_of(odd, |rows| {
        format!(
            "{rows} left as they are in {}, holding no {}, such as {example}.",
            quoted(&column.name),
            column.reading.type_name()
        )
    });
}

pub fn read_as(table: &mut Table, name: &ColumnName, choice: Choice, report: &mut Report) -> Result<(), StepError> {
    each(table, std::slice::from_ref(name), |column, rows| {
        let wants_dates = matches!(choice, Choice::Dmy | Choice::Mdy | Choice::Ymd);
        // A workbook's 20250304 is a number until it is read as a date.
        rewrite(column, rows, |_, cell, out| {
            out.push_str(cell.text);
            let compact_date = wants_dates && cell.tag.kind() == Kind::Number && cell.text.len() == 8;
            (compact_date || (choice == Choice::Text && cell.tag.is_typed())).then_some(Tag::of(Kind::Text))
        });
        column.read_as(choice, rows);
        rewrite(column, rows, |column, cell, out| {
            let value = column.reading.value(cell).detached().filter(|_| cell.tag.kind() == Kind::Text)?;
            Some(column.spell(value, cell, out))
        });
        report_odd(column, rows, report);
        Ok(())
    })
}

pub fn number_style(places: u8, thousands: bool, decimal_comma: bool, unit: &str) -> NumberStyle {
    let unit = unit.trim();
    let (prefix, suffix) = match unit {
        "" | "%" => (String::new(), unit.to_owned()),
        _ if decimal_comma => (String::new(), format!(" {unit}")),
        _ => (if unit.ends_with(char::is_alphabetic) { format!("{unit} ") } else { unit.to_owned() }, String::new()),
    };
    let thousands = thousands.then_some(if decimal_comma { '.' } else { ',' });
    NumberStyle {
        decimal_comma,
        thousands,
        places: u32::from(places).min(20),
        prefix,
        suffix,
        ..NumberStyle::default()
    }
}

pub fn date_reading(format: &str) -> Result<Reading, StepError> {
    let pattern = format.trim().to_lowercase();
    let order = match pattern.chars().find(|letter| "ymd".contains(*letter)) {
        Some('d') => date::Order::DayFirst,
        Some('m') => date::Order::MonthFirst,
        _ => date::Order::YearFirst,
    };
    let reading = Reading::Date(DateStyle { order, pattern, ..DateStyle::default() });
    let (probe, mut text) = (Value::Date(jiff::civil::date(2025, 3, 4).into()), String::new());
    reading.spell(probe, &mut text);
    let reads_back = reading.value(Cell::written(&text)) == probe;
    reads_back.then_some(reading).ok_or(StepError::Needs(
        "a format with a year, month and day, such as dd/mm/yyyy. For part of a date, calculate a column with TEXT",
    ))
}

fn require(table: &Table, names: &[ColumnName], like: &Reading) -> Result<(), StepError> {
    for name in some(names)? {
        let column = meaning(table, name)?;
        let filled = table
            .rows
            .iter()
            .find(|row| column.reading.type_name() != like.type_name() && !column.cells.get(**row).is_blank());
        if let Some(row) = filled {
            return Err(read::unfit(
                table,
                column,
                *row,
                if matches!(like, Reading::Date(_)) { "read as a date" } else { "read as a number" },
            ));
        }
    }
    Ok(())
}

pub fn reformat(
    table: &mut Table,
    names: &[ColumnName],
    reading: &Reading,
    report: &mut Report,
) -> Result<(), StepError> {
    if matches!(reading, Reading::Number(style) if style.parse(&format!("{}1{}", style.prefix, style.suffix)).is_none())
    {
        return Err(StepError::Needs("a currency sign or code that it knows, such as €, $ or CHF, or else %"));
    }
    require(table, names, reading)?;
    each(table, names, |column, rows| {
        report_odd(column, rows, report);
        // A workbook's own numbers and dates keep their values and get a new format.
        let code = |with_time| match reading {
            Reading::Date(style) => Some(style.format_code(with_time)),
            Reading::Number(style) if *style != NumberStyle::default() => Some(style.format_code(style.places)),
            _ => None,
        };
        let formats = [false, true].map(|with_time| {
            column.formats.push(code(with_time).filter(|_| column.usual_tag.is_some())?);
            Some(column.formats.len() - 1)
        });
        rewrite(column, rows, |column, cell, out| {
            let value = column.reading.value(cell).detached()?;
            if cell.tag.is_typed() {
                out.push_str(cell.text);
                return Some(cell.tag.with_format(formats[usize::from(cell.text.contains('T'))]));
            }
            reading.spell(value, out);
            Some(text_tag(cell))
        });
        column.usual_tag = column.usual_tag.map(|tag| tag.with_format(formats[0]));
        (column.reading, column.alternative, column.reading_chosen) = (reading.clone(), None, true);
        Ok(())
    })
}

pub fn round(table: &mut Table, names: &[ColumnName], places: i8, report: &mut Report) -> Result<(), StepError> {
    require(table, names, &Reading::Number(NumberStyle::default()))?;
    each(table, names, |column, rows| {
        report_odd(column, rows, report);
        let Reading::Number(style) = &mut column.reading else { return Ok(()) };
        // People round the percentage that they see, not the fraction under it.
        let shift = if style.unit() == "%" { 2 } else { 0 };
        style.places = style.places.min(places.max(0) as u32);
        rewrite(column, rows, |column, cell, out| {
            let Value::Number(number) = column.reading.value(cell) else { return None };
            let shift = if column.format_of(cell.tag).is_some_and(|code| code.contains('%')) { 2 } else { shift };
            let rounded = table::round(number, i32::from(places) + shift)?;
            (rounded != number || (rounded.scale() < number.scale() && !cell.tag.is_typed()))
                .then(|| column.spell(Value::Number(rounded), cell, out))
        });
        Ok(())
    })
}

pub fn keep_values(table: &mut Table, names: &[ColumnName]) -> Result<(), StepError> {
    for name in some(names)? {
        let index = index(table, name)?;
        table.columns[index].formulas = None;
        rewrite(&mut table.columns[index], &table.rows, |_, cell, out| {
            out.push_str(cell.text);
            Some(cell.tag.with_formula(false))
        });
    }
    Ok(())
}
