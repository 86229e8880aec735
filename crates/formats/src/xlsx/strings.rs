//! A workbook's text.

use crate::ReadError;
use crate::xml::{Node, Xml};
use origin::limits;
use std::io::Read;

#[derive(Default)]
pub struct SharedStrings {
    text: String,
    ends: Vec<u32>,
}

impl SharedStrings {
    pub fn read(mut xml: Xml<impl Read>) -> Result<Self, ReadError> {
        let mut strings = SharedStrings::default();
        let mut item = String::new();
        let mut scratch = String::new();
        while let Some(node) = xml.next()? {
            if matches!(node, Node::Open(element) if element.name() == "si") {
                item.clear();
                read_rich_text(&mut xml, &mut item)?;
                strings.push(unescaped(&item, &mut scratch))?;
                xml.take_plain(|bytes| {
                    let Some((text, length)) = super::plain::shared_string(bytes) else {
                        return Ok(None);
                    };
                    strings
                        .push(unescaped(&text, &mut scratch))
                        .map(|()| Some(length))
                })?;
            }
        }
        Ok(strings)
    }

    #[inline(never)]
    fn push(&mut self, text: &str) -> Result<(), ReadError> {
        self.text.push_str(text);
        limits::TEXT_BYTES.check(self.text.len())?;
        limits::CELLS.check(self.ends.len())?;
        self.ends.push(self.text.len() as u32);
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)? as usize;
        self.text.get(
            if index == 0 {
                0
            } else {
                self.ends[index - 1] as usize
            }..end,
        )
    }
}

/// Reads an `si` or `is` element that has just opened: its runs of text, without pronunciation
/// guides.
#[inline(never)]
pub fn read_rich_text(xml: &mut Xml<impl Read>, out: &mut String) -> Result<(), ReadError> {
    while let Some(node) = xml.next()? {
        match node {
            Node::Open(element) if element.name() == "t" => xml.text(out)?,
            Node::Open(element) if element.name() != "r" => xml.skip()?,
            Node::Close(end) if end.local_name().into_inner() != "r" => break,
            _ => {}
        }
    }
    Ok(())
}

/// Decodes `_x000D_` and the like, which stand for UTF-16 units that XML cannot hold.
#[inline]
pub fn unescaped<'a>(text: &'a str, scratch: &'a mut String) -> &'a str {
    if memchr::memchr(b'_', text.as_bytes()).is_none() {
        return text;
    }
    *scratch = unescape(text);
    scratch
}

pub fn unescape(text: &str) -> String {
    let mut units = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("_x") {
        units.extend(before.encode_utf16());
        let digits = after.get(..4).filter(|digits| {
            digits.bytes().all(|byte| byte.is_ascii_hexdigit()) && after[4..].starts_with('_')
        });
        rest = match digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
            Some(unit) => {
                units.push(unit);
                &after[5..]
            }
            None => {
                units.extend("_x".encode_utf16());
                after
            }
        };
    }
    String::from_utf16_lossy(&units) + rest
}
