//! The files in `tests/cases/worked`, each with a recipe and its right answer.

use crate::support::*;
use serde_json::{Value, json};

/// The rows that the command writes, with the header first.
fn apply(name: &str, recipe: &Value, options: &[String]) -> Result<Value, String> {
    let is_input = |file: &std::path::PathBuf| file.file_stem().unwrap() == name;
    let files = std::fs::read_dir(path("tests/cases/worked")).unwrap();
    let input = files.map(|file| file.unwrap().path()).find(is_input);
    let folder = Folder::new();
    let recipe = folder.put("recipe.json", recipe.to_string());
    let output = folder.path("out.csv");
    let input = input.unwrap().display().to_string();
    let mut arguments = vec!["apply", &recipe, &input, "-o", &output, "--yes"];
    arguments.extend(options.iter().map(String::as_str));
    let (status, _, errors) = command(&arguments, "");
    if status != 0 {
        return Err(errors);
    }
    let shown = command(&["show", &output, "--json", "--header", "1"], "").1;
    Ok(serde_json::from_str(&shown).unwrap())
}

#[test]
fn every_worked_case_gives_its_answer() {
    let mut count = 0;
    for file in std::fs::read_dir(path("tests/cases/worked")).unwrap() {
        let file = file.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".case.json") else {
            continue;
        };
        let mut own: Value = serde_json::from_slice(&case(&format!("worked/{file}"))).unwrap();
        let folder = format!("={}/", path("tests/cases/worked").display());
        let options: Vec<String> = serde_json::from_value(own["args"].take()).unwrap();
        let mut options = Vec::from_iter(options.iter().map(|own| own.replace('=', &folder)));
        let asked = || apply(name, &own["recipe"], &options).unwrap_err();
        // Their checks allow these two questions.
        if name == "dr_cr_in_number_format" {
            has(asked(), "Closing Balance=cr-negative");
            options.push("--reading=Closing Balance=cr-negative".into());
        } else if name == "ids_differ_by_case" {
            has(asked(), "differ only in upper and lower case");
            own["recipe"]["steps"][0]["exact"] = json!(true);
        }
        let shown = apply(name, &own["recipe"], &options).unwrap();
        assert_eq!(shown["columns"], own["columns"], "{name}");
        assert_eq!(shown["rows"], own["rows"], "{name}");
        count += 1;
    }
    assert_eq!(count, 13);
}
