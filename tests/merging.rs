//! Refreshing from a Google Sheet loses neither side.

use crate::editing::input;
use crate::support::tab::{Disk, Tab};
use crate::support::*;
use protocol::*;

fn imported(name: &str) -> (Tab, String) {
    let sheet = String::from_utf8(input(name)).unwrap();
    let tab = Tab::open(Disk::default());
    tab.import_sheet(&sheet);
    (tab, sheet)
}

fn clashes(screen: &Screen) -> Vec<Clash> {
    screen.merge().unwrap().clashes.clone()
}

#[test]
fn a_corrected_name_or_heading_does_not_cost_an_amount() {
    for (from, to, name) in [("Brich", "Birch", "Birch"), ("Owed", "Due", "Brich")] {
        let (tab, sheet) = imported("sheet-owed.csv");
        tab.type_at(1, 2, "250");
        tab.approve();
        assert_eq!(clashes(&tab.refresh_sheet(&sheet.replace(from, to))), []);
        tab.approve();
        has(tab.grid(), &format!("a / {name} & Co|York|250|b / Kestrel"));
    }
}

#[test]
fn their_edit_in_a_row_that_i_removed_is_a_clash_and_is_kept_unless_i_say() {
    let (tab, sheet) = imported("sheet-owed.csv");
    tab.edit_at(2, 0, EditCommand::DeleteRows);
    tab.approve();
    let clash = clashes(&tab.refresh_sheet(&sheet.replace("300", "333"))).remove(0);
    has(&clash.about, "Kestrel");
    assert_eq!(
        (&*clash.mine, &*clash.theirs),
        ("removed", "kept, with “Owed” now “333”")
    );
    has(tab.grid(), "+Kestrel|Cork|333|c");
    tab.send(Command::Resolve(Some(clash.id), Side::Mine));
    tab.approve();
    assert!(!tab.grid().contains("Kestrel"));
}

#[test]
fn a_sheet_with_no_key_shows_both_values_of_a_clash() {
    let (tab, sheet) = imported("sheet-no-id.csv");
    tab.type_at(1, 1, "225");
    tab.type_at(2, 2, "paid");
    tab.approve();
    let found = clashes(&tab.refresh_sheet(&sheet.replace("220", "230").replace("340", "345")));
    assert_eq!(
        found
            .iter()
            .map(|clash| [&*clash.mine, &*clash.theirs])
            .collect::<Vec<_>>(),
        [["“225”", "“230”"]]
    );
    tab.send(Command::Resolve(None, Side::Mine));
    tab.approve();
    assert_eq!(
        tab.grid(),
        "Acme|100|open / Acme|225|open / Birch|345|paid / Birch|460|open"
    );
}

#[test]
fn my_edit_never_moves_to_a_record_that_replaced_mine() {
    for (before, after, merged) in [
        (
            "No,Client,Sum,Paid\nI-101,Ada,500,no\nI-102,Ben,250,no\nI-103,Cy,120,no\n",
            "No,Client,Sum,Paid\nI-101,Ada,500,no\nI-103,Cy,120,no\nI-105,Zoe,250,no\n",
            "I-101|Ada|500|no / I-102|Ben|250|yes / I-103|Cy|120|no / I-105|Zoe|250|no",
        ),
        (
            "No,Client,Sum,Paid\nI-101,Ada,500,no\nI-102,Ben,250,no\nI-103,Cy,120,no\n",
            "No,Client,Sum,Paid\nI-101,Ada,500,no\nI-103,Cy,120,no\nI-105,Ben,250,no\n",
            "I-101|Ada|500|no / I-102|Ben|250|yes / I-103|Cy|120|no / I-105|Ben|250|no",
        ),
        (
            "Name,Paid\nAda,no\nBen,no\nCy,no\n",
            "Name,Paid\nAda,no\nCy,no\nZoe,no\n",
            "Ada|no / Ben|yes / Cy|no / Zoe|no",
        ),
        (
            "Name,Paid\nAda,no\nBen,no\nCy,no\n",
            "Name,Paid\nAda,no\nZoe,no\nCy,no\n",
            "Ada|no / Ben|yes / Zoe|no / Cy|no",
        ),
        (
            "Name,Team,Sum,Paid\nAda,A,1,no\nJohn Smith,A,2,no\nCy,B,3,no\n",
            "Name,Team,Sum,Paid\nAda,A,1,no\nJoan Smith,A,9,no\nCy,B,3,no\n",
            "Ada|A|1|no / John Smith|A|2|yes / Joan Smith|A|9|no / Cy|B|3|no",
        ),
        (
            "No,Client,Paid\nI-1,Ada,no\nI-2,Ben,no\nI-3,Cy,no\n",
            "No,Client,Paid\nI-1,Ada,no\nI-5,Ben,no\nI-3,Cy,no\n",
            "I-1|Ada|no / I-2|Ben|yes / I-5|Ben|no / I-3|Cy|no",
        ),
        (
            "Name,Sum,Paid\nAda,1,no\nAda,2,no\nCy,3,no\n",
            "Name,Sum,Paid\nAda,1,no\nCy,3,no\nAda,9,no\n",
            "Ada|1|no / Ada|2|yes / Cy|3|no / Ada|9|no",
        ),
    ] {
        let tab = Tab::open(Disk::default());
        tab.import_sheet(before);
        tab.type_at(
            1,
            tab.screen().grid.unwrap().columns.len() as u32 - 1,
            "yes",
        );
        tab.approve();
        assert_eq!(clashes(&tab.refresh_sheet(after)).len(), 1, "{after}");
        tab.approve();
        assert_eq!(tab.grid(), merged);
    }
}

#[test]
fn their_new_row_is_read_the_sheets_way_after_i_have_reformatted() {
    let sheet = "Id,Due,Sum\nA,25/04/2026,10.50\nB,03/04/2026,2.25\n";
    let tab = Tab::open(Disk::default());
    tab.import_sheet(sheet);
    tab.edit(serde_json::json!([
        {"op": "format_dates", "columns": ["Due"], "format": "mm/dd/yyyy"},
        {"op": "format_numbers", "columns": ["Sum"], "decimal_comma": true},
    ]));
    tab.refresh_sheet(&format!("{sheet}C,05/06/2026,1.500\n"));
    has(tab.grid(), "+C|06/05/2026|1,5");
}
