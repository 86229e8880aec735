//! A running balance, which proves that the rows that move it are data, and the lines that state a
//! balance.

use super::amounts::{Purpose, Units};
use super::body::{Body, Line};
use super::hints::Hints;
use table::{Role, RowId};

const TRIAL_LINES: usize = 80;
/// With more columns of figures than this, only the last are tried.
const MAX_COLUMNS: usize = 8;

/// How the amounts of a line move the balance.
#[derive(Clone)]
struct Movement {
    balance: usize,
    /// Each column with its sign.
    terms: Vec<(usize, Units)>,
    /// The sign is held elsewhere, such as in a column of `D` and `C`.
    is_unsigned: bool,
    is_newest_first: bool,
}

/// How a running balance held up.
#[derive(Default)]
pub struct Chain {
    /// The lines that moved it rightly.
    pub proved: Vec<usize>,
    /// Those after which it is not what it should be, each with the line before and the difference.
    pub breaks: Vec<(usize, usize, Units)>,
}

impl Movement {
    fn of_line(&self, body: &Body, index: usize) -> Units {
        let terms = self
            .terms
            .iter()
            .map(|(place, sign)| body.amounts[*place].or_zero(index) * sign);
        terms.fold(0, Units::wrapping_add)
    }

    fn follow(&self, body: &Body, length: usize) -> Chain {
        let balances = &body.amounts[self.balance];
        let mut chain = Chain::default();
        let mut last: Option<(usize, Units)> = None;
        // Some banks give a balance only at the end of each day.
        let mut waiting = Vec::new();
        let mut may_restart = false;
        for step in 0..length {
            let index = if self.is_newest_first {
                length - 1 - step
            } else {
                step
            };
            let line = &body.lines[index];
            let own = self.of_line(body, index);
            let is_record = line.is_data()
                && !line.shape.names_total
                && (body.is_dated(line) || !body.is_thin(line));
            may_restart |= !is_record;
            let Some(balance) = balances.get(index) else {
                waiting.extend(Some(index).filter(|_| is_record && own != 0));
                continue;
            };
            let (before, earlier) = last.unwrap_or((index, balance));
            let change = balance.wrapping_sub(earlier);
            let all = waiting.iter().fold(own, |sum, other| {
                sum.wrapping_add(self.of_line(body, *other))
            });
            let is = |moved: Units| {
                balances.agrees(change, moved, 2) || (self.is_unsigned && change == -moved)
            };
            if last.is_some() && own != 0 && (is(all) || is(own)) {
                chain.proved.extend(waiting.iter().filter(|_| is(all)));
                chain.proved.push(index);
            } else if !is_record && own != 0 {
                continue;
            } else if last.is_some() && !may_restart && !is(all) {
                chain.breaks.push((index, before, change.wrapping_sub(all)));
            }
            last = Some((index, balance));
            waiting.clear();
            may_restart = false;
        }
        chain
    }
}

fn movements(body: &Body) -> Vec<Movement> {
    let is_money = |place: &usize| body.amounts[*place].purpose != Purpose::Lengths;
    let places: Vec<usize> = (0..body.amounts.len())
        .rev()
        .filter(is_money)
        .take(MAX_COLUMNS)
        .collect();
    let mut movements = Vec::new();
    for balance in places.iter().copied() {
        let others = || {
            places
                .iter()
                .copied()
                .filter(move |place| *place != balance)
        };
        let mut ways = Vec::new();
        for one in others() {
            ways.extend([
                (vec![(one, 1)], false),
                (vec![(one, -1)], false),
                (vec![(one, 1)], true),
            ]);
            for other in others().filter(|other| *other < one) {
                for (sign, other_sign) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
                    ways.push((vec![(one, sign), (other, other_sign)], false));
                }
            }
        }
        for (terms, is_unsigned) in ways {
            movements.extend([false, true].map(|is_newest_first| Movement {
                balance,
                terms: terms.clone(),
                is_unsigned,
                is_newest_first,
            }));
        }
    }
    movements
}

/// Finds the running balance, if there is one, and settles the lines that move it.
pub fn follow_running(body: &mut Body) -> Option<Chain> {
    let trial = body.lines.len().min(TRIAL_LINES);
    let score = |movement: &Movement| {
        let chain = movement.follow(body, trial);
        let could_move = |index: &usize| {
            let line = &body.lines[*index];
            let is_summary = body.is_thin(line) || line.hints.is_just(Hints::TOTAL);
            !is_summary && body.has_amount(*index) && !line.hints.has(Hints::BALANCE)
        };
        // Among round figures, two or three may fit by chance.
        let tried = chain.proved.len() + chain.breaks.len();
        let is_enough = || tried > 3 || tried + 1 >= (0..trial).filter(could_move).count();
        let holds = chain.proved.len() > (chain.breaks.len() * 2).max(1) && is_enough();
        holds.then_some((
            chain.proved.len(),
            !movement.is_unsigned,
            usize::MAX - movement.terms.len(),
        ))
    };
    let scored = movements(body)
        .into_iter()
        .filter_map(|own| Some((score(&own)?, own)));
    let (_, movement) = scored.max_by_key(|(score, _)| *score)?;
    let chain = movement.follow(body, body.lines.len());
    body.balance = Some(movement.balance);
    for index in &chain.proved {
        let line = &mut body.lines[*index];
        line.is_settled |= !line.hints.is_just(Hints::BALANCE);
    }
    Some(chain)
}

/// Whether its whole label is that of an opening or a closing balance.
pub fn is_named_like_one(line: &Line) -> bool {
    line.hints.has(Hints::BALANCE.and(Hints::NOTHING_ELSE))
        && !line.hints.has(Hints::TOTAL)
        && line.hints.has_any(Hints::OPENING.and(Hints::CLOSING))
}

/// Marks the lines that state a balance, by their words or by having no other figure.
pub fn mark_stated(body: &mut Body, titles: &[RowId]) {
    let with_figures = || (0..body.lines.len()).filter(|index| body.lines[*index].has_figure);
    let ends = [with_figures().next(), with_figures().next_back()];
    let is_stated_above = titles
        .iter()
        .flat_map(|row| body.view.filled(*row))
        .any(|(_, cell)| Hints::of(cell.text).has(Hints::BALANCE));
    let mut last_stated = None;
    for index in 0..body.lines.len() {
        let line = &body.lines[index];
        if !line.is_open() || !line.has_figure {
            continue;
        }
        let is_unlike = body.is_thin(line);
        let is_at_an_end = ends.contains(&Some(index));
        let is_named = line.hints.has(Hints::BALANCE) && !line.hints.has(Hints::TOTAL);
        let has_side = line.hints.has_any(Hints::OPENING.and(Hints::CLOSING));
        let is_plainly_named = is_named
            && match line.hints.has(Hints::NOTHING_ELSE) {
                true => has_side || is_unlike,
                false => is_unlike && !body.is_dated(line) && (has_side || is_at_an_end),
            };
        if !body.has_amount(index) {
            let is_filled = |place: usize| body.amounts[place].get(index).is_some();
            let is_alone = body.balance.is_some_and(is_filled) && !body.addable().any(is_filled);
            if is_plainly_named || (is_alone && (is_unlike || is_at_an_end || is_named)) {
                body.lines[index].set(Role::Balance);
            }
            continue;
        }
        if !is_plainly_named {
            continue;
        }
        let figures = body.written(index);
        // What is brought forward from the page before is in the rows already.
        let is_carried = last_stated.as_ref() == Some(&figures);
        let is_first = ends[0] == Some(index) && !line.hints.has(Hints::CLOSING);
        let is_opening = (line.hints.has(Hints::OPENING) || is_first) && !is_carried;
        let is_last_word = is_at_an_end && (is_stated_above || last_stated.is_some());
        if is_opening {
            body.lines[index].doubt(Role::Balance);
        } else if is_carried || is_last_word || !body.is_full_record(line) || recurs(body, index) {
            body.lines[index].set(Role::Balance);
        } else if last_stated.is_some() {
            body.lines[index].doubt(Role::Balance);
        } else {
            // There is a shop called New Balance, so a total may yet count this line.
            continue;
        }
        last_stated = Some(figures);
    }
}

/// Whether the next line with figures is a balance with the same ones.
fn recurs(body: &Body, index: usize) -> bool {
    let has_figure = |next: &usize| body.lines[*next].has_figure && body.lines[*next].is_open();
    let next = (index + 1..body.lines.len()).find(has_figure);
    next.is_some_and(|next| {
        body.lines[next].hints.has(Hints::BALANCE) && body.written(next) == body.written(index)
    })
}
