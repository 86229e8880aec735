//! Telling the lines that add others up from those that only happen to equal a sum.
//!
//! Lines of one shape are judged together: if most of them add up, that is what the shape means.
//! Where all lines have one shape, the sums must account for the whole table.

use super::body::{Body, Line, Shape};
use super::hints::Hints;
use super::scan::{
    Direction, Finding, MAX_FOOT_LINES, Run, SURPRISING, Scan, Search, covered, runs,
};
use std::collections::{HashMap, HashSet};
use table::Role;

/// Each round finds one kind of total, such as those above their rows.
const MAX_ROUNDS: usize = 5;
/// A shape is given up after this many lines in a row that add nothing up.
const FAIR_TRIAL: usize = 30;
/// Among lines that are all alike, the first subtotal is looked for this far.
const MAX_FIRST_GROUP: usize = 3_000;

struct Verdict {
    index: usize,
    finding: Finding,
    is_sure: bool,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    tried: usize,
    sums: usize,
    longer_sums: usize,
    surprise: u32,
}

/// Returns the shapes that have turned out to be those of totals.
pub fn find(body: &mut Body) -> HashSet<Shape> {
    let mut shapes = HashSet::new();
    for _ in 0..MAX_ROUNDS {
        let mut best = better(body, Vec::new(), by_shape);
        if !is_proof(body, &best) {
            best = better(body, best, by_tiling);
        }
        if best.is_empty() {
            break;
        }
        for verdict in best {
            if let (Finding::Sum(run), true) = (&verdict.finding, verdict.is_sure) {
                shapes.insert(body.lines[verdict.index].shape);
                let members = &mut body.lines[run.lines.clone()];
                members.iter_mut().for_each(|line| line.is_counted = true);
            }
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

/// Whether several sure totals add up every record between them.
fn is_proof(body: &Body, verdicts: &[Verdict]) -> bool {
    let sure = verdicts.iter().filter(|own| own.is_sure);
    let found: Vec<_> = sure.map(|own| (own.index, own.finding.clone())).collect();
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

/// Whether the line has the whole table on one side of it, and no record on the other.
fn closes_table(body: &Body, index: usize, run: &Run) -> bool {
    let mut beyond = match index >= run.lines.end {
        true => body.lines[index + 1..].iter(),
        false => body.lines[..index].iter(),
    };
    let is_record = |line: &Line| {
        line.is_data()
            && line.has_figure
            && body.is_ordinary(line)
            && line.shape != body.lines[index].shape
    };
    run.is_from_the_end && !beyond.any(is_record)
}

fn search_for(body: &Body, line: &Line) -> Search {
    Search {
        unmarked_starts: !body.is_full_record(line) || line.hints.is_just(Hints::TOTAL),
        runs_of_one: true,
    }
}

fn tallies(body: &Body, found: &[(usize, Finding)]) -> HashMap<Shape, Tally> {
    let mut tallies = HashMap::<Shape, Tally>::new();
    for line in body
        .lines
        .iter()
        .filter(|line| line.is_open() && line.has_figure)
    {
        tallies.entry(line.shape).or_default().tried += 1;
    }
    let mut seen = HashSet::new();
    for (index, finding) in found {
        let tally = tallies.entry(body.lines[*index].shape).or_default();
        match finding {
            Finding::Derived(_) => tally.tried -= 1,
            Finding::Sum(run) => {
                tally.sums += 1;
                // The same sum again is no further evidence.
                if seen.insert((body.lines[*index].shape, run.lines.clone())) {
                    tally.longer_sums += usize::from(run.surprise > 0);
                    tally.surprise += run.surprise;
                }
            }
        }
    }
    tallies
}

/// The shapes that could be those of totals, from a first pass that tries every unusual line.
fn promising_shapes(body: &Body, direction: Direction) -> HashSet<Shape> {
    let mut failures = HashMap::<Shape, usize>::new();
    let mut last_tried: Option<usize> = None;
    let found = Scan::all(body, direction, &[], |index, found| {
        if let Some(last) = last_tried
            .take()
            .filter(|last| found.last().is_some_and(|own| own.0 == *last))
        {
            failures.remove(&body.lines[last].shape);
        }
        let line = Some(&body.lines[index]).filter(|line| line.shape != body.usual)?;
        let failures = failures.entry(line.shape).or_default();
        *failures += 1;
        last_tried = Some(index);
        (*failures <= FAIR_TRIAL).then(|| search_for(body, line))
    });
    let tallies = tallies(body, &found);
    let is_promising = |line: &&Line| {
        let tally = tallies.get(&line.shape).copied().unwrap_or_default();
        let has_some = tally.tried < FAIR_TRIAL || tally.surprise as usize >= tally.tried * 2;
        let has_most = tally.sums > 0 && tally.sums * 2 >= tally.tried;
        has_most
            || (has_some && (line.shape.names_total || body.is_bare(line)))
            || line.hints.is_just(Hints::TOTAL)
    };
    let open = body
        .lines
        .iter()
        .filter(|line| line.is_open() && line.has_figure && line.shape != body.usual);
    open.filter(is_promising).map(|line| line.shape).collect()
}

fn by_shape(body: &Body, direction: Direction) -> Vec<Verdict> {
    // A chance match in a shape of records would throw off the sums after it.
    let shapes = promising_shapes(body, direction);
    let found = Scan::best(body, direction, |index, _| {
        let line = &body.lines[index];
        shapes.contains(&line.shape).then(|| search_for(body, line))
    });
    let tallies = tallies(body, &found);
    let has_others = body
        .lines
        .iter()
        .any(|line| line.run.is_some() && !line.in_doubt);
    let judge = |(index, finding): (usize, Finding)| {
        let is_sure = match &finding {
            Finding::Derived(own) => own.is_sure,
            Finding::Sum(run) => {
                let tally = tallies.get(&body.lines[index].shape)?;
                judge_by_shape(body, index, run, tally, has_others)?
            }
        };
        Some(Verdict {
            index,
            finding,
            is_sure,
        })
    };
    without_baseless(body, found.into_iter().filter_map(judge).collect())
}

/// Whether the line is surely a total, or only perhaps. `None` if it is data.
fn judge_by_shape(
    body: &Body,
    index: usize,
    run: &Run,
    tally: &Tally,
    has_others: bool,
) -> Option<bool> {
    let line = &body.lines[index];
    let is_majority = tally.sums * 5 >= tally.tried * 3;
    let is_pattern = is_majority && tally.sums > 1;
    let is_surprising = run.surprise >= SURPRISING;
    let closes = || closes_table(body, index, run);
    if line.shape.names_total {
        let is_plain_word = line.hints.is_just(Hints::TOTAL) || line.has_sum_formula;
        let could_be_record = body.is_full_record(line) || (!body.is_bare(line) && !is_plain_word);
        return match (could_be_record, run.count) {
            (false, _) => Some(true),
            // After a group of one, a firm called Total with the same amount would pass.
            (true, 1) => {
                (is_pattern && (tally.longer_sums > 0 || !body.is_dated(line))).then_some(true)
            }
            (true, _) if is_pattern => Some(true),
            // A payment to a firm called Total may settle the invoices above it.
            (true, _) if body.is_dated(line) && !is_plain_word => {
                (is_surprising || run.has_marked_start).then_some(false)
            }
            (true, _) if is_surprising => Some(true),
            (true, _) => {
                let is_named = (is_plain_word || closes()) && !body.has_several_texts(line);
                run.has_marked_start
                    .then_some(is_named || line.has_sum_formula)
            }
        };
    }
    if body.is_bare(line) {
        // Records may lack the same particulars, so a lone match among them proves little.
        let is_alone_in_shape = tally.tried == 1;
        let has_no_label = line.shape.labels == 0 && !line.shape.has_misfit;
        let lacks_date = body.has_dates();
        return match run.count {
            _ if is_pattern && (tally.longer_sums > 0 || lacks_date) => Some(true),
            _ if tally.sums > 1 && tally.surprise >= 2 * SURPRISING => Some(true),
            1 if is_pattern && !has_others => Some(false),
            1 => (has_others || closes()).then_some(has_others || lacks_date),
            _ if closes() => {
                let is_telling = is_surprising && (is_alone_in_shape || lacks_date);
                Some(is_telling || has_no_label || has_others || body.is_set_off(index))
            }
            _ if is_surprising => Some(has_others),
            _ => is_majority.then_some(false),
        };
    }
    match (is_pattern, tally.surprise >= 2 * SURPRISING) {
        (true, true) => Some(true),
        (true, false) if line.shape.mark != 0 => {
            Some(tally.longer_sums > 1 && tally.sums == tally.tried)
        }
        (true, false) if tally.longer_sums > 1 => Some(false),
        (true, false) if tally.sums == tally.tried && !body.has_dates() => Some(false),
        _ if body.is_full_record(line) && body.is_dated(line) => None,
        _ if is_majority && run.count > 1 && closes() => Some(has_others && is_surprising),
        _ => (is_majority && is_surprising && body.is_thin(line)).then_some(false),
    }
}

/// A line cannot follow from totals if there turn out to be none.
fn without_baseless(body: &Body, mut verdicts: Vec<Verdict>) -> Vec<Verdict> {
    let is_sum = |verdict: &Verdict| verdict.is_sure && matches!(verdict.finding, Finding::Sum(_));
    let is_known = |line: &Line| !line.is_data() && line.has_figure;
    if !verdicts.iter().any(is_sum) && !body.lines.iter().any(is_known) {
        verdicts.retain(|verdict| matches!(verdict.finding, Finding::Sum(_)));
    }
    verdicts
}

fn scan_alike(body: &Body, direction: Direction, search: Search) -> Vec<(usize, Finding)> {
    Scan::best(body, direction, |index, found| {
        let passed = if direction == Direction::Down {
            index
        } else {
            body.lines.len() - index
        };
        (passed < MAX_FIRST_GROUP * (found + 1)).then_some(search)
    })
}

/// Whether each record is added up by one of these totals. A grand total or an average may follow.
fn accounts_for_all(body: &Body, found: &[(usize, Finding)]) -> bool {
    let is_covered = covered(body, found);
    let is_loose = |index: &usize| {
        let line = &body.lines[*index];
        line.has_figure && body.is_ordinary(line) && !is_covered[*index]
    };
    let loose: Vec<usize> = body.data_lines().filter(is_loose).collect();
    let end = is_covered
        .iter()
        .rposition(|is_covered| *is_covered)
        .unwrap_or(0);
    let is_above = runs(found).all(|(index, run)| index < run.lines.start);
    let has_grand_total = runs(found)
        .last()
        .is_some_and(|(_, run)| run.is_from_the_end);
    let may_have_foot = (is_above || has_grand_total) && loose.len() < MAX_FOOT_LINES;
    loose.iter().all(|index| may_have_foot && *index > end)
}

/// Whether most of them have a rule above them or a gap below.
fn are_marked_alike(body: &Body, found: &[(usize, Finding)]) -> bool {
    let is_marked = |(index, _): &&(usize, Finding)| {
        let is_ruled = index
            .checked_sub(1)
            .is_some_and(|above| body.lines[above].role == Role::Rule);
        is_ruled
            || body
                .lines
                .get(index + 1)
                .is_some_and(|next| next.is_after_gap)
    };
    let count = found.iter().filter(is_marked).count();
    count > 1 && count * 2 > found.len()
}

fn by_tiling(body: &Body, direction: Direction) -> Vec<Verdict> {
    let verdicts = |found: Vec<(usize, Finding)>, is_sure: bool| {
        let verdict = |(index, finding)| Verdict {
            index,
            finding,
            is_sure,
        };
        found.into_iter().map(verdict).collect()
    };
    let has_others = body
        .lines
        .iter()
        .any(|line| line.run.is_some() && !line.in_doubt);
    let mut found = scan_alike(
        body,
        direction,
        Search {
            unmarked_starts: false,
            runs_of_one: true,
        },
    );
    found.retain(|(_, finding)| matches!(finding, Finding::Sum(_)));
    let surprise: u32 = runs(&found).map(|(_, run)| run.surprise).sum();
    let is_marked = are_marked_alike(body, &found);
    let has_longer = runs(&found).any(|(_, run)| run.count > 1);
    let is_of_records = runs(&found).any(|(index, _)| body.is_dated(&body.lines[index]));
    let is_believable = has_longer || (is_marked && !is_of_records);
    if found.len() > 1 && is_believable && accounts_for_all(body, &found) {
        // One sum, however often it is repeated, may be chance.
        let longer: HashSet<_> = runs(&found)
            .filter(|(_, run)| run.count > 1)
            .map(|(_, run)| run.lines.clone())
            .collect();
        let is_proved = surprise >= 2 * SURPRISING && longer.len() > 1;
        let is_sure = (is_proved || is_marked) && !is_of_records;
        if is_sure || !is_of_records || surprise >= 2 * SURPRISING {
            // A group of one and its subtotal could be two equal records, unless a larger sum says.
            let mut verdicts: Vec<Verdict> = verdicts(found, is_sure);
            for verdict in &mut verdicts {
                if let Finding::Sum(run) = &verdict.finding {
                    verdict.is_sure &= longer.iter().any(|lines| lines.contains(&run.lines.start));
                }
            }
            return verdicts;
        }
    }
    if body.has_dates() {
        return Vec::new();
    }
    let is_label_alone = body.usual.labels.count_ones() <= 1;
    let mut found = scan_alike(
        body,
        direction,
        Search {
            unmarked_starts: is_label_alone,
            runs_of_one: false,
        },
    );
    // The more lines there are, the more chances there are of a match.
    let needed = SURPRISING + body.lines.len().ilog2() / 2;
    let is_last = |index: usize, run: &Run| {
        let after = body.lines[index + 1..]
            .iter()
            .filter(|line| line.is_data() && line.has_figure)
            .count();
        let has_average = found
            .iter()
            .any(|(next, own)| *next == index + 1 && own.surprise() >= SURPRISING);
        let has_foot = after < MAX_FOOT_LINES
            && (has_others
                || has_average
                || body
                    .lines
                    .get(index + 1)
                    .is_some_and(|next| next.is_after_gap || !next.is_data()));
        let is_long = run.count > 2 || run.surprise >= SURPRISING || has_others;
        direction == Direction::Down && run.is_from_the_end && (after == 0 || has_foot) && is_long
    };
    let is_kept = |(index, run): &(usize, &Run)| run.surprise >= needed || is_last(*index, run);
    let kept: HashSet<usize> = runs(&found)
        .filter(is_kept)
        .map(|(index, _)| index)
        .collect();
    let has_last = runs(&found).any(|(index, run)| is_last(index, run));
    found.retain(|(index, _)| kept.contains(index));
    let is_many = found.len() > 1 && found.len() * 50 > body.lines.len();
    match found.len() {
        1 if has_last && has_others => verdicts(found, true),
        _ if is_many || (has_last && is_label_alone) => verdicts(found, false),
        _ => Vec::new(),
    }
}
