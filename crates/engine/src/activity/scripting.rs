//! Writing and running a workspace script.

use crate::context::{Context, Pending};
use crate::pages::page_of;
use crate::pane::Pane;
use crate::review::Reviewed;
use crate::view::Placement;
use crate::workflow::{MAX_TEXT_BYTES, Manifest, Mounted, WorkflowError, finished_output};
use crate::{EngineError, Host, Outcome};
use ledger::{Base, Digest, Item, Key, Kind, Source, Write};
use protocol::{Script, ScriptDraft};
use scripts::{Declared, Input, Job, Mounts, ScriptError, Task};
use steps::StepError;
use table::Table;
use table::text::{listed, quoted};

pub struct Scripting {
    pub pane: Pane,
    pub proposal: Option<Pending<Write>>,
    draft: ScriptDraft,
    /// Tells the page when the engine, and not the user, has replaced the draft.
    revision: u32,
    /// The saved manifest, which stands as long as the name, inputs and outputs do.
    saved: Option<Manifest>,
    pub error: Option<EngineError>,
    console: Vec<String>,
}

/// A warning about code that names something which scripts do not have.
pub fn lacking(code: &str) -> Option<String> {
    let names = scripts::scan::lacking(code);
    let warning = || {
        format!(
            "This code reaches for {}, which scripts do not have here. It will fail, and nothing \
             can leave.",
            listed(&names)
        )
    };
    (!names.is_empty()).then(warning)
}

fn starter(table: Option<&str>) -> ScriptDraft {
    let path = serde_json::Value::from(format!("/inputs/{}", table.unwrap_or("table")));
    let source = format!(
        "({{ fs }}) => {{\n  const rows = fs.readRows({path});\n  \
         fs.writeText(\"/outputs/summary.md\", `# Summary\\n\\nThere are ${{rows.length}} \
         rows.\\n`);\n}}\n"
    );
    ScriptDraft {
        name: "summary".into(),
        inputs: table.into_iter().map(str::to_owned).collect(),
        outputs: vec!["outputs/summary.md".into()],
        source,
    }
}

impl Scripting {
    /// Shows a script without running it.
    pub async fn of_draft<H: Host>(context: &mut Context<H>, draft: ScriptDraft) -> Scripting {
        Scripting {
            pane: Pane::backdrop(context).await,
            proposal: None,
            draft,
            revision: context.host().random() as u32,
            saved: None,
            error: None,
            console: Vec::new(),
        }
    }

    /// A saved script by the path of its manifest, or else a new one.
    pub async fn open<H: Host>(
        context: &mut Context<H>,
        path: Option<String>,
    ) -> Outcome<Scripting> {
        let Some(path) = path else {
            let table = context
                .current
                .and_then(|id| context.workspace.table_item(id).ok());
            let draft = starter(table.map(|item| item.name.as_str()));
            return Ok(Scripting::of_draft(context, draft).await);
        };
        let manifest = Manifest::parse(&path, &context.workspace.text(&path).await?)?;
        let draft = manifest.draft(context.workspace.text(&manifest.source_path).await?);
        Ok(Scripting {
            saved: Some(manifest),
            ..Scripting::of_draft(context, draft).await
        })
    }

    pub fn describe(&self) -> Script {
        let line = match &self.error {
            Some(EngineError::Step(StepError::Script(ScriptError::Threw { line, .. }))) => *line,
            _ => None,
        };
        Script {
            draft: self.draft.clone(),
            revision: self.revision,
            error: self.error.as_ref().map(EngineError::to_string),
            line,
            console: self.console.clone(),
            warning: lacking(&self.draft.source),
            review: self.pane.review().cloned(),
            approval: self.proposal.as_ref().map(Pending::approval),
        }
    }

    /// Drops what the last run gave.
    pub async fn reset<H: Host>(&mut self, context: &mut Context<H>) {
        self.proposal = None;
        self.pane = Pane::backdrop(context).await;
    }

    /// With a draft, the user has edited the script.
    pub async fn run<H: Host>(&mut self, context: &mut Context<H>, draft: Option<ScriptDraft>) {
        if let Some(draft) = draft {
            self.draft = draft;
        }
        self.console.clear();
        self.reset(context).await;
        let shared = context.shared.clone();
        self.error = shared
            .stoppable("Running the script", self.run_and_propose(context))
            .await
            .flatten()
            .err();
    }

    async fn run_and_propose<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        context.catch_up().await?;
        let source = &self.draft.source;
        let saved = self
            .saved
            .clone()
            .filter(|saved| saved.draft(source.clone()) == self.draft);
        let is_saved = saved.is_some();
        let is_table = |name: &str| context.workspace.table_named(name).is_some();
        let manifest = saved.map_or_else(|| Manifest::derive(&self.draft, is_table), Ok)?;
        if source.len() as u64 > manifest.limits.max_source_bytes {
            return Err(WorkflowError::TooLarge(manifest.source_path).into());
        }
        let (mounts, mut tables) = mount(context, &manifest, source).await?;
        tables
            .iter_mut()
            .for_each(origin::HasOrigin::leave_workbook);
        let job = Job {
            source: source.clone(),
            task: Task::Files(mounts),
            fixed: context.host().fixed(),
        };
        let mut output = context.host().run(job, tables).await;
        self.console = output.console;
        if let Some(error) = output.error {
            return Err(StepError::from(error).into());
        }

        let whole = |key, version| ledger::Input {
            key,
            version,
            columns: None,
            fills: Vec::new(),
        };
        let mut inputs = Vec::new();
        for mount in &manifest.inputs {
            let (key, item) = find_input(context, &mount.workspace_path)?;
            inputs.push(whole(key, item.object));
        }
        let started_on = inputs.iter().find_map(|input| input.key.table());
        inputs.push(whole(
            Key::File(manifest.source_path.clone()),
            Digest::of(source),
        ));
        let made_by = Source::Plan {
            about: format!("Written by {}", manifest.source_path),
            started_on,
            record: None,
        };
        let mut write = Write::new(
            Kind::Save,
            format!("Runs the script {}.", quoted(&manifest.id)),
        );
        let mut reviewed = Reviewed::new("Review");
        for mount in &manifest.outputs {
            let Some(text) = output.files.remove(&mount.mount_path) else {
                continue;
            };
            let path = mount.workspace_path.name();
            let text = finished_output(path, &text)?;
            reviewed.add_file(
                path,
                context.workspace.text(path).await.ok().as_deref(),
                Some(&text),
            );
            write.put_text(path, &text, made_by.clone()).inputs = inputs.clone();
            reviewed.page.get_or_insert_with(|| page_of(path, text));
        }
        let mut own_files = vec![(manifest.source_path.clone(), source.clone())];
        if !is_saved {
            own_files.push((
                manifest.path(),
                serde_json::to_string_pretty(&manifest).unwrap_or_default() + "\n",
            ));
        }
        for (path, text) in own_files {
            let old = context.workspace.text(&path).await.ok();
            reviewed.add_file(&path, old.as_deref(), Some(&text));
            if old.as_ref() != Some(&text) {
                write.put_text(&path, &text, Source::note("Saved with its outputs".into()));
            }
        }
        let read = inputs
            .into_iter()
            .map(|input| input.key)
            .chain([Key::File(manifest.path())]);
        let base = Base::of_write(&write, read, context.workspace.items());
        self.pane = Pane::of_review(context, reviewed, None, Placement::Rearranged).await;
        self.proposal = Some(context.propose(write, base, "and save"));
        Ok(())
    }
}

fn find_input<H: Host>(context: &Context<H>, mounted: &Mounted) -> Outcome<(Key, Item)> {
    let key = match mounted {
        Mounted::Table(name) => context.workspace.table_named(name).map(Key::Table),
        Mounted::File(path) => Some(Key::File(path.clone())),
    };
    let found =
        key.and_then(|key| Some((key.clone(), context.workspace.items().get(&key)?.clone())));
    found.ok_or_else(|| EngineError::Missing(mounted.name().to_owned()))
}

/// The table's data rows, if no column that the script mentions is out of date or in doubt.
fn usable_rows(mut table: Table, source: &str) -> Result<Table, StepError> {
    table.rows = table.data_rows();
    for column in table
        .columns
        .iter()
        .filter(|column| source.contains(&column.name))
    {
        column.check_results()?;
        if let Some(question) = column.question(&table.rows) {
            return Err(StepError::Ambiguous(question.into(), None));
        }
    }
    Ok(table)
}

async fn mount<H: Host>(
    context: &mut Context<H>,
    manifest: &Manifest,
    source: &str,
) -> Outcome<(Mounts, Vec<Table>)> {
    let limits = &manifest.limits;
    let mut inputs = Vec::new();
    let mut tables = Vec::new();
    let mut total_bytes = 0;
    for mount in &manifest.inputs {
        let (text, table) = match find_input(context, &mount.workspace_path)?.0 {
            Key::File(path) => (context.workspace.text(&path).await?, None),
            Key::Table(id) => {
                let table = usable_rows(context.workspace.table(id).await?, source)?;
                // The text of a large table is made only for a script that could ask for it.
                let text = if source.contains("readText") {
                    formats::plain_csv(&table).collect()
                } else {
                    String::new()
                };
                tables.push(table);
                (text, Some(tables.len() - 1))
            }
        };
        total_bytes += text.len() as u64;
        if text.len() as u64 > mount.max_bytes || total_bytes > limits.max_total_input_bytes {
            return Err(WorkflowError::TooLarge(mount.workspace_path.name().to_owned()).into());
        }
        inputs.push(Input {
            path: mount.mount_path.clone(),
            media_type: mount.media_type.clone(),
            text,
            table,
        });
    }
    let outputs = manifest.outputs.iter().map(|mount| Declared {
        path: mount.mount_path.clone(),
        media_type: mount.media_type.clone(),
        max_bytes: mount.max_bytes,
        required: mount.required != Some(false),
    });
    // A manifest can lower the limits and never raise them.
    let mounts = Mounts {
        inputs,
        outputs: outputs.collect(),
        seconds: limits
            .timeout_ms
            .div_ceil(1000)
            .clamp(1, scripts::WHOLE_SECONDS),
        megabytes: ((limits.memory_limit_bytes >> 20) as usize).clamp(8, scripts::WHOLE_MEGABYTES),
        max_output_bytes: limits.max_total_output_bytes.min(MAX_TEXT_BYTES),
    };
    Ok((mounts, tables))
}
