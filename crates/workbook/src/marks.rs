//! A set of a workbook's cells, as runs of rows.

use foldhash::HashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// A sheet's index, and a column.
pub type ColumnKey = (usize, u32);

#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// The end of each run, by its start. Runs never touch.
    columns: HashMap<ColumnKey, BTreeMap<u32, u32>>,
}

impl Marks {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    pub fn add_cell(&mut self, column: ColumnKey, row: u32) {
        self.add(column, row..row.saturating_add(1));
    }

    pub fn add(&mut self, column: ColumnKey, rows: Range<u32>) {
        self.add_and_tell(column, rows, |_| {});
    }

    /// Calls `tell` with each part of `rows` that was not marked yet.
    pub fn add_and_tell(
        &mut self,
        column: ColumnKey,
        rows: Range<u32>,
        mut tell: impl FnMut(Range<u32>),
    ) {
        if rows.is_empty() {
            return;
        }
        let runs = self.columns.entry(column).or_default();
        let before = runs.range(..=rows.start).next_back();
        let joined = before.filter(|(_, end)| **end >= rows.start);
        let (start, mut end) = joined.map_or((rows.start, rows.start), |(from, to)| (*from, *to));
        while end < rows.end {
            let next = runs.range(end + 1..=rows.end).next();
            let (gap_end, next_end) = next.map_or((rows.end, rows.end), |(from, to)| (*from, *to));
            tell(end..gap_end);
            runs.remove(&gap_end);
            end = next_end;
        }
        runs.insert(start, end);
    }

    pub fn holds(&self, column: ColumnKey, row: u32) -> bool {
        self.covers(column, &(row..row.saturating_add(1)))
    }

    pub fn covers(&self, column: ColumnKey, rows: &Range<u32>) -> bool {
        let runs = self.columns.get(&column);
        let before = runs.and_then(|runs| runs.range(..=rows.start).next_back());
        before.is_some_and(|(_, end)| *end >= rows.end)
    }

    /// The parts of `rows` that are marked, in order.
    pub fn within(&self, column: ColumnKey, rows: &Range<u32>) -> Vec<Range<u32>> {
        let Some(runs) = self.columns.get(&column) else {
            return Vec::new();
        };
        let earlier = runs.range(..rows.end).rev();
        let overlapping = earlier.take_while(|(_, end)| **end > rows.start);
        let mut parts: Vec<_> = overlapping
            .map(|(start, end)| rows.start.max(*start)..rows.end.min(*end))
            .collect();
        parts.reverse();
        parts
    }

    /// The parts of `rows` that are not marked, in order.
    pub fn outside(&self, column: ColumnKey, rows: &Range<u32>) -> Vec<Range<u32>> {
        let mut parts = Vec::new();
        let mut next = rows.start;
        for marked in self.within(column, rows) {
            parts.push(next..marked.start);
            next = marked.end;
        }
        parts.push(next..rows.end);
        parts.retain(|part| !part.is_empty());
        parts
    }

    pub fn runs(&self) -> impl Iterator<Item = (ColumnKey, Range<u32>)> {
        self.columns
            .iter()
            .flat_map(|(key, runs)| runs.iter().map(|(start, end)| (*key, *start..*end)))
    }
}

impl Extend<(ColumnKey, Range<u32>)> for Marks {
    fn extend<I: IntoIterator<Item = (ColumnKey, Range<u32>)>>(&mut self, runs: I) {
        for (column, rows) in runs {
            self.add(column, rows);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_told_once_whatever_the_order_of_three_runs() {
        let runs: Vec<_> = (0..7)
            .flat_map(|from| (from..8).map(move |to| from..to))
            .collect();
        for index in 0..runs.len().pow(3) {
            let picked = [0, 1, 2].map(|power| &runs[index / runs.len().pow(power) % runs.len()]);
            let mut marks = Marks::default();
            let mut told = Vec::new();
            for rows in picked {
                marks.add_and_tell((0, 0), rows.clone(), |new| told.extend(new));
            }
            told.sort_unstable();
            let is_picked = |row: &u32| picked.iter().any(|rows| rows.contains(row));
            let wanted: Vec<u32> = (0..8).filter(is_picked).collect();
            let marked = marks.within((0, 0), &(0..9)).into_iter().flatten();
            assert_eq!(told, wanted);
            assert_eq!(marked.collect::<Vec<_>>(), wanted);
        }
    }
}
