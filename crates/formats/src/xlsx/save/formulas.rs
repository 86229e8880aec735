//! Rewrites the references in a formula, and nothing else in it.

use super::moves::Edited;
use super::{SaveError, obstacle};
use crate::address::{Area, Corner};
use crate::references::split_sheet;
use formualizer_parse::tokenizer::{TokenStream, TokenSubType, TokenType};
use origin::column_letters;
use table::text::quoted;

/// Where a formula stands.
#[derive(Clone, Copy, Default)]
pub struct Home<'a> {
    pub sheet: &'a str,
    /// The row and column of its cell, if it is in one.
    pub row: Option<u32>,
    pub column: Option<u32>,
}

struct Reference {
    corners: [Corner; 2],
    is_range: bool,
}

impl Reference {
    fn parse(text: &str) -> Option<Reference> {
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        Area::parse(text)
            .filter(|area| *area.rows.start() < origin::limits::XLSX_ROWS.max as u32)?;
        Some(Reference {
            corners: [Corner::parse(from)?, Corner::parse(to)?],
            is_range: text.contains(':'),
        })
    }

    fn write(&self) -> String {
        let corner = |corner: &Corner| {
            let sign = |fixed| if fixed { "$" } else { "" };
            let column = corner
                .column
                .map(|column| format!("{}{}", sign(corner.fixed_column), column_letters(column)));
            column.unwrap_or_default()
                + &corner
                    .row
                    .map(|row| format!("{}{}", sign(corner.fixed_row), row + 1))
                    .unwrap_or_default()
        };
        self.corners[..1 + usize::from(self.is_range)]
            .iter()
            .map(corner)
            .collect::<Vec<_>>()
            .join(":")
    }

    fn set(&mut self, area: &Area) {
        for (corner, (row, column)) in self.corners.iter_mut().zip([
            (area.rows.start(), area.columns.start()),
            (area.rows.end(), area.columns.end()),
        ]) {
            corner.row = corner.row.and(Some(*row));
            corner.column = corner.column.and(Some(*column));
        }
    }
}

/// Calls `change` with each reference or name. It returns the new text, or `None` to leave it.
fn rewrite(
    formula: &str,
    mut change: impl FnMut(&str) -> Result<Option<String>, SaveError>,
) -> Result<String, SaveError> {
    let source = format!("={formula}");
    let Ok(tokens) = TokenStream::new(&source) else {
        return obstacle(format!(
            "the formula {} could not be taken apart",
            quoted(&source)
        ));
    };
    let mut out = String::new();
    let mut copied = 1;
    for span in &tokens.spans {
        let text = source.get(span.start..span.end).unwrap_or_default();
        let new = match (span.token_type, span.subtype) {
            (TokenType::Operand, TokenSubType::Range) => change(text)?,
            // `A1:INDEX(` comes as one token.
            (TokenType::Func, TokenSubType::Open)
                if let Some((corner, function)) = text.rsplit_once(':') =>
            {
                change(corner)?.map(|corner| format!("{corner}:{function}"))
            }
            _ => None,
        };
        if let Some(new) = new.filter(|_| span.start >= copied) {
            out.extend([&source[copied..span.start], &new]);
            copied = span.end;
        }
    }
    Ok(out + &source[copied..])
}

/// The formula as it would be if copied this far.
pub fn copied(formula: &str, rows: i64, columns: i64) -> Result<String, SaveError> {
    rewrite(formula, |text| {
        let (_, place) = split_sheet(text);
        let Some(mut reference) = Reference::parse(place) else {
            return Ok(None);
        };
        let mut valid = true;
        for corner in &mut reference.corners {
            for (position, fixed, by) in [
                (&mut corner.row, corner.fixed_row, rows),
                (&mut corner.column, corner.fixed_column, columns),
            ] {
                if let Some(position) = position.as_mut().filter(|_| !fixed) {
                    valid &= u32::try_from(i64::from(*position) + by)
                        .map(|moved| *position = moved)
                        .is_ok();
                }
            }
        }
        Ok(Some(format!(
            "{}{}",
            &text[..text.len() - place.len()],
            if valid {
                reference.write()
            } else {
                "#REF!".into()
            }
        )))
    })
}

/// The formula, with each reference following what it referred to.
pub fn moved(formula: &str, home: Home, edits: &[Edited]) -> Result<String, SaveError> {
    if edits
        .iter()
        .all(|edit| edit.still && (edit.tables.is_empty() || !formula.contains('[')))
    {
        return Ok(formula.to_owned());
    }
    let own = edits.iter().find(|edit| edit.sheet == home.sheet);
    let sorted_to = own
        .zip(home.row)
        .filter(|(edit, row)| edit.rows.reordered && edit.rows.span.contains(row))
        .and_then(|(edit, row)| edit.rows.place(row));
    rewrite(formula, |text| {
        let (sheet, place) = split_sheet(text);
        if text.ends_with(']') {
            return structured(text, own, edits);
        }
        let is_own = |sheet: &str| sheet.to_lowercase() == home.sheet.to_lowercase();
        let edit = match &sheet {
            Some(sheets)
                if sheets.contains(':')
                    && !sheets.starts_with('[')
                    && edits.iter().any(|edit| !edit.still) =>
            {
                return obstacle(format!(
                    "the reference {} is not to one plain range of one sheet",
                    quoted(text)
                ));
            }
            Some(sheet) => edits
                .iter()
                .find(|edit| edit.sheet.to_lowercase() == sheet.to_lowercase()),
            None => own,
        };
        let (Some(edit), Some(mut reference), Some(area)) = (
            edit.filter(|edit| !edit.still),
            Reference::parse(place),
            Area::parse(place),
        ) else {
            return Ok(None);
        };
        let from_table = home
            .row
            .filter(|row| sheet.as_deref().is_none_or(is_own) && edit.rows.span.contains(row));
        let relative = reference
            .corners
            .iter()
            .filter(|corner| !corner.fixed_row)
            .filter_map(|corner| corner.row);
        let moves_with_row = relative.clone().next().is_some()
            && from_table.is_some_and(|row| area.rows == (row..=row));
        if sorted_to.is_some()
            && from_table.is_some()
            && !moves_with_row
            && relative.clone().any(|row| edit.rows.span.contains(&row))
        {
            return obstacle(format!(
                "the formula ={formula} reads other rows of the table, and sorting would change \
                 what it means"
            ));
        }
        // A total takes in new rows. A running total inside the table does not.
        let grow =
            reference.is_range && (from_table.is_none() || relative.clone().next().is_none());
        let new = edit.area(&area, grow)?.map(|new| {
            sorted_to
                .filter(|_| moves_with_row)
                .map_or(new.clone(), |row| Area {
                    rows: row..=row,
                    ..new
                })
        });
        let is_own_sheet = sheet.as_deref().is_none_or(is_own);
        let new = new.map(|new| {
            over_new_rows(&reference, &area, new.clone(), home, edit)
                .filter(|_| is_own_sheet)
                .unwrap_or(new)
        });
        if let Some(new) = &new {
            reference.set(new);
        }
        Ok(Some(format!(
            "{}{}",
            &text[..text.len() - place.len()],
            if new.is_some() {
                reference.write()
            } else {
                "#REF!".into()
            }
        )))
    })
}

/// A subtotal or a running balance reaches up to the row above it, and goes on doing so when rows
/// are put in between. Excel would pass over them. `None` for any other reference.
fn over_new_rows(
    reference: &Reference,
    old: &Area,
    new: Area,
    home: Home,
    edit: &Edited,
) -> Option<Area> {
    let row = home.row?;
    let [first, last] = &reference.corners;
    if edit.rows.reordered || last.fixed_row || last.row? + 1 != row || !edit.touches_table(old) {
        return None;
    }
    let above = edit.rows.shift(row)?.checked_sub(1)?;
    let rows = match reference.is_range {
        true if first.fixed_row => *new.rows.start()..=above,
        true if home
            .column
            .is_some_and(|column| old.columns == (column..=column)) =>
        {
            let before = old
                .rows
                .start()
                .checked_sub(1)
                .and_then(|before| edit.rows.shift(before));
            before.map_or(*new.rows.start(), |before| before + 1)..=above
        }
        false
            if edit.rows.span.contains(&row)
                && edit.is_new_and_filled(above, *old.columns.start()) =>
        {
            above..=above
        }
        _ => return None,
    };
    Some(Area { rows, ..new })
}

/// Whether a formula outside a table reads a single row of it, in whose place a sort puts another.
pub fn reads_sorted_row(formula: &str, home: Home, edits: &[Edited]) -> Result<bool, SaveError> {
    let mut found = false;
    for edit in edits.iter().filter(|edit| edit.rows.reordered) {
        if edit.sheet == home.sheet && home.row.is_some_and(|row| edit.rows.span.contains(&row)) {
            continue;
        }
        rewrite(formula, |text| {
            let (sheet, place) = split_sheet(text);
            let is_there =
                sheet.as_deref().unwrap_or(home.sheet).to_lowercase() == edit.sheet.to_lowercase();
            found |= Area::parse(place)
                .filter(|area| is_there && edit.touches_table(area))
                .is_some_and(|area| {
                    let row = *area.rows.start();
                    row == *area.rows.end() && edit.rows.place(row) != edit.rows.shift(row)
                });
            Ok(None)
        })?;
    }
    Ok(found)
}

/// A reference such as `Sales[[#This Row],[Qty]]`, after headers have been renamed or removed.
fn structured(
    text: &str,
    own: Option<&Edited>,
    edits: &[Edited],
) -> Result<Option<String>, SaveError> {
    let table = text.split('[').next().unwrap_or_default().to_lowercase();
    let Some(edit) = edits
        .iter()
        .find(|edit| edit.tables.contains(&table))
        .or(own.filter(|_| table.is_empty()))
    else {
        return Ok(None);
    };
    if edit.columns.reordered && text.contains("]:[") {
        return obstacle(format!(
            "the reference {} covers columns that would no longer be side by side",
            quoted(text)
        ));
    }
    let escaped = |name: &str| {
        name.chars()
            .flat_map(|c| "[]#'@".contains(c).then_some('\'').into_iter().chain([c]))
            .collect::<String>()
    };
    let changes: Vec<_> = edit
        .header_changes()
        .into_iter()
        .map(|(old, new)| (escaped(&old), new))
        .collect();
    let mut out = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('[') {
        let at = if after.starts_with('@') { "@" } else { "" };
        out.extend([before, "[", at]);
        rest = &after[at.len()..];
        let named = |old: &String| {
            rest.get(..old.len())
                .is_some_and(|name| name.to_lowercase() == *old)
                && rest[old.len()..].starts_with(']')
        };
        match changes.iter().find(|(old, _)| named(old)) {
            Some((_, None)) => return Ok(Some("#REF!".into())),
            Some((old, Some(new))) => {
                out.push_str(&escaped(new));
                rest = &rest[old.len()..];
            }
            None => {}
        }
    }
    Ok(Some(out + rest))
}
