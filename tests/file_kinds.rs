//! Files that are not what their names say, ZIPs of tables, and files that hold no table.

use crate::reports_read::items;
use crate::support::tab::Tab;
use crate::support::*;
use serde_json::json;

#[test]
fn html_and_excel_2003_xml_open_whatever_they_are_called() {
    let html = "<html><script>x = '<td>no</td>'</script><table><tr><th>Name<th>Amount\
                <tr><td>Ada &amp; Co<td>1.50<tr><td><b>Ben</b><td>2.00</table>";
    let cell =
        |kind: &str, text: &str| format!("<Cell><Data ss:Type='{kind}'>{text}</Data></Cell>");
    let xml = format!(
        "<?xml version='1.0'?><Workbook xmlns='urn:schemas-microsoft-com:office:spreadsheet' \
         xmlns:ss='urn:schemas-microsoft-com:office:spreadsheet'><Worksheet ss:Name='S'><Table>\
         <Row>{}{}</Row><Row>{}{}</Row></Table></Worksheet></Workbook>",
        cell("String", "Name"),
        cell("String", "Due"),
        cell("String", "Ada &amp; Co"),
        cell("DateTime", "2025-03-31T00:00:00.000"),
    );
    let cells = |text: &str| flat(&read("t.xls", text).table);
    assert_eq!(cells(html), "Name|Amount / Ada & Co|1.50 / Ben|2.00");
    assert_eq!(cells(&xml), "Name|Due / Ada & Co|2025-03-31");
}

#[test]
fn a_zip_of_tables_gives_tables_and_names_the_bad_one() {
    let mut files = unzip(&case("reading/year.zip"));
    files.push(("May.xlsx".into(), case("reading/damaged.zip")));
    let tab = Tab::open(Default::default());
    let mut offered = items(tab.attach("year.zip", zip_of(&files)));
    offered.retain(|item| item.error.is_some());
    assert_eq!(offered.len(), 1);
    has(&offered[0].name, "May.xlsx");
    tab.approve();
    assert_eq!(tab.screen().workspace.tables.len(), 4);
}

#[test]
fn what_is_no_table_is_refused_in_plain_words() {
    for (name, cause) in [
        ("damaged.zip", "damaged"),
        ("letter.csv", "a letter"),
        ("error.csv", "an error reply"),
    ] {
        let bytes = case(&format!("reading/{name}"));
        has(try_read(name, &bytes, json!({})).err(), cause);
        let screen = Tab::open(Default::default()).attach(name, bytes);
        assert!(screen.approval().is_none());
        has(&screen, cause);
        assert!(!format!("{screen:?}").contains("EOCD"));
    }
}

#[test]
fn one_pasted_column_is_not_split_at_its_commas() {
    let table = read("Pasted.tsv", "Smith, Jo\nDoe, Al\nLee, Kim\n").table;
    assert_eq!(table.columns.len(), 1);
    for (text, width) in [("1,234.56\n3,015.00\n", 1), ("1,234.56\n2,310.00\n", 2)] {
        assert_eq!(read("t.csv", text).table.columns.len(), width);
    }
}

#[test]
fn thousands_of_trailing_commas_make_no_columns() {
    let rows: String = (0..5_000).map(|n| format!("r{n},{}\n", n % 7)).collect();
    let text = format!("name,qty\nfirst,1{}\n{rows}", ",".repeat(16_000));
    let table = read("t.csv", &text).table;
    assert_eq!((table.columns.len(), table.rows.len()), (2, 5_001));
    assert_eq!(write(&table, CSV).bytes, text.as_bytes());
}
