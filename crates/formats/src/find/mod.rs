//! Finds the table in a grid, and keeps what lies around it.

mod bounds;
mod columns;
mod footer;
mod header;
mod labels;
mod subtotals;
mod surround;

use crate::grid::Grid;
use crate::{Found, Progress, ReadError, SheetInfo};
use crate::{Remedy, Warning};
use bounds::Bounds;
use origin::HasOrigin;
use origin::limits;
use origin::{Origin, ReadOptions, column_letters};
use table::Table;
use table::text::{counted, listed};

pub struct Finder<'a> {
    pub file: &'a str,
    pub options: &'a ReadOptions,
    pub progress: Progress<'a>,
}

impl Finder<'_> {
    /// `None` if the grid holds nothing.
    pub fn find(
        &self,
        mut grid: Grid,
        sheet: Option<&SheetInfo>,
        among_several: bool,
    ) -> Result<Option<Found>, ReadError> {
        let hidden = hidden_content(&grid, sheet);
        let mut warnings = std::mem::take(&mut grid.warnings);
        let mut doubts = std::mem::take(&mut grid.doubts);
        let undecided = hidden.is_some() && self.options.include_hidden.is_none();
        let sheet_withheld = sheet.is_some_and(|sheet| sheet.hidden) && !grid.hidden.included;
        let bounds = if sheet_withheld {
            None
        } else {
            Bounds::find(&grid, self.options)?
        };
        let mut origin = Origin {
            file: self.file.to_owned(),
            sheet: sheet.map(|sheet| sheet.name.clone()),
            options: ReadOptions {
                sheet: sheet
                    .filter(|_| among_several)
                    .map(|sheet| sheet.name.clone()),
                ..self.options.clone()
            },
            ..Origin::default()
        };
        let mut table = Table::default();
        match bounds {
            Some(bounds) => {
                if bounds.header_missing {
                    let text = "The first row looks like data, so the columns have no names. If \
                                it holds names, set the header row.";
                    doubts.push(Warning {
                        text: text.into(),
                        remedy: Some(Remedy::ChooseHeader),
                    });
                }
                limits::check_shape(bounds.rows.len(), bounds.columns.len())?;
                table.columns = columns::build(&grid, &bounds, self, &mut warnings);
                table.subtotals =
                    subtotals::find(&grid, &table.columns, &bounds.rows, &mut warnings);
                table.rows = bounds.rows.clone();
                origin.surround = surround::gather(&grid, &bounds, &table, &mut warnings)?;
                table.next_row = grid.fill.len() as u32;
                table.next_column = grid.columns.len() as u32;
            }
            None if undecided => {}
            None => return Ok(None),
        }
        if let Some(hidden) = hidden.as_ref().filter(|_| !undecided) {
            warnings.push(format!(
                "{} {hidden}.",
                if grid.hidden.included {
                    "Included although hidden:"
                } else {
                    "Left out because hidden:"
                }
            ));
        }
        if let Some(text) = grid.text {
            origin.dialect = Some(text.dialect);
            origin.verbatim = text.verbatim;
        }
        table.set_origin(origin);
        Ok(Some(Found {
            table,
            warnings: doubts
                .into_iter()
                .chain(warnings.into_iter().map(Warning::from))
                .collect(),
            has_hidden: hidden.is_some(),
            undecided_hidden: hidden.filter(|_| undecided),
        }))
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
