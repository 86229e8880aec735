//! Has the evaluator work out some of a laid-out workbook's formulas.

use crate::Datum;
use crate::arrangement::Arrangement;
use crate::evaluator::{Evaluator, Task, TaskRun, TaskSheet};
use crate::formula::{Formula, Kind};
use crate::graph::Graph;
use crate::laid::values::Values;
use crate::laid::{Laid, Run};
use crate::marks::{ColumnKey, Marks};
use foldhash::HashSet;
use origin::address::Area;
use origin::limits::TooLarge;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub evaluator: &'a dyn Evaluator,
    pub today: &'a str,
}

pub struct Worked<'a> {
    /// With the new results.
    pub values: Values<'a>,
    /// The cells among those asked for whose result is not the stored one.
    pub altered: Marks,
    /// Those that are further from it than rounding explains.
    pub unlike_stored: Marks,
    /// Those that the evaluator could not work out.
    pub failed: Marks,
}

fn task_run(run: &Run, rows: Range<u32>) -> TaskRun {
    let resolved = &run.shape.resolved;
    let first = resolved.formula.with_references(run.references.clone());
    let formula = first.copied(i64::from(rows.start - run.rows.start), 0);
    // An error has no sheet.
    let mut pieces = formula.pieces.to_vec();
    let prefixes = pieces.iter_mut();
    let prefixes = prefixes.filter(|piece| matches!(piece.kind, Kind::Reference { .. }));
    for (prefix, _) in prefixes
        .zip(&formula.references)
        .filter(|(_, own)| own.is_broken)
    {
        prefix.text.clear();
    }
    TaskRun {
        sheet: run.sheet,
        column: run.column,
        rows,
        formula: Formula {
            pieces: pieces.into(),
            ..formula
        },
        block: run.block,
        may_spill: resolved.usage.may_spill,
    }
}

/// The formulas among `wanted`, and the subtotals that those must know to pass over.
fn task_runs(laid: &Laid, wanted: &Marks) -> Vec<TaskRun> {
    let is_wanted = |run: &&Run| !wanted.within(run.key(), &run.rows).is_empty();
    let is_subtotal = |run: &Run| run.shape.resolved.is_subtotal && run.shape.resolved.is_evaluable;
    let has_subtotals = laid.runs.iter().filter(is_wanted).any(is_subtotal);
    let parts = |run: &Run| match has_subtotals && is_subtotal(run) {
        true => vec![run.rows.clone()],
        false => wanted.within(run.key(), &run.rows),
    };
    let runs = laid.runs.iter();
    runs.flat_map(|run| parts(run).into_iter().map(|rows| task_run(run, rows)))
        .collect()
}

fn cells_of(run: &TaskRun) -> impl Iterator<Item = (ColumnKey, u32)> {
    let (rows, columns) = run.filled();
    let sheet = run.sheet;
    columns.flat_map(move |column| rows.clone().map(move |row| ((sheet, column), row)))
}

fn hidden_rows(arrangement: &Arrangement, sheet: usize) -> Vec<Range<u32>> {
    let source = &arrangement.workbook.sheets[sheet];
    let rows = source.hidden_rows.iter().cloned().flatten();
    let moved = rows
        .take_while(|row| *row < source.height)
        .filter_map(|row| {
            let area = Area {
                rows: row..=row,
                columns: 0..=Area::OPEN_END,
            };
            Some(*arrangement.rows(sheet, &area, false)?.start())
        });
    moved.map(|row| row..row + 1).collect()
}

pub fn work_out<'a>(
    arrangement: &'a Arrangement,
    (laid, graph): (&Laid, &Graph),
    wanted: &Marks,
    tools: Tools,
) -> Result<Worked<'a>, TooLarge> {
    let workbook = arrangement.workbook;
    if wanted.is_empty() || !tools.evaluator.is_at_hand() {
        return Ok(Worked {
            values: Values::empty(workbook),
            altered: wanted.clone(),
            unlike_stored: Marks::default(),
            failed: wanted.clone(),
        });
    }
    let runs = task_runs(laid, wanted);
    let reads_anything = |run: &Run| run.shape.resolved.usage.reads_anything;
    let mut columns: HashSet<ColumnKey> = wanted.runs().map(|(key, _)| key).collect();
    columns.extend(graph.read_columns());
    let needs_all = laid.runs.iter().any(reads_anything);
    let mut values = Values::load(arrangement, (!needs_all).then_some(&columns))?;
    let mut stored = Vec::new();
    for (key, row) in runs.iter().flat_map(cells_of) {
        stored.push(values.set(key, row, Datum::Blank));
    }
    let hidden: Vec<_> = (0..workbook.sheets.len())
        .map(|sheet| hidden_rows(arrangement, sheet))
        .collect();
    let sheet = |index: usize| TaskSheet {
        columns: &values.sheets[index],
        hidden_rows: &hidden[index],
        is_filtered: workbook.sheets[index].is_filtered,
    };
    let task = Task {
        since_1904: workbook.since_1904,
        today: tools.today,
        sheets: (0..workbook.sheets.len()).map(sheet).collect(),
        runs,
    };
    let results = tools.evaluator.evaluate(&task);
    let runs = task.runs;
    let mut worked = Worked {
        values,
        altered: Marks::default(),
        unlike_stored: Marks::default(),
        failed: Marks::default(),
    };
    let mut results = results.into_iter();
    let mut stored = stored.into_iter();
    for run in &runs {
        let results = results.next().unwrap_or_default();
        worked.take_results(run, results, &mut stored);
    }
    Ok(worked)
}

impl<'a> Worked<'a> {
    #[inline(never)]
    fn take_results(
        &mut self,
        run: &TaskRun,
        results: Vec<Datum<'static>>,
        stored: &mut impl Iterator<Item = Datum<'a>>,
    ) {
        let mut results = results.into_iter();
        let mut lists = [(); 3].map(|()| Vec::<(ColumnKey, Range<u32>)>::new());
        for ((key, row), stored) in cells_of(run).zip(stored) {
            let result = results.next().unwrap_or(Datum::Unknown);
            let is_same = result.is_same(&stored);
            let findings = [
                !is_same,
                !result.reproduces(&stored),
                result == Datum::Unknown,
            ];
            for (list, _) in lists.iter_mut().zip(findings).filter(|(_, holds)| *holds) {
                match list.last_mut() {
                    Some((last, rows)) if *last == key && rows.end == row => rows.end += 1,
                    _ => list.push((key, row..row + 1)),
                }
            }
            self.values
                .set(key, row, if is_same { stored } else { result });
        }
        let [altered, unlike_stored, failed] = lists;
        self.altered.extend(altered);
        self.unlike_stored.extend(unlike_stored);
        self.failed.extend(failed);
    }
}
