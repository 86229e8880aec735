use crate::{Area, Choice, EntryId, GroupId, Keystroke, ReadOptions, Selection, TableId, messages};
use serde_json::Value;
use table::ColumnId;
use table::Role;

messages! {
    /// Files and keys travel beside a command, never in it.
    pub enum Command {
        /// With the last `Event::Checkpoint` of an engine that was ended because it did not answer
        /// Stop.
        Start(Option<String>),
        /// Another tab has committed.
        Refresh,
        /// Names the proposal that the user saw.
        Approve(String),
        Discard,
        Stop,
        /// Within the plan if there is one, and otherwise in the history.
        Undo,
        Redo,
        Attach,
        Import(ImportCommand),
        Open(Place),
        /// Reads a table in, so that forms can offer its columns.
        Load(TableId),
        Query(Query),
        View(ViewCommand),
        Plan(PlanCommand),
        RunRecipe(String),
        Edit(Selection, EditCommand),
        /// Not a query, because it must see the edits that were sent before it.
        Copy(Selection),
        History(HistoryCommand),
        Restore(RestoreMode),
        /// Whose side to take in one clash with a Google Sheet, or in all of them.
        Resolve(Option<ClashId>, Side),
        Export(Export),
        Ask(AskCommand),
        RunScript(ScriptDraft),
        Compare(Comparison),
        Connect(ConnectCommand),
    }

    #[derive(Copy)]
    pub enum RestoreMode {
        Replace,
        Beside,
    }

    /// A cell, a row or a column.
    #[derive(Copy, Eq, Hash)]
    pub struct ClashId {
        pub row: Option<u32>,
        pub column: Option<u32>,
    }

    #[derive(Copy)]
    pub enum Side {
        Mine,
        Theirs,
    }

    pub enum ConnectCommand {
        /// Of a Google Sheet, or of something on GitHub.
        Address(String),
        Pick(String, bool),
        Refresh,
        WriteBack,
    }

    pub enum Place {
        Table(TableId),
        /// Closes whatever is in front of the grid.
        Grid,
        File(String),
        Storage,
        Ledger,
        Sent,
        Usage,
        /// A saved script's manifest, or a new script.
        Script { manifest: Option<String>, run: bool },
    }

    /// Each item of an import has the id that it will have as a table.
    pub enum ImportCommand {
        Show(TableId),
        Include(TableId, bool),
        Read(TableId, Box<ReadOptions>),
        AsText(TableId, bool),
        /// Read it as a recipe read its own file, or another table that it names.
        LikeRecipe { item: TableId, path: String, table: Option<String> },
        /// Imports the changed workbook that a download turned up, then runs the table's steps on
        /// it.
        Replay,
        PickSheet { source: usize, sheet: String },
        /// The hidden content that a workbook's formulas read, for calculation only.
        KeepHidden { source: usize, keeps: bool },
        /// Whether stored tables of the same workbook get a copy of it.
        CompleteStored { source: usize, completes: bool },
    }

    /// Answered at once from what is on screen, even while other work goes on.
    pub enum Query {
        Window(Area),
        Select(Selection),
        Find { text: String, after: (u32, u32), backwards: bool },
        /// These two name a column by its id.
        Profile(u32),
        Clusters(u32),
    }

    /// These change only what is shown.
    pub enum ViewCommand {
        Sort(Option<(u32, bool)>),
        Filter(Option<(u32, String)>),
        ChangesOnly(bool),
        /// Just the rows of one group or alert.
        Focus(Option<usize>),
        Tab(TableId),
        /// Sorts and filters the rows as they are now.
        ApplyAgain,
    }

    pub enum PlanCommand {
        Add(Vec<Value>),
        /// From a form, which stays open if the steps could never run.
        Submit { steps: Vec<Value>, replaces: Option<EntryId> },
        Remove(EntryId),
        Swap(EntryId, EntryId),
        Skip(EntryId, bool),
        /// Whether to make the changes of one group.
        Tick(GroupId, bool),
        /// Takes away a left-out mark.
        BringBack(EntryId),
        Preview,
        /// Runs the plan again on what the workspace holds now.
        Rerun,
        /// Answers to a `Question`.
        ReadAs(Choice),
        UseTable(TableId),
        UseColumn(u32),
        KeepResults,
        /// One of `Question::Answers`.
        Answer(usize),
    }

    pub enum EditCommand {
        /// Into the active cell.
        Type(String),
        /// Changes the active cell's own text.
        Amend(Vec<Keystroke>),
        Paste(String),
        /// Follows a copy or a cut so closely that the clipboard does not hold it yet.
        PasteLastCopy,
        Cut,
        Clear,
        InsertRowsAbove,
        AddRow,
        DeleteRows,
        LeaveOut(Extent),
        /// Of the selected rows. It also works while a file is being imported.
        SetRole(Role),
    }

    #[derive(Copy)]
    pub enum Extent {
        Cells,
        Rows,
        Columns,
    }

    pub enum HistoryCommand {
        Show(String),
        UndoAlone(String),
        More,
        /// Answered by `Event::Replayable`.
        ListReplayable,
        SaveRecipe { name: String, commits: Vec<String> },
        RenameTable { table: TableId, to: String },
        RenameFile { from: String, to: String },
        DeleteTable(TableId),
        DeleteFile(String),
        Prune,
        Clear,
    }

    pub enum Export {
        Table(TableExport),
        File(String),
        /// A Markdown file as the web page that it is shown as.
        WebPage(String),
        ChangeReport,
        Ledger,
        Backup { history: bool },
    }

    pub struct TableExport {
        /// `None` picks the one that the table came in.
        pub format: Option<ExportFormat>,
        /// What the user last picked for this table.
        pub remembered: Option<ExportFormat>,
        pub with_surround: bool,
        pub changed_only: bool,
        /// Further tables, as more sheets. `None` picks those that hold changes to the same
        /// workbook.
        pub also: Option<Vec<TableId>>,
        pub as_new_sheet: bool,
    }

    #[derive(Copy)]
    pub enum ExportFormat {
        Csv,
        CsvUtf8,
        Xlsx,
        /// A copy of the user's own workbook, with the changes in it.
        Workbook,
        Json,
    }

    pub enum AskCommand {
        /// Shows what would be sent for these words.
        Compose { words: String, settings: AskSettings },
        Withhold(ColumnId, bool),
        Refuse,
        /// What the user's chat, or the browser's model, replied.
        Answer(Result<String, String>),
        /// Asks for a repair of what failed, with or without the error's text.
        Repair { with_error: bool },
        /// Shows the request for a provider's list of models.
        ListModels(String),
        End,
    }

    #[derive(Default)]
    pub struct AskSettings {
        pub provider: String,
        pub model: String,
        pub mode: AskMode,
        pub without_tables: Vec<TableId>,
        pub with_files: Vec<String>,
        /// Names that may go as they are, although they may be cell values.
        pub released_names: Vec<String>,
    }

    #[derive(Copy, Default)]
    pub enum AskMode {
        EveryRequest,
        #[default]
        WhenValuesLeave,
        OnceForTask,
    }

    #[derive(Default)]
    pub struct ScriptDraft {
        pub name: String,
        /// Table names and file paths.
        pub inputs: Vec<String>,
        pub outputs: Vec<String>,
        pub source: String,
    }

    #[derive(Default)]
    pub struct Comparison {
        /// A table, with the commit to take it from if not the present one.
        pub old: (TableId, Option<String>),
        pub new: (TableId, Option<String>),
        pub keys: Vec<String>,
        pub tolerance: String,
    }
}

impl Default for TableExport {
    fn default() -> Self {
        TableExport {
            format: None,
            remembered: None,
            with_surround: true,
            changed_only: false,
            also: None,
            as_new_sheet: false,
        }
    }
}
