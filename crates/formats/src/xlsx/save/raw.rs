//! A sheet's rows and cells as spans of its text.

use super::SaveError;
use super::cells::CellWriter;
use super::dom::Element;
use super::pieces::each_piece;
use crate::xlsx::plain;
use crate::xlsx::strings::SharedStrings;
use origin::address::Corner;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};
use std::io::{BufRead, Read};

/// One `c` element, as spans of the sheet's text.
pub struct RawCell<'x> {
    pub column: u32,
    pub start: BytesStart<'x>,
    pub whole: &'x str,
    pub inner: &'x str,
    pub style: u32,
    is_shared_string: bool,
    /// It is known to have no formula.
    is_plain: bool,
}

/// The text between an element's tags, found by searching: inside a cell, nothing nests in itself.
pub fn inside<'x>(xml: &'x str, prefix: &str, name: &str) -> Option<(&'x str, &'x str)> {
    let is_tag = |at: &usize| {
        xml[at + 1..]
            .strip_prefix(prefix)
            .and_then(|rest| rest.strip_prefix(name))
            .is_some_and(|rest| rest.starts_with(['>', '/', ' ', '\n', '\r', '\t']))
    };
    let start = memchr::memchr_iter(b'<', xml.as_bytes()).find(is_tag)?;
    let (tag, rest) = xml[start..].split_at(xml[start..].find('>')? + 1);
    Some((
        tag,
        if tag.ends_with("/>") {
            ""
        } else {
            &rest[..rest.find("</")?]
        },
    ))
}

impl<'x> RawCell<'x> {
    pub fn shared_string(&self, prefix: &str) -> Option<usize> {
        self.is_shared_string
            .then(|| inside(self.inner, prefix, "v"))??
            .1
            .trim()
            .parse()
            .ok()
    }

    /// The `f` element, and the formula's text.
    pub fn formula(&self, prefix: &str) -> Option<(Element, String)> {
        let (tag, text) = (!self.is_plain).then(|| inside(self.inner, prefix, "f"))??;
        let (Event::Start(start) | Event::Empty(start)) =
            Reader::from_str(tag).read_event().ok()?
        else {
            return None;
        };
        Some((
            Element::from(&start),
            escape::unescape(text).ok()?.into_owned(),
        ))
    }

    pub fn value(&self, prefix: &str, strings: &SharedStrings) -> Option<String> {
        let written = || {
            inside(self.inner, prefix, "t")
                .or(inside(self.inner, prefix, "v"))
                .map(|(_, text)| text)
        };
        self.shared_string(prefix)
            .map_or_else(written, |index| strings.get(index))
            .filter(|text| !text.trim().is_empty())
            .map(str::to_owned)
    }

    /// Writes the opening tag at another place, less some attributes and its last bracket.
    pub fn open_at(
        &self,
        writer: &CellWriter,
        place: (u32, u32),
        without: &[&str],
        out: &mut String,
    ) {
        writer.open(place, out);
        for attribute in self
            .start
            .attributes()
            .with_checks(false)
            .map_while(Result::ok)
            .filter(|item| {
                item.key.into_inner() != "r" && !without.contains(&item.key.into_inner())
            })
        {
            out.extend([
                " ",
                attribute.key.into_inner(),
                "=\"",
                &attribute.value,
                "\"",
            ]);
        }
    }
}

/// Calls `visit` with each row of the text inside `sheetData`.
pub fn each_row(
    rows: impl Read,
    mut visit: impl FnMut(u32, &BytesStart, &[RawCell]) -> Result<(), SaveError>,
) -> Result<(), SaveError> {
    let mut next_row = 0;
    each_piece(rows, |piece| {
        let start = piece.find('<').unwrap_or(piece.len());
        Ok(start + whole_rows(&piece[start..], &mut next_row, &mut visit)?)
    })
}

/// Visits the rows up to one that is cut off, and returns where that starts.
fn whole_rows(
    xml: &str,
    next_row: &mut u32,
    visit: &mut impl FnMut(u32, &BytesStart, &[RawCell]) -> Result<(), SaveError>,
) -> Result<usize, SaveError> {
    let mut reader = Reader::from_str(xml);
    let mut cells = Vec::new();
    let mut whole = 0;
    loop {
        cells.clear();
        let start = match reader.read_event() {
            Ok(Event::Start(start)) if read_cells(&mut reader, xml, &mut cells).is_some() => start,
            Ok(Event::Empty(start)) => start,
            Ok(Event::Start(_) | Event::Eof) | Err(_) => return Ok(whole),
            Ok(_) => {
                whole = reader.buffer_position() as usize;
                continue;
            }
        };
        whole = reader.buffer_position() as usize;
        let row = start
            .try_get_attribute("r")
            .ok()
            .flatten()
            .and_then(|number| number.value.parse::<u32>().ok()?.checked_sub(1))
            .unwrap_or(*next_row);
        *next_row = row.saturating_add(1);
        visit(row, &start, &cells)?;
    }
}

/// `None` if the row does not end.
#[inline(never)]
fn read_cells<'x>(
    reader: &mut Reader<&'x [u8]>,
    xml: &'x str,
    cells: &mut Vec<RawCell<'x>>,
) -> Option<()> {
    // After text, the parser may already have looked at the next tag.
    let mut after_tag = true;
    loop {
        let from = reader.buffer_position() as usize;
        if std::mem::replace(&mut after_tag, true)
            && let Some(cell) = plain::cell(&xml.as_bytes()[from..])
            && let Some(column) = cell.place.column
        {
            let whole = &xml[from..from + cell.end];
            cells.push(RawCell {
                column,
                start: BytesStart::from_content(&whole[1..cell.tag_end], 1),
                whole,
                inner: if cell.value.is_some() {
                    &whole[cell.tag_end + 1..whole.len() - "</c>".len()]
                } else {
                    ""
                },
                style: cell.style,
                is_shared_string: cell.kind == b"s",
                is_plain: true,
            });
            reader.stream().consume(cell.end);
            continue;
        }
        let (start, inner) = match reader.read_event().ok()? {
            Event::Start(start) => {
                let span = reader.read_to_end(start.name()).ok()?;
                (start, &xml[span.start as usize..span.end as usize])
            }
            Event::Empty(start) => (start, ""),
            Event::End(_) => return Some(()),
            Event::Eof => return None,
            _ => {
                after_tag = false;
                continue;
            }
        };
        let mut column = cells.last().map_or(0, |cell| cell.column + 1);
        let mut style = 0;
        let mut is_shared_string = false;
        for attribute in start.attributes().with_checks(false).map_while(Result::ok) {
            match attribute.key.into_inner() {
                "r" => {
                    column = Corner::parse(&attribute.value)
                        .and_then(|corner| corner.column)
                        .unwrap_or(column)
                }
                "s" => style = attribute.value.parse().unwrap_or(0),
                "t" => is_shared_string = attribute.value == "s",
                _ => {}
            }
        }
        if start.local_name().into_inner() == "c" {
            cells.push(RawCell {
                column,
                start,
                whole: &xml[from..reader.buffer_position() as usize],
                inner,
                style,
                is_shared_string,
                is_plain: false,
            });
        }
    }
}
