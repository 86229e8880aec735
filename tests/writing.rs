use crate::support::*;
use calamine::{Data, Reader};
use formats::Format;
use proptest::prelude::*;
use serde_json::json;
use table::Table;

fn text(table: &Table) -> String {
    String::from_utf8(write(table, CSV).bytes).unwrap()
}

#[test]
fn an_unedited_csv_is_byte_identical_but_for_what_would_run() {
    for entry in std::fs::read_dir(path("tests/cases"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
    {
        if entry.ends_with("sv") && entry != "signs_and_phones.csv" {
            assert_eq!(
                write(&read(&entry, case(&entry)).table, CSV).bytes,
                case(&entry),
                "{entry}"
            );
        }
    }
    let written = write(&read("s.csv", case("signs_and_phones.csv")).table, CSV);
    assert_eq!(
        String::from_utf8(written.bytes).unwrap(),
        String::from_utf8(case("signs_and_phones.csv"))
            .unwrap()
            .replace("@aya", "'@aya")
    );
    has(written.notes, "D2 “@aya”");
    assert_eq!(
        text(&read("t.csv", "=title\n=h,b,c\n\" =1+1\",-2+3,-$4.50\nx,y,z\n").table),
        "'=title\n'=h,b,c\n\"' =1+1\",'-2+3,-$4.50\nx,y,z\n"
    );
}

#[test]
fn edits_follow_the_file_and_totals_are_added_up_again() {
    let table = read(
        "t.csv",
        "Kosten\nArtikel;Betrag\n\"Leim\";1.012,50 €\nHolz;3,00 €\nLack;4,00 €\nSumme;1.019,50 €\n",
    )
    .table;
    let edited = run(
        &table,
        json!([
            {"op": "calculate", "column": "Betrag", "formula": "[Betrag] * 2"},
            {"op": "compute", "column": "Halb", "js": "row => row.Betrag / 4"},
            {
                "op": "remove_rows",
                "where": [{"column": "Artikel", "test": "equals", "value": "lack"}],
            },
        ]),
    );
    assert_eq!(
        text(&edited),
        "Kosten\nArtikel;Betrag;Halb\n\"Leim\";2.025,00 €;506,25\nHolz;6,00 €;1,5\nSumme;2.031,00 \
         €;\n"
    );
    has(write(&edited, CSV).notes, "from 1.019,50 € to 2.031,00 €");
}

#[test]
fn a_character_that_the_encoding_lacks_is_named() {
    let table = run(
        &read("t.csv", case("cp1252_accents.csv")).table,
        json!([{"op": "replace", "find": "Crème", "with": "東"}]),
    );
    has(
        formats::write(&[("t".into(), table.clone())], CSV, true, &|_| {})
            .unwrap_err()
            .to_string(),
        "cannot hold “東” (line 2). Choose CSV in UTF-8",
    );
    has(
        String::from_utf8(
            write(
                &table,
                Format::Csv {
                    utf8: true,
                    separator: None,
                },
            )
            .bytes,
        )
        .unwrap(),
        "東 fraîche;4 €",
    );
}

#[test]
fn a_workbook_of_values_has_real_numbers_and_dates_and_no_formulas() {
    let table = csv(
        "id,amount,day,rate,note\n340434161094015902,\"$1,200.50\",27/02/2025,12.5%,=1+1\n007,($3.\
         00),01/03/2025,1.0%,cam_x1080_left\n",
    );
    let bytes = write(&table, Format::Xlsx).bytes;
    let mut book = calamine::Xlsx::new(std::io::Cursor::new(&bytes)).unwrap();
    let rows: Vec<Vec<Data>> = book
        .worksheet_range("t")
        .unwrap()
        .rows()
        .map(<[Data]>::to_vec)
        .collect();
    assert_eq!(
        [&rows[1][0], &rows[1][1], &rows[1][3], &rows[1][4]],
        [
            &Data::from("340434161094015902"),
            &Data::Float(1200.5),
            &Data::Float(0.125),
            &Data::from("=1+1")
        ]
    );
    assert!(matches!(&rows[1][2], Data::DateTime(day) if day.as_f64() == 45715.0));
    assert!(book.worksheet_formula("t").unwrap().is_empty());
    has(part(&bytes, "xl/worksheets/sheet1.xml"), "state=\"frozen\"");
    let back = read("t.xlsx", &bytes).table;
    let shown: Vec<_> = back
        .columns
        .iter()
        .map(|column| table::Formatter::new(column).show(column.cells.get(2)))
        .collect();
    assert_eq!(
        shown,
        ["007", "($3.00)", "01/03/2025", "1.0%", "cam_x1080_left"]
    );
}

#[test]
fn workbook_cases_survive_an_export() {
    for name in [
        "dates_1904",
        "duration_over_24h",
        "far_away_cell",
        "float_noise",
        "xhhhh_escapes",
        "zero_padded_format",
    ] {
        let table = read("t.xlsx", case(&format!("{name}.xlsx"))).table;
        assert_eq!(
            flat(&read("t.xlsx", write(&table, Format::Xlsx).bytes).table),
            flat(&table),
            "{name}"
        );
    }
    assert_eq!(
        String::from_utf8(write(&csv("a,b,c\n\"1,200.5\",007,\n"), Format::Json).bytes).unwrap(),
        "[\n{\"a\":1200.5,\"b\":\"007\",\"c\":null}\n]\n"
    );
}

#[test]
fn excels_limits_are_refused_and_nothing_is_cut() {
    let long = Table::from_text(&["a"], &[vec!["x".repeat(32_768)]]);
    let tall = Table::new(
        [table::Column::new(
            "a",
            Default::default(),
            Default::default(),
        )],
        1_048_576,
    );
    for (table, message) in [
        (
            long,
            "32,767 characters in an Excel cell, and this reaches 32,768",
        ),
        (
            tall,
            "1,048,576 rows in an Excel sheet, and this reaches 1,048,577",
        ),
    ] {
        has(
            formats::write(&[("t".into(), table)], Format::Xlsx, true, &|_| {})
                .unwrap_err()
                .to_string(),
            message,
        );
    }
}

fn rows() -> impl Strategy<Value = Vec<Vec<String>>> {
    prop::collection::vec(
        (
            "[a-z]é?",
            "[a-z,;\"' \n\r\t_<&🚚]{0,8}(_x0041_)?",
            "[1-9][0-9]{0,18}",
        )
            .prop_map(|(a, b, c)| vec![a, b, c]),
        1..12,
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_number_is_written_as_the_decimal_library_writes_it(
        wide in -(1i128 << 95)..1i128 << 95,
        dropped in 0..96u32,
        scale in 0..=28u32,
    ) {
        let number = table::Decimal::from_i128_with_scale(wide >> dropped, scale);
        let mut plain = String::new();
        let mut styled = String::new();
        table::reading::number::write_plain(number, &mut plain).unwrap();
        prop_assert_eq!(plain, number.to_string());
        table::reading::NumberStyle::default().spell(number, &mut styled);
        prop_assert_eq!(styled, number.normalize().to_string());
    }

    #[test]
    fn write_then_read_returns_the_table(rows in rows()) {
        let table = Table::from_text(&["first", "second", "third"], &rows);
        let range = format!("A1:C{}", rows.len() + 1);
        for (name, format) in [
            ("t.csv", CSV),
            ("t.xlsx", Format::Xlsx),
            ("t.json", Format::Json),
        ] {
            let back = try_read(
                name,
                &write(&table, format).bytes,
                json!({"range": range, "separator": ","}),
            )
            .unwrap()
            .table;
            prop_assert_eq!(flat(&back), flat(&table), "{}", name);
        }
        let independent = csv::Reader::from_reader(&write(&table, CSV).bytes[..])
            .into_records()
            .map(|record| record.unwrap().iter().map(str::to_owned).collect())
            .collect::<Vec<Vec<_>>>();
        prop_assert_eq!(independent, rows);
    }

    #[test]
    fn any_text_goes_out_as_it_came(text in "[ab1,;\" \n\r]{1,60}") {
        if let Ok(found) = try_read("t.csv", text.as_bytes(), json!({})) {
            prop_assert_eq!(self::text(&found.table), text);
        }
    }
}

#[test]
fn records_that_straddle_blocks_and_chunks_are_whole() {
    let source: String = (0..30_000)
        .map(|row| {
            format!(
                "{row},\"line\r\nbreak, \"\"{}\"\"\",{}\r\n",
                "é".repeat(row % 17),
                row % 3
            )
        })
        .collect();
    let table = csv(&format!("id,note,kind\r\n{source}"));
    assert!(
        table
            .to_text()
            .iter()
            .enumerate()
            .all(|(row, cells)| cells[0] == row.to_string()
                && cells[1] == format!("line\r\nbreak, \"{}\"", "é".repeat(row % 17)))
    );
    assert_eq!(text(&table), format!("id,note,kind\r\n{source}"));
}

#[test]
fn figures_below_the_table_stay_under_their_columns_even_if_they_do_not_add_up() {
    let table = read(
        "t.csv",
        "Name,Gross,Tax,Net\nAl Lee,10.00,2.00,8.00\nBo \
         Roy,20.00,4.00,16.00\nTotal,30.00,6.01,23.99\n",
    )
    .table;
    for (step, expected) in [
        (
            json!({"op": "split", "column": "Name", "separator": " ", "into": ["a", "b"]}),
            "Total,,,30.00,6.01,23.99",
        ),
        (
            json!({"op": "remove_columns", "columns": ["Gross"]}),
            "Total,6.01,23.99",
        ),
        (
            json!({"op": "remove_columns", "columns": ["Tax"]}),
            "Total,30.00,23.99",
        ),
        (
            json!({"op": "reorder", "columns": ["Net"], "after": "Name"}),
            "Total,23.99,30.00,6.01",
        ),
    ] {
        assert_eq!(
            text(&run(&table, json!([step]))).lines().last(),
            Some(expected)
        );
    }
}

#[test]
fn subtotals_stay_in_the_file_and_never_count_twice() {
    let source = "Dept,Name,Pay\nA,Al,100\n,Bo,200\n,Subtotal A,300\nB,Cy,50\n,Total Gas,70\n,B \
                  total,120\n,Grand total,420\n";
    let table = read("t.csv", source).table;
    assert_eq!(text(&table), source);
    let figures =
        json!([{"fn": "sum", "column": "Pay", "as": "sum"}, {"fn": "count", "as": "rows"}]);
    let by_dept = json!([
        {"op": "fill_down", "columns": ["Dept"]},
        {"op": "new_table", "name": "n"},
        {"op": "group", "by": ["Dept"], "values": &figures},
    ]);
    assert_eq!(
        flat(&run(&table, by_dept)),
        "Dept|sum|rows / A|300|2 / B|120|2"
    );
    let running = run(
        &table,
        json!([{"op": "running_total", "column": "Pay", "as": "so far"}]),
    );
    assert_eq!(
        Vec::from_iter(running.to_text().iter().map(|row| row[3])),
        ["100", "300", "", "350", "420", ""]
    );
    let script = |js| run(&table, json!([{"op": "script", "js": js}]));
    assert_eq!(
        flat(&script(
            "rows => [{sum: rows.reduce((sum, row) => sum + row.Pay, 0)}]"
        )),
        "sum / 420"
    );
    let numbered = script("rows => rows.map((row, index) => ({...row, n: index + 1}))");
    assert_eq!(
        Vec::from_iter(numbered.to_text().iter().map(|row| row[3])),
        ["1", "2", "", "3", "4", ""]
    );
    let statement = read(
        "t.csv",
        "Date,What,Pay\n13/03/2026,Opening \
         balance,50\n14/03/2026,Rent,-12\n15/03/2026,Sale,5\n31/03/2026,Closing Balance,43\n",
    );
    let sum = json!({"op": "group", "values": figures});
    has(
        try_run(&statement.table, &[], json!([sum])).unwrap_err(),
        "may be a balance",
    );
    for (role, expected) in [("data", "sum|rows / 43|3"), ("balance", "sum|rows / -7|2")] {
        let answer = json!({"op": "set_role", "rows": ["Opening balance"], "role": role});
        assert_eq!(flat(&run(&statement.table, json!([answer, sum]))), expected);
    }
    let firm = read(
        "t.csv",
        "no,firm,pay\n1,Acme,5\n2,Bolt,6\n3,Total Gas,7\n4,Zed,8\n",
    )
    .table;
    assert_eq!(firm.data_rows().len(), 4);
    let twice = try_run(
        &table,
        &[("o", &table)],
        json!([{"op": "append", "table": "o"}]),
    )
    .unwrap()
    .0;
    assert_eq!(text(&twice).lines().last(), Some(",Grand total,840"));
}
