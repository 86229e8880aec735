//! One pass over the lines, up or down, that finds which of them add up the ones just passed.

use super::amounts::{HALF_A_CENT, ONE, Units};
use super::body::{Body, Shape};
use super::hints::Hints;
use std::collections::HashMap;
use std::ops::Range;

/// How many places where a group could start are tried, from the nearest.
const MAX_STARTS: usize = 500;
/// How far back a run is looked for where nothing marks its start.
const MAX_UNMARKED_RUN: usize = 200;
/// Chance gives a figure this surprising about once in a thousand tries.
pub const SURPRISING: u32 = 10;
/// A grand total, an average and the like.
pub const MAX_FOOT_LINES: usize = 4;
const MAX_RESCANS: usize = 150;
const MAX_LINES_RESCANNED: usize = 40_000;
const RECENT_TOTALS: usize = 6;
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
    /// It is worked out from totals, as a profit or an average is. With how surprising that is.
    Derived(u32),
}

impl Finding {
    pub fn surprise(&self) -> u32 {
        match self {
            Finding::Sum(run) => run.surprise,
            Finding::Derived(surprise) => *surprise,
        }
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
    for (index, run) in runs(found) {
        is_covered[run.lines.clone()].fill(true);
        is_covered[index] = true;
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
        let mut scan = Scan {
            body,
            data: Vec::new(),
            sums: vec![vec![0]; body.amounts.len()],
            starts: vec![0],
            after_shape: HashMap::new(),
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
            let is_free = line.is_open() && !(line.is_counted && line.is_data());
            let is_tried = is_free && line.has_figure && !declined.contains(&index);
            let tried = is_tried.then(|| search(index, &found)).flatten();
            let sum = tried.and_then(|search| scan.run_for(index, search));
            let derived = || {
                let is_possible = is_tried && line.is_data() && direction == Direction::Down;
                is_possible.then(|| scan.derived(index)).flatten()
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
        found.retain(|(index, own)| !(matches!(own, Finding::Derived(0)) && is_counted[*index]));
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
                finding.surprise() < SURPRISING && !weighed.contains(index)
            };
            // One false match spoils those around it, so the least likely are weighed first.
            let likelihood = |(index, finding): &&(usize, Finding)| {
                let shape = body.lines[*index].shape;
                let alike = best
                    .iter()
                    .filter(|(other, _)| body.lines[*other].shape == shape);
                let is_sum = matches!(finding, Finding::Sum(_));
                (
                    is_sum,
                    shape != body.usual,
                    alike.take(RECENT_TOTALS).count(),
                )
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
        let is_perhaps_derived = matches!(finding, Some(Finding::Derived(0)));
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

    /// Its figures that are not zero, by their place among `amounts`.
    fn written(&self, index: usize) -> Vec<(usize, Units)> {
        let figures = self
            .body
            .addable()
            .map(|place| (place, self.body.amounts[place].or_zero(index)));
        figures.filter(|(_, figure)| *figure != 0).collect()
    }

    fn run_for(&self, index: usize, search: Search) -> Option<Run> {
        let line = &self.body.lines[index];
        let written = self.written(index);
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
        let is_long_enough = |start: &usize| end - start > usize::from(!search.runs_of_one);
        let marked = self.starts.iter().rev().take(MAX_STARTS).copied();
        let marked = marked
            .chain(self.after_shape.get(&line.shape).copied())
            .chain([0]);
        if written.is_empty() {
            let is_nil = |start: &usize| {
                self.body
                    .addable()
                    .all(|place| self.sum_from(place, *start) == 0)
            };
            let start = marked.filter(is_long_enough).find(is_nil)?;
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
                surprises.push(amounts.surprise(figure, members.iter().copied()));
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

    /// Whether the line follows from the totals just above it, and how surprising that is.
    fn derived(&self, index: usize) -> Option<u32> {
        let body = self.body;
        let line = &body.lines[index];
        let follows_total = self.totals.last()?.1 == self.data.len();
        let is_wholly_named = line.hints.names_summary() && line.hints.has(Hints::NOTHING_ELSE);
        let is_named = is_wholly_named || line.hints.has(Hints::RESULT);
        let is_marked = is_named || body.is_bare(line);
        let is_possible = match body.is_full_record(line) {
            true => is_named && line.hints.has(Hints::NOTHING_ELSE),
            false => is_marked || follows_total,
        };
        let written = is_possible.then(|| self.written(index))?;
        let recent = &self.totals[self.totals.len().saturating_sub(RECENT_TOTALS)..];
        let follows = |(place, figure): &&(usize, Units)| {
            let amounts = &body.amounts[*place];
            let is_from = |one: Units, other: Units| {
                let ways = [
                    one.wrapping_add(other),
                    one.wrapping_sub(other),
                    other.wrapping_sub(one),
                ];
                one != 0 && other != 0 && ways.iter().any(|way| amounts.agrees(*figure, *way, 2))
            };
            let from_totals = recent.iter().enumerate().any(|(age, (total, start))| {
                let own = amounts.or_zero(*total);
                let mut earlier = recent[..age]
                    .iter()
                    .map(|(other, _)| amounts.or_zero(*other));
                is_from(own, self.sum_from(*place, *start))
                    || earlier.any(|other| is_from(own, other))
            });
            from_totals || (is_marked && follows_total && self.statistics(*place).contains(figure))
        };
        let is_at_foot = self.last_run == Some(0)
            && follows_total
            && index + 2 * MAX_FOOT_LINES >= body.lines.len();
        let is_average = |(place, figure): &&(usize, Units)| {
            (is_marked || is_at_foot) && self.is_average(*place, *figure)
        };
        let following = written
            .iter()
            .filter(|own| follows(own) || is_average(own))
            .count();
        let is_sure = is_marked || written.iter().any(|own| is_average(&own));
        (following > 0 && following * 3 >= written.len() * 2).then_some(if is_sure {
            SURPRISING
        } else {
            0
        })
    }

    fn latest_run(&self, place: usize) -> impl Iterator<Item = Units> + Clone {
        let lines = self.last_run.map_or(&[][..], |start| &self.data[start..]);
        lines
            .iter()
            .filter_map(move |line| self.body.amounts[place].get(*line))
    }

    /// The count, the smallest and the largest of the latest run.
    fn statistics(&self, place: usize) -> Vec<Units> {
        let values = self.latest_run(place);
        let count = Some(values.clone().count() as Units * ONE);
        [count, values.clone().min(), values.max()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn is_average(&self, place: usize, figure: Units) -> bool {
        let count = self.latest_run(place).count() as Units;
        let sum = self.latest_run(place).fold(0, Units::wrapping_add);
        let is_repeat = || self.latest_run(place).all(|value| value == figure);
        count > 1 && figure.abs_diff(sum / count) <= HALF_A_CENT && !is_repeat()
    }
}
