//! The upper seam: "play these episodes".
//!
//! An episode's outcome is a pure function of the rules, a genome and a seed. So seats, lanes and
//! threads are only scheduling, and a seat whose snake has died takes the next episode.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Backend, Outcome};
use crate::arena::{Arena, Brain, Pen};
use crate::error::Result;

/// Who plays an episode, and in what arena.
pub struct Entrant {
    /// What steers the snake.
    pub brain: Arc<Brain>,
    /// Decides the birth and every nibble.
    pub seed: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Seat {
    episode: usize,
    arena: Arena,
}

impl Pen for Seat {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }
}

/// Numbered episodes, each of one snake alone in a new arena.
///
/// It can be saved between any two stints, and carried on with any backend.
#[derive(Clone, Serialize, Deserialize)]
pub struct Episodes {
    outcomes: Vec<Option<Outcome>>,
    started: usize,
    finished: usize,
    seats: Vec<Seat>,
}

impl Episodes {
    /// Episodes `0..count`, none of them started.
    pub fn new(count: usize) -> Self {
        Self { outcomes: vec![None; count], started: 0, finished: 0, seats: Vec::new() }
    }

    /// Plays episodes `0..count` to their ends.
    pub fn play_all(
        backend: &mut Backend,
        count: usize,
        entrant: impl Fn(usize) -> Entrant + Sync,
    ) -> Result<Vec<Outcome>> {
        let mut episodes = Self::new(count);
        while !episodes.is_done() {
            episodes.play_stint(backend, &entrant)?;
        }
        Ok(episodes.outcomes().collect())
    }

    /// How many have ended.
    pub fn finished(&self) -> usize {
        self.finished
    }

    /// Whether all have ended.
    pub fn is_done(&self) -> bool {
        self.finished == self.outcomes.len()
    }

    /// The outcomes of those that have ended, in the order of their numbers.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.outcomes.iter().flatten().copied()
    }

    /// Plays for a fraction of a second, and returns the steps taken.
    ///
    /// `entrant` is called once for each episode, in parallel, when a seat is free for it.
    pub fn play_stint(
        &mut self,
        backend: &mut Backend,
        entrant: impl Fn(usize) -> Entrant + Sync,
    ) -> Result<u64> {
        self.fill_seats(backend, entrant);
        let ticks = backend.stint(self.started - self.finished);
        let steps = backend.advance(&mut self.seats, ticks)?;
        for seat in &self.seats {
            if let Some(outcome) = Outcome::of(&seat.arena.snakes[0])
                && self.outcomes[seat.episode].replace(outcome).is_none()
            {
                self.finished += 1;
            }
        }
        Ok(steps)
    }

    fn fill_seats(&mut self, backend: &Backend, entrant: impl Fn(usize) -> Entrant + Sync) {
        let free = backend.capacity().saturating_sub(self.started - self.finished);
        let episodes = self.started..self.outcomes.len().min(self.started + free);
        if episodes.is_empty() {
            return;
        }
        self.started = episodes.end;
        let physics = backend.physics();
        let start = |episode| {
            let Entrant { brain, seed } = entrant(episode);
            Seat { episode, arena: Arena::new(physics, seed, [brain]) }
        };
        let mut newcomers =
            backend.install(|| episodes.into_par_iter().map(start).collect::<Vec<_>>()).into_iter();
        for (seat, newcomer) in
            self.seats.iter_mut().filter(|seat| !seat.arena.is_alive()).zip(&mut newcomers)
        {
            *seat = newcomer;
        }
        self.seats.extend(newcomers);
    }
}
