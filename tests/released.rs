//! What each released format version stored opens whole.
//!
//! The fixtures were written by the version that they name, and are never regenerated. A new
//! version gets new ones.

use crate::history::TABLE;
use crate::portable::check_whole;
use crate::support::chat::Chat;
use crate::support::tab::{Disk, Tab};
use crate::support::workbooks::{figures, formula_at, workbook};
use crate::support::*;
use futures::executor::block_on;
use ledger::Store;
use protocol::*;
use serde_json::json;

const VERSIONS: [&str; 4] = ["v1", "v2", "v3", "v4"];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(path("tests/fixtures").join(name)).unwrap()
}

fn store(name: &str) -> Disk {
    let disk = Disk::default();
    for (name, bytes) in unzip(&fixture(name)) {
        block_on(disk.files.write(&name, 0, &bytes)).unwrap();
    }
    disk
}

/// The same month's work, from each version's store and from its backup.
fn month_ends() -> impl Iterator<Item = Tab> {
    VERSIONS.into_iter().flat_map(|version| {
        let stored = Tab::open(store(&format!("month-end-store-{version}.zip")));
        [
            stored,
            Tab::with("w.zip", fixture(&format!("month-end-backup-{version}.zip"))),
        ]
    })
}

fn grid_of(tab: &Tab, name: &str) -> String {
    tab.open_table(name);
    tab.grid()
}

#[test]
fn version_1_of_each_stored_format_opens_whole() {
    check_whole(&Tab::with("w.zip", fixture("workspace-v1.zip")));
    check_whole(&Tab::open(store("store-v1.zip")));
    let recipe = steps::Plan::parse(str::from_utf8(&fixture("recipe-v1.json")).unwrap()).unwrap();
    assert_eq!(
        flat(&run(&csv(TABLE), json!(recipe.steps))),
        "name|qty / Ada|10 / Ben|20"
    );
}

#[test]
fn tables_and_what_is_out_of_date_come_back() {
    for tab in month_ends() {
        assert_eq!(
            grid_of(&tab, "jan"),
            "Adele|NORTH|11|1.50 / Ben|SOUTH|3|2.00 / Cy|NORTH|31|1250.00 / Di|||"
        );
        assert_eq!(grid_of(&tab, "jan summary"), "NORTH|40 / SOUTH|2 / |");
        assert_eq!(grid_of(&tab, "prices"), "Ada|1,50 / Ben|2,00 / Cy|1.250,00");
        let workspace = tab.screen().workspace;
        let tables: Vec<_> = workspace
            .tables
            .iter()
            .map(|table| table.outdated.len())
            .collect();
        let files: Vec<_> = workspace
            .files
            .iter()
            .map(|file| file.outdated.len())
            .collect();
        assert_eq!((tables, files), (vec![0, 1, 0], vec![1, 0]));
        assert_eq!(
            tab.ledger()
                .iter()
                .filter(|entry| *entry == "edit committed")
                .count(),
            6
        );
    }
}

#[test]
fn undo_and_redo_go_through_the_whole_history() {
    for tab in month_ends() {
        let at_start = tab.state();
        for _ in 0..7 {
            tab.turn(Command::Undo);
        }
        assert_eq!(
            grid_of(&tab, "jan"),
            "Ada|North|1 / Ben|South|2 / Cy|North|3"
        );
        for _ in 0..7 {
            tab.turn(Command::Redo);
        }
        assert_eq!(tab.reopened().state(), at_start);
    }
    for version in VERSIONS {
        let tab = Tab::open(store(&format!("month-end-store-{version}.zip")));
        tab.turn(Command::Redo);
        assert_eq!(grid_of(&tab, "prices"), "Ada|1,50");
    }
}

#[test]
fn an_early_change_is_undone_alone_under_stored_edits_and_marks() {
    for tab in month_ends() {
        let history = tab.screen().workspace.history;
        let tidying = history
            .iter()
            .find(|entry| entry.title.starts_with("Tidies"))
            .unwrap();
        tab.history(HistoryCommand::UndoAlone(tidying.commit.clone()));
        assert_eq!(
            grid_of(&tab, "jan"),
            "Adele|North|11|1.50 / Ben|South|3|2.00 / Cy|North|31|1250.00 / Di|||"
        );
    }
}

#[test]
fn the_stored_recipe_runs_on_the_next_month() {
    let february = "name,region,qty\nBen,East,4\n";
    for tab in month_ends() {
        tab.import("feb.csv", february);
        tab.run_recipe("monthly");
        tab.plan(PlanCommand::UseTable(tab.id("prices")));
        tab.approve();
        assert_eq!(grid_of(&tab, "feb summary"), "EAST|40");
        assert_eq!(grid_of(&tab, "jan summary"), "NORTH|40 / SOUTH|2 / |");
    }
    for version in VERSIONS {
        let recipe = fixture(&format!("month-end-recipe-{version}.json"));
        let recipe = steps::Plan::parse(str::from_utf8(&recipe).unwrap()).unwrap();
        assert_eq!((recipe.steps.len(), recipe.tables.len()), (6, 1));
    }
}

#[test]
fn a_newer_recipe_is_refused() {
    has(
        steps::Plan::parse(r#"{"version": 5, "steps": []}"#)
            .unwrap_err()
            .to_string(),
        "version",
    );
}

#[test]
fn a_step_that_version_1_took_back_stays_out_of_a_recipe() {
    let tab = Tab::with("w.zip", fixture("taken-back-v1.zip"));
    let listed = tab.save_recipe("r");
    assert_eq!(
        listed
            .iter()
            .map(|change| &*change.title)
            .collect::<Vec<_>>(),
        ["Tidies 2 cells in “name”."]
    );
}

#[test]
fn a_first_record_that_version_1_took_for_names_is_hidden() {
    let chat = Chat {
        tab: Tab::with("w.zip", fixture("no-header-v1.zip")),
        ..Chat::new("chat", AskMode::default())
    };
    assert_eq!(
        chat.compose("go").doubtful_names[0].names,
        ["Ivo Marsh", "Chiropodist", "unpriced"]
    );
    for tab in month_ends() {
        let names = Chat {
            tab,
            settings: chat.settings.clone(),
        }
        .compose("go")
        .doubtful_names;
        assert_eq!(names, []);
    }
}

#[test]
fn stored_roles_come_back() {
    let sum = |column: &str| json!([{"op": "group", "values": [{"fn": "sum", "column": column}]}]);
    for name in ["reports-v1.zip", "reports-v4.zip"] {
        let tab = Tab::with("w.zip", fixture(name));
        tab.open_table("pay");
        tab.edit(sum("Pay"));
        assert_eq!(tab.grid(), "420.85");
    }
    let tab = Tab::with("w.zip", fixture("reports-v4.zip"));
    tab.open_table("pay");
    tab.type_at(0, 1, "101.25");
    tab.approve();
    has(tab.text(), "Net profit,181.65");
    tab.open_table("bank");
    has(tab.preview(sum("Amount")), "may be a balance");
    has(tab.plan(PlanCommand::Answer(0)), "by 1.00");
}

#[test]
fn a_stored_workbook_and_its_new_formulas_come_back() {
    let restored = Tab::with("w.zip", fixture("pricing-backup-v5.zip"));
    for tab in [Tab::open(store("pricing-store-v5.zip")), restored] {
        tab.open_table("pricing - Rates");
        let screen = tab.type_at(0, 1, "45%");
        has(figures(&screen), "Revenue total: £843,227.10 → £890,596.14");
        has(figures(&screen), "10 cells in “VAT”");
        tab.approve();
        let history = tab.screen().workspace.history;
        let adding = history
            .iter()
            .find(|own| own.title.starts_with("Adds “VAT”"));
        tab.history(HistoryCommand::UndoAlone(adding.unwrap().commit.clone()));
        has(grid_of(&tab, "pricing - Pricing"), "254.58|£363.68 /");
    }
    let recipe = fixture("pricing-recipe-v4.json");
    let recipe = steps::Plan::parse(str::from_utf8(&recipe).unwrap()).unwrap();
    assert_eq!(recipe.steps.len(), 1);
}

#[test]
fn an_earlier_table_gains_its_workbook_when_that_is_attached_again() {
    let tab = Tab::with("w.zip", fixture("pricing-backup-v4.zip"));
    tab.open_table("pricing - Summary");
    assert!(tab.screen().grid.unwrap().columns[1].out_of_date);
    tab.import("pricing.xlsx", workbook("pricing"));
    assert_eq!(tab.screen().workspace.tables.len(), 3);
    tab.open_table("pricing - Rates");
    let screen = tab.type_at(0, 1, "30%");
    assert_eq!(
        figures(&screen)[0],
        "Revenue total: £898,633.60 → £851,264.56"
    );
    tab.send(Command::Undo);
    assert_eq!(
        formula_at(&tab.saved_workbook(), "Summary!B5"),
        "SUM(B2:B4) = 898633.6"
    );
}
