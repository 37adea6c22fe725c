//! The two networks that learn from experience: the snake's own, and a critic.
//!
//! A snake's *lean* is half its first output's sum less its second's. The turn has its sign and grows
//! with it. A nudge adds to it, so it is the mean of a Gaussian policy.

use fearless_simd::Level;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::experience::{Decision, Experience};
use super::network::{Activation, Column, Levels, Network, SAMPLES};
use super::survey::FEATURES;
use crate::arena::tables::WEIGHT_UNIT;
use crate::arena::{Genome, HIDDEN, INPUTS, Layer, OUTPUTS};
use crate::learn::adam::Adam;
use crate::learn::blueprint::Blueprint;
use crate::learn::noise::normals;
use crate::learn::streams::Rng;

const GAIN: f32 = 1.0 / WEIGHT_UNIT as f32;
const ACTOR: Network = Network {
    widths: [INPUTS, HIDDEN, HIDDEN, OUTPUTS],
    activation: Activation::Logistic,
    gain: GAIN,
};
const CRITIC: Network =
    Network { widths: [FEATURES, 64, 16, 1], activation: Activation::Leaky, gain: 1.0 };

/// The σ of each layer's first weights, and its share of the learning rate. Inputs are few and faint,
/// so the first layer's weights must be large; the outputs' are multiplied by ten.
const INITIAL_SIGMAS: [f32; 3] = [40.0, 16.0, 0.4];
const RATE_SCALES: [f32; 3] = [6.0, 1.0, 0.3];
const CRITIC_SIGMA: f32 = 0.15;
/// The critic's learning rate, over the actor's.
const CRITIC_RATE: f32 = 0.015;
const MOMENTUM: f32 = 0.9;
/// A decision has no more pull once its nudge has become this much more or less likely.
const CLIP: f32 = 0.2;
/// Past this lean the turn is full and a nudge teaches nothing, so a weak spring draws it back.
const FULL_LEAN: f32 = 0.4;
const SPRING: f32 = 0.05;
/// The gradients of this many decisions are summed first, and then those sums. It fixes the rounding.
const SHARE: usize = 4 * SAMPLES;

/// One step of learning.
pub struct Lesson<'a> {
    pub experience: &'a Experience,
    /// The decisions to learn from.
    pub batch: &'a [usize],
    /// The σ of their nudges, and the learning rate, in units of a byte.
    pub sigma: f32,
    pub rate: f32,
    pub includes_critic: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Coach {
    pub actor: Blueprint,
    critic: Vec<f32>,
    optimisers: [Adam; 2],
}

impl Coach {
    pub fn new(rng: &mut Rng, founder: Option<&Genome>) -> Self {
        let mut actor = Blueprint::blank(rng.random());
        actor.shift(normals(rng), INITIAL_SIGMAS);
        // Only the outputs' difference is learnt, so their sum starts at zero, where the turn is keenest.
        let (first, second) = actor.genes[Layer::Output.genes()].split_at_mut(HIDDEN + 1);
        second.iter_mut().zip(first).for_each(|(second, first)| *second = -*first);
        Self {
            actor: founder.map_or(actor, Blueprint::of),
            critic: normals(rng)
                .take(CRITIC.parameters())
                .map(|normal| normal * CRITIC_SIGMA)
                .collect(),
            optimisers: [ACTOR, CRITIC].map(|network| Adam::new(network.parameters(), MOMENTUM)),
        }
    }

    /// Whether a saved one is whole.
    pub fn is_sound(&self) -> bool {
        self.actor.is_sound()
            && self.critic.len() == CRITIC.parameters()
            && self.optimisers.each_ref().map(Adam::parameters)
                == [ACTOR, CRITIC].map(|network| network.parameters())
    }

    /// Fills in each decision's lean and value.
    pub fn appraise(&self, simd: Level, experience: &mut Experience) {
        let mut decisions = std::mem::take(&mut experience.decisions);
        decisions.par_chunks_mut(SAMPLES).enumerate().for_each(|(chunk, decisions)| {
            let inputs = experience.columns((chunk * SAMPLES..).take(decisions.len()));
            let leans = leans(&ACTOR.forward(simd, &self.actor.genes, &inputs));
            let [.., values] = CRITIC.forward(simd, &self.critic, &inputs);
            for (sample, decision) in decisions.iter_mut().enumerate() {
                (decision.lean, decision.value) = (leans[sample], values[0][sample]);
            }
        });
        experience.decisions = decisions;
    }

    pub fn learn(&mut self, simd: Level, lesson: &Lesson) {
        let advantages =
            || lesson.batch.iter().map(|&index| lesson.experience.decisions[index].advantage);
        let count = lesson.batch.len() as f32;
        let mean = advantages().sum::<f32>() / count;
        let spread =
            (advantages().map(|advantage| (advantage - mean) * (advantage - mean)).sum::<f32>()
                / count)
                .sqrt();
        let merit = |decision: &Decision| (decision.advantage - mean) / (spread + 1e-6);

        // Every sum is taken in order, so the number of threads changes nothing.
        let share = |share: &[usize]| {
            let columns = share.par_chunks(SAMPLES);
            sum(columns.map(|indices| self.gradients(simd, lesson, indices, merit)).collect())
        };
        let [actor, critic] = sum(lesson.batch.par_chunks(SHARE).map(share).collect());
        self.actor
            .shift(self.optimisers[0].steps(&actor), RATE_SCALES.map(|scale| scale * lesson.rate));
        if lesson.includes_critic {
            for (weight, step) in self.critic.iter_mut().zip(self.optimisers[1].steps(&critic)) {
                *weight += CRITIC_RATE * lesson.rate * step;
            }
        }
    }

    /// The gradients over up to [`SAMPLES`] decisions.
    fn gradients(
        &self,
        simd: Level,
        lesson: &Lesson,
        indices: &[usize],
        merit: impl Fn(&Decision) -> f32 + Sync,
    ) -> Gradients {
        let inputs = lesson.experience.columns(indices.iter().copied());
        let pulls = |outputs: &Column, pull: &dyn Fn(&Decision, f32) -> f32| -> Column {
            std::array::from_fn(|sample| {
                indices.get(sample).map_or(0.0, |&index| {
                    pull(&lesson.experience.decisions[index], outputs[sample])
                })
            })
        };
        let actor = || {
            let levels = ACTOR.forward(simd, &self.actor.genes, &inputs);
            let on_lean = pulls(&leans(&levels), &|decision, lean| {
                pull(decision, merit(decision), lean, lesson.sigma * GAIN)
            });
            let on_outputs = vec![on_lean, on_lean.map(|pull| -pull)];
            let mut gradient = vec![0.0; ACTOR.parameters()];
            ACTOR.backward(simd, &self.actor.genes, (&inputs, &levels), on_outputs, &mut gradient);
            gradient
        };
        let critic = || {
            let levels = CRITIC.forward(simd, &self.critic, &inputs);
            let errors = pulls(&levels[2][0], &|decision, value| {
                decision.value + decision.advantage - value
            });
            let mut gradient = vec![0.0; CRITIC.parameters()];
            CRITIC.backward(simd, &self.critic, (&inputs, &levels), vec![errors], &mut gradient);
            gradient
        };
        if lesson.includes_critic {
            rayon::join(actor, critic).into()
        } else {
            [actor(), Vec::new()]
        }
    }
}

/// The actor's, and the critic's if it learns.
type Gradients = [Vec<f32>; 2];

/// Adds some gradients up, in order.
fn sum(parts: Vec<Gradients>) -> Gradients {
    let add = |mut totals: Gradients, part: Gradients| {
        for (total, part) in totals.iter_mut().zip(part) {
            total.iter_mut().zip(part).for_each(|(total, slope)| *total += slope);
        }
        totals
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

fn leans([.., outputs]: &Levels) -> Column {
    std::array::from_fn(|sample| (outputs[0][sample] - outputs[1][sample]) / 2.0)
}

/// The slope of the clipped objective at a new `lean`, for a decision of some `merit`, in units of `sigma`.
fn pull(decision: &Decision, merit: f32, lean: f32, sigma: f32) -> f32 {
    let nudged = f32::from(decision.nudge) * GAIN;
    let (then, now) = (nudged / sigma, (decision.lean + nudged - lean) / sigma);
    let ratio = libm::expf(((then * then - now * now) / 2.0).min(2.0));
    let is_clipped = (ratio - 1.0) * merit.signum() > CLIP;
    let gain = if is_clipped { 0.0 } else { merit * ratio * now };
    gain - SPRING * (lean - lean.clamp(-FULL_LEAN, FULL_LEAN))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::survey::survey;
    use super::*;
    use crate::arena::{Arena, Brain, Physics, Rules, Stepper};

    #[test]
    fn the_actor_is_the_snakes_own_network() {
        let genome = Genome(*include_bytes!("../../../genomes/expert.dna"));
        let (rules, actor) = (Rules::default(), Blueprint::of(&genome));
        let mut stepper = Stepper::new(Physics::new(&rules).unwrap());
        let mut arena = Arena::new(stepper.physics(), 1, [Arc::new(Brain::new(genome))]);
        for _ in 0..40 {
            (0..100).for_each(|_| stepper.tick(&mut arena, None).unwrap());
            let visions = stepper.sense(&arena).unwrap();
            let inputs =
                survey(&rules, &arena, &visions[0]).features().map(|feature| [feature; SAMPLES]);
            let [.., sums] = ACTOR.forward(Level::new(), &actor.genes, &inputs);
            for (sum, output) in
                sums.iter().zip(stepper.think(&arena, &visions).unwrap()[0].outputs)
            {
                assert!((1.0 / (1.0 + f64::from(-sum[0]).exp()) - output).abs() < 0.03);
            }
        }
        assert!(arena.is_alive());
    }
}
