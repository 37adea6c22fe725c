//! What it takes to be a learner.

use std::any::Any;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::census::Census;
use crate::backend::{Backend, Demand};
use crate::env::{Fitness, Spec, Tally};
use crate::error::Result;
use crate::policy::{Policy, PolicyKind, Shape};
use crate::world::AnyWorld;

/// What a run gives any learner, at every call.
pub struct Setup {
    pub world: AnyWorld,
    pub spec: Spec,
    /// That of the world's networks of bytes.
    pub shape: Shape,
    pub seed: u64,
    pub population: usize,
    /// The policy that takes the place of random ones. It is of the learner's kind, and fits the world.
    pub founder: Option<Policy>,
    /// What takes the place of the world's own fitness. The backend puts it in its episodes' outcomes.
    pub fitness: Option<Fitness>,
}

impl Setup {
    pub fn new(world: AnyWorld, seed: u64, population: usize, founder: Option<Policy>) -> Self {
        let spec = world.spec();
        Self { shape: Shape::of(&spec), spec, world, seed, population, founder, fitness: None }
    }

    /// What a mutation rate falls with, for the best fitness.
    pub fn score(&self, fitness: f64) -> f64 {
        if self.fitness.is_some() { fitness } else { (self.spec.score)(fitness) }
    }

    /// The founder's bytes.
    pub fn founders_genome(&self) -> Option<&[u8]> {
        Some(self.founder.as_ref()?.as_bytes()?.genome())
    }
}

/// What a learner offers for a champion test.
#[derive(Clone, Copy, PartialEq)]
pub enum Candidates {
    /// A running average, which is seldom worse than the last.
    Average,
    /// The average of some parents, and then those.
    AverageAndParents,
    /// Policies that did well in training.
    Best,
    /// Many that are hard to tell apart, and that live far longer than the exploring ones of training.
    Snapshots,
}

/// What is known of a learner without one.
#[derive(Clone, Copy)]
pub struct Traits {
    /// What it makes.
    pub kind: PolicyKind,
    /// Its defaults, unless the world has others. The steps are about a minute's worth.
    pub population: usize,
    pub steps: u64,
    /// What a population needs of a backend. Ranks can share only episodes.
    pub demand: fn(usize) -> Demand,
    pub candidates: Candidates,
    /// Whether it can learn a [`Setup::fitness`].
    pub follows_fitness: bool,
    /// Why it cannot play in a world, to follow its name.
    pub refusal: fn(&AnyWorld) -> Option<&'static str>,
}

/// What a finished round has to show.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Report {
    /// Generations completed since the run began.
    pub generation: u64,
    /// The steps that this round took.
    pub steps: u64,
    /// The episodes that ended in this round.
    pub lives: Tally,
    /// In the algorithm's own unit: a chance, a σ or a temperature.
    pub mutation_rate: f64,
    /// Only `neat` has any.
    pub species: usize,
    /// Only `q-learning` has one: the sum of the squared changes of its values.
    #[serde(default)]
    pub table_change: Option<f64>,
    #[serde(skip)]
    pub census: Census,
}

/// The steps that a call took, and a report if it ended a round.
pub type Advance = (u64, Option<Report>);

/// An environment in which a learner breeds, as it is now.
pub struct Live<'a> {
    /// Of a type that its world [knows](crate::world::View::mirror).
    pub state: &'a dyn Any,
    /// Its births, over its number of players.
    pub generation: u64,
    /// Its highest recent fitness.
    pub best_fitness: f64,
    /// How strongly its next child is mutated: the chance for each bit, or the σ of each byte's change.
    pub mutation_rate: f64,
}

/// An algorithm's state, which is all that a checkpoint holds of it.
pub trait Learner: Serialize + DeserializeOwned {
    /// Its table in the config.
    type Settings;
    const TRAITS: Traits;

    fn new(setup: &Setup, settings: &Self::Settings, backend: &mut Backend) -> Result<Self>;

    /// Carries what it has learnt into a new run, whose policies have the same shape. It drops any round
    /// that is under way. Doing that again under the same settings changes nothing.
    fn fork(
        &mut self,
        before: &Setup,
        setup: &Setup,
        settings: &Self::Settings,
        backend: &mut Backend,
    ) -> Result<()>;

    /// The nearest population that it can have.
    fn round_up(population: usize, _: &Self::Settings) -> usize {
        population
    }

    /// An estimate of its peak bytes, which come while a checkpoint holds a second copy of it.
    fn footprint(setup: &Setup, settings: &Self::Settings, backend: &Backend) -> u64;

    /// Whether a saved one is whole. All that follows trusts its lengths and indices.
    fn is_valid(&self, setup: &Setup, settings: &Self::Settings) -> bool;

    /// Plays for a fraction of a second. A [live](Self::live) environment advances by no more than `max_ticks`.
    fn advance(
        &mut self,
        setup: &Setup,
        settings: &Self::Settings,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<Advance>;

    /// Plays some of the next round's episodes, if they can fill the slots that a champion test leaves
    /// empty, but never ends the round. Returns the steps taken.
    fn play_ahead(&mut self, _: &Setup, _: &Self::Settings, _: &mut Backend) -> Result<u64> {
        Ok(0)
    }

    /// After a round: from one to `count` policies that are worth a champion test.
    fn candidates(
        &mut self,
        setup: &Setup,
        settings: &Self::Settings,
        count: usize,
    ) -> Result<Vec<Policy>>;

    /// Members of the current population, to look at. Any indices will do.
    fn samples(
        &self,
        setup: &Setup,
        settings: &Self::Settings,
        indices: Range<usize>,
    ) -> Vec<Policy>;

    /// The species of one of those [samples](Self::samples), by its number in a [`Census`].
    fn species_of(&self, _index: usize) -> Option<u32> {
        None
    }

    /// Its first environment, if that is worth watching as it is.
    fn live(&self, _: &Self::Settings) -> Option<Live<'_>> {
        None
    }
}
