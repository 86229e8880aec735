//! Whether a header that comes again starts another table, or another page of the same.

use super::blocks::{Block, SAMPLE_RECORDS, is_record, lead_in};
use crate::Progress;
use crate::find::bounds::View;
use crate::find::roles::{self, Lines, is_rule, repeats, wording};
use origin::ReadOptions;
use table::RowId;

/// Whether a header that comes again starts another table, and not another page or section.
fn is_another_table(view: &View, rows: &[RowId], first: &Block, again: &Block) -> bool {
    let titles = |block: &Block, start: usize| -> Vec<String> {
        let words = rows[start..block.header]
            .iter()
            .map(|row| wording(view, *row));
        words.filter(|words| !words.is_empty()).collect()
    };
    let Some(start) = lead_in(view, rows, again.header) else {
        return false;
    };
    let earlier = titles(first, first.header.saturating_sub(SAMPLE_RECORDS));
    let own = titles(again, start);
    let is_title = |words: &String| !words.starts_with("page") && !words.contains("continued");
    // In a report in groups, a heading may fall just before the top of a page.
    let is_heading = |pair: &[RowId]| {
        view.fill(pair[0]) == 1 && !is_rule(view, pair[0]) && is_record(view, pair[1])
    };
    let between = rows.get(first.records.start..start).unwrap_or_default();
    !between.windows(2).any(is_heading)
        && !earlier.is_empty()
        && own.iter().any(is_title)
        && !own.iter().any(|words| earlier.contains(words))
}

/// Whether a total or a running balance runs through sections that have the same header.
fn is_one_report(view: &View, rows: &[RowId], sections: &[Block], progress: Progress) -> bool {
    let first = &sections[0];
    let last = &sections[sections.len() - 1];
    let lines = Lines {
        titles: &rows[..first.header],
        header: &rows[first.header..=first.header],
        body: &rows[first.records.start..last.records.end],
        still_working: &|| progress(0.0),
    };
    let roles = roles::infer(view, &lines, &ReadOptions::default()).roles;
    let crosses = |own: &table::roles::RowRole| {
        !own.in_doubt && own.about.contains(&rows[sections[1].header])
    };
    roles.rows.iter().any(crosses)
}

/// Joins the pages and sections of one table.
pub fn join_sections(
    view: &View,
    rows: &[RowId],
    blocks: Vec<Block>,
    progress: Progress,
) -> Vec<Block> {
    let mut joined = Vec::new();
    let is_same = |one: &Block, next: &Block| repeats(view, rows[next.header], rows[one.header]);
    for sections in blocks.chunk_by(is_same) {
        let first = &sections[0];
        let are_tables = (2..=3).contains(&sections.len())
            && sections[1..]
                .iter()
                .all(|again| is_another_table(view, rows, first, again))
            && !is_one_report(view, rows, sections, progress);
        for own in sections.chunks(if are_tables { 1 } else { sections.len() }) {
            joined.push(Block {
                header: own[0].header,
                records: own[0].records.start..own[own.len() - 1].records.end,
            });
        }
    }
    joined
}
