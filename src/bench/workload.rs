//! Populations in the middle of real play.

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use crate::arena::engine::{EXPERT, Engine, in_shape};
use crate::arena::{AutoReset, Genome, Handler, PackedNetwork, Physics};
use crate::backend::{BackendKind, BackendOptions};
use crate::error::Result;
use crate::learn::streams;

/// The pool of states is this many lives, each caught at this many moments, this far apart.
/// That spans two lives of the longer workload, so lengths are as common as they are in play.
const CHAINS: usize = 64;
const MOMENTS: usize = 64;
const TICKS_APART: u32 = 625;
/// A snake's genome is its ancestor's, with this many bytes changed by one.
const MUTATIONS: usize = 8;

/// A kind of play. Every snake has a genome of its own, and is reborn when it dies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Workload {
    /// Slight mutations of `timid.dna`, about 10 segments long.
    Short,
    /// Slight mutations of `expert.dna`, about 45 segments long.
    Long,
}

impl Workload {
    /// Both workloads.
    pub const ALL: [Self; 2] = [Self::Short, Self::Long];

    /// The genome that all of its snakes descend from.
    pub fn ancestor(self) -> Genome {
        match self {
            Self::Short => Genome(*include_bytes!("../../genomes/timid.dna")),
            Self::Long => EXPERT,
        }
    }

    /// Lone snakes, tiled from a pool of warmed-up states. Any first few are a fair sample.
    pub fn populate(self, physics: &Physics, snakes: usize) -> Result<Vec<AutoReset>> {
        let mut engine = Engine::open(
            physics.clone(),
            &BackendOptions::of(BackendKind::Cpu),
            Default::default(),
        )?;
        let ancestor = in_shape(physics, self.ancestor());
        let mutant = |index| mutant(physics, &ancestor, index);
        let mut chains: Vec<_> = (0..CHAINS)
            .map(|chain| AutoReset::new(physics, chain as u64, vec![mutant(chain)]))
            .collect();
        let mut pool = Vec::new();
        for _ in 0..MOMENTS {
            engine.advance(&mut chains, TICKS_APART)?;
            pool.extend(chains.iter().map(|chain| chain.arena().clone()));
        }
        // A stride of one more than the chains steps through both them and the moments.
        let tile = |index: usize| {
            let mut arena = pool[index * (CHAINS + 1) % pool.len()].clone();
            arena.snakes[0].network = mutant(index);
            AutoReset::from(arena)
        };
        Ok(engine.cpu().install(|| (0..snakes).into_par_iter().map(tile).collect()))
    }
}

fn mutant(physics: &Physics, ancestor: &[u8], index: usize) -> Arc<PackedNetwork> {
    let (mut genome, mut rng) = (ancestor.to_vec(), streams::breeder(&[index as u64]));
    for _ in 0..MUTATIONS {
        let gene = &mut genome[rng.random_range(0..ancestor.len())];
        *gene = (*gene as i8).saturating_add(if rng.random() { 1 } else { -1 }) as u8;
    }
    PackedNetwork::bred(physics, genome)
}

/// An upper estimate of the bytes that a population takes.
pub fn footprint(physics: &Physics, snakes: usize) -> u64 {
    // No checkpoint holds a copy of a genome.
    let each = physics.footprints().iter().sum::<u64>() - physics.shape().genome_len() as u64;
    snakes as u64 * each
}
