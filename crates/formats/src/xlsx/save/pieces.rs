//! Reads and writes a large part a piece at a time.

use super::{SaveError, obstacle};
use crate::ReadError;
use std::io::{self, BufWriter, Cursor, Read, Write};
use table::text::grouped;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const PIECE_BYTES: usize = 1 << 17;
const MAX_HELD_BYTES: u64 = 800_000_000;

/// For the XML that cannot be streamed.
pub fn check_held(bytes: u64) -> Result<(), SaveError> {
    if bytes <= MAX_HELD_BYTES {
        return Ok(());
    }
    let [bytes, most] = [bytes, MAX_HELD_BYTES].map(grouped);
    obstacle(format!(
        "at least {bytes} bytes of it would have to be in memory at once, and the limit is {most}"
    ))
}

/// Gives `take` pieces that end with a `>`. It returns how many bytes it used, and the rest come
/// again with more.
pub fn each_piece(
    mut source: impl Read,
    mut take: impl FnMut(&str) -> Result<usize, SaveError>,
) -> Result<(), SaveError> {
    let mut buffer = Vec::new();
    // Doubling keeps the time linear while `take` waits for the end of something long.
    while source
        .by_ref()
        .take(PIECE_BYTES.max(buffer.len()) as u64)
        .read_to_end(&mut buffer)
        .map_err(ReadError::from)?
        > 0
    {
        let end = memchr::memrchr(b'>', &buffer).map_or(0, |last| last + 1);
        let used = take(simdutf8::basic::from_utf8(&buffer[..end]).map_err(ReadError::garbled)?)?;
        buffer.drain(..used);
        check_held(buffer.len() as u64)?;
    }
    if buffer.contains(&b'<') {
        Err(ReadError::cut_short().into())
    } else {
        Ok(())
    }
}

/// An archive of one part, from which the workbook copies it still deflated.
pub type Packed = ZipArchive<Cursor<Vec<u8>>>;

/// Deflates what `write` writes, as it comes.
pub fn pack(
    write: impl FnOnce(&mut dyn Write) -> Result<(), SaveError>,
) -> Result<Packed, SaveError> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(2));
    zip.start_file("part", options).map_err(io::Error::from)?;
    let mut out = BufWriter::with_capacity(PIECE_BYTES, zip);
    write(&mut out)?;
    let zip = out.into_inner().map_err(io::IntoInnerError::into_error)?;
    Ok(zip.finish_into_readable().map_err(io::Error::from)?)
}
