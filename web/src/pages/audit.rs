use crate::browser::moment;
use crate::controls::{button, details, message, select, verbatim};
use leptos::prelude::*;
use protocol::{LedgerRow, Sent, counted};
use std::collections::BTreeSet;

const PAGE_ROWS: usize = 100;

pub fn ledger(rows: Vec<LedgerRow>, total: usize, fault: Option<String>) -> AnyView {
    let kind = RwSignal::new(String::new());
    let outcome = RwSignal::new(String::new());
    let most = RwSignal::new(PAGE_ROWS);
    let filter = |label, values: BTreeSet<&String>, signal: RwSignal<String>| {
        let options = [(String::new(), "All".to_owned())].into_iter().chain(
            values
                .into_iter()
                .map(|value| (value.clone(), value.clone())),
        );
        select(label, options.collect(), "", move |value| signal.set(value))
    };
    let filters = (
        filter("Action", rows.iter().map(|row| &row.kind).collect(), kind),
        filter(
            "Outcome",
            rows.iter().map(|row| &row.outcome).collect(),
            outcome,
        ),
    );
    let line = |row: &LedgerRow| {
        view! {
            <tr>
                <td>{moment(row.at)}</td>
                <td>{row.kind.clone()}</td>
                <td>{row.outcome.clone()}</td>
                <td>
                    {row.detail.clone()}
                    {row.from_backup.then(|| view! { <small>" (from a restored backup)"</small> })}
                </td>
                <td>
                    <code title=row
                        .proposal
                        .clone()>{row.proposal.chars().take(10).collect::<String>()}</code>
                </td>
            </tr>
        }
    };
    let table = move || {
        let wanted = |own: &String, signal: RwSignal<String>| {
            signal.with(|wanted| wanted.is_empty() || wanted == own)
        };
        let mut matching = rows
            .iter()
            .filter(|row| wanted(&row.kind, kind) && wanted(&row.outcome, outcome));
        let lines = matching.by_ref().take(most.get()).map(line).collect_view();
        view! {
            <table>
                <thead>
                    <tr>
                        {["When", "Action", "Outcome", "Details", "Proposal"]
                            .map(|name| view! { <th>{name}</th> })}
                    </tr>
                </thead>
                <tbody>{lines}</tbody>
            </table>
            {matching
                .next()
                .map(|_| button(
                    "link",
                    "Show more",
                    move || most.update(|most| *most += PAGE_ROWS),
                ))}
        }
    };
    let state = fault.map_or_else(
        || {
            message(
                "",
                format!(
                    "{}, in an unbroken chain of hashes. It holds no names, values or keys.",
                    counted(total, "proposal")
                ),
            )
        },
        |fault| message("error", fault),
    );
    view! {
        {state}
        <div class="actions">{filters}</div>
        {table}
    }
    .into_any()
}

pub fn sent(sent: Vec<Sent>) -> AnyView {
    if sent.is_empty() {
        return message("", "Nothing has been sent to a model from this tab.".into());
    }
    let request = |sent: Sent| {
        view! {
            <article class="prose">
                <h3>"To "{sent.recipient}</h3>
                <p class="hint">
                    {format!("{} · {} · {}", moment(sent.at), sent.outcome, sent.budget)}
                </p>
                {verbatim("What was new in this request", sent.message)}
                {details("The whole request", verbatim("The whole request", sent.body))}
            </article>
        }
    };
    sent.into_iter()
        .rev()
        .map(request)
        .collect_view()
        .into_any()
}
