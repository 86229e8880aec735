//! A change's effects as the phrases of one sentence, such as `removes 12 rows`.

use table::change::Change;
use table::effects::Effect;
use table::text::{counted, grouped, listed, quoted};
use table::{Column, ColumnId};

const MAX_PHRASES: usize = 8;

/// `is_tidying` says of a column that none of its values means anything new.
pub fn phrases(change: &Change, table: &str, is_tidying: impl Fn(ColumnId) -> bool) -> Vec<String> {
    let effects = change.effects();
    let mut phrases = Vec::new();
    for (verb, tidying) in [("changes", false), ("tidies", true)] {
        let edited = effects.iter().filter_map(|effect| match effect {
            Effect::CellsChanged(column, cells) if is_tidying(column.id) == tidying => {
                Some((quoted(&column.name), *cells))
            }
            _ => None,
        });
        let (names, cells): (Vec<String>, Vec<usize>) = edited.unzip();
        if !names.is_empty() {
            phrases.push(format!(
                "{verb} {} in {}",
                counted(cells.iter().sum(), "cell"),
                listed(names)
            ));
        }
    }
    let mut removed = Vec::new();
    let mut added = Vec::new();
    let mut outdated = Vec::new();
    let mut for_excel = Vec::new();
    let mut confirmed = Vec::new();
    let mut orders = Vec::new();
    let mut details = Vec::new();
    let name = |column: &Column| quoted(&column.name);
    let size = format!(
        "{} and {}",
        counted(change.after.rows.len(), "row"),
        counted(change.after.columns.len(), "column")
    );
    for effect in effects {
        match effect {
            Effect::Created => phrases.push(format!("adds the table {} of {size}", quoted(table))),
            Effect::Replaced(rows) => phrases.push(format!(
                "replaces {} with a table of {size}",
                counted(rows, "row")
            )),
            Effect::CellsChanged(..) => {}
            Effect::RowsRemoved(rows) => phrases.push(format!("removes {}", counted(rows, "row"))),
            Effect::RowsAdded(rows) => phrases.push(format!("adds {}", counted(rows, "row"))),
            Effect::ColumnRemoved(column) => removed.push(name(column)),
            Effect::ColumnAdded(column) => added.push(name(column)),
            Effect::ResultsOutdated(column) if needs_excel(column) => for_excel.push(name(column)),
            Effect::ResultsOutdated(column) => outdated.push(name(column)),
            // The review counts these once, for all its tables.
            Effect::Recalculated(..) => {}
            Effect::ResultsConfirmed(column) => confirmed.push(name(column)),
            Effect::RolesChanged(rows) => details.push(format!(
                "settles what {} {}",
                counted(rows, "row"),
                if rows == 1 { "is" } else { "are" }
            )),
            Effect::DifferencesAccepted(count) => details.push(format!(
                "accepts {} from the file's own figures",
                counted(count, "difference")
            )),
            Effect::RowsReordered => orders.push("reorders the rows".to_owned()),
            Effect::ColumnsReordered => orders.push("reorders the columns".to_owned()),
            Effect::Renamed { old, new } => {
                details.push(format!("renames {} to {}", name(old), name(new)))
            }
            Effect::NewFormat(column) => {
                details.push(format!("shows {} in a new format", name(column)))
            }
            Effect::ReadingUnsettled(column) => {
                details.push(format!("leaves open how {} is read", name(column)))
            }
            Effect::ReadingSettled(column) => {
                details.push(format!(
                    "reads {} as {}",
                    name(column),
                    column.reading.choice().in_words()
                ));
            }
            Effect::FormulasDropped {
                column,
                may_be_stale,
            } => {
                let doubt = if may_be_stale {
                    " that may be out of date"
                } else {
                    ""
                };
                details.push(format!(
                    "turns the formulas in {} into plain values{doubt}",
                    name(column)
                ));
            }
        }
    }
    for (verb, names) in [("removes", removed), ("adds", added)] {
        if !names.is_empty() {
            phrases.push(format!("{verb} {}", listed(names)));
        }
    }
    phrases.extend(orders);
    phrases.extend(details);
    if !confirmed.is_empty() {
        phrases.push(format!("confirms the results in {}", listed(confirmed)));
    }
    if !for_excel.is_empty() {
        phrases.push(format!(
            "leaves some results in {} to Excel",
            listed(for_excel)
        ));
    }
    if !outdated.is_empty() {
        phrases.push(format!(
            "puts the formula results in {} out of date",
            listed(outdated)
        ));
    }
    phrases
}

fn needs_excel(column: &Column) -> bool {
    let cause = column.check_results().err().map(|results| results.cause);
    cause == Some(table::formula::Unusable::NeedsExcel)
}

pub fn sentence(phrases: &[String]) -> String {
    let mut shown = phrases[..phrases.len().min(MAX_PHRASES)].to_vec();
    if phrases.len() > MAX_PHRASES {
        shown.push(format!(
            "and makes {} more changes",
            grouped(phrases.len() - MAX_PHRASES)
        ));
    }
    match shown.join(", ").split_at_checked(1) {
        Some((first, rest)) => format!("{}{rest}.", first.to_uppercase()),
        None => "Changes nothing.".to_owned(),
    }
}
