//! Steps that change how numbers and dates are read, written or rounded.

use super::read::{self, meaning, some};
use super::values::{each, rewrite, text_tag};
use crate::{ColumnName, Report, StepError};
use table::reading::{Choice, DateStyle, NumberStyle, Reading, date};
use table::text::quoted;
use table::{Cell, Column, Kind, Rows, Table, Tag, Value};

fn report_odd(column: &Column, rows: &Rows, report: &mut Report) {
    let odd = column.cells.map(rows, |cell| column.reading.is_odd(cell));
    let odd: Vec<_> = rows
        .iter()
        .copied()
        .filter(|row| odd[*row as usize])
        .collect();
    let example = quoted(odd.first().map_or("", |row| column.cells.get(*row).text));
    report.warn_of(odd, |rows| {
        format!(
            "{rows} left as they are in {}, holding no {}, such as {example}.",
            quoted(&column.name),
            column.reading.type_name()
        )
    });
}

pub fn read_as(
    table: &mut Table,
    name: &ColumnName,
    choice: Choice,
    report: &mut Report,
) -> Result<(), StepError> {
    each(table, std::slice::from_ref(name), |column, rows| {
        let wants_dates = choice.order().is_some();
        // A workbook's 20250304 is a number until it is read as a date.
        rewrite(column, rows, |_, cell, out| {
            out.push_str(cell.text);
            let compact_date =
                wants_dates && cell.tag.kind() == Kind::Number && cell.text.len() == 8;
            (compact_date || (choice == Choice::Text && cell.tag.is_typed()))
                .then_some(Tag::of(Kind::Text))
        });
        column.read_as(choice, rows);
        rewrite(column, rows, |column, cell, out| {
            let value = column
                .reading
                .value(cell)
                .detached()
                .filter(|_| cell.tag.kind() == Kind::Text)?;
            Some(column.spell(value, cell, out))
        });
        report_odd(column, rows, report);
        Ok(())
    })
}

pub fn number_style(places: u8, thousands: bool, decimal_comma: bool, unit: &str) -> NumberStyle {
    let unit = unit.trim();
    let (prefix, suffix) = match unit {
        "" | "%" => (String::new(), unit.to_owned()),
        _ if decimal_comma => (String::new(), format!(" {unit}")),
        _ => (
            if unit.ends_with(char::is_alphabetic) {
                format!("{unit} ")
            } else {
                unit.to_owned()
            },
            String::new(),
        ),
    };
    let thousands = thousands.then_some(if decimal_comma { '.' } else { ',' });
    NumberStyle {
        decimal_comma,
        thousands,
        places: u32::from(places).min(20),
        prefix,
        suffix,
        ..NumberStyle::default()
    }
}

pub fn date_reading(format: &str) -> Result<Reading, StepError> {
    let pattern = format.trim().to_lowercase();
    let order = match pattern.chars().find(|letter| "ymd".contains(*letter)) {
        Some('d') => date::Order::DayFirst,
        Some('m') => date::Order::MonthFirst,
        _ => date::Order::YearFirst,
    };
    let reading = Reading::Date(DateStyle {
        order,
        pattern,
        ..DateStyle::default()
    });
    let probe = Value::Date(jiff::civil::date(2025, 3, 4).into());
    let mut text = String::new();
    reading.spell(probe, &mut text);
    let reads_back = reading.value(Cell::written(&text)) == probe;
    reads_back.then_some(reading).ok_or(StepError::Needs(
        "a format with a year, month and day, such as dd/mm/yyyy. For part of a date, calculate a \
         column with TEXT",
    ))
}

fn require(table: &Table, names: &[ColumnName], like: &Reading) -> Result<(), StepError> {
    for name in some(names)? {
        let column = meaning(table, name)?;
        let filled = table.rows.iter().find(|row| {
            column.reading.type_name() != like.type_name() && !column.cells.get(**row).is_blank()
        });
        if let Some(row) = filled {
            return Err(read::unfit(
                table,
                column,
                *row,
                if matches!(like, Reading::Date(_)) {
                    "read as a date"
                } else {
                    "read as a number"
                },
            ));
        }
    }
    Ok(())
}

pub fn reformat(
    table: &mut Table,
    names: &[ColumnName],
    reading: &Reading,
    report: &mut Report,
) -> Result<(), StepError> {
    if matches!(reading, Reading::Number(style) if style.parse(&format!("{}1{}", style.prefix, style.suffix)).is_none())
    {
        return Err(StepError::Needs(
            "a currency sign or code that it knows, such as €, $ or CHF, or else %",
        ));
    }
    require(table, names, reading)?;
    each(table, names, |column, rows| {
        report_odd(column, rows, report);
        // A workbook's own numbers and dates keep their values and get a new format.
        let code = |with_time| match reading {
            Reading::Date(style) => Some(style.format_code(with_time)),
            Reading::Number(style) if *style != NumberStyle::default() => {
                Some(style.format_code(style.places))
            }
            _ => None,
        };
        let formats = [false, true].map(|with_time| {
            column
                .formats
                .push(code(with_time).filter(|_| column.usual_tag.is_some())?);
            Some(column.formats.len() - 1)
        });
        rewrite(column, rows, |column, cell, out| {
            let value = column.reading.value(cell).detached()?;
            if cell.tag.is_typed() {
                out.push_str(cell.text);
                return Some(
                    cell.tag
                        .with_format(formats[usize::from(cell.text.contains('T'))]),
                );
            }
            reading.spell(value, out);
            Some(text_tag(cell))
        });
        column.usual_tag = column.usual_tag.map(|tag| tag.with_format(formats[0]));
        column.reading = reading.clone();
        column.alternative = None;
        column.reading_chosen = true;
        Ok(())
    })
}

pub fn round(
    table: &mut Table,
    names: &[ColumnName],
    places: i8,
    report: &mut Report,
) -> Result<(), StepError> {
    require(table, names, &Reading::Number(NumberStyle::default()))?;
    each(table, names, |column, rows| {
        report_odd(column, rows, report);
        let Reading::Number(style) = &mut column.reading else {
            return Ok(());
        };
        // People round the percentage that they see, not the fraction under it.
        let shift = if style.unit() == "%" { 2 } else { 0 };
        style.places = style.places.min(places.max(0) as u32);
        rewrite(column, rows, |column, cell, out| {
            let Value::Number(number) = column.reading.value(cell) else {
                return None;
            };
            let shift = if column
                .format_of(cell.tag)
                .is_some_and(|code| code.contains('%'))
            {
                2
            } else {
                shift
            };
            let rounded = table::round(number, i32::from(places) + shift)?;
            (rounded != number || (rounded.scale() < number.scale() && !cell.tag.is_typed()))
                .then(|| column.spell(Value::Number(rounded), cell, out))
        });
        Ok(())
    })
}
