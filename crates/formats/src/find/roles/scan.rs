//! One pass over the lines, up or down, that finds which of them add up the ones just passed.

use super::amounts::Units;
use super::body::{Body, Shape};
use super::derived::{Above, Derivation};
use super::hints::Hints;
use foldhash::HashMap;
use std::ops::Range;

/// How many places where a group could start are tried, from the nearest.
const MAX_STARTS: usize = 500;
/// How far back a run is looked for where nothing marks its start.
const MAX_UNMARKED_RUN: usize = 200;
/// Chance gives a figure this surprising about once in a thousand tries.
pub const SURPRISING: u32 = 10;
/// A grand total, an average and the like.
pub const MAX_FOOT_LINES: usize = 4;
/// So many of the lines of a run show how surprising its sum is.
const MAX_WEIGHED: usize = 1_000;
const MAX_RESCANS: usize = 150;
const MAX_LINES_RESCANNED: usize = 40_000;
/// So many totals of one shape make it a pattern.
const PATTERN: usize = 6;
/// Almost any run could add up to a line of zeros, so only the nearest starts are tried for one.
const MAX_STARTS_FOR_ZERO: usize = 6;
/// What an unusual shape, or a marked start, adds to the surprise of a sum.
const SIGN_WORTH: u32 = 3;

/// The lines that one line adds up.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// With any headings and subtotals among them.
    pub lines: Range<usize>,
    /// How many of them are data.
    pub count: usize,
    /// Among `amounts`, the columns in which it is their sum.
    pub sums: Vec<usize>,
    /// The columns in which it is not, each with the difference.
    pub misses: Vec<(usize, Units)>,
    pub surprise: u32,
    /// It starts at the top, or after a heading, a gap or another total.
    pub has_marked_start: bool,
    /// It starts at the top, or in a pass upwards at the bottom.
    pub is_from_the_end: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// Totals stand below their rows.
    Down,
    Up,
}

/// What a line turned out to be.
#[derive(Clone)]
pub enum Finding {
    Sum(Run),
    /// It is worked out from totals, as a profit or an average is.
    Derived(Derivation),
}

impl Finding {
    pub fn surprise(&self) -> u32 {
        match self {
            Finding::Sum(run) => run.surprise,
            Finding::Derived(own) if own.is_sure => SURPRISING,
            Finding::Derived(_) => 0,
        }
    }

    fn is_perhaps_derived(&self) -> bool {
        matches!(self, Finding::Derived(own) if !own.is_sure)
    }
}

/// How hard to look at one line.
#[derive(Clone, Copy)]
pub struct Search {
    pub unmarked_starts: bool,
    pub runs_of_one: bool,
}

pub fn runs(found: &[(usize, Finding)]) -> impl Iterator<Item = (usize, &Run)> {
    found.iter().filter_map(|(index, finding)| match finding {
        Finding::Sum(run) => Some((*index, run)),
        Finding::Derived(_) => None,
    })
}

/// Whether each line is one of these totals, or is added up by one.
pub fn covered(body: &Body, found: &[(usize, Finding)]) -> Vec<bool> {
    let mut is_covered = vec![false; body.lines.len()];
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (index, run) in runs(found) {
        spans.extend([run.lines.clone(), index..index + 1]);
    }
    // Runs lie within one another, and each line is filled once.
    spans.sort_unstable_by_key(|span| span.start);
    let mut done = 0;
    for span in spans {
        is_covered[span.start.max(done)..span.end.max(done)].fill(true);
        done = done.max(span.end);
    }
    is_covered
}

fn merit(body: &Body, found: &[(usize, Finding)]) -> usize {
    let lines = covered(body, found).into_iter().zip(&body.lines);
    let explained = lines
        .filter(|(is_covered, line)| *is_covered && line.has_figure)
        .count();
    let worth = |(index, run): (usize, &Run)| {
        let is_unlike = body.lines[index].shape != body.usual;
        let signs = u32::from(is_unlike) + u32::from(run.has_marked_start);
        (run.surprise + signs * SIGN_WORTH) as usize
    };
    explained + runs(found).map(worth).sum::<usize>()
}

pub struct Scan<'a> {
    body: &'a Body<'a>,
    /// The data lines passed.
    data: Vec<usize>,
    /// For each amount column, the sum of the first so many of those.
    sums: Vec<Vec<Units>>,
    /// Where a group could start, as counts of data lines.
    starts: Vec<usize>,
    after_shape: HashMap<Shape, usize>,
    /// The latest lines with figures that are not data, each with the count of data before it.
    totals: Vec<(usize, usize)>,
    /// Where the latest run started.
    last_run: Option<usize>,
}

impl<'a> Scan<'a> {
    /// `search` says how to try each line, if at all. It is told what was found before.
    pub fn all(
        body: &'a Body<'a>,
        direction: Direction,
        declined: &[usize],
        mut search: impl FnMut(usize, &[(usize, Finding)]) -> Option<Search>,
    ) -> Vec<(usize, Finding)> {
        (body.still_working)();
        let mut scan = Scan {
            body,
            data: Vec::new(),
            sums: vec![vec![0]; body.amounts.len()],
            starts: vec![0],
            after_shape: HashMap::default(),
            totals: Vec::new(),
            last_run: None,
        };
        let mut found = Vec::new();
        for step in 0..body.lines.len() {
            let index = match direction {
                Direction::Down => step,
                Direction::Up => body.lines.len() - 1 - step,
            };
            let line = &body.lines[index];
            if line.is_after_gap && direction == Direction::Down {
                scan.mark_start();
            }
            let is_tried = line.is_free() && line.has_figure && !declined.contains(&index);
            let tried = is_tried.then(|| search(index, &found)).flatten();
            let sum = tried.and_then(|search| scan.run_for(index, search));
            let derived = || {
                let is_possible = is_tried && line.is_data() && direction == Direction::Down;
                is_possible
                    .then(|| scan.above().derivation(index))
                    .flatten()
            };
            let finding = sum
                .map(Finding::Sum)
                .or_else(|| derived().map(Finding::Derived));
            scan.pass(index, finding.as_ref(), tried.is_some());
            // Totals above their rows may still have a grand total below them all.
            let is_at_foot = scan.data.len() <= MAX_FOOT_LINES && found.is_empty();
            if direction == Direction::Up && (line.is_after_gap || is_at_foot) {
                scan.mark_start();
            }
            found.extend(finding.map(|finding| (index, finding)));
        }
        let is_counted = covered(body, &found);
        found.retain(|(index, own)| !(own.is_perhaps_derived() && is_counted[*index]));
        found
    }

    /// `all`, but a weak match is passed over if more adds up without it. Two equal amounts at the
    /// start of a group look like a group of one and its subtotal.
    pub fn best(
        body: &'a Body<'a>,
        direction: Direction,
        search: impl Fn(usize, usize) -> Option<Search>,
    ) -> Vec<(usize, Finding)> {
        let scan = |declined: &[usize]| {
            Scan::all(body, direction, declined, |index, found| {
                search(index, found.len())
            })
        };
        let mut declined = Vec::new();
        let mut weighed = Vec::new();
        let mut best = scan(&declined);
        for _ in 0..(MAX_LINES_RESCANNED / body.lines.len()).min(MAX_RESCANS) {
            let is_weak = |(index, finding): &&(usize, Finding)| {
                let shape = body.lines[*index].shape;
                let is_weak = match finding {
                    // In a balance sheet, `Net income` is a difference and a record too. Any record
                    // may equal an average.
                    Finding::Derived(_) => true,
                    Finding::Sum(run) => {
                        run.surprise < SURPRISING && !(run.count > 2 && shape.names_total)
                    }
                };
                is_weak && !weighed.contains(index)
            };
            // One false match spoils those around it, so the least likely are weighed first.
            let likelihood = |(index, finding): &&(usize, Finding)| {
                let shape = body.lines[*index].shape;
                let alike = best
                    .iter()
                    .filter(|(other, _)| body.lines[*other].shape == shape);
                let is_sum = matches!(finding, Finding::Sum(_));
                (is_sum, shape != body.usual, alike.take(PATTERN).count())
            };
            let Some((index, _)) = best.iter().filter(is_weak).min_by_key(likelihood) else {
                break;
            };
            weighed.push(*index);
            declined.push(*index);
            let other = scan(&declined);
            if merit(body, &other) > merit(body, &best) {
                best = other;
                weighed.clear();
            } else {
                declined.pop();
            }
        }
        // What was passed over early may fit after all, now that the false matches are gone.
        for index in declined.clone() {
            let fewer = Vec::from_iter(declined.iter().copied().filter(|own| *own != index));
            let other = scan(&fewer);
            if merit(body, &other) > merit(body, &best) {
                (best, declined) = (other, fewer);
            }
        }
        best
    }

    fn above(&self) -> Above<'_> {
        Above {
            body: self.body,
            data: &self.data,
            totals: &self.totals,
            last_run: self.last_run,
        }
    }

    fn mark_start(&mut self) {
        if self.starts.last() != Some(&self.data.len()) {
            self.starts.push(self.data.len());
        }
    }

    fn pass(&mut self, index: usize, finding: Option<&Finding>, was_tried: bool) {
        let line = &self.body.lines[index];
        if let Some(Finding::Sum(run)) = finding {
            // A group that has been closed is not entered halfway.
            let start = self.data.len() - run.count;
            self.starts
                .truncate(self.starts.partition_point(|other| *other < start));
            self.starts.push(start);
            self.last_run = Some(start);
        }
        // A record may equal a difference by chance, so a later total may still count this one.
        let is_perhaps_derived = finding.is_some_and(Finding::is_perhaps_derived);
        let is_data = (finding.is_none() || is_perhaps_derived) && line.is_data();
        if is_data && line.has_figure {
            self.data.push(index);
            for (sums, amounts) in self.sums.iter_mut().zip(&self.body.amounts) {
                sums.push(sums[sums.len() - 1].wrapping_add(amounts.or_zero(index)));
            }
        }
        if !is_data || !line.has_figure || is_perhaps_derived {
            self.mark_start();
        }
        if (!is_data || is_perhaps_derived) && self.body.has_amount(index) {
            self.totals.push((index, self.data.len()));
        }
        if was_tried && line.shape != self.body.usual {
            self.after_shape.insert(line.shape, self.data.len());
        }
    }

    fn sum_from(&self, place: usize, start: usize) -> Units {
        let sums = &self.sums[place];
        sums[sums.len() - 1].wrapping_sub(sums[start])
    }

    fn run_for(&self, index: usize, search: Search) -> Option<Run> {
        let line = &self.body.lines[index];
        let written = self.body.written(index);
        let end = self.data.len();
        // A total of withdrawals is often written without its sign.
        let matches = |start: usize| {
            let agrees = |(place, figure): &&(usize, Units)| {
                let sum = self.sum_from(*place, start);
                let is = |figure| self.body.amounts[*place].agrees(figure, sum, end - start);
                is(*figure) || (line.shape.names_total && is(-figure))
            };
            written.iter().filter(agrees).count()
        };
        // `Rent, 500` twice is two records.
        let is_repeat = self
            .data
            .last()
            .is_some_and(|last| line.shape.mark != 0 && self.body.lines[*last].shape == line.shape);
        let is_long_enough =
            |start: &usize| end - start > usize::from(!search.runs_of_one || is_repeat);
        let marked = self.starts.iter().rev().take(MAX_STARTS).copied();
        let marked = marked
            .chain(self.after_shape.get(&line.shape).copied())
            .chain([0]);
        if written.is_empty() {
            // A column that it leaves blank, such as one of quantities, is not added up.
            let is_written = |place: &usize| self.body.amounts[*place].get(index).is_some();
            let mut places: Vec<usize> = self.body.addable().collect();
            if places.iter().any(is_written) {
                places.retain(is_written);
            }
            let is_nil = |start: &usize| {
                places
                    .iter()
                    .all(|place| self.sum_from(*place, *start) == 0)
            };
            let mut nearest = marked.filter(is_long_enough).take(MAX_STARTS_FOR_ZERO);
            let start = nearest.find(is_nil)?;
            return Some(self.run(index, start, true));
        }
        let unmarked = (end.saturating_sub(MAX_UNMARKED_RUN)..end).rev();
        let unmarked = unmarked.take_while(|_| search.unmarked_starts);
        let starts = marked
            .map(|start| (start, true))
            .chain(unmarked.map(|start| (start, false)));
        let mut best = (0, 0, false);
        for (start, is_marked) in starts.filter(|(start, _)| is_long_enough(start)) {
            let count = matches(start);
            if count > best.0 && (is_marked || end - start > 1) {
                best = (count, start, is_marked);
            }
            if count == written.len() && best.0 == count {
                break;
            }
        }
        let (count, start, is_marked) = Some(best).filter(|best| best.0 > 0)?;
        let run = self.run(index, start, is_marked);
        let is_unlike = line.shape != self.body.usual;
        let is_plainly_total =
            line.shape.names_total && (self.body.is_bare(line) || line.hints.is_just(Hints::TOTAL));
        let is_enough = count * 3 >= written.len() * 2
            || (is_unlike && run.surprise >= SURPRISING)
            || (is_plainly_total && count * 2 >= written.len());
        let is_believable = is_marked || line.shape.names_total || run.surprise >= SURPRISING;
        (is_enough && is_believable).then_some(run)
    }

    fn run(&self, index: usize, start: usize, has_marked_start: bool) -> Run {
        let members = &self.data[start..];
        let ends = [members[0], members[members.len() - 1]];
        let mut run = Run {
            lines: ends[0].min(ends[1])..ends[0].max(ends[1]) + 1,
            count: members.len(),
            has_marked_start,
            is_from_the_end: start == 0,
            ..Run::default()
        };
        let mut surprises = Vec::new();
        for place in self.body.addable() {
            let amounts = &self.body.amounts[place];
            let figure = amounts.or_zero(index);
            let sum = self.sum_from(place, start);
            let agrees = |figure| amounts.agrees(figure, sum, members.len());
            if agrees(figure) {
                run.sums.push(place);
            }
            if agrees(figure) || agrees(-figure) {
                surprises.push(amounts.surprise(figure, members.iter().copied().take(MAX_WEIGHED)));
            } else if amounts.get(index).is_some() {
                run.misses.push((place, figure.wrapping_sub(sum)));
            }
        }
        // Net, tax and gross agree together, so a second column says little more than the first.
        surprises.sort_unstable();
        let most = surprises.pop().unwrap_or(0);
        run.surprise = most
            + surprises
                .iter()
                .map(|surprise| surprise.min(&3))
                .sum::<u32>();
        run
    }
}
