use crate::browser::{prefer, preference};
use crate::commands::send;
use crate::controls::{
    approve_button, button, checkbox, command_button, details, message, radio, toggle,
};
use crate::state::app;
use leptos::prelude::*;
use protocol::*;

fn prepare(export: Export) {
    // The file for the earlier choice may still be in the making.
    send(Command::Stop);
    send(Command::Export(export));
}

const HAS_FORMULAS: &str = "This workbook has formulas. “Your workbook, updated” keeps them. The \
                            other choices hold only their results.";

fn format_preference() -> String {
    let table = app()
        .screen
        .read_untracked()
        .grid
        .as_ref()
        .map(|grid| grid.id)
        .unwrap_or_default();
    format!("format.{:x}", table.0)
}

pub fn usual_export() -> TableExport {
    TableExport {
        remembered: preference(&format_preference())
            .and_then(|json| serde_json::from_str(&json).ok()),
        ..TableExport::default()
    }
}

fn choices(download: &Download, choices: TableExport) -> AnyView {
    let chosen = choices.format;
    let is_workbook = chosen == Some(ExportFormat::Workbook);
    let changed_only = choices.changed_only;
    let with_surround = choices.with_surround;
    let also = choices.also.clone().unwrap_or_default();
    let choices = StoredValue::new(choices);
    let change = move |edit: &dyn Fn(&mut TableExport)| {
        let mut next = choices.get_value();
        edit(&mut next);
        prefer(
            &format_preference(),
            &serde_json::to_string(&next.format).unwrap_or_default(),
        );
        prepare(Export::Table(next));
    };
    let format = |(format, label): &(ExportFormat, String)| {
        let format = Some(*format);
        let pick = move |next: &mut TableExport| {
            next.format = format;
            next.also = None;
        };
        radio(
            "format".into(),
            label.clone(),
            format == chosen,
            move || change(&pick),
        )
    };
    let has_sheets = is_workbook || chosen == Some(ExportFormat::Xlsx);
    let mut others = app().screen.read_untracked().workspace.tables.clone();
    others.retain(|table| has_sheets && Some(table.id) != download.subject);
    let other = |TableInfo { id, name, .. }| {
        let include = move |on| change(&|next| toggle(next.also.get_or_insert_default(), id, on));
        checkbox(format!("Also “{name}”"), also.contains(&id), include)
    };
    view! {
        <fieldset class="choices">
            <legend class="unseen">"Format"</legend>
            {download.formats.iter().map(format).collect_view()}
        </fieldset>
        {chosen.is_none().then(|| message("", HAS_FORMULAS.into()))}
        {(!is_workbook && chosen.is_some())
            .then(|| checkbox(
                "Changed rows only",
                changed_only,
                move |on| change(&|next| next.changed_only = on),
            ))}
        {(download.has_surround && !changed_only && !is_workbook && chosen.is_some())
            .then(|| checkbox(
                "Keep titles, totals and notes",
                with_surround,
                move |on| change(&|next| next.with_surround = on),
            ))}
        {others.into_iter().map(other).collect_view()}
        {download
            .offers_new_sheet
            .then(|| checkbox(
                "Add the result as a new sheet, and leave the old one as it is",
                choices.read_value().as_new_sheet,
                move |on| change(&|next| next.as_new_sheet = on),
            ))}
    }
    .into_any()
}

pub fn download() -> AnyView {
    let approval = app().part(|screen| {
        screen
            .download()
            .and_then(|download| download.approval.clone())
    });
    let download = app().part(|screen| screen.download().cloned());
    let body = |download: Download| {
        view! {
            {download.table.clone().map(|table| choices(&download, table))}
            {download
                .history
                .map(|history| checkbox(
                    "Include the history, so that Undo works after a restore",
                    history,
                    |history| prepare(Export::Backup { history }),
                ))}
            {(!download.name.is_empty())
                .then(|| {
                    view! {
                        <p class="sentence">
                            {format!("{} ({})", download.name, size_in_words(download.bytes))}
                        </p>
                    }
                })}
            {download.notes.into_iter().map(|note| message("", note)).collect_view()}
            {download
                .error
                .map(|error| message(
                    if download.needs_original { "warning" } else { "error" },
                    error,
                ))}
            {download
                .needs_original
                .then(|| button("", "Choose the workbook", || crate::browser::click("#attach")))}
            {download
                .offers_replay
                .then(|| command_button(
                    "",
                    "Import it, and replay the steps on it",
                    Command::Import(ImportCommand::Replay),
                ))}
            {download.question.map(|question| super::plan::question(question, false))}
            {(!download.sha256.is_empty())
                .then(|| details(
                    "Details",
                    view! { <p class="hint">"SHA-256 "<code>{download.sha256}</code></p> },
                ))}
        }
    };
    let cancel = || {
        send(Command::Stop);
        send(Command::Discard);
    };
    view! {
        <div class="scroll">
            <section>
                <h2>"Download"</h2>
                {move || download.get().map(body)}
            </section>
        </div>
        <div class="decision">
            {approve_button(approval.into(), "download", String::new)}{button("", "Cancel", cancel)}
        </div>
    }
    .into_any()
}
