//! Telling the lines that add others up from those that only happen to equal a sum.

mod by_shape;
mod by_tiling;

use crate::find::roles::body::{Body, Line, Shape};
use crate::find::roles::hints::Hints;
use crate::find::roles::scan::{Direction, Finding, covered, runs};
use by_shape::by_shape;
use by_tiling::{accounts_for_all, by_tiling};
use foldhash::HashSet;
use table::Role;

/// Each round finds one kind of total, such as those above their rows.
const MAX_ROUNDS: usize = 5;

struct Verdict {
    index: usize,
    finding: Finding,
    is_sure: bool,
}

/// Returns the shapes that have turned out to be those of totals.
pub fn find(body: &mut Body) -> HashSet<Shape> {
    let mut shapes = HashSet::default();
    for _ in 0..MAX_ROUNDS {
        let is_unexplained = |line: &Line| line.has_figure && line.is_free();
        if !body.lines.iter().any(is_unexplained) {
            break;
        }
        let mut best = better(body, Vec::new(), by_shape);
        if !is_proof(body, &best) {
            best = better(body, best, by_tiling);
        }
        if best.is_empty() {
            break;
        }
        let sure = sure_findings(&best);
        shapes.extend(runs(&sure).map(|(index, _)| body.lines[index].shape));
        let is_covered = covered(body, &sure);
        for (line, is_covered) in body.lines.iter_mut().zip(is_covered) {
            line.is_counted |= is_covered;
        }
        for verdict in best {
            apply(&mut body.lines[verdict.index], verdict);
        }
    }
    doubt_twins(body);
    shapes.remove(&body.usual);
    shapes
}

/// The verdicts that explain most: those given, or those of `method` in either direction.
fn better(
    body: &Body,
    mut best: Vec<Verdict>,
    method: fn(&Body, Direction) -> Vec<Verdict>,
) -> Vec<Verdict> {
    for direction in [Direction::Down, Direction::Up] {
        let mut verdicts = method(body, direction);
        verdicts.retain(|own| own.is_sure || !body.lines[own.index].in_doubt);
        if weight(&verdicts) > weight(&best) {
            best = verdicts;
        }
    }
    best
}

fn sure_findings(verdicts: &[Verdict]) -> Vec<(usize, Finding)> {
    let sure = verdicts.iter().filter(|own| own.is_sure);
    sure.map(|own| (own.index, own.finding.clone())).collect()
}

/// Whether several sure totals add up every record between them.
fn is_proof(body: &Body, verdicts: &[Verdict]) -> bool {
    let found = sure_findings(verdicts);
    runs(&found).count() > 1 && accounts_for_all(body, &found)
}

/// Of two like lines with one amount, either could be the other's subtotal.
fn doubt_twins(body: &mut Body) {
    let doubtful = body.lines.iter().filter(|line| line.in_doubt);
    let runs = doubtful
        .filter(|line| body.is_ordinary(line))
        .filter_map(|line| line.run.as_ref());
    let twins: Vec<usize> = runs
        .filter(|run| run.count == 1)
        .map(|run| run.lines.start)
        .collect();
    for twin in twins {
        body.lines[twin].doubt(Role::Subtotal);
    }
}

fn apply(line: &mut Line, verdict: Verdict) {
    line.in_doubt = !verdict.is_sure;
    match verdict.finding {
        _ if line.hints.has(Hints::BALANCE) && !line.hints.has(Hints::TOTAL) => {
            line.role = Role::Balance
        }
        Finding::Derived(derivation) => {
            line.role = Role::Total;
            line.derivation = Some(derivation.into());
        }
        Finding::Sum(run) => {
            line.role = Role::Subtotal;
            line.run = Some(run.into());
        }
    }
}

/// How much a set of verdicts explains. A match that chance could give counts only among such.
fn weight(verdicts: &[Verdict]) -> (u64, usize, usize) {
    let sure_runs = verdicts.iter().filter_map(|own| match &own.finding {
        Finding::Sum(run) if own.is_sure => Some(run),
        _ => None,
    });
    match sure_runs.clone().map(|run| u64::from(run.surprise)).sum() {
        0 => (0, sure_runs.count(), verdicts.len()),
        surprise => (surprise, 0, 0),
    }
}
