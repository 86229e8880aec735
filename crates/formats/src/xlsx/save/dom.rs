//! A small part of the package as a tree, which keeps prefixes, order and escapes as they were
//! written.

use crate::ReadError;
use crate::xml::{Node, Xml};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

pub const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const MAX_DEPTH: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    prolog: String,
    pub root: Element,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// With its prefix.
    pub tag: String,
    /// Values are still escaped.
    attributes: Vec<(String, String)>,
    children: Vec<Child>,
}

#[derive(Clone, Debug, PartialEq)]
enum Child {
    Element(Element),
    Raw(String),
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn unescaped(raw: &str) -> String {
    escape::unescape(raw).map_or(raw.to_owned(), |text| text.into_owned())
}

impl Document {
    pub fn parse(text: &str) -> Result<Document, ReadError> {
        let text = text.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(text);
        let mut open = Vec::<Element>::new();
        let mut prolog = String::new();
        loop {
            let start = reader.buffer_position() as usize;
            let closed = match reader.read_event().map_err(ReadError::garbled)? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(ReadError::damaged("its XML is nested too deeply"));
                }
                Event::Start(start) => {
                    open.push(Element::from(&start));
                    continue;
                }
                Event::Empty(start) => Element::from(&start),
                Event::End(_) => open.pop().unwrap_or_default(),
                Event::DocType(_) => return Err(ReadError::Doctype),
                Event::Eof => return Err(ReadError::cut_short()),
                _ => {
                    let raw = &text[start..reader.buffer_position() as usize];
                    match open.last_mut() {
                        Some(parent) => parent.push_raw(raw),
                        None => prolog.push_str(raw),
                    }
                    continue;
                }
            };
            match open.last_mut() {
                Some(parent) => parent.push(closed),
                None => {
                    return Ok(Document {
                        prolog,
                        root: closed,
                    });
                }
            }
        }
    }

    /// The root element alone, read without what it holds.
    pub fn root_of(part: impl std::io::Read) -> Result<Document, ReadError> {
        let mut xml = Xml::new(part);
        let prolog = DECLARATION.to_owned();
        loop {
            match xml.next()? {
                Some(Node::Open(root)) => {
                    return Ok(Document {
                        prolog,
                        root: Element::from(&root.0),
                    });
                }
                Some(_) => {}
                None => return Err(ReadError::cut_short()),
            }
        }
    }

    pub fn to_xml(&self) -> String {
        let mut out = self.prolog.clone();
        self.root.write(&mut out);
        out
    }
}

impl From<&BytesStart<'_>> for Element {
    fn from(start: &BytesStart) -> Self {
        let attributes = start
            .attributes()
            .with_checks(false)
            .map_while(Result::ok)
            .map(|item| {
                (
                    item.key.into_inner().to_owned(),
                    item.value.replace('"', "&quot;"),
                )
            })
            .collect();
        Element {
            tag: start.name().into_inner().to_owned(),
            attributes,
            children: Vec::new(),
        }
    }
}

impl Element {
    pub fn name(&self) -> &str {
        local(&self.tag)
    }

    /// Such as `x:`, or nothing.
    pub fn prefix(&self) -> &str {
        &self.tag[..self.tag.len() - self.name().len()]
    }

    /// A new element in this one's namespace.
    pub fn make(&self, name: &str, attributes: &[(&str, &str)]) -> Element {
        let mut element = Element {
            tag: format!("{}{name}", self.prefix()),
            ..Element::default()
        };
        for (name, value) in attributes.iter() {
            element.set(name, value);
        }
        element
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.attributes
            .iter()
            .find(|(own, _)| own == name || (local(own) == name && !own.starts_with("xmlns")))
            .map(|(_, value)| unescaped(value))
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();
        if self.get(name).as_ref() == Some(&value) {
            return;
        }
        let value = escape::escape(value).replace('\n', "&#10;");
        match self
            .attributes
            .iter_mut()
            .find(|(own, _)| own == name || local(own) == name)
        {
            Some(attribute) => attribute.1 = value,
            None => self.attributes.push((name.to_owned(), value)),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.attributes.retain(|(own, _)| local(own) != name);
    }

    pub fn text(&self) -> String {
        unescaped(
            &self
                .children
                .iter()
                .filter_map(|child| {
                    if let Child::Raw(raw) = child {
                        Some(&**raw)
                    } else {
                        None
                    }
                })
                .collect::<String>(),
        )
    }

    pub fn set_text(&mut self, text: &str) {
        if self.text() != text {
            self.children = vec![Child::Raw(escape::partial_escape(text).into_owned())];
        }
    }

    pub fn push(&mut self, element: Element) {
        self.children.push(Child::Element(element));
    }

    pub fn push_raw(&mut self, raw: &str) {
        self.children.push(Child::Raw(raw.to_owned()));
    }

    /// Inserts before the first child with one of these names, or last.
    pub fn insert_before(&mut self, names: &[&str], element: Element) {
        let place = self
            .children
            .iter()
            .position(|child| matches!(child, Child::Element(own) if names.contains(&own.name())));
        self.children.insert(
            place.unwrap_or(self.children.len()),
            Child::Element(element),
        );
    }

    pub fn replace_children(&mut self, elements: Vec<Element>) {
        if !self.elements().eq(&elements) {
            self.children = elements.into_iter().map(Child::Element).collect();
            self.recount();
        }
    }

    pub fn recount(&mut self) {
        if self.get("count").is_some() {
            self.set("count", self.elements().count());
        }
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(|child| {
            if let Child::Element(element) = child {
                Some(element)
            } else {
                None
            }
        })
    }

    pub fn elements_mut(&mut self) -> impl Iterator<Item = &mut Element> {
        self.children.iter_mut().filter_map(|child| {
            if let Child::Element(element) = child {
                Some(element)
            } else {
                None
            }
        })
    }

    pub fn child(&mut self, name: &str) -> Option<&mut Element> {
        self.elements_mut().find(|element| element.name() == name)
    }

    /// Every element below this one with the name.
    pub fn all(&self, name: &str) -> Vec<&Element> {
        self.elements()
            .flat_map(|element| {
                (element.name() == name)
                    .then_some(element)
                    .into_iter()
                    .chain(element.all(name))
            })
            .collect()
    }

    /// Visits the elements below this one. An element that loses all its children goes too, if
    /// `needs_children` names it.
    pub fn walk<E>(
        &mut self,
        needs_children: &[&str],
        visit: &mut impl FnMut(&mut Element) -> Result<Visit, E>,
    ) -> Result<(), E> {
        let mut kept = Vec::new();
        let before = self.children.len();
        for mut child in std::mem::take(&mut self.children) {
            if let Child::Element(element) = &mut child {
                let had_children = element.elements().next().is_some();
                match visit(element)? {
                    Visit::Drop => continue,
                    Visit::Enter => element.walk(needs_children, visit)?,
                    Visit::Done => {}
                }
                if had_children
                    && needs_children.contains(&element.name())
                    && element.elements().next().is_none()
                {
                    continue;
                }
            }
            kept.push(child);
        }
        self.children = kept;
        if self.children.len() != before {
            self.recount();
        }
        Ok(())
    }

    /// The opening tag, without its last bracket.
    pub fn write_open(&self, out: &mut String) {
        out.extend(["<", &self.tag]);
        for (name, value) in self.attributes.iter() {
            out.extend([" ", name, "=\"", value, "\""]);
        }
    }

    pub fn write(&self, out: &mut String) {
        self.write_open(out);
        if self.children.is_empty() {
            return out.push_str("/>");
        }
        out.push('>');
        for child in &self.children {
            match child {
                Child::Element(element) => element.write(out),
                Child::Raw(raw) => out.push_str(raw),
            }
        }
        out.extend(["</", &self.tag, ">"]);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visit {
    Enter,
    Done,
    Drop,
}
