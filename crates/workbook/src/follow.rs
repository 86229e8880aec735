//! Makes a formula's references follow what they referred to.

use crate::formula::structured::{Structured, escaped};
use crate::formula::{Formula, Kind, Reference};
use crate::moves::Moves;
use crate::{Obstacle, obstacle};
use origin::address::Area;
use table::text::quoted;

/// Where a formula stands.
#[derive(Clone, Copy, Default)]
pub struct Home<'a> {
    pub sheet: &'a str,
    /// The row and column of its cell, if it is in one.
    pub cell: Option<(u32, u32)>,
    /// It is in an Excel table whose headers these moves do not change.
    pub is_in_other_table: bool,
}

/// One table's moves, as they concern one formula.
#[derive(Clone, Copy)]
pub(crate) struct Link<'m> {
    pub moves: &'m Moves,
    /// The formula is on the same sheet.
    pub is_own: bool,
    /// The formula reads no other cell of that column but the next one down, unlike `B8+B9+B10`.
    pub is_alone_in_column: bool,
}

fn is_same_sheet(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// For each reference, the moves of its sheet. `round` has no two tables of one sheet.
pub(crate) fn links<'m>(
    formula: &Formula,
    home_sheet: &str,
    round: &[&'m Moves],
) -> Result<Vec<Option<Link<'m>>>, Obstacle> {
    let moving = || round.iter().copied().filter(|moves| !moves.still);
    if moving().next().is_some() && formula.has(Kind::Unreadable) {
        let text = quoted(&format!("={formula}"));
        return obstacle(format!("the formula {text} could not be taken apart"));
    }
    let link = |(sheet, reference): (Option<&str>, &Reference)| {
        let sheet = sheet.unwrap_or(home_sheet);
        if sheet.contains(':') && !sheet.starts_with('[') && moving().next().is_some() {
            return obstacle(format!(
                "the formula ={formula} has a reference that is not to one plain range of one sheet"
            ));
        }
        let moves = moving().find(|moves| is_same_sheet(&moves.sheet, sheet));
        Ok(moves.map(|moves| Link {
            moves,
            is_own: is_same_sheet(sheet, home_sheet),
            is_alone_in_column: formula
                .references
                .iter()
                .all(|other| is_apart_or_next(reference, other)),
        }))
    };
    formula
        .sheets()
        .zip(&formula.references)
        .map(link)
        .collect()
}

fn is_apart_or_next(one: &Reference, other: &Reference) -> bool {
    other.is_range
        || other.corners[0].fixed_row
        || other.area().columns != one.area().columns
        || [*one, one.copied(1, 0)]
            .iter()
            .any(|own| own.area() == other.area())
}

/// Why a reference cannot follow.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Hitch {
    ReadsSortedRows,
    Torn,
    Other(Obstacle),
}

impl Hitch {
    pub fn in_formula(self, formula: &Formula) -> Obstacle {
        match self {
            Hitch::ReadsSortedRows => Obstacle(format!(
                "the formula ={formula} reads other rows of the table, and sorting would change \
                 what it means"
            )),
            Hitch::Torn => Obstacle(format!(
                "the formula ={formula} reads a range of which only a part would move"
            )),
            Hitch::Other(obstacle) => obstacle,
        }
    }
}

impl Link<'_> {
    /// Moves one reference of the formula in `cell`. Returns whether it now reads other cells, or
    /// the same ones in another order.
    pub fn follow(
        self,
        reference: &mut Reference,
        cell: Option<(u32, u32)>,
    ) -> Result<bool, Hitch> {
        if reference.is_broken {
            return Ok(false);
        }
        let moves = self.moves;
        let old = reference.area();
        if moves.tears(&old) {
            return Err(Hitch::Torn);
        }
        let rows = moves.rows_in(&old.columns);
        let cell = cell.filter(|_| self.is_own);
        let is_among_rows = |(row, column): &(u32, u32)| {
            rows.span.contains(row) && moves.room.columns.contains(column)
        };
        let own_row = cell.filter(is_among_rows).map(|(row, _)| row);
        let corners = reference.corners.iter();
        let mut relative = corners.filter_map(|own| own.row.filter(|_| !own.fixed_row));
        let is_relative = relative.clone().next().is_some();
        let goes_along = own_row.filter(|row| is_relative && old.rows == (*row..=*row));
        // A subtotal's rows may change places among themselves.
        let keeps_its_rows = |row: u32| {
            let shifted = rows.shift_range(&old.rows, false);
            let stays = |place| shifted.as_ref().is_some_and(|own| own.contains(&place));
            let among = rows.span.clone().filter(|own| old.rows.contains(own));
            !moves.after.roles.is_data(row)
                && rows.place(row) == rows.shift(row)
                && among.filter_map(|own| rows.place(own)).all(stays)
        };
        if rows.reordered
            && own_row.is_some()
            && goes_along.is_none()
            && relative.any(|row| rows.span.contains(&row))
            && !own_row.is_some_and(keeps_its_rows)
        {
            return Err(Hitch::ReadsSortedRows);
        }
        // A total takes in new rows. A running total inside the table does not.
        let grow = reference.is_range && (own_row.is_none() || !is_relative);
        let Some(mut new) = moves.area(&old, grow).map_err(Hitch::Other)? else {
            reference.set(None);
            return Ok(true);
        };
        let is_sorted = rows.reordered
            && *old.rows.start() < rows.span.end
            && *old.rows.end() >= rows.span.start;
        let mut reads_others = is_sorted && goes_along.is_none();
        if let Some(row) = goes_along.and_then(|row| rows.place(row)) {
            new.rows = row..=row;
        }
        if let Some(stretched) = cell.and_then(|cell| over_new_rows(reference, &new, cell, self)) {
            reads_others |= stretched != new;
            new = stretched;
        }
        // A whole column keeps its size, whatever happens in it.
        let is_open = old.rows.end() == &Area::OPEN_END || old.columns.end() == &Area::OPEN_END;
        let is_shuffled = moves.columns.reordered && old.size().1 > 1;
        reads_others |= match is_open {
            true => moves.touches_table(&old) && (!moves.rows.is_still() || old.size().1 > 1),
            false => new.size() != old.size() || is_shuffled || has_lost_rows(moves, &old),
        };
        reference.set(Some(new));
        Ok(reads_others)
    }
}

/// For a range that keeps its size: rows may have gone and as many come.
fn has_lost_rows(moves: &Moves, area: &Area) -> bool {
    area.size().0 > 1 && moves.touches_table(area) && moves.rows.deletes_and_inserts
}

/// A subtotal or a running balance reaches up to the row above it, and goes on doing so when rows
/// are put in between. Excel would pass over them. `None` for any other reference.
fn over_new_rows(
    reference: &Reference,
    new: &Area,
    (row, column): (u32, u32),
    link: Link,
) -> Option<Area> {
    let moves = link.moves;
    let old = reference.area();
    let [first, last] = &reference.corners;
    let axis = moves.rows_in(&(column..=column));
    if axis.reordered || last.fixed_row || last.row? + 1 != row || !moves.touches_table(&old) {
        return None;
    }
    let above = axis
        .shift(row)?
        .checked_sub(1)
        .filter(|_| !axis.span.is_empty())?;
    // A total, or the tax on one, means the very cells that it names.
    let roles = &moves.after.roles;
    let leads_on = link.is_alone_in_column && roles.is_data(row) && !roles.of(row - 1).adds_up();
    let rows = match reference.is_range {
        true if first.fixed_row => *new.rows.start()..=above,
        true if old.columns == (column..=column) => {
            let before = old.rows.start().checked_sub(1);
            let before = before.and_then(|before| axis.shift(before));
            before.map_or(*new.rows.start(), |before| before + 1)..=above
        }
        false
            if leads_on
                && axis.span.contains(&row)
                && moves.is_new_and_filled(above, old.corner().1) =>
        {
            above..=above
        }
        _ => return None,
    };
    Some(Area {
        rows,
        columns: new.columns.clone(),
    })
}

/// The formula with each header of an Excel table as it now is.
pub(crate) fn with_new_headers(
    formula: &Formula,
    home: Home,
    round: &[&Moves],
) -> Result<Formula, Obstacle> {
    if !formula.has(Kind::Name) {
        return Ok(formula.clone());
    }
    let mut pieces = formula.pieces.to_vec();
    for piece in pieces.iter_mut().filter(|piece| piece.kind == Kind::Name) {
        let Some(reference) = Structured::parse(&piece.text) else {
            continue;
        };
        let is_meant = |moves: &&&Moves| match reference.table {
            "" => moves.sheet == home.sheet && !home.is_in_other_table,
            table => moves.tables.contains(&table.to_lowercase()),
        };
        if let Some(moves) = round.iter().find(is_meant) {
            piece.text = renamed(&piece.text, &reference, moves)?;
        }
    }
    Ok(Formula {
        pieces: pieces.into(),
        ..formula.clone()
    })
}

fn renamed(text: &str, reference: &Structured, moves: &Moves) -> Result<String, Obstacle> {
    let columns: Vec<_> = reference.columns().collect();
    if moves.columns.reordered && columns.len() > 1 {
        return obstacle(format!(
            "the reference {} covers columns that would no longer be side by side",
            quoted(text)
        ));
    }
    let mut renamed = text.to_owned();
    for item in columns.into_iter().rev() {
        match moves.header_changes.get(&item.name.to_lowercase()) {
            Some(Some(new)) => renamed.replace_range(item.span.clone(), &escaped(new)),
            Some(None) => return Ok("#REF!".into()),
            None => {}
        }
    }
    Ok(renamed)
}

/// The formula's text, with each reference following what it referred to.
pub fn moved(text: &str, home: Home, round: &[&Moves]) -> Result<String, Obstacle> {
    let leaves_alone = |moves: &&Moves| moves.still && moves.header_changes.is_empty();
    if round.iter().all(leaves_alone) {
        return Ok(text.to_owned());
    }
    let old = Formula::parse(text);
    let mut new = with_new_headers(&old, home, round)?;
    let links = links(&old, home.sheet, round)?;
    for (reference, link) in new.references.iter_mut().zip(links) {
        if let Some(link) = link {
            let followed = link.follow(reference, home.cell);
            followed.map_err(|hitch| hitch.in_formula(&old))?;
        }
    }
    Ok(if new == old {
        text.to_owned()
    } else {
        new.to_string()
    })
}

/// The formula's text as it would be if copied this far.
pub fn copied(text: &str, rows: i64, columns: i64) -> String {
    if (rows, columns) == (0, 0) {
        return text.to_owned();
    }
    Formula::parse(text).copied(rows, columns).to_string()
}

/// Whether a formula outside a table reads a single row of it, in whose place a sort puts another.
pub fn reads_sorted_row(text: &str, home: Home, round: &[&Moves]) -> bool {
    let is_outside = |moves: &&&Moves| {
        let is_among_rows = |(row, column): (u32, u32)| {
            moves.rows.span.contains(&row) && moves.room.columns.contains(&column)
        };
        moves.sheet != home.sheet || !home.cell.is_some_and(is_among_rows)
    };
    let sorted = round.iter().filter(|moves| moves.rows.reordered);
    sorted.filter(is_outside).any(|moves| {
        let formula = Formula::parse(text);
        let mut references = formula.references.iter().zip(formula.sheets());
        references.any(|(reference, sheet)| {
            let area = reference.area();
            let (row, _) = area.corner();
            is_same_sheet(sheet.unwrap_or(home.sheet), &moves.sheet)
                && moves.touches_table(&area)
                && area.size().0 == 1
                && moves.rows.place(row) != moves.rows.shift(row)
        })
    })
}
