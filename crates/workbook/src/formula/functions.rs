//! What is known about Excel's functions.

/// What a function makes of a range in one of its arguments, in a formula that is not an array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    /// One cell of it: the one in the formula's own row or column.
    Value,
    /// All of it, but only one cell of a range that an operator works on.
    Range,
    /// All of it, and of any range that is calculated with.
    Array,
    /// Whatever the place of the function itself takes.
    Either,
}

/// The functions that the tests hold to Excel's or LibreOffice's results, by what their arguments
/// take: `v`, `r`, `a` and `e` are the first letters of `Takes`. The part after a bar repeats.
const LISTED: [(&str, &str); 18] = [
    (
        "|v",
        "ABS CEILING CHAR CLEAN CONCATENATE DATE DATEDIF DAY DAYS EDATE EOMONTH EXACT EXP FALSE \
         FIND FLOOR FV HOUR INT ISBLANK ISERR ISERROR ISEVEN ISNA ISNUMBER ISODD ISOWEEKNUM \
         ISTEXT LEFT LEN LN LOG10 LOWER MID MINUTE MOD MONTH MROUND NA NOT PI PMT POWER PROPER \
         PV QUOTIENT REPLACE REPT RIGHT ROUND ROUNDDOWN ROUNDUP SEARCH SECOND SIGN SQRT \
         SUBSTITUTE TEXT TIME TODAY TRIM TRUE TRUNC UPPER VALUE WEEKDAY WEEKNUM YEAR",
    ),
    (
        "|r",
        "AND AVERAGE COLUMN COLUMNS CONCAT COUNT COUNTA COUNTBLANK MAX MEDIAN MIN OR PRODUCT \
         ROW ROWS SUM",
    ),
    ("|a", "SUMPRODUCT"),
    ("v|e", "CHOOSE IF"),
    ("|ve", "IFS"),
    ("|v", "IFERROR IFNA SWITCH"),
    ("v|r", "NPV SUBTOTAL"),
    ("vv|r", "NETWORKDAYS TEXTJOIN WORKDAY"),
    ("rv|r", "AVERAGEIF SUMIF"),
    ("|rv", "COUNTIF COUNTIFS"),
    ("r|rv", "AVERAGEIFS MAXIFS MINIFS SUMIFS"),
    ("a|v", "INDEX"),
    ("av|v", "LARGE SMALL"),
    ("vr|v", "HLOOKUP MATCH RANK VLOOKUP"),
    ("v|a", "LOOKUP"),
    ("vaa|v", "XLOOKUP"),
    ("va|v", "XMATCH"),
    ("vv|a", "AGGREGATE"),
];

/// The least and the most arguments of each listed function. Excel will not open a file that has
/// a formula with another number.
const ARITIES: [(usize, usize, &str); 18] = [
    (0, 0, "FALSE NA PI TODAY TRUE"),
    (0, 1, "COLUMN ROW"),
    (
        1,
        1,
        "ABS CHAR CLEAN COLUMNS COUNTBLANK DAY EXP HOUR INT ISBLANK ISERR ISERROR ISEVEN ISNA \
         ISNUMBER ISODD ISOWEEKNUM ISTEXT LEN LN LOG10 LOWER MINUTE MONTH NOT PROPER ROWS SECOND \
         SIGN SQRT TRIM UPPER VALUE YEAR",
    ),
    (1, 2, "LEFT RIGHT TRUNC WEEKDAY WEEKNUM"),
    (
        1,
        254,
        "AND AVERAGE CONCAT CONCATENATE COUNT COUNTA MAX MEDIAN MIN OR PRODUCT SUM SUMPRODUCT",
    ),
    (
        2,
        2,
        "CEILING COUNTIF DAYS EDATE EOMONTH EXACT FLOOR IFERROR IFNA LARGE MOD MROUND POWER \
         QUOTIENT REPT ROUND ROUNDDOWN ROUNDUP SMALL TEXT",
    ),
    (
        2,
        3,
        "AVERAGEIF FIND IF LOOKUP MATCH NETWORKDAYS RANK SEARCH SUMIF WORKDAY",
    ),
    (2, 4, "INDEX XMATCH"),
    (2, 254, "CHOOSE NPV SUBTOTAL"),
    (2, PAIRS, "COUNTIFS IFS"),
    (3, 3, "DATE DATEDIF MID TIME"),
    (3, 4, "HLOOKUP SUBSTITUTE VLOOKUP"),
    (3, 5, "FV PMT PV"),
    (3, 6, "XLOOKUP"),
    (3, 252, "SWITCH TEXTJOIN"),
    (3, PAIRS, "AVERAGEIFS MAXIFS MINIFS SUMIFS"),
    (4, 4, "REPLACE"),
    (3, 253, "AGGREGATE"),
];
/// More arguments come two at a time.
const PAIRS: usize = 255;

/// Files write these with the prefix `_xlfn.`.
const NEWER: &str = "CONCAT DAYS IFNA IFS ISOWEEKNUM MAXIFS MINIFS SWITCH TEXTJOIN XLOOKUP XMATCH";

/// They reach outside the workbook, or run something.
const CALLING_OUT: &str = "CALL COPILOT CUBEKPIMEMBER CUBEMEMBER CUBEMEMBERPROPERTY \
    CUBERANKEDMEMBER CUBESET CUBESETCOUNT CUBEVALUE DDE DETECTLANGUAGE EVALUATE EXEC FILTERXML \
    HYPERLINK IMAGE IMPORTCSV IMPORTDATA IMPORTHTML IMPORTRANGE IMPORTTEXT IMPORTXML PY REGISTER \
    REGISTER.ID RTD STOCKHISTORY TRANSLATE WEBSERVICE";

/// Their results rest on more than the values of cells, so matching once proves nothing.
const BEYOND_VALUES: &str = "ANCHORARRAY CELL FORMULATEXT GETPIVOTDATA INFO ISFORMULA NOW RAND \
    RANDARRAY RANDBETWEEN SHEET SHEETS";

/// They work out which cells to read.
const READING_ANYWHERE: &str = "GETPIVOTDATA INDIRECT OFFSET";

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|own| own == name)
}

/// The name in a piece such as `_xlfn.xlookup(`.
pub fn bare_name(call: &str) -> String {
    let name = call.trim_end_matches('(').trim().to_uppercase();
    let name = name.trim_start_matches("_XLFN.");
    name.trim_start_matches("_XLWS.").to_owned()
}

/// As a file has it.
pub fn written_name(name: &str) -> String {
    let prefix = if is_among(NEWER, name) { "_xlfn." } else { "" };
    format!("{prefix}{name}")
}

pub fn listed() -> impl Iterator<Item = &'static str> {
    let lists = LISTED.iter();
    lists.flat_map(|(_, names)| names.split_whitespace())
}

pub fn is_listed(name: &str) -> bool {
    listed().any(|own| own == name)
}

pub fn takes_count(name: &str, count: usize) -> bool {
    let arity = ARITIES.iter().find(|(_, _, names)| is_among(names, name));
    arity.is_some_and(|(least, most, _)| {
        (*least..=*most).contains(&count) && (*most != PAIRS || (count - least).is_multiple_of(2))
    })
}

pub fn calls_out(name: &str) -> bool {
    is_among(CALLING_OUT, name)
}

pub fn is_beyond_values(name: &str) -> bool {
    is_among(BEYOND_VALUES, name)
}

pub fn reads_anywhere(name: &str) -> bool {
    is_among(READING_ANYWHERE, name)
}

/// A function that is not listed is given its ranges whole.
pub fn takes(name: &str, argument: usize) -> Takes {
    let pattern = LISTED.iter().find(|(_, names)| is_among(names, name));
    let (first, repeated) = pattern
        .and_then(|(pattern, _)| pattern.split_once('|'))
        .unwrap_or(("", "a"));
    match first.chars().chain(repeated.chars().cycle()).nth(argument) {
        Some('v') => Takes::Value,
        Some('r') => Takes::Range,
        Some('e') => Takes::Either,
        _ => Takes::Array,
    }
}
