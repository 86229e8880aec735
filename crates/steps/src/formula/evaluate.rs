use super::parse::could_be_grouped;
use super::tree::{Expression, Operator};
use crate::StepError;
use crate::ops::{instead_of_error, with_offers};
use jiff::civil::DateTime;
use rust_decimal::prelude::ToPrimitive;
use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use table::reading::{Class, Reading, class_of, date, is_placeholder, number, span};
use table::text::{match_key, quoted, sort_key};
use table::{Decimal, RowId, Table, Value};

/// A value that may own its text.
#[derive(Clone)]
pub enum Item<'a> {
    Value(Value<'a>),
    Built(String),
}

impl Item<'_> {
    pub fn value(&self) -> Value<'_> {
        match self {
            Item::Value(value) => *value,
            Item::Built(text) if text.is_empty() => Value::Blank,
            Item::Built(text) => Value::Text(text),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.value(), Value::Blank)
            || matches!(self.value(), Value::Text(text) if text.trim().is_empty())
    }
}

pub enum Stop {
    /// An operand is blank, so the result is.
    Blank,
    Fault(Box<StepError>),
}

pub type Outcome<T> = Result<T, Stop>;

pub struct Row<'t> {
    pub table: &'t Table,
    pub id: RowId,
    pub position: u32,
    pub today: Option<DateTime>,
    /// A comparison met a blank and came out false.
    pub compared_blank: Cell<bool>,
    /// Subtracting times gave a negative length, which `MOD` did not then turn into a night's.
    pub went_backwards: Cell<bool>,
}

impl<'t> Row<'t> {
    pub fn new(table: &'t Table, id: RowId, position: u32, today: Option<DateTime>) -> Self {
        Row {
            table,
            id,
            position,
            today,
            compared_blank: false.into(),
            went_backwards: false.into(),
        }
    }

    /// `None` where a blank operand, or dividing by zero, leaves no result.
    pub fn result<'a>(&self, expression: &'a Expression) -> Result<Option<Item<'a>>, StepError> {
        match self.item(expression) {
            Ok(item) => Ok(Some(item)),
            Err(Stop::Blank) => Ok(None),
            Err(Stop::Fault(error)) => Err(*error),
        }
    }

    pub fn is_true(&self, expression: &Expression) -> Result<bool, StepError> {
        self.truth(expression).or_else(|stop| {
            if let Stop::Fault(error) = stop {
                Err(*error)
            } else {
                Ok(false)
            }
        })
    }

    pub(super) fn fault(&self, cause: impl Into<String>) -> Stop {
        let error = || StepError::Calculation {
            row: self.table.rows.number(self.id),
            cause: cause.into(),
        };
        Stop::Fault(Box::new(
            instead_of_error(self.table, self.id).unwrap_or_else(error),
        ))
    }

    /// For text where a number or a date is needed. A column may have a reading to offer.
    fn meaningless(&self, expression: &Expression, text: &str) -> Stop {
        match (
            expression,
            self.fault(format!("{} is not a number or date", quoted(text))),
        ) {
            (Expression::Column(column), Stop::Fault(error))
                if matches!(*error, StepError::Calculation { .. }) =>
            {
                Stop::Fault(Box::new(with_offers(*error, self.table, column, self.id)))
            }
            (_, stop) => stop,
        }
    }

    pub(super) fn in_range<T>(&self, result: Option<T>) -> Outcome<T> {
        result.ok_or_else(|| self.fault("the result is out of range"))
    }

    pub(super) fn item<'a>(&self, expression: &'a Expression) -> Outcome<Item<'a>> {
        Ok(Item::Value(match expression {
            Expression::Value(value) => *value,
            Expression::Text(text) if text.is_empty() => Value::Blank,
            Expression::Text(text) => Value::Text(text),
            Expression::Name(name) => {
                return Err(self.fault(format!("there is no {}", quoted(name))));
            }
            Expression::Column(column) => {
                let cell = column.cells.get(self.id);
                let value = column.reading.value(cell);
                let disputed = column
                    .alternative
                    .as_ref()
                    .is_some_and(|alternative| alternative.value(cell) != value);
                if let Some(question) = disputed
                    .then(|| column.question(&self.table.rows))
                    .flatten()
                {
                    return Err(Stop::Fault(Box::new(StepError::Ambiguous(
                        question.into(),
                        None,
                    ))));
                }
                value
            }
            Expression::Binary(operator, operands) => {
                return self.binary(*operator, &operands[0], &operands[1]);
            }
            Expression::Call(function, arguments) => return (function.call)(self, arguments),
        }))
    }

    /// Like `item`, with a blank in place of no result.
    pub(super) fn lenient<'a>(&self, expression: &'a Expression) -> Outcome<Item<'a>> {
        self.item(expression).or_else(|stop| {
            if let Stop::Blank = stop {
                Ok(Item::Value(Value::Blank))
            } else {
                Err(stop)
            }
        })
    }

    /// Like `lenient`, and `N/A` among numbers or dates is blank too, as it is in arithmetic.
    pub(super) fn unless_absent<'a>(&self, expression: &'a Expression) -> Outcome<Item<'a>> {
        let is_typed =
            matches!(expression, Expression::Column(column) if column.reading != Reading::Text);
        Ok(match self.lenient(expression)? {
            Item::Value(Value::Text(text)) if is_typed && is_placeholder(text) => {
                Item::Value(Value::Blank)
            }
            item => item,
        })
    }

    /// A column gives its text as written.
    pub(super) fn text<'a>(&self, expression: &'a Expression) -> Outcome<Cow<'a, str>> {
        if let Expression::Column(column) = expression {
            return Ok(column.cells.get(self.id).text.into());
        }
        Ok(match self.item(expression)? {
            Item::Built(text) => text.into(),
            Item::Value(Value::Text(text)) => text.into(),
            Item::Value(value) => value.to_string().into(),
        })
    }

    /// `plain`, except that beside decimal commas `1.500` may be fifteen hundred.
    pub(super) fn unmistakable(&self, text: &str) -> Outcome<Option<Value<'static>>> {
        let value = plain(text);
        let digits = text.trim().trim_start_matches(['-', '+']);
        if matches!(value, Some(Value::Number(_)))
            && could_be_grouped(digits)
            && self.table.number_style().decimal_comma
        {
            return Err(self.two_numbers(text));
        }
        Ok(value)
    }

    /// With thousands marks, a currency or brackets.
    pub(super) fn styled_number(&self, text: &str) -> Outcome<Option<Decimal>> {
        match table::reading::number::meanings(text.trim()) {
            [Some(point), Some(comma)] if point != comma => Err(self.two_numbers(text)),
            [point, comma] => Ok(point.or(comma)),
        }
    }

    fn two_numbers(&self, text: &str) -> Stop {
        self.fault(format!(
            "{} could mean two numbers. Put it in a column of its own, and say how that is read",
            quoted(text)
        ))
    }

    /// A number, date, time or truth. Text is accepted where it can mean only one thing.
    pub(super) fn typed(&self, expression: &Expression) -> Outcome<Value<'static>> {
        match self.item(expression)?.value() {
            Value::Text(text) if !text.trim().is_empty() && !is_placeholder(text) => {
                let misfit = matches!(expression, Expression::Column(column) if column.reading != Reading::Text);
                self.unmistakable(text)?
                    .filter(|_| !misfit)
                    .ok_or_else(|| self.meaningless(expression, text))
            }
            other => other.detached().ok_or(Stop::Blank),
        }
    }

    pub(super) fn number(&self, expression: &Expression) -> Outcome<Decimal> {
        match self.typed(expression)? {
            Value::Number(number) => Ok(number),
            other => Err(self.fault(format!("{other} is not a number"))),
        }
    }

    pub(super) fn whole(&self, expression: &Expression) -> Outcome<i32> {
        self.in_range(self.number(expression)?.trunc().to_i32())
    }

    pub(super) fn date(&self, expression: &Expression) -> Outcome<DateTime> {
        match self.typed(expression)? {
            Value::Date(moment) => Ok(moment),
            other => Err(self.fault(format!("{other} is not a date"))),
        }
    }

    pub(super) fn truth(&self, expression: &Expression) -> Outcome<bool> {
        match self.lenient(expression)?.value() {
            Value::Bool(truth) => Ok(truth),
            Value::Blank => Ok(false),
            other => Err(self.fault(format!(
                "{} is not TRUE or FALSE",
                quoted(&other.to_string())
            ))),
        }
    }

    fn binary<'a>(
        &self,
        operator: Operator,
        left: &'a Expression,
        right: &'a Expression,
    ) -> Outcome<Item<'a>> {
        use Operator::*;
        let wanted: &[Ordering] = match operator {
            Join => {
                let joined = self.text(left)?.into_owned() + &self.text(right)?;
                return table::limits::CELL_BYTES
                    .check(joined.len())
                    .map(|()| Item::Built(joined))
                    .map_err(|error| Stop::Fault(Box::new(error.into())));
            }
            Equal | NotEqual => {
                return Ok(Item::Value(Value::Bool(
                    self.equal(left, right)? == (operator == Equal),
                )));
            }
            AtMost => &[Ordering::Less, Ordering::Equal],
            AtLeast => &[Ordering::Greater, Ordering::Equal],
            Less => &[Ordering::Less],
            Greater => &[Ordering::Greater],
            Add | Subtract | Multiply | Divide | Power => {
                return self
                    .arithmetic(operator, self.typed(left)?, self.typed(right)?)
                    .map(Item::Value);
            }
        };
        match self.order(left, right) {
            Err(Stop::Blank) => {
                self.compared_blank.set(true);
                Ok(Item::Value(Value::Bool(false)))
            }
            order => Ok(Item::Value(Value::Bool(wanted.contains(&order?)))),
        }
    }

    pub(super) fn equal(&self, left: &Expression, right: &Expression) -> Outcome<bool> {
        let left = self.lenient(left)?;
        let right = self.lenient(right)?;
        Ok(match (left.value(), right.value()) {
            _ if left.is_blank() || right.is_blank() => left.is_blank() && right.is_blank(),
            (Value::Text(left), Value::Text(right)) => match_key(left) == match_key(right),
            (Value::Text(text), value) | (value, Value::Text(text)) => {
                match (
                    self.unmistakable(text)?,
                    class_of(table::Cell::written(text)),
                    value,
                ) {
                    (None, Class::Number, Value::Number(_))
                    | (None, Class::Date, Value::Date(_)) => {
                        return Err(self.fault(format!(
                            "{} is text, and to be compared it must be spelt like {value}",
                            quoted(text)
                        )));
                    }
                    (own, ..) => own == Some(value),
                }
            }
            (left, right) => left == right,
        })
    }

    fn order(&self, left: &Expression, right: &Expression) -> Outcome<Ordering> {
        if let (Value::Text(left), Value::Text(right)) =
            (self.item(left)?.value(), self.item(right)?.value())
            && [left, right]
                .iter()
                .all(|text| class_of(table::Cell::written(text)) == Class::Text)
        {
            return Ok(sort_key(left).cmp(&sort_key(right)));
        }
        match (self.typed(left)?, self.typed(right)?) {
            (left, right) if left.kind() == right.kind() => Ok(left.cmp(&right)),
            (left, right) => Err(self.fault(format!("{left} and {right} cannot be compared"))),
        }
    }

    pub(super) fn arithmetic(
        &self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Outcome<Value<'static>> {
        use {Operator::*, Value::*};
        let day = Decimal::from(span::DAY);
        let shift = |moment: DateTime, length: Option<i64>| {
            let length = if operator == Subtract {
                length?.checked_neg()?
            } else {
                length?
            };
            moment
                .checked_add(jiff::SignedDuration::from_millis(length))
                .ok()
                .map(Date)
        };
        self.in_range(match (left, operator, right) {
            (_, Divide, Number(zero)) if zero.is_zero() => return Err(Stop::Blank),
            (Number(a), Add, Number(b)) => with_places(a.checked_add(b), a.scale().max(b.scale())),
            (Number(a), Subtract, Number(b)) => {
                with_places(a.checked_sub(b), a.scale().max(b.scale()))
            }
            (Number(a), Multiply, Number(b)) => {
                with_places(a.checked_mul(b), a.scale() + b.scale())
            }
            (Number(a), Divide, Number(b)) => a
                .checked_div(b)
                .map(|quotient| Number(quotient.normalize())),
            (Number(a), Power, Number(b)) => number::parse_stored(&format!(
                "{:.14e}",
                number::to_float(a).powf(number::to_float(b))
            ))
            .map(|power| Number(power.normalize())),
            (Date(moment), Add | Subtract, Number(days)) | (Number(days), Add, Date(moment)) => {
                shift(
                    moment,
                    days.checked_mul(day).and_then(|length| length.to_i64()),
                )
            }
            (Date(moment), Add | Subtract, Span(length)) => shift(moment, Some(length)),
            (Date(a), Subtract, Date(b)) => Some(Number(
                (Decimal::from(a.duration_since(b).as_millis() as i64) / day).normalize(),
            )),
            (Span(a), Add, Span(b)) => a.checked_add(b).map(Span),
            (Span(a), Subtract, Span(b)) => {
                self.went_backwards.set(self.went_backwards.get() || a < b);
                a.checked_sub(b).map(Span)
            }
            (Span(_), _, Number(_)) | (Number(_), _, Span(_)) => {
                return Err(self.fault("a time needs HOURS(…) around it to be used as a number"));
            }
            _ => return Err(self.fault(format!("{left} and {right} cannot be combined that way"))),
        })
    }
}

/// Where an operand is zero, the library forgets its decimals, and `0.00` would come out as `0`.
fn with_places(result: Option<Decimal>, places: u32) -> Option<Value<'static>> {
    let mut result = result?;
    if result.scale() < places {
        result.rescale(places);
    }
    Some(Value::Number(result))
}

/// Text in the spelling that no reading affects.
fn plain(text: &str) -> Option<Value<'static>> {
    let text = text.trim();
    let iso = || {
        text.get(4..5)
            .filter(|mark| *mark == "-")
            .and_then(|_| date::parse(text, date::Order::YearFirst))
    };
    let number = text.parse().ok().filter(|_| !text.contains('_'));
    number
        .map(Value::Number)
        .or_else(|| iso().map(Value::Date))
        .or_else(|| span::parse(text).map(Value::Span))
}
