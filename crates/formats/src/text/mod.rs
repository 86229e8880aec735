//! CSV and its relatives.

mod blocks;
mod clipboard;
mod dialect;
mod plain;
mod prose;
mod read;
mod tokens;
mod write;

pub use blocks::Bytes;
pub use clipboard::{join_copied, split_pasted};
pub use plain::plain_csv;
pub use read::{decode_whole, read};
pub use write::{neutralise, verbatim_in_use, write};

use table::{Kind, Tag};

/// Marks the verbatim text of a line that holds nothing.
const EMPTY_LINE: Tag = Tag::of(Kind::Error);
