//! The formula language, by example.

use crate::support::examples::{fails, gives};
use crate::support::*;
use serde_json::json;

#[test]
fn formulas() {
    let table = csv("n,blank,day,text,time,rate\n4.50,,2026-01-31,  Acme ltd ,1:30,20%\n");
    for (formula, expected) in [
        ("0.1 + 0.2", "0.3"),
        ("[n] * 3", "13.50"),
        ("-2 ^ 2 + 10 / 4", "6.5"),
        ("1 / 3", "0.333333333333333"),
        ("n * (1 + rate)", "5.4000"),
        ("[n] + [blank]", ""),
        ("[n] / 0", ""),
        ("[n] + IFBLANK([blank], 1)", "5.50"),
        ("SUM([n], [blank], 1)", "5.50"),
        ("ROUND(2.5) + ROUNDDOWN(1/3*3) + MOD(-1, 3)", "6"),
        ("IF([text] = \"ACME LTD\", \"y\", \"n\")", "y"),
        ("IFS([n] > 10, \"big\", [n] > 1, \"mid\", \"small\")", "mid"),
        ("[blank] < 5", "FALSE"),
        (
            "PROPER(TRIM([text])) & \"/\" & PAD(7, 3) & [n]",
            "Acme Ltd/0074.50",
        ),
        ("EDATE([day], 1)", "2026-02-28"),
        ("TODAY() - [day]", "43"),
        ("[day] + 1", "2026-02-01"),
        ("DATEDIF(DATE(2000, 3, 16), TODAY(), \"y\")", "25"),
        ("NETWORKDAYS([day], \"2026-02-09\")", "6"),
        ("TEXT([day], \"mmm yyyy\")", "Jan 2026"),
        ("HOURS([time]) * 2", "3.0"),
    ] {
        assert_eq!(
            run(
                &table,
                json!([{"op": "calculate", "column": "out", "formula": formula}])
            )
            .to_text()[0][6],
            expected,
            "{formula}"
        );
    }
    has(
        gives(
            "a,b\n1,\n",
            json!({"op": "calculate", "column": "c", "formula": "[a] * [b]"}),
            "a|b|c / 1||",
        ),
        "1 row left blank",
    );
}

#[test]
fn a_formula_has_one_decimal_mark_and_never_guesses() {
    let commas = "a;n\nx;1250,00\n";
    let points = "a,n\nx,1250.00\n";
    let calculate = |formula: &str| json!([{"op": "calculate", "column": "a", "formula": formula}]);
    for formula in [
        "MAX([n]*0,19;0)",
        "[n]*0,19",
        "MAX([n]*0.19, 0)",
        "ROUND([n]*0.19,4)",
        "IF([n]>1,0.19,0)*[n]",
        "MAX([n]*0.19;0)",
    ] {
        gives(commas, calculate(formula), "a|n / 237,5000|1250,00");
    }
    for (source, formula) in [
        (commas, "IF([n]>1.000;1;0)"),
        (commas, "[n]>2.500"),
        (commas, "MAX([n]*0,19)"),
        (points, "[n]*1,000"),
    ] {
        fails(source, calculate(formula), "could mean two things");
    }
    fails(points, calculate("IF([n]>1, 2; 3)"), "it needs a semicolon");
}

#[test]
fn absent_amounts_are_blank_to_every_function() {
    gives(
        "n,a\n2,x\nN/A,x\n3,x\n",
        json!({"op": "calculate", "column": "a", "formula": "IFBLANK([n], 0) & ISBLANK([n])"}),
        "n|a / 2|2FALSE / N/A|0TRUE / 3|3FALSE",
    );
}

#[test]
fn a_formula_reads_quoted_values_as_their_column_does_or_refuses_them() {
    let table = csv("day;sum;note\n31/03/2025;1,50;1.500 CR\n");
    let result = |formula: &str| {
        try_run(
            &table,
            &[],
            json!([{"op": "calculate", "column": "x", "formula": formula}]),
        )
        .map(|(table, _)| table.to_text()[0][3].to_owned())
    };
    for formula in [
        r#"[day] = "31/03/2025""#,
        r#""01/04/2025" > [day]"#,
        r#"[day] = "2025-03-31""#,
        r#"IN([day], "01/01/2025", "31/03/2025")"#,
        r#"[sum] = "1,5""#,
        r#"[sum] <> "none""#,
    ] {
        assert_eq!(result(formula).as_deref(), Ok("TRUE"), "{formula}");
    }
    has(
        result(r#"EOMONTH([day], 0) = "31/03/2025""#),
        "must be spelt like 2025-03-31",
    );
    has(
        result(r#"VALUE(SUBSTITUTE([note], " CR", ""))"#),
        "could mean two numbers",
    );
    has(result(r#"LEFT([note], 5) * 2"#), "could mean two numbers");
}

#[test]
fn a_row_with_no_amounts_does_not_cost_the_others_their_cents() {
    let net = json!({
        "op": "calculate",
        "column": "net",
        "formula": "IFBLANK([in], 0) - IFBLANK([out], 0)",
    });
    gives(
        "k,in,out\nx,,\ny,5.50,\nz,,2.00\n",
        net,
        "k|in|out|net / x|||0.00 / y|5.50||5.50 / z||2.00|-2.00",
    );
}
