//! The vocabulary that steps are written in. Each type's schema also says which control edits it.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use table::reading::Choice;

macro_rules! text_types {
    ($($(#[$doc:meta])* $name:ident: $format:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[schemars(inline, extend("format" = $format))]
        pub struct $name(pub String);

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                $name(text.to_owned())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(&table::text::quoted(&self.0))
            }
        }
    )*};
}

text_types! {
    ColumnName: "column",
    OtherColumn: "other-column",
    NewName: "name",
    TableName: "table",
    Code: "code",
    Formula: "formula",
}

/// A value to compare with or to write. A number in JSON always has a decimal point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected text or a number")]
pub enum Literal {
    Text(String),
    Number(serde_json::Number),
    Bool(bool),
}

impl Default for Literal {
    fn default() -> Self {
        Literal::Text(String::new())
    }
}

impl Literal {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Literal::Text(text) => text.into(),
            Literal::Number(number) => number.to_string().into(),
            Literal::Bool(truth) => table::Value::Bool(*truth).to_string().into(),
        }
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&table::text::quoted(&self.text()))
    }
}

impl JsonSchema for Literal {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Literal".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number", "boolean"], "format": "value"})
    }
}

pub(crate) fn reading_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"oneOf": Choice::ALL.map(|(_, name, label)| serde_json::json!({"const": name, "description": label}))})
}

pub(crate) fn role_schema(_: &mut SchemaGenerator) -> Schema {
    let option = |(_, name)| serde_json::json!({"const": name, "description": name});
    json_schema!({"oneOf": table::Role::ALL.map(option)})
}

/// An enum whose variants each have the words that menus and descriptions use.
macro_rules! choices {
    ($($name:ident { $($(#[$attribute:meta])* $variant:ident: $label:literal,)* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[schemars(inline)]
        pub enum $name {
            $(#[doc = $label] $(#[$attribute])* $variant,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(match self { $($name::$variant => $label,)* })
            }
        }
    )*};
}

choices! {
    Case {
        #[default] Lower: "lower case",
        Upper: "UPPER CASE",
        Title: "Title Case",
        Sentence: "Sentence case",
    }
    Test {
        #[default] Equals: "is",
        NotEquals: "is not",
        Contains: "contains",
        NotContains: "does not contain",
        StartsWith: "starts with",
        EndsWith: "ends with",
        Greater: "is more than, or after",
        AtLeast: "is at least",
        Less: "is less than, or before",
        AtMost: "is at most",
        Blank: "is blank",
        NotBlank: "is not blank",
        Matches: "matches the pattern",
        Odd: "does not fit the column",
    }
    Function {
        #[default] Sum: "sum",
        Count: "count",
        #[serde(alias = "avg", alias = "mean")] Average: "average",
        Median: "median",
        Min: "smallest",
        Max: "largest",
        CountDistinct: "number of different values",
        First: "first",
        Last: "last",
        List: "list of different values",
    }
    Repeated {
        #[default] Stop: "stop, unless they agree",
        First: "take the first",
        Last: "take the last",
    }
    JoinKind {
        #[default] Left: "all rows of this table",
        Inner: "only rows that match",
        Full: "all rows of both tables",
        Unmatched: "only rows of this table with no match",
    }
    ChartKind {
        #[default] Bar: "bar",
        Line: "line",
        Scatter: "scatter",
    }
    Unit {
        #[default] Month: "month",
        Quarter: "quarter",
        Year: "year",
    }
    Keep {
        #[default] First: "first",
        Last: "last",
    }
    Occurrence {
        #[default] First: "from the left",
        Last: "from the right",
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Condition {
    /// Column
    pub column: ColumnName,
    /// Test
    pub test: Test,
    /// Value
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Literal,
    /// Match case and spaces exactly
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct SortKey {
    /// Column
    pub column: ColumnName,
    /// Largest, latest or Z first
    #[serde(default, skip_serializing_if = "is_default")]
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Mapping {
    /// From
    pub from: Literal,
    /// To
    #[serde(default)]
    pub to: Literal,
}

/// A column of this table and its counterpart in another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Pair {
    /// In this table
    pub column: ColumnName,
    /// In the other, if named differently
    #[serde(default, skip_serializing_if = "is_default")]
    pub other: OtherColumn,
}

impl Pair {
    pub fn other(&self) -> &str {
        if self.other.is_empty() {
            &self.column
        } else {
            &self.other
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Summary {
    /// Work out the
    #[serde(rename = "fn")]
    pub function: Function,
    /// Of column
    ///
    /// Left out, `count` counts rows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub column: ColumnName,
    /// Name the result
    #[serde(default, rename = "as", skip_serializing_if = "is_default")]
    pub name: NewName,
    /// Counting only rows where
    #[serde(default, rename = "where", skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
}

impl Summary {
    pub fn title(&self) -> String {
        match (&*self.name, &*self.column) {
            ("", "") => "count".to_owned(),
            ("", column) => format!("{} of {column}", self.function),
            (name, _) => name.to_owned(),
        }
    }
}
