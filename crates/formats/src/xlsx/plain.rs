//! Cells and strings spelt the way that nearly every program spells them.
//!
//! Taking these straight from the text is three times as quick as through XML events. Whatever is
//! not recognised here, such as a formula or a prefix, is left to the XML parser.

use origin::address::Corner;
use std::borrow::Cow;

pub struct PlainCell<'x> {
    pub place: Corner,
    pub style: u32,
    /// The `t` attribute.
    pub kind: &'x [u8],
    pub value: Option<Cow<'x, str>>,
    /// Where the opening tag's closing bracket is, and where the element ends.
    pub tag_end: usize,
    pub end: usize,
}

#[inline(always)]
fn after<'x, const N: usize>(bytes: &'x [u8], start: &[u8; N]) -> Option<&'x [u8]> {
    bytes
        .split_first_chunk()
        .filter(|(own, _)| *own == start)
        .map(|(_, rest)| rest)
}

#[inline(always)]
fn attribute(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (value, rest) = bytes.split_at(
        bytes
            .iter()
            .position(|byte| !byte.is_ascii_alphanumeric())?,
    );
    Some((value, after(rest, b"\"")?))
}

#[inline(always)]
fn text(bytes: &[u8]) -> Option<(Cow<'_, str>, &[u8])> {
    let (text, rest) = bytes.split_at(memchr::memchr3(b'<', b'&', b'\r', bytes)?);
    if rest.starts_with(b"&") {
        escaped_text(bytes)
    } else {
        Some((simdutf8::basic::from_utf8(text).ok()?.into(), rest))
    }
}

#[inline(never)]
fn escaped_text(bytes: &[u8]) -> Option<(Cow<'_, str>, &[u8])> {
    let (text, rest) = bytes.split_at(memchr::memchr2(b'<', b'\r', bytes)?);
    Some((
        quick_xml::escape::unescape(simdutf8::basic::from_utf8(text).ok()?).ok()?,
        rest,
    ))
}

/// A `t` element.
#[inline(always)]
fn run(bytes: &[u8]) -> Option<(Cow<'_, str>, &[u8])> {
    let (text, rest) =
        text(after(bytes, b"<t>").or_else(|| after(bytes, b"<t xml:space=\"preserve\">"))?)?;
    Some((text, after(rest, b"</t>")?))
}

/// The `si` element that `bytes` start with, and its length.
#[inline]
pub fn shared_string(bytes: &[u8]) -> Option<(Cow<'_, str>, usize)> {
    let (text, rest) = run(after(bytes, b"<si>")?)?;
    Some((text, bytes.len() - after(rest, b"</si>")?.len()))
}

/// The `c` element that `bytes` start with.
#[inline(always)]
pub fn cell(bytes: &[u8]) -> Option<PlainCell<'_>> {
    let (place, mut rest) = attribute(after(bytes, b"<c r=\"")?)?;
    let mut style = 0u32;
    let mut kind = &[][..];
    while let Some(([b' ', name @ (b's' | b't'), b'=', b'"'], quoted)) = rest.split_first_chunk() {
        let value;
        (value, rest) = attribute(quoted)?;
        match name {
            b's' => {
                style = value.iter().try_fold(0u32, |sum, digit| {
                    sum.checked_mul(10)?
                        .checked_add(char::from(*digit).to_digit(10)?)
                })?
            }
            _ => kind = value,
        }
    }
    let tag_end = bytes.len() - rest.len();
    let (value, rest) = if let Some(rest) = after(rest, b"><v>") {
        let (value, rest) = text(rest)?;
        (Some(value), after(rest, b"</v></c>")?)
    } else if let Some(rest) = after(rest, b"><is>").filter(|_| kind == b"inlineStr") {
        let (value, rest) = run(rest)?;
        (Some(value), after(rest, b"</is></c>")?)
    } else {
        (None, after(rest, b"/>")?)
    };
    Some(PlainCell {
        place: Corner::from_bytes(place)?,
        style,
        kind,
        value,
        tag_end,
        end: bytes.len() - rest.len(),
    })
}
