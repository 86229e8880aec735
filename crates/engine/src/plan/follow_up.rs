//! Putting a model's new steps in place of its earlier ones, under what the user did by hand.

use super::{Action, Entry, Record};
use protocol::EntryId;
use std::mem::discriminant;
use steps::{Step, Writes};

/// How surely one step is the other, reworded. What was typed after it then stays after it.
fn likeness(old: &Step, new: &Step) -> usize {
    let writes = old.access().writes;
    let fills_the_same = matches!(writes, Writes::Columns(_)) && writes == new.access().writes;
    let signs = [
        (old == new, 4),
        (fills_the_same, 2),
        (discriminant(old) == discriminant(new), 1),
    ];
    signs
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, weight)| weight)
        .sum()
}

/// For each new step, the old one that it takes the place of. The pairs keep their order.
fn pair_up(old: &[&Step], new: &[Step]) -> Vec<Option<usize>> {
    // The most that pairing the steps from each two places onwards is worth.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for at_old in (0..old.len()).rev() {
        for at_new in (0..new.len()).rev() {
            let paired = likeness(old[at_old], &new[at_new]) + best[at_old + 1][at_new + 1];
            best[at_old][at_new] = paired
                .max(best[at_old + 1][at_new])
                .max(best[at_old][at_new + 1]);
        }
    }
    let mut pairs = vec![None; new.len()];
    let mut at_old = 0;
    let mut at_new = 0;
    while at_old < old.len() && at_new < new.len() {
        let own = likeness(old[at_old], &new[at_new]);
        if own > 0 && best[at_old][at_new] == own + best[at_old + 1][at_new + 1] {
            pairs[at_new] = Some(at_old);
            at_old += 1;
            at_new += 1;
        } else if best[at_old][at_new] == best[at_old + 1][at_new] {
            at_old += 1;
        } else {
            at_new += 1;
        }
    }
    pairs
}

impl Record {
    /// Of the steps that `steps` lists.
    pub fn step_ids(&self) -> Vec<EntryId> {
        let steps = self
            .entries
            .iter()
            .filter(|entry| !entry.skipped && entry.step().is_some());
        steps.map(|entry| entry.id).collect()
    }

    /// Everything but the entries in `replaced` stays: edits, marks, and steps added since.
    pub fn replace_steps(
        &mut self,
        replaced: &[EntryId],
        steps: Vec<Step>,
        new_id: impl Fn() -> u64,
    ) {
        let old: Vec<Entry> = self
            .entries
            .iter()
            .filter(|entry| replaced.contains(&entry.id))
            .cloned()
            .collect();
        let pairs = pair_up(&Vec::from_iter(old.iter().filter_map(Entry::step)), &steps);
        let kept: Vec<EntryId> = pairs.iter().flatten().map(|index| old[*index].id).collect();
        // From the end, so that a new step goes just before the next one, after any edits.
        let mut place = self.entries.len();
        for (step, pair) in steps.into_iter().zip(pairs).rev() {
            match pair.and_then(|index| self.position(old[index].id)) {
                Some(position) => {
                    let unticked = std::mem::take(&mut self.entries[position].unticked);
                    self.replace_step(position, step);
                    self.entries[position].unticked = unticked;
                    place = position;
                }
                None => self
                    .entries
                    .insert(place, Entry::new(EntryId(new_id()), Action::Step(step))),
            }
        }
        self.entries
            .retain(|entry| kept.contains(&entry.id) || !replaced.contains(&entry.id));
    }
}
