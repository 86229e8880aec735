//! A table's snapshot, version 4. Version 3 lacked the fields that have a default here.

use super::workbook::StoredPlace;
use super::{Stored, format_of, parse, snapshot_v1, snapshot_v2, to_json};
use crate::{Digest, LedgerError, mirror};
use origin::ReadOptions;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;
use table::Tag;

const FORMAT: u32 = 4;

mirror! {
    struct Snapshot for crate::Snapshot {
        outline: Outline,
        parts: Vec<Digest>,
    }

    enum NameSource for table::NameSource {
        Given,
        FirstRow,
        Heading,
        Cells,
        Label,
    }

    enum Reading for table::Reading {
        Text,
        Number(style: NumberStyle),
        Date(style: DateStyle),
        Time,
        Duration,
        Bool,
    }

    struct NumberStyle for table::reading::NumberStyle {
        decimal_comma: bool,
        thousands: Option<char>,
        places: u32,
        prefix: String,
        suffix: String,
        negative: Negative,
    }

    enum Negative for table::reading::number::Negative {
        Minus,
        Brackets,
        TrailingMinus,
        Credit,
        Debit,
    }

    struct DateStyle for table::reading::DateStyle {
        order: Order,
        pattern: String,
        time_mark: Option<char>,
        seconds: bool,
        #[serde(default)]
        language: String,
        #[serde(default)]
        years_ahead: bool,
    }

    struct Roles for table::roles::Roles {
        rows: Vec<RowRole>,
        disputes: Vec<Dispute>,
    }

    struct RowRole for table::roles::RowRole {
        row: u32,
        role: Role,
        in_doubt: bool,
        about: Range<u32>,
        terms: Vec<Term>,
        sums: Vec<u32>,
    }

    struct Term for table::roles::Term {
        row: u32,
        is_less: bool,
    }

    enum Role for table::Role {
        Data,
        Heading,
        Subtotal,
        Total,
        Balance,
        Rule,
        Note,
    }

    struct Dispute for table::roles::Dispute {
        claim: Claim,
        line: u32,
        column: Option<u32>,
        difference: String,
    }

    enum Claim for table::roles::Claim {
        Total,
        Count,
        ClosingBalance,
        RunningBalance,
    }

    enum Order for table::reading::date::Order {
        DayFirst,
        MonthFirst,
        YearFirst,
    }

    struct Formulas for table::formula::Formulas {
        example: String,
        columns: BTreeSet<u32>,
        sheets: BTreeSet<String>,
        reads_other_rows: bool,
        reads_anything: bool,
        unusable: Option<Unusable>,
        #[serde(default)]
        is_ours: bool,
        #[serde(default)]
        has_total: bool,
    }

    enum Unusable for table::formula::Unusable {
        Missing,
        Stale,
        NeedsExcel,
        Zeros,
    }

    struct Dialect for origin::Dialect {
        encoding: String,
        byte_order_mark: bool,
        preamble: String,
        separator: char,
        quote: Option<char>,
        line_end: String,
        ends_with_line_end: bool,
    }

    struct Surround for origin::Surround {
        above: Vec<Line>,
        header: Line,
        beside: Vec<Line>,
        below: Vec<Line>,
        rows: Range<u32>,
        columns: Range<u32>,
        width: u32,
        headerless: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        room: Option<Room>,
    }

    struct Room for origin::Room {
        columns: Range<u32>,
        rows: Range<u32>,
        tears_rows: bool,
        tears_columns: bool,
    }

    struct Line for origin::Line {
        row: u32,
        cells: Vec<OutsideCell>,
        verbatim: String,
        alone: bool,
        note_on: Option<u32>,
        #[serde(default)]
        file_row: Option<u32>,
    }

    struct OutsideCell for origin::OutsideCell {
        column: u32,
        text: String,
        tag: Tag,
        format: Option<String>,
        total_of: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        formula: Option<String>,
    }
}

#[derive(Serialize, Deserialize)]
struct Outline {
    columns: Vec<(Column, Vec<usize>)>,
    verbatim: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    formula_texts: Vec<(u32, Vec<usize>, Vec<usize>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    workbook_cells: Vec<Vec<usize>>,
    rows: usize,
    roles: Roles,
    next_row: u32,
    next_column: u32,
    generation: u32,
    origin: Origin,
}

#[derive(Serialize, Deserialize)]
struct Column {
    id: u32,
    name: String,
    header: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subheader: Option<String>,
    name_source: NameSource,
    reading: Reading,
    #[serde(rename = "rival")]
    alternative: Option<Reading>,
    reading_chosen: bool,
    formats: Vec<String>,
    usual_tag: Option<Tag>,
    formulas: Option<Formulas>,
}

#[derive(Serialize, Deserialize)]
struct Origin {
    file: String,
    sha256: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    link: Option<String>,
    sheet: Option<String>,
    options: ReadOptions,
    dialect: Option<Dialect>,
    surround: Surround,
    derived: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place: Option<StoredPlace>,
}

impl Stored<table::Column> for Column {
    fn from_live(live: &table::Column) -> Self {
        Column {
            id: live.id,
            name: live.name.clone(),
            header: live.header.clone(),
            subheader: live.subheader.clone(),
            name_source: Stored::from_live(&live.name_source),
            reading: Stored::from_live(&live.reading),
            alternative: Stored::from_live(&live.alternative),
            reading_chosen: live.reading_chosen,
            formats: live.formats.clone(),
            usual_tag: live.usual_tag,
            formulas: Stored::from_live(&live.formulas),
        }
    }

    fn into_live(self) -> table::Column {
        table::Column {
            id: self.id,
            name: self.name,
            header: self.header,
            subheader: self.subheader,
            name_source: self.name_source.into_live(),
            reading: self.reading.into_live(),
            alternative: self.alternative.into_live(),
            reading_chosen: self.reading_chosen,
            formats: self.formats,
            usual_tag: self.usual_tag,
            formulas: self.formulas.into_live(),
            formula_texts: Default::default(),
            cells: table::Cells::default(),
        }
    }
}

impl Stored<origin::Outline> for Outline {
    fn from_live(live: &origin::Outline) -> Self {
        let origin = Origin {
            file: live.origin.file.clone(),
            sha256: live.origin.sha256.clone(),
            link: live.origin.link.clone(),
            sheet: live.origin.sheet.clone(),
            options: live.origin.options.clone(),
            dialect: Stored::from_live(&live.origin.dialect),
            surround: Stored::from_live(&live.origin.surround),
            derived: live.origin.derived,
            place: Stored::from_live(&live.origin.place),
        };
        Outline {
            columns: live
                .columns
                .iter()
                .map(|(column, chunks)| (Column::from_live(column), chunks.clone()))
                .collect(),
            verbatim: live.verbatim.clone(),
            formula_texts: live.formula_texts.clone(),
            workbook_cells: live.workbook_cells.clone(),
            rows: live.rows,
            roles: Stored::from_live(&live.roles),
            next_row: live.next_row,
            next_column: live.next_column,
            generation: live.generation,
            origin,
        }
    }

    fn into_live(self) -> origin::Outline {
        let origin = origin::Origin {
            file: self.origin.file,
            sha256: self.origin.sha256,
            link: self.origin.link,
            sheet: self.origin.sheet,
            options: self.origin.options,
            dialect: self.origin.dialect.into_live(),
            surround: self.origin.surround.into_live(),
            verbatim: table::Cells::default(),
            derived: self.origin.derived,
            place: self.origin.place.into_live(),
        };
        origin::Outline {
            columns: self
                .columns
                .into_iter()
                .map(|(column, chunks)| (column.into_live(), chunks))
                .collect(),
            verbatim: self.verbatim,
            formula_texts: self.formula_texts,
            workbook_cells: self.workbook_cells,
            rows: self.rows,
            roles: self.roles.into_live(),
            next_row: self.next_row,
            next_column: self.next_column,
            generation: self.generation,
            origin,
        }
    }
}

impl crate::Snapshot {
    pub(crate) fn to_json(&self) -> String {
        to_json(FORMAT, Snapshot::from_live(self))
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<crate::Snapshot, LedgerError> {
        let format = format_of(bytes, FORMAT)?;
        let mut snapshot: Snapshot = match format {
            1 => parse(&snapshot_v2::migrate(&snapshot_v1::migrate(bytes)?)?)?,
            2 => parse(&snapshot_v2::migrate(bytes)?)?,
            _ => parse(bytes)?,
        };
        // Until version 4, a formula that read a total above its table was not known to.
        let columns = snapshot.outline.columns.iter_mut().filter(|_| format < 4);
        for formulas in columns.filter_map(|(column, _)| column.formulas.as_mut()) {
            formulas.reads_other_rows |= formulas.example.contains('$');
        }
        Ok(snapshot.into_live())
    }
}
