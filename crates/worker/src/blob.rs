//! Blobs as files.

use js_sys::{Array, Uint8Array};
use std::io::{self, Read, Seek, SeekFrom, Write};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync};

/// Each read is a round trip to the browser, so it fetches a block. The first is small, for those
/// who only peek.
const FIRST_BLOCK_BYTES: u64 = 1 << 20;
const BLOCK_BYTES: u64 = 16 << 20;
const PIECE_BYTES: usize = 4 << 20;

pub(crate) fn failure(error: JsValue) -> io::Error {
    io::Error::other(crate::describe(&error).trim_end_matches('.').to_owned())
}

/// Lets go of a buffer's memory, which some browsers then free at once.
fn release(buffer: &js_sys::ArrayBuffer) {
    let _ = buffer.transfer_with_length(0);
}

pub struct BlobReader {
    blob: Blob,
    position: u64,
    /// Where the block starts, and its bytes, which stay outside wasm's memory.
    block: (u64, Uint8Array),
}

impl BlobReader {
    pub fn new(blob: Blob) -> Self {
        BlobReader {
            blob,
            position: 0,
            block: (0, Uint8Array::new_with_length(0)),
        }
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        release(&self.block.1.buffer());
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.blob.size() as u64 {
            return Ok(0);
        }
        if !(self.block.0..self.block.0 + u64::from(self.block.1.length())).contains(&self.position)
        {
            let start = self.position / BLOCK_BYTES * BLOCK_BYTES;
            let end = start
                + if self.position == 0 && self.block.1.length() == 0 {
                    FIRST_BLOCK_BYTES
                } else {
                    BLOCK_BYTES
                };
            let slice = self
                .blob
                .slice_with_f64_and_f64(start as f64, end as f64)
                .map_err(failure)?;
            release(&self.block.1.buffer());
            self.block = (
                start,
                Uint8Array::new(
                    &FileReaderSync::new()
                        .and_then(|reader| reader.read_as_array_buffer(&slice))
                        .map_err(failure)?
                        .into(),
                ),
            );
        }
        let from = (self.position - self.block.0) as u32;
        let count = buffer
            .len()
            .min(self.block.1.length().saturating_sub(from) as usize);
        self.block
            .1
            .subarray(from, from + count as u32)
            .copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let target = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => (self.blob.size() as u64).checked_add_signed(offset),
        };
        self.position = target.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Hands its bytes to the browser as it goes, which can keep them on disk.
#[derive(Default)]
pub struct BlobWriter {
    pieces: Array,
    buffer: Vec<u8>,
}

impl BlobWriter {
    pub fn finish(mut self) -> io::Result<Blob> {
        self.spill()?;
        Blob::new_with_blob_sequence(&self.pieces).map_err(failure)
    }

    fn spill(&mut self) -> io::Result<()> {
        let bytes = Uint8Array::from(&self.buffer[..]);
        self.pieces.push(
            &Blob::new_with_u8_array_sequence(&Array::of1(&bytes))
                .map_err(failure)?
                .into(),
        );
        release(&bytes.buffer());
        self.buffer.clear();
        Ok(())
    }
}

/// Fails on a page that is not served securely.
pub async fn sha256(blob: &Blob) -> Result<[u8; 32], JsValue> {
    let bytes = JsFuture::from(blob.array_buffer()).await?;
    let digest = crate::scope()
        .crypto()?
        .subtle()
        .digest_with_str_and_buffer_source("SHA-256", bytes.unchecked_ref())?;
    Uint8Array::new(&JsFuture::from(digest).await?)
        .to_vec()
        .try_into()
        .map_err(|_| JsValue::NULL)
}

pub fn blob_of(bytes: &[u8]) -> io::Result<Blob> {
    let mut writer = BlobWriter::default();
    for piece in bytes.chunks(PIECE_BYTES) {
        writer.write_all(piece)?;
        // A gigabyte takes long enough to look like a stall.
        crate::helper::report(1.0);
    }
    writer.finish()
}

impl Write for BlobWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = bytes.get(..PIECE_BYTES).unwrap_or(bytes);
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= PIECE_BYTES {
            self.spill()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
