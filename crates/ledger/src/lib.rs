//! The one way to store, download or send anything.
//!
//! An effect is proposed, approved or rejected, started, and then committed, in conflict, failed or
//! uncertain. Only approval makes a `Permit`, and only a permit lets an effect happen.

mod carried;
mod committing;
mod digest;
mod entry;
mod error;
mod head;
mod history;
mod item;
mod ledger;
mod memory;
mod objects;
pub mod portable;
mod proposal;
mod reader;
mod reserve;
mod snapshot;
mod store;
pub mod stored;
mod sweep;
mod write;

pub use digest::{Digest, Hasher};
pub use entry::{Entry, Facts, Kind, Policy, Stage, read_chain, sound_start};
pub use error::LedgerError;
pub use history::{Commit, Turn};
pub use item::{ColumnsRead, Input, Item, Items, Key, NextIds, Source, changed_keys};
pub use ledger::{Ledger, Outcome, Status};
pub use memory::MemoryStore;
pub use objects::Object;
pub use proposal::{Base, Effect, Moved, Permit, Proposal};
pub use reader::Reader;
pub use snapshot::Snapshot;
pub use store::{Store, StoreError};
pub use write::Write;
