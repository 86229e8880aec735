//! A function of our own, which makes an array formula's result fill just its cells.

use formualizer_eval::args::ArgSchema;
use formualizer_eval::function::{FnCaps, Function};
use formualizer_eval::traits::{ArgumentHandle, CalcValue, FunctionContext};
use formualizer_parse::{ExcelError, ExcelErrorKind, LiteralValue};
use std::sync::LazyLock;

/// It is called as `FITTED(formula, height, width, is_dynamic)`.
pub const NAME: &str = "FITTED";

pub struct Fit;

fn error(kind: ExcelErrorKind) -> LiteralValue {
    LiteralValue::Error(ExcelError::new(kind))
}

fn whole_number(argument: &ArgumentHandle) -> Result<usize, ExcelError> {
    match argument.value()?.into_literal() {
        LiteralValue::Number(number) => Ok(number as usize),
        LiteralValue::Int(number) => Ok(number as usize),
        _ => Err(ExcelError::new(ExcelErrorKind::NImpl)),
    }
}

/// As Excel does, it repeats a single row or column, and fills what is left over with `#N/A`.
fn fitted(rows: &[Vec<LiteralValue>], height: usize, width: usize) -> Vec<Vec<LiteralValue>> {
    let cell = |down: usize, across: usize| {
        let row = rows.get(if rows.len() == 1 { 0 } else { down })?;
        row.get(if row.len() == 1 { 0 } else { across }).cloned()
    };
    let row = |down| {
        let cells = (0..width).map(|across| cell(down, across));
        cells
            .map(|cell| cell.unwrap_or(error(ExcelErrorKind::Na)))
            .collect()
    };
    (0..height).map(row).collect()
}

impl Function for Fit {
    fn name(&self) -> &'static str {
        NAME
    }

    fn caps(&self) -> FnCaps {
        FnCaps::PURE | FnCaps::MAY_SPILL | FnCaps::SHORT_CIRCUIT
    }

    fn min_args(&self) -> usize {
        4
    }

    fn variadic(&self) -> bool {
        true
    }

    fn arg_schema(&self) -> &'static [ArgSchema] {
        static ANY: LazyLock<[ArgSchema; 1]> = LazyLock::new(|| [ArgSchema::any()]);
        &*ANY
    }

    fn eval<'a, 'b, 'c>(
        &self,
        arguments: &'c [ArgumentHandle<'a, 'b>],
        _: &dyn FunctionContext<'b>,
    ) -> Result<CalcValue<'b>, ExcelError> {
        let [formula, height, width, is_dynamic] = arguments else {
            return Err(ExcelError::new(ExcelErrorKind::NImpl));
        };
        let rows = match formula.value()?.into_literal() {
            LiteralValue::Array(rows) => rows,
            value => vec![vec![value]],
        };
        let size = (whole_number(height)?, whole_number(width)?);
        let own_size = (rows.len(), rows.first().map_or(0, Vec::len));
        if whole_number(is_dynamic)? == 1 && own_size != size {
            return Ok(CalcValue::Scalar(error(ExcelErrorKind::NImpl)));
        }
        let mut rows = fitted(&rows, size.0, size.1);
        let only = rows
            .first_mut()
            .filter(|_| size == (1, 1))
            .and_then(Vec::pop);
        Ok(CalcValue::Scalar(only.unwrap_or(LiteralValue::Array(rows))))
    }
}
