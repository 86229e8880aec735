//! What is out of date: whatever was made from something that has changed since, at any depth.

use ledger::{Digest, Input, Items, Key, Reader, Source, Store};
use protocol::Outdated;
use std::collections::HashMap;
use table::ColumnId;

#[derive(Default)]
pub struct Freshness {
    outdated: HashMap<Key, Vec<Outdated>>,
    /// Of some columns in a version of a table.
    fingerprints: HashMap<(Digest, Vec<ColumnId>), Digest>,
}

impl Freshness {
    pub fn of(&self, key: &Key) -> Vec<Outdated> {
        self.outdated.get(key).cloned().unwrap_or_default()
    }

    pub async fn update(&mut self, reader: &mut Reader<'_, impl Store>, items: &Items) {
        let mut outdated = HashMap::<Key, Vec<Outdated>>::new();
        for (key, item) in items {
            for input in &item.inputs {
                let cause = match items.get(&input.key) {
                    Some(now) if self.still_holds(reader, input, now.object).await => continue,
                    Some(now) => Outdated::Changed(now.name.clone()),
                    // A table that took rows or values from another stands by itself once that one
                    // is gone.
                    None if matches!(item.source, Source::Import { .. }) => continue,
                    None => Outdated::Deleted,
                };
                let causes = outdated.entry(key.clone()).or_default();
                if !causes.contains(&cause) {
                    causes.push(cause);
                }
            }
        }
        while let Some((key, name)) = made_from_outdated(items, &outdated) {
            outdated.insert(key, vec![Outdated::Indirectly(name)]);
        }
        self.outdated = outdated;
    }

    async fn still_holds(
        &mut self,
        reader: &mut Reader<'_, impl Store>,
        input: &Input,
        now: Digest,
    ) -> bool {
        let Some(read) = input.columns.as_ref().filter(|_| now != input.version) else {
            return now == input.version;
        };
        let cached = (now, read.ids.clone());
        if !self.fingerprints.contains_key(&cached)
            && let Ok(snapshot) = reader.snapshot(now).await
        {
            self.fingerprints
                .insert(cached.clone(), snapshot.fingerprint(&read.ids));
        }
        self.fingerprints.get(&cached) == Some(&read.fingerprint)
    }
}

/// An item that is not yet marked, with the name of an input that is.
fn made_from_outdated(
    items: &Items,
    outdated: &HashMap<Key, Vec<Outdated>>,
) -> Option<(Key, String)> {
    items
        .iter()
        .filter(|(key, _)| !outdated.contains_key(key))
        .find_map(|(key, item)| {
            let input = item
                .inputs
                .iter()
                .find(|input| outdated.contains_key(&input.key))?;
            Some((key.clone(), items.get(&input.key)?.name.clone()))
        })
}
