//! Lines that hold no amount: rules, headings, repeated headers and notes.

use super::body::{Body, Line};
use super::hints::Hints;
use crate::find::bounds::View;
use foldhash::{HashMap, HashSet};
use table::text::match_key;
use table::{Role, RowId};

/// A page of a printed report starts with at most this many lines before its header.
const MAX_PAGE_TOP_LINES: usize = 12;
const NOTE_OPENINGS: [&str; 14] = [
    "*",
    "# ",
    "note:",
    "notes:",
    "note ",
    "source",
    "generated ",
    "exported ",
    "printed ",
    "prepared ",
    "report ",
    "end of ",
    "page ",
    "©",
];

/// A line of dashes, stars or the like.
pub fn is_rule(view: &View, row: RowId) -> bool {
    let mut longest = 0;
    let is_drawn = |text: &str| text.chars().all(|c| "-=*_~—–─═+|:.` ".contains(c));
    let all_drawn = view.filled(row).all(|(_, cell)| {
        longest = longest.max(cell.text.trim().chars().count());
        is_drawn(cell.text)
    });
    all_drawn && longest >= 3
}

/// A line's words without its digits, by which `Page 2` is the same as `Page 1`.
pub fn wording(view: &View, row: RowId) -> String {
    let letters = view.filled(row).flat_map(|(_, cell)| cell.text.chars());
    letters
        .filter(|c| c.is_alphabetic())
        .flat_map(char::to_lowercase)
        .collect()
}

pub fn repeats(view: &View, row: RowId, original: RowId) -> bool {
    let text = |row, column: &u32| view.grid.cell(row, *column).text.trim();
    let is_same = |column: &u32| text(row, column).eq_ignore_ascii_case(text(original, column));
    view.columns.iter().all(is_same)
}

/// Marks rules, and what a printed report puts at the top of each page.
pub fn mark_furniture(body: &mut Body, header: &[RowId], titles: &[RowId]) {
    let view = body.view;
    let wordings: HashSet<String> = titles.iter().map(|row| wording(view, *row)).collect();
    let mut headers = Vec::new();
    for (index, line) in body.lines.iter_mut().enumerate() {
        if !line.is_open() || view.columns.len() < 2 {
            continue;
        }
        if header.iter().any(|own| repeats(view, line.row, *own)) {
            line.set(Role::Note);
            headers.push(index);
        } else if !line.has_figure && is_rule(view, line.row) {
            line.set(Role::Rule);
        }
    }
    for header in headers {
        for index in (header.saturating_sub(MAX_PAGE_TOP_LINES)..header).rev() {
            let line = &body.lines[index];
            let words = wording(view, line.row);
            let is_page_number = words == "page"
                || (line.hints == Hints::NONE && words.starts_with("page") && body.is_thin(line));
            let is_copy = || titles.iter().any(|title| repeats(view, line.row, *title));
            let has_amount = line.has_figure && body.is_ordinary(line) && !is_page_number;
            if body.is_full_record(line) || (has_amount && !is_copy()) {
                break;
            }
            // A record may share its words with a title, but not its cells too.
            let is_dated_amount = body.is_dated(line) && body.has_amount(index);
            let has_same_cells = |title: &RowId| {
                view.filled_columns(*title)
                    .eq(view.filled_columns(line.row))
            };
            let is_title = wordings.contains(&words)
                && (!line.shape.names_total || is_copy())
                && (!is_dated_amount || titles.iter().any(has_same_cells));
            if line.is_open() && !words.is_empty() && (is_title || is_page_number) {
                body.lines[index].set(Role::Note);
            }
        }
    }
}

impl Body<'_> {
    /// It has no figure, and too little else to be a record whose amount is missing.
    fn is_scant(&self, line: &Line) -> bool {
        let usual = self.usual.labels.count_ones();
        let kept = usual - self.lacking(line).count_ones();
        let is_dated = self.is_dated(line) && !line.shape.has_misfit;
        let is_short = self.view.fill(line.row) == 1 || (!is_dated && kept * 2 <= usual);
        line.is_open()
            && line.is_data()
            && !line.has_figure
            && is_short
            && self.view.columns.len() > 1
    }
}

pub fn mark_headings_and_notes(body: &mut Body) {
    mark_heads_of_groups(body);
    mark_notes_below(body);
    let scant: Vec<usize> = (0..body.lines.len())
        .filter(|index| body.is_scant(&body.lines[*index]))
        .collect();
    let records = body
        .data_lines()
        .filter(|index| body.lines[*index].has_figure)
        .count();
    // In a list where amounts are often left out, a name alone is a record.
    let others = body.data_lines().count() - scant.len();
    let is_strict = records > 1 && records * 10 >= others * 9;
    let opens_table = scant
        .first()
        .is_some_and(|first| body.data_lines().next() == Some(*first));
    let is_report = body
        .lines
        .iter()
        .any(|line| line.role.adds_up() || line.role == Role::Balance);
    for index in scant.iter().copied() {
        let line = &body.lines[index];
        let has_key = line.shape.labels & lowest_bit(body.usual.labels) != 0;
        let is_elsewhere = line.shape.labels & body.usual.labels == 0;
        let is_wordy = body
            .view
            .filled(line.row)
            .any(|(_, cell)| cell.text.trim().contains(' '));
        let is_pattern = opens_table && scant.len() > 1;
        let is_followed = body
            .lines
            .get(index + 1)
            .is_some_and(|next| !next.is_after_gap);
        let heading_or_note = match is_followed {
            true => Role::Heading,
            false => Role::Note,
        };
        let continued = continued_line(body, index).filter(|_| !is_pattern && !is_elsewhere);
        if line.shape.has_misfit && (body.has_dates() || is_wordy || is_pattern || is_report) {
            body.lines[index].set(heading_or_note);
        } else if !is_strict || line.shape.has_misfit {
            continue;
        } else if !has_key && body.has_dates() && continued.is_some() {
            body.lines[index].set(Role::Note);
            body.lines[index].continues = continued;
        } else if !has_key && (body.has_dates() || is_pattern || is_report) {
            body.lines[index].set(heading_or_note);
        } else if is_followed && (is_pattern || (opens_table && is_report)) {
            let is_sure = body.usual.labels.count_ones() > 1 || line.is_after_gap || is_report;
            body.lines[index].role = Role::Heading;
            body.lines[index].in_doubt = !is_sure;
        } else if is_followed && line.is_after_gap {
            body.lines[index].doubt(Role::Heading);
        }
    }
}

fn lowest_bit(mask: u64) -> u64 {
    mask & mask.wrapping_neg()
}

/// The record just above a line, or above the notes just above it.
fn continued_line(body: &Body, index: usize) -> Option<usize> {
    let above = index
        .checked_sub(1)
        .filter(|_| !body.lines[index].is_after_gap)?;
    let line = &body.lines[above];
    line.continues
        .or((line.is_data() && line.has_figure).then_some(above))
}

/// A group that has a subtotal may have a heading. Any more such lines are records with no amount.
fn mark_heads_of_groups(body: &mut Body) {
    let mut depths = HashMap::<usize, usize>::default();
    for (index, line) in body
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.in_doubt)
    {
        if let Some(run) = line.run.as_ref().filter(|run| run.lines.end <= index) {
            *depths.entry(run.lines.start).or_default() += 1;
        }
    }
    let is_grouped = depths.values().sum::<usize>() > 1;
    for (start, depth) in depths.into_iter().filter(|_| is_grouped) {
        let is_before_group = |index: &usize| {
            let line = &body.lines[*index];
            !line.has_figure || line.role == Role::Balance
        };
        let mut above: Vec<usize> = (0..start).rev().take_while(is_before_group).collect();
        above.retain(|index| body.is_scant(&body.lines[*index]));
        for index in above.into_iter().rev().take(depth) {
            body.lines[index].set(Role::Heading);
        }
    }
}

fn mark_notes_below(body: &mut Body) {
    let view = body.view;
    let tail = body.tail_start();
    let is_wide = body.usual.labels.count_ones() as usize + body.amounts.len() > 2;
    let mut is_set_apart = false;
    for index in last_of_a_list(body).unwrap_or(tail).min(tail)..body.lines.len() {
        let line = &body.lines[index];
        let follows_summary = index > 0 && !body.lines[index - 1].is_data() && index > tail;
        is_set_apart |= line.is_after_gap || follows_summary;
        let Some((column, first)) = view.filled(line.row).next() else {
            continue;
        };
        if !line.is_open() || line.has_figure || view.columns.len() < 2 {
            continue;
        }
        let text = match_key(first.text);
        let opens_like_note = NOTE_OPENINGS
            .iter()
            .any(|opening| text.starts_with(opening));
        let is_note = match view.fill(line.row) {
            _ if line.shape.has_misfit
                && (is_set_apart || text.contains(' '))
                && !body.is_dated(line) =>
            {
                is_set_apart || body.is_scant(line)
            }
            1 if opens_like_note && column == view.columns[0] => true,
            1 if line.hints.is_just(Hints::TOTAL) || line.hints.counts_rows() => true,
            1 => is_set_apart && (is_wide || follows_summary || text.contains(' ')),
            2 if text.ends_with(':') => is_set_apart || is_wide,
            _ => is_set_apart && follows_summary && body.is_thin(line),
        };
        if is_note {
            body.lines[index].set(Role::Note);
        }
    }
}

/// In a table of text, `Printed: today` is as whole as a record, so the last lines are looked at.
fn last_of_a_list(body: &Body) -> Option<usize> {
    let is_label = |line: &Line| {
        let first = body.view.filled(line.row).next();
        first.is_some_and(|(_, cell)| cell.text.trim_end().ends_with(':'))
    };
    body.lines
        .iter()
        .rposition(|line| !is_label(line))
        .map(|last| last + 1)
}
