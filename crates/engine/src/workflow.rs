//! A saved script's manifest: what it may read and write. Its layout is WasmHatch's, so that those
//! scripts run too.

use ledger::portable::is_workspace_path;
use protocol::ScriptDraft;
use serde::{Deserialize, Serialize};
use table::text::{quoted, safe_name};

pub const MAX_TEXT_BYTES: u64 = 8_000_000;
const MAX_INPUT_BYTES: u64 = 500_000_000;
const MAX_FILES: usize = 32;
const MEDIA_TYPES: [(&str, &str); 7] = [
    ("md", "text/markdown"),
    ("markdown", "text/markdown"),
    ("txt", "text/plain"),
    ("json", "application/json"),
    ("csv", "text/csv"),
    ("html", "text/html"),
    ("js", "text/javascript"),
];

#[derive(Debug, thiserror::Error)]
pub enum WorkflowError {
    #[error("{} is not a script's manifest that this Countersign can run: {cause}.", quoted(.path))]
    Manifest { path: String, cause: String },
    #[error(
        "{} cannot be an output. Write a path like outputs/summary.md, ending in .md, .html, \
         .csv, .json or .txt.",
        quoted(.0)
    )]
    Output(String),
    #[error("{} holds credentials, and no script may read it.", quoted(.0))]
    Credential(String),
    #[error("{} is larger than the script's manifest allows.", quoted(.0))]
    TooLarge(String),
    #[error("The script wrote {}, which is not valid {kind}: {cause}.", quoted(.path))]
    WrongType {
        path: String,
        kind: &'static str,
        cause: String,
    },
    #[error(
        "A script needs a name and an output, and can have at most {MAX_FILES} inputs and outputs."
    )]
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    schema_version: u32,
    pub id: String,
    version: String,
    pub source_path: String,
    pub inputs: Vec<Mount>,
    pub outputs: Vec<Mount>,
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mount {
    pub workspace_path: Mounted,
    pub mount_path: String,
    pub media_type: String,
    pub max_bytes: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
}

/// A script asks for what it reads by name, as its source does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub enum Mounted {
    Table(String),
    File(String),
}

impl Mounted {
    pub fn name(&self) -> &str {
        let (Mounted::Table(name) | Mounted::File(name)) = self;
        name
    }
}

impl From<Mounted> for String {
    fn from(mounted: Mounted) -> String {
        match mounted {
            Mounted::Table(name) => format!("table:{name}"),
            Mounted::File(path) => path,
        }
    }
}

impl From<String> for Mounted {
    fn from(text: String) -> Mounted {
        match text.strip_prefix("table:") {
            Some(name) => Mounted::Table(name.to_owned()),
            None => Mounted::File(text),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub timeout_ms: u64,
    pub memory_limit_bytes: u64,
    pub max_source_bytes: u64,
    pub max_total_input_bytes: u64,
    pub max_total_output_bytes: u64,
    max_result_bytes: u64,
}

pub fn media_type(path: &str) -> Option<&'static str> {
    let ending = path.rsplit_once('.')?.1.to_lowercase();
    MEDIA_TYPES
        .iter()
        .find(|known| known.0 == ending)
        .map(|known| known.1)
}

impl Manifest {
    /// The host decides every mount and limit. A script's author, human or model, only names paths.
    pub fn derive(
        draft: &ScriptDraft,
        is_table: impl Fn(&str) -> bool,
    ) -> Result<Manifest, WorkflowError> {
        let id = safe_name(&draft.name);
        let input = |name: &String| Mount {
            workspace_path: if is_table(name) {
                Mounted::Table(name.clone())
            } else {
                Mounted::File(name.clone())
            },
            mount_path: format!("/inputs/{name}"),
            media_type: media_type(name)
                .filter(|_| !is_table(name))
                .unwrap_or("text/csv")
                .to_owned(),
            max_bytes: MAX_INPUT_BYTES,
            required: None,
        };
        let output = |path: &String| Mount {
            workspace_path: Mounted::File(path.clone()),
            mount_path: format!("/{path}"),
            media_type: media_type(path).unwrap_or_default().to_owned(),
            max_bytes: MAX_TEXT_BYTES,
            required: Some(true),
        };
        let limits = Limits {
            timeout_ms: scripts::WHOLE_SECONDS * 1000,
            memory_limit_bytes: (scripts::WHOLE_MEGABYTES as u64) << 20,
            max_source_bytes: scripts::MAX_SOURCE_BYTES as u64,
            max_total_input_bytes: MAX_INPUT_BYTES,
            max_total_output_bytes: MAX_TEXT_BYTES,
            max_result_bytes: 65_536,
        };
        let inputs = draft.inputs.iter().map(input).collect();
        let outputs = draft.outputs.iter().map(output).collect();
        let manifest = Manifest {
            schema_version: 1,
            source_path: format!("scripts/{id}.js"),
            id,
            version: "1.0.0".into(),
            inputs,
            outputs,
            limits,
        };
        if draft.name.trim().is_empty() {
            Err(WorkflowError::Incomplete)
        } else {
            manifest.checked()
        }
    }

    pub fn parse(path: &str, text: &str) -> Result<Manifest, WorkflowError> {
        let fault = |cause: String| WorkflowError::Manifest {
            path: path.to_owned(),
            cause,
        };
        let manifest: Manifest =
            serde_json::from_str(text).map_err(|error| fault(error.to_string()))?;
        let mounted = |mounts: &[Mount], root: &str| {
            mounts
                .iter()
                .all(|mount| mount.mount_path.starts_with(root))
        };
        let in_place = manifest.source_path.starts_with("scripts/")
            && is_workspace_path(&manifest.source_path)
            && path == manifest.path();
        if manifest.schema_version != 1
            || !in_place
            || !mounted(&manifest.inputs, "/inputs/")
            || !mounted(&manifest.outputs, "/outputs/")
        {
            return Err(fault(
                "its version or one of its paths is not allowed".into(),
            ));
        }
        manifest.checked()
    }

    fn checked(self) -> Result<Manifest, WorkflowError> {
        if self.outputs.is_empty() || self.inputs.len().max(self.outputs.len()) > MAX_FILES {
            return Err(WorkflowError::Incomplete);
        }
        if let Some(input) = self.inputs.iter().find(
            |input| matches!(&input.workspace_path, Mounted::File(path) if planner::secrets::is_credential_path(path)),
        ) {
            return Err(WorkflowError::Credential(input.workspace_path.name().to_owned()));
        }
        for Mount {
            workspace_path,
            media_type: declared,
            ..
        } in &self.outputs
        {
            let is_output = |path: &str| {
                path.starts_with("outputs/")
                    && is_workspace_path(path)
                    && media_type(path) == Some(declared)
                    && !path.ends_with(".js")
            };
            if !matches!(workspace_path, Mounted::File(path) if is_output(path)) {
                return Err(WorkflowError::Output(workspace_path.name().to_owned()));
            }
        }
        Ok(self)
    }

    pub fn path(&self) -> String {
        format!("workflows/{}.json", self.id)
    }

    pub fn draft(&self, source: String) -> ScriptDraft {
        let names = |mounts: &[Mount]| {
            mounts
                .iter()
                .map(|mount| mount.workspace_path.name().to_owned())
                .collect()
        };
        ScriptDraft {
            name: self.id.clone(),
            inputs: names(&self.inputs),
            outputs: names(&self.outputs),
            source,
        }
    }
}

/// Checks an output against its type, and makes it safe to open.
pub fn finished_output(path: &str, text: &str) -> Result<String, WorkflowError> {
    let wrong = |kind, cause: String| WorkflowError::WrongType {
        path: path.to_owned(),
        kind,
        cause,
    };
    let with_charts = |kind| {
        reports::draw_marked(text)
            .map_err(|error| wrong(kind, error.to_string().trim_end_matches('.').to_owned()))
    };
    match media_type(path) {
        _ if text.contains('\0') => Err(wrong("text", "it holds a zero byte".into())),
        Some("application/json") => serde_json::from_str::<serde::de::IgnoredAny>(text)
            .map(|_| text.to_owned())
            .map_err(|error| wrong("JSON", error.to_string())),
        Some("text/csv") if text.trim_start().starts_with(['{', '<']) => {
            Err(wrong("CSV", "it starts like JSON or HTML".into()))
        }
        Some("text/csv") => Ok(formats::neutralise(text)),
        Some("text/html") => with_charts("HTML").map(|html| reports::from_html(&html)),
        Some("text/markdown") => with_charts("Markdown"),
        _ => Ok(text.to_owned()),
    }
}
