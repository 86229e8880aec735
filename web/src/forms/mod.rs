//! Forms that take over the side panel until they are done.

mod checks;
mod clusters;
mod fields;
mod workspace;

use crate::commands;
use crate::controls::{button, message, text_field};
use crate::state::{Dialog, FormState, app};
use leptos::prelude::*;
use protocol::{Command, EntryId, Field, Form, HistoryCommand, PlanCommand, Shape};
use serde_json::{Value, json};

const FIRST_CONTROL: &str = ".dialog :is(input, select, textarea, button)";

fn close() {
    app().close_dialog();
}

/// The primary button's label, and what it does.
type Submit = (&'static str, Box<dyn Fn()>);

fn frame(title: String, body: AnyView, submit: Option<Submit>) -> AnyView {
    let (label, submit) = submit.unzip();
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        if let Some(submit) = &submit {
            submit();
        }
    };
    let is_shown = Memo::new(|_| app().shows_dialog());
    crate::browser::focus(FIRST_CONTROL);
    Effect::new(move |was_shown: Option<bool>| {
        if is_shown.get() && was_shown == Some(false) {
            crate::browser::focus(FIRST_CONTROL);
        }
        is_shown.get()
    });
    let refusal = || match app().form.get() {
        FormState::Refused(text) => Some(message("error", text)),
        FormState::Open | FormState::Submitted(_) => None,
    };
    let close_on_escape = |event: leptos::ev::KeyboardEvent| {
        if event.key() == "Escape" {
            close();
        }
    };
    view! {
        <form
            class="stack dialog"
            hidden=move || !is_shown.get()
            aria-label=title.clone()
            on:submit=submit
            on:keydown=close_on_escape
        >
            <div class="scroll">
                <section>
                    <h2>{title.clone()}</h2>
                    {body}
                </section>
            </div>
            {refusal}
            <div class="decision">
                {label
                    .map(|label| {
                        view! {
                            <button type="submit" class="primary">
                                {label}
                            </button>
                        }
                    })} {button("", "Cancel", close)}
            </div>
        </form>
    }
    .into_any()
}

/// Puts a column in the first field that takes one. Returns whether there was one.
fn prefill(fields: &[Field], record: &mut Value, column: &str) -> bool {
    fields.iter().any(|field| {
        let is_column = |shape: &Shape| matches!(shape, Shape::Text(format) if format == "column");
        let value = match &field.shape {
            shape if is_column(shape) => Some(json!(column)),
            Shape::List(item) if is_column(item) => Some(json!([column])),
            Shape::List(item) if let Shape::Record(inner) = &**item => {
                let mut entry = fields::blank(item);
                prefill(inner, &mut entry, column).then(|| json!([entry]))
            }
            _ => None,
        };
        value.map(|value| record[&field.name] = value).is_some()
    })
}

/// Every step, by menu. With a column, each form starts out with it.
pub fn step_menu(column: Option<String>, chosen: impl Fn() + Copy + 'static) -> AnyView {
    let forms = app()
        .catalogue
        .with_untracked(|catalogue| catalogue.steps.clone());
    let item = |form: &Form| {
        let mut step = fields::blank(&Shape::Record(form.fields.clone()));
        step["op"] = json!(form.op);
        if let Some(column) = &column {
            let _ = prefill(&form.fields, &mut step, column);
        }
        let open = move || {
            app().open_dialog(Dialog::Step(step.clone(), None));
            chosen();
        };
        button("item", form.title.clone(), open)
    };
    let mut menus: Vec<&str> = Vec::new();
    for form in &forms {
        if !menus.contains(&&*form.menu) {
            menus.push(&form.menu);
        }
    }
    let menu = |name: &str| {
        view! {
            <div>
                <h3>{name.to_owned()}</h3>
                {forms.iter().filter(|form| form.menu == name).map(item).collect_view()}
            </div>
        }
    };
    view! { <div class="menus">{menus.into_iter().map(menu).collect_view()}</div> }.into_any()
}

fn name_for(result: &str) -> String {
    let workspace = &app().screen.read_untracked().workspace;
    let current = workspace
        .tables
        .iter()
        .find(|table| Some(table.id) == workspace.current);
    let name = format!("{} {result}", current.map_or("", |table| &table.name));
    protocol::unused_name(&name, |name| {
        workspace
            .tables
            .iter()
            .any(|table| table.name.eq_ignore_ascii_case(name))
    })
}

fn step(start: Value, replaces: Option<EntryId>) -> Option<AnyView> {
    let form = app().catalogue.with_untracked(|catalogue| {
        catalogue
            .steps
            .iter()
            .find(|form| start["op"] == *form.op)
            .cloned()
    })?;
    let steps = app()
        .screen
        .read_untracked()
        .plan()
        .map(|plan| plan.steps.clone())
        .unwrap_or_default();
    // A new step goes before one that has failed.
    let place = steps
        .into_iter()
        .find(|step| replaces.map_or(step.failed, |id| step.id == id));
    let columns = place.map_or_else(|| app().columns(), |step| step.columns);
    // These are usually wanted beside their table, not in place of it.
    let result = match (replaces, &*form.op) {
        (None, "group" | "pivot") => Some("summary"),
        (None, "reconcile") => Some("reconciled"),
        _ => None,
    };
    let new_table = RwSignal::new(result.map(name_for).unwrap_or_default());
    let place = result.map(|_| {
        text_field(
            "Name of the new table (empty replaces this one)",
            new_table.get_untracked(),
            true,
            move |name| new_table.set(name),
        )
    });
    let editing = fields::Editing {
        step: RwSignal::new(start),
        columns: StoredValue::new(columns),
    };
    let fields = form.fields.clone();
    let submit = move || {
        let step = editing.step.get_untracked();
        if let Some(fault) = checks::first_fault(&fields, &step) {
            return app().form.set(FormState::Refused(fault));
        }
        let name = new_table.get_untracked();
        let first = (!name.trim().is_empty()).then(|| json!({"op": "new_table", "name": name}));
        let steps = first.into_iter().chain([step]).collect();
        commands::submit(Command::Plan(PlanCommand::Submit { steps, replaces }));
    };
    let help =
        (!form.help.is_empty()).then(|| view! { <p class="hint">{form.help.replace('`', "")}</p> });
    Some(frame(
        form.title,
        (fields::record(editing, "", &form.fields), place, help).into_any(),
        Some(("Preview", Box::new(submit))),
    ))
}

pub fn dialog() -> Option<AnyView> {
    let dialog = app().dialog.get()?;
    untrack(|| match dialog {
        Dialog::Steps => Some(frame("Add a step".into(), step_menu(None, || {}), None)),
        Dialog::Step(start, replaces) => step(start, replaces),
        Dialog::Clusters(column, clusters) => Some(clusters::clusters(column, clusters)),
        Dialog::Compare => Some(workspace::compare()),
        Dialog::Address => Some(workspace::address()),
        Dialog::Recipe(changes) => Some(workspace::recipe(changes)),
        Dialog::RenameTable(table, name) => Some(workspace::rename(name, move |to| {
            HistoryCommand::RenameTable { table, to }
        })),
        Dialog::RenameFile(path) => Some(workspace::rename(path.clone(), move |to| {
            HistoryCommand::RenameFile {
                from: path.clone(),
                to,
            }
        })),
    })
}
