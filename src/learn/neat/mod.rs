//! NEAT (Stanley and Miikkulainen, 2002): networks evolve their weights and their shapes, in species
//! that shelter what is new.

mod settings;
mod species;
mod structure;
mod weights;

use std::ops::Range;

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use settings::NeatSettings;

use super::breeding::resampled;
use super::census::Census;
use super::learner::{Advance, Candidates, Learner, Report, Setup, Traits};
use super::streams::{self, Purpose, Rng};
use crate::backend::{Backend, Demand, Episodes};
use crate::env::{Actions, MAX_COUNT, Outcome, Spec, Symmetry};
use crate::error::Result;
use crate::policy::{NeatGenome, NeatNetwork, Policy, PolicyKind};
use species::Species;
use structure::Innovations;

/// The most genomes remembered for the next champion test.
const MAX_CANDIDATES: usize = 32;

/// The bytes of a compiled genome for each of its first connections, with room to grow.
const BYTES_PER_LINK: usize = 36;

#[derive(Serialize, Deserialize)]
pub struct Neat {
    /// Generations before this one.
    generation: u64,
    population: Vec<Policy>,
    species: Vec<Species>,
    #[serde(default)]
    adjustments: species::Adjustments,
    innovations: Innovations,
    /// Each genome's games in turn.
    games: Episodes,
    /// The fittest of the last generation, best first.
    candidates: Vec<Policy>,
    /// The number of the species that bred each genome, and the last number that was given to one.
    #[serde(skip)]
    origins: Vec<Option<u32>>,
    #[serde(skip)]
    last_number: u32,
}

impl Learner for Neat {
    type Settings = NeatSettings;
    const TRAITS: Traits = Traits {
        kind: PolicyKind::Neat,
        population: 64,
        steps: 256_000_000,
        demand: Demand::Episodes,
        candidates: Candidates::Best,
        follows_fitness: true,
        refusal: |_| None,
    };

    fn new(setup: &Setup, settings: &NeatSettings, backend: &mut Backend) -> Result<Self> {
        let (mut innovations, founder) =
            (Innovations::default(), setup.founder.as_ref().and_then(Policy::as_neat));
        let first = match founder {
            Some(founder) => innovations.adopt(founder.genome()),
            None => innovations.first_genome(setup.spec.widths()),
        };
        let genome = |index| {
            let (rng, mut genome) =
                (&mut streams::breeder(&[setup.seed, index as u64]), first.clone());
            if founder.is_none() {
                let symmetry = draw_symmetry(rng, &setup.spec, settings);
                weights::randomise(rng, &mut genome, symmetry);
            }
            genome
        };
        Ok(Self {
            generation: 0,
            population: backend
                .cpu()
                .install(|| compile((0..setup.population).into_par_iter().map(genome)))?,
            species: Vec::new(),
            adjustments: Default::default(),
            innovations,
            games: Episodes::new(setup.population * settings.games),
            candidates: Vec::new(),
            origins: Vec::new(),
            last_number: 0,
        })
    }

    fn fork(
        &mut self,
        _: &Setup,
        setup: &Setup,
        settings: &NeatSettings,
        _: &mut Backend,
    ) -> Result<()> {
        let places = resampled(self.population.len(), setup.population);
        self.population = places.map(|index| self.population[index].clone()).collect();
        self.games = Episodes::new(setup.population * settings.games);
        self.species.iter_mut().for_each(Species::forget_record);
        if settings.species == 0 {
            self.adjustments = Default::default();
        }
        Ok(())
    }

    /// Three generations' worth of genomes, and each game's outcome.
    fn footprint(setup: &Setup, settings: &NeatSettings, _: &Backend) -> u64 {
        let links: usize = setup.spec.widths().iter().product();
        (setup.population * (3 * BYTES_PER_LINK * links.max(64) + 64 * settings.games)) as u64
    }

    fn is_valid(&self, setup: &Setup, settings: &NeatSettings) -> bool {
        let fits = |policy: &Policy| policy.kind() == PolicyKind::Neat && setup.world.fits(policy);
        self.population.len() == setup.population
            && self.population.iter().chain(&self.candidates).all(fits)
            && self.generation < MAX_COUNT
            && self.innovations.is_valid(setup.spec.widths().iter().sum())
            && self.games.is_valid(setup.population * settings.games, |_| false)
    }

    fn advance(
        &mut self,
        setup: &Setup,
        settings: &NeatSettings,
        backend: &mut Backend,
        _: u32,
    ) -> Result<Advance> {
        let steps = self.games.advance(backend, |index| {
            let game = (index % settings.games) as u64;
            let seed = streams::seed(Purpose::Training, &[setup.seed, self.generation, game]);
            let played = self.generation.wrapping_mul(settings.games as u64).wrapping_add(game);
            (self.population[index / settings.games].clone(), setup.spec.seed_in_turn(seed, played))
        })?;
        let is_done = self.games.is_done();
        Ok((
            steps,
            is_done
                .then(|| backend.cpu().install(|| self.next_generation(setup, settings)))
                .transpose()?,
        ))
    }

    /// Genomes that have been played, and never a child that has not.
    fn candidates(&mut self, _: &Setup, _: &NeatSettings, count: usize) -> Result<Vec<Policy>> {
        Ok(self.candidates.iter().take(count).cloned().collect())
    }

    fn samples(&self, _: &Setup, _: &NeatSettings, indices: Range<usize>) -> Vec<Policy> {
        indices.map(|index| self.population[index % self.population.len()].clone()).collect()
    }

    fn species_of(&self, index: usize) -> Option<u32> {
        *self.origins.get(index % self.population.len())?
    }
}

impl Neat {
    fn next_generation(&mut self, setup: &Setup, settings: &NeatSettings) -> Result<Report> {
        let games =
            std::mem::replace(&mut self.games, Episodes::new(setup.population * settings.games));
        let played: Vec<_> = games.outcomes().collect();
        let rate = |(network, games): (&NeatNetwork, &[Outcome])| NeatGenome {
            fitness: games.iter().map(|game| game.fitness).sum::<f64>() / games.len() as f64,
            ..network.genome().clone()
        };
        let networks = self.population.iter().filter_map(Policy::as_neat);
        let mut ranked: Vec<_> = networks.zip(played.chunks(settings.games)).map(rate).collect();
        ranked.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        let threshold = self.adjustments.threshold(settings);
        species::speciate(&mut self.species, &ranked, &NeatSettings { threshold, ..*settings });
        self.adjustments.follow(self.species.len(), settings);
        self.generation += 1;
        let census = self.take_census(&ranked);
        self.population = compile(self.breed(setup, settings, &ranked).into_par_iter())?;
        self.candidates = compile(ranked.into_par_iter().take(MAX_CANDIDATES))?;
        Ok(Report {
            generation: self.generation,
            steps: games.steps(),
            lives: played.into_iter().collect(),
            mutation_rate: settings.sigma,
            species: self.species.len(),
            census,
            ..Report::default()
        })
    }

    /// It also numbers the species that are new.
    fn take_census(&mut self, ranked: &[NeatGenome]) -> Census {
        let mut census = Census::of(ranked.iter().map(|genome| genome.fitness));
        for Species { number, members, .. } in &mut self.species {
            self.last_number += u32::from(number.is_none());
            census.species.push((*number.get_or_insert(self.last_number), members.len()));
        }
        census
    }

    /// The next generation, from this one best first. Births are in order, since they number innovations.
    fn breed(
        &mut self,
        setup: &Setup,
        settings: &NeatSettings,
        ranked: &[NeatGenome],
    ) -> Vec<NeatGenome> {
        let elites = settings.elites.min(ranked.len() / 2);
        let mut children = ranked[..elites].to_vec();
        let home =
            |rank| self.species.iter().find(|species| species.members.contains(&rank))?.number;
        self.origins = (0..elites).map(home).collect();
        for (species, quota) in
            self.species.iter().zip(species::quotas(&self.species, ranked, ranked.len() - elites))
        {
            let end = children.len() + quota;
            let own_elites = species.members.iter().take(settings.species_elites.min(quota / 2));
            children.extend(
                own_elites.filter(|&&rank| rank >= elites).map(|&rank| ranked[rank].clone()),
            );
            let parents =
                ((species.members.len() as f64 * settings.parent_share).ceil() as usize).max(1);
            while children.len() < end {
                let rng =
                    &mut streams::breeder(&[setup.seed, self.generation, children.len() as u64]);
                let [first, second] =
                    [(); 2].map(|()| species.members[rng.random_range(0..parents)]);
                let symmetry = draw_symmetry(rng, &setup.spec, settings);
                let mut child = match rng.random_bool(settings.crossover_chance) {
                    true => weights::cross(
                        rng,
                        &ranked[first.min(second)],
                        &ranked[first.max(second)],
                        symmetry,
                    ),
                    false => ranked[first].clone(),
                };
                if rng.random_bool(settings.mutation_chance) {
                    weights::mutate(rng, &mut child, settings, symmetry);
                }
                self.innovations.mutate(rng, &mut child, settings);
                children.push(NeatGenome { fitness: 0.0, ..child });
            }
            self.origins.resize(end, species.number);
        }
        children
    }
}

/// The symmetry that a birth keeps to, if any. Only discrete actions are bred alike.
fn draw_symmetry(rng: &mut Rng, spec: &Spec, settings: &NeatSettings) -> Option<Symmetry> {
    let is_wanted = rng.random_bool(settings.symmetry);
    spec.symmetry.filter(|_| is_wanted && matches!(spec.actions, Actions::Discrete(_)))
}

fn compile(genomes: impl ParallelIterator<Item = NeatGenome>) -> Result<Vec<Policy>> {
    genomes.map(|genome| NeatNetwork::new(genome).map(Policy::from)).collect()
}
