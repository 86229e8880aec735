//! The quick ways to read and add numbers, against the decimal library.

use crate::support::*;
use proptest::prelude::*;
use table::reading::NumberStyle;
use table::{Decimal, Total};

proptest! {
    #![proptest_config(seeded(5_000))]

    #[test]
    fn a_plain_number_of_any_length_is_read_exactly(
        text in "-?[0-9]{1,9}(\\.[0-9]{1,7})?",
        decimal_comma: bool,
    ) {
        let written = if decimal_comma {
            text.replace('.', ",")
        } else {
            text.clone()
        };
        let read = NumberStyle {
            decimal_comma,
            ..NumberStyle::default()
        }
        .parse(&written)
        .unwrap();
        let exact = Decimal::from_str_exact(&text).unwrap();
        prop_assert_eq!((read, read.scale()), (exact, exact.scale()));
    }

    #[test]
    fn a_stray_character_makes_it_no_number(
        text in "[0-9]{1,4}([/:a\\x00\\x7fé¿]|\\.[0-9]?\\.)[0-9]{0,2}",
    ) {
        prop_assert_eq!(NumberStyle::default().parse(&text), None);
    }

    #[test]
    fn a_total_is_the_exact_sum(
        parts in prop::collection::vec((any::<i64>(), prop_oneof![0..64u32, Just(15)], 0..7u32), 0..40),
    ) {
        let numbers = parts
            .iter()
            .map(|(mantissa, shift, places)| Decimal::new(mantissa >> shift, *places));
        let mut total = Total::default();
        for number in numbers.clone() {
            total.add(number).unwrap();
        }
        prop_assert_eq!(total.sum(), Some(numbers.sum()));
    }
}

#[test]
fn a_total_that_does_not_fit_says_so() {
    let mut total = Total::default();
    assert_eq!(
        [
            total.add(Decimal::MAX),
            total.add(Decimal::MAX),
            total.add(Decimal::ONE)
        ],
        [Some(()), None, Some(())]
    );
    assert_eq!(total.sum(), None);
}

#[test]
fn figures_at_the_edge_of_the_range_are_no_total() {
    assert_eq!(
        read("t.csv", "k,v\na,1\nb,7.0e+28\nTotal,-7.0e+28\nc,1\nd,2\n")
            .table
            .data_rows()
            .len(),
        5
    );
}
