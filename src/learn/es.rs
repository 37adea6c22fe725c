//! An evolution strategy (Salimans et al., 2017): one real-valued *centre* climbs the slope that a
//! cloud of snakes around it reveals.
//!
//! Snakes come in mirrored pairs, the centre plus and minus some noise, which play the same episode.
//! A pair's noise is a pure function of the generation and its index, so none is ever stored or sent.

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::adam::Adam;
use super::blueprint::Blueprint;
use super::mutation::MAX_SIGMA;
use super::noise::{Noise, normals};
use super::streams::{self, Purpose};
use super::{Origin, Report, fitness, schedule};
use crate::arena::{Brain, Genome, Physics};
use crate::backend::{Backend, Entrant, Episodes};
use crate::error::{Result, check_range};
use crate::life::MAX_COUNT;

/// Each layer's share of every σ and step. Inputs are few and faint, so the first layer's is larger.
const LAYER_SCALES: [f32; 3] = [2.0, 1.0, 1.0];
/// It is low, since a run has few generations and each step is large.
const MOMENTUM: f32 = 0.5;
/// What the best snake of a generation is worth.
const FULL_UTILITY: f64 = 65_536.0;

/// The settings of [`Algorithm::Es`](super::Algorithm::Es).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EsSettings {
    /// The σ of the noise around the centre, in units of a byte.
    pub sigma: f64,
    /// The size of the centre's first steps, in units of a byte.
    pub learning_rate: f64,
    /// The learning rate is divided by √(1 + generations ÷ this).
    pub decay_rounds: f64,
    /// The σ of the first centre's bytes.
    pub initial_sigma: f64,
}

impl Default for EsSettings {
    fn default() -> Self {
        Self { sigma: 9.0, learning_rate: 7.0, decay_rounds: 40.0, initial_sigma: 15.0 }
    }
}

impl EsSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("es.sigma", self.sigma, 1.0..=MAX_SIGMA)?;
        check_range("es.learning_rate", self.learning_rate, 0.0..=MAX_SIGMA)?;
        check_range("es.decay_rounds", self.decay_rounds, schedule::DECAY_RANGE)?;
        check_range("es.initial_sigma", self.initial_sigma, 0.0..=MAX_SIGMA)
    }
}

/// All that decides the genomes of one generation.
#[derive(Serialize, Deserialize)]
struct Cloud {
    #[serde(skip)]
    settings: EsSettings,
    seed: u64,
    pairs: usize,
    /// Generations before this one.
    generation: u64,
    centre: Blueprint,
}

impl Cloud {
    fn noise(&self, pair: usize) -> [i8; Genome::LEN] {
        Noise::standard().samples(&mut streams::breeder(&[self.seed, self.generation, pair as u64]))
    }

    /// An even index adds its pair's noise, and the next takes it away.
    fn snake(&self, index: usize) -> Arc<Brain> {
        let sign = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        let scale = sign * (self.settings.sigma / Noise::STANDARD_SIGMA) as f32;
        let noise = self.noise(index / 2).map(f32::from);
        let scales = LAYER_SCALES.map(|layer| layer * scale);
        Arc::new(Brain::new(self.centre.variant(noise.into_iter(), scales)))
    }

    /// Each pair's noise, times how far its first snake outranked its second. The sum is of integers,
    /// so its order does not matter.
    fn slope(&self, utilities: &[i64]) -> Vec<f32> {
        let add_pair = |mut sums: Vec<i64>, pair: usize| {
            let lead = utilities[2 * pair] - utilities[2 * pair + 1];
            sums.iter_mut()
                .zip(self.noise(pair))
                .for_each(|(sum, noise)| *sum += lead * i64::from(noise));
            sums
        };
        let zeros = || vec![0; Blueprint::LEN];
        let add = |a: Vec<i64>, b| a.into_iter().zip(b).map(|(a, b): (_, i64)| a + b).collect();
        let sums = (0..self.pairs).into_par_iter().fold(zeros, add_pair).reduce(zeros, add);
        sums.into_iter().map(|sum| sum as f32 / self.pairs as f32).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Es {
    cloud: Cloud,
    optimiser: Adam,
    /// The centre's running average, which has shed its jitter.
    average: Blueprint,
    episodes: Episodes,
}

impl Es {
    pub fn new(settings: &EsSettings, origin: Origin<Genome>) -> Self {
        let rng = &mut streams::breeder(&[origin.seed]);
        let mut random = Blueprint::blank(rng.random());
        random.shift(normals(rng), LAYER_SCALES.map(|scale| scale * settings.initial_sigma as f32));
        let centre = origin.founder.map_or(random, Blueprint::of);
        let pairs = origin.population.div_ceil(2);
        Self {
            optimiser: Adam::new(Blueprint::LEN, MOMENTUM),
            average: centre.clone(),
            episodes: Episodes::new(2 * pairs),
            cloud: Cloud {
                settings: settings.clone(),
                seed: origin.seed,
                pairs,
                generation: 0,
                centre,
            },
        }
    }

    /// Gives a saved one its run's settings.
    pub fn restore(&mut self, settings: &EsSettings) {
        self.cloud.settings = settings.clone();
    }

    /// Whether it was saved whole.
    pub fn is_sound(&self, population: usize, physics: &Physics) -> bool {
        let Self { cloud, optimiser, average, episodes } = self;
        cloud.pairs == population / 2
            && cloud.generation < MAX_COUNT
            && cloud.centre.is_sound()
            && average.is_sound()
            && optimiser.parameters() == Blueprint::LEN
            && episodes.is_sound(population, Some(physics))
    }

    pub fn play_stint(&mut self, backend: &mut Backend) -> Result<(u64, Option<Report>)> {
        let steps = self.play_ahead(backend)?;
        Ok((steps, self.episodes.is_done().then(|| self.next_generation(backend))))
    }

    /// Plays on, but does not end the generation.
    pub fn play_ahead(&mut self, backend: &mut Backend) -> Result<u64> {
        let cloud = &self.cloud;
        self.episodes.play_stint(backend, |index| Entrant {
            brain: cloud.snake(index),
            seed: streams::seed(
                Purpose::Training,
                &[cloud.seed, cloud.generation, index as u64 / 2],
            ),
        })
    }

    /// The snake that it has learnt so far.
    pub fn best_guess(&self) -> Genome {
        self.average.genome()
    }

    pub fn specimen(&self, index: usize) -> Arc<Brain> {
        self.cloud.snake(index % (2 * self.cloud.pairs))
    }

    fn next_generation(&mut self, backend: &Backend) -> Report {
        let cloud = &mut self.cloud;
        let played = std::mem::replace(&mut self.episodes, Episodes::new(2 * cloud.pairs));
        let utilities = utilities(&played.outcomes().map(fitness::of).collect::<Vec<_>>());
        let slope = backend.install(|| cloud.slope(&utilities));
        let EsSettings { learning_rate, decay_rounds, sigma, .. } = cloud.settings;
        let rate = (learning_rate * schedule::decay(cloud.generation, decay_rounds)) as f32;
        cloud.centre.shift(self.optimiser.steps(&slope), LAYER_SCALES.map(|scale| scale * rate));
        cloud.generation += 1;
        self.average.approach(&cloud.centre, schedule::averaging(cloud.generation));
        Report {
            generation: cloud.generation,
            steps: played.steps(),
            lives: played.outcomes().collect(),
            mutation_rate: sigma,
            species: 0,
        }
    }
}

/// The cube of each one's rank, which equals share. The order of the worst, who mostly crashed by
/// bad luck, then counts for little.
fn utilities(fitness: &[u64]) -> Vec<i64> {
    let mut sorted = fitness.to_vec();
    sorted.sort_unstable();
    let utility = |ours| {
        let (beaten, matched) = (
            sorted.partition_point(|other| other < ours),
            sorted.partition_point(|other| other <= ours),
        );
        let rank = (beaten + matched) as f64 / (2 * sorted.len()) as f64;
        (FULL_UTILITY * rank * rank * rank) as i64
    };
    fitness.iter().map(utility).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cloud() -> Cloud {
        let origin = Origin { seed: 1, population: 2000, founder: Some(&Genome::ZERO) };
        Es::new(&EsSettings::default(), origin).cloud
    }

    #[test]
    fn only_the_order_of_fitness_counts_and_equals_share_a_rank() {
        assert_eq!(
            utilities(&[7, 1_000_000, 0, 7]),
            [4, 7, 1, 4].map(|eighths: i64| 128 * eighths.pow(3))
        );
        assert!(cloud().slope(&utilities(&[5; 2000])).iter().all(|&slope| slope == 0.0));
    }

    #[test]
    fn a_pair_mirrors_about_the_centre() {
        let [plus, minus, next] = [6, 7, 8].map(|index| cloud().snake(index).genome().0);
        assert_eq!(plus.map(u8::wrapping_neg), minus);
        assert!(plus != next && plus != minus);
    }

    #[test]
    fn the_slope_points_to_the_genes_that_matter() {
        let cloud = cloud();
        let gene = |snake, index: usize| i64::from(cloud.snake(snake).genome().0[index] as i8);
        let fitness: Vec<_> =
            (0..2000).map(|snake| (1000 + gene(snake, 5) - gene(snake, 300)) as u64).collect();
        let slope = cloud.slope(&utilities(&fitness));
        let strong = (0..Blueprint::LEN).filter(|&index| slope[index].abs() > slope[5] / 3.0);
        assert_eq!(strong.collect::<Vec<_>>(), [5, 300]);
        assert!(slope[300] < 0.0);
    }
}
