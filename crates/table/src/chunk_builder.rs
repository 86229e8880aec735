//! Fills chunks one after another, in buffers that it keeps.

use crate::chunk::Chunk;
use crate::{Cell, Tag};
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// A dictionary is given up if it gets this many entries from fewer than twice as many rows.
const TRIAL_ENTRIES: usize = 512;
/// A buffer larger than this is handed over, not copied and kept.
const MAX_KEPT_BYTES: usize = 4 << 20;
const GUESSES: usize = 2_048;

#[derive(Default)]
pub(crate) struct ChunkBuilder {
    text: Vec<u8>,
    ends: Vec<u32>,
    tags: Vec<u16>,
    codes: Vec<u16>,
    /// Each entry's, while there is a dictionary.
    outlines: Vec<Outline>,
    dictionary: HashTable<u16>,
    /// By the low bits of a hash, the entry last seen with them. Trying it first is quicker than
    /// the dictionary.
    guesses: Vec<u16>,
    too_varied: bool,
}

/// A cell's first and last eight bytes, its length and its tag, which for most cells is all of it.
#[derive(Clone, Copy)]
struct Outline([u64; 3]);

impl Outline {
    const WHOLE_BYTES: usize = 16;

    #[inline(always)]
    fn of(cell: Cell) -> Outline {
        let bytes = cell.text.as_bytes();
        let [first, last] = match (ends_of(bytes), ends_of(bytes), bytes) {
            (Some(ends), ..) => ends.map(u64::from_le_bytes),
            (_, Some(ends), _) => ends.map(|end| u32::from_le_bytes(end).into()),
            (.., []) => [0, 0],
            _ => [
                u64::from(bytes[0]) << 8 | u64::from(bytes[bytes.len() / 2]),
                bytes[bytes.len() - 1].into(),
            ],
        };
        Outline([
            first,
            last,
            (bytes.len() as u64) << 16 | u64::from(cell.tag.0),
        ])
    }

    #[inline(always)]
    fn hash(self, text: &[u8]) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let middle = if text.len() > Self::WHOLE_BYTES {
            FixedState::default().hash_one(text)
        } else {
            self.0[2]
        };
        let mixed =
            ((self.0[0] ^ middle).wrapping_mul(ODD).rotate_left(32) ^ self.0[1]).wrapping_mul(ODD);
        mixed ^ mixed >> 32
    }
}

#[inline(always)]
fn ends_of<const N: usize>(bytes: &[u8]) -> Option<[[u8; N]; 2]> {
    Some([*bytes.first_chunk()?, *bytes.last_chunk()?])
}

/// In wasm, a copy of unknown length is a call out to the browser. Two overlapping copies of fixed
/// length are not.
#[inline(always)]
fn append(text: &mut Vec<u8>, bytes: &[u8]) {
    #[inline(always)]
    fn by_ends<const N: usize>(text: &mut Vec<u8>, bytes: &[u8]) {
        let end = text.len() + bytes.len();
        if let Some([first, last]) = ends_of::<N>(bytes) {
            text.extend_from_slice(&first);
            text.truncate(end - N);
            text.extend_from_slice(&last);
        }
    }
    match bytes.len() {
        33.. => text.extend_from_slice(bytes),
        16.. => by_ends::<16>(text, bytes),
        8.. => by_ends::<8>(text, bytes),
        4.. => by_ends::<4>(text, bytes),
        2.. => by_ends::<2>(text, bytes),
        _ => by_ends::<1>(text, bytes),
    }
}

#[inline(always)]
fn entry_text<'a>(text: &'a [u8], ends: &[u32], code: u16) -> &'a [u8] {
    let code = usize::from(code);
    &text[if code == 0 {
        0
    } else {
        ends[code - 1] as usize
    }..ends[code] as usize]
}

impl ChunkBuilder {
    #[inline]
    pub(crate) fn rows(&self) -> usize {
        if self.too_varied {
            self.ends.len()
        } else {
            self.codes.len()
        }
    }

    /// Adds a row. Returns its entry if that can be given to `repeat`.
    #[inline(always)]
    pub(crate) fn push(&mut self, cell: Cell) -> Option<u16> {
        let bytes = cell.text.as_bytes();
        if self.too_varied {
            self.push_entry(bytes, cell.tag);
            return None;
        }
        let outline = Outline::of(cell);
        let hash = outline.hash(bytes);
        match self
            .guesses
            .get(hash as usize % GUESSES)
            .copied()
            .filter(|code| self.is_entry(*code, outline, bytes))
        {
            Some(code) => self.repeat(code).then_some(code),
            None => self.look_up(cell, outline, hash),
        }
    }

    #[inline(always)]
    fn is_entry(&self, code: u16, outline: Outline, bytes: &[u8]) -> bool {
        let is_alike =
            |[a, b, c]: [u64; 3]| (a ^ outline.0[0]) | (b ^ outline.0[1]) | (c ^ outline.0[2]) == 0;
        self.outlines
            .get(usize::from(code))
            .is_some_and(|own| is_alike(own.0))
            && (bytes.len() <= Outline::WHOLE_BYTES
                || entry_text(&self.text, &self.ends, code) == bytes)
    }

    #[inline(never)]
    fn look_up(&mut self, cell: Cell, outline: Outline, hash: u64) -> Option<u16> {
        let known = self
            .dictionary
            .find(hash, |code| {
                self.is_entry(*code, outline, cell.text.as_bytes())
            })
            .copied();
        let Some(code) = known else {
            return self.push_new(cell, outline, hash);
        };
        // A short column never pays for them.
        if self.codes.len() > GUESSES / 8 {
            self.guesses.resize(GUESSES, 0);
            self.guesses[hash as usize % GUESSES] = code;
        }
        self.repeat(code).then_some(code)
    }

    /// Adds a row with an entry that `push` returned, without looking it up again.
    #[inline]
    pub(crate) fn repeat(&mut self, code: u16) -> bool {
        if !self.too_varied {
            self.codes.push(code);
        }
        !self.too_varied
    }

    #[inline(always)]
    fn push_entry(&mut self, bytes: &[u8], tag: Tag) {
        if tag != Tag::WRITTEN || !self.tags.is_empty() {
            if self.tags.is_empty() {
                self.tags.resize(self.ends.len(), 0);
            }
            self.tags.push(tag.0);
        }
        append(&mut self.text, bytes);
        self.ends.push(self.text.len() as u32);
    }

    fn push_new(&mut self, cell: Cell, outline: Outline, hash: u64) -> Option<u16> {
        let code = self.ends.len() as u16;
        self.push_entry(cell.text.as_bytes(), cell.tag);
        self.outlines.push(outline);
        self.codes.push(code);
        let rehash = |code: &u16| {
            self.outlines[usize::from(*code)].hash(entry_text(&self.text, &self.ends, *code))
        };
        self.dictionary.insert_unique(hash, code, rehash);
        if self.ends.len() >= TRIAL_ENTRIES && self.codes.len() < 2 * self.ends.len() {
            let coded = self.finish();
            self.too_varied = true;
            for cell in (0..coded.rows()).map(|row| coded.get(row)) {
                self.push_entry(cell.text.as_bytes(), cell.tag);
            }
            return None;
        }
        Some(code)
    }

    pub(crate) fn finish(&mut self) -> Chunk {
        // The buffer holds whole strings, so it is always valid.
        let mut text = if self.text.len() > MAX_KEPT_BYTES {
            String::from_utf8(std::mem::take(&mut self.text)).unwrap_or_default()
        } else {
            simdutf8::basic::from_utf8(&self.text)
                .unwrap_or_default()
                .to_owned()
        };
        text.shrink_to_fit();
        let ends = self.ends.clone();
        let tags = self.tags.clone();
        let codes = self.codes.clone();
        self.text.clear();
        self.ends.clear();
        self.tags.clear();
        self.codes.clear();
        self.outlines.clear();
        self.dictionary.clear();
        self.too_varied = false;
        Chunk {
            text,
            ends,
            tags,
            codes,
            ..Chunk::default()
        }
    }
}
