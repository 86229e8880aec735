use super::*;
use crate::{Hasher, LedgerError, Object, Reader, Snapshot, Store};
use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use table::parcel::Part;
use zip::write::{SimpleFileOptions, StreamWriter};

/// A history file ends at the first line past this size.
const HISTORY_FILE_BYTES: u64 = 8 << 20;

const BUFFER_BYTES: usize = 1 << 18;

/// Streams a ZIP, and holds no file of it whole.
pub struct Exporter<W: Write> {
    zip: zip::ZipWriter<StreamWriter<W>>,
    files: Vec<Listed>,
    open: Option<OpenFile>,
    seen: HashSet<Digest>,
}

struct OpenFile {
    path: String,
    bytes: u64,
    hasher: Hasher,
}

/// Adds to the file that was last started.
impl<W: Write> Write for Exporter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let open = self.open.as_mut().ok_or(io::ErrorKind::NotFound)?;
        let piece = bytes.get(..BUFFER_BYTES).unwrap_or(bytes);
        self.zip.write_all(piece)?;
        open.hasher.update(piece);
        open.bytes += piece.len() as u64;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<W: Write> Exporter<W> {
    pub fn new(sink: W) -> Self {
        Exporter {
            zip: zip::ZipWriter::new_stream(sink),
            files: Vec::new(),
            open: None,
            seen: HashSet::new(),
        }
    }

    /// If the path is taken, apart from case, a number is put in it.
    pub fn start_file(&mut self, path: &str) -> Result<(), PortableError> {
        self.close_file();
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
        self.open = Some(OpenFile {
            path,
            bytes: 0,
            hasher: Hasher::default(),
        });
        Ok(())
    }

    fn close_file(&mut self) {
        if let Some(OpenFile {
            path,
            bytes,
            hasher,
        }) = self.open.take()
        {
            let sha256 = hasher.finish();
            self.files.push(Listed {
                path,
                bytes,
                sha256,
            });
        }
    }

    pub fn file(&mut self, path: &str, bytes: &[u8]) -> Result<(), PortableError> {
        self.start_file(path)?;
        self.write_all(bytes)?;
        self.close_file();
        Ok(())
    }

    fn object(&mut self, object: &Object) -> Result<(), PortableError> {
        let has_room =
            |open: &OpenFile| open.path.starts_with(OBJECTS) && open.bytes < HISTORY_FILE_BYTES;
        if !self.open.as_ref().is_some_and(has_room) {
            self.close_file();
            let earlier = self
                .files
                .iter()
                .filter(|file| file.path.starts_with(OBJECTS));
            self.start_file(&format!("{OBJECTS}{:04}.jsonl", earlier.count() + 1))?;
        }
        let line = match object {
            Object::Text(text) => Line::Text(Cow::Borrowed(text)),
            Object::Part(part) => Line::Part(part.to_text()),
        };
        let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, self);
        serde_json::to_writer(&mut buffered, &line).map_err(io::Error::other)?;
        buffered.write_all(b"\n")?;
        Ok(buffered.flush()?)
    }

    fn part(&mut self, digest: Digest, bytes: Vec<u8>) -> Result<(), PortableError> {
        let part = Part::from_bytes(&bytes).map_err(|_| LedgerError::Damaged(digest))?;
        drop(bytes);
        self.object(&Object::Part(part))
    }

    /// Adds a history of one commit, which holds just what this write does. Returns that commit.
    pub async fn lone_commit<S: Store>(
        &mut self,
        reader: &mut Reader<'_, S>,
        write: &crate::Write,
        at: u64,
        pause: impl AsyncFn(f32),
    ) -> Result<Digest, PortableError> {
        for (index, part) in write.carried.iter().enumerate() {
            if self.seen.insert(part.digest) {
                self.part(part.digest, part.make(reader.bytes(part.source).await?)?)?;
                pause(index as f32 / write.carried.len() as f32).await;
            }
        }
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
    let found: HashSet<Digest> = history.iter().map(|(digest, _)| *digest).collect();
    for (index, (digest, commit)) in history.iter().enumerate() {
        if let Some(lost) = commit.earlier().find(|earlier| !found.contains(earlier)) {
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
                    exporter.part(part, reader.bytes(part).await?)?;
                    pause(index as f32 / history.len() as f32).await;
                }
            }
            exporter.object(&Object::Text(text.into()))?;
        }
    }
    Ok(())
}
