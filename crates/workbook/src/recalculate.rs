//! From a workbook and its tables as they now are, to the tables with fresh results.

use crate::arrangement::Arrangement;
use crate::evaluator::Evaluator;
use crate::figures::{self, Figure};
use crate::graph::Graph;
use crate::laid::values::{renewed_totals, widths};
use crate::laid::{Laid, Run, Standing};
use crate::marks::{ColumnKey, Marks};
use crate::trust::{Doubts, Trust};
use crate::working::{Tools, Worked, work_out};
use crate::{Datum, Obstacle, fresh, orphans, patch, write_back};
use origin::limits::TooLarge;
use origin::{HasOrigin, Workbook};
use serde::{Deserialize, Serialize};
use table::Table;

/// A host ends a job that takes longer.
pub const MAX_SECONDS: u32 = 20;
/// A typed subtotal may add up formulas, and be read by others.
const MAX_PASSES: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// In ISO form.
    pub today: String,
    /// From an earlier job on this workbook, which spares the check.
    pub trust: Option<Trust>,
    pub is_for_saving: bool,
}

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
pub enum RecalcError {
    #[error("{0}")]
    Obstacle(#[from] Obstacle),
    #[error("{0}")]
    TooLarge(String),
    #[error("the work took too long or too much memory, or could not be started")]
    Lost,
}

impl From<TooLarge> for RecalcError {
    fn from(error: TooLarge) -> Self {
        let TooLarge { limit, actual } = error;
        let [actual, max] = [actual, limit.max].map(table::text::grouped);
        RecalcError::TooLarge(format!(
            "there are {actual} {}, and the limit is {max}",
            limit.what
        ))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recalculated {
    /// One for each table, for `apply_patch`. In a job for saving, one more holds `fresh`.
    #[serde(skip)]
    pub patches: Vec<Table>,
    pub trust: Option<Trust>,
    /// The visible formulas outside the tables that the changes reach.
    pub figures: Vec<Figure>,
    /// How many results had none of Excel's to be compared with.
    pub ours: usize,
    /// How many are left for Excel to work out.
    pub left_for_excel: usize,
    /// Stored zeros may stand in for results, and have not been replaced.
    pub has_placeholders: bool,
    /// Why this cannot be saved into the workbook, if it cannot.
    pub obstacle: Option<Obstacle>,
    /// For saving.
    pub notes: Vec<String>,
}

/// What became of one formula.
pub(crate) enum Outcome<'r> {
    /// Its stored result stands.
    Stored,
    Fresh(&'r Datum<'r>),
    NeedsExcel,
}

pub(crate) struct Results<'a> {
    pub arrangement: &'a Arrangement<'a>,
    pub laid: &'a Laid,
    /// The cells that a change reaches.
    pub reached: Marks,
    unknown: Marks,
    worked: Worked<'a>,
}

impl<'a> Results<'a> {
    fn new(
        arrangement: &'a Arrangement<'a>,
        (laid, graph): (&'a Laid, &Graph),
        reached: Marks,
        tools: Tools,
    ) -> Result<Self, TooLarge> {
        let mut seeds = laid.unseen.clone();
        for run in laid.runs.iter().filter(|run| !run.can_be_worked_out()) {
            seeds.extend(run.filled(run.rows.clone()));
        }
        let mut unknown = graph.spread(&seeds);
        let mut wanted = Marks::default();
        for run in &laid.runs {
            for rows in reached.within(run.key(), &run.rows) {
                let known = unknown.outside(run.key(), &rows);
                wanted.extend(known.into_iter().map(|rows| (run.key(), rows)));
            }
        }
        let worked = work_out(arrangement, (laid, graph), &wanted, tools)?;
        unknown.extend(graph.spread(&worked.failed).runs());
        Ok(Results {
            arrangement,
            laid,
            reached,
            unknown,
            worked,
        })
    }

    /// For a cell that holds a formula, or is filled by one.
    #[inline]
    pub fn outcome(&self, key: ColumnKey, row: u32) -> Outcome<'_> {
        if !self.reached.holds(key, row) {
            Outcome::Stored
        } else if self.unknown.holds(key, row) {
            Outcome::NeedsExcel
        } else if self.worked.altered.holds(key, row) {
            Outcome::Fresh(self.worked.values.get(key, row))
        } else {
            Outcome::Stored
        }
    }

    fn count(&self, recalculated: &mut Recalculated) {
        for run in &self.laid.runs {
            recalculated.has_placeholders |= run.standing == Standing::Placeholder;
            for rows in self.reached.within(run.key(), &run.rows) {
                let unknown = self.unknown.within(run.key(), &rows);
                let unknown: usize = unknown.iter().map(ExactSizeIterator::len).sum();
                recalculated.left_for_excel += unknown;
                if run.standing == Standing::Ours {
                    recalculated.ours += rows.len() - unknown;
                }
            }
        }
    }
}

/// `tables` are those of one workbook. Any others of it count as unchanged.
pub fn recalculate(
    job: &Job,
    tables: &[Table],
    evaluator: &dyn Evaluator,
) -> Result<Recalculated, RecalcError> {
    let places = || tables.iter().filter_map(HasOrigin::place);
    let Some(workbook) = places().next().map(|place| &*place.workbook) else {
        return Ok(Recalculated::default());
    };
    let mut pass = Pass {
        workbook,
        tools: Tools {
            evaluator,
            today: &job.today,
        },
        trust: job.trust.clone(),
        replaces_zeros: places().any(|place| place.replaces_zeros),
        is_for_saving: job.is_for_saving,
    };
    let mut now = tables.to_vec();
    for table in &mut now {
        orphans::keep_results(table, evaluator);
    }
    let mut recalculated = Recalculated::default();
    for _ in 0..MAX_PASSES {
        let is_settled;
        (recalculated, is_settled) = pass.run(&mut now)?;
        if is_settled {
            break;
        }
    }
    let patches = tables
        .iter()
        .zip(&now)
        .map(|(old, new)| patch::between(old, new));
    recalculated.patches.splice(..0, patches);
    recalculated.trust = pass.trust;
    Ok(recalculated)
}

struct Pass<'a> {
    workbook: &'a Workbook,
    tools: Tools<'a>,
    trust: Option<Trust>,
    replaces_zeros: bool,
    is_for_saving: bool,
}

impl Pass<'_> {
    /// Also returns whether the typed totals that went in still hold.
    fn run(&mut self, tables: &mut [Table]) -> Result<(Recalculated, bool), RecalcError> {
        let arrangement = Arrangement::new(self.workbook, tables)?;
        let trust = self.trust.clone().unwrap_or_default();
        let doubts = Doubts::new(&trust, self.replaces_zeros);
        let laid = Laid::new(&arrangement, &doubts, self.tools.evaluator);
        let graph = Graph::new(&laid.runs, &widths(&arrangement));
        let reached = graph.spread(&laid.changed);
        let is_reached = |run: &Run| !reached.within(run.key(), &run.rows).is_empty();
        if self.trust.is_none()
            && self.tools.evaluator.is_at_hand()
            && (self.workbook.has_doubtful_results || laid.runs.iter().any(is_reached))
        {
            let trust = self.trust.insert(Trust::of(self.workbook, self.tools)?);
            if trust.has_doubts() {
                return self.run(tables);
            }
        }
        let results = Results::new(&arrangement, (&laid, &graph), reached, self.tools)?;
        let mut recalculated = Recalculated {
            figures: figures::outside(&results),
            obstacle: laid.obstacle.clone(),
            ..Recalculated::default()
        };
        results.count(&mut recalculated);
        if self.is_for_saving {
            recalculated.patches.push(fresh::for_saving(&results));
            recalculated.notes = fresh::notes(&laid, &recalculated);
        }
        let mut is_settled = true;
        for placed in &arrangement.tables {
            let mut table = write_back::with_results(&results, placed);
            is_settled &= !write_back::add_up_typed_subtotals(&mut table, placed.table());
            is_settled &= renewed_totals(&arrangement, placed, &table)
                == renewed_totals(&arrangement, placed, placed.table());
            tables[placed.index] = table;
        }
        Ok((recalculated, is_settled))
    }
}
