//! Where all lines have one shape, the sums must account for the whole table.

use super::Verdict;
use crate::find::roles::body::Body;
use crate::find::roles::scan::{
    Direction, Finding, MAX_FOOT_LINES, Run, SURPRISING, Scan, Search, covered, runs,
};
use foldhash::HashSet;
use table::Role;

/// Among lines that are all alike, the first subtotal is looked for this far.
const MAX_FIRST_GROUP: usize = 3_000;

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
pub fn accounts_for_all(body: &Body, found: &[(usize, Finding)]) -> bool {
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

pub fn by_tiling(body: &Body, direction: Direction) -> Vec<Verdict> {
    let verdicts = |found: Vec<(usize, Finding)>, is_sure: bool| {
        let verdict = |(index, finding)| Verdict {
            index,
            finding,
            is_sure,
        };
        found.into_iter().map(verdict).collect()
    };
    let has_others = body.has_sure_total();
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
