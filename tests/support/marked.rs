//! Random files with a marker of its own in every cell, and random steps that quote those markers.

use super::tab::Tab;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use protocol::*;
use serde_json::{Value, json};

const LABELS: [&str; 6] = ["Name", "Amount", "Region", "Date", "Note", "Qty"];
const FORMULAS: [&str; 5] = [
    "[COLUMN] = NUMBER",
    "IF([COLUMN] = \"MARK\", NUMBER, 0)",
    "[COLUMN] & “MARK”",
    "MAX(NUMBER; 1,5) * 2",
    "[COLUMN] <> \"a\"\"MARK\"",
];
const ROW_SCRIPTS: [&str; 6] = [
    "row => /MARK/i.test(row[\"COLUMN\"])",
    "row => row['COLUMN'] !== NUMBER // MARK",
    "row => `${row[\"COLUMN\"]} MARK` /* \" */ + 'MARK'",
    "row => ({MARK: 1})[row[\"COLUMN\"]] ?? /['/]MARK/.source",
    "row => { const MARK = NUMBER; return MARK / 2 / 1 }",
    "row => { throw new Error(row[\"COLUMN\"]) }",
];
const TABLE_SCRIPTS: [&str; 2] = [
    "rows => rows.map(row => ({...row, [String(row[\"COLUMN\"])]: 1, MARK: 2}))",
    "rows => rows.filter(row => row[\"COLUMN\"] !== 'MARK')",
];

pub struct Marked {
    rng: TestRng,
    pub markers: Vec<String>,
}

impl Marked {
    pub fn new(seed: u8) -> Marked {
        Marked {
            rng: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            markers: Vec::new(),
        }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.rng.random_range(0..limit)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn keep(&mut self, marker: String) -> String {
        self.markers.push(marker.clone());
        marker
    }

    fn word(&mut self) -> String {
        let letter = |number: usize| char::from(b'a' + (number % 26) as u8);
        let count = self.markers.len();
        self.keep(format!("qz{}{}kx", letter(count / 26), letter(count)))
    }

    /// With a point in it, so that no hash or offset can look like it.
    fn number(&mut self) -> String {
        self.keep(format!("{}71.37", 100 + self.markers.len()))
    }

    fn cell(&mut self, column: usize) -> String {
        let count = self.markers.len();
        match LABELS[column] {
            "Amount" | "Qty" => self.number(),
            "Date" => self.keep(format!("{}-03-17", 1700 + count)),
            _ => self.word(),
        }
    }

    /// A CSV file with some of the things that real ones have around their table.
    pub fn file(&mut self) -> String {
        let width = 2 + self.below(5);
        let mut lines = Vec::new();
        if self.below(3) == 0 {
            lines.extend([vec![self.word()], Vec::new()]);
        }
        lines.push(match self.below(8) {
            0 => (0..width).map(|column| self.cell(column)).collect(),
            // A first record with words where its figures should be.
            1 => (0..width)
                .map(|column| {
                    if column == 1 {
                        self.word()
                    } else {
                        self.cell(column)
                    }
                })
                .collect(),
            2 => (0..width).map(|_| self.word()).collect(),
            3 => (0..width)
                .map(|column| {
                    if column == 0 {
                        "Total".to_owned()
                    } else {
                        self.number()
                    }
                })
                .collect(),
            _ => LABELS[..width]
                .iter()
                .map(|label| label.to_string())
                .collect(),
        });
        let mut cents = 0;
        for _ in 0..4 + self.below(5) {
            let mut row: Vec<String> = (0..width).map(|column| self.cell(column)).collect();
            cents += row[1].replace('.', "").parse::<u64>().unwrap();
            match self.below(14) {
                0 => row.extend([String::new(), self.word()]),
                1 => lines.push(Vec::new()),
                2 if width > 2 => _ = row.pop(),
                _ => {}
            }
            lines.push(row);
        }
        if self.below(2) == 0 {
            let total = self.keep(format!("{}.{:02}", cents / 100, cents % 100));
            let mut row = vec!["Total".to_owned(), total];
            row.resize(width, String::new());
            lines.push(row);
        }
        let style = self.below(4);
        let write = |cells: &Vec<String>| match style {
            0 if !cells.is_empty() => format!("\"{}\",\"\"\n", cells.join("\", \"")),
            1 => cells.join(";") + "\r\n",
            _ => cells.join(",") + "\n",
        };
        lines.iter().map(write).collect()
    }

    fn marker(&mut self, is_number: bool) -> String {
        let is_wanted = |marker: &&String| {
            if is_number {
                marker.contains('.')
            } else {
                marker.starts_with('q')
            }
        };
        let wanted: Vec<String> = self.markers.iter().filter(is_wanted).cloned().collect();
        self.pick(&wanted)
    }

    fn fill(&mut self, templates: &[&str], columns: &[String]) -> Value {
        let text = self.pick(templates).replace("MARK", &self.marker(false));
        text.replace("NUMBER", &self.marker(true))
            .replace("COLUMN", &self.pick(columns))
            .into()
    }

    /// Made from the schema, so that no step or field is left out.
    fn value(&mut self, schema: &Value, op: &str, columns: &[String]) -> Value {
        if let Some(options) = schema["oneOf"].as_array() {
            return self.pick(options)["const"].clone();
        }
        match (schema["format"].as_str(), schema["type"].as_str()) {
            _ if !schema["const"].is_null() => schema["const"].clone(),
            (Some("column"), _) if op == "format_dates" => "Date".into(),
            (Some("column"), _) => self.pick(columns).into(),
            (Some("other-column"), _) => self.pick(&LABELS[..2]).into(),
            (Some("table"), _) => "other".into(),
            _ if schema["type"] == json!(["boolean", "null"]) => (self.below(2) == 0).into(),
            (Some("name"), _) => self.fill(
                &["MARK", "COLUMN total", "Net amount", "over NUMBER", "Flag"],
                columns,
            ),
            (Some("formula"), _) => self.fill(&FORMULAS, columns),
            (Some("code"), _) if op == "script" => self.fill(&TABLE_SCRIPTS, columns),
            (Some("code"), _) => self.fill(&ROW_SCRIPTS, columns),
            (Some("value"), _) if self.below(2) == 0 => self.marker(true).parse().unwrap(),
            (_, Some("boolean")) => (self.below(2) == 0).into(),
            (_, Some("integer")) => (1 + self.below(3)).into(),
            (_, Some("array")) => (0..=self.below(2))
                .map(|_| self.value(&schema["items"], op, columns))
                .collect(),
            (_, Some("object")) => {
                let mut object = json!({});
                for (name, field) in schema["properties"].as_object().unwrap() {
                    let is_required = schema["required"]
                        .as_array()
                        .unwrap()
                        .contains(&json!(name));
                    if is_required || self.below(3) > 0 {
                        object[name] = self.value(field, op, columns);
                    }
                }
                object
            }
            _ if op == "format_dates" => self.fill(&["yyyy/mm/dd", "MARK"], columns),
            _ => self.fill(&["MARK", "NUMBER"], columns),
        }
    }

    /// A step for the table on screen. It may well fail.
    pub fn step(&mut self, tab: &Tab) -> Value {
        let all = steps::schema::schema();
        let schema = self.pick(all["oneOf"].as_array().unwrap());
        self.value(
            &schema,
            schema["properties"]["op"]["const"].as_str().unwrap(),
            &columns(tab),
        )
    }

    /// Those of the markers that a text has, in any case.
    pub fn found_in(&self, text: &str) -> Vec<String> {
        let text = text.to_lowercase();
        self.markers
            .iter()
            .filter(|marker| text.contains(*marker))
            .cloned()
            .collect()
    }

    /// A tab with two such files, and the second open.
    pub fn tab(&mut self) -> Tab {
        let tab = Tab::with("other.csv", self.file());
        tab.import("t.csv", self.file());
        tab
    }
}

pub fn columns(tab: &Tab) -> Vec<String> {
    let columns = tab.screen().grid.unwrap().columns.into_iter();
    columns
        .filter(|column| column.fate != Fate::Removed)
        .map(|column| column.name)
        .collect()
}

pub fn step_count() -> usize {
    steps::schema::schema()["oneOf"].as_array().unwrap().len()
}
