//! The two networks that learn from experience: the snake's own, and a critic.
//!
//! The *mean* of a snake's Gaussian policy is half its first output's sum less its second's. The turn
//! has its sign and grows with it, and the action noise adds to it.

use std::borrow::Cow;
use std::sync::LazyLock;

use fearless_simd::Level;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::experience::{Decision, Experience};
use super::observation::{FEATURES, extra_input};
use crate::arena::{HIDDEN, INPUTS};
use crate::genetics::noise::normals;
use crate::learn::adam::Adam;
use crate::learn::backprop;
use crate::learn::parameters::Parameters;
use crate::learn::streams::Rng;
use crate::policy::mlp::{Activation, Activations, Architecture, Column, SAMPLES};
use crate::policy::{Shape, WEIGHT_UNIT};

const GAIN: f32 = 1.0 / WEIGHT_UNIT as f32;
static CRITIC: LazyLock<Architecture> = LazyLock::new(|| Architecture {
    widths: vec![FEATURES, 64, 16, 1],
    activation: Activation::LeakyRelu,
    gain: 1.0,
});

/// The σ of the first weights, and the share of the learning rate, [by layer](by_layer). Inputs are few
/// and faint, so the first layer's weights must be large; the outputs' are multiplied by ten.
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
    /// The actor's.
    pub shape: &'a Shape,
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
    pub fn new(shape: &Shape, rng: &mut Rng, founder: Option<&[u8]>) -> Self {
        let mut actor = Parameters::zeros(shape, rng.random());
        actor.shift(shape, normals(rng), by_layer(shape, INITIAL_SIGMAS));
        // Only the outputs' difference is learnt, so their sum starts at zero, where the turn is keenest.
        let (first, second) = output_neurons(shape, &mut actor.genes);
        second.iter_mut().zip(first).for_each(|(second, first)| *second = -*first);
        Self {
            actor: founder.map_or(actor, |founder| Parameters::of(shape, founder)),
            critic: normals(rng)
                .take(CRITIC.parameters())
                .map(|normal| normal * CRITIC_SIGMA)
                .collect(),
            optimisers: [&architecture(shape), &CRITIC]
                .map(|network| Adam::new(network.parameters(), BETA_1)),
        }
    }

    /// Whether a saved one is whole.
    pub fn is_valid(&self, shape: &Shape) -> bool {
        let expected = [&architecture(shape), &CRITIC].map(|network| network.parameters());
        [self.actor.genes.len(), self.critic.len()] == expected
            && self.optimisers.each_ref().map(Adam::parameters) == expected
    }

    /// Fills in each decision's mean and value.
    pub fn evaluate(&self, simd: Level, shape: &Shape, experience: &mut Experience) {
        let actor = architecture(shape);
        let mut decisions = std::mem::take(&mut experience.decisions);
        decisions.par_chunks_mut(SAMPLES).enumerate().for_each(|(chunk, decisions)| {
            let inputs = experience.columns((chunk * SAMPLES..).take(decisions.len()));
            let means =
                means(&actor.forward(simd, &self.actor.genes, &actors_inputs(shape, &inputs)));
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
        let rates = by_layer(minibatch.shape, RATE_SCALES.map(|scale| scale * minibatch.rate));
        self.actor.shift(minibatch.shape, self.optimisers[0].steps(&actor), rates);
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
            let (actor, inputs) =
                (architecture(minibatch.shape), actors_inputs(minibatch.shape, &inputs));
            let activations = actor.forward(simd, &self.actor.genes, &inputs);
            let on_mean = slopes(means(&activations), &|decision, mean| {
                objective_slope(decision, advantage(decision), mean, minibatch.sigma * GAIN)
            });
            let on_outputs = vec![on_mean, on_mean.map(|slope| -slope)];
            backprop::gradient(&actor, simd, &self.actor.genes, (&inputs, &activations), on_outputs)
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

fn architecture(shape: &Shape) -> Architecture {
    Architecture {
        widths: shape.widths().into(),
        activation: Activation::CentredLogistic,
        gain: GAIN,
    }
}

/// The function from a layer to its size: the first, that of a later hidden layer, or the outputs'.
/// The last two are smaller where they sum more neurons than the default network's do.
fn by_layer(shape: &Shape, [first, later, outputs]: [f32; 3]) -> impl Fn(usize) -> f32 {
    let widths = shape.widths();
    move |layer| {
        let size = if layer + 2 < widths.len() { later } else { outputs };
        if layer == 0 { first } else { size * (HIDDEN as f32 / widths[layer] as f32).sqrt() }
    }
}

/// The weights and the bias of each of the two outputs.
pub fn output_neurons<'a, T>(shape: &Shape, genes: &'a mut [T]) -> (&'a mut [T], &'a mut [T]) {
    let (outputs, inputs) = shape.layers().last().unwrap_or_default();
    genes[outputs].split_at_mut(inputs + 1)
}

/// What the snake itself is told, of the critic's features.
fn actors_inputs<'a>(shape: &Shape, features: &'a [Column]) -> Cow<'a, [Column]> {
    let mut inputs = Cow::from(&features[..INPUTS]);
    for input in shape.extra_inputs.iter() {
        inputs.to_mut().push(extra_input(input, features));
    }
    inputs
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
    use super::super::observation::observe;
    use super::*;
    use crate::arena::engine::{EXPERT, in_shape};
    use crate::arena::{Arena, PackedNetwork, Physics, Rules, Stepper};
    use crate::env::{ExtraInputs, Topology};

    #[test]
    fn the_actor_is_the_snakes_own_network() {
        let large = Topology::new(&[20, 40, 9], ExtraInputs::ALL, 0).unwrap();
        for topology in [Topology::of(&[HIDDEN, HIDDEN]), large] {
            let physics = Physics::new(&Rules::default()).unwrap().with_topology(topology).unwrap();
            let (shape, genome) = (physics.shape(), in_shape(&physics, EXPERT));
            let (actor, mut stepper) =
                (Parameters::of(shape, &genome), Stepper::new(physics.clone()));
            let mut arena = Arena::new(&physics, 1, [PackedNetwork::bred(&physics, genome)]);
            while arena.is_alive() && arena.tick < 4000 {
                let visions = stepper.sense(&arena).unwrap();
                let features = observe(physics.rules(), &arena, &visions[0]).features();
                let features = features.map(|feature| [feature; SAMPLES]);
                let inputs = actors_inputs(shape, &features);
                let sums = architecture(shape).forward(Level::new(), &actor.genes, &inputs);
                let activity = stepper.think(&arena, &visions).unwrap().remove(0);
                for (sum, output) in sums[sums.len() - 1].iter().zip(activity.outputs) {
                    assert!((1.0 / (1.0 + f64::from(-sum[0]).exp()) - output).abs() < 0.03);
                }
                for (sum, &level) in sums[0].iter().zip(&activity.hidden[0]) {
                    assert!((255.0 * (sum[0] + 0.5) - f32::from(level)).abs() < 2.0);
                }
                (0..100).for_each(|_| stepper.tick(&mut arena, None).unwrap());
            }
            // The large shape cannot hold the expert, so its weights are random.
            assert!(arena.is_alive() || topology == large);
        }
    }
}
