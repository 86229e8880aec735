//! The bars above and below the grid.

use super::Sheet;
use crate::commands::{query, send};
use crate::controls::{button, checkbox, command_button, named_button};
use crate::marks;
use crate::state::app;
use leptos::prelude::*;
use protocol::*;

const MAX_SHOWN_CHARS: usize = 2_000;

fn tell(command: ViewCommand) {
    send(Command::View(command));
}

/// Each way in which the view is narrowed or ordered, with the command that clears it.
fn narrowings(grid: &Grid) -> Vec<(String, ViewCommand)> {
    let name = |id: u32| {
        grid.columns
            .iter()
            .find(|column| column.id == id)
            .map_or("", |column| &column.name)
    };
    let mut found = Vec::new();
    if let Some(words) = &grid.focus {
        found.push((words.clone(), ViewCommand::Focus(None)));
    }
    if let Some((id, _)) = grid.sort {
        found.push((
            format!("Viewed in order of {}", name(id)),
            ViewCommand::Sort(None),
        ));
    }
    if let Some((id, text)) = &grid.filter {
        found.push((
            format!("Viewing {}: {text}", name(*id)),
            ViewCommand::Filter(None),
        ));
    }
    found
}

fn chip((words, clear): (String, ViewCommand)) -> AnyView {
    named_button(
        "chip",
        &format!("{words} ✕"),
        format!("Clear: {words}"),
        move || tell(clear.clone()),
    )
}

fn leave_out_buttons(sheet: Sheet) -> impl IntoView {
    let area = sheet.area();
    let one = |noun: &str, is_several: bool, extent: Extent| {
        let text = if is_several {
            format!("{noun}s")
        } else {
            noun.to_owned()
        };
        let name = format!(
            "Leave out {} {}",
            if is_several { "these" } else { "this" },
            text.to_lowercase()
        );
        named_button("small", &text, name, move || {
            send(Command::Edit(
                sheet.cursor.get_untracked(),
                EditCommand::LeaveOut(extent),
            ));
            sheet.focus();
        })
    };
    view! {
        <span class="hint">"Leave out"</span>
        {one("Cell", sheet.has_range(), Extent::Cells)}
        {one("Row", area.lines.len() > 1, Extent::Rows)}
        {one("Column", area.columns.len() > 1, Extent::Columns)}
    }
}

pub fn toolbar(sheet: Sheet) -> impl IntoView {
    let grid = sheet.grid;
    let changes_only =
        Memo::new(move |_| grid.with(|grid| grid.reviewing.then_some(grid.changes_only)));
    let has_drifted = Memo::new(move |_| grid.read().has_drifted);
    let narrowings = Memo::new(move |_| grid.with(narrowings));
    let can_leave_out = app().part(|screen| {
        screen.plan().is_some_and(|plan| !plan.only_answer)
            && screen.grid.as_ref().is_some_and(|grid| grid.reviewing)
    });
    // Moving the cursor must not redraw a button that is being pressed.
    let shape = Memo::new(move |_| (sheet.area().lines.len() > 1, sheet.area().columns.len() > 1));
    let leave_out = move || {
        shape.with(|_| ());
        can_leave_out
            .get()
            .then(|| untrack(|| leave_out_buttons(sheet)))
    };
    let find = move |event: leptos::ev::KeyboardEvent| match &*event.key() {
        "Enter" => query(Query::Find {
            text: event_target_value(&event),
            after: sheet.active(),
            backwards: event.shift_key(),
        }),
        "Escape" => sheet.focus(),
        _ => {}
    };
    let apply_again = || {
        command_button(
            "small",
            "Apply again",
            Command::View(ViewCommand::ApplyAgain),
        )
    };
    view! {
        <div class="bar">
            <h2>{move || grid.read().table.clone()}</h2>
            {move || {
                changes_only
                    .get()
                    .map(|only| checkbox(
                        "Changes only",
                        only,
                        |on| tell(ViewCommand::ChangesOnly(on)),
                    ))
            }}

            <span class="spring"></span>
            {leave_out}
            <input id="find" type="search" placeholder="Find" aria-label="Find" on:keydown=find />
        </div>
        <div class="bar views" hidden=move || narrowings.read().is_empty()>
            {move || narrowings.get().into_iter().map(chip).collect_view()}
            {move || has_drifted.get().then(apply_again)}
        </div>
    }
}

fn active_value(selected: Selected) -> AnyView {
    let short = |text: &str| text.chars().take(MAX_SHOWN_CHARS).collect::<String>();
    let value = match &selected.old {
        Some(old) => marks::change(&short(old), &short(&selected.text)),
        None => marks::spaces(&short(&selected.text)),
    };
    let remark = selected.is_ours.then_some(" (worked out by Countersign)");
    view! {
        {selected.address.map(|address| view! { <span class="address">{address}</span> })}
        {selected.formula.map(|formula| view! { <code>{short(&formula)}</code> })}
        {value}
        {remark}
    }
    .into_any()
}

fn figures(selected: Selected) -> String {
    let sum = selected
        .sum
        .map(|sum| format!(" · Sum {sum}"))
        .unwrap_or_default();
    format!("Count {}{sum}", grouped(selected.count))
}

fn size(grid: &Grid) -> String {
    let rows = counted(grid.rows as usize, "row");
    if grid.lines == grid.rows {
        rows
    } else {
        format!("{} in view · {rows}", grouped(grid.lines))
    }
}

pub fn status_bar(sheet: Sheet) -> impl IntoView {
    let grid = sheet.grid;
    let selected = app().selected;
    let is_editable = Memo::new(move |_| grid.read().editable);
    let has_edits = app().part(super::ends_in_hand_edits);
    let edit = move |label: &'static str, command: EditCommand| {
        button("link", label, move || {
            sheet.edit(command.clone());
            sheet.focus();
        })
    };
    let is_importing = app().part(|screen| screen.import().is_some());
    let change_role = move || {
        button("link", "Row role", move || {
            sheet.is_role_menu_open.set(true)
        })
    };
    let edits = move || {
        view! {
            {edit("Insert rows above", EditCommand::InsertRowsAbove)}
            {button(
                "link",
                "Add a row",
                move || {
                    let line = sheet.new_line();
                    sheet.go_to((line, 0), false);
                    sheet.expect_lines(line + 1);
                    sheet.edit(EditCommand::AddRow);
                    sheet.focus();
                },
            )}
            {edit("Delete rows", EditCommand::DeleteRows)}
        }
    };
    view! {
        <div class="bar below">
            <span class="value">{move || selected.get().map(active_value)}</span>
            <strong>{move || selected.get().filter(|_| sheet.has_range()).map(figures)}</strong>
            {move || {
                has_edits
                    .get()
                    .then(|| command_button("link", "Take back the last edit", Command::Undo))
            }}
            {move || is_editable.get().then(edits)}
            {move || (is_editable.get() || is_importing.get()).then(change_role)}
            <span class="size">{move || grid.with(size)}</span>
        </div>
    }
}
