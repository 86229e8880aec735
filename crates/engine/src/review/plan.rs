//! The review of a plan, grouped by step.

use super::{Reviewed, Tab, examples, is_only_tidied};
use crate::plan::{Mark, PlanRun, Stage, TableResult, Unticked};
use protocol::{Alert, GroupId};
use table::TableId;
use table::change::Change;
use table::groups::ChangeKind;
use table::text::{counted, grouped, listed, quoted};

impl Reviewed {
    pub fn add_plan(&mut self, run: &PlanRun, results: &[TableResult]) {
        for (index, stage) in run.stages().iter().enumerate() {
            self.add_stage(run, stage, index + 1, results);
        }
        self.add_results(run, results);
        for result in results.iter().filter(|result| !result.change.is_empty()) {
            let is_own =
                |stage: &&std::rc::Rc<Stage>| table_of(stage) == result.identities.scope.table;
            let stages = run.stages().iter().filter(is_own);
            let groups = stages
                .clone()
                .filter_map(|stage| stage.offer())
                .flat_map(|(_, groups)| groups);
            let mut tab = Tab::new(result.id, &result.name, result.change.clone());
            let same_rows =
                stages.filter(|stage| stage.output.identities().scope == result.identities.scope);
            tab.twins = same_rows
                .flat_map(|stage| stage.report.twins.clone())
                .collect();
            tab.identities = Some(result.identities.clone());
            self.add_outcome(tab, |column| is_only_tidied(groups.clone(), column));
        }
        self.info.left_out = run
            .record()
            .marks
            .iter()
            .map(|mark| (mark.id, mark_in_words(mark, run)))
            .collect();
    }

    fn add_stage(&mut self, run: &PlanRun, stage: &Stage, number: usize, results: &[TableResult]) {
        let identities = stage.output.identities();
        // Rows can be shown only if they are still those of a table in the review.
        let shown_in = results
            .iter()
            .find(|result| result.identities.scope == identities.scope)
            .map(|result| result.id);
        let replaces_rows = stage
            .offer()
            .is_some_and(|(change, _)| change.rows_replaced.is_some());
        for note in stage.report.notes.iter().chain(&stage.notes) {
            let focus = shown_in
                .filter(|_| !replaces_rows)
                .and_then(|table| self.focus(&note.text, table, &note.rows));
            let text = if run.stages().len() > 1 {
                format!("Step {number}: {}", note.text)
            } else {
                note.text.clone()
            };
            self.info.alerts.push(Alert {
                text,
                warning: note.warning,
                focus,
            });
        }
        let Some((change, groups)) = stage.offer() else {
            return;
        };
        for group in groups {
            let column = group.column.and_then(|id| {
                change
                    .after
                    .column_by_id(id)
                    .or(change.before.column_by_id(id))
            });
            let name = column.map_or("", |column| run.true_name(identities.scope.table, column));
            let unticked = Unticked {
                kind: group.kind,
                column: group.column.map(|id| identities.column_ref(id)),
            };
            let id = GroupId {
                entry: stage.entry.id,
                kind: group.kind as u8,
                column: group.column,
            };
            let added = self.add_group(shown_in, change, group, name);
            if group.kind == ChangeKind::FormulaWritten {
                added.examples =
                    examples::of_formulas(&change.before, &stage.output.context.table, group);
            }
            added.id = Some((id, number));
            added.ticked = !stage.entry.unticked.contains(&unticked);
        }
    }
}

fn table_of(stage: &Stage) -> TableId {
    stage.output.identities().scope.table
}

fn mark_in_words(mark: &Mark, run: &PlanRun) -> String {
    let stages = run
        .stages()
        .iter()
        .filter(|stage| stage.output.identities().covers(mark.scope));
    let Some(last) = stages.clone().next_back() else {
        return "Cells that the plan no longer has".to_owned();
    };
    let identities = last.output.identities();
    let column_name = |column| {
        let id = identities.column(column)?;
        let changes = stages
            .clone()
            .rev()
            .filter_map(|stage| stage.offer())
            .map(|(change, _)| change);
        let mut tables = changes.flat_map(|change: &Change| [&change.after, &change.before]);
        tables
            .find_map(|table| table.column_by_id(id))
            .map(|column| quoted(&column.name))
    };
    let names: Vec<String> = mark.columns.iter().filter_map(column_name).collect();
    let columns = match (&mark.columns[..], &names[..]) {
        (_, [_, ..]) => listed(names),
        ([_], _) => "a new column".to_owned(),
        (all, _) => counted(all.len(), "new column"),
    };
    let rows = match &mark.rows[..] {
        [] => return format!("All of {columns}"),
        [row] => match identities
            .row(row)
            .map(|row| last.output.context.table.rows.number(row))
        {
            Some(number @ 1..) => format!("Row {}", grouped(number)),
            _ => "A new row".to_owned(),
        },
        rows => counted(rows.len(), "row"),
    };
    if mark.columns.is_empty() {
        rows
    } else {
        format!("{rows} of {columns}")
    }
}
