//! Tables: columns of shared chunks, addressed by row id.
//!
//! A row's id is its place in every column and never changes. A table lists the ids that it holds,
//! in order, so filtering and sorting touch no cell, and two versions of a table can be compared
//! without aligning them.

mod cell;
mod cells;
pub mod change;
mod chunk;
mod chunk_builder;
mod column;
mod convention;
mod display;
mod edit;
pub mod effects;
mod entering;
pub mod formula;
pub mod groups;
pub mod limits;
pub mod naming;
pub mod parcel;
pub mod profile;
pub mod reading;
pub mod roles;
mod rows;
mod size;
mod table;
pub mod text;
mod total;
mod value;
pub mod veto;

pub use cell::{Cell, Kind, Tag};
pub use cells::{Cells, CellsBuilder};
pub use column::{Ambiguous, Column, ColumnId};
pub use convention::Convention;
pub use display::{Formatter, format_value};
pub use naming::NameSource;
pub use reading::Reading;
pub use roles::Role;
pub use rows::{MAX_IDS, RowId, Rows};
pub use rust_decimal::Decimal;
pub use table::{Table, TableId};
pub use total::Total;
pub use value::{Value, round, round_by, significant};
