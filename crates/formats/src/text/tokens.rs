//! Splits text into fields.
//!
//! The `csv` crate cannot do this job: it does not say which fields were quoted, it skips empty
//! lines, and a lone quotation mark swallows the rest of the file. Here such a mark is an ordinary
//! character.

use origin::limits::COLUMNS;
use wide::u8x16;

#[derive(Clone, Copy)]
pub struct Syntax {
    pub separator: u8,
    pub quote: Option<u8>,
    /// How many fields a line usually has, which decides between two ways to take a stray
    /// quotation mark.
    pub width: usize,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub start: usize,
    end: usize,
    pub quoted: bool,
    escaped: bool,
}

#[derive(Default)]
pub struct Record {
    pub fields: Vec<Field>,
    /// Where the line end starts, and where the next record does.
    pub end: usize,
    pub next: usize,
    /// Has quotation marks where a writer would not put them.
    pub irregular: bool,
    pub stray_quote: bool,
    pub has_quoted: bool,
}

impl Field {
    /// The field's text, if it has no doubled quotation marks.
    #[inline(always)]
    pub fn raw<'a>(&self, text: &'a str) -> &'a str {
        text.get(self.start..self.end).unwrap_or_default()
    }

    /// The field's text. Doubled quotation marks are undone in `scratch`.
    #[inline(always)]
    pub fn text<'a>(&self, text: &'a str, syntax: Syntax, scratch: &'a mut Vec<u8>) -> &'a str {
        match syntax.quote.filter(|_| self.escaped) {
            Some(quote) => Self::undoubled(self.raw(text), quote, scratch),
            None => self.raw(text),
        }
    }

    /// Copies sixteen bytes at a time, since in wasm a copy of unknown length is a call out to the
    /// browser.
    fn undoubled<'a>(raw: &str, quote: u8, scratch: &'a mut Vec<u8>) -> &'a str {
        let mut rest = raw.as_bytes();
        scratch.clear();
        while let Some(first) = rest.first() {
            let mut length = 1;
            let before = scratch.len();
            if let Some(block) = rest.first_chunk() {
                let marks = u8x16::from_array(*block)
                    .simd_eq(u8x16::splat(quote))
                    .to_bitmask();
                length = (marks | 1 << 15).trailing_zeros() as usize + 1;
                scratch.extend_from_slice(block);
                scratch.truncate(before + length);
            } else {
                scratch.push(*first);
            }
            let is_doubled = rest[length - 1] == quote && rest.get(length) == Some(&quote);
            rest = &rest[length + usize::from(is_doubled)..];
        }
        simdutf8::basic::from_utf8(scratch).unwrap_or_default()
    }
}

/// What a quoted field may hold besides doubled quotation marks.
#[derive(Clone, Copy, PartialEq)]
enum Strays {
    None,
    /// Inch marks: the first mark before a separator ends the field.
    Any,
    /// Quoted speech, which may itself end before a separator.
    Paired,
}

enum Closing {
    /// The closing mark, and the separator or line end after it.
    At {
        mark: usize,
        after: usize,
        escaped: bool,
        stray: bool,
    },
    Never,
    NeedMore,
}

impl Syntax {
    /// Reads the record at `start`. Returns false if more text is needed to finish it.
    #[inline]
    pub fn record(self, bytes: &[u8], start: usize, last: bool, record: &mut Record) -> bool {
        let complete = self.split(bytes, start, last, Strays::None, record);
        if complete && record.stray_quote && record.fields.len() != self.width {
            let fits = |strays| {
                let mut lenient = Record::default();
                (self.split(bytes, start, last, strays, &mut lenient)
                    && lenient.fields.len() == self.width)
                    .then_some(lenient)
            };
            if let Some(lenient) = fits(Strays::Any).or_else(|| fits(Strays::Paired)) {
                *record = lenient;
            }
        }
        complete
    }

    #[inline]
    fn split(
        self,
        bytes: &[u8],
        start: usize,
        last: bool,
        strays: Strays,
        record: &mut Record,
    ) -> bool {
        record.fields.clear();
        record.irregular = false;
        record.stray_quote = false;
        record.has_quoted = false;
        let mut at = start;
        loop {
            let mut end = self.next_mark(bytes, at);
            let mut field = Field {
                start: at,
                end,
                quoted: false,
                escaped: false,
            };
            // The caller refuses a line that is too wide, so the rest of it is not needed.
            let has_room = record.fields.len() < COLUMNS.max as usize;
            if bytes.get(end) == Some(&self.separator) && has_room {
                record.fields.push(field);
                at = end + 1;
                continue;
            }
            if self.quote.is_some() && bytes.get(end).copied() == self.quote {
                let opens = bytes[at..end].iter().all(|byte| *byte == b' ');
                match if opens {
                    self.closing(bytes, end + 1, last, strays)
                } else {
                    Closing::Never
                } {
                    Closing::At {
                        mark,
                        after,
                        escaped,
                        stray,
                    } => {
                        record.irregular |= end > at || after > mark + 1 || stray;
                        record.stray_quote |= stray;
                        record.has_quoted = true;
                        field = Field {
                            start: end + 1,
                            end: mark,
                            quoted: true,
                            escaped,
                        };
                        end = after;
                    }
                    Closing::Never => {
                        record.irregular = true;
                        record.stray_quote |= opens;
                        end = Syntax {
                            quote: None,
                            ..self
                        }
                        .next_mark(bytes, end);
                        field.end = end;
                    }
                    Closing::NeedMore => return false,
                }
            }
            record.fields.push(field);
            record.end = end;
            record.next = match bytes[end..] {
                [byte, ..] if byte == self.separator && has_room => {
                    at = end + 1;
                    continue;
                }
                [] | [b'\r'] if !last => return false,
                [] => end,
                [b'\r', b'\n', ..] => end + 2,
                _ => end + 1,
            };
            return true;
        }
    }

    /// The next separator, quotation mark or line end, looking at sixteen bytes at a time.
    #[inline(always)]
    fn next_mark(self, bytes: &[u8], mut at: usize) -> usize {
        let marks = [self.separator, self.quote.unwrap_or(b'\n'), b'\n', b'\r'];
        while let Some(block) = bytes[at..]
            .first_chunk()
            .map(|block| u8x16::from_array(*block))
        {
            let is = |index: usize| block.simd_eq(u8x16::splat(marks[index]));
            let found = (is(0) | is(1) | is(2) | is(3)).to_bitmask();
            if found != 0 {
                return at + found.trailing_zeros() as usize;
            }
            at += 16;
        }
        at + bytes[at..]
            .iter()
            .take_while(|byte| !marks.contains(byte))
            .count()
    }

    fn closing(self, bytes: &[u8], start: usize, last: bool, strays: Strays) -> Closing {
        let quote = self.quote.unwrap_or_default();
        let mut at = start;
        let mut escaped = false;
        let mut count = 0;
        let lenient = strays != Strays::None;
        loop {
            let found = if lenient {
                memchr::memchr3(quote, b'\n', b'\r', &bytes[at..])
            } else {
                memchr::memchr(quote, &bytes[at..])
            };
            let Some(mark) = found.map(|offset| at + offset) else {
                return if last {
                    Closing::Never
                } else {
                    Closing::NeedMore
                };
            };
            if bytes[mark] != quote {
                return Closing::Never;
            }
            if bytes.get(mark + 1) == Some(&quote) {
                at = mark + 2;
                escaped = true;
                continue;
            }
            let after = mark
                + 1
                + bytes[mark + 1..]
                    .iter()
                    .take_while(|byte| **byte == b' ' && self.separator != b' ')
                    .count();
            match bytes.get(after) {
                None if !last => return Closing::NeedMore,
                Some(byte) if ![self.separator, b'\n', b'\r'].contains(byte) && !lenient => {
                    return Closing::Never;
                }
                Some(byte)
                    if ![self.separator, b'\n', b'\r'].contains(byte)
                        || (strays == Strays::Paired && count % 2 == 1) =>
                {
                    at = mark + 1;
                    count += 1;
                }
                _ => {
                    return Closing::At {
                        mark,
                        after,
                        escaped,
                        stray: count > 0,
                    };
                }
            }
        }
    }
}
