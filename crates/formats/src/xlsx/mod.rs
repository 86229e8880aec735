//! Excel workbooks.
//!
//! calamine gives a cell's formula or its style but not both, and nothing about hidden rows, so
//! sheets are read here.

mod formulas;
mod model;
mod package;
mod plain;
pub mod save;
mod sheet;
mod strings;
mod write;

pub use package::Xlsx;
pub use sheet::write_iso;
pub use write::write;
