//! Typing a formula into a cell of a workbook's table.

use super::Planning;
use crate::calculator::copy_of;
use crate::plan::{AddedColumn, Edit, HandEdits, Identities};
use crate::{EngineError, Outcome};
use origin::HasOrigin;
use std::rc::Rc;

impl Planning {
    /// Takes the edits that would enter a typed text as it is. If it starts with `=`, they enter a
    /// formula instead. An apostrophe before the `=` keeps it as text, as in Excel.
    pub(super) fn as_typed(&self, mut edits: Vec<Edit>) -> Outcome<Vec<Edit>> {
        let copy = copy_of(&self.run.latest().context.table);
        let Some((
            Edit::Set {
                rows,
                columns,
                texts,
                ..
            },
            copy,
        )) = edits.last_mut().zip(copy)
        else {
            return Ok(edits);
        };
        let (Some(row), Some(column), Some(text)) = (
            rows.first().cloned(),
            columns.first().cloned(),
            texts.iter_mut().flatten().next(),
        ) else {
            return Ok(edits);
        };
        if text.starts_with("'=") {
            text.remove(0);
            return Ok(edits);
        }
        if !text.starts_with('=') || text.trim() == "=" {
            return Ok(edits);
        }
        let typed = text.clone();
        edits.pop();
        let state = self.run.latest();
        let mut table = state.context.table.clone();
        let mut identities = Identities::clone(&state.identities());
        // The row may be one that this very edit adds.
        let earlier = HandEdits {
            scope: Some(identities.scope),
            overrides: Vec::new(),
            edits: edits.iter().cloned().map(Rc::new).collect(),
        };
        earlier.apply(&mut table, &mut identities)?;
        let written_for = identities.row(&row).ok_or(EngineError::SelectionLost)?;
        let is_added = |id: &u32| table.place().is_some_and(|place| !place.has_column(*id));
        let added = table.columns.iter().map(|own| own.id).filter(is_added);
        let added = added
            .map(|id| AddedColumn {
                id,
                column: identities.column_ref(id),
            })
            .collect();
        let (ids, family) = state.family(copy);
        let others = std::iter::zip(ids, family).filter(|(id, _)| *id != identities.scope.table);
        let tables = Vec::from_iter([table].into_iter().chain(others.map(|(_, other)| other)));
        edits.push(Edit::Formula {
            row,
            column,
            formula: workbook::typing::own_formula(&typed, &tables, written_for)?,
            written_for,
            added,
        });
        Ok(edits)
    }
}
