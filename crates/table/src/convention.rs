//! Text that was typed under one decimal mark or date order must mean the same under another.

use crate::reading::date::{self, Order};
use crate::reading::number::parse_amount;
use crate::{Cell, Column, Reading, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    DecimalPoint,
    DecimalComma,
    DayFirst,
    MonthFirst,
}

/// The order of a workbook's date format, if it shows one.
pub(crate) fn order_shown_by(format: &str) -> Option<Order> {
    // The standard short date is shown as ISO, and a locale in brackets has letters of its own.
    let shown = format
        .rsplit(']')
        .next()
        .filter(|_| !format.starts_with(date::SHORT_DATE))?;
    match shown
        .to_lowercase()
        .chars()
        .find(|letter| "dmy".contains(*letter))?
    {
        'd' => Some(Order::DayFirst),
        'm' => Some(Order::MonthFirst),
        _ => None,
    }
}

fn with_marks_swapped(text: &str) -> String {
    let swap = |character| match character {
        '.' => ',',
        ',' => '.',
        other => other,
    };
    text.chars().map(swap).collect()
}

impl Column {
    /// How text that is typed here is read. `None` if that is not settled, or makes no difference.
    pub fn convention(&self) -> Option<Convention> {
        let order = match &self.reading {
            _ if self.alternative.is_some() => return None,
            Reading::Number(style) if style.decimal_comma => return Some(Convention::DecimalComma),
            Reading::Number(_) => return Some(Convention::DecimalPoint),
            Reading::Date(style) => match self.usual_tag {
                Some(tag) => order_shown_by(self.format_of(tag)?)?,
                None => style.order,
            },
            _ => return None,
        };
        match order {
            Order::DayFirst => Some(Convention::DayFirst),
            Order::MonthFirst => Some(Convention::MonthFirst),
            Order::YearFirst => None,
        }
    }

    /// What to type here now, to mean what `text` meant when it was typed. `None` if it can stay.
    pub fn restated(&self, text: &str, typed_as: Convention) -> Option<String> {
        if self.convention() == Some(typed_as) {
            return None;
        }
        match (typed_as, &self.reading) {
            (Convention::DecimalPoint | Convention::DecimalComma, Reading::Number(style)) => {
                let was_comma = typed_as == Convention::DecimalComma;
                let is_number = parse_amount(text.trim(), was_comma).is_some();
                (is_number && style.decimal_comma != was_comma).then(|| with_marks_swapped(text))
            }
            (Convention::DayFirst, Reading::Date(_)) => self.respelt_date(text, Order::DayFirst),
            (Convention::MonthFirst, Reading::Date(_)) => {
                self.respelt_date(text, Order::MonthFirst)
            }
            _ => None,
        }
    }

    fn respelt_date(&self, text: &str, order: Order) -> Option<String> {
        let mut spelt = String::new();
        self.spell(
            Value::Date(date::parse(text.trim(), order)?),
            Cell::BLANK,
            &mut spelt,
        );
        Some(spelt)
    }
}

#[cfg(test)]
mod tests {
    use super::Convention;
    use crate::Table;

    #[test]
    fn typed_text_is_restated_only_under_another_convention() {
        let table = Table::from_text(&["day", "sum"], &[vec!["25/04/2026", "10.50"]]);
        let [day, sum] = &table.columns[..] else {
            unreachable!()
        };
        assert_eq!(
            day.restated("09/10/2026", Convention::MonthFirst)
                .as_deref(),
            Some("10/09/2026")
        );
        assert_eq!(day.restated("09/10/2026", Convention::DayFirst), None);
        assert_eq!(
            sum.restated("1.500", Convention::DecimalComma).as_deref(),
            Some("1,500")
        );
        assert_eq!(sum.restated("see p. 4", Convention::DecimalComma), None);
    }
}
