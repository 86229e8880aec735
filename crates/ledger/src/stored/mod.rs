//! What is written to storage and to backups, apart from the types that the program works with.
//!
//! A layout that has been released never changes. If a live type gains or loses a field, its mirror
//! here stops compiling, which is the moment to add a version, a migration and a fixture.

mod commit;
mod commit_v1;
mod snapshot;
mod snapshot_v1;
mod snapshot_v2;
mod workbook;

pub use commit_v1::table_id_in_v1;

use crate::{Digest, Kind, LedgerError};
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

/// The stored form of a `Live` value.
pub trait Stored<Live> {
    fn from_live(live: &Live) -> Self;
    fn into_live(self) -> Live;
}

/// Defines a stored type with the same fields as a live one, and the conversions between them.
#[macro_export]
macro_rules! mirror {
    () => {};
    (struct $name:ident for $live:path { $($(#[$meta:meta])* $field:ident: $type:ty,)* } $($rest:tt)*) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        struct $name { $($(#[$meta])* $field: $type,)* }

        impl $crate::stored::Stored<$live> for $name {
            fn from_live(live: &$live) -> Self {
                Self { $($field: $crate::stored::Stored::from_live(&live.$field),)* }
            }

            fn into_live(self) -> $live {
                $live { $($field: $crate::stored::Stored::into_live(self.$field),)* }
            }
        }
        $crate::mirror!($($rest)*);
    };
    (enum $name:ident for $live:path {
        $($variant:ident $(($inner:ident: $inner_type:ty))? $({ $($field:ident: $type:ty),* })?,)*
    } $($rest:tt)*) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[allow(clippy::enum_variant_names, reason = "the names are part of the stored format")]
        enum $name { $($variant $(($inner_type))? $({ $($field: $type),* })?,)* }

        const _: () = {
            use $crate::stored::Stored;
            type Live = $live;
            impl Stored<Live> for $name {
                fn from_live(live: &Live) -> Self {
                    match live {$(
                        Live::$variant $(($inner))? $({ $($field),* })? =>
                            Self::$variant $((Stored::from_live($inner)))? $({ $($field: Stored::from_live($field)),* })?,
                    )*}
                }

                fn into_live(self) -> Live {
                    match self {$(
                        Self::$variant $(($inner))? $({ $($field),* })? =>
                            Live::$variant $((Stored::into_live($inner)))? $({ $($field: Stored::into_live($field)),* })?,
                    )*}
                }
            }
        };
        $crate::mirror!($($rest)*);
    };
}

/// For values whose JSON is itself fixed: plain ones, and those of the ledger's lines and of
/// recipes.
macro_rules! stored_as_they_are {
    ($($type:ty),*) => {$(
        impl Stored<$type> for $type {
            fn from_live(live: &$type) -> Self {
                live.clone()
            }

            fn into_live(self) -> $type {
                self
            }
        }
    )*};
}

stored_as_they_are!(
    bool,
    char,
    u32,
    u64,
    usize,
    String,
    Range<u32>,
    RangeInclusive<u32>,
    (u32, u32),
    (u32, String),
    BTreeSet<u32>,
    BTreeSet<String>
);
stored_as_they_are!(
    Digest,
    Kind,
    table::TableId,
    table::Tag,
    origin::ReadOptions
);

impl<Live, S: Stored<Live>> Stored<Vec<Live>> for Vec<S> {
    fn from_live(live: &Vec<Live>) -> Self {
        live.iter().map(S::from_live).collect()
    }

    fn into_live(self) -> Vec<Live> {
        self.into_iter().map(S::into_live).collect()
    }
}

impl<Live, S: Stored<Live>> Stored<Option<Live>> for Option<S> {
    fn from_live(live: &Option<Live>) -> Self {
        live.as_ref().map(S::from_live)
    }

    fn into_live(self) -> Option<Live> {
        self.map(S::into_live)
    }
}

impl<Live, S: Stored<Live>> Stored<Rc<Live>> for Box<S> {
    fn from_live(live: &Rc<Live>) -> Self {
        Box::new(S::from_live(live))
    }

    fn into_live(self) -> Rc<Live> {
        Rc::new(S::into_live(*self))
    }
}

impl<Live, S: Stored<Live>> Stored<BTreeMap<String, Live>> for BTreeMap<String, S> {
    fn from_live(live: &BTreeMap<String, Live>) -> Self {
        live.iter()
            .map(|(key, value)| (key.clone(), S::from_live(value)))
            .collect()
    }

    fn into_live(self) -> BTreeMap<String, Live> {
        self.into_iter()
            .map(|(key, value)| (key, value.into_live()))
            .collect()
    }
}

/// The version of a stored object, which must be one that this program knows. One with none is
/// version 1.
pub fn format_of(bytes: &[u8], newest: u32) -> Result<u32, LedgerError> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: Option<u32>,
    }
    match parse::<Versioned>(bytes)?.format.unwrap_or(1) {
        format if format > newest => Err(LedgerError::Newer(format)),
        format => Ok(format),
    }
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, LedgerError> {
    serde_json::from_slice(bytes).map_err(|_| LedgerError::Damaged(Digest::of(bytes)))
}

/// An object's JSON, with its version first.
pub fn to_json(format: u32, body: impl serde::Serialize) -> String {
    #[derive(serde::Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_string(&Versioned { format, body }).unwrap_or_default()
}
