//! Where a column's name came from, and so whether it is as private as a cell.

use crate::text::sort_key;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::LazyLock;

/// What people name columns after, in several languages, without capitals or accents.
static NOUNS: LazyLock<HashSet<String>> = LazyLock::new(|| word_list(include_str!("nouns.txt")));
/// What stands beside those words, and means nothing without them.
static QUALIFIERS: LazyLock<HashSet<String>> =
    LazyLock::new(|| word_list(include_str!("qualifiers.txt")));

/// German, Dutch and the Nordic languages join their nouns, as in `Valutadatum`.
const COMPOUND_ENDINGS: [&str; 12] = [
    "bedrag", "belopp", "betrag", "datum", "konto", "kosten", "menge", "nummer", "preis",
    "referenz", "rekening", "soort",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum NameSource {
    /// A step gave it, in words that may have been copied from a cell.
    #[default]
    Given,
    /// The file's first row, which nothing shows to be a header.
    FirstRow,
    /// It is in a header row, but could be a figure, a remark or someone's name.
    Heading,
    /// It was a cell, as in a pivot, or has one in it.
    Cells,
    /// There is evidence that it is only a label. No other kind goes to a model unasked.
    Label,
}

fn word_list(text: &str) -> HashSet<String> {
    text.split_whitespace().map(sort_key).collect()
}

/// `unitPrice_2026` is `unit`, `price` and `2026`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        let starts_word = (previous.is_lowercase() && c.is_uppercase())
            || previous.is_numeric() != c.is_numeric();
        if starts_word {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(sort_key).collect()
}

pub fn is_noun(word: &str) -> bool {
    let singulars = [
        Some(word.to_owned()),
        word.strip_suffix('s').map(str::to_owned),
        word.strip_suffix("es").map(str::to_owned),
        word.strip_suffix("ies").map(|stem| format!("{stem}y")),
    ];
    let is_compound = COMPOUND_ENDINGS.iter().any(|ending| word.ends_with(ending));
    is_compound || singulars.iter().flatten().any(|noun| NOUNS.contains(noun))
}

/// A word that says nothing about anyone's data: `net`, `amount`, `b`, `2` or a year.
pub fn is_common(word: &str) -> bool {
    let is_letter = word.len() == 1;
    let is_small_number = word.len() == 2 && word.parse::<u8>().is_ok();
    let is_year = word
        .parse()
        .is_ok_and(|year: u16| (1990..2100).contains(&year));
    is_letter || is_small_number || is_year || is_noun(word) || QUALIFIERS.contains(word)
}

/// Whether a text is what anyone might call a column, such as `Net amount`.
pub fn is_usual_label(text: &str) -> bool {
    let words = words(text);
    words.iter().any(|word| is_noun(word)) && words.iter().all(|word| is_common(word))
}

/// Whether the words of `part` stand together among `words`.
pub fn has_words(words: &[String], part: &[String]) -> bool {
    !part.is_empty() && words.windows(part.len()).any(|window| window == part)
}

/// The names that are in use, by which a new one is judged.
#[derive(Clone, Default)]
pub struct KnownNames {
    all: HashSet<String>,
    labels: HashSet<String>,
    label_words: HashSet<String>,
    private: HashSet<Vec<String>>,
}

impl KnownNames {
    pub fn add(&mut self, name: &str, source: NameSource) {
        self.all.insert(name.to_owned());
        match source {
            NameSource::Label => {
                self.labels.insert(name.to_owned());
                self.label_words.extend(words(name));
            }
            NameSource::Cells | NameSource::FirstRow => _ = self.private.insert(words(name)),
            NameSource::Given | NameSource::Heading => {}
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains(name)
    }

    /// A name is a label if it has no private name in it, and no word that is not known to be
    /// harmless.
    pub fn judge(&self, name: &str) -> NameSource {
        let own = words(name);
        let is_harmless = |word: &String| is_common(word) || self.label_words.contains(word);
        // Signs and pictures outside any word could still be a cell.
        let is_spelt = name
            .chars()
            .all(|c| c.is_ascii() || c.is_alphanumeric() || "€£¥–".contains(c));
        if self.labels.contains(name) {
            NameSource::Label
        } else if self.private.iter().any(|private| has_words(&own, private)) {
            NameSource::Cells
        } else if is_spelt && own.iter().all(is_harmless) {
            NameSource::Label
        } else {
            NameSource::Given
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_labels_are_known_however_they_are_spelt() {
        for label in [
            "Unit Price",
            "unitPrice",
            "Invoice no.",
            "Quantité",
            "Categories",
            "金額",
        ] {
            assert!(is_usual_label(label), "{label}");
        }
        for value in [
            "Zed Quill",
            "pending",
            "2026",
            "Acme Company",
            "Account 77123",
            "",
        ] {
            assert!(!is_usual_label(value), "{value}");
        }
    }

    #[test]
    fn a_new_name_is_a_label_only_if_every_word_is_harmless() {
        let mut known = KnownNames::default();
        known.add("Widgets", NameSource::Label);
        known.add("Sales", NameSource::Cells);
        assert_eq!(known.judge("sum of Widgets"), NameSource::Label);
        assert_eq!(known.judge("sales total"), NameSource::Cells);
        assert_eq!(known.judge("Quokka total"), NameSource::Given);
    }
}
