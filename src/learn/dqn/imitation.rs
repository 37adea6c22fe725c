//! Fitting a network to a founder's values. That works whatever the founder's layers are.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::q_network::{QNetwork, Rows, Targets};
use crate::backend::Backend;
use crate::env::Buffers;
use crate::error::Result;
use crate::learn::adam::Adam;
use crate::learn::learner::Setup;
use crate::learn::streams::{self, Purpose, Rng};
use crate::policy::{Actor, Policy};

/// Its steps in all and in one call, the observations in each, and the size of the first.
const STEPS: u32 = 2000;
const STEPS_IN_CALL: usize = 20;
const BATCH: usize = 256;
const FIRST_RATE: f32 = 0.02;
/// In a world of too many states to list, it learns from this many ticks of this many of the founder's episodes.
const TICKS: u64 = 1024;
const EPISODES: u64 = 16;

#[derive(Serialize, Deserialize)]
pub struct Imitation {
    steps: u32,
    rng: Rng,
    /// Some observations, and what the founder makes of them.
    #[serde(skip)]
    examples: [Vec<f32>; 2],
}

impl Imitation {
    pub fn new(seed: u64) -> Self {
        Self { steps: 0, rng: streams::breeder(&[seed, u64::MAX]), examples: Default::default() }
    }

    /// Takes some steps, and says whether any are left.
    pub fn advance(
        &mut self,
        setup: &Setup,
        backend: &Backend,
        q: &QNetwork,
        network: &mut [f32],
        optimiser: &mut Adam,
    ) -> Result<bool> {
        let Some(founder) = &setup.founder else { return Ok(false) };
        if self.examples[0].is_empty() {
            self.examples = examples(setup, backend, founder)?;
        }
        let ([observations, values], [inputs, outputs]) = (&self.examples, setup.spec.widths());
        backend.cpu().install(|| {
            for step in (self.steps..STEPS).take(STEPS_IN_CALL) {
                let drawn = [(); BATCH].map(|()| self.rng.random_range(0..values.len() / outputs));
                let write = |row: usize, place: &mut [f32]| {
                    place.copy_from_slice(&observations[drawn[row] * inputs..][..inputs])
                };
                let rows = Rows::new(BATCH, inputs, write);
                let mut targets = Targets::new(q, &rows);
                for (row, example) in drawn.into_iter().enumerate() {
                    (0..outputs).for_each(|action| {
                        targets.add(row, action, 1.0, values[example * outputs + action])
                    });
                }
                let gradient = q.gradient(backend.cpu().level, network, &rows, &targets);
                optimiser.climb(
                    network,
                    &gradient,
                    FIRST_RATE * (1.0 - step as f32 / STEPS as f32),
                );
                self.steps += 1;
            }
        });
        Ok(self.steps < STEPS)
    }
}

fn examples(setup: &Setup, backend: &Backend, founder: &Policy) -> Result<[Vec<f32>; 2]> {
    let (mut actor, inputs) = (Actor::new(founder, &setup.spec)?, setup.spec.observations.len);
    let mut observations = vec![0.0; setup.spec.observations.states().unwrap_or(0) * inputs];
    (0..)
        .zip(observations.chunks_mut(inputs))
        .for_each(|(state, place)| setup.spec.observations.write_state(state, place));
    if observations.is_empty() {
        let count = EPISODES as usize;
        let (mut envs, mut buffers) = (backend.envs(count)?, Buffers::new(&setup.spec, count));
        let (mut actions, mut has_ended) = (vec![0.0; count], vec![true; count]);
        for tick in 0..TICKS {
            let seed = |env| streams::seed(Purpose::Training, &[setup.seed, tick, env]);
            envs.reset(
                &Vec::from_iter((0..EPISODES).map(seed)),
                Some(&has_ended),
                &mut buffers.observations,
            )?;
            observations.extend(&buffers.observations);
            actor.act(&buffers.observations, &mut actions)?;
            envs.step(&actions, buffers.step())?;
            has_ended = (0..count).map(|env| buffers.is_done(env)).collect();
        }
    }
    let values = actor.outputs(&observations)?.into();
    Ok([observations, values])
}
