//! Asking a model for a plan without showing it the table.
//!
//! Nothing here sends anything. A conversation makes requests and reads replies; the engine carries
//! them.

pub mod answer;
mod conversation;
mod error;
mod grant;
mod prompt;
mod provider;
mod reads;
mod safe;
pub mod secrets;
mod tools;
pub mod wire;

pub use answer::AnswerError;
pub use conversation::{
    Action, Conversation, DoubtfulNames, Material, Request, ScriptProposal, standalone_prompt,
};
pub use error::PlannerError;
pub use grant::{BUDGET, Disclosed, GrantedTable, Spent};
pub use provider::{Key, Provider, Wire};
pub use safe::{Holds, Profile, Words};
