//! Comparing two files pairs each record with itself.

use crate::editing::{input, opened};
use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;

fn compared(old: &str, new: &str) -> (Tab, Review) {
    let tab = opened(&format!("{old}.csv"));
    tab.import(&format!("{new}.csv"), input(&format!("{new}.csv")));
    let comparison = Comparison {
        old: (tab.id(old), None),
        new: (tab.id(new), None),
        ..Default::default()
    };
    let screen = tab.send(Command::Compare(comparison));
    let review = screen
        .review()
        .unwrap_or_else(|| panic!("{:?}", screen.notice))
        .clone();
    (tab, review)
}

#[test]
fn a_line_number_is_not_the_key_and_the_report_names_the_record() {
    let (tab, _) = compared("list-march", "list-april");
    has(
        tab.grid(),
        "+1|A-05|Anchor|5.00 / 1>2|B-10|Bolt|1.50 / 2>3|C-20|Chain|8.40 / \
         3>4|H-30|Hinge|12.00>12.50 / ",
    );
    let report = String::from_utf8(tab.download(Export::ChangeReport)).unwrap();
    has(report.lines().find(|line| line.contains("12.50")), "H-30");
}

#[test]
fn totals_are_right_across_decimal_marks() {
    let (tab, review) = compared("prices-march", "prices-april-eu");
    let total = review
        .alerts
        .iter()
        .find(|alert| alert.text.contains("total"))
        .unwrap();
    has(&total.text, "from 1,278.00 to 1,332.65");
    assert_eq!(tab.grid().matches('>').count(), 3);
}

#[test]
fn dates_are_compared_by_the_day_that_they_mean() {
    let (tab, _) = compared("p-old", "p-new");
    let grid = tab.grid();
    let line = |start: &str| {
        grid.split(" / ")
            .find(|line| line.starts_with(start))
            .unwrap_or_else(|| panic!("{grid}"))
    };
    assert!(line("Nut|M6").contains('>'), "{grid}");
    assert!(
        !line("Bolt|M4").contains('>') && !line("Lock|L").contains('>'),
        "{grid}"
    );
}

#[test]
fn a_repeated_row_does_not_pair_unrelated_ones() {
    let (tab, _) = compared("dup-old", "dup-new");
    let mut lines: Vec<String> = tab.grid().split(" / ").map(str::to_owned).collect();
    lines.sort();
    let expected = [
        "+Hook|10|0.10",
        "+Rope|10|0.75",
        "-Nut|10|0.75",
        "-Washer|10|0.10",
        "Bolt|10|1.50",
        "Bolt|10|1.50",
        "Screw|50|2.00>2.20",
    ];
    assert_eq!(lines, expected);
}

fn compared_texts(old: &str, new: &str, keys: &[&str], tolerance: &str) -> (Tab, Vec<Alert>) {
    let tab = Tab::with("old.csv", old);
    tab.import("new.csv", new);
    let screen = tab.send(Command::Compare(Comparison {
        old: (tab.id("old"), None),
        new: (tab.id("new"), None),
        keys: keys.iter().map(|key| key.to_string()).collect(),
        tolerance: tolerance.into(),
    }));
    (tab, screen.review().unwrap().alerts.clone())
}

#[test]
fn totals_are_those_of_the_two_files() {
    let (_, alerts) = compared_texts(
        "Id,Price\nA,$10.00\nB,$20.00\n",
        "Id,Price\nA,€10.00\nB,€21.00\n",
        &[],
        "",
    );
    has(alerts, "from $30.00 to €31.00");
    let (_, alerts) = compared_texts(
        "Id;Sum\nA;10,00\nB;20,00\n",
        "Id;Sum\nA;10,04\nB;20,10\n",
        &[],
        "0,05",
    );
    has(alerts, "from 30,00 to 30,14");
}

#[test]
fn rows_that_share_a_key_are_told_apart_by_their_other_cells() {
    let (tab, alerts) = compared_texts(
        "Account,Item,Sum\nX,a,10\nX,b,20\nX,c,30\n",
        "Account,Item,Sum\nX,b,21\nX,c,30\n",
        &["Account"],
        "",
    );
    assert_eq!(tab.grid(), "-X|a|10 / X|b|20>21 / X|c|30");
    has(alerts, "the same key");
}

#[test]
fn whole_amounts_that_happen_not_to_repeat_are_not_the_key() {
    let old = "Id,Who,Sum\n1,Acme,100\n2,Bolt,200\n3,Cog,300\n3,Cog,50\n";
    let new = "Id,Who,Sum\n1,Acme,200\n2,Bolt,100\n3,Cog,300\n3,Cog,60\n";
    let (tab, alerts) = compared_texts(old, new, &[], "");
    assert_eq!(
        tab.grid(),
        "1|Acme|100>200 / 2|Bolt|200>100 / 3|Cog|300 / 3|Cog|50>60"
    );
    has(alerts, "from 650 to 660");
}

#[test]
fn line_numbers_are_seen_through_wherever_a_long_list_shifts() {
    let list = |skipped: u32| {
        let items = (0..12_000).filter(|item| *item != skipped);
        let lines = (1..)
            .zip(items)
            .map(|(line, item)| format!("{line},P{item},{}\n", item % 3));
        csv(&format!("No,Code,Bin\n{}", lines.collect::<String>()))
    };
    for skipped in [0, 6_000, 11_990] {
        let compared = engine::compare::compare(&list(u32::MAX), &list(skipped), &[], "").unwrap();
        assert_eq!(compared.key_names(), ["Code"]);
    }
}
