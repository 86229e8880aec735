//! The engine as a tab would drive it, over a store that can be made to fail and a network that is
//! a script.

use super::TODAY;
pub use super::disk::{Disk, Fault};
use countersign::{File, Native};
use engine::download::Download;
use engine::jobs::{JobError, ReadJob, WriteJob};
use engine::{Attached, Engine, Host, NetworkError, Outgoing};
use futures::FutureExt;
use futures::executor::block_on;
use ledger::{Digest, Permit};
use protocol::*;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, Read, Seek};
use std::task::Poll;
use table::Table;

pub const KEY: &str = "sk-test-0123456789abcdefghij";

pub struct Bench {
    native: Native,
    pub screen: RefCell<Screen>,
    pub events: RefCell<Vec<Event>>,
    pub downloads: RefCell<Vec<(String, Vec<u8>)>>,
    /// Each a status and a body. With none left, the network is dead.
    pub replies: RefCell<VecDeque<(u16, String)>>,
    pub requests: RefCell<Vec<engine::HttpRequest>>,
    pub spoil_hashes: Cell<bool>,
    pub recalculations: Cell<usize>,
    pub loses_recalculations: Cell<bool>,
    pauses_before_stop: Cell<Option<usize>>,
}

impl steps::Scripts for Bench {
    async fn run(&self, job: scripts::Job, tables: Vec<Table>) -> scripts::Output {
        self.native.run(job, tables).await
    }
}

impl Host for Bench {
    type Store = Disk;
    type File = File;
    type Spool = Vec<u8>;

    async fn recalculate(
        &self,
        job: workbook::Job,
        tables: Vec<Table>,
    ) -> Result<workbook::Recalculated, workbook::RecalcError> {
        self.recalculations.set(self.recalculations.get() + 1);
        if self.loses_recalculations.get() {
            return Err(workbook::RecalcError::Lost);
        }
        self.native.recalculate(job, tables).await
    }

    fn calculator(&self) -> &engine::calculator::Calculator {
        self.native.calculator()
    }

    fn open(&self, file: &File) -> io::Result<impl Read + Seek + use<>> {
        self.native.open(file)
    }

    fn spool(&self) -> io::Result<Vec<u8>> {
        self.native.spool()
    }

    fn seal(&self, spool: Vec<u8>) -> io::Result<File> {
        self.native.seal(spool)
    }

    async fn hash(&self, file: &File) -> Result<Digest, JobError> {
        if self.spoil_hashes.get() {
            Ok(Digest::default())
        } else {
            self.native.hash(file).await
        }
    }

    async fn read(&self, file: &File, job: ReadJob) -> Result<formats::Book, JobError> {
        self.native.read(file, job).await
    }

    async fn write(
        &self,
        job: WriteJob,
        tables: Vec<Table>,
        original: Option<&File>,
    ) -> Result<(File, Vec<String>), JobError> {
        self.native.write(job, tables, original).await
    }

    fn deliver(&self, permit: &Permit<Download<File>>) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.open(&permit.effect().file)?.read_to_end(&mut bytes)?;
        self.downloads
            .borrow_mut()
            .push((permit.effect().name.clone(), bytes));
        Ok(())
    }

    async fn send(
        &self,
        permit: &Permit<Outgoing>,
        _: &planner::Key,
        mut receive: impl FnMut(u16, &[u8]) -> bool,
    ) -> Result<u16, NetworkError> {
        self.requests
            .borrow_mut()
            .push(permit.effect().request.clone());
        let (status, body) = self.replies.borrow_mut().pop_front().ok_or(NetworkError)?;
        body.as_bytes()
            .chunks(37)
            .all(|piece| receive(status, piece));
        Ok(status)
    }

    fn emit(&self, event: Event) {
        match event {
            Event::Screen(screen) => *self.screen.borrow_mut() = *screen,
            event => self.events.borrow_mut().push(event),
        }
    }

    fn now(&self) -> u64 {
        self.native.now()
    }

    fn today(&self) -> String {
        TODAY.into()
    }

    fn random(&self) -> u64 {
        // Seeded, and different in each tab.
        thread_local!(static DRAWS: Cell<u64> = const { Cell::new(0) });
        DRAWS
            .replace(DRAWS.get() + 1)
            .wrapping_add(1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    async fn pause(&self, _: u32) {
        let left = self.pauses_before_stop.get();
        self.pauses_before_stop
            .set(left.and_then(|left| left.checked_sub(1)));
        if left == Some(0) {
            let mut has_yielded = false;
            let yield_once = |context: &mut std::task::Context| {
                context.waker().wake_by_ref();
                if std::mem::replace(&mut has_yielded, true) {
                    Poll::Ready(())
                } else {
                    Poll::Pending
                }
            };
            std::future::poll_fn(yield_once).await;
        }
    }
}

pub struct Tab {
    engine: Engine<Bench>,
    pub disk: Disk,
}

impl Tab {
    pub fn open(disk: Disk) -> Tab {
        let host = Bench {
            native: Native::new(TODAY.into()),
            screen: RefCell::default(),
            events: RefCell::default(),
            downloads: RefCell::default(),
            replies: RefCell::default(),
            requests: RefCell::default(),
            spoil_hashes: Cell::default(),
            recalculations: Cell::default(),
            loses_recalculations: Cell::default(),
            pauses_before_stop: Cell::default(),
        };
        let tab = Tab {
            engine: Engine::new(host, disk.clone(), true),
            disk,
        };
        tab.send(Command::Start(None));
        tab
    }

    pub fn with(name: &str, text: impl AsRef<[u8]>) -> Tab {
        let tab = Tab::open(Disk::default());
        tab.import(name, text);
        tab
    }

    pub fn reopened(&self) -> Tab {
        Tab::open(self.disk.reopened())
    }

    pub fn host(&self) -> &Bench {
        self.engine.host()
    }

    pub fn screen(&self) -> Screen {
        self.host().screen.borrow().clone()
    }

    pub fn send(&self, command: Command) -> Screen {
        block_on(
            self.engine
                .handle(command, Vec::new(), planner::Key::new(KEY)),
        );
        self.screen()
    }

    /// Presses Stop during one of the command's pauses. `None` if the command had settled before
    /// that one.
    pub fn send_and_stop(&self, command: Command, pause: usize) -> Option<Screen> {
        let handled = self.screen().handled;
        self.host().pauses_before_stop.set(Some(pause));
        let mut work = std::pin::pin!(self.engine.handle(command, Vec::new(), Default::default()));
        if work.as_mut().now_or_never().is_some() || self.screen().handled > handled {
            return None;
        }
        self.send(Command::Stop);
        block_on(work);
        Some(self.screen())
    }

    pub fn attach(&self, name: &str, bytes: impl AsRef<[u8]>) -> Screen {
        let file = Attached {
            name: name.into(),
            file: File::Bytes(bytes.as_ref().to_vec().into()),
        };
        block_on(
            self.engine
                .handle(Command::Attach, vec![file], Default::default()),
        );
        self.screen()
    }

    #[track_caller]
    pub fn id(&self, name: &str) -> TableId {
        let tables = self.screen().workspace.tables;
        tables
            .iter()
            .find(|table| table.name == name)
            .unwrap_or_else(|| panic!("no {name} in {tables:?}"))
            .id
    }

    pub fn open_table(&self, name: &str) -> Screen {
        self.send(Command::Open(Place::Table(self.id(name))))
    }

    pub fn plan(&self, command: PlanCommand) -> Screen {
        self.send(Command::Plan(command))
    }

    #[track_caller]
    pub fn rename(&self, from: &str, to: &str) {
        self.history(HistoryCommand::RenameTable {
            table: self.id(from),
            to: to.into(),
        });
    }

    /// Approves an Undo or a Redo.
    #[track_caller]
    pub fn turn(&self, command: Command) {
        self.send(command);
        self.approve();
    }

    pub fn latest_event<T>(&self, pick: impl Fn(Event) -> Option<T>) -> Option<T> {
        self.host().events.take().into_iter().rev().find_map(pick)
    }

    /// Saves what the form would tick.
    #[track_caller]
    pub fn save_recipe(&self, name: &str) -> Vec<Replayable> {
        self.send(Command::History(HistoryCommand::ListReplayable));
        let listed = self.latest_event(|event| match event {
            Event::Replayable(changes) => Some(changes),
            _ => None,
        });
        let listed = listed.unwrap();
        let ticked = listed.iter().filter(|change| change.concerns_current);
        let commits = ticked.map(|change| change.commit.clone()).collect();
        self.history(HistoryCommand::SaveRecipe {
            name: name.into(),
            commits,
        });
        listed
    }

    pub fn run_recipe(&self, name: &str) -> Screen {
        self.send(Command::RunRecipe(format!("workflows/{name}.recipe.json")))
    }

    /// The open table, downloaded.
    #[track_caller]
    pub fn text(&self) -> String {
        String::from_utf8(self.download(Export::Table(Default::default()))).unwrap()
    }

    pub fn notice(&self) -> String {
        self.screen()
            .notice
            .map(|notice| notice.text)
            .unwrap_or_default()
    }

    /// Approves the download or write that is on screen.
    #[track_caller]
    pub fn try_approve(&self) -> Screen {
        let screen = self.screen();
        let Some(approval) = screen.approval().cloned() else {
            panic!(
                "nothing to approve: {:?} {:?}",
                screen.notice, screen.activity
            )
        };
        self.send(Command::Approve(approval.id))
    }

    #[track_caller]
    pub fn approve(&self) {
        assert!(
            !self.try_approve().notice.unwrap().is_error,
            "{}",
            self.notice()
        );
    }

    #[track_caller]
    pub fn import(&self, name: &str, bytes: impl AsRef<[u8]>) {
        self.attach(name, bytes);
        self.approve();
    }

    pub fn preview(&self, steps: Value) -> Screen {
        self.send(Command::Plan(PlanCommand::Add(
            steps.as_array().unwrap().clone(),
        )))
    }

    #[track_caller]
    pub fn edit(&self, steps: Value) {
        self.preview(steps);
        self.approve();
    }

    #[track_caller]
    pub fn history(&self, command: HistoryCommand) {
        self.send(Command::History(command));
        self.approve();
    }

    #[track_caller]
    pub fn download(&self, export: Export) -> Vec<u8> {
        self.send(Command::Export(export));
        self.approve();
        self.host().downloads.borrow_mut().pop().unwrap().1
    }

    /// Every table and file, as text.
    pub fn state(&self) -> Vec<(String, String)> {
        let workspace = self.send(Command::Refresh).workspace;
        let tables = workspace.tables.into_iter().map(|table| {
            assert_eq!(
                self.send(Command::Open(Place::Table(table.id))).notice,
                None
            );
            (table.name, self.grid())
        });
        tables
            .chain(
                workspace
                    .files
                    .into_iter()
                    .map(|file| (file.path, file.bytes.to_string())),
            )
            .collect()
    }

    /// Each proposal's kind and outcome, oldest first. The chain must be whole.
    pub fn ledger(&self) -> Vec<String> {
        let Some(Page::Ledger {
            rows, fault: None, ..
        }) = self.send(Command::Open(Place::Ledger)).page
        else {
            panic!("{:?}", self.screen().page)
        };
        rows.iter()
            .rev()
            .map(|row| format!("{} {}", row.kind, row.outcome))
            .collect()
    }
}
