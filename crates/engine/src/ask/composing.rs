//! From the user's words to a request about the open table and the plan on screen.

use super::{Asker, Task, provider};
use crate::activity::Activity;
use crate::{Host, Outcome};
use ledger::{Key, Policy, Source};
use planner::{Conversation, GrantedTable, Material, Profile};
use protocol::AskSettings;
use std::rc::Rc;
use table::TableId;

impl<H: Host> Asker<'_, H> {
    pub(super) async fn compose(&mut self, words: String, settings: AskSettings) -> Outcome {
        self.asking.ready = None;
        let table = self.context.current()?;
        // What one provider was told never passes to another.
        let goes_on = |task: &&Task| {
            task.settings == settings
                && task.conversation.has_begun()
                && task.conversation.knows(table)
                && self.context.workspace.moved(&task.base).is_empty()
        };
        let mut task = match self.asking.task.as_ref().filter(goes_on) {
            Some(task) => task.clone(),
            None => self.begin_task(table, settings).await?,
        };
        let mut steps = Vec::new();
        let mut stages = Vec::new();
        task.told_of.clear();
        if let Activity::Planning(planning) = &*self.activity
            && let Some(planning) = planning.changes()
        {
            steps = planning.record().steps();
            task.told_of = planning.record().step_ids();
            for index in 0..=planning.run.stages().len() {
                let tables = planning.run.state_before(index).context.tables();
                stages.extend(tables.map(|(_, table)| table));
            }
        }
        task.conversation.say(&words, table, &steps, &stages)?;
        self.make_ready(
            task,
            Some(words),
            "What the AI will see".into(),
            Policy::Ask,
        );
        Ok(())
    }

    async fn begin_task(&mut self, start: TableId, settings: AskSettings) -> Outcome<Task> {
        let workspace = &self.context.workspace;
        self.asking.profiles.retain(|version, _| {
            workspace
                .items()
                .values()
                .any(|item| item.object == *version)
        });
        let mut others = workspace.tables();
        others.retain(|(id, _)| *id != start && !settings.without_tables.contains(id));
        let others: Vec<_> = others
            .into_iter()
            .map(|(id, item)| (id, item.name.clone()))
            .collect();
        let mut material = Material {
            tables: vec![self.grant(start).await?],
            released_names: settings.released_names.iter().cloned().collect(),
            today: self.context.host().today(),
            ..Material::default()
        };
        let mut unreadable = Vec::new();
        for (id, name) in others {
            match self.grant(id).await {
                Ok(table) => material.tables.push(table),
                Err(_) => unreadable.push(name),
            }
        }
        for path in &settings.with_files {
            if !planner::secrets::is_credential_path(path)
                && let Ok(text) = self.context.workspace.text(path).await
            {
                material.files.insert(path.clone(), text);
            }
        }
        let tables = material.tables.iter().map(|table| Key::Table(table.id));
        let files = material.files.keys().cloned().map(Key::File);
        let base = self.context.workspace.base(tables.chain(files));
        let model = settings.model.trim().to_owned();
        Ok(Task {
            conversation: Conversation::new(provider(&settings.provider)?, model, material),
            settings,
            told_of: Vec::new(),
            unreadable,
            base,
            granted: None,
        })
    }

    async fn grant(&mut self, id: TableId) -> Outcome<GrantedTable> {
        let item = self.context.workspace.table_item(id)?.clone();
        let profile = match self.asking.profiles.get(&item.object) {
            Some(profile) => profile.clone(),
            None => Rc::new(Profile::of(&self.context.workspace.table(id).await?)),
        };
        self.asking.profiles.insert(item.object, profile.clone());
        Ok(GrantedTable {
            id,
            is_imported: matches!(item.source, Source::Import { .. }),
            name: item.name,
            profile,
        })
    }
}
