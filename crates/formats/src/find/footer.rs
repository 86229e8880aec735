//! Where the data ends and the totals and notes begin.

use super::bounds::View;
use super::header::usual_class;
use crate::address::Area;
use crate::outside::is_total;
use table::reading::{Class, class_of};
use table::{Column, RowId, Rows};

const MAX_FOOTER_ROWS: usize = 30;
const TOTAL_WORDS: [&str; 24] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "sub total",
    "sum",
    "average",
    "summe",
    "gesamt",
    "gesamtsumme",
    "zwischensumme",
    "totaal",
    "totale",
    "totaux",
    "somme",
    "suma",
    "summa",
    "razem",
    "итого",
    "合計",
    "合计",
    "総計",
    "小計",
];
const NOTE_OPENINGS: [&str; 14] = [
    "*",
    "# ",
    "note:",
    "notes:",
    "note ",
    "source",
    "generated ",
    "exported ",
    "printed ",
    "prepared ",
    "report ",
    "end of ",
    "page ",
    "©",
];

pub fn is_total_word(text: &str) -> bool {
    let word = text.trim().trim_end_matches([':', ' ']);
    match word.len() {
        24.. => false,
        _ if word.is_ascii() => TOTAL_WORDS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word)),
        _ => TOTAL_WORDS.contains(&&*word.to_lowercase()),
    }
}

/// `Subtotal`, and also `Total North` or `North total`.
pub fn names_total(text: &str) -> bool {
    text.len() < 80 && text.split([' ', ':']).any(is_total_word)
}

/// How many of `rows` an Excel table holds, unless data plainly runs on below it.
pub fn declared_end(view: &View, rows: &[RowId], area: &Area) -> Option<usize> {
    let length = rows.partition_point(|row| row <= area.rows.end());
    let runs_on = rows.get(length).is_some_and(|next| {
        *next == area.rows.end() + 1 && view.fill(*next) * 3 > view.columns.len() * 2
    });
    (!runs_on && length > 0).then(|| start(view, None, &rows[..length]))
}

/// How many of `rows` are data.
pub fn start(view: &View, header: Option<RowId>, rows: &[RowId]) -> usize {
    if view.columns.len() < 2 {
        return rows.len();
    }
    let sample = &rows[..rows.len().div_ceil(2).min(20)];
    let footer = Footer {
        view,
        classes: view
            .columns
            .iter()
            .map(|column| usual_class(view, *column, sample))
            .collect(),
    };
    let wide = header
        .iter()
        .chain(sample)
        .map(|row| view.fill(*row))
        .max()
        .unwrap_or(0);
    let gap_before = |index: usize| {
        (rows[index - 1] + 1..rows[index]).any(|row| !view.grid.hidden.rows.contains(&row))
    };
    let gaps_are_usual = sample.len() > 2 && (1..sample.len()).all(gap_before);
    let mut start = rows.len();
    for index in (1..rows.len()).rev().take(MAX_FOOTER_ROWS) {
        let row = rows[index];
        let fill = view.fill(rows[index]);
        let set_apart = gap_before(index) && !gaps_are_usual;
        if footer.is_total(row, &rows[..index]) || footer.is_note(row, set_apart, wide) {
            start = index;
        } else if fill > (wide / 2).max(1) {
            break;
        }
    }
    start
}

struct Footer<'a> {
    view: &'a View<'a>,
    classes: Vec<Class>,
}

impl Footer<'_> {
    fn usual(&self, column: u32) -> Class {
        self.view
            .columns
            .binary_search(&column)
            .map_or(Class::Blank, |index| self.classes[index])
    }

    fn is_total(&self, row: RowId, above: &[RowId]) -> bool {
        let (figures, labels): (Vec<_>, Vec<_>) = self.view.filled(row).partition(|(_, cell)| {
            class_of(*cell) != Class::Text || cell.tag.kind() == table::Kind::Error
        });
        let describing = self
            .classes
            .iter()
            .filter(|class| matches!(class, Class::Text | Class::Date))
            .count();
        let sums_by_formula = figures.iter().any(|(column, _)| {
            let runs = &self.view.grid.columns[*column as usize].formulas;
            let sums_above = |area: &Area| {
                area.columns.contains(column)
                    && area.rows.start() < area.rows.end()
                    && *area.rows.end() < row
            };
            runs.iter()
                .any(|run| run.rows == (row..=row) && run.reads.elsewhere.iter().any(sums_above))
        });
        let adds_up = || {
            above.len() > 1
                && figures
                    .iter()
                    .any(|(column, _)| self.adds_up(row, *column, above))
        };
        match &labels[..] {
            _ if figures.is_empty() => {
                matches!(&labels[..], [(_, label)] if is_total_word(label.text))
            }
            _ if sums_by_formula => true,
            [] => {
                describing > 0
                    && figures
                        .iter()
                        .all(|(column, _)| self.usual(*column) == Class::Number)
                    && adds_up()
            }
            // A firm called Total has its other particulars filled in.
            [(_, label)] if is_total_word(label.text) => figures
                .iter()
                .all(|(column, _)| self.usual(*column) != Class::Date),
            [(column, label), ..] if names_total(label.text) => {
                (labels.len() == 1 && self.usual(*column) != Class::Text) || adds_up()
            }
            _ => false,
        }
    }

    fn adds_up(&self, row: RowId, column: u32, above: &[RowId]) -> bool {
        let rows = Rows::from(above.to_vec());
        let mut column = Column {
            cells: self.view.grid.columns[column as usize].cells.clone(),
            ..Column::default()
        };
        column.detect_reading(&rows);
        column
            .total(&rows)
            .is_some_and(|sum| !sum.is_zero() && is_total(column.value(row), sum))
    }

    fn is_note(&self, row: RowId, set_apart: bool, wide: usize) -> bool {
        let mut cells = self.view.filled(row);
        let Some((column, cell)) = cells
            .next()
            .filter(|(_, cell)| class_of(*cell) == Class::Text)
        else {
            return false;
        };
        let text = cell.text.trim().to_lowercase();
        let opens_like_note = NOTE_OPENINGS
            .iter()
            .any(|opening| text.starts_with(opening));
        let out_of_place =
            !matches!(self.usual(column), Class::Text | Class::Blank) && text.contains(' ');
        match cells.count() {
            0 => {
                out_of_place
                    || (opens_like_note && column == self.view.columns[0])
                    || (set_apart && (wide > 2 || text.contains(' ')))
            }
            1 => text.ends_with(':') && (set_apart || wide > 2),
            _ => false,
        }
    }
}
