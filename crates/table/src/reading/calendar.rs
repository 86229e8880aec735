//! What a column's dates say about their language and their century.

use super::date::{Languages, MonthName, Order, Spelt, full_year};

/// One century wins if it brings the column's years this much closer together.
const CLEAR_LEAD_IN_YEARS: i16 = 20;
const SUSPECT_SPREAD_IN_YEARS: i16 = 5;
/// A later two-digit year may be one of birth, so it settles no other.
const LAST_SURE_YEAR: i16 = 2027;

#[derive(Default)]
pub struct Calendar {
    languages: Languages,
    /// Names that mean different months in different languages.
    disputed_names: Vec<&'static MonthName>,
    /// The first and last year, with 30 to 69 in the 1900s and in the 2000s.
    extremes: [Option<(i16, i16)>; 2],
    has_open_year: bool,
    has_sure_year: bool,
    /// The first and last year if `25-03-14` is in 2025.
    leading_years: Option<(i16, i16)>,
    has_year_last: bool,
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
        let leading = spelt
            .value(Order::YearFirst)
            .filter(|_| !spelt.is_explicit());
        match leading.map(|moment| moment.year()) {
            Some(year) => widen(&mut self.leading_years, year),
            None => self.has_year_last = true,
        }
        let Some(written) = spelt.written_year() else {
            return;
        };
        let years = [false, true].map(|ahead| match written {
            ..100 => full_year(written, ahead),
            _ => written,
        });
        self.has_open_year |= years[0] != years[1];
        self.has_sure_year |= years[0] == years[1] && years[0] <= LAST_SURE_YEAR;
        for (extremes, year) in self.extremes.iter_mut().zip(years) {
            widen(extremes, year);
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

    /// Whether the dates lie much closer together if their first two digits are the year.
    pub fn may_start_with_year(&self) -> bool {
        let as_usual = spread(self.extremes[0]).min(spread(self.extremes[1]));
        !self.has_year_last && as_usual >= spread(self.leading_years) + SUSPECT_SPREAD_IN_YEARS
    }

    /// Whether the years from 30 to 69 are in the 2000s. `None` if the column does not tell.
    pub fn years_ahead(&self) -> Option<bool> {
        if !self.has_open_year {
            return Some(false);
        }
        let [behind, ahead] = self.extremes.map(spread);
        let is_clear = self.has_sure_year && (behind - ahead).abs() >= CLEAR_LEAD_IN_YEARS;
        is_clear.then_some(ahead < behind)
    }
}

fn widen(extremes: &mut Option<(i16, i16)>, year: i16) {
    let (first, last) = extremes.unwrap_or((year, year));
    *extremes = Some((first.min(year), last.max(year)));
}

fn spread(extremes: Option<(i16, i16)>) -> i16 {
    extremes.map_or(0, |(first, last)| last - first)
}
