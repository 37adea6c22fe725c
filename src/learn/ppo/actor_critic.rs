//! The two networks that learn from experience: the snake's own, and a critic.
//!
//! The *mean* of a snake's Gaussian policy is half its first output's sum less its second's. The turn
//! has its sign and grows with it, and the action noise adds to it.

use std::sync::LazyLock;

use fearless_simd::Level;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::experience::{Decision, Experience};
use super::observation::FEATURES;
use crate::arena::{Genome, HIDDEN, Layer};
use crate::genetics::noise::normals;
use crate::learn::adam::Adam;
use crate::learn::backprop;
use crate::learn::parameters::Parameters;
use crate::learn::streams::Rng;
use crate::policy::mlp::{Activation, Activations, Architecture, Column, SAMPLES};
use crate::policy::{Shape, WEIGHT_UNIT};

const GAIN: f32 = 1.0 / WEIGHT_UNIT as f32;
static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::dna);
static ACTOR: LazyLock<Architecture> = LazyLock::new(|| Architecture {
    widths: SHAPE.widths().into(),
    activation: Activation::CentredLogistic,
    gain: GAIN,
});
static CRITIC: LazyLock<Architecture> = LazyLock::new(|| Architecture {
    widths: vec![FEATURES, 64, 16, 1],
    activation: Activation::LeakyRelu,
    gain: 1.0,
});

/// The σ of each layer's first weights, and its share of the learning rate. Inputs are few and faint,
/// so the first layer's weights must be large; the outputs' are multiplied by ten.
const INITIAL_SIGMAS: [f32; 3] = [40.0, 16.0, 0.4];
const RATE_SCALES: [f32; 3] = [6.0, 1.0, 0.3];
const CRITIC_SIGMA: f32 = 0.15;
/// The critic's learning rate, over the actor's.
const CRITIC_RATE: f32 = 0.015;
const BETA_1: f32 = 0.9;
/// A decision has no more gradient once its action has become this much more or less likely.
const CLIP: f32 = 0.2;
/// Past this mean the turn is full and noise teaches nothing, so a weak penalty draws it back.
const SATURATION: f32 = 0.4;
const SATURATION_PENALTY: f32 = 0.05;
/// The gradients of this many decisions are summed first, and then those sums. It fixes the rounding.
const SHARE: usize = 4 * SAMPLES;

/// One step of learning.
pub struct Minibatch<'a> {
    pub experience: &'a Experience,
    /// The decisions to learn from.
    pub batch: &'a [usize],
    /// The σ of their noise, and the learning rate, in units of a byte.
    pub sigma: f32,
    pub rate: f32,
    pub includes_critic: bool,
}

/// The actor's, and the critic's if it learns.
type Gradients = (Vec<f32>, Vec<f32>);

#[derive(Serialize, Deserialize)]
pub struct ActorCritic {
    pub actor: Parameters,
    critic: Vec<f32>,
    optimisers: [Adam; 2],
}

impl ActorCritic {
    pub fn new(rng: &mut Rng, founder: Option<&[u8]>) -> Self {
        let mut actor = Parameters::zeros(&SHAPE, rng.random());
        actor.shift(&SHAPE, normals(rng), |layer| INITIAL_SIGMAS[layer]);
        // Only the outputs' difference is learnt, so their sum starts at zero, where the turn is keenest.
        let (first, second) = actor.genes[Layer::Output.genes()].split_at_mut(HIDDEN + 1);
        second.iter_mut().zip(first).for_each(|(second, first)| *second = -*first);
        Self {
            actor: founder.map_or(actor, |founder| Parameters::of(&SHAPE, founder)),
            critic: normals(rng)
                .take(CRITIC.parameters())
                .map(|normal| normal * CRITIC_SIGMA)
                .collect(),
            optimisers: [&ACTOR, &CRITIC].map(|network| Adam::new(network.parameters(), BETA_1)),
        }
    }

    /// Whether a saved one is whole.
    pub fn is_valid(&self) -> bool {
        let expected = [&ACTOR, &CRITIC].map(|network| network.parameters());
        [self.actor.genes.len(), self.critic.len()] == expected
            && self.optimisers.each_ref().map(Adam::parameters) == expected
    }

    /// The actor, in the nearest bytes.
    pub fn genome(&self) -> Genome {
        let mut genome = Genome::ZERO;
        genome.0.copy_from_slice(&self.actor.genome(&SHAPE));
        genome
    }

    /// Fills in each decision's mean and value.
    pub fn evaluate(&self, simd: Level, experience: &mut Experience) {
        let mut decisions = std::mem::take(&mut experience.decisions);
        decisions.par_chunks_mut(SAMPLES).enumerate().for_each(|(chunk, decisions)| {
            let inputs = experience.columns((chunk * SAMPLES..).take(decisions.len()));
            let means = means(&ACTOR.forward(simd, &self.actor.genes, &inputs));
            let values = values(&CRITIC.forward(simd, &self.critic, &inputs));
            for (sample, decision) in decisions.iter_mut().enumerate() {
                (decision.mean, decision.value) = (means[sample], values[sample]);
            }
        });
        experience.decisions = decisions;
    }

    pub fn learn(&mut self, simd: Level, minibatch: &Minibatch) {
        let advantages =
            || minibatch.batch.iter().map(|&index| minibatch.experience.decisions[index].advantage);
        let count = minibatch.batch.len() as f32;
        let mean = advantages().sum::<f32>() / count;
        let spread =
            (advantages().map(|advantage| (advantage - mean) * (advantage - mean)).sum::<f32>()
                / count)
                .sqrt();
        let normalised = |decision: &Decision| (decision.advantage - mean) / (spread + 1e-6);
        let sum = |(actor, critic): (Vec<_>, Vec<_>)| (backprop::sum(actor), backprop::sum(critic));
        let share = |share: &[usize]| {
            sum(share
                .par_chunks(SAMPLES)
                .map(|indices| self.gradients(simd, minibatch, indices, normalised))
                .unzip())
        };
        let (actor, critic) = sum(minibatch.batch.par_chunks(SHARE).map(share).unzip());
        self.actor.shift(&SHAPE, self.optimisers[0].steps(&actor), |layer| {
            RATE_SCALES[layer] * minibatch.rate
        });
        if minibatch.includes_critic {
            self.optimisers[1].climb(&mut self.critic, &critic, CRITIC_RATE * minibatch.rate);
        }
    }

    /// The gradients over up to [`SAMPLES`] decisions.
    fn gradients(
        &self,
        simd: Level,
        minibatch: &Minibatch,
        indices: &[usize],
        advantage: impl Fn(&Decision) -> f32 + Sync,
    ) -> Gradients {
        let inputs = minibatch.experience.columns(indices.iter().copied());
        let slopes = |outputs: Column, slope: &dyn Fn(&Decision, f32) -> f32| -> Column {
            std::array::from_fn(|sample| {
                indices.get(sample).map_or(0.0, |&index| {
                    slope(&minibatch.experience.decisions[index], outputs[sample])
                })
            })
        };
        let actor = || {
            let activations = ACTOR.forward(simd, &self.actor.genes, &inputs);
            let on_mean = slopes(means(&activations), &|decision, mean| {
                objective_slope(decision, advantage(decision), mean, minibatch.sigma * GAIN)
            });
            let on_outputs = vec![on_mean, on_mean.map(|slope| -slope)];
            backprop::gradient(&ACTOR, simd, &self.actor.genes, (&inputs, &activations), on_outputs)
        };
        let critic = || {
            let activations = CRITIC.forward(simd, &self.critic, &inputs);
            let errors = slopes(values(&activations), &|decision, value| {
                decision.value + decision.advantage - value
            });
            backprop::gradient(&CRITIC, simd, &self.critic, (&inputs, &activations), vec![errors])
        };
        if minibatch.includes_critic { rayon::join(actor, critic) } else { (actor(), Vec::new()) }
    }
}

fn means(actor: &Activations) -> Column {
    let outputs = &actor[actor.len() - 1];
    std::array::from_fn(|sample| (outputs[0][sample] - outputs[1][sample]) / 2.0)
}

fn values(critic: &Activations) -> Column {
    critic[critic.len() - 1][0]
}

/// The slope of the clipped objective at a new `mean`, in units of `sigma`.
fn objective_slope(decision: &Decision, advantage: f32, mean: f32, sigma: f32) -> f32 {
    let noise = f32::from(decision.noise) * GAIN;
    let (then, now) = (noise / sigma, (decision.mean + noise - mean) / sigma);
    let ratio = libm::expf(((then * then - now * now) / 2.0).min(2.0));
    let is_clipped = (ratio - 1.0) * advantage.signum() > CLIP;
    let gain = if is_clipped { 0.0 } else { advantage * ratio * now };
    gain - SATURATION_PENALTY * (mean - mean.clamp(-SATURATION, SATURATION))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::observation::observe;
    use super::*;
    use crate::arena::engine::EXPERT;
    use crate::arena::{Arena, PackedNetwork, Physics, Rules, Stepper};

    #[test]
    fn the_actor_is_the_snakes_own_network() {
        let (rules, actor) = (Rules::default(), Parameters::of(&SHAPE, &EXPERT.0));
        let mut stepper = Stepper::new(Physics::new(&rules).unwrap());
        let mut arena = Arena::new(stepper.physics(), 1, [Arc::new(PackedNetwork::new(EXPERT))]);
        for _ in 0..40 {
            (0..100).for_each(|_| stepper.tick(&mut arena, None).unwrap());
            let visions = stepper.sense(&arena).unwrap();
            let inputs =
                observe(&rules, &arena, &visions[0]).features().map(|feature| [feature; SAMPLES]);
            let sums = &ACTOR.forward(Level::new(), &actor.genes, &inputs)[2];
            for (sum, output) in
                sums.iter().zip(stepper.think(&arena, &visions).unwrap()[0].outputs)
            {
                assert!((1.0 / (1.0 + f64::from(-sum[0]).exp()) - output).abs() < 0.03);
            }
        }
        assert!(arena.is_alive());
    }
}
