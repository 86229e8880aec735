//! Which formulas read which cells. It has one edge for each reference of a run of formulas.

use crate::formula::Reference;
use crate::laid::Run;
use crate::marks::{ColumnKey, Marks};
use foldhash::HashMap;
use origin::limits::XLSX_ROWS;
use std::ops::Range;

/// Edges that read few rows are found by the block of rows that they are in.
const BLOCK_ROWS: u32 = 64;
const MAX_BLOCKS: u32 = 4;

#[derive(Clone, Copy)]
struct Edge {
    run: usize,
    reference: Reference,
}

/// The edges that read one column.
#[derive(Clone, Default)]
struct Readers {
    short: HashMap<u32, Vec<Edge>>,
    long: Vec<Edge>,
}

pub struct Graph<'r> {
    runs: &'r [Run],
    readers: HashMap<ColumnKey, Readers>,
}

impl Edge {
    /// The rows of its run whose formulas read some of `rows`.
    fn readers_of(&self, rows: &Range<u32>, run: &Run) -> Range<u32> {
        let height = run.rows.len() as i64;
        // A formula reads them if one corner is above their end and one below their start.
        let mut first = height;
        let mut end = 0;
        for corner in &self.reference.corners {
            let Some(row) = corner.row.map(i64::from) else {
                return run.rows.clone();
            };
            let to_start = i64::from(rows.start) - row;
            let to_end = i64::from(rows.end) - row;
            if !corner.fixed_row {
                first = first.min(to_start);
                end = end.max(to_end);
                continue;
            }
            if to_start <= 0 {
                first = 0;
            }
            if to_end > 0 {
                end = height;
            }
        }
        let place = |offset: i64| run.rows.start + offset.clamp(0, height) as u32;
        place(first)..place(end)
    }
}

impl<'r> Graph<'r> {
    /// `widths` say how far each sheet's cells go.
    pub fn new(runs: &'r [Run], widths: &[u32]) -> Graph<'r> {
        let mut readers = HashMap::<ColumnKey, Readers>::default();
        for (index, run) in runs.iter().enumerate() {
            for (sheet, reference) in run.reads() {
                let edge = Edge {
                    run: index,
                    reference,
                };
                let area = reference.area();
                let last_row = area.rows.end().saturating_add(run.rows.len() as u32);
                let blocks = area.rows.start() / BLOCK_ROWS..=last_row / BLOCK_ROWS;
                let (_, left) = area.corner();
                for column in left..=widths[sheet].clamp(left, *area.columns.end()) {
                    let own = readers.entry((sheet, column)).or_default();
                    if blocks.end() - blocks.start() >= MAX_BLOCKS {
                        own.long.push(edge);
                        continue;
                    }
                    for block in blocks.clone() {
                        own.short.entry(block).or_default().push(edge);
                    }
                }
            }
        }
        Graph { runs, readers }
    }

    /// The columns that some formula names.
    pub fn read_columns(&self) -> impl Iterator<Item = ColumnKey> {
        self.readers.keys().copied()
    }

    /// These cells, and every formula that reads one of them, at any remove.
    pub fn spread(&self, seeds: &Marks) -> Marks {
        let mut reached = Reached::default();
        for (column, rows) in seeds.runs() {
            reached.mark(column, rows);
        }
        if !seeds.is_empty() {
            let runs = self.runs.iter();
            for run in runs.filter(|run| run.shape.resolved.usage.reads_anything) {
                reached.mark_run(run, run.rows.clone());
            }
        }
        let mut readers = self.readers.clone();
        while let Some((column, rows)) = reached.waiting.pop() {
            let Some(own) = readers.get_mut(&column) else {
                continue;
            };
            // An edge whose whole run is marked is dropped, so that it is not looked at again.
            let mut follow = |edge: &Edge| {
                let run = &self.runs[edge.run];
                reached.mark_run(run, edge.readers_of(&rows, run));
                !reached.marks.covers(run.key(), &run.rows)
            };
            own.long.retain(&mut follow);
            if own.short.is_empty() {
                continue;
            }
            let last_row = (rows.end - 1).min(XLSX_ROWS.max as u32);
            for block in rows.start / BLOCK_ROWS..=last_row / BLOCK_ROWS {
                if let Some(edges) = own.short.get_mut(&block) {
                    edges.retain(&mut follow);
                }
            }
        }
        reached.marks
    }
}

#[derive(Default)]
struct Reached {
    marks: Marks,
    /// Marked cells whose readers have not been looked for.
    waiting: Vec<(ColumnKey, Range<u32>)>,
}

impl Reached {
    fn mark(&mut self, column: ColumnKey, rows: Range<u32>) {
        let wait = |new| self.waiting.push((column, new));
        self.marks.add_and_tell(column, rows, wait);
    }

    fn mark_run(&mut self, run: &Run, mut rows: Range<u32>) {
        if rows.is_empty() {
            return;
        }
        // A running balance passes a change on to all its later rows.
        if run.leads_from_row_to_row {
            rows.end = run.rows.end;
        }
        for (column, rows) in run.filled(rows) {
            self.mark(column, rows);
        }
    }
}
