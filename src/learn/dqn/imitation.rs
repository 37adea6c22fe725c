//! Fitting a network to a founder's values. That works whatever the founder's layers are.

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::climb;
use crate::agent::QNetwork;
use crate::agent::perceptron::Perceptron;
use crate::grid::Glance;
use crate::learn::adam::Adam;
use crate::learn::streams::{self, Rng};

/// Its steps in all and in one stint, the glances in each, and the size of the first.
const STEPS: u32 = 2000;
const STEPS_IN_STINT: u32 = 50;
const BATCH: usize = 256;
const FIRST_RATE: f32 = 0.02;

#[derive(Serialize, Deserialize)]
pub struct Imitation {
    steps: u32,
    rng: Rng,
}

impl Imitation {
    pub fn new(seed: u64) -> Self {
        Self { steps: 0, rng: streams::breeder(&[seed, u64::MAX]) }
    }

    /// Takes some steps, and says whether any are left.
    pub fn advance(
        &mut self,
        network: &mut Perceptron,
        optimiser: &mut Adam,
        founder: &QNetwork,
    ) -> bool {
        let all: Vec<_> = Glance::all().collect();
        for step in (self.steps..STEPS).take(STEPS_IN_STINT as usize) {
            let glances: Vec<_> = all.sample(&mut self.rng, BATCH).copied().collect();
            let gradient = network.gradient(&glances, |index, values| {
                std::array::from_fn(|way| founder.values(glances[index])[way] - values[way])
            });
            climb(network, optimiser, &gradient, FIRST_RATE * (1.0 - step as f32 / STEPS as f32));
            self.steps += 1;
        }
        self.steps < STEPS
    }
}
