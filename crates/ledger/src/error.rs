use crate::StoreError;
use table::text::listed;

#[derive(Clone, Debug, thiserror::Error)]
pub enum LedgerError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(
        "That approval is for something that is no longer on screen. Look at it again, then \
         approve."
    )]
    WrongProposal,
    #[error(
        "Nothing was done, because {} changed after this was prepared, perhaps in another tab.",
        listed(.0)
    )]
    Conflict(Vec<crate::Moved>),
    #[error(
        "A stored piece is missing or damaged ({}). Restore a backup, or attach the file again.",
        &.0.to_string()[..12]
    )]
    Damaged(crate::Digest),
    #[error(
        "Both copies of the workspace's index are damaged. Clear this site's data in the \
         browser's settings, then restore a backup."
    )]
    NoHead,
    #[error(
        "This workspace was saved by a newer Countersign (format {0}). Reload the page to update."
    )]
    Newer(u32),
    #[error(
        "What was written did not read back the same, so it was not kept. Check the device's \
         storage, and try again."
    )]
    Unverified,
    #[error(
        "It is not certain whether this was saved. Reload the page and look at the history before \
         trying again."
    )]
    Uncertain,
    #[error(
        "There is too little room to finish. Earlier versions may be gone, but removed cells are \
         still inside the present tables. Free some space on the device and try again. Or download \
         a backup without history, clear the workspace, and restore the backup."
    )]
    NoRoomToErase,
    #[error(
        "The history is forgotten, but the browser's storage failed before all of it was erased. \
         Reload the page, which erases the rest."
    )]
    NotYetErased,
    #[error("Ledger entry {0} has been altered, or is out of place.")]
    Altered(u64),
    #[error("{0}")]
    Source(String),
}
