//! How large a column is: in memory, where a repeated text is held once, and written out.

use crate::limits::{self, TooLarge};
use crate::{Cells, Rows};

/// In JSON, a control character takes six bytes.
const WORST_ESCAPE: usize = 6;

impl Cells {
    pub(crate) fn memory_bytes(&self) -> u64 {
        let sizes = self.chunks.iter().map(|chunk| {
            chunk.text.len() + chunk.ends.len() * 4 + (chunk.tags.len() + chunk.codes.len()) * 2
        });
        sizes.map(|size| size as u64).sum()
    }

    /// Counts a repeated text each time.
    pub(crate) fn text_bytes(&self, rows: &Rows) -> u64 {
        let mut bytes = 0;
        self.tally(rows, |cell, count| {
            bytes += cell.text.len() as u64 * count as u64;
            true
        });
        bytes
    }

    /// Never less than `text_bytes`, and found without reading every row.
    pub(crate) fn most_text_bytes(&self) -> u64 {
        let bounds = self.chunks.iter().map(|chunk| {
            if !chunk.has_dictionary() {
                return chunk.text.len() as u64;
            }
            // This runs after each edit, so it reads the offsets and not the text.
            let later = chunk
                .ends
                .windows(2)
                .map(|pair| pair[1].saturating_sub(pair[0]));
            let longest = later.fold(chunk.ends.first().copied().unwrap_or(0), u32::max);
            u64::from(longest) * chunk.rows() as u64
        });
        bounds.sum()
    }

    /// A backup holds each chunk as one line of JSON, which a restore must be able to read whole.
    pub(crate) fn check_chunks(&self) -> Result<(), TooLarge> {
        let escaped = |byte: u8| match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
            ..b' ' => WORST_ESCAPE as u64,
            _ => 1,
        };
        let safe_bytes = limits::CHUNK_BYTES.max as usize / WORST_ESCAPE;
        let mut large = self
            .chunks
            .iter()
            .filter(|chunk| chunk.text.len() > safe_bytes);
        large.try_for_each(|chunk| {
            limits::CHUNK_BYTES.check(chunk.text.bytes().map(escaped).sum::<u64>())
        })
    }
}
