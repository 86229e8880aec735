//! The table alone, as comma-separated UTF-8, for reading beside its exact form or inside a script.

use super::write::Writer;
use crate::layout::Layout;
use origin::Dialect;
use std::sync::LazyLock;
use table::{Cell, Kind, Table};

const PIECE_BYTES: usize = 1 << 20;

static DIALECT: LazyLock<Dialect> = LazyLock::new(|| Dialect {
    byte_order_mark: false,
    line_end: "\n".into(),
    ..Dialect::default()
});

/// It comes in pieces, because the whole may not fit in memory.
pub fn plain_csv(table: &Table) -> impl Iterator<Item = String> {
    let layout = Layout::new(table, false, &mut Vec::new());
    let width = table.columns.len();
    let mut writer = Writer::new(&DIALECT, false);
    let mut cells: Vec<Cell> = layout.header().collect();
    if layout.has_header() {
        writer.line(&cells, "", width);
    }
    let mut rows = table.rows.iter();
    std::iter::from_fn(move || {
        while writer.out.len() < PIECE_BYTES
            && let Some(row) = rows.next()
        {
            cells.clear();
            cells.extend(table.columns.iter().map(|column| column.cells.get(*row)));
            // A line with nothing on it would read as no row.
            if let [only @ Cell { text: "", .. }] = &mut cells[..] {
                *only = Cell::of(Kind::Quoted, "");
            }
            writer.line(&cells, "", width);
        }
        Some(std::mem::take(&mut writer.out)).filter(|piece| !piece.is_empty())
    })
}
