//! Spellings that probably name the same thing.

use std::collections::HashMap;
use table::text::sort_key;
use table::{Column, Rows};

/// Comparing every pair is for columns with at most this many different names.
const MAX_COMPARED: usize = 2_000;

/// Spellings with their counts, commonest first.
pub type Cluster<'a> = Vec<(&'a str, usize)>;

/// Equal for spellings that differ in case, accents, spaces or punctuation. Marks that tell numbers
/// and codes apart stay.
fn fingerprint(text: &str) -> String {
    let letters: Vec<char> = sort_key(text).chars().collect();
    let is_digit = |index: usize| letters.get(index).is_some_and(char::is_ascii_digit);
    let kept = letters.iter().enumerate().filter(|(index, letter)| {
        let in_number = is_digit(index + 1) && (*index == 0 || is_digit(index - 1));
        letter.is_alphanumeric()
            || in_number
            || "+#%$€£@".contains(**letter)
            || (**letter == '-' && index + 1 == letters.len())
    });
    kept.map(|(_, letter)| letter).collect()
}

/// With `loosely`, also spellings with words shortened or in another order, or a slip of the
/// finger, for a person to judge.
pub fn find<'a>(column: &'a Column, rows: &Rows, loosely: bool) -> Vec<Cluster<'a>> {
    let mut clusters: Vec<(String, Cluster)> = Vec::new();
    let mut places = HashMap::new();
    for (text, count) in table::profile::spellings(column, rows) {
        // A dot or dash makes another address.
        let key = if text.contains('@') {
            table::text::match_key(text)
        } else {
            fingerprint(text)
        };
        if !key.is_empty() {
            let place = *places.entry(key).or_insert_with_key(|key| {
                clusters.push((key.clone(), Vec::new()));
                clusters.len() - 1
            });
            clusters[place].1.push((text, count));
        }
    }
    if loosely && clusters.len() <= MAX_COMPARED {
        merge_similar(&mut clusters);
    }
    let mut clusters: Vec<Cluster> = clusters
        .into_iter()
        .map(|(_, cluster)| cluster)
        .filter(|cluster| cluster.len() > 1)
        .collect();
    for cluster in &mut clusters {
        // Among equals, the spelling that looks typed with care.
        let careless = |text: &str| {
            let capitals = text.chars().filter(|letter| letter.is_uppercase()).count();
            let is_one_case = text == text.to_lowercase() || text == text.to_uppercase();
            (
                text != text.trim() || text.contains("  "),
                (
                    is_one_case,
                    text.is_ascii(),
                    capitals.abs_diff(text.split(' ').count()),
                ),
            )
        };
        cluster.sort_by_key(|(text, count)| {
            (
                careless(text).0,
                std::cmp::Reverse(*count),
                careless(text).1,
            )
        });
    }
    clusters
}

/// A word of a firm's name in its usual short form.
fn shortened(word: &str) -> String {
    const SHORT: [(&str, &str); 6] = [
        ("and", ""),
        ("the", ""),
        ("limited", "ltd"),
        ("company", "co"),
        ("corporation", "corp"),
        ("incorporated", "inc"),
    ];
    let word = fingerprint(word);
    SHORT
        .iter()
        .find(|(long, _)| *long == word)
        .map_or(word, |(_, short)| (*short).to_owned())
}

fn merge_similar(clusters: &mut [(String, Cluster)]) {
    let traits = |(key, cluster): &(String, Cluster)| {
        let mut words: Vec<String> = cluster[0].0.split([' ', ',']).map(shortened).collect();
        words.sort();
        (
            words.concat(),
            key.matches(|c: char| c.is_ascii_digit())
                .collect::<String>(),
        )
    };
    let traits: Vec<_> = clusters.iter().map(traits).collect();
    for later in 1..clusters.len() {
        let similar = |earlier: &usize| {
            let key = &clusters[later].0;
            let other = &clusters[*earlier].0;
            let slips = if key.len().min(other.len()) >= 12 {
                2
            } else {
                usize::from(key.len().min(other.len()) >= 5)
            };
            let close = || {
                key.len().abs_diff(other.len()) <= slips
                    && key.len() < 60
                    && strsim::osa_distance(key, other) <= slips
            };
            !clusters[*earlier].1.is_empty()
                && traits[later].1 == traits[*earlier].1
                && (traits[later].0 == traits[*earlier].0 || close())
        };
        if let Some(earlier) = (0..later).find(similar) {
            let moved = std::mem::take(&mut clusters[later].1);
            clusters[earlier].1.extend(moved);
        }
    }
}
