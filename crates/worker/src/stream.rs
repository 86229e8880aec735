//! A blob read from start to end, through one buffer, while the browser fetches what comes next.

use crate::blob::failure;
use js_sys::Uint8Array;
use std::io;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamReadResult};

const BUFFER_BYTES: u32 = 1 << 20;

pub struct BlobStream {
    blob: Blob,
    reader: ReadableStreamByobReader,
    position: u64,
    buffer: Option<js_sys::ArrayBuffer>,
}

impl BlobStream {
    /// `None` in a browser that has no byte streams.
    pub fn new(blob: &Blob) -> Option<Self> {
        let reader = ReadableStreamByobReader::new(&blob.stream()).ok()?;
        Some(BlobStream {
            blob: blob.clone(),
            reader,
            position: 0,
            buffer: None,
        })
    }

    /// Fills `block` with the bytes from `start`, and shortens it if they end.
    pub async fn fill(&mut self, start: u64, block: &mut Vec<u8>) -> io::Result<()> {
        if start != self.position {
            let rest = self.blob.slice_with_f64(start as f64).map_err(failure)?;
            self.reader = ReadableStreamByobReader::new(&rest.stream()).map_err(failure)?;
            self.position = start;
        }
        block.truncate((self.blob.size() as u64).saturating_sub(start) as usize);
        let mut rest = &mut block[..];
        while !rest.is_empty() {
            let bytes = self.next(BUFFER_BYTES.min(rest.len() as u32)).await?;
            bytes.copy_to(
                rest.split_off_mut(..bytes.length() as usize)
                    .ok_or(io::ErrorKind::InvalidData)?,
            );
        }
        Ok(())
    }

    async fn next(&mut self, most: u32) -> io::Result<Uint8Array> {
        let buffer = self
            .buffer
            .take()
            .unwrap_or_else(|| js_sys::ArrayBuffer::new(BUFFER_BYTES));
        let room = Uint8Array::new_with_byte_offset_and_length(&buffer, 0, most);
        let result = JsFuture::from(self.reader.read_with_array_buffer_view(&room))
            .await
            .map_err(failure)?;
        let bytes = result
            .unchecked_into::<ReadableStreamReadResult>()
            .get_value()
            .dyn_into::<Uint8Array>();
        // The file ended before its size said.
        let bytes = bytes
            .ok()
            .filter(|bytes| bytes.length() > 0)
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        self.buffer = Some(bytes.buffer());
        self.position += u64::from(bytes.length());
        Ok(bytes)
    }
}
