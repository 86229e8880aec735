//! An immutable run of cells: text in one buffer with offsets, repeated values by dictionary.

use crate::chunk_builder::ChunkBuilder;
use crate::parcel::{Damaged, Fingerprint, PartText};
use crate::{Cell, Tag};
use std::sync::Arc;

/// Small enough that editing one cell in a million rows stores under 1% of even a single column.
pub(crate) const CHUNK_ROWS: usize = 1 << 13;

#[derive(Debug, Default)]
pub struct Chunk {
    pub(crate) text: String,
    pub(crate) ends: Vec<u32>,
    /// One for each entry, or none if all are `Tag::WRITTEN`.
    pub(crate) tags: Vec<u16>,
    /// The entry of each row, or none if each row has its own.
    pub(crate) codes: Vec<u16>,
    pub(crate) fingerprint: Fingerprint,
}

impl Chunk {
    #[inline]
    pub(crate) fn rows(&self) -> usize {
        if self.codes.is_empty() {
            self.ends.len()
        } else {
            self.codes.len()
        }
    }

    pub(crate) fn entries(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn has_dictionary(&self) -> bool {
        !self.codes.is_empty()
    }

    /// Rows past the end share one blank entry, the one after the last.
    #[inline]
    pub(crate) fn code(&self, row: usize) -> usize {
        if self.codes.is_empty() {
            row.min(self.ends.len())
        } else {
            self.codes
                .get(row)
                .map_or(self.ends.len(), |code| usize::from(*code))
        }
    }

    #[inline]
    pub(crate) fn entry(&self, code: usize) -> Cell<'_> {
        let Some(end) = self.ends.get(code) else {
            return Cell::BLANK;
        };
        let start = if code == 0 { 0 } else { self.ends[code - 1] };
        let text = self
            .text
            .get(start as usize..*end as usize)
            .unwrap_or_default();
        Cell {
            text,
            tag: Tag(self.tags.get(code).copied().unwrap_or_default()),
        }
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> Cell<'_> {
        self.entry(self.code(row))
    }

    /// Blanks the rows that are not held. A chunk that has nothing in them is shared.
    pub(crate) fn only(self: &Arc<Chunk>, held: &[bool]) -> Arc<Chunk> {
        let is_held = |row: usize| held.get(row) == Some(&true);
        let mut is_used = vec![false; self.entries() + 1];
        let mut loses_a_row = false;
        for row in 0..self.rows() {
            is_used[self.code(row)] |= is_held(row);
            loses_a_row |= !is_held(row) && self.get(row) != Cell::BLANK;
        }
        let is_left_over = |code: usize| !is_used[code] && self.entry(code) != Cell::BLANK;
        if !loses_a_row && !(0..self.entries()).any(is_left_over) {
            return self.clone();
        }
        let mut thinned = ChunkBuilder::default();
        for row in 0..self.rows() {
            thinned.push(if is_held(row) {
                self.get(row)
            } else {
                Cell::BLANK
            });
        }
        Arc::new(thinned.finish())
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.reserve(
            12 + self.ends.len() * 4 + (self.tags.len() + self.codes.len()) * 2 + self.text.len(),
        );
        let lengths = [self.ends.len(), self.tags.len(), self.codes.len()];
        out.extend(
            lengths
                .iter()
                .flat_map(|length| (*length as u32).to_le_bytes()),
        );
        put(out, &self.ends, u32::to_le_bytes);
        put(out, &self.tags, u16::to_le_bytes);
        put(out, &self.codes, u16::to_le_bytes);
        out.extend_from_slice(self.text.as_bytes());
    }

    pub(crate) fn to_text(&self) -> PartText<'_> {
        let values = (0..self.entries())
            .map(|code| self.entry(code).text.into())
            .collect();
        PartText::Cells {
            values,
            tags: self.tags.clone(),
            order: self.codes.clone(),
        }
    }

    pub(crate) fn from_text(
        values: &[std::borrow::Cow<str>],
        tags: Vec<u16>,
        codes: Vec<u16>,
    ) -> Chunk {
        let ends = values.iter().scan(0u32, |end, text| {
            Some(end.saturating_add(text.len() as u32)).inspect(|next| *end = *next)
        });
        Chunk {
            text: values.concat(),
            ends: ends.collect(),
            tags,
            codes,
            fingerprint: Fingerprint::new(),
        }
    }

    pub(crate) fn read(mut bytes: &[u8]) -> Result<Chunk, Damaged> {
        let lengths = take(&mut bytes, 3, u32::from_le_bytes)?;
        let ends = take(&mut bytes, lengths[0] as usize, u32::from_le_bytes)?;
        let tags = take(&mut bytes, lengths[1] as usize, u16::from_le_bytes)?;
        let codes = take(&mut bytes, lengths[2] as usize, u16::from_le_bytes)?;
        let text = simdutf8::basic::from_utf8(bytes)
            .map_err(|_| Damaged)?
            .to_owned();
        let sound = ends.len().max(codes.len()) <= CHUNK_ROWS
            && ends.last().map_or(0, |end| *end as usize) == text.len()
            && (codes.is_empty()
                || usize::from(codes.iter().copied().fold(0, u16::max)) < ends.len());
        sound
            .then(|| Chunk {
                text,
                ends,
                tags,
                codes,
                fingerprint: Fingerprint::new(),
            })
            .ok_or(Damaged)
    }
}

fn put<T: Copy, const N: usize>(out: &mut Vec<u8>, items: &[T], encode: impl Fn(T) -> [u8; N]) {
    let start = out.len();
    out.resize(start + items.len() * N, 0);
    for (slot, item) in out[start..].as_chunks_mut().0.iter_mut().zip(items) {
        *slot = encode(*item);
    }
}

fn take<T, const N: usize>(
    bytes: &mut &[u8],
    count: usize,
    decode: impl Fn([u8; N]) -> T,
) -> Result<Vec<T>, Damaged> {
    let taken = bytes
        .split_off(..count.checked_mul(N).ok_or(Damaged)?)
        .ok_or(Damaged)?;
    Ok(taken
        .as_chunks()
        .0
        .iter()
        .map(|item| decode(*item))
        .collect())
}
