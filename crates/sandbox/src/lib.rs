//! QuickJS on copies of tables, with no way out and a cap on everything.
//!
//! Some native calls overrun the deadline or trap the instance, so the host runs this where it can
//! be abandoned.

mod convert;
mod files;
mod helpers;
mod machine;
mod rows;
mod tables;

use scripts::*;
use table::Table;

/// What the sandbox needs from where it runs.
pub trait Watch: 'static {
    /// Milliseconds from any fixed moment.
    fn elapsed(&self) -> f64;
    fn progress(&self, done: f32);
}

pub fn run(job: &Job, tables: &[Table], watch: Box<dyn Watch>) -> Output {
    if job.source.len() > MAX_SOURCE_BYTES {
        return ScriptError::Limit(format!(
            "The code is {} bytes long, and the limit is {MAX_SOURCE_BYTES}.",
            job.source.len()
        ))
        .into();
    }
    let mut output = Output::default();
    let empty = Table::default();
    let ended = match &job.task {
        Task::Compute | Task::Test => rows::run(
            job,
            tables.first().unwrap_or(&empty),
            watch,
            &mut output.console,
        )
        .map(|table| output.table = table),
        Task::Tables(names) => tables::run(job, names, tables, watch, &mut output.console)
            .map(|table| output.table = table),
        Task::Files(mounts) => files::run(job, mounts, tables, watch, &mut output),
    };
    Output {
        error: ended.err(),
        ..output
    }
}
