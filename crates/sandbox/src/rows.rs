//! A function of one row, run over a table in batches.

use crate::convert::{self, Collector};
use crate::machine::{self, Machine};
use crate::{BATCH_SECONDS, Job, ScriptError, Task, Watch, scan};
use rquickjs::{Array, Function, Value};
use table::{CellsBuilder, Column, Reading, Table};

const BATCH_ROWS: usize = 1000;
const MEGABYTES: usize = 256;

pub fn run(
    job: &Job,
    table: &Table,
    watch: Box<dyn Watch>,
    console: &mut Vec<String>,
) -> Result<Table, ScriptError> {
    machine::with(job, (BATCH_SECONDS, MEGABYTES), watch, console, |machine| {
        let is_test = job.task == Task::Test;
        let function = machine.compile(
            &job.source,
            if is_test {
                "row => row.status !== \"void\""
            } else {
                "row => row.qty * row.price"
            },
        )?;
        let known = |names: Vec<String>| {
            names
                .iter()
                .all(|name| table.columns.iter().any(|column| column.name == *name))
        };
        let row = convert::row_literal(
            &table.columns,
            !scan::columns_read(&job.source).is_some_and(known),
        );
        // `out` has no prototype, so a script cannot catch what is stored in it.
        let driver = format!(
            "(f, guard, out, n, c) => {{ for (let i = 0; i < n; i++) out[i] = f({row}); }}"
        );
        let driver: Function = machine
            .ctx
            .eval(driver)
            .map_err(|error| machine.failure(error, None))?;
        let mut results = CellsBuilder::default();
        let mut collector = Collector::default();
        let batch_rows = BATCH_ROWS.min(200_000 / table.columns.len().max(1)).max(1);
        for (index, batch) in table.rows.chunks(batch_rows).enumerate() {
            let before = index * batch_rows;
            machine.renew(before as f32 / table.rows.len() as f32);
            let out = run_batch(machine, (&driver, &function), table, batch, before)?;
            collect(machine, &out, before, is_test, &mut collector, &mut results)?;
        }
        Ok(Table::new(
            [Column::new("result", Reading::Text, results.finish())],
            table.rows.len(),
        ))
    })
}

fn run_batch<'js>(
    machine: &Machine<'js>,
    (driver, function): (&Function<'js>, &Function<'js>),
    table: &Table,
    rows: &[u32],
    before: usize,
) -> Result<Array<'js>, ScriptError> {
    let out = Array::new(machine.ctx.clone()).map_err(|error| machine.failure(error, None))?;
    let call = || {
        out.as_object().set_prototype(None)?;
        let columns = table
            .columns
            .iter()
            .map(|column| convert::array(&machine.ctx, column, rows))
            .collect::<rquickjs::Result<Vec<_>>>()?;
        driver.call::<_, ()>((
            function.clone(),
            machine.guard.clone(),
            out.clone(),
            rows.len(),
            columns,
        ))
    };
    call().map_err(|error| machine.failure(error, Some(before + out.len() + 1)))?;
    Ok(out)
}

#[inline(never)]
fn collect<'js>(
    machine: &Machine<'js>,
    out: &Array<'js>,
    before: usize,
    is_test: bool,
    collector: &mut Collector,
    results: &mut CellsBuilder,
) -> Result<(), ScriptError> {
    for (row, value) in (before + 1..).zip(out.iter::<Value>()) {
        let mut value = value.map_err(|error| machine.failure(error, Some(row)))?;
        if is_test {
            let is_nan = value.as_float().is_some_and(f64::is_nan);
            if is_nan || value.is_undefined() || value.is_promise() || value.is_function() {
                let got = if is_nan {
                    "NaN"
                } else {
                    convert::describe(&value)
                }
                .to_owned();
                return Err(ScriptError::Returned {
                    row: Some(row),
                    got,
                    wanted: "It must return true to keep the row, or false.".into(),
                });
            }
            value = Value::new_bool(
                machine.ctx.clone(),
                value
                    .get::<rquickjs::Coerced<bool>>()
                    .is_ok_and(|truth| truth.0),
            );
        }
        collector.push(machine, value, row, results)?;
    }
    Ok(())
}
