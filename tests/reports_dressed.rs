//! Known tables, dressed as reports. `REPORTS=n` sets how many.

use crate::support::reports::{Report, dressed, with_coincidence};
use crate::support::*;
use formats::Scope;
use serde_json::json;
use table::{Decimal, Role, Table};

fn table_of(report: &Report) -> Result<Table, String> {
    let mut source = std::io::Cursor::new(&report.text);
    let book = formats::read(
        &mut source,
        "t.csv",
        &Default::default(),
        Scope::VisibleSheets,
        &|_| {},
    );
    let mut tables = book
        .map_err(|error| error.to_string())?
        .found
        .into_iter()
        .map(|found| found.table);
    tables
        .find(|table| table.find(&report.amount).is_some())
        .ok_or("no table has the column".into())
}

/// Whether the sum needed a question. Any question is answered truthfully.
fn check(report: &Report) -> Result<bool, String> {
    let mut table = table_of(report)?;
    let sum = json!([{"op": "group", "values": [{"fn": "sum", "column": report.amount}]}]);
    let asks = try_run(&table, &[], sum.clone()).is_err();
    if asks {
        // A difference from the file's own total sends the user to look at every row.
        let doubtful: Vec<u32> = match table.roles.disputes.is_empty() {
            true => Vec::from_iter(
                table
                    .row_roles()
                    .filter(|own| own.in_doubt)
                    .map(|own| own.row),
            ),
            false => table.rows.to_vec(),
        };
        let (data, others): (Vec<u32>, Vec<u32>) = doubtful
            .iter()
            .partition(|row| report.records.contains(row));
        table.set_role(&data, Role::Data);
        table.set_role(&others, Role::Note);
        std::sync::Arc::make_mut(&mut table.roles).disputes.clear();
    }
    let (summary, _) = try_run(&table, &[], sum)?;
    let data = table.data_rows();
    match summary.columns[0].value(0) {
        _ if let Some(lost) = report.records.iter().find(|row| !data.holds(**row)) => {
            Err(format!("row {} is lost", lost + 1))
        }
        table::Value::Number(sum) if sum == Decimal::new(report.sum, 2) => Ok(asks),
        other => Err(format!("the sum is {other}")),
    }
}

/// The share of files that needed a question, in percent.
fn share_asked(count: u64, make: fn(u64) -> Report) -> f64 {
    let count = std::env::var("REPORTS").map_or(count, |count| count.parse().unwrap());
    let half = |first: u64| {
        Vec::from_iter(
            (first..count)
                .step_by(2)
                .map(|seed| (seed, check(&make(seed)))),
        )
    };
    let outcomes = std::thread::scope(|scope| {
        let odd = scope.spawn(|| half(1));
        [half(0), odd.join().unwrap()].concat()
    });
    let mut wrong: Vec<_> = outcomes
        .iter()
        .filter_map(|(seed, own)| Some((*seed, own.clone().err()?)))
        .collect();
    wrong.sort_by_key(|(seed, _)| make(*seed).text.len());
    let asked = outcomes.iter().filter(|(_, own)| *own == Ok(true)).count();
    println!("{asked} of {count} asked");
    if let Some((seed, fault)) = wrong.first() {
        panic!(
            "{} are wrong. In seed {seed}, {fault}:\n{}",
            wrong.len(),
            make(*seed).text
        );
    }
    asked as f64 * 100.0 / count as f64
}

#[test]
fn a_dressed_report_never_gives_a_wrong_sum_and_seldom_asks() {
    assert!(share_asked(10_000, dressed) < 5.0);
}

#[test]
fn a_value_that_happens_to_equal_a_sum_is_not_lost() {
    assert!(share_asked(2_000, with_coincidence) < 5.0);
}

#[test]
fn a_dressed_report_goes_out_as_it_came() {
    for report in (0..300).map(dressed) {
        let written = write(&read("t.csv", &report.text).table, CSV);
        assert_eq!(String::from_utf8(written.bytes).unwrap(), report.text);
    }
}
