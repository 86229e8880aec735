//! Where each row, or each column, of an edited sheet ends up.
//!
//! A change is taken as a spreadsheet would make it: first whole rows and columns are inserted and
//! deleted, which *shifts* the rest, and then the table's own are *placed* in their new order.

use crate::{Obstacle, obstacle};
use std::ops::{Range, RangeInclusive};

pub struct Axis {
    pub span: Range<u32>,
    shifted: Vec<Option<u32>>,
    placed: Vec<Option<u32>>,
    /// The new position of each of the table's rows or columns, in order.
    pub slots: Vec<u32>,
    pub new_end: u32,
    pub reordered: bool,
    pub deletes_and_inserts: bool,
    is_still: bool,
    limit: u32,
}

impl Axis {
    /// `old` are the table's positions within `span`. `new` lists them in their new order, with
    /// `None` for a new one.
    pub fn new(span: Range<u32>, old: &[u32], new: &[Option<u32>], limit: u32) -> Axis {
        let index = |position: u32| (position - span.start) as usize;
        let mut deleted = vec![false; span.len()];
        let mut inserted_before = vec![0u32; span.len() + 1];
        for position in old.iter() {
            deleted[index(*position)] = true;
        }
        for position in new.iter().flatten() {
            deleted[index(*position)] = false;
        }
        // A new one stands before the surviving one that takes the next slot.
        let mut survivors = old
            .iter()
            .filter(|position| !deleted[index(**position)])
            .peekable();
        for entry in new {
            match entry {
                Some(_) => _ = survivors.next(),
                None => {
                    inserted_before[survivors.peek().map_or(span.len(), |next| index(**next))] += 1
                }
            }
        }
        let mut shifted = Vec::new();
        let mut slots = Vec::new();
        let mut next = span.start;
        let mut own = old.iter().peekable();
        for position in span.start..=span.end {
            slots.extend(next..next + inserted_before[index(position)]);
            next += inserted_before[index(position)];
            if position < span.end {
                let is_own = own.next_if_eq(&&position).is_some();
                let stays = !deleted[index(position)];
                shifted.push(stays.then_some(next));
                if is_own && stays {
                    slots.push(next);
                }
                next += u32::from(stays);
            }
        }
        let mut placed = shifted.clone();
        for (position, slot) in new.iter().zip(&slots) {
            if let Some(position) = position {
                placed[index(*position)] = Some(*slot);
            }
        }
        let mut places = span.clone().zip(&placed);
        Axis {
            reordered: placed != shifted,
            deletes_and_inserts: deleted.contains(&true) && new.contains(&None),
            is_still: next == span.end && places.all(|(old, new)| Some(old) == *new),
            span,
            shifted,
            placed,
            slots,
            new_end: next,
            limit,
        }
    }

    /// One along which nothing moves.
    pub const fn still(limit: u32) -> Axis {
        Axis {
            span: 0..0,
            shifted: Vec::new(),
            placed: Vec::new(),
            slots: Vec::new(),
            new_end: 0,
            reordered: false,
            deletes_and_inserts: false,
            is_still: true,
            limit,
        }
    }

    fn look_up(&self, positions: &[Option<u32>], old: u32) -> Option<u32> {
        match old.checked_sub(self.span.start) {
            None => Some(old),
            Some(index) if old < self.span.end => positions[index as usize],
            Some(_) => Some(
                (old - self.span.end)
                    .saturating_add(self.new_end)
                    .min(self.limit - 1),
            ),
        }
    }

    #[inline]
    pub fn shift(&self, old: u32) -> Option<u32> {
        self.look_up(&self.shifted, old)
    }

    #[inline]
    pub fn place(&self, old: u32) -> Option<u32> {
        self.look_up(&self.placed, old)
    }

    /// Where a position goes, or the next one if it is deleted.
    pub fn nearest(&self, old: u32) -> u32 {
        (old..)
            .find_map(|position| self.shift(position))
            .unwrap_or(old)
    }

    pub fn is_still(&self) -> bool {
        self.is_still
    }

    /// With `grow`, a range over all of the table takes in what is added at either end.
    pub fn shift_range(
        &self,
        range: &RangeInclusive<u32>,
        grow: bool,
    ) -> Option<RangeInclusive<u32>> {
        let first = *range.start();
        let last = (*range.end()).min(self.limit - 1);
        let whole = grow && first <= self.span.start && last + 1 >= self.span.end;
        let start = if whole {
            Some(first)
        } else {
            (first..=last).find_map(|old| self.shift(old))
        }?;
        let end = match last {
            _ if last == self.limit - 1 => last,
            _ if whole && last + 1 == self.span.end => self.new_end.checked_sub(1)?,
            _ => (first..=last).rev().find_map(|old| self.shift(old))?,
        };
        (start <= end).then_some(start..=end)
    }

    /// Follows a range through a reordering, unless others would end up inside it.
    pub fn place_range(
        &self,
        range: &RangeInclusive<u32>,
    ) -> Result<Option<RangeInclusive<u32>>, Obstacle> {
        let own = || {
            (*range.start()..=(*range.end()).min(self.limit - 1)).filter_map(|old| self.place(old))
        };
        let Some(placed) = own()
            .min()
            .zip(own().max())
            .map(|(first, last)| first..=last)
        else {
            return Ok(None);
        };
        let intrudes = self.span.clone().any(|old| {
            !range.contains(&old) && self.place(old).is_some_and(|new| placed.contains(&new))
        });
        if intrudes {
            return obstacle(
                "a formula or format covers columns that would no longer be side by side",
            );
        }
        Ok(Some(placed))
    }
}
