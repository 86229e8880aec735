//! What a tab is doing. The engine's own `Activity` has the same variants.

use crate::*;
use serde_json::Value;

messages! {
    pub enum Activity {
        Browsing(Browse),
        Importing(Import),
        Planning(Plan),
        Scripting(Script),
        /// Looking back or comparing, or about to undo, rename, delete or save a recipe.
        Reviewing(Proposed),
        Restoring(Restore),
        Merging(Merge),
        Connecting(Connect),
        Downloading(Download),
    }

    #[derive(Default)]
    pub struct Browse {
        pub suggestions: Vec<Suggestion>,
        /// Slips in a workbook's formulas, which no step can put right.
        pub findings: Vec<String>,
    }

    pub struct Proposed {
        pub review: Review,
        pub approval: Option<Approval>,
    }

    pub struct Restore {
        pub made_at: Option<u64>,
        /// `None` in an empty workspace, where there is nothing to choose.
        pub mode: Option<RestoreMode>,
        pub proposed: Proposed,
    }

    /// Bringing in what has changed in a Google Sheet.
    pub struct Merge {
        pub clashes: Vec<Clash>,
        pub proposed: Proposed,
    }

    pub struct Clash {
        pub id: ClashId,
        pub about: String,
        pub mine: String,
        pub theirs: String,
        pub taken: Side,
    }

    pub struct Import {
        pub items: Vec<ImportItem>,
        pub shown: Option<TableId>,
        pub workbooks: Vec<ImportWorkbook>,
        /// Each with the index of its file.
        pub hidden_sheets: Vec<(usize, String)>,
        pub left_out: Vec<String>,
        pub approval: Option<Approval>,
    }

    #[derive(Default)]
    pub struct ImportItem {
        pub id: TableId,
        pub name: String,
        pub included: bool,
        pub summary: String,
        pub error: Option<String>,
        /// What agrees with the file's own totals, counts and balances.
        pub proofs: Vec<String>,
        pub warnings: Vec<String>,
        pub set_aside: Vec<SetAside>,
        pub options: ReadOptions,
        /// `None` for a file that can only be one of a table and a text.
        pub as_text: Option<bool>,
        /// How it was read. The header is 0 if there is none.
        pub header: Option<u32>,
        pub range: String,
        pub dialect: Option<(char, String)>,
        pub has_hidden: bool,
        pub hidden_question: Option<String>,
    }

    /// What can be chosen about an attached file's formulas.
    pub struct ImportWorkbook {
        pub source: usize,
        /// The hidden content that they read, in words.
        pub hidden_inputs: Option<String>,
        pub keeps_hidden: bool,
        /// The stored tables of the same file that have no copy of it, in words.
        pub bare_tables: String,
        pub completes_bare: bool,
    }

    /// A line below a table that was taken for a total or a note.
    pub struct SetAside {
        pub words: String,
        /// What the reading options call it.
        pub name: String,
        pub role: Role,
    }

    pub struct Plan {
        pub steps: Vec<PlanStep>,
        pub assumptions: Vec<String>,
        pub previewed: bool,
        pub only_answer: bool,
        /// It is an answer, in front of a plan that is not approved.
        pub covers_draft: bool,
        pub error: Option<String>,
        pub question: Option<Question>,
        /// The workspace has moved on since the plan was prepared.
        pub conflict: Option<String>,
        /// Something was typed, pasted or left out, which could not simply be picked again.
        pub has_handwork: bool,
        pub review: Option<Review>,
        pub approval: Option<Approval>,
    }

    /// Names a step, an edit or a left-out mark within its plan.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub struct EntryId(pub u64);

    /// Names the changes of one kind that one step makes.
    #[derive(Copy, Eq)]
    pub struct GroupId {
        pub entry: EntryId,
        pub kind: u8,
        pub column: Option<u32>,
    }

    pub struct PlanStep {
        pub id: EntryId,
        pub words: String,
        /// `None` for edits made by hand.
        pub json: Option<Value>,
        pub code: Option<String>,
        pub warning: Option<String>,
        pub skipped: bool,
        pub failed: bool,
        /// The columns that the step can use, where they are known.
        pub columns: Vec<String>,
    }

    pub enum Question {
        Reading(Vec<(Choice, String)>),
        /// Which table stands for the one that the plan names.
        Table { wanted: String, options: Vec<(TableId, String)> },
        Column { wanted: String, options: Vec<(u32, String)> },
        Results { column: String, formula: String, are_zeros: bool },
        /// The answers to what a step has asked.
        Answers(Vec<String>),
    }

    pub struct Script {
        pub draft: ScriptDraft,
        /// Goes up when the engine, and not the user, has replaced the draft.
        pub revision: u32,
        pub error: Option<String>,
        pub line: Option<u32>,
        pub console: Vec<String>,
        pub warning: Option<String>,
        pub review: Option<Review>,
        pub approval: Option<Approval>,
    }

    #[derive(Default)]
    pub struct Review {
        pub title: String,
        pub sentence: String,
        pub tabs: Vec<(TableId, String)>,
        /// New results of formulas, in the order of their kinds.
        pub figures: Vec<Figure>,
        pub more_figures: usize,
        pub alerts: Vec<Alert>,
        pub groups: Vec<Group>,
        pub more_groups: usize,
        pub left_out: Vec<(EntryId, String)>,
        pub files: Vec<FileChange>,
        /// A change that could be undone alone from here.
        pub undo_alone: Option<UndoAlone>,
    }

    pub enum UndoAlone {
        /// The history entry that is on show.
        Shown(String),
        /// The restore whose history Undo is going through.
        Restore(String),
    }

    pub struct Figure {
        pub kind: FigureKind,
        pub label: String,
        /// Such as `Pricing!G32`, unless the label is that.
        pub place: String,
        pub old: String,
        pub new: String,
        pub focus: Option<usize>,
    }

    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum FigureKind {
        Error,
        NeedsExcel,
        Total,
        Cell,
        /// One example that stands for many cells.
        Column,
    }

    pub struct Alert {
        pub text: String,
        pub warning: bool,
        pub focus: Option<usize>,
    }

    pub struct Group {
        pub words: String,
        pub risky: bool,
        /// It is about whole rows or columns, so each example has just one side.
        pub whole: bool,
        pub examples: Vec<(String, String)>,
        pub focus: Option<usize>,
        /// For a group that can be unticked, with the number of its step.
        pub id: Option<(GroupId, usize)>,
        pub ticked: bool,
    }

    pub struct FileChange {
        pub path: String,
        pub words: String,
        pub lines: Vec<(Fate, String)>,
    }

    #[derive(Default)]
    pub struct Download {
        pub name: String,
        pub bytes: u64,
        pub sha256: String,
        pub notes: Vec<String>,
        pub error: Option<String>,
        pub question: Option<Question>,
        pub approval: Option<Approval>,
        pub table: Option<TableExport>,
        /// The table that is being downloaded.
        pub subject: Option<TableId>,
        pub formats: Vec<(ExportFormat, String)>,
        pub has_surround: bool,
        /// Unapproved work is waiting behind the download.
        pub covers_work: bool,
        /// The workbook must be attached again.
        pub needs_original: bool,
        /// The workbook that was attached again has changed since the import.
        pub offers_replay: bool,
        pub offers_new_sheet: bool,
        /// For a backup: whether earlier versions go along.
        pub history: Option<bool>,
    }

    /// A request to Google Sheets or GitHub.
    #[derive(Default)]
    pub struct Connect {
        pub title: String,
        pub about: String,
        pub request: String,
        pub warnings: Vec<String>,
        pub error: Option<String>,
        /// What the Google sign-in must allow.
        pub scope: Option<Scope>,
        pub files: Vec<RemoteFile>,
        pub review: Option<Review>,
        pub approval: Option<Approval>,
    }

    #[derive(Copy, PartialOrd)]
    pub enum Scope {
        Read,
        Write,
    }

    pub struct RemoteFile {
        pub path: String,
        pub bytes: u64,
        pub picked: bool,
    }
}

impl Default for Activity {
    fn default() -> Self {
        Activity::Browsing(Browse::default())
    }
}

/// Gives `Screen` a method for each activity, which is `None` during any other.
macro_rules! accessors {
    ($($method:ident: $variant:ident -> $type:ty,)*) => {
        impl Screen {$(
            pub fn $method(&self) -> Option<&$type> {
                match &self.activity {
                    Activity::$variant(state) => Some(state),
                    _ => None,
                }
            }
        )*}
    };
}

accessors! {
    browse: Browsing -> Browse,
    import: Importing -> Import,
    plan: Planning -> Plan,
    script: Scripting -> Script,
    restore: Restoring -> Restore,
    merge: Merging -> Merge,
    connect: Connecting -> Connect,
    download: Downloading -> Download,
}

impl Screen {
    pub fn review(&self) -> Option<&Review> {
        match &self.activity {
            Activity::Browsing(_) | Activity::Importing(_) | Activity::Downloading(_) => None,
            Activity::Planning(Plan { review, .. })
            | Activity::Scripting(Script { review, .. })
            | Activity::Connecting(Connect { review, .. }) => review.as_ref(),
            Activity::Reviewing(proposed)
            | Activity::Restoring(Restore { proposed, .. })
            | Activity::Merging(Merge { proposed, .. }) => Some(&proposed.review),
        }
    }

    /// What the activity is waiting for the user to approve.
    pub fn approval(&self) -> Option<&Approval> {
        match &self.activity {
            Activity::Browsing(_) => None,
            Activity::Importing(Import { approval, .. })
            | Activity::Planning(Plan { approval, .. })
            | Activity::Scripting(Script { approval, .. })
            | Activity::Connecting(Connect { approval, .. })
            | Activity::Downloading(Download { approval, .. }) => approval.as_ref(),
            Activity::Reviewing(proposed)
            | Activity::Restoring(Restore { proposed, .. })
            | Activity::Merging(Merge { proposed, .. }) => proposed.approval.as_ref(),
        }
    }
}
