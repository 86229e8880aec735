//! Formulas over a row, written as in a spreadsheet and worked out in exact decimals.

mod bind;
mod evaluate;
mod excel;
mod functions;
mod parse;
mod pieces;
mod tree;

pub use evaluate::Row;
pub use excel::{Live, NotLive};
pub use functions::FUNCTIONS;
pub use parse::parse;
pub use pieces::{Piece, columns_named, pieces};

pub const GUIDE: &str = "\
A column is written `[Unit price]` and text `\"like this\"`. The operators are `+ - * / ^`, `&` to \
     join text, and `= <> < <= > >=`, which compare text without case or outer spaces. Write \
     `MAX(1.5, 2)`, or with semicolons `MAX(1,5; 2)`, and no thousands marks. Arithmetic is in \
     exact decimals, and a percentage column holds fractions (12% is 0.12). A blank operand gives \
     a blank, never zero, and so does dividing by zero; use `IFBLANK([Discount], 0)` where blank \
     means zero. `N/A`, `-` and the like count as blank among numbers and dates. A blank is never \
     more or less than anything, and equals only `\"\"`. A date plus a number is a date, and a \
     date minus a date is days.

";
