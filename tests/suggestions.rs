//! The fixes that are offered for a table.

use crate::support::examples::fails;
use crate::support::*;
use serde_json::json;

#[test]
fn suggestions_are_counted() {
    let table = csv("email,firm\n A@x.io,Acme\nb@x.io,Acme\nb@x.io,Acme\nc@x.io,ACME.\n");
    let found: Vec<_> = table
        .columns
        .iter()
        .flat_map(|column| steps::suggest::for_column(&table, column))
        .chain(steps::suggest::for_table(&table))
        .map(|found| found.finding)
        .collect();
    assert_eq!(
        found,
        [
            "1 cell in “email” with stray spaces",
            "1 cell in “email” with capitals in an email address",
            "1 cell in “firm” spelt differently from the rest",
            "1 row repeating an earlier row"
        ]
    );
    let firms = csv("n\nAcme Limited\nAcme Ltd\nBaker & Sons\nBaker and Sons\nAcme Co\n");
    assert_eq!(
        steps::clusters::find(&firms.columns[0], &firms.rows, true)
            .iter()
            .map(Vec::len)
            .collect::<Vec<_>>(),
        [2, 2]
    );
    let names =
        csv("n\nNorthwind Ltd\nNorthwind Ltd\nNortwind Ltd\nLtd Northwind\nStore 11\nStore 12\n");
    assert_eq!(
        steps::clusters::find(&names.columns[0], &names.rows, true),
        [[
            ("Northwind Ltd", 2),
            ("Ltd Northwind", 1),
            ("Nortwind Ltd", 1)
        ]]
    );
}

#[test]
fn debits_and_credits_are_offered_a_sign() {
    for (source, side, signed) in [
        (
            "k,a\nw,\"1,200.00 DR\"\nx,500.50 cr\ny,\nz,15.25DR\n",
            "DR",
            ["-1200", "500.5", "", "-15.25"],
        ),
        (
            "k,a\nw,£300.10\nx,20.00 CR\ny,£5.00\nz,£6.00\n",
            "CR",
            ["300.1", "-20", "5", "6"],
        ),
    ] {
        let table = csv(source);
        let offers = steps::suggest::for_column(&table, &table.columns[1]);
        let offer = offers
            .iter()
            .find(|offer| offer.finding.ends_with(side))
            .unwrap();
        let result = run(&table, json!([offer.step.to_json()]));
        assert_eq!(
            Vec::from_iter(
                result
                    .rows
                    .iter()
                    .map(|row| result.columns[1].value(*row).to_string())
            ),
            signed
        );
    }
    fails(
        "a\n\"1,200 x\"\n",
        json!([{"op": "calculate", "column": "n", "formula": "VALUE(LEFT([a], 5))"}]),
        "could mean two numbers",
    );
}
