//! Empties the shared strings that no cell uses any more. The others keep their numbers, so other
//! sheets need no change.

use super::SaveError;
use super::parts::Parts;
use super::pieces::{each_piece, pack};
use super::rows::Findings;
use quick_xml::events::Event;
use std::io::{Read, Seek, Write};

pub fn forget_unused<R: Read + Seek>(
    parts: &mut Parts<R>,
    findings: &Findings,
) -> Result<(), SaveError> {
    let mut unused = vec![false; findings.strings_kept.len()];
    for index in findings
        .strings_dropped
        .iter()
        .filter(|index| findings.strings_kept.get(**index) == Some(&false))
    {
        unused[*index] = true;
    }
    let Some(link) = parts
        .main_links("sharedStrings")?
        .pop()
        .filter(|_| unused.contains(&true))
    else {
        return Ok(());
    };
    let part = parts.book.archive.part(&link.part)?;
    let mut unused = unused.into_iter();
    let packed = pack(|out| {
        each_piece(part, |piece| {
            let xml = piece.trim_start_matches('\u{feff}');
            Ok(piece.len() - xml.len() + copy_strings(xml, &mut unused, out)?)
        })
    })?;
    parts.put_packed(&link.part, packed);
    Ok(())
}

/// Returns how much of `xml` was whole strings.
fn copy_strings(
    xml: &str,
    unused: &mut impl Iterator<Item = bool>,
    out: &mut dyn Write,
) -> std::io::Result<usize> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut copied = 0;
    let mut whole = 0;
    reader.config_mut().allow_unmatched_ends = true;
    loop {
        match reader.read_event() {
            Ok(Event::Start(item)) if item.local_name().into_inner() == "si" => {
                let Ok(span) = reader.read_to_end(item.name()) else {
                    break;
                };
                if unused.next() == Some(true) {
                    let prefix = item.name().into_inner().trim_end_matches("si");
                    write!(out, "{}<{prefix}t/>", &xml[copied..span.start as usize])?;
                    copied = span.end as usize;
                }
            }
            Ok(Event::Empty(item)) if item.local_name().into_inner() == "si" => _ = unused.next(),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
        whole = reader.buffer_position() as usize;
    }
    out.write_all(&xml.as_bytes()[copied..whole])?;
    Ok(whole)
}
