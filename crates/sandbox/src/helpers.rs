//! Functions for what QuickJS lacks or gets wrong. Each gives `null` for `null`.

use crate::convert::decimal;
use jiff::civil::DateTime;
use rquickjs::function::Opt;
use rquickjs::{Ctx, Exception, Function, IntoJs, Result, Value};
use table::reading::date::{self, Order};
use table::text::{quoted, sort_key};

fn moment(ctx: &Ctx, text: &str) -> Result<DateTime> {
    date::parse(text, Order::YearFirst).ok_or_else(|| {
        Exception::throw_range(ctx, &format!("{} is not an ISO date.", quoted(text)))
    })
}

fn or_null<'js>(ctx: &Ctx<'js>, result: Option<Result<impl IntoJs<'js>>>) -> Result<Value<'js>> {
    result.map_or(Ok(Value::new_null(ctx.clone())), |result| {
        result?.into_js(ctx)
    })
}

fn add<'js>(
    ctx: Ctx<'js>,
    from: Option<String>,
    span: Option<std::result::Result<jiff::Span, jiff::Error>>,
) -> Result<Value<'js>> {
    let later = from.zip(span).map(|(from, span)| {
        let later = span.and_then({
            let from = moment(&ctx, &from)?;
            move |span| from.checked_add(span)
        });
        later
            .map(|later| table::Value::Date(later).to_string())
            .map_err(|_| Exception::throw_range(&ctx, "The date is out of range."))
    });
    or_null(&ctx, later)
}

fn format(ctx: &Ctx, value: Option<table::Value>, code: &str) -> Result<String> {
    value
        .and_then(|value| table::format_value(value, code))
        .ok_or_else(|| Exception::throw_range(ctx, "The value does not suit that format."))
}

pub fn install<'js>(ctx: &Ctx<'js>) -> Result<()> {
    let define = |name: &str, function: Result<Function<'js>>| ctx.globals().set(name, function?);
    define(
        "round",
        Function::new(
            ctx.clone(),
            |ctx: Ctx<'js>, number: Option<f64>, places: Opt<i32>| {
                let round = |number| {
                    decimal(number)
                        .and_then(|number| table::round(number, places.0.unwrap_or(0)))
                        .map(table::reading::number::to_float)
                };
                or_null(
                    &ctx,
                    number.map(|number| Ok(round(number).unwrap_or(f64::NAN))),
                )
            },
        ),
    )?;
    define(
        "addDays",
        Function::new(ctx.clone(), |ctx, from, days: Option<i64>| {
            add(ctx, from, days.map(|days| jiff::Span::new().try_days(days)))
        }),
    )?;
    define(
        "addMonths",
        Function::new(ctx.clone(), |ctx, from, months: Option<i64>| {
            add(
                ctx,
                from,
                months.map(|months| jiff::Span::new().try_months(months)),
            )
        }),
    )?;
    define(
        "daysBetween",
        Function::new(
            ctx.clone(),
            |ctx: Ctx<'js>, from: Option<String>, to: Option<String>| {
                or_null(
                    &ctx,
                    from.zip(to).map(|(from, to)| {
                        Ok((moment(&ctx, &to)?.date() - moment(&ctx, &from)?.date()).get_days())
                    }),
                )
            },
        ),
    )?;
    define(
        "formatNumber",
        Function::new(
            ctx.clone(),
            |ctx: Ctx<'js>, number: Option<f64>, code: String| {
                or_null(
                    &ctx,
                    number.map(|number| {
                        format(&ctx, decimal(number).map(table::Value::Number), &code)
                    }),
                )
            },
        ),
    )?;
    define(
        "formatDate",
        Function::new(
            ctx.clone(),
            |ctx: Ctx<'js>, text: Option<String>, code: String| {
                or_null(
                    &ctx,
                    text.map(|text| {
                        format(&ctx, Some(table::Value::Date(moment(&ctx, &text)?)), &code)
                    }),
                )
            },
        ),
    )?;
    define(
        "compareText",
        Function::new(
            ctx.clone(),
            |left: Option<String>, right: Option<String>| {
                sort_key(&left.unwrap_or_default()).cmp(&sort_key(&right.unwrap_or_default()))
                    as i32
            },
        ),
    )
}
