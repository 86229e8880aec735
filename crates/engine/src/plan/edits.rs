//! Making a plan's hand edits, and finding the cells that its marks leave out.

use super::{ColumnRef, Edit, HandEdits, Identities, Mark, RowRef};
use origin::HasOrigin;
use std::collections::BTreeMap;
use steps::{Note, Report};
use table::limits::TooLarge;
use table::text::{counted, quoted};
use table::veto::Veto;
use table::{ColumnId, RowId, Table};

/// The last text typed for each cell that the table no longer has.
type Homeless<'a> = BTreeMap<(String, String), &'a str>;

impl HandEdits {
    pub fn apply(
        &self,
        table: &mut Table,
        identities: &mut Identities,
    ) -> Result<Report, TooLarge> {
        let mut report = Report::default();
        if !identities.covers(self.scope) {
            let text = "These edits were made in a table that the plan no longer has here, so \
                        they are not applied.";
            report.notes.push(Note {
                text: text.into(),
                warning: true,
                rows: Vec::new(),
            });
            return Ok(report);
        }
        let before = table.clone();
        let mut homeless = Homeless::new();
        for edit in &self.edits {
            match &**edit {
                Edit::Set {
                    rows,
                    columns,
                    texts,
                } => set(table, identities, (rows, columns), texts, &mut homeless)?,
                Edit::Insert { id, before, count } => {
                    let before = before.as_ref().and_then(|row| identities.row(row));
                    let added = table.insert_rows(before, *count)?;
                    if table.origin().keeps_formulas() {
                        table.fill_formulas(added.clone(), &[]);
                    }
                    identities.note_inserted(*id, added);
                }
                Edit::Delete { rows } => {
                    let rows: Vec<RowId> =
                        rows.iter().filter_map(|row| identities.row(row)).collect();
                    table.delete_rows(&rows);
                }
            }
        }
        table.outdate_formulas(&before);
        homeless.retain(|_, text| !text.is_empty());
        if let Some(example) = homeless.values().next() {
            let text = format!(
                "Not applied: {} that you typed, such as {}. The row or column is no longer in \
                 the table here.",
                counted(homeless.len(), "value"),
                quoted(example)
            );
            report.notes.push(Note {
                text,
                warning: true,
                rows: Vec::new(),
            });
        }
        Ok(report)
    }
}

fn set<'a>(
    table: &mut Table,
    identities: &Identities,
    (rows, columns): (&[RowRef], &[ColumnRef]),
    texts: &'a [Vec<String>],
    homeless: &mut Homeless<'a>,
) -> Result<(), TooLarge> {
    let width = texts.iter().map(Vec::len).max().unwrap_or(1).max(1);
    let find_column = |column| {
        identities
            .column(column)
            .filter(|id| table.column_by_id(*id).is_some())
    };
    let column_ids: Vec<Option<ColumnId>> = columns.iter().map(find_column).collect();
    let mut cells = Vec::new();
    for (row, line) in rows.iter().zip(texts.iter().cycle()) {
        let row_id = identities.row(row).filter(|id| table.rows.holds(*id));
        for (across, column_id) in column_ids.iter().enumerate() {
            let Some(text) = line.get(across % width) else {
                continue;
            };
            match row_id.zip(*column_id) {
                Some((row_id, column_id)) => cells.push((row_id, column_id, text.as_str())),
                None => {
                    homeless.insert((format!("{row:?}"), format!("{:?}", columns[across])), text);
                }
            }
        }
    }
    table.enter(&cells)
}

impl Mark {
    pub fn vetoes(&self, identities: &Identities) -> Vec<Veto> {
        if !identities.covers(self.scope) {
            return Vec::new();
        }
        let rows = self.rows.iter().filter_map(|row| identities.row(row));
        let columns = self
            .columns
            .iter()
            .filter_map(|column| identities.column(column));
        if self.columns.is_empty() {
            rows.map(Veto::Row).collect()
        } else if self.rows.is_empty() {
            columns.map(Veto::Column).collect()
        } else {
            rows.flat_map(|row| columns.clone().map(move |column| Veto::Cell(row, column)))
                .collect()
        }
    }
}
