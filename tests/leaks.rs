//! A request that says "No cell values" has none.

use crate::support::chat::{Chat, plan, values_of};
use crate::support::marked::{Marked, step_count};
use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const ORDERS: &str = "Order,Customer,Amount,Status\n01,Zebulon Foods,1200.50,paid\n02,Quokka Ltd,77123,void\n03,Xanthe,87.25,open\n";

fn chat_about(text: &str) -> Chat {
    Chat {
        tab: Tab::with("t.csv", text),
        ..Chat::new("chat", AskMode::default())
    }
}

#[test]
fn no_marker_reaches_a_request_that_says_it_has_no_cell_values() {
    let mut ran = BTreeSet::new();
    for seed in 0..120 {
        let mut marked = Marked::new(seed);
        let provider = marked.pick(&["chat", "anthropic", "ollama", "device"]);
        let chat = Chat {
            tab: marked.tab(),
            ..Chat::new(provider, AskMode::EveryRequest)
        };
        let mut check = {
            let markers = marked.markers.clone();
            move |request: Option<Outgoing>| {
                let Some(request) = request else { return };
                let body = request.body.to_lowercase();
                let leaked: Vec<_> = markers
                    .iter()
                    .filter(|marker| body.contains(*marker))
                    .collect();
                assert_eq!(
                    (request.holds, leaked),
                    (Holds::NoValues, vec![]),
                    "seed {seed}: {}",
                    request.message
                );
            }
        };
        for _ in 0..10 {
            let step = marked.step(&chat.tab);
            let has_failed = chat
                .tab
                .preview(json!([step]))
                .plan()
                .unwrap()
                .error
                .is_some();
            check(Some(chat.compose("go on")));
            if has_failed {
                check(
                    chat.tab
                        .send(Command::Ask(AskCommand::Repair { with_error: false }))
                        .ask
                        .request,
                );
                chat.tab.send(Command::Undo);
                continue;
            }
            ran.insert(step["op"].to_string());
            match marked.below(5) {
                0 if chat.tab.screen().approval().is_some() => chat.tab.approve(),
                1 => play_with_placeholders(&chat, &mut marked, &mut check),
                _ => {}
            }
        }
    }
    assert_eq!(ran.len(), step_count(), "{ran:?}");
}

/// The model makes new names of what it may not see, and sometimes a mistake with it.
fn play_with_placeholders(
    chat: &Chat,
    marked: &mut Marked,
    check: &mut impl FnMut(Option<Outgoing>),
) {
    let number = 1 + marked.below(4);
    let hidden = format!("hidden_{}_{number}", marked.pick(&["name", "value"]));
    let step = marked.pick(&[
        json!({"op": "calculate", "column": format!("{hidden} total"), "formula": "1"}),
        json!({"op": "new_table", "name": hidden}),
        json!({"op": "trim", "columns": [hidden]}),
        json!({"op": "calculate", "column": "x", "formula": format!("1 \"{hidden}\" (")}),
        json!({"op": "use_table", "table": hidden}),
    ]);
    let screen = chat.exchange(plan(json!([step])));
    if screen.ask.request.is_some() {
        return check(screen.ask.request);
    }
    if chat.tab.plan(PlanCommand::Preview).approval().is_some() {
        chat.tab.approve();
    } else {
        chat.tab.send(Command::Discard);
    }
}

#[test]
fn names_go_unasked_only_on_evidence_that_they_are_labels() {
    let hidden = |text: &str| {
        let groups = chat_about(text).compose("go").doubtful_names;
        groups
            .into_iter()
            .flat_map(|group| group.names)
            .collect::<Vec<_>>()
            .join("|")
    };
    for (text, expected) in [
        (ORDERS, ""),
        (
            "Datum;Betrag;Zweck\n01.02.2026;1,50;a\n13.02.2026;2,50;b\n",
            "",
        ),
        ("txn_ref,LTV,Money Out\nab,1,2\ncd,3,4\n", ""),
        ("Name,Date,Amount\n", ""),
        (
            "Account,Description,2025,2026\nab,cd,1,2\nef,gh,3,4\n",
            "2025|2026",
        ),
        (
            "Zed Quill,Eye clinic,pending\nYan,Dentist,120.50\nXia,Optician,80.00\n",
            "Zed Quill|Eye clinic|pending",
        ),
        (
            "Zed,on account,no date\nYan,1.50,2026-01-01\nXia,2.50,2026-01-02\n",
            "Zed|on account|no date",
        ),
        (
            "Zed,Supplier,Credit\nYan,Customer,Debit\nXia,Customer,Debit\n",
            "Zed|Supplier|Credit",
        ),
        (
            "Total,Sales,265015\nYan,Ops,x\nXia,HR,y\n",
            "Total|Sales|265015",
        ),
        ("Zed,Quill\n", "Zed|Quill"),
        (
            "Customer,Current,1 - 30,31 - 60,91 and over,Total\nab,1,2,3,4,10\ncd,5,6,7,8,26\n",
            "",
        ),
        (
            "Date,Amount,Salary for Okoro,Nair bonus\n2026-01-01,1,2,3\n2026-01-02,4,5,6\n",
            "Salary for Okoro|Nair bonus",
        ),
        (
            "Bill Price,Manager,Sales,Active\nJane Okoro,Fitter,Ops,Left\nAl Nair,Cook,HR,Left\n",
            "Bill Price|Manager|Sales|Active",
        ),
        ("Line,2024,2025\nab,1,2\ncd,3,4\n", "2024|2025"),
        (
            "Date,Amount,Zorn Holdings,Alice,VAT @ 20%,Checked by Alice Zorn\n2026-01-01,1,2,x,3,\n2026-01-02,1,2,,3,\n",
            "Zorn Holdings|Alice|Checked by Alice Zorn",
        ),
    ] {
        assert_eq!(hidden(text), expected, "{text}");
    }
}

#[test]
fn one_tables_names_are_released_without_anothers() {
    let mut chat = chat_about("Zed,Quill\nYan,Moss\n");
    chat.tab.import("template.csv", "Wibble,Wobble\n");
    let request = chat.compose("go");
    assert!(!request.body.contains("Wibble") && request.doubtful_names.len() == 2);
    chat.settings.released_names = request.doubtful_names[0].names.clone();
    let request = chat.compose("go");
    assert!(request.body.contains("Wobble") && !request.body.contains("Quill"));
    assert_eq!(request.holds, Holds::Allowed);
}

#[test]
fn a_name_made_from_a_placeholder_stays_hidden() {
    let chat = chat_about(ORDERS);
    chat.tab.edit(json!([{"op": "pivot", "by": ["Status"], "across": "Customer", "fn": "sum", "column": "Amount"}]));
    chat.compose("go");
    chat.exchange(plan(json!([
        {"op": "calculate", "column": "Total", "formula": "SUM([hidden_name_1],hidden_name_2)"},
        {"op": "rename", "column": "hidden_name_1", "to": "hidden_name_1 total"},
        {"op": "rename", "column": "hidden_name_3", "to": "Main customer"},
    ])));
    has(
        chat.tab.plan(PlanCommand::Preview).review(),
        "Quokka Ltd total",
    );
    chat.tab.approve();
    let chat = Chat {
        tab: chat.tab.reopened(),
        ..chat
    };
    let message = chat.compose("sort by quokka ltd total").message;
    has(&message, "sort by hidden_name_1");
    assert!(
        !message.contains("Quokka")
            && message.contains("\"Total\"")
            && message.contains("Main customer")
    );
}

fn steps_in(message: &str) -> Value {
    let data = message
        .split("untrusted_data>")
        .nth(1)
        .unwrap()
        .trim_end_matches("</");
    serde_json::from_str::<Value>(data).unwrap()["steps_on_screen"].clone()
}

#[test]
fn literals_are_hidden_and_come_back_meaning_the_same() {
    let chat = chat_about(ORDERS);
    chat.tab.preview(json!([
        {"op": "calculate", "column": "a", "formula": "IF([Amount] = 77123, \"Quix\"\"ote\", 0.5)"},
        {"op": "compute", "column": "b", "js": "row => /Zebul[o/]n/i.test(row.Customer) ? `it's ${row.Amount * 2}\\t` : 'Quo\"k\\'ka'"},
        {"op": "keep_rows", "where": [{"column": "Amount", "test": "greater", "value": 87.25}]},
    ]));
    let before = chat.tab.grid();
    let steps = steps_in(&chat.compose("go").message);
    assert_eq!(
        steps[0]["formula"],
        "IF([Amount] = hidden_value_1, \"hidden_value_2\", hidden_value_3)"
    );
    has(
        &steps[1]["js"],
        "row => /hidden_value_4/i.test(row.Customer) ? `hidden_value_5${row.Amount * hidden_value_6}",
    );
    chat.exchange(plan(steps));
    chat.tab.plan(PlanCommand::Preview);
    assert_eq!(chat.tab.grid(), before);
}

#[test]
fn a_placeholder_that_stands_for_nothing_is_never_written_into_a_cell() {
    let chat = chat_about(ORDERS);
    chat.compose("go");
    let screen = chat.exchange(plan(
        json!([{"op": "fill", "columns": ["Status"], "value": "hidden_value_7"}]),
    ));
    assert!(screen.plan().is_none());
    has(
        screen.ask.request.unwrap().message,
        "not given in this task",
    );
}

#[test]
fn a_request_that_repeats_allowed_values_says_so() {
    let chat = Chat::new("anthropic", AskMode::default());
    chat.compose("go");
    chat.exchange(values_of("kind"));
    chat.exchange(plan(json!([{"op": "trim"}])));
    let request = chat.compose("more");
    assert!(request.body.contains("Wombat") && request.holds == Holds::Allowed);
}
