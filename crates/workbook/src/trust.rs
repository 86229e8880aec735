//! Whether the evaluator gives the results that Excel stored in the unchanged workbook.

use crate::arrangement::Arrangement;
use crate::formula::resolve::Resolved;
use crate::graph::Graph;
use crate::laid::values::widths;
use crate::laid::{Laid, Standing};
use crate::marks::{ColumnKey, Marks};
use crate::working::{Tools, work_out};
use origin::Workbook;
use origin::limits::TooLarge;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// It holds for one workbook on one day, whatever is done to the tables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trust {
    /// The formulas whose stored results did not come out again.
    unlike: Vec<(ColumnKey, Range<u32>)>,
    /// Those among them for which a zero was stored.
    zeros: Vec<(ColumnKey, Range<u32>)>,
}

impl Trust {
    pub(crate) fn has_doubts(&self) -> bool {
        !self.unlike.is_empty()
    }

    pub(crate) fn of(workbook: &Workbook, tools: Tools) -> Result<Trust, TooLarge> {
        let arrangement = Arrangement {
            workbook,
            tables: Vec::new(),
        };
        let laid = Laid::new(&arrangement, &Doubts::default(), tools.evaluator);
        let mut trust = Trust::default();
        let stored = || {
            laid.runs
                .iter()
                .filter(|run| run.standing == Standing::Stored)
        };
        if stored().next().is_none() {
            return Ok(trust);
        }
        let graph = Graph::new(&laid.runs, &widths(&arrangement));
        let mut wanted = Marks::default();
        for run in laid
            .runs
            .iter()
            .filter(|run| run.shape.resolved.is_evaluable)
        {
            wanted.add(run.key(), run.rows.clone());
        }
        let worked = work_out(&arrangement, (&laid, &graph), &wanted, tools)?;
        let blind = graph.spread(&laid.unseen);
        for run in stored() {
            let sheet = &workbook.sheets[run.sheet];
            let filled = run.filled(run.rows.clone());
            let unlike = filled.flat_map(|(key, rows)| worked.unlike_stored.within(key, &rows));
            let unlike: Vec<_> = unlike.collect();
            let is_zero = |row: u32| origin::workbook::is_zero(sheet.cell(row, run.column).text);
            let whole = (run.key(), run.rows.clone());
            let is_unchecked = !run.shape.resolved.is_evaluable && sheet.has_only_zeros;
            if unlike.is_empty() && !is_unchecked {
                continue;
            }
            if unlike.iter().all(|rows| blind.covers(run.key(), rows)) && !sheet.has_only_zeros {
                trust
                    .unlike
                    .extend(unlike.into_iter().map(|rows| (run.key(), rows)));
                continue;
            }
            // Where a formula fails in one row, its other rows may have agreed by chance.
            if run.rows.clone().all(is_zero) {
                trust.zeros.push(whole.clone());
            }
            trust.unlike.push(whole);
        }
        Ok(trust)
    }
}

/// A `Trust`, ready to be asked about many cells.
#[derive(Default)]
pub struct Doubts {
    unlike: Marks,
    zeros: Marks,
    replaces_zeros: bool,
}

impl Doubts {
    pub fn new(trust: &Trust, replaces_zeros: bool) -> Doubts {
        let mut doubts = Doubts {
            replaces_zeros,
            ..Doubts::default()
        };
        doubts.unlike.extend(trust.unlike.iter().cloned());
        doubts.zeros.extend(trust.zeros.iter().cloned());
        doubts
    }

    /// For a formula that the workbook came with.
    #[inline]
    pub fn standing(
        &self,
        workbook: &Workbook,
        sheet: usize,
        (row, column): (u32, u32),
        resolved: &Resolved,
    ) -> Standing {
        let source = &workbook.sheets[sheet];
        if source.cell(row, column).lacks_result() {
            return Standing::Ours;
        }
        if !self.unlike.holds((sheet, column), row) {
            return Standing::Stored;
        }
        if !self.zeros.holds((sheet, column), row) {
            return Standing::Doubted;
        }
        let formula = &resolved.formula;
        let is_constant = formula.references.is_empty() && formula.functions().next().is_none();
        let may_replace = is_constant || workbook.must_recalculate || self.replaces_zeros;
        let is_listed = resolved.is_evaluable && resolved.usage.is_listed;
        match (may_replace, source.has_only_zeros) {
            (true, true) => Standing::Ours,
            (true, false) if is_listed => Standing::Ours,
            (false, true) => Standing::Placeholder,
            (_, false) => Standing::Doubted,
        }
    }
}
