use crate::{Digest, Facts, Item, Items, Key, Kind, Policy};
use serde::Serialize;
use std::collections::BTreeMap;

pub trait Effect {
    fn kind(&self) -> Kind;
    /// `content` must hash all that the effect would do.
    fn facts(&self) -> Facts;
}

/// What an effect was prepared from. If any of it has moved, the effect is a conflict.
#[derive(Clone, Debug, Serialize)]
pub enum Base {
    Items {
        /// `None` says that there must still be no such item.
        expected: BTreeMap<Key, Option<Item>>,
        /// Names that the effect gives to tables, which no other may have taken.
        free_names: Vec<String>,
    },
    /// The whole workspace, at this commit.
    Commit(Option<Digest>),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Moved {
    #[error("the workspace")]
    Workspace,
    #[error("{}", table::text::quoted(.0))]
    Item(String),
}

impl Base {
    pub const NOTHING: Base = Base::Items {
        expected: BTreeMap::new(),
        free_names: Vec::new(),
    };

    pub fn of(keys: impl IntoIterator<Item = Key>, items: &Items) -> Base {
        let expected = keys
            .into_iter()
            .map(|key| (key.clone(), items.get(&key).cloned()));
        Base::Items {
            expected: expected.collect(),
            free_names: Vec::new(),
        }
    }

    /// What a write changes or names, and the other items that it read.
    pub fn of_write(
        write: &crate::Write,
        read: impl IntoIterator<Item = Key>,
        items: &Items,
    ) -> Base {
        let mut base = Base::of(write.edits.keys().cloned().chain(read), items);
        if let Base::Items { free_names, .. } = &mut base {
            free_names.extend(write.edits.values().flatten().map(|item| item.name.clone()));
        }
        base
    }

    pub fn moved(&self, commit: Option<Digest>, items: &Items) -> Vec<Moved> {
        let (expected, free_names) = match self {
            Base::Commit(expected) if *expected == commit => return Vec::new(),
            Base::Commit(_) => return vec![Moved::Workspace],
            Base::Items {
                expected,
                free_names,
            } => (expected, free_names),
        };
        let changed = expected
            .iter()
            .filter(|(key, item)| items.get(key) != item.as_ref());
        let changed = changed.filter_map(|(key, item)| item.as_ref().or(items.get(key)));
        let others = items
            .iter()
            .filter(|(key, _)| !expected.contains_key(key))
            .map(|(_, item)| item);
        let in_the_way = others.filter(|item| free_names.iter().any(|name| item.has_name(name)));
        changed
            .chain(in_the_way)
            .map(|item| Moved::Item(item.name.clone()))
            .collect()
    }
}

/// An effect that cannot be altered, and can be approved once: approving consumes it.
pub struct Proposal<E> {
    pub(crate) id: Digest,
    pub(crate) effect: E,
    pub(crate) base: Base,
    pub(crate) policy: Policy,
    pub(crate) facts: Facts,
    pub(crate) at: u64,
}

impl<E: Effect> Proposal<E> {
    /// `nonce` tells apart two proposals of the same thing.
    pub fn new(effect: E, base: Base, policy: Policy, at: u64, nonce: u64) -> Self {
        let mut facts = effect.facts();
        if let Base::Items { expected, .. } = &base {
            facts
                .sources
                .extend(expected.values().flatten().map(|item| item.object));
        }
        facts.sources.truncate(64);
        facts.recipient = facts
            .recipient
            .map(|recipient| recipient.chars().take(160).collect());
        let id = Digest::of_json(&(effect.kind(), &facts, &base, policy, at, nonce));
        Proposal {
            id,
            effect,
            base,
            policy,
            facts,
            at,
        }
    }

    pub fn id(&self) -> Digest {
        self.id
    }

    pub fn effect(&self) -> &E {
        &self.effect
    }

    pub fn policy(&self) -> Policy {
        self.policy
    }

    pub fn base(&self) -> &Base {
        &self.base
    }
}

/// Proof that an effect was approved and has been recorded as started. Only the ledger makes one.
#[must_use = "an effect must be finished"]
pub struct Permit<E>(pub(crate) Proposal<E>);

impl<E> Permit<E> {
    pub fn id(&self) -> Digest {
        self.0.id
    }

    pub fn effect(&self) -> &E {
        &self.0.effect
    }
}
