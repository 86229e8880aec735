//! Puts results into the tables, and into the cells that they keep around them.

use crate::Datum;
use crate::arrangement::Placed;
use crate::laid::Standing;
use crate::laid::values::{imported, is_as_imported};
use crate::marks::ColumnKey;
use crate::recalculate::{Outcome, Results};
use crate::spelling::Speller;
use crate::totals::totals_line;
use crate::typed::settled;
use origin::{HasOrigin, Origin, OutsideCell};
use std::convert::Infallible;
use table::formula::{Formulas, Unusable};
use table::roles::is_total;
use table::{Cell, Cells, Column, Kind, RowId, Table, Tag};

fn copy(cell: Cell, out: &mut String) -> Tag {
    out.push_str(cell.text);
    cell.tag
}

pub(crate) fn with_results(results: &Results, placed: &Placed) -> Table {
    let mut table = placed.table().clone();
    let positions = table.rows.positions();
    let data = table.data_rows();
    for (position, column) in table.columns.iter_mut().enumerate() {
        let texts = &column.formula_texts;
        let source = imported(results.arrangement, placed, column);
        let had_formulas = source.is_some_and(|own| !own.formulas.is_unused());
        if column.formulas.is_none() && texts.own.is_unused() && !had_formulas {
            continue;
        }
        let filler = Filler {
            results,
            placed,
            key: (placed.sheet, placed.column_at(position)),
            positions: &positions,
        };
        let lacked_results = column.check_results().is_err();
        let cells = filler.cells(column);
        let is_changed = !is_same(&cells, &column.cells);
        column.cells = cells;
        column.formula_texts.shown = filler.shown(column);
        filler.judge(column);
        if (is_changed || lacked_results) && column.check_results().is_ok() {
            column.review_reading(&data);
        }
    }
    let mut origin = table.origin().clone();
    refresh_surround(results, placed, &table, &mut origin);
    if let Some(place) = &mut origin.place {
        place.corner = placed.corner;
    }
    table.set_origin(origin);
    table
}

pub(crate) fn is_same(one: &Cells, other: &Cells) -> bool {
    let mut is_same = true;
    one.differences(other, |_| is_same = false);
    is_same
}

/// One column of a table, and where it is.
struct Filler<'a> {
    results: &'a Results<'a>,
    placed: &'a Placed,
    key: ColumnKey,
    positions: &'a [u32],
}

impl Filler<'_> {
    fn row(&self, id: RowId) -> u32 {
        self.placed.row_at(self.positions[id as usize] as usize)
    }

    fn cells(&self, column: &Column) -> Cells {
        let arrangement = self.results.arrangement;
        let since_1904 = arrangement.workbook.since_1904;
        let table = self.placed.table();
        let source = imported(arrangement, self.placed, column);
        let mut speller = Speller::new(&column.formats, since_1904);
        // Steps add subtotals up themselves, which holds only over plain values.
        let is_over_values = !table.is_all_data()
            && column.check_results().is_ok()
            && table
                .data_rows()
                .iter()
                .all(|id| !column.cells.get(*id).tag.is_formula());
        let is_added_up_here = |id: RowId| {
            let role = table.roles.get(id).filter(|_| is_over_values);
            role.is_some_and(|own| !own.in_doubt && own.sums.contains(&column.id))
        };
        let mut fill = |id: RowId, cell: Cell, out: &mut String| {
            let row = self.row(id);
            let source = source.filter(|_| self.placed.moves.old_rows.holds(id));
            let stored = source.map(|own| own.cells.get(id));
            if self.results.laid.left_blank.holds(self.key, row) {
                return Some(Tag::WRITTEN);
            }
            match self.results.outcome(self.key, row) {
                Outcome::Stored => {
                    let is_own =
                        source.is_some_and(|own| is_as_imported(self.placed, own, column, id));
                    let stored = stored.filter(|stored| is_own && stored.differs(cell));
                    stored.map(|stored| copy(stored, out))
                }
                Outcome::NeedsExcel if is_added_up_here(id) => None,
                Outcome::NeedsExcel => Some(copy(Cell::NEEDS_EXCEL, out)),
                Outcome::Fresh(result) => {
                    // A step's exact decimals stand where floats only come close to them.
                    let shown = Datum::of(cell, settled(column), since_1904);
                    let is_own = !column.formula_texts.own.get(id).text.is_empty();
                    let is_shown = cell.tag != Tag::FILLED_DOWN
                        && (shown.is_same(result) || (is_own && shown.is_close_to(result)));
                    let tags = [Some(cell.tag), stored.map(|own| own.tag), column.usual_tag];
                    let shows_numbers = |tag: &Tag| {
                        tag.format().is_some()
                            || matches!(tag.kind(), Kind::Number | Kind::Date | Kind::Span)
                    };
                    let model = tags.into_iter().flatten().find(shows_numbers);
                    (!is_shown).then(|| speller.spell(result, model.unwrap_or_default(), out))
                }
            }
        };
        let Ok(cells) = column.cells.rewrite_rows(&table.rows, |id, cell, out| {
            Ok::<_, Infallible>(cell.tag.is_formula().then(|| fill(id, cell, out)).flatten())
        });
        cells
    }

    fn shown(&self, column: &Column) -> Cells {
        let laid = self.results.laid;
        let mut last: Option<(usize, String)> = None;
        let shown = &column.formula_texts.shown;
        let Ok(cells) = shown.rewrite_rows(&self.placed.table().rows, |id, old, out| {
            let row = self.row(id);
            if last
                .as_ref()
                .is_none_or(|(index, _)| !laid.runs[*index].rows.contains(&row))
            {
                let index = laid.run_at(self.key, row);
                last = index.map(|index| (index, laid.runs[index].to_stored()));
            }
            let is_stuck =
                |(index, _): &(usize, String)| laid.runs[*index].standing == Standing::Stuck;
            let text = last.as_ref().map_or("", |(_, text)| text);
            let stays = text == old.text || last.as_ref().is_some_and(is_stuck);
            Ok::<_, Infallible>((!stays).then(|| copy(Cell::written(text), out)))
        });
        cells
    }

    /// Settles whether the column's results can be used.
    fn judge(&self, column: &mut Column) {
        let table = self.placed.table();
        let mut lacks_results = false;
        let mut has_formulas = false;
        column.cells.tally(&table.rows, |cell, _| {
            lacks_results |= cell.lacks_result() && cell.tag.is_formula();
            has_formulas |= cell.tag.is_formula();
            !lacks_results
        });
        let last = table.rows.len().checked_sub(1);
        let rows = last.map_or(0..0, |last| {
            self.placed.row_at(0)..self.placed.row_at(last) + 1
        });
        let has = |standing: Standing| {
            let mut runs = self.results.laid.runs_in(self.key);
            runs.any(|run| run.standing == standing && rows.contains(&run.rows.start))
        };
        let unusable = match (has(Standing::Placeholder), lacks_results) {
            (true, _) => Some(Unusable::Zeros),
            (false, true) => Some(Unusable::NeedsExcel),
            (false, false) => None,
        };
        if unusable.is_some() && has_formulas && column.formulas.is_none() {
            column.formulas = Some(Formulas {
                example: "…".into(),
                reads_anything: true,
                ..Formulas::default()
            });
        }
        if let Some(formulas) = &mut column.formulas {
            formulas.unusable = unusable.filter(|_| has_formulas);
            formulas.is_ours = has(Standing::Ours);
            let lacks = |id: &&RowId| column.cells.get(**id).lacks_result();
            let cause = table.rows.iter().take_while(|_| lacks_results).find(lacks);
            let stored = cause.map(|id| (column.formula_texts.shown.get(*id).text, self.row(*id)));
            if let Some((stored, row)) = stored.filter(|(stored, _)| !stored.is_empty()) {
                let formula = crate::formula::Formula::from_stored(stored).copied(row.into(), 0);
                formulas.example = formula.to_string().chars().take(80).collect();
            }
        }
    }
}

/// Gives the totals line a cell for each new column that has a total, and no other.
fn add_new_totals(placed: &Placed, table: &Table, origin: &mut Origin) {
    let row = totals_line(table).and_then(|line| line.file_row);
    let end = origin.surround.columns.end;
    let mut lines = origin.surround.below.iter_mut();
    let Some(line) = lines.find(|line| row.is_some() && line.file_row == row) else {
        return;
    };
    line.cells
        .retain(|cell| cell.total_of.is_none_or(|id| placed.had_column(id)));
    let has_total = |column: &&Column| column.formulas.as_ref().is_some_and(|own| own.has_total);
    for column in table.columns.iter().filter(has_total) {
        line.cells.push(OutsideCell {
            column: end,
            tag: Tag::FILLED_DOWN,
            total_of: Some(column.id),
            format: column
                .usual_tag
                .and_then(|tag| column.format_of(tag))
                .map(str::to_owned),
            ..OutsideCell::default()
        });
    }
    line.cells.sort_by_key(|cell| cell.column);
}

fn refresh_surround(results: &Results, placed: &Placed, table: &Table, origin: &mut Origin) {
    add_new_totals(placed, table, origin);
    let arrangement = results.arrangement;
    let sheet = &arrangement.workbook.sheets[placed.sheet];
    for line in origin.surround.lines_mut() {
        for cell in line.cells.iter_mut().filter(|cell| cell.tag.is_formula()) {
            let added = cell.total_of.filter(|id| !placed.had_column(*id));
            let place = match (added, line.file_row) {
                (Some(id), _) => placed.totals_row(arrangement).zip(placed.column_of(id)),
                (None, Some(row)) => arrangement.cell(placed.sheet, (row, cell.column)),
                (None, None) => {
                    set_needs_excel(cell);
                    continue;
                }
            };
            let Some((row, column)) = place else {
                continue;
            };
            let key = (placed.sheet, column);
            let run = results
                .laid
                .run_at(key, row)
                .map(|index| &results.laid.runs[index]);
            cell.formula = run.map(|run| run.to_stored());
            match results.outcome(key, row) {
                _ if run.is_some_and(|run| run.standing == Standing::Placeholder) => {
                    set_needs_excel(cell)
                }
                Outcome::NeedsExcel => set_needs_excel(cell),
                Outcome::Stored => {
                    let stored = sheet.cell(line.file_row.unwrap_or(0), cell.column);
                    cell.text = stored.text.to_owned();
                    cell.tag = stored.tag;
                }
                Outcome::Fresh(result) => {
                    let formats = Vec::from_iter(cell.format.clone());
                    let model = Tag::of(Kind::Number).with_format(Some(0));
                    let mut speller = Speller::new(&formats, arrangement.workbook.since_1904);
                    cell.text.clear();
                    cell.tag = speller.spell(result, model, &mut cell.text);
                }
            }
            if added.is_none() && !still_adds_up(cell, table) {
                cell.total_of = None;
            }
        }
    }
}

/// A formula that once equalled a column's sum by chance must not be given that sum in an export.
fn still_adds_up(cell: &OutsideCell, table: &Table) -> bool {
    let Some(column) = cell.total_of.and_then(|id| table.column_by_id(id)) else {
        return true;
    };
    let figures = column
        .figure_in(cell.cell())
        .zip(column.total(&table.data_rows()));
    figures.is_some_and(|(written, sum)| is_total(written, sum))
}

fn set_needs_excel(cell: &mut OutsideCell) {
    cell.text = Cell::NEEDS_EXCEL.text.to_owned();
    cell.tag = Cell::NEEDS_EXCEL.tag;
}

/// For a table that has changed and cannot be recalculated. Its columns' totals are added up again
/// for an export, but the other formulas around it may read anything.
pub fn outdate_surround(table: &mut Table) {
    let is_outdated = |cell: &OutsideCell| {
        cell.tag.is_formula() && cell.total_of.is_none() && cell.tag.kind() == Kind::Number
    };
    if table.origin().surround.cells().any(is_outdated) {
        table.edit_origin(|origin| {
            let cells = origin.surround.lines_mut().flat_map(|line| &mut line.cells);
            cells
                .filter(|cell| is_outdated(cell))
                .for_each(set_needs_excel);
        });
    }
}

/// Adds typed subtotals up again over the new results. Returns whether one has changed.
pub(crate) fn add_up_typed_subtotals(table: &mut Table, before: &Table) -> bool {
    let mut added = table.clone();
    if !added.add_up_again(before) {
        return false;
    }
    let mut is_changed = false;
    for (column, new) in table.columns.iter_mut().zip(&added.columns) {
        let Ok(cells) = column.cells.rewrite_rows(&added.rows, |id, cell, out| {
            let sum = Some(new.cells.get(id)).filter(|sum| !cell.tag.is_formula() && *sum != cell);
            is_changed |= sum.is_some();
            Ok::<_, Infallible>(sum.map(|sum| copy(sum, out)))
        });
        column.cells = cells;
    }
    is_changed
}
