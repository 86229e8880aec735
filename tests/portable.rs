use crate::history::{TABLE, drop_canary, set};
use crate::support::tab::{Disk, Tab};
use crate::support::*;
use protocol::*;

/// A workspace that uses each stored format.
fn worked() -> Tab {
    let tab = Tab::with("book.xlsx", case("zero_padded_format.xlsx"));
    tab.import("notes.md", "# Notes\n");
    tab.import("t.csv", format!("Stock\n{TABLE}Total,6\n"));
    tab.edit(set("qty", "[qty] * 10"));
    tab.edit(drop_canary());
    tab.save_recipe("Monthly");
    tab
}

fn verify(bytes: &[u8]) -> (u8, String) {
    let (status, output, errors) = command(&["verify", &Folder::new().put("w.zip", bytes)], "");
    (status, output + &errors)
}

pub fn check_whole(tab: &Tab) {
    assert_eq!(tab.state(), worked().state());
    tab.open_table("t");
    assert_eq!(
        tab.download(Export::Table(Default::default())),
        b"Stock\nname,qty\nAda,10\nBen,20\nTotal,30\n"
    );
    tab.turn(Command::Undo);
    tab.turn(Command::Undo);
    assert_eq!(tab.grid(), "Ada|10 / Ben|20 / Canary|30");
}

#[test]
fn a_backup_is_readable_text_and_restores_with_its_undo() {
    let zip = worked().download(Export::Backup { history: true });
    assert_eq!(
        (part(&zip, "work/t.csv"), part(&zip, "inputs/t.csv")),
        ("name,qty\nAda,10\nBen,20\n".into(), TABLE.into())
    );
    assert!(
        unzip(&zip)
            .iter()
            .all(|part| str::from_utf8(&part.1).is_ok())
    );
    check_whole(&Tab::with("w.zip", &zip));
}

fn other_workspace() -> Tab {
    let other = Tab::with("t.csv", "name,qty\nAda,7\n");
    other.import("mine.csv", "a,b\ny,2\n");
    other
}

#[test]
fn a_restore_over_a_workspace_shows_its_cells_and_brings_its_history_and_ledger() {
    let zip = worked().download(Export::Backup { history: true });
    let other = other_workspace();
    let before = other.state();
    let screen = other.attach("w.zip", &zip);
    assert!(screen.restore().unwrap().made_at.is_some());
    let review = screen.review().unwrap();
    has(&review.sentence, "“mine”");
    other.view(ViewCommand::Tab(
        review.tabs.iter().find(|tab| tab.1 == "t").unwrap().0,
    ));
    assert_eq!(other.grid(), "Ada|7>10 / +Ben|20");
    other.approve();
    let restore = other.screen().workspace.history[0].commit.clone();
    assert_eq!(
        other
            .ledger()
            .iter()
            .filter(|entry| *entry == "edit committed")
            .count(),
        2
    );
    check_whole(&Tab::open(other.disk.copy()));
    other.history(HistoryCommand::UndoAlone(restore));
    assert_eq!(other.state(), before);
}

#[test]
fn a_restore_can_go_beside_what_is_there() {
    let other = other_workspace();
    let before = other.state();
    other.attach("w.zip", worked().download(Export::Backup { history: true }));
    other.send(Command::Restore(RestoreMode::Beside));
    other.approve();
    let state = other.state();
    assert!(before.iter().all(|table| state.contains(table)));
    assert!(
        worked()
            .state()
            .iter()
            .all(|(_, content)| state.iter().any(|own| own.1 == *content))
    );
    other.turn(Command::Undo);
    assert_eq!(other.state(), before);
}

#[test]
fn a_backup_that_was_unzipped_and_zipped_again_restores() {
    for name in ["two-tables-backup.zip", "rezipped-folder.zip"] {
        let tab = other_workspace();
        assert!(
            tab.attach(name, crate::editing::input(name))
                .restore()
                .is_some()
        );
        tab.approve();
        let restored = tab.state();
        tab.turn(Command::Undo);
        assert!(tab.state().iter().all(|table| table.0 != "mine"));
        tab.turn(Command::Redo);
        assert_eq!(tab.state(), restored);
    }
}

#[test]
fn the_present_state_alone_holds_nothing_that_was_deleted() {
    let zip = worked().download(Export::Backup { history: false });
    assert!(
        unzip(&zip)
            .iter()
            .all(|part| !String::from_utf8_lossy(&part.1).contains("Canary"))
    );
    assert_eq!(Tab::with("w.zip", zip).state(), worked().state());
}

#[test]
fn verify_and_restore_name_the_first_thing_that_was_altered() {
    let zip = worked().download(Export::Backup { history: true });
    has(verify(&zip), "Intact: ");
    let hatched = std::fs::read(path("tests/fixtures/simple.zip")).unwrap();
    for (bytes, cause) in [
        (
            altered(&zip, "work/t.csv", |text| text.replace("20", "21")),
            "“work/t.csv” has been altered",
        ),
        (
            altered(&zip, "history/", |text| text.replace("Ada", "Eve")),
            "“history/objects-0001.jsonl” has been altered",
        ),
        (
            altered(&zip, "ledger/", |text| {
                text.replacen("\"approved\"", "\"rejected\"", 1)
            }),
            "Ledger entry 2 has been altered",
        ),
        (
            altered(&zip, "ledger/", |text| {
                text.lines()
                    .take(5)
                    .map(|line| format!("{line}\n"))
                    .collect()
            }),
            "Ledger entry 6",
        ),
        (
            altered(&zip, "manifest", |text| {
                text.replace("\"version\": 5", "\"version\": 6")
            }),
            "needs a newer Countersign",
        ),
        (
            zip_of(&[unzip(&zip), vec![("work/extra.exe".into(), vec![0])]].concat()),
            "is not in the manifest",
        ),
        (zip_of(&unzip(&zip)[1..]), "is missing"),
        (
            altered(&hatched, "inputs/", |text| text.replacen('a', "b", 1)),
            "has been altered",
        ),
    ] {
        let (status, message) = verify(&bytes);
        assert_eq!((status, message.lines().count()), (1, 1));
        has(message, cause);
        let screen = Tab::open(Disk::default()).attach("w.zip", bytes);
        assert!(screen.approval().is_none() && screen.notice.unwrap().text.contains(cause));
    }
}

#[test]
fn wasmhatch_workspaces_restore_and_their_scripts_run() {
    let zip = std::fs::read(path("tests/fixtures/with-script.zip")).unwrap();
    has(verify(&zip), "a WasmHatch workspace of 6 files");
    let tab = Tab::with("old.zip", &zip);
    assert_eq!(
        tab.screen()
            .workspace
            .tables
            .iter()
            .map(|table| &*table.name)
            .collect::<Vec<_>>(),
        ["contacts", "contacts as imported"]
    );
    tab.history(HistoryCommand::DeleteFile("outputs/overdrawn.csv".into()));
    tab.send(Command::Open(Place::Script {
        manifest: Some("workflows/artifact-overdrawn.json".into()),
        run: true,
    }));
    tab.approve();
    assert_eq!(
        tab.download(Export::File("outputs/overdrawn.csv".into())),
        part(
            &zip,
            "wasmhatch-operator-workspace/files/outputs/overdrawn.csv"
        )
        .as_bytes()
    );
}
