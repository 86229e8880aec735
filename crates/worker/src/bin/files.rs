//! Reads, writes or hashes one file.

use engine::jobs::JobError;
use futures::future::LocalBoxFuture;
use std::io::{self, Read};
use web_sys::Blob;
use worker::blob::{BlobReader, blob_of};
use worker::helper::{EngineLink, FileJob, FileOutcome, report, serve};
use worker::parcel::Delivery;
use worker::stream::BlobStream;

const HASH_BLOCK_BYTES: u64 = 1 << 20;

/// A text file comes in from the browser as its cells go out to the engine.
struct Relay<'a>(BlobStream, &'a mut EngineLink);

impl formats::Stream for Relay<'_> {
    fn fill<'a>(
        &'a mut self,
        start: u64,
        block: &'a mut Vec<u8>,
    ) -> LocalBoxFuture<'a, io::Result<()>> {
        Box::pin(async move {
            self.1.catch_up().await;
            self.0.fill(start, block).await
        })
    }

    fn forward(&mut self, columns: &[table::CellsBuilder]) {
        self.1.channel.send_ahead(columns);
    }
}

async fn hash(file: &Blob) -> io::Result<ledger::Digest> {
    let mut stream = BlobStream::new(file);
    let mut reader = BlobReader::new(file.clone());
    let mut hasher = ledger::Hasher::default();
    let mut block = Vec::new();
    let length = file.size() as u64;
    for start in (0..length).step_by(HASH_BLOCK_BYTES as usize) {
        block.resize(HASH_BLOCK_BYTES.min(length - start) as usize, 0);
        match &mut stream {
            Some(stream) => stream.fill(start, &mut block).await,
            None => reader.read_exact(&mut block),
        }?;
        hasher.update(&block);
        report(start as f32 / length as f32);
    }
    Ok(hasher.finish())
}

async fn work(
    Delivery { body, tables, file }: Delivery<FileJob>,
    link: &mut EngineLink,
) -> Result<Delivery<FileOutcome>, JobError> {
    let failed = |error: io::Error| JobError::from(engine::EngineError::from(error).to_string());
    match (body, file) {
        (FileJob::Read(job), Some(file)) => {
            worker::make_room_for(&file);
            let mut relay = BlobStream::new(&file).map(|stream| Relay(stream, link));
            let book = job
                .run(
                    BlobReader::new(file),
                    relay.as_mut().map(|relay| relay as _),
                    &report,
                )
                .await?;
            let tables = book.found.iter().map(|found| found.table.clone()).collect();
            Ok(Delivery {
                body: FileOutcome::Read(book),
                tables,
                file: None,
            })
        }
        (FileJob::Hash, Some(file)) => Ok(Delivery {
            body: FileOutcome::Hashed(hash(&file).await.map_err(failed)?),
            tables,
            file: None,
        }),
        (FileJob::Write(job), original) => {
            let written = job.run(tables, original.map(BlobReader::new), &report)?;
            Ok(Delivery {
                body: FileOutcome::Written(written.notes),
                tables: Vec::new(),
                file: Some(blob_of(&written.bytes).map_err(failed)?),
            })
        }
        (_, None) => Err(failed(io::ErrorKind::NotFound.into())),
    }
}

fn main() {
    serve(async |job, link| {
        work(job, link).await.unwrap_or_else(|cause| Delivery {
            body: FileOutcome::Failed(cause),
            tables: Vec::new(),
            file: None,
        })
    });
}
