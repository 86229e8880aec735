//! Workspace scripts. Their limits are tested in the browser, where they can fail differently.

use crate::history::{TABLE, set};
use crate::support::tab::{Disk, Tab};
use crate::support::*;
use protocol::*;
use serde_json::json;

fn script(tab: &Tab, output: &str, body: &str) -> Screen {
    tab.send(Command::Open(Place::Script {
        manifest: None,
        run: false,
    }));
    let draft = ScriptDraft {
        name: "report".into(),
        inputs: vec!["t".into()],
        outputs: vec![output.into()],
        source: format!("({{fs}}) => {{\n{body}\n}}"),
    };
    tab.send(Command::RunScript(draft))
}

#[test]
fn outputs_are_reviewed_committed_together_and_marked_when_stale() {
    let tab = Tab::with("t.csv", TABLE);
    let body = "const rows = fs.readRows('/inputs/t'); console.log(rows.length, rows[0]);
        fs.writeText('/outputs/r.md', `Sum ${rows.reduce((sum, row) => sum + row.qty, \
                0)}\\n\\n${chart({type: 'bar', title: 'Stock', x: rows.map(row => row.name), \
                series: [{name: 'qty', values: rows.map(row => row.qty)}]})}`);";
    let screen = script(&tab, "outputs/r.md", body);
    assert_eq!(
        screen.script().cloned().unwrap().console,
        ["3 {\"name\":\"Ada\",\"qty\":1}"]
    );
    assert!(
        matches!(screen.page, Some(Page::Report { html, .. }) if html.contains("<svg") && html.contains("Canary") && html.contains("<rect"))
    );
    assert!(screen.workspace.files.is_empty());
    tab.approve();
    tab.edit(set("qty", "5"));
    assert_eq!(
        tab.screen()
            .workspace
            .files
            .iter()
            .map(|file| (&*file.path, !file.outdated.is_empty()))
            .collect::<Vec<_>>(),
        [
            ("outputs/r.md", true),
            ("scripts/report.js", false),
            ("workflows/report.json", false)
        ]
    );
    let review = tab
        .send(Command::Open(Place::Script {
            manifest: Some("workflows/report.json".into()),
            run: true,
        }))
        .review()
        .cloned()
        .unwrap();
    assert_eq!(
        review.files[0].lines[..2],
        [
            (Fate::Removed, "Sum 6".into()),
            (Fate::Added, "Sum 15".into())
        ]
    );
    tab.reopened().edit(set("qty", "6"));
    has(
        tab.try_approve().notice,
        "“t” changed after this was prepared",
    );
}

#[test]
fn a_script_does_not_count_subtotals() {
    let tab = Tab::with(
        "t.csv",
        "name,pay\nAl,100\nBo,200\nSubtotal,300\nCy,50\nDi,70\n",
    );
    let body = "fs.writeText('/outputs/r.md', `${fs.readRows('/inputs/t').reduce((sum, row) => \
                sum + row.pay, 0)}`);";
    assert_eq!(
        script(&tab, "outputs/r.md", body)
            .review()
            .cloned()
            .unwrap()
            .files[0]
            .lines,
        [(Fate::Added, "420".into())]
    );
}

#[test]
fn a_script_reaches_only_what_its_manifest_declares() {
    let tab = Tab::with("t.csv", TABLE);
    tab.import("secret.md", "hidden");
    for (output, body, cause) in [
        (
            "outputs/a.txt",
            "fs.readText('/inputs/inputs/secret.md')",
            "not one of this script's inputs",
        ),
        (
            "outputs/a.txt",
            "try { fs.writeText('/outputs/../work/x', '') } catch {} \
             fs.writeText('/outputs/a.txt', '')",
            "not one of this script's outputs",
        ),
        ("outputs/a.txt", "", "did not write “/outputs/a.txt”"),
        (
            "outputs/a.json",
            "fs.writeText('/outputs/a.json', '{oops')",
            "not valid JSON",
        ),
        ("scripts/a.js", "", "cannot be an output"),
        ("outputs/../a.txt", "", "cannot be an output"),
        ("outputs/a.txt", "\nnope()", "nope is not defined (line 3)"),
    ] {
        let screen = script(&tab, output, body);
        has(screen.script().cloned().unwrap().error, cause);
        assert!(screen.approval().is_none());
    }
    script(
        &tab,
        "outputs/a.csv",
        "fs.writeText('/outputs/a.csv', toCsv([['a', 'b'], ['=1,2', -3]]))",
    );
    tab.approve();
    assert_eq!(
        tab.download(Export::File("outputs/a.csv".into())),
        b"a,b\r\n\"'=1,2\",-3\r\n"
    );
}

#[test]
fn a_zip_of_text_files_leaves_credentials_out() {
    let zip = zip_of(
        &["docs/a.md", ".env", "cfg/.aws/config.json", "photo.png"]
            .map(|name| (name.to_owned(), b"text".to_vec())),
    );
    let import = Tab::open(Disk::default())
        .attach("files.zip", zip)
        .import()
        .cloned()
        .unwrap();
    assert_eq!(
        import
            .items
            .iter()
            .map(|item| &*item.name)
            .collect::<Vec<_>>(),
        ["inputs/docs/a.md"]
    );
    assert_eq!(
        import.left_out[..2],
        [
            ".env (holds credentials)",
            "cfg/.aws/config.json (holds credentials)"
        ]
    );
}

#[test]
fn a_plan_draws_a_chart_in_which_cells_stay_text() {
    let tab = Tab::with("t.csv", "name,qty,size\n<b>x</b>,1,3\nBen,2,4\n");
    for (kind, x, mark) in [
        ("bar", "name", "&lt;b&gt;x"),
        ("line", "name", "<polyline"),
        ("scatter", "size", "<circle"),
    ] {
        tab.edit(json!([{"op": "chart", "type": kind, "x": x, "y": ["qty"], "title": kind}]));
        has(
            String::from_utf8(tab.download(Export::File(format!("outputs/{kind}.html")))).unwrap(),
            mark,
        );
    }
    assert!(
        tab.screen()
            .workspace
            .files
            .iter()
            .all(|file| file.outdated.is_empty())
    );
}

#[test]
fn a_chart_goes_stale_with_a_table_that_its_plan_looked_up_in() {
    let tab = Tab::with("t.csv", TABLE);
    tab.import("rates.csv", "name,rate\nAda,5\n");
    tab.open_table("t");
    tab.edit(json!([
        {"op": "lookup", "table": "rates", "on": [{"column": "name"}], "take": ["rate"]},
        {"op": "chart", "type": "bar", "x": "name", "y": ["rate"], "title": "Rates"},
    ]));
    assert!(tab.screen().workspace.files[0].outdated.is_empty());
    tab.open_table("rates");
    tab.edit(set("rate", "6"));
    assert!(!tab.screen().workspace.files[0].outdated.is_empty());
}

#[test]
fn a_markdown_report_downloads_as_a_page_and_is_shown_when_it_is_undone() {
    let tab = Tab::with("t.csv", TABLE);
    script(
        &tab,
        "outputs/r.md",
        "fs.writeText('/outputs/r.md', '# Stock <script>run()</script>')",
    );
    tab.approve();
    assert_eq!(
        tab.send(Command::Export(Export::WebPage("outputs/r.md".into())))
            .download()
            .cloned()
            .unwrap()
            .name,
        "r.html"
    );
    let page = String::from_utf8(tab.download(Export::WebPage("outputs/r.md".into()))).unwrap();
    has(&page, "<h1>Stock </h1>");
    let undoing = tab.send(Command::Undo);
    assert_eq!(
        undoing.page,
        Some(Page::Report {
            path: "outputs/r.md".into(),
            html: page
        })
    );
    tab.approve();
    assert_eq!(tab.screen().page, None);
}
