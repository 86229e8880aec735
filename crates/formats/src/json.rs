//! JSON and JSON Lines of records. Numbers keep the digits that they were written with.

use crate::ReadError;
use crate::grid::{Grid, GridBuilder, SheetCell};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::io::Read;
use table::reading::date::has_zone;
use table::{Cell, Kind, Reading, Table, Value};
use workbook::number_format::is_padding;
use workbook::typed::settled;

/// Objects nested deeper than this stay as their JSON text.
const MAX_DEPTH: usize = 8;

pub fn looks_like(name: &str, opening: &str) -> bool {
    let named = [".json", ".jsonl", ".ndjson"]
        .iter()
        .any(|ending| name.to_lowercase().ends_with(ending));
    let marks: Vec<u8> = opening
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace())
        .take(3)
        .collect();
    named || marks.starts_with(b"{\"") || marks == b"[{\""
}

/// An object's members in order, repeated names included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a record")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    serde_json::from_str(text).map_err(|error| ReadError::Json(error.to_string()))
}

pub fn read(mut source: impl Read) -> Result<Grid, ReadError> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err(ReadError::Json(format!(
            "it is not valid {}",
            encoding.name()
        )));
    }
    let values = serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>();
    let mut records = values
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| ReadError::Json(error.to_string()))?;
    let mut warnings = Vec::new();
    if let [only] = records[..] {
        records = list_in(only, &mut warnings)?;
    }
    let mut reader = Reader::default();
    for (row, record) in (1..).zip(records) {
        let members = parse(record.get())
            .map_err(|_| ReadError::Json(format!("item {row} is not a record")))?;
        reader.add(row, "", members, 0)?;
    }
    Ok(Grid {
        records: true,
        warnings,
        ..reader.grid.finish()
    })
}

/// Whether an object's members are those of a server's refusal.
fn is_error_reply<'a>(names: impl Iterator<Item = &'a String>) -> bool {
    const BESIDES: [&str; 8] = [
        "status",
        "code",
        "statuscode",
        "title",
        "success",
        "path",
        "timestamp",
        "type",
    ];
    let names: Vec<String> = names.map(|name| name.to_lowercase()).collect();
    let is_cause =
        |name: &String| name.starts_with("error") || name == "message" || name == "detail";
    names.iter().any(is_cause)
        && names
            .iter()
            .all(|name| is_cause(name) || BESIDES.contains(&&**name))
}

/// The records of a file that is one value: a list, an object around one list of records, or a lone
/// record.
fn list_in<'a>(
    value: &'a RawValue,
    warnings: &mut Vec<String>,
) -> Result<Vec<&'a RawValue>, ReadError> {
    if value.get().starts_with('[') {
        return parse(value.get());
    }
    let is_list = |value: &RawValue| {
        value
            .get()
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_start().starts_with('{'))
    };
    let (lists, others): (Vec<_>, Vec<_>) = parse::<Members>(value.get())?
        .0
        .into_iter()
        .partition(|member| is_list(member.1));
    let names = |members: &[(String, &RawValue)]| {
        table::text::listed(members.iter().map(|member| table::text::quoted(&member.0)))
    };
    match &lists[..] {
        _ if is_error_reply(lists.iter().chain(&others).map(|(name, _)| name)) => {
            Err(ReadError::WrongKind("an error reply"))
        }
        [] => Ok(vec![value]),
        [(name, list)] => {
            if !others.is_empty() {
                warnings.push(format!(
                    "The records are those under “{name}”. Left out: {}.",
                    names(&others)
                ));
            }
            parse(list.get())
        }
        _ => Err(ReadError::Json(format!(
            "it holds several lists, {}",
            names(&lists)
        ))),
    }
}

#[derive(Default)]
struct Reader {
    grid: GridBuilder,
    /// The columns of each name, each with the last row that filled it.
    columns: HashMap<String, Vec<(u32, u32)>>,
    width: u32,
}

impl Reader {
    fn add(
        &mut self,
        row: u32,
        prefix: &str,
        members: Members,
        depth: usize,
    ) -> Result<(), ReadError> {
        for (name, value) in members.0 {
            let name = if prefix.is_empty() {
                name
            } else {
                format!("{prefix}{name}")
            };
            let raw = value.get();
            let text: String;
            let cell = match raw.as_bytes() {
                [b'{', ..] if depth < MAX_DEPTH && raw != "{}" => {
                    self.add(row, &format!("{name}."), parse(raw)?, depth + 1)?;
                    continue;
                }
                [b'"', ..] => {
                    text = parse(raw)?;
                    Cell::written(&text)
                }
                [b'{' | b'[', ..] => Cell::of(Kind::Text, raw),
                b"null" => Cell::BLANK,
                b"true" => Cell::of(Kind::Bool, "TRUE"),
                b"false" => Cell::of(Kind::Bool, "FALSE"),
                _ => Cell::of(Kind::Number, raw),
            };
            let column = self.column(name, row)?;
            self.grid.put(SheetCell::plain(row, column, cell))?;
        }
        Ok(())
    }

    fn column(&mut self, name: String, row: u32) -> Result<u32, ReadError> {
        if let Some(free) = self
            .columns
            .get_mut(&name)
            .and_then(|columns| columns.iter_mut().find(|column| column.1 < row))
        {
            free.1 = row;
            return Ok(free.0);
        }
        self.grid
            .put(SheetCell::plain(0, self.width, Cell::of(Kind::Text, &name)))?;
        self.columns
            .entry(name)
            .or_default()
            .push((self.width, row));
        self.width += 1;
        origin::limits::COLUMNS.check(self.width)?;
        Ok(self.width - 1)
    }
}

/// A list of records, one on each line.
pub fn write(table: &Table, progress: crate::Progress) -> Vec<u8> {
    let string = |text: &str, out: &mut Vec<u8>| _ = serde_json::to_writer(out, text);
    let mut out = b"[".to_vec();
    for (position, row) in table.rows.iter().enumerate() {
        crate::write::report(progress, position, table);
        out.extend(if position == 0 { &b"\n{"[..] } else { b",\n{" });
        for (index, column) in table.columns.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            string(&column.name, &mut out);
            out.push(b':');
            let cell = column.cells.get(*row);
            let reading = if cell.tag.kind() == Kind::Text {
                &Reading::Text
            } else {
                settled(column)
            };
            let is_code = || column.format_of(cell.tag).is_some_and(is_padding);
            match reading.value(cell) {
                Value::Date(_) if has_zone(cell.text) => string(cell.text, &mut out),
                Value::Date(day) => string(&Value::Date(day).to_string(), &mut out),
                _ if cell.tag.kind() == Kind::Number
                    && !is_code()
                    && parse::<f64>(cell.text).is_ok() =>
                {
                    out.extend(cell.text.bytes())
                }
                Value::Blank => out.extend(b"null"),
                Value::Number(number) => out.extend(number.to_string().bytes()),
                Value::Bool(truth) => out.extend(truth.to_string().bytes()),
                Value::Text(text) => string(text, &mut out),
                value => string(&value.to_string(), &mut out),
            }
        }
        out.push(b'}');
    }
    out.extend(b"\n]\n");
    out
}
