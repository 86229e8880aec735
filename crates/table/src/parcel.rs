//! A table taken apart, for storage or for another worker, into parts that versions share.

use crate::chunk::Chunk;
use crate::{Cell, Cells, CellsBuilder, Rows};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// A place for a part's hash, so that a shared part is hashed once.
pub type Fingerprint = OnceLock<[u8; 32]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Part of the table is damaged. Attach the original file again.")]
pub struct Damaged;

#[derive(Clone, Debug)]
pub enum Part {
    Cells(Arc<Chunk>),
    Rows(Arc<Rows>),
}

/// A part as readable JSON, from which its exact bytes can be made again.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartText<'a> {
    /// Row `n` of the chunk is `values[order[n]]`, or `values[n]` if there is no order.
    Cells {
        #[serde(borrow)]
        values: Vec<Cow<'a, str>>,
        tags: Vec<u16>,
        order: Vec<u16>,
    },
    /// The first id and the length of each run.
    Rows(Vec<[u32; 2]>),
}

impl PartText<'_> {
    pub fn into_bytes(self) -> Vec<u8> {
        match self {
            PartText::Cells {
                values,
                tags,
                order,
            } => Part::Cells(Arc::new(Chunk::from_text(&values, tags, order))).to_bytes(),
            PartText::Rows(runs) => [ROWS_V1]
                .into_iter()
                .chain(
                    runs.as_flattened()
                        .iter()
                        .flat_map(|number| number.to_le_bytes()),
                )
                .collect(),
        }
    }
}

const CELLS_V1: u8 = 1;
const ROWS_V1: u8 = 2;

impl Part {
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(if matches!(self, Part::Cells(_)) {
            CELLS_V1
        } else {
            ROWS_V1
        });
        match self {
            Part::Cells(chunk) => chunk.write(out),
            Part::Rows(rows) => rows.write(out),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Part, Damaged> {
        match bytes {
            [CELLS_V1, rest @ ..] => Ok(Part::Cells(Arc::new(Chunk::read(rest)?))),
            [ROWS_V1, rest @ ..] => Ok(Part::Rows(Arc::new(Rows::read(rest)?))),
            _ => Err(Damaged),
        }
    }

    pub fn to_text(&self) -> PartText<'_> {
        match self {
            Part::Cells(chunk) => chunk.to_text(),
            Part::Rows(rows) => PartText::Rows(rows.runs().collect()),
        }
    }

    /// For cells, whether each row has anything in it.
    pub fn filled_rows(&self) -> Vec<bool> {
        match self {
            Part::Cells(chunk) => (0..chunk.rows())
                .map(|row| chunk.get(row) != Cell::BLANK)
                .collect(),
            Part::Rows(_) => Vec::new(),
        }
    }

    /// For cells, the same with only these rows filled.
    pub fn only(&self, filled: &[bool]) -> Part {
        match self {
            Part::Cells(chunk) => Part::Cells(chunk.only(filled)),
            Part::Rows(_) => self.clone(),
        }
    }

    pub fn fingerprint(&self) -> &Fingerprint {
        match self {
            Part::Cells(chunk) => &chunk.fingerprint,
            Part::Rows(rows) => &rows.fingerprint,
        }
    }
}

/// The parts of some tables, each once.
#[derive(Default)]
pub struct Parts {
    list: Vec<Part>,
    indexes: HashMap<*const Chunk, usize>,
}

impl Parts {
    /// Takes in what is finished of a column that is still being read.
    pub fn add_finished(&mut self, column: &CellsBuilder) {
        for chunk in column.chunks.iter().rev() {
            let known = self.list.len();
            if self.index(chunk) < known {
                break;
            }
        }
    }

    /// Returns the index of each of the column's chunks.
    pub fn add_cells(&mut self, cells: &Cells) -> Vec<usize> {
        cells.chunks.iter().map(|chunk| self.index(chunk)).collect()
    }

    pub fn add_rows(&mut self, rows: &Arc<Rows>) -> usize {
        self.list.push(Part::Rows(rows.clone()));
        self.list.len() - 1
    }

    fn index(&mut self, chunk: &Arc<Chunk>) -> usize {
        *self.indexes.entry(Arc::as_ptr(chunk)).or_insert_with(|| {
            self.list.push(Part::Cells(chunk.clone()));
            self.list.len() - 1
        })
    }
}

impl Cells {
    /// The reverse of `Parts::add_cells`.
    pub fn from_parts(parts: &[Part], indexes: &[usize]) -> Result<Cells, Damaged> {
        let chunk = |index: &usize| match parts.get(*index) {
            Some(Part::Cells(chunk)) => Ok(chunk.clone()),
            _ => Err(Damaged),
        };
        Ok(Cells {
            chunks: indexes.iter().map(chunk).collect::<Result<_, _>>()?,
        })
    }
}

impl std::ops::Deref for Parts {
    type Target = [Part];

    fn deref(&self) -> &[Part] {
        &self.list
    }
}
