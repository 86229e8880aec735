//! Figures for groups of rows.

use super::matching::gather;
use super::meanings::require_order;
use super::read::{amount_value, each_amount, meaning, results, unfit};
use super::rows::matching_rows;
use super::{order, reshape};
use crate::keys::{By, Likeness};
use crate::results::{self as out, build, number_model};
use crate::{ColumnName, Function, Keys, Report, StepError, Summary, keys};
use table::reading::is_placeholder;
use table::text::quoted;
use table::{Column, Decimal, Reading, RowId, Rows, Table, Tag, Total, Value};

/// Rows that share a key, numbered in order of first appearance.
pub struct Groups {
    pub of_row: Vec<u32>,
    pub first_rows: Vec<RowId>,
    exact: Option<bool>,
}

impl Groups {
    pub fn new(table: &Table, by: &By<ColumnName>) -> Result<Groups, StepError> {
        let columns = by
            .columns
            .iter()
            .map(|name| results(table, name).map(|column| [column]))
            .collect::<Result<Vec<_>, _>>()?;
        let Keys {
            codes: [mut of_row],
            count,
        } = Keys::asking([table], &columns, Likeness::of(by.exact))?;
        let mut numbers = vec![u32::MAX; count + 1];
        let mut first_rows = Vec::new();
        for row in table.rows.iter() {
            let number = &mut numbers[of_row[*row as usize] as usize];
            if *number == u32::MAX {
                *number = first_rows.len() as u32;
                first_rows.push(*row);
            }
            of_row[*row as usize] = *number;
        }
        Ok(Groups {
            of_row,
            first_rows,
            exact: by.exact,
        })
    }

    /// The key columns, with a row for each group.
    pub fn labels(&self, table: &Table, by: &[ColumnName]) -> Result<Vec<Column>, StepError> {
        let all: Rows = (0..self.first_rows.len() as RowId).collect();
        let indexes = super::read::indexes(table, by)?;
        Ok(indexes
            .iter()
            .map(|index| {
                gather(&table.columns[*index], &all, |group| {
                    Some(self.first_rows[group as usize])
                })
            })
            .collect())
    }
}

/// The style for sums of a column: its own, where it has one.
pub fn total_model(table: &Table, column: &Column) -> Column {
    match column.reading {
        Reading::Number(_) => column.clone(),
        Reading::Time | Reading::Duration => out::model(table, Reading::Duration),
        _ => number_model(table),
    }
}

/// A column with one figure for each of `count` groups.
pub fn summarise(
    whole: &Table,
    groups: &Groups,
    count: usize,
    summary: &Summary,
    report: &mut Report,
) -> Result<Column, StepError> {
    let mut table = whole.clone();
    if !summary.conditions.is_empty() {
        let matches = matching_rows(whole, &summary.conditions, false)?;
        table.rows = table.rows.part(|row| matches[row as usize]);
    }
    let work = Work {
        table: &table,
        of_row: &groups.of_row,
        exact: groups.exact,
        groups: (0..count as RowId).collect(),
    };
    match summary.function {
        Function::Count if summary.column.is_empty() => Ok(work.counts(table.rows.iter().copied())),
        _ if summary.column.is_empty() => Err(StepError::Needs(
            "a column for each figure but a count of rows",
        )),
        Function::Sum | Function::Average | Function::Median => {
            work.arithmetic(meaning(&table, &summary.column)?, summary, report)
        }
        Function::Min | Function::Max => work.extreme(
            meaning(&table, &summary.column)?,
            summary.function == Function::Max,
        ),
        function => work.by_text(results(&table, &summary.column)?, function),
    }
}

type Sum = (Decimal, u32);

struct Work<'a> {
    table: &'a Table,
    of_row: &'a [u32],
    exact: Option<bool>,
    groups: Rows,
}

impl Work<'_> {
    fn group(&self, row: RowId) -> usize {
        self.of_row[row as usize] as usize
    }

    fn counts(&self, rows: impl Iterator<Item = RowId>) -> Column {
        let mut counts = vec![0u32; self.groups.len()];
        for row in rows {
            counts[self.group(row)] += 1;
        }
        out::of_values(&number_model(self.table), &self.groups, |group| {
            Value::Number(counts[group as usize].into())
        })
    }

    /// Each group's sum and how many amounts are in it, which for a median are the middle two. Also
    /// the blank rows.
    fn sums(
        &self,
        column: &Column,
        median: bool,
        report: &mut Report,
    ) -> Result<(Vec<Sum>, Vec<RowId>), StepError> {
        let mut totals = vec![(Total::default(), 0); self.groups.len()];
        let mut fits = true;
        let mut add = |group: usize, amount| {
            fits &= totals[group].0.add(amount).is_some();
            totals[group].1 += 1;
        };
        let mut sorted = Vec::new();
        let mut blanks = Vec::new();
        each_amount(self.table, column, report, |row, amount| match amount {
            Some(amount) if median => sorted.push((self.group(row), amount)),
            Some(amount) => add(self.group(row), amount),
            None if column.cells.get(row).is_blank() => blanks.push(row),
            None => {}
        })?;
        sorted.sort_unstable();
        for run in sorted.chunk_by(|a, b| a.0 == b.0) {
            for (group, amount) in [run[(run.len() - 1) / 2], run[run.len() / 2]] {
                add(group, amount);
            }
        }
        let sums: Option<_> = totals
            .into_iter()
            .map(|(total, count)| Some((total.sum()?, count)))
            .collect();
        Ok((sums.filter(|_| fits).ok_or(StepError::Overflow)?, blanks))
    }

    fn arithmetic(
        &self,
        column: &Column,
        summary: &Summary,
        report: &mut Report,
    ) -> Result<Column, StepError> {
        let (sums, blanks) = self.sums(column, summary.function == Function::Median, report)?;
        report.warn_of(blanks, |rows| {
            format!(
                "{rows} with no {}, left out of the {}.",
                quoted(&column.name),
                summary.function
            )
        });
        // Where a condition leaves a group no rows, its sum is zero. Where its rows are all blank,
        // it is unknown.
        let mut has_rows = vec![summary.conditions.is_empty(); self.groups.len()];
        for row in self
            .table
            .rows
            .iter()
            .take_while(|_| !summary.conditions.is_empty())
        {
            has_rows[self.group(*row)] = true;
        }
        // One amount in cents gives every sum its cents.
        let mut model = total_model(self.table, column);
        if let (Reading::Number(style), Function::Sum) = (&mut model.reading, summary.function) {
            let has_cents = sums.iter().any(|sum| sum.0.scale() == 2) && style.unit() != "%";
            style.places = style.places.max(if has_cents { 2 } else { 0 });
        }
        Ok(out::of_values(&model, &self.groups, |group| {
            let (sum, count) = sums[group as usize];
            amount_value(
                column,
                match summary.function {
                    Function::Sum => (count > 0 || !has_rows[group as usize]).then_some(sum),
                    _ => sum.checked_div(count.into()).map(table::significant),
                },
            )
        }))
    }

    fn extreme(&self, column: &Column, largest: bool) -> Result<Column, StepError> {
        require_order(self.table, column)?;
        let (ranks, _) = order::ranks(column, &self.table.rows, largest);
        let mut best: Vec<Option<RowId>> = vec![None; self.groups.len()];
        for row in self.table.rows.iter().copied() {
            let cell = column.cells.get(row);
            match column.reading.is_odd(cell) {
                true if is_placeholder(cell.text) => {}
                true => return Err(unfit(self.table, column, row, "like the others")),
                false
                    if best[self.group(row)]
                        .is_some_and(|best| ranks[best as usize] <= ranks[row as usize]) => {}
                false => best[self.group(row)] = Some(row),
            }
        }
        Ok(gather(column, &self.groups, |group| best[group as usize]))
    }

    fn by_text(&self, column: &Column, function: Function) -> Result<Column, StepError> {
        let filled = self
            .table
            .rows
            .iter()
            .copied()
            .filter(|row| !column.cells.get(*row).is_blank());
        if function == Function::Count {
            return Ok(self.counts(filled));
        }
        if matches!(function, Function::First | Function::Last) {
            let mut chosen = vec![None; self.groups.len()];
            for row in filled {
                chosen[self.group(row)] = chosen[self.group(row)]
                    .filter(|_| function == Function::First)
                    .or(Some(row));
            }
            return Ok(gather(column, &self.groups, |group| chosen[group as usize]));
        }
        let Keys { codes: [codes], .. } =
            Keys::asking([self.table], &[[column]], Likeness::of(self.exact))?;
        let mut seen = foldhash::HashSet::default();
        let distinct = filled.filter(|row| {
            codes[*row as usize] != keys::BLANK
                && seen.insert((self.group(*row), codes[*row as usize]))
        });
        if function == Function::CountDistinct {
            return Ok(self.counts(distinct));
        }
        let mut lists = vec![Vec::new(); self.groups.len()];
        for row in distinct {
            lists[self.group(row)].push(column.cells.get(row).text.trim());
        }
        lists.iter().try_for_each(|list| {
            table::limits::CELL_BYTES.check(list.iter().map(|text| text.len() + 2).sum::<usize>())
        })?;
        let cells = build(&self.groups, |group, out| {
            out.push_str(&lists[group as usize].join(", "));
            Tag::WRITTEN
        });
        Ok(Column {
            cells,
            ..Column::default()
        })
    }
}

pub fn group(
    table: &mut Table,
    by: &By<ColumnName>,
    values: &[Summary],
    report: &mut Report,
) -> Result<(), StepError> {
    let groups = Groups::new(table, by)?;
    let count = if by.columns.is_empty() {
        1
    } else {
        groups.first_rows.len()
    };
    let mut summary = reshape::successor(table, groups.labels(table, by.columns)?, count);
    for value in values {
        let column = summarise(table, &groups, count, value, report)?;
        add_figure(&mut summary, column, value)?;
    }
    order::by_time(&mut summary);
    *table = summary;
    Ok(())
}

fn add_figure(table: &mut Table, column: Column, summary: &Summary) -> Result<(), StepError> {
    out::add(table, table.columns.len(), column, &summary.title())
}

pub fn group_total(
    table: &mut Table,
    by: &By<ColumnName>,
    values: &[Summary],
    report: &mut Report,
) -> Result<(), StepError> {
    let groups = Groups::new(table, by)?;
    for value in super::read::some(values)? {
        let figures = summarise(table, &groups, groups.first_rows.len(), value, report)?;
        add_figure(
            table,
            gather(&figures, &table.rows, |row| {
                Some(groups.of_row[row as usize])
            }),
            value,
        )?;
    }
    Ok(())
}
