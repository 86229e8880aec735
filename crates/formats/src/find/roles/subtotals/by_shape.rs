//! Lines of one shape are judged together: if most of them add up, that is what the shape means.

use super::Verdict;
use crate::find::roles::body::{Body, Line, Shape};
use crate::find::roles::hints::Hints;
use crate::find::roles::scan::{Direction, Finding, Run, SURPRISING, Scan, Search};
use foldhash::{HashMap, HashSet};

/// A shape is given up after this many lines in a row that add nothing up.
const FAIR_TRIAL: usize = 30;

#[derive(Clone, Copy, Default)]
struct Tally {
    tried: usize,
    sums: usize,
    longer_sums: usize,
    surprise: u32,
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
    let mut tallies = HashMap::<Shape, Tally>::default();
    for line in body
        .lines
        .iter()
        .filter(|line| line.is_open() && line.has_figure)
    {
        tallies.entry(line.shape).or_default().tried += 1;
    }
    let mut seen = HashSet::default();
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
    let mut failures = HashMap::<Shape, usize>::default();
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

pub fn by_shape(body: &Body, direction: Direction) -> Vec<Verdict> {
    // A chance match in a shape of records would throw off the sums after it.
    let shapes = promising_shapes(body, direction);
    let found = Scan::best(body, direction, |index, _| {
        let line = &body.lines[index];
        shapes.contains(&line.shape).then(|| search_for(body, line))
    });
    let tallies = tallies(body, &found);
    let has_others = body.has_sure_total();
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
    if !body.has_amount(index) && tally.surprise == 0 {
        // Zeros add up to zero.
        return None;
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
            (tally.longer_sums > 0).then_some(tally.longer_sums > 1 && tally.sums == tally.tried)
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
