//! Lines with figures that are unlike the records, and that no arithmetic has explained.

use super::amounts::{ONE, Units};
use super::balances;
use super::body::{Body, Line, Shape};
use super::hints::Hints;
use foldhash::HashSet;
use table::Role;

/// More rows than this after a grand total are data that it leaves out.
const MAX_LINES_AFTER_TOTAL: usize = 8;
const MAX_CHANCE_FIGURE: Units = 30 * ONE;

impl Body<'_> {
    /// A line that ends the search for what stands below the table.
    fn is_plain_record(&self, line: &Line) -> bool {
        let is_summary = line.hints.names_summary() && line.hints.has(Hints::NOTHING_ELSE);
        let has_particulars = self.is_dated(line) && !line.shape.has_misfit;
        let is_whole =
            !self.is_thin(line) && (line.has_figure || self.usual.labels.count_ones() > 1);
        line.is_data()
            && (line.is_settled
                || (!is_summary && !line.shape.names_total && (has_particulars || is_whole)))
    }

    /// The first line after the last record.
    pub fn tail_start(&self) -> usize {
        let last = self
            .lines
            .iter()
            .rposition(|line| self.is_plain_record(line));
        last.map_or(self.lines.len(), |last| last + 1)
    }

    /// Whether a total adds up every row of data.
    pub fn covers_all(&self, line: &Line, data: &[usize]) -> bool {
        let ends = data.first().zip(data.last());
        let run = line.run.as_ref().zip(ends);
        run.is_some_and(|(run, (first, last))| {
            run.lines.contains(first) && run.lines.contains(last)
        })
    }

    pub fn lines_with_amounts(&self) -> Vec<usize> {
        self.data_lines()
            .filter(|index| self.has_amount(*index))
            .collect()
    }
}

struct Context {
    tail: usize,
    /// The particulars that hardly any record lacks.
    essential: u64,
    has_sure_total: bool,
    /// What a figure below the table could be: each column's sum, its ins, its outs and so on.
    sums: Vec<Units>,
    /// For each of `amounts`, the sum of the records.
    column_sums: Vec<Units>,
    has_grand_total: bool,
}

impl Context {
    fn of(body: &Body, total_shapes: &HashSet<Shape>) -> Context {
        let tail = body.tail_start();
        let records: Vec<usize> = body
            .data_lines()
            .filter(|index| *index < tail && body.lines[*index].has_figure)
            .collect();
        // Subtotals that did not add up would make it look usual to have no date.
        let mut shapes: Vec<Shape> = records
            .iter()
            .map(|index| body.lines[*index].shape)
            .collect();
        shapes.retain(|shape| !total_shapes.contains(shape));
        let is_essential = |bit: &u64| {
            let lacks = |shape: &&Shape| shape.labels & bit == 0;
            shapes.iter().skip(1).filter(lacks).count() * 20 <= shapes.len()
        };
        let bits = (0..body.labels.len()).map(|place| 1 << place);
        let mut sure_lines = body.lines.iter().filter(|line| !line.in_doubt);
        let with_amounts: Vec<usize> = records
            .iter()
            .copied()
            .filter(|index| body.has_amount(*index))
            .collect();
        Context {
            tail,
            essential: bits.filter(is_essential).sum(),
            has_sure_total: body.has_sure_total(),
            sums: super::claims::possible_sums(body, &records),
            column_sums: Vec::from_iter(
                body.amounts
                    .iter()
                    .map(|own| own.sum(records.iter().copied())),
            ),
            has_grand_total: sure_lines.any(|line| body.covers_all(line, &with_amounts)),
        }
    }
}

pub fn judge(body: &mut Body, total_shapes: &HashSet<Shape>) {
    let context = Context::of(body, total_shapes);
    let first = body
        .data_lines()
        .find(|index| body.lines[*index].has_figure);
    let mut is_set_apart = false;
    for index in 0..body.lines.len() {
        let line = &body.lines[index];
        let is_in_tail = index >= context.tail;
        is_set_apart |= is_in_tail && (line.is_after_gap || (!line.is_data() && !line.in_doubt));
        if !line.is_open() || !line.is_data() || !line.has_figure {
            continue;
        }
        let verdict = if is_in_tail && !line.is_counted {
            judge_below(body, index, &context, is_set_apart)
        } else if Some(index) == first && is_stranger(body, line, &context) && body.has_dates() {
            Some((Role::Balance, body.has_amount(index)))
        } else if line.is_counted {
            may_stand_in(body, index, total_shapes).then_some((Role::Subtotal, true))
        } else {
            judge_among(body, index, &context, total_shapes)
        };
        if let Some((role, in_doubt)) = verdict {
            body.lines[index].role = role;
            body.lines[index].in_doubt = in_doubt;
            is_set_apart |= is_in_tail && !in_doubt;
        }
    }
    judge_after_grand_total(body);
    keep_balances_as_stated(body);
}

/// A total can come right by counting a subtotal in place of rows that do not add up to it.
fn may_stand_in(body: &Body, index: usize, total_shapes: &HashSet<Shape>) -> bool {
    let line = &body.lines[index];
    let is_left_out = |other: usize| body.lines.get(other).is_some_and(Line::is_free);
    let has_rows_left_out = is_left_out(index.wrapping_sub(1)) || is_left_out(index + 1);
    let is_like_totals = total_shapes.contains(&line.shape);
    match line.shape.names_total {
        _ if body.is_dated(line) => false,
        true => body.is_thin(line) && (has_rows_left_out || (is_like_totals && body.has_dates())),
        false => is_like_totals,
    }
}

/// It has no date, and lacks something that the records all have.
fn is_stranger(body: &Body, line: &Line, context: &Context) -> bool {
    // `Pending` in place of a date leaves a record what it is.
    let ignored = if line.shape.has_misfit { body.dates } else { 0 };
    let lacking = body.lacking(line) & context.essential & !ignored;
    !body.is_dated(line)
        && (lacking != 0 || (line.shape.has_misfit && body.usual.labels & !body.dates == 0))
}

/// Whether its words and shape say that it is a total, whatever its figures.
fn is_called_total(body: &Body, line: &Line) -> bool {
    match line.hints.is_just(Hints::TOTAL) {
        true => body.is_thin(line) || !body.has_several_texts(line),
        false => line.hints.has(Hints::TOTAL) && body.is_thin(line) && !body.is_dated(line),
    }
}

/// Its role, and whether that is in doubt.
type Verdict = Option<(Role, bool)>;

fn judge_among(
    body: &Body,
    index: usize,
    context: &Context,
    total_shapes: &HashSet<Shape>,
) -> Verdict {
    let line = &body.lines[index];
    let is_in_doubt = !body.view.grid.leaves_out_rows();
    let is_dated_record = body.is_dated(line) && !body.is_thin(line);
    if line.has_sum_formula {
        Some((Role::Subtotal, false))
    } else if total_shapes.contains(&line.shape)
        || (is_called_total(body, line) && !is_dated_record)
    {
        Some((Role::Subtotal, is_in_doubt))
    } else if balances::is_named_like_one(line) && body.has_amount(index) {
        Some((Role::Balance, true))
    } else if line.shape.has_misfit && is_stranger(body, line, context) {
        Some((Role::Note, true))
    } else {
        let is_statistic = line.hints.is_just(Hints::STATISTIC) && body.is_thin(line);
        is_statistic.then_some((Role::Total, false))
    }
}

fn judge_below(body: &Body, index: usize, context: &Context, is_set_apart: bool) -> Verdict {
    let line = &body.lines[index];
    let is_stranger = is_stranger(body, line, context);
    let is_stated_sum = body.amounts.iter().any(|amounts| {
        let figure = amounts.or_zero(index).abs();
        // A small whole number may well equal the count of rows.
        let is_telling = is_set_apart || figure > MAX_CHANCE_FIGURE || line.shape.names_total;
        figure != 0
            && is_telling
            && context
                .sums
                .iter()
                .any(|sum| amounts.agrees(figure, sum.wrapping_abs(), context.tail))
    });
    let could_be_record = body.is_full_record(line) && !is_set_apart;
    let is_other_summary = line.hints.is_just(Hints::STATISTIC) || line.hints.counts_rows();
    let has_other_name =
        line.shape.names_total && !body.is_full_record(line) && context.has_sure_total;
    if line.has_sum_formula {
        Some((Role::Total, false))
    } else if is_other_summary && !could_be_record {
        Some((Role::Note, !is_set_apart && !is_stranger))
    } else if is_called_total(body, line) || has_other_name {
        let is_explained =
            is_stated_sum || context.has_grand_total || body.view.grid.leaves_out_rows();
        // Where it cannot be a record, the difference is asked about instead.
        let is_plain = line.hints.is_just(Hints::TOTAL) && body.is_bare(line);
        Some((
            Role::Total,
            !is_explained && !is_plain && body.has_amount(index),
        ))
    } else if is_stranger && line.hints.has(Hints::BALANCE) {
        Some((Role::Balance, false))
    } else if balances::is_named_like_one(line) {
        Some((Role::Balance, body.has_amount(index)))
    } else if is_stranger && is_stated_sum && context.tail > 2 {
        Some((Role::Total, false))
    } else if is_stranger && (is_set_apart || line.shape.has_misfit) {
        // A gap alone may be no more than a slip before the last record.
        let has_only_gap =
            line.is_after_gap && index == context.tail && index + 1 == body.lines.len();
        let could_be_data = !is_set_apart || (has_only_gap && !line.shape.has_misfit);
        Some((Role::Note, could_be_data && body.has_amount(index)))
    } else {
        let is_large = body.written(index).iter().any(|(place, figure)| {
            figure.unsigned_abs() > context.column_sums[*place].unsigned_abs() / 2
        });
        let is_unlike = is_stranger && (body.has_dates() || line.shape.labels == 0);
        let is_odd_one = is_unlike && context.tail > 2 && (is_large || context.has_sure_total);
        is_odd_one.then_some((Role::Total, body.has_amount(index)))
    }
}

/// In a table of labels and figures, `Target` under the total looks like any other row.
fn judge_after_grand_total(body: &mut Body) {
    let Some(total) = body.lines.iter().rposition(|line| line.run.is_some()) else {
        return;
    };
    let own = &body.lines[total];
    let is_grand = own
        .run
        .as_ref()
        .is_some_and(|run| run.is_from_the_end && run.lines.end <= total);
    let after: Vec<usize> = (total + 1..body.lines.len())
        .filter(|index| body.lines[*index].has_figure)
        .collect();
    let is_record = |index: &usize| {
        let line = &body.lines[*index];
        line.is_settled || (body.is_full_record(line) && line.shape.missing_figures == 0)
    };
    if !is_grand || after.iter().any(is_record) || after.len() > MAX_LINES_AFTER_TOTAL {
        return;
    }
    let has_summary = after.iter().any(|index| !body.lines[*index].is_open());
    let is_sure = has_summary && !own.in_doubt;
    for index in (total + 1..body.lines.len()).filter(|_| is_sure) {
        let line = &body.lines[index];
        if line.is_open() && !line.has_figure && !body.is_dated(line) {
            body.lines[index].set(Role::Note);
        }
    }
    for index in after {
        let line = &mut body.lines[index];
        if line.is_open() {
            line.role = Role::Note;
            line.in_doubt = !is_sure;
        }
    }
}

/// What adds up an opening balance and the rows after it is a closing balance.
fn keep_balances_as_stated(body: &mut Body) {
    for index in 0..body.lines.len() {
        let first = body.lines[index].run.as_ref().map(|run| run.lines.start);
        if first.is_some_and(|first| body.lines[first].role == Role::Balance) {
            body.lines[index].role = Role::Balance;
            body.lines[index].run = None;
        }
    }
}
