//! Lines that follow from the totals above them, as a profit or an average does.

use super::amounts::{HALF_A_CENT, ONE, Units};
use super::body::Body;
use super::hints::Hints;
use super::scan::MAX_FOOT_LINES;

const RECENT_TOTALS: usize = 6;
/// A total and more lines than this after it are not tried as a sum.
const MAX_LINES_SINCE: usize = 200;

/// A line, and whether it is taken away.
pub type Term = (usize, bool);

#[derive(Clone, Debug, Default)]
pub struct Derivation {
    /// Its label or shape says so too. A record may equal a difference by chance.
    pub is_sure: bool,
    /// Empty for an average or the like.
    pub terms: Vec<Term>,
    /// Among `amounts`, the columns in which the terms give it.
    pub places: Vec<usize>,
}

/// What a pass down the lines has met so far.
pub struct Above<'a> {
    pub body: &'a Body<'a>,
    /// The data lines.
    pub data: &'a [usize],
    /// The other lines with figures, each with the count of data before it.
    pub totals: &'a [(usize, usize)],
    /// Where among `data` the latest run started.
    pub last_run: Option<usize>,
}

impl Above<'_> {
    pub fn derivation(&self, index: usize) -> Option<Derivation> {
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
        let written = is_possible.then(|| body.written(index))?;
        let is_enough = |count: usize| count > 0 && count * 3 >= written.len() * 2;

        let with_places = |terms: Vec<Term>| {
            let given = written.iter().filter(|own| self.gives(&terms, **own));
            Derivation {
                is_sure: is_marked,
                places: given.map(|(place, _)| *place).collect(),
                terms,
            }
        };
        let sums = self.possible_terms().into_iter().map(with_places);
        let best = sums.max_by_key(|own| own.places.len());
        if let Some(best) = best.filter(|own| is_enough(own.places.len())) {
            return Some(best);
        }

        let is_near_end = index + 2 * MAX_FOOT_LINES >= body.lines.len();
        let is_at_foot = self.last_run == Some(0) && follows_total && is_near_end;
        let is_statistic = |(place, figure): &&(usize, Units)| {
            ((is_marked || is_at_foot) && self.is_average(*place, *figure))
                || (is_marked && follows_total && self.statistics(*place).contains(figure))
        };
        is_enough(written.iter().filter(is_statistic).count()).then(|| Derivation {
            is_sure: true,
            ..Derivation::default()
        })
    }

    /// Each recent total with the lines since it, or with another total. The likeliest come last.
    fn possible_terms(&self) -> Vec<Vec<Term>> {
        let recent = &self.totals[self.totals.len().saturating_sub(RECENT_TOTALS)..];
        let mut pairs: Vec<(usize, &[usize])> = Vec::new();
        for (total, start) in recent {
            pairs.push((*total, &self.data[*start..]));
        }
        pairs.retain(|(_, since)| (1..=MAX_LINES_SINCE).contains(&since.len()));
        for (age, (total, _)) in recent.iter().enumerate() {
            for (earlier, _) in &recent[..age] {
                pairs.push((*total, std::slice::from_ref(earlier)));
            }
        }
        let mut all = Vec::new();
        for (total, others) in pairs {
            for (own_is_less, others_are_less) in [(false, false), (false, true), (true, false)] {
                let others = others.iter().map(|line| (*line, others_are_less));
                all.push([(total, own_is_less)].into_iter().chain(others).collect());
            }
        }
        all
    }

    fn gives(&self, terms: &[Term], (place, figure): (usize, Units)) -> bool {
        let amounts = &self.body.amounts[place];
        let add = |sum: Units, (line, is_less): &Term| match is_less {
            true => sum.wrapping_sub(amounts.or_zero(*line)),
            false => sum.wrapping_add(amounts.or_zero(*line)),
        };
        let [total, others] = [&terms[..1], &terms[1..]].map(|own| own.iter().fold(0, add));
        total != 0 && others != 0 && amounts.agrees(figure, total.wrapping_add(others), 2)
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
