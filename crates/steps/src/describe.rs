//! Steps in plain words.

use crate::Step;
use crate::words::*;
use std::fmt;
use table::text::{counted, listed, quoted};

fn or_all(columns: &[ColumnName]) -> String {
    if columns.is_empty() {
        "every column".to_owned()
    } else {
        listed(columns)
    }
}

fn when(condition: bool, words: impl fmt::Display) -> String {
    if condition {
        words.to_string()
    } else {
        String::new()
    }
}

fn for_each(by: &[ColumnName]) -> String {
    when(!by.is_empty(), format_args!(" for each {}", listed(by)))
}

fn conditions(conditions: &[Condition], any: bool, formula: &str) -> String {
    let parts = conditions
        .iter()
        .map(Condition::to_string)
        .chain((!formula.is_empty()).then(|| formula.to_owned()));
    parts
        .collect::<Vec<_>>()
        .join(if any { " or " } else { " and " })
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let value = when(
            !matches!(self.test, Test::Blank | Test::NotBlank | Test::Odd),
            format_args!(" {}", self.value),
        );
        let test = self
            .test
            .to_string()
            .replace(", or after", "")
            .replace(", or before", "");
        write!(
            out,
            "{} {test}{value}{}",
            self.column,
            when(self.exact, " exactly")
        )
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{}{}",
            self.column,
            when(
                self.other() != &*self.column,
                format_args!(" with {}", self.other)
            )
        )
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let of = if self.column.is_empty() {
            "rows".to_owned()
        } else {
            self.column.to_string()
        };
        let only = when(
            !self.conditions.is_empty(),
            format_args!(" where {}", conditions(&self.conditions, false, "")),
        );
        write!(out, "the {} of {of}{only}", self.function)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        use Step::*;
        out.write_str(&match self {
            Rename { column, to } => format!("Rename {column} to {to}"),
            RemoveColumns { columns } => format!("Remove {}", listed(columns)),
            KeepColumns { columns } => format!("Keep only {}", listed(columns)),
            Reorder { columns, after } if after.is_empty() => {
                format!("Move {} to the front", listed(columns))
            }
            Reorder { columns, after } => format!("Move {} after {after}", listed(columns)),
            Split {
                column,
                separator,
                into,
                from,
            } => {
                format!(
                    "Split {column} at {} into {}{}",
                    quoted(separator),
                    listed(into),
                    when(*from == Occurrence::Last, ", from the right")
                )
            }
            Merge { columns, name, .. } => format!("Merge {} into {name}", listed(columns)),
            ExtractLike {
                column,
                example,
                name,
            } => {
                format!(
                    "Extract what looks like {} from {column} into {name}",
                    quoted(example)
                )
            }
            Extract {
                column,
                pattern,
                name,
            } => format!("Extract {} from {column} into {name}", quoted(pattern)),
            Trim {
                columns,
                keep_inner,
            } => {
                format!(
                    "Trim {}spaces in {}",
                    when(*keep_inner, "outer "),
                    or_all(columns)
                )
            }
            ChangeCase { columns, to } => format!("Change {} to {to}", listed(columns)),
            Replace {
                columns,
                find,
                with,
                whole_cell,
                pattern,
                ..
            } => {
                let what = format!(
                    "{}{}{}",
                    when(*whole_cell, "whole cells of "),
                    when(*pattern, "the pattern "),
                    quoted(find)
                );
                format!(
                    "Replace {what} with {} in {}",
                    if with.is_empty() {
                        "nothing".into()
                    } else {
                        quoted(with)
                    },
                    or_all(columns)
                )
            }
            Map { column, values, .. } => format!(
                "In {column}, change {}",
                listed(
                    values
                        .iter()
                        .map(|value| format!("{} to {}", value.from, value.to))
                )
            ),
            Unify { column } => format!("Unify spellings in {column}"),
            Fill { columns, value } => format!("Fill blanks in {} with {value}", listed(columns)),
            FillDown { columns } => format!("Fill blanks in {} from above", listed(columns)),
            ReadAs { column, reading } => {
                format!("Read {column} as {}", reading.in_words())
            }
            FormatNumbers {
                columns,
                places,
                thousands,
                decimal_comma,
                unit,
            } => {
                let mut example = String::new();
                let number = table::Decimal::new(
                    if unit == "%" { 125 } else { 12345 },
                    if unit == "%" { 3 } else { 1 },
                );
                crate::ops::readings::number_style(*places, *thousands, *decimal_comma, unit)
                    .spell(number, &mut example);
                format!("Write the numbers in {} like {example}", listed(columns))
            }
            FormatDates { columns, format } => {
                format!("Write the dates in {} as {format}", listed(columns))
            }
            Round {
                columns,
                places: places @ 0..,
            } => {
                format!(
                    "Round {} to {}",
                    listed(columns),
                    counted(*places as usize, "decimal")
                )
            }
            Round { columns, places } => {
                format!(
                    "Round {} to the nearest 1{}",
                    listed(columns),
                    "0".repeat(places.unsigned_abs().into())
                )
            }
            Recalculate {} => "Work out the workbook's formulas".to_owned(),
            KeepValues { columns } => format!(
                "Keep the stored results in {} as plain values",
                listed(columns)
            ),
            Calculate {
                column, formula, ..
            } => format!("Calculate {column} as {}", formula.0),
            Period { column, unit, name } => format!("Add {name}: the {unit} of {column}"),
            RunningTotal {
                column, by, name, ..
            } => {
                format!("Add {name}: a running total of {column}{}", for_each(by))
            }
            GroupTotal { by, values, .. } => {
                format!("Add to each row {}{}", listed(values), for_each(by))
            }
            KeepRows {
                conditions: all,
                any,
                formula,
            } => format!("Keep rows where {}", conditions(all, *any, formula)),
            RemoveRows {
                conditions: all,
                any,
                formula,
            } => {
                format!("Remove rows where {}", conditions(all, *any, formula))
            }
            Sort { by, within_groups } => {
                let keys = by
                    .iter()
                    .map(|key| format!("{}{}", key.column, when(key.descending, " (descending)")));
                let keys = keys.collect::<Vec<_>>().join(", then ");
                format!(
                    "Sort by {keys}{}",
                    when(*within_groups, ", within each group")
                )
            }
            SetRole { rows, role } => {
                format!(
                    "Take {} as {}",
                    listed(rows.iter().map(|row| quoted(row))),
                    role.in_words()
                )
            }
            KeepData {} => {
                "Remove the headings, subtotals and other rows that are not data".to_owned()
            }
            AcceptDifference { of } => {
                format!("Accept a difference of {of} from the file's own figures")
            }
            Top { count, by, .. } => format!(
                "Keep the first {}{}",
                counted(*count as usize, "row"),
                for_each(by)
            ),
            Dedupe {
                columns,
                keep,
                flag,
                ..
            } if flag.is_empty() => {
                format!(
                    "Remove duplicates by {}, keeping the {keep}",
                    or_all(columns)
                )
            }
            Dedupe { columns, flag, .. } => {
                format!("Flag duplicates by {} in {flag}", or_all(columns))
            }
            Lookup {
                table, on, take, ..
            } => format!(
                "Look up {} in {table}, matching {}",
                listed(take),
                listed(on)
            ),
            Join {
                table, on, keep, ..
            } => {
                format!("Join {table}, matching {} and keeping {keep}", listed(on))
            }
            Append { table, .. } => format!("Append the rows of {table}"),
            Update {
                table, on, add_new, ..
            } => {
                format!(
                    "Update from {table}, matching {}{}",
                    listed(on),
                    when(*add_new, ", and add its new rows")
                )
            }
            Reconcile {
                table,
                on,
                compare,
                tolerance,
                ..
            } => {
                let compared = when(
                    !compare.is_empty(),
                    format_args!(" and comparing {}", listed(compare)),
                );
                format!(
                    "Reconcile with {table}, matching {}{compared}{}",
                    listed(on),
                    when(
                        !tolerance.text().is_empty(),
                        format_args!(" to within {}", tolerance.text())
                    )
                )
            }
            Group { by, values, .. } if values.is_empty() => format!("List each {}", listed(by)),
            Group { by, values, .. } => format!("Work out {}{}", listed(values), for_each(by)),
            Pivot {
                by,
                across,
                function,
                column,
                ..
            } => {
                let summary = Summary {
                    function: *function,
                    column: column.clone(),
                    ..Summary::default()
                };
                format!(
                    "Pivot {summary}, with a row{} and a column for each {across}",
                    for_each(by)
                )
            }
            Unpivot {
                columns,
                names_to,
                values_to,
                ..
            } => {
                format!(
                    "Turn {} into rows of {names_to} and {values_to}",
                    listed(columns)
                )
            }
            Chart { kind, x, y, .. } if y.is_empty() => {
                format!("Draw a {kind} chart of every column of numbers by {x}")
            }
            Chart { kind, x, y, .. } => format!("Draw a {kind} chart of {} by {x}", listed(y)),
            NewTable { name } => format!("Continue in a new table, {name}"),
            UseTable { table } => format!("Continue in {table}"),
            Compute { column, .. } => format!("Calculate {column} with JavaScript"),
            Filter { .. } => "Keep the rows that a JavaScript test accepts".to_owned(),
            Script { .. } => "Run JavaScript on the whole table".to_owned(),
        })?;
        out.write_str(match self.to_json()["exact"].as_bool() {
            Some(true) => ", telling upper and lower case apart",
            Some(false) => ", whatever the case",
            None => "",
        })
    }
}

impl Step {
    pub fn code(&self) -> Option<&str> {
        match self {
            Step::Compute { js, .. } | Step::Filter { js } | Step::Script { js, .. } => Some(js),
            _ => None,
        }
    }

    /// Points the step at another table. A script goes on knowing it by the old name.
    pub fn rename_table(&mut self, from: &str, to: &str) {
        use Step::*;
        match self {
            Lookup { table, .. }
            | Join { table, .. }
            | Append { table, .. }
            | Update { table, .. }
            | Reconcile { table, .. }
            | UseTable { table }
                if table.0 == from =>
            {
                *table = to.into();
            }
            Script { js, tables } if from != to && tables.iter().any(|table| table.0 == from) => {
                for table in tables.iter_mut().filter(|table| table.0 == from) {
                    *table = to.into();
                }
                let to = serde_json::Value::from(to);
                let from = serde_json::Value::from(from);
                let inner = js.trim_end().trim_end_matches(';');
                js.0 = format!(
                    "(rows, tables) => ({inner}\n)(rows, {{...tables, {from}: tables[{to}]}})"
                );
            }
            _ => {}
        }
    }
}
