use crate::history::{TABLE, drop_canary, set};
use crate::support::seeded;
use crate::support::tab::{Disk, Fault, Tab};
use proptest::prelude::*;
use protocol::*;
use serde_json::json;

#[test]
fn a_fault_at_any_storage_operation_leaves_the_old_state_or_the_new() {
    let start = Tab::with("t.csv", TABLE);
    start.edit(drop_canary());
    let old = start.state();
    let backup = Tab::with("other.csv", "a,b\nx,1\n").download(Export::Backup { history: true });
    let history =
        |command: HistoryCommand| move |tab: &Tab| tab.send(Command::History(command.clone()));
    let effects: [&dyn Fn(&Tab) -> Screen; 9] = [
        &|tab| tab.attach("new.csv", "a,b\nx,1\n"),
        &|tab| {
            tab.preview(json!([
                set("qty", "9")[0],
                {"op": "new_table", "name": "copy"},
                {"op": "top", "count": 1},
            ]))
        },
        &|tab| tab.attach("w.zip", &backup),
        &|tab| tab.send(Command::Export(Export::Table(Default::default()))),
        &|tab| tab.send(Command::Undo),
        &history(HistoryCommand::RenameTable {
            table: start.id("t"),
            to: "u".into(),
        }),
        &history(HistoryCommand::DeleteTable(start.id("t"))),
        &history(HistoryCommand::Prune),
        &history(HistoryCommand::Clear),
    ];
    for (number, prepare) in effects.iter().enumerate() {
        let attempt = |fault: Option<(usize, Fault)>| {
            let tab = Tab::open(start.disk.copy());
            prepare(&tab);
            tab.disk.operations.set(0);
            tab.disk.fault.set(fault);
            let claimed = tab
                .try_approve()
                .notice
                .is_some_and(|notice| notice.text.starts_with("Saved"));
            (
                tab.disk.operations.get(),
                claimed,
                tab.notice(),
                tab.reopened(),
            )
        };
        let (operations, _, _, finished) = attempt(None);
        let new = finished.state();
        let mut interruptions = 0;
        for fault in (0..operations).flat_map(|at| {
            [Fault::Error, Fault::Crash, Fault::Full, Fault::Garble].map(|fault| (at, fault))
        }) {
            let (_, claimed, notice, tab) = attempt(Some(fault));
            interruptions += usize::from(tab.notice().contains("interrupted"));
            let state = tab.state();
            assert!(
                state == new || (state == old && !claimed),
                "effect {number}, {fault:?}: {state:?}"
            );
            assert!(
                state == old || !notice.contains("othing was"),
                "effect {number}, {fault:?}: {notice}"
            );
            assert!(
                !tab.ledger().iter().any(|entry| entry.ends_with("started")),
                "effect {number}, {fault:?}"
            );
            if fault.1 == Fault::Crash {
                tab.import("after.csv", "a,b\nx,1\n");
            }
        }
        assert!(interruptions > 0);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// The model keeps whole states on two stacks. A proposal waits in its tab, so the other can
    /// overtake it.
    #[test]
    fn two_tabs_agree_with_a_model(actions in prop::collection::vec((0..2usize, 0..9u8), 1..30)) {
        type State = Vec<(String, String)>;
        let first = Tab::open(Disk::default());
        let tabs = [first.reopened(), first];
        let backup =
            Tab::with("restored.csv", "a,b\nr,0\n").download(Export::Backup { history: false });
        let mut state = State::new();
        let mut undo = Vec::<State>::new();
        let mut redo = Vec::<State>::new();
        let mut commits = 0;
        let mut waiting: [Option<(u8, usize, usize, State)>; 2] = [None, None];
        for (turn, (who, action)) in actions.into_iter().enumerate() {
            let tab = &tabs[who];
            let Some((action, turn, seen_commits, seen)) = waiting[who].take() else {
                tab.send(Command::Discard);
                tab.send(Command::Refresh);
                if let Some((name, _)) = state.first() {
                    tab.open_table(name);
                }
                let screen = match action {
                    0 | 1 => tab.attach(&format!("t{turn:02}.csv"), "a,b\nx,0\n"),
                    2 | 3 => tab.preview(set("b", &(turn + 1).to_string())),
                    4 | 5 => tab.send(Command::Undo),
                    6 => tab.send(Command::Redo),
                    7 => tab.attach("w.zip", &backup),
                    _ => tab.send(Command::History(HistoryCommand::Clear)),
                };
                prop_assert_eq!(
                    screen.approval().is_some(),
                    match action {
                        2 | 3 => !state.is_empty(),
                        4 | 5 => !undo.is_empty(),
                        6 => !redo.is_empty(),
                        _ => true,
                    }
                );
                waiting[who] = screen
                    .approval()
                    .map(|_| (action, turn, commits, state.clone()));
                continue;
            };
            let fresh = match action {
                0 | 1 => true,
                2 | 3 => state.contains(&seen[0]),
                _ => commits == seen_commits,
            };
            prop_assert_eq!(tab.try_approve().notice.unwrap().is_error, !fresh);
            if fresh {
                let before = state.clone();
                match action {
                    0 | 1 => state.push((format!("t{turn:02}"), "x|0".into())),
                    2 | 3 => state
                        .iter_mut()
                        .filter(|table| table.0 == seen[0].0)
                        .for_each(|table| table.1 = format!("{}|{}", &table.1[..1], turn + 1)),
                    4 | 5 => state = undo.pop().unwrap(),
                    6 => state = redo.pop().unwrap(),
                    7 => state = vec![("restored".into(), "r|0".into())],
                    _ => state.clear(),
                }
                state.sort();
                commits += 1;
                match action {
                    4 | 5 => redo.push(before),
                    6 => undo.push(before),
                    _ if action == 8 || (action == 7 && before.is_empty()) => {
                        (undo, redo) = Default::default()
                    }
                    _ => (undo, redo) = ([undo, vec![before]].concat(), Vec::new()),
                }
            }
            prop_assert_eq!(&tab.reopened().state(), &state);
        }
    }
}
