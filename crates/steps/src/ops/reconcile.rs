//! Sets two tables side by side, by key, and says where they disagree.

use super::across::bring_in;
use super::matching::{Matching, Other, add_rows, gather};
use super::read::{amount_value, amounts, meaning};
use crate::keys::By;
use crate::results::{self, add_as_free, build};
use crate::{Keys, Literal, Pair, Report, StepError};
use table::text::{counted, quoted};
use table::{Column, Decimal, Reading, RowId, Table, Tag, Value};

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Matched,
    Differs,
    OnlyHere,
    OnlyThere,
    Repeated,
}

pub fn reconcile(
    table: &mut Table,
    own_name: &str,
    other: &Other,
    on: &By<Pair>,
    (compare, tolerance, add_up): (&[Pair], &Literal, bool),
    report: &mut Report,
) -> Result<(), StepError> {
    let tolerance = super::read::tolerance(&tolerance.text())?.unwrap_or_default();
    let before = table.clone();
    let matching = Matching::new(table, other, on)?;
    let on = on.columns;
    let is_repeated = |code: u32| {
        matching.uses[code as usize] > 1 || (!add_up && matching.with_code(code).len() > 1)
    };
    // A repeated key is never paired by guesswork: each of its rows from the other table is listed
    // too.
    let extra: Vec<RowId> = other
        .table
        .rows
        .iter()
        .copied()
        .filter(|row| {
            let code = matching.codes[1][*row as usize];
            let summed_into_first = add_up
                && matching
                    .with_code(code)
                    .first()
                    .is_some_and(|first| first != row);
            (matching.uses[code as usize] == 0 || is_repeated(code)) && !summed_into_first
        })
        .collect();
    let first_extra = add_rows(
        table,
        &extra,
        &[
            &matching.keys[..],
            &particulars(&before, other, on, compare),
        ]
        .concat(),
    )?;
    let code = |row: RowId| {
        row.checked_sub(first_extra).map_or_else(
            || matching.codes[0][row as usize],
            |index| matching.codes[1][extra[index as usize] as usize],
        )
    };
    let counterpart = |row: RowId| match row.checked_sub(first_extra) {
        Some(index) => Some(extra[index as usize]),
        None => matching
            .of(row)
            .first()
            .copied()
            .filter(|_| !is_repeated(code(row))),
    };
    let mut statuses = vec![Status::Matched; table.rows.held().len()];
    for row in table.rows.iter().copied() {
        statuses[row as usize] = match (
            row >= first_extra,
            matching.uses[code(row) as usize],
            matching.with_code(code(row)).len(),
        ) {
            (true, 0, _) => Status::OnlyThere,
            (false, _, 0) => Status::OnlyHere,
            _ if is_repeated(code(row)) => Status::Repeated,
            _ => Status::Matched,
        };
    }
    let paired: Vec<RowId> = table
        .rows
        .iter()
        .copied()
        .filter(|row| statuses[*row as usize] == Status::Matched)
        .collect();

    for pair in compare {
        let own = meaning(&before, &pair.column)?;
        let theirs = other.meaning(pair.other())?;
        if ![own, theirs]
            .iter()
            .any(|column| matches!(column.reading, Reading::Number(_) | Reading::Duration))
        {
            let Keys { codes, .. } = Keys::new([&before, &other.table], &[[own, theirs]], false);
            let differs = |row: &&RowId| {
                matching
                    .of(**row)
                    .iter()
                    .any(|other_row| codes[1][*other_row as usize] != codes[0][**row as usize])
            };
            for row in paired.iter().filter(differs) {
                statuses[*row as usize] = Status::Differs;
            }
            bring_in(table, gather(theirs, &table.rows, counterpart), other);
            continue;
        }
        let own_amounts = amounts(&before, own, report)?;
        let mut their_amounts = amounts(&other.table, theirs, &mut Report::default())
            .map_err(|error| error.in_table(&other.name))?;
        for rows in (0..matching.uses.len() as u32)
            .map(|code| matching.with_code(code))
            .filter(|rows| add_up && rows.len() > 1)
        {
            let mut present = rows
                .iter()
                .filter_map(|row| their_amounts[*row as usize])
                .peekable();
            their_amounts[rows[0] as usize] = present
                .peek()
                .is_some()
                .then(|| {
                    present
                        .try_fold(Decimal::ZERO, Decimal::checked_add)
                        .ok_or(StepError::Overflow)
                })
                .transpose()?;
        }
        let their_amount = |row: RowId| their_amounts[counterpart(row)? as usize];
        let own_amount = |row: RowId| own_amounts.get(row as usize).copied().flatten();
        let difference = |row: RowId| own_amount(row)?.checked_sub(their_amount(row)?);
        let agrees = |row: RowId| {
            difference(row).map_or(own_amount(row) == their_amount(row), |gap| {
                gap.abs() <= tolerance
            })
        };
        for row in paired.iter().filter(|row| !agrees(**row)) {
            statuses[*row as usize] = Status::Differs;
        }
        let brought = if add_up {
            results::of_values(theirs, &table.rows, |row| {
                amount_value(theirs, their_amount(row))
            })
        } else {
            gather(theirs, &table.rows, counterpart)
        };
        bring_in(table, brought, other);
        let name = if compare.len() == 1 {
            "Difference".to_owned()
        } else {
            format!("{} difference", own.name)
        };
        add_as_free(
            table,
            results::of_values(own, &table.rows, |row| amount_value(own, difference(row))),
            &name,
        );
    }

    let labels = [
        "Matched".to_owned(),
        "Differs".to_owned(),
        format!("Only in {own_name}"),
        format!("Only in {}", other.name),
        "Repeated key".to_owned(),
    ];
    let cells = build(&table.rows, |row, out| {
        out.push_str(&labels[statuses[row as usize] as usize]);
        Tag::WRITTEN
    });
    add_as_free(
        table,
        Column {
            cells,
            ..Column::default()
        },
        "Status",
    );
    let with = |status: Status| {
        table
            .rows
            .iter()
            .copied()
            .filter(|row| statuses[*row as usize] == status)
            .collect::<Vec<_>>()
    };
    report.note(format!(
        "Matched: {}.",
        counted(with(Status::Matched).len(), "row")
    ));
    for status in [
        Status::Differs,
        Status::OnlyHere,
        Status::OnlyThere,
        Status::Repeated,
    ] {
        report.warn_of(with(status), |rows| {
            format!("{}: {rows}.", labels[status as usize])
        });
    }
    for (pair, is_key) in on
        .iter()
        .map(|pair| (pair, true))
        .chain(compare.iter().map(|pair| (pair, false)))
    {
        let sides = [
            (own_name, &before, meaning(&before, &pair.column)?),
            (&other.name, &other.table, other.meaning(pair.other())?),
        ];
        if let Some(text) = totals(sides, is_key) {
            report.note(text);
        }
    }
    Ok(())
}

/// The dates and texts that both tables have, which say what a row from the other one is.
fn particulars<'o>(
    table: &Table,
    other: &'o Other,
    on: &[Pair],
    compare: &[Pair],
) -> Vec<(usize, &'o Column)> {
    let is_named = |index: usize| {
        on.iter()
            .chain(compare)
            .any(|pair| table.find(&pair.column) == Some(index))
    };
    let describing = table.columns.iter().enumerate().filter(|(index, own)| {
        !is_named(*index)
            && own.formulas.is_none()
            && own.alternative.is_none()
            && matches!(own.reading, Reading::Text | Reading::Date(_))
    });
    describing
        .filter_map(|(index, own)| Some((index, other.meaning(&own.name).ok()?)))
        .collect()
}

fn totals(sides: [(&str, &Table, &Column); 2], is_key: bool) -> Option<String> {
    let [own, theirs] = sides.map(|(_, table, column)| {
        let is_number = matches!(column.reading, Reading::Number(_));
        column
            .total(&table.rows)
            .filter(|_| is_number && !column.is_percent())
    });
    let [(own_name, _, column), (their_name, ..)] = sides;
    let own = own?;
    let theirs = theirs?;
    let has_decimals = own.scale().max(theirs.scale()) > 0;
    let [own, theirs, gap] =
        [own, theirs, own.checked_sub(theirs)?].map(|number| column.spelt(Value::Number(number)));
    // A key with decimals is an amount, and one without is a reference.
    (!is_key || has_decimals).then(|| {
        format!(
            "{} adds up to {own} in {own_name} and {theirs} in {their_name}, a difference of \
             {gap}.",
            quoted(&column.name)
        )
    })
}
