//! A plan being tried out: its record, what each entry did, and what that makes of the tables.

mod edits;
mod follow_up;
mod identity;
mod live;
pub mod recipe;
mod record;
mod run;
mod sources;
mod stage;
mod state;
mod stored;
mod stored_v1;

pub use identity::{ColumnRef, Identities, RowRef, RowSet, Scope};
pub use record::{Action, AddedColumn, Alias, Edit, Entry, HandEdits, Mark, Record, Unticked};
pub use run::{PlanRun, TableResult};
pub use sources::{Sources, Used};
pub use stage::Stage;
