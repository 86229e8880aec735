//! A workbook of orders, with much around its table that a save must keep.

use rust_xlsxwriter::{
    Chart, ChartType, ConditionalFormatFormula, DataValidation, Format, Formula, Note,
    Table as ExcelTable, TableColumn, Workbook,
};
use serde_json::{Value, json};

pub const SHEET: &str = "xl/worksheets/sheet1.xml";

pub fn orders() -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Orders").unwrap();
    let money = Format::new()
        .set_num_format("#,##0.00")
        .set_background_color("#FFEECC");
    sheet
        .merge_range(0, 0, 0, 3, "Orders in March", &Format::new().set_bold())
        .unwrap();
    for (row, (name, qty, price)) in (2..).zip([
        ("Cygnus", 3.0, 10.0),
        ("Zebedee", 1.0, 5.5),
        ("Acme", 2.0, 100.0),
    ]) {
        sheet
            .write(row, 0, name)
            .unwrap()
            .write(row, 1, qty)
            .unwrap()
            .write_with_format(row, 2, price, &money)
            .unwrap();
        sheet
            .write_with_format(
                row,
                3,
                Formula::new(format!("B{0}*C{0}", row + 1)).set_result((qty * price).to_string()),
                &money,
            )
            .unwrap();
    }
    let columns = ["Name", "Qty", "Price", "Total"].map(|name| TableColumn::new().set_header(name));
    sheet
        .add_table(
            1,
            0,
            4,
            3,
            &ExcelTable::new().set_name("Sales").set_columns(&columns),
        )
        .unwrap();
    sheet
        .write(6, 0, "Total")
        .unwrap()
        .write(6, 3, Formula::new("SUM(D3:D5)").set_result("235.5"))
        .unwrap();
    sheet
        .add_conditional_format(
            2,
            1,
            4,
            1,
            &ConditionalFormatFormula::new()
                .set_rule("=$B3>2")
                .set_format(&money),
        )
        .unwrap();
    sheet
        .add_data_validation(
            2,
            1,
            4,
            1,
            &DataValidation::new()
                .allow_list_strings(&["1", "2", "3"])
                .unwrap(),
        )
        .unwrap();
    sheet.insert_note(4, 0, &Note::new("Pays late")).unwrap();
    let mut chart = Chart::new(ChartType::Column);
    chart
        .add_series()
        .set_categories("Orders!$A$3:$A$5")
        .set_values("Orders!$C$3:$C$5");
    sheet.insert_chart(9, 0, &chart).unwrap();
    let summary = book.add_worksheet().set_name("Summary").unwrap();
    summary
        .write_row(0, 0, ["Total", "Units", "Prices"])
        .unwrap()
        .write(1, 0, Formula::new("Orders!D7").set_result("235.5"))
        .unwrap()
        .write(1, 1, Formula::new("SUM(Sales[Qty])").set_result("6"))
        .unwrap();
    summary
        .write(1, 2, Formula::new("SUM(Prices)").set_result("115.5"))
        .unwrap();
    book.add_worksheet()
        .set_name("Notes")
        .unwrap()
        .set_hidden(true)
        .write(0, 0, "Unrelated")
        .unwrap();
    book.define_name("Prices", "=Orders!$C$3:$C$5").unwrap();
    book.save_to_buffer().unwrap()
}

pub fn without(name: &str) -> Value {
    json!({"op": "remove_rows", "where": [{"column": "Name", "test": "equals", "value": name}]})
}
