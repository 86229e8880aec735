//! Finds the tables in a grid, and keeps what lies around each.

mod bounds;
mod columns;
mod date_lookalikes;
mod header;
mod labels;
mod parts;
mod roles;
mod room;
mod stacked;
mod surround;
mod telling;

use crate::grid::Grid;
use crate::{Found, Neighbour, Progress, ReadError, Remedy, Scope, SheetInfo, Warning};
use bounds::Bounds;
use origin::limits;
use origin::{HasOrigin, Origin, ReadOptions, column_letters};
use parts::Part;
use table::Table;
use table::text::{counted, listed};

/// Other tables go along in an export only while they are this small.
const MAX_NEIGHBOURING_CELLS: usize = 200_000;

pub struct Finder<'a> {
    pub file: &'a str,
    pub options: &'a ReadOptions,
    pub scope: Scope,
    pub progress: Progress<'a>,
}

impl Finder<'_> {
    /// Nothing if the grid holds nothing.
    pub fn find(
        &self,
        grid: &Grid,
        sheet: Option<&SheetInfo>,
        among_several: bool,
    ) -> Result<Vec<Found>, ReadError> {
        let is_placed = self.options.range.is_some() || grid.records || grid.declared.is_some();
        let parts = if is_placed {
            vec![parts::whole(grid)]
        } else {
            parts::find(grid, self.progress)
        };
        let chosen = self
            .chosen_part(&parts)
            .or_else(|error| if is_placed { Ok(None) } else { Err(error) })?;
        let read = |index: usize, is_alone: bool| {
            let origin = Origin {
                file: self.file.to_owned(),
                sheet: sheet.map(|sheet| sheet.name.clone()),
                options: ReadOptions {
                    sheet: sheet
                        .filter(|_| among_several)
                        .map(|sheet| sheet.name.clone()),
                    part: (parts.len() > 1).then_some(index as u32 + 1),
                    ..self.options.clone()
                },
                ..Origin::default()
            };
            self.read_part(grid, &parts, index, (origin, sheet), is_alone)
        };
        // A table that is stored holds nothing of its neighbours, so that each can be forgotten.
        let is_alone = self.scope.is_one_table();
        if let Some(index) = chosen {
            return Ok(Vec::from_iter(read(index, is_alone)?));
        }
        let main = parts::main(&parts);
        let mut found = Vec::new();
        for index in 0..parts.len() {
            found.extend(read(index, is_alone && index == main)?);
        }
        if is_alone && found.len() > 1 {
            let mut only = found.remove(main.min(found.len() - 1));
            only.neighbours = found
                .iter()
                .map(|other| Neighbour::of(&other.table))
                .collect();
            return Ok(vec![only]);
        }
        Ok(found)
    }

    /// The one that the options name, or that holds the header row that they name.
    fn chosen_part(&self, parts: &[Part]) -> Result<Option<usize>, ReadError> {
        match (self.options.part, self.options.header) {
            (Some(wanted), _) if wanted == 0 || wanted as usize > parts.len() => {
                Err(ReadError::NoSuchPart {
                    wanted,
                    count: parts.len(),
                })
            }
            (Some(wanted), _) => Ok(Some(wanted as usize - 1)),
            (None, Some(row @ 1..)) => Ok(parts
                .iter()
                .position(|part| part.rows.contains(&(row - 1)))
                .or(Some(0))),
            (None, _) => Ok(None),
        }
    }

    /// With `is_alone`, the other parts are kept among what lies around this one.
    fn read_part(
        &self,
        grid: &Grid,
        parts: &[Part],
        index: usize,
        (mut origin, sheet): (Origin, Option<&SheetInfo>),
        is_alone: bool,
    ) -> Result<Option<Found>, ReadError> {
        let part = &parts[index];
        let hidden = hidden_content(grid, sheet);
        let is_undecided = hidden.is_some() && self.options.include_hidden.is_none();
        let is_withheld = sheet.is_some_and(|sheet| sheet.hidden) && !grid.hidden.included;
        let bounds = if is_withheld {
            None
        } else {
            Bounds::find(grid, self.options, part, self.progress)?
        };
        let mut found = Found {
            warnings: grid.doubts.clone(),
            has_hidden: hidden.is_some(),
            undecided_hidden: hidden.clone().filter(|_| is_undecided),
            ..Found::default()
        };
        let mut warnings = grid.warnings.clone();
        match bounds {
            Some(bounds) => {
                if bounds.header_missing {
                    let text = "The first row looks like data, so the columns have no names. If \
                                it holds names, set the header row.";
                    found.warnings.push(Warning {
                        text: text.into(),
                        remedy: Some(Remedy::ChooseHeader),
                    });
                }
                found.table = self.table_in(grid, &bounds, &mut warnings)?;
                let others = parts.iter().map(|other| other.size).sum::<usize>() - part.size;
                let whole = parts::whole(grid);
                let reach = if is_alone && others <= MAX_NEIGHBOURING_CELLS {
                    &whole
                } else {
                    part
                };
                origin.surround =
                    surround::gather(grid, &bounds, &found.table, [part, reach], &mut warnings)?;
                if sheet.is_some() {
                    origin.surround.room = Some(room::of(grid, &bounds, parts, index));
                }
                telling::about_roles(grid, &bounds, &mut found, &mut warnings);
            }
            None if is_undecided => {}
            None => return Ok(None),
        }
        if let Some(hidden) = hidden.filter(|_| !is_undecided) {
            let fate = if grid.hidden.included {
                "Included although"
            } else {
                "Left out because"
            };
            warnings.push(format!("{fate} hidden: {hidden}."));
        }
        if let Some(text) = &grid.text {
            origin.dialect = Some(text.dialect.clone());
            origin.verbatim = match is_alone || parts.len() == 1 {
                true => text.verbatim.clone(),
                false => text.verbatim.only(&part.rows.clone().collect()),
            };
        }
        found.table.set_origin(origin);
        found
            .warnings
            .extend(warnings.into_iter().map(Warning::from));
        Ok(Some(found))
    }

    fn table_in(
        &self,
        grid: &Grid,
        bounds: &Bounds,
        warnings: &mut Vec<String>,
    ) -> Result<Table, ReadError> {
        limits::check_shape(bounds.rows.len(), bounds.columns.len())?;
        let mut roles = bounds.inference.roles.clone();
        roles.rows.retain(|own| bounds.rows.holds(own.row));
        let mut table = Table {
            rows: bounds.rows.clone(),
            roles: roles.into(),
            next_row: grid.fill.len() as u32,
            next_column: grid.columns.len() as u32,
            ..Table::default()
        };
        columns::build(&mut table, grid, bounds, self, warnings);
        Ok(table)
    }
}

fn hidden_content(grid: &Grid, sheet: Option<&SheetInfo>) -> Option<String> {
    let rows = &grid.hidden.rows;
    let columns = &grid.hidden.columns;
    let parts = [
        sheet
            .filter(|sheet| sheet.hidden)
            .map(|sheet| format!("the sheet “{}”", sheet.name)),
        (!rows.is_empty()).then(|| {
            format!(
                "{} ({})",
                counted(rows.len(), "row"),
                listed(rows.iter().map(|row| row + 1))
            )
        }),
        (!columns.is_empty()).then(|| {
            format!(
                "{} ({})",
                counted(columns.len(), "column"),
                listed(columns.iter().copied().map(column_letters))
            )
        }),
    ];
    Some(listed(parts.into_iter().flatten())).filter(|parts| !parts.is_empty())
}
