//! The generational genetic algorithm.
//!
//! A child is a pure function of the parents, the generation and its own index. So only the parents
//! are kept: a child is bred when a slot is free for it, and again if it turns out to be a parent.

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::breeding::{Operators, running_totals};
use super::mutation::MAX_SIGMA;
use super::noise::Noise;
use super::race::Race;
use super::streams::{self, Purpose};
use super::{Crossover, Mutation, Origin, Rate, Report, Selection, fitness, selection};
use crate::arena::units::SCORE_PER_NIBBLE;
use crate::arena::{Brain, Genome, Physics};
use crate::backend::{Backend, Entrant, Episodes};
use crate::error::{Result, check_range};
use crate::life::MAX_COUNT;

/// The settings of [`Algorithm::Ga`](super::Algorithm::Ga).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GaSettings {
    /// How parents are drawn.
    pub selection: Selection,
    /// How they are mixed.
    pub crossover: Crossover,
    /// The share of births that mix two parents. The rest copy one.
    pub crossover_chance: f64,
    /// How a child is then changed.
    pub mutation: Mutation,
    /// How many of the fittest are copied unchanged. At most half the population is.
    pub elites: usize,
    /// Whether to breed only [symmetric](Genome::symmetrise) genomes.
    pub symmetric: bool,
    /// The σ of the first generation's bytes.
    pub initial_sigma: f64,
}

impl Default for GaSettings {
    fn default() -> Self {
        Self {
            selection: Selection::Truncation { share: 0.1, most: Some(51) },
            crossover: Crossover::Uniform {},
            crossover_chance: 1.0,
            mutation: Mutation::Gaussian { rate: Rate::Fixed(1.0), sigma: 5.0 },
            elites: 2,
            symmetric: false,
            initial_sigma: 30.0,
        }
    }
}

impl GaSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("ga.initial_sigma", self.initial_sigma, 0.0..=MAX_SIGMA)?;
        self.operators().validate("ga")
    }

    pub(crate) fn operators(&self) -> Operators {
        let Self { selection, crossover, crossover_chance, mutation, elites, symmetric, .. } =
            *self;
        Operators { selection, crossover, crossover_chance, mutation, elites, symmetric }
    }
}

/// All that decides the genomes of one generation.
#[derive(Serialize, Deserialize)]
struct Brood {
    #[serde(skip)]
    settings: GaSettings,
    seed: u64,
    population: usize,
    /// Generations before this one.
    generation: u64,
    /// Best first. The first generation has none, or else the founder.
    parents: Vec<Genome>,
    /// The running totals of the eligible parents' fitness.
    totals: Vec<f64>,
}

impl Brood {
    /// The function from a child's index to its genome.
    fn children(&self) -> impl Fn(usize) -> Genome + Send + Sync {
        let first_noise = Noise::new(self.settings.initial_sigma);
        let bred = self.settings.operators().children(
            self.population,
            &self.totals,
            |rank| &self.parents[rank],
            self.best(),
        );
        move |index| {
            let rng = &mut streams::breeder(&[self.seed, self.generation, index as u64]);
            match (self.generation, self.parents.first()) {
                (0, Some(founder)) => founder.clone(),
                (0, None) => {
                    let mut child = Genome::ZERO;
                    first_noise.add_to(rng, &mut child);
                    child.set_hue(rng.random());
                    if self.settings.symmetric {
                        child.symmetrise();
                    }
                    child
                }
                _ => bred(rng, index),
            }
        }
    }

    /// The best parent's fitness, in points of score as `classic`'s is, so that a falling rate suits both.
    fn best(&self) -> f64 {
        self.totals.first().map_or(0.0, |best| best / fitness::PER_NIBBLE as f64 * SCORE_PER_NIBBLE)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Ga {
    brood: Brood,
    episodes: Episodes,
    /// It follows those, if too many qualify as parents.
    race: Option<Race>,
}

impl Ga {
    pub fn new(
        settings: &GaSettings,
        Origin { seed, population, founder }: Origin<Genome>,
    ) -> Self {
        let parents = founder.into_iter().cloned().collect();
        let brood = Brood {
            settings: settings.clone(),
            seed,
            population,
            generation: 0,
            parents,
            totals: Vec::new(),
        };
        Self { brood, episodes: Episodes::new(population), race: None }
    }

    /// Gives a saved one its run's settings.
    pub fn restore(&mut self, settings: &GaSettings) {
        self.brood.settings = settings.clone();
    }

    /// Whether it was saved whole.
    pub fn is_sound(&self, population: usize, physics: &Physics) -> bool {
        let (Brood { generation, parents, totals, .. }, operators) =
            (&self.brood, self.brood.settings.operators());
        let counts = (operators.parents(population), operators.selection.eligible(population));
        self.brood.population == population
            && (*generation == 0 || (parents.len(), totals.len()) == counts)
            && *generation < MAX_COUNT
            && totals.iter().all(|&total| total >= 0.0)
            && self.episodes.is_sound(population, Some(physics))
            && self
                .race
                .iter()
                .all(|race| self.episodes.is_done() && race.is_sound(population, counts.0, physics))
    }

    pub fn play_stint(&mut self, backend: &mut Backend) -> Result<(u64, Option<Report>)> {
        let steps = self.play_episodes(backend)?;
        Ok((steps, self.has_played_all().then(|| self.next_generation(backend))))
    }

    /// Plays on, but does not end the generation. A heat that falls due is started at once.
    pub fn play_ahead(&mut self, backend: &mut Backend) -> Result<u64> {
        let steps = self.play_episodes(backend)?;
        let is_due = self.race.as_ref().is_some_and(|race| !race.is_under_way());
        Ok(steps + if is_due { self.play_episodes(backend)? } else { 0 })
    }

    fn has_played_all(&self) -> bool {
        self.race.as_ref().map_or(self.episodes.is_done(), Race::is_over)
    }

    /// Plays a stint of the generation, or of its race.
    fn play_episodes(&mut self, backend: &mut Backend) -> Result<u64> {
        let brood = &self.brood;
        let child = brood.children();
        let (seed, generation) = (brood.seed, brood.generation);
        let entrant = move |index, place: &[u64]| Entrant {
            brain: Arc::new(Brain::new(child(index))),
            seed: streams::seed(Purpose::Training, place),
        };
        let parents = brood.settings.operators().parents(brood.population);
        let steps = match &mut self.race {
            None => self.episodes.play_stint(backend, move |index| {
                entrant(index, &[seed, generation, index as u64])
            }),
            Some(race) if race.is_over() => Ok(0),
            Some(race) => race.play_stint(backend, parents, move |index, lap| {
                entrant(index, &[seed, generation, index as u64, lap])
            }),
        }?;
        let qualifiers = brood.settings.selection.qualifiers(brood.population);
        if self.episodes.is_done() && self.race.is_none() && qualifiers > parents {
            let fitness: Vec<_> = self.episodes.outcomes().map(fitness::of).collect();
            self.race = Some(Race::new(&fitness, qualifiers, parents));
        }
        Ok(steps)
    }

    /// The parents' average, which has shed their mutations' noise, and then the best of them.
    pub fn nominees(&self) -> impl Iterator<Item = Genome> {
        std::iter::once(average(&self.brood.parents)).chain(self.brood.parents.iter().cloned())
    }

    /// The function from any index to a member of this generation.
    pub fn specimen(&self) -> impl Fn(usize) -> Genome {
        let child = self.brood.children();
        move |index| child(index % self.brood.population)
    }

    fn next_generation(&mut self, backend: &Backend) -> Report {
        let brood = &mut self.brood;
        let played = std::mem::replace(&mut self.episodes, Episodes::new(brood.population));
        let operators = brood.settings.operators();
        let steps = played.steps() + self.race.as_ref().map_or(0, Race::steps);
        let best = self.race.take().map_or_else(
            || {
                let fitness: Vec<_> = played.outcomes().map(fitness::of).collect();
                let best = selection::fittest(fitness.iter(), operators.parents(brood.population));
                best.into_iter().map(|index| (index, fitness[index])).collect()
            },
            Race::winners,
        );
        let eligible = &best[..operators.selection.eligible(brood.population)];
        let totals = running_totals(eligible.iter().map(|&(_, fitness)| fitness as f64));
        let mutation_rate = operators.mutation.strength(brood.best());
        let best = best.into_par_iter().map(|(index, _)| index);
        brood.parents = backend.install(|| best.map(brood.children()).collect());
        brood.totals = totals;
        brood.generation += 1;
        Report {
            generation: brood.generation,
            steps,
            lives: played.outcomes().collect(),
            mutation_rate,
            species: 0,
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
