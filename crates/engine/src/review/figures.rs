//! What a change does to totals, and to the cells that they would add up.

use origin::HasOrigin;
use table::change::Change;
use table::reading::NumberStyle;
use table::roles::RowRole;
use table::text::{counted, listed, quoted};
use table::{Column, Decimal, Reading, Role, RowId, Rows, Value};

const MAX_NAMED_ROWS: usize = 3;

pub fn about_subtotals(change: &Change) -> Option<String> {
    let is_copied = |own: &&RowRole| {
        (own.in_doubt || own.sums.is_empty()) && (own.role.adds_up() || own.role == Role::Balance)
    };
    let is_recalculated = |own: &&RowRole| {
        let mut cells = change
            .after
            .columns
            .iter()
            .map(|column| column.cells.get(own.row));
        change.after.place().is_some() && cells.any(|cell| cell.tag.is_formula())
    };
    let copied = change
        .after
        .row_roles()
        .filter(|own| is_copied(own) && !is_recalculated(own));
    let copied: Vec<RowId> = copied.map(|own| own.row).take(MAX_NAMED_ROWS).collect();
    let has_subtotals = !change.before.columns.is_empty() && !copied.is_empty();
    let mut edited = change
        .columns
        .iter()
        .filter(|place| place.changed > 0)
        .filter_map(|place| place.after);
    let figures_change =
        edited.any(|index| matches!(change.after.columns[index].reading, Reading::Number(_)));
    let rows_change = change.rows_added + change.rows_removed > 0 || change.rows_reordered;
    (has_subtotals && (figures_change || rows_change)).then(|| {
        let names = change.after.row_names(&copied);
        format!(
            "Balances, and totals that do not surely follow from the rows, stay as they came, such as {}.",
            listed(names.iter().map(|name| quoted(name)))
        )
    })
}

/// The added rows whose cell does not fit the column, with a warning about them.
pub fn new_misfits(column: &Column, added: &Rows) -> Option<(String, Vec<RowId>)> {
    let rows: Vec<_> = added
        .iter()
        .copied()
        .filter(|row| column.reading.is_odd(column.cells.get(*row)))
        .collect();
    let name = quoted(&column.name);
    let example = quoted(column.cells.get(*rows.first()?).text);
    let cells = counted(rows.len(), "cell");
    Some((
        format!("In new rows, {cells} cannot be read like the rest of {name}, such as {example}."),
        rows,
    ))
}

pub fn moved_total(change: &Change, old: &Column, new: &Column) -> Option<String> {
    let is_label = |name: &str| {
        name.to_lowercase()
            .split([' ', '_', '.', '-'])
            .any(|word| ["id", "no", "nr", "number", "year", "zip", "code", "#"].contains(&word))
    };
    let usable = |column: &Column| {
        matches!(column.reading, Reading::Number(_))
            && column.alternative.is_none()
            && column.check_results().is_ok()
    };
    if !usable(old) || !usable(new) || is_label(&new.name) || new.is_percent() {
        return None;
    }
    // Nobody adds up a running balance.
    let leads_on =
        |own: &table::formula::Formulas| own.reads_other_rows && own.columns.contains(&new.id);
    if new.formulas.as_ref().is_some_and(leads_on) && change.after.is_all_data() {
        return None;
    }
    let may_not_count = |own: &RowRole| own.in_doubt && !old.cells.get(own.row).is_blank();
    if change.before.row_roles().any(may_not_count) {
        return None;
    }
    let was = old.total(&change.before.data_rows())?;
    let is = new.total(&change.after.data_rows())?;
    let places = was.scale().max(is.scale()).min(2);
    let was_spelt = spelt(was, old, places)?;
    let is_spelt = spelt(is, new, places)?;
    (was != is).then(|| {
        format!(
            "The total of {} goes from {was_spelt} to {is_spelt}.",
            quoted(&new.name)
        )
    })
}

/// In the column's own currency and marks, with thousands marked.
fn spelt(total: Decimal, column: &Column, places: u32) -> Option<String> {
    let Reading::Number(style) = &column.reading else {
        return None;
    };
    let usual_mark = if style.decimal_comma { '.' } else { ',' };
    let style = NumberStyle {
        thousands: style.thousands.or(Some(usual_mark)),
        places: style.places.max(places),
        ..style.clone()
    };
    let model = Column {
        reading: Reading::Number(style),
        ..column.clone()
    };
    Some(model.shown(Value::Number(total)))
}
