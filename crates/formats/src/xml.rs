//! A bounded stream of XML elements and text, with namespace prefixes dropped.

use crate::ReadError;
use origin::limits::{CELL_BYTES, TooLarge};
use quick_xml::events::{BytesEnd, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read, Take};

/// Room for the longest cell, with every character escaped.
const MAX_EVENT_BYTES: u64 = CELL_BYTES.max * 10;
const MAX_DEPTH: usize = 256;

pub struct Xml<R> {
    reader: Reader<Take<BufReader<R>>>,
    buffer: Vec<u8>,
    depth: usize,
    /// The element that has just opened is an empty one, so its end comes next.
    empty: bool,
    empty_name: String,
    /// The parser has just finished a tag, and has not looked at what follows.
    after_tag: bool,
}

pub enum Node<'a> {
    Open(Element<'a>),
    Close(BytesEnd<'a>),
    Text(Cow<'a, str>),
    Other,
}

pub struct Element<'a>(pub BytesStart<'a>);

impl Element<'_> {
    #[inline]
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// Each attribute's name without its prefix, and its value still escaped.
    #[inline]
    pub fn attributes(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let mut attributes = self.0.attributes();
        attributes.with_checks(false);
        attributes
            .map_while(Result::ok)
            .map(|attribute| (attribute.key.local_name().into_inner(), attribute.value))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes();
        let found = attributes
            .with_checks(false)
            .map_while(Result::ok)
            .find(|item| item.key.local_name().into_inner() == name)?;
        found
            .normalized_value(XmlVersion::Implicit1_0)
            .ok()
            .map(Cow::into_owned)
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| is_true(&value))
    }
}

pub fn is_true(value: &str) -> bool {
    matches!(value, "1" | "true")
}

impl<R: Read> Xml<R> {
    pub fn new(source: R) -> Self {
        let reader = Reader::from_reader(BufReader::with_capacity(1 << 17, source).take(0));
        Xml {
            reader,
            buffer: Vec::new(),
            depth: 0,
            empty: false,
            empty_name: String::new(),
            after_tag: false,
        }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.reader.buffer_position() as usize
    }

    /// `None` at the end of the document.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Node<'_>>, ReadError> {
        if std::mem::take(&mut self.empty) {
            self.depth -= 1;
            return Ok(Some(Node::Close(BytesEnd::new(&*self.empty_name))));
        }
        self.buffer.clear();
        self.reader.get_mut().set_limit(MAX_EVENT_BYTES);
        let event = self.reader.read_event_into(&mut self.buffer);
        if self.reader.get_ref().limit() == 0 {
            return Err(TooLarge {
                limit: CELL_BYTES,
                actual: MAX_EVENT_BYTES,
            }
            .into());
        }
        self.after_tag = matches!(event, Ok(Event::Start(_) | Event::Empty(_) | Event::End(_)));
        Ok(Some(match event.map_err(ReadError::garbled)? {
            Event::Start(_) if self.depth == MAX_DEPTH => {
                return Err(ReadError::damaged("its XML is nested too deeply"));
            }
            Event::Start(start) => {
                self.depth += 1;
                Node::Open(Element(start))
            }
            Event::Empty(start) => {
                self.depth += 1;
                self.empty = true;
                start.name().into_inner().clone_into(&mut self.empty_name);
                Node::Open(Element(start))
            }
            Event::End(end) => {
                self.depth = self.depth.saturating_sub(1);
                Node::Close(end)
            }
            Event::Text(text) => Node::Text(text.xml10_content()),
            Event::CData(text) => Node::Text(text.xml10_content()),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &*name);
                Node::Text(
                    quick_xml::escape::unescape(&reference)
                        .map_err(ReadError::garbled)?
                        .into_owned()
                        .into(),
                )
            }
            Event::DocType(_) => return Err(ReadError::Doctype),
            Event::Eof if self.depth > 0 => return Err(ReadError::cut_short()),
            Event::Eof => return Ok(None),
            _ => Node::Other,
        }))
    }

    /// Lets `take` read whole elements from the text that is at hand. It returns how many bytes
    /// they were.
    #[inline]
    pub fn take_plain(
        &mut self,
        mut take: impl FnMut(&[u8]) -> Result<Option<usize>, ReadError>,
    ) -> Result<(), ReadError> {
        if self.empty || !self.after_tag {
            return Ok(());
        }
        let source = self.reader.get_mut().get_mut();
        let bytes = source.fill_buf()?;
        let mut taken = 0;
        while let Some(length) = take(&bytes[taken..])? {
            taken += length;
        }
        source.consume(taken);
        Ok(())
    }

    /// Calls `visit` with every element.
    pub fn elements(mut self, mut visit: impl FnMut(&Element)) -> Result<(), ReadError> {
        while let Some(node) = self.next()? {
            if let Node::Open(element) = node {
                visit(&element);
            }
        }
        Ok(())
    }

    /// Appends the text inside the element that has just opened, and closes it.
    #[inline]
    pub fn text(&mut self, out: &mut String) -> Result<(), ReadError> {
        let depth = self.depth;
        while self.depth >= depth {
            match self.next()? {
                Some(Node::Text(text)) => out.push_str(&text),
                Some(_) => {}
                None => break,
            }
            CELL_BYTES.check(out.len())?;
        }
        Ok(())
    }

    /// Passes over the element that has just opened.
    pub fn skip(&mut self) -> Result<(), ReadError> {
        let depth = self.depth;
        while self.depth >= depth && self.next()?.is_some() {}
        Ok(())
    }
}
