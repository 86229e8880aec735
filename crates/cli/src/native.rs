//! The engine's traits on an ordinary computer. The command makes no requests, so there is no HTTP
//! here.

use engine::calculator::Calculator;
use engine::download::Download;
use engine::jobs::{JobError, ReadJob, WriteJob};
use engine::{Host, NetworkError, Outgoing};
use formats::Source;
use ledger::{Digest, MemoryStore, Permit};
use scripts::{Job, Output, ScriptError};
use std::hash::BuildHasher;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};
use table::Table;
use workbook::{RecalcError, Recalculated};

const STACK_BYTES: usize = 16 << 20;
const STALL: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub enum File {
    Path(PathBuf),
    Bytes(Arc<Vec<u8>>),
}

struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub struct Native {
    today: String,
    calculator: Calculator,
}

impl Native {
    pub fn new(today: String) -> Native {
        Native {
            today,
            calculator: Calculator::default(),
        }
    }
}

/// Sends `None` to say that the script is still going.
struct Watch(Instant, mpsc::SyncSender<Option<Output>>);

impl sandbox::Watch for Watch {
    fn elapsed(&self) -> f64 {
        self.0.elapsed().as_secs_f64() * 1000.0
    }

    fn progress(&self, _: f32) {
        let _ = self.1.try_send(None);
    }
}

impl steps::Scripts for Native {
    /// On a thread, which is abandoned if a native call outruns the deadline.
    async fn run(&self, job: Job, tables: Vec<Table>) -> Output {
        let (sender, receiver) = mpsc::sync_channel(1);
        let watch = Watch(Instant::now(), sender.clone());
        let _ = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || {
                sender
                    .send(Some(sandbox::run(&job, &tables, Box::new(watch))))
                    .ok()
            });
        std::iter::from_fn(|| receiver.recv_timeout(STALL).ok())
            .flatten()
            .next()
            .unwrap_or(ScriptError::Lost.into())
    }
}

impl Host for Native {
    type Store = MemoryStore;
    type File = File;
    type Spool = Vec<u8>;

    fn open(&self, file: &File) -> io::Result<impl Read + Seek + use<>> {
        Ok(match file {
            File::Path(path) => Box::new(std::fs::File::open(path)?) as Box<dyn Source>,
            File::Bytes(bytes) => Box::new(Cursor::new(Shared(bytes.clone()))),
        })
    }

    fn spool(&self) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }

    fn seal(&self, spool: Vec<u8>) -> io::Result<File> {
        Ok(File::Bytes(Arc::new(spool)))
    }

    async fn hash(&self, file: &File) -> Result<Digest, JobError> {
        self.open(file)
            .and_then(Digest::of_reader)
            .map_err(JobError::from)
    }

    async fn read(&self, file: &File, job: ReadJob) -> Result<formats::Book, JobError> {
        job.run(self.open(file)?, None, &|_| {}).await
    }

    async fn write(
        &self,
        job: WriteJob,
        tables: Vec<Table>,
        original: Option<&File>,
    ) -> Result<(File, Vec<String>), JobError> {
        let original = original.map(|file| self.open(file)).transpose()?;
        job.run(tables, original, &|_| {})
            .map(|written| (File::Bytes(Arc::new(written.bytes)), written.notes))
    }

    /// On a thread, which is abandoned if it outruns the deadline.
    async fn recalculate(
        &self,
        job: workbook::Job,
        tables: Vec<Table>,
    ) -> Result<Recalculated, RecalcError> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let work = move || {
            let evaluator = recalc::Formualizer::default();
            sender
                .send(workbook::recalculate(&job, &tables, &evaluator))
                .ok()
        };
        let _ = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(work);
        let deadline = Duration::from_secs(workbook::MAX_SECONDS.into());
        receiver
            .recv_timeout(deadline)
            .unwrap_or(Err(RecalcError::Lost))
    }

    fn calculator(&self) -> &Calculator {
        &self.calculator
    }

    /// The download's name is its path. It appears whole or not at all.
    fn deliver(&self, permit: &Permit<Download<File>>) -> io::Result<()> {
        let path = Path::new(&permit.effect().name);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            std::fs::metadata(path)
                .map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| {
                    old.permissions()
                }),
        );
        let mut partial = builder.tempfile_in(
            path.parent()
                .filter(|folder| *folder != Path::new(""))
                .unwrap_or(Path::new(".")),
        )?;
        match &permit.effect().file {
            File::Bytes(bytes) => partial.write_all(bytes)?,
            file => _ = io::copy(&mut self.open(file)?, &mut partial)?,
        }
        partial.as_file().sync_all()?;
        partial.persist(path).map(drop).map_err(|error| error.error)
    }

    async fn send(
        &self,
        _: &Permit<Outgoing>,
        _: &planner::Key,
        _: impl FnMut(u16, &[u8]) -> bool,
    ) -> Result<u16, NetworkError> {
        Err(NetworkError)
    }

    fn emit(&self, _: protocol::Event) {}

    fn now(&self) -> u64 {
        SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis() as u64
    }

    fn today(&self) -> String {
        self.today.clone()
    }

    fn random(&self) -> u64 {
        // JavaScript reads JSON numbers exactly only up to 53 bits.
        std::hash::RandomState::new().hash_one(()) >> 11
    }

    async fn pause(&self, milliseconds: u32) {
        std::thread::sleep(Duration::from_millis(milliseconds.into()));
    }
}
