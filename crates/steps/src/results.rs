//! Puts worked-out values into a table, in the style of the column that takes them.

use crate::StepError;
use origin::HasOrigin;
use std::convert::Infallible;
use std::fmt::Write;
use table::reading::date::Order;
use table::reading::number::write_plain;
use table::reading::{DateStyle, NumberStyle, Reading};
use table::{Cell, Cells, Column, Kind, RowId, Rows, Table, Tag, Value, text};

/// Writes a value as a typed cell that `put` can read back. A number keeps its trailing zeros.
pub fn write_typed(value: Value, out: &mut String) -> Tag {
    let _ = match value {
        Value::Number(number) => write_plain(table::significant(number), out),
        other => write!(out, "{other}"),
    };
    Tag::of(value.kind())
}

/// Builds a column's cells from each row's id.
pub fn build(rows: &Rows, mut write: impl FnMut(RowId, &mut String) -> Tag) -> Cells {
    let Ok(cells) = Cells::default().rewrite_rows(rows, |row, _, out| {
        Ok::<_, Infallible>(Some(write(row, out)))
    });
    cells
}

pub fn checked_name(name: &str) -> Result<&str, StepError> {
    Some(text::trim(name))
        .filter(|name| !name.is_empty())
        .ok_or(StepError::Needs("a name for what it makes"))
}

/// Adds a column that must be new.
pub fn add(
    table: &mut Table,
    index: usize,
    mut column: Column,
    name: &str,
) -> Result<(), StepError> {
    let name = checked_name(name)?;
    if table.columns.iter().any(|column| column.name == name) {
        return Err(StepError::NameTaken(name.to_owned()));
    }
    column.rename(name);
    table.insert(index, column);
    Ok(())
}

/// Adds a column at the end, under a name like the one wanted.
pub fn add_as_free(table: &mut Table, mut column: Column, wanted: &str) {
    column.rename(&text::unused_name(wanted, |name| {
        table.columns.iter().any(|column| column.name == name)
    }));
    table.insert(table.columns.len(), column);
}

/// A column like `model`, with other cells.
pub fn like(model: &Column, cells: Cells) -> Column {
    Column {
        cells,
        formulas: None,
        formula_texts: Default::default(),
        ..model.clone()
    }
}

/// A column like `model` that holds a value for each row.
pub fn of_values<'a>(model: &Column, rows: &Rows, value: impl Fn(RowId) -> Value<'a>) -> Column {
    Column {
        alternative: None,
        ..like(
            model,
            build(rows, |row, out| model.spell(value(row), Cell::BLANK, out)),
        )
    }
}

/// An empty column for values of a reading, typed if the table came from a workbook.
pub fn model(table: &Table, reading: Reading) -> Column {
    let kind = match reading {
        Reading::Number(_) => Some(Kind::Number),
        Reading::Date(_) => Some(Kind::Date),
        Reading::Time | Reading::Duration => Some(Kind::Span),
        Reading::Bool => Some(Kind::Bool),
        Reading::Text => None,
    };
    Column {
        reading,
        usual_tag: kind.filter(|_| table.origin().sheet.is_some()).map(Tag::of),
        ..Column::default()
    }
}

pub fn number_model(table: &Table) -> Column {
    model(table, Reading::Number(table.number_style()))
}

/// The column that suits typed cells, or `None` if they are mostly text.
fn model_for(table: &Table, typed: &Cells, keep_zeros: bool) -> Option<Column> {
    let mut counts = [0usize; 8];
    let mut places = None;
    typed.tally(&table.rows, |cell, count| {
        counts[cell.tag.kind() as usize] += if cell.text.is_empty() { 0 } else { count };
        // A bare zero usually stands in for a blank, and should not cost the other amounts their
        // cents.
        if cell.tag.kind() == Kind::Number && cell.text != "0" {
            let own = cell
                .text
                .split_once('.')
                .map_or(0, |(_, fraction)| fraction.len() as u32);
            places = Some(own.min(places.unwrap_or(4)));
        }
        true
    });
    let kinds = [
        Kind::Number,
        Kind::Date,
        Kind::Span,
        Kind::Bool,
        Kind::Written,
    ];
    let other_dates = || {
        table.columns.iter().find(|column| {
            column.alternative.is_none() && matches!(column.reading, Reading::Date(_))
        })
    };
    Some(
        match kinds
            .into_iter()
            .max_by_key(|kind| counts[*kind as usize])?
        {
            Kind::Number => model(
                table,
                Reading::Number(NumberStyle {
                    places: places.filter(|_| keep_zeros).unwrap_or(0),
                    ..table.number_style()
                }),
            ),
            Kind::Date => match other_dates().map(|column| &column.reading) {
                Some(Reading::Date(style)) => model(
                    table,
                    Reading::Date(DateStyle {
                        time_mark: None,
                        ..style.clone()
                    }),
                ),
                _ => model(table, Reading::Date(DateStyle::default())),
            },
            Kind::Span => model(table, Reading::Duration),
            Kind::Bool => model(table, Reading::Bool),
            _ => return None,
        },
    )
}

/// Where values came from. A script hands dates and times back as text, and its numbers have no
/// trailing zeros.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Formula,
    Script,
}

/// Fills the named column with typed cells, adding it if need be. A cell whose value is the same
/// stays as it was.
pub fn put(table: &mut Table, name: &str, typed: &Cells, source: Source) -> Result<(), StepError> {
    let index = table
        .find(checked_name(name)?)
        .filter(|index| source == Source::Formula || table.columns[*index].name == name.trim());
    let suited = model_for(table, typed, source == Source::Formula);
    let existing = index.map(|index| &table.columns[index]);
    let mut column = match (existing, suited.clone()) {
        (Some(old), Some(new))
            if old.reading.type_name() != new.reading.type_name()
                && new.reading != Reading::Duration =>
        {
            Column {
                reading: new.reading,
                usual_tag: new.usual_tag,
                alternative: None,
                reading_chosen: false,
                ..old.clone()
            }
        }
        (Some(old), _) => old.clone(),
        (None, suited) => suited.unwrap_or_default(),
    };
    let mut wrote_text = false;
    let Ok(cells) = column.cells.rewrite_rows(&table.rows, |row, old, out| {
        let new = typed.get(row);
        let value = match (Value::from(new), &column.reading) {
            (Value::Text(text), Reading::Date(_))
                if source == Source::Script && text.get(4..5) == Some("-") =>
            {
                Value::from(Cell::of(Kind::Date, text))
            }
            (Value::Text(text), Reading::Time | Reading::Duration) => {
                Value::from(Cell::of(Kind::Span, text))
            }
            (value, _) => value,
        };
        let same = match (column.reading.value(old), value) {
            (Value::Number(old), Value::Number(new)) => table::significant(old) == new,
            (was, is) => was == is || (old.text == new.text && matches!(is, Value::Text(_))),
        };
        if same {
            out.push_str(old.text);
            return Ok::<_, Infallible>(
                old.tag.is_formula().then_some(old.tag.with_formula(false)),
            );
        }
        wrote_text |= matches!(value, Value::Text(_));
        Ok(Some(column.spell(value, old, out)))
    });
    column.cells = cells;
    column.formulas = None;
    if wrote_text && suited.is_none() {
        column.review_reading(&table.rows);
    } else if suited.is_some() {
        column.alternative = None;
    }
    match index {
        Some(index) => table.columns[index] = column,
        None => add(table, table.columns.len(), column, name)?,
    }
    Ok(())
}

/// Another table's column with this table's decimal mark and date order, so that one file never
/// holds two of them.
pub fn in_style_of(table: &Table, column: Column) -> Column {
    let decimal_comma = table.number_style().decimal_comma;
    // A file with semicolons and no fractions has not shown its mark.
    let knows_mark = decimal_comma
        || table
            .origin()
            .dialect
            .as_ref()
            .is_none_or(|dialect| dialect.separator != ';');
    let is_local = |style: &DateStyle| style.order != Order::YearFirst;
    let mut dates = table
        .columns
        .iter()
        .filter(|own| own.alternative.is_none())
        .filter_map(|own| match &own.reading {
            Reading::Date(style) if is_local(style) => Some(style),
            _ => None,
        });
    let reading = match (&column.reading, dates.next()) {
        _ if column.alternative.is_some() => return column,
        (Reading::Number(own), _) if own.decimal_comma != decimal_comma && knows_mark => {
            let shows_cents = column
                .usual_tag
                .and_then(|tag| column.format_of(tag))
                .is_some_and(|code| code.contains("0.00"));
            let places = own.places.max(if shows_cents { 2 } else { 0 });
            Reading::Number(NumberStyle {
                decimal_comma,
                thousands: None,
                places,
                ..own.clone()
            })
        }
        (Reading::Date(own), Some(theirs))
            if own.order != theirs.order
                && (is_local(own)
                    || (column.usual_tag.is_some() && table.origin().dialect.is_some())) =>
        {
            Reading::Date(DateStyle {
                order: theirs.order,
                pattern: theirs.pattern.clone(),
                ..own.clone()
            })
        }
        _ => return column,
    };
    let mut styled = Column {
        reading,
        usual_tag: None,
        formats: Vec::new(),
        ..column.clone()
    };
    let Ok(cells) = column.cells.rewrite(&table.rows, |cell, out| {
        Ok::<_, Infallible>(Some(carry(&column, cell, &styled, Cell::BLANK, out)))
    });
    styled.cells = cells;
    styled
}

/// Writes a cell of one column into another, keeping its meaning where the two are read
/// differently.
pub fn carry(from: &Column, cell: Cell, to: &Column, old: Cell, out: &mut String) -> Tag {
    let value = from.reading.value(cell);
    let same_unit = match (&from.reading, &to.reading) {
        (Reading::Number(from), Reading::Number(to)) => {
            from.unit() == to.unit() || from.unit().is_empty() || to.unit().is_empty()
        }
        _ => true,
    };
    if to.reading.suits(value)
        && same_unit
        && !matches!(value, Value::Text(_))
        && (cell.tag.is_typed() || from.reading != to.reading)
    {
        return to.spell(value, old, out);
    }
    out.push_str(cell.text);
    let fits = cell.tag.kind() != Kind::Quoted;
    if fits {
        cell.tag.with_format(None).with_formula(false)
    } else {
        Tag::WRITTEN
    }
}
