//! Registers functions of our own with the library. Two of them handle arrays.

use crate::corrections;
use crate::values::{Grid, error, grid, number, unknown};
use formualizer_eval::args::ArgSchema;
use formualizer_eval::function::{FnCaps, Function};
use formualizer_eval::function_registry::register_function;
use formualizer_eval::interpreter::LocalBinding;
use formualizer_eval::traits::{ArgumentHandle, CalcValue, FunctionContext};
use formualizer_parse::{ExcelError, ExcelErrorKind, LiteralValue};
use std::sync::{Arc, LazyLock};

/// Every name of ours starts so.
pub const PREFIX: &str = "OURS.";
/// `FITTED(formula, height, width, is_dynamic)` makes an array formula fill just its cells.
pub const FITTED: &str = "OURS.FITTED";
/// `EACH(formula, array, …)` works a formula out for each place in the arrays. It knows their
/// values there by `variable`.
pub const EACH: &str = "OURS.EACH";

pub type Work = fn(&[ArgumentHandle]) -> Option<LiteralValue>;

struct Own {
    name: &'static str,
    caps: FnCaps,
    /// `None` says that the result is unknown.
    work: Work,
}

pub fn variable(number: usize) -> String {
    format!("each_{number}")
}

pub fn register() {
    let plain = FnCaps::PURE | FnCaps::SHORT_CIRCUIT;
    let of_arrays: [(_, Work); 2] = [(FITTED, fitted), (EACH, each)];
    let of_arrays = of_arrays.map(|(name, work)| (name, plain | FnCaps::MAY_SPILL, work));
    let others = corrections::ALL.map(|(name, work)| (name, plain, work));
    for (name, caps, work) in of_arrays.into_iter().chain(others) {
        register_function(Arc::new(Own { name, caps, work }));
    }
}

pub fn value(argument: &ArgumentHandle) -> LiteralValue {
    argument
        .value()
        .map_or_else(LiteralValue::Error, CalcValue::into_literal)
}

fn size(rows: &Grid) -> (usize, usize) {
    (rows.len(), rows.first().map_or(0, Vec::len))
}

/// As Excel does, it repeats a single row or column, and has `#N/A` past the edge.
fn at(rows: &Grid, down: usize, across: usize) -> LiteralValue {
    let row = rows.get(if rows.len() == 1 { 0 } else { down });
    let cell = row.and_then(|row| row.get(if row.len() == 1 { 0 } else { across }));
    cell.cloned().unwrap_or_else(|| error(ExcelErrorKind::Na))
}

fn filled(
    (height, width): (usize, usize),
    cell: impl Fn(usize, usize) -> LiteralValue,
) -> LiteralValue {
    if (height, width) == (1, 1) {
        return cell(0, 0);
    }
    let row = |down| (0..width).map(|across| cell(down, across)).collect();
    LiteralValue::Array((0..height).map(row).collect())
}

fn fitted(arguments: &[ArgumentHandle]) -> Option<LiteralValue> {
    let [formula, height, width, is_dynamic] = arguments else {
        return None;
    };
    let whole = |argument| Some(number(&value(argument))? as usize);
    let rows = grid(value(formula));
    let wanted = (whole(height)?, whole(width)?);
    let fits = whole(is_dynamic)? == 0 || size(&rows) == wanted;
    fits.then(|| filled(wanted, |down, across| at(&rows, down, across)))
}

fn each(arguments: &[ArgumentHandle]) -> Option<LiteralValue> {
    let (formula, arrays) = arguments.split_first()?;
    let arrays = Vec::from_iter(arrays.iter().map(|own| grid(value(own))));
    let (heights, widths): (Vec<_>, Vec<_>) = arrays.iter().map(size).unzip();
    let names = Vec::from_iter((0..arrays.len()).map(variable));
    let cell = |down, across| {
        let mut variables = formula.current_env();
        for (name, rows) in names.iter().zip(&arrays) {
            variables = variables.with_binding(name, LocalBinding::Value(at(rows, down, across)));
        }
        match formula
            .value_with_env(variables)
            .map(CalcValue::into_literal)
        {
            Ok(LiteralValue::Array(_)) => unknown(),
            result => result.unwrap_or_else(LiteralValue::Error),
        }
    };
    Some(filled(
        (heights.into_iter().max()?, widths.into_iter().max()?),
        cell,
    ))
}

impl Function for Own {
    fn name(&self) -> &'static str {
        self.name
    }

    fn caps(&self) -> FnCaps {
        self.caps
    }

    fn min_args(&self) -> usize {
        1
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
        Ok(CalcValue::Scalar(
            (self.work)(arguments).unwrap_or_else(unknown),
        ))
    }
}
