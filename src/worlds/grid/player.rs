//! A policy at play on the grid.

use fearless_simd::Level;

use super::bits::BitObservation;
use super::board::Direction;
use super::fitness::Fitness;
use super::floats::FloatObserver;
use super::game::{Game, Variant};
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::{Actor, Policy};

/// A policy in one game, with the memory that makes it fast.
pub struct Player {
    pub(super) actor: Actor,
    simd: Level,
    observer: FloatObserver,
}

impl Player {
    /// Each game needs its own. It fails unless the policy fits the variant.
    pub fn new(policy: &Policy, variant: Variant) -> Result<Self> {
        Self::with_simd(policy, variant, Level::new())
    }

    pub(super) fn with_simd(policy: &Policy, variant: Variant, simd: Level) -> Result<Self> {
        let actor = Actor::with_simd(policy, &variant.spec(), simd)?;
        Ok(Self { actor, simd, observer: FloatObserver::with(simd) })
    }

    /// The same, with the seed of any [random choices](Actor::reseed).
    pub fn seeded(mut self, seed: u64) -> Self {
        self.actor.reseed(seed);
        self
    }

    /// Its next move, in a game that is not over.
    pub fn choose(&mut self, game: &Game) -> Result<Direction> {
        let action = match game.variant() {
            Variant::Floats => self.actor.choose(&self.observer.observe(game).0),
            Variant::Bits => self.actor.choose_in(BitObservation::with(self.simd, game).state()),
        };
        Ok(game.direction_of(action?))
    }

    /// Plays a game to its end.
    pub(super) fn play(mut self, mut game: Game) -> Result<Outcome> {
        let mut fitness = Fitness::new(&game);
        loop {
            game.step(self.choose(&game)?);
            fitness.watch(&game);
            if let Some(outcome) = fitness.outcome(&game) {
                return Ok(outcome);
            }
        }
    }
}
