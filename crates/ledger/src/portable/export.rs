use super::*;
use crate::{Hasher, LedgerError, Object, Reader, Snapshot, Store};
use std::collections::HashSet;
use std::io::{self, Write};
use table::parcel::Part;
use zip::write::{SimpleFileOptions, StreamWriter};

/// A history file ends at the first line past this size.
const HISTORY_FILE_BYTES: usize = 8 << 20;

/// Streams a ZIP, holding one file of it at a time.
pub struct Exporter<W: Write> {
    zip: zip::ZipWriter<StreamWriter<W>>,
    files: Vec<Listed>,
    lines: Vec<u8>,
    seen: HashSet<Digest>,
}

impl<W: Write> Exporter<W> {
    pub fn new(sink: W) -> Self {
        Exporter {
            zip: zip::ZipWriter::new_stream(sink),
            files: Vec::new(),
            lines: Vec::new(),
            seen: HashSet::new(),
        }
    }

    /// Adds a file. If the path is taken, apart from case, a number is put in it.
    pub fn file(&mut self, path: &str, bytes: &[u8]) -> Result<(), PortableError> {
        let (stem, ending) = path.rsplit_once('.').unwrap_or((path, "txt"));
        let taken = |stem: &str| {
            self.files
                .iter()
                .any(|file| file.path.to_lowercase() == format!("{stem}.{ending}").to_lowercase())
        };
        let path = format!("{}.{ending}", table::text::unused_name(stem, taken));
        let options = SimpleFileOptions::DEFAULT
            .compression_method(zip::CompressionMethod::Deflated)
            .compression_level(Some(1))
            .large_file(true);
        self.zip
            .start_file(&path, options)
            .map_err(io::Error::other)?;
        let mut hasher = Hasher::default();
        for piece in bytes.chunks(1 << 18) {
            self.zip.write_all(piece)?;
            hasher.update(piece);
        }
        self.files.push(Listed {
            path,
            bytes: bytes.len() as u64,
            sha256: hasher.finish(),
        });
        Ok(())
    }

    fn object(&mut self, object: &Object) -> Result<(), PortableError> {
        let line = match object {
            Object::Text(text) => Line::Text(Cow::Borrowed(text)),
            Object::Part(part) => Line::Part(part.to_text()),
        };
        serde_json::to_writer(&mut self.lines, &line).map_err(io::Error::other)?;
        self.lines.push(b'\n');
        if self.lines.len() >= HISTORY_FILE_BYTES {
            self.close_history_file()
        } else {
            Ok(())
        }
    }

    fn close_history_file(&mut self) -> Result<(), PortableError> {
        let number = self
            .files
            .iter()
            .filter(|file| file.path.starts_with(OBJECTS))
            .count()
            + 1;
        let lines = std::mem::take(&mut self.lines);
        self.file(&format!("{OBJECTS}{number:04}.jsonl"), &lines)
    }

    /// Adds a history of one commit, which holds just what this write does. Returns that commit.
    pub fn lone_commit(&mut self, write: &crate::Write, at: u64) -> Result<Digest, PortableError> {
        let commit = write
            .commit(&crate::Status::default(), Digest::default(), at)
            .to_object();
        for object in write.objects.iter().chain([&commit]) {
            if self.seen.insert(object.digest()) {
                self.object(object)?;
            }
        }
        Ok(commit.digest())
    }

    pub fn finish(
        mut self,
        commit: Digest,
        (ledger, last_entry): (Vec<u8>, Digest),
        exported_at: u64,
    ) -> Result<W, PortableError> {
        self.close_history_file()?;
        self.file(LEDGER, &ledger)?;
        let manifest = Manifest {
            kind: KIND.into(),
            version: VERSION,
            exported_at,
            commit,
            last_entry,
            files: self.files.clone(),
        };
        self.file(
            MANIFEST,
            &serde_json::to_vec_pretty(&manifest).map_err(io::Error::other)?,
        )?;
        Ok(self.zip.finish().map_err(io::Error::other)?.into_inner())
    }
}

/// Adds every commit and all that it names. `pause` is told the share done, and lets the caller
/// stop.
pub async fn export_history<S: Store>(
    reader: &mut Reader<'_, S>,
    exporter: &mut Exporter<impl Write>,
    pause: impl AsyncFn(f32),
) -> Result<(), PortableError> {
    let history = reader.history(usize::MAX).await;
    for (index, (digest, commit)) in history.iter().enumerate() {
        if let Some(lost) = commit
            .earlier()
            .find(|earlier| history.iter().all(|(digest, _)| digest != earlier))
        {
            return Err(LedgerError::Damaged(lost).into());
        }
        for (digest, is_snapshot) in commit.objects().into_iter().chain([(*digest, false)]) {
            if !exporter.seen.insert(digest) {
                continue;
            }
            let text = reader.text(digest).await?;
            let snapshot = is_snapshot
                .then(|| Snapshot::from_bytes(text.as_bytes()))
                .transpose()?;
            for part in snapshot.into_iter().flat_map(|snapshot| snapshot.parts) {
                if exporter.seen.insert(part) {
                    exporter.object(&Object::Part(
                        Part::from_bytes(&reader.bytes(part).await?)
                            .map_err(|_| LedgerError::Damaged(part))?,
                    ))?;
                    pause(index as f32 / history.len() as f32).await;
                }
            }
            exporter.object(&Object::Text(text.into()))?;
        }
    }
    Ok(())
}
