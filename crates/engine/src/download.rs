//! Handing a file over.

use crate::{EngineError, Host};
use ledger::{Base, Digest, Effect, Facts, Kind, Ledger, Outcome, Policy, Proposal};
use std::io::{Seek, SeekFrom};

pub struct Download<F> {
    pub name: String,
    pub file: F,
    pub sha256: Digest,
    pub bytes: u64,
    kind: Kind,
}

impl<F> Effect for Download<F> {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn facts(&self) -> Facts {
        Facts {
            content: self.sha256,
            bytes: self.bytes,
            ..Facts::default()
        }
    }
}

pub async fn propose<H: Host>(
    host: &H,
    kind: Kind,
    name: String,
    file: H::File,
    base: Base,
) -> Result<Proposal<Download<H::File>>, EngineError> {
    let bytes = host.open(&file)?.seek(SeekFrom::End(0))?;
    let sha256 = host.hash(&file).await?;
    Ok(Proposal::new(
        Download {
            name,
            file,
            sha256,
            bytes,
            kind,
        },
        base,
        Policy::Ask,
        host.now(),
        host.random(),
    ))
}

/// Hands the file over, if it still has the bytes that were reviewed.
pub async fn approve<H: Host>(
    host: &H,
    ledger: &mut Ledger<H::Store>,
    proposal: Proposal<Download<H::File>>,
    approved: Digest,
) -> Result<(), EngineError> {
    let permit = ledger.approve(proposal, approved).await?;
    let handed = match host.hash(&permit.effect().file).await {
        Ok(sha256) if sha256 == permit.effect().sha256 => {
            host.deliver(&permit).map_err(EngineError::from)
        }
        Ok(_) => Err(EngineError::Altered),
        Err(cause) => Err(EngineError::Job(cause)),
    };
    let outcome = if handed.is_ok() {
        Outcome::Committed { tokens: None }
    } else {
        Outcome::Failed
    };
    handed.and(
        ledger
            .finish(permit, outcome)
            .await
            .or(Err(EngineError::Afterwards)),
    )
}
