//! What saving into the user's own workbook keeps, moves and removes in its package.

use crate::support::orders::{SHEET, orders, without};
use crate::support::workbooks::{by_libreoffice, values_in};
use crate::support::*;
use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};

fn try_save(original: &[u8], steps: Value) -> Result<formats::Written, String> {
    let import = try_read("t.xlsx", original, json!({"include_hidden": false}))
        .unwrap()
        .table;
    let more = csv("Name,Qty,Price\n=New,4,1.25\n");
    let table = try_run(&import, &[("more", &more)], steps).unwrap().0;
    save_table(original, &table, None).map_err(|error| error.to_string())
}

fn save(steps: Value) -> Vec<u8> {
    try_save(&orders(), steps).unwrap().bytes
}

#[test]
fn a_one_cell_edit_leaves_every_other_part_as_it_was() {
    let original = case("roundtrip_keeps_chart.xlsx");
    let saved = try_save(
        &original,
        json!([{"op": "map", "column": "sales", "values": [{"from": 95.5, "to": 96}]}]),
    )
    .unwrap()
    .bytes;
    let changed: Vec<_> = unzip(&original)
        .into_iter()
        .filter(|part| !unzip(&saved).contains(part))
        .map(|part| part.0)
        .collect();
    assert_eq!(changed, [SHEET]);
    assert_eq!(
        part(&saved, SHEET),
        part(&original, SHEET)
            .replace(" />", "/>")
            .replace(" t=\"n\"><v>95.5", "><v>96")
    );
    let dated = try_save(
        &case("dates_1904.xlsx"),
        json!([{"op": "calculate", "column": "day", "formula": "[day] + 1"}]),
    )
    .unwrap()
    .bytes;
    assert_eq!(
        flat(&read("t.xlsx", dated).table),
        "event|day / audit|2023-03-10 / close|2024-03-01"
    );
}

#[test]
fn deleting_a_row_moves_what_refers_to_it_and_leaves_no_trace_of_it() {
    let saved = save(json!([without("Zebedee")]));
    for (name, text) in [
        (SHEET, "<f>B4*C4</f><v>200</v>"),
        (SHEET, "<f>SUM(D3:D4)</f><v>230</v>"),
        (SHEET, "sqref=\"B3:B4\""),
        ("xl/worksheets/sheet2.xml", "<f>Orders!D6</f><v>230</v>"),
        ("xl/workbook.xml", "Orders!$C$3:$C$4"),
        ("xl/workbook.xml", "fullCalcOnLoad=\"1\""),
        ("xl/tables/table1.xml", "ref=\"A2:D4\""),
        ("xl/comments1.xml", "ref=\"A4\""),
        ("xl/charts/chart1.xml", "Orders!$A$3:$A$4"),
    ] {
        has(part(&saved, name), text);
    }
    assert!(
        unzip(&saved)
            .iter()
            .all(|part| !String::from_utf8_lossy(&part.1).contains("Zebedee"))
    );
    assert_eq!(
        part(&saved, "xl/worksheets/sheet3.xml"),
        part(&orders(), "xl/worksheets/sheet3.xml")
    );
    has(
        part(&save(json!([without("Cygnus")])), SHEET),
        "<formula>$B3&gt;2</formula>",
    );
}

#[test]
fn sorting_adding_and_renaming_keep_the_workbook_whole() {
    let sorted = save(json!([{"op": "sort", "by": [{"column": "Name"}]}]));
    has(part(&sorted, SHEET), "<f>B3*C3</f><v>200</v>");
    has(part(&sorted, "xl/comments1.xml"), "ref=\"A3\"");
    let grown = save(json!([
        {"op": "append", "table": "more"},
        {"op": "rename", "column": "Qty", "to": "Units"},
        {"op": "calculate", "column": "Tax", "formula": "[Price] * 0.2"},
        {"op": "reorder", "columns": ["Tax"], "after": "Price"},
    ]));
    for (name, text) in [
        (SHEET, "SUM(E3:E6)"),
        (SHEET, "ref=\"A1:E1\""),
        (SHEET, ">=New</t>"),
        ("xl/worksheets/sheet2.xml", "SUM(Sales[Units])"),
        (
            "xl/tables/table1.xml",
            "name=\"Tax\"/><tableColumn id=\"4\" name=\"Total\"",
        ),
        ("xl/tables/table1.xml", "ref=\"A2:E6\""),
    ] {
        has(part(&grown, name), text);
    }
    let style = |cell: &str| {
        part(&grown, SHEET)
            .split(&format!("r=\"{cell}\" s="))
            .nth(1)
            .unwrap()[..3]
            .to_owned()
    };
    assert_eq!(style("C6"), style("C3"));
}

#[test]
fn the_review_lists_what_is_lost_and_doubt_is_an_obstacle() {
    let notes = try_save(
        &orders(),
        json!([{"op": "calculate", "column": "Total", "formula": "1"}]),
    )
    .unwrap()
    .notes;
    has(&notes, "Formulas become values in 3 cells: D3, D4 and D5");
    has(&notes, "Hidden sheets stay in it: “Notes”");
    let hidden_column = altered(&orders(), SHEET, |xml| {
        xml.replace(
            "<sheetData>",
            "<cols><col min=\"2\" max=\"2\" hidden=\"1\"/></cols><sheetData>",
        )
    });
    has(
        try_save(&hidden_column, json!([without("Acme")]))
            .unwrap()
            .notes,
        "did not show: B5 “2.0”",
    );
    let sort = json!([{"op": "sort", "by": [{"column": "Name"}]}]);
    has(
        try_save(
            &altered(&orders(), SHEET, |xml| {
                xml.replace("<row r=\"4\"", "<row r=\"4\" hidden=\"1\"")
            }),
            sort.clone(),
        )
        .unwrap_err(),
        "A4 lies among the rows being sorted",
    );
    has(
        try_save(
            &altered(&orders(), SHEET, |xml| xml.replace("B4*C4", "D3+C4")),
            sort,
        )
        .unwrap_err(),
        "reads other rows",
    );
    let summary =
        save(json!([{"op": "group", "values": [{"fn": "sum", "column": "Price", "as": "Sum"}]}]));
    assert_eq!(
        flat(
            &try_read("t.xlsx", &summary, json!({"sheet": "Result"}))
                .unwrap()
                .table
        ),
        "Sum / 115.5"
    );
    assert_eq!(part(&summary, SHEET), part(&orders(), SHEET));
}

#[test]
fn a_sort_names_the_formulas_that_then_read_another_row() {
    let original = altered(&orders(), "xl/worksheets/sheet2.xml", |xml| {
        xml.replace("SUM(Prices)", "Orders!C3")
    });
    let notes = try_save(
        &original,
        json!([{"op": "sort", "by": [{"column": "Name"}]}]),
    )
    .unwrap()
    .notes;
    has(
        notes,
        "Formulas in 1 cell point at one place in the table, where the sort puts another row: \
         Summary!C2.",
    );
}

#[test]
fn libreoffice_recalculates_the_right_totals() {
    let edits = [
        (
            json!([{"op": "calculate", "column": "Price", "formula": "[Price] * 2"}]),
            "471,6,231",
        ),
        (
            json!([without("Zebedee"), {"op": "sort", "by": [{"column": "Name"}]}]),
            "230,5,110",
        ),
        (
            json!([
                {"op": "append", "table": "more"},
                {"op": "rename", "column": "Qty", "to": "Units"},
                {"op": "reorder", "columns": ["Price"], "after": "Name"},
            ]),
            "240.5,10,116.75",
        ),
    ];
    let saved = edits.clone().map(|(steps, _)| save(steps));
    let totals = |bytes: &Vec<u8>| {
        let cells = values_in(bytes);
        ["A2", "B2", "C2"]
            .map(|cell| cells[&format!("Summary!{cell}")].to_string())
            .join(",")
    };
    for books in [Some(saved.to_vec()), by_libreoffice(&saved)]
        .into_iter()
        .flatten()
    {
        assert_eq!(
            Vec::from_iter(books.iter().map(totals)),
            edits.clone().map(|(_, totals)| totals)
        );
    }
}

/// Long enough to be read in many pieces, which end at other places for each `padding`.
fn long_sheet(padding: usize) -> (Vec<u8>, Vec<String>) {
    let names: Vec<_> = (0..3000)
        .map(|row| format!("{}é>語 {row:04}", "x".repeat(padding + row % 7)))
        .collect();
    let mut book = Workbook::new();
    let sheet = book
        .add_worksheet()
        .write_row(0, 0, ["Name", "Qty", "Price"])
        .unwrap();
    for (row, name) in (1..).zip(&names) {
        sheet
            .write(row, 0, name)
            .unwrap()
            .write(row, 1, row)
            .unwrap()
            .write(row, 2, "note")
            .unwrap();
    }
    let decoy = "</row><!-- </row></sheetData> -->\n";
    let book = altered(&book.save_to_buffer().unwrap(), SHEET, |xml| {
        xml.replace("</row>", decoy)
    });
    (
        altered(&book, "xl/sharedStrings.xml", |xml| {
            xml.replace("&gt;", ">")
                .replace("</si>", "</si><!-- </si> -->")
        }),
        names,
    )
}

#[test]
fn a_long_sheet_is_streamed_whole_wherever_its_pieces_end() {
    for padding in [20, 33, 58] {
        let (book, names) = long_sheet(padding);
        let lines = |rows: &mut dyn Iterator<Item = usize>| {
            rows.fold("Name|Qty|Price".to_owned(), |text, row| {
                format!("{text} / {}|{}|note", names[row], row + 1)
            })
        };
        let saved = |steps| try_save(&book, steps).unwrap().bytes;
        let fewer = saved(json!([without(&names[2900])]));
        assert_eq!(
            flat(&read("t.xlsx", &fewer).table),
            lines(&mut (0..3000).filter(|row| *row != 2900))
        );
        assert_eq!(
            [" 2899", " 2900", " 2901"]
                .map(|end| part(&fewer, "xl/sharedStrings.xml").contains(end)),
            [true, false, true]
        );
        let sorted = saved(json!([{"op": "sort", "by": [{"column": "Qty", "descending": true}]}]));
        assert_eq!(
            flat(&read("t.xlsx", &sorted).table),
            lines(&mut (0..3000).rev())
        );
        let places: Vec<_> = part(&sorted, SHEET)
            .split("<row r=\"")
            .skip(1)
            .map(|row| row.split('"').next().unwrap().parse::<u32>().unwrap())
            .collect();
        assert_eq!(places, Vec::from_iter(1..=3001));
    }
}

#[test]
fn rows_stored_out_of_order_are_an_obstacle() {
    // The reader refuses cells that are out of order, but passes over an empty row.
    let swapped = altered(&orders(), SHEET, |xml| {
        xml.replace("</sheetData>", "<row r=\"6\"/></sheetData>")
    });
    has(
        try_save(&swapped, json!([without("Acme")])).err(),
        "stored out of order",
    );
}

#[test]
fn a_pivot_cache_is_emptied_and_refreshes_on_opening() {
    let link = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="rId1" Type="{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let cache = r#"<pivotCacheDefinition recordCount="2"><cacheSource type="worksheet"><worksheetSource ref="A2:D5" sheet="Orders"/></cacheSource>
        <cacheFields count="3"><cacheField name="Name"><sharedItems count="1"><s v="Zebedee"/></sharedItems></cacheField>
        <cacheField name="Qty"/><cacheField name="Twice" formula="Qty*2" databaseField="0"/></cacheFields></pivotCacheDefinition>"#;
    let pivot = [
        ("xl/worksheets/_rels/sheet2.xml.rels", &*link("pivotTable", "../pivot.xml")),
        ("xl/pivot.xml", r#"<pivotTableDefinition name="P"><location ref="F1:G4"/></pivotTableDefinition>"#),
        ("xl/_rels/pivot.xml.rels", &link("pivotCacheDefinition", "cache.xml")),
        ("xl/cache.xml", cache),
        ("xl/_rels/cache.xml.rels", &link("pivotCacheRecords", "records.xml")),
        (
            "xl/records.xml",
            r#"<pivotCacheRecords count="2"><r><x v="0"/></r><r><s v="Zebedee"/></r></pivotCacheRecords>"#,
        ),
    ]
    .map(|(name, xml)| (name.to_owned(), xml.as_bytes().to_vec()));
    let book = zip_of(&[unzip(&orders()), pivot.into()].concat());
    let saved = try_save(&book, json!([without("Zebedee")])).unwrap().bytes;
    assert!(part(&saved, "xl/records.xml").ends_with(r#"<pivotCacheRecords count="0"/>"#));
    let cache = part(&saved, "xl/cache.xml");
    assert!(
        cache.contains(r#"refreshOnLoad="1""#) && cache.contains(r#"ref="A2:D4""#),
        "{cache}"
    );
    assert!(!cache.contains("Zebedee"));
    let rename = json!([{"op": "rename", "column": "Qty", "to": "Units sold"}]);
    let renamed = part(&try_save(&book, rename).unwrap().bytes, "xl/cache.xml");
    has(renamed.replace("&apos;", "'"), "formula=\"'Units sold'*2");
}
