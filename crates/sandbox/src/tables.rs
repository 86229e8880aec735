//! A function of whole tables.

use crate::convert::{self, Collector};
use crate::machine::{self, Machine};
use crate::{Job, ScriptError, WHOLE_MEGABYTES, WHOLE_SECONDS, Watch};
use rquickjs::{Array, Ctx, Function, Object, Symbol, Value};
use std::collections::HashMap;
use table::{Cell, CellsBuilder, Column, Reading, Table, limits};

/// A table as a list of records. Each carries its id under `identity`, which a spread copies along.
pub fn records<'js>(
    ctx: &Ctx<'js>,
    guard: &Object<'js>,
    table: &Table,
    identity: Option<&Symbol<'js>>,
    alive: &dyn Fn(),
) -> rquickjs::Result<Array<'js>> {
    let row = convert::row_literal(&table.columns, true);
    let row = if identity.is_some() {
        row.replacen('{', "{[identity]: ids[i],", 1)
    } else {
        row
    };
    let append: Function = ctx.eval(format!(
        "(rows, guard, identity, ids, c) => {{ for (let i = 0; i < ids.length; i++) \
         rows.push({row}); }}"
    ))?;
    let rows = Array::new(ctx.clone())?;
    for batch in table.rows.chunks(1000) {
        alive();
        let columns = table
            .columns
            .iter()
            .map(|column| convert::array(ctx, column, batch))
            .collect::<rquickjs::Result<Vec<_>>>()?;
        append.call::<_, ()>((
            rows.clone(),
            guard.clone(),
            identity.cloned(),
            batch.to_vec(),
            columns,
        ))?;
    }
    Ok(rows)
}

pub fn run(
    job: &Job,
    names: &[String],
    tables: &[Table],
    watch: Box<dyn Watch>,
    console: &mut Vec<String>,
) -> Result<Table, ScriptError> {
    machine::with(
        job,
        (WHOLE_SECONDS, WHOLE_MEGABYTES),
        watch,
        console,
        |machine| {
            let function = machine.compile(&job.source, "(rows, tables) => rows.slice(0, 10)")?;
            let call = || {
                let identity: Symbol = machine.ctx.eval("Symbol('row')")?;
                let records = |table: &Table, identity| {
                    records(&machine.ctx, &machine.guard, table, identity, &|| {
                        machine.renew(0.0)
                    })
                };
                let others = Object::new_proto(machine.ctx.clone(), None)?;
                for (name, table) in names.iter().zip(tables.iter().skip(1)) {
                    others.set(name, records(table, None)?)?;
                }
                let rows = records(tables.first().unwrap_or(&Table::default()), Some(&identity))?;
                machine.renew(0.0);
                Ok((function.call::<_, Value>((rows, others))?, identity))
            };
            let (result, identity) = call().map_err(|error| machine.failure(error, None))?;
            collect(machine, &result, &identity)
        },
    )
}

fn collect<'js>(
    machine: &Machine<'js>,
    result: &Value<'js>,
    identity: &Symbol<'js>,
) -> Result<Table, ScriptError> {
    let not_records = |value: &Value, row| ScriptError::Returned {
        row,
        got: convert::describe(value).into(),
        wanted: "It must return a list of rows, each like {name: value}.".into(),
    };
    let list = result.as_array().ok_or_else(|| not_records(result, None))?;
    let count = list
        .as_object()
        .get::<_, f64>("length")
        .map_err(|error| machine.failure(error, None))? as usize;
    limits::ROWS.check(count)?;
    let mut sources = CellsBuilder::default();
    let mut collector = Collector::default();
    let mut columns = Vec::<(String, CellsBuilder)>::new();
    let mut places = HashMap::new();
    for index in 0..count {
        if index.is_multiple_of(1000) {
            machine.renew(index as f32 / count as f32);
        }
        let failed = |error| machine.failure(error, Some(index + 1));
        let value: Value = list.get(index).map_err(failed)?;
        let is_record =
            |_: &&Object| !value.is_array() && !value.is_promise() && !value.is_function();
        let record = value
            .as_object()
            .filter(is_record)
            .ok_or_else(|| not_records(&value, Some(index + 1)))?;
        let source: Option<u32> = record.get(identity.clone()).map_err(failed)?;
        sources.push(Cell::written(
            &source.map(|id| id.to_string()).unwrap_or_default(),
        ));
        for property in record.props::<String, Value>() {
            let (name, value) = property.map_err(failed)?;
            let place = *places.entry(name).or_insert_with_key(|name| {
                columns.push((name.clone(), CellsBuilder::default()));
                columns.len() - 1
            });
            limits::check_shape(count, columns.len())?;
            columns[place].1.skip_to(index as u32);
            collector.push(machine, value, index + 1, &mut columns[place].1)?;
        }
    }
    let columns = [(String::new(), sources)].into_iter().chain(columns);
    Ok(Table::new(
        columns.map(|(name, cells)| Column::new(&name, Reading::Text, cells.finish())),
        count,
    ))
}
