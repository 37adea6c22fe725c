//! Sharing a run among the ranks of a cluster.
//!
//! Every rank keeps the whole state and breeds the same policies from it, so after the start only
//! outcomes travel. Rank 0 alone has the folder.

use super::settings::Settings;
use super::trainer::Trainer;
use crate::backend::Cluster;
use crate::error::{Error, Result};

/// Rank 0's side of handing the run over.
pub fn send(cluster: Cluster, settings: &Settings, trainer: &Trainer) -> Result<()> {
    settings.config.validate_for(cluster)?;
    if cluster.ranks() > 1 {
        let mut payload = Vec::new();
        super::checkpoint::encode(settings, trainer, &mut payload).map_err(|cause| {
            Error::Invalid(format!("cannot send the run to the other ranks: {cause}"))
        })?;
        cluster.exchange(serde_bytes::ByteBuf::from(payload))?;
    }
    Ok(())
}

/// Every other rank's side.
pub fn receive(cluster: Cluster) -> Result<(Settings, Trainer)> {
    super::checkpoint::decode(&cluster.exchange(serde_bytes::ByteBuf::new())?[0])
}
