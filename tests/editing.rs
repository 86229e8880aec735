//! Edits by hand land on the record that they were aimed at.

use crate::history::set;
use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;
use serde_json::json;

pub fn input(name: &str) -> Vec<u8> {
    case(&format!("editing/{name}"))
}

pub fn opened(name: &str) -> Tab {
    Tab::with(name, input(name))
}

fn paste(tab: &Tab, line: u32, column: u32, text: &str) -> Screen {
    tab.edit_at(line, column, EditCommand::Paste(text.into()))
}

fn selected(tab: &Tab, selection: Selection) -> Selected {
    let Some(Event::Selected(selected)) = tab.ask(Query::Select(selection)) else {
        panic!()
    };
    selected
}

#[test]
fn rows_stay_put_until_the_view_is_applied_again() {
    for view in [
        ViewCommand::Sort(Some((2, false))),
        ViewCommand::Filter(Some((2, "<25".into()))),
    ] {
        let tab = opened("stock.csv");
        tab.view(view);
        tab.type_at(0, 2, "99");
        assert!(tab.type_at(0, 3, "recount").grid.unwrap().has_drifted);
        tab.edit_at(1, 0, EditCommand::InsertRowsAbove);
        tab.type_at(1, 0, "N1");
        has(
            tab.grid(),
            "B2|Banana|10>99|closed>recount|n2 / +N1|||| / D4|Date|20|open|n4",
        );
        assert!(!tab.view(ViewCommand::ApplyAgain).grid.unwrap().has_drifted);
        assert!(tab.grid().starts_with("D4|Date"));
        tab.approve();
        has(
            tab.text(),
            "B2,Banana,99,recount,n2\nC3,Cherry,50,open,n3\nN1,,,,\nD4,Date,20,open,n4",
        );
    }
}

#[test]
fn the_cursor_follows_its_cell_when_another_tab_moves_the_rows() {
    let tab = opened("stock.csv");
    let banana = tab.cell(1, 2);
    tab.reopened().edit(json!([
        {"op": "sort", "by": [{"column": "Qty"}]},
        {"op": "remove_columns", "columns": ["SKU"]},
    ]));
    tab.send(Command::Refresh);
    assert_eq!(selected(&tab, banana).now.active, (0, 1));
    tab.send(Command::Edit(banana, EditCommand::Type("11".into())));
    has(tab.grid(), "Banana|10>11");
}

fn formatted_workbook() -> Tab {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Done", "Cost", "Due"]).unwrap();
    for (row, numbers) in (1..).zip([
        [1.0, 1300.0, 45_750.0],
        [1.2, 20.126, 45_780.0],
        [0.12345, 5.0, 45_790.0],
    ]) {
        for (column, code) in (0..).zip(["0%", "£#,##0.00", "dd/mm/yyyy"]) {
            let format = rust_xlsxwriter::Format::new().set_num_format(code);
            sheet
                .write_with_format(row, column, numbers[column as usize], &format)
                .unwrap();
        }
    }
    Tab::with("t.xlsx", book.save_to_buffer().unwrap())
}

#[test]
fn cells_are_edited_copied_and_found_as_they_are_shown_with_every_digit() {
    let tab = formatted_workbook();
    assert_eq!(selected(&tab, tab.cell(1, 0)).text, "120%");
    assert_eq!(selected(&tab, tab.cell(2, 0)).text, "12.345%");
    let block = tab.copy(tab.range((0, 0), (1, 2)));
    assert_eq!(
        block,
        "100%\t£1,300.00\t03/04/2025\r\n120%\t£20.126\t03/05/2025\r\n"
    );
    for (text, place) in [("03/05/2025", (1, 2)), ("1,300", (0, 1)), ("120%", (1, 0))] {
        let found = tab.ask(Query::Find {
            text: text.into(),
            after: (2, 2),
            backwards: false,
        });
        assert_eq!(found, Some(Event::Found(Some(tab.cell(place.0, place.1)))));
    }
    let review = paste(&tab, 1, 0, &block).review().cloned().unwrap();
    has(&review.groups, "120%");
    tab.approve();
    assert_eq!(tab.copy(tab.range((1, 0), (2, 2))), block);
    assert_eq!(
        selected(&tab, tab.range((0, 1), (2, 1))).sum.unwrap(),
        "£2,620.126"
    );
    tab.view(ViewCommand::Filter(Some((2, "/05/".into()))));
    assert_eq!(tab.grid(), "120%|£20.13|03/05/2025");
}

#[test]
fn keys_that_outrun_the_page_amend_the_cell_as_it_is_shown() {
    let tab = formatted_workbook();
    let left = Keystroke::Move(Reach {
        unit: TextUnit::Character,
        backwards: true,
    });
    let untouched = tab.edit_at(1, 0, EditCommand::Amend(vec![left.clone()]));
    assert!(untouched.plan().is_none());
    let digit = Keystroke::Insert("6".into());
    tab.edit_at(2, 0, EditCommand::Amend(vec![left, digit]));
    tab.approve();
    assert_eq!(selected(&tab, tab.cell(2, 0)).text, "12.3456%");
}

#[test]
fn the_last_copy_can_be_pasted_until_the_workspace_changes() {
    let tab = opened("mine.csv");
    tab.edit_at(0, 0, EditCommand::Cut);
    tab.edit_at(1, 0, EditCommand::PasteLastCopy);
    tab.approve();
    let refused = tab.edit_at(2, 0, EditCommand::PasteLastCopy);
    has(refused.notice, "Copy the cells again");
    assert_eq!(tab.grid(), "|100 / Desk|20 / Chair|55");
}

#[test]
fn a_row_that_is_typed_ahead_of_the_screen_stays_whole() {
    let tab = opened("mine.csv");
    tab.type_at(3, 0, "Rug");
    let name = tab.cell(4, 0);
    let cost = tab.cell(4, 1);
    tab.send(Command::Undo);
    tab.send(Command::Edit(name, EditCommand::Type("Mat".into())));
    tab.send(Command::Edit(cost, EditCommand::Type("9".into())));
    assert_eq!(tab.grid(), "Desk|100 / Lamp|20 / Chair|55 / +Mat|9");

    // The page can expect a row that a refused edit never made.
    tab.type_at(5, 0, "Bin");
    tab.type_at(5, 1, "4");
    has(tab.grid(), "+Mat|9 / +| / +Bin|4");
}

#[test]
fn pasting_what_was_copied_changes_nothing() {
    let tables = [
        formatted_workbook(),
        opened("progress.xlsx"),
        opened("p-old.csv"),
        opened("prices-april-eu.csv"),
    ];
    for tab in tables
        .into_iter()
        .chain([Tab::with("t.csv", "a,b\n=1+2,007\n-x,'y\n")])
    {
        let grid = tab.screen().grid.unwrap();
        let all = tab.range((0, 0), (grid.lines - 1, grid.columns.len() as u32 - 1));
        let before = tab.grid();
        let screen = paste(&tab, 0, 0, &tab.copy(all));
        assert_eq!((tab.grid(), screen.approval()), (before, None));
    }
}

#[test]
fn what_is_typed_into_a_left_out_cell_stands() {
    let tab = opened("mine.csv");
    tab.preview(set("Cost", "[Cost] * 2"));
    tab.edit_at(0, 1, EditCommand::LeaveOut(Extent::Cells));
    tab.type_at(0, 1, "7");
    tab.approve();
    assert_eq!(tab.grid(), "Desk|7 / Lamp|40 / Chair|110");
}

#[test]
fn a_selection_is_left_out_and_no_longer_counted() {
    let tab = opened("amounts.csv");
    tab.preview(set("Amount", "[Amount] * 2"));
    let screen = tab.send(Command::Edit(
        tab.range((1, 2), (2, 2)),
        EditCommand::LeaveOut(Extent::Cells),
    ));
    has(&screen.review().unwrap().groups[0].words, "2 cells");
    assert_eq!(
        tab.grid(),
        "1|Ada|10>20|open / 2|Ben|20|open / 3|Cy|30|paid / 4|Di|40>80|open"
    );
}

#[test]
fn a_typed_value_keeps_its_column_and_its_group_when_an_earlier_step_goes() {
    let remove_first = |tab: &Tab| {
        tab.plan(PlanCommand::Remove(
            tab.screen().plan().unwrap().steps[0].id,
        ))
    };
    let tab = opened("mine.csv");
    tab.preview(json!([
        set("One", "1")[0],
        set("Two", "2")[0],
        set("Three", "3")[0]
    ]));
    tab.type_at(0, 3, "9");
    remove_first(&tab);
    assert_eq!(tab.grid(), "Desk|100|9|3 / Lamp|20|2|3 / Chair|55|2|3");

    let tab = opened("amounts.csv");
    let sort = json!({"op": "sort", "by": [{"column": "Status", "descending": true}]});
    tab.preview(json!([
        sort,
        {"op": "group", "by": ["Status"], "values": [{"fn": "sum", "column": "Amount"}]},
    ]));
    tab.type_at(0, 1, "31");
    remove_first(&tab);
    tab.approve();
    assert_eq!(tab.grid(), "open|70 / paid|31");
}

#[test]
fn a_paste_passes_over_deleted_rows_and_is_taken_back_whole() {
    let tab = opened("mine.csv");
    tab.edit_at(1, 0, EditCommand::DeleteRows);
    paste(&tab, 0, 1, "1\n2\n3\n");
    assert_eq!(tab.grid(), "Desk|100>1 / -Lamp|20 / Chair|55>2 / +|3");
    tab.send(Command::Undo);
    assert_eq!(tab.grid(), "Desk|100 / -Lamp|20 / Chair|55");
    tab.send(Command::Undo);
    assert!(tab.screen().browse().is_some() && tab.screen().can_redo);
    // Once too often offers to undo the import, and loses nothing.
    tab.send(Command::Undo);
    tab.send(Command::Redo);
    tab.send(Command::Redo);
    assert_eq!(tab.grid(), "Desk|100>1 / -Lamp|20 / Chair|55>2 / +|3");
}

#[test]
fn a_paste_fills_a_selection_and_a_cut_empties_one() {
    let tab = opened("mine.csv");
    tab.send(Command::Edit(
        tab.range((0, 1), (2, 1)),
        EditCommand::Paste("5\r\n".into()),
    ));
    tab.edit_at(1, 0, EditCommand::Cut);
    assert!(
        tab.host()
            .events
            .borrow()
            .contains(&Event::Clipboard(Some("Lamp\r\n".into())))
    );
    assert_eq!(tab.grid(), "Desk|100>5 / Lamp>|20>5 / Chair|55>5");
}

#[test]
fn a_date_left_out_of_a_reformat_keeps_its_meaning() {
    for format in ["mm/dd/yyyy", "yyyy-mm-dd", "d mmm yyyy"] {
        let tab = opened("dates.csv");
        tab.preview(json!([{"op": "format_dates", "columns": ["Date"], "format": format}]));
        tab.edit_at(1, 1, EditCommand::LeaveOut(Extent::Cells));
        tab.approve();
        tab.edit(json!([{"op": "period", "column": "Date", "unit": "month", "as": "Month"}]));
        let grid = tab.grid();
        let months: Vec<_> = grid
            .split(" / ")
            .map(|line| line.split('|').nth(2).unwrap())
            .collect();
        let months_last: Vec<_> = grid
            .split(" / ")
            .map(|line| line.rsplit('|').next().unwrap())
            .collect();
        assert!(
            [months, months_last].contains(&vec!["2025-01", "2025-04", "2025-02"]),
            "{grid}"
        );
    }
}

#[test]
fn two_tabs_each_add_a_row_and_a_column() {
    let first = opened("mine.csv");
    let second = first.reopened();
    for (tab, item, column) in [(&first, "Shelf", "One"), (&second, "Rug", "Two")] {
        tab.preview(set(column, "0"));
        tab.edit_at(3, 0, EditCommand::AddRow);
        tab.type_at(3, 0, item);
        tab.type_at(3, 2, &item.len().to_string());
    }
    first.approve();
    has(
        second.try_approve().plan().unwrap().conflict.clone(),
        "“mine”",
    );
    second.plan(PlanCommand::Rerun);
    second.approve();
    assert_eq!(
        second.grid(),
        "Desk|100|0|0 / Lamp|20|0|0 / Chair|55|0|0 / Shelf||5|0 / Rug|||3"
    );
}

#[test]
fn a_mistake_in_a_form_leaves_the_plan_as_it_was() {
    let tab = opened("mine.csv");
    for (step, cause) in [
        (set("x", "[Cost] +")[0].clone(), "formula"),
        (set("x", "[Nope]")[0].clone(), "“Nope”"),
    ] {
        let screen = tab.plan(PlanCommand::Submit {
            steps: vec![step],
            replaces: None,
        });
        assert!(screen.plan().is_none());
        has(screen.notice, cause);
    }
}

#[test]
fn removing_the_only_step_can_be_undone() {
    let tab = opened("mine.csv");
    let typed = tab.type_at(0, 0, "Table").plan().unwrap().steps[0].id;
    assert!(tab.plan(PlanCommand::Remove(typed)).plan().is_none());
    tab.send(Command::Undo);
    has(tab.grid(), "Desk>Table");
}

#[test]
fn a_row_that_comes_back_returns_to_its_place_in_a_sorted_view() {
    let tab = opened("mine.csv");
    tab.view(ViewCommand::Sort(Some((1, false))));
    tab.edit_at(1, 0, EditCommand::InsertRowsAbove);
    tab.edit_at(1, 0, EditCommand::DeleteRows);
    tab.send(Command::Undo);
    assert_eq!(tab.grid(), "Lamp|20 / +| / Chair|55 / Desk|100");
}

#[test]
fn a_typed_value_follows_a_column_that_its_step_renames() {
    let tab = opened("mine.csv");
    let id = tab.preview(set("One", "1")).plan().unwrap().steps[0].id;
    tab.type_at(0, 2, "9");
    tab.plan(PlanCommand::Submit {
        steps: vec![set("Uno", "1")[0].clone()],
        replaces: Some(id),
    });
    assert_eq!(tab.grid(), "Desk|100|9 / Lamp|20|1 / Chair|55|1");
}

#[test]
fn a_table_is_not_downloaded_from_under_unapproved_edits() {
    let tab = opened("mine.csv");
    tab.type_at(0, 0, "Table");
    let screen = tab.send(Command::Export(Export::Table(Default::default())));
    assert!(screen.plan().is_some() && screen.notice.unwrap().is_error);
}

#[test]
fn a_filter_reads_a_number_as_its_column_does() {
    let tab = opened("prices-april-eu.csv");
    tab.view(ViewCommand::Filter(Some((2, ">1.000".into()))));
    assert_eq!(tab.grid(), "006|Lock|1.300,00|each");
}

#[test]
fn digits_typed_among_padded_numbers_are_padded_numbers() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet
        .write_column(0, 1, ["Name", "Ada", "Ben"])
        .unwrap()
        .write(0, 0, "Id")
        .unwrap();
    for row in 1..3 {
        sheet
            .write_with_format(
                row,
                0,
                row,
                &rust_xlsxwriter::Format::new().set_num_format("00000"),
            )
            .unwrap();
    }
    let tab = Tab::with("t.xlsx", book.save_to_buffer().unwrap());
    paste(&tab, 1, 0, "00007\n9\n000010\n");
    tab.approve();
    assert_eq!(tab.grid(), "00001|Ada / 00007|Ben / 00009| / 000010|");
    let saved = part(
        &tab.download(Export::Table(TableExport {
            format: Some(ExportFormat::Workbook),
            ..Default::default()
        })),
        "xl/worksheets/sheet1.xml",
    );
    has(&saved, "<v>7</v>");
    has(&saved, "<v>9</v>");
    has(&saved, ">000010</t>");
}

#[test]
fn what_was_typed_keeps_its_meaning_when_a_reformat_goes() {
    let dates = json!({"op": "format_dates", "columns": ["Due"], "format": "mm/dd/yyyy"});
    let numbers = json!({"op": "format_numbers", "columns": ["Sum"], "decimal_comma": true});
    for is_approved in [false, true] {
        let tab = Tab::with("t.csv", "Due,Sum\n25/04/2026,10.50\n03/04/2026,20.25\n");
        let steps = tab
            .preview(json!([dates, numbers]))
            .plan()
            .unwrap()
            .steps
            .clone();
        if is_approved {
            tab.approve();
        }
        let reformat = tab.screen().workspace.history[0].commit.clone();
        for line in [1, 2] {
            tab.type_at(line, 0, "09/10/2026");
            tab.type_at(line, 1, "1,250");
        }
        if is_approved {
            tab.approve();
            tab.send(Command::History(HistoryCommand::UndoAlone(reformat)));
        } else {
            for step in steps {
                tab.plan(PlanCommand::Remove(step.id));
            }
        }
        tab.approve();
        assert_eq!(
            tab.grid(),
            "25/04/2026|10.50 / 10/09/2026|1.250 / 10/09/2026|1.250"
        );
    }
}
