//! A text file's bytes, decoded a block at a time, so that the file is never in memory whole.

use crate::{ReadError, Source, Stream};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding};
use std::io::{self, Read, SeekFrom};

const BLOCK_BYTES: usize = 1 << 19;

pub struct Bytes<'a, 'b> {
    pub source: &'a mut dyn Source,
    pub stream: Option<&'a mut (dyn Stream + 'b)>,
    /// Told how many bytes have been read.
    pub reached: &'a dyn Fn(u64),
}

impl Bytes<'_, '_> {
    async fn read(&mut self, start: u64, length: usize, block: &mut Vec<u8>) -> io::Result<()> {
        (self.reached)(start);
        if let Some(stream) = &mut self.stream {
            block.resize(length, 0);
            return stream.fill(start, block).await;
        }
        block.clear();
        self.source.seek(SeekFrom::Start(start))?;
        (&mut self.source)
            .take(length as u64)
            .read_to_end(block)
            .map(drop)
    }
}

pub struct Blocks<'a, 'b> {
    pub file: Bytes<'a, 'b>,
    /// Where the next block starts.
    next: u64,
    pub decoder: Decoder,
    pub bytes: Vec<u8>,
    pub text: String,
    pub last: bool,
}

impl<'a, 'b> Blocks<'a, 'b> {
    /// A byte order mark overrides `encoding`.
    pub fn new(file: Bytes<'a, 'b>, encoding: &'static Encoding) -> Self {
        Blocks {
            file,
            next: 0,
            decoder: encoding.new_decoder(),
            bytes: Vec::new(),
            text: String::new(),
            last: false,
        }
    }

    /// Drops the text before `keep_from` and decodes more.
    pub async fn refill(&mut self, keep_from: usize, line: u32) -> Result<(), ReadError> {
        self.text.drain(..keep_from);
        // Doubling keeps a very long record from being split again and again.
        for _ in 0..=self.text.len() / BLOCK_BYTES {
            self.file
                .read(self.next, BLOCK_BYTES, &mut self.bytes)
                .await?;
            self.next += BLOCK_BYTES as u64;
            self.last = self.bytes.len() < BLOCK_BYTES;
            self.text.reserve(
                self.decoder
                    .max_utf8_buffer_length_without_replacement(self.bytes.len())
                    .unwrap_or(0),
            );
            let kept = self.text.len();
            let (result, _) = self.decoder.decode_to_string_without_replacement(
                &self.bytes,
                &mut self.text,
                self.last,
            );
            if kept == 0
                && line == 0
                && self
                    .text
                    .bytes()
                    .take(4096)
                    .filter(|byte| *byte == 0)
                    .count()
                    > 1
            {
                return Err(ReadError::Binary);
            }
            if result != DecoderResult::InputEmpty {
                let line = line + 1 + self.text.matches('\n').count() as u32;
                return Err(ReadError::Encoding {
                    encoding: self.decoder.encoding().name(),
                    line,
                });
            }
            if self.last {
                break;
            }
        }
        Ok(())
    }

    /// After a block that was not UTF-8. That block and the next hold the evidence.
    pub async fn guess_encoding(&mut self) -> io::Result<&'static Encoding> {
        let failed_at = self.next - BLOCK_BYTES as u64;
        let mut sample = Vec::new();
        self.file
            .read(failed_at, 2 * BLOCK_BYTES, &mut sample)
            .await?;
        let from = if failed_at == 0 {
            0
        } else {
            sample.iter().position(|byte| *byte < b'0').unwrap_or(0)
        };
        let is_last = sample.len() < 2 * BLOCK_BYTES;
        Ok(likeliest_encoding(&mut sample[from..], is_last))
    }
}

/// For bytes that are not UTF-8.
pub fn likeliest_encoding(sample: &mut [u8], is_last: bool) -> &'static Encoding {
    blank_signs(sample);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, is_last);
    detector.guess(None, Utf8Detection::Deny)
}

/// A sign beside figures says nothing about the language, and the detector would take `£12` for
/// Polish `Ł12`.
fn blank_signs(sample: &mut [u8]) {
    const NO_BREAK_SPACE: u8 = 0xa0;
    let mut runs = sample
        .chunk_by_mut(|a, b| a.is_ascii() == b.is_ascii())
        .peekable();
    let mut before = b' ';
    while let Some(run) = runs.next() {
        let after = runs.peek().map_or(b' ', |next| next[0]);
        let is_sign = !run[0].is_ascii()
            && (run.len() == 1 || (run.len() == 2 && run.contains(&NO_BREAK_SPACE)));
        // No letter, and no second byte of a CJK character, comes before `@`.
        if is_sign && (after.is_ascii_digit() || before.max(after) < b'@') {
            run.fill(b' ');
        }
        before = run[run.len() - 1];
    }
}
