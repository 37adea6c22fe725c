//! The one list of learners.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::classic::Classic;
use super::dqn::Dqn;
use super::es::Es;
use super::ga::Ga;
use super::learner::{Advance, Learner, Live, Setup, Traits};
use super::neat::Neat;
use super::ppo::Ppo;
use super::q_learning::QLearning;
use crate::backend::Backend;
use crate::error::{Error, Result};
use crate::policy::{Policy, PolicyKind};
use crate::world::AnyWorld;

/// Declares [`Algorithm`], and passes each call on to the learner at hand with its own settings.
macro_rules! learners {
    ($($(#[$attribute:meta])* $name:ident: $table:ident,)+) => {
        /// A way of making policies.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, clap::ValueEnum)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Algorithm {
            $($(#[$attribute])* $name,)+
        }

        /// Each learner's settings.
        pub struct Tables {
            $(pub $table: <$name as Learner>::Settings,)+
        }

        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum AnyLearner {
            $($name($name),)+
        }

        impl Algorithm {
            pub(crate) fn traits(self) -> Traits {
                match self { $(Self::$name => $name::TRAITS,)+ }
            }

            pub(crate) fn round_up(self, population: usize, tables: &Tables) -> usize {
                match self { $(Self::$name => $name::round_up(population, &tables.$table),)+ }
            }

            pub(crate) fn footprint(self, setup: &Setup, tables: &Tables, backend: &Backend) -> u64 {
                match self { $(Self::$name => $name::footprint(setup, &tables.$table, backend),)+ }
            }

            pub(crate) fn start(self, setup: &Setup, tables: &Tables, backend: &mut Backend) -> Result<AnyLearner> {
                match self { $(Self::$name => $name::new(setup, &tables.$table, backend).map(AnyLearner::$name),)+ }
            }
        }

        impl Tables {
            pub fn validate(&self) -> Result<()> {
                $(self.$table.validate()?;)+
                Ok(())
            }
        }

        impl AnyLearner {
            pub fn algorithm(&self) -> Algorithm {
                match self { $(Self::$name(_) => Algorithm::$name,)+ }
            }

            pub fn is_valid(&self, setup: &Setup, tables: &Tables) -> bool {
                match self { $(Self::$name(learner) => learner.is_valid(setup, &tables.$table),)+ }
            }

            pub fn fork(&mut self, before: &Setup, setup: &Setup, tables: &Tables, backend: &mut Backend) -> Result<()> {
                match self { $(Self::$name(learner) => learner.fork(before, setup, &tables.$table, backend),)+ }
            }

            pub fn species_of(&self, index: usize) -> Option<u32> {
                match self { $(Self::$name(learner) => learner.species_of(index),)+ }
            }

            pub fn advance(&mut self, setup: &Setup, tables: &Tables, backend: &mut Backend, max_ticks: u32) -> Result<Advance> {
                match self { $(Self::$name(learner) => learner.advance(setup, &tables.$table, backend, max_ticks),)+ }
            }

            pub fn play_ahead(&mut self, setup: &Setup, tables: &Tables, backend: &mut Backend) -> Result<u64> {
                match self { $(Self::$name(learner) => learner.play_ahead(setup, &tables.$table, backend),)+ }
            }

            pub fn candidates(&mut self, setup: &Setup, tables: &Tables, count: usize) -> Result<Vec<Policy>> {
                match self { $(Self::$name(learner) => learner.candidates(setup, &tables.$table, count),)+ }
            }

            pub fn samples(&self, setup: &Setup, tables: &Tables, indices: Range<usize>) -> Vec<Policy> {
                match self { $(Self::$name(learner) => learner.samples(setup, &tables.$table, indices),)+ }
            }

            pub fn live(&self, tables: &Tables) -> Option<Live<'_>> {
                match self { $(Self::$name(learner) => learner.live(&tables.$table),)+ }
            }
        }
    };
}

learners! {
    /// A generational genetic algorithm, with elites. Any world.
    #[default]
    Ga: ga,
    /// An evolution strategy: good policies soon, and it scales as `ga` does. Any world.
    Es: es,
    /// Policy gradients: the best snakes, on one machine. The arena.
    Ppo: ppo,
    /// The original's steady-state algorithm. The arena.
    Classic: classic,
    /// Networks evolve their weights and their shapes. Any world; the grid by default.
    Neat: neat,
    /// Deep Q-learning. Any world with discrete actions; the grid by default.
    Dqn: dqn,
    /// A table of values. Any world with few states; the tank duel by default.
    QLearning: q_learning,
}

impl Algorithm {
    /// The kind of policy that it makes.
    pub fn kind(self) -> PolicyKind {
        self.traits().kind
    }

    /// Fails, with the reason, unless it can play in a world.
    pub fn check(self, world: &AnyWorld) -> Result<()> {
        let Some(reason) = (self.traits().refusal)(world) else { return Ok(()) };
        Err(Error::Invalid(format!(
            "`{self}` cannot play in the {} world: it {reason}",
            world.kind().name
        )))
    }
}
