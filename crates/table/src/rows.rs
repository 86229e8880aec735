use crate::limits;
use crate::parcel::{Damaged, Fingerprint};
use std::sync::{Arc, OnceLock};

pub type RowId = u32;

/// Ids are never reused, so there can be many more than rows, but not so many that a list of them
/// fills memory.
pub const MAX_IDS: u32 = 100_000_000;

/// The rows that a table holds, in order.
#[derive(Debug, Default)]
pub struct Rows {
    ids: Vec<RowId>,
    held: OnceLock<Vec<bool>>,
    /// For some of a table's rows that a step works on, all of them.
    whole: Option<Arc<Rows>>,
    pub(crate) fingerprint: Fingerprint,
}

impl Rows {
    /// Some of these rows, which go on being numbered as the grid numbers them.
    pub fn part(self: &Arc<Rows>, keep: impl Fn(RowId) -> bool) -> Arc<Rows> {
        Arc::new(Rows {
            ids: self.iter().copied().filter(|row| keep(*row)).collect(),
            whole: Some(self.whole()),
            ..Rows::default()
        })
    }

    /// The rows that these are a `part` of.
    pub fn whole(self: &Arc<Rows>) -> Arc<Rows> {
        self.whole.as_ref().unwrap_or(self).clone()
    }

    /// Whether each id, up to the greatest, is among the rows.
    pub fn held(&self) -> &[bool] {
        self.held.get_or_init(|| {
            let mut held = vec![false; self.ids.iter().max().map_or(0, |last| *last as usize + 1)];
            for id in self.ids.iter() {
                held[*id as usize] = true;
            }
            held
        })
    }

    #[inline]
    pub fn holds(&self, id: RowId) -> bool {
        self.held().get(id as usize) == Some(&true)
    }

    /// The row's number as the grid shows it, from 1. This searches, so it is for messages.
    pub fn number(&self, id: RowId) -> usize {
        let all = self.whole.as_deref().unwrap_or(self);
        all.iter()
            .position(|held| *held == id)
            .map_or(0, |index| index + 1)
    }

    /// The place of each id among the rows.
    pub fn positions(&self) -> Vec<u32> {
        let mut positions = vec![0; self.held().len()];
        for (position, id) in self.ids.iter().enumerate() {
            positions[*id as usize] = position as u32;
        }
        positions
    }

    /// As runs of consecutive ids, so that removing a row from a million stores a few bytes.
    pub(crate) fn runs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.ids
            .chunk_by(|id, next| *next == id + 1)
            .map(|run| [run[0], run.len() as u32])
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.runs().flatten().flat_map(u32::to_le_bytes));
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Rows, Damaged> {
        let mut ids = Vec::new();
        for [first, length] in bytes.as_chunks::<4>().0.as_chunks::<2>().0 {
            let first = u32::from_le_bytes(*first);
            let length = u32::from_le_bytes(*length);
            limits::ROWS
                .check(ids.len() as u64 + u64::from(length))
                .map_err(|_| Damaged)?;
            ids.extend(
                first
                    ..first
                        .checked_add(length)
                        .filter(|end| *end <= MAX_IDS)
                        .ok_or(Damaged)?,
            );
        }
        Ok(ids.into())
    }
}

impl From<Vec<RowId>> for Rows {
    fn from(ids: Vec<RowId>) -> Self {
        Rows {
            ids,
            ..Rows::default()
        }
    }
}

impl FromIterator<RowId> for Rows {
    fn from_iter<I: IntoIterator<Item = RowId>>(ids: I) -> Self {
        Vec::from_iter(ids).into()
    }
}

impl std::ops::Deref for Rows {
    type Target = [RowId];

    fn deref(&self) -> &[RowId] {
        &self.ids
    }
}
