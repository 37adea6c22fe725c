//! Sharing a run among the ranks of a cluster.
//!
//! Every rank keeps the whole state and breeds the same snakes from it, so after the start only
//! outcomes travel. Rank 0 alone has the folder.

use super::config::Config;
use super::trainer::Trainer;
use crate::backend::Cluster;
use crate::error::{Error, Result};

/// Rank 0's side of handing the run over.
pub fn send(cluster: Cluster, config: &Config, trainer: &Trainer) -> Result<()> {
    config.validate_for(cluster)?;
    if cluster.ranks() > 1 {
        let mut payload = Vec::new();
        super::checkpoint::encode(config, trainer, &mut payload).map_err(|cause| {
            Error::Invalid(format!("cannot send the run to the other ranks: {cause}"))
        })?;
        cluster.exchange(serde_bytes::ByteBuf::from(payload))?;
    }
    Ok(())
}

/// Every other rank's side.
pub fn receive(cluster: Cluster) -> Result<(Config, Trainer)> {
    super::checkpoint::decode(&cluster.exchange(serde_bytes::ByteBuf::new())?[0])
}
