use crate::support::tab::{Disk, Tab};
use crate::support::*;
use futures::executor::block_on;
use ledger::Store;
use protocol::*;
use serde_json::{Value, json};

pub const TABLE: &str = "name,qty\nAda,1\nBen,2\nCanary,3\n";

pub fn set(column: &str, formula: &str) -> Value {
    json!([{"op": "calculate", "column": column, "formula": formula}])
}

pub fn drop_canary() -> Value {
    json!([
        {
            "op": "remove_rows",
            "where": [{"column": "name", "test": "starts_with", "value": "can"}],
        },
    ])
}

#[test]
fn nothing_is_stored_or_downloaded_without_an_approval_and_an_approval_works_once() {
    let tab = Tab::open(Disk::default());
    let id = tab.attach("t.csv", TABLE).approval().cloned().unwrap().id;
    assert!(tab.disk.contents().is_empty());
    tab.approve();
    has(tab.send(Command::Approve(id)).notice, "no longer on screen");
    tab.preview(set("qty", "777"));
    tab.send(Command::Discard);
    tab.send(Command::Export(Export::Table(Default::default())));
    tab.send(Command::Discard);
    assert!(tab.host().downloads.borrow().is_empty());
    assert_eq!(
        (tab.reopened().grid(), tab.ledger()),
        (
            "Ada|1 / Ben|2 / Canary|3".into(),
            vec![
                "import committed".into(),
                "edit rejected".into(),
                "download rejected".into()
            ]
        )
    );
}

#[test]
fn a_proposals_id_covers_its_content_base_and_policy() {
    use ledger::{Base, Digest, Kind, Policy, Proposal, Write};
    let id = |text: &str, base, policy| {
        let mut write = Write::new(Kind::Save, String::new());
        write.put_text(
            "inputs/a.txt",
            text,
            ledger::Source::Import {
                from: String::new(),
                version: None,
            },
        );
        Proposal::new(write, Base::Commit(base), policy, 1, 1).id()
    };
    let other = Digest::of("abc");
    assert_eq!(
        other.to_string(),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    let ids = [
        id("a", None, Policy::Ask),
        id("a", None, Policy::Ask),
        id("b", None, Policy::Ask),
        id("a", Some(other), Policy::Ask),
        id("a", None, Policy::Granted(other)),
    ];
    assert_eq!(
        ids.iter().collect::<std::collections::HashSet<_>>().len(),
        4
    );
}

#[test]
fn a_download_whose_bytes_have_changed_is_not_handed_over() {
    let tab = Tab::with("t.csv", TABLE);
    tab.send(Command::Export(Export::Table(Default::default())));
    tab.host().spoil_hashes.set(true);
    has(tab.try_approve().notice, "was not downloaded");
    assert!(tab.host().downloads.borrow().is_empty());
    assert_eq!(tab.ledger()[1], "download failed");
}

#[test]
fn undo_and_redo_go_to_any_depth_across_reloads_and_leave_the_import_as_it_was() {
    let tab = Tab::with("t.csv", TABLE);
    tab.edit(set("qty", "[qty] * 10"));
    tab.edit(drop_canary());
    tab.rename("t", "stock");
    let mut seen = Vec::new();
    for command in "uuurrruuuu".chars().map(|key| {
        if key == 'u' {
            Command::Undo
        } else {
            Command::Redo
        }
    }) {
        let tab = tab.reopened();
        tab.turn(command);
        seen.push(
            tab.state()
                .into_iter()
                .map(|(name, grid)| {
                    format!("{name}{}", grid.replace(|c: char| !c.is_ascii_digit(), ""))
                })
                .collect::<String>(),
        );
    }
    assert_eq!(
        seen,
        [
            "t1020",
            "t102030",
            "t123",
            "t102030",
            "t1020",
            "stock1020",
            "t1020",
            "t102030",
            "t123",
            ""
        ]
    );
    let tab = tab.reopened();
    assert!(!tab.screen().workspace.can_undo);
    tab.turn(Command::Redo);
    assert_eq!(
        tab.download(Export::Table(Default::default())),
        TABLE.as_bytes()
    );
}

#[test]
fn one_change_is_undone_alone_unless_a_later_one_depends_on_it() {
    let tab = Tab::with("t.csv", TABLE);
    tab.edit(set("name", "UPPER([name])"));
    tab.edit(set("qty", "[qty] * 10"));
    tab.edit(set("twice", "[qty] * 2"));
    let history = tab.screen().workspace.history;
    has(
        tab.send(Command::History(HistoryCommand::UndoAlone(
            history[1].commit.clone(),
        )))
        .notice,
        "a later one depends on it: Adds “twice”.",
    );
    tab.history(HistoryCommand::UndoAlone(history[2].commit.clone()));
    assert_eq!(tab.grid(), "Ada|10|20 / Ben|20|40 / Canary|30|60");
}

#[test]
fn a_stale_proposal_is_a_conflict_that_can_be_run_again() {
    let first = Tab::with("t.csv", TABLE);
    first.import("rates.csv", "name,rate\nAda,5\n");
    first.open_table("t");
    first.preview(
        json!([{"op": "lookup", "table": "rates", "on": [{"column": "name"}], "take": ["rate"]}]),
    );
    let second = first.reopened();
    second.edit(set("rate", "6"));
    has(
        first.try_approve().plan().cloned().unwrap().conflict,
        "“rates”",
    );
    assert_eq!(second.state()[1].1, "Ada|1 / Ben|2 / Canary|3");
    first.send(Command::Plan(PlanCommand::Rerun));
    first.approve();
    assert_eq!(second.state()[1].1, "Ada|1|6 / Ben|2| / Canary|3|");
    has(first.ledger(), "edit conflict");
}

#[test]
fn prune_and_clear_really_delete_and_the_ledger_never_held_a_value() {
    let tab = Tab::with("Canary file.csv", "name,qty\nAda,1\nBen\nCanary,3\n");
    tab.rename("Canary file", "t");
    assert!(
        !String::from_utf8(tab.download(Export::Ledger))
            .unwrap()
            .contains("Canary")
    );
    let tab = Tab::with("t.csv", "name,qty\nAda,1\nBen,2\nCanary\n");
    tab.edit(drop_canary());
    assert!(tab.disk.holds("Canary"));
    tab.history(HistoryCommand::Prune);
    assert!(
        !tab.disk.holds("Canary")
            && tab.reopened().grid() == "Ada|1 / Ben|2"
            && !tab.screen().workspace.can_undo
    );
    tab.history(HistoryCommand::Clear);
    assert!(!tab.disk.holds("Ada") && tab.reopened().state().is_empty());
    assert_eq!(
        tab.ledger(),
        [
            "import committed",
            "edit committed",
            "prune committed",
            "clear committed"
        ]
    );
}

#[test]
fn a_damaged_table_is_named_and_the_rest_still_opens_and_exports() {
    let tab = Tab::with("good.csv", "a,b\nx,1\n");
    tab.import("bad.csv", TABLE);
    let (name, mut bytes) = tab
        .disk
        .contents()
        .into_iter()
        .find(|file| file.0.starts_with("objects"))
        .unwrap();
    let at = bytes
        .windows(6)
        .position(|window| window == b"Canary")
        .unwrap();
    bytes[at] = b'K';
    block_on(tab.disk.files.write(&name, 0, &bytes)).unwrap();
    let tab = tab.reopened();
    has(tab.notice(), "The table “bad” cannot be opened");
    has(
        tab.send(Command::Export(Export::Backup { history: true }))
            .download()
            .cloned()
            .unwrap()
            .notes,
        "Damaged, and left out: “bad”",
    );
    assert_eq!(
        Tab::with("w.zip", tab.download(Export::Backup { history: true })).state(),
        [("good".into(), "x|1".into())]
    );
    // The same file again mends it.
    tab.import("again.csv", TABLE);
    assert_eq!(tab.reopened().state().len(), 3);
}

#[test]
fn a_one_cell_edit_stores_one_chunk() {
    let tab = Tab::with(
        "t.csv",
        (0..100_000).fold("id,v\n".to_owned(), |text, row| {
            text + &format!("{row},value {row}\n")
        }),
    );
    let before = tab.screen().workspace.bytes;
    tab.type_at(50_000, 1, "x");
    tab.approve();
    // A tenth of the rows, so ten times the share that a million would have.
    assert!(tab.screen().workspace.bytes - before < before / 10);
}

#[test]
fn a_recipe_is_saved_from_history_and_asks_about_what_is_missing() {
    let tab = Tab::with("jan.csv", TABLE);
    tab.edit(set("qty", "[qty] * 10"));
    tab.edit(json!([{"op": "filter", "js": "row => row.qty > 10"}]));
    tab.save_recipe("Monthly");
    tab.import("feb.csv", "name,Units\nAl,1\nBo,5\n");
    let plan = tab.run_recipe("Monthly").plan().cloned().unwrap();
    assert!(
        !plan.previewed
            && matches!(plan.question, Some(Question::Column { wanted, .. }) if wanted == "qty")
    );
    tab.send(Command::Plan(PlanCommand::UseColumn(1)));
    tab.send(Command::Plan(PlanCommand::Preview));
    tab.approve();
    assert_eq!(
        tab.download(Export::Table(Default::default())),
        b"name,Units\nBo,50\n"
    );
}

#[test]
fn a_recipe_remembers_readings_for_files_that_do_not_show_theirs() {
    let tab = Tab::with("jan.csv", "day;sum\n31/01/2025;1.250,50\n");
    tab.edit(json!([
        {"op": "period", "column": "day", "unit": "month", "as": "month"},
        {"op": "calculate", "column": "half", "formula": "[sum] / 2"},
    ]));
    tab.history(HistoryCommand::SaveRecipe {
        name: "r".into(),
        commits: vec![tab.screen().workspace.history[0].commit.clone()],
    });
    for (name, text, expected) in [
        (
            "mar.csv",
            "day;sum\n01/03/2025;1.500\n",
            "01/03/2025|1.500|2025-03|750",
        ),
        (
            "us.csv",
            "day,sum\n03/31/2025,12.50\n",
            "03/31/2025|12.50|2025-03|6.25",
        ),
    ] {
        tab.import(name, text);
        tab.run_recipe("r");
        tab.approve();
        assert_eq!(tab.grid(), expected);
    }
}

#[test]
fn a_charted_pivot_is_made_again_next_month_beside_the_last_one() {
    let tab = Tab::with("jan.csv", "who,month,sum\nAda,Jan,1\nBen,Feb,2\n");
    tab.edit(json!([
        {"op": "new_table", "name": "pivot"},
        {"op": "pivot", "by": ["who"], "across": "month", "fn": "sum", "column": "sum"},
    ]));
    tab.open_table("pivot");
    tab.edit(
        json!([{"op": "chart", "type": "bar", "x": "who", "y": ["Jan", "Feb"], "title": "Sums"}]),
    );
    tab.open_table("jan");
    tab.save_recipe("r");
    let chart = tab.download(Export::File("outputs/Sums.html".into()));
    tab.import("apr.csv", "who,month,sum\nAda,Apr,7\n");
    tab.run_recipe("r");
    tab.approve();
    let state = tab.state();
    assert!(
        state.contains(&("pivot".into(), "Ada||1 / Ben|2|".into())),
        "{state:?}"
    );
    assert!(
        state
            .iter()
            .any(|(name, grid)| name == "pivot (2)" && grid == "Ada|7"),
        "{state:?}"
    );
    assert_eq!(
        state
            .iter()
            .filter(|(name, _)| name.ends_with(".html"))
            .count(),
        2,
        "{state:?}"
    );
    assert_eq!(
        tab.download(Export::File("outputs/Sums.html".into())),
        chart
    );
}

#[test]
fn a_summary_is_out_of_date_once_its_table_changes() {
    let tab = Tab::with("t.csv", TABLE);
    let changed = || {
        tab.screen()
            .workspace
            .tables
            .into_iter()
            .flat_map(|table| table.outdated)
            .collect::<Vec<_>>()
    };
    tab.edit(json!([
        set("qty", "4")[0],
        {"op": "new_table", "name": "sum"},
        {"op": "group", "values": [{"fn": "sum", "column": "qty", "as": "all"}]},
    ]));
    assert!(changed().is_empty());
    tab.open_table("t");
    tab.edit(set("qty", "5"));
    assert_eq!(changed(), [Outdated::Changed("t".into())]);
    tab.open_table("sum");
    tab.edit(set("half", "[all] / 2"));
    assert_eq!(changed(), [Outdated::Changed("t".into())]);
}
