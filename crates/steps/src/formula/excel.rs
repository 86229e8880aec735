//! A step's formula as Excel would have it. Whether it gives the same values is for recalculating
//! to show.

use super::tree::{COMPARISON, Expression, Operator};
use origin::{HasOrigin, column_letters};
use table::reading::span;
use table::{Column, ColumnId, Decimal, Kind, Reading, Table, Value};
use workbook::added_column;
use workbook::formula::functions::{is_listed, takes_count, written_name};
use workbook::totals::totals_line;

/// With more rows, the workbook would be slow to open and to change.
const MAX_ROWS: usize = 250_000;
/// Excel's own limits.
const MAX_CHARS: usize = 8_000;
const MAX_TEXT_CHARS: usize = 255;
/// Tighter than any operator.
const WHOLE: u8 = u8::MAX;

/// A formula that a calculated column could have in its workbook.
#[derive(Clone, Debug)]
pub struct Live {
    /// In the form of `FormulaTexts`.
    pub formula: String,
    pub reads: Vec<ColumnId>,
    /// Adding it up makes as much sense as adding up one of those.
    pub has_total: bool,
}

/// Why a calculated column holds plain values, in words that follow "because".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NotLive {
    #[error("the step asks for that")]
    Asked,
    #[error("the formula reads the column that it fills")]
    ReadsItself,
    #[error("the table has more than 250,000 rows")]
    TooManyRows,
    #[error("“{0}” has numbers or dates stored as text, which Excel may read otherwise")]
    ReadsText(String),
    #[error("Excel has no formula that is sure to mean the same")]
    Unlike,
    #[error("Excel's formula would not give the same values")]
    OtherValues,
    #[error("the formula could not be tried")]
    Unchecked,
}

struct Printer<'t>(&'t Table);

impl Printer<'_> {
    fn cell(&self, column: &Column) -> String {
        let is_old = self
            .0
            .place()
            .is_some_and(|place| place.has_column(column.id));
        column_letters(if is_old {
            column.id
        } else {
            added_column(column.id)
        }) + "1"
    }

    /// In brackets, if it binds no more tightly than `outer`.
    fn print(&self, expression: &Expression, outer: u8) -> Option<String> {
        let (text, binds) = match expression {
            Expression::Value(value) => (constant(*value)?, WHOLE),
            Expression::Text(text) => {
                let fits =
                    text.chars().count() <= MAX_TEXT_CHARS && !text.contains(char::is_control);
                (
                    fits.then(|| format!("\"{}\"", text.replace('"', "\"\"")))?,
                    WHOLE,
                )
            }
            Expression::Name(_) => return None,
            Expression::Column(column) => (self.cell(column), WHOLE),
            Expression::Binary(operator, operands) => match (operator, &**operands) {
                (Operator::Multiply, [Expression::Value(Value::Number(sign)), operand])
                    if *sign == Decimal::NEGATIVE_ONE =>
                {
                    (format!("-{}", self.print(operand, WHOLE - 1)?), WHOLE)
                }
                (_, [left, right]) => {
                    let (sign, binds) = operator.sign();
                    let left = self.print(left, binds - 1)?;
                    (format!("{left}{sign}{}", self.print(right, binds)?), binds)
                }
            },
            Expression::Call(function, arguments) => self.call(function.name, arguments)?,
        };
        Some(if binds <= outer {
            format!("({text})")
        } else {
            text
        })
    }

    fn call(&self, name: &str, arguments: &[Expression]) -> Option<(String, u8)> {
        let all = |outer| -> Option<Vec<String>> {
            arguments.iter().map(|own| self.print(own, outer)).collect()
        };
        let text = match (name, &all(0)?[..], &all(WHOLE - 1)?[..]) {
            // A formula would give another date each day, and another number after a sort.
            ("TODAY" | "ROW", ..) => return None,
            ("ISBLANK", _, [value]) => return Some((format!("{value}=\"\""), COMPARISON)),
            ("IF", [test, then], _) => format!("IF({test},{then},\"\")"),
            ("IFBLANK", [value, other], [tested, _]) => {
                format!("IF({tested}=\"\",{other},{value})")
            }
            ("ROUND" | "ROUNDUP" | "ROUNDDOWN", [number], _) => format!("{name}({number},0)"),
            ("QUARTER", [date], _) => format!("ROUNDUP(MONTH({date})/3,0)"),
            ("ISOWEEKDAY", [date], _) => format!("WEEKDAY({date},2)"),
            ("HOURS", _, [time]) => format!("({time}*24)"),
            ("CONTAINS", [text, part], _) => format!("ISNUMBER(SEARCH({part},{text}))"),
            ("IN", _, [value, options @ ..]) => {
                let tests: Vec<_> = options.iter().map(|own| format!("{value}={own}")).collect();
                format!("OR({})", tests.join(","))
            }
            ("IFS", [cases @ .., otherwise], _) if cases.len().is_multiple_of(2) => {
                format!(
                    "{}({},TRUE,{otherwise})",
                    written_name(name),
                    cases.join(",")
                )
            }
            (_, plain, _) if is_listed(name) && takes_count(name, plain.len()) => {
                format!("{}({})", written_name(name), plain.join(","))
            }
            _ => return None,
        };
        Some((text, WHOLE))
    }
}

fn constant(value: Value) -> Option<String> {
    Some(match value {
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::Date(day) if day.time() == jiff::civil::Time::MIN => {
            format!("DATE({},{},{})", day.year(), day.month(), day.day())
        }
        Value::Span(length) => format!("({length}/{})", span::DAY),
        _ => return None,
    })
}

/// Whether it grows with one of the columns that have a total: an amount does, and a rate does not.
fn is_amount(expression: &Expression, totalled: &[ColumnId]) -> bool {
    let is_one = |part: &Expression| is_amount(part, totalled);
    match (expression, expression.parts()) {
        (Expression::Column(column), _) => totalled.contains(&column.id),
        (Expression::Binary(Operator::Divide, _), [above, below]) => {
            is_one(above) && !is_one(below)
        }
        (Expression::Binary(operator, _), parts) => {
            operator.sign().1 > Operator::Join.sign().1 && parts.iter().any(is_one)
        }
        (_, parts) => parts.iter().any(is_one),
    }
}

fn has_text_figures(column: &Column, table: &Table) -> bool {
    let mut has_text = false;
    column.cells.tally(&table.rows, |cell, _| {
        has_text |= cell.tag.kind() == Kind::Text && !cell.is_blank();
        !has_text
    });
    has_text && column.reading != Reading::Text
}

fn unless_blank(tests: &[String], formula: String) -> String {
    match tests {
        [] => format!("={formula}"),
        [test] => format!("=IF({test},\"\",{formula})"),
        _ => format!("=IF(OR({}),\"\",{formula})", tests.join(",")),
    }
}

impl Live {
    /// `filled` holds the step's values, and `blanks` are the rows in which it found none.
    pub fn of(
        expression: &Expression,
        table: &Table,
        filled: &Column,
        blanks: &[u32],
    ) -> Result<Live, NotLive> {
        let mut columns = expression.columns();
        columns.sort_by_key(|column| column.id);
        columns.dedup_by_key(|column| column.id);
        if columns.iter().any(|column| column.id == filled.id) {
            return Err(NotLive::ReadsItself);
        }
        if table.rows.len() > MAX_ROWS {
            return Err(NotLive::TooManyRows);
        }
        if let Some(column) = columns.iter().find(|own| has_text_figures(own, table)) {
            return Err(NotLive::ReadsText(column.name.clone()));
        }
        let printer = Printer(table);
        let sum = printer.print(expression, 0).ok_or(NotLive::Unlike)?;
        // Excel takes a blank for zero, and a step does not.
        let is_cause = |column: &&&Column| {
            let is_blank = |row: &u32| column.cells.get(*row).is_blank();
            let count = blanks.iter().filter(|row| is_blank(row)).count();
            count > 0 && count == table.rows.iter().filter(|row| is_blank(row)).count()
        };
        let tests = columns.iter().filter(is_cause);
        let tests: Vec<String> = tests.map(|column| printer.cell(column) + "=\"\"").collect();
        let formula = unless_blank(&tests, sum);
        if formula.len() > MAX_CHARS {
            return Err(NotLive::Unlike);
        }
        let totals = totals_line(table).into_iter().flat_map(|line| &line.cells);
        let totalled: Vec<ColumnId> = totals.filter_map(|cell| cell.total_of).collect();
        let is_new = table
            .place()
            .is_some_and(|place| !place.has_column(filled.id));
        let is_number = matches!(filled.reading, Reading::Number(_));
        Ok(Live {
            formula,
            reads: columns.iter().map(|column| column.id).collect(),
            has_total: is_new && is_number && is_amount(expression, &totalled),
        })
    }
}
