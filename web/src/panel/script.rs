use crate::commands::send;
use crate::controls::{button, checkbox, message, text_field, toggle, verbatim};
use crate::state::app;
use leptos::prelude::*;
use protocol::{Command, ScriptDraft};

fn editor(start: ScriptDraft) -> AnyView {
    let draft = RwSignal::new(start.clone());
    let outcome = app().part(|screen| {
        screen.script().map(|script| {
            (
                script.draft.source.clone(),
                script.error.clone(),
                script.line,
                script.console.clone(),
                script.warning.clone(),
            )
        })
    });
    let has_run = app().part(|screen| screen.approval().is_some());
    let names: Vec<String> = app().screen.with_untracked(|screen| {
        let files = screen
            .workspace
            .files
            .iter()
            .map(|file| file.path.clone())
            .filter(|path| !path.starts_with("workflows/") && !path.starts_with("scripts/"));
        screen
            .workspace
            .tables
            .iter()
            .map(|table| table.name.clone())
            .chain(files)
            .collect()
    });
    let input = |name: String| {
        checkbox(name.clone(), start.inputs.contains(&name), move |on| {
            draft.update(|draft| toggle(&mut draft.inputs, name.clone(), on))
        })
    };
    let report = move || {
        outcome
            .get()
            .map(|(source, error, line, console, warning)| {
                let line = line.and_then(|number| {
                    Some(format!(
                        "{number} │ {}",
                        source.lines().nth((number as usize).checked_sub(1)?)?
                    ))
                });
                view! {
                    {warning.map(|warning| message("warning", warning))}
                    {error.map(|error| message("error", error))}
                    {line.map(|line| verbatim("The line that failed", line))}
                    {(!console.is_empty())
                        .then(|| {
                            view! {
                                <h3>"Console"</h3>
                                {verbatim("Console", console.join("\n"))}
                            }
                        })}
                }
            })
    };
    view! {
        <section>
            <h2>"Script"</h2>
            <p class="hint">
                "A script makes a document from what is ticked below. It cannot change a table \
                 or reach the network. Run it to see the document; nothing is saved until you \
                 approve."
            </p>
            <div class="pairs">
                {text_field(
                    "Name",
                    start.name.clone(),
                    true,
                    move |name| draft.update(|draft| draft.name = name),
                )}
                {text_field(
                    "Writes",
                    start.outputs.join(", "),
                    true,
                    move |paths| {
                        draft
                            .update(|draft| {
                                draft.outputs = paths
                                    .split(',')
                                    .map(|path| path.trim().to_owned())
                                    .collect();
                            })
                    },
                )}
            </div>
            <fieldset class="many">
                <legend>"Reads, under /inputs/"</legend>
                {names.into_iter().map(input).collect_view()}
            </fieldset>
            <label class="field">
                <span>"Source"</span>
                <textarea
                    class="code"
                    rows="14"
                    spellcheck="false"
                    prop:value=start.source.clone()
                    on:input=move |event| {
                        draft.update(|draft| draft.source = event_target_value(&event))
                    }
                ></textarea>
            </label>
            {report}
            {move || button(
                if has_run.get() { "" } else { "primary" },
                "Run script",
                move || send(Command::RunScript(draft.get_untracked())),
            )}
        </section>
    }
    .into_any()
}

pub fn script() -> impl IntoView {
    let revision = app().part(|screen| screen.script().map(|script| script.revision));
    move || {
        revision
            .get()
            .and_then(|_| {
                app()
                    .screen
                    .with_untracked(|screen| screen.script().map(|script| script.draft.clone()))
            })
            .map(editor)
    }
}
