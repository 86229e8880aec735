//! Small numbers that stand for keys, equal when the keys mean the same.

use crate::ops::read::meaning;
use crate::question::{Answer, Fix};
use crate::{ColumnName, StepError};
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

/// The columns that a step matches or groups rows by.
pub struct By<'a, T> {
    pub columns: &'a [T],
    /// Whether case matters. Left open, it does not, but ids that differ only by it are asked about.
    pub exact: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    /// As `AnyCase`, but ids that differ only by case are noticed.
    Unsettled,
    AnyCase,
    SameCase,
    SameCaseAndSpaces,
}

impl Likeness {
    pub fn of(exact: Option<bool>) -> Likeness {
        match exact {
            None => Likeness::Unsettled,
            Some(false) => Likeness::AnyCase,
            Some(true) => Likeness::SameCase,
        }
    }
}

impl Keys<1> {
    pub fn of(table: &Table, by: &By<ColumnName>) -> Result<Self, StepError> {
        let columns = by.columns.iter().map(|name| Ok([meaning(table, name)?]));
        let columns = columns.collect::<Result<Vec<_>, StepError>>()?;
        Keys::asking([table], &columns, Likeness::of(by.exact))
    }
}

impl<const TABLES: usize> Keys<TABLES> {
    pub fn new(tables: [&Table; TABLES], columns: &[[&Column; TABLES]], exact: bool) -> Self {
        let likeness = if exact {
            Likeness::SameCaseAndSpaces
        } else {
            Likeness::AnyCase
        };
        let each = columns
            .iter()
            .map(|columns| Self::of_column(tables, *columns, likeness).0);
        Self::combined(tables, each)
    }

    /// `new` for a step, which asks before it takes two ids for one.
    pub fn asking(
        tables: [&Table; TABLES],
        columns: &[[&Column; TABLES]],
        likeness: Likeness,
    ) -> Result<Self, StepError> {
        let mut each = Vec::new();
        for columns in columns {
            match Self::of_column(tables, *columns, likeness) {
                (_, Some(ids)) => return Err(about_case(&columns[0].name, ids)),
                (keys, None) => each.push(keys),
            }
        }
        Ok(Self::combined(tables, each.into_iter()))
    }

    fn combined(tables: [&Table; TABLES], each: impl Iterator<Item = Self>) -> Self {
        each.reduce(Self::paired).unwrap_or_else(|| Keys {
            codes: tables.map(|table| vec![BLANK; table.rows.held().len()]),
            count: 0,
        })
    }

    /// Also gives two ids that differ only by case, if that is unsettled and there are any.
    fn of_column<'a>(
        tables: [&Table; TABLES],
        columns: [&'a Column; TABLES],
        likeness: Likeness,
    ) -> (Self, Option<[&'a str; 2]>) {
        // Where one file reads a key as a number or date and another as text, `00123` must meet
        // `123`. So must the date `20250331` meet the same digits read as a number.
        let readings = || columns.iter().map(|column| &column.reading);
        let dates = readings().find(|reading| matches!(reading, Reading::Date(_)));
        let typed = dates.or(readings().find(|reading| **reading != Reading::Text));
        let shared = typed.map(|reading| match reading {
            Reading::Number(_) => Reading::Number(NumberStyle::default()),
            other => other.clone(),
        });
        let mut known = Interner::default();
        let codes = std::array::from_fn(|index| {
            let own = &columns[index].reading;
            let gives_way =
                *own == Reading::Text || (dates.is_some() && matches!(own, Reading::Number(_)));
            let reading = shared.as_ref().filter(|_| gives_way).unwrap_or(own);
            columns[index].cells.map(&tables[index].rows, |cell| {
                known.code(reading, cell, likeness)
            })
        });
        (
            Keys {
                codes,
                count: known.ends.len(),
            },
            known.clash,
        )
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
struct Interner<'a> {
    /// Each key as it was first written, while case is unsettled.
    spellings: Vec<&'a str>,
    clash: Option<[&'a str; 2]>,
    text: String,
    ends: Vec<u32>,
    /// Each key's hash and code. With the hash at hand, growing does not read the keys again.
    table: HashTable<(u32, u32)>,
}

impl<'a> Interner<'a> {
    #[inline]
    fn code(&mut self, reading: &Reading, cell: Cell<'a>, likeness: Likeness) -> u32 {
        let start = self.text.len();
        match reading.value(cell) {
            Value::Text(text) if likeness == Likeness::SameCaseAndSpaces => {
                self.text.push_str(text)
            }
            Value::Text(text) if likeness == Likeness::SameCase => {
                text::push_cased_key(text, &mut self.text)
            }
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
                let code = known.get().1;
                if let Some(first) = self.spellings.get(code as usize - 1)
                    && self.clash.is_none()
                    && are_different_ids(first, cell.text)
                {
                    self.clash = Some([first, cell.text]);
                }
                code
            }
            Entry::Vacant(slot) => {
                self.ends.push(self.text.len() as u32);
                if likeness == Likeness::Unsettled {
                    self.spellings.push(cell.text);
                }
                slot.insert((hash, self.ends.len() as u32)).get().1
            }
        }
    }
}

/// Whether two texts that are the same but for case could be two things.
#[inline]
fn are_different_ids(one: &str, other: &str) -> bool {
    one != other && text::trim(one) != text::trim(other) && (is_opaque(one) || is_opaque(other))
}

/// People write names, emails and references in one case, or with a capital at the start of a word.
/// A machine mixes the cases freely.
fn is_opaque(text: &str) -> bool {
    let text = text::trim(text);
    if !text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_=+/".contains(&byte))
    {
        return false;
    }
    let words = || text.split(|c: char| !c.is_ascii_alphanumeric());
    let rises = |word: &str| {
        let letters: Vec<u8> = word.bytes().filter(u8::is_ascii_alphabetic).collect();
        letters
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            .count()
    };
    let mixes_with_digits = |word: &str| {
        let runs = word
            .split(|c: char| c.is_ascii_digit())
            .filter(|run| !run.is_empty())
            .count();
        let has_both = word.contains(char::is_lowercase) && word.contains(char::is_uppercase);
        word.contains(|c: char| c.is_ascii_digit()) && has_both && (runs > 1 || rises(word) > 0)
    };
    words().any(|word| mixes_with_digits(word) || rises(word) > 1)
}

fn about_case(column: &str, [one, other]: [&str; 2]) -> StepError {
    let text = format!(
        "In {}, {} and {} differ only in upper and lower case. Say whether they are the same.",
        text::quoted(column),
        text::quoted(one),
        text::quoted(other)
    );
    let answers = [
        Answer::new("They are different: case matters", Fix::Set("exact", true)),
        Answer::new("They are the same: ignore case", Fix::Set("exact", false)),
    ];
    StepError::asking(text, answers)
}
