use table::text::quoted;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("Stopped. Nothing was changed.")]
    Stopped,
    #[error(transparent)]
    Ledger(#[from] ledger::LedgerError),
    #[error(transparent)]
    Portable(#[from] ledger::portable::PortableError),
    #[error(transparent)]
    Plan(#[from] steps::PlanError),
    #[error(transparent)]
    Step(#[from] steps::StepError),
    #[error(transparent)]
    Planner(#[from] planner::PlannerError),
    #[error(transparent)]
    TooLarge(#[from] table::limits::TooLarge),
    #[error(transparent)]
    Read(#[from] formats::ReadError),
    #[error(transparent)]
    Write(#[from] formats::WriteError),
    #[error(transparent)]
    Workflow(#[from] crate::workflow::WorkflowError),
    #[error(transparent)]
    Connect(#[from] connectors::ConnectError),
    #[error(transparent)]
    Batch(#[from] formats::sheets::BatchError),
    #[error(transparent)]
    Typing(#[from] workbook::typing::TypingError),
    #[error(transparent)]
    Job(#[from] crate::jobs::JobError),
    #[error(
        "The file could not be read or written: {0}. Check that it is still in place and \
         unchanged, and try again."
    )]
    Io(#[from] std::io::Error),
    #[error("The table {} cannot be opened. {cause}", quoted(.name))]
    Damaged {
        name: String,
        cause: ledger::LedgerError,
    },
    #[error("There is no {} in the workspace. It may have been renamed or deleted.", quoted(.0))]
    Missing(String),
    #[error("That table is no longer in the workspace. It may have been deleted in another tab.")]
    MissingTable,
    #[error("That is no longer part of the plan. Look at the plan again.")]
    MissingStep,
    #[error("That entry is no longer in the history.")]
    NotInHistory,
    #[error("The name {} is taken. Choose another, or rename what has it.", quoted(.0))]
    NameTaken(String),
    #[error(
        "{} cannot be used as a name. Leave out / \\ : * ? \" < > and |, and keep a file's \
         folder and ending.",
        quoted(.0)
    )]
    NameUnusable(String),
    #[error("Approve or discard what is on screen before editing cells.")]
    NotEditable,
    #[error(
        "That cell is being removed, so nothing can go into it. Leave its row or column out of \
         the change first."
    )]
    BeingRemoved,
    #[error(
        "The table changed, and the cells that you had selected are gone or have moved apart. \
         Nothing was entered. Select them again."
    )]
    SelectionLost,
    #[error(
        "The pasted range runs past the last column, so nothing was pasted. Start further left, \
         or paste outside the grid to make a new table."
    )]
    PastLastColumn,
    #[error(
        "The file changed between its review and its handover, so it was not downloaded. Try \
         again."
    )]
    Altered,
    #[error(
        "This change cannot be undone alone, because a later one depends on it: {0} Undo that one \
         first."
    )]
    Depended(String),
    #[error("Countersign never stores your workbook, so it needs {} again.", quoted(.0))]
    OriginalNeeded(String),
    #[error(
        "That is not {} as it was imported: it has been changed, or is another file.",
        quoted(.0)
    )]
    OriginalChanged(String),
    #[error("{0}. Nothing will be sent again: compare with the sheet to see where it stands.")]
    Unverified(&'static str),
    #[error("It was done, but the browser's storage failed just afterwards. Reload the page.")]
    Afterwards,
    #[error("{0}")]
    Needs(&'static str),
}
