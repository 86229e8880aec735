use crate::support::tab::Tab;
use crate::support::*;
use proptest::prelude::*;
use protocol::*;
use serde_json::json;
use table::change::Change;
use table::veto::Veto;

const PEOPLE: &str = "id,email,amount\n1, A@x.io,10\n2,b@x.io,20\n3,B@X.IO,30\n4,d@x.io,40\n";

#[test]
fn a_review_leads_with_a_sentence_and_the_riskiest_groups() {
    let tab = Tab::with("people.csv", PEOPLE);
    let review = tab
        .preview(json!([
            {"op": "trim"},
            {"op": "change_case", "columns": ["email"], "to": "lower"},
            {"op": "dedupe", "columns": ["email"]},
            {"op": "calculate", "column": "Total", "formula": "[amount] * 2"},
        ]))
        .review()
        .cloned()
        .unwrap();
    assert_eq!(
        review.sentence,
        "Tidies 1 cell in “email”, removes 1 row, adds “Total”."
    );
    let groups: Vec<_> = review.groups.iter().map(|group| &*group.words).collect();
    assert_eq!(
        groups,
        [
            "1 row removed",
            "Column “Total” added, with 3 values",
            "2 cells in “email” changed in letter case",
            "1 cell in “email” changed in spaces only"
        ]
    );
    has(&review.alerts, "The total of “amount” goes from 100 to 70.");
    tab.send(Command::View(ViewCommand::Focus(review.groups[0].focus)));
    assert_eq!(tab.grid(), "-3|B@X.IO|30| / =2|b@x.io|20|40");
    let report = String::from_utf8(tab.download(Export::ChangeReport)).unwrap();
    has(
        &report,
        "people,1,1,1 ·  A@x.io,email,changed in letter case, A@x.io,a@x.io",
    );
    has(
        &report,
        "people,3,,3 · B@X.IO,,row removed,3 | B@X.IO | 30,",
    );
}

#[test]
fn unticking_makes_a_new_proposal_and_later_steps_are_worked_out_again() {
    let tab = Tab::with("people.csv", PEOPLE);
    let first = tab.preview(json!([
        {"op": "calculate", "column": "amount", "formula": "[amount] * 2"},
        {"op": "keep_rows", "where": [{"column": "amount", "test": "at_least", "value": 40}]},
    ]));
    assert_eq!(
        tab.grid(),
        "-1| A@x.io|10 / 2|b@x.io|20>40 / 3|B@X.IO|30>60 / 4|d@x.io|40>80"
    );
    tab.edit_at(2, 2, EditCommand::LeaveOut(Extent::Cells));
    tab.edit_at(0, 0, EditCommand::LeaveOut(Extent::Rows));
    assert_eq!(
        tab.grid(),
        "1| A@x.io|10 / 2|b@x.io|20>40 / -3|B@X.IO|30 / 4|d@x.io|40>80"
    );
    has(
        tab.send(Command::Approve(first.approval().cloned().unwrap().id))
            .notice,
        "no longer on screen",
    );
    let (group, _) = tab.screen().review().unwrap().groups[0].id.unwrap();
    tab.plan(PlanCommand::Tick(group, false));
    tab.approve();
    assert_eq!(
        tab.reopened().grid(),
        "1| A@x.io|10 / 2|b@x.io|40 / 3|B@X.IO|30 / 4|d@x.io|80"
    );
}

#[test]
fn edits_by_hand_collect_in_one_draft() {
    let tab = Tab::with("t.csv", "a,b\n1,x\n2,y\n");
    tab.type_at(0, 1, "東京");
    tab.edit_at(1, 0, EditCommand::InsertRowsAbove);
    tab.edit_at(2, 0, EditCommand::Paste("7\t\"p\nq\"\r\n8\t=r\r\n".into()));
    tab.edit_at(1, 0, EditCommand::DeleteRows);
    assert_eq!(
        (
            tab.grid(),
            tab.screen().plan().cloned().unwrap().steps.len()
        ),
        ("1|x>東京 / 2>7|y>p\nq / +8|=r".into(), 1)
    );
    tab.approve();
    let all = tab.range((0, 0), (2, 1));
    assert_eq!(tab.copy(all), "1\t東京\r\n7\t\"p\nq\"\r\n8\t'=r\r\n");
    assert!(
        matches!(tab.ask(Query::Select(all)), Some(Event::Selected(Selected { count: 6, sum: Some(sum), .. })) if sum == "16")
    );
    tab.send(Command::View(ViewCommand::Sort(Some((0, true)))));
    tab.send(Command::View(ViewCommand::Filter(Some((0, ">1".into())))));
    assert_eq!(
        (tab.grid(), tab.ledger().len()),
        ("8|=r / 7|p\nq".into(), 2)
    );
}

#[test]
fn unrelated_tables_are_matched_by_a_key() {
    let compare = |old: &str, new: &str, tolerance: &str| {
        let compared = engine::compare::compare(&csv(old), &csv(new), &[], tolerance).unwrap();
        (
            compared.keys,
            compared.change.cells_changed(),
            compared.change.rows_added,
            compared.change.rows_removed,
        )
    };
    assert_eq!(
        compare("v,id\nx,1\nx,2\ny,3\n", "v,id\nz,3\nx,1\nx,4\n", ""),
        (vec![1], 1, 1, 1)
    );
    assert_eq!(
        compare("id,n\n1,1.50\n2,2.00\n", "id;n\n1;1,5\n2;2,01\n", "").1,
        1
    );
    assert_eq!(
        compare("id,n\n1,1.50\n2,2.00\n", "id;n\n1;1,5\n2;2,01\n", "0.01").1,
        0
    );
    assert_eq!(
        compare("a,b\nx,1\nx,1\ny,1\n", "a,b\ny,1\nx,1\n", ""),
        (vec![0], 0, 0, 1)
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_change_takes_its_base_to_its_target_and_its_inverse_takes_it_back(
        rows in prop::collection::vec(prop::collection::vec("[ aAb1]{0,3}", 3), 0..15),
        picks in prop::sample::subsequence((0..7usize).collect::<Vec<_>>(), 0..7).prop_shuffle(),
    ) {
        let steps = [
            json!({"op": "trim"}),
            json!({"op": "sort", "by": [{"column": "a"}]}),
            json!({"op": "dedupe", "columns": ["b"]}),
            json!({"op": "remove_columns", "columns": ["c"]}),
            json!({"op": "merge", "columns": ["a", "b"], "as": "d"}),
            json!({"op": "append", "table": "o"}),
            json!({"op": "replace", "find": "b", "with": ""}),
        ];
        let base = table::Table::from_text(&["a", "b", "c"], &rows);
        let target = try_run(
            &base,
            &[("o", &csv("a,b\nnew,row\n"))],
            picks.iter().map(|pick| steps[*pick].clone()).collect(),
        )
        .unwrap()
        .0;
        // Vetoing every group of a change is its inverse, built from the review's own description
        // of it.
        let inverse = |change: Change| {
            change
                .without(
                    &change
                        .groups()
                        .iter()
                        .map(|group| Veto::Group(group.kind, group.column))
                        .collect::<Vec<_>>(),
                )
                .table
        };
        prop_assert_eq!(flat(&inverse(Change::between(&base, &target))), flat(&base));
        prop_assert_eq!(
            flat(&inverse(Change::between(&target, &base))),
            flat(&target)
        );
        let aligned = engine::compare::compare(&base, &target, &[], "")
            .unwrap()
            .change
            .after;
        prop_assert_eq!(flat(&aligned), flat(&target));
    }
}

#[test]
fn what_is_typed_into_a_workbook_is_read_as_the_cell_is_shown() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    let format = |code| rust_xlsxwriter::Format::new().set_num_format(code);
    sheet
        .write_row(0, 0, ["Due", "VAT", "Net", "Gross"])
        .unwrap();
    for (column, (number, code)) in
        (0..).zip([(45_700.0, "dd/mm/yyyy"), (0.19, "0%"), (300.0, "0.00")])
    {
        sheet
            .write_with_format(1, column, number, &format(code))
            .unwrap();
    }
    sheet
        .write(
            1,
            3,
            rust_xlsxwriter::Formula::new("ROUND(C2*(1+B2),2)").set_result("357"),
        )
        .unwrap();
    let tab = Tab::with("t.xlsx", book.save_to_buffer().unwrap());
    for (column, text) in (0..).zip(["03/04/2025", "7", "260,50"]) {
        tab.type_at(0, column, text);
    }
    tab.approve();
    assert_eq!(tab.grid(), "03/04/2025|7%|260.50|278.74");
}

#[test]
fn a_pasted_block_is_read_as_it_shows_itself_to_be_written() {
    let tab = Tab::with("t.csv", "day,sum\n31/01/2026,1.25\n");
    let paste = |text: &str| tab.edit_at(1, 0, EditCommand::Paste(text.into()));
    paste("04/01/2026\t1.500\n04/20/2026\t2,50\n");
    assert_eq!(
        tab.grid(),
        "31/01/2026|1.25 / +01/04/2026|1500.00 / +20/04/2026|2.50"
    );
    tab.send(Command::Discard);
    has(
        paste("04/01/2026\t€5\n").review().cloned().unwrap().alerts,
        "1 cell cannot be read like the rest of “sum”",
    );
}
