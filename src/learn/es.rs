//! An evolution strategy (Salimans et al., 2017): one real-valued *centre* climbs the slope that a
//! sample of networks around it reveals.
//!
//! They come in mirrored pairs, the centre plus and minus some noise, which play the same episode.
//! A pair's noise is a pure function of the generation and its index, so none is ever stored or sent.

use std::ops::Range;

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::adam::Adam;
use super::backprop::approach;
use super::breeding::{check_founder, symmetrise_if};
use super::census::Census;
use super::learner::{Advance, Candidates, Learner, Report, Setup, Traits};
use super::parameters::Parameters;
use super::schedule;
use super::streams::{self, Purpose};
use crate::backend::{Backend, Demand, Episodes};
use crate::env::MAX_COUNT;
use crate::error::{Result, check_range};
use crate::genetics::mutation::MAX_SIGMA;
use crate::genetics::noise::{Noise, normals};
use crate::policy::{ByteNetwork, Policy, PolicyKind};

/// It is low, since a run has few generations and each step is large.
const BETA_1: f32 = 0.5;
/// What the best network of a generation is worth.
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
    /// Whether to try only [symmetric](crate::policy::Shape::symmetrise) networks.
    pub symmetric: bool,
}

impl Default for EsSettings {
    fn default() -> Self {
        Self {
            sigma: 9.0,
            learning_rate: 7.0,
            decay_rounds: 40.0,
            initial_sigma: 15.0,
            symmetric: false,
        }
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

/// The function from a layer to its share of some σ or step. Inputs are few and faint, so the first layer's is larger.
fn by_layer(size: f32) -> impl Fn(usize) -> f32 {
    move |layer| if layer == 0 { 2.0 * size } else { size }
}

fn policy(setup: &Setup, settings: &EsSettings, mut genome: Vec<u8>) -> Policy {
    symmetrise_if(settings.symmetric, setup, &mut genome);
    ByteNetwork::bred(&setup.shape, genome).into()
}

/// All that decides the genomes of one generation.
#[derive(Serialize, Deserialize)]
struct Distribution {
    /// Generations before this one.
    generation: u64,
    centre: Parameters,
}

impl Distribution {
    fn noise(&self, setup: &Setup, pair: usize) -> Vec<i8> {
        let rng = &mut streams::breeder(&[setup.seed, self.generation, pair as u64]);
        Noise::standard().samples(rng, self.centre.genes.len())
    }

    /// An even index adds its pair's noise, and the next takes it away.
    fn member(&self, setup: &Setup, settings: &EsSettings, index: usize) -> Policy {
        let sign = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        let scale = by_layer(sign * (settings.sigma / Noise::STANDARD_SIGMA) as f32);
        let noise = self.noise(setup, index / 2).into_iter().map(f32::from);
        policy(setup, settings, self.centre.variant(&setup.shape, noise, scale))
    }

    /// Each pair's noise, times how far its first member outranked its second. The sum is of integers,
    /// so its order does not matter.
    fn gradient(&self, setup: &Setup, utilities: &[i64]) -> Vec<f32> {
        let add_pair = |mut sums: Vec<i64>, pair: usize| {
            let lead = utilities[2 * pair] - utilities[2 * pair + 1];
            sums.iter_mut()
                .zip(self.noise(setup, pair))
                .for_each(|(sum, noise)| *sum += lead * i64::from(noise));
            sums
        };
        let (zeros, pairs) = (|| vec![0; self.centre.genes.len()], utilities.len() / 2);
        let add = |a: Vec<i64>, b| a.into_iter().zip(b).map(|(a, b): (_, i64)| a + b).collect();
        let sums = (0..pairs).into_par_iter().fold(zeros, add_pair).reduce(zeros, add);
        sums.into_iter().map(|sum| sum as f32 / pairs as f32).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Es {
    distribution: Distribution,
    optimiser: Adam,
    /// The centre's running average, which has shed its jitter.
    average: Parameters,
    episodes: Episodes,
}

impl Learner for Es {
    type Settings = EsSettings;
    const TRAITS: Traits = Traits {
        kind: PolicyKind::Bytes,
        population: 80,
        steps: 500_000_000,
        demand: Demand::Episodes,
        candidates: Candidates::Average,
        follows_fitness: true,
        refusal: |_| None,
    };

    fn new(setup: &Setup, settings: &EsSettings, _: &mut Backend) -> Result<Self> {
        check_founder(settings.symmetric, "es", setup)?;
        let (rng, shape) = (&mut streams::breeder(&[setup.seed]), &setup.shape);
        let mut random = Parameters::zeros(shape, rng.random());
        random.shift(shape, normals(rng), by_layer(settings.initial_sigma as f32));
        let centre =
            setup.founders_genome().map_or(random, |founder| Parameters::of(shape, founder));
        Ok(Self {
            optimiser: Adam::new(centre.genes.len(), BETA_1),
            average: centre.clone(),
            episodes: Episodes::new(setup.population),
            distribution: Distribution { generation: 0, centre },
        })
    }

    fn fork(&mut self, _: &Setup, setup: &Setup, _: &EsSettings, _: &mut Backend) -> Result<()> {
        self.episodes = Episodes::new(setup.population);
        Ok(())
    }

    fn round_up(population: usize, _: &EsSettings) -> usize {
        population.next_multiple_of(2)
    }

    fn footprint(setup: &Setup, _: &EsSettings, backend: &Backend) -> u64 {
        80 * setup.population as u64 + backend.footprint(setup.population)
    }

    fn is_valid(&self, setup: &Setup, _: &EsSettings) -> bool {
        let Self { distribution, optimiser, average, episodes } = self;
        distribution.generation < MAX_COUNT
            && distribution.centre.is_valid(&setup.shape)
            && average.is_valid(&setup.shape)
            && optimiser.parameters() == average.genes.len()
            && setup.world.can_resume_all(episodes, setup.population)
    }

    fn advance(
        &mut self,
        setup: &Setup,
        settings: &EsSettings,
        backend: &mut Backend,
        _: u32,
    ) -> Result<Advance> {
        let steps = self.play_ahead(setup, settings, backend)?;
        Ok((steps, self.episodes.is_done().then(|| self.next_generation(setup, settings, backend))))
    }

    fn play_ahead(
        &mut self,
        setup: &Setup,
        settings: &EsSettings,
        backend: &mut Backend,
    ) -> Result<u64> {
        let distribution = &self.distribution;
        self.episodes.advance(backend, |index| {
            let (generation, pair) = (distribution.generation, index as u64 / 2);
            let seed = streams::seed(Purpose::Training, &[setup.seed, generation, pair]);
            (
                distribution.member(setup, settings, index),
                setup.spec.seed_in_turn(seed, generation + pair),
            )
        })
    }

    fn candidates(
        &mut self,
        setup: &Setup,
        settings: &EsSettings,
        _: usize,
    ) -> Result<Vec<Policy>> {
        Ok(vec![policy(setup, settings, self.average.genome(&setup.shape))])
    }

    fn samples(&self, setup: &Setup, settings: &EsSettings, indices: Range<usize>) -> Vec<Policy> {
        indices
            .map(|index| self.distribution.member(setup, settings, index % setup.population))
            .collect()
    }
}

impl Es {
    fn next_generation(
        &mut self,
        setup: &Setup,
        settings: &EsSettings,
        backend: &Backend,
    ) -> Report {
        let distribution = &mut self.distribution;
        let played = std::mem::replace(&mut self.episodes, Episodes::new(setup.population));
        let fitness = Vec::from_iter(played.outcomes().map(|outcome| outcome.fitness));
        let utilities = utilities(&fitness, setup.spec.opponents);
        let gradient = backend.cpu().install(|| distribution.gradient(setup, &utilities));
        let rate = settings.learning_rate
            * schedule::decay(distribution.generation, settings.decay_rounds);
        distribution.centre.shift(
            &setup.shape,
            self.optimiser.steps(&gradient),
            by_layer(rate as f32),
        );
        distribution.generation += 1;
        approach(
            &mut self.average.genes,
            &distribution.centre.genes,
            schedule::averaging(distribution.generation),
        );
        Report {
            generation: distribution.generation,
            steps: played.steps(),
            lives: played.outcomes().collect(),
            mutation_rate: settings.sigma,
            census: Census::of(fitness.into_iter()),
            ..Report::default()
        }
    }
}

/// The cube of each one's rank among those who met the same opponent, which equals share. The order
/// of the worst, who mostly crashed by bad luck, then counts for little.
fn utilities(fitness: &[f64], opponents: usize) -> Vec<i64> {
    let mut fields = vec![Vec::new(); opponents];
    fitness.chunks(2).enumerate().for_each(|(pair, both)| fields[pair % opponents].extend(both));
    fields.iter_mut().for_each(|field| field.sort_unstable_by(f64::total_cmp));
    let utility = |(index, ours): (usize, &f64)| {
        let sorted = &fields[index / 2 % opponents];
        let (beaten, matched) = (
            sorted.partition_point(|other| other < ours),
            sorted.partition_point(|other| other <= ours),
        );
        let rank = (beaten + matched) as f64 / (2 * sorted.len()) as f64;
        (FULL_UTILITY * rank * rank * rank) as i64
    };
    fitness.iter().enumerate().map(utility).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Rules;

    fn at_zero() -> (Setup, Distribution) {
        let setup = Setup::new(Rules::default().world().unwrap(), 1, 2000, None);
        let centre = Parameters::zeros(&setup.shape, 0);
        (setup, Distribution { generation: 0, centre })
    }

    fn genome((setup, distribution): &(Setup, Distribution), index: usize) -> Vec<u8> {
        distribution.member(setup, &EsSettings::default(), index).to_bytes()
    }

    #[test]
    fn only_the_order_of_fitness_counts_and_equals_share_a_rank() {
        assert_eq!(
            utilities(&[7.0, 1e6, -0.5, 7.0], 1),
            [4, 7, 1, 4].map(|eighths: i64| 128 * eighths.pow(3))
        );
        assert_eq!(utilities(&[1.0, 2.0, 80.0, 70.0], 2), [1024, 27_648, 27_648, 1024]);
        let (setup, distribution) = at_zero();
        assert!(
            distribution
                .gradient(&setup, &utilities(&[5.0; 2000], 1))
                .iter()
                .all(|&slope| slope == 0.0)
        );
    }

    #[test]
    fn a_pair_mirrors_about_the_centre() {
        let [plus, minus, next] = [6, 7, 8].map(|index| genome(&at_zero(), index));
        assert!(plus.iter().map(|gene| gene.wrapping_neg()).eq(minus.clone()));
        assert!(plus != next && plus != minus);
    }

    #[test]
    fn the_gradient_points_to_the_genes_that_matter() {
        let search = at_zero();
        let fitness = |genome: Vec<u8>| f64::from(genome[5] as i8) - f64::from(genome[300] as i8);
        let fitness: Vec<_> = (0..2000).map(|index| fitness(genome(&search, index))).collect();
        let slopes = search.1.gradient(&search.0, &utilities(&fitness, 1));
        let strong = (0..slopes.len()).filter(|&index| slopes[index].abs() > slopes[5] / 3.0);
        assert_eq!(strong.collect::<Vec<_>>(), [5, 300]);
        assert!(slopes[300] < 0.0);
    }
}
