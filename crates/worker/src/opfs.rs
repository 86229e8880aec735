//! The store, in one folder of the origin's private file system.

use crate::locks::{self, Held};
use ledger::{Store, StoreError};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DomException, FileSystemDirectoryHandle, FileSystemFileHandle, FileSystemGetDirectoryOptions,
    FileSystemGetFileOptions, FileSystemReadWriteOptions, FileSystemSyncAccessHandle,
};

/// The folder, and the lock that guards it.
const NAME: &str = "countersign";
/// A closing tab can give up its lock a moment before its files.
const OPEN_ATTEMPTS: u32 = 100;

type Handles = Rc<RefCell<HashMap<String, Open>>>;

struct Open(FileSystemSyncAccessHandle);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.close();
    }
}

pub struct Opfs {
    folder: FileSystemDirectoryHandle,
    /// Handles are exclusive, so they stay open only while the lock is held.
    handles: Handles,
    client: u64,
    _alive: Held,
}

pub struct Guard {
    handles: Handles,
    _held: Held,
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.handles.borrow_mut().clear();
    }
}

fn is(error: &JsValue, name: &str) -> bool {
    error
        .dyn_ref::<DomException>()
        .is_some_and(|error| error.name() == name)
}

/// The second name is Safari's.
fn is_locked(error: &JsValue) -> bool {
    is(error, "NoModificationAllowedError") || is(error, "InvalidStateError")
}

fn failure(error: JsValue) -> StoreError {
    if is(&error, "QuotaExceededError") {
        StoreError::Full
    } else {
        StoreError::Failed(crate::describe(&error).trim_end_matches('.').to_owned())
    }
}

fn at(offset: u64) -> FileSystemReadWriteOptions {
    let options = FileSystemReadWriteOptions::new();
    options.set_at(offset as f64);
    options
}

fn client_lock(client: u64) -> String {
    format!("{NAME}-tab-{client}")
}

impl Opfs {
    /// `None` where the browser gives no storage, as in some private windows.
    pub async fn open(client: u64) -> Option<Opfs> {
        let navigator = crate::scope().navigator();
        let get_directory = js_sys::Reflect::get(&navigator.storage(), &"getDirectory".into())
            .ok()?
            .dyn_into::<js_sys::Function>()
            .ok()?;
        let root: FileSystemDirectoryHandle = JsFuture::from(js_sys::Promise::from(
            get_directory.call0(&navigator.storage()).ok()?,
        ))
        .await
        .ok()?
        .unchecked_into();
        let options = FileSystemGetDirectoryOptions::new();
        options.set_create(true);
        let folder = JsFuture::from(root.get_directory_handle_with_options(NAME, &options))
            .await
            .ok()?
            .unchecked_into();
        Some(Opfs {
            folder,
            handles: Handles::default(),
            client,
            _alive: locks::acquire(&client_lock(client)).await.ok()?,
        })
    }

    async fn handle(
        &self,
        name: &str,
        create: bool,
    ) -> Result<FileSystemSyncAccessHandle, JsValue> {
        if let Some(open) = self.handles.borrow().get(name) {
            return Ok(open.0.clone());
        }
        let options = FileSystemGetFileOptions::new();
        options.set_create(create);
        let file: FileSystemFileHandle =
            JsFuture::from(self.folder.get_file_handle_with_options(name, &options))
                .await?
                .unchecked_into();
        // In a task of its own, so that the handle is closed again even if the caller is stopped
        // while it opens.
        let (sender, opened) = futures::channel::oneshot::channel();
        wasm_bindgen_futures::spawn_local(
            async move { _ = sender.send(open_when_free(&file).await) },
        );
        let open = opened.await.map_err(|_| JsValue::NULL)??;
        Ok(self
            .handles
            .borrow_mut()
            .entry(name.to_owned())
            .or_insert(open)
            .0
            .clone())
    }
}

async fn open_when_free(file: &FileSystemFileHandle) -> Result<Open, JsValue> {
    let mut attempts = 0;
    loop {
        match JsFuture::from(file.create_sync_access_handle()).await {
            Err(error) if is_locked(&error) && attempts < OPEN_ATTEMPTS => attempts += 1,
            opened => return opened.map(|handle| Open(handle.unchecked_into())),
        }
        crate::sleep(50).await;
    }
}

impl Store for Opfs {
    type Guard = Guard;

    async fn lock(&self) -> Result<Guard, StoreError> {
        let held = locks::acquire(NAME).await.map_err(failure)?;
        Ok(Guard {
            handles: self.handles.clone(),
            _held: held,
        })
    }

    async fn read(&self, name: &str, offset: u64, length: usize) -> Result<Vec<u8>, StoreError> {
        let handle = match self.handle(name, false).await {
            Err(error) if is(&error, "NotFoundError") => return Ok(Vec::new()),
            handle => handle.map_err(failure)?,
        };
        let mut bytes = vec![0; length];
        let count = handle
            .read_with_u8_array_and_options(&mut bytes, &at(offset))
            .map_err(failure)?;
        bytes.truncate(count as usize);
        Ok(bytes)
    }

    async fn write(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        self.overwrite(name, offset, bytes).await?;
        let handle = self.handle(name, true).await.map_err(failure)?;
        let end = (offset + bytes.len() as u64) as f64;
        if handle.get_size().map_err(failure)? > end {
            handle.truncate_with_f64(end).map_err(failure)
        } else {
            Ok(())
        }
    }

    async fn overwrite(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        let handle = self.handle(name, true).await.map_err(failure)?;
        let written = handle.write_with_u8_array_and_options(bytes, &at(offset));
        // A short count is how some browsers say that the disk is full.
        if written.map_err(failure)? == bytes.len() as f64 {
            Ok(())
        } else {
            Err(StoreError::Full)
        }
    }

    async fn pad(&self, name: &str, length: u64) -> Result<(), StoreError> {
        let handle = self.handle(name, true).await.map_err(failure)?;
        if handle.get_size().map_err(failure)? < length as f64 {
            handle.truncate_with_f64(length as f64).map_err(failure)?;
        }
        Ok(())
    }

    async fn flush(&self, name: &str) -> Result<(), StoreError> {
        self.handle(name, true)
            .await
            .and_then(|handle| handle.flush())
            .map_err(failure)
    }

    async fn remove(&self, name: &str) -> Result<(), StoreError> {
        self.handles.borrow_mut().remove(name);
        match JsFuture::from(self.folder.remove_entry(name)).await {
            Err(error) if !is(&error, "NotFoundError") => Err(failure(error)),
            _ => Ok(()),
        }
    }

    async fn list(&self) -> Result<Vec<String>, StoreError> {
        let keys = self.folder.keys();
        let mut names = Vec::new();
        loop {
            let next: js_sys::IteratorNext = JsFuture::from(keys.next().map_err(failure)?)
                .await
                .map_err(failure)?
                .unchecked_into();
            match next.value().as_string() {
                Some(name) => names.push(name),
                None => return Ok(names),
            }
        }
    }

    fn client(&self) -> u64 {
        self.client
    }

    async fn is_alive(&self, client: u64) -> bool {
        locks::is_held(&client_lock(client)).await
    }
}

/// The real store, or memory where there is none.
pub enum BrowserStore {
    Opfs(Opfs),
    Memory(ledger::MemoryStore),
}

macro_rules! either {
    ($store:expr, $inner:ident => $call:expr) => {
        match $store {
            BrowserStore::Opfs($inner) => $call,
            BrowserStore::Memory($inner) => $call,
        }
    };
}

impl Store for BrowserStore {
    type Guard = Box<dyn std::any::Any>;

    async fn lock(&self) -> Result<Self::Guard, StoreError> {
        either!(self, store => Ok(Box::new(store.lock().await?)))
    }

    async fn read(&self, name: &str, offset: u64, length: usize) -> Result<Vec<u8>, StoreError> {
        either!(self, store => store.read(name, offset, length).await)
    }

    async fn write(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        either!(self, store => store.write(name, offset, bytes).await)
    }

    async fn overwrite(&self, name: &str, offset: u64, bytes: &[u8]) -> Result<(), StoreError> {
        either!(self, store => store.overwrite(name, offset, bytes).await)
    }

    async fn pad(&self, name: &str, length: u64) -> Result<(), StoreError> {
        either!(self, store => store.pad(name, length).await)
    }

    async fn flush(&self, name: &str) -> Result<(), StoreError> {
        either!(self, store => store.flush(name).await)
    }

    async fn remove(&self, name: &str) -> Result<(), StoreError> {
        either!(self, store => store.remove(name).await)
    }

    async fn list(&self) -> Result<Vec<String>, StoreError> {
        either!(self, store => store.list().await)
    }

    fn client(&self) -> u64 {
        either!(self, store => store.client())
    }

    async fn is_alive(&self, client: u64) -> bool {
        either!(self, store => store.is_alive(client).await)
    }
}
