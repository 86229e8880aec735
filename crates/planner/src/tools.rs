//! What a model can call. Reads are bounded, and see only what was granted.

use crate::grant::Grant;
use crate::redactor::Redactor;
use crate::secrets::is_credential_path;
use serde::Deserialize;
use serde_json::{Value, json};
use table::text::match_key;
use table::{Column, Table};

const MAX_ROWS: usize = 200;
const MAX_BYTES: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(
    tag = "tool",
    content = "arguments",
    rename_all = "snake_case",
    deny_unknown_fields
)]
pub enum Call {
    ProposePlan {
        plan: String,
        only_answer: bool,
    },
    ProposeScript {
        name: String,
        inputs: Vec<String>,
        output: String,
        source: String,
    },
    AskUser {
        question: String,
    },
    ListFiles {},
    ColumnValues {
        table: String,
        column: String,
    },
    ReadRows {
        table: String,
        columns: Vec<String>,
        start: usize,
        count: usize,
    },
    Search {
        table: String,
        text: String,
    },
    ReadLines {
        path: String,
        start: usize,
        count: usize,
    },
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    parameters: &'static [(&'static str, &'static str)],
}

const TOOLS: [Tool; 8] = [
    Tool {
        name: "propose_plan",
        description: "Give the plan, as a JSON string. Set only_answer if the user asked a \
                      question and wants nothing changed.",
        parameters: &[("plan", "string"), ("only_answer", "boolean")],
    },
    Tool {
        name: "ask_user",
        description: "Ask the user one short question, when the task could mean different things.",
        parameters: &[("question", "string")],
    },
    Tool {
        name: "column_values",
        description: "Ask to see a column's different values with their counts, commonest first, \
                      up to 200.",
        parameters: &[("table", "string"), ("column", "string")],
    },
    Tool {
        name: "read_rows",
        description: "Ask to see up to 200 rows, counted from 1. Name only the columns that you \
                      need.",
        parameters: &[
            ("table", "string"),
            ("columns", "array"),
            ("start", "integer"),
            ("count", "integer"),
        ],
    },
    Tool {
        name: "search",
        description: "Ask to see the cells that contain a literal text, ignoring case.",
        parameters: &[("table", "string"), ("text", "string")],
    },
    Tool {
        name: "list_files",
        description: "List the tables and text files that you may ask about.",
        parameters: &[],
    },
    Tool {
        name: "read_lines",
        description: "Ask to see up to 200 lines of a text file, counted from 1.",
        parameters: &[
            ("path", "string"),
            ("start", "integer"),
            ("count", "integer"),
        ],
    },
    Tool {
        name: "propose_script",
        description: "Give a script that writes a document. inputs are table names or file paths; \
                      output is a path such as outputs/summary.md.",
        parameters: &[
            ("name", "string"),
            ("inputs", "array"),
            ("output", "string"),
            ("source", "string"),
        ],
    },
];

pub fn offered(small: bool) -> &'static [Tool] {
    if small { &TOOLS[..3] } else { &TOOLS }
}

impl Tool {
    /// Every property is required and none is a union, which the strictest providers ask for.
    pub fn schema(&self) -> Value {
        let property = |(name, kind): &(&str, &str)| {
            (
                name.to_string(),
                if *kind == "array" {
                    json!({"type": "array", "items": {"type": "string"}})
                } else {
                    json!({"type": kind})
                },
            )
        };
        let names: Vec<_> = self
            .parameters
            .iter()
            .map(|parameter| parameter.0)
            .collect();
        json!({
            "type": "object",
            "properties": self.parameters.iter().map(property).collect::<Value>(),
            "required": names,
            "additionalProperties": false,
        })
    }

    pub fn signature(&self) -> String {
        format!(
            "{}({})",
            self.name,
            self.parameters
                .iter()
                .map(|(name, kind)| format!("{name}: {kind}"))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }
}

pub struct Answer {
    pub data: Value,
    pub holds_values: bool,
    /// The table and columns that the values come from, which the user can withhold.
    pub columns: Vec<(String, String)>,
}

/// As many items as fit the limits, and whether there were more.
fn bounded(items: impl Iterator<Item = Value>) -> (Vec<Value>, bool) {
    let mut kept = Vec::new();
    let mut bytes = 1_000;
    for item in items {
        bytes += item.to_string().replace('<', "\\u003c").len() + 4;
        if kept.len() == MAX_ROWS || bytes > MAX_BYTES {
            return (kept, true);
        }
        kept.push(item);
    }
    (kept, false)
}

impl Call {
    /// An error is for the model, and holds nothing of the user's.
    pub fn read(&self, grant: &Grant, redactor: &Redactor) -> Result<Answer, &'static str> {
        let table = |name: &str| {
            grant
                .tables
                .iter()
                .find(|(own, _)| own == name)
                .map(|(_, table)| table)
                .ok_or("That table was not granted.")
        };
        let column = |table: &Table, name: &str| {
            table
                .find(redactor.real(name))
                .ok_or("There is no such column.")
        };
        let allowed = |name: &str, column: &&Column| {
            !grant
                .withheld
                .contains(&(name.to_owned(), column.name.clone()))
        };
        let from = |name: &str, columns: &[&Column]| {
            columns
                .iter()
                .map(|column| (name.to_owned(), column.name.clone()))
                .collect()
        };
        Ok(match self {
            Call::ColumnValues {
                table: name,
                column: wanted,
            } => {
                let table = table(name)?;
                let column = &table.columns[column(table, wanted)?];
                let spellings = if allowed(name, &column) {
                    table::profile::spellings(column, &table.rows)
                } else {
                    Vec::new()
                };
                let (values, more) = bounded(spellings.iter().map(|spelling| json!(spelling)));
                let data = if allowed(name, &column) {
                    json!({"values": values, "more": more})
                } else {
                    json!({"withheld": [wanted]})
                };
                Answer {
                    data,
                    holds_values: !spellings.is_empty(),
                    columns: from(name, &[column]),
                }
            }
            Call::ReadRows {
                table: name,
                columns,
                start,
                count,
            } => {
                let table = table(name)?;
                let indexes = if columns.is_empty() {
                    Ok((0..table.columns.len()).collect())
                } else {
                    columns
                        .iter()
                        .map(|wanted| column(table, wanted))
                        .collect::<Result<Vec<_>, _>>()
                };
                let asked: Vec<&Column> = indexes?
                    .into_iter()
                    .take(MAX_ROWS)
                    .map(|index| &table.columns[index])
                    .collect();
                let (shown, withheld): (Vec<&Column>, Vec<&Column>) =
                    asked.iter().partition(|column| allowed(name, column));
                let rows = table
                    .rows
                    .iter()
                    .skip(start.saturating_sub(1))
                    .take(if shown.is_empty() { 0 } else { *count });
                let names = |columns: &[&Column]| {
                    columns
                        .iter()
                        .map(|column| redactor.name(&column.name))
                        .collect::<Value>()
                };
                let (rows, cut) = bounded([names(&shown)].into_iter().chain(rows.map(|row| {
                    shown
                        .iter()
                        .map(|column| column.cells.get(*row).text)
                        .collect()
                })));
                Answer {
                    holds_values: rows.len() > 1,
                    data: json!({
                        "header_then_rows": rows,
                        "cut_short": cut,
                        "withheld": names(&withheld),
                    }),
                    columns: from(name, &asked),
                }
            }
            Call::Search { table: name, text } => {
                let table = table(name)?;
                let wanted = match_key(text);
                let holds = |text: &str| !wanted.is_empty() && match_key(text).contains(&wanted);
                let mut searched: Vec<&Column> = Vec::new();
                let found = table.columns.iter().flat_map(|column| {
                    let matches: Vec<_> = table::profile::spellings(column, &table.rows)
                        .into_iter()
                        .filter(|(text, _)| holds(text))
                        .take(MAX_ROWS + 1)
                        .collect();
                    if !matches.is_empty() {
                        searched.push(column);
                    }
                    matches
                        .into_iter()
                        .filter(move |_| allowed(name, &column))
                        .map(|(text, count)| {
                            json!({
                                "column": redactor.name(&column.name),
                                "value": text,
                                "rows": count,
                            })
                        })
                });
                let (found, more) = bounded(found);
                // Even "nothing found" says something about the cells.
                Answer {
                    data: json!({"found": found, "more": more}),
                    holds_values: true,
                    columns: from(name, &searched),
                }
            }
            Call::ReadLines { path, .. } if is_credential_path(path) => {
                return Err("Credential files are never shown.");
            }
            Call::ReadLines { path, start, count } => {
                let text = grant.files.get(path).ok_or("That file was not granted.")?;
                let (lines, cut) = bounded(
                    (1..)
                        .zip(text.lines())
                        .skip(start.saturating_sub(1))
                        .take(*count)
                        .map(|line| json!(line)),
                );
                Answer {
                    data: json!({"lines": lines, "cut_short": cut}),
                    holds_values: true,
                    columns: Vec::new(),
                }
            }
            _ => {
                let files: Vec<_> = grant
                    .files
                    .iter()
                    .filter(|(path, _)| !is_credential_path(path))
                    .map(|(path, text)| json!({"path": path, "lines": text.lines().count()}))
                    .collect();
                let tables: Vec<_> = grant
                    .tables
                    .iter()
                    .map(|(name, table)| json!({"table": name, "rows": table.rows.len()}))
                    .collect();
                Answer {
                    data: json!({"tables": tables, "files": files}),
                    holds_values: false,
                    columns: Vec::new(),
                }
            }
        })
    }
}
