//! Cells into JavaScript values and back.

use crate::ScriptError;
use crate::machine::Machine;
use rquickjs::{Array, Ctx, Function, Type};
use std::fmt::Write;
use table::reading::number::{parse_stored, to_float, write_plain};
use table::{Cell, CellsBuilder, Column, Decimal, Kind, RowId, Value, limits};

pub fn decimal(number: f64) -> Option<Decimal> {
    parse_stored(&format!("{number:e}"))
}

#[inline(never)]
pub fn array<'js>(ctx: &Ctx<'js>, column: &Column, rows: &[RowId]) -> rquickjs::Result<Array<'js>> {
    let array = Array::new(ctx.clone())?;
    for (index, row) in rows.iter().enumerate() {
        match column.value(*row) {
            Value::Blank => array.set(index, rquickjs::Null),
            Value::Text(text) => array.set(index, text),
            Value::Number(number) => array.set(
                index,
                rquickjs::Value::new_number(ctx.clone(), to_float(number)),
            ),
            Value::Bool(truth) => array.set(index, truth),
            other => array.set(index, other.to_string()),
        }?;
    }
    Ok(array)
}

/// The source of an object literal for row `i` of the arrays `c0`, `c1` and so on.
pub fn row_literal(columns: &[Column], guarded: bool) -> String {
    let property = |(index, column): (usize, &Column)| match serde_json::Value::from(&*column.name)
    {
        name if column.name == "__proto__" => format!("[{name}]: c[{index}][i],"),
        name => format!("{name}: c[{index}][i],"),
    };
    let properties: String = columns.iter().enumerate().map(property).collect();
    format!(
        "{{{properties}{}}}",
        if guarded { "__proto__: guard" } else { "" }
    )
}

/// Collects a script's values as cells, counting their size.
#[derive(Default)]
pub struct Collector {
    text: String,
    bytes: u64,
}

impl Collector {
    #[inline]
    pub fn push<'js>(
        &mut self,
        machine: &Machine<'js>,
        value: rquickjs::Value<'js>,
        row: usize,
        out: &mut CellsBuilder,
    ) -> Result<(), ScriptError> {
        let failed = |error| machine.failure(error, Some(row));
        self.text.clear();
        let kind = match value.type_of() {
            Type::Null => Kind::Written,
            Type::String => {
                let text = value
                    .get::<rquickjs::String>()
                    .and_then(rquickjs::String::to_cstring)
                    .map_err(failed)?;
                limits::CELL_BYTES.check(text.len())?;
                let whole = str::from_utf8(text.as_bytes())
                    .map_err(|_| refusal("text with half a character", row))?;
                self.bytes += whole.len() as u64;
                limits::TEXT_BYTES.check(self.bytes)?;
                out.push(Cell::written(whole));
                return Ok(());
            }
            Type::Bool => {
                self.text.push_str(if value.as_bool() == Some(true) {
                    "TRUE"
                } else {
                    "FALSE"
                });
                Kind::Bool
            }
            Type::Int | Type::Float => {
                self.write_number(value.as_number().unwrap_or(f64::NAN))
                    .map_err(|got| refusal(&got.to_string().replace("inf", "Infinity"), row))?;
                Kind::Number
            }
            Type::BigInt => {
                self.text = value.get::<rquickjs::Coerced<String>>().map_err(failed)?.0;
                limits::CELL_BYTES.check(self.text.len())?;
                Kind::Written
            }
            _ => {
                let to_iso = value
                    .as_object()
                    .filter(|object| object.contains_key("toISOString").unwrap_or(false));
                let Some(date) = to_iso else {
                    return Err(refusal(describe(&value), row));
                };
                let iso: String = date
                    .get::<_, Function>("toISOString")
                    .and_then(|call| call.call((rquickjs::function::This(date.clone()),)))
                    .map_err(failed)?;
                let _ = write!(
                    self.text,
                    "{}",
                    Value::from(Cell::of(Kind::Date, iso.get(..23).unwrap_or_default()))
                );
                Kind::Date
            }
        };
        out.push(Cell::of(kind, &self.text));
        Ok(())
    }

    /// With the 15 significant digits that a spreadsheet keeps, so that 0.1 + 0.2 is 0.3.
    fn write_number(&mut self, number: f64) -> Result<(), f64> {
        let cents = (number * 100.0).round();
        let _ = match number {
            _ if !number.is_finite() => return Err(number),
            _ if cents.abs() < 1e15 && cents / 100.0 == number => {
                write_plain(Decimal::new(cents as i64, 2).normalize(), &mut self.text)
            }
            _ if number.fract() == 0.0 && number.abs() < 9e15 => write!(self.text, "{number}"),
            _ => match parse_stored(&format!("{number:.14e}")) {
                Some(rounded) => write_plain(rounded.normalize(), &mut self.text),
                None => write!(self.text, "{number:e}"),
            },
        };
        Ok(())
    }
}

pub fn describe(value: &rquickjs::Value) -> &'static str {
    match value.type_of() {
        Type::Undefined | Type::Uninitialized => "undefined",
        Type::Null => "null",
        Type::Array => "a list",
        Type::Promise => "a promise",
        Type::Function | Type::Constructor => "a function",
        Type::String => "text",
        Type::Int | Type::Float => "a number",
        Type::Bool => "true or false",
        _ => "an object",
    }
}

fn refusal(got: &str, row: usize) -> ScriptError {
    let wanted = "A cell needs text, a number, true, false, or null for a blank.".into();
    ScriptError::Returned {
        row: Some(row),
        got: got.to_owned(),
        wanted,
    }
}
