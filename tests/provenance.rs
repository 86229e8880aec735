//! Taking back one change, saving recipes and marking what is out of date all follow from what made
//! each table.

use crate::editing::{input, opened};
use crate::history::set;
use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;
use serde_json::{Value, json};

fn latest(tab: &Tab) -> String {
    tab.screen().workspace.history[0].commit.clone()
}

fn summary(name: &str, by: &[&str], column: &str) -> Value {
    json!([
        {"op": "new_table", "name": name},
        {"op": "group", "by": by, "values": [{"fn": "sum", "column": column, "as": "Sum"}]},
    ])
}

fn outdated(tab: &Tab) -> Vec<String> {
    let tables = tab.screen().workspace.tables.into_iter();
    tables
        .filter(|table| !table.outdated.is_empty())
        .map(|table| table.name)
        .collect()
}

#[test]
fn changes_are_undone_one_after_another_across_a_rename() {
    let tab = opened("amounts.csv");
    let commits = [
        ("Name", "UPPER([Name])"),
        ("Amount", "[Amount] * 2"),
        ("Status", "UPPER([Status])"),
    ]
    .map(|step| {
        tab.edit(set(step.0, step.1));
        latest(&tab)
    });
    tab.rename("amounts", "owed");
    tab.history(HistoryCommand::UndoAlone(commits[1].clone()));
    tab.history(HistoryCommand::UndoAlone(commits[0].clone()));
    assert_eq!(
        tab.state(),
        [(
            "owed".into(),
            "1|Ada|10|OPEN / 2|Ben|20|OPEN / 3|Cy|30|PAID / 4|Di|40|OPEN".into()
        )]
    );
    has(
        tab.send(Command::History(HistoryCommand::UndoAlone(
            commits[0].clone(),
        )))
        .notice,
        "undone already",
    );
}

#[test]
fn a_recipe_has_every_step_that_stands_and_none_that_was_taken_back() {
    let tab = opened("amounts.csv");
    tab.edit(set("Name", "UPPER([Name])"));
    let taken_back = latest(&tab);
    for _ in 0..35 {
        tab.edit(set("Amount", "[Amount] + 1"));
    }
    tab.history(HistoryCommand::UndoAlone(taken_back));
    tab.edit(set("Status", "1"));
    tab.turn(Command::Undo);
    let tab = tab.reopened();
    assert_eq!(tab.save_recipe("r").len(), 35);
    tab.import("next.csv", "Id,Name,Amount,Status\n1,Ed,0,open\n");
    tab.run_recipe("r");
    assert_eq!(tab.grid(), "1|Ed|0>35|open");
}

#[test]
fn out_of_date_reaches_any_depth_and_survives_renames() {
    let tab = opened("amounts.csv");
    tab.edit(summary("by status", &["Status"], "Amount"));
    tab.open_table("by status");
    tab.edit(summary("grand", &[], "Sum"));
    tab.rename("amounts", "owed");
    assert_eq!(outdated(&tab), [""; 0]);
    tab.open_table("owed");
    tab.edit(set("Amount", "1"));
    assert_eq!(outdated(&tab), ["by status", "grand"]);
    tab.rename("owed", "third name");
    tab.rename("by status", "fourth name");
    assert_eq!(outdated(&tab.reopened()), ["fourth name", "grand"]);
    for _ in 0..3 {
        tab.turn(Command::Undo);
    }
    assert_eq!(outdated(&tab), [""; 0]);
}

#[test]
fn download_while_looking_back_gives_the_table_on_screen() {
    let tab = opened("mine.csv");
    tab.edit(set("Cost", "1"));
    let shown = latest(&tab);
    tab.edit(set("Cost", "2"));
    tab.import("amounts.csv", input("amounts.csv"));
    tab.send(Command::History(HistoryCommand::Show(shown)));
    assert_eq!(tab.text(), "Item,Cost\nDesk,1\nLamp,1\nChair,1\n");
}

#[test]
fn next_months_summary_goes_beside_this_months() {
    let tab = opened("sales-jan.csv");
    tab.edit(summary("sales-jan summary", &["Region"], "Qty"));
    tab.open_table("sales-jan");
    tab.save_recipe("r");
    let january = tab.state();
    tab.import("sales-feb.csv", input("sales-feb.csv"));
    for _ in 0..2 {
        tab.open_table("sales-feb");
        tab.edit(set("Qty", "[Qty] + 1"));
        tab.run_recipe("r");
        tab.approve();
    }
    let state = tab.state();
    assert!(january.iter().all(|table| state.contains(table)));
    let names: Vec<_> = tab
        .screen()
        .workspace
        .tables
        .into_iter()
        .map(|table| table.name)
        .collect();
    assert_eq!(
        names,
        [
            "sales-feb",
            "sales-feb summary",
            "sales-jan",
            "sales-jan summary"
        ]
    );
}

#[test]
fn a_recipe_reads_its_other_table_as_it_did_before() {
    let tab = Tab::with("rates.csv", "name;rate\nAda;1.250,50\n");
    tab.import("jan.csv", "name,qty\nAda,2\n");
    tab.edit(json!([
        {"op": "lookup", "table": "rates", "on": [{"column": "name"}], "take": ["rate"]},
        set("sum", "[qty] * [rate]")[0],
    ]));
    tab.save_recipe("r");
    tab.import("new rates.csv", "name,rate\nAda,1.500\n");
    tab.import("feb.csv", "name,qty\nAda,3\n");
    tab.run_recipe("r");
    tab.plan(PlanCommand::UseTable(tab.id("new rates")));
    has(tab.grid(), "Ada|3|1500|4500");
}

#[test]
fn a_recipe_runs_although_a_rename_that_its_steps_saw_was_taken_back() {
    let tab = opened("mine.csv");
    tab.edit(json!([{"op": "rename", "column": "Cost", "to": "Price"}]));
    let rename = latest(&tab);
    tab.edit(set("Twice", "[Price] * 2"));
    tab.history(HistoryCommand::UndoAlone(rename));
    tab.save_recipe("r");
    tab.import("next.csv", "Item,Cost\nRug,4\n");
    tab.run_recipe("r");
    tab.approve();
    assert_eq!(tab.text(), "Item,Cost,Twice\nRug,4,8\n");
}

#[test]
fn a_summary_that_was_deleted_or_made_again_goes_into_a_recipe_once() {
    let tab = opened("amounts.csv");
    for by in ["Name", "Id", "Status"] {
        tab.open_table("amounts");
        tab.edit(summary("Totals", &[by], "Amount"));
        if by == "Name" {
            tab.history(HistoryCommand::DeleteTable(tab.id("Totals")));
        }
    }
    let listed = tab.save_recipe("r");
    assert_eq!(
        listed
            .iter()
            .map(|change| change.concerns_current)
            .collect::<Vec<_>>(),
        [false, false, true]
    );
    let commits = listed.into_iter().map(|change| change.commit).collect();
    tab.history(HistoryCommand::SaveRecipe {
        name: "all".into(),
        commits,
    });
    tab.import("next.csv", input("amounts.csv"));
    assert_eq!(tab.run_recipe("r").review().unwrap().tabs.len(), 1);
    assert_eq!(tab.run_recipe("all").review().unwrap().tabs.len(), 3);
}
