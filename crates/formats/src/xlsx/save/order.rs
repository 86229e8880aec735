//! Writes rewritten rows in their new order.

use super::SaveError;
use super::moves::Edited;
use super::pieces::check_held;
use std::io::Write;

pub struct InOrder<'o> {
    out: &'o mut dyn Write,
    /// The first place that a new or sorted row takes. Rows above it go straight out, and the rest
    /// wait for the end.
    first_late: u32,
    late: Vec<(u32, Box<str>)>,
    late_bytes: u64,
}

impl<'o> InOrder<'o> {
    pub fn new(out: &'o mut dyn Write, edit: Option<&Edited>) -> Self {
        let first_late = edit.and_then(|edit| {
            let mut places = edit.change.after.rows.iter().zip(&edit.rows.slots);
            places.find(|(row, slot)| {
                !edit.change.before.rows.holds(**row) || edit.rows.shift(**row) != Some(**slot)
            })
        });
        InOrder {
            out,
            first_late: first_late.map_or(u32::MAX, |(_, slot)| *slot),
            late: Vec::new(),
            late_bytes: 0,
        }
    }

    pub fn put(&mut self, row: u32, xml: &str) -> Result<(), SaveError> {
        if row < self.first_late {
            return Ok(self.out.write_all(xml.as_bytes())?);
        }
        self.late.push((row, xml.into()));
        self.late_bytes += xml.len() as u64;
        check_held(self.late_bytes)
    }

    pub fn finish(mut self, alive: &dyn Fn()) -> Result<(), SaveError> {
        self.late.sort_by_key(|(row, _)| *row);
        for (_, xml) in self.late {
            alive();
            self.out.write_all(xml.as_bytes())?;
        }
        Ok(())
    }
}
