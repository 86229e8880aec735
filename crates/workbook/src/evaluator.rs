//! What a formula engine is asked to do.

use crate::Datum;
use crate::formula::Formula;
use std::ops::Range;

/// The name by which a task's formulas know a sheet.
pub fn sheet_alias(index: usize) -> String {
    format!("Sheet_{index}")
}

pub struct Task<'a> {
    pub since_1904: bool,
    /// In ISO form.
    pub today: &'a str,
    pub sheets: Vec<TaskSheet<'a>>,
    pub runs: Vec<TaskRun>,
}

pub struct TaskSheet<'a> {
    /// The cells that the runs fill are blank.
    pub columns: &'a [Vec<Datum<'a>>],
    pub hidden_rows: &'a [Range<u32>],
    pub is_filtered: bool,
}

/// One formula, filled down some rows of a column.
pub struct TaskRun {
    pub sheet: usize,
    pub column: u32,
    pub rows: Range<u32>,
    /// As it stands in the first of the rows. It names nothing but cells and functions.
    pub formula: Formula,
    /// For an array formula, the cells that each row's result fills.
    pub block: Option<Block>,
    /// It could give several values, of which one is wanted.
    pub may_spill: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub height: u32,
    pub width: u32,
    /// A result of another size is unknown, and not cut or stretched to fit.
    pub is_dynamic: bool,
}

impl TaskRun {
    /// The rows and columns of its results.
    pub fn filled(&self) -> (Range<u32>, Range<u32>) {
        let (height, width) = self.block.map_or((1, 1), |own| (own.height, own.width));
        let rows = self.rows.start..self.rows.end + height - 1;
        (rows, self.column..self.column + width)
    }
}

pub trait Evaluator {
    /// Whether it has a function of this name, which is in capitals.
    fn knows(&self, function: &str) -> bool;
    /// Whether it is worth giving a task at all.
    fn is_at_hand(&self) -> bool {
        true
    }
    /// Each run's results, a column at a time. Any that it leaves out are unknown.
    fn evaluate(&self, task: &Task) -> Vec<Vec<Datum<'static>>>;
}

/// Works nothing out, so that all which a change reaches needs Excel.
pub struct NoEvaluator;

impl Evaluator for NoEvaluator {
    fn knows(&self, _: &str) -> bool {
        false
    }

    fn is_at_hand(&self) -> bool {
        false
    }

    fn evaluate(&self, _: &Task) -> Vec<Vec<Datum<'static>>> {
        Vec::new()
    }
}
