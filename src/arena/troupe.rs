//! An arena that plays for ever, to be watched or timed.

use std::sync::Arc;

use super::{Arena, Brain, Pen, Physics};

/// An arena in which each slot is reborn, when its snake dies, as that slot of the cast.
#[derive(Clone, Debug, PartialEq)]
pub struct Troupe {
    arena: Arena,
    cast: Vec<Arc<Brain>>,
}

impl Troupe {
    /// A new arena, with a slot for each of the cast.
    pub fn new(physics: &Physics, seed: u64, cast: Vec<Arc<Brain>>) -> Self {
        Self { arena: Arena::new(physics, seed, cast.iter().cloned()), cast }
    }

    /// Who is born in each slot.
    pub fn cast(&self) -> &[Arc<Brain>] {
        &self.cast
    }

    /// Changes who is born next, and leaves the living be.
    pub fn recast(&mut self, cast: &[Arc<Brain>]) {
        self.cast.iter_mut().zip(cast).for_each(|(role, brain)| *role = Arc::clone(brain));
    }
}

/// The snakes that are there become the cast.
impl From<Arena> for Troupe {
    fn from(arena: Arena) -> Self {
        Self { cast: arena.snakes.iter().map(|snake| Arc::clone(&snake.brain)).collect(), arena }
    }
}

impl Pen for Troupe {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }

    fn tend(&mut self, physics: &Physics) {
        for (slot, brain) in self.cast.iter().enumerate() {
            if !self.arena.snakes[slot].is_alive() {
                self.arena.replace(physics, slot, Arc::clone(brain));
            }
        }
    }
}
