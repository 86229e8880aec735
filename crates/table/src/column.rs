use crate::formula::{FormulaTexts, Formulas};
use crate::reading::{self, Reading};
use crate::{Cell, Cells, Decimal, Kind, NameSource, RowId, Rows, Tag, Total, Value};
use serde::{Deserialize, Serialize};
use std::fmt::Write;

/// For an imported column, its place in the file.
pub type ColumnId = u32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Column {
    pub id: ColumnId,
    /// Unique in the table and never blank.
    pub name: String,
    /// As written in the file, and as exported.
    pub header: String,
    /// Where the header was joined from several rows of the file, what the last of them held.
    pub subheader: Option<String>,
    pub name_source: NameSource,
    pub reading: Reading,
    /// Another reading that fits as well and means something else. Steps do not use the meaning
    /// until it is settled.
    pub alternative: Option<Reading>,
    /// The user chose the reading, so edits do not change it.
    pub reading_chosen: bool,
    /// The workbook number formats that tags refer to.
    pub formats: Vec<String>,
    /// For a column of typed cells, the tag that a new value gets.
    pub usual_tag: Option<Tag>,
    pub formulas: Option<Formulas>,
    #[serde(skip)]
    pub formula_texts: FormulaTexts,
    #[serde(skip)]
    pub cells: Cells,
}

impl Column {
    pub fn new(name: &str, reading: Reading, cells: Cells) -> Self {
        Column {
            name: name.to_owned(),
            header: name.to_owned(),
            reading,
            cells,
            ..Column::default()
        }
    }

    pub fn rename(&mut self, name: &str) {
        if name != self.name {
            self.name_source = NameSource::Given;
        }
        self.subheader = None;
        self.name = name.to_owned();
        self.header = name.to_owned();
    }

    /// What stands in the last row of the header, where the rows above it are written too.
    pub fn last_header_line(&self) -> &str {
        self.subheader.as_deref().unwrap_or(&self.header)
    }

    /// Whether one row of its header gives it this name.
    pub(crate) fn is_partly_named(&self, name: &str) -> bool {
        let Some(last) = self.subheader.as_deref().map(crate::text::trim) else {
            return false;
        };
        let first = self.header.strip_suffix(last).unwrap_or_default();
        let key = crate::text::match_key(name);
        !key.is_empty() && [first, last].map(crate::text::match_key).contains(&key)
    }

    #[inline]
    pub fn value(&self, row: RowId) -> Value<'_> {
        self.reading.value(self.cells.get(row))
    }

    pub fn format_of(&self, tag: Tag) -> Option<&str> {
        self.formats.get(tag.format()?).map(String::as_str)
    }

    /// Whether its numbers are shown as percentages.
    pub fn is_percent(&self) -> bool {
        matches!(&self.reading, Reading::Number(style) if style.unit() == "%")
            || self
                .usual_tag
                .and_then(|tag| self.format_of(tag))
                .is_some_and(|code| code.contains('%'))
    }

    /// The tag for one of this column's cells in a column with other formats, which gain its own if
    /// they lack it.
    pub fn carry_tag(&self, tag: Tag, formats: &mut Vec<String>) -> Tag {
        tag.with_format(self.format_of(tag).map(|code| {
            formats
                .iter()
                .position(|known| known == code)
                .unwrap_or_else(|| {
                    formats.push(code.to_owned());
                    formats.len() - 1
                })
        }))
    }

    /// Chooses the reading that fits the cells of `rows`. Returns how many of them it does not fit.
    pub fn detect_reading(&mut self, rows: &Rows) -> usize {
        self.reading_chosen = false;
        self.adopt(reading::detect(&self.cells, rows, None), rows)
    }

    /// Returns how many cells of `rows` the choice does not fit.
    pub fn read_as(&mut self, choice: reading::Choice, rows: &Rows) -> usize {
        self.reading_chosen = true;
        self.adopt(reading::detect(&self.cells, rows, Some(choice)), rows)
    }

    /// Looks at the reading again after text has been written into the column.
    pub fn review_reading(&mut self, rows: &Rows) {
        let odd = self.count_odd(rows);
        let doubtful = odd > 0 || self.alternative.is_some() || self.reading == Reading::Text;
        if if self.reading_chosen {
            odd * 3 > rows.len()
        } else {
            doubtful
        } {
            self.detect_reading(rows);
        }
    }

    /// The sum of the numbers in `rows`, or `None` if it overflows.
    pub fn total(&self, rows: &Rows) -> Option<Decimal> {
        let mut total = Total::default();
        let mut fits = true;
        self.cells.tally(rows, |cell, count| {
            if let Value::Number(number) = self.reading.value(cell) {
                let all = if count == 1 {
                    Some(number)
                } else {
                    number.checked_mul(count.into())
                };
                fits = all.and_then(|all| total.add(all)).is_some();
            }
            fits
        });
        total.sum().filter(|_| fits)
    }

    pub fn spelt(&self, value: Value) -> String {
        let mut text = String::new();
        self.reading.spell(value, &mut text);
        text
    }

    fn adopt(&mut self, found: reading::Detected, rows: &Rows) -> usize {
        self.reading = found.reading;
        self.alternative = found.alternative;
        self.usual_tag = found.usual_tag;
        if found.all_fit {
            0
        } else {
            self.count_odd(rows)
        }
    }

    /// How many cells of `rows` do not fit the reading.
    pub fn count_odd(&self, rows: &Rows) -> usize {
        let mut odd = 0;
        self.cells.tally(rows, |cell, count| {
            odd += if self.reading.is_odd(cell) { count } else { 0 };
            self.reading != Reading::Text
        });
        odd
    }

    /// What must be asked before the meaning of `rows` is used.
    pub fn question(&self, rows: &Rows) -> Option<Ambiguous> {
        let alternative = self.alternative.as_ref()?;
        let differs = |cell: &Cell| {
            self.reading.value(*cell) != alternative.value(*cell)
                && !self.reading.is_odd(*cell)
                && !alternative.is_odd(*cell)
        };
        let cell = rows.iter().map(|row| self.cells.get(*row)).find(differs)?;
        let answer = |reading: &Reading, other| {
            (
                reading.choice_against(other),
                reading.value(cell).in_words(),
            )
        };
        Some(Ambiguous {
            column: self.name.clone(),
            example: cell.text.trim().to_owned(),
            answers: [
                answer(&self.reading, alternative),
                answer(alternative, &self.reading),
            ],
        })
    }

    /// Writes `value` as this column would, in place of `old`.
    pub fn spell(&self, value: Value, old: Cell, out: &mut String) -> Tag {
        let kind = if self.reading.suits(value) {
            value.kind()
        } else {
            Kind::Written
        };
        let typed = [Some(old.tag), self.usual_tag]
            .into_iter()
            .flatten()
            .find(|tag| tag.kind() == kind);
        if let Some(tag) = typed.filter(|tag| tag.is_typed()) {
            let _ = write!(out, "{value}");
            return tag.with_formula(false);
        }
        self.reading.spell(value, out);
        if old.tag.kind() == Kind::Quoted {
            old.tag
        } else {
            Tag::WRITTEN
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("In “{column}”, “{example}” could be {} or {}.", .answers[0].1, .answers[1].1)]
pub struct Ambiguous {
    pub column: String,
    pub example: String,
    /// Each reading, with what the example means under it.
    pub answers: [(reading::Choice, String); 2],
}
