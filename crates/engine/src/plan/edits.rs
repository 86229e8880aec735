//! Making a plan's hand edits, and finding the cells that its marks leave out.

use super::{AddedColumn, ColumnRef, Edit, HandEdits, Identities, Mark, RowRef};
use origin::HasOrigin;
use std::borrow::Cow;
use std::collections::BTreeMap;
use steps::{Note, Report};
use table::limits::TooLarge;
use table::text::{counted, quoted};
use table::veto::Veto;
use table::{ColumnId, Convention, RowId, Table};
use workbook::typing::with_new_ids;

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
                    typed_as,
                } => set(
                    table,
                    identities,
                    Block {
                        rows,
                        columns,
                        texts,
                        typed_as,
                    },
                    &mut homeless,
                )?,
                Edit::Formula {
                    row,
                    column,
                    formula,
                    written_for,
                    added,
                } => {
                    let new_id =
                        |own: &AddedColumn| Some((own.id, identities.column(&own.column)?));
                    let new_ids = Vec::from_iter(added.iter().filter_map(new_id));
                    let row_id = identities.row(row).filter(|id| table.rows.holds(*id));
                    let column_id = identities
                        .column(column)
                        .filter(|_| table.place().is_some());
                    let own = table
                        .columns
                        .iter_mut()
                        .find(|own| Some(own.id) == column_id);
                    match own.zip(row_id) {
                        Some((own, id)) => own.enter_formula(
                            id,
                            &with_new_ids(formula, &new_ids, (*written_for, id)),
                        ),
                        None => {
                            _ = homeless
                                .insert((format!("{row:?}"), format!("{column:?}")), "a formula")
                        }
                    }
                }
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
        table.outdate_unless_recalculated(&before);
        table.add_up_again(&before);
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

struct Block<'a> {
    rows: &'a [RowRef],
    columns: &'a [ColumnRef],
    texts: &'a [Vec<String>],
    typed_as: &'a [Option<Convention>],
}

fn set<'a>(
    table: &mut Table,
    identities: &Identities,
    Block {
        rows,
        columns,
        texts,
        typed_as,
    }: Block<'a>,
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
                Some((row_id, column_id)) => {
                    let typed_as = typed_as.get(across).copied().flatten();
                    let column = table.column_by_id(column_id).zip(typed_as);
                    let restated =
                        column.and_then(|(column, typed_as)| column.restated(text, typed_as));
                    cells.push((
                        row_id,
                        column_id,
                        restated.map_or(Cow::Borrowed(text.as_str()), Cow::Owned),
                    ));
                }
                None => {
                    homeless.insert((format!("{row:?}"), format!("{:?}", columns[across])), text);
                }
            }
        }
    }
    let cells: Vec<_> = cells
        .iter()
        .map(|(row, column, text)| (*row, *column, &**text))
        .collect();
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
