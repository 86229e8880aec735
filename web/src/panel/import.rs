use crate::commands::send;
use crate::controls::{
    button, checkbox, command_button, details, message, named_button, plain_options, select,
    text_field,
};
use crate::state::app;
use leptos::prelude::*;
use protocol::*;

const SEPARATORS: [(char, &str); 5] = [
    (',', "Comma"),
    (';', "Semicolon"),
    ('\t', "Tab"),
    ('|', "Bar"),
    (' ', "Space"),
];
const ENCODINGS: &str = "UTF-8 UTF-16LE UTF-16BE windows-1252 windows-1250 windows-1251 \
                         windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 \
                         windows-1258 windows-874 ISO-8859-2 ISO-8859-15 KOI8-R IBM866 macintosh \
                         Shift_JIS EUC-JP ISO-2022-JP GBK gb18030 Big5 EUC-KR";

fn tell(command: ImportCommand) {
    send(Command::Import(command));
}

/// Reads the file on show again, with one option changed.
pub fn reread(change: impl Fn(&mut ReadOptions)) {
    let shown = app()
        .screen
        .read_untracked()
        .import()
        .and_then(shown_item)
        .map(|item| (item.id, item.options.clone()));
    if let Some((id, mut options)) = shown {
        change(&mut options);
        tell(ImportCommand::Read(id, Box::new(options)));
    }
}

fn shown_item(import: &Import) -> Option<&ImportItem> {
    import
        .items
        .iter()
        .find(|item| Some(item.id) == import.shown)
}

/// Each recipe says how it read its own file, and each other table that it uses.
fn recipe_choice(item: TableId) -> Option<AnyView> {
    let mut options = vec![Default::default()];
    let mut commands = Vec::new();
    for file in &app().screen.read_untracked().workspace.files {
        let Some(name) = file
            .path
            .trim_start_matches("workflows/")
            .strip_suffix(RECIPE_ENDING)
        else {
            continue;
        };
        for table in [None]
            .into_iter()
            .chain(file.reads_tables.iter().cloned().map(Some))
        {
            let label = table
                .as_ref()
                .map_or(name.to_owned(), |table| format!("{name}, for “{table}”"));
            options.push((commands.len().to_string(), label));
            commands.push(ImportCommand::LikeRecipe {
                item,
                path: file.path.clone(),
                table,
            });
        }
    }
    if commands.is_empty() {
        return None;
    }
    Some(select(
        "Read it as a recipe does",
        options,
        "",
        move |index| {
            if let Some(command) = index
                .parse()
                .ok()
                .and_then(|index: usize| commands.get(index))
            {
                tell(command.clone());
            }
        },
    ))
}

fn dialect_choices(item: &ImportItem) -> AnyView {
    let (separator, encoding) = match item.dialect.clone() {
        Some((separator, encoding)) => (Some(separator), Some(encoding)),
        None => (item.options.separator, item.options.encoding.clone()),
    };
    let mut separators: Vec<_> = SEPARATORS
        .map(|(sign, name)| (sign.to_string(), name.to_owned()))
        .into();
    let mut encodings = plain_options(ENCODINGS.split(' ').map(str::to_owned));
    let unset = (String::new(), "Work it out".to_owned());
    if separator.is_none() {
        separators.insert(0, unset.clone());
    }
    match &encoding {
        None => encodings.insert(0, unset),
        Some(own) if ENCODINGS.split(' ').any(|listed| listed == own) => {}
        Some(own) => encodings.push((own.clone(), own.clone())),
    }
    let set_separator = |value: String| reread(|options| options.separator = value.chars().next());
    let set_encoding = |value: String| {
        reread(|options| options.encoding = (!value.is_empty()).then(|| value.clone()))
    };
    view! {
        {select("Separator", separators, &String::from_iter(separator), set_separator)}
        {select("Encoding", encodings, &encoding.unwrap_or_default(), set_encoding)}
    }
    .into_any()
}

fn options(item: &ImportItem) -> AnyView {
    let dialect = (item.dialect.is_some() || item.error.is_some()).then(|| dialect_choices(item));
    let last = item.header.unwrap_or(0).max(30);
    let rows = [("0".to_owned(), "No header".to_owned())]
        .into_iter()
        .chain((1..=last).map(|row| (row.to_string(), format!("Row {row}"))));
    let header = item.header.or(item.options.header).unwrap_or(1).to_string();
    let range = item.options.range.clone().unwrap_or(item.range.clone());
    let set_range = |range: String| {
        reread(|options| {
            options.header = None;
            options.range = Some(range.trim().to_owned()).filter(|range| !range.is_empty());
        })
    };
    view! {
        <h3>"How it was read"</h3>
        <div class="pairs">
            {select(
                "Header row",
                rows.collect(),
                &header,
                |row| reread(|options| options.header = row.parse().ok()),
            )} {text_field("Range", range, false, set_range)} {dialect}
        </div>
        {item
            .dialect
            .is_some()
            .then(|| checkbox(
                "Read quotation marks as plain text",
                item.options.literal_quotes,
                |on| reread(|options| options.literal_quotes = on),
            ))}
        {item
            .options
            .include_hidden
            .filter(|_| item.has_hidden)
            .map(|included| checkbox(
                "Include what is hidden",
                included,
                |on| reread(|options| options.include_hidden = Some(on)),
            ))}
        {recipe_choice(item.id)}
        <p class="hint" hidden=item.error.is_some()>
            "To rename a column, or change how it is read, click its name."
        </p>
    }
    .into_any()
}

fn ambiguous_columns() -> Vec<AnyView> {
    let columns = app().screen.with_untracked(|screen| {
        screen
            .grid
            .iter()
            .flat_map(|grid| &grid.columns)
            .filter(|column| column.is_ambiguous())
            .cloned()
            .collect::<Vec<_>>()
    });
    let question = |column: GridColumn| {
        let options = [(String::new(), "Ask when it matters".to_owned())]
            .into_iter()
            .chain(
                column
                    .open_readings
                    .iter()
                    .map(|choice| (choice.name().to_owned(), choice.label().to_owned())),
            );
        select(
            format!("Read “{}” as", column.name),
            options.collect(),
            "",
            move |choice| {
                reread(|options| {
                    options.readings.extend(
                        choice
                            .parse()
                            .ok()
                            .map(|choice| (column.name.clone(), choice)),
                    )
                })
            },
        )
    };
    columns.into_iter().take(8).map(question).collect()
}

/// The grid does not show what stands below the table, so its roles are changed here.
fn lines_below(item: &ImportItem) -> Option<AnyView> {
    let choice = |line: &SetAside| {
        let name = line.name.clone();
        let roles = plain_options(Role::ALL.map(|(_, name)| name.to_owned()));
        select(line.words.clone(), roles, line.role.name(), move |role| {
            reread(|options| {
                options
                    .roles
                    .extend(Role::named(&role).map(|role| (name.clone(), role)))
            })
        })
    };
    let choices: Vec<AnyView> = item.set_aside.iter().map(choice).collect();
    (!choices.is_empty()).then(|| details("Is a row below the table data?", choices))
}

fn entry(item: &ImportItem, is_shown: bool) -> impl IntoView + use<> {
    let id = item.id;
    let state = if item.hidden_question.is_some() {
        "needs an answer"
    } else {
        &item.summary
    };
    let label = format!("{} ({state})", item.name);
    let show = || {
        named_button("small", "Show", format!("Show {}", item.name), move || {
            tell(ImportCommand::Show(id))
        })
    };
    view! {
        <li class="row" aria-current=is_shown.then_some("true")>
            {checkbox(
                label,
                item.included && item.error.is_none(),
                move |on| tell(ImportCommand::Include(id, on)),
            )}
            {(!is_shown).then(show)}
        </li>
    }
}

fn hidden_question(item: &ImportItem) -> Option<AnyView> {
    let what = item.hidden_question.as_ref().filter(|_| item.included)?;
    let answer = |label, include| {
        let options = ReadOptions {
            include_hidden: Some(include),
            ..item.options.clone()
        };
        command_button(
            "",
            label,
            Command::Import(ImportCommand::Read(item.id, Box::new(options))),
        )
    };
    let question = view! {
        <div class="message warning">
            <p>
                {format!(
                    "“{}” has hidden content: {what}. Should it be in the table?",
                    item.name,
                )}
            </p>
            <div class="actions">
                {answer("Include hidden", true)}{answer("Leave hidden out", false)}
            </div>
        </div>
    };
    Some(question.into_any())
}

fn about_formulas(workbook: &ImportWorkbook) -> AnyView {
    let source = workbook.source;
    let hidden = workbook.hidden_inputs.as_ref().map(|what| {
        let label = format!(
            "Formulas read hidden content: {what}. Keep it, only to work out their results. \
             Otherwise those need Excel after a change."
        );
        let choose = move |keeps| tell(ImportCommand::KeepHidden { source, keeps });
        checkbox(label, workbook.keeps_hidden, choose)
    });
    let bare = (!workbook.bare_tables.is_empty()).then(|| {
        let label = format!(
            "Keep this workbook's cells and formulas with {}, so that results are worked out there",
            workbook.bare_tables
        );
        let choose = move |completes| tell(ImportCommand::CompleteStored { source, completes });
        checkbox(label, workbook.completes_bare, choose)
    });
    (hidden, bare).into_any()
}

fn about(item: &ImportItem) -> AnyView {
    let id = item.id;
    let keep_as_text = move |on| tell(ImportCommand::AsText(id, on));
    view! {
        <p class="sentence">{format!("{}: {}.", item.name, item.summary)}</p>
        {item.error.clone().map(|error| message("error", error))}
        {item.proofs.iter().map(|proof| message("proof", proof.clone())).collect_view()}
        {item.warnings.iter().map(|warning| message("", warning.clone())).collect_view()}
        {ambiguous_columns()}
        {lines_below(item)}
        {(item.header.is_some() || item.error.is_some()).then(|| options(item))}
        {item
            .as_text
            .map(|as_text| checkbox("Keep it as a text file, not a table", as_text, keep_as_text))}
    }
    .into_any()
}

fn body(import: Import) -> AnyView {
    let several = import.items.len() > 1 || import.items.iter().any(|item| !item.included);
    let entry = |item: &ImportItem| entry(item, Some(item.id) == import.shown);
    let sheet = |(source, sheet): (usize, String)| {
        button(
            "link",
            format!("Look at the hidden sheet “{sheet}”"),
            move || {
                tell(ImportCommand::PickSheet {
                    source,
                    sheet: sheet.clone(),
                })
            },
        )
    };
    view! {
        {several
            .then(|| {
                view! { <ul class="list">{import.items.iter().map(entry).collect_view()}</ul> }
            })}
        {import.items.iter().filter_map(hidden_question).collect_view()}
        {import.workbooks.iter().map(about_formulas).collect_view()}
        {shown_item(&import).map(about)}
        {import
            .items
            .is_empty()
            .then(|| message("warning", "There is nothing here to import.".into()))}
        {import.hidden_sheets.iter().cloned().map(sheet).collect_view()}
        {(!import.left_out.is_empty())
            .then(|| message("warning", format!("Left out: {}.", import.left_out.join("; "))))}
    }
    .into_any()
}

pub fn import() -> AnyView {
    let import = app().part(|screen| screen.import().cloned());
    view! {
        <div class="scroll">
            <section>
                <h2>"Import"</h2>
                {move || import.get().map(body)}
            </section>
        </div>
    }
    .into_any()
}
