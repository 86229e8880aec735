//! Fitting a recipe to the table that it is run on. The page and the command both start from here.

use super::Record;
use origin::{HasOrigin, ReadOptions};
use steps::{Fixed, Plan, Step};
use table::reading::{Choice, Reading};
use table::text::safe_name;
use table::{Column, Role, RowId, Table, TableId};

pub fn path(name: &str) -> String {
    format!("workflows/{}{}", safe_name(name), protocol::RECIPE_ENDING)
}

/// The tables that must be supplied, besides the one that it is run on.
pub fn other_tables(recipe: &Plan) -> Vec<String> {
    super::record::other_tables(steps::INPUT, &recipe.steps.iter().collect::<Vec<_>>())
}

pub fn record_for(
    recipe: &Plan,
    id: TableId,
    name: &str,
    fixed: Fixed,
    new_id: impl Fn() -> u64,
) -> Record {
    let mut record = Record::new(id, name.to_owned(), fixed);
    record.insert_steps(0, named_after(recipe, name), new_id);
    record.rename_table(steps::INPUT, name);
    record
}

/// The recipe's steps, with "January summary" turned into "February summary".
fn named_after(recipe: &Plan, input: &str) -> Vec<Step> {
    let mut steps = recipe.steps.clone();
    for index in 0..steps.len() {
        let (Step::NewTable { name } | Step::Chart { title: name, .. }) = &mut steps[index] else {
            continue;
        };
        let Some(renamed) = name_after(name, &recipe.input, input) else {
            continue;
        };
        let earlier = std::mem::replace(name, renamed.as_str().into());
        if matches!(steps[index], Step::NewTable { .. }) {
            for later in &mut steps[index..] {
                later.rename_table(earlier.trim(), renamed.trim());
            }
        }
    }
    steps
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Whether a result's name has a word of its table's name in it.
pub fn is_named_after(result: &str, input: &str) -> bool {
    words(result).any(|word| words(input).any(|own| own.to_lowercase() == word.to_lowercase()))
}

/// A result's name, with the earlier table's name, or the words in which the two tables' names differ, replaced.
fn name_after(result: &str, earlier: &str, input: &str) -> Option<String> {
    if let Some(renamed) = replace_word(result, earlier, input) {
        return Some(renamed);
    }
    if words(earlier).count() != words(input).count() {
        return None;
    }
    let mut renamed = String::new();
    for piece in result.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let mut differing = words(earlier)
            .zip(words(input))
            .filter(|(old, new)| old != new);
        let found = differing.find(|(old, _)| old.to_lowercase() == word.to_lowercase());
        renamed.push_str(found.map_or(word, |(_, new)| new));
        renamed.push_str(&piece[word.len()..]);
    }
    (renamed != result).then_some(renamed)
}

/// `None` unless `word` stands in the text, and not inside a longer word.
fn replace_word(text: &str, word: &str, with: &str) -> Option<String> {
    let sides = |(at, _): (usize, &str)| (&text[..at], &text[at + word.len()..]);
    let stands_alone = |(before, after): &(&str, &str)| {
        !word.is_empty()
            && !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(char::is_alphanumeric)
    };
    let (before, after) = text.match_indices(word).map(sides).find(stands_alone)?;
    Some(format!("{before}{with}{after}"))
}

/// How this table's file was read, in a form that suits next month's file too.
pub fn reusable_options(table: &Table) -> ReadOptions {
    if table.origin().derived {
        return ReadOptions::default();
    }
    // Next month's file may lack the one cell that showed how this month's numbers or dates are
    // written.
    let shown_reading = |column: &Column| {
        let is_shown = match &column.reading {
            Reading::Number(style) => {
                style.decimal_comma || style.places > 0 || style.thousands.is_some()
            }
            other => matches!(other.choice(), Choice::Dmy | Choice::Mdy),
        };
        let is_settled = is_shown
            && column.alternative.is_none()
            && column.name_source != table::NameSource::Cells;
        is_settled.then(|| (column.name.clone(), column.reading.choice()))
    };
    let options = &table.origin().options;
    // It also has another number of rows, so a range loses its last one.
    let range = options.range.as_deref().filter(|range| range.contains(':'));
    let range = range.map(|range| range.trim_end_matches(|c: char| c.is_ascii_digit() || c == '$'));
    ReadOptions {
        range: range
            .filter(|range| !range.ends_with(':'))
            .map(str::to_owned),
        if_unclear: table.columns.iter().filter_map(shown_reading).collect(),
        ..options.clone()
    }
}

/// The steps that make a table, which has been read already, read as a recipe's did.
pub fn reading_steps(table: &Table, options: &ReadOptions) -> Vec<Step> {
    let step = |column: &Column| {
        let is_for_column = |name: &str| {
            table
                .column_named(name)
                .is_some_and(|named| named.id == column.id)
                || options
                    .names
                    .get(&column.name)
                    .is_some_and(|new| new == name)
        };
        let chosen = options
            .readings
            .iter()
            .find(|(name, _)| is_for_column(name))
            .map(|(_, choice)| *choice);
        let differing = chosen
            .filter(|choice| column.alternative.is_some() || column.reading.choice() != *choice);
        let reading = differing.or(options.settling(column))?;
        Some(Step::ReadAs {
            column: column.name.as_str().into(),
            reading,
        })
    };
    let mut steps = role_steps(table, options);
    steps.extend(table.columns.iter().filter_map(step));
    for (old, new) in &options.names {
        if table.find(old).is_some() && table.find(new).is_none() {
            steps.push(Step::Rename {
                column: old.as_str().into(),
                to: new.as_str().into(),
            });
        }
    }
    steps
}

fn role_steps(table: &Table, options: &ReadOptions) -> Vec<Step> {
    let mut steps = Vec::new();
    let labels: Vec<&String> = options.roles.keys().collect();
    for ((label, role), rows) in options.roles.iter().zip(table.rows_named(&labels)) {
        let differs = |row: &RowId| {
            table
                .roles
                .get(*row)
                .map_or(*role != Role::Data, |own| own.in_doubt || own.role != *role)
        };
        // A row that should be data and is missing has been left below the table, which the step says.
        if rows.iter().any(differs) || (rows.is_empty() && *role == Role::Data) {
            steps.push(Step::SetRole {
                rows: vec![label.clone()],
                role: *role,
            });
        }
    }
    let is_needed = |of: &&String| table.roles.disputes.iter().any(|dispute| dispute.is_by(of));
    steps.extend(
        options
            .accepted
            .iter()
            .filter(is_needed)
            .map(|of| Step::AcceptDifference { of: of.clone() }),
    );
    steps
}

#[cfg(test)]
mod tests {
    use super::{name_after, replace_word};

    #[test]
    fn the_words_that_tell_two_months_apart_are_replaced() {
        let renamed = |result| name_after(result, "Sales Jan 2026", "Sales Feb 2026");
        assert_eq!(
            renamed("By region, JAN 2026").as_deref(),
            Some("By region, Feb 2026")
        );
        assert_eq!(renamed("Sales by region"), None);
    }

    #[test]
    fn only_a_whole_name_is_replaced() {
        assert_eq!(
            replace_word("sales-jan summary", "sales-jan", "feb").as_deref(),
            Some("feb summary")
        );
        assert_eq!(
            replace_word("Totals of t", "t", "feb").as_deref(),
            Some("Totals of feb")
        );
        assert_eq!(replace_word("January", "Jan", "Feb"), None);
        assert_eq!(replace_word("Totals by region", "", "Feb"), None);
    }
}
