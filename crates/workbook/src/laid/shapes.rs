//! Each different formula of a workbook, taken apart once.

use crate::Obstacle;
use crate::arrangement::Arrangement;
use crate::evaluator::Evaluator;
use crate::follow::{self, Hitch, Home, Link};
use crate::formula::resolve::{Resolved, Scope};
use crate::formula::{Formula, Reference};
use crate::moves::Moves;
use foldhash::HashMap;
use std::rc::Rc;

/// A formula in the sheet's first row.
pub struct Shape {
    pub written: Formula,
    /// The sheet of each of its references.
    pub written_sheets: Vec<Option<usize>>,
    pub resolved: Resolved,
}

/// For each round, the moves that concern each reference.
type Links<'a> = Vec<Vec<Option<Link<'a>>>>;

pub struct Linked<'a> {
    pub shape: Rc<Shape>,
    /// For the written formula and the resolved one.
    links: Result<[Links<'a>; 2], Obstacle>,
}

/// The references of one cell's formula.
#[derive(Default)]
pub struct Followed {
    pub written: Vec<Reference>,
    pub resolved: Vec<Reference>,
}

impl Linked<'_> {
    /// `homes` says where the cell is at the start of each round. Returns whether the formula now
    /// reads other cells.
    pub fn follow(&self, homes: &[(u32, u32)], out: &mut Followed) -> Result<bool, Obstacle> {
        let (row, _) = homes[0];
        let in_row = |own: &Reference| own.copied(i64::from(row), 0);
        out.written.clear();
        out.written
            .extend(self.shape.written.references.iter().map(in_row));
        out.resolved.clear();
        out.resolved
            .extend(self.shape.resolved.formula.references.iter().map(in_row));
        let [written, resolved] = self.links.as_ref().map_err(Clone::clone)?;
        let explain = |hitch: Hitch| hitch.in_formula(&self.shape.written.copied(row.into(), 0));
        let are_alike = out.written == out.resolved;
        let reads_others = follow_all(&mut out.resolved, resolved, homes).map_err(explain)?;
        if are_alike {
            out.written.clone_from(&out.resolved);
        } else {
            follow_all(&mut out.written, written, homes).map_err(explain)?;
        }
        Ok(reads_others)
    }
}

fn follow_all(
    references: &mut [Reference],
    rounds: &Links,
    homes: &[(u32, u32)],
) -> Result<bool, Hitch> {
    let mut reads_others = false;
    for (links, home) in rounds.iter().zip(homes) {
        for (reference, link) in references.iter_mut().zip(links) {
            if let Some(link) = link {
                reads_others |= link.follow(reference, Some(*home))?;
            }
        }
    }
    Ok(reads_others)
}

/// A sheet, the Excel table that the formula is in, and its stored text.
type Key<'a> = (usize, Option<&'a str>, &'a str);

pub struct Shapes<'a> {
    arrangement: &'a Arrangement<'a>,
    evaluator: &'a dyn Evaluator,
    pub rounds: Vec<Vec<&'a Moves>>,
    known: HashMap<Key<'a>, Rc<Linked<'a>>>,
}

impl<'a> Shapes<'a> {
    pub fn new(arrangement: &'a Arrangement<'a>, evaluator: &'a dyn Evaluator) -> Self {
        Shapes {
            arrangement,
            evaluator,
            rounds: arrangement.rounds(),
            known: HashMap::default(),
        }
    }

    /// `cell` is where the formula stood, or any cell of the same Excel table.
    pub fn get(&mut self, sheet: usize, cell: (u32, u32), stored: &'a str) -> Rc<Linked<'a>> {
        let scope = Scope::at(self.arrangement.workbook, sheet, cell);
        let key = (sheet, scope.table.map(|table| &*table.name), stored);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let linked = Rc::new(self.link(scope, stored));
        self.known.insert(key, linked.clone());
        linked
    }

    pub fn link(&self, scope: Scope, stored: &str) -> Linked<'a> {
        let workbook = scope.workbook;
        let sheet = &workbook.sheets[scope.sheet].name;
        let first = Formula::from_stored(stored);
        let resolved = scope.resolve(&first, self.evaluator);
        let renamed = self
            .rounds
            .iter()
            .try_fold(first.clone(), |formula, round| {
                let own_table = scope.table.map(|table| table.name.to_lowercase());
                let is_moved = |name: String| round.iter().any(|own| own.tables.contains(&name));
                let home = Home {
                    sheet,
                    cell: None,
                    is_in_other_table: !own_table.is_some_and(is_moved),
                };
                follow::with_new_headers(&formula, home, round)
            });
        let links_of = |formula: &Formula| -> Result<Links<'a>, Obstacle> {
            let rounds = self.rounds.iter();
            rounds
                .map(|round| follow::links(formula, sheet, round))
                .collect()
        };
        let links = || {
            renamed.as_ref().map_err(Clone::clone)?;
            Ok([links_of(&first)?, links_of(&resolved.formula)?])
        };
        let links = links();
        let index_of =
            |name: Option<&str>| name.map_or(Some(scope.sheet), |name| workbook.sheet_index(name));
        let shape = Shape {
            written_sheets: first.sheets().map(index_of).collect(),
            written: renamed.unwrap_or(first),
            resolved,
        };
        Linked {
            shape: Rc::new(shape),
            links,
        }
    }
}
