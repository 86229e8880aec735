//! Pairs the rows of two tables by key, and moves cells between them.

use super::order::bucket;
use super::read::{meaning, results, some};
use crate::keys::{By, Likeness};
use crate::results::{carry, like};
use crate::{Keys, Pair, Repeated, Report, StepError, keys};
use std::convert::Infallible;
use std::sync::Arc;
use table::text::{counted, listed, quoted};
use table::{Cell, CellsBuilder, Column, Reading, RowId, Rows, Table};

pub struct Other {
    pub name: String,
    pub table: Table,
}

impl Other {
    pub fn meaning(&self, column: &str) -> Result<&Column, StepError> {
        meaning(&self.table, column).map_err(|error| error.in_table(&self.name))
    }

    pub fn results(&self, column: &str) -> Result<&Column, StepError> {
        results(&self.table, column).map_err(|error| error.in_table(&self.name))
    }
}

pub struct Matching<'o> {
    other: &'o Other,
    /// Each key column's index in this table, with its counterpart.
    pub keys: Vec<(usize, &'o Column)>,
    pub codes: [Vec<u32>; 2],
    /// The other table's rows by key, and where each key's rows start.
    rows: Vec<RowId>,
    starts: Vec<u32>,
    /// How many of this table's rows have each key.
    pub uses: Vec<u32>,
}

impl<'o> Matching<'o> {
    pub fn new(table: &Table, other: &'o Other, on: &By<Pair>) -> Result<Self, StepError> {
        let keys = some(on.columns)?.iter().map(|pair| {
            Ok((
                meaning(table, &pair.column).and(super::read::index(table, &pair.column))?,
                other.meaning(pair.other())?,
            ))
        });
        let keys = keys.collect::<Result<Vec<_>, StepError>>()?;
        let columns: Vec<_> = keys
            .iter()
            .map(|(index, other)| [&table.columns[*index], *other])
            .collect();
        let Keys { codes, count } =
            Keys::asking([table, &other.table], &columns, Likeness::of(on.exact))?;
        let (rows, starts) = bucket(&other.table.rows, &codes[1], count + 1);
        let mut uses = vec![0; count + 1];
        for row in table.rows.iter() {
            uses[codes[0][*row as usize] as usize] += 1;
        }
        uses[keys::BLANK as usize] = 0;
        Ok(Matching {
            other,
            keys,
            codes,
            rows,
            starts,
            uses,
        })
    }

    #[inline]
    pub fn with_code(&self, code: u32) -> &[RowId] {
        if code == keys::BLANK {
            &[]
        } else {
            &self.rows[self.starts[code as usize] as usize..self.starts[code as usize + 1] as usize]
        }
    }

    /// The other table's rows that match a row of this one.
    #[inline]
    pub fn of(&self, row: RowId) -> &[RowId] {
        self.with_code(self.codes[0][row as usize])
    }

    pub fn left_over(&self) -> Vec<RowId> {
        self.other
            .table
            .rows
            .iter()
            .copied()
            .filter(|row| self.uses[self.codes[1][*row as usize] as usize] == 0)
            .collect()
    }

    fn other_key(&self, row: RowId) -> String {
        self.keys
            .iter()
            .map(|(_, column)| column.cells.get(row).text)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// One match for each key in use. Several are refused unless they agree in `columns` or the
    /// step says which to take.
    pub fn choose(
        &self,
        columns: &[&Column],
        repeated: Repeated,
        all_keys: bool,
        report: &mut Report,
    ) -> Result<Vec<Option<RowId>>, StepError> {
        let mut clashes = Vec::new();
        let chosen = (0..self.uses.len() as u32).map(|code| {
            let rows = self.with_code(code);
            let differs = |row: &&RowId| {
                columns
                    .iter()
                    .any(|column| column.value(**row) != column.value(rows[0]))
            };
            if let Some(second) = rows
                .iter()
                .skip(1)
                .find(differs)
                .filter(|_| all_keys || self.uses[code as usize] > 0)
            {
                if repeated == Repeated::Stop {
                    let rows = [rows[0], *second].map(|row| self.other.table.rows.number(row));
                    return Err(StepError::RepeatedKey {
                        table: self.other.name.clone(),
                        key: self.other_key(*second),
                        rows,
                    });
                }
                clashes.push(*second);
            }
            Ok(if repeated == Repeated::Last {
                rows.last()
            } else {
                rows.first()
            }
            .copied())
        });
        let chosen = chosen.collect::<Result<_, _>>()?;
        if !clashes.is_empty() {
            let which = if repeated == Repeated::Last {
                "last"
            } else {
                "first"
            };
            report.warn(format!(
                "{} repeated in {} with different values, where the {which} was taken: {}.",
                counted(clashes.len(), "key"),
                quoted(&self.other.name),
                self.list(&clashes)
            ));
        }
        Ok(chosen)
    }

    fn list(&self, other_rows: &[RowId]) -> String {
        listed(other_rows.iter().enumerate().map(|(index, row)| {
            if index < 8 {
                quoted(&self.other_key(*row))
            } else {
                String::new()
            }
        }))
    }

    pub fn report_unmatched(&self, table: &Table, report: &mut Report) {
        let unmatched: Vec<_> = table
            .rows
            .iter()
            .copied()
            .filter(|row| self.of(*row).is_empty())
            .collect();
        let key = |row: RowId| {
            quoted(
                &self
                    .keys
                    .iter()
                    .map(|(index, _)| table.columns[*index].cells.get(row).text)
                    .collect::<Vec<_>>()
                    .join(", "),
            )
        };
        let examples = listed(
            unmatched
                .iter()
                .enumerate()
                .map(|(index, row)| if index < 8 { key(*row) } else { String::new() }),
        );
        report.warn_of(unmatched, |rows| {
            format!(
                "{rows} with no match in {}: {examples}.",
                quoted(&self.other.name)
            )
        });
        self.report_lost_zeros(table, report);
    }

    /// Two columns of codes are matched as text, and a spreadsheet may have dropped the zeros from
    /// one.
    fn report_lost_zeros(&self, table: &Table, report: &mut Report) {
        let [(index, theirs)] = self.keys[..] else {
            return;
        };
        let own = &table.columns[index];
        if own.reading != Reading::Text || theirs.reading != Reading::Text {
            return;
        }
        let bare = |column: &Column, row: RowId| {
            column
                .cells
                .get(row)
                .text
                .trim()
                .trim_start_matches('0')
                .to_owned()
        };
        let spare: foldhash::HashSet<String> = self
            .left_over()
            .into_iter()
            .map(|row| bare(theirs, row))
            .collect();
        let unmatched = table
            .rows
            .iter()
            .copied()
            .filter(|row| !spare.is_empty() && self.of(*row).is_empty());
        let near = unmatched
            .filter(|row| !own.cells.get(*row).is_blank() && spare.contains(&bare(own, *row)));
        report.warn_of(near.collect(), |rows| {
            format!(
                "{rows} would match but for zeros at the start of {}. PAD in a formula puts them \
                 back.",
                quoted(&own.name)
            )
        });
    }

    pub fn report_left_over(&self, report: &mut Report) {
        let left_over = self.left_over();
        if !left_over.is_empty() {
            report.note(format!(
                "{} of {} with no match here: {}.",
                counted(left_over.len(), "row"),
                quoted(&self.other.name),
                self.list(&left_over)
            ));
        }
    }
}

/// A column of another table, for the rows of this one.
pub fn gather(source: &Column, rows: &Rows, source_row: impl Fn(RowId) -> Option<RowId>) -> Column {
    let mut cells = CellsBuilder::default();
    for (row, held) in (0..).zip(rows.held()) {
        let cell = held
            .then(|| source_row(row))
            .flatten()
            .map_or(Cell::BLANK, |row| source.cells.get(row));
        cells.push(Cell {
            tag: cell.tag.with_formula(false),
            ..cell
        });
    }
    like(source, cells.finish())
}

/// Writes another table's cells into a column, at the ids that `rows` lists.
pub fn write_into(
    column: &mut Column,
    source: &Column,
    rows: &Rows,
    source_row: impl Fn(RowId) -> Option<RowId>,
) {
    let Ok(cells) = column.cells.rewrite_rows(rows, |row, old, out| {
        Ok::<_, Infallible>(
            source_row(row).map(|row| carry(source, source.cells.get(row), column, old, out)),
        )
    });
    column.cells = cells;
}

/// Adds rows of another table at the end, filling the columns that `sources` pairs up. Returns the
/// first new id.
pub fn add_rows(
    table: &mut Table,
    rows: &[RowId],
    sources: &[(usize, &Column)],
) -> Result<RowId, StepError> {
    table::limits::check_shape(table.rows.len() + rows.len(), table.columns.len())?;
    let ids = table.new_rows(rows.len());
    if !ids.is_empty() {
        let added: Rows = ids.clone().collect();
        table.rows = Arc::new(table.rows.iter().copied().chain(ids.clone()).collect());
        for (index, source) in sources {
            let column = &mut table.columns[*index];
            write_into(column, source, &added, |row| {
                Some(rows[(row - ids.start) as usize])
            });
            if column.reading.type_name() != source.reading.type_name() {
                column.review_reading(&table.rows);
            }
        }
    }
    Ok(ids.start)
}
