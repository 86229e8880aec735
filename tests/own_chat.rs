//! Asking through the user's own chat.

use crate::support::chat::{Chat, plan};
use crate::support::tab::Tab;
use crate::support::*;
use planner::{AnswerError, answer};
use protocol::*;
use serde_json::{Value, json};

const PEOPLE: &str = "name,city,qty\nada,york,1\nben,leeds,2\ncy,hull,3\n";
const TRIM: &str =
    r#"{"version":1,"steps":[{"op":"trim","columns":["name"]},{"op":"top","count":2}]}"#;

fn waiting_chat() -> Chat {
    let chat = Chat {
        tab: Tab::with("t.csv", PEOPLE),
        ..Chat::new("chat", AskMode::default())
    };
    chat.compose("go");
    chat.approve();
    chat
}

fn paste(chat: &Chat, text: &str) -> Screen {
    chat.tab
        .send(Command::Ask(AskCommand::Answer(Ok(text.into()))))
}

fn case(column: &str, to: &str) -> Value {
    json!({"op": "change_case", "columns": [column], "to": to})
}

fn steps_of(text: &str) -> Result<Value, AnswerError> {
    let call = answer::call_in(text)?;
    Ok(json!(
        steps::Plan::parse(answer::plan_of(&call).unwrap())
            .unwrap()
            .steps
    ))
}

#[test]
fn what_chats_really_write_is_understood() {
    let expected = steps_of(TRIM).unwrap();
    let list = expected.to_string();
    for text in [
        format!(
            "Use {{braces}} and [brackets]:\n```json\n{TRIM}\n```\nThe step {{\"op\": \"top\", ...}} keeps two."
        ),
        format!("{TRIM}\nOnce more:\n{TRIM}"),
        TRIM.replace(",{", ", // don't stop }\n /* ] */ {")
            .replace("2}]", "2,},],"),
        TRIM.replace('"', "'"),
        TRIM.replace("{\"", "{“")
            .replace(",\"", ",“")
            .replace(":\"", ":“")
            .replace("[\"", "[“")
            .replace('"', "”"),
        format!("{{steps: {list}, assumptions: 'None', version: '1'}}"),
        format!("Here:\n{list}"),
        format!("{{\"plan\": {TRIM}}}"),
        format!("{{\"tool\": \"propose_plan\", \"arguments\": {{\"plan\": {TRIM}}}}}"),
    ] {
        assert_eq!(steps_of(&text), Ok(expected.clone()), "{text}");
    }
    assert_eq!(
        steps_of(r#"{"op": "replace", "find": "“a”"}"#).unwrap()[0]["find"],
        "“a”"
    );
    assert!(matches!(
        steps_of(r#"[{"op": "replace", "find": "\d"}]"#),
        Err(AnswerError::Broken(_))
    ));
}

#[test]
fn a_reply_that_is_cut_anywhere_is_never_a_shorter_plan() {
    let whole = steps_of(TRIM);
    let list = whole.clone().unwrap().to_string();
    for text in [TRIM, &list] {
        for cut in 1..text.len() {
            assert!(
                steps_of(&format!("```json\n{}\n```", &text[..cut])).is_err(),
                "{}",
                &text[..cut]
            );
            assert!(steps_of(&text[..cut]).is_err(), "{}", &text[..cut]);
            let tail = steps_of(&text[cut..]);
            assert!(tail.is_err() || tail == whole, "{}", &text[cut..]);
        }
    }
    assert_eq!(
        steps_of(&format!("{TRIM} or {}", &TRIM[..40])),
        Err(AnswerError::CutOff)
    );
}

#[test]
fn a_bad_paste_keeps_the_box_open_and_two_plans_are_a_choice() {
    let chat = waiting_chat();
    let request = chat.tab.screen().ask.paste.unwrap().request;
    chat.tab.copy(chat.tab.cell(0, 0));
    let other = json!([case("name", "upper")]);
    for (text, cause) in [
        (&*request, "That is the request"),
        ("ada\tyork", "no plan"),
        (&TRIM[..50], "cut off"),
        (&format!("{TRIM} or {other}"), "2 different plans"),
    ] {
        let screen = paste(&chat, text);
        let open = screen.ask.paste.clone().unwrap();
        has(open.refusal, cause);
        assert!(screen.plan().is_none() && open.request == request);
    }
    let choices = chat.tab.screen().ask.paste.unwrap().choices;
    has(&choices[1].steps, "UPPER CASE");
    assert!(paste(&chat, &choices[1].answer).ask.paste.is_none());
    chat.tab.plan(PlanCommand::Preview);
    has(chat.tab.grid(), "ADA|york");
}

#[test]
fn a_follow_up_keeps_what_was_typed_left_out_and_added_since() {
    let chat = waiting_chat();
    let tab = &chat.tab;
    paste(&chat, &json!([case("name", "upper")]).to_string());
    tab.plan(PlanCommand::Preview);
    tab.type_at(0, 0, "Lady ada");
    tab.edit_at(1, 0, EditCommand::LeaveOut(Extent::Rows));
    chat.compose("title case instead, and the city too");
    chat.approve();
    tab.preview(json!([{"op": "calculate", "column": "qty", "formula": "[qty] * 2"}]));
    paste(
        &chat,
        &json!([case("city", "title"), case("name", "title")]).to_string(),
    );
    tab.plan(PlanCommand::Preview);
    assert_eq!(
        tab.grid(),
        "ada>Lady ada|york>York|1>2 / ben|leeds|2 / cy>Cy|hull>Hull|3>6"
    );
    tab.send(Command::Undo);
    assert_eq!(
        tab.grid(),
        "ada>Lady ada|york|1>2 / ben|leeds|2 / cy>CY|hull|3>6"
    );
}

#[test]
fn the_conversation_outlasts_a_look_at_another_table() {
    let chat = Chat::new("chat", AskMode::default());
    let tab = &chat.tab;
    tab.import("people.csv", PEOPLE);
    chat.compose("go");
    chat.approve();
    assert!(tab.open_table("t").ask.paste.is_some());
    tab.type_at(0, 0, "typed");
    has(
        paste(&chat, TRIM).notice,
        "would replace changes that are not approved",
    );
    tab.approve();
    assert_eq!(paste(&chat, TRIM).workspace.current, Some(tab.id("people")));
    tab.send(Command::Ask(AskCommand::End));

    chat.compose("go");
    chat.exchange(plan(json!([{"op": "trim"}])));
    tab.open_table("t");
    let request = chat.compose("and this one");
    assert!(request.body.contains("\"first_table\":\"t\"") && request.body.len() < 300);
    chat.exchange(plan(json!([case("kind", "upper")])));
    tab.plan(PlanCommand::Preview);
    has(tab.grid(), "XYLO");
}

#[test]
fn every_ticked_table_is_described_and_can_be_read() {
    let chat = Chat::new("chat", AskMode::default());
    for number in 10..30 {
        chat.tab.import(&format!("book {number}.csv"), PEOPLE);
    }
    assert_eq!(chat.compose("go").message.matches("\"table\"").count(), 21);
    let read = (
        "column_values",
        json!({"table": "book 28", "column": "city"}),
    );
    has(chat.exchange(read).ask.request.unwrap().message, "leeds");
}

#[test]
fn a_question_leaves_the_draft_as_it_was() {
    let double = json!([{"op": "calculate", "column": "qty", "formula": "[qty] * 2"}]);
    let question = json!({"only_answer": true, "steps": [{"op": "group", "values": [{"fn": "sum", "column": "qty"}]}]});
    let ways_back: [&dyn Fn(&Chat); 3] = [
        &|chat| _ = chat.tab.send(Command::Discard),
        &|chat| _ = chat.tab.send(Command::Undo),
        &|chat| {
            chat.compose("the plan again");
            chat.exchange(plan(double.clone()));
            chat.tab.plan(PlanCommand::Preview);
        },
    ];
    for go_back in ways_back {
        let chat = waiting_chat();
        paste(&chat, &double.to_string());
        chat.tab.plan(PlanCommand::Preview);
        chat.tab.type_at(0, 2, "333");
        chat.compose("total?");
        chat.approve();
        paste(&chat, &question.to_string());
        assert!(chat.tab.plan(PlanCommand::Preview).approval().is_none());
        assert_eq!(chat.tab.grid(), "6");
        go_back(&chat);
        chat.tab.approve();
        assert_eq!(chat.tab.grid(), "ada|york|333 / ben|leeds|4 / cy|hull|6");
    }
}

#[test]
fn an_answer_cannot_repeat_steps_that_were_approved_meanwhile() {
    let chat = waiting_chat();
    paste(&chat, TRIM);
    chat.tab.plan(PlanCommand::Preview);
    chat.compose("and sort");
    chat.approve();
    has(chat.tab.try_approve().notice, "would repeat these steps");
    assert!(paste(&chat, TRIM).plan().is_none());
}
