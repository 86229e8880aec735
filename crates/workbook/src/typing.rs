//! From a formula as someone types it into a cell, to the form in which the table keeps it.

use crate::arrangement::{Arrangement, Placed};
use crate::formula::resolve::Scope;
use crate::formula::structured::Structured;
use crate::formula::{Formula, Kind, Piece, Reference, functions};
use crate::own::{OwnHome, added_column};
use crate::{NoEvaluator, Obstacle};
use origin::address::{Area, Corner};
use origin::limits::COLUMNS;
use origin::{HasOrigin, cell_name};
use table::text::quoted;
use table::{RowId, Table};

/// Excel's own limits.
const MAX_CHARS: usize = 8_192;
const MAX_TEXT_CHARS: usize = 255;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TypingError {
    #[error(
        "That is not a whole formula. Write it as in English Excel, with commas between arguments, \
         or start it with an apostrophe to keep it as text."
    )]
    Unreadable,
    #[error("That formula, or a text in it, is longer than Excel allows.")]
    TooLong,
    #[error("{0} can reach outside the workbook, so Countersign never writes it. Add it in Excel.")]
    CallsOut(String),
    #[error(
        "{0} is not among the functions that Countersign writes. Check its spelling, or add it in \
         Excel."
    )]
    Function(String),
    #[error("{0} takes another number of arguments. Check the commas and brackets.")]
    Arguments(String),
    #[error("{} is not a cell, a column or a name in this workbook.", quoted(.0))]
    Name(String),
    #[error("A formula can read only the sheets of this workbook. Check the name before the “!”.")]
    Sheet,
    #[error(
        "That formula points into rows or columns that have been added or moved, in a way that \
         cannot be followed. Use its own row, or all the rows of a column."
    )]
    CannotFollow,
    #[error("Formulas cannot be typed here: {0}.")]
    Obstacle(#[from] Obstacle),
}

/// `tables` are those of one workbook, and the formula goes into a row of the first.
pub fn own_formula(typed: &str, tables: &[Table], id: RowId) -> Result<String, TypingError> {
    let place = tables.first().and_then(HasOrigin::place);
    let workbook = &*place.ok_or(TypingError::CannotFollow)?.workbook;
    let arrangement = Arrangement::new(workbook, tables)?;
    let placed = arrangement.tables.iter().find(|own| own.index == 0);
    let placed = placed.ok_or(TypingError::CannotFollow)?;
    let position = placed.table().rows.iter().position(|own| *own == id);
    let home = OwnHome {
        arrangement: &arrangement,
        placed,
        id,
        row: placed.row_at(position.ok_or(TypingError::CannotFollow)?),
    };
    let mut formula = tidied(typed, &home)?;
    let in_table = (
        placed.moves.rows.span.start,
        placed.moves.columns.span.start,
    );
    let scope = Scope::at(workbook, placed.sheet, in_table);
    let resolved = scope.resolve(&formula, &NoEvaluator);
    check_functions(&resolved.formula)?;
    if let Some(name) = resolved
        .formula
        .pieces
        .iter()
        .find(|own| own.kind == Kind::Name)
    {
        return Err(TypingError::Name(name.text.clone()));
    }
    if resolved.may_call_out || resolved.usage.reads_anything {
        return Err(TypingError::Sheet);
    }
    // As in today's Excel, `SUM(A1:A9*B1:B9)` goes through both ranges.
    formula.is_array = !resolved.usage.intersected.is_empty();
    let index_of =
        |name: Option<&str>| name.map_or(Some(placed.sheet), |own| workbook.sheet_index(own));
    let sheets: Vec<_> = formula.sheets().map(index_of).collect();
    for (reference, sheet) in formula.references.iter_mut().zip(sheets) {
        let stored = sheet.and_then(|sheet| stored_reference(&home, sheet, reference));
        *reference = stored.ok_or(TypingError::CannotFollow)?;
    }
    Ok(formula.to_stored(0))
}

/// With functions as a file has them, and `[Qty]` as that column's cell in the same row.
fn tidied(typed: &str, home: &OwnHome) -> Result<Formula, TypingError> {
    let typed = typed.trim();
    if typed.chars().count() > MAX_CHARS {
        return Err(TypingError::TooLong);
    }
    let formula = Formula::parse(typed.strip_prefix('=').unwrap_or(typed));
    let mut pieces = formula.pieces.to_vec();
    let mut braces = 0;
    for Piece { kind, text } in &mut pieces {
        match (kind, &**text) {
            (Kind::Call, _) => *text = functions::written_name(&functions::bare_name(text)) + "(",
            (Kind::Group, "{") => braces += 1,
            (Kind::Close, "}") => braces -= 1,
            (Kind::Separator, ";") if braces == 0 => return Err(TypingError::Unreadable),
            (Kind::Operator, "@" | "#" | ",") => return Err(TypingError::Unreadable),
            (Kind::Literal, _) if text.chars().count() > MAX_TEXT_CHARS + 2 => {
                return Err(TypingError::TooLong);
            }
            (Kind::Literal, _) if !text.starts_with('"') => *text = text.to_uppercase(),
            (Kind::Name, _) => *text = cell_of_column(text, home).unwrap_or(text.clone()),
            _ => {}
        }
    }
    let text = Formula {
        pieces: pieces.into(),
        ..formula
    }
    .to_string();
    let has_control = text.contains(|letter: char| letter.is_control() && letter != '\n');
    if has_control || formualizer_parse::parser::parse(format!("={text}")).is_err() {
        return Err(TypingError::Unreadable);
    }
    Ok(Formula::parse(&text))
}

fn cell_of_column(name: &str, home: &OwnHome) -> Option<String> {
    let reference = Structured::parse(name).filter(|own| own.table.is_empty())?;
    let [item] = &reference.items[..] else {
        return None;
    };
    let position = home.placed.table().find(&item.name)?;
    Some(cell_name(home.row, home.placed.column_at(position)))
}

fn check_functions(formula: &Formula) -> Result<(), TypingError> {
    // Each open bracket's function, and how many arguments it has had.
    let mut open = Vec::<(Option<String>, usize)>::new();
    for piece in formula
        .pieces
        .iter()
        .filter(|piece| piece.kind != Kind::Space)
    {
        if let Some((_, count)) = open.last_mut().filter(|_| piece.kind != Kind::Close) {
            *count = (*count).max(1) + usize::from(piece.kind == Kind::Separator);
        }
        match piece.kind {
            Kind::Call => {
                let name = functions::bare_name(&piece.text);
                if functions::calls_out(&name) {
                    return Err(TypingError::CallsOut(name));
                }
                if !functions::is_listed(&name) {
                    return Err(TypingError::Function(name));
                }
                open.push((Some(name), 0));
            }
            Kind::Group => open.push((None, 0)),
            Kind::Close => {
                if let Some((Some(name), count)) = open.pop()
                    && !functions::takes_count(&name, count)
                {
                    return Err(TypingError::Arguments(name));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The columns, in a stored formula's terms, that a corner could stand for.
fn first_columns(home: &OwnHome, sheet: usize, corner: &Corner) -> Vec<Option<u32>> {
    let Some(place) = corner.column else {
        return vec![None];
    };
    let mut candidates = Vec::new();
    for placed in home.arrangement.on(sheet) {
        let mut ids = placed.table().columns.iter().map(|column| column.id);
        let id = ids.find(|id| placed.column_of(*id) == Some(place));
        candidates.extend(id.map(|id| {
            if placed.had_column(id) {
                id
            } else {
                added_column(id)
            }
        }));
    }
    let leads_there = |old: &u32| {
        let area = Area {
            rows: corner.row.map_or(0..=Area::OPEN_END, |row| row..=row),
            columns: *old..=*old,
        };
        home.arrangement.columns(sheet, &area) == Some(place..=place)
    };
    candidates.extend((0..COLUMNS.max as u32).find(leads_there));
    candidates.into_iter().map(Some).collect()
}

/// The rows that a corner could stand for.
fn first_rows(home: &OwnHome, sheet: usize, corner: &Corner) -> Vec<Option<u32>> {
    let Some(row) = corner.row else {
        return vec![None];
    };
    let mut candidates = Vec::new();
    if row == home.row || row + 1 == home.row {
        candidates.extend((home.id + row).checked_sub(home.row));
    }
    let mut moved = 0;
    for placed in home.arrangement.on(sheet) {
        let axis = &placed.moves.rows;
        candidates.extend(rows_in_table(placed, row));
        let growth = i64::from(axis.new_end) - i64::from(axis.span.end);
        moved += growth;
        let below = [growth, moved].map(|by| u32::try_from(i64::from(row) - by).ok());
        candidates.extend(below.into_iter().flatten());
    }
    candidates.push(row);
    candidates.into_iter().map(Some).collect()
}

/// Either end of the table, the record in a row, and the row that was in its place before a sort.
fn rows_in_table(placed: &Placed, row: u32) -> Vec<u32> {
    let axis = &placed.moves.rows;
    let ids = &placed.table().rows;
    let Some(position) = (0..ids.len()).find(|position| placed.row_at(*position) == row) else {
        return Vec::new();
    };
    let is_in_place = |old: &u32| axis.shift(*old) == Some(axis.slots[position]);
    let candidates = [
        (position == 0).then_some(axis.span.start),
        (position + 1 == ids.len()).then_some(axis.span.end.saturating_sub(1)),
        Some(ids[position]),
        axis.span.clone().find(is_in_place),
    ];
    candidates.into_iter().flatten().collect()
}

/// The reference that, stored with the formula, leads to the typed one.
fn stored_reference(home: &OwnHome, sheet: usize, typed: &Reference) -> Option<Reference> {
    let candidates = |corner: &Corner| {
        let rows = first_rows(home, sheet, corner);
        let columns = first_columns(home, sheet, corner);
        let in_row = |row| columns.iter().map(move |column| (row, *column));
        let places: Vec<_> = rows.into_iter().flat_map(in_row).collect();
        Vec::from_iter(places.into_iter().map(|(row, column)| Corner {
            row,
            column,
            ..*corner
        }))
    };
    let [firsts, lasts] = typed.corners.each_ref().map(candidates);
    let pairs = firsts
        .iter()
        .flat_map(|first| lasts.iter().map(|last| [*first, *last]));
    let mut references = pairs
        .filter(|[first, last]| typed.is_range || first == last)
        .map(|corners| Reference { corners, ..*typed }.copied(-i64::from(home.id), 0));
    references.find(|stored| {
        let followed = home.follow(Some(sheet), stored);
        !followed.is_broken && followed.area() == typed.area()
    })
}

/// The stored formula for a plan that has run again, and given other ids to the columns and rows
/// that it adds. Each pair is an old id and a new one.
pub fn with_new_ids(
    stored: &str,
    columns: &[(u32, u32)],
    (old_row, row): (RowId, RowId),
) -> String {
    let mut formula = Formula::from_stored(stored);
    for reference in &mut formula.references {
        let moved = reference.copied(i64::from(old_row) - i64::from(row), 0);
        let one_down = reference.copied(1, 0);
        for (index, corner) in reference.corners.iter_mut().enumerate() {
            let goes_along = matches!(one_down.corners[index].row, Some(0 | 1));
            if !goes_along {
                corner.row = moved.corners[index].row;
            }
            let is_meant = |(old, _): &&(u32, u32)| corner.column == Some(added_column(*old));
            if let Some((_, new)) = columns.iter().find(is_meant) {
                corner.column = Some(added_column(*new));
            }
        }
    }
    formula.to_stored(0)
}
