//! Works out what each row under the header is, from its shape and from the file's own arithmetic.
//!
//! In order: rules and page headers, a running balance and stated balances, lines that add others
//! up, lines with figures that nothing explains, and then headings and notes. Whatever could be
//! data or not is left in doubt, for a step to ask about.

mod amounts;
mod balances;
mod body;
mod claims;
mod derived;
mod hints;
mod scan;
mod subtotals;
mod texts;
mod tie_out;
mod unexplained;

pub use hints::Hints;
pub use texts::{is_rule, repeats, wording};

use super::bounds::View;
use body::{Body, Line};
use origin::ReadOptions;
use std::collections::BTreeSet;
use table::roles::{Roles, RowNames, RowRole, Term};
use table::text::match_key;
use table::{Role, RowId};

/// A longer table is gone through whole only if its ends, or a short row, give a reason to.
const ALWAYS_EXAMINED_ROWS: usize = 20_000;
const PROBED_ROWS: usize = 3_000;
/// Statements are looked for in so many lines above the table, and in so many that are not data.
const MAX_STATING_LINES: usize = 60;

/// The rows of a file that concern one table.
pub struct Lines<'a> {
    pub titles: &'a [RowId],
    pub header: &'a [RowId],
    pub body: &'a [RowId],
    pub still_working: &'a dyn Fn(),
}

#[derive(Default)]
pub struct Inference {
    pub roles: Roles,
    /// What agrees with the file's own figures, in sentences.
    pub proofs: Vec<String>,
    /// The cells above the header, and below the rows, that are labelled as something other than a
    /// total. They are not added up again, even if they equal a column's sum.
    pub other_figures: BTreeSet<(RowId, u32)>,
}

pub fn infer(view: &View, lines: &Lines, options: &ReadOptions) -> Inference {
    let is_long = lines.body.len() > ALWAYS_EXAMINED_ROWS;
    if lines.body.is_empty() || (is_long && options.roles.is_empty() && is_plain(view, lines)) {
        return Inference::default();
    }
    let (body, chain) = examine(view, lines, options);
    (lines.still_working)();
    let summaries = body
        .lines
        .iter()
        .rev()
        .filter(|line| is_summary(line))
        .map(|line| line.row);
    let mut rows: Vec<RowId> = summaries.take(MAX_STATING_LINES).collect();
    rows.extend(lines.titles.iter().rev().take(MAX_STATING_LINES));
    rows.sort_unstable();
    let stated: Vec<_> = rows
        .iter()
        .flat_map(|row| claims::stated_in(&body, *row))
        .collect();
    let mut tie_out = tie_out::check(&body, chain.as_ref(), &stated);
    let is_accepted =
        |dispute: &table::roles::Dispute| options.accepted.iter().any(|own| dispute.is_by(own));
    tie_out.disputes.retain(|dispute| !is_accepted(dispute));
    let is_other = |own: &&claims::Stated| {
        let is_above = own.row < lines.body[0];
        !own.hints.has(Hints::TOTAL)
            && (own.hints.has(Hints::BALANCE) || (is_above && !own.label.is_empty()))
    };
    Inference {
        roles: Roles {
            rows: row_roles(&body),
            disputes: tie_out.disputes,
        },
        proofs: tie_out.proofs,
        other_figures: stated
            .iter()
            .filter(is_other)
            .map(|own| (own.row, own.column))
            .collect(),
    }
}

fn is_summary(line: &Line) -> bool {
    match line.role {
        Role::Balance => true,
        Role::Total | Role::Note => !line.in_doubt && line.continues.is_none(),
        Role::Data | Role::Heading | Role::Subtotal | Role::Rule => false,
    }
}

fn examine<'a>(
    view: &'a View<'a>,
    lines: &Lines<'a>,
    options: &ReadOptions,
) -> (Body<'a>, Option<balances::Chain>) {
    let mut body = Body::new(view, lines);
    let chosen = chosen_roles(&body, options);
    for (index, role) in &chosen {
        // A total that the user names still needs its rows to be found.
        let line = &mut body.lines[*index];
        line.role = *role;
        line.in_doubt = role.adds_up();
        line.is_settled = !role.adds_up();
        line.shape.names_total |= role.adds_up();
    }
    texts::mark_furniture(&mut body, lines.header, lines.titles);
    let chain = balances::follow_running(&mut body);
    balances::mark_stated(&mut body, lines.titles);
    let total_shapes = subtotals::find(&mut body);
    unexplained::judge(&mut body, &total_shapes);
    texts::mark_headings_and_notes(&mut body);
    let data = body.lines_with_amounts();
    for index in 0..body.lines.len() {
        if body.lines[index].role == Role::Subtotal && body.covers_all(&body.lines[index], &data) {
            body.lines[index].role = Role::Total;
        }
    }
    for (index, role) in chosen {
        body.lines[index].set(role);
    }
    (body, chain)
}

/// The lines that the options name, each with its role.
fn chosen_roles(body: &Body, options: &ReadOptions) -> Vec<(usize, Role)> {
    let keys: Vec<String> = options.roles.keys().map(|name| match_key(name)).collect();
    let roles: Vec<Role> = options.roles.values().copied().collect();
    let chosen = |(index, line): (usize, &Line)| {
        let names = RowNames::of(body.view.filled(line.row).map(|(_, cell)| cell));
        Some((index, roles[names.find_in(&keys)?]))
    };
    let lines = body
        .lines
        .iter()
        .enumerate()
        .take_while(|_| !keys.is_empty());
    lines.filter_map(chosen).collect()
}

fn row_roles(body: &Body) -> Vec<RowRole> {
    let row = |index: usize| body.lines[index].row;
    // A column that is blank in a total and in all its rows agrees, but may not be one to add up.
    let mut added = BTreeSet::<usize>::new();
    for (index, line) in body.lines.iter().enumerate() {
        let sums = line.run.iter().flat_map(|run| &run.sums);
        added.extend(sums.filter(|place| body.amounts[**place].get(index).is_some()));
    }
    let role_of = |line: &Line| {
        let mut role = RowRole::new(line.row, line.role);
        role.in_doubt = line.in_doubt;
        if let Some(index) = line.continues {
            role.about = row(index)..row(index) + 1;
        }
        if let Some(run) = line.run.as_ref().filter(|_| line.role.adds_up()) {
            role.about = row(run.lines.start)..row(run.lines.end - 1) + 1;
            let sums = run.sums.iter().filter(|place| added.contains(*place));
            role.sums = sums.map(|place| body.amounts[*place].column).collect();
        }
        if let Some(derivation) = line.derivation.as_ref().filter(|_| line.role.adds_up()) {
            let term = |(index, is_less): &(usize, bool)| Term {
                row: row(*index),
                is_less: *is_less,
            };
            let column = |place: &usize| body.amounts[*place].column;
            role.terms = derivation.terms.iter().map(term).collect();
            role.sums = derivation.places.iter().map(column).collect();
        }
        role
    };
    body.lines
        .iter()
        .filter(|line| !line.is_data())
        .map(role_of)
        .collect()
}

/// Whether a long table shows no sign of being a report, which saves going through all its cells.
fn is_plain(view: &View, lines: &Lines) -> bool {
    let rows = lines.body;
    let ends = [&rows[..PROBED_ROWS], &rows[rows.len() - PROBED_ROWS / 10..]].concat();
    let probed = Lines {
        body: &ends,
        ..*lines
    };
    let (body, chain) = examine(view, &probed, &ReadOptions::default());
    let states_something = lines.titles.iter().take(MAX_STATING_LINES).any(|row| {
        claims::stated_in(&body, *row)
            .iter()
            .any(|own| own.hints.names_summary())
    });
    let is_record = |line: &Line| line.is_data() && !line.hints.is_just(Hints::TOTAL);
    let last = &body.lines[body.lines.len() - 1];
    let fill = |row: &RowId| view.grid.fill[*row as usize];
    let least = ends.iter().map(fill).min().unwrap_or(0);
    chain.is_none()
        && !states_something
        && body.lines.iter().all(is_record)
        && !last.shape.names_total
        && rows.iter().all(|row| fill(row) >= least)
        && !lines
            .header
            .last()
            .is_some_and(|header| has_header_again(view, *header, rows))
}

/// As in files that were joined end to end.
fn has_header_again(view: &View, header: RowId, rows: &[RowId]) -> bool {
    let Some((column, name)) = view.filled(header).next() else {
        return false;
    };
    rows.iter()
        .any(|row| view.grid.cell(*row, column).text == name.text)
}
