//! Stop, wherever it arrives, leaves nothing to approve and loses no work.

use crate::history::{TABLE, set};
use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;
use serde_json::json;

#[test]
fn stop_at_any_pause_withholds_the_result() {
    let start = Tab::with("t.csv", TABLE);
    start.edit(set("qty", "[qty] + 1"));
    start.edit(set("name", "UPPER([name])"));
    let earlier = start.screen().workspace.history[1].commit.clone();
    let id = start.id("t");
    let steps = vec![
        set("qty", "0")[0].clone(),
        json!({"op": "sort", "by": [{"column": "name"}]}),
    ];
    for command in [
        Command::Plan(PlanCommand::Add(steps)),
        Command::Undo,
        Command::History(HistoryCommand::UndoAlone(earlier.clone())),
        Command::History(HistoryCommand::Show(earlier.clone())),
        Command::History(HistoryCommand::Prune),
        Command::Compare(Comparison {
            old: (id, Some(earlier)),
            new: (id, None),
            ..Default::default()
        }),
        Command::Export(Export::Table(Default::default())),
        Command::Export(Export::Backup { history: true }),
    ] {
        let mut stops = 0;
        for pause in 0.. {
            let tab = Tab::open(start.disk.copy());
            let Some(screen) = tab.send_and_stop(command.clone(), pause) else {
                break;
            };
            assert!(
                screen.settled && screen.approval().is_none(),
                "{command:?} at {pause}"
            );
            assert!(screen.review().is_none(), "{command:?} at {pause}");
            stops += 1;
        }
        assert!(stops > 0, "{command:?}");
    }
}

#[test]
fn a_new_engine_takes_over_the_plan_of_one_that_was_ended() {
    let tab = Tab::with("t.csv", TABLE);
    tab.type_at(3, 0, "Di");
    tab.preview(set("qty", "7"));
    let checkpoint = tab.latest_event(|event| match event {
        Event::Checkpoint(checkpoint) => Some(checkpoint),
        _ => None,
    });
    let next = tab.reopened();
    let screen = next.send(Command::Start(checkpoint));
    has(&screen.notice, "Stopped");
    assert!(screen.approval().is_none());
    next.plan(PlanCommand::Preview);
    assert_eq!(next.grid(), "Ada|1>7 / Ben|2>7 / Canary|3>7 / +Di|7");
}
