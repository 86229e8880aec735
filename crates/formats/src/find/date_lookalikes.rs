//! Dates of eight digits, which look like numbers, and codes such as `20-04-15`, which look like dates.

use table::naming::words;
use table::reading::{Choice, date};
use table::text::sort_key;
use table::{Column, Reading, Rows};
use workbook::number_format::is_code;

/// Parts of names, since German and others join their words.
const DATE_STEMS: [&str; 14] = [
    "date",
    "datum",
    "dato",
    "fecha",
    "tarih",
    "paiva",
    "buchungstag",
    "valuta",
    "дата",
    "日",
    "일자",
    "dag",
    "posted",
    "dtposted",
];
/// Accounting systems write these for no date, and for no end.
const OPEN_DAYS: [&str; 2] = [date::NO_DAY, "99991231"];
const DATE_WORDS: [&str; 6] = ["data", "day", "dt", "due", "dat", "tag"];
const CODE_WORDS: [&str; 7] = ["sort", "code", "sortcode", "id", "no", "number", "ref"];
const OTHER_WORDS: [&str; 14] = [
    "id",
    "no",
    "nr",
    "num",
    "number",
    "ref",
    "reference",
    "code",
    "invoice",
    "order",
    "account",
    "amount",
    "total",
    "phone",
];

pub fn settle(column: &mut Column, rows: &Rows) {
    if is_of_codes(column) {
        column.read_as(Choice::Text, rows);
    } else {
        settle_compact(column, rows);
    }
}

fn has_word(column: &Column, known: &[&str]) -> bool {
    let own = words(&column.name);
    own.iter().any(|word| known.contains(&&**word))
}

fn is_named_for_dates(column: &Column) -> bool {
    let name = sort_key(&column.name);
    has_word(column, &DATE_WORDS) || DATE_STEMS.iter().any(|stem| name.contains(&sort_key(stem)))
}

/// Whether its name or its number format says that what was read as dates are none.
fn is_of_codes(column: &Column) -> bool {
    let Reading::Date(style) = &column.reading else {
        return false;
    };
    let is_named = has_word(column, &CODE_WORDS) && !is_named_for_dates(column);
    let has_code_format = column.formats.iter().any(|code| is_code(code));
    ["dd-mm-yy", "mm-dd-yy"].contains(&&*style.pattern) && (is_named || has_code_format)
}

/// Reads the column as dates if every cell is one, and its name or its spread says so too.
fn settle_compact(column: &mut Column, rows: &Rows) {
    let mut days = Vec::new();
    let mut are_all_compact = true;
    column.cells.tally(rows, |cell, _| {
        let text = cell.text.trim();
        let is_compact = text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit());
        are_all_compact = is_compact || text.is_empty();
        days.extend(Some(text).filter(|_| is_compact && !OPEN_DAYS.contains(&text)));
        are_all_compact
            && days
                .last()
                .is_none_or(|text| orders().any(|order| is_day(text, order)))
    });
    if !are_all_compact || days.is_empty() {
        return;
    }
    let is_named = is_named_for_dates(column);
    let fits = |choice: &Choice| days.iter().all(|text| is_day(text, *choice));
    let fitting: Vec<Choice> = orders().filter(fits).collect();
    match fitting[..] {
        [Choice::Ymd, ..]
            if is_named || (!has_word(column, &OTHER_WORDS) && are_scattered(days)) =>
        {
            column.read_as(Choice::Ymd, rows);
        }
        [only] if is_named => _ = column.read_as(only, rows),
        [Choice::Dmy, Choice::Mdy] if is_named => {
            column.read_as(Choice::Mdy, rows);
            let alternative = column.reading.clone();
            column.read_as(Choice::Dmy, rows);
            column.alternative = Some(alternative);
        }
        _ => {}
    }
}

fn orders() -> impl Iterator<Item = Choice> {
    [Choice::Ymd, Choice::Dmy, Choice::Mdy].into_iter()
}

fn is_day(text: &str, choice: Choice) -> bool {
    let day = choice.order().and_then(|order| date::parse(text, order));
    day.is_some_and(|day| (1900..2100).contains(&day.year()))
}

/// Serial numbers follow each other, and dates leave gaps.
fn are_scattered(mut days: Vec<&str>) -> bool {
    days.sort_unstable();
    days.dedup();
    let numbers: Vec<u32> = days.iter().filter_map(|text| text.parse().ok()).collect();
    numbers.len() > 2
        && numbers
            .windows(2)
            .filter(|pair| pair[1] - pair[0] > 1)
            .count()
            > 1
}
