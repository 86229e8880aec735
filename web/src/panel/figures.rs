//! The new results of a workbook's formulas, in a review.

use super::review::show_rows;
use crate::controls::details;
use leptos::prelude::*;
use protocol::{Figure, FigureKind, counted};

/// More would push the warnings out of sight.
const FIRST_FIGURES: usize = 5;

fn figure(figure: &Figure) -> AnyView {
    let class = match figure.kind {
        FigureKind::Error => "message error",
        FigureKind::NeedsExcel => "message warning",
        FigureKind::Total => "total",
        FigureKind::Cell | FigureKind::Column => "",
    };
    view! {
        <li class=class>
            <span>
                {format!("{}: {} → ", figure.label, figure.old)} <b>{figure.new.clone()}</b>
            </span>
            <span class="hint">{figure.place.clone()}</span>
            {show_rows(figure.focus, &figure.label)}
        </li>
    }
    .into_any()
}

fn list(figures: &[Figure]) -> AnyView {
    view! { <ul class="figures">{figures.iter().map(figure).collect_view()}</ul> }.into_any()
}

/// `more` counts those that there was no room for.
pub fn figures(figures: &[Figure], more: usize) -> AnyView {
    if figures.is_empty() {
        return ().into_any();
    }
    let (first, later) = figures.split_at(figures.len().min(FIRST_FIGURES));
    let summary = match more {
        0 => counted(later.len(), "more result"),
        _ => format!(
            "The next {} of {}",
            later.len(),
            counted(later.len() + more, "more result")
        ),
    };
    view! {
        <div role="group" aria-label="New results of formulas">
            <h3>"New results of formulas"</h3>
            {list(first)}
            {(!later.is_empty()).then(|| details(&summary, list(later)))}
        </div>
    }
    .into_any()
}
