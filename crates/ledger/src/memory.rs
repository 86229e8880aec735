use crate::{Store, StoreError};
use futures::lock::{Mutex, OwnedMutexGuard};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// For the command, and for a browser that has no storage to give. Clones share the files.
#[derive(Clone, Default)]
pub struct MemoryStore {
    files: Rc<RefCell<BTreeMap<String, Vec<u8>>>>,
    lock: Arc<Mutex<()>>,
}

impl Store for MemoryStore {
    type Guard = OwnedMutexGuard<()>;

    async fn lock(&self) -> Result<Self::Guard, StoreError> {
        Ok(self.lock.clone().lock_owned().await)
    }

    async fn read(&self, name: &str, offset: u64, length: usize) -> Result<Vec<u8>, StoreError> {
        let files = self.files.borrow();
        let rest = files
            .get(name)
            .and_then(|file| file.get(offset as usize..))
            .unwrap_or_default();
        Ok(rest[..length.min(rest.len())].to_vec())
    }

    async fn write(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        let mut files = self.files.borrow_mut();
        let file = files.entry(name.to_owned()).or_default();
        file.resize(offset as usize, 0);
        file.try_reserve(bytes.len())
            .map_err(|_| StoreError::Full)?;
        file.extend_from_slice(bytes);
        Ok(())
    }

    async fn overwrite(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        let mut files = self.files.borrow_mut();
        let place = offset as usize..offset as usize + bytes.len();
        let old = files.get_mut(name).and_then(|file| file.get_mut(place));
        old.map(|old| old.copy_from_slice(bytes))
            .ok_or_else(|| StoreError::Failed("a file is shorter than it should be".into()))
    }

    /// Memory has no quota to hold a share of.
    async fn pad(&self, _: &str, _: u64) -> Result<(), StoreError> {
        Ok(())
    }

    async fn flush(&self, _: &str) -> Result<(), StoreError> {
        Ok(())
    }

    async fn remove(&self, name: &str) -> Result<(), StoreError> {
        self.files.borrow_mut().remove(name);
        Ok(())
    }

    async fn list(&self) -> Result<Vec<String>, StoreError> {
        Ok(self.files.borrow().keys().cloned().collect())
    }

    fn client(&self) -> u64 {
        0
    }

    async fn is_alive(&self, client: u64) -> bool {
        client == self.client()
    }
}
