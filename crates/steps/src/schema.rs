//! The step enum's JSON Schema, and what is made from it: the catalogue behind the forms, and the
//! reference.

use crate::Step;
use protocol::{Field, Form, Shape};
use serde_json::Value;
use std::fmt::Write;

pub use crate::formula::FUNCTIONS;

pub fn schema() -> Value {
    schemars::schema_for!(Step).to_value()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn title_and_help(schema: &Value) -> (String, String) {
    let description = text(&schema["description"]);
    let (title, help) = description.split_once("\n\n").unwrap_or((&description, ""));
    (title.to_owned(), help.replace('\n', " "))
}

fn fields(schema: &Value) -> Vec<Field> {
    let properties = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| *name != "op");
    let field = |(name, property): (&String, &Value)| {
        let (label, help) = title_and_help(property);
        let required = schema["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|required| required == name));
        Field {
            name: name.clone(),
            label,
            help,
            required,
            shape: shape(property),
        }
    };
    properties.map(field).collect()
}

fn shape(schema: &Value) -> Shape {
    match (schema["oneOf"].as_array(), schema["type"].as_str()) {
        (Some(options), _) => Shape::Choice(
            options
                .iter()
                .map(|option| (text(&option["const"]), text(&option["description"])))
                .collect(),
        ),
        (_, Some("array")) => Shape::List(Box::new(shape(&schema["items"]))),
        (_, Some("object")) => Shape::Record(fields(schema)),
        (_, Some("integer")) => Shape::Integer {
            min: schema["minimum"].as_i64().unwrap_or(0),
            max: schema["maximum"].as_i64().unwrap_or(u32::MAX.into()),
        },
        (_, Some("boolean")) => Shape::Bool,
        _ if schema["type"] == serde_json::json!(["boolean", "null"]) => Shape::OpenBool,
        _ => Shape::Text(text(&schema["format"])),
    }
}

pub fn catalogue() -> Vec<Form> {
    let entry = |variant: &Value| {
        let (title, help) = title_and_help(variant);
        Form {
            op: text(&variant["properties"]["op"]["const"]),
            menu: text(&variant["x-menu"]),
            title,
            help,
            fields: fields(variant),
        }
    };
    schema()["oneOf"]
        .as_array()
        .into_iter()
        .flatten()
        .map(entry)
        .collect()
}

/// Such as `[{column: column, descending?: bool}]`.
fn spelling(shape: &Shape) -> String {
    match shape {
        Shape::Text(format) if format.is_empty() => "text".into(),
        Shape::Text(format) => format.clone(),
        Shape::Integer { .. } => "integer".into(),
        Shape::Bool | Shape::OpenBool => "bool".into(),
        Shape::Choice(options) => options
            .iter()
            .map(|(value, _)| format!("\"{value}\""))
            .collect::<Vec<_>>()
            .join("|"),
        Shape::List(item) => format!("[{}]", spelling(item)),
        Shape::Record(fields) if fields.iter().any(|field| field.name == "test") => {
            "condition".into()
        }
        Shape::Record(fields) => format!("{{{}}}", signature(fields)),
    }
}

fn signature(fields: &[Field]) -> String {
    let field = |field: &Field| {
        format!(
            "{}{}: {}",
            field.name,
            if field.required { "" } else { "?" },
            spelling(&field.shape)
        )
    };
    fields.iter().map(field).collect::<Vec<_>>().join(", ")
}

/// The reference in Markdown, for the steps that `wanted` accepts. People and models read the same
/// text.
pub fn reference(wanted: impl Fn(&str) -> bool) -> String {
    let entries = catalogue();
    let mut out =
        String::from("A field marked `?` may be left out; a choice then takes its first value.\n");
    let mut menus: Vec<&str> = Vec::new();
    for entry in entries.iter().filter(|entry| wanted(&entry.op)) {
        if !menus.contains(&&*entry.menu) {
            menus.push(&*entry.menu);
        }
    }
    for menu in menus {
        let _ = write!(out, "\n### {menu}\n\n");
        for entry in entries
            .iter()
            .filter(|entry| entry.menu == menu && wanted(&entry.op))
        {
            let explained = entry.fields.iter().filter(|field| {
                !field.help.is_empty()
                    || !field.required && !matches!(field.shape, Shape::Choice(_))
            });
            let notes: String = explained
                .map(|field| {
                    format!(" `{}`: {}. {}", field.name, field.label, field.help)
                        .trim_end()
                        .to_owned()
                })
                .collect();
            let help = format!("{}. {}", entry.title.trim_end_matches('…'), entry.help);
            let _ = writeln!(
                out,
                "- **{}** `{{{}}}`\n  {}{notes}",
                entry.op,
                signature(&entry.fields),
                help.trim_end()
            );
        }
    }
    let condition = fields(&schemars::schema_for!(crate::Condition).to_value());
    let _ = write!(
        out,
        "\n### Conditions\n\nA condition is `{{{}}}`.\n",
        signature(&condition)
    );
    out.push_str(
        "For one of several values, give a condition for each and set `any`. Write dates as \
         `2025-03-31`.\n",
    );
    out.push_str("\n### Formulas\n\n");
    out.push_str(crate::formula::GUIDE);
    for function in FUNCTIONS.iter() {
        let _ = writeln!(
            out,
            "- `{}({})`{}",
            function.name, function.arguments, function.help
        );
    }
    if wanted("compute") {
        out.push_str("\n### JavaScript\n\n");
        out.push_str(SCRIPT_GUIDE);
    }
    out
}

const SCRIPT_GUIDE: &str = "\
`js` is one whole function: `row => row.qty * row.price` for `compute` and `filter`, and `(rows, \
     tables) => rows` for `script`. A row is an object keyed by column name. Numbers arrive as \
     numbers, dates as ISO text, times as `h:mm:ss` and blanks as `null`. A cell that does not \
     fit its column arrives as its text. Return text, a number, true, false or `null`: \
     `undefined`, `NaN` and an unknown column are errors. Results are rounded to 15 significant \
     digits. There is no network, storage, timer, promise, module or `Intl`. Today's date and \
     `Math.random` are fixed for a run.

Helpers: `round(number, places)`, `today()`, `addDays(date, n)`, `addMonths(date, n)`, \
     `daysBetween(from, to)`, `formatNumber(number, \"#,##0.00\")`, `formatDate(date, \"dd mmm \
     yyyy\")` and `compareText(a, b)`, which ignores case and accents.
";
