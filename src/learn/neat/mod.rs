//! NEAT (Stanley and Miikkulainen, 2002): networks evolve their weights and their shapes, in species
//! that shelter what is new.

mod fitness;
mod settings;
mod species;
mod structure;
mod weights;

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use settings::NeatSettings;

use super::streams::{self, Purpose};
use super::{Origin, Report};
use crate::agent::{Agent, NeatGenome, NeatNetwork, Pilot};
use crate::backend::{Backend, Episodes};
use crate::error::Result;
use crate::grid::Board;
use crate::life::{MAX_COUNT, Outcome};
use fitness::Judge;
use species::Species;
use structure::Innovations;

/// The most genomes remembered for the next champion test.
const MAX_NOMINEES: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Neat {
    #[serde(skip)]
    settings: NeatSettings,
    board: Board,
    seed: u64,
    /// Generations before this one.
    generation: u64,
    population: Vec<Arc<NeatNetwork>>,
    species: Vec<Species>,
    innovations: Innovations,
    /// Each genome's games in turn, with their fitness.
    games: Episodes<(Outcome, f64)>,
    /// The fittest of the last generation, best first.
    nominees: Vec<Arc<NeatNetwork>>,
}

impl Neat {
    pub fn new(
        settings: &NeatSettings,
        board: Board,
        origin: Origin<NeatGenome>,
        backend: &Backend,
    ) -> Result<Self> {
        let mut innovations = Innovations::default();
        let first = match origin.founder {
            Some(founder) => innovations.adopt(founder),
            None => innovations.first_genome(),
        };
        let genome = |index| {
            let (rng, mut genome) =
                (&mut streams::breeder(&[origin.seed, index as u64]), first.clone());
            if origin.founder.is_none() {
                let is_symmetric = rng.random_bool(settings.symmetry);
                weights::randomise(rng, &mut genome, is_symmetric);
            }
            genome
        };
        Ok(Self {
            settings: settings.clone(),
            board,
            seed: origin.seed,
            generation: 0,
            population: backend
                .install(|| compile((0..origin.population).into_par_iter().map(genome)))?,
            species: Vec::new(),
            innovations,
            games: Episodes::new(origin.population * settings.games),
            nominees: Vec::new(),
        })
    }

    /// Gives a saved one its run's settings.
    pub fn restore(&mut self, settings: &NeatSettings) {
        self.settings = settings.clone();
    }

    /// Whether it was saved whole.
    pub fn is_sound(&self, population: usize, board: Board) -> bool {
        (self.population.len(), self.board) == (population, board)
            && self.generation < MAX_COUNT
            && self.innovations.is_sound()
            && self.games.is_sound(population * self.settings.games, None)
            && self.games.outcomes().all(|(_, fitness)| fitness.abs() < MAX_COUNT as f64)
    }

    pub fn play_stint(&mut self, backend: &mut Backend) -> Result<(u64, Option<Report>)> {
        let (simd, board, games) = (backend.level(), self.board, self.settings.games);
        let steps = self.games.play_whole(backend, |index| {
            let seed = streams::seed(
                Purpose::Training,
                &[self.seed, self.generation, (index % games) as u64],
            );
            let (pilot, mut judge) =
                (Pilot::Neat(Arc::clone(&self.population[index / games])), Judge::default());
            let outcome = pilot.play(simd, board, seed, |game| judge.watch(game));
            ((outcome, judge.verdict(outcome)), outcome.ticks)
        })?;
        Ok((
            steps,
            self.games.is_done().then(|| backend.install(|| self.next_generation())).transpose()?,
        ))
    }

    /// Genomes that have been played, and never a child that has not.
    pub fn nominees(&self) -> impl Iterator<Item = Agent> {
        self.nominees.iter().map(agent)
    }

    pub fn specimen(&self, index: usize) -> Agent {
        agent(&self.population[index % self.population.len()])
    }

    fn next_generation(&mut self) -> Result<Report> {
        let (size, games) = (self.population.len(), self.settings.games);
        let played: Vec<_> =
            std::mem::replace(&mut self.games, Episodes::new(size * games)).outcomes().collect();
        let rate = |(network, games): (&Arc<NeatNetwork>, &[(Outcome, f64)])| NeatGenome {
            fitness: games.iter().map(|(_, fitness)| fitness).sum::<f64>() / games.len() as f64,
            ..network.genome().clone()
        };
        let mut ranked: Vec<_> =
            self.population.iter().zip(played.chunks(games)).map(rate).collect();
        ranked.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        species::speciate(&mut self.species, &ranked, &self.settings);
        self.generation += 1;
        self.population = compile(self.breed(&ranked).into_par_iter())?;
        self.nominees = compile(ranked.into_par_iter().take(MAX_NOMINEES))?;
        Ok(Report {
            generation: self.generation,
            steps: played.iter().map(|(outcome, _)| u64::from(outcome.ticks)).sum(),
            lives: played.iter().map(|&(outcome, _)| outcome).collect(),
            mutation_rate: self.settings.sigma,
            species: self.species.len(),
        })
    }

    /// The next generation, from this one best first. Births are in order, since they number innovations.
    fn breed(&mut self, ranked: &[NeatGenome]) -> Vec<NeatGenome> {
        let settings = &self.settings;
        let elites = settings.elites.min(ranked.len() / 2);
        let mut children = ranked[..elites].to_vec();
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
                    &mut streams::breeder(&[self.seed, self.generation, children.len() as u64]);
                let [first, second] =
                    [(); 2].map(|()| species.members[rng.random_range(0..parents)]);
                let is_symmetric = rng.random_bool(settings.symmetry);
                let mut child = match rng.random_bool(settings.crossover_chance) {
                    true => weights::cross(
                        rng,
                        &ranked[first.min(second)],
                        &ranked[first.max(second)],
                        is_symmetric,
                    ),
                    false => ranked[first].clone(),
                };
                if rng.random_bool(settings.mutation_chance) {
                    weights::mutate(rng, &mut child, settings, is_symmetric);
                }
                self.innovations.mutate(rng, &mut child, settings);
                children.push(NeatGenome { fitness: 0.0, ..child });
            }
        }
        children
    }
}

fn compile(genomes: impl ParallelIterator<Item = NeatGenome>) -> Result<Vec<Arc<NeatNetwork>>> {
    genomes.map(|genome| NeatNetwork::new(genome).map(Arc::new)).collect()
}

fn agent(network: &Arc<NeatNetwork>) -> Agent {
    Agent::Grid(Pilot::Neat(Arc::clone(network)))
}
