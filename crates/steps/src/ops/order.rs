//! The order of a column's values.

use std::sync::Arc;
use table::reading::date::zone_offset;
use table::reading::number::to_float;
use table::{Column, Reading, Rows, Table, Value, text};

/// Each row id's place among the column's different values, and how many places there are. Cells
/// that do not fit come after those that do, and blanks last, in either direction.
pub fn ranks(column: &Column, rows: &Rows, descending: bool) -> (Vec<u32>, usize) {
    let mut keys = String::new();
    let mut spans = Vec::new();
    let mut cells = Vec::new();
    // Most comparisons are settled by a number made from the start of the value.
    let mut entries: Vec<(u64, u64, u32)> = Vec::new();
    let mut ranks = column.cells.map(rows, |cell| {
        let start = keys.len();
        let (class, prefix): (u128, u128) = match column.reading.value(cell) {
            _ if cell.is_blank() => (2, 0),
            Value::Text(own) => {
                text::push_sort_key(own, &mut keys);
                let mut bytes = [0; 16];
                for (slot, byte) in bytes[1..].iter_mut().zip(&keys.as_bytes()[start..]) {
                    *slot = *byte;
                }
                (1, u128::from_be_bytes(bytes))
            }
            Value::Number(number) => {
                let bits = (to_float(number) + 0.0).to_bits();
                (
                    0,
                    u128::from(if bits >> 63 == 1 {
                        !bits
                    } else {
                        bits | 1 << 63
                    }) << 56,
                )
            }
            Value::Date(moment) => {
                let written = moment.duration_since(jiff::civil::DateTime::MIN);
                let instant = written - zone_offset(cell.text).unwrap_or_default();
                (0, (instant.as_millis() as u128) << 56)
            }
            Value::Span(length) => (0, u128::from(length.cast_unsigned() ^ 1 << 63) << 56),
            Value::Bool(truth) => (0, truth.into()),
            Value::Blank => (2, 0),
        };
        let key = class << 120
            | if descending {
                !prefix << 8 >> 8
            } else {
                prefix
            };
        entries.push(((key >> 64) as u64, key as u64, cells.len() as u32));
        spans.push((start as u32, keys.len() as u32));
        cells.push(cell);
        cells.len() as u32 - 1
    });
    entries.sort_unstable_by_key(|entry| (entry.0, entry.1));
    let key = |entry: &(u64, u64, u32)| {
        &keys[spans[entry.2 as usize].0 as usize..spans[entry.2 as usize].1 as usize]
    };
    let mut places = vec![0; cells.len().max(1)];
    let mut count = 0;
    for tied in entries.chunk_by_mut(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let long = tied.len() > 1
            && tied
                .iter()
                .any(|entry| key(entry).len() > 15 || cells[entry.2 as usize].text.len() > 15);
        let exactly = |a: &(u64, u64, u32), b: &(u64, u64, u32)| {
            let value =
                |entry: &(u64, u64, u32)| column.reading.value(cells[entry.2 as usize]).detached();
            let order = key(a).cmp(key(b)).then_with(|| value(a).cmp(&value(b)));
            if descending { order.reverse() } else { order }
        };
        if long {
            tied.sort_unstable_by(exactly);
        }
        for equal in tied.chunk_by(|a, b| !long || exactly(a, b).is_eq()) {
            for entry in equal.iter() {
                places[entry.2 as usize] = count as u32;
            }
            count += 1;
        }
    }
    for entry in ranks.iter_mut() {
        *entry = places[*entry as usize];
    }
    (ranks, count)
}

/// Sorts a summary by its first column, if that holds dates, or months or quarters as the `period`
/// step writes them.
pub fn by_time(summary: &mut Table) {
    let Some(first) = summary
        .columns
        .first()
        .filter(|first| first.alternative.is_none())
    else {
        return;
    };
    let is_period = |row: &u32| {
        let text = first.cells.get(*row).text;
        matches!(
            text.as_bytes(),
            [] | [
                b'1' | b'2',
                b'0'..=b'9',
                b'0'..=b'9',
                b'0'..=b'9',
                b'-',
                b'0' | b'1' | b'Q',
                b'0'..=b'9'
            ]
        )
    };
    if matches!(first.reading, Reading::Date(_)) || summary.rows.iter().all(is_period) {
        let (ranks, count) = ranks(first, &summary.rows, false);
        summary.rows = Arc::new(bucket(&summary.rows, &ranks, count).0.into());
    }
}

/// Orders rows by their codes, keeping the order of equals. Also gives where each code's rows
/// start, and the end.
pub fn bucket(rows: &[u32], codes: &[u32], count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0u32; count + 2];
    for row in rows.iter() {
        starts[codes[*row as usize] as usize + 2] += 1;
    }
    for index in 2..starts.len() {
        starts[index] += starts[index - 1];
    }
    let mut sorted = vec![0; rows.len()];
    for row in rows {
        let next = &mut starts[codes[*row as usize] as usize + 1];
        sorted[*next as usize] = *row;
        *next += 1;
    }
    starts.pop();
    (sorted, starts)
}
