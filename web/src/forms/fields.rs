//! The controls for a step, made from its schema. Each edits the step's JSON at a pointer.

use crate::commands::send;
use crate::controls::{button, checkbox, details, named_button, plain_options, select, text_field};
use crate::state::app;
use leptos::prelude::*;
use protocol::{Command, Field, Shape};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Editing {
    pub step: RwSignal<Value>,
    pub columns: StoredValue<Vec<String>>,
}

pub fn blank(shape: &Shape) -> Value {
    match shape {
        Shape::Text(_) => json!(""),
        Shape::Integer { min, .. } => json!(min.max(&0)),
        Shape::Bool => json!(false),
        Shape::OpenBool => Value::Null,
        Shape::Choice(options) => json!(options.first().map(|option| &option.0)),
        Shape::List(_) => json!([]),
        Shape::Record(fields) => Value::Object(
            fields
                .iter()
                .map(|field| (field.name.clone(), start(field)))
                .collect(),
        ),
    }
}

/// A required list of records or names starts with room to type in.
fn start(field: &Field) -> Value {
    match &field.shape {
        Shape::List(item) if **item == Shape::Text("name".into()) => json!(["", ""]),
        Shape::List(item)
            if (field.required || field.name == "values") && matches!(**item, Shape::Record(_)) =>
        {
            json!([blank(item)])
        }
        shape => blank(shape),
    }
}

impl Editing {
    fn get(self, pointer: &str) -> Value {
        self.step
            .with_untracked(|step| step.pointer(pointer).cloned().unwrap_or_default())
    }

    fn text(self, pointer: &str) -> String {
        match self.get(pointer) {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }

    fn change(self, pointer: &str, change: impl FnOnce(&mut Value)) {
        if let Some(value) = self.step.write().pointer_mut(pointer) {
            change(value);
        }
    }

    fn setter(self, pointer: &str) -> impl Fn(String) + use<> {
        let pointer = pointer.to_owned();
        move |text| self.change(&pointer, |value| *value = text.into())
    }

    /// The names that a field of this format can take, if it is one that picks a name.
    fn names(self, format: &str) -> Option<Memo<Vec<String>>> {
        let tables = app().part(|screen| screen.workspace.tables.clone());
        Some(match format {
            "column" => Memo::new(move |_| self.columns.get_value()),
            "other-column" => Memo::new(move |_| {
                tables
                    .read()
                    .iter()
                    .filter(|table| self.step.read()["table"] == *table.name)
                    .flat_map(|table| table.columns.clone())
                    .collect()
            }),
            "table" => Memo::new(move |_| {
                let shown = app()
                    .screen
                    .with_untracked(|screen| screen.grid.as_ref().map(|grid| grid.table.clone()));
                tables
                    .read()
                    .iter()
                    .map(|table| table.name.clone())
                    .filter(|name| Some(name) != shown.as_ref())
                    .collect()
            }),
            _ => return None,
        })
    }
}

pub fn record(editing: Editing, pointer: &str, fields: &[Field]) -> AnyView {
    let control = |field: &Field| {
        // A step from a model or a recipe leaves out what it does not need.
        editing.change(pointer, |record| {
            if let Some(record) = record.as_object_mut() {
                record.entry(&*field.name).or_insert(blank(&field.shape));
            }
        });
        control(
            editing,
            format!("{pointer}/{}", field.name),
            field.label.clone(),
            &field.shape,
        )
    };
    fields.iter().map(control).collect_view().into_any()
}

fn control(editing: Editing, pointer: String, label: String, shape: &Shape) -> AnyView {
    match shape {
        Shape::Bool => checkbox(label, editing.get(&pointer) == true, move |on| {
            editing.change(&pointer, |value| *value = on.into())
        }),
        Shape::OpenBool => checkbox(label, editing.get(&pointer) == true, move |on| {
            editing.change(&pointer, |value| *value = on.then_some(true).into())
        }),
        Shape::Integer { .. } => text_field(label, editing.text(&pointer), true, move |text| {
            editing.change(&pointer, |value| {
                *value = text.trim().parse::<i64>().map_or(text.into(), Into::into)
            })
        }),
        Shape::Choice(options) => select(
            label,
            options.clone(),
            &editing.text(&pointer),
            editing.setter(&pointer),
        ),
        Shape::Record(fields) => record(editing, &pointer, fields),
        Shape::List(item) => match &**item {
            Shape::Text(format) if let Some(names) = editing.names(format) => {
                several(editing, pointer, label, names)
            }
            item => list(editing, pointer, label, item.clone()),
        },
        Shape::Text(format) => match editing.names(format) {
            Some(names) => one_of(editing, pointer, label, names, format == "table"),
            None if matches!(&**format, "code" | "formula") => {
                source(editing, pointer, label, format == "formula")
            }
            None => text_field(
                label,
                editing.text(&pointer),
                true,
                editing.setter(&pointer),
            ),
        },
    }
}

fn one_of(
    editing: Editing,
    pointer: String,
    label: String,
    names: Memo<Vec<String>>,
    is_table: bool,
) -> AnyView {
    if let (true, "", [only]) = (
        is_table,
        &*editing.text(&pointer),
        &names.get_untracked()[..],
    ) {
        editing.setter(&pointer)(only.clone());
    }
    let load = move |name: &str| {
        let table = app()
            .screen
            .read_untracked()
            .workspace
            .tables
            .iter()
            .find(|own| own.name == name)
            .map(|own| own.id);
        if let Some(id) = table.filter(|_| is_table) {
            send(Command::Load(id));
        }
    };
    load(&editing.text(&pointer));
    (move || {
        let chosen = editing.text(&pointer);
        let set = editing.setter(&pointer);
        let unlisted = Some(chosen.clone())
            .filter(|chosen| !chosen.is_empty() && !names.read().contains(chosen));
        let options = plain_options(
            [String::new()]
                .into_iter()
                .chain(unlisted)
                .chain(names.get()),
        );
        let pick = move |name: String| {
            load(&name);
            set(name);
        };
        (
            select(label.clone(), options, &chosen, pick),
            (is_table && names.read().is_empty())
                .then(|| view! { <p class="hint">"Attach the other file first."</p> }),
        )
    })
    .into_any()
}

/// Names are listed in the order in which they are ticked.
fn several(editing: Editing, pointer: String, label: String, names: Memo<Vec<String>>) -> AnyView {
    let boxes = move || {
        let chosen: Vec<String> = serde_json::from_value(editing.get(&pointer)).unwrap_or_default();
        let unlisted: Vec<String> = chosen
            .iter()
            .filter(|name| !names.read().contains(name))
            .cloned()
            .collect();
        let one = |name: String| {
            let pointer = pointer.clone();
            checkbox(name.clone(), chosen.contains(&name), move |on| {
                editing.change(&pointer, |list| {
                    if let Some(list) = list.as_array_mut() {
                        crate::controls::toggle(list, json!(name), on);
                    }
                })
            })
        };
        unlisted
            .into_iter()
            .chain(names.get())
            .map(one)
            .collect_view()
    };
    view! {
        <fieldset class="many">
            <legend>{label}</legend>
            {boxes}
        </fieldset>
    }
    .into_any()
}

fn list(editing: Editing, pointer: String, label: String, item: Shape) -> AnyView {
    let at = StoredValue::new(pointer);
    let new = blank(&item);
    let name = label.clone();
    let length = Memo::new(move |_| {
        editing.step.with(|step| {
            step.pointer(&at.read_value())
                .and_then(Value::as_array)
                .map_or(0, Vec::len)
        })
    });
    let edit = move |change: &dyn Fn(&mut Vec<Value>)| {
        editing.change(&at.get_value(), |list| {
            if let Some(list) = list.as_array_mut() {
                change(list);
            }
        })
    };
    let entry = move |index: usize| {
        let remove = named_button(
            "link",
            "Remove",
            format!("Remove entry {}", index + 1),
            move || edit(&|list| _ = list.remove(index)),
        );
        view! {
            <div class="entry-form">
                {control(
                    editing,
                    format!("{}/{index}", at.get_value()),
                    format!("Name {}", index + 1),
                    &item,
                )}{remove}
            </div>
        }
    };
    let entries = move || {
        let length = length.get();
        untrack(|| (0..length).map(&entry).collect_view())
    };
    view! {
        <fieldset>
            <legend>{label}</legend>
            {entries}
            {named_button(
                "link",
                "Add",
                format!("Add to {name}"),
                move || edit(&|list| list.push(new.clone())),
            )}
        </fieldset>
    }
    .into_any()
}

fn source(editing: Editing, pointer: String, label: String, is_formula: bool) -> AnyView {
    let text = RwSignal::new(editing.text(&pointer));
    let set = editing.setter(&pointer);
    Effect::new(move || set(text.get()));
    let insert = |name: String| {
        button("small", name.clone(), move || {
            text.update(|text| text.push_str(&format!("[{}]", name.replace(']', "]]"))))
        })
    };
    let help = is_formula.then(|| {
        let functions = app()
            .catalogue
            .with_untracked(|catalogue| catalogue.functions.join("\n"));
        view! {
            <div class="actions">
                {editing.columns.get_value().into_iter().take(40).map(insert).collect_view()}
            </div>
            {details("Functions", crate::controls::verbatim("Functions", functions))}
        }
    });
    view! {
        <label class="field">
            <span>{label}</span>
            <textarea
                class="code"
                rows=if is_formula { 2 } else { 6 }
                spellcheck="false"
                prop:value=text
                on:input=move |event| text.set(event_target_value(&event))
            ></textarea>
        </label>
        {help}
    }
    .into_any()
}
