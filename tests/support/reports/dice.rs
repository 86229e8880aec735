//! Seeded choices, and words that mean nothing.

pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(seed)
    }

    /// SplitMix64.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn word(&mut self) -> String {
        let syllables = [
            "ko", "zu", "pra", "vil", "oth", "qua", "rix", "bem", "yo", "wug",
        ];
        let rest: String = (0..2 + self.below(2))
            .map(|_| self.pick(&syllables))
            .collect();
        format!("{}{rest}", self.pick(&["Z", "Gl", "Fr", "X", "Qu", "Thr"]))
    }
}
