//! Brings the formulas of a workbook's tables up to date, and remembers enough to do so seldom.

use crate::Host;
use origin::HasOrigin;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use table::Table;
use table::formula::Unusable;
use workbook::{Job, NoEvaluator, RecalcError, Recalculated, Trust};

const MAX_RECENT: usize = 3;

/// Some tables of one workbook, with their new results.
pub struct Fresh {
    pub tables: Vec<Table>,
    pub found: Recalculated,
    /// Why results were left to Excel that might have been worked out.
    pub failure: Option<RecalcError>,
    given: Vec<Table>,
    today: String,
    is_for_saving: bool,
}

#[derive(Default)]
pub struct Calculator {
    /// By the workbook's copy, and the day.
    trusts: RefCell<HashMap<(u64, String), Trust>>,
    recent: RefCell<VecDeque<Rc<Fresh>>>,
    expects_saving: Cell<bool>,
}

/// Which copy of which workbook a table belongs to.
pub fn copy_of(table: &Table) -> Option<u64> {
    table.place().map(|place| place.copy)
}

/// Whether these tables of a workbook have anything to do with formulas.
pub fn have_formulas(tables: &[Table]) -> bool {
    let has_own = |table: &Table| {
        let mut columns = table.columns.iter();
        columns.any(|column| !column.formula_texts.own.is_unused())
    };
    let mut places = tables.iter().filter_map(HasOrigin::place);
    places.any(|place| place.workbook.has_formulas()) || tables.iter().any(has_own)
}

/// Whether recalculating them as they are could give other results than they hold.
pub fn may_be_behind(tables: &[Table]) -> bool {
    let mut places = tables.iter().filter_map(HasOrigin::place);
    have_formulas(tables)
        && (places.any(|place| place.workbook.has_doubtful_results)
            || !tables.iter().all(workbook::is_untouched))
}

/// The tables' workbook is taken from the first, so one that lacks the least of it goes there.
pub fn put_in_order<Id>(family: &mut [(Id, Table)]) {
    family.sort_by_key(|(_, table)| {
        let sheets = table
            .place()
            .into_iter()
            .flat_map(|own| &own.workbook.sheets);
        sheets.map(|sheet| sheet.withheld.len()).sum::<usize>()
    });
}

impl Fresh {
    fn serves(&self, tables: &[Table], job: &Job) -> bool {
        let is_same = |own: &[Table]| {
            own.len() == tables.len()
                && std::iter::zip(own, tables)
                    .all(|(one, other)| workbook::is_same_work(one, other))
        };
        self.today == job.today
            && (self.is_for_saving || !job.is_for_saving)
            && (is_same(&self.given) || is_same(&self.tables))
    }

    /// The same results, on tables that may differ in their names and other trifles.
    pub fn applied_to(&self, tables: &[Table]) -> Vec<Table> {
        let mut tables = tables.to_vec();
        for (table, patch) in tables.iter_mut().zip(&self.found.patches) {
            workbook::apply_patch(table, patch);
        }
        if self.found.patches.is_empty() {
            tables.iter_mut().for_each(outdate_all);
        }
        tables
    }
}

/// For when not even the reach of a change is known.
fn outdate_all(table: &mut Table) {
    let columns = table.columns.iter_mut();
    for formulas in columns.filter_map(|column| column.formulas.as_mut()) {
        formulas.unusable = Some(Unusable::Stale);
    }
    workbook::outdate_surround(table);
}

impl Calculator {
    /// From now on each job also prepares for a save, which then needs no job of its own.
    pub fn expect_saving(&self) {
        self.expects_saving.set(true);
    }

    pub fn forget(&self) {
        self.trusts.take();
        self.recent.take();
    }
}

pub async fn recalculate(host: &impl Host, tables: &[Table], today: &str) -> Rc<Fresh> {
    let is_for_saving = host.calculator().expects_saving.get();
    run(host, tables, today, is_for_saving).await
}

pub async fn recalculate_for_saving(host: &impl Host, tables: &[Table]) -> Rc<Fresh> {
    run(host, tables, &host.today(), true).await
}

async fn run(host: &impl Host, tables: &[Table], today: &str, is_for_saving: bool) -> Rc<Fresh> {
    let calculator = host.calculator();
    // A workbook that was read for one job alone is of no copy.
    let copy = tables.first().and_then(copy_of).filter(|copy| *copy != 0);
    let key = copy.map(|copy| (copy, today.to_owned()));
    let trust = |key| calculator.trusts.borrow().get(key).cloned();
    let job = Job {
        today: today.to_owned(),
        trust: key.as_ref().and_then(trust),
        is_for_saving,
    };
    let serves = |fresh: &&Rc<Fresh>| fresh.serves(tables, &job);
    if let Some(fresh) = calculator.recent.borrow().iter().find(serves) {
        return fresh.clone();
    }
    let (found, failure) = match host.recalculate(job.clone(), tables.to_vec()).await {
        Ok(found) => (found, None),
        Err(error) => {
            let unaided = workbook::recalculate(&job, tables, &NoEvaluator);
            (unaided.unwrap_or_default(), Some(error))
        }
    };
    let mut fresh = Fresh {
        tables: Vec::new(),
        found,
        failure,
        given: tables.to_vec(),
        today: job.today,
        is_for_saving,
    };
    fresh.tables = fresh.applied_to(tables);
    let fresh = Rc::new(fresh);
    if let Some(key) = key.filter(|_| fresh.failure.is_none()) {
        let trust = fresh.found.trust.clone();
        calculator
            .trusts
            .borrow_mut()
            .extend(trust.map(|trust| (key, trust)));
        let mut recent = calculator.recent.borrow_mut();
        recent.push_front(fresh.clone());
        recent.truncate(MAX_RECENT);
    }
    fresh
}
