//! Replays a model's answers to `countersign prompt`. The tasks, their expected results and the
//! answers are all model-written: the results were worked out in Python, and each answer from the
//! request's text alone.

use crate::support::*;
use serde_json::Value;
use table::reading::{Choice, date, number::NumberStyle};

/// The same text, or the same number or day as the task's own file would spell it.
fn is_same(task: &Value, ours: &str, expected: &str) -> bool {
    let is_code =
        |text: &str| text.len() > 1 && text.starts_with('0') && !text.contains(['.', ',']);
    let style = NumberStyle {
        decimal_comma: task["decimal_comma"] == true,
        ..Default::default()
    };
    let order = if task["month_first"] == true {
        date::Order::MonthFirst
    } else {
        date::Order::DayFirst
    };
    let bare: String = ours.chars().filter(|c| !"£$€".contains(*c)).collect();
    let number = expected
        .parse()
        .ok()
        .filter(|_| !is_code(expected) && !is_code(ours));
    let day = expected
        .get(4..5)
        .filter(|mark| *mark == "-")
        .and(date::parse(expected, date::Order::YearFirst));
    ours == expected
        || number.is_some_and(|number| style.parse(bare.trim()) == Some(number))
        || day.is_some_and(|day| date::parse(ours, order) == Some(day))
}

/// Of the readings that the command offers, the one that the task's user would give.
fn is_true_reading(task: &Value, reading: &str) -> bool {
    let order = if task["month_first"] == true {
        Choice::Mdy
    } else {
        Choice::Dmy
    };
    let mark = if task["decimal_comma"] == true {
        Choice::DecimalComma
    } else {
        Choice::DecimalPoint
    };
    [order, mark]
        .iter()
        .any(|choice| reading.ends_with(&format!("={}", choice.name())))
}

fn check(task: &Value, answer: &str, options: &[&str]) -> Result<(), String> {
    let folder = Folder::new();
    let files = task["files"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, text)| (name, folder.put(name, text.as_str().unwrap())));
    let files: Vec<_> = files.collect();
    let others: Vec<_> = files[1..]
        .iter()
        .map(|(name, path)| format!("--table={}={path}", name.split('.').next().unwrap()))
        .collect();
    let recipe = folder.put("answer.md", answer);
    let out = folder.path("result.tsv");
    let arguments = [
        "apply",
        &recipe,
        &files[0].1,
        "-o",
        &out,
        "--yes",
        "--table-only",
    ];
    let (status, _, errors) = command(
        &[
            &arguments[..],
            &others.iter().map(String::as_str).collect::<Vec<_>>(),
            options,
        ]
        .concat(),
        "",
    );
    // Where a column could be read two ways, the user is asked, and knows.
    let offered: Vec<_> = errors
        .split("--reading \"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
        .collect();
    if status != 0 {
        let reading = offered
            .iter()
            .find(|reading| is_true_reading(task, reading))
            .ok_or(&errors)?;
        return check(task, answer, &[options, &["--reading", reading]].concat());
    }
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(b'\t')
        .from_path(out)
        .unwrap();
    let mut ours: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
    for (index, row) in serde_json::from_value::<Vec<Vec<String>>>(task["expected"].clone())
        .unwrap()
        .iter()
        .enumerate()
    {
        let agrees = |own: &Vec<String>| {
            own.len() == row.len()
                && own
                    .iter()
                    .zip(row)
                    .all(|(own, cell)| is_same(task, own, cell))
        };
        match ours
            .iter()
            .take(if task["any_order"] == true && index > 0 {
                usize::MAX
            } else {
                1
            })
            .position(agrees)
        {
            Some(place) => _ = ours.remove(place),
            None => return Err(format!("{:?} where {row:?} was expected", ours.first())),
        }
    }
    if ours.is_empty() {
        Ok(())
    } else {
        Err(format!("{ours:?} too"))
    }
}

#[test]
fn a_swapped_day_or_decimal_mark_is_not_the_same() {
    let task = serde_json::json!({});
    assert!(is_same(&task, "03/04/2026", "2026-04-03") && is_same(&task, "1,250", "1250"));
    assert!(!is_same(&task, "04/03/2026", "2026-04-03") && !is_same(&task, "1,250", "1.25"));
}

#[test]
fn a_models_first_answers_give_the_expected_tables() {
    let mut paths: Vec<_> = std::fs::read_dir(path("tests/tasks"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    paths.sort();
    assert_eq!(paths.len(), 50);
    let wrong = paths.iter().filter_map(|path| {
        let answer = std::fs::read_to_string(path.with_extension("answer.md")).unwrap();
        let task = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        Some(format!(
            "{}: {}",
            path.file_stem()?.display(),
            check(&task, &answer, &[]).err()?
        ))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
