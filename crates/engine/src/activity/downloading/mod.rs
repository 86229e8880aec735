//! Preparing a download, so that what is approved is the very file.

mod backup;
mod table_file;

use super::Activity;
use super::importing::{Importing, stem};
use super::reviewing::recipes::{Draft, standing_plans};
use crate::context::{Context, Pending};
use crate::download::{self, Download};
use crate::jobs::WriteJob;
use crate::review::change_report;
use crate::{Attached, EngineError, Host, Outcome, audit};
use formats::Format;
use ledger::{Base, Key, Kind};
use origin::HasOrigin;
use protocol::Export;
use table::text::file_name;
use table_file::Subject;

pub struct Downloading<F> {
    /// What the tab goes back to. Its grid stays on screen meanwhile.
    pub beneath: Activity<F>,
    pub proposal: Option<Pending<Download<F>>>,
    export: Export,
    subject: Option<Subject>,
    info: protocol::Download,
    /// What was attached in place of a workbook, when it turned out to be a different file.
    changed_original: Option<Attached<F>>,
}

struct Prepared<F> {
    name: String,
    file: F,
    base: Base,
}

/// Puts a download in front of the activity, in place of any that is there. `prepare` then makes
/// the file.
pub async fn begin<H: Host>(
    activity: &mut Activity<H::File>,
    context: &mut Context<H>,
    export: Export,
) {
    let changed_original = activity
        .close_download()
        .and_then(|earlier| earlier.changed_original);
    let covers_work = matches!(activity, Activity::Planning(_) | Activity::Scripting(_));
    let info = protocol::Download {
        covers_work,
        ..protocol::Download::default()
    };
    let mut own = Box::new(Downloading {
        beneath: std::mem::take(activity),
        proposal: None,
        export,
        subject: None,
        info,
        changed_original,
    });
    let offered = match own.export.clone() {
        Export::Table(choices) => own.offer_formats(context, choices).await,
        Export::Backup { history } => {
            own.info.history = Some(history);
            Ok(())
        }
        _ => Ok(()),
    };
    own.info.error = offered.err().map(|error| error.to_string());
    *activity = Activity::Downloading(own);
}

impl<F: Clone> Downloading<F> {
    pub fn needs_original(&self) -> bool {
        self.info.needs_original
    }

    pub fn awaits(&self, id: &str) -> bool {
        self.proposal
            .as_ref()
            .is_some_and(|pending| pending.has_id(id))
    }

    pub async fn prepare<H: Host<File = F>>(&mut self, context: &mut Context<H>) {
        let awaits_format = self
            .info
            .table
            .as_ref()
            .is_some_and(|own| own.format.is_none());
        if self.info.error.is_some() || awaits_format {
            return;
        }
        let kind = if matches!(self.export, Export::Backup { .. }) {
            Kind::Backup
        } else {
            Kind::Download
        };
        let shared = context.shared.clone();
        let propose = async {
            let Prepared { name, file, base } = self.make_file(context).await?;
            download::propose(context.host(), kind, name, file, base).await
        };
        match shared
            .stoppable("Preparing the file", propose)
            .await
            .flatten()
        {
            Ok(proposal) => {
                self.info.name = proposal.effect().name.clone();
                self.info.bytes = proposal.effect().bytes;
                self.info.sha256 = proposal.effect().sha256.to_string();
                self.proposal = Some(Pending {
                    proposal,
                    action: "download",
                });
            }
            Err(error) => self.info.error = Some(error.to_string()),
        }
    }

    async fn make_file<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
    ) -> Outcome<Prepared<F>> {
        let notes = &mut self.info.notes;
        let (name, text, path) = match self.export.clone() {
            Export::Table(_) => return self.table_file(context).await,
            Export::Backup { history } => {
                context.catch_up().await?;
                let file = backup::build(context, history, notes).await?;
                let name = format!("countersign-{}.zip", context.host().today());
                return Ok(Prepared {
                    name,
                    file,
                    base: context.workspace.whole_base(),
                });
            }
            Export::ChangeReport => {
                let tabs = self
                    .beneath
                    .pane()
                    .review
                    .as_ref()
                    .map_or(&[][..], |reviewed| &reviewed.tabs);
                let report = change_report(tabs, true)?;
                let format = Format::Csv {
                    utf8: true,
                    separator: None,
                };
                let (job, tables) =
                    WriteJob::values(vec![("Changes".into(), report)], format, false);
                let (file, written_notes) = context.host().write(job, tables, None).await?;
                notes.extend(written_notes);
                return Ok(Prepared {
                    name: "change report.csv".into(),
                    file,
                    base: context.workspace.whole_base(),
                });
            }
            Export::File(path) => {
                let text = context.workspace.text(&path).await?;
                let safe = made_harmless(&path, &text);
                if safe != text {
                    notes.push(
                        "Anything in it that would run when opened has been made harmless.".into(),
                    );
                }
                (file_name(&path).to_owned(), safe, Some(path))
            }
            Export::WebPage(path) => {
                let html = reports::from_markdown(&context.workspace.text(&path).await?);
                (format!("{}.html", stem(file_name(&path))), html, Some(path))
            }
            Export::Ledger => {
                notes.push(
                    "It holds times, hashes, sizes and recipients. Anything shaped like a key is \
                     masked."
                        .into(),
                );
                (
                    "countersign-ledger.json".into(),
                    audit::ledger_json(&mut context.workspace).await?,
                    None,
                )
            }
        };
        Ok(Prepared {
            name,
            file: context.file_of(text.as_bytes())?,
            base: context.workspace.base(path.map(Key::File)),
        })
    }

    /// Takes a file as the workbook that is needed. Returns the download to try again.
    pub async fn take_original<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
        attached: Attached<F>,
    ) -> Outcome<Export> {
        let sha256 = context
            .shared
            .stoppable("Checking the workbook", context.host().hash(&attached.file))
            .await??;
        context
            .originals
            .insert(sha256.to_string(), attached.file.clone());
        self.changed_original = Some(attached);
        Ok(self
            .info
            .table
            .clone()
            .map_or(self.export.clone(), Export::Table))
    }

    pub async fn import_for_replay<H: Host<File = F>>(
        &self,
        context: &mut Context<H>,
    ) -> Outcome<Box<Importing<F>>> {
        let wanted = self.changed_original.clone().zip(self.subject.as_ref());
        let (attached, subject) = wanted.ok_or(EngineError::Needs("Choose the workbook first."))?;
        let mut changes = standing_plans(context).await?;
        changes.retain(|change| change.changes_content_of(&Key::Table(subject.id)));
        let Draft { plan, left_out, .. } = Draft::of(context, &changes).await?;
        Importing::for_replay(context, attached, subject.table.origin(), (plan, left_out)).await
    }

    pub async fn hand_over<H: Host<File = F>>(self, context: &mut Context<H>) -> Outcome {
        let Some(Pending { proposal, .. }) = self.proposal else {
            return Ok(());
        };
        let id = proposal.id();
        download::approve(
            &context.shared.host,
            &mut context.workspace.ledger,
            proposal,
            id,
        )
        .await?;
        context.tell(format!("Downloaded {}.", self.info.name));
        context
            .workspace
            .catch_up()
            .await
            .or(Err(EngineError::Afterwards))
    }
}

impl<F> Downloading<F> {
    pub fn describe(&self) -> protocol::Download {
        protocol::Download {
            approval: self.proposal.as_ref().map(Pending::approval),
            ..self.info.clone()
        }
    }
}

/// Attached and restored files have not been through the checks that a script's outputs have.
fn made_harmless(path: &str, text: &str) -> String {
    match crate::workflow::media_type(path) {
        Some("text/html") => reports::from_html(text),
        Some("text/csv") => formats::neutralise(text),
        _ => text.to_owned(),
    }
}
