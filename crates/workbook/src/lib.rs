//! A workbook's formulas: what they read, where they move, and which results still hold.
//!
//! `recalculate` lays a workbook out with its tables' changes, finds what those reach, and has an
//! `Evaluator` work that out. Its results depend on nothing but the workbook and the tables.

pub mod addresses;
mod arrangement;
pub mod axis;
mod datum;
mod evaluator;
mod figures;
pub mod follow;
pub mod formula;
mod fresh;
mod graph;
pub mod hidden;
mod laid;
mod marks;
pub mod moves;
pub mod number_format;
mod orphans;
mod own;
mod patch;
mod recalculate;
pub mod signature;
mod spelling;
pub mod spotted;
pub mod totals;
mod trust;
pub mod typed;
pub mod typing;
mod working;
mod write_back;

pub use arrangement::rounds;
pub use datum::{DAYS_TO_1904, Datum};
pub use evaluator::{Block, Evaluator, NoEvaluator, Task, TaskRun, TaskSheet, sheet_alias};
pub use figures::{Figure, Shown};
pub use own::added_column;
pub use patch::{apply_patch, has_new_results, is_same_work, is_untouched};
pub use recalculate::{Job, MAX_SECONDS, RecalcError, Recalculated, recalculate};
pub use trust::Trust;
pub use write_back::outdate_surround;

/// Why a change cannot be carried into the workbook, in words that follow a colon.
#[derive(Clone, Debug, PartialEq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{0}")]
pub struct Obstacle(pub String);

fn obstacle<T>(cause: impl Into<String>) -> Result<T, Obstacle> {
    Err(Obstacle(cause.into()))
}
