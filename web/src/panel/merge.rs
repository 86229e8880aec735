//! The places where the user and a Google Sheet have both changed something.

use crate::commands::send;
use crate::controls::{command_button, radio};
use crate::state::app;
use leptos::prelude::*;
use protocol::{Clash, Command, Side};

fn clash((index, clash): (usize, Clash)) -> impl IntoView {
    let id = clash.id;
    let side = |label: String, side: Side| {
        radio(
            format!("clash-{index}"),
            label,
            clash.taken == side,
            move || send(Command::Resolve(Some(id), side)),
        )
    };
    view! {
        <fieldset>
            <legend>{clash.about.clone()}</legend>
            {side(format!("Mine: {}", clash.mine), Side::Mine)}
            {side(format!("The sheet's: {}", clash.theirs), Side::Theirs)}
        </fieldset>
    }
}

pub fn clashes() -> impl IntoView {
    let clashes = app().part(|screen| {
        screen
            .merge()
            .map(|merge| merge.clashes.clone())
            .unwrap_or_default()
    });
    let for_all = || {
        view! {
            <div class="actions">
                {command_button("small", "Keep all of mine", Command::Resolve(None, Side::Mine))}
                {command_button(
                    "small",
                    "Take all of the sheet's",
                    Command::Resolve(None, Side::Theirs),
                )}
            </div>
        }
    };
    move || {
        let clashes = clashes.get();
        (!clashes.is_empty()).then(|| {
            view! {
                <section class="clashes">
                    <h2>"Changed here and in the sheet"</h2>
                    <p class="hint">
                        "Pick a side for each. Every other change from either side is kept."
                    </p>
                    {(clashes.len() > 1).then(for_all)}
                    {clashes.into_iter().enumerate().map(clash).collect_view()}
                </section>
            }
        })
    }
}
