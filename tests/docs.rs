use crate::support::{has, path};

const MARK: &str = "<!-- From here on, this page is made from the Step enum. UPDATE_DOCS=1 ./dev \
                    run cargo test docs -->\n\n";

#[test]
fn the_reference_and_the_schema_are_those_of_the_step_enum() {
    let page = std::fs::read_to_string(path("docs/steps.md")).unwrap();
    let reference = format!(
        "{}{MARK}{}",
        page.split(MARK).next().unwrap(),
        steps::schema::reference(|_| true)
    );
    for (name, wanted) in [
        ("docs/steps.md", reference),
        (
            "docs/step.schema.json",
            format!("{:#}\n", steps::schema::schema()),
        ),
    ] {
        if std::env::var("UPDATE_DOCS").is_ok() {
            std::fs::write(path(name), &wanted).unwrap();
        }
        assert!(
            std::fs::read_to_string(path(name)).unwrap() == wanted,
            "{name} is out of date"
        );
    }
}

#[test]
fn every_test_that_security_md_names_exists() {
    let text = |relative: &str| std::fs::read_to_string(path(relative)).unwrap();
    let page = text("SECURITY.md");
    let rows: Vec<_> = page
        .lines()
        .filter(|line| {
            line.split('|')
                .nth(1)
                .is_some_and(|cell| cell.trim().parse::<u8>().is_ok())
        })
        .collect();
    assert_eq!(rows.len(), 28);
    for name in rows
        .iter()
        .flat_map(|row| row.split('`').skip(1).step_by(2))
    {
        match (name.split_once("::"), name.split_once(": ")) {
            (Some((module, test)), _) => {
                assert!(
                    text(&format!("tests/{module}.rs")).contains(&format!("fn {test}")),
                    "{name}"
                )
            }
            (_, Some((file, title))) => {
                assert!(
                    text(&format!("e2e/{file}.spec.js")).contains(title.trim_matches('"')),
                    "{name}"
                )
            }
            _ => assert!(name == "audit" || path(name).exists(), "{name}"),
        }
    }
}

#[test]
fn deployment_waits_for_the_audit() {
    let workflow =
        |name: &str| std::fs::read_to_string(path(".github/workflows").join(name)).unwrap();
    has(workflow("checks.yml"), "check advisories licenses");
    for name in ["pages.yml", "release.yml"] {
        has(workflow(name), "uses: ./.github/workflows/checks.yml");
        has(workflow(name), "needs: checks");
    }
}

#[test]
fn the_manual_lists_each_function_that_is_worked_out() {
    let manual = std::fs::read_to_string(path("docs/formulas.md")).unwrap();
    let start = manual.find("ABS, ").unwrap();
    let list = manual[start..].split('.').next().unwrap();
    let mut listed = Vec::from_iter(workbook::formula::functions::listed());
    listed.sort_unstable();
    assert_eq!(Vec::from_iter(list.split(',').map(str::trim)), listed);
}
