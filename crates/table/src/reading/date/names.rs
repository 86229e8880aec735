//! The names of months and weekdays, from the GNU C library's locales.

use crate::text::sort_key;
use foldhash::{HashMap, HashSet};
use std::sync::LazyLock;

struct Locale {
    code: &'static str,
    months: &'static [&'static str],
    short_months: &'static [&'static str],
    /// The forms that stand alone, in languages that decline a month inside a date.
    lone_months: [Option<&'static [&'static str]>; 2],
    weekdays: [&'static [&'static str]; 2],
}

macro_rules! locales {
    ($($code:ident)*) => {
        &[$(Locale {
            code: stringify!($code),
            months: pure_rust_locales::$code::LC_TIME::MON,
            short_months: pure_rust_locales::$code::LC_TIME::ABMON,
            lone_months: [
                pure_rust_locales::$code::LC_TIME::ALT_MON,
                pure_rust_locales::$code::LC_TIME::AB_ALT_MON,
            ],
            weekdays: [
                pure_rust_locales::$code::LC_TIME::DAY,
                pure_rust_locales::$code::LC_TIME::ABDAY,
            ],
        }),*]
    };
}

/// Where a column's names fit several, the earliest is taken.
static LOCALES: &[Locale] = locales!(
    en_US de_DE fr_FR es_ES it_IT nl_NL pt_BR sv_SE da_DK nb_NO fi_FI pl_PL cs_CZ ru_RU uk_UA tr_TR
    ro_RO hu_HU el_GR sk_SK sl_SI hr_HR bg_BG sr_RS mk_MK sq_AL et_EE lv_LV lt_LT is_IS ca_ES gl_ES
    eu_ES de_AT es_PE id_ID ms_MY fil_PH af_ZA sw_KE cy_GB ga_IE mt_MT az_AZ kk_KZ be_BY ka_GE hy_AM
    he_IL ar_EG
);

/// What Windows writes, and the locales do not.
const OTHER_SPELLINGS: [(&str, &str, i8); 1] = [("de_DE", "mrz", 3)];

/// A set of the locales above.
#[derive(Clone, Copy, PartialEq)]
pub struct Languages(u64);

impl Default for Languages {
    fn default() -> Self {
        Languages(u64::MAX)
    }
}

impl Languages {
    pub fn and(self, other: Languages) -> Languages {
        Languages(self.0 & other.0)
    }

    /// The code of the first, as a `DateStyle` holds it.
    pub fn first_code(self) -> &'static str {
        let index = self.0.trailing_zeros() as usize;
        let locale = LOCALES.get(index).filter(|_| index > 0);
        locale.map_or("", |locale| locale.code)
    }
}

/// The months that one word names, each with the languages in which it does.
#[derive(Default)]
pub struct MonthName(Vec<(i8, Languages)>);

impl MonthName {
    fn add(&mut self, month: i8, locale: usize) {
        match self.0.iter_mut().find(|(own, _)| *own == month) {
            Some((_, languages)) => languages.0 |= 1 << locale,
            None => self.0.push((month, Languages(1 << locale))),
        }
    }

    pub fn languages(&self) -> Languages {
        Languages(self.0.iter().fold(0, |all, (_, own)| all | own.0))
    }

    /// Whether these languages disagree about it, as Polish and Croatian do about `listopada`.
    pub fn is_disputed(&self, among: Languages) -> bool {
        let possible = self.0.iter().filter(|(_, own)| own.0 & among.0 != 0);
        self.0.len() > 1 && possible.count() != 1
    }

    pub fn month(&self, language: &str) -> Option<i8> {
        let own = || {
            let index = index_of(language);
            self.0.iter().find(|(_, own)| own.0 >> index & 1 == 1)
        };
        match &self.0[..] {
            [only] => Some(only.0),
            all => own().or(all.first()).map(|(month, _)| *month),
        }
    }
}

fn index_of(language: &str) -> usize {
    let found = LOCALES.iter().position(|locale| locale.code == language);
    found.unwrap_or(0)
}

/// A name without its full stop, or the Catalan `de` before it.
fn bare(name: &str) -> &str {
    let name = name.trim().trim_end_matches('.');
    name.trim_start_matches("de ").trim_start_matches("d’")
}

/// Each name in each of its forms, with its month and its locale.
fn all_names() -> Vec<(String, i8, usize)> {
    let mut names = Vec::new();
    for (index, locale) in LOCALES.iter().enumerate() {
        let lists = [locale.months, locale.short_months].into_iter();
        for list in lists.chain(locale.lone_months.into_iter().flatten()) {
            for (month, name) in (1..).zip(list) {
                names.push((sort_key(bare(name)), month, index));
            }
        }
    }
    // In a Finnish date, the month takes an ending.
    let finnish = index_of("fi_FI");
    for (month, name) in (1..).zip(LOCALES[finnish].months) {
        names.push((sort_key(name) + "ta", month, finnish));
    }
    for (language, name, month) in OTHER_SPELLINGS {
        names.push((name.to_owned(), month, index_of(language)));
    }
    names
}

static MONTHS: LazyLock<HashMap<String, MonthName>> = LazyLock::new(|| {
    let names = all_names();
    let mut months = HashMap::<String, MonthName>::default();
    for (name, month, locale) in &names {
        months.entry(name.clone()).or_default().add(*month, *locale);
    }
    // Three letters or more of a name do, unless they are another month's whole name.
    for (name, month, locale) in &names {
        for (end, _) in name.char_indices().skip(3) {
            let meanings = months.entry(name[..end].to_owned()).or_default();
            let is_known = meanings.0.iter().any(|(own, _)| own == month);
            let is_whole = || names.iter().any(|(whole, ..)| *whole == name[..end]);
            if is_known || meanings.0.is_empty() || !is_whole() {
                meanings.add(*month, *locale);
            }
        }
    }
    months
});

static WEEKDAYS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let lists = LOCALES.iter().flat_map(|locale| locale.weekdays);
    let mut names: HashSet<String> = lists.flatten().map(|name| sort_key(bare(name))).collect();
    names.extend(["tues", "thur", "thurs"].map(String::from));
    names
});

pub fn month_named(word: &str) -> Option<&'static MonthName> {
    MONTHS.get(&sort_key(word))
}

pub fn is_weekday(word: &str) -> bool {
    WEEKDAYS.contains(&sort_key(word))
}

pub fn spelling(language: &str, month: i8, is_short: bool) -> &'static str {
    let locale = &LOCALES[index_of(language)];
    let names = if is_short {
        locale.short_months
    } else {
        locale.months
    };
    bare(names[month as usize - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_that_is_written_reads_back() {
        assert!(LOCALES.len() <= 64);
        for locale in LOCALES {
            for month in 1..=12 {
                for is_short in [false, true] {
                    let name = spelling(locale.code, month, is_short);
                    let read = month_named(name).and_then(|name| name.month(locale.code));
                    assert_eq!(read, Some(month), "{name} in {}", locale.code);
                }
            }
        }
    }
}
