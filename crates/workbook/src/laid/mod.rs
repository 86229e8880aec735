//! A workbook laid out with its tables' changes, as saving would leave it.

mod filling;
mod formulas;
mod shapes;
mod unseen;
pub mod values;

pub use shapes::Shape;

use crate::Obstacle;
use crate::arrangement::Arrangement;
use crate::evaluator::{Block, Evaluator};
use crate::formula::{Formula, Reference};
use crate::marks::{ColumnKey, Marks};
use crate::trust::Doubts;
use foldhash::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// How far a formula's result can be relied on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// Excel stored a result, and nothing speaks against working it out again.
    Stored,
    /// There is no result to compare with.
    Ours,
    /// The evaluator gives another result than Excel stored.
    Doubted,
    /// Its stored zero may only stand in for a result, and the user has not said.
    Placeholder,
    /// It cannot follow the change.
    Stuck,
}

/// One formula, filled down some rows of a column.
#[derive(Clone)]
pub struct Run {
    pub sheet: usize,
    pub column: u32,
    pub rows: Range<u32>,
    pub shape: Rc<Shape>,
    /// Those of the resolved formula, in the first of the rows.
    pub references: Vec<Reference>,
    /// Those of the written one.
    pub written_references: Vec<Reference>,
    pub standing: Standing,
    /// The file does not have it yet.
    pub is_new: bool,
    pub block: Option<Block>,
    /// Each row reads the one above it.
    pub leads_from_row_to_row: bool,
}

impl Run {
    pub fn key(&self) -> ColumnKey {
        (self.sheet, self.column)
    }

    /// Each reference to this workbook, with its sheet.
    pub fn reads(&self) -> impl Iterator<Item = (usize, Reference)> {
        let sheets = self.shape.resolved.sheets.iter();
        let references = sheets.zip(&self.references);
        references.filter_map(|(sheet, own)| Some((sheet.filter(|_| !own.is_broken)?, *own)))
    }

    /// The cells that the formulas in some of its rows fill.
    pub fn filled(&self, rows: Range<u32>) -> impl Iterator<Item = (ColumnKey, Range<u32>)> {
        let (height, width) = self.block.map_or((1, 1), |own| (own.height, own.width));
        let columns = self.column..self.column + width;
        columns.map(move |column| ((self.sheet, column), rows.start..rows.end + height - 1))
    }

    /// As the file has it in the first of the rows.
    pub fn written(&self) -> Formula {
        let references = self.written_references.clone();
        self.shape.written.with_references(references)
    }

    pub fn to_stored(&self) -> String {
        self.written().to_stored(self.rows.start)
    }

    pub fn can_be_worked_out(&self) -> bool {
        let resolved = &self.shape.resolved;
        match self.standing {
            Standing::Stored => resolved.is_evaluable,
            Standing::Ours => resolved.is_evaluable && resolved.usage.is_listed,
            Standing::Doubted | Standing::Placeholder | Standing::Stuck => false,
        }
    }
}

/// A formula outside the tables.
pub struct Outside {
    pub sheet: usize,
    pub old: (u32, u32),
    pub new: (u32, u32),
}

#[derive(Default)]
pub struct Laid {
    pub runs: Vec<Run>,
    /// The cells whose value or formula is not as imported, and formulas that have no result.
    pub changed: Marks,
    /// Some cell of a table is not as imported.
    has_edits: bool,
    /// The cells whose values are not to be had.
    pub unseen: Marks,
    pub outside: Vec<Outside>,
    /// New rows' cells that get no formula after all.
    pub left_blank: Marks,
    /// Why this cannot be saved, if it cannot.
    pub obstacle: Option<Obstacle>,
    /// New rows' cells that take their column's formula, and cells of those columns with another.
    pub filled: Vec<String>,
    pub unlike: Vec<String>,
    /// The indexes of each column's runs, from the top.
    by_column: HashMap<ColumnKey, Vec<usize>>,
}

impl Laid {
    pub fn new(arrangement: &Arrangement, doubts: &Doubts, evaluator: &dyn Evaluator) -> Laid {
        let mut laid = formulas::lay(arrangement, doubts, evaluator);
        values::mark_changes(arrangement, &mut laid);
        unseen::mark(arrangement, &mut laid);
        for (index, run) in laid.runs.iter_mut().enumerate() {
            let above = run.rows.start.checked_sub(1);
            let reads_above = |(sheet, reference): (usize, Reference)| {
                sheet == run.sheet
                    && above.is_some_and(|above| reference.is_in_row(above))
                    && reference.area().columns.contains(&run.column)
            };
            let leads = run.reads().any(reads_above);
            run.leads_from_row_to_row = leads;
            laid.by_column.entry(run.key()).or_default().push(index);
        }
        for indexes in laid.by_column.values_mut() {
            indexes.sort_by_key(|index| laid.runs[*index].rows.start);
        }
        laid
    }

    /// The index of the run that has a cell's formula.
    pub fn run_at(&self, column: ColumnKey, row: u32) -> Option<usize> {
        let indexes = self.by_column.get(&column)?;
        let next = indexes.partition_point(|index| self.runs[*index].rows.end <= row);
        let index = *indexes.get(next)?;
        self.runs[index].rows.contains(&row).then_some(index)
    }

    pub fn runs_in(&self, column: ColumnKey) -> impl Iterator<Item = &Run> {
        let indexes = self.by_column.get(&column).into_iter().flatten();
        indexes.map(|index| &self.runs[*index])
    }
}
