//! What each step does.

mod across;
mod calculate;
pub mod chart;
mod columns;
mod conditions;
mod doubts;
mod matching;
mod meanings;
mod order;
pub mod read;
pub mod readings;
mod reconcile;
mod reshape;
mod roles;
pub mod rows;
mod scripts;
mod summaries;
pub mod values;

pub use doubts::instead_of_error;
pub use meanings::{require_like, require_unlike, with_offers};

use crate::keys::By;
use crate::results::checked_name;
use crate::{Report, Scripts, Step, StepContext, StepError};
use matching::Other;

pub async fn run(
    context: &mut StepContext,
    step: &Step,
    sandbox: &impl Scripts,
    report: &mut Report,
) -> Result<(), StepError> {
    doubts::ask_first(context, step)?;
    let before = context.table.clone();
    roles::on_data_rows(context, step, sandbox, report).await?;
    if roles::chooses_rows(step) {
        doubts::ask_if_removed(&before, &context.table)?;
    }
    Ok(())
}

fn keyed<'a, T>(columns: &'a [T], exact: &Option<bool>) -> By<'a, T> {
    By {
        columns,
        exact: *exact,
    }
}

async fn apply(
    context: &mut StepContext,
    step: &Step,
    sandbox: &impl Scripts,
    report: &mut Report,
) -> Result<(), StepError> {
    use Step::*;
    let others = step.other_tables().into_iter().map(|name| {
        context.find(name).map(|(name, table)| Other {
            name: name.clone(),
            table: if matches!(step, UseTable { .. }) {
                table.clone()
            } else {
                table.data()
            },
        })
    });
    let others = others.collect::<Result<Vec<_>, _>>()?;
    let today =
        table::reading::date::parse(&context.fixed.today, table::reading::date::Order::YearFirst);
    let table = &mut context.table;
    match step {
        Rename { column, to } => columns::rename(table, column, to),
        RemoveColumns { columns } => columns::remove(table, columns),
        KeepColumns { columns } => columns::keep(table, columns),
        Reorder { columns, after } => columns::reorder(table, columns, after),
        Split {
            column,
            separator,
            into,
            from,
        } => columns::split(table, column, separator, into, *from, report),
        Merge {
            columns,
            separator,
            name,
        } => columns::merge(table, columns, separator, name),
        ExtractLike {
            column,
            example,
            name,
        } => columns::extract(table, column, &columns::pattern_like(example), name, report),
        Extract {
            column,
            pattern,
            name,
        } => columns::extract(table, column, pattern, name, report),
        Trim {
            columns,
            keep_inner,
        } => values::retype(table, columns, |text, out| {
            values::push_trimmed(text, *keep_inner, out)
        }),
        ChangeCase { columns, to } => values::retype(table, read::some(columns)?, |text, out| {
            values::push_case(text, *to, out)
        }),
        Replace {
            columns,
            find,
            with,
            whole_cell,
            match_case,
            pattern,
        } => values::replace(
            table,
            columns,
            &values::finder(find, *pattern, *whole_cell, *match_case)?,
            with,
            *pattern,
        ),
        Map {
            column,
            values,
            exact,
        } => values::map(table, column, values, *exact, report),
        Unify { column } => values::unify(table, column),
        Fill { columns, value } => values::fill(table, columns, value),
        FillDown { columns } => values::fill_down(table, columns),
        ReadAs { column, reading } => readings::read_as(table, column, *reading, report),
        FormatNumbers {
            columns,
            places,
            thousands,
            decimal_comma,
            unit,
        } => readings::reformat(
            table,
            columns,
            &table::Reading::Number(readings::number_style(
                *places,
                *thousands,
                *decimal_comma,
                unit,
            )),
            report,
        ),
        FormatDates { columns, format } => {
            readings::reformat(table, columns, &readings::date_reading(format)?, report)
        }
        Round { columns, places } => readings::round(table, columns, *places, report),
        Recalculate {} => values::recalculate(table),
        KeepValues { columns } => values::keep_values(table, columns),
        Calculate {
            column,
            formula,
            as_values,
        } => calculate::column(table, column, (formula, *as_values), today, report),
        Period { column, unit, name } => calculate::period(table, column, *unit, name),
        RunningTotal {
            column,
            by,
            name,
            exact,
        } => calculate::running_total(table, column, &keyed(by, exact), name, report),
        GroupTotal { by, values, exact } => {
            summaries::group_total(table, &keyed(by, exact), values, report)
        }
        KeepRows {
            conditions,
            any,
            formula,
        }
        | RemoveRows {
            conditions,
            any,
            formula,
        } => rows::filter(
            table,
            (conditions, *any, formula),
            matches!(step, KeepRows { .. }),
            today,
            report,
        ),
        Sort { by, .. } => rows::sort(table, by),
        SetRole { rows, role } => roles::set_role(table, rows, *role, report),
        KeepData {} => {
            roles::keep_data(table);
            Ok(())
        }
        AcceptDifference { of } => {
            roles::accept_difference(table, of, report);
            Ok(())
        }
        Top { count, by, exact } => rows::top(table, *count, &keyed(by, exact)),
        Dedupe {
            columns,
            keep,
            exact,
            flag,
        } => rows::dedupe(table, columns, *keep, *exact, flag, report),
        Lookup {
            on,
            take,
            repeated,
            exact,
            ..
        } => across::lookup(
            table,
            &others[0],
            &keyed(on, exact),
            take,
            *repeated,
            report,
        ),
        Join {
            on, keep, exact, ..
        } => across::join(table, &others[0], &keyed(on, exact), *keep, report),
        Append { source, .. } => across::append(table, &context.name, &others[0], source, report),
        Update {
            on,
            columns,
            add_new,
            blanks,
            repeated,
            exact,
            ..
        } => across::update(
            table,
            &others[0],
            &keyed(on, exact),
            columns,
            (*add_new, *blanks, *repeated),
            report,
        ),
        Reconcile {
            on,
            compare,
            tolerance,
            add_up,
            exact,
            ..
        } => reconcile::reconcile(
            table,
            context.copied_from.as_ref().unwrap_or(&context.name),
            &others[0],
            &keyed(on, exact),
            (compare, tolerance, *add_up),
            report,
        ),
        Group { by, values, exact } => summaries::group(table, &keyed(by, exact), values, report),
        Pivot {
            by,
            across,
            function,
            column,
            exact,
        } => reshape::pivot(table, &keyed(by, exact), across, *function, column, report),
        Unpivot {
            columns,
            names_to,
            values_to,
            keep_blanks,
        } => reshape::unpivot(table, columns, names_to, values_to, *keep_blanks),
        Chart { kind, x, y, title } => {
            let path = format!(
                "outputs/{}.html",
                table::text::safe_name(checked_name(title).or(Err(StepError::Needs("a title")))?)
            );
            chart::draw(table, *kind, x, y, title, report)
                .map(|page| _ = context.files.insert(path, page))
        }
        NewTable { name } => {
            let name = checked_name(name)?.to_owned();
            let copy = reshape::detached(table);
            if context.find(&name).is_ok() {
                return Err(StepError::NameTaken(name));
            }
            let original = context.name.clone();
            context.turn_to(name, copy);
            context.copied_from = Some(original);
            Ok(())
        }
        UseTable { .. } => {
            context.turn_to(others[0].name.clone(), others[0].table.clone());
            Ok(())
        }
        Compute { column, js } => {
            scripts::compute(table, column, js, &context.fixed, sandbox, report).await
        }
        Filter { js } => scripts::filter(table, js, &context.fixed, sandbox).await,
        Script { js, tables } => {
            scripts::whole(table, js, tables, others, &context.fixed, sandbox).await
        }
    }
}
