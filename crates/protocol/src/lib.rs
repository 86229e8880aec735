//! What the page and the engine say to each other. The page sends commands and draws what comes
//! back.

mod activity;
mod command;
mod form;
mod grid;
mod keystrokes;
mod screen;

pub use activity::*;
pub use command::*;
pub use form::*;
pub use grid::*;
pub use keystrokes::*;
pub use origin::ReadOptions;
pub use screen::*;
pub use table::reading::Choice;
pub use table::text::{counted, grouped, listed, quoted, unused_name};
pub use table::{Role, TableId};

pub const RECIPE_ENDING: &str = ".recipe.json";

/// Plain data that crosses between threads as JSON.
macro_rules! messages {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}
pub(crate) use messages;

messages! {
    pub enum Event {
        /// Sent once, at the start.
        Catalogue(Catalogue),
        Screen(Box<Screen>),
        /// Long work has begun. A settled screen ends it.
        Busy { label: String, stoppable: bool },
        Progress(f32),
        /// Stop has been heard. An engine that does not say so in time is ended.
        Stopping,
        /// What a new engine needs to take over from this one. The page keeps the latest, unread.
        Checkpoint(String),
        /// The changes that can go into a recipe, oldest first.
        Replayable(Vec<Replayable>),
        /// The start of a long file that is still being read. The next screen replaces it.
        FirstRows(Grid),
        Window(Window),
        Selected(Selected),
        /// The next match of a search.
        Found(Option<Selection>),
        Profile(Profile),
        Clusters { column: String, clusters: Vec<Vec<(String, usize)>> },
        /// `None` if it is too much to copy.
        Clipboard(Option<String>),
        /// The file comes beside the message.
        Download { name: String },
        /// A request for the browser's own model, which workers cannot reach.
        OnDevice { prompt: String, constraint: String },
        Models { provider: String, models: Vec<String> },
        /// Google no longer accepts the token, or its account may not use the sheet.
        SignedOut,
        /// Something was erased for good, so the page must not keep cells either.
        Forgotten,
        /// The formula engine is needed, and has not been loaded.
        NeedsCalculator,
        /// Other tabs should look again.
        Committed,
    }
}

/// `12 KB`, `3.4 MB`.
pub fn size_in_words(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} bytes"),
        1_000..1_000_000 => format!("{} KB", bytes / 1_000),
        1_000_000..1_000_000_000 => format!("{}.{} MB", bytes / 1_000_000, bytes / 100_000 % 10),
        _ => format!(
            "{}.{} GB",
            grouped(bytes / 1_000_000_000),
            bytes / 100_000_000 % 10
        ),
    }
}
