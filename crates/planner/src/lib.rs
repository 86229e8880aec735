//! Asking a model for a plan without showing it the table.
//!
//! Nothing here sends anything. A conversation makes requests and reads replies; the engine carries
//! them.

mod conversation;
mod error;
mod grant;
mod profile;
mod prompt;
mod provider;
mod redactor;
pub mod secrets;
mod tools;
pub mod wire;

pub use conversation::{
    Action, Conversation, Material, Request, ScriptProposal, standalone_prompt,
};
pub use error::PlannerError;
pub use grant::{BUDGET, Disclosed, Spent};
pub use provider::{Key, Provider, Wire};
