//! What to ask of Google Sheets and GitHub, and what their replies mean. Nothing here sends or
//! stores anything.

pub mod github;
pub mod sheets;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Sheet(sheets::SheetAddress),
    Repository(github::RepositoryAddress),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ConnectError {
    #[error(
        "That is not the address of a Google Sheet, or of a file or folder on GitHub. Copy it \
         from the browser's address bar."
    )]
    Address,
    #[error("{0} could not be reached. Check the connection, and try again.")]
    Unreachable(String),
    #[error("The reply from {0} could not be understood. Try again.")]
    Garbled(&'static str),
    #[error("Your Google sign-in has expired. Sign in again to go on.")]
    SignedOut,
    #[error(
        "Google allows 60 reads and 60 writes a minute, and they are used up. Wait a minute, and \
         try again."
    )]
    Quota,
    #[error(
        "Google has no such sheet for this account. Check the address, and that it is shared with \
         you."
    )]
    NoSheet,
    #[error(
        "Google does not let this account do that: {}. Sign in with another account, or have \
         the sheet shared with this one.",
        .0.trim_end_matches('.')
    )]
    NoAccess(String),
    #[error("Google refused ({status}): {message}")]
    Refused { status: u16, message: String },
    #[error(
        "GitHub allows 60 requests an hour from one network address, and they are used up. Try \
         again later, or download the file yourself and attach it."
    )]
    RateLimit,
    #[error(
        "GitHub has no such public repository, branch or file. Check the address. If the \
         repository was renamed, use its new one."
    )]
    NotFound,
    #[error("{0} could not answer ({1}): {cause}", cause = likely_cause(*.1))]
    Unavailable(&'static str, u16),
    #[error(
        "“{0}” is kept in Git LFS, so GitHub gives only a pointer to it. Download it yourself, \
         and attach it."
    )]
    Pointer(String),
    #[error(
        "The reply is larger than {0} MB, which is the limit. Download the file yourself, and \
         attach it."
    )]
    TooLarge(usize),
}

fn likely_cause(status: u16) -> &'static str {
    match status {
        408 | 504 => "it took too long. Try again, or with less data.",
        500.. => "its server has a fault. Try again in a few minutes.",
        _ => {
            "the request was turned away, perhaps by a firewall or proxy. Try another network, \
             or download the file and attach it."
        }
    }
}

impl Address {
    pub fn parse(address: &str) -> Result<Address, ConnectError> {
        let address = address.trim();
        let address = address.split_once("://").map_or(address, |(_, rest)| rest);
        let (path, extras) = address.split_once(['?', '#']).unwrap_or((address, ""));
        let parts: Vec<String> = path
            .split('/')
            .filter(|part| !part.is_empty())
            .map(decoded)
            .collect();
        let (host, parts) = parts.split_first().ok_or(ConnectError::Address)?;
        let link = match host.to_lowercase().trim_start_matches("www.") {
            "docs.google.com" => sheets::SheetAddress::parse(parts, extras).map(Address::Sheet),
            "github.com" => github::RepositoryAddress::parse(parts, false).map(Address::Repository),
            "raw.githubusercontent.com" => {
                github::RepositoryAddress::parse(parts, true).map(Address::Repository)
            }
            _ => None,
        };
        link.ok_or(ConnectError::Address)
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'/');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Whether text can stand in a URL's path without leading anywhere else.
fn is_name(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        && !matches!(text, "" | "." | "..")
}
