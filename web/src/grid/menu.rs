//! A column's menu: what is in it, how to look at it, and the steps that can change it.

use super::Sheet;
use crate::commands::{query, send};
use crate::controls::{button, select, text_field};
use crate::state::app;
use leptos::prelude::*;
use protocol::*;
use serde_json::json;

const WIDTH: f64 = 640.0;

fn profile(profile: Profile, close: impl Fn() + Copy + 'static) -> AnyView {
    let tallest = profile.bars.iter().map(|bar| bar.1).max().unwrap_or(1);
    let bar = |(label, count): (String, usize)| {
        view! {
            <li style=format!("--share:{}%", count * 100 / tallest)>
                <span>{label}</span>
                <span>{grouped(count)}</span>
            </li>
        }
    };
    let odd = if profile.odd > 0 {
        format!(" · {} that do not fit", grouped(profile.odd))
    } else {
        String::new()
    };
    view! {
        <p class="hint">
            {format!(
                "{} · {} blank{odd}",
                counted(profile.distinct, "different value"),
                grouped(profile.blanks),
            )}
        </p>
        <ul class="bars">{profile.bars.into_iter().map(bar).collect_view()}</ul>
        <ul class="list">
            {profile
                .suggestions
                .into_iter()
                .map(|found| crate::panel::suggestion(found, close))
                .collect_view()}
        </ul>
    }
    .into_any()
}

/// A filter that is refused leaves the menu open, with its text.
pub fn close_when_applied(sheet: Sheet) {
    let arrangement = Memo::new(move |_| sheet.grid.read().arrangement);
    Effect::new(move || {
        arrangement.with(|_| ());
        if sheet.menu.get_untracked().is_some() {
            sheet.menu.set(None);
            sheet.focus();
        }
    });
}

pub fn menu(sheet: Sheet, id: u32) -> Option<AnyView> {
    let grid = sheet.grid.get();
    let index = grid.columns.iter().position(|column| column.id == id)?;
    let GridColumn { name, reading, .. } = grid.columns[index].clone();
    let ambiguous = grid.columns[index].is_ambiguous();
    let importing = app().screen.read().import().is_some();
    let close = move || {
        sheet.menu.set(None);
        if !untrack(|| app().shows_dialog()) {
            sheet.focus();
        }
    };
    let look = move |command: ViewCommand| {
        send(Command::View(command));
        close();
    };
    app().profile.set(None);
    query(Query::Profile(id));
    crate::browser::focus(".menu");
    let column = name.clone();
    let read_as = move |choice: String| {
        match choice.parse().ok().filter(|_| importing) {
            Some(choice) => {
                crate::panel::reread(|options| _ = options.readings.insert(column.clone(), choice))
            }
            None => send(Command::Plan(PlanCommand::Add(vec![
                json!({"op": "read_as", "column": column, "reading": choice}),
            ]))),
        }
        close();
    };
    let readings = ambiguous
        .then(|| (String::new(), "Not settled".to_owned()))
        .into_iter()
        .chain(Choice::ALL.map(|(_, name, label)| (name.to_owned(), label.to_owned())));
    let reading = (importing || grid.editable).then(|| {
        select(
            "Read as",
            readings.collect(),
            if ambiguous { "" } else { reading.name() },
            read_as,
        )
    });
    let shown_name = name.clone();
    let rename = move |new: String| {
        crate::panel::reread(|options| {
            // The options know a column by the name that the file gives it.
            let earlier = options
                .names
                .iter()
                .find(|(_, given)| **given == shown_name);
            let original = earlier
                .map_or(&shown_name, |(original, _)| original)
                .clone();
            if let Some(reading) = options.readings.remove(&shown_name) {
                options.readings.insert(original.clone(), reading);
            }
            options.names.insert(original, new.trim().to_owned());
        });
        close();
    };
    let naming = importing.then(|| text_field("Name", name.clone(), false, rename));
    let filter = grid
        .filter
        .filter(|filter| filter.0 == id)
        .map(|filter| filter.1)
        .unwrap_or_default();
    let cluster = move || {
        query(Query::Clusters(id));
        close();
    };
    let left = (sheet.view.edges.read()[index] - sheet.view.left.get())
        .min(sheet.view.size.get().0 - if grid.editable { WIDTH } else { 280.0 })
        .max(4.0);
    let content = view! {
        <div class="about">
            <h2>{name.clone()}</h2>
            {move || {
                app()
                    .profile
                    .get()
                    .filter(|profile| profile.column == id)
                    .map(|own| profile(own, close))
            }}
            {naming}
            {reading}
            {grid.editable.then(|| button("", "Find similar spellings", cluster))}
            <h3>"Just for viewing"</h3>
            <div class="actions">
                {button(
                    "small",
                    "View ascending",
                    move || look(ViewCommand::Sort(Some((id, false)))),
                )}
                {button(
                    "small",
                    "View descending",
                    move || look(ViewCommand::Sort(Some((id, true)))),
                )}
            </div>
            {text_field(
                "Show rows with (text, or >100)",
                filter,
                false,
                move |text| send(Command::View(ViewCommand::Filter(Some((id, text))))),
            )}
        </div>
        {grid.editable.then(|| crate::forms::step_menu(Some(name.clone()), close))}
    };
    Some(popup(
        format!("Column {name}"),
        format!("left:{left}px"),
        close,
        content,
    ))
}

/// A box over the grid, which closes on Escape or on a click outside it.
pub fn popup(
    label: String,
    position: String,
    close: impl Fn() + Copy + Send + 'static,
    content: impl IntoView + 'static,
) -> AnyView {
    view! {
        <div class="backdrop" on:mousedown=move |_| close()></div>
        <div
            class="menu"
            role="dialog"
            tabindex="-1"
            aria-label=label
            style=position
            on:keydown=move |event| {
                if event.key() == "Escape" {
                    close()
                }
            }
        >
            {content}
        </div>
    }
    .into_any()
}
