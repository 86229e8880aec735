//! Which crates may know of which.

use crate::support::path;
use std::process::Command;

fn dependencies(package: &str) -> Vec<String> {
    let arguments = [
        "tree",
        "--offline",
        "--edges",
        "normal",
        "--prefix",
        "none",
        "--package",
        package,
    ];
    let output = Command::new(env!("CARGO"))
        .args(arguments)
        .current_dir(path(""))
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.starts_with(package),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    text.lines()
        .skip(1)
        .filter_map(|line| line.split(' ').next())
        .map(str::to_owned)
        .collect()
}

#[test]
fn only_the_sandbox_links_quickjs() {
    let links_it = |package| {
        dependencies(package)
            .iter()
            .any(|name| name.starts_with("rquickjs"))
    };
    assert!(links_it("countersign-sandbox"));
    assert!(
        !links_it("countersign-planner")
            && !links_it("countersign-steps")
            && !links_it("countersign-engine")
    );
}

#[test]
fn table_knows_no_other_crate_of_ours() {
    assert!(
        dependencies("countersign-table")
            .iter()
            .all(|name| !name.starts_with("countersign"))
    );
}

#[test]
fn only_recalc_links_the_formula_engine() {
    let links_it = |package| dependencies(package).contains(&"formualizer-eval".to_owned());
    assert!(links_it("countersign-recalc"));
    assert!(!links_it("countersign-engine") && !links_it("countersign-web"));
}
