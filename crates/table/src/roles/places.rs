//! Putting headings, totals and notes back among data rows that a step has worked on.

use super::{Role, RowRole};
use crate::{RowId, Rows, Table};
use foldhash::HashMap;

/// A report's rows that are not data, and where they stand.
pub struct Sections {
    /// Those that stand alone, in order, each with the count of data rows above it.
    dividers: Vec<(RowId, usize)>,
    /// The notes that continue each data row.
    notes: HashMap<RowId, Vec<RowId>>,
    /// For each data row, how many dividers are above it.
    section: Vec<Option<u32>>,
    /// For each data row, how many of those open or close a group.
    group: Vec<u32>,
}

fn continued_row(own: &RowRole) -> Option<RowId> {
    (own.role == Role::Note && !own.about.is_empty()).then_some(own.about.start)
}

impl Sections {
    pub fn of(table: &Table) -> Sections {
        let ids = table.rows.held().len();
        let mut sections = Sections {
            dividers: Vec::new(),
            notes: HashMap::default(),
            section: vec![None; ids],
            group: vec![0; ids],
        };
        let mut data_rows = 0;
        let mut groups = 0;
        for row in table.rows.iter().copied() {
            let Some(own) = table.roles.get(row).filter(|own| !own.in_doubt) else {
                sections.section[row as usize] = Some(sections.dividers.len() as u32);
                sections.group[row as usize] = groups;
                data_rows += 1;
                continue;
            };
            let is_held_data = |row: &RowId| table.rows.holds(*row) && table.roles.is_data(*row);
            match continued_row(own).filter(is_held_data) {
                Some(continued) => sections.notes.entry(continued).or_default().push(row),
                None => sections.dividers.push((row, data_rows)),
            }
            groups += u32::from(!matches!(own.role, Role::Rule | Role::Note));
        }
        sections
    }

    /// Whether this order of the data rows takes any out of its group.
    pub fn are_mixed_by(&self, data: &[RowId]) -> bool {
        !data
            .iter()
            .filter_map(|row| self.group.get(*row as usize))
            .is_sorted()
    }

    /// The same order within each group, with the groups as they were.
    pub fn within_groups(&self, data: &[RowId]) -> Rows {
        let mut rows = data.to_vec();
        rows.sort_by_key(|row| self.group[*row as usize]);
        rows.into()
    }

    /// All the rows, given the data rows that a step has left. New rows join the section of the row
    /// before them, unless they were `appended` after all the old ones.
    pub fn around(&self, data: &[RowId], appended: bool) -> Rows {
        let section_of = |row: &RowId| self.section.get(*row as usize).copied().flatten();
        let kept_sections = data.iter().filter_map(section_of).is_sorted();
        let after_last_old = data
            .iter()
            .rposition(|row| section_of(row).is_some())
            .map_or(0, |last| last + 1);
        let mut dividers = (0..).zip(&self.dividers).peekable();
        let mut rows = Vec::with_capacity(data.len() + self.dividers.len());
        for (place, row) in data.iter().enumerate() {
            // After a sort, each divider has as many rows above it as before.
            let comes_first = |(index, (_, above)): &(u32, &(RowId, usize))| match section_of(row) {
                None => appended && place >= after_last_old,
                Some(section) if kept_sections => *index < section,
                Some(_) => *above <= place,
            };
            while let Some((_, (divider, _))) = dividers.next_if(comes_first) {
                rows.push(*divider);
            }
            rows.push(*row);
            rows.extend(self.notes.get(row).into_iter().flatten());
        }
        rows.extend(dividers.map(|(_, (divider, _))| *divider));
        rows.into()
    }
}
