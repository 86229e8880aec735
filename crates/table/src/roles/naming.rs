//! How a recipe or an option says which row it means: by its label, which next month's file has too.

use crate::reading::{Class, class_of};
use crate::text::{is_space, match_key};
use crate::{Cell, RowId, Table};
use foldhash::HashSet;

const NO_LABEL: &str = "(no label)";

/// The names that one row answers to, from the most general to the most particular.
pub struct RowNames([String; 3]);

/// Dates and figures change from month to month, so words with digits are left out.
fn label_words<'a>(cell: &Cell<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let is_label = cell.text.contains(char::is_alphabetic)
        && (!has_digit(cell.text) || class_of(*cell) == Class::Text);
    let words = if is_label { cell.text } else { "" }.split(is_space);
    words.filter(move |word| !word.is_empty() && !has_digit(word))
}

fn joined<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let words: Vec<&str> = words.collect();
    if words.is_empty() {
        NO_LABEL.to_owned()
    } else {
        words.join(" ")
    }
}

fn first_label<'a>(mut cells: impl Iterator<Item = Cell<'a>>) -> String {
    let first = cells.find(|cell| label_words(cell).next().is_some());
    joined(first.iter().flat_map(label_words))
}

impl RowNames {
    pub fn of<'a>(cells: impl Iterator<Item = Cell<'a>>) -> RowNames {
        let cells: Vec<Cell> = cells.filter(|cell| !cell.is_blank()).collect();
        let texts: Vec<&str> = cells.iter().map(|cell| cell.text.trim()).collect();
        RowNames([
            first_label(cells.iter().copied()),
            joined(cells.iter().flat_map(label_words)),
            texts.join(" | "),
        ])
    }

    /// The place among `keys` of the most particular of its names. They are `match_key`s.
    pub fn find_in(&self, keys: &[String]) -> Option<usize> {
        let place = |name: &String| {
            let key = match_key(name);
            keys.iter().position(|own| *own == key)
        };
        self.0.iter().rev().find_map(place)
    }

    /// For each of `wanted`, the most general name that none of `others` answers to.
    pub fn telling_apart(
        wanted: Vec<RowNames>,
        others: impl Iterator<Item = RowNames>,
    ) -> Vec<String> {
        let names = wanted.iter().flat_map(|names| &names.0);
        let mut free: HashSet<String> = names.map(|name| match_key(name)).collect();
        for name in others.flat_map(|names| names.0) {
            free.remove(&match_key(&name));
        }
        let choose = |RowNames([first, all, whole]): RowNames| {
            let mut general = [first, all].into_iter();
            general
                .find(|name| free.contains(&match_key(name)))
                .unwrap_or(whole)
        };
        wanted.into_iter().map(choose).collect()
    }
}

impl Table {
    fn names_of_row(&self, row: RowId) -> RowNames {
        RowNames::of(self.columns.iter().map(|column| column.cells.get(row)))
    }

    /// Names that pick out these rows and no others, unless another is their exact copy.
    pub fn row_names(&self, rows: &[RowId]) -> Vec<String> {
        let own: HashSet<RowId> = rows.iter().copied().collect();
        let label = |row: RowId| {
            let cells = self.columns.iter().map(|column| column.cells.get(row));
            match_key(&first_label(cells))
        };
        let labels: HashSet<String> = rows.iter().map(|row| label(*row)).collect();
        let alike = self
            .rows
            .iter()
            .filter(|row| !own.contains(row) && labels.contains(&label(**row)));
        let mut names = RowNames::telling_apart(
            rows.iter().map(|row| self.names_of_row(*row)).collect(),
            alike.map(|row| self.names_of_row(*row)),
        );
        let mut seen = HashSet::default();
        names.retain(|name| seen.insert(match_key(name)));
        names
    }

    /// The rows that answer to each name.
    pub fn rows_named(&self, names: &[impl AsRef<str>]) -> Vec<Vec<RowId>> {
        let keys: Vec<String> = names.iter().map(|name| match_key(name.as_ref())).collect();
        let mut found = vec![Vec::new(); keys.len()];
        for row in self.rows.iter().take_while(|_| !keys.is_empty()) {
            if let Some(place) = self.names_of_row(*row).find_in(&keys) {
                found[place].push(*row);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use crate::Table;

    #[test]
    fn a_row_is_named_by_as_little_as_tells_it_apart() {
        let rows = [
            vec!["1 Mar 2025", "Brought forward 28/02", "", "5"],
            vec!["2 Mar 2025", "Rent", "North", "7"],
            vec!["3 Mar 2025", "Rent", "South", "7"],
            vec!["4 Mar 2025", "Rent", "South", "8"],
            vec!["", "", "", "27"],
        ];
        let table = Table::from_text(&["day", "what", "where", "sum"], &rows);
        let expected = [
            "Brought forward",
            "Rent North",
            "3 Mar 2025 | Rent | South | 7",
            "4 Mar 2025 | Rent | South | 8",
            "(no label)",
        ];
        for (row, name) in (0..).zip(expected) {
            assert_eq!(table.row_names(&[row]), [name]);
            assert_eq!(table.rows_named(&[name]), [[row]]);
        }
    }
}
