//! One QuickJS runtime, with its limits.

use crate::{Job, ScriptError, Watch, helpers};
use rquickjs::allocator::RustAllocator;
use rquickjs::context::{EvalOptions, intrinsic};
use rquickjs::{CaughtError, Context, Ctx, Function, Object, Runtime, Value};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A quarter of wasm's shadow stack, so that the check trips before the instance does.
const STACK_BYTES: usize = 256 << 10;
const MAX_CONSOLE_LINES: usize = 200;
const SOURCE_NAME: &str = "code";

struct Clock {
    watch: Box<dyn Watch>,
    deadline: Cell<f64>,
    done: Cell<f32>,
    expired: Cell<bool>,
}

pub struct Machine<'js> {
    pub ctx: Ctx<'js>,
    /// The prototype of rows.
    pub guard: Object<'js>,
    clock: Rc<Clock>,
    seconds: u64,
    megabytes: usize,
}

pub fn with<T>(
    job: &Job,
    (seconds, megabytes): (u64, usize),
    watch: Box<dyn Watch>,
    console: &mut Vec<String>,
    work: impl for<'js> FnOnce(&Machine<'js>) -> Result<T, ScriptError>,
) -> Result<T, ScriptError> {
    let no_memory = |_| ScriptError::Memory {
        row: None,
        megabytes,
    };
    // With the default allocator, the memory limit does not hold on wasm.
    let runtime = Runtime::new_with_alloc(RustAllocator).map_err(no_memory)?;
    runtime.set_memory_limit(megabytes << 20);
    runtime.set_max_stack_size(STACK_BYTES);
    let clock = Rc::new(Clock {
        watch,
        deadline: f64::MAX.into(),
        done: 0.0.into(),
        expired: false.into(),
    });
    let watched = clock.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || {
        watched.watch.progress(watched.done.get());
        watched
            .expired
            .set(watched.watch.elapsed() > watched.deadline.get());
        watched.expired.get()
    })));
    use intrinsic::*;
    let context = Context::custom::<(
        Date,
        Eval,
        RegExpCompiler,
        RegExp,
        Json,
        Proxy,
        MapSet,
        TypedArrays,
        Promise,
    )>(&runtime);
    let lines = Rc::new(RefCell::new(Vec::new()));
    let ended = context.map_err(no_memory)?.with(|ctx| {
        let prepare = || {
            helpers::install(&ctx)?;
            let lines = lines.clone();
            let log = Function::new(ctx.clone(), move |line: String| {
                let mut lines = lines.borrow_mut();
                match lines.len() {
                    ..MAX_CONSOLE_LINES => lines.push(line.chars().take(1000).collect()),
                    MAX_CONSOLE_LINES => lines.push("… (the rest is left out)".to_owned()),
                    _ => {}
                }
            })?;
            ctx.eval::<Function, _>(include_str!("prelude.js"))?.call((
                job.fixed.today.as_str(),
                job.fixed.seed,
                log,
            ))
        };
        let machine = Machine {
            guard: prepare().map_err(no_memory)?,
            ctx,
            clock,
            seconds,
            megabytes,
        };
        machine.renew(0.0);
        work(&machine)
    });
    *console = lines.take();
    ended
}

impl<'js> Machine<'js> {
    /// Starts the time allowed afresh.
    pub fn renew(&self, done: f32) {
        self.clock
            .deadline
            .set(self.clock.watch.elapsed() + self.seconds as f64 * 1000.0);
        self.clock.done.set(done);
        self.clock.watch.progress(done);
    }

    pub fn compile(&self, source: &str, example: &str) -> Result<Function<'js>, ScriptError> {
        let mut options = EvalOptions::default();
        options.filename = Some(SOURCE_NAME.into());
        let expression = format!("({}\n)", source.trim_end().trim_end_matches(';'));
        let value: Value = self
            .ctx
            .eval_with_options(expression, options)
            .map_err(|error| self.failure(error, None))?;
        value
            .into_function()
            .ok_or_else(|| ScriptError::NotAFunction(example.to_owned()))
    }

    pub fn failure(&self, error: rquickjs::Error, row: Option<usize>) -> ScriptError {
        let (message, stack) = match CaughtError::from_error(&self.ctx, error) {
            _ if self.clock.expired.get() => {
                return ScriptError::Time {
                    row,
                    seconds: self.seconds,
                };
            }
            CaughtError::Exception(exception) => (
                exception.message().unwrap_or_default(),
                exception.stack().unwrap_or_default(),
            ),
            // With no memory left for an error, QuickJS throws null.
            CaughtError::Value(value) if value.is_null() => {
                ("out of memory".to_owned(), String::new())
            }
            CaughtError::Value(value) => (
                value
                    .get::<rquickjs::Coerced<String>>()
                    .map_or("an unknown error".into(), |text| text.0),
                String::new(),
            ),
            CaughtError::Error(rquickjs::Error::Allocation) => {
                ("out of memory".to_owned(), String::new())
            }
            CaughtError::Error(error) => (error.to_string(), String::new()),
        };
        if message.starts_with("out of memory") {
            return ScriptError::Memory {
                row,
                megabytes: self.megabytes,
            };
        }
        if message.contains("stack size exceeded") || message.contains("stack overflow") {
            return ScriptError::Stack { row };
        }
        let line = stack
            .split_once(&format!("{SOURCE_NAME}:"))
            .and_then(|(_, place)| {
                place
                    .split(|c: char| !c.is_ascii_digit())
                    .next()?
                    .parse()
                    .ok()
            });
        ScriptError::Threw {
            row,
            line,
            message: message.chars().take(300).collect(),
        }
    }
}
