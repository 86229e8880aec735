use crate::calculator::Calculator;
use crate::download::Download;
use crate::jobs::{JobError, ReadJob, WriteJob};
use formats::Book;
use ledger::{Digest, Effect, Facts, Kind, Permit, Store};
use planner::Key;
use protocol::Event;
use std::io::{self, Read, Seek, Write};
use table::Table;
use workbook::{RecalcError, Recalculated};

#[derive(Clone)]
pub struct Attached<F> {
    pub name: String,
    pub file: F,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct HttpRequest {
    pub url: String,
    pub headers: Vec<(&'static str, &'static str)>,
    /// With a body it is a POST.
    pub body: Option<String>,
}

/// Something that leaves the device. With no URL, the page carries it.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Outgoing {
    pub kind: Kind,
    pub recipient: String,
    pub request: HttpRequest,
}

impl Effect for Outgoing {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn facts(&self) -> Facts {
        let bytes = self.request.body.as_ref().map_or(0, String::len) as u64;
        let recipient = planner::secrets::mask(&self.recipient).0;
        Facts {
            content: Digest::of_json(self),
            bytes,
            recipient: Some(recipient),
            ..Facts::default()
        }
    }
}

/// No reply came, or it broke off.
#[derive(Debug)]
pub struct NetworkError;

/// What the engine needs from where it runs. Dropping a future stops its work.
pub trait Host: steps::Scripts + 'static {
    type Store: Store;
    type File: Clone;
    type Spool: Write;

    fn open(&self, file: &Self::File) -> io::Result<impl Read + Seek + use<Self>>;
    /// Somewhere to build a file that may not fit in memory.
    fn spool(&self) -> io::Result<Self::Spool>;
    fn seal(&self, spool: Self::Spool) -> io::Result<Self::File>;
    async fn hash(&self, file: &Self::File) -> Result<Digest, JobError>;
    async fn read(&self, file: &Self::File, job: ReadJob) -> Result<Book, JobError>;
    /// Returns the file, and what the user should know about it.
    async fn write(
        &self,
        job: WriteJob,
        tables: Vec<Table>,
        original: Option<&Self::File>,
    ) -> Result<(Self::File, Vec<String>), JobError>;

    /// Runs `workbook::recalculate` somewhere that can be stopped.
    async fn recalculate(
        &self,
        job: workbook::Job,
        tables: Vec<Table>,
    ) -> Result<Recalculated, RecalcError>;
    fn calculator(&self) -> &Calculator;

    fn deliver(&self, permit: &Permit<Download<Self::File>>) -> io::Result<()>;
    /// Calls `receive` with the status and each piece of the body, until it returns false.
    async fn send(
        &self,
        permit: &Permit<Outgoing>,
        key: &Key,
        receive: impl FnMut(u16, &[u8]) -> bool,
    ) -> Result<u16, NetworkError>;

    fn emit(&self, event: Event);
    /// Milliseconds since 1970.
    fn now(&self) -> u64;
    /// The user's own date, in ISO form.
    fn today(&self) -> String;
    fn random(&self) -> u64;
    /// Waits. With 0, it just lets other messages through if it has been a while.
    async fn pause(&self, milliseconds: u32);

    fn fixed(&self) -> steps::Fixed {
        steps::Fixed {
            today: self.today(),
            seed: self.random() as u32,
        }
    }
}
