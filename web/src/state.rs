//! What the whole page shares.

use leptos::prelude::*;
use protocol::*;
use serde_json::Value;
use std::collections::HashMap;

/// A form that is open in the side panel.
#[derive(Clone, PartialEq)]
pub enum Dialog {
    Steps,
    /// A step to add, or to put in place of another.
    Step(Value, Option<EntryId>),
    Clusters(String, Vec<Vec<(String, usize)>>),
    Compare,
    Recipe(Vec<Replayable>),
    Address,
    RenameTable(TableId, String),
    RenameFile(String),
}

#[derive(Clone, Default, PartialEq)]
pub enum FormState {
    #[default]
    Open,
    /// It is out of sight until the engine has handled the command with this number.
    Submitted(u32),
    Refused(String),
}

#[derive(Clone, Default, PartialEq)]
pub struct Busy {
    pub label: String,
    pub stoppable: bool,
    pub done: Option<f32>,
}

#[derive(Clone, Copy, Default)]
pub struct App {
    pub screen: RwSignal<Screen>,
    pub catalogue: RwSignal<Catalogue>,
    /// From sending a command until the engine has settled. Approving waits for it.
    pub waiting: RwSignal<bool>,
    /// An edit has been sent, and no screen shows it yet.
    pub has_edit_on_its_way: RwSignal<bool>,
    pub busy: RwSignal<Option<Busy>>,
    pub notice: RwSignal<Option<Notice>>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub form: RwSignal<FormState>,
    pub window: RwSignal<Window>,
    pub selected: RwSignal<Option<Selected>>,
    /// A match that the cursor has yet to go to.
    pub found: RwSignal<Option<Selection>>,
    pub profile: RwSignal<Option<Profile>>,
    /// What is typed in the ask box, and how it is to be sent. They outlast the box.
    pub ask_words: RwSignal<String>,
    pub ask_settings: RwSignal<AskSettings>,
    /// By provider. They live here and nowhere else.
    pub keys: RwSignal<HashMap<String, String>>,
    /// Google's token, and what it allows.
    pub google: RwSignal<Option<(String, Scope)>>,
}

pub fn app() -> App {
    // First called by the root component, which lives as long as the page.
    thread_local!(static APP: App = App::default());
    APP.with(|app| *app)
}

impl App {
    /// A part of the screen, which redraws only when that part changes.
    pub fn part<T: PartialEq + Send + Sync + 'static>(self, pick: fn(&Screen) -> T) -> Memo<T> {
        Memo::new(move |_| self.screen.with(pick))
    }

    pub fn tell(self, text: impl Into<String>, is_error: bool) {
        self.notice.set(Some(Notice {
            text: text.into(),
            is_error,
        }));
    }

    pub fn open_dialog(self, dialog: Dialog) {
        self.form.set(FormState::Open);
        self.dialog.set(Some(dialog));
    }

    pub fn close_dialog(self) {
        self.form.set(FormState::Open);
        self.dialog.set(None);
    }

    /// Drops all that the page itself holds of a table.
    pub fn forget_cells(self) {
        self.close_dialog();
        self.selected.set(None);
        self.profile.set(None);
        self.notice.set(None);
        self.ask_settings.write().released_names.clear();
    }

    pub fn shows_dialog(self) -> bool {
        self.dialog.read().is_some() && !matches!(*self.form.read(), FormState::Submitted(_))
    }

    pub fn has_unapproved_work(self) -> bool {
        match &self.screen.read_untracked().activity {
            _ if self.has_edit_on_its_way.get_untracked() => true,
            Activity::Planning(plan) => !plan.only_answer || plan.covers_draft,
            Activity::Scripting(_) => true,
            Activity::Downloading(download) => download.covers_work,
            _ => false,
        }
    }

    /// Asks before something that would drop unapproved work.
    pub fn may_leave(self) -> bool {
        !self.has_unapproved_work()
            || crate::browser::confirm("You have changes that are not approved. Discard them?")
    }

    /// The columns that a new step can use.
    pub fn columns(self) -> Vec<String> {
        let screen = self.screen.read_untracked();
        let columns = screen.grid.iter().flat_map(|grid| &grid.columns);
        let kept = columns.filter(|column| column.fate != Fate::Removed);
        kept.map(|column| column.name.clone()).collect()
    }
}
