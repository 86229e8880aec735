//! What a model can call.

use serde::Deserialize;
use serde_json::{Value, json};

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

    pub fn has_parameters(&self) -> bool {
        !self.parameters.is_empty()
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

impl Call {
    /// The table whose cells it asks to see.
    pub fn table(&self) -> Option<&str> {
        match self {
            Call::ColumnValues { table, .. }
            | Call::ReadRows { table, .. }
            | Call::Search { table, .. } => Some(table),
            _ => None,
        }
    }
}
