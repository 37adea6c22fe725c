//! The generational genetic algorithm.
//!
//! A child is a pure function of the parents, the generation and its own index. So only the parents
//! are kept: a child is bred when a seat is free for it, and again if it turns out to be a parent.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mutation::Noise;
use super::streams::{self, Purpose};
use super::{Report, crossover, selection};
use crate::arena::{Brain, Genome};
use crate::backend::{Backend, Entrant, Episodes};
use crate::error::{Result, check_range};

/// Survival breaks ties up to the life that a snake gets without eating. Past that, it rewards idling.
const TIE_BREAK_TICKS: u32 = 750;

/// The settings of [`Algorithm::Ga`](super::Algorithm::Ga).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GaSettings {
    /// The share of each generation, best first, that breeds the next.
    pub parent_share: f64,
    /// How many of the best are copied unchanged: at most the parents, and half the population.
    pub elites: usize,
    /// The σ of the Gaussian noise added to each byte of a child.
    pub mutation_sigma: f64,
    /// The σ of the first generation's bytes.
    pub initial_sigma: f64,
}

impl Default for GaSettings {
    fn default() -> Self {
        Self { parent_share: 0.1, elites: 2, mutation_sigma: 5.0, initial_sigma: 30.0 }
    }
}

impl GaSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("ga.parent_share", self.parent_share, 0.0..=1.0)?;
        check_range("ga.mutation_sigma", self.mutation_sigma, 0.0..=128.0)?;
        check_range("ga.initial_sigma", self.initial_sigma, 0.0..=128.0)
    }

    /// How many of a population breed.
    pub(crate) fn parents(&self, population: usize) -> usize {
        ((population as f64 * self.parent_share).round() as usize).clamp(1, population)
    }
}

/// All that decides the genomes of one generation.
#[derive(Serialize, Deserialize)]
struct Brood {
    settings: GaSettings,
    seed: u64,
    population: usize,
    /// Generations before this one.
    generation: u64,
    /// Best first. The first generation has none.
    parents: Vec<Genome>,
}

impl Brood {
    /// The function from a child's index to its genome.
    fn children(&self) -> impl Fn(usize) -> Genome + Send + Sync {
        let GaSettings { elites, mutation_sigma, initial_sigma, .. } = self.settings;
        let noise =
            Noise::new(if self.parents.is_empty() { initial_sigma } else { mutation_sigma });
        let elites = &self.parents[..elites.min(self.parents.len()).min(self.population / 2)];
        move |index| {
            if let Some(elite) = elites.get(index) {
                return elite.clone();
            }
            let rng = &mut streams::breeder(&[self.seed, self.generation, index as u64]);
            let mut child = match self.parents.len() {
                0 => Genome::ZERO,
                count => {
                    let parents = [(); 2].map(|()| &self.parents[rng.random_range(0..count)]);
                    crossover::uniform(rng, parents)
                }
            };
            noise.add_to(rng, &mut child);
            if self.parents.is_empty() {
                child.set_hue(rng.random());
            }
            child
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Ga {
    brood: Brood,
    episodes: Episodes,
}

impl Ga {
    pub fn new(settings: &GaSettings, seed: u64, population: usize) -> Self {
        let brood = Brood {
            settings: settings.clone(),
            seed,
            population,
            generation: 0,
            parents: Vec::new(),
        };
        Self { brood, episodes: Episodes::new(population) }
    }

    pub fn play_stint(&mut self, backend: &mut Backend) -> Result<(u64, Option<Report>)> {
        let brood = &self.brood;
        let child = brood.children();
        let steps = self.episodes.play_stint(backend, move |index| Entrant {
            brain: Arc::new(Brain::new(child(index))),
            seed: streams::seed(Purpose::Training, &[brood.seed, brood.generation, index as u64]),
        })?;
        Ok((steps, self.episodes.is_done().then(|| self.next_generation(backend))))
    }

    /// The parents' average, which has shed their mutations' noise, and then the best of them.
    pub fn nominate(&self, count: usize) -> Vec<Arc<Brain>> {
        let parents = &self.brood.parents;
        let nominees = std::iter::once(average(parents)).chain(parents.iter().cloned());
        nominees.take(count).map(|genome| Arc::new(Brain::new(genome))).collect()
    }

    pub fn specimens(&self, indices: Range<usize>) -> Vec<Arc<Brain>> {
        let child = self.brood.children();
        indices.map(|index| Arc::new(Brain::new(child(index % self.brood.population)))).collect()
    }

    fn next_generation(&mut self, backend: &Backend) -> Report {
        let brood = &mut self.brood;
        let played = std::mem::replace(&mut self.episodes, Episodes::new(brood.population));
        let fitness =
            played.outcomes().map(|outcome| (outcome.eaten, outcome.ticks.min(TIE_BREAK_TICKS)));
        let best = selection::truncation(fitness, brood.settings.parents(brood.population));
        brood.parents = backend.install(|| best.into_par_iter().map(brood.children()).collect());
        brood.generation += 1;
        Report {
            generation: brood.generation,
            steps: played.steps(),
            lives: played.outcomes().collect(),
            mutation_rate: brood.settings.mutation_sigma,
        }
    }
}

fn average(genomes: &[Genome]) -> Genome {
    let mut sums = [0i64; Genome::LEN];
    for genome in genomes {
        sums.iter_mut().zip(&genome.0).for_each(|(sum, &gene)| *sum += i64::from(gene as i8));
    }
    Genome(sums.map(|sum| (sum as f64 / genomes.len() as f64).round() as i8 as u8))
}
