//! What the user is told about the rows that are not data, and about the file's own figures.

use super::bounds::{Bounds, View};
use crate::grid::Grid;
use crate::{Found, SetAside};
use table::roles::{RowNames, RowRole};
use table::text::{counted, listed};
use table::{Role, RowId};

const MAX_SET_ASIDE: usize = 12;
/// A name for a row below the table is checked against so many rows above it.
const MAX_COMPARED_ROWS: usize = 20_000;

pub fn about_roles(grid: &Grid, bounds: &Bounds, found: &mut Found, warnings: &mut Vec<String>) {
    let table = &found.table;
    found.proofs = bounds.inference.proofs.clone();
    let sure = || table.row_roles().filter(|own| !own.in_doubt);
    let count = |(role, name): (Role, &str)| {
        let count = sure().filter(|own| own.role == role).count();
        (count > 0).then(|| counted(count, name))
    };
    let counts = listed(Role::ALL.into_iter().filter_map(count));
    if !counts.is_empty() {
        warnings.push(format!(
            "Not data, and so never filtered, counted or summed: {counts} ({} of the file).",
            rows_in_words(sure())
        ));
    }
    for (role, _) in Role::ALL {
        let doubtful = || {
            table
                .row_roles()
                .filter(move |own| own.in_doubt && own.role == role)
        };
        if doubtful().next().is_some() {
            warnings.push(format!(
                "Perhaps {} and not data: {} of the file. The first step that depends on it will ask.",
                role.in_words(),
                rows_in_words(doubtful())
            ));
        }
    }
    for dispute in &table.roles.disputes {
        warnings.push(dispute.in_words(table) + " Rows may be missing, or misread.");
    }
    found.set_aside = set_aside(grid, bounds);
}

fn rows_in_words<'a>(rows: impl Iterator<Item = &'a RowRole>) -> String {
    let numbers: Vec<u32> = rows.map(|own| own.row + 1).collect();
    let noun = if numbers.len() == 1 { "row" } else { "rows" };
    format!("{noun} {}", listed(numbers))
}

/// The first lines below the table, which the user may know to be data after all.
fn set_aside(grid: &Grid, bounds: &Bounds) -> Vec<SetAside> {
    let view = View::new(grid, &bounds.columns);
    let names = |row: RowId| RowNames::of(view.filled(row).map(|(_, cell)| cell));
    let all = &bounds.inference.roles.rows;
    let below: Vec<&RowRole> = all
        .iter()
        .filter(|own| !bounds.rows.holds(own.row))
        .collect();
    let is_offered = |own: &&&RowRole| own.role != Role::Rule && view.fill(own.row) > 0;
    let offer = |own: &&RowRole| {
        let above = bounds.rows.iter().rev().take(MAX_COMPARED_ROWS).copied();
        let others = above.chain(
            below
                .iter()
                .map(|other| other.row)
                .filter(|row| *row != own.row),
        );
        let texts: Vec<&str> = view
            .filled(own.row)
            .map(|(_, cell)| cell.text.trim())
            .collect();
        SetAside {
            line: own.row + 1,
            text: texts.join(" · "),
            name: RowNames::telling_apart(vec![names(own.row)], others.map(names)).concat(),
            role: own.role,
        }
    };
    below
        .iter()
        .filter(is_offered)
        .take(MAX_SET_ASIDE)
        .map(offer)
        .collect()
}
