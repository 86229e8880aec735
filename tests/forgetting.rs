//! What is removed and then forgotten is gone.

use crate::support::marked::{Marked, columns};
use crate::support::tab::{Disk, Fault, Tab};
use crate::support::*;
use protocol::*;
use serde_json::json;

const NOTED: &str = "Name,SSN,Salary\nAda,111-9001,51001\nBen,111-9002,52002,,check with HR\n\nCy,111-9003,53003\nDi,111-9004,54004\nTotal,,210010\n";

fn backup_text(tab: &Tab, history: bool) -> String {
    let parts = unzip(&tab.download(Export::Backup { history }));
    parts
        .iter()
        .map(|(name, bytes)| format!("{name}{}", String::from_utf8_lossy(bytes)))
        .collect()
}

fn stored_text(disk: &Disk) -> String {
    disk.contents()
        .iter()
        .map(|(_, bytes)| String::from_utf8_lossy(bytes))
        .collect()
}

/// Every table with all that lies around it, and every file.
fn downloads(tab: &Tab) -> Vec<String> {
    let workspace = tab.screen().workspace;
    let mut texts = Vec::new();
    for table in workspace.tables {
        tab.open_table(&table.name);
        texts.extend([table.name, columns(tab).join("|"), tab.text()]);
    }
    for file in workspace.files {
        texts.push(String::from_utf8(tab.download(Export::File(file.path.clone()))).unwrap());
        texts.push(file.path);
    }
    texts
}

fn remove(column: &str) -> serde_json::Value {
    json!([{"op": "remove_columns", "columns": [column]}])
}

#[test]
fn no_removed_marker_is_in_the_store_or_a_backup_after_forgetting() {
    let mut removed_in_all = 0;
    for seed in 0..120 {
        let mut marked = Marked::new(seed);
        let tab = marked.tab();
        for round in 0..6 {
            let step = match (round, marked.below(2)) {
                (0 | 5, 0) => remove(&marked.pick(&columns(&tab))),
                (0 | 5, _) => json!([{"op": "filter", "js": "row => Math.random() < 0.7"}]),
                _ => json!([marked.step(&tab)]),
            };
            match tab.preview(step).approval() {
                Some(_) => tab.approve(),
                None => _ = tab.send(Command::Discard),
            }
        }
        let before = downloads(&tab);
        let kept = marked.found_in(&before.concat());
        let is_gone = |text: String| {
            marked
                .found_in(&text)
                .iter()
                .all(|marker| kept.contains(marker))
        };
        assert!(is_gone(backup_text(&tab, false)), "seed {seed}");
        if seed % 3 == 0 {
            tab.disk.quota.set(Some(tab.disk.bytes()));
        }
        tab.history(HistoryCommand::Prune);
        tab.disk.quota.set(None);
        assert!(
            is_gone(stored_text(&tab.disk)) && is_gone(backup_text(&tab, true)),
            "seed {seed}"
        );
        assert_eq!(downloads(&tab.reopened()), before, "seed {seed}");
        removed_in_all += marked.markers.len() - kept.len();
    }
    assert!(removed_in_all > 1_000);
}

#[test]
fn a_removed_column_takes_its_name_its_reading_and_its_total() {
    let tab = Tab::open(Disk::default());
    let item = tab.attach("t.csv", NOTED).grid.unwrap().id;
    let options = serde_json::from_value(json!({"readings": {"SSN": "text"}})).unwrap();
    tab.send(Command::Import(ImportCommand::Read(
        item,
        Box::new(options),
    )));
    tab.approve();
    tab.edit(json!([{"op": "keep_columns", "columns": ["Name"]}]));
    tab.history(HistoryCommand::Prune);
    let all = stored_text(&tab.disk) + &backup_text(&tab, true);
    for gone in ["SSN", "111-900", "Salary"] {
        assert!(!all.contains(gone), "{gone}");
    }
    assert!(!all.contains("\"210010") && all.contains("check with HR"));
}

#[test]
fn a_side_note_stays_with_its_row() {
    let tab = Tab::with("t.csv", NOTED);
    let without = |name: &str| json!([{"op": "remove_rows", "where": [{"column": "Name", "test": "equals", "value": name}]}]);
    tab.edit(without("Ada"));
    tab.edit(json!([{"op": "sort", "by": [{"column": "Name", "descending": true}]}]));
    tab.history(HistoryCommand::Prune);
    assert_eq!(
        tab.text(),
        "Name,SSN,Salary\nDi,111-9004,54004\nCy,111-9003,53003\nBen,111-9002,52002,,check with HR\nTotal,,159009\n"
    );
    tab.edit(without("Ben"));
    has(
        tab.send(Command::Export(Export::Table(Default::default())))
            .activity,
        "Notes beside a removed row go with it",
    );
    tab.history(HistoryCommand::Prune);
    assert!(!tab.disk.holds("check with HR"));
}

#[test]
fn a_second_tab_lets_go_of_what_is_forgotten() {
    let looks: [fn(&Tab); 5] = [
        |tab| {
            _ = tab.send(Command::History(HistoryCommand::Show(
                tab.screen().workspace.history[0].commit.clone(),
            )))
        },
        |tab| _ = tab.send(Command::Export(Export::Backup { history: true })),
        |tab| _ = tab.preview(json!([{"op": "change_case", "columns": ["Name"], "to": "upper"}])),
        |tab| _ = tab.preview(remove("SSN")),
        |tab| _ = tab.send(Command::Open(Place::Sent)),
    ];
    for (index, look) in looks.into_iter().enumerate() {
        let tab = Tab::with("t.csv", NOTED);
        let other = tab.reopened();
        look(&other);
        tab.edit(remove("SSN"));
        tab.history(HistoryCommand::Prune);
        let screen = other.send(Command::Refresh);
        assert!(
            !format!("{screen:?}{}", other.grid()).contains("111-900"),
            "{index}"
        );
        assert!(screen.download().is_none() && screen.page.is_none());
        // Its own unapproved work goes on, on the table as it is now.
        assert_eq!(other.grid().contains("ADA|51001"), index == 2);
        other.send(Command::Undo);
        assert!(!other.grid().contains("111-900"));
    }
}

#[test]
fn forgetting_keeps_a_restored_ledger() {
    let first = Tab::with("t.csv", NOTED);
    first.edit(remove("SSN"));
    let tab = Tab::with("w.zip", first.download(Export::Backup { history: true }));
    tab.history(HistoryCommand::Prune);
    tab.history(HistoryCommand::Prune);
    assert!(tab.ledger().contains(&"edit committed".to_owned()));
}

/// Several times the reserve, with a column removed.
fn large_disk() -> Disk {
    let line = |row| format!("{row} {},secret {row} {}\n", "k".repeat(90), "s".repeat(30));
    let tab = Tab::with(
        "t.csv",
        "Name,Note\n".to_owned() + &(0..30_000).map(line).collect::<String>(),
    );
    tab.edit(remove("Note"));
    tab.disk.clone()
}

#[test]
fn forgetting_works_on_a_full_disk_and_frees_room() {
    let tab = Tab::open(large_disk());
    let before = tab.text();
    let other = tab.reopened();
    let full = tab.disk.bytes();
    tab.disk.quota.set(Some(full));
    tab.history(HistoryCommand::Prune);
    assert!(!tab.disk.holds("secret") && tab.disk.bytes() < full - 500_000);
    other.send(Command::Refresh);
    assert!(other.text() == before && tab.reopened().text() == before);
}

#[test]
fn with_no_room_to_rewrite_a_table_the_advice_leads_somewhere() {
    let tab = Tab::open(large_disk());
    tab.history(HistoryCommand::Prune);
    tab.edit(json!([{"op": "remove_rows", "where": [{"column": "Name", "test": "contains", "value": "777 "}]}]));
    let before = tab.text();
    tab.disk.quota.set(Some(tab.disk.bytes() + 100_000));
    tab.send(Command::History(HistoryCommand::Prune));
    has(
        tab.try_approve().notice,
        "download a backup without history",
    );
    let backup = tab.download(Export::Backup { history: false });
    tab.history(HistoryCommand::Clear);
    tab.import("w.zip", backup);
    assert!(tab.text() == before && !tab.disk.holds("1777 k"));
}

#[test]
fn a_fault_while_erasing_in_place_loses_nothing() {
    let original = Tab::with("t.csv", NOTED);
    original.import("u.csv", NOTED.replace("111", "222"));
    original.open_table("t");
    original.edit(remove("SSN"));
    let before = original.state();
    let mut finished = 0;
    for fault in [Fault::Crash, Fault::Error, Fault::Garble] {
        for operation in 0.. {
            let tab = Tab::open(original.disk.copy());
            tab.send(Command::History(HistoryCommand::Prune));
            // There is room for the ledger's lines, but not for a second copy.
            tab.disk.quota.set(Some(tab.disk.bytes() + 3_000));
            let at = tab.disk.operations.get() + operation;
            tab.disk.fault.set(Some((at, fault)));
            let is_done = !tab.try_approve().notice.unwrap().is_error;
            let later = tab.reopened();
            assert_eq!(later.state(), before, "{fault:?} at {operation}");
            assert!(
                !is_done || !later.disk.holds("111-900"),
                "{fault:?} at {operation}"
            );
            if tab.disk.operations.get() <= at {
                assert!(
                    is_done
                        && !tab
                            .disk
                            .contents()
                            .iter()
                            .any(|(name, _)| name == "objects-1")
                );
                finished += 1;
                break;
            }
        }
    }
    assert_eq!(finished, 3);
}

#[test]
fn repeated_text_counts_against_the_limit_before_approval() {
    let tab = Tab::with("notes.csv", format!("Key,Note\na,{}\n", "x".repeat(25_000)));
    tab.import("t.csv", "Key,Qty\n".to_owned() + &"a,1\n".repeat(50_000));
    let screen = tab.preview(
        json!([{"op": "lookup", "table": "notes", "on": [{"column": "Key"}], "take": ["Note"]}]),
    );
    has(
        &screen.plan().unwrap().error,
        "1,000,000,000 bytes of text in a table, counting each cell, and this reaches 1,250,100,000",
    );
    assert!(screen.approval().is_none());
}

#[test]
fn a_heading_above_the_header_goes_with_its_columns() {
    let tab = Tab::with(
        "t.csv",
        ",Alice Zorn,,Bob Quill,\nMonth,Hours,Pay,Days,Fee\nJan,1,2,3,4\nFeb,5,6,7,8\n",
    );
    tab.edit(json!([{"op": "reorder", "columns": ["Pay"], "after": "Fee"}]));
    has(
        tab.text(),
        ",Alice Zorn,Bob Quill,,Alice Zorn\nMonth,Hours,Days,Fee,Pay",
    );
    tab.turn(Command::Undo);
    tab.edit(remove("Hours"));
    has(tab.text(), ",Alice Zorn,Bob Quill,\nMonth,Pay,Days,Fee");
    tab.edit(remove("Pay"));
    tab.history(HistoryCommand::Prune);
    has(tab.text(), ",Bob Quill,\nMonth,Days,Fee");
    assert!(!tab.disk.holds("Alice"));
}

#[test]
fn a_total_with_a_currency_sign_is_added_up_again_and_other_figures_are_pointed_out() {
    let tab = Tab::with(
        "t.csv",
        "Name,Salary,Bonus\nAda,51234,1\nBen,62345,2\nCy,40111,3\n\nTotal,\"£153,690.00\",99999\n",
    );
    tab.edit(json!([{"op": "top", "count": 2}]));
    has(
        tab.send(Command::History(HistoryCommand::Prune)).review(),
        "stay as they came: “99999”",
    );
    tab.approve();
    has(tab.text(), "Total,\"£113,579.00\"");
    assert!(!tab.disk.holds("153,690"));
}

#[test]
fn particulars_above_the_header_are_not_headings() {
    for above in ["Branch:,Leeds,,Period:,January", "Opening balance,999"] {
        let tab = Tab::with(
            "t.csv",
            format!("{above}\nRef,Name,Day,Net,VAT,Fee,Tax\na,b,c,1,2,3,4\nd,e,f,5,6,7,8\n"),
        );
        tab.edit(json!([{"op": "keep_columns", "columns": ["VAT", "Name", "Day", "Net", "Fee"]}]));
        assert!(tab.text().starts_with(above), "{}", tab.text());
    }
}
