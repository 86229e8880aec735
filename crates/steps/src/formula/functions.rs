use super::evaluate::{Item, Outcome, Row, Stop};
use super::tree::{Expression, Operator};
use crate::Case;
use crate::ops::values::{push_case, push_trimmed};
use jiff::civil::{Date, DateTime};
use rust_decimal::RoundingStrategy;
use table::text::{match_key, quoted};
use table::{Decimal, Value};

type Call = for<'t, 'a> fn(&Row<'t>, &'a [Expression]) -> Outcome<Item<'a>>;

pub struct Function {
    pub name: &'static str,
    /// Also fixes how many it takes: `?` marks one as optional, and `…` allows more.
    pub arguments: &'static str,
    pub help: &'static str,
    pub(super) call: Call,
}

impl Function {
    pub(super) fn takes(&self, count: usize) -> bool {
        let names = || {
            self.arguments
                .split(", ")
                .filter(|name| !name.is_empty() && *name != "…")
        };
        count >= names().filter(|name| !name.ends_with('?')).count()
            && (count <= names().count() || self.arguments.contains('…'))
    }
}

const fn function(
    name: &'static str,
    arguments: &'static str,
    help: &'static str,
    call: Call,
) -> Function {
    Function {
        name,
        arguments,
        help,
        call,
    }
}

pub static FUNCTIONS: &[Function] = &[
    function("IF", "test, then, else?", "", choose),
    function(
        "IFS",
        "test, then, …",
        ": the value after the first true test. A last value with no test is the default.",
        choose,
    ),
    function("AND", "test, …", "", |row, all| {
        truth(
            all.iter()
                .try_fold(true, |so_far, test| Ok(so_far && row.truth(test)?))?,
        )
    }),
    function("OR", "test, …", "", |row, all| {
        truth(
            all.iter()
                .try_fold(false, |so_far, test| Ok(so_far || row.truth(test)?))?,
        )
    }),
    function("NOT", "test", "", |row, all| truth(!row.truth(&all[0])?)),
    function("IN", "value, option, …", "", |row, all| {
        truth(all[1..].iter().try_fold(false, |so_far, option| {
            Ok(so_far || row.equal(&all[0], option)?)
        })?)
    }),
    function("ISBLANK", "value", "", |row, all| {
        truth(row.unless_absent(&all[0])?.is_blank())
    }),
    function("ISNUMBER", "value", "", |row, all| {
        truth(matches!(row.lenient(&all[0])?.value(), Value::Number(_)))
    }),
    function(
        "IFBLANK",
        "value, otherwise, …",
        ": the first that is not blank.",
        |row, all| {
            let filled = all
                .iter()
                .map(|value| row.unless_absent(value))
                .find(|item| !item.as_ref().is_ok_and(Item::is_blank));
            filled.unwrap_or(Ok(Item::Value(Value::Blank)))
        },
    ),
    function(
        "ROUND",
        "number, places?",
        ": halves go away from zero.",
        |row, all| round(row, all, RoundingStrategy::MidpointAwayFromZero),
    ),
    function("ROUNDUP", "number, places?", "", |row, all| {
        round(row, all, RoundingStrategy::AwayFromZero)
    }),
    function("ROUNDDOWN", "number, places?", "", |row, all| {
        round(row, all, RoundingStrategy::ToZero)
    }),
    function("INT", "number", "", |row, all| {
        round(row, all, RoundingStrategy::ToNegativeInfinity)
    }),
    function("ABS", "number", "", |row, all| {
        number(row.number(&all[0])?.abs())
    }),
    function(
        "MOD",
        "number, divisor",
        ": `MOD([End] - [Start], 1)` is the length of a shift, even past midnight.",
        |row, all| {
            let divisor = row.number(&all[1])?;
            let went_backwards = row.went_backwards.get();
            let rest = match row.typed(&all[0])? {
                Value::Span(length) if divisor == Decimal::ONE => {
                    row.went_backwards.set(went_backwards);
                    return Ok(Item::Value(Value::Span(
                        length.rem_euclid(table::reading::span::DAY),
                    )));
                }
                Value::Number(number) => number.checked_rem(divisor).ok_or(Stop::Blank)?,
                other => return Err(row.fault(format!("{other} is not a number"))),
            };
            number(
                if !rest.is_zero() && rest.is_sign_negative() != divisor.is_sign_negative() {
                    rest + divisor
                } else {
                    rest
                },
            )
        },
    ),
    function(
        "SUM",
        "value, …",
        ": across the row, skipping blanks, as do AVERAGE, MIN and MAX.",
        |row, all| sum(row, &present(row, all)?).map(Item::Value),
    ),
    function("AVERAGE", "value, …", "", |row, all| {
        let values = present(row, all)?;
        row.arithmetic(
            Operator::Divide,
            sum(row, &values)?,
            Value::Number(values.len().into()),
        )
        .map(Item::Value)
    }),
    function("MIN", "value, …", "", |row, all| {
        present(row, all)?
            .into_iter()
            .min()
            .map(Item::Value)
            .ok_or(Stop::Blank)
    }),
    function("MAX", "value, …", "", |row, all| {
        present(row, all)?
            .into_iter()
            .max()
            .map(Item::Value)
            .ok_or(Stop::Blank)
    }),
    function("LEFT", "text, count", "", |row, all| {
        Ok(Item::Built(
            row.text(&all[0])?
                .chars()
                .take(count(row, &all[1])?)
                .collect(),
        ))
    }),
    function("RIGHT", "text, count", "", |row, all| {
        let text = row.text(&all[0])?;
        Ok(Item::Built(
            text.chars()
                .skip(text.chars().count().saturating_sub(count(row, &all[1])?))
                .collect(),
        ))
    }),
    function("MID", "text, start, count", "", |row, all| {
        Ok(Item::Built(
            row.text(&all[0])?
                .chars()
                .skip(count(row, &all[1])?.saturating_sub(1))
                .take(count(row, &all[2])?)
                .collect(),
        ))
    }),
    function("LEN", "text", "", |row, all| {
        number(row.text(&all[0])?.chars().count())
    }),
    function(
        "PAD",
        "text, length",
        ": with zeros on the left. A blank stays blank.",
        |row, all| {
            let text = row.text(&all[0])?;
            let width = count(row, &all[1])?.min(1000);
            Ok(Item::Built(if text.trim().is_empty() {
                String::new()
            } else {
                format!("{:0>width$}", text.trim())
            }))
        },
    ),
    function("UPPER", "text", "", |row, all| {
        rewritten(row, &all[0], |text, out| push_case(text, Case::Upper, out))
    }),
    function("LOWER", "text", "", |row, all| {
        rewritten(row, &all[0], |text, out| push_case(text, Case::Lower, out))
    }),
    function("PROPER", "text", "", |row, all| {
        rewritten(row, &all[0], |text, out| push_case(text, Case::Title, out))
    }),
    function("TRIM", "text", "", |row, all| {
        rewritten(row, &all[0], |text, out| push_trimmed(text, false, out))
    }),
    function("SUBSTITUTE", "text, old, new", "", |row, all| {
        let text = row.text(&all[0])?;
        let old = row.text(&all[1])?;
        let new = row.text(&all[2])?;
        row.in_range(
            table::limits::CELL_BYTES
                .check(text.matches(&*old).count() * new.len())
                .ok(),
        )?;
        Ok(Item::Built(if old.is_empty() {
            text.into_owned()
        } else {
            text.replace(&*old, &new)
        }))
    }),
    function(
        "CONTAINS",
        "text, part",
        ": without regard to case.",
        |row, all| {
            truth(match_key(&row.text(&all[0])?).contains(&row.text(&all[1])?.to_lowercase()))
        },
    ),
    function(
        "TEXT",
        "value, format",
        ": in an Excel format, such as `\"0.00\"`, `\"yyyy-mm\"` or `\"dddd\"`.",
        |row, all| {
            let value = row.typed(&all[0])?;
            let code = row.text(&all[1])?;
            table::format_value(value, &code)
                .map(Item::Built)
                .ok_or_else(|| row.fault(format!("{value} cannot be written as {}", quoted(&code))))
        },
    ),
    function(
        "VALUE",
        "text",
        ": a number that can mean only one thing, an ISO date or a time.",
        |row, all| match row.item(&all[0])?.value() {
            Value::Text(text) if let Some(value) = row.unmistakable(text)? => {
                Ok(Item::Value(value))
            }
            Value::Text(text) if let Some(number) = row.styled_number(text)? => {
                Ok(Item::Value(Value::Number(number)))
            }
            _ => row.typed(&all[0]).map(Item::Value),
        },
    ),
    function("TODAY", "", "", |row, _| date(row, row.today)),
    function(
        "DATE",
        "year, month, day",
        ": months and days past the end roll over.",
        |row, all| {
            let january = i16::try_from(row.whole(&all[0])?)
                .ok()
                .and_then(|year| Date::new(year, 1, 1).ok());
            let months = row.whole(&all[1])?.saturating_sub(1);
            let first =
                row.in_range(january.and_then(|january| add_months(january.into(), months)))?;
            row.arithmetic(
                Operator::Add,
                Value::Date(first),
                Value::Number(Decimal::from(row.whole(&all[2])?) - Decimal::ONE),
            )
            .map(Item::Value)
        },
    ),
    function("YEAR", "date", "", |row, all| {
        number(row.date(&all[0])?.year())
    }),
    function("QUARTER", "date", "", |row, all| {
        number((row.date(&all[0])?.month() + 2) / 3)
    }),
    function("MONTH", "date", "", |row, all| {
        number(row.date(&all[0])?.month())
    }),
    function("DAY", "date", "", |row, all| {
        number(row.date(&all[0])?.day())
    }),
    function(
        "ISOWEEKDAY",
        "date",
        ": Monday is 1 and Sunday is 7.",
        |row, all| number(row.date(&all[0])?.weekday().to_monday_one_offset()),
    ),
    function("DAYS", "end, start", ": in calendar days.", |row, all| {
        number((row.date(&all[0])?.date() - row.date(&all[1])?.date()).get_days())
    }),
    function(
        "DATEDIF",
        "start, end, unit",
        ": whole years (`\"y\"`), months (`\"m\"`) or days (`\"d\"`).",
        |row, all| {
            let start = row.date(&all[0])?.date();
            let end = row.date(&all[1])?.date();
            let whole = row
                .in_range(start.until((jiff::Unit::Month, end)).ok())?
                .get_months();
            match &*match_key(&row.text(&all[2])?) {
                "y" => number(whole / 12),
                "m" => number(whole),
                "d" => number((end - start).get_days()),
                _ => Err(row.fault("the unit must be \"y\", \"m\" or \"d\"")),
            }
        },
    ),
    function(
        "NETWORKDAYS",
        "start, end",
        ": Mondays to Fridays, counting both ends.",
        |row, all| {
            let start = row.date(&all[0])?.date();
            let end = row.date(&all[1])?.date();
            let offset = i32::from(start.min(end).weekday().to_monday_zero_offset());
            let days = (end - start).get_days().abs() + 1;
            let before = |day: i32| day / 7 * 5 + (day % 7).min(5);
            number((before(offset + days) - before(offset)) * if end < start { -1 } else { 1 })
        },
    ),
    function("EDATE", "date, months", "", |row, all| {
        date(row, add_months(row.date(&all[0])?, row.whole(&all[1])?))
    }),
    function("EOMONTH", "date, months", "", |row, all| {
        date(
            row,
            add_months(row.date(&all[0])?, row.whole(&all[1])?)
                .map(|later| later.last_of_month().start_of_day()),
        )
    }),
    function(
        "HOURS",
        "time",
        ": a time or duration in decimal hours. Between two dates with times, use `([End] - \
         [Start]) * 24`.",
        |row, all| match row.typed(&all[0])? {
            Value::Span(length) => {
                number((Decimal::from(length) / Decimal::from(3_600_000)).normalize())
            }
            other => Err(row.fault(format!("{other} is not a time"))),
        },
    ),
    function("ROW", "", ": the row's number, from 1.", |row, _| {
        number(row.position + 1)
    }),
];

fn truth<'a>(truth: bool) -> Outcome<Item<'a>> {
    Ok(Item::Value(Value::Bool(truth)))
}

fn number<'a>(number: impl Into<Decimal>) -> Outcome<Item<'a>> {
    Ok(Item::Value(Value::Number(number.into())))
}

fn date<'a>(row: &Row, moment: Option<DateTime>) -> Outcome<Item<'a>> {
    row.in_range(moment)
        .map(|moment| Item::Value(Value::Date(moment)))
}

fn rewritten<'t, 'a>(
    row: &Row<'t>,
    text: &Expression,
    write: impl FnOnce(&str, &mut String),
) -> Outcome<Item<'a>> {
    let mut out = String::new();
    write(&row.text(text)?, &mut out);
    Ok(Item::Built(out))
}

fn count<'t>(row: &Row<'t>, expression: &Expression) -> Outcome<usize> {
    usize::try_from(row.whole(expression)?)
        .map_err(|_| row.fault("a count of characters is negative"))
}

fn add_months(moment: DateTime, months: i32) -> Option<DateTime> {
    moment
        .checked_add(jiff::Span::new().try_months(months).ok()?)
        .ok()
}

fn choose<'t, 'a>(row: &Row<'t>, arguments: &'a [Expression]) -> Outcome<Item<'a>> {
    for branch in arguments.chunks(2) {
        match branch {
            [test, _] if !row.truth(test)? => {}
            [.., value] => return row.item(value),
            [] => {}
        }
    }
    Ok(Item::Value(Value::Blank))
}

fn round<'t, 'a>(
    row: &Row<'t>,
    arguments: &[Expression],
    strategy: RoundingStrategy,
) -> Outcome<Item<'a>> {
    let places = arguments.get(1).map_or(Ok(0), |places| row.whole(places))?;
    // 1/3*3 must not round down to 0.
    let exact = row.number(&arguments[0])?.round_dp(20);
    let mut rounded = row.in_range(table::round_by(exact, places, strategy))?;
    rounded.rescale(places.clamp(0, 20) as u32);
    number(rounded)
}

fn present<'t>(row: &Row<'t>, arguments: &[Expression]) -> Outcome<Vec<Value<'static>>> {
    arguments
        .iter()
        .map(|value| row.typed(value))
        .filter(|value| !matches!(value, Err(Stop::Blank)))
        .collect()
}

fn sum(row: &Row, values: &[Value<'static>]) -> Outcome<Value<'static>> {
    let (first, rest) = values.split_first().ok_or(Stop::Blank)?;
    rest.iter().try_fold(*first, |sum, value| {
        row.arithmetic(Operator::Add, sum, *value)
    })
}
