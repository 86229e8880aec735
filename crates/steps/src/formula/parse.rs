use super::functions::FUNCTIONS;
use super::tree::{Expression, OPERATORS, Operator};
use crate::{Report, StepError};
use table::text::quoted;
use table::{Decimal, Table, Value};

const MAX_DEPTH: usize = 100;
const MAX_BYTES: usize = 4_000;

/// The formula, bound to the table's columns.
pub fn parse(formula: &str, table: &Table, report: &mut Report) -> Result<Expression, StepError> {
    let mut expression = parse_unbound(formula, table.number_style().decimal_comma, report)?;
    expression.bind(table)?;
    Ok(expression)
}

/// A formula means the same whatever the table's decimal mark: where it can be read with decimal
/// points, it is.
fn parse_unbound(
    formula: &str,
    has_decimal_commas: bool,
    report: &mut Report,
) -> Result<Expression, StepError> {
    if formula.len() > MAX_BYTES {
        return Err(StepError::Formula(format!(
            "it is longer than {MAX_BYTES} characters"
        )));
    }
    let read = |marks| {
        let mut parser = Parser::new(formula, marks);
        parser.eat("=");
        let expression = parser.expression(0)?;
        if parser.rest.trim().is_empty() {
            Ok((expression, parser))
        } else {
            Err(parser.expected("an operator such as + or &"))
        }
    };
    let unclear = |what: &str| {
        Err(StepError::Formula(format!(
            "{what} could mean two things. Leave out thousands marks, give three decimals a \
             fourth (1.1250), and write either MAX(1.5, 2) or MAX(1,5; 2)"
        )))
    };
    match (read(Marks::Point), read(Marks::Comma)) {
        (Ok((_, parser)), Ok(_)) if parser.has_likely_decimal_comma => {
            unclear("a comma between digits")
        }
        // Beside decimal commas, nobody writes one and a half as `1.500`.
        (
            Ok((
                _,
                Parser {
                    doubtful: Some(number),
                    ..
                },
            )),
            _,
        ) if number.ends_with('0') && has_decimal_commas => unclear(&quoted(number)),
        (Ok((expression, parser)), comma) => {
            let has_other_reading =
                parser.doubtful.is_some() || (parser.splits_digits && comma.is_ok());
            if has_other_reading && has_decimal_commas {
                let warning = "The formula is read with decimal points, and with commas between \
                               its arguments, although the table has decimal commas.";
                report.warn(warning.into());
            }
            Ok(expression)
        }
        // Without a semicolon, `1,000` may be a thousand. With one, so may `1.000`.
        (
            _,
            Ok((
                _,
                Parser {
                    doubtful: Some(number),
                    ..
                },
            )),
        ) if number.contains('.') || !formula.contains(';') => unclear(&quoted(number)),
        (_, Ok((expression, _))) => Ok(expression),
        (Err(point), Err(comma)) => Err(if formula.contains(';') { comma } else { point }),
    }
}

/// Whether the mark in `1.500` or `1,500` could be a thousands mark.
pub(super) fn could_be_grouped(digits: &str) -> bool {
    digits
        .split_once(['.', ','])
        .is_some_and(|(whole, fraction)| {
            (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
        })
}

/// A formula is written one way or the other throughout.
#[derive(Clone, Copy, PartialEq)]
enum Marks {
    /// `MAX(1.5, 2)`
    Point,
    /// `MAX(1,5; 2)`, in which a point is taken too.
    Comma,
}

struct Parser<'s> {
    rest: &'s str,
    depth: usize,
    marks: Marks,
    /// The operand that is being read follows `*` or `/`.
    is_factor: bool,
    /// A number whose decimal mark could be a thousands mark.
    doubtful: Option<&'s str>,
    /// A comma between two digits was taken to part arguments.
    splits_digits: bool,
    /// As in `* 1,19`, where taking it so would multiply by one or by nothing.
    has_likely_decimal_comma: bool,
}

impl<'s> Parser<'s> {
    fn new(formula: &'s str, marks: Marks) -> Self {
        Parser {
            rest: formula,
            depth: 0,
            marks,
            is_factor: false,
            doubtful: None,
            splits_digits: false,
            has_likely_decimal_comma: false,
        }
    }

    fn word(&mut self) -> &'s str {
        self.take_while(|c| c.is_alphanumeric() || c == '_')
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(sign)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'s str {
        let (taken, rest) = self
            .rest
            .split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn expected(&self, what: &str) -> StepError {
        let place = if self.rest.trim().is_empty() {
            "at the end".to_owned()
        } else {
            format!("before {}", quoted(self.rest.trim()))
        };
        StepError::Formula(format!("it needs {what} {place}"))
    }

    fn expression(&mut self, tightness: u8) -> Result<Expression, StepError> {
        let outer = self.depth;
        let mut left = self.operand()?;
        while let Some((sign, operator, binds)) = OPERATORS
            .into_iter()
            .find(|operator| self.rest.trim_start().starts_with(operator.0))
        {
            if binds <= tightness {
                break;
            }
            self.eat(sign);
            self.depth += 1;
            self.is_factor = matches!(operator, Operator::Multiply | Operator::Divide);
            let operands = [left, self.expression(binds)?];
            self.is_factor = false;
            left = Expression::Binary(operator, Box::new(operands));
        }
        self.depth = outer;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression, StepError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(StepError::Formula(
                "it has too many parts; split it over two steps".into(),
            ));
        }
        self.rest = self.rest.trim_start();
        if self.eat("-") {
            return Ok(Expression::Binary(
                Operator::Multiply,
                Box::new([
                    Expression::Value(Value::Number(Decimal::NEGATIVE_ONE)),
                    self.operand()?,
                ]),
            ));
        }
        if self.eat("(") {
            let inner = self.expression(0)?;
            return if self.eat(")") {
                Ok(inner)
            } else {
                Err(self.expected("a closing bracket"))
            };
        }
        if self.eat("[") {
            return self.enclosed(']').map(Expression::Name);
        }
        if self.eat("\"") {
            return self.enclosed('"').map(Expression::Text);
        }
        if self.eat("“") {
            return self.enclosed('”').map(Expression::Text);
        }
        if self
            .rest
            .starts_with(|c: char| c.is_ascii_digit() || c == '.')
        {
            let digits = self.number();
            let number: Decimal = digits
                .replace(',', ".")
                .parse()
                .map_err(|_| StepError::Formula(format!("{} is not a number", quoted(digits))))?;
            return Ok(Expression::Value(Value::Number(if self.eat("%") {
                number / Decimal::ONE_HUNDRED
            } else {
                number
            })));
        }
        match self.word() {
            "" => Err(self.expected("a value")),
            name if self.eat("(") => self.call(name),
            name if name.eq_ignore_ascii_case("true") => Ok(Expression::Value(Value::Bool(true))),
            name if name.eq_ignore_ascii_case("false") => Ok(Expression::Value(Value::Bool(false))),
            name => Ok(Expression::Name(name.to_owned())),
        }
    }

    fn number(&mut self) -> &'s str {
        let start = self.rest;
        self.take_while(|c| c.is_ascii_digit() || c == '.');
        if let Some(rest) = self
            .rest
            .strip_prefix(',')
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        {
            let whole = &start[..start.len() - self.rest.len()];
            let is_just_zero =
                rest.starts_with('0') && !rest[1..].starts_with(|c: char| c.is_ascii_digit());
            self.splits_digits |= !is_just_zero;
            self.has_likely_decimal_comma |=
                self.is_factor && matches!(whole, "0" | "1") && !is_just_zero;
            if self.marks == Marks::Comma {
                self.rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            }
        }
        let digits = &start[..start.len() - self.rest.len()];
        if could_be_grouped(digits) && self.doubtful.is_none_or(|earlier| earlier.contains(',')) {
            self.doubtful = Some(digits);
        }
        digits
    }

    fn enclosed(&mut self, mark: char) -> Result<String, StepError> {
        let (text, rest) = super::pieces::enclosed(self.rest, mark);
        self.rest = rest.unwrap_or_default();
        rest.map(|_| text)
            .ok_or_else(|| self.expected(&format!("a closing {mark}")))
    }

    fn call(&mut self, name: &str) -> Result<Expression, StepError> {
        let function = FUNCTIONS
            .iter()
            .find(|function| function.name.eq_ignore_ascii_case(name));
        let function = function
            .ok_or_else(|| StepError::Formula(format!("there is no function {}", quoted(name))))?;
        let mut arguments = Vec::new();
        self.is_factor = false;
        while !self.eat(")") {
            let (mark, name) = if self.marks == Marks::Comma {
                (";", "semicolon")
            } else {
                (",", "comma")
            };
            if !arguments.is_empty() && !self.eat(mark) {
                return Err(self.expected(&format!("a {name} or a closing bracket")));
            }
            arguments.push(self.expression(0)?);
        }
        if !function.takes(arguments.len()) {
            return Err(StepError::Formula(format!(
                "{0} is written {0}({1})",
                function.name, function.arguments
            )));
        }
        Ok(Expression::Call(function, arguments))
    }
}
