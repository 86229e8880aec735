//! Recalculates one workbook. It links no storage and no HTTP.

use worker::helper::serve;
use worker::parcel::Delivery;

/// About what 300,000 formulas take. What is never touched costs nothing.
const USUAL_BYTES: usize = 256 << 20;

fn main() {
    worker::make_room(USUAL_BYTES);
    let evaluator = recalc::Formualizer::default();
    serve(async move |Delivery { body, tables, .. }, _| {
        let mut outcome = workbook::recalculate(&body, &tables, &evaluator);
        let patches = outcome
            .as_mut()
            .map(|found| std::mem::take(&mut found.patches));
        Delivery {
            tables: patches.unwrap_or_default(),
            body: outcome,
            file: None,
        }
    });
}
