//! Works out Excel formulas with formualizer. No other crate links it.
//!
//! It is given only cells and plain references. Names, Excel tables and the order of a workbook's
//! changes are the `workbook` crate's business.

mod adapting;
mod corrections;
mod functions;
mod loading;
mod local_dates;
mod terms;
mod text_formats;
mod values;

use formualizer_eval::engine::{DateSystem, Engine, EvalConfig, SheetIndexMode, TemporalEgress};
use formualizer_eval::function_registry;
use formualizer_workbook::workbook::WBResolver;
use std::sync::Once;
use workbook::{Datum, Evaluator, Task, TaskRun, sheet_alias};

type Book = Engine<WBResolver>;

pub struct Formualizer(());

impl Default for Formualizer {
    fn default() -> Self {
        static REGISTERED: Once = Once::new();
        REGISTERED.call_once(|| {
            formualizer_workbook::ensure_builtins_loaded();
            functions::register();
        });
        Formualizer(())
    }
}

fn results(book: &Book, run: &TaskRun) -> Vec<Datum<'static>> {
    let (rows, columns) = run.filled();
    let sheet = sheet_alias(run.sheet);
    let column = |column| book.get_range_values(&sheet, rows.start + 1, column, rows.end, column);
    let cells = (columns.start + 1..=columns.end).flat_map(column).flatten();
    cells.map(values::datum).collect()
}

impl Evaluator for Formualizer {
    fn knows(&self, function: &str) -> bool {
        !function.starts_with(functions::PREFIX) && function_registry::get("", function).is_some()
    }

    fn evaluate(&self, task: &Task) -> Vec<Vec<Datum<'static>>> {
        let config = EvalConfig {
            enable_parallel: false,
            date_system: match task.since_1904 {
                true => DateSystem::Excel1904,
                false => DateSystem::Excel1900,
            },
            temporal_egress: TemporalEgress::Serial,
            sheet_index_mode: SheetIndexMode::Lazy,
            range_expansion_limit: 0,
            ..EvalConfig::default()
        };
        let mut book = Engine::new(WBResolver::default(), config);
        if loading::load(&mut book, task).is_err() || book.evaluate_all().is_err() {
            return Vec::new();
        }
        task.runs.iter().map(|run| results(&book, run)).collect()
    }
}
