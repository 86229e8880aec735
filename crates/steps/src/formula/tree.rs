//! A parsed formula, which owns all its parts.

use super::functions::Function;
use table::{Column, Value};

/// How tightly `=`, `<` and the like bind.
pub const COMPARISON: u8 = 1;

/// It is parsed with names, which `bind` turns into columns.
pub enum Expression {
    /// A number, date, time or truth.
    Value(Value<'static>),
    Text(String),
    /// A column that has not been looked for yet.
    Name(String),
    Column(Box<Column>),
    Binary(Operator, Box<[Expression; 2]>),
    Call(&'static Function, Vec<Expression>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Less,
    Greater,
    Join,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// Each sign with how tightly it binds. A longer sign comes before any that it starts with.
pub const OPERATORS: [(&str, Operator, u8); 14] = [
    ("<>", Operator::NotEqual, COMPARISON),
    ("!=", Operator::NotEqual, COMPARISON),
    ("<=", Operator::AtMost, COMPARISON),
    (">=", Operator::AtLeast, COMPARISON),
    ("==", Operator::Equal, COMPARISON),
    ("=", Operator::Equal, COMPARISON),
    ("<", Operator::Less, COMPARISON),
    (">", Operator::Greater, COMPARISON),
    ("&", Operator::Join, 2),
    ("+", Operator::Add, 3),
    ("-", Operator::Subtract, 3),
    ("*", Operator::Multiply, 4),
    ("/", Operator::Divide, 4),
    ("^", Operator::Power, 5),
];

impl Operator {
    /// Its sign in Excel too, and how tightly it binds.
    pub fn sign(self) -> (&'static str, u8) {
        let is_own = |(sign, own, _): &&(&str, Operator, u8)| *own == self && *sign != "==";
        let found = OPERATORS.iter().find(is_own);
        found.map_or(("", 0), |(sign, _, binds)| (sign, *binds))
    }
}

impl Expression {
    pub fn parts(&self) -> &[Expression] {
        match self {
            Expression::Binary(_, operands) => &operands[..],
            Expression::Call(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// The columns that it reads, as often as it names them.
    pub fn columns(&self) -> Vec<&Column> {
        match self {
            Expression::Column(column) => vec![column],
            _ => self.parts().iter().flat_map(Expression::columns).collect(),
        }
    }
}
