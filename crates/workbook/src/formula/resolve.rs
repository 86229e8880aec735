//! A formula with its names spelt out, in the form that an evaluator takes.

use super::structured::Structured;
use super::usage::Usage;
use super::{Formula, Kind, Piece, functions, split_sheet};
use crate::evaluator::{Evaluator, sheet_alias};
use origin::Workbook;
use origin::workbook::ExcelTable;

/// Names may be defined by other names, but not for ever.
const MAX_NAME_DEPTH: usize = 8;
const MAX_BYTES: usize = 100_000;

/// Where a formula stands, as far as its names go.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub workbook: &'a Workbook,
    pub sheet: usize,
    pub table: Option<&'a ExcelTable>,
}

pub struct Resolved {
    /// It stands in the sheet's first row.
    pub formula: Formula,
    /// The sheet of each reference. `None` is another workbook.
    pub sheets: Vec<Option<usize>>,
    pub usage: Usage,
    /// It can be given to the evaluator.
    pub is_evaluable: bool,
    /// It could reach outside the workbook, for all that we know.
    pub may_call_out: bool,
    /// Its result changes when it or its references move.
    pub is_positional: bool,
    /// Subtotals pass over each other, and over hidden rows.
    pub is_subtotal: bool,
}

fn prefix(sheet: &str) -> String {
    format!("'{}'!", sheet.replace('\'', "''"))
}

impl<'a> Scope<'a> {
    pub fn at(workbook: &'a Workbook, sheet: usize, (row, column): (u32, u32)) -> Scope<'a> {
        let mut tables = workbook.sheets[sheet].tables.iter();
        Scope {
            workbook,
            sheet,
            table: tables.find(|table| table.area.holds(row, column)),
        }
    }

    fn table_cells(&self, reference: &Structured) -> Option<String> {
        if reference.table.is_empty() {
            return reference.cells_in(self.table?);
        }
        let name = reference.table.to_lowercase();
        self.workbook.sheets.iter().find_map(|sheet| {
            let mut tables = sheet.tables.iter();
            let table = tables.find(|table| table.name.to_lowercase() == name)?;
            Some(prefix(&sheet.name) + &reference.cells_in(table)?)
        })
    }

    fn definition(&self, text: &str) -> Option<Formula> {
        let (sheet, name) = split_sheet(text);
        let sheet = sheet.map_or(Some(self.sheet), |own| self.workbook.sheet_index(&own))?;
        let name = name.to_lowercase();
        let belonging_to = |owner: Option<&String>| {
            let mut names = self.workbook.names.iter();
            names.find(|own| own.name.to_lowercase() == name && own.sheet.as_ref() == owner)
        };
        let own = belonging_to(Some(&self.workbook.sheets[sheet].name));
        let formula = Formula::parse(&own.or(belonging_to(None))?.formula);
        let mut corners = formula.references.iter().flat_map(|own| own.corners);
        // A name with a relative reference means other cells in each place.
        let is_fixed = corners.all(|corner| {
            corner.fixed_row == corner.row.is_some()
                && corner.fixed_column == corner.column.is_some()
        });
        is_fixed.then_some(formula)
    }

    fn meaning(&self, name: &str, depth: usize) -> Option<String> {
        if let Some(reference) = Structured::parse(name) {
            return self.table_cells(&reference);
        }
        let Some(definition) = self.definition(name).filter(|_| depth < MAX_NAME_DEPTH) else {
            return self.table_cells(&Structured::whole(name));
        };
        let text = self.spelt_out(&definition, depth + 1);
        let is_bare = !definition.has(Kind::Operator) && !definition.has(Kind::Separator);
        Some(if is_bare { text } else { format!("({text})") })
    }

    /// The sheets of `Jan:Mar!B2`.
    fn sheets_between(&self, names: &str) -> Option<Vec<String>> {
        let (first, last) = names.split_once(':')?;
        let first = self.workbook.sheet_index(first)?;
        let last = self.workbook.sheet_index(last)?;
        let sheets = &self.workbook.sheets[first.min(last)..=first.max(last)];
        Some(sheets.iter().map(|sheet| prefix(&sheet.name)).collect())
    }

    /// What cannot be spelt out stays as it is.
    fn spelt_out(&self, formula: &Formula, depth: usize) -> String {
        let mut text = String::new();
        let mut references = formula.references.iter();
        for piece in formula.pieces.iter() {
            match &piece.kind {
                Kind::Name if text.len() < MAX_BYTES => {
                    text += &self
                        .meaning(&piece.text, depth)
                        .unwrap_or(piece.text.clone());
                }
                Kind::Reference { sheet } => {
                    let mut cells = String::new();
                    if let Some(reference) = references.next() {
                        reference.write(&mut cells);
                    }
                    let sheets = sheet.as_ref().and_then(|own| self.sheets_between(own));
                    let sheets = sheets.unwrap_or_else(|| vec![piece.text.clone()]);
                    let each: Vec<_> = sheets.into_iter().map(|own| own + &cells).collect();
                    text += &each.join(",");
                }
                _ => text += &piece.text,
            }
        }
        text
    }

    /// `written` stands in the sheet's first row.
    pub fn resolve(&self, written: &Formula, evaluator: &dyn Evaluator) -> Resolved {
        let spans_sheets = written.sheets().flatten().any(|name| name.contains(':'));
        let mut formula = written.clone();
        if written.has(Kind::Name) || spans_sheets {
            formula = Formula::parse(&self.spelt_out(written, 0));
            formula.is_array = written.is_array;
        }
        let index_of = |name: Option<&str>| {
            name.map_or(Some(self.sheet), |name| self.workbook.sheet_index(name))
        };
        let sheets: Vec<_> = formula.sheets().map(index_of).collect();
        let names: Vec<String> = formula.functions().collect();
        let uses = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&&**name));
        let is_unknown = |name: &String| !functions::is_listed(name) && !evaluator.knows(name);
        // The parameters of `LET` and `LAMBDA` are not the workbook's names.
        let is_open = |piece: &Piece| match piece.kind {
            Kind::Name => !piece.text.starts_with("_xlpm."),
            _ => piece.kind == Kind::Unreadable,
        };
        let has_open_names = formula.pieces.iter().any(is_open);
        let may_call_out = has_open_names
            || sheets.contains(&None)
            || names
                .iter()
                .any(|own| functions::calls_out(own) || is_unknown(own));
        let is_beyond_values = names.iter().any(|name| functions::is_beyond_values(name));
        let mut usage = Usage::of(&formula);
        usage.reads_anything |= has_open_names;
        formula.pieces = for_evaluator(&formula, &sheets, &usage).into();
        Resolved {
            is_evaluable: !may_call_out && !is_beyond_values,
            is_positional: uses(&["ROW", "COLUMN", "CELL"]),
            is_subtotal: uses(&["SUBTOTAL", "AGGREGATE"]),
            may_call_out,
            formula,
            sheets,
            usage,
        }
    }
}

/// With bare names of functions, plain names of sheets, and Excel's unwritten `@` written.
fn for_evaluator(formula: &Formula, sheets: &[Option<usize>], usage: &Usage) -> Vec<Piece> {
    let mut pieces = formula.pieces.to_vec();
    let mut sheets = sheets.iter();
    for (index, piece) in pieces.iter_mut().enumerate() {
        match &piece.kind {
            Kind::Call => piece.text = functions::bare_name(&piece.text) + "(",
            Kind::Space if !piece.text.is_empty() => piece.text = " ".into(),
            Kind::Reference { sheet } => {
                let own = sheets.next().copied().flatten();
                let alias = own.filter(|_| sheet.is_some()).map(sheet_alias);
                piece.text = alias.map(|alias| alias + "!").unwrap_or_default();
                if usage.intersected.contains(&index) {
                    piece.text.insert(0, '@');
                }
            }
            _ => {}
        }
    }
    pieces
}
