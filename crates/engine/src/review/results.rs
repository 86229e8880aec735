//! What a plan does to the results of a workbook's formulas, on every sheet.

use super::{Quoter, Reviewed};
use crate::calculator::Fresh;
use crate::plan::{PlanRun, TableResult};
use origin::HasOrigin;
use protocol::{Figure, FigureKind};
use std::collections::BTreeMap;
use table::text::{counted, quoted};
use table::veto::Veto;
use table::{Column, Formatter, RowId};
use workbook::addresses::Addresses;
use workbook::{RecalcError, Shown};

const MAX_FIGURES: usize = 200;
/// A column with more new results than this gets one line for them all.
const MAX_SINGLE_CELLS: usize = 3;
/// Outside a table there is no grid to look at instead.
const MAX_SINGLE_OUTSIDE: usize = 8;

pub fn about_failure(cause: &RecalcError) -> String {
    format!("The formulas could not be worked out here, and are left to Excel: {cause}.")
}

/// `None` if it stays the same.
fn figure(label: String, place: String, [old, new]: [&Shown; 2], is_total: bool) -> Option<Figure> {
    let kind = match () {
        _ if old.in_full == new.in_full => return None,
        _ if new.is_error => FigureKind::Error,
        _ if new.lacks_result => FigureKind::NeedsExcel,
        _ if is_total => FigureKind::Total,
        _ => FigureKind::Cell,
    };
    // A format must not make two different values look the same.
    let spelt = |own: &Shown| match old.text == new.text {
        _ if own.in_full == table::formula::NO_RESULT => "no result".to_owned(),
        _ if own.in_full.is_empty() => "blank".to_owned(),
        true => own.in_full.chars().take(60).collect(),
        false => own.text.chars().take(60).collect(),
    };
    Some(Figure {
        kind,
        label,
        place,
        old: spelt(old),
        new: spelt(new),
        focus: None,
    })
}

/// The formulas that are in no table, a column at a time.
fn outside(before: Option<&Fresh>, after: &Fresh) -> Vec<Vec<Figure>> {
    let earlier = before.into_iter().flat_map(|fresh| &fresh.found.figures);
    let mut pairs: BTreeMap<_, _> = earlier
        .map(|own| (own.id, (own, [&own.now, &own.imported])))
        .collect();
    for own in &after.found.figures {
        let old = pairs
            .get(&own.id)
            .map_or(&own.imported, |(_, [old, _])| *old);
        pairs.insert(own.id, (own, [old, &own.now]));
    }
    // By sheet, column and kind.
    let mut groups = BTreeMap::<_, Vec<Figure>>::new();
    for ((sheet, _, column), (own, values)) in pairs {
        let named = match &*own.label {
            "" => figure(own.address.clone(), String::new(), values, own.is_total),
            label => figure(label.to_owned(), own.address.clone(), values, own.is_total),
        };
        if let Some(named) = named {
            groups
                .entry((sheet, column, named.kind))
                .or_default()
                .push(named);
        }
    }
    groups.into_values().collect()
}

/// The first of many like figures, standing for them all.
fn summed_up(first: Figure, count: usize, column: &str) -> Figure {
    Figure {
        kind: if first.kind == FigureKind::Cell {
            FigureKind::Column
        } else {
            first.kind
        },
        label: format!("{} {column}, such as", counted(count, "cell")),
        ..first
    }
}

fn in_short(mut group: Vec<Figure>) -> Vec<Figure> {
    let count = group.len();
    if count <= MAX_SINGLE_OUTSIDE || group[0].kind == FigureKind::Total {
        return group;
    }
    let first = group.swap_remove(0);
    let column = format!("from {} down", quoted(&first.label));
    vec![summed_up(first, count, &column)]
}

impl Reviewed {
    pub(super) fn add_results(&mut self, run: &PlanRun, results: &[TableResult]) {
        let mut figures = Vec::new();
        for (before, after) in run.recalculations() {
            for group in outside(before, after) {
                self.new_results += group.len();
                figures.extend(in_short(group));
            }
            self.add_remarks(before, after);
        }
        for result in results
            .iter()
            .filter(|result| result.change.after.place().is_some())
        {
            for place in result
                .change
                .columns
                .iter()
                .filter(|place| place.recalculated > 0)
            {
                if let (Some(old), Some(new)) = result.change.sides(place) {
                    figures.extend(self.in_column(result, old, new));
                }
            }
        }
        for result in results {
            self.add_surprises(run, result);
        }
        figures.sort_by_key(|figure| figure.kind);
        self.info.more_figures = figures.len().saturating_sub(MAX_FIGURES);
        figures.truncate(MAX_FIGURES);
        self.info.figures = figures;
    }

    fn add_surprises(&mut self, run: &PlanRun, result: &TableResult) {
        let change = &result.change;
        let stored = run
            .stored()
            .get(&result.id)
            .filter(|own| own.place().is_some());
        let was_edited = stored.is_some_and(|own| !workbook::is_untouched(own));
        if was_edited && change.after.place().is_none() {
            self.warn(format!(
                "{} stops being a sheet of its workbook. Your earlier changes to that sheet will not \
                 be saved into the workbook, and its formulas go back to the imported values. To \
                 keep them, start with the step “Continue in a new table”.",
                quoted(&result.name)
            ));
        }
        let marks = run.record().marks.iter();
        let is_recalculated = |id| {
            change
                .columns
                .iter()
                .any(|own| own.id == id && own.recalculated > 0)
        };
        let is_in_vain =
            |veto| matches!(veto, Veto::Cell(_, id) | Veto::Column(id) if is_recalculated(id));
        if marks
            .flat_map(|mark| mark.vetoes(&result.identities))
            .any(is_in_vain)
        {
            self.warn(
                "A formula follows its inputs even if it is left out. To hold its result, leave \
                 those out, or type the value over it.",
            );
        }
    }

    fn add_remarks(&mut self, before: Option<&Fresh>, after: &Fresh) {
        let found = &after.found;
        let earlier = before.map(|fresh| &fresh.found);
        if let Some(cause) = &after.failure {
            self.warn(about_failure(cause));
        } else if found.left_for_excel > earlier.map_or(0, |own| own.left_for_excel) {
            self.warn(
                "A result that needs Excel is one that Countersign cannot work out with \
                 certainty, that goes round in a circle, or that reads hidden content which was not \
                 kept. No step or \
                 values-only download uses it. Your workbook, updated, keeps its formula.",
            );
        }
        if let Some(obstacle) = &found.obstacle {
            self.warn(format!(
                "This cannot be saved into your workbook: {obstacle}."
            ));
        }
        if let ours @ 1.. = found.ours.saturating_sub(earlier.map_or(0, |own| own.ours)) {
            self.note(format!(
                "Countersign worked out {} that had none of Excel's to be checked against.",
                counted(ours, "result")
            ));
        }
    }

    fn in_column(&mut self, result: &TableResult, old: &Column, new: &Column) -> Vec<Figure> {
        let table = &result.change.after;
        let mut by_kind = BTreeMap::<FigureKind, Vec<RowId>>::new();
        old.cells.differences(&new.cells, |row| {
            let cell = new.cells.get(row);
            let kind = match cell.tag.kind() {
                _ if cell.lacks_result() => FigureKind::NeedsExcel,
                table::Kind::Error => FigureKind::Error,
                _ if table.roles.of(row).adds_up() => FigureKind::Total,
                _ => FigureKind::Cell,
            };
            if table.rows.holds(row) && old.keeps_formula(new, row) {
                by_kind.entry(kind).or_default().push(row);
            }
        });
        let formatters = [old, new].map(Formatter::new);
        let addresses = Addresses::of(table);
        let records = Quoter::new(table.columns.first().filter(|first| first.id != new.id));
        let sheet = table.origin().sheet_name(&result.name);
        let mut figures = Vec::new();
        for (kind, rows) in by_kind {
            let is_total = kind == FigureKind::Total;
            let is_summed_up = rows.len() > MAX_SINGLE_CELLS && !is_total;
            let shown = if is_summed_up { 1 } else { MAX_FIGURES };
            for row in rows.iter().copied().take(shown) {
                let label = match &*records.row(row, "") {
                    "" => new.name.clone(),
                    record => format!("{record}, {}", new.name),
                };
                let place = format!(
                    "{sheet}!{}",
                    addresses.name(row, new.id).unwrap_or_default()
                );
                let was = Shown::of(old.cells.get(row), &formatters[0]);
                let is = Shown::of(new.cells.get(row), &formatters[1]);
                let Some(mut figure) = figure(label, place, [&was, &is], is_total) else {
                    continue;
                };
                if is_summed_up {
                    let words = format!("New results in {}", quoted(&new.name));
                    figure.focus = self.focus(&words, result.id, &rows);
                    figure = summed_up(figure, rows.len(), &format!("in {}", quoted(&new.name)));
                }
                figures.push(figure);
            }
        }
        figures
    }
}
