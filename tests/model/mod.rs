//! Drives the engine as users do, beside a naive table. The two must always agree.
//!
//! `MODEL_SEQUENCES` sets how many sequences are run, and `MODEL_SEED` where they start.

mod colleague;
mod naive;
mod office;
mod planning;
mod user;

use office::Office;
use std::collections::BTreeMap;

const USUAL_SEQUENCES: u64 = 300;
const MAX_ACTIONS: usize = 40;

/// SplitMix64.
pub struct Dice(u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit.max(1) as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }
}

/// What the sequences share: chance, values that have not been used, and an account of what was
/// done.
pub struct World {
    pub dice: Dice,
    counter: u32,
    story: Vec<String>,
    tally: BTreeMap<&'static str, u64>,
}

impl World {
    pub fn key(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }

    /// No two are the same, and they come in no order.
    pub fn number(&mut self) -> String {
        ((self.dice.below(9) as u32 + 1) * 1_000 + self.key()).to_string()
    }

    pub fn word(&mut self, start: &str) -> String {
        format!("{start}x{}", self.key())
    }

    pub fn did(&mut self, what: &'static str, detail: impl std::fmt::Debug) {
        self.story.push(format!("{what} {detail:?}"));
        *self.tally.entry(what).or_default() += 1;
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.story.join("\n"));
        }
    }
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

#[test]
fn the_engine_agrees_with_a_naive_table() {
    let first = setting("MODEL_SEED").unwrap_or(0);
    let count = setting("MODEL_SEQUENCES").unwrap_or(USUAL_SEQUENCES);
    let mut world = World {
        dice: Dice(0),
        counter: 0,
        story: Vec::new(),
        tally: BTreeMap::new(),
    };
    for seed in first..first + count {
        world.dice = Dice(seed);
        world.counter = 0;
        world.story = vec![format!("MODEL_SEED={seed}")];
        let mut office = Office::open(&mut world);
        for _ in 0..=world.dice.below(MAX_ACTIONS) {
            office.act(&mut world);
        }
        office.close(&mut world);
    }
    world.story.clear();
    eprintln!("{:#?}", world.tally);
    let kinds = [
        "sort",
        "filter",
        "show a group",
        "type",
        "type on a removed row",
        "type slowly",
        "paste",
        "insert",
        "delete",
        "clear",
        "leave out",
        "bring back",
        "add a step",
        "remove a step",
        "skip a step",
        "swap steps",
        "take back",
        "approve",
        "run again",
        "undo",
        "undo one",
        "undo one under later changes",
        "rename",
        "refresh",
        "clash",
    ];
    for kind in kinds {
        assert!(
            world.tally.contains_key(kind),
            "no sequence came to “{kind}”"
        );
    }
}
