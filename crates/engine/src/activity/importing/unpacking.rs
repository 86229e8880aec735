//! A ZIP of tables and texts. A file in it that cannot be read is named, and the rest go on.

use super::reading::{MAX_UNPACKED_BYTES, TextError, item, read_text, text_path};
use super::{Content, Importing, Item};
use crate::context::Context;
use crate::workflow::media_type;
use crate::{Attached, Host, Outcome};
use formats::ReadError;
use formats::archive::{Archive, is_table_file};
use ledger::portable::is_workspace_path;
use origin::limits::ATTACHED_BYTES;
use planner::secrets::is_credential_path;
use protocol::ReadOptions;
use std::io::{Read, Seek};
use table::text::file_name;

fn failed<H: Host>(context: &Context<H>, file: usize, name: &str, error: ReadError) -> Item {
    item(
        context,
        file,
        name.to_owned(),
        Content::Failed(error.to_string().into()),
    )
}

fn extract<H: Host>(
    host: &H,
    archive: &mut Archive<impl Read + Seek>,
    path: &str,
) -> Result<H::File, ReadError> {
    let mut spool = host.spool()?;
    archive.copy_file(path, &mut spool)?;
    Ok(host.seal(spool)?)
}

/// The file's name, after its folders' if another file in the ZIP has the same.
fn telling_name(path: &str, all: &[String]) -> String {
    let is_namesake = |other: &String| other != path && file_name(other) == file_name(path);
    match all.iter().any(is_namesake) {
        true => path.replace('/', " "),
        false => file_name(path).to_owned(),
    }
}

impl<F: Clone> Importing<F> {
    pub(super) async fn unpack<H: Host<File = F>>(
        &mut self,
        context: &Context<H>,
        zip: usize,
    ) -> Outcome<Vec<Item>> {
        let attached = &self.files[zip].attached;
        let mut archive = match Archive::open(context.host().open(&attached.file)?) {
            Ok(archive) => archive,
            Err(error) => return Ok(vec![failed(context, zip, &attached.name, error)]),
        };
        ATTACHED_BYTES.check(archive.expanded_bytes())?;
        let mut paths = archive.names().to_vec();
        paths.retain(|path| !path.ends_with('/') && !path.starts_with("__MACOSX/"));
        let mut items = Vec::new();
        let mut text_bytes = 0;
        for path in paths {
            if is_table_file(&path) && !is_credential_path(&path) {
                match extract(context.host(), &mut archive, &path) {
                    Ok(file) => {
                        let name = telling_name(&path, archive.names());
                        items.extend(self.read_unpacked(context, file, path, name).await?);
                    }
                    Err(error) => items.push(failed(context, zip, &path, error)),
                }
                ATTACHED_BYTES.check(items.iter().map(Item::memory_bytes).sum::<u64>())?;
                continue;
            }
            let text = match media_type(&path) {
                _ if is_credential_path(&path) => Err(TextError::Credentials),
                None | Some("text/html") => Err(TextError::OtherKind),
                Some(_) if text_bytes > MAX_UNPACKED_BYTES => Err(TextError::ZipTooLarge),
                Some(_) => archive
                    .part(&path)
                    .map_err(TextError::from)
                    .and_then(read_text),
            };
            match text.map(|text| (text_path(&path, &text), text)) {
                Ok((stored_at, text)) if is_workspace_path(&stored_at) => {
                    text_bytes += text.len() as u64;
                    items.push(item(context, zip, stored_at, Content::Text(text)));
                }
                other => {
                    let cause = other.err().unwrap_or(TextError::LongPath);
                    self.left_out.push(format!("{path} ({cause})"));
                }
            }
        }
        Ok(items)
    }

    async fn read_unpacked<H: Host<File = F>>(
        &mut self,
        context: &Context<H>,
        file: F,
        path: String,
        name: String,
    ) -> Outcome<Vec<Item>> {
        let index = self.add_file(Attached { name, file }, None);
        self.files[index].path_in_zip = Some(path);
        self.read_tables(context, index, ReadOptions::default())
            .await
    }
}
