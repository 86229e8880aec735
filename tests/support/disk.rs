//! A store that can be made to fail.

use futures::FutureExt;
use futures::executor::block_on;
use ledger::{MemoryStore, Store, StoreError};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// One operation fails.
    Error,
    /// One write is torn, and nothing works after it.
    Crash,
    /// One write is torn for want of room.
    Full,
    /// One write claims success and stores something else.
    Garble,
}

#[derive(Clone, Default)]
pub struct Disk {
    pub files: MemoryStore,
    pub operations: Rc<Cell<usize>>,
    pub fault: Rc<Cell<Option<(usize, Fault)>>>,
    /// The files together may not grow past it.
    pub quota: Rc<Cell<Option<usize>>>,
    client: u64,
}

impl Disk {
    /// The same files, as another tab or a later visit sees them.
    pub fn reopened(&self) -> Disk {
        Disk {
            files: self.files.clone(),
            client: self.client + 1,
            ..Disk::default()
        }
    }

    pub fn contents(&self) -> Vec<(String, Vec<u8>)> {
        self.files
            .list()
            .now_or_never()
            .unwrap()
            .unwrap()
            .into_iter()
            .map(|name| {
                (
                    name.clone(),
                    self.files
                        .read(&name, 0, usize::MAX)
                        .now_or_never()
                        .unwrap()
                        .unwrap(),
                )
            })
            .collect()
    }

    pub fn copy(&self) -> Disk {
        let copy = Disk::default();
        for (name, bytes) in self.contents().iter() {
            block_on(copy.files.write(name, 0, bytes)).unwrap();
        }
        copy
    }

    pub fn holds(&self, text: &str) -> bool {
        self.contents()
            .iter()
            .any(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text))
    }

    pub fn bytes(&self) -> usize {
        self.contents().iter().map(|(_, bytes)| bytes.len()).sum()
    }

    /// As in a browser, a write that does not fit takes what room there is.
    async fn write_within_quota(
        &self,
        name: &str,
        offset: u64,
        bytes: &[u8],
    ) -> Result<(), StoreError> {
        let mut fits = bytes.len();
        if let Some(quota) = self.quota.get() {
            let replaced = self.files.read(name, offset, usize::MAX).await?.len();
            fits = fits.min(quota.saturating_sub(self.bytes()) + replaced);
        }
        self.files.write(name, offset, &bytes[..fits]).await?;
        if fits == bytes.len() {
            Ok(())
        } else {
            Err(StoreError::Full)
        }
    }

    fn step(&self) -> Result<Option<Fault>, StoreError> {
        let now = self.operations.replace(self.operations.get() + 1);
        match self.fault.get() {
            Some((at, Fault::Crash)) if now > at => Err(StoreError::Failed("gone".into())),
            Some((at, fault)) if now == at => Ok(Some(fault)),
            _ => Ok(None),
        }
    }

    fn check(&self) -> Result<(), StoreError> {
        if matches!(self.step()?, Some(Fault::Error | Fault::Crash)) {
            Err(StoreError::Failed("fault".into()))
        } else {
            Ok(())
        }
    }
}

impl Store for Disk {
    type Guard = <MemoryStore as Store>::Guard;

    async fn lock(&self) -> Result<Self::Guard, StoreError> {
        self.check()?;
        self.files.lock().await
    }

    async fn read(&self, name: &str, offset: u64, length: usize) -> Result<Vec<u8>, StoreError> {
        self.check()?;
        self.files.read(name, offset, length).await
    }

    async fn write(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        match self.step()? {
            None => self.write_within_quota(name, offset, bytes).await,
            Some(Fault::Garble) => {
                self.files
                    .write(
                        name,
                        offset,
                        &bytes.iter().map(|byte| byte ^ 1).collect::<Vec<_>>(),
                    )
                    .await
            }
            Some(fault) => {
                self.files
                    .write(name, offset, &bytes[..bytes.len() / 2])
                    .await?;
                Err(if fault == Fault::Full {
                    StoreError::Full
                } else {
                    StoreError::Failed("fault".into())
                })
            }
        }
    }

    async fn overwrite(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        match self.step()? {
            None | Some(Fault::Full) => self.files.overwrite(name, offset, bytes).await,
            Some(_) => {
                self.files
                    .overwrite(name, offset, &bytes[..bytes.len() / 2])
                    .await?;
                Err(StoreError::Failed("fault".into()))
            }
        }
    }

    async fn pad(&self, _: &str, _: u64) -> Result<(), StoreError> {
        self.check()
    }

    async fn flush(&self, _: &str) -> Result<(), StoreError> {
        self.check()
    }

    async fn remove(&self, name: &str) -> Result<(), StoreError> {
        self.check()?;
        self.files.remove(name).await
    }

    async fn list(&self) -> Result<Vec<String>, StoreError> {
        self.check()?;
        self.files.list().await
    }

    fn client(&self) -> u64 {
        self.client
    }

    async fn is_alive(&self, client: u64) -> bool {
        client == self.client
    }
}
