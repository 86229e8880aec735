//! Finds a formula's columns in a table.

use super::tree::{COMPARISON, Expression, Operator};
use crate::ops::read::{literal, results};
use crate::ops::{require_like, require_unlike};
use crate::{Literal, StepError};
use table::reading::{Class, class_of};
use table::{Cell, Table};

impl Expression {
    pub fn bind(&mut self, table: &Table) -> Result<(), StepError> {
        match self {
            Expression::Name(name) => {
                *self = Expression::Column(Box::new(results(table, name)?.clone()));
            }
            Expression::Binary(operator, operands) => {
                operands.iter_mut().try_for_each(|own| own.bind(table))?;
                if operator.sign().1 == COMPARISON {
                    require_meaning(table, *operator, operands)?;
                    read_like_column(&mut operands[..])?;
                }
            }
            Expression::Call(function, arguments) => {
                arguments.iter_mut().try_for_each(|own| own.bind(table))?;
                if function.name == "IN" {
                    read_like_column(arguments)?;
                }
            }
            Expression::Value(_) | Expression::Text(_) | Expression::Column(_) => {}
        }
        Ok(())
    }
}

/// Text that is compared with a column means what it would in that column, as in `[Due] =
/// "31/03/2025"`.
fn read_like_column(operands: &mut [Expression]) -> Result<(), StepError> {
    let column = operands.iter().take(2).find_map(|operand| match operand {
        Expression::Column(column) if column.alternative.is_none() => Some(column.clone()),
        _ => None,
    });
    for operand in operands {
        if let (Some(column), Expression::Text(text)) = (&column, &operand)
            && let Some(value) = literal(&Literal::Text(text.clone()), column)?
        {
            *operand = Expression::Value(value);
        }
    }
    Ok(())
}

/// A column of text is not compared with a date or a number letter by letter.
fn require_meaning(
    table: &Table,
    operator: Operator,
    operands: &[Expression; 2],
) -> Result<(), StepError> {
    let ([Expression::Column(column), Expression::Text(text)]
    | [Expression::Text(text), Expression::Column(column)]) = operands
    else {
        return Ok(());
    };
    let is_date = class_of(Cell::written(text)) == Class::Date;
    match operator {
        _ if !is_date => Ok(()),
        Operator::Equal | Operator::NotEqual => require_unlike(table, column, text),
        _ => require_like(table, column, text),
    }
}
