//! What the page asks about the cells on screen.

use super::arrange::containing;
use super::window::ColumnView;
use super::{Line, View};
use protocol::{Area, Event, Query, Selected, Selection};
use table::{Cell, Column, ColumnId, Decimal, Value};

const MAX_COPIED_CELLS: usize = 2_000_000;
const MAX_CLUSTERS: usize = 200;

pub fn suggestion(found: steps::suggest::Suggestion) -> protocol::Suggestion {
    protocol::Suggestion {
        finding: found.finding,
        action: found.action.to_owned(),
        step: found.step.to_json(),
    }
}

impl View {
    pub fn answer(&self, query: Query) -> Option<Event> {
        Some(match query {
            Query::Window(area) => Event::Window(self.window(area)),
            Query::Select(selection) => Event::Selected(self.select(selection)),
            Query::Find {
                text,
                after,
                backwards,
            } => {
                let alone = |place| Selection {
                    listing: self.listing.id,
                    active: place,
                    corner: place,
                };
                Event::Found(self.find(&text, after, backwards).map(alone))
            }
            Query::Profile(column) => Event::Profile(self.profile(column)?),
            Query::Clusters(column) => {
                let column = self.column_by_id(column)?;
                let found = steps::clusters::find(column, &self.tab.change.after.data_rows(), true);
                let owned = |cluster: Vec<(&str, usize)>| {
                    cluster
                        .into_iter()
                        .map(|(text, count)| (text.to_owned(), count))
                        .collect()
                };
                let clusters = found.into_iter().take(MAX_CLUSTERS).map(owned).collect();
                Event::Clusters {
                    column: column.name.clone(),
                    clusters,
                }
            }
        })
    }

    fn profile(&self, id: ColumnId) -> Option<protocol::Profile> {
        let column = self.column_by_id(id)?;
        let table = &self.tab.change.after;
        let table::profile::Profile {
            blanks,
            distinct,
            odd,
            bars,
        } = table::profile::Profile::of(column, &table.data_rows());
        let found = if self.tab.editable {
            steps::suggest::for_column(table, column)
        } else {
            Vec::new()
        };
        let suggestions = found.into_iter().map(suggestion).collect();
        Some(protocol::Profile {
            column: id,
            blanks,
            distinct,
            odd,
            bars,
            suggestions,
        })
    }

    /// `None` if it is too much. Removed rows and columns are passed over, as a paste does, unless
    /// they are all there is.
    pub fn copy(&self, area: &Area) -> Option<String> {
        let mut columns = self.column_views(area);
        if !columns.iter().all(ColumnView::is_removed) {
            columns.retain(|column| !column.is_removed());
        }
        let mut lines: Vec<&Line> = self.lines(&area.lines).iter().collect();
        if lines.iter().any(|line| self.is_live(line)) {
            lines.retain(|line| self.is_live(line));
        }
        if lines.len().saturating_mul(columns.len()) > MAX_COPIED_CELLS {
            return None;
        }
        let texts: Vec<Vec<String>> = lines
            .iter()
            .map(|line| {
                columns
                    .iter()
                    .map(|column| column.in_full(line.row))
                    .collect()
            })
            .collect();
        Some(formats::join_copied(texts.iter().map(|row| {
            row.iter().map(|text| Cell::written(text)).collect()
        })))
    }

    fn cell_at(&self, (line, index): (u32, u32)) -> Option<(&Line, ColumnView<'_>)> {
        let line = self.listing.lines.get(line as usize);
        line.zip(ColumnView::new(self, index))
    }

    /// A cell's address in its workbook, and its formula if it has one.
    fn in_workbook(&self, line: &Line, column: &ColumnView) -> Option<(String, Option<String>)> {
        let is_there = self.tab.change.after.rows.holds(line.row) && !column.is_removed();
        let addresses = self.addresses().filter(|_| is_there)?;
        let name = addresses.name(line.row, column.column.id)?;
        Some((name, addresses.formula(line.row, column.column)))
    }

    /// A cell as it is edited: its formula, or what it shows with any digits that are rounded away.
    pub fn text_at(&self, place: (u32, u32)) -> String {
        let Some((line, column)) = self.cell_at(place) else {
            return String::new();
        };
        let text = column.in_full(line.row);
        match self.in_workbook(line, &column) {
            Some((_, Some(formula))) => formula,
            Some(_) if text.starts_with('=') => format!("'{text}"),
            _ => text,
        }
    }

    fn select(&self, asked: Selection) -> Selected {
        let (now, is_lost) = self.follow(asked);
        let (count, sum) = self.count_and_sum(&now.area());
        let mut selected = Selected {
            version: self.version,
            asked,
            now,
            is_lost,
            count,
            sum,
            ..Selected::default()
        };
        if let Some((line, column)) = self.cell_at(now.active) {
            selected.text = column.in_full(line.row);
            selected.entry = self.text_at(now.active);
            if let Some((address, formula)) = self.in_workbook(line, &column) {
                let formulas = column.column.formulas.as_ref();
                selected.is_ours = formula.is_some() && formulas.is_some_and(|own| own.is_ours);
                selected.address = Some(address);
                selected.formula = formula;
            }
            selected.old = column
                .cell(line.row)
                .0
                .map(|(old, formatter)| formatter.in_full(old));
        }
        selected
    }

    fn count_and_sum(&self, area: &Area) -> (usize, Option<String>) {
        let mut count = 0;
        let mut sum = Some(Decimal::ZERO);
        let mut summed: Vec<&Column> = Vec::new();
        // Subtotals count only where nothing else is selected.
        let roles = &self.tab.change.after.roles;
        let has_data = self
            .lines(&area.lines)
            .iter()
            .any(|line| roles.is_data(line.row));
        for column in self
            .column_views(area)
            .iter()
            .filter(|column| !column.is_removed())
            .map(|view| view.column)
        {
            let mut has_numbers = false;
            for line in self
                .lines(&area.lines)
                .iter()
                .filter(|line| self.is_live(line) && roles.is_data(line.row) == has_data)
            {
                let cell = column.cells.get(line.row);
                count += usize::from(!cell.is_blank());
                if let Value::Number(number) = column.reading.value(cell) {
                    sum = sum.and_then(|sum| sum.checked_add(number));
                    has_numbers = true;
                }
            }
            if has_numbers {
                summed.push(column);
            }
        }
        let is_sure = summed
            .iter()
            .all(|column| column.alternative.is_none() && column.check_results().is_ok());
        let sum = sum.filter(|_| is_sure && count > 1);
        let spelt = match summed[..] {
            [] => None,
            [only] => sum.map(|sum| only.shown(Value::Number(sum))),
            _ => sum.map(|sum| sum.to_string()),
        };
        (count, spelt)
    }

    /// The next cell that holds the text, as it is shown or as it is stored.
    fn find(
        &self,
        wanted: &str,
        (line, column): (u32, u32),
        backwards: bool,
    ) -> Option<(u32, u32)> {
        let change = &self.tab.change;
        let width = change.columns.len() as u64;
        let total = u64::from(self.line_count()) * width;
        if total == 0 || wanted.trim().is_empty() {
            return None;
        }
        let start = (u64::from(line) * width + u64::from(column)) % total;
        // How many cells on from the start a place is, with the start itself last.
        let distance = |place: u64| {
            (if backwards {
                start + total - place
            } else {
                place + total - start
            } + total
                - 1)
                % total
        };
        let mut nearest: Option<u64> = None;
        for (index, place) in (0..).zip(&change.columns) {
            let (old, new) = change.sides(place);
            let in_new = new.map(|new| containing(new, &change.after.rows, wanted));
            let shows_old = new.is_none() || change.rows_removed > 0;
            let in_old = old
                .filter(|_| shows_old)
                .map(|old| containing(old, &change.before.rows, wanted));
            let is_match = |row: u32| {
                let matches = in_new
                    .as_ref()
                    .filter(|_| change.after.rows.holds(row))
                    .or(in_old.as_ref());
                matches.is_some_and(|matches| matches.get(row as usize) == Some(&true))
            };
            let places = (0..)
                .zip(&self.listing.lines)
                .filter(|(_, line)| is_match(line.row));
            let places = places.map(|(line, _): (u64, _)| line * width + index);
            nearest = places.chain(nearest).min_by_key(|place| distance(*place));
        }
        nearest.map(|place| ((place / width) as u32, (place % width) as u32))
    }
}
