//! One workspace, the same in the page and in the command. All that differs between them is behind
//! `Host`.

mod activity;
mod ask;
mod audit;
pub mod calculator;
pub mod compare;
mod context;
pub mod download;
mod engine;
mod error;
mod host;
pub mod jobs;
mod merge;
mod pages;
mod pane;
pub mod plan;
pub mod review;
pub mod saving;
mod session;
mod view;
mod workflow;
mod workspace;

pub use activity::importing::share_workbook;
pub use engine::Engine;
pub use error::EngineError;
pub use host::{Attached, Host, HttpRequest, NetworkError, Outgoing};

type Outcome<T = ()> = Result<T, EngineError>;
