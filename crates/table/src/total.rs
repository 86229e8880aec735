//! An exact sum.

use crate::Decimal;

/// Usual amounts are counted as whole ten-thousandths, which is several times as fast as adding
/// decimals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    ten_thousandths: i64,
    places: u32,
    rest: Decimal,
}

impl Total {
    const UNITS: [i64; 5] = [10_000, 1_000, 100, 10, 1];

    /// `None` if the sum no longer fits.
    #[inline]
    pub fn add(&mut self, number: Decimal) -> Option<()> {
        let small = i64::try_from(number.mantissa())
            .ok()
            .filter(|mantissa| mantissa.unsigned_abs() < 1 << 48);
        let scaled = small
            .zip(Self::UNITS.get(number.scale() as usize))
            .map(|(mantissa, unit)| mantissa * unit);
        match scaled.and_then(|scaled| self.ten_thousandths.checked_add(scaled)) {
            Some(sum) => {
                (self.ten_thousandths, self.places) = (sum, self.places.max(number.scale()))
            }
            None => self.rest = self.rest.checked_add(number)?,
        }
        Some(())
    }

    /// With as many decimals as the longest number added, or `None` if it does not fit.
    pub fn sum(self) -> Option<Decimal> {
        self.rest.checked_add(Decimal::new(
            self.ten_thousandths / Self::UNITS[self.places as usize],
            self.places,
        ))
    }
}
