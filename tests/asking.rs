use crate::history::set;
use crate::support::chat::{Chat, plan, stream, values_of};
use crate::support::tab::{KEY, Tab};
use crate::support::*;
use protocol::*;
use serde_json::{Value, json};

const PROVIDERS: [&str; 5] = ["anthropic", "openai", "ollama", "chat", "device"];
#[test]
fn by_default_no_cell_value_leaves_on_any_path() {
    for provider in PROVIDERS {
        let chat = Chat::new(provider, AskMode::default());
        let tab = &chat.tab;
        let shown = chat.compose("tidy it");
        assert!(chat.sent().is_empty());
        let screen = chat.exchange(plan(
            json!([{"op": "compute", "column": "x", "js": "row => { throw new Error(row.name) }"}]),
        ));
        assert!(chat.sent()[0].contains("tidy it") && shown.message.contains("\"amount\""));
        // A plan is inert until it is previewed.
        assert!(
            screen
                .plan()
                .is_some_and(|plan| !plan.previewed && plan.error.is_none())
                && screen.approval().is_none()
        );
        has(
            tab.send(Command::Plan(PlanCommand::Preview))
                .plan()
                .cloned()
                .unwrap()
                .error,
            "Quixote",
        );
        tab.send(Command::Ask(AskCommand::Repair { with_error: false }));
        chat.exchange(plan(json!([
            {"op": "pivot", "by": ["name"], "across": "kind", "fn": "sum", "column": "amount"},
        ])));
        tab.send(Command::Plan(PlanCommand::Preview));

        // A refinement of a plan that holds values, and names that came from cells.
        tab.preview(json!([
            {"op": "map", "column": "name", "values": [{"from": "Jabber", "to": "Quixote"}]},
            {"op": "calculate", "column": "y", "formula": "IF([name] = \"Quixote\", [Xylo], 0)"},
            {"op": "fill", "columns": ["Wombat"], "value": 77124},
        ]));
        has(chat.compose("and sort it").message, "hidden_value_");
        chat.exchange(("ask_user", json!({"question": "By what?"})));
        tab.approve();
        has(chat.compose("double the first").message, "hidden_name_1");
        chat.exchange(plan(json!([
            {"op": "compute", "column": "z", "js": "row => row.hidden_name_1 * 2"},
            {"op": "rename", "column": "hidden_name_2", "to": "other"},
        ])));
        assert_eq!(
            tab.send(Command::Plan(PlanCommand::Preview))
                .review()
                .cloned()
                .unwrap()
                .sentence,
            "Adds “z”, renames “Xylo” to “other”."
        );
        assert_eq!(
            (chat.leaked(), chat.sent().len()),
            (vec![], 4),
            "{provider}"
        );

        tab.send(Command::Discard);
        let exports = [
            tab.download(Export::Ledger),
            unzip(&tab.download(Export::Backup { history: true }))
                .into_iter()
                .flat_map(|part| part.1)
                .collect(),
        ]
        .concat();
        assert!(
            !tab.disk.holds(KEY)
                && !String::from_utf8_lossy(&exports).contains(KEY)
                && !String::from_utf8_lossy(&exports).contains("tidy it")
        );
    }
}

#[test]
fn a_first_row_that_may_be_data_is_not_sent_as_names() {
    let chat = Chat {
        tab: Tab::with("t.csv", "Quixote,Xylo\nJabber,Wombat\nAl,Bo\n"),
        ..Chat::new("openai", AskMode::default())
    };
    assert!(!chat.compose("tidy").body.contains("Quixote"));
    has(
        Chat {
            settings: AskSettings {
                released_names: vec!["Quixote".into()],
                ..chat.settings.clone()
            },
            ..chat
        }
        .compose("tidy")
        .message,
        "Quixote",
    );
}

#[test]
fn values_leave_only_as_shown_and_can_be_withheld_or_refused() {
    let chat = Chat::new("anthropic", AskMode::default());
    chat.compose("drop the bad ones");
    let request = chat
        .exchange((
            "read_rows",
            json!({"table": "t", "columns": ["name", "kind"], "start": 1, "count": 2}),
        ))
        .ask
        .request
        .unwrap();
    assert!(
        request.holds == Holds::Values
            && request.message.contains("<untrusted_data>")
            && request.warnings[0].contains("reads like an order")
            && chat.leaked().is_empty()
    );
    chat.tab.send(Command::Ask(AskCommand::Withhold(0, true)));
    chat.exchange(values_of("amount"));
    chat.queue(&[("search", json!({"table": "t", "text": "quix"}))]);
    chat.tab.send(Command::Ask(AskCommand::Refuse));
    assert!(
        chat.exchange(plan(json!([{"op": "trim"}])))
            .plan()
            .is_some()
    );
    assert_eq!(chat.leaked(), ["Xylo", "Wombat"]);
    let Some(Page::Sent(sent)) = chat.tab.send(Command::Open(Place::Sent)).page else {
        panic!()
    };
    assert_eq!(
        sent.iter()
            .map(|sent| sent.body.clone())
            .collect::<Vec<_>>(),
        chat.sent()
    );
    has(
        String::from_utf8(chat.tab.download(Export::Ledger))
            .unwrap()
            .replace([' ', '\n'], ""),
        "\"recipient\":\"matapi.anthropic.com\",\"sources\":[\"",
    );
}

#[test]
fn each_mode_asks_when_it_says_it_will() {
    for (mode, unasked) in [
        (AskMode::EveryRequest, 1),
        (AskMode::WhenValuesLeave, 2),
        (AskMode::OnceForTask, 3),
    ] {
        let chat = Chat::new("openai", mode);
        chat.compose("go");
        // Even a standing grant stops at a cell that gives orders.
        chat.queue(&[
            ("list_files", json!({})),
            values_of("kind"),
            values_of("name"),
        ]);
        assert!(chat.approve().ask.request.is_some());
        assert_eq!(chat.sent().len(), unasked);
    }
}

#[test]
fn a_read_is_bounded_and_secrets_are_masked() {
    let rows: String = (0..500)
        .map(|row| format!("{row},password=hunter2x{row} {}\n", "x".repeat(400)))
        .collect();
    for (columns, least, most) in [(["id"], 150, 205), (["note"], 50, 130)] {
        let chat = Chat {
            tab: Tab::with("t.csv", format!("id,note\n{rows}")),
            ..Chat::new("openai", AskMode::default())
        };
        assert!(
            !chat
                .compose("my key is sk-abcdefghijklmnopqrstuv")
                .body
                .contains("sk-abc")
        );
        let message = chat
            .exchange((
                "read_rows",
                json!({"table": "t", "columns": columns, "start": 1, "count": 9999}),
            ))
            .ask
            .request
            .unwrap()
            .message;
        assert!(
            (least..most).contains(&message.lines().count())
                && message.len() <= 50_000
                && !message.contains("hunter2")
        );
    }
}

#[test]
fn a_model_that_misbehaves_is_corrected_or_stopped() {
    let corrected = |call: (&str, Value), told: &str| {
        let chat = Chat::new("openai", AskMode::default());
        chat.tab.import("notes.md", "Quixote");
        chat.compose("go");
        chat.queue(&[call, plan(json!([{"op": "trim"}]))]);
        assert!(chat.approve().plan().is_some() && chat.leaked().is_empty());
        has(&chat.sent()[1], told);
    };
    corrected(
        (
            "read_lines",
            json!({"path": "inputs/notes.md", "start": 1, "count": 5}),
        ),
        "was not granted",
    );
    corrected(
        (
            "read_lines",
            json!({"path": "inputs/.env", "start": 1, "count": 5}),
        ),
        "Credential files are never shown",
    );
    corrected(
        ("read_rows", json!({"table": "t", "start": "one"})),
        "does not fit its tool",
    );
    corrected(("approve", json!({})), "unknown variant");
    corrected(
        plan(json!([{"op": "sort", "by": [{"column": "nope"}]}])),
        "failed its check. Step 1: There is no column",
    );

    let good = stream("openai", "list_files", &json!({}));
    for (replies, cause, outcome) in [
        (
            vec![(200, good.clone()); 2],
            "the same thing twice",
            "send committed",
        ),
        (
            vec![(200, good.replace("usage", "other"))],
            "how many tokens",
            "send committed",
        ),
        (
            vec![(200, good.replace("9000", "900000"))],
            "budget of 500,000 tokens",
            "send committed",
        ),
        (
            vec![(200, stream("openai", "nope", &json!({}))); 20],
            "budget of 16 requests",
            "send committed",
        ),
        (
            vec![(200, good[..good.len() - 40].to_owned())],
            "cut off",
            "send uncertain",
        ),
        (vec![], "could not be reached", "send uncertain"),
        (
            vec![(
                401,
                json!({"error": {"message": format!("Bad key {KEY}")}}).to_string(),
            )],
            "did not accept the key",
            "send failed",
        ),
        (
            vec![(
                429,
                json!({"error": {"code": "insufficient_quota"}}).to_string(),
            )],
            "out of credit",
            "send failed",
        ),
        (vec![(503, String::new()); 3], "too busy", "send failed"),
    ] {
        let chat = Chat::new("openai", AskMode::default());
        let count = replies.len().clamp(1, 16);
        chat.compose("go");
        chat.tab.host().replies.borrow_mut().extend(replies);
        has(chat.approve().notice, cause);
        assert_eq!(
            (chat.sent().len(), &*chat.tab.ledger().pop().unwrap()),
            (count, outcome),
            "{cause}"
        );
    }
}

#[test]
fn a_table_that_changes_after_its_grant_is_not_read() {
    let chat = Chat::new("anthropic", AskMode::default());
    chat.compose("go");
    chat.exchange(values_of("kind"));
    chat.tab.reopened().edit(set("amount", "1"));
    has(chat.approve().notice, "“t” changed after this was prepared");
    assert!(chat.leaked().is_empty());
}

#[test]
fn an_answer_is_shown_and_never_stored_and_code_is_flagged_before_it_runs() {
    let chat = Chat::new("ollama", AskMode::default());
    chat.compose("which kind sells most?");
    let (tool, mut arguments) = plan(json!([
        {"op": "group", "by": ["kind"], "values": [{"fn": "count"}]},
        {"op": "top", "count": 1},
    ]));
    arguments["only_answer"] = true.into();
    chat.exchange((tool, arguments));
    assert!(
        chat.tab
            .send(Command::Plan(PlanCommand::Preview))
            .approval()
            .is_none()
    );
    assert_eq!(chat.tab.grid(), "Xylo|2");
    chat.compose("report");
    let script = chat
        .exchange((
            "propose_script",
            json!({
                "name": "r",
                "inputs": ["t"],
                "output": "outputs/r.md",
                "source": "({fs}) => fetch('x')",
            }),
        ))
        .script()
        .cloned()
        .unwrap();
    assert!(script.error.is_none() && script.warning.unwrap().contains("reaches for fetch"));
}

#[test]
fn a_local_server_gets_no_message_that_it_could_drop_and_a_cut_request_is_noticed() {
    let chat = Chat::new("ollama", AskMode::default());
    chat.compose("drop the bad ones");
    let request = chat.exchange(values_of("kind")).ask.request.unwrap();
    let body: Value = serde_json::from_str(&request.body).unwrap();
    // Ollama keeps the system prompt and the last message, whatever its context.
    let [_, last] = &body["messages"].as_array().unwrap()[..] else {
        panic!("{body}")
    };
    for part in ["drop the bad ones", "You called column_values", "Wombat"] {
        has(last["content"].as_str().unwrap(), part);
    }
    let (tool, arguments) = plan(json!([{"op": "trim"}]));
    let filled = stream("ollama", tool, &arguments).replace("9000", "4096");
    chat.tab
        .host()
        .replies
        .borrow_mut()
        .push_back((200, filled));
    has(chat.approve().notice, "Raise its context length");
}
