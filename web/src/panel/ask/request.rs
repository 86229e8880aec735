//! What would be sent, and what the user can change about it.

use super::tell;
use crate::controls::*;
use crate::state::app;
use leptos::prelude::*;
use protocol::{AskCommand, DoubtfulNames, Holds, Outgoing, listed, quoted};

fn release(group: DoubtfulNames) -> AnyView {
    let owner = group.table.as_deref().map_or("the plan".to_owned(), quoted);
    let names = listed(group.names.iter().map(|name| quoted(name)));
    let label = format!("Send the names in {owner} that may be cell values: {names}");
    let settings = app().ask_settings;
    checkbox(label, group.are_released, move |is_released| {
        let mut settings = settings.write();
        for name in &group.names {
            toggle(&mut settings.released_names, name.clone(), is_released);
        }
    })
}

fn column((id, name, is_withheld): (u32, String, bool)) -> AnyView {
    checkbox(
        format!("Show it “{name}”"),
        !is_withheld,
        move |is_shown| tell(AskCommand::Withhold(id, !is_shown)),
    )
}

pub(super) fn request(request: Outgoing) -> AnyView {
    let (class, contents) = match request.holds {
        Holds::NoValues => ("", "No cell values."),
        Holds::Allowed => ("", "Of your cells, it holds only what you have allowed."),
        Holds::Values => ("warning", "This holds cell values."),
    };
    // Releasing names makes the request afresh, which takes the user's words.
    let releases = request.words.is_some().then(|| {
        request
            .doubtful_names
            .into_iter()
            .map(release)
            .collect_view()
    });
    let whole = (!request.body.is_empty()).then(|| {
        details(
            "The whole request, with its instructions",
            verbatim("The whole request", request.body),
        )
    });
    view! {
        <h3>{request.reason}</h3>
        {message(class, format!("{contents} It goes to {}.", request.recipient))}
        {request.warnings.into_iter().map(|warning| message("warning", warning)).collect_view()}
        {verbatim("What will be sent", request.message)}
        {request.columns.into_iter().map(column).collect_view()}
        {releases}
        {whole}
    }
    .into_any()
}
