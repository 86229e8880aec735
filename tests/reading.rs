use crate::support::*;
use origin::HasOrigin;
use rust_xlsxwriter::{Format, Formula, Workbook};
use serde_json::{Value, json};
use table::Formatter;

#[test]
fn every_case_gives_its_expected_rows() {
    let mut checked = 0;
    for entry in std::fs::read_dir(path("tests/cases"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let Ok(expected) = std::fs::read(entry.with_extension("expected.json")) else {
            continue;
        };
        let mut expected: Value = serde_json::from_slice(&expected).unwrap();
        let shown: Value =
            serde_json::from_str(&command(&["show", entry.to_str().unwrap(), "--json"], "").1)
                .unwrap();
        if entry.ends_with("formula_no_cached_value.xlsx") {
            expected["rows"][1][2] = json!("#NO RESULT");
            expected["rows"][2][2] = json!("#NO RESULT");
            has(&shown["warnings"], "no stored result");
        }
        assert_eq!(
            json!(
                [
                    &[shown["columns"].clone()],
                    &shown["rows"].as_array().unwrap()[..]
                ]
                .concat()
            ),
            expected["rows"],
            "{entry:?}"
        );
        assert_eq!(shown["sheet"], expected["sheet"]);
        checked += 1;
    }
    assert_eq!(checked, 21);
    has(
        read("f.xlsx", case("far_away_cell.xlsx")).warnings,
        "XFD1048570",
    );
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for text in [
        "name,qty\nAda,1\nBen,2\n",
        "name;qty\r\nAda;1\r\nBen;2",
        "name\tqty\rAda\t1\rBen\t2\r",
        "name|qty\nAda|1\nBen|2\n",
        "sep=;\nname;qty\nAda;1\nBen;2\n",
        "\u{feff}\"name\",\"qty\"\n\"Ada\",\"1\"\n\"Ben\",\"2\"\n",
        "'name','qty'\n'Ada','1'\n'Ben','2'\n",
        "\"name\", \"qty\"\n\"Ada\", \"1\"\n\"Ben\", \"2\"\n",
        "\n\nname,qty\n\nAda,1\n,\nBen,2\n\n\n",
        "name,qty\r\r\nAda,1\r\r\nBen,2\r\r\n",
        "name,qty,,\nAda,1,,\nBen,2,,\n",
        ",,\n,name,qty\n,Ada,1\n,Ben,2\n",
        "Stock report\nname,qty\nAda,1\nBen,2\n",
        "Stock report, March\n\nname;qty\nAda;1\nBen;2\n",
        "Stock,\nPrinted:,today\n,\nname,qty\nAda,1\nBen,2\n",
        "name,qty\nAda,1\nBen,2\nTotal,3\n",
        "name,qty\nAda,1\nBen,2\n,3\n",
        "name,qty\nAda,1\nBen,2\n\nSource: the stock room\n",
        "[{\"name\":\"Ada\",\"qty\":1},{\"name\":\"Ben\",\"qty\":2}]",
        "{\"name\":\"Ada\",\"qty\":1}\n{\"qty\":2,\"name\":\"Ben\"}\n",
        "{\"count\":2,\"data\":[{\"name\":\"Ada\",\"qty\":1},{\"name\":\"Ben\",\"qty\":2}]}",
    ] {
        let table = read("t.txt", text).table;
        assert_eq!(flat(&table), "name|qty / Ada|1 / Ben|2", "{text:?}");
        if table.origin().dialect.is_some() {
            assert_eq!(String::from_utf8(write(&table, CSV).bytes).unwrap(), text);
        }
    }
}

#[test]
fn data_is_not_mistaken_for_a_header_or_a_footer() {
    for (text, expected) in [
        (
            ",Q1,Q2\nNorth,1,2\nSouth,3,4\n",
            "|Q1|Q2 / North|1|2 / South|3|4",
        ),
        (",qty\nAda,1\nBen,2\n", "|qty / Ada|1 / Ben|2"),
        (
            "region,2024,2025\nNorth,1,2\nSouth,3,4\n",
            "region|2024|2025 / North|1|2 / South|3|4",
        ),
        ("Ada,1\nBen,2\nCy,5\n", "| / Ada|1 / Ben|2 / Cy|5"),
        (
            "firm,city,n\nShell,London,1\nBP,London,2\nTotal,Paris,7\n",
            "firm|city|n / Shell|London|1 / BP|London|2 / Total|Paris|7",
        ),
        ("a,b,c\n1,2,3\n4,5\nx\n", "a|b|c / 1|2|3 / 4|5| / x||"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "a|b| / 1|2| / 3|4|5 / 6|7|"),
        ("Betrag\n12,5\n3,75\n", "Betrag / 12,5 / 3,75"),
        ("name\nSmith, Jo\nDoe, Al\n", "name / Smith, Jo / Doe, Al"),
        ("id,tags\n1,a;b\n2,c;d\n", "id|tags / 1|a;b / 2|c;d"),
        (
            "a,b\n\"say \"hi\", ok\",1\nx,2\n",
            "a|b / say \"hi\", ok|1 / x|2",
        ),
    ] {
        let table = read("t.csv", text).table;
        assert_eq!(flat(&table), expected);
        assert_eq!(write(&table, CSV).bytes, text.as_bytes(), "{text:?}");
    }
    has(
        read("t.csv", "k,v\na,1\nSubtotal,4\nb,2\nc,9\n").warnings,
        "Perhaps a subtotal and not data: row 3",
    );
    has(
        read("t.tsv", "a\tb\tc\nx\t\"big\t1\ny\t3\"\t2\nz\tok\t3\n").warnings,
        "LiteralQuotes",
    );
}

#[test]
fn encodings_are_found_and_kept() {
    use encoding_rs::*;
    for (encoding, text) in [
        (WINDOWS_1252, "Item,Amount\nRent,£1200.00\nCoffee,£12.40\n"),
        (
            WINDOWS_1252,
            "Item,Amount (£)\nRent,1200.00\nCoffee,12.40\n",
        ),
        (
            WINDOWS_1252,
            "Item,Amount\nCafé Müller,£1200.00\nTea,-£12.40\nFare,¥300\nWine,12\u{a0}€\nFlour,1½\n",
        ),
        (
            WINDOWS_1250,
            "Imię,Miasto\nŁukasz Żak,Łódź\nMałgorzata,Wrocław\n",
        ),
        (
            SHIFT_JIS,
            "名前,都市\n田中太郎,東京都港区\n鈴木さくら,大阪府です\n",
        ),
        (
            GBK,
            "姓名,城市\n张三丰,北京市朝阳区\n李四光,上海市浦东新区\n",
        ),
        (
            BIG5,
            "姓名,城市\n張三豐,臺北市信義區\n李四光,高雄市的地址\n",
        ),
        (EUC_KR, "이름,도시\n김철수,서울특별시\n이영희,부산광역시\n"),
        (
            WINDOWS_1251,
            "Имя,Город\nИван Петров,Москва\nМария,Санкт-Петербург\n",
        ),
        (
            WINDOWS_1250,
            "Jméno,Město\nJiří Šťastný,Plzeň\nŽofie Nováková,České Budějovice\n",
        ),
    ] {
        let bytes = encoding.encode(text).0;
        let table = read("t.csv", &bytes).table;
        assert_eq!(
            flat(&table),
            text.trim().replace(',', "|").replace('\n', " / ")
        );
        assert_eq!(write(&table, CSV).bytes, &*bytes);
    }
    let utf16: Vec<u8> = "\u{feff}a\tb\r\né\t🚚\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(flat(&read("t.txt", &utf16).table), "a|b / é|🚚");
    assert_eq!(write(&read("t.txt", &utf16).table, CSV).bytes, utf16);
    // The only letter that is not ASCII comes several blocks in.
    let late = [
        b"name,note\n".to_vec(),
        [&b"plain,"[..], &[b'x'; 990], b"\n"].concat().repeat(1200),
        b"Cr\xe8me br\xfbl\xe9e,caf\xe9\n".to_vec(),
    ]
    .concat();
    assert_eq!(
        read("t.csv", late).table.to_text().pop().unwrap(),
        ["Crème brûlée", "café"]
    );
}

#[test]
fn a_column_has_one_reading() {
    for (cells, kind, meanings) in [
        ("12,5;-1.204,75", "number", "12.5;-1204.75"),
        ("$1,200.00;($45.10);-$3.00;7", "number", "1200;-45.1;-3;7"),
        ("1 234,50 €;5,00- €", "number", "1234.5;-5"),
        (
            "1'234.5;12,34,567.00;1.5E+3",
            "number",
            "1234.5;1234567;1500",
        ),
        ("12%;0.5%;7", "number", "0.12;0.005;odd"),
        ("$5;$6;€7", "number", "5;6;odd"),
        ("3;N/A;4;tbd", "number", "3;odd;4;odd"),
        ("0.30000000000000004;1", "number", "0.30000000000000004;1"),
        ("06/02/2025;27/02/2025", "date", "2025-02-06;2025-02-27"),
        (
            "2/6/25;2/27/25 1:05 pm",
            "date",
            "2025-02-06;2025-02-27T13:05:00",
        ),
        (
            "5 Mar 2024;March 6th, 2024;7. März 2024;2024年3月8日",
            "date",
            "2024-03-05;2024-03-06;2024-03-07;2024-03-08",
        ),
        ("9:30;11:15 PM", "time", "9:30:00;23:15:00"),
        ("38:30:00;0:15", "duration", "38:30:00;0:15:00"),
        ("true;FALSE", "boolean", "TRUE;FALSE"),
        ("007;12", "text", "007;12"),
        ("9007199254740993;1", "text", "9007199254740993;1"),
        (
            "+819012345678;+447700900123",
            "text",
            "+819012345678;+447700900123",
        ),
        ("NA;3-11;12E3;1.2.10", "text", "NA;3-11;12E3;1.2.10"),
    ] {
        let table = table::Table::from_text(
            &["c"],
            &cells.split(';').map(|cell| vec![cell]).collect::<Vec<_>>(),
        );
        let column = &table.columns[0];
        let meaning = |row: &u32| {
            if column.reading.is_odd(column.cells.get(*row)) {
                "odd".into()
            } else {
                column.value(*row).to_string()
            }
        };
        assert_eq!(
            (
                column.reading.type_name(),
                &*table.rows.iter().map(meaning).collect::<Vec<_>>().join(";")
            ),
            (kind, meanings)
        );
        assert!(column.alternative.is_none(), "{cells}");
    }
}

#[test]
fn an_ambiguous_column_is_asked_about_by_the_first_step_that_needs_it() {
    for (text, reading, sorted) in [
        (
            "d\n03/04/2025\n04/03/2025\n",
            "dmy",
            "d / 04/03/2025 / 03/04/2025",
        ),
        ("d\n1.234\n5\n", "decimal-comma", "d / 5 / 1.234"),
    ] {
        let table = csv(text);
        let sort = json!({"op": "sort", "by": [{"column": "d"}]});
        assert!(try_run(&table, &[], json!([{"op": "trim"}])).is_ok());
        has(try_run(&table, &[], json!([sort])).unwrap_err(), "could be");
        assert_eq!(
            flat(&run(
                &table,
                json!([{"op": "read_as", "column": "d", "reading": reading}, sort])
            )),
            sorted
        );
    }
}

fn report() -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Sales").unwrap();
    sheet
        .merge_range(0, 1, 0, 4, "Quarterly sales", &Format::new())
        .unwrap()
        .write_row(2, 1, ["Region", "Net", "Secret", "Gross"])
        .unwrap();
    sheet
        .merge_range(3, 1, 4, 1, "North", &Format::new())
        .unwrap()
        .write(5, 1, "South")
        .unwrap()
        .write(6, 1, "Total")
        .unwrap();
    for (row, net) in [(3, 1200.5), (4, 10.0), (5, 20.0)] {
        sheet
            .write_with_format(row, 2, net, &Format::new().set_num_format("#,##0.00"))
            .unwrap()
            .write(row, 3, "s")
            .unwrap();
        sheet
            .write(
                row,
                4,
                Formula::new(format!("C{}*2", row + 1)).set_result((net * 2.0).to_string()),
            )
            .unwrap();
    }
    sheet
        .write(6, 2, Formula::new("SUM(C4:C6)").set_result("1230.5"))
        .unwrap()
        .set_column_hidden(3)
        .unwrap()
        .set_row_hidden(5)
        .unwrap();
    book.add_worksheet()
        .set_name("Private")
        .unwrap()
        .set_hidden(true)
        .write_column(0, 0, ["name", "Ada"])
        .unwrap();
    book.save_to_buffer().unwrap()
}

#[test]
fn hidden_content_enters_a_table_only_by_choice() {
    let read = |options| try_read("r.xlsx", &report(), options).unwrap();
    assert_eq!(
        read(json!({})).undecided_hidden.unwrap(),
        "1 row (6) and 1 column (D)"
    );
    assert_eq!(
        flat(&read(json!({"include_hidden": false})).table),
        "Region|Net|Gross / North|1200.5|2401 / North|10|20"
    );
    assert_eq!(
        flat(&read(json!({"include_hidden": true})).table),
        "Region|Net|Secret|Gross / North|1200.5|s|2401 / North|10|s|20 / South|20|s|40"
    );
    let private = read(json!({"sheet": "Private"}));
    assert!(private.undecided_hidden.is_some() && private.table.columns.is_empty());
}

#[test]
fn formats_are_shown_and_stale_results_are_never_used() {
    let table = try_read("r.xlsx", &report(), json!({"include_hidden": true}))
        .unwrap()
        .table;
    assert_eq!(
        Formatter::new(&table.columns[1]).show(table.columns[1].cells.get(3)),
        "1,200.50"
    );
    let total = json!({"op": "group", "values": [{"column": "Gross", "fn": "sum", "as": "g"}]});
    assert_eq!(
        flat(&run(
            &table,
            json!([
                {"op": "change_case", "columns": ["Region"], "to": "upper"},
                {"op": "sort", "by": [{"column": "Net"}]},
                total,
            ])
        )),
        "g / 2461"
    );
    let edited = run(
        &table,
        json!([{"op": "calculate", "column": "Net", "formula": "[Net] + 1"}]),
    );
    has(
        try_run(&edited, &[], json!([total])).unwrap_err(),
        "out of date",
    );
    has(
        formats::write(&[("t".into(), edited.clone())], CSV, true, &|_| {})
            .unwrap_err()
            .to_string(),
        "out of date",
    );
    assert_eq!(
        flat(&run(
            &edited,
            json!([{"op": "calculate", "column": "Gross", "formula": "[Net] * 2"}, total])
        )),
        "g / 2467"
    );
}

#[test]
fn a_cover_sheet_is_passed_over() {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet()
        .write(0, 0, "Exported on Monday")
        .unwrap();
    book.add_worksheet()
        .write_row_matrix(0, 0, [["name", "city"], ["Ada", "Lagos"]])
        .unwrap();
    assert_eq!(
        flat(&read("t.xlsx", book.save_to_buffer().unwrap()).table),
        "name|city / Ada|Lagos"
    );
}

#[test]
fn a_sheet_reads_the_same_however_its_xml_is_spelt() {
    let plain = write(
        &csv("name,qty,day\n\" a&b \",1.5,2026-01-31\n_x0041_,,\nZoë,-3,2026-02-01\n"),
        formats::Format::Xlsx,
    )
    .bytes;
    let spellings: [fn(String) -> String; 3] = [
        |xml| xml.replace("<c ", "\n  <c ").replace("</row>", "\n</row>"),
        |xml| xml.replace("<c r=", "<c  r="),
        |xml| {
            xml.replace("<row r=\"3\"", "<row r=\"9\"/><row r=\"3\"")
                .replace("<v>1.5", "<v>&#49;.5")
        },
    ];
    for spelling in spellings {
        assert_eq!(
            flat(&read("t.xlsx", altered(&plain, "sheet1.xml", spelling)).table),
            flat(&read("t.xlsx", &plain).table)
        );
    }
}
