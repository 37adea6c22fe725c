//! Either kind of grid network, at play.

use std::sync::Arc;

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use super::{NeatNetwork, QNetwork};
use crate::grid::{Board, Direction, Game, Glance, Surveyor, Variant};
use crate::life::Outcome;

/// A network that steers a snake on the grid. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pilot {
    /// Reads a survey, and picks a direction.
    Neat(Arc<NeatNetwork>),
    /// Reads a glance, and goes straight, right or left.
    Dqn(Arc<QNetwork>),
}

impl Pilot {
    /// The game that it is made for.
    pub fn variant(&self) -> Variant {
        match self {
            Self::Neat(_) => Variant::Neat,
            Self::Dqn(_) => Variant::Dqn,
        }
    }

    /// Each game needs its own.
    pub fn driver(&self) -> Driver {
        self.driver_with(Level::new())
    }

    /// Plays a whole game. `watch` sees it before the first move, and after each.
    pub(crate) fn play(
        &self,
        simd: Level,
        board: Board,
        seed: u64,
        mut watch: impl FnMut(&Game),
    ) -> Outcome {
        let (mut game, mut driver) =
            (Game::new(board, self.variant(), seed), self.driver_with(simd));
        loop {
            watch(&game);
            match game.outcome() {
                Some(outcome) => return outcome,
                None => game.step(driver.choose(&game)),
            }
        }
    }

    fn driver_with(&self, simd: Level) -> Driver {
        Driver { pilot: self.clone(), simd, surveyor: Surveyor::with(simd), levels: Vec::new() }
    }
}

/// A pilot in one game, with the memory that makes it fast.
pub struct Driver {
    pilot: Pilot,
    simd: Level,
    surveyor: Surveyor,
    levels: Vec<f32>,
}

impl Driver {
    /// Its next move, in a game that is not over.
    pub fn choose(&mut self, game: &Game) -> Direction {
        match &self.pilot {
            Pilot::Neat(network) => {
                Direction::ALL
                    [first_maximum(network.think(&self.surveyor.survey(game), &mut self.levels))]
            }
            Pilot::Dqn(network) => game.heading().choices()
                [first_maximum(network.values(Glance::with(self.simd, game)))],
        }
    }

    /// Whose it is.
    pub fn pilot(&self) -> &Pilot {
        &self.pilot
    }
}

/// The index of the output that wins.
pub(crate) fn first_maximum<const N: usize>(outputs: [f32; N]) -> usize {
    (1..N).fold(0, |best, index| if outputs[index] > outputs[best] { index } else { best })
}
