//! A workspace script: `({fs, args}) => json`, with copies of its declared inputs and nowhere to
//! write but its outputs.

use crate::machine::{self, Machine};
use crate::{Job, Output, ScriptError, Watch, convert, tables};
use rquickjs::{Ctx, Exception, Function, Object, Value};
use scripts::{Declared, Input, Mounts};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use table::Table;
use table::text::{grouped, quoted};

struct Files {
    mounts: Mounts,
    written: RefCell<BTreeMap<String, String>>,
    /// The first refusal. It fails the run even if the script catches the error.
    refused: RefCell<Option<String>>,
}

impl Files {
    fn refuse(&self, ctx: &Ctx, message: String) -> rquickjs::Error {
        let error = Exception::throw_type(ctx, &message);
        self.refused.borrow_mut().get_or_insert(message);
        error
    }

    fn input(&self, path: &str) -> Option<&Input> {
        self.mounts.inputs.iter().find(|input| input.path == path)
    }

    fn output(&self, path: &str) -> Option<&Declared> {
        self.mounts
            .outputs
            .iter()
            .find(|output| output.path == path)
    }

    fn undeclared(&self, ctx: &Ctx, path: &str, among: &str) -> rquickjs::Error {
        self.refuse(
            ctx,
            format!("{} is not one of this script's {among}.", quoted(path)),
        )
    }

    fn paths(&self) -> Vec<String> {
        let mut paths: Vec<String> = self
            .mounts
            .inputs
            .iter()
            .map(|input| &input.path)
            .chain(self.written.borrow().keys())
            .cloned()
            .collect();
        paths.sort();
        paths
    }

    fn write(&self, ctx: &Ctx, path: String, text: String) -> rquickjs::Result<()> {
        let most = self
            .output(&path)
            .ok_or_else(|| self.undeclared(ctx, &path, "outputs"))?
            .max_bytes;
        let others: u64 = self
            .written
            .borrow()
            .iter()
            .filter(|(other, _)| **other != path)
            .map(|(_, text)| text.len() as u64)
            .sum();
        let most = most.min(self.mounts.max_output_bytes.saturating_sub(others));
        if text.len() as u64 > most {
            return Err(self.refuse(
                ctx,
                format!(
                    "{} would be {} bytes, and its limit is {}.",
                    quoted(&path),
                    grouped(text.len()),
                    grouped(most)
                ),
            ));
        }
        self.written.borrow_mut().insert(path, text);
        Ok(())
    }
}

fn file_system<'js>(
    machine: &Machine<'js>,
    files: &Rc<Files>,
    tables: &[Table],
) -> rquickjs::Result<Object<'js>> {
    let ctx = &machine.ctx;
    let fs = Object::new_proto(machine.ctx.clone(), None)?;
    let own = files.clone();
    fs.set(
        "list",
        Function::new(
            ctx.clone(),
            move |prefix: rquickjs::function::Opt<String>| {
                own.paths()
                    .into_iter()
                    .filter(|path| path.starts_with(prefix.0.as_deref().unwrap_or("/")))
                    .collect::<Vec<_>>()
            },
        ),
    )?;
    let own = files.clone();
    fs.set(
        "exists",
        Function::new(ctx.clone(), move |path: String| own.paths().contains(&path)),
    )?;
    let own = files.clone();
    fs.set(
        "readText",
        Function::new(ctx.clone(), move |ctx: Ctx<'js>, path: String| {
            let written = own.written.borrow();
            let text = own
                .input(&path)
                .map(|input| &input.text)
                .or(written.get(&path))
                .ok_or_else(|| own.undeclared(&ctx, &path, "inputs"))?;
            rquickjs::String::from_str(ctx, text)
        }),
    )?;
    let own = files.clone();
    fs.set(
        "mediaType",
        Function::new(ctx.clone(), move |ctx: Ctx<'js>, path: String| {
            let media_type = own
                .input(&path)
                .map(|input| &input.media_type)
                .or(own.output(&path).map(|output| &output.media_type));
            media_type
                .cloned()
                .ok_or_else(|| own.undeclared(&ctx, &path, "files"))
        }),
    )?;
    let own = files.clone();
    fs.set(
        "writeText",
        Function::new(
            ctx.clone(),
            move |ctx: Ctx<'js>, path: String, text: String| own.write(&ctx, path, text),
        ),
    )?;
    let own = files.clone();
    let tables = tables.to_vec();
    let read_rows = Function::new(
        ctx.clone(),
        move |ctx: Ctx<'js>, guard: Object<'js>, path: String| {
            let table = own
                .input(&path)
                .and_then(|input| tables.get(input.table?))
                .ok_or_else(|| own.undeclared(&ctx, &path, "tables"))?;
            tables::records(&ctx, &guard, table, None, &|| {})
        },
    )?;
    let bind: Function = ctx.eval("(read, guard) => path => read(guard, path)")?;
    fs.set(
        "readRows",
        bind.call::<_, Function>((read_rows, machine.guard.clone()))?,
    )?;
    Ok(fs)
}

pub fn run(
    job: &Job,
    mounts: &Mounts,
    tables: &[Table],
    watch: Box<dyn Watch>,
    output: &mut Output,
) -> Result<(), ScriptError> {
    let files = Rc::new(Files {
        mounts: mounts.clone(),
        written: RefCell::default(),
        refused: RefCell::default(),
    });
    machine::with(
        job,
        (mounts.seconds, mounts.megabytes),
        watch,
        &mut output.console,
        |machine| {
            let function = machine.compile(
                &job.source,
                "({ fs }) => { fs.writeText(\"/outputs/result.md\", \"…\"); }",
            )?;
            let call = || {
                let argument = Object::new(machine.ctx.clone())?;
                argument.set("fs", file_system(machine, &files, tables)?)?;
                argument.set("args", Object::new(machine.ctx.clone())?)?;
                function.call::<_, Value>((argument,))
            };
            let result = call().map_err(|error| machine.failure(error, None))?;
            if result.is_promise() {
                return Err(ScriptError::Returned {
                    row: None,
                    got: convert::describe(&result).into(),
                    wanted: "Scripts cannot wait for anything, so leave out async.".into(),
                });
            }
            Ok(())
        },
    )?;
    if let Some(message) = files.refused.take() {
        return Err(ScriptError::Threw {
            row: None,
            line: None,
            message,
        });
    }
    if let Some(missing) = mounts
        .outputs
        .iter()
        .find(|output| output.required && !files.written.borrow().contains_key(&output.path))
    {
        return Err(ScriptError::Limit(format!(
            "The script did not write {}. Call fs.writeText with that path.",
            quoted(&missing.path)
        )));
    }
    output.files = files.written.take();
    Ok(())
}
