//! The cells of one column, by row id.

use crate::chunk::{CHUNK_ROWS, Chunk};
use crate::chunk_builder::ChunkBuilder;
use crate::{Cell, RowId, Rows, Tag};
use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

static BLANK_CHUNK: LazyLock<Arc<Chunk>> = LazyLock::new(Arc::default);

/// Any id that was never filled is blank.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub(crate) chunks: Vec<Arc<Chunk>>,
}

impl Cells {
    #[inline]
    pub fn get(&self, row: RowId) -> Cell<'_> {
        let row = row as usize;
        self.chunks
            .get(row / CHUNK_ROWS)
            .map_or(Cell::BLANK, |chunk| chunk.get(row % CHUNK_ROWS))
    }

    /// The same cells in `rows`, and no trace of any other.
    pub fn only(&self, rows: &Rows) -> Cells {
        let held = rows.held().chunks(CHUNK_ROWS);
        let thinned = self
            .chunks
            .iter()
            .zip(held)
            .map(|(chunk, held)| chunk.only(held));
        Cells {
            chunks: thinned.collect(),
        }
    }

    /// Whether no cell was ever filled.
    pub fn is_unused(&self) -> bool {
        self.chunks.is_empty()
    }

    fn chunk(&self, index: usize) -> &Arc<Chunk> {
        self.chunks.get(index).unwrap_or(&BLANK_CHUNK)
    }

    /// Calls `visit` with the cells of `rows` and how many rows hold each, until it returns false.
    /// A repeated value comes once for each chunk, or more often, so this suits counting and
    /// not listing.
    pub fn tally<'a>(&'a self, rows: &Rows, mut visit: impl FnMut(Cell<'a>, usize) -> bool) {
        // One call for each chunk lets a browser swap in optimised code as the work goes on.
        #[inline(never)]
        fn tally_chunk<'a>(
            chunk: &'a Chunk,
            held: &[bool],
            visit: &mut impl FnMut(Cell<'a>, usize) -> bool,
        ) -> bool {
            if !chunk.has_dictionary() && chunk.rows() >= held.len() {
                return held
                    .iter()
                    .enumerate()
                    .all(|(row, held)| !*held || visit(chunk.entry(row), 1));
            }
            let mut counts = vec![0u32; chunk.entries() + 1];
            for (row, held) in held.iter().enumerate() {
                counts[chunk.code(row)] += u32::from(*held);
            }
            counts
                .iter()
                .enumerate()
                .all(|(code, count)| *count == 0 || visit(chunk.entry(code), *count as usize))
        }
        rows.held()
            .chunks(CHUNK_ROWS)
            .enumerate()
            .all(|(index, held)| tally_chunk(self.chunk(index), held, &mut visit));
    }

    /// Works out something from each cell of `rows`, once for a repeated value, and gives it to
    /// `take` with each row. Rows come in the order of their ids.
    pub fn derive_each<'a, T: Copy, E>(
        &'a self,
        rows: &Rows,
        mut work: impl FnMut(Cell<'a>) -> Result<T, E>,
        mut take: impl FnMut(RowId, T),
    ) -> Result<(), (RowId, E)> {
        #[inline(never)]
        fn derive_chunk<'a, T: Copy, E>(
            chunk: &'a Chunk,
            (first, held): (usize, &[bool]),
            work: &mut impl FnMut(Cell<'a>) -> Result<T, E>,
            take: &mut impl FnMut(RowId, T),
        ) -> Result<(), (RowId, E)> {
            let mut known = vec![
                None;
                if chunk.has_dictionary() {
                    chunk.entries() + 1
                } else {
                    0
                }
            ];
            for (row, _) in held.iter().enumerate().filter(|(_, held)| **held) {
                let id = (first + row) as RowId;
                let code = chunk.code(row);
                let result = match known.get_mut(code) {
                    Some(Some(result)) => *result,
                    slot => {
                        let result = work(chunk.entry(code)).map_err(|error| (id, error))?;
                        if let Some(slot) = slot {
                            *slot = Some(result);
                        }
                        result
                    }
                };
                take(id, result);
            }
            Ok(())
        }
        let mut each = rows.held().chunks(CHUNK_ROWS).enumerate();
        each.try_for_each(|(index, held)| {
            derive_chunk(
                self.chunk(index),
                (index * CHUNK_ROWS, held),
                &mut work,
                &mut take,
            )
        })
    }

    /// `derive_each`, into a list indexed by row id.
    pub fn derive<'a, T: Copy + Default, E>(
        &'a self,
        rows: &Rows,
        work: impl FnMut(Cell<'a>) -> Result<T, E>,
    ) -> Result<Vec<T>, (RowId, E)> {
        let mut derived = vec![T::default(); rows.held().len()];
        self.derive_each(rows, work, |row, result| derived[row as usize] = result)?;
        Ok(derived)
    }

    /// `derive`, for work that cannot fail.
    pub fn map<'a, T: Copy + Default>(
        &'a self,
        rows: &Rows,
        mut work: impl FnMut(Cell<'a>) -> T,
    ) -> Vec<T> {
        let Ok(derived) = self.derive(rows, |cell| Ok::<T, Infallible>(work(cell)));
        derived
    }

    /// Replaces cells of `rows` by their value alone, once for a repeated value. `work` writes the
    /// new text and returns its tag, or returns `None` to leave the cell. A chunk in which
    /// nothing changes is shared.
    pub fn rewrite<E>(
        &self,
        rows: &Rows,
        mut work: impl FnMut(Cell, &mut String) -> Result<Option<Tag>, E>,
    ) -> Result<Cells, (RowId, E)> {
        self.rebuild(rows, true, |_, cell, text| work(cell, text))
    }

    /// `rewrite`, for work that depends on the row. Rows come in the order of their ids.
    pub fn rewrite_rows<E>(
        &self,
        rows: &Rows,
        work: impl FnMut(RowId, Cell, &mut String) -> Result<Option<Tag>, E>,
    ) -> Result<Cells, (RowId, E)> {
        self.rebuild(rows, false, work)
    }

    fn rebuild<E>(
        &self,
        rows: &Rows,
        by_value: bool,
        mut work: impl FnMut(RowId, Cell, &mut String) -> Result<Option<Tag>, E>,
    ) -> Result<Cells, (RowId, E)> {
        let mut chunks = self.chunks.clone();
        let mut builder = ChunkBuilder::default();
        chunks.resize(
            chunks.len().max(rows.held().len().div_ceil(CHUNK_ROWS)),
            BLANK_CHUNK.clone(),
        );
        for (index, held) in rows
            .held()
            .chunks(CHUNK_ROWS)
            .enumerate()
            .filter(|(_, held)| held.contains(&true))
        {
            let first = (index * CHUNK_ROWS) as RowId;
            let work =
                |row: usize, cell: Cell, text: &mut String| work(first + row as RowId, cell, text);
            let rebuilt = rebuild_chunk(&mut builder, &chunks[index], held, by_value, work);
            if let Some(chunk) = rebuilt.map_err(|failure| in_chunk(index, failure))? {
                chunks[index] = Arc::new(chunk);
            }
        }
        Ok(Cells { chunks })
    }

    /// Calls `visit` with each id at which the cell differs. Shared chunks are not read.
    pub fn differences(&self, other: &Cells, mut visit: impl FnMut(RowId)) {
        for index in 0..self.chunks.len().max(other.chunks.len()) {
            let old = self.chunk(index);
            let new = other.chunk(index);
            if !Arc::ptr_eq(old, new) {
                let differing = (0..old.rows().max(new.rows()))
                    .filter(|row| old.get(*row).differs(new.get(*row)));
                for row in differing {
                    visit((index * CHUNK_ROWS + row) as RowId);
                }
            }
        }
    }
}

fn in_chunk<E>(index: usize, (row, error): (usize, E)) -> (RowId, E) {
    ((index * CHUNK_ROWS + row) as RowId, error)
}

#[inline(never)]
fn rebuild_chunk<E>(
    new: &mut ChunkBuilder,
    old: &Chunk,
    held: &[bool],
    by_value: bool,
    mut work: impl FnMut(usize, Cell, &mut String) -> Result<Option<Tag>, E>,
) -> Result<Option<Chunk>, (usize, E)> {
    let mut new_codes = vec![
        None;
        if by_value && old.has_dictionary() {
            old.entries() + 1
        } else {
            0
        }
    ];
    let mut text = String::new();
    let mut changed = false;
    for row in 0..held.len().max(old.rows()) {
        let code = old.code(row);
        if held.get(row) != Some(&true) {
            new.push(old.entry(code));
            continue;
        }
        if new_codes
            .get(code)
            .copied()
            .flatten()
            .is_some_and(|known| new.repeat(known))
        {
            continue;
        }
        let before = old.entry(code);
        text.clear();
        let after = work(row, before, &mut text)
            .map_err(|error| (row, error))?
            .map(|tag| Cell { text: &text, tag });
        changed |= after.is_some_and(|after| after != before);
        let new_code = new.push(after.unwrap_or(before));
        if let Some(slot) = new_codes.get_mut(code) {
            *slot = new_code;
        }
    }
    Ok(Some(new.finish()).filter(|_| changed))
}

#[derive(Default)]
pub struct CellsBuilder {
    pub(crate) chunks: Vec<Arc<Chunk>>,
    open: ChunkBuilder,
}

impl CellsBuilder {
    /// The id that the next cell gets.
    #[inline]
    pub fn next_row(&self) -> RowId {
        (self.chunks.len() * CHUNK_ROWS + self.open.rows()) as RowId
    }

    #[inline(always)]
    pub fn push(&mut self, cell: Cell) {
        self.open.push(cell);
        if self.open.rows() == CHUNK_ROWS {
            self.close_chunk();
        }
    }

    /// Leaves blanks up to `row`. Returns how many of them take up memory.
    #[inline]
    pub fn skip_to(&mut self, row: RowId) -> usize {
        while self.chunks.len() < row as usize / CHUNK_ROWS {
            self.close_chunk();
        }
        let blanks = row.saturating_sub(self.next_row());
        for _ in 0..blanks {
            self.push(Cell::BLANK);
        }
        blanks as usize
    }

    #[cold]
    fn close_chunk(&mut self) {
        self.chunks.push(if self.open.rows() == 0 {
            BLANK_CHUNK.clone()
        } else {
            Arc::new(self.open.finish())
        });
    }

    pub fn finish(mut self) -> Cells {
        if self.open.rows() > 0 {
            self.close_chunk();
        }
        Cells {
            chunks: self.chunks,
        }
    }
}

impl<'a> FromIterator<Cell<'a>> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell<'a>>>(cells: I) -> Self {
        let mut builder = CellsBuilder::default();
        for cell in cells {
            builder.push(cell);
        }
        builder.finish()
    }
}
