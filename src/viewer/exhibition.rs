//! An arena that is played only to be looked at. Nothing in it reaches a run.

use std::sync::Arc;

use crate::arena::{Arena, Brain, Pen, Physics};

/// An arena in which each slot is reborn, when its snake dies, as that slot of the cast.
pub struct Exhibition {
    arena: Arena,
    cast: Vec<Arc<Brain>>,
}

impl Exhibition {
    pub fn new(physics: &Physics, seed: u64, cast: Vec<Arc<Brain>>) -> Self {
        Self { arena: Arena::new(physics, seed, cast.iter().cloned()), cast }
    }

    pub fn cast(&self) -> &[Arc<Brain>] {
        &self.cast
    }

    /// Changes who is born next, and leaves the living be.
    pub fn recast(&mut self, cast: &[Arc<Brain>]) {
        self.cast.iter_mut().zip(cast).for_each(|(role, brain)| *role = Arc::clone(brain));
    }
}

impl Pen for Exhibition {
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
