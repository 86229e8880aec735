//! One task, from the first request to a plan and its refinements.

mod hearing;

pub use hearing::{Action, ScriptProposal};

use crate::grant::{Disclosed, Grant, GrantedTable, Spent};
use crate::prompt::{self, Style};
use crate::reads::Read;
use crate::safe::{Content, Holds, Redactor, Words};
use crate::tools::{self, Call};
use crate::{PlannerError, Provider, Wire, wire};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use steps::Step;
use table::{ColumnId, Table, TableId};

/// Any further table is described without the shapes of its cells.
const TABLES_IN_FULL: usize = 12;

/// What the user lets a conversation know about.
#[derive(Clone, Default)]
pub struct Material {
    /// The table to work on comes first.
    pub tables: Vec<GrantedTable>,
    pub files: BTreeMap<String, String>,
    /// Names that go as they are, although they may be cell values.
    pub released_names: BTreeSet<String>,
    pub today: String,
}

/// Exactly what would leave.
#[derive(Clone, Debug)]
pub struct Request {
    pub url: String,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: String,
    /// The part that is new in this request.
    pub message: Disclosed,
    /// Of the whole body.
    pub holds: Holds,
    pub answers_read: bool,
    /// The columns whose values it holds, each with whether it is withheld.
    pub columns: Vec<(ColumnId, String, bool)>,
    /// For the browser's own model: a JSON Schema for the reply.
    pub constraint: Option<String>,
}

/// Names that may be cell values, which the user can release together.
pub struct DoubtfulNames {
    /// `None` for those that only the plan has.
    pub table: Option<String>,
    pub names: Vec<String>,
    pub are_released: bool,
}

#[derive(Clone)]
pub struct Conversation {
    pub provider: Provider,
    pub model: String,
    grant: Grant,
    redactor: Redactor,
    today: String,
    /// The table that plans start on.
    start: TableId,
    /// In the provider's own form, replayed unchanged.
    history: Vec<Value>,
    history_holds_values: bool,
    next: Option<Disclosed>,
    /// The calls that the next message answers.
    call_ids: Vec<String>,
    /// The read that the next message answers, and the columns that it draws on.
    reading: Option<(Read, Vec<(ColumnId, String)>)>,
    reads: Vec<Call>,
    last_plan: Vec<Step>,
}

/// The whole request for a model that gets one turn, as the command prints it.
pub fn standalone_prompt(material: Material, task: &str) -> Result<String, PlannerError> {
    let instructions = prompt::instructions(Style::OneShot, false, &material.today);
    let provider = Provider::all()
        .into_iter()
        .next()
        .ok_or(PlannerError::Cut)?;
    let mut conversation = Conversation::new(provider, String::new(), material);
    conversation.say(task, conversation.start, &[], &[])?;
    let task = conversation.next.as_ref().map_or("", Disclosed::text);
    Ok(format!("{instructions}\n## Task\n\n{task}\n"))
}

impl Conversation {
    pub fn new(provider: Provider, model: String, material: Material) -> Self {
        let mut redactor = Redactor::releasing(material.released_names);
        for table in &material.tables {
            redactor.learn_columns(table.profile.outline());
            if table.is_imported {
                redactor.learn_label(&table.name);
            }
        }
        for path in material.files.keys() {
            redactor.learn_label(path);
        }
        Conversation {
            provider,
            model,
            redactor,
            today: material.today,
            start: material
                .tables
                .first()
                .map(|table| table.id)
                .unwrap_or_default(),
            grant: Grant {
                tables: material.tables,
                files: material.files,
                ..Grant::default()
            },
            history: Vec::new(),
            history_holds_values: false,
            next: None,
            call_ids: Vec::new(),
            reading: None,
            reads: Vec::new(),
            last_plan: Vec::new(),
        }
    }

    pub fn spent(&self) -> Spent {
        self.grant.spent
    }

    /// Whether a reply has been heard.
    pub fn has_begun(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn start(&self) -> TableId {
        self.start
    }

    pub fn start_name(&self) -> &str {
        self.grant.table(self.start).map_or("", |table| &table.name)
    }

    pub fn knows(&self, id: TableId) -> bool {
        self.grant.table(id).is_some()
    }

    pub fn doubtful_names(&self) -> Vec<DoubtfulNames> {
        let mut groups: Vec<DoubtfulNames> = Vec::new();
        for name in self.redactor.doubtful_names() {
            let has_it = |table: &&GrantedTable| {
                table.name == *name
                    || table
                        .profile
                        .outline()
                        .columns
                        .iter()
                        .any(|column| column.name == *name)
            };
            let table = self
                .grant
                .tables
                .iter()
                .find(has_it)
                .map(|table| table.name.clone());
            let is_released = self.redactor.is_released(name);
            match groups
                .iter_mut()
                .find(|group| group.table == table && group.are_released == is_released)
            {
                Some(group) => group.names.push(name.clone()),
                None => groups.push(DoubtfulNames {
                    table,
                    names: vec![name.clone()],
                    are_released: is_released,
                }),
            }
        }
        groups
    }

    /// Prepares the user's words about a table, with the plan on screen. `stages` are that plan's
    /// tables, whose names it may use.
    pub fn say(
        &mut self,
        typed: &str,
        table: TableId,
        plan: &[Step],
        stages: &[&Table],
    ) -> Result<(), PlannerError> {
        self.redactor.hear_user(typed);
        for stage in stages {
            self.redactor.learn_columns(stage);
        }
        let mut words = Words::default();
        let mut content = if self.has_begun() {
            Content::default()
        } else {
            self.describe_material()
        };
        if let Some(other) = self.grant.table(table).filter(|_| table != self.start) {
            content = content.with("first_table", self.redactor.name(&other.name));
            words =
                words.then("\nThe user has opened another table. Plans now start on first_table.");
            self.start = table;
            self.last_plan.clear();
        }
        if !plan.is_empty() {
            if plan != self.last_plan {
                content = content.with("steps_on_screen", self.redactor.steps(plan));
            }
            words = words.then(
                "\nThe plan on screen has not been applied. Reply with a whole \
                 plan that replaces it.",
            );
        }
        let typed = Words::of_user(&self.redactor.cover_typed(typed));
        self.prepare(typed.then(words), content)
    }

    fn describe_material(&mut self) -> Content {
        let tables = Content::list(self.grant.tables.iter().enumerate().map(|(index, table)| {
            let is_brief = self.provider.small || index >= TABLES_IN_FULL;
            table
                .profile
                .describe(&table.name, &mut self.redactor, is_brief)
        }));
        let content = Content::default().with("tables", tables);
        if self.grant.files.is_empty() {
            return content;
        }
        let paths = self.grant.files.keys().map(|path| self.redactor.name(path));
        content.with("files", Content::list(paths))
    }

    /// Prepares a request to repair what failed. The error may quote cells, so it goes only if given.
    pub fn report_failure(
        &mut self,
        summary: Words,
        error: Option<&str>,
    ) -> Result<(), PlannerError> {
        let content = error.map(|error| Content::default().with("error", Content::cell(error)));
        self.prepare(
            summary.then(" Reply with a whole corrected version."),
            content.unwrap_or_default(),
        )
    }

    pub fn withhold(&mut self, column: ColumnId, is_withheld: bool) -> Result<(), PlannerError> {
        let Some((read, _)) = self.reading.take() else {
            return Ok(());
        };
        match read.table.as_ref().map(|(table, _)| (*table, column)) {
            Some(place) if is_withheld => _ = self.grant.withheld.insert(place),
            Some(place) => _ = self.grant.withheld.remove(&place),
            None => {}
        }
        self.answer_read(read)
    }

    pub fn refuse(&mut self) -> Result<(), PlannerError> {
        let words =
            "The user chose not to show that. Carry on without it, and say what you assume.";
        self.prepare(words.into(), Content::default())
    }

    fn prepare(&mut self, words: Words, content: Content) -> Result<(), PlannerError> {
        self.reading = None;
        self.next = Some(self.grant.issue(&words, &content)?);
        Ok(())
    }

    fn answer_read(&mut self, read: Read) -> Result<(), PlannerError> {
        match read.answer(&self.grant, &mut self.redactor) {
            Ok(answer) => {
                self.prepare(Words::default(), answer.content)?;
                self.reading = Some((read, answer.columns));
                Ok(())
            }
            Err(refusal) => self.prepare(refusal.into(), Content::default()),
        }
    }

    pub fn request(&self) -> Option<Request> {
        let message = self.next.clone()?;
        let wire = self.provider.wire;
        let small = self.provider.small;
        let style = match wire {
            Wire::Pasted => Style::ToolsInText,
            Wire::OnDevice => Style::OneShot,
            _ => Style::Tools,
        };
        let (path, headers, body) = wire::request(
            &self.provider,
            &self.model,
            &prompt::instructions(style, small, &self.today),
            tools::offered(small),
            [
                self.history.clone(),
                wire::user_turn(wire, &self.call_ids, &message),
            ]
            .concat(),
        );
        // A chat remembers what it was told, so nothing is repeated to it.
        let repeats_values = self.history_holds_values && wire != Wire::Pasted;
        let holds = if repeats_values || self.redactor.has_shown_released_name() {
            message.holds.max(Holds::Allowed)
        } else {
            message.holds
        };
        Some(Request {
            url: format!("{}{path}", self.provider.base),
            headers,
            body,
            message,
            holds,
            answers_read: self.reading.is_some(),
            columns: self.columns_read(),
            constraint: (wire == Wire::OnDevice).then(|| prompt::plan_schema().to_string()),
        })
    }

    fn columns_read(&self) -> Vec<(ColumnId, String, bool)> {
        let Some((
            Read {
                table: Some((table, _)),
                ..
            },
            columns,
        )) = &self.reading
        else {
            return Vec::new();
        };
        let describe = |(id, name): &(ColumnId, String)| {
            (
                *id,
                name.clone(),
                self.grant.withheld.contains(&(*table, *id)),
            )
        };
        columns.iter().map(describe).collect()
    }

    /// Counts a request that left and got no usable reply. It stays ready to be sent again.
    pub fn count_attempt(&mut self) {
        self.grant.spent.requests += 1;
    }
}
