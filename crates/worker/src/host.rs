use crate::blob::{BlobReader, BlobWriter};
use crate::helper::{FileJob, FileOutcome};
use crate::opfs::BrowserStore;
use crate::parcel::Delivery;
use crate::pool::{Lost, Pool};
use engine::calculator::Calculator;
use engine::download::Download;
use engine::jobs::{JobError, ReadJob, WriteJob};
use engine::{Host, NetworkError, Outgoing};
use futures::StreamExt;
use js_sys::{Array, Date};
use ledger::{Digest, Permit};
use protocol::Event;
use std::cell::Cell;
use std::io::{self, Read, Seek};
use std::rc::Rc;
use table::Table;
use wasm_bindgen::JsValue;
use web_sys::Blob;
use workbook::{RecalcError, Recalculated};

/// The browser hashes much faster than wasm can, but only what is in memory whole.
const MAX_HASHED_WHOLE_BYTES: f64 = 16e6;
const STALL_SECONDS: u32 = 8;
const YIELD_MILLISECONDS: f64 = 30.0;
/// Ending a worker and starting a spare wait until what the user asked for is on screen.
const RESTOCK_MILLISECONDS: u32 = 150;

#[derive(Default)]
pub struct Browser {
    files: Rc<Pool>,
    scripts: Rc<Pool>,
    formulas: Rc<Pool>,
    calculator: Calculator,
    yielded_at: Cell<f64>,
}

pub fn random() -> u64 {
    (js_sys::Math::random() * (1u64 << 53) as f64) as u64
}

impl Browser {
    pub fn equip(&self, name: &str, script: String, module: JsValue) {
        let pool = match name {
            "script" => &self.scripts,
            "recalc" => &self.formulas,
            _ => &self.files,
        };
        pool.equip(script, module);
    }

    async fn delegate<Job: serde::Serialize, Outcome: serde::de::DeserializeOwned>(
        &self,
        pool: &Rc<Pool>,
        job: Delivery<Job>,
    ) -> Result<Delivery<Outcome>, Lost> {
        // The formula engine says nothing until it is done.
        let patience = match Rc::ptr_eq(pool, &self.formulas) {
            true => workbook::MAX_SECONDS,
            false => STALL_SECONDS,
        };
        let outcome = pool
            .run(job, patience, |done| self.emit(Event::Progress(done)))
            .await;
        let pool = pool.clone();
        wasm_bindgen_futures::spawn_local(async move {
            crate::sleep(RESTOCK_MILLISECONDS).await;
            pool.restock();
        });
        outcome
    }

    async fn file_job(
        &self,
        body: FileJob,
        tables: Vec<Table>,
        file: Option<&Blob>,
    ) -> Result<Delivery<FileOutcome>, JobError> {
        match self
            .delegate(
                &self.files,
                Delivery {
                    body,
                    tables,
                    file: file.cloned(),
                },
            )
            .await
        {
            Ok(Delivery {
                body: FileOutcome::Failed(cause),
                ..
            }) => Err(cause),
            Ok(outcome) => Ok(outcome),
            Err(Lost::Stalled) => Err("Work on the file made no progress for eight seconds, and \
                                       was ended. It may be damaged: save it again, and retry."
                .to_owned()
                .into()),
            Err(Lost::Crashed) => Err("The file is damaged, or needs more memory than this \
                                       browser gives. Save it again, or split it."
                .to_owned()
                .into()),
        }
    }
}

const MIXED_UP: &str = "A helper gave the wrong kind of answer. Reload the page.";

impl steps::Scripts for Browser {
    async fn run(&self, job: scripts::Job, tables: Vec<Table>) -> scripts::Output {
        match self
            .delegate(
                &self.scripts,
                Delivery {
                    body: job,
                    tables,
                    file: None,
                },
            )
            .await
        {
            Ok(Delivery {
                body, mut tables, ..
            }) => scripts::Output {
                table: tables.pop().unwrap_or_default(),
                ..body
            },
            Err(_) => scripts::ScriptError::Lost.into(),
        }
    }
}

impl Host for Browser {
    type Store = BrowserStore;
    type File = Blob;
    type Spool = BlobWriter;

    fn open(&self, file: &Blob) -> io::Result<impl Read + Seek + use<>> {
        Ok(BlobReader::new(file.clone()))
    }

    fn spool(&self) -> io::Result<BlobWriter> {
        Ok(BlobWriter::default())
    }

    fn seal(&self, spool: BlobWriter) -> io::Result<Blob> {
        spool.finish()
    }

    async fn hash(&self, file: &Blob) -> Result<Digest, JobError> {
        if file.size() <= MAX_HASHED_WHOLE_BYTES
            && let Ok(digest) = crate::blob::sha256(file).await
        {
            return Ok(Digest(digest));
        }
        let FileOutcome::Hashed(digest) = self
            .file_job(FileJob::Hash, Vec::new(), Some(file))
            .await?
            .body
        else {
            return Err(MIXED_UP.to_owned().into());
        };
        Ok(digest)
    }

    async fn read(&self, file: &Blob, job: ReadJob) -> Result<formats::Book, JobError> {
        crate::make_room_for(file);
        let Delivery {
            body: FileOutcome::Read(mut book),
            tables,
            ..
        } = self
            .file_job(FileJob::Read(job.into()), Vec::new(), Some(file))
            .await?
        else {
            return Err(MIXED_UP.to_owned().into());
        };
        for (found, table) in book.found.iter_mut().zip(tables) {
            found.table = table;
        }
        Ok(book)
    }

    async fn write(
        &self,
        job: WriteJob,
        tables: Vec<Table>,
        original: Option<&Blob>,
    ) -> Result<(Blob, Vec<String>), JobError> {
        let Delivery {
            body: FileOutcome::Written(notes),
            file: Some(file),
            ..
        } = self.file_job(FileJob::Write(job), tables, original).await?
        else {
            return Err(MIXED_UP.to_owned().into());
        };
        Ok((file, notes))
    }

    async fn recalculate(
        &self,
        job: workbook::Job,
        tables: Vec<Table>,
    ) -> Result<Recalculated, RecalcError> {
        if self.formulas.ask_for_kit() {
            self.emit(Event::NeedsCalculator);
        }
        let job = Delivery {
            body: job,
            tables,
            file: None,
        };
        let done: Delivery<Result<Recalculated, RecalcError>> = self
            .delegate(&self.formulas, job)
            .await
            .or(Err(RecalcError::Lost))?;
        Ok(Recalculated {
            patches: done.tables,
            ..done.body?
        })
    }

    fn calculator(&self) -> &Calculator {
        &self.calculator
    }

    fn deliver(&self, permit: &Permit<Download<Blob>>) -> io::Result<()> {
        let Download { name, file, .. } = permit.effect();
        let message = Array::of2(&crate::json(&Event::Download { name: name.clone() }), file);
        crate::scope()
            .post_message(&message)
            .map_err(|error| io::Error::other(crate::describe(&error)))
    }

    async fn send(
        &self,
        permit: &Permit<Outgoing>,
        key: &planner::Key,
        mut receive: impl FnMut(u16, &[u8]) -> bool,
    ) -> Result<u16, NetworkError> {
        let wanted = &permit.effect().request;
        let client = reqwest::Client::new();
        let request = wanted.body.clone().map_or_else(
            || client.get(&wanted.url),
            |body| client.post(&wanted.url).body(body),
        );
        let request = wanted
            .headers
            .iter()
            .fold(request, |request, (name, value)| {
                request.header(*name, *value)
            });
        let request = key
            .authorization()
            .into_iter()
            .fold(request, |request, value| {
                request.header("authorization", value)
            });
        let response = request.send().await.map_err(|_| NetworkError)?;
        let status = response.status().as_u16();
        let mut pieces = std::pin::pin!(response.bytes_stream());
        while let Some(piece) = pieces.next().await {
            if !receive(status, &piece.map_err(|_| NetworkError)?) {
                break;
            }
        }
        Ok(status)
    }

    fn emit(&self, event: Event) {
        let _ = crate::scope().post_message(&Array::of1(&crate::json(&event)));
    }

    fn now(&self) -> u64 {
        Date::now() as u64
    }

    fn today(&self) -> String {
        let now = Date::new_0();
        format!(
            "{:04}-{:02}-{:02}",
            now.get_full_year(),
            now.get_month() + 1,
            now.get_date()
        )
    }

    fn random(&self) -> u64 {
        random()
    }

    async fn pause(&self, milliseconds: u32) {
        let since = Date::now() - self.yielded_at.get();
        if milliseconds > 0 || since > YIELD_MILLISECONDS {
            crate::sleep(milliseconds).await;
            self.yielded_at.set(Date::now());
        }
    }
}
