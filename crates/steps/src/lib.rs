//! Plans: lists of typed steps. Menus, suggestions, models and recipes all make the same thing.

mod access;
pub mod clusters;
mod context;
mod describe;
mod error;
mod formula;
mod keys;
mod ops;
mod plan;
mod question;
mod results;
pub mod schema;
mod step;
pub mod suggest;
mod texts;
mod words;

pub use access::{Access, Columns, Writes};
pub use context::{Note, Report, Scripts, StepContext};
pub use error::{PlanError, StepError};
pub use formula::{Live, NotLive, Piece, pieces};
pub use keys::Keys;
pub use ops::chart::number_columns;
pub use ops::read::tolerance;
pub use ops::rows::{matching_rows, sorted_rows};
pub use plan::{INPUT, Plan};
pub use question::{Answer, Fix, Question};
pub use results::carry;
pub use scripts::Fixed;
pub use step::Step;
pub use texts::Text;
pub use words::*;
