//! Puts each formula in its new place, and joins those that are copies of each other into runs.

use super::shapes::{Followed, Shapes};
use super::{Laid, Outside, Run, Shape, Standing};
use crate::arrangement::{Arrangement, Placed};
use crate::evaluator::{Block, Evaluator};
use crate::formula::Reference;
use crate::own::OwnHome;
use crate::trust::Doubts;
use origin::workbook::Sheet;
use std::rc::Rc;
use table::{Column, RowId};

pub(super) struct Layer<'a> {
    pub arrangement: &'a Arrangement<'a>,
    doubts: &'a Doubts,
    pub shapes: Shapes<'a>,
    /// Those of the formula that is being laid.
    pub followed: Followed,
    homes: Vec<(u32, u32)>,
    pub laid: Laid,
}

/// One cell's formula, apart from its references.
pub(super) struct Entry<'s> {
    pub sheet: usize,
    pub cell: (u32, u32),
    pub shape: &'s Rc<Shape>,
    pub standing: Standing,
    pub is_new: bool,
    pub block: Option<Block>,
}

pub fn lay<'a>(
    arrangement: &'a Arrangement<'a>,
    doubts: &'a Doubts,
    evaluator: &'a dyn Evaluator,
) -> Laid {
    let mut layer = Layer {
        arrangement,
        doubts,
        shapes: Shapes::new(arrangement, evaluator),
        followed: Followed::default(),
        homes: Vec::new(),
        laid: Laid::default(),
    };
    for (index, sheet) in arrangement.workbook.sheets.iter().enumerate() {
        layer.lay_outside(index, sheet);
    }
    for placed in &arrangement.tables {
        for (position, column) in placed.table().columns.iter().enumerate() {
            layer.lay_column(placed, placed.column_at(position), column);
        }
    }
    layer.laid
}

fn are_copies(first: &[Reference], rows: usize, next: &[Reference]) -> bool {
    let mut pairs = first.iter().zip(next);
    pairs.all(|(first, next)| {
        first.copied(rows as i64, 0) == *next || (first.is_broken && next.is_broken)
    })
}

impl<'a> Layer<'a> {
    fn lay_outside(&mut self, index: usize, sheet: &'a Sheet) {
        let arrangement = self.arrangement;
        let tables: Vec<&Placed> = arrangement.on(index).collect();
        let columns = (0..).zip(&sheet.columns);
        for (column, _) in columns.filter(|(_, own)| !own.formulas.is_unused()) {
            for row in 0..sheet.height {
                let is_in_table = || tables.iter().any(|own| own.held(row, column));
                let Some(stored) = sheet.formula(row, column).filter(|_| !is_in_table()) else {
                    continue;
                };
                let old = (row, column);
                if let Some(new) = arrangement.cell(index, old) {
                    self.lay_stored(index, [old, new], stored);
                    self.laid.outside.push(Outside {
                        sheet: index,
                        old,
                        new,
                    });
                }
            }
        }
    }

    fn lay_column(&mut self, placed: &'a Placed, place: u32, column: &'a Column) {
        let sheet = &self.arrangement.workbook.sheets[placed.sheet];
        let is_old = placed.had_column(column.id);
        let texts = &column.formula_texts;
        let imported = sheet.columns.get(column.id as usize).filter(|_| is_old);
        if texts.own.is_unused() && imported.is_none_or(|own| own.formulas.is_unused()) {
            return;
        }
        let table = placed.table();
        let first_run = self.laid.runs.len();
        let mut waiting = Vec::new();
        for (position, id) in table.rows.iter().copied().enumerate() {
            if !column.cells.get(id).tag.is_formula() {
                continue;
            }
            let cell = (placed.row_at(position), place);
            let own = texts.own.get(id).text;
            if !own.is_empty() {
                self.lay_own(placed, id, cell, own);
            } else if !placed.moves.old_rows.holds(id) {
                waiting.push(cell.0);
            } else if let Some(stored) = sheet.formula(id, column.id).filter(|_| is_old) {
                self.lay_stored(placed.sheet, [(id, column.id), cell], stored);
            }
        }
        if !waiting.is_empty() {
            self.fill_down(placed, (place, column), first_run, &waiting);
        }
        if column.formulas.as_ref().is_some_and(|own| own.has_total) {
            self.add_total(placed, place);
        }
    }

    /// A formula that the workbook came with.
    fn lay_stored(&mut self, sheet: usize, [old, new]: [(u32, u32); 2], stored: &'a str) {
        let source = &self.arrangement.workbook.sheets[sheet];
        let linked = self.shapes.get(sheet, old, stored);
        let resolved = &linked.shape.resolved;
        self.find_homes(&source.name, old);
        let mut standing = self
            .doubts
            .standing(self.arrangement.workbook, sheet, old, resolved);
        let reads_others = linked
            .follow(&self.homes, &mut self.followed)
            .unwrap_or_else(|cause| {
                self.laid.obstacle.get_or_insert(cause);
                standing = Standing::Stuck;
                true
            });
        let is_displaced = || self.arrangement.tables.iter().any(|own| !own.moves.still);
        let rests_on_places = resolved.is_positional || resolved.usage.reads_anything;
        if reads_others || standing == Standing::Ours || (rests_on_places && is_displaced()) {
            self.laid.changed.add_cell((sheet, new.1), new.0);
        }
        let block = resolved.formula.is_array.then(|| {
            let array = source.arrays.iter().find(|own| own.area.corner() == old);
            let (height, width) = array.map_or((1, 1), |own| own.area.size());
            Block {
                height,
                width,
                is_dynamic: array.is_some_and(|own| own.is_dynamic),
            }
        });
        self.add(Entry {
            sheet,
            cell: new,
            shape: &linked.shape,
            standing,
            is_new: false,
            block,
        });
    }

    fn find_homes(&mut self, sheet: &str, mut cell: (u32, u32)) {
        self.homes.clear();
        self.homes.push(cell);
        let earlier_rounds = self.shapes.rounds.len().saturating_sub(1);
        for round in &self.shapes.rounds[..earlier_rounds] {
            let moves = round.iter().find(|moves| moves.sheet == sheet);
            cell = moves
                .and_then(|own| own.cell(cell.0, cell.1))
                .unwrap_or(cell);
            self.homes.push(cell);
        }
    }

    fn lay_own(&mut self, placed: &'a Placed, id: RowId, cell: (u32, u32), stored: &'a str) {
        let in_table = (
            placed.moves.rows.span.start,
            placed.moves.columns.span.start,
        );
        let linked = self.shapes.get(placed.sheet, in_table, stored);
        let shape = &linked.shape;
        let home = OwnHome {
            arrangement: self.arrangement,
            placed,
            id,
            row: cell.0,
        };
        let follow = |sheets: &[Option<usize>], references: &[Reference], out: &mut Vec<_>| {
            let references = sheets.iter().zip(references);
            out.clear();
            out.extend(references.map(|(sheet, own)| home.follow(*sheet, own)));
        };
        let Followed { written, resolved } = &mut self.followed;
        follow(&shape.written_sheets, &shape.written.references, written);
        follow(
            &shape.resolved.sheets,
            &shape.resolved.formula.references,
            resolved,
        );
        // A sort may have put it among the cells that it reads.
        let mut reads = shape.resolved.sheets.iter().zip(resolved.iter());
        let is_own_cell = |(sheet, own): (&Option<usize>, &Reference)| {
            *sheet == Some(placed.sheet) && !own.is_broken && own.area().holds(cell.0, cell.1)
        };
        if !shape.resolved.is_positional && reads.any(is_own_cell) {
            let name = origin::cell_name(cell.0, cell.1);
            let cause = format!("the formula in {name} would read its own cell");
            self.laid.obstacle.get_or_insert(crate::Obstacle(cause));
        }
        // A workspace from elsewhere may hold anything.
        if shape.resolved.may_call_out {
            return self
                .laid
                .left_blank
                .add_cell((placed.sheet, cell.1), cell.0);
        }
        self.add(Entry {
            sheet: placed.sheet,
            cell,
            shape,
            standing: Standing::Ours,
            is_new: true,
            block: shape.written.is_array.then_some(Block {
                height: 1,
                width: 1,
                is_dynamic: true,
            }),
        });
    }

    /// Adds a cell whose references are in `followed`.
    pub fn add(&mut self, entry: Entry) {
        let (row, column) = entry.cell;
        let Followed { written, resolved } = &self.followed;
        if entry.is_new {
            self.laid.changed.add_cell((entry.sheet, column), row);
        }
        if let Some(last) = self.laid.runs.last_mut()
            && (last.key(), last.rows.end) == ((entry.sheet, column), row)
            && Rc::ptr_eq(&last.shape, entry.shape)
            && (last.standing, last.is_new) == (entry.standing, entry.is_new)
            && last.block == entry.block
            && are_copies(&last.references, last.rows.len(), resolved)
            && are_copies(&last.written_references, last.rows.len(), written)
        {
            last.rows.end += 1;
            return;
        }
        self.laid.runs.push(Run {
            sheet: entry.sheet,
            column,
            rows: row..row + 1,
            shape: entry.shape.clone(),
            references: resolved.clone(),
            written_references: written.clone(),
            standing: entry.standing,
            is_new: entry.is_new,
            block: entry.block,
            leads_from_row_to_row: false,
        });
    }
}
