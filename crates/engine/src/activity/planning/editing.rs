//! Typing, pasting, inserting and leaving out in the grid. Here a line on the screen becomes a
//! row's identity.

use super::Planning;
use crate::context::Context;
use crate::plan::{Action, ColumnRef, Edit, Entry, HandEdits, Identities, Mark, Record, RowRef};
use crate::view::{Placement, View};
use crate::{EngineError, Host, Outcome};
use protocol::{Amended, Area, EditCommand, EntryId, Extent, Keystroke, PlanCommand, Selection};
use std::ops::Range;
use std::rc::Rc;
use table::change::ColumnChange;
use table::{Column, Convention};

const MAX_CELLS_AT_ONCE: usize = 1_000_000;

/// The grid as the user saw it, with the means to name what is in it.
struct Grid<'a> {
    view: &'a View,
    identities: Rc<Identities>,
    /// For any rows that the edit inserts.
    new_id: EntryId,
}

impl Grid<'_> {
    /// The rows on these lines that the table will have.
    fn rows(&self, lines: &Range<u32>) -> impl Iterator<Item = RowRef> {
        let live = self
            .view
            .lines(lines)
            .iter()
            .filter(|line| self.view.is_live(line));
        live.map(|line| self.identities.row_ref(line.row))
    }

    /// The grid's columns in this range, removed ones too.
    fn places(&self, range: &Range<u32>) -> impl Iterator<Item = &ColumnChange> + use<'_> {
        let columns = self.view.tab.change.columns.iter();
        columns.take(range.end as usize).skip(range.start as usize)
    }

    fn columns(&self, range: Range<u32>) -> impl Iterator<Item = ColumnRef> {
        let kept = self.places(&range).filter(|place| place.after.is_some());
        kept.map(|place| self.identities.column_ref(place.id))
    }

    /// How each of so many columns reads what goes into it. A block that shows its own way needs none.
    fn conventions(
        &self,
        first: u32,
        width: usize,
        texts: &[Vec<String>],
    ) -> Vec<Option<Convention>> {
        let change = &self.view.tab.change;
        let block_width = texts.iter().map(Vec::len).max().unwrap_or(1).max(1);
        let convention = |(across, column): (usize, &Column)| {
            let own = texts
                .iter()
                .filter_map(|line| line.get(across % block_width));
            let own: Vec<&str> = own.map(String::as_str).collect();
            column
                .convention()
                .filter(|_| column.foreign_reading(&own).is_none())
        };
        let columns = self
            .places(&(first..u32::MAX))
            .filter_map(|place| change.sides(place).1);
        columns.take(width).enumerate().map(convention).collect()
    }

    /// Refuses a cell that is being removed, since whatever went into it would be lost.
    fn check_writable(&self, (line, column): (u32, u32)) -> Outcome {
        let change = &self.view.tab.change;
        let row_stays = self
            .view
            .lines(&(line..line.saturating_add(1)))
            .iter()
            .all(|line| change.after.rows.holds(line.row));
        let column_stays = change
            .columns
            .get(column as usize)
            .is_some_and(|place| place.after.is_some());
        if row_stays && column_stays {
            Ok(())
        } else {
            Err(EngineError::BeingRemoved)
        }
    }

    /// Fills so many rows and columns from a corner on, passing over those that are being removed.
    fn fill(
        &self,
        corner: (u32, u32),
        (height, width): (usize, usize),
        texts: Vec<Vec<String>>,
    ) -> Outcome<Vec<Edit>> {
        check_size(height, width)?;
        let (line, column) = corner;
        let columns: Vec<ColumnRef> = self.columns(column..u32::MAX).take(width).collect();
        if columns.len() < width {
            return Err(EngineError::PastLastColumn);
        }
        // A kept duplicate can be typed in where it stands.
        let first = self
            .view
            .lines(&(line..line.saturating_add(1)))
            .iter()
            .filter(|line| line.is_twin);
        let first = first.map(|line| self.identities.row_ref(line.row));
        let mut rows: Vec<RowRef> = first
            .chain(self.rows(&(line..u32::MAX)))
            .take(height)
            .collect();
        let count = (height - rows.len()) as u32;
        let mut edits = Vec::new();
        if count > 0 {
            // The page may have expected more rows than came. Blank ones keep the edit on its line,
            // so that the cells typed beside it join the same record.
            let blanks = line.saturating_sub(self.view.line_count());
            check_size(blanks as usize, 1)?;
            rows.extend((blanks..blanks + count).map(|index| RowRef::Inserted {
                by: self.new_id,
                index,
            }));
            edits.push(Edit::Insert {
                id: self.new_id,
                before: None,
                count: blanks + count,
            });
        }
        let typed_as = self.conventions(column, width, &texts);
        edits.push(Edit::Set {
            rows,
            columns,
            texts,
            typed_as,
        });
        Ok(edits)
    }

    fn type_in(&self, place: (u32, u32), text: String) -> Outcome<Vec<Edit>> {
        if text.is_empty() && place.0 >= self.view.line_count() {
            return Ok(Vec::new());
        }
        self.check_writable(place)?;
        self.fill(place, (1, 1), vec![vec![text]])
    }

    fn amend(&self, place: (u32, u32), keystrokes: &[Keystroke]) -> Outcome<Vec<Edit>> {
        let before = self.view.text_at(place);
        let after = Amended::new(&before, keystrokes).text();
        if after == before {
            return Ok(Vec::new());
        }
        self.type_in(place, after)
    }

    /// As in a spreadsheet, a block is repeated over a selection that holds it a whole number of
    /// times.
    fn paste(&self, area: &Area, text: &str) -> Outcome<Vec<Edit>> {
        let texts = formats::split_pasted(text);
        let block_width = texts.iter().map(Vec::len).max().unwrap_or(0);
        if block_width == 0 {
            return Ok(Vec::new());
        }
        let span = |selected: usize, block: usize| {
            if selected > 0 && selected.is_multiple_of(block) {
                selected
            } else {
                block
            }
        };
        let live_lines = self
            .view
            .lines(&area.lines)
            .iter()
            .filter(|line| self.view.is_live(line))
            .count();
        let height = span(live_lines, texts.len());
        let width = span(self.columns(area.columns.clone()).count(), block_width);
        let corner = (area.lines.start, area.columns.start);
        if area.lines.len() == 1 && area.columns.len() == 1 {
            self.check_writable(corner)?;
        }
        self.fill(corner, (height, width), texts)
    }

    fn clear(&self, area: &Area) -> Outcome<Vec<Edit>> {
        check_size(area.lines.len(), area.columns.len())?;
        let rows: Vec<RowRef> = self.rows(&area.lines).collect();
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let columns = self.columns(area.columns.clone()).collect();
        Ok(vec![Edit::Set {
            rows,
            columns,
            texts: vec![vec![String::new()]],
            typed_as: Vec::new(),
        }])
    }

    fn mark(&self, area: &Area, extent: Extent) -> Outcome<Mark> {
        let places = self.places(&area.columns);
        let lines = if extent == Extent::Columns {
            &[]
        } else {
            self.view.lines(&area.lines)
        };
        let columns: Vec<ColumnRef> = match extent {
            Extent::Rows => Vec::new(),
            Extent::Cells | Extent::Columns => places
                .map(|place| self.identities.column_ref(place.id))
                .collect(),
        };
        check_size(lines.len(), columns.len().max(1))?;
        if lines.is_empty() && extent != Extent::Columns {
            return Err(EngineError::Needs("Select the cells to leave out first."));
        }
        let rows = lines
            .iter()
            .map(|line| self.identities.row_ref(line.row))
            .collect();
        Ok(Mark {
            id: self.new_id,
            scope: Some(self.identities.scope),
            rows,
            columns,
        })
    }
}

fn check_size(height: usize, width: usize) -> Outcome {
    if height.saturating_mul(width) > MAX_CELLS_AT_ONCE {
        return Err(EngineError::Needs(
            "That is more than 1,000,000 cells at once. Use a step from the column's menu instead.",
        ));
    }
    Ok(())
}

/// Edits collect in the last entry, unless some of that is left out: what is typed afterwards must
/// stand.
fn add_edits(record: &mut Record, edits: Vec<Edit>, identities: &Identities, new_id: EntryId) {
    let scope = Some(identities.scope);
    let overrides: Vec<EntryId> = record.marks.iter().map(|mark| mark.id).collect();
    let edits = edits.into_iter().map(Rc::new);
    if let Some(Entry {
        action: Action::Edits(last),
        skipped: false,
        unticked,
        ..
    }) = record.entries.last_mut()
        && unticked.is_empty()
        && last.scope == scope
        && overrides.iter().all(|mark| last.overrides.contains(mark))
    {
        last.edits.extend(edits);
    } else {
        let action = Action::Edits(HandEdits {
            scope,
            overrides,
            edits: edits.collect(),
        });
        record.entries.push(Entry::new(new_id, action));
    }
}

impl Planning {
    /// `view` is the one that the user acted on.
    pub async fn edit<H: Host>(
        &mut self,
        context: &mut Context<H>,
        view: &View,
        selection: Selection,
        command: EditCommand,
    ) -> Outcome {
        let is_mark = matches!(command, EditCommand::LeaveOut(_));
        if !(view.tab.editable || (is_mark && view.tab.identities.is_some())) {
            return Err(EngineError::NotEditable);
        }
        let identities = view
            .tab
            .identities
            .clone()
            .unwrap_or_else(|| self.run.latest().identities());
        let grid = Grid {
            view,
            identities,
            new_id: EntryId(context.host().random()),
        };
        let selection = view.locate(selection).ok_or(EngineError::SelectionLost)?;
        let area = selection.area();
        let mut record = self.record().clone();
        let mut inserted_at = None;
        let edits = match command {
            EditCommand::LeaveOut(extent) => {
                record.marks.push(Rc::new(grid.mark(&area, extent)?));
                self.revise(record, Placement::Marked);
                return self.preview(context, Placement::Marked).await;
            }
            EditCommand::SetRole(role) => {
                let step = steps::Step::SetRole {
                    rows: view.row_names(&area.lines)?,
                    role,
                };
                return self
                    .change(context, PlanCommand::Add(vec![step.to_json()]))
                    .await;
            }
            EditCommand::Type(text) => self.as_typed(grid.type_in(selection.active, text)?)?,
            EditCommand::Amend(keystrokes) => {
                self.as_typed(grid.amend(selection.active, &keystrokes)?)?
            }
            EditCommand::Paste(text) => grid.paste(&area, &text)?,
            EditCommand::PasteLastCopy => {
                let text = context.last_copy.as_ref().ok_or(EngineError::Needs(
                    "Nothing was pasted. Copy the cells again.",
                ))?;
                grid.paste(&area, text)?
            }
            EditCommand::Clear => grid.clear(&area)?,
            EditCommand::Cut => {
                let edits = grid.clear(&area)?;
                context.copy_cells(view.copy(&area));
                edits
            }
            EditCommand::InsertRowsAbove => {
                inserted_at = Some(area.lines.start);
                let before = grid.rows(&(area.lines.start..u32::MAX)).next();
                vec![Edit::Insert {
                    id: grid.new_id,
                    before,
                    count: area.lines.len() as u32,
                }]
            }
            EditCommand::AddRow => vec![Edit::Insert {
                id: grid.new_id,
                before: None,
                count: 1,
            }],
            EditCommand::DeleteRows => {
                let rows: Vec<RowRef> = grid.rows(&area.lines).collect();
                if rows.is_empty() {
                    Vec::new()
                } else {
                    vec![Edit::Delete { rows }]
                }
            }
        };
        if edits.is_empty() {
            return Ok(());
        }
        add_edits(
            &mut record,
            edits,
            &grid.identities,
            EntryId(context.host().random()),
        );
        self.revise(record, Placement::Kept);
        self.preview(context, Placement::Edited { inserted_at })
            .await?;
        self.refuse_last(context).await
    }
}
