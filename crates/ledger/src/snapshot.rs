//! A table as it is stored: an outline, and the hashes of its parts.

use crate::{Digest, Object};
use origin::Outline;
use table::parcel::{Part, Parts};
use table::{ColumnId, Table};

pub struct Snapshot {
    pub(crate) outline: Outline,
    pub(crate) parts: Vec<Digest>,
}

impl Snapshot {
    pub fn parts(table: &Table) -> Vec<Part> {
        let mut parts = Parts::default();
        Outline::of(table, &mut parts);
        parts.to_vec()
    }

    /// The chunks of each column, and then those of the source text.
    pub(crate) fn chunks(table: &Table) -> Vec<Vec<Part>> {
        let mut parts = Parts::default();
        let outline = Outline::of(table, &mut parts);
        let lists = outline
            .columns
            .iter()
            .map(|(_, chunks)| chunks)
            .chain([&outline.verbatim]);
        lists
            .map(|list| list.iter().map(|index| parts[*index].clone()).collect())
            .collect()
    }

    /// The snapshot, and the parts that it names.
    pub fn of(table: &Table) -> (Snapshot, Vec<Object>) {
        let mut parts = Parts::default();
        let outline = Outline::of(table, &mut parts);
        let objects: Vec<Object> = parts.iter().cloned().map(Object::Part).collect();
        let parts = objects.iter().map(Object::digest).collect();
        (Snapshot { outline, parts }, objects)
    }

    /// Changes when the rows do, or the cells or readings of these columns. Their names and places
    /// do not count.
    pub fn fingerprint(&self, columns: &[ColumnId]) -> Digest {
        let content = |id: &ColumnId| {
            let (column, chunks) = self
                .outline
                .columns
                .iter()
                .find(|(column, _)| column.id == *id)?;
            let chunks: Vec<_> = chunks.iter().map(|index| self.parts.get(*index)).collect();
            Some((
                column.reading.choice(),
                column.check_results().is_ok(),
                chunks,
            ))
        };
        let contents: Vec<_> = columns.iter().map(content).collect();
        Digest::of_json(&(
            self.outline.generation,
            self.parts.get(self.outline.rows),
            contents,
        ))
    }
}
