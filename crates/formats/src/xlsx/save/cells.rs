//! Writes a value as a cell. Text goes inline, so it can never be taken for a formula.

use super::SaveError;
use super::styles::Styles;
use origin::push_cell_name;
use std::fmt::Write;
use table::{Cell, Column, Kind};
use workbook::DAYS_TO_1904;
use workbook::typed::{Look, Typed, settled, typed};

const EXCEL_ERRORS: [&str; 7] = [
    "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A",
];

pub struct CellWriter<'a> {
    pub prefix: String,
    pub since_1904: bool,
    pub styles: &'a mut Styles,
}

/// Escapes what XML cannot hold, and what would read as such an escape.
pub fn push_text(text: &str, out: &mut String) {
    for (at, c) in text.char_indices() {
        let looks_escaped = || {
            text.as_bytes().get(at + 1..at + 7).is_some_and(|next| {
                next[0] == b'x' && next[1..5].iter().all(u8::is_ascii_hexdigit) && next[5] == b'_'
            })
        };
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '_' if looks_escaped() => out.push_str("_x005F_"),
            '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => {
                _ = write!(out, "_x{:04X}_", c as u32)
            }
            c => out.push(c),
        }
    }
}

impl CellWriter<'_> {
    pub fn open(&self, (row, column): (u32, u32), out: &mut String) {
        out.extend(["<", &self.prefix, "c r=\""]);
        push_cell_name(row, column, out);
        out.push('"');
    }

    /// `style` is the cell's own, or a neighbour's. `reformat` says that the cell's number format
    /// was changed on purpose.
    pub fn write(
        &mut self,
        place: (u32, u32),
        mut style: u32,
        cell: Cell,
        column: &Column,
        reformat: bool,
        out: &mut String,
    ) -> Result<(), SaveError> {
        let mut value = typed(cell, settled(column));
        if let Typed::Number(number, look) = &mut value {
            let is_date = cell.tag.kind() == Kind::Date || matches!(look, Look::Date { .. });
            let is_plain = !is_date
                && cell.tag.kind() != Kind::Span
                && matches!(look, Look::General | Look::Places(_) | Look::Own(_));
            let own = self.styles.format(style);
            let is_percent =
                matches!(&column.reading, table::Reading::Number(style) if style.unit() == "%");
            if reformat
                || matches!(look, Look::Own(_))
                || !(is_plain && !is_percent && own.is_plain_number())
            {
                style = self.styles.with_format(
                    style,
                    look.code(column)
                        .or(Look::by_kind(cell).code(column))
                        .as_deref(),
                )?;
            }
            *number -= if is_date && self.since_1904 {
                DAYS_TO_1904
            } else {
                0.0
            };
            value = if is_date && *number < 0.0 {
                Typed::Text(cell.text)
            } else {
                value
            };
        }
        // A formula that is to come here would be shown as its text.
        if cell.tag.is_formula() && self.styles.format(style).is_text {
            style = self.styles.with_format(style, None)?;
        }
        if value == Typed::Blank && style == 0 {
            return Ok(());
        }
        self.open(place, out);
        if style != 0 {
            let _ = write!(out, " s=\"{style}\"");
        }
        let p = &self.prefix;
        let _ = match value {
            Typed::Blank => write!(out, "/>"),
            Typed::Number(number, _) if number == 0.0 || (1e-9..1e21).contains(&number.abs()) => {
                write!(out, "><{p}v>{number}</{p}v></{p}c>")
            }
            Typed::Number(number, _) => write!(out, "><{p}v>{number:e}</{p}v></{p}c>"),
            Typed::Bool(truth) => write!(out, " t=\"b\"><{p}v>{}</{p}v></{p}c>", u8::from(truth)),
            Typed::Text(text) if cell.tag.kind() == Kind::Error && EXCEL_ERRORS.contains(&text) => {
                write!(out, " t=\"e\"><{p}v>{text}</{p}v></{p}c>")
            }
            Typed::Text(text) => {
                out.extend([
                    " t=\"inlineStr\"><",
                    p,
                    "is><",
                    p,
                    "t xml:space=\"preserve\">",
                ]);
                push_text(crate::xlsx::write::fitting(text)?, out);
                write!(out, "</{p}t></{p}is></{p}c>")
            }
        };
        Ok(())
    }
}
