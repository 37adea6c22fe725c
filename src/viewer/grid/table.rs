//! One game on show, which starts again a moment after it ends.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use crate::agent::{Driver, Pilot};
use crate::grid::{Board, Direction, Game};
use crate::life::Outcome;

/// How long a lost game and a won game stay on show, in seconds.
const LOSS_SECONDS: f32 = 0.6;
const WIN_SECONDS: f32 = 4.0;
/// Turns that may wait for their moves.
const MAX_TURNS: usize = 3;

pub struct Table {
    pub game: Game,
    pub driver: Driver,
    /// While the user steers, the turns that are still to be taken, in order.
    pub turns: Option<VecDeque<Direction>>,
    pub since_end: f32,
}

impl Table {
    /// Each showing is another, so its seed is random.
    pub fn new(pilot: &Pilot, board: Board) -> Self {
        let game = Game::new(board, pilot.variant(), RandomState::new().hash_one(0));
        Self { game, driver: pilot.driver(), turns: None, since_end: 0.0 }
    }

    /// Queues a turn of the user's, unless it would go straight on or back.
    pub fn steer(&mut self, direction: Direction) {
        let Some(turns) = self.turns.as_mut().filter(|turns| turns.len() < MAX_TURNS) else {
            return;
        };
        let last = turns.back().copied().unwrap_or(self.game.heading());
        turns.extend(last.choices()[1..].iter().find(|&&turn| turn == direction));
    }

    /// Makes a move, and says how the game went if that ended it.
    pub fn step(&mut self) -> Option<Outcome> {
        if self.game.is_over() {
            return None;
        }
        self.game.step(match &mut self.turns {
            Some(turns) => turns.pop_front().unwrap_or(self.game.heading()),
            None => self.driver.choose(&self.game),
        });
        self.game.outcome()
    }

    /// Lets time pass, and says whether its end has been on show for long enough.
    pub fn linger(&mut self, seconds: f32) -> bool {
        self.since_end += if self.game.is_over() { seconds } else { 0.0 };
        self.since_end > if self.game.is_won() { WIN_SECONDS } else { LOSS_SECONDS }
    }
}
