//! Small numbers that stand for keys, equal when the keys mean the same.

use crate::StepError;
use crate::ops::read::meaning;
use foldhash::fast::FixedState;
use hashbrown::{HashTable, hash_table::Entry};
use std::fmt::Write;
use std::hash::BuildHasher;
use table::reading::{NumberStyle, Reading};
use table::{Cell, Column, Table, Value, text};

/// A code for each row id of each table given. Codes run from 1 to `count`; a key that is wholly
/// blank is 0.
pub struct Keys<const TABLES: usize> {
    pub codes: [Vec<u32>; TABLES],
    pub count: usize,
}

pub const BLANK: u32 = 0;

impl Keys<1> {
    pub fn of(
        table: &Table,
        names: &[impl std::ops::Deref<Target = str>],
        exact: bool,
    ) -> Result<Self, StepError> {
        let columns = names.iter().map(|name| Ok([meaning(table, name)?]));
        Ok(Keys::new(
            [table],
            &columns.collect::<Result<Vec<_>, StepError>>()?,
            exact,
        ))
    }
}

impl<const TABLES: usize> Keys<TABLES> {
    pub fn new(tables: [&Table; TABLES], columns: &[[&Column; TABLES]], exact: bool) -> Self {
        let each = columns
            .iter()
            .map(|columns| Self::of_column(tables, *columns, exact));
        each.reduce(Self::paired).unwrap_or_else(|| Keys {
            codes: tables.map(|table| vec![BLANK; table.rows.held().len()]),
            count: 0,
        })
    }

    fn of_column(tables: [&Table; TABLES], columns: [&Column; TABLES], exact: bool) -> Self {
        // Where one file reads a key as a number or date and another as text, `00123` must meet
        // `123`.
        let typed = columns
            .iter()
            .map(|column| &column.reading)
            .find(|reading| **reading != Reading::Text);
        let plain = typed.map(|reading| {
            if matches!(reading, Reading::Number(_)) {
                Reading::Number(NumberStyle::default())
            } else {
                reading.clone()
            }
        });
        let mut known = Interner::default();
        let codes = std::array::from_fn(|index| {
            let own = &columns[index].reading;
            let reading = plain
                .as_ref()
                .filter(|_| *own == Reading::Text)
                .unwrap_or(own);
            columns[index]
                .cells
                .map(&tables[index].rows, |cell| known.code(reading, cell, exact))
        });
        Keys {
            codes,
            count: known.ends.len(),
        }
    }

    fn paired(mut self, next: Self) -> Self {
        let mut pairs = foldhash::HashMap::from_iter([((BLANK, BLANK), BLANK)]);
        for (codes, next) in self.codes.iter_mut().zip(next.codes) {
            for (code, next) in codes.iter_mut().zip(next) {
                let fresh = pairs.len() as u32;
                *code = *pairs.entry((*code, next)).or_insert(fresh);
            }
        }
        Keys {
            codes: self.codes,
            count: pairs.len() - 1,
        }
    }
}

#[derive(Default)]
struct Interner {
    text: String,
    ends: Vec<u32>,
    /// Each key's hash and code. With the hash at hand, growing does not read the keys again.
    table: HashTable<(u32, u32)>,
}

impl Interner {
    #[inline]
    fn code(&mut self, reading: &Reading, cell: Cell, exact: bool) -> u32 {
        let start = self.text.len();
        match reading.value(cell) {
            Value::Text(text) if exact => self.text.push_str(text),
            Value::Text(text) => text::push_match_key(text, &mut self.text),
            Value::Number(_)
                if table::reading::number::is_shortest(cell.text) && !cell.text.contains('.') =>
            {
                self.text.push_str(cell.text)
            }
            value => _ = write!(self.text, "{value}"),
        }
        let bytes = self.text.as_bytes();
        let ends = &self.ends;
        if bytes.len() == start {
            return BLANK;
        }
        let hash = FixedState::default().hash_one(&bytes[start..]) as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let key = |code: usize| {
            &bytes[if code == 1 {
                0
            } else {
                ends[code - 2] as usize
            }..ends[code - 1] as usize]
        };
        match self.table.entry(
            spread(hash),
            |known| known.0 == hash && key(known.1 as usize) == &bytes[start..],
            |known| spread(known.0),
        ) {
            Entry::Occupied(known) => {
                self.text.truncate(start);
                known.get().1
            }
            Entry::Vacant(slot) => {
                self.ends.push(self.text.len() as u32);
                slot.insert((hash, self.ends.len() as u32)).get().1
            }
        }
    }
}
