//! Roughly which cells a formula reads, for telling a total from a record, and for a table that
//! has no copy of its workbook.

use formualizer_parse::tokenizer::{TokenStream, TokenSubType, TokenType};
use origin::address::Area;
use std::collections::BTreeSet;
use table::{Column, Table};
use workbook::formula::split_sheet;

/// Told relative to the formula's row, so that a formula filled down a column reads the same on
/// each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reads {
    /// First and last column of each reference to the formula's own row.
    pub own_row: Vec<(u32, u32)>,
    pub elsewhere: Vec<Area>,
    /// Columns of an Excel table, by header, and whether other rows of them are read.
    pub headers: Vec<(String, bool)>,
    pub sheets: BTreeSet<String>,
    pub anything: bool,
}

/// A formula that reads only its own row, with column names in place of its references, as a step
/// would have it.
pub fn by_column_names(formula: &str, table: &Table) -> Option<String> {
    let source = format!("={formula}");
    let tokens = TokenStream::new(&source).ok()?;
    let mut rows = BTreeSet::new();
    let pieces = tokens.spans.iter().map(|span| {
        let text = source.get(span.start..span.end)?;
        if (span.token_type, span.subtype) != (TokenType::Operand, TokenSubType::Range) {
            return Some(text.to_owned());
        }
        let columns: Vec<&Column> =
            match Area::parse(text).filter(|area| area.rows.start() == area.rows.end()) {
                Some(area)
                    if !text
                        .trim_end_matches(|c: char| c.is_ascii_digit())
                        .ends_with('$') =>
                {
                    rows.insert(*area.rows.start());
                    area.columns
                        .map(|id| table.column_by_id(id))
                        .collect::<Option<_>>()?
                }
                _ => {
                    let header = text
                        .strip_suffix(']')
                        .filter(|_| text.contains("#This Row") || text.contains('@'))?;
                    vec![
                        &table.columns[table
                            .find(header.trim_end_matches(']').rsplit(['[', '@']).next()?)?],
                    ]
                }
            };
        Some(
            columns
                .iter()
                .map(|column| table::text::bracketed(&column.name))
                .collect::<Vec<_>>()
                .join(", "),
        )
    });
    pieces
        .collect::<Option<String>>()
        .filter(|_| rows.len() <= 1)
}

impl Reads {
    pub fn anything() -> Reads {
        Reads {
            anything: true,
            ..Reads::default()
        }
    }

    pub fn of(formula: &str, sheet: &str, row: u32) -> Reads {
        let Ok(tokens) = TokenStream::new(&format!("={formula}")) else {
            return Reads::anything();
        };
        let mut reads = Reads::default();
        for token in (0..tokens.len()).filter_map(|index| tokens.get(index)) {
            match (token.span.token_type, token.span.subtype) {
                (TokenType::Operand, TokenSubType::Range) => reads.add(token.value, sheet, row),
                (TokenType::Func, TokenSubType::Open) => {
                    reads.anything |= matches!(
                        &*token.value.to_uppercase(),
                        "INDIRECT(" | "OFFSET(" | "ROW("
                    );
                }
                (TokenType::OpInfix, _) => reads.anything |= token.value == ":",
                _ => {}
            }
        }
        reads
    }

    fn add(&mut self, reference: &str, own_sheet: &str, row: u32) {
        match split_sheet(reference) {
            // Another workbook, which nothing here can change.
            (Some(sheet), _) if sheet.starts_with('[') => {}
            (Some(sheet), _) if sheet.contains(':') => self.anything = true,
            (Some(sheet), _) if !sheet.eq_ignore_ascii_case(own_sheet) => {
                _ = self.sheets.insert(sheet)
            }
            (_, place) => match Area::parse(place) {
                Some(area)
                    if area.rows == (row..=row) && !place.contains(&format!("${}", row + 1)) =>
                {
                    self.own_row
                        .push((*area.columns.start(), *area.columns.end()));
                }
                Some(area) => self.elsewhere.push(area),
                None if place.ends_with(']') && !place.contains("]:[") => {
                    let header = place
                        .trim_end_matches(']')
                        .rsplit('[')
                        .next()
                        .unwrap_or_default();
                    let own_row = place.contains("#This Row") || place.contains('@');
                    self.headers
                        .push((header.trim_start_matches('@').to_owned(), !own_row));
                }
                None => self.anything = true,
            },
        }
    }

    /// What a shared formula reads when copied to another cell. References that may be fixed are
    /// kept as well.
    pub fn copied(&self, rows: u32, columns: u32) -> Reads {
        let mut copy = self.clone();
        for span in copy.own_row.iter_mut() {
            span.1 = span.1.saturating_add(columns);
        }
        for area in &mut copy.elsewhere {
            area.rows = *area.rows.start()..=area.rows.end().saturating_add(rows);
            area.columns = *area.columns.start()..=area.columns.end().saturating_add(columns);
        }
        copy
    }

    /// Takes in the next formula down a column, if it differs only in the rows that it reads.
    pub fn absorb(&mut self, next: &Reads) -> bool {
        let alike = (&self.own_row, &self.headers, &self.sheets, self.anything)
            == (&next.own_row, &next.headers, &next.sheets, next.anything)
            && self
                .elsewhere
                .iter()
                .map(|area| &area.columns)
                .eq(next.elsewhere.iter().map(|area| &area.columns));
        for (area, next) in self
            .elsewhere
            .iter_mut()
            .zip(&next.elsewhere)
            .filter(|_| alike)
        {
            area.rows =
                *area.rows.start().min(next.rows.start())..=*area.rows.end().max(next.rows.end());
        }
        alike
    }
}
