//! Recalculates one workbook. It links no storage and no HTTP.

use worker::helper::serve;
use worker::parcel::Delivery;

fn main() {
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
