//! A sheet's formulas as they are read, with those that are filled down taken apart only once.

use crate::references::Reads;
use crate::xml::Element;
use origin::address::Area;
use std::collections::HashMap;
use std::rc::Rc;
use workbook::formula::Formula;

/// Excel works a what-if table out from cells that its formula does not name.
const DATA_TABLE: &str = "TABLE(Inputs)";

/// What an `f` element says besides its text.
pub struct Marking {
    group: Option<u32>,
    range: Option<Area>,
    is_array: bool,
    is_data_table: bool,
}

impl Marking {
    pub fn of(element: &Element) -> Marking {
        let kind = element.get("t");
        let is_data_table = kind.as_deref() == Some("dataTable");
        Marking {
            group: element.number("si"),
            range: element.get("ref").and_then(|range| Area::parse(&range)),
            is_array: is_data_table || kind.as_deref() == Some("array"),
            is_data_table,
        }
    }

    /// The cells that an array formula fills.
    pub fn array(&self) -> Option<Area> {
        self.range.clone().filter(|_| self.is_array)
    }
}

/// A formula, as the first cell that has it spells it.
pub struct Known {
    pub text: String,
    /// In the form of `FormulaTexts`.
    pub stored: String,
    pub formula: Formula,
    reads: Reads,
    row: u32,
    column: u32,
    group: Option<u32>,
}

impl Known {
    pub fn reads_in(&self, row: u32) -> Reads {
        self.reads.copied(row.saturating_sub(self.row), 0)
    }
}

#[derive(Default)]
pub struct SheetFormulas {
    shared: HashMap<u32, Rc<Known>>,
    /// The last formula of each column.
    last: HashMap<u32, Rc<Known>>,
    copy: String,
}

impl SheetFormulas {
    pub fn read(
        &mut self,
        sheet: &str,
        cell: (u32, u32),
        text: &str,
        marking: &Marking,
    ) -> Rc<Known> {
        let (row, column) = cell;
        let text = if marking.is_data_table {
            DATA_TABLE
        } else {
            text
        };
        let shared = marking.group.filter(|_| text.is_empty());
        let first = shared.and_then(|group| self.shared.get(&group));
        let defines_group = marking.group.is_some() && !text.is_empty();
        let is_copy = |last: &&Rc<Known>| {
            if shared.is_some() || defines_group {
                return shared.is_some() && last.group == shared;
            }
            self.copy.clear();
            let down = i64::from(row) - i64::from(last.row);
            last.formula.write(down, &mut self.copy);
            self.copy == text && last.formula.is_array == marking.is_array
        };
        if let Some(last) = self.last.get(&column).filter(is_copy) {
            return last.clone();
        }
        let mut formula = first.map_or_else(
            || Formula::parse(text),
            |first| {
                let down = i64::from(row) - i64::from(first.row);
                first
                    .formula
                    .copied(down, i64::from(column) - i64::from(first.column))
            },
        );
        formula.is_array = marking.is_array;
        let text = formula.to_string();
        let known = Rc::new(Known {
            stored: formula.to_stored(row),
            reads: match text.is_empty() {
                true => Reads::anything(),
                false => Reads::of(&text, sheet, row),
            },
            text,
            formula,
            row,
            column,
            group: marking.group,
        });
        if let Some(group) = marking.group.filter(|_| defines_group) {
            self.shared.insert(group, known.clone());
        }
        self.last.insert(column, known.clone());
        known
    }
}
