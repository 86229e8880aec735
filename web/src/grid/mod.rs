//! A virtual grid: it draws the cells in view, and asks the engine for them.

mod body;
mod cursor;
mod editor;
mod keys;
mod menu;
mod opening;
mod pointer;
mod roles;
mod toolbar;
mod viewport;

use crate::commands::send;
use crate::state::app;
use leptos::html::{Div, Textarea};
use leptos::prelude::*;
use protocol::{Command, EditCommand, Fate, Grid, Screen, Selection};
use std::collections::HashMap;
use viewport::Viewport;

/// A line and a column.
type Place = (u32, u32);

#[derive(Clone, Copy)]
struct Sheet {
    grid: Memo<Grid>,
    view: Viewport,
    cursor: RwSignal<Selection>,
    is_editing: RwSignal<bool>,
    /// The cell's own text is being edited, or has been asked for, so arrow keys move within it.
    amending: RwSignal<opening::Amending>,
    /// While a row is being typed across with Tab, the column that it started in.
    run_start: StoredValue<Option<u32>>,
    /// How many lines there will be once the edits that are on their way have landed.
    lines_expected: StoredValue<u32>,
    /// The height of the last copy or cut.
    lines_copied: StoredValue<u32>,
    /// The id of the column whose menu is open.
    menu: RwSignal<Option<u32>>,
    is_role_menu_open: RwSignal<bool>,
    /// Widths that the user has dragged, by column id.
    widths: RwSignal<HashMap<u32, f64>>,
    editor: NodeRef<Textarea>,
}

impl Sheet {
    fn focus(self) {
        if let Some(editor) = self.editor.get_untracked() {
            let _ = editor.focus();
        }
    }

    fn edit(self, command: EditCommand) {
        if self.grid.read_untracked().editable {
            app().has_edit_on_its_way.set(true);
            send(Command::Edit(self.cursor.get_untracked(), command));
        } else {
            refuse_edit();
        }
    }
}

fn refuse_edit() {
    app().tell(
        "Approve or discard what is on screen before editing these cells.",
        false,
    );
}

fn ends_in_hand_edits(screen: &Screen) -> bool {
    screen
        .plan()
        .and_then(|plan| plan.steps.last())
        .is_some_and(|step| step.json.is_none())
}

/// A column that a plan has just added or changed is brought into view, unless the user is typing.
fn reveal_changed_columns(sheet: Sheet) {
    let is_typing = app().part(ends_in_hand_edits);
    let changed = Memo::new(move |_| {
        let last = sheet
            .grid
            .read()
            .columns
            .iter()
            .rposition(|column| column.fate != Fate::Same);
        last.filter(|_| !is_typing.get())
    });
    Effect::new(move || {
        if let Some(column) = changed.get() {
            request_animation_frame(move || sheet.view.reveal_column(column as u32));
        }
    });
}

pub fn sheet() -> impl IntoView {
    let grid = app().part(|screen| screen.grid.clone().unwrap_or_default());
    let widths = RwSignal::default();
    let scroller = NodeRef::<Div>::new();
    let sheet = Sheet {
        grid,
        view: Viewport::new(grid, widths, scroller),
        cursor: RwSignal::default(),
        is_editing: RwSignal::default(),
        amending: RwSignal::default(),
        run_start: StoredValue::default(),
        lines_expected: StoredValue::default(),
        lines_copied: StoredValue::default(),
        menu: RwSignal::default(),
        is_role_menu_open: RwSignal::default(),
        widths,
        editor: NodeRef::new(),
    };
    let table = Memo::new(move |_| grid.read().id);
    Effect::new(move || {
        table.with(|_| ());
        widths.update(HashMap::clear);
    });
    menu::close_when_applied(sheet);
    cursor::follow_the_grid(sheet);
    reveal_changed_columns(sheet);
    view! {
        {toolbar::toolbar(sheet)}
        <div class="frame" on:keydown=move |event| keys::key(sheet, &event)>
            {body::body(sheet, scroller)}
            {editor::editor(sheet)}
            {move || {
                (grid.read().lines == 0)
                    .then(|| view! { <p class="nothing">"No rows to show."</p> })
            }}
        </div>
        {move || sheet.menu.get().and_then(|id| untrack(|| menu::menu(sheet, id)))}
        {move || sheet.is_role_menu_open.get().then(|| untrack(|| roles::menu(sheet)))}
        {toolbar::status_bar(sheet)}
    }
}
