//! Formulas that a change brings with it: a column's own in its new rows, and a new column's total.

use super::formulas::{Entry, Layer};
use super::{Run, Standing};
use crate::arrangement::Placed;
use crate::formula::resolve::Scope;
use crate::formula::{Formula, Reference};
use crate::totals::totals_line;
use crate::{Obstacle, obstacle};
use foldhash::HashMap;
use origin::cell_name;
use table::Column;
use table::text::quoted;

fn reads_other_rows(run: &Run) -> bool {
    run.reads().any(|(sheet, reference)| {
        let mut corners = reference.corners.iter();
        sheet == run.sheet
            && corners.any(|corner| !corner.fixed_row && corner.row.is_some())
            && !reference.is_in_row(run.rows.start)
    })
}

impl<'a> Layer<'a> {
    /// The formula that most of a column's data rows have. `first_run` is where its runs start.
    fn usual_formula(
        &mut self,
        placed: &Placed,
        column: &Column,
        first_run: usize,
        first_new: u32,
    ) -> Result<Run, Obstacle> {
        let table = placed.table();
        let positions = table.rows.positions();
        let other_rows = table
            .row_roles()
            .filter(|own| !table.roles.is_data(own.row));
        let other_rows = other_rows.map(|own| placed.row_at(positions[own.row as usize] as usize));
        let other_rows: foldhash::HashSet<u32> = other_rows.collect();
        let runs = self.laid.runs[first_run..].iter();
        let runs = runs.filter(|run| !run.rows.clone().all(|row| other_rows.contains(&row)));
        let runs: Vec<(&Run, String)> = runs.map(|run| (run, run.to_stored())).collect();
        let mut counts = HashMap::<&str, usize>::default();
        for (run, text) in &runs {
            *counts.entry(text).or_default() += run.rows.len();
        }
        let total: usize = counts.values().sum();
        let name = quoted(&column.name);
        let Some((usual, usual_text)) = runs.iter().rfind(|(_, own)| counts[&**own] * 2 >= total)
        else {
            return obstacle(format!(
                "{name} has no one formula for its new rows to take, so their cells there need \
                 typing in or emptying"
            ));
        };
        let top = runs[0].0.rows.start;
        if first_new < top && reads_other_rows(usual) {
            return obstacle(format!(
                "the formulas in {name} lead from each row to the next, and a new row comes before \
                 the first of them"
            ));
        }
        // A running total starts differently.
        for (run, _) in runs.iter().filter(|(_, text)| text != usual_text) {
            let rows = run.rows.clone().filter(|row| *row != top);
            self.laid
                .unlike
                .extend(rows.map(|row| cell_name(row, run.column)));
        }
        Ok((*usual).clone())
    }

    pub(super) fn fill_down(
        &mut self,
        placed: &Placed,
        (place, column): (u32, &Column),
        first_run: usize,
        rows: &[u32],
    ) {
        let key = (placed.sheet, place);
        let usual = match self.usual_formula(placed, column, first_run, rows[0]) {
            Ok(usual) => usual,
            Err(cause) => {
                self.laid.obstacle.get_or_insert(cause);
                for row in rows {
                    self.laid.changed.add_cell(key, *row);
                    self.laid.unseen.add_cell(key, *row);
                }
                return;
            }
        };
        let fills_block = usual.block.is_some_and(|own| own.height * own.width > 1);
        for row in rows.iter().copied() {
            if usual.shape.resolved.may_call_out || fills_block {
                self.laid.left_blank.add_cell(key, row);
                continue;
            }
            let by = i64::from(row) - i64::from(usual.rows.start);
            let copied = |all: &[Reference]| all.iter().map(|own| own.copied(by, 0)).collect();
            self.followed.resolved = copied(&usual.references);
            self.followed.written = copied(&usual.written_references);
            self.add(Entry {
                sheet: placed.sheet,
                cell: (row, place),
                shape: &usual.shape,
                standing: usual.standing,
                is_new: true,
                block: usual.block,
            });
            self.laid.filled.push(cell_name(row, place));
        }
    }

    /// Adds a new column up as the others are.
    pub(super) fn add_total(&mut self, placed: &Placed, column: u32) {
        let table = placed.table();
        let Some((row, last)) = placed
            .totals_row(self.arrangement)
            .zip(table.rows.len().checked_sub(1))
        else {
            return;
        };
        let cells = totals_line(table).into_iter().flat_map(|line| &line.cells);
        let mut formulas = cells.filter_map(|cell| cell.formula.as_deref());
        let call = match formulas.any(|text| text.contains("SUBTOTAL(")) {
            true => "SUBTOTAL(109,",
            false => "SUM(",
        };
        let [first, last] = [0, last].map(|position| cell_name(placed.row_at(position), column));
        let formula = Formula::parse(&format!("{call}{first}:{last})"));
        let scope = Scope::at(self.arrangement.workbook, placed.sheet, (row, column));
        let linked = self.shapes.link(scope, &formula.to_stored(row));
        self.followed.written.clone_from(&formula.references);
        self.followed.resolved = formula.references;
        self.add(Entry {
            sheet: placed.sheet,
            cell: (row, column),
            shape: &linked.shape,
            standing: Standing::Ours,
            is_new: true,
            block: None,
        });
    }
}

impl Placed {
    /// Where the line of its columns' totals now is.
    pub fn totals_row(&self, arrangement: &crate::arrangement::Arrangement) -> Option<u32> {
        let row = totals_line(self.table())?.file_row?;
        let mut columns = self.moves.columns.span.clone();
        let cell = columns.find_map(|column| arrangement.cell(self.sheet, (row, column)))?;
        Some(cell.0)
    }
}
