//! Commits: each a whole list of the workspace's tables and files, with its parent.

use crate::{Digest, Items, Kind};
use serde::Serialize;

/// What Undo and Redo do after a commit. Together these form two stacks inside the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub enum Turn {
    #[default]
    Change,
    Undo {
        undo_stack: Vec<Digest>,
    },
    Redo {
        next_redo: Option<Digest>,
    },
    /// There is nothing before this commit to go back to, except in a history that it restored.
    Start {
        undo_stack: Vec<Digest>,
    },
    /// A restore over a workspace. Undo goes through the restored history, and then takes back the
    /// restore.
    Restore {
        undo_stack: Vec<Digest>,
    },
}

impl Turn {
    /// A commit's title as the history shows it.
    pub fn titled(&self, title: &str) -> String {
        match self {
            Turn::Undo { .. } => format!("Undoes: {title}"),
            Turn::Redo { .. } => format!("Redoes: {title}"),
            Turn::Change | Turn::Start { .. } | Turn::Restore { .. } => title.to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    pub parent: Option<Digest>,
    pub proposal: Digest,
    pub at: u64,
    pub kind: Kind,
    /// For an Undo or a Redo, that of the change concerned.
    pub title: String,
    pub turn: Turn,
    pub items: Items,
    /// A text object that says how to make the change again.
    pub record: Option<Digest>,
    /// The one earlier commit that this undoes alone.
    pub takes_back: Option<Digest>,
    /// The last commit of the history that a restore brought.
    pub restored: Option<Digest>,
    /// The ledgers of restored workspaces, as text objects.
    pub ledgers: Vec<Digest>,
}

impl Commit {
    /// The commit that Undo would take back, then those to turn to when its history runs out.
    pub fn undo_stack(&self, own: Digest) -> Vec<Digest> {
        match &self.turn {
            Turn::Undo { undo_stack } | Turn::Start { undo_stack } => undo_stack.clone(),
            Turn::Restore { undo_stack } => [undo_stack, &[own][..]].concat(),
            Turn::Change | Turn::Redo { .. } => vec![own],
        }
    }

    pub fn redo_target(&self, own: Digest) -> Option<Digest> {
        match self.turn {
            Turn::Undo { .. } => Some(own),
            Turn::Redo { next_redo } => next_redo,
            Turn::Change | Turn::Start { .. } | Turn::Restore { .. } => None,
        }
    }

    /// The commits before this one, the restored history first.
    pub fn earlier(&self) -> impl DoubleEndedIterator<Item = Digest> + use<> {
        [self.restored, self.parent].into_iter().flatten()
    }

    /// The objects that it names, apart from commits, each with whether it is a table's snapshot.
    pub fn objects(&self) -> Vec<(Digest, bool)> {
        let mut objects = Vec::new();
        for (key, item) in &self.items {
            objects.push((item.object, key.table().is_some()));
            objects.extend(item.import().map(|import| (import, true)));
            objects.extend(item.record().map(|record| (record, false)));
        }
        objects.extend(
            self.record
                .iter()
                .chain(&self.ledgers)
                .map(|text| (*text, false)),
        );
        objects
    }
}
