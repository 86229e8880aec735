//! What a column's dates say about their language and their century.

use super::date::{Languages, MonthName, Spelt, full_year};

/// One century wins if it brings the column's years this much closer together.
const CLEAR_LEAD_IN_YEARS: i16 = 20;

#[derive(Default)]
pub struct Calendar {
    languages: Languages,
    /// Names that mean different months in different languages.
    disputed_names: Vec<&'static MonthName>,
    /// The first and last year, with 30 to 69 in the 1900s and in the 2000s.
    extremes: [Option<(i16, i16)>; 2],
    has_open_year: bool,
    has_sure_year: bool,
}

impl Calendar {
    pub fn add(&mut self, spelt: &Spelt) {
        if let Some(name) = spelt.month_name() {
            self.languages = self.languages.and(name.languages());
            let is_listed = |other: &&MonthName| std::ptr::eq(*other, name);
            if name.is_disputed(Languages::default()) && !self.disputed_names.iter().any(is_listed)
            {
                self.disputed_names.push(name);
            }
        }
        let Some(written) = spelt.written_year() else {
            return;
        };
        let years = [false, true].map(|ahead| match written {
            ..100 => full_year(written, ahead),
            _ => written,
        });
        self.has_open_year |= years[0] != years[1];
        self.has_sure_year |= years[0] == years[1];
        for (extremes, year) in self.extremes.iter_mut().zip(years) {
            let (first, last) = extremes.unwrap_or((year, year));
            *extremes = Some((first.min(year), last.max(year)));
        }
    }

    pub fn language(&self) -> &'static str {
        self.languages.first_code()
    }

    /// Whether some name could still be either of two months.
    pub fn has_disputed_month(&self) -> bool {
        let is_disputed = |name: &&MonthName| name.is_disputed(self.languages);
        self.disputed_names.iter().any(is_disputed)
    }

    /// Whether the years from 30 to 69 are in the 2000s. `None` if the column does not tell.
    pub fn years_ahead(&self) -> Option<bool> {
        if !self.has_open_year {
            return Some(false);
        }
        let [behind, ahead] = self
            .extremes
            .map(|extremes| extremes.map_or(0, |(first, last)| last - first));
        let is_clear = self.has_sure_year && (behind - ahead).abs() >= CLEAR_LEAD_IN_YEARS;
        is_clear.then_some(ahead < behind)
    }
}
