//! Q-learning (Watkins, 1989) with a table and Boltzmann's choice, in many environments at once.
//!
//! In a *cycle*, each group of environments learns into a copy of the table, and the copies are then
//! averaged. The groups follow only the population, so the threads decide nothing. One environment
//! alone is the textbook's learner.

mod settings;
mod worker;

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use settings::QLearningSettings;

use super::backprop::approach;
use super::explorers::{Explorers, Shard};
use super::learner::{Advance, Candidates, Learner, Report, Setup, Traits};
use super::schedule;
use crate::backend::{Backend, Demand};
use crate::env::MAX_COUNT;
use crate::error::Result;
use crate::policy::{Policy, PolicyKind, QTable};
use worker::{MOVES, Worker};

const CYCLES_PER_ROUND: u64 = 32;
const MAX_COPIES: usize = 64;

/// Each list is a table's values.
#[derive(Serialize, Deserialize)]
pub struct QLearning {
    /// Cycles before this one.
    cycle: u64,
    #[serde(with = "crate::pod_bytes")]
    values: Vec<f32>,
    /// As they were when the round began.
    #[serde(with = "crate::pod_bytes")]
    before: Vec<f32>,
    /// Their running average, which has shed their jitter.
    #[serde(with = "crate::pod_bytes")]
    average: Vec<f32>,
    explorers: Explorers,
}

impl Learner for QLearning {
    type Settings = QLearningSettings;
    const TRAITS: Traits = Traits {
        kind: PolicyKind::Table,
        population: 64,
        steps: 64_000_000,
        demand: Demand::SoloEnvs,
        candidates: Candidates::Best,
        follows_fitness: false,
        refusal: |world| {
            let reason = "lists each action's value in each state, and here the states are too many or the actions continuous";
            QTable::size(&world.spec()).is_none().then_some(reason)
        },
    };

    fn new(setup: &Setup, _: &QLearningSettings, backend: &mut Backend) -> Result<Self> {
        let blank = QTable::blank(&setup.spec, 0.0)?;
        let values =
            setup.founder.as_ref().and_then(Policy::as_table).unwrap_or(&blank).values().to_vec();
        let explorers = Explorers::new(setup, backend.cpu());
        Ok(Self { cycle: 0, before: values.clone(), average: values.clone(), values, explorers })
    }

    fn fork(
        &mut self,
        _: &Setup,
        setup: &Setup,
        _: &QLearningSettings,
        backend: &mut Backend,
    ) -> Result<()> {
        self.explorers = Explorers::new(setup, backend.cpu());
        self.cycle -= self.cycle % CYCLES_PER_ROUND;
        Ok(())
    }

    /// The copies and their counts, and each environment twice.
    fn footprint(setup: &Setup, _: &QLearningSettings, _: &Backend) -> u64 {
        let table = QTable::size(&setup.spec).unwrap_or(0) * size_of::<f32>();
        ((2 * MAX_COPIES.min(setup.population) + 6) * table) as u64
            + 2 * setup.population as u64 * setup.world.bytes_per_env()
    }

    fn is_valid(&self, setup: &Setup, _: &QLearningSettings) -> bool {
        let is_whole = |values: &Vec<f32>| QTable::new(&setup.spec, values.clone(), 0.0).is_ok();
        self.cycle < MAX_COUNT
            && [&self.values, &self.before, &self.average].into_iter().all(is_whole)
            && self.explorers.is_valid(setup)
    }

    fn advance(
        &mut self,
        setup: &Setup,
        settings: &QLearningSettings,
        backend: &mut Backend,
        _: u32,
    ) -> Result<Advance> {
        let table = QTable::new(&setup.spec, self.values.clone(), 0.0)?;
        let play = |group: &mut [Shard]| {
            let mut worker = Worker::new(&table, settings);
            group.iter_mut().for_each(|shard| worker.play(shard));
            worker
        };
        let shards = self.explorers.shards(setup, backend.cpu())?;
        let size = shards.len().div_ceil(MAX_COPIES);
        // One duel plays a cycle in about the time that it takes to wake a thread.
        let copies: Vec<_> = match shards.len().min(backend.cpu().threads()) {
            1 => shards.chunks_mut(size).map(play).collect(),
            _ => backend.cpu().install(|| shards.par_chunks_mut(size).map(play).collect()),
        };
        merge(&mut self.values, &copies);
        self.cycle += 1;
        let steps = (setup.population * MOVES) as u64;
        let is_last = self.cycle.is_multiple_of(CYCLES_PER_ROUND);
        Ok((steps, is_last.then(|| self.end_round(settings, steps * CYCLES_PER_ROUND))))
    }

    /// Where a state hides much, the best action alone may lead round in circles, so some chance may do better.
    fn candidates(
        &mut self,
        setup: &Setup,
        settings: &QLearningSettings,
        count: usize,
    ) -> Result<Vec<Policy>> {
        let temperature = settings.temperature as f32;
        let tables = [0.0, 1.0, 0.25]
            .into_iter()
            .flat_map(|share| [&self.average, &self.values].map(|values| (values, share)));
        tables
            .take(count)
            .map(|(values, share)| {
                Ok(QTable::new(&setup.spec, values.clone(), share * temperature)?.into())
            })
            .collect()
    }

    fn samples(
        &self,
        setup: &Setup,
        settings: &QLearningSettings,
        indices: Range<usize>,
    ) -> Vec<Policy> {
        let table = QTable::new(&setup.spec, self.values.clone(), settings.temperature as f32);
        table.map_or(Vec::new(), |table| vec![table.into(); indices.len()])
    }
}

impl QLearning {
    fn end_round(&mut self, settings: &QLearningSettings, steps: u64) -> Report {
        let generation = self.cycle / CYCLES_PER_ROUND;
        let changes =
            self.values.iter().zip(&self.before).map(|(now, before)| f64::from(now - before));
        let table_change = Some(changes.map(|change| change * change).sum());
        self.before.copy_from_slice(&self.values);
        approach(&mut self.average, &self.values, schedule::averaging(generation));
        let (lives, mutation_rate) = (self.explorers.take_lives(), settings.temperature);
        Report { generation, steps, lives, mutation_rate, table_change, ..Report::default() }
    }
}

/// Makes each value the mean of its copies, each counted as often as it was updated.
fn merge(values: &mut [f32], copies: &[Worker]) {
    let mut sums = vec![[0.0f64; 2]; values.len()];
    for Worker { values, updates, .. } in copies {
        for (([sum, count], &value), &updates) in sums.iter_mut().zip(values).zip(updates) {
            *sum += f64::from(updates) * f64::from(value);
            *count += f64::from(updates);
        }
    }
    for (value, [sum, count]) in values.iter_mut().zip(sums) {
        *value = if count > 0.0 { (sum / count) as f32 } else { *value };
    }
}
