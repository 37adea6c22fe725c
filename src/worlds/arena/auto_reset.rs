//! An arena that plays for ever, to be timed.

use std::sync::Arc;

use super::{Arena, Handler, PackedNetwork, Physics};

/// An arena in which each slot is reborn, when its snake dies, with that slot's network.
#[derive(Clone, Debug, PartialEq)]
pub struct AutoReset {
    arena: Arena,
    networks: Vec<Arc<PackedNetwork>>,
}

impl AutoReset {
    /// A new arena, with a slot for each network.
    pub fn new(physics: &Physics, seed: u64, networks: Vec<Arc<PackedNetwork>>) -> Self {
        Self { arena: Arena::new(physics, seed, networks.iter().cloned()), networks }
    }
}

/// The snakes that are there are reborn as they are.
impl From<Arena> for AutoReset {
    fn from(arena: Arena) -> Self {
        Self {
            networks: arena.snakes.iter().map(|snake| Arc::clone(&snake.network)).collect(),
            arena,
        }
    }
}

impl Handler for AutoReset {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }

    fn on_event(&mut self, physics: &Physics) {
        for (slot, network) in self.networks.iter().enumerate() {
            if !self.arena.snakes[slot].is_alive() {
                self.arena.replace(physics, slot, Arc::clone(network));
            }
        }
    }
}
