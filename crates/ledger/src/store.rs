/// A few named files, used only while `lock` is held.
pub trait Store {
    /// Dropping it releases the lock.
    type Guard;

    /// Waits for every other tab to finish.
    async fn lock(&self) -> Result<Self::Guard, StoreError>;
    /// Up to `length` bytes. A file that does not exist is empty.
    async fn read(&self, name: &str, offset: u64, length: usize) -> Result<Vec<u8>, StoreError>;
    /// Replaces everything from `offset` on. It may be cut short by a crash.
    async fn write(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError>;
    /// Replaces bytes within a file, and leaves what follows them.
    async fn overwrite(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError>;
    /// Lengthens a file, so that the store has granted it this much room.
    async fn pad(&self, name: &str, length: u64) -> Result<(), StoreError>;
    async fn flush(&self, name: &str) -> Result<(), StoreError>;
    async fn remove(&self, name: &str) -> Result<(), StoreError>;
    async fn list(&self) -> Result<Vec<String>, StoreError>;
    /// Names this tab, for as long as it lives.
    fn client(&self) -> u64;
    async fn is_alive(&self, client: u64) -> bool;
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    #[error(
        "The browser has no room left, so nothing was changed. Free some space on the device, or \
         download a backup and forget the history under Storage."
    )]
    Full,
    #[error(
        "The browser's storage failed ({0}), so nothing was changed. Reload the page and try \
         again."
    )]
    Failed(String),
}
