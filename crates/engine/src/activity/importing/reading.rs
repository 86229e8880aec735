//! Turns each attached file into tables or texts.

use super::{Content, Importing, Item, ending, stem};
use crate::context::Context;
use crate::jobs::ReadJob;
use crate::pane::Pane;
use crate::review::Tab;
use crate::view::Placement;
use crate::workflow::MAX_TEXT_BYTES;
use crate::{Attached, Host, Outcome};
use formats::Scope;
use origin::HasOrigin;
use planner::secrets::is_credential_path;
use protocol::{Event, ReadOptions, size_in_words};
use std::io::{Read, Seek, SeekFrom};
use table::text::safe_name;

pub(super) const MAX_UNPACKED_BYTES: u64 = 64_000_000;
const FIRST_ROWS_BYTES: u64 = 64_000;
/// A smaller file is read whole before anyone could look.
const FIRST_ROWS_FROM_BYTES: u64 = 20_000_000;

#[derive(Debug, thiserror::Error)]
pub(super) enum TextError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Packed(#[from] formats::ReadError),
    #[error(
        "A text file can be at most {}. Split it, or attach it as a table.",
        size_in_words(MAX_TEXT_BYTES)
    )]
    TooLarge,
    #[error("It is not UTF-8 text. Save it as UTF-8, and attach it again.")]
    NotText,
    #[error("holds credentials")]
    Credentials,
    #[error("not a table, Markdown, text, JSON or JavaScript")]
    OtherKind,
    #[error("past the limit of {} for one ZIP", size_in_words(MAX_UNPACKED_BYTES))]
    ZipTooLarge,
    #[error("its path is too long")]
    LongPath,
}

pub(super) fn read_text(source: impl Read) -> Result<String, TextError> {
    let mut bytes = Vec::new();
    source.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Err(TextError::TooLarge);
    }
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
        .ok_or(TextError::NotText)
}

fn is_recipe(name: &str, text: &str) -> bool {
    ending(name) == "json" && steps::Plan::parse(text).is_ok()
}

pub(super) fn text_path(name: &str, text: &str) -> String {
    if is_recipe(name, text) {
        return crate::plan::recipe::path(stem(name).trim_end_matches(".recipe"));
    }
    format!(
        "inputs/{}",
        name.split('/').map(safe_name).collect::<Vec<_>>().join("/")
    )
}

pub(super) fn item<H: Host>(
    context: &Context<H>,
    file: usize,
    name: String,
    content: Content,
) -> Item {
    Item {
        id: context.new_table_id(),
        file,
        name,
        included: true,
        options: ReadOptions::default(),
        content,
    }
}

impl<F: Clone> Importing<F> {
    pub(super) async fn read_file<H: Host<File = F>>(
        &mut self,
        context: &Context<H>,
        file: usize,
        range: Option<String>,
    ) -> Outcome<Vec<Item>> {
        let name = self.files[file].attached.name.clone();
        let ending = ending(&name);
        match &*ending {
            "zip" => return self.unpack(context, file).await,
            "csv" | "xlsx" => {}
            _ if is_credential_path(&name) => {
                self.left_out
                    .push(format!("{name} ({})", TextError::Credentials));
                return Ok(Vec::new());
            }
            "md" | "markdown" | "js" => return Ok(vec![self.read_as_text(context, file)]),
            _ => {}
        }
        let tables = self
            .read_tables(
                context,
                file,
                ReadOptions {
                    range,
                    ..ReadOptions::default()
                },
            )
            .await?;
        if !matches!(&*ending, "txt" | "json") {
            return Ok(tables);
        }
        // Either of these can hold a table, or be a document in its own right.
        let is_table = |item: &Item| matches!(&item.content, Content::Table(found) if found.table.columns.len() > 1);
        let as_text = self.read_as_text(context, file);
        let Content::Text(text) = &as_text.content else {
            return Ok(tables);
        };
        let is_sound =
            || ending == "txt" || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        let is_document = is_recipe(&name, text) || (!tables.iter().any(is_table) && is_sound());
        Ok(if is_document { vec![as_text] } else { tables })
    }

    pub(super) fn read_as_text<H: Host<File = F>>(
        &self,
        context: &Context<H>,
        file: usize,
    ) -> Item {
        let attached = &self.files[file].attached;
        match context
            .host()
            .open(&attached.file)
            .map_err(TextError::from)
            .and_then(read_text)
        {
            Ok(text) => item(
                context,
                file,
                text_path(
                    self.files[file]
                        .path_in_zip
                        .as_ref()
                        .unwrap_or(&attached.name),
                    &text,
                ),
                Content::Text(text),
            ),
            Err(error) => item(
                context,
                file,
                attached.name.clone(),
                Content::Failed(error.to_string().into()),
            ),
        }
    }

    pub(super) async fn read_tables<H: Host<File = F>>(
        &mut self,
        context: &Context<H>,
        file: usize,
        options: ReadOptions,
    ) -> Outcome<Vec<Item>> {
        let attached = &self.files[file].attached;
        let name = attached.name.clone();
        let job = ReadJob {
            name: name.clone(),
            options: options.clone(),
            scope: Scope::VisibleSheets,
        };
        let first_rows = async {
            if self.shows_first_rows {
                show_first_rows(context, attached, job.clone()).await;
            }
        };
        let reading =
            futures::future::join(context.host().read(&attached.file, job.clone()), first_rows);
        let book = match context
            .shared
            .stoppable(&format!("Reading {name}"), reading)
            .await?
        {
            (Ok(book), ()) => book,
            (Err(error), ()) => {
                return Ok(vec![Item {
                    options,
                    ..item(context, file, name, Content::Failed(error))
                }]);
            }
        };
        let is_alone = book.sheets.iter().filter(|sheet| !sheet.hidden).count() <= 1;
        let mut items = Vec::new();
        for found in book.found {
            let sheet = found.table.origin().sheet.clone();
            let is_hidden = book
                .sheets
                .iter()
                .any(|info| info.hidden && Some(&info.name) == sheet.as_ref());
            let part = found.table.origin().options.part;
            let mut table_name = match &sheet {
                Some(sheet) if !is_alone || is_hidden => format!("{} - {sheet}", stem(&name)),
                _ => stem(&name).to_owned(),
            };
            if let Some(part) = part {
                table_name += &format!(" - table {part}");
            }
            let options = ReadOptions {
                sheet,
                part,
                ..options.clone()
            };
            items.push(Item {
                options,
                ..item(context, file, table_name, Content::Table(Box::new(found)))
            });
        }
        self.files[file].sheets = book.sheets;
        Ok(items)
    }
}

/// Shows the start of a long text file while the rest is read, until the next screen. Nothing can
/// be approved from it.
async fn show_first_rows<H: Host>(
    context: &Context<H>,
    attached: &Attached<H::File>,
    job: ReadJob,
) -> Option<()> {
    if !matches!(&*ending(&attached.name), "csv" | "tsv") {
        return None;
    }
    let mut source = context.host().open(&attached.file).ok()?;
    if source.seek(SeekFrom::End(0)).ok()? < FIRST_ROWS_FROM_BYTES {
        return None;
    }
    let mut start = Vec::new();
    source.rewind().ok()?;
    source.take(FIRST_ROWS_BYTES).read_to_end(&mut start).ok()?;
    let mut table = context
        .host()
        .read(&context.file_of(&start).ok()?, job)
        .await
        .ok()?
        .found
        .into_iter()
        .next()?
        .table;
    // The last row is cut short.
    let last = *table.rows.last()?;
    table.keep_rows(|row| row != last);
    let tab = Tab::unchanged(
        context.new_table_id(),
        &format!("{} (first rows)", stem(&attached.name)),
        &table,
    );
    let view = Pane::of_table(&context.shared, tab, Placement::Chosen).view?;
    let grid = view.grid();
    context.shared.view.replace(Some(view));
    context.host().emit(Event::FirstRows(grid));
    Some(())
}
