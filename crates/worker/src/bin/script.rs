//! Runs one script. It links no storage and no HTTP.

use worker::helper::{report, serve};
use worker::parcel::Delivery;

/// `None` while warming up, when there is nobody to report to.
struct Watch(Option<fn(f32)>);

impl sandbox::Watch for Watch {
    fn elapsed(&self) -> f64 {
        js_sys::Date::now()
    }

    fn progress(&self, done: f32) {
        if let Some(report) = &self.0 {
            report(done);
        }
    }
}

/// QuickJS's clock. Scripts are given a fixed date instead, so there is nothing to read here.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn __rquickjs_host_now_us() -> f64 {
    0.0
}

/// A browser compiles wasm as it is first used. A spare worker has time for that, and the user's
/// script does not.
fn warm_up() {
    let table =
        table::Table::from_text(&["text", "number"], &vec![vec![" Some text", "1.5"]; 4_000]);
    let source = "row => row.text.trim().toLowerCase() + row.number * 2".into();
    sandbox::run(
        &scripts::Job {
            source,
            task: scripts::Task::Compute,
            fixed: Default::default(),
        },
        &[table],
        Box::new(Watch(None)),
    );
}

fn main() {
    warm_up();
    serve(async |Delivery { body, tables, .. }, _| {
        let output = sandbox::run(&body, &tables, Box::new(Watch(Some(report))));
        Delivery {
            tables: vec![output.table.clone()],
            body: output,
            file: None,
        }
    });
}
