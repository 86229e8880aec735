//! The copy of its workbook that a table keeps, as part of a snapshot.

use super::Stored;
use crate::mirror;
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

mirror! {
    struct Place for origin::Place {
        workbook: Shared,
        copy: u64,
        table_count: u32,
        rows: Vec<Range<u32>>,
        headers: Vec<(u32, String)>,
        corner: (u32, u32),
        replaces_zeros: bool,
        is_recalculated: bool,
    }

    struct Workbook for origin::Workbook {
        sheets: Vec<Sheet>,
        names: Vec<Name>,
        since_1904: bool,
        must_recalculate: bool,
        has_doubtful_results: bool,
    }

    struct Sheet for origin::workbook::Sheet {
        name: String,
        is_hidden: bool,
        height: u32,
        columns: Vec<SheetColumn>,
        tables: Vec<ExcelTable>,
        arrays: Vec<Array>,
        pivots: Vec<Area>,
        hidden_rows: Vec<Range<u32>>,
        hidden_columns: Vec<Range<u32>>,
        is_filtered: bool,
        has_only_zeros: bool,
        withheld: Vec<Withheld>,
        lent: Vec<Area>,
    }

    struct Name for origin::workbook::Name {
        name: String,
        sheet: Option<String>,
        formula: String,
    }

    struct ExcelTable for origin::workbook::ExcelTable {
        name: String,
        area: Area,
        header_rows: u32,
        totals_rows: u32,
        columns: Vec<String>,
    }

    struct Array for origin::workbook::Array {
        area: Area,
        is_dynamic: bool,
    }

    struct Withheld for origin::workbook::Withheld {
        area: Area,
        has_formulas: bool,
    }

    struct Area for origin::address::Area {
        rows: RangeInclusive<u32>,
        columns: RangeInclusive<u32>,
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredPlace(Place);

impl Stored<origin::Place> for StoredPlace {
    fn from_live(live: &origin::Place) -> Self {
        StoredPlace(Place::from_live(live))
    }

    fn into_live(self) -> origin::Place {
        self.0.into_live()
    }
}

#[derive(Serialize, Deserialize)]
struct Shared(Workbook);

impl Stored<Arc<origin::Workbook>> for Shared {
    fn from_live(live: &Arc<origin::Workbook>) -> Self {
        Shared(Workbook::from_live(live))
    }

    fn into_live(self) -> Arc<origin::Workbook> {
        Arc::new(self.0.into_live())
    }
}

/// Its number formats. Its cells are among the snapshot's parts.
#[derive(Serialize, Deserialize)]
struct SheetColumn(Vec<String>);

impl Stored<origin::workbook::SheetColumn> for SheetColumn {
    fn from_live(live: &origin::workbook::SheetColumn) -> Self {
        SheetColumn(live.formats.clone())
    }

    fn into_live(self) -> origin::workbook::SheetColumn {
        origin::workbook::SheetColumn {
            formats: self.0,
            ..Default::default()
        }
    }
}
