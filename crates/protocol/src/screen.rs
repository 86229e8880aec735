use crate::{Activity, Form, Grid, TableId, messages};
use serde_json::Value;
use table::ColumnId;

messages! {
    /// Everything that the page shows, apart from cells.
    #[derive(Default)]
    pub struct Screen {
        /// The engine has nothing more to do for the last command.
        pub settled: bool,
        /// How many commands it has finished, not counting queries and Stop.
        pub handled: u32,
        pub workspace: Workspace,
        pub grid: Option<Grid>,
        /// Shown in place of the grid.
        pub page: Option<Page>,
        pub activity: Activity,
        /// In the plan if there is one, and otherwise in the history.
        pub can_undo: bool,
        pub can_redo: bool,
        pub ask: Ask,
        pub notice: Option<Notice>,
        /// Tells a notice that is given again from one that still stands.
        pub notice_turn: u32,
    }

    #[derive(Default)]
    pub struct Workspace {
        pub tables: Vec<TableInfo>,
        pub files: Vec<FileInfo>,
        pub current: Option<TableId>,
        pub history: Vec<HistoryEntry>,
        pub more_history: bool,
        pub can_undo: bool,
        pub can_redo: bool,
        pub bytes: u64,
        pub last_backup: Option<u64>,
        /// Without storage, nothing outlives the tab.
        pub durable: bool,
    }

    pub struct TableInfo {
        pub id: TableId,
        pub name: String,
        pub rows: u64,
        /// The rest is known once the table has been opened.
        pub columns: Vec<String>,
        pub link: Option<String>,
        pub is_sheet: bool,
        /// Why it is out of date, if it is.
        pub outdated: Vec<Outdated>,
    }

    pub struct FileInfo {
        pub path: String,
        pub bytes: u64,
        pub provenance: String,
        pub outdated: Vec<Outdated>,
        /// For a recipe, the other tables that it knows how to read.
        pub reads_tables: Vec<String>,
    }

    /// What has happened to something that a table or file was made from.
    pub enum Outdated {
        Changed(String),
        /// It is out of date itself.
        Indirectly(String),
        Deleted,
    }

    pub struct HistoryEntry {
        pub commit: String,
        pub title: String,
        pub at: u64,
        /// It is a plan.
        pub has_steps: bool,
        /// Those that it changed or made, with the names that they had.
        pub tables: Vec<(TableId, String)>,
    }

    /// A plan that was approved, and has not been undone.
    pub struct Replayable {
        pub commit: String,
        pub title: String,
        /// It concerns the open table, what that was made from, or what was made from either.
        pub concerns_current: bool,
    }

    pub struct Notice {
        pub text: String,
        pub is_error: bool,
    }

    #[derive(Default)]
    pub struct Approval {
        pub id: String,
        /// What follows "Approve" on the button.
        pub action: String,
    }

    pub struct Suggestion {
        pub finding: String,
        pub action: String,
        pub step: Value,
    }

    pub enum Page {
        Text { path: String, text: String },
        /// A whole HTML document, for a sandboxed frame.
        Report { path: String, html: String },
        /// Its steps in words, and the file's text.
        Recipe { path: String, steps: Vec<String>, text: String },
        Storage,
        Ledger { rows: Vec<LedgerRow>, total: usize, fault: Option<String> },
        Sent(Vec<Sent>),
        Usage(String),
    }

    pub struct LedgerRow {
        pub at: u64,
        pub kind: String,
        pub outcome: String,
        pub detail: String,
        pub proposal: String,
        /// It is from the ledger of a workspace that was restored.
        pub from_backup: bool,
    }

    pub struct Sent {
        pub at: u64,
        pub recipient: String,
        pub outcome: String,
        pub message: String,
        pub body: String,
        pub budget: String,
    }

    #[derive(Default)]
    pub struct Ask {
        /// Each turn, and whether the user said it.
        pub transcript: Vec<(bool, String)>,
        pub request: Option<Outgoing>,
        pub paste: Option<Paste>,
        pub can_repair: bool,
        pub budget: Option<String>,
    }

    /// A request has gone to the clipboard, and its answer is awaited.
    #[derive(Default)]
    pub struct Paste {
        pub request: String,
        /// The name of the table that it is about.
        pub table: String,
        /// Why the last text that was pasted could not be used.
        pub refusal: Option<String>,
        /// The plans in that text, if it had several.
        pub choices: Vec<PlanChoice>,
    }

    pub struct PlanChoice {
        pub steps: Vec<String>,
        /// An answer with just this plan in it.
        pub answer: String,
    }

    /// The most private thing in a request.
    #[derive(Copy, Default)]
    pub enum Holds {
        #[default]
        NoValues,
        /// Names that the user released, or values that went with an earlier approval.
        Allowed,
        Values,
    }

    /// Names that may be cell values.
    pub struct DoubtfulNames {
        /// `None` for those that only the plan has.
        pub table: Option<String>,
        pub names: Vec<String>,
        pub are_released: bool,
    }

    #[derive(Default)]
    pub struct Outgoing {
        pub approval: Approval,
        /// The user's words that it was made from, if it is not the AI's own request.
        pub words: Option<String>,
        pub reason: String,
        pub provider: String,
        pub recipient: String,
        pub message: String,
        pub body: String,
        pub holds: Holds,
        pub doubtful_names: Vec<DoubtfulNames>,
        /// Approving puts it on the clipboard.
        pub is_copied: bool,
        /// The AI asked for this, and can go on without it.
        pub can_refuse: bool,
        pub warnings: Vec<String>,
        /// Those whose values it holds, each with whether it is withheld.
        pub columns: Vec<(ColumnId, String, bool)>,
    }

    #[derive(Default)]
    pub struct Catalogue {
        pub steps: Vec<Form>,
        /// What formulas can call.
        pub functions: Vec<String>,
        pub providers: Vec<ProviderInfo>,
    }

    pub struct ProviderInfo {
        pub id: String,
        pub label: String,
        pub has_models: bool,
        pub takes_key: bool,
        pub on_device: bool,
        pub models: Vec<String>,
    }
}
