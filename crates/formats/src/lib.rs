//! Files to tables and back.
//!
//! Each reader fills a `Grid` with what the file holds. One piece of code then finds the table in
//! it, so a title above the header is treated alike in every format.

pub mod archive;
mod digits;
mod error;
mod find;
mod forget;
mod grid;
mod html;
mod json;
mod layout;
mod ods;
mod outside;
mod read;
mod references;
pub mod sheets;
mod text;
mod write;
mod xls;
mod xlsx;
mod xml;
mod xml_2003;

pub use error::{ReadError, Remedy, Warning, WriteError};
pub use forget::{copied_figures, without_removed};
pub use read::{
    Book, Found, Neighbour, Scope, SetAside, SheetInfo, Source, Stream, read, read_streaming,
};
pub use references::by_column_names;
pub use text::plain_csv;
pub use text::{join_copied, neutralise, split_pasted};
pub use write::{Format, Written, write};
pub use xlsx::save::{SaveError, Saved, save_into};

/// Told the share of the work that is done, often enough to show that it has not stalled.
pub type Progress<'a> = &'a dyn Fn(f32);
