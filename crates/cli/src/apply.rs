use crate::arguments::{Apply, Reading};
use crate::inspect::{check_readings, print_review, table_name, warnings_of};
use crate::reading::{Need, read_one};
use crate::{CommandError, File, Native, Terminal};
use engine::calculator::copy_of;
use engine::jobs::WriteJob;
use engine::plan::{Alias, PlanRun, TableResult, recipe};
use engine::review::Reviewed;
use engine::saving::save_workbook;
use engine::{EngineError, Host, download};
use formats::{Format, Found, Saved, Scope};
use ledger::{Base, Kind, Ledger, MemoryStore};
use origin::{HasOrigin, ReadOptions};
use std::collections::BTreeMap;
use std::path::Path;
use steps::Plan;
use table::change::Fate;
use table::{Column, Table, TableId};

/// The file that the recipe is run on. Those of `--table` are numbered on from it.
const MAIN: TableId = TableId(0);

fn format_of(apply: &Apply, source: &Table) -> Result<Format, CommandError> {
    let is_tabbed = source.origin().file.to_lowercase().ends_with(".tsv");
    let csv = |separator| {
        Ok(Format::Csv {
            utf8: apply.utf8,
            separator,
        })
    };
    match &*apply
        .output
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
    {
        "csv" => csv(is_tabbed.then_some(',')),
        "tsv" => csv((!is_tabbed).then_some('\t')),
        "txt" => csv(None),
        "xlsx" => Ok(Format::Xlsx),
        "json" => Ok(Format::Json),
        _ => Err(CommandError::Ending),
    }
}

/// Tables of one file are recalculated together.
fn join_workbooks(found: &mut [Found], paths: &[&Path], apply: &Apply, reading: &Reading) {
    let mut by_file = BTreeMap::<&Path, Vec<&mut Table>>::new();
    for (own, path) in found
        .iter_mut()
        .zip(paths)
        .filter(|(own, _)| own.table.place().is_some())
    {
        own.table.edit_origin(|origin| {
            origin
                .place
                .iter_mut()
                .for_each(|place| place.replaces_zeros = apply.replace_zeros);
        });
        by_file.entry(path).or_default().push(&mut own.table);
    }
    for (copy, mut tables) in (1..).zip(by_file.into_values()) {
        let count = tables.len();
        engine::share_workbook(&mut tables, (copy, count), reading.keeps_hidden());
    }
}

async fn prepare(
    host: &Native,
    apply: &Apply,
    reading: &Reading,
    terminal: &mut Terminal<'_>,
) -> Result<PlanRun, CommandError> {
    let recipe =
        std::fs::read_to_string(&apply.recipe).map_err(CommandError::in_file(&apply.recipe))?;
    let plan = Plan::parse(&planner::answer::plan_in(&recipe)?)?;
    // A sheet, header or range that the recipe gives for another table is about that table's file.
    let for_other = |name: &String| {
        let own = plan.tables.get(name).cloned().unwrap_or_default();
        ReadOptions {
            sheet: own.sheet.clone(),
            part: own.part,
            header: own.header,
            range: own.range.clone(),
            ..ReadOptions::default()
        }
        .or(ReadOptions {
            part: None,
            ..reading.options()
        })
        .or(own)
    };
    let others = apply
        .tables
        .iter()
        .map(|(name, path)| (Path::new(path), for_other(name)));
    let mut files: Vec<_> = [(&*apply.file, reading.options().or(plan.read.clone()))]
        .into_iter()
        .chain(others)
        .collect();
    for (_, options) in &mut files {
        let renamed: Vec<_> = apply
            .columns
            .iter()
            .filter_map(|(expected, actual)| {
                Some((actual.clone(), *options.readings.get(expected)?))
            })
            .collect();
        options.readings.extend(renamed);
    }
    let need = Need::Columns(
        plan.steps
            .iter()
            .flat_map(steps::Step::columns_named)
            .collect(),
    );
    let mut found = Vec::new();
    let mut paths = Vec::new();
    for (path, options) in files {
        let scope = match apply.keep_workbook && path == apply.file {
            true => Scope::FirstSheetInWorkbook,
            false => Scope::FirstSheetWithInputs,
        };
        found.push(read_one(host, path, options, reading, (&need, scope)).await?);
        paths.push(path);
    }
    join_workbooks(&mut found, &paths, apply, reading);
    check_readings(reading, &found)?;
    for warning in warnings_of(&found) {
        terminal.warn(&warning)?;
    }
    let tables: BTreeMap<TableId, Table> = (MAIN.0..)
        .map(TableId)
        .zip(found.into_iter().map(|found| found.table))
        .collect();
    let is_taken = |name: &str| apply.tables.iter().any(|(other, _)| other == name);
    let name = table::text::unused_name(&table_name(&apply.file), is_taken);
    let mut record = recipe::record_for(&plan, MAIN, &name, host.fixed(), || host.random());
    let other_names = apply.tables.iter().map(|(name, _)| name.clone());
    record
        .tables
        .extend(other_names.zip(tables.keys().copied().skip(1)));
    for (expected, actual) in &apply.columns {
        for (id, table) in tables
            .iter()
            .filter(|(_, table)| table.find(expected).is_none())
        {
            if let Some(column) = table.column_named(actual) {
                record.aliases.push(Alias {
                    table: *id,
                    column: column.id,
                    known_as: expected.clone(),
                });
            }
        }
    }
    Ok(PlanRun::new(record, tables, 0))
}

/// The tables that go into the file, each with its id and name.
fn outputs(apply: &Apply, run: &PlanRun, results: &[TableResult]) -> Vec<(TableId, String, Table)> {
    // Settling how another table is read changes it, but does not make it a result. Nor does
    // recalculating a table.
    let is_output = |result: &&TableResult| {
        let change = &result.change;
        !change.is_only_recalculated()
            && (result.is_new
                || result.id == MAIN
                || change.rows_replaced.is_some()
                || !change.groups().is_empty())
    };
    let mut outputs = Vec::new();
    let has_output = results.iter().any(|result| is_output(&result));
    let is_stand_in = |result: &&TableResult| !has_output && result.id == MAIN;
    for result in results
        .iter()
        .filter(|own| is_output(own) || is_stand_in(own))
    {
        let mut table = result.change.after.clone();
        table.keep_rows(|row| !apply.changed_only || result.change.fate(row) != Fate::Same);
        outputs.push((result.id, result.name.clone(), table));
    }
    if outputs.is_empty() {
        let mut table = run.stored()[&MAIN].clone();
        table.keep_rows(|_| !apply.changed_only);
        outputs.push((MAIN, run.record().table.clone(), table));
    }
    outputs
}

pub async fn apply(
    host: &Native,
    apply: &Apply,
    reading: &Reading,
    terminal: &mut Terminal<'_>,
) -> Result<(), CommandError> {
    // A wrong ending is refused before a long file is read.
    format_of(apply, &Table::default())?;
    let mut run = prepare(host, apply, reading, terminal).await?;
    let import = run.stored()[&MAIN].clone();
    let format = format_of(apply, &import)?;
    let is_in_zip = apply
        .file
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
    if apply.keep_workbook
        && (is_in_zip || !import.origin().has_workbook() || format != Format::Xlsx)
    {
        return Err(CommandError::NoWorkbook);
    }
    if apply.keep_workbook {
        host.calculator().expect_saving();
    }
    run.run(host).await?;
    if !run.latest().context.files.is_empty() {
        return Err(CommandError::Charts);
    }
    let mut results = run.results();
    results.sort_by_key(|result| result.id != MAIN);
    let outputs = outputs(apply, &run, &results).into_iter();
    let written = if apply.keep_workbook {
        let sheet = |(id, name, table): (TableId, String, Table)| {
            // Formulas must be saved with the very values that they were worked out from.
            let is_recalculated_along =
                table.place().is_some_and(|own| own.workbook.has_formulas())
                    && copy_of(&table) == copy_of(&import);
            let is_own_sheet = (id == MAIN || is_recalculated_along) && !table.origin().derived;
            let as_new_sheet = !is_own_sheet || apply.new_sheet;
            Saved {
                name,
                table,
                import: run.stored().get(&id).filter(|_| !as_new_sheet).cloned(),
                as_new_sheet,
            }
        };
        save_workbook(
            host,
            &File::Path(apply.file.clone()),
            outputs.map(sheet).collect(),
        )
        .await
    } else {
        let with_surround = !apply.table_only && !apply.changed_only;
        let tables: Vec<_> = outputs.map(|(_, name, table)| (name, table)).collect();
        let mut columns = tables.iter().flat_map(|(_, table)| &table.columns);
        columns
            .try_for_each(Column::check_results)
            .map_err(|results| EngineError::Step(results.into()))?;
        let (job, tables) = WriteJob::values(tables, format, with_surround);
        host.write(job, tables, None).await
    };
    let (file, notes) = written.map_err(EngineError::from)?;

    let mut reviewed = Reviewed::new("");
    reviewed.add_plan(&run, &results);
    for note in notes {
        reviewed.note(note);
    }
    print_review(&reviewed.finish(), terminal)?;
    let path = apply.output.to_string_lossy().into_owned();
    let proposal =
        download::propose(host, Kind::Download, path.clone(), file, Base::NOTHING).await?;
    if !apply.yes {
        write!(
            terminal.output,
            "{} {}? [y/N] ",
            if apply.output.exists() {
                "Replace"
            } else {
                "Write"
            },
            crate::printable(&path)
        )?;
        terminal.output.flush()?;
        let mut answer = String::new();
        terminal.input.read_line(&mut answer)?;
        if !matches!(&*answer.trim().to_lowercase(), "y" | "yes") {
            return Err(CommandError::Declined);
        }
    }
    let id = proposal.id();
    let now = host.now();
    download::approve(
        host,
        &mut Ledger::new(MemoryStore::default(), move || now),
        proposal,
        id,
    )
    .await
    .map_err(CommandError::in_file(&apply.output))?;
    Ok(terminal.say(&format!("Wrote {path}."))?)
}
