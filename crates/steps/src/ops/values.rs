//! Steps that change cells where they stand.

use super::read::{self, index, indexes, some};
use crate::{Case, ColumnName, Literal, Mapping, Report, StepError, clusters};
use origin::HasOrigin;
use regex::{NoExpand, Regex, RegexBuilder};
use std::convert::Infallible;
use table::formula::NEEDS_EXCEL;
use table::text::{self, is_space, listed};
use table::{Cell, Column, Kind, Role, Rows, Table, Tag, Value};

pub fn push_trimmed(text: &str, keep_inner: bool, out: &mut String) {
    let text = text::trim(text);
    let plain = text.is_ascii()
        && !text
            .as_bytes()
            .windows(2)
            .any(|pair| pair == b"  " || pair[0] == b'\t');
    if keep_inner || plain {
        return out.push_str(text);
    }
    // Line breaks inside a cell are meant.
    let is_gap = |c: char| is_space(c) && c != '\n' && c != '\r';
    for (index, word) in text
        .split(is_gap)
        .filter(|word| !word.is_empty())
        .enumerate()
    {
        if index > 0 {
            out.push(' ');
        }
        out.push_str(word);
    }
}

pub fn push_case(text: &str, case: Case, out: &mut String) {
    match case {
        Case::Lower if text.is_ascii() => {
            let start = out.len();
            out.push_str(text);
            out[start..].make_ascii_lowercase();
        }
        Case::Lower => out.push_str(&text.to_lowercase()),
        Case::Upper => out.push_str(&text.to_uppercase()),
        Case::Title | Case::Sentence => {
            let mut capital = true;
            let mut letters = 0;
            for letter in text.to_lowercase().chars() {
                if capital {
                    out.extend(letter.to_uppercase())
                } else {
                    out.push(letter)
                }
                capital = match letter {
                    _ if letter.is_alphanumeric() => false,
                    _ if case == Case::Sentence => capital || ".!?".contains(letter),
                    // O'Brien, but Joe's.
                    '\'' | '’' => letters <= 1,
                    _ => !('\u{300}'..='\u{36f}').contains(&letter),
                };
                letters = if letter.is_alphanumeric() {
                    letters + 1
                } else {
                    0
                };
            }
        }
    }
}

pub(super) fn text_tag(old: Cell) -> Tag {
    if old.tag.kind() == Kind::Quoted {
        old.tag
    } else {
        Tag::WRITTEN
    }
}

/// Rewrites each named column, or each column if none is named.
pub(super) fn each(
    table: &mut Table,
    names: &[ColumnName],
    mut work: impl FnMut(&mut Column, &Rows) -> Result<(), StepError>,
) -> Result<(), StepError> {
    let chosen = if names.is_empty() {
        (0..table.columns.len())
            .filter(|index| table.columns[*index].formulas.is_none())
            .collect()
    } else {
        indexes(table, names)?
    };
    for index in chosen {
        table.columns[index].check_results()?;
        work(&mut table.columns[index], &table.rows)?;
    }
    Ok(())
}

pub(super) fn rewrite(
    column: &mut Column,
    rows: &Rows,
    mut work: impl FnMut(&Column, Cell, &mut String) -> Option<Tag>,
) {
    let Ok(cells) = column.cells.rewrite(rows, |cell, out| {
        Ok::<_, Infallible>(work(column, cell, out))
    });
    column.cells = cells;
}

/// Changes spacing or case, which leaves the meaning of a cell as it is.
pub fn retype(
    table: &mut Table,
    names: &[ColumnName],
    write: impl Fn(&str, &mut String),
) -> Result<(), StepError> {
    each(table, names, |column, rows| {
        rewrite(column, rows, |_, cell, out| {
            (!cell.tag.is_typed()).then(|| write(cell.text, out))?;
            (out != cell.text).then(|| text_tag(cell))
        });
        Ok(())
    })
}

pub fn finder(
    find: &str,
    is_pattern: bool,
    whole_cell: bool,
    match_case: bool,
) -> Result<Regex, StepError> {
    if find.is_empty() {
        return Err(StepError::Needs("something to find"));
    }
    let pattern = if is_pattern {
        find.to_owned()
    } else {
        regex::escape(find)
    };
    let pattern = if whole_cell {
        format!(r"^\s*(?:{pattern})\s*$")
    } else {
        pattern
    };
    let built = RegexBuilder::new(&pattern)
        .case_insensitive(!match_case)
        .build();
    built.map_err(|error| {
        StepError::Pattern(
            error
                .to_string()
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ")
                .to_owned(),
        )
    })
}

pub fn replace(
    table: &mut Table,
    names: &[ColumnName],
    find: &Regex,
    with: &str,
    is_pattern: bool,
) -> Result<(), StepError> {
    each(table, names, |column, rows| {
        let mut changed = false;
        let cells = column.cells.rewrite(rows, |cell, out| {
            // A workbook's numbers and dates are not text, unless their column is named.
            if (cell.tag.is_typed() && names.is_empty()) || !find.is_match(cell.text) {
                return Ok(None);
            }
            table::limits::CELL_BYTES.check(find.find_iter(cell.text).count() * with.len())?;
            out.push_str(&if is_pattern {
                find.replace_all(cell.text, with)
            } else {
                find.replace_all(cell.text, NoExpand(with))
            });
            changed |= out != cell.text;
            table::limits::CELL_BYTES
                .check(out.len())
                .map(|()| (out != cell.text).then(|| text_tag(cell)))
        });
        column.cells = cells.map_err(|(_, error)| error)?;
        if changed {
            column.review_reading(rows);
        }
        Ok(())
    })
}

/// Writes a literal in the column's style if it is one of its values, and as text if not.
fn write_literal(
    column: &Column,
    literal: &Literal,
    typed: Option<Value>,
    old: Cell,
    out: &mut String,
) -> Tag {
    column.spell(typed.unwrap_or(Value::Text(&literal.text())), old, out)
}

pub fn map(
    table: &mut Table,
    name: &ColumnName,
    mappings: &[Mapping],
    exact: bool,
    report: &mut Report,
) -> Result<(), StepError> {
    each(table, std::slice::from_ref(name), |column, rows| {
        let key = |text: &str| {
            if exact {
                text.to_owned()
            } else {
                text::match_key(text)
            }
        };
        let mut by_text = foldhash::HashMap::default();
        let mut by_value = foldhash::HashMap::default();
        let mut targets = Vec::new();
        for (index, mapping) in mappings.iter().enumerate().rev() {
            by_text.insert(key(&mapping.from.text()), index);
            by_value.extend(
                read::literal(&mapping.from, column)?
                    .filter(|_| !exact && column.alternative.is_none())
                    .map(|value| (value, index)),
            );
            targets.push((read::literal(&mapping.to, column)?, false));
        }
        targets.reverse();
        rewrite(column, rows, |column, cell, out| {
            let typed = column.reading.value(cell).detached();
            let index = *by_text
                .get(&key(cell.text))
                .or_else(|| by_value.get(&typed?))?;
            targets[index].1 = true;
            Some(write_literal(
                column,
                &mappings[index].to,
                targets[index].0,
                cell,
                out,
            ))
            .filter(|_| out != cell.text)
        });
        let unused = listed(
            mappings
                .iter()
                .zip(&targets)
                .filter(|(_, target)| !target.1)
                .map(|(mapping, _)| &mapping.from),
        );
        if !unused.is_empty() {
            report.note(format!("Not found in {name}: {unused}."));
        }
        column.review_reading(rows);
        Ok(())
    })
}

pub fn unify(table: &mut Table, name: &ColumnName) -> Result<(), StepError> {
    each(table, std::slice::from_ref(name), |column, rows| {
        let source = column.clone();
        let clusters = clusters::find(&source, rows, false);
        let usual: foldhash::HashMap<&str, &str> = clusters
            .iter()
            .flat_map(|cluster| cluster[1..].iter().map(|(text, _)| (*text, cluster[0].0)))
            .collect();
        rewrite(column, rows, |column, cell, out| {
            out.push_str(
                usual
                    .get(cell.text)
                    .filter(|_| matches!(column.reading.value(cell), Value::Text(_)))?,
            );
            Some(text_tag(cell))
        });
        Ok(())
    })
}

pub fn fill(table: &mut Table, names: &[ColumnName], value: &Literal) -> Result<(), StepError> {
    each(table, some(names)?, |column, rows| {
        let typed = read::literal(value, column)?;
        rewrite(column, rows, |column, cell, out| {
            cell.is_blank()
                .then(|| write_literal(column, value, typed, cell, out))
        });
        column.review_reading(rows);
        Ok(())
    })
}

/// A heading passes its text down to the rows under it, and is not filled itself.
pub fn fill_down(table: &mut Table, names: &[ColumnName]) -> Result<(), StepError> {
    let roles = table.roles.clone();
    each(table, some(names)?, |column, rows| {
        let mut sources = vec![None; rows.held().len()];
        let mut above = None;
        let closes_group = |row| {
            roles
                .get(row)
                .is_some_and(|own| own.role == Role::Subtotal && own.about.start <= row)
        };
        let passes_down = |row| column.reading == table::Reading::Text && !closes_group(row);
        for row in rows.iter().copied() {
            match (roles.of(row), column.cells.get(row).is_blank()) {
                (Role::Data, true) => sources[row as usize] = above,
                (Role::Data, false) => above = Some(row),
                (Role::Heading | Role::Subtotal | Role::Balance, false) if passes_down(row) => {
                    above = Some(row)
                }
                _ => {}
            }
        }
        let Ok(cells) = column.cells.rewrite_rows(rows, |row, _, out| {
            let source = sources[row as usize].map(|source| column.cells.get(source));
            out.extend(source.map(|cell| cell.text));
            Ok::<_, Infallible>(source.map(|cell| cell.tag.with_formula(false)))
        });
        column.cells = cells;
        Ok(())
    })
}

pub fn keep_values(table: &mut Table, names: &[ColumnName]) -> Result<(), StepError> {
    let origin = table.origin().clone();
    let workbook = origin.place.as_ref().map(|place| &*place.workbook);
    let sheet = workbook
        .zip(origin.sheet.as_ref())
        .and_then(|(workbook, name)| workbook.sheets.get(workbook.sheet_index(name)?));
    for name in some(names)? {
        let index = index(table, name)?;
        let column = &mut table.columns[index];
        let Ok(cells) = column.cells.rewrite_rows(&table.rows, |row, cell, out| {
            // Where Excel is needed, the result that the file came with is all there is.
            let kept = match cell.text == NEEDS_EXCEL && cell.lacks_result() {
                true => sheet.map_or(Cell::BLANK, |sheet| sheet.cell(row, column.id)),
                false => cell,
            };
            out.push_str(kept.text);
            Ok::<_, Infallible>(Some(kept.tag.with_formula(false)))
        });
        column.cells = cells;
        column.formulas = None;
    }
    Ok(())
}

/// The engine recalculates after each step, and now has leave to replace stored zeros.
pub fn recalculate(table: &mut Table) -> Result<(), StepError> {
    if table.place().is_none() && !table.rows.is_empty() {
        return Err(StepError::Needs(
            "a table of an Excel workbook. If this is one, attach the workbook again",
        ));
    }
    table.edit_origin(|origin| {
        if let Some(place) = &mut origin.place {
            place.replaces_zeros = place.workbook.stores_zeros();
        }
    });
    // Later steps are checked before any of this is worked out.
    for formulas in table
        .columns
        .iter_mut()
        .filter_map(|own| own.formulas.as_mut())
    {
        formulas
            .unusable
            .take_if(|cause| *cause == table::formula::Unusable::Zeros);
    }
    Ok(())
}
