//! The generational genetic algorithm.
//!
//! A child is a pure function of the parents, the generation and its own index. So only the parents
//! are kept: a child is bred when a slot is free for it, and again if it turns out to be a parent.

use std::ops::Range;

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::breeding::{Operators, check_founder, resampled, running_totals, symmetrise_if};
use super::census::Census;
use super::learner::{Advance, Candidates, Learner, Report, Setup, Traits};
use super::race::Race;
use super::streams::{self, Purpose};
use crate::backend::{Backend, Demand, Episodes};
use crate::env::MAX_COUNT;
use crate::error::{Result, check_range};
use crate::genetics::crossover::Crossover;
use crate::genetics::mutation::{MAX_SIGMA, Mutation, Rate};
use crate::genetics::noise::Noise;
use crate::genetics::selection::{self, Selection};
use crate::policy::{ByteNetwork, Policy, PolicyKind};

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
    /// Whether to breed only [symmetric](crate::policy::Shape::symmetrise) genomes.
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
        let Self { selection, crossover, crossover_chance, mutation, elites, .. } = *self;
        Operators { selection, crossover, crossover_chance, mutation, elites }
    }
}

/// All that decides the genomes of one generation.
#[derive(Serialize, Deserialize)]
struct Generation {
    /// Generations before this one.
    generation: u64,
    /// Best first. The first generation has none.
    parents: Vec<ByteBuf>,
    /// The running totals of the eligible parents' fitness.
    totals: Vec<f64>,
}

impl Generation {
    /// The function from a child's index to its genome.
    fn children(
        &self,
        setup: &Setup,
        settings: &GaSettings,
    ) -> impl Fn(usize) -> Vec<u8> + Send + Sync {
        let first_noise = Noise::new(settings.initial_sigma);
        let parent = |rank: usize| &self.parents[rank][..];
        let bred =
            settings.operators().children(setup.population, &self.totals, parent, self.best(setup));
        move |index| {
            let rng = &mut streams::breeder(&[setup.seed, self.generation, index as u64]);
            let mut child = match (self.generation, setup.founders_genome()) {
                (0, Some(founder)) => founder.into(),
                (0, None) => {
                    let mut child = vec![0; setup.shape.genome_len()];
                    first_noise.add_to(rng, &mut child);
                    child[setup.shape.genome_len() - 1] = rng.random();
                    child
                }
                _ => bred(rng, index),
            };
            symmetrise_if(settings.symmetric, setup, &mut child);
            child
        }
    }

    /// The best parent's score, which rates fall with.
    fn best(&self, setup: &Setup) -> f64 {
        self.totals.first().map_or(0.0, |&best| setup.score(best))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Ga {
    current: Generation,
    episodes: Episodes,
    /// It follows those, if too many qualify as parents.
    race: Option<Race>,
}

impl Learner for Ga {
    type Settings = GaSettings;
    const TRAITS: Traits = Traits {
        kind: PolicyKind::Bytes,
        population: 512,
        steps: 500_000_000,
        demand: Demand::Episodes,
        candidates: Candidates::AverageAndParents,
        follows_fitness: true,
        refusal: |_| None,
    };

    fn new(setup: &Setup, settings: &GaSettings, _: &mut Backend) -> Result<Self> {
        check_founder(settings.symmetric, "ga", setup)?;
        let current = Generation { generation: 0, parents: Vec::new(), totals: Vec::new() };
        Ok(Self { current, episodes: Episodes::new(setup.population), race: None })
    }

    fn fork(
        &mut self,
        _: &Setup,
        setup: &Setup,
        settings: &GaSettings,
        _: &mut Backend,
    ) -> Result<()> {
        let Generation { parents, totals, .. } = &mut self.current;
        let ranks = Vec::from_iter(resampled(
            parents.len(),
            settings.operators().parents(setup.population),
        ));
        let eligible = &ranks[..settings.selection.eligible(setup.population)];
        if (ranks.len(), eligible.len()) != (parents.len(), totals.len()) {
            // An elite that was not eligible has no fitness on record.
            let fitness = |&rank: &usize| match rank {
                0 => totals[0],
                _ => totals.get(rank).map_or(0.0, |total| total - totals[rank - 1]),
            };
            *totals = running_totals(eligible.iter().map(fitness));
            *parents = ranks.iter().map(|&rank| parents[rank].clone()).collect();
        }
        (self.episodes, self.race) = (Episodes::new(setup.population), None);
        Ok(())
    }

    /// A place in the queue, an outcome and a rank for each child, and two generations of parents.
    fn footprint(setup: &Setup, settings: &GaSettings, backend: &Backend) -> u64 {
        let parents = 2 * settings.operators().parents(setup.population) * setup.shape.genome_len();
        (64 * setup.population + parents) as u64 + backend.footprint(setup.population)
    }

    fn is_valid(&self, setup: &Setup, settings: &GaSettings) -> bool {
        let (Generation { generation, parents, totals }, population) =
            (&self.current, setup.population);
        let counts =
            (settings.operators().parents(population), settings.selection.eligible(population));
        let can_race = |race: &Race| {
            self.episodes.is_done() && race.is_valid(population, counts.0, &setup.world)
        };
        (*generation == 0 || (parents.len(), totals.len()) == counts)
            && *generation < MAX_COUNT
            && parents.iter().all(|parent| parent.len() == setup.shape.genome_len())
            && totals.iter().all(|&total| total >= 0.0)
            && setup.world.can_resume_all(&self.episodes, population)
            && self.race.iter().all(can_race)
    }

    fn advance(
        &mut self,
        setup: &Setup,
        settings: &GaSettings,
        backend: &mut Backend,
        _: u32,
    ) -> Result<Advance> {
        let steps = self.play(setup, settings, backend)?;
        let has_played_all = self.race.as_ref().map_or(self.episodes.is_done(), Race::is_over);
        Ok((steps, has_played_all.then(|| self.next_generation(setup, settings, backend))))
    }

    /// A heat that falls due is started at once.
    fn play_ahead(
        &mut self,
        setup: &Setup,
        settings: &GaSettings,
        backend: &mut Backend,
    ) -> Result<u64> {
        let steps = self.play(setup, settings, backend)?;
        let is_due = self.race.as_ref().is_some_and(|race| !race.is_under_way());
        Ok(steps + if is_due { self.play(setup, settings, backend)? } else { 0 })
    }

    /// The parents' average, which has shed their mutations' noise, and then the best of them.
    fn candidates(&mut self, setup: &Setup, _: &GaSettings, count: usize) -> Result<Vec<Policy>> {
        let parents = &self.current.parents;
        let genomes = std::iter::once(average(setup, parents))
            .chain(parents.iter().map(|parent| parent.to_vec()));
        Ok(genomes.take(count).map(|genome| policy(setup, genome)).collect())
    }

    fn samples(&self, setup: &Setup, settings: &GaSettings, indices: Range<usize>) -> Vec<Policy> {
        let child = self.current.children(setup, settings);
        indices.map(|index| policy(setup, child(index % setup.population))).collect()
    }
}

impl Ga {
    /// Plays some of the generation, or of its race.
    fn play(&mut self, setup: &Setup, settings: &GaSettings, backend: &mut Backend) -> Result<u64> {
        let (child, seed, generation) =
            (self.current.children(setup, settings), setup.seed, self.current.generation);
        // All meet the same opponent in the same life, so that their fitness compares.
        let episode = |index, life: u64, place: &[u64]| {
            let seed = streams::seed(Purpose::Training, place);
            (policy(setup, child(index)), setup.spec.seed_in_turn(seed, generation + life))
        };
        let parents = settings.operators().parents(setup.population);
        let steps = match &mut self.race {
            None => self
                .episodes
                .advance(backend, |index| episode(index, 0, &[seed, generation, index as u64])),
            Some(race) if race.is_over() => Ok(0),
            Some(race) => race.advance(backend, parents, |index, lap| {
                episode(index, lap, &[seed, generation, index as u64, lap])
            }),
        }?;
        let qualifiers = settings.selection.qualifiers(setup.population);
        if self.episodes.is_done() && self.race.is_none() && qualifiers > parents {
            let fitness = self.episodes.outcomes().map(|outcome| outcome.fitness);
            self.race = Some(Race::new(fitness, qualifiers, parents));
        }
        Ok(steps)
    }

    fn next_generation(
        &mut self,
        setup: &Setup,
        settings: &GaSettings,
        backend: &Backend,
    ) -> Report {
        let (current, population) = (&mut self.current, setup.population);
        let played = std::mem::replace(&mut self.episodes, Episodes::new(population));
        let steps = played.steps() + self.race.as_ref().map_or(0, Race::steps);
        let fitness = played.outcomes().map(|outcome| outcome.fitness);
        let fittest = || selection::fittest(fitness, settings.operators().parents(population));
        let best = self.race.take().map_or_else(fittest, Race::winners);
        let eligible = &best[..settings.selection.eligible(population)];
        let totals = running_totals(eligible.iter().map(|&(_, fitness)| fitness));
        let mutation_rate = settings.mutation.strength(current.best(setup));
        let best = best.into_par_iter().map(|(index, _)| index);
        let parents = backend
            .cpu()
            .install(|| best.map(current.children(setup, settings)).map(ByteBuf::from).collect());
        *current = Generation { generation: current.generation + 1, parents, totals };
        Report {
            generation: current.generation,
            steps,
            lives: played.outcomes().collect(),
            mutation_rate,
            census: Census::of(played.outcomes().map(|outcome| outcome.fitness)),
            ..Report::default()
        }
    }
}

fn policy(setup: &Setup, genome: Vec<u8>) -> Policy {
    ByteNetwork::bred(&setup.shape, genome).into()
}

fn average(setup: &Setup, genomes: &[ByteBuf]) -> Vec<u8> {
    let mut sums = vec![0i64; setup.shape.genome_len()];
    for genome in genomes {
        sums.iter_mut().zip(genome).for_each(|(sum, &gene)| *sum += i64::from(gene as i8));
    }
    sums.into_iter().map(|sum| (sum as f64 / genomes.len() as f64).round() as i8 as u8).collect()
}
