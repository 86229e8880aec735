//! Telling a letter, or a server's error reply, from a table.

use table::reading::number::is_number;

const MAX_LETTER_LINES: usize = 60;

fn is_sentence(line: &str) -> bool {
    line.ends_with(['.', '!', '?']) && line.split_whitespace().count() > 2
}

/// Whether each comma is followed by a space or stands in a number, as in running text.
pub fn has_only_prose_commas(line: &str) -> bool {
    let is_prose = |word: &str| {
        let word = word.trim_end_matches([',', '.']);
        !word.contains(',') || is_number(word)
    };
    line.split(' ').all(is_prose)
}

fn is_error(line: &str) -> bool {
    let line = line.to_lowercase();
    let status = line
        .trim_start_matches("http/1.1 ")
        .trim_start_matches("error ")
        .split_once([' ', ':']);
    let has_status = status.is_some_and(|(code, rest)| {
        code.parse()
            .is_ok_and(|code: u16| (400..600).contains(&code))
            && [
                "found",
                "unauthorized",
                "forbidden",
                "error",
                "request",
                "gateway",
                "unavailable",
            ]
            .iter()
            .any(|word| rest.contains(word))
    });
    has_status
        || line.starts_with("error:")
        || ["unauthorized", "forbidden", "access denied"].contains(&&*line)
}

/// What the text is, if it is plainly no table.
pub fn kind_of(text: &str) -> Option<&'static str> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take(MAX_LETTER_LINES + 1).collect();
    let first = lines.first()?;
    let is_running_text =
        |line: &&str| has_only_prose_commas(line) && !line.contains([';', '\t', '|', '"']);
    if lines.len() > MAX_LETTER_LINES || !lines.iter().all(is_running_text) {
        return None;
    }
    if lines.len() <= 3 && is_error(first) {
        return Some("an error reply");
    }
    // A column of comments has a name above it, and a letter has a greeting or none.
    let has_greeting = first.ends_with(',') && first.contains(' ');
    let sentences = lines.iter().filter(|line| is_sentence(line)).count();
    let is_letter =
        (has_greeting && sentences > 0) || (is_sentence(first) && sentences * 2 >= lines.len());
    is_letter.then_some("a letter or a message")
}
