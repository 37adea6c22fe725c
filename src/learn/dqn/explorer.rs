//! One of the boards that gather experience, game after game.

use fearless_simd::Level;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::DqnSettings;
use super::replay::Transition;
use crate::backend::Tally;
use crate::grid::{Board, Game, Glance, Variant};
use crate::learn::streams::{self, Purpose, Rng};

const FOOD_REWARD: f32 = 10.0;

#[derive(Serialize, Deserialize)]
pub struct Explorer {
    game: Game,
    rng: Rng,
    /// The games that have ended since this was last taken.
    pub lives: Tally,
}

impl Explorer {
    pub fn new(board: Board, mut rng: Rng) -> Self {
        Self { game: new_game(board, &mut rng), rng, lives: Tally::default() }
    }

    /// Whether a saved one can play on, on this board.
    pub fn is_sound(&self, board: Board) -> bool {
        self.game.is_sound(board, Variant::Dqn) && self.lives.is_sound()
    }

    /// Makes some moves: at random with a chance of `epsilon`.
    pub fn explore(
        &mut self,
        simd: Level,
        settings: &DqnSettings,
        moves: usize,
        epsilon: f64,
        policy: impl Fn(Glance) -> usize,
    ) -> Vec<Transition> {
        let (mut glance, mut is_cut_off) =
            (Glance::with(simd, &self.game), self.game.is_cut_off(simd));
        let make_move = |_| {
            let (before, eaten, choices) =
                (glance, self.game.eaten(), self.game.heading().choices());
            let choice = if self.rng.random_bool(epsilon) {
                self.rng.random_range(0..choices.len())
            } else {
                policy(before)
            };
            self.game.step(choices[choice]);
            let outcome = self.game.outcome();
            let was_cut_off =
                std::mem::replace(&mut is_cut_off, outcome.is_none() && self.game.is_cut_off(simd));
            // A glance cannot tell a doomed snake from a safe one, so no forecast would ever blame
            // the move that dooms it. That move is charged at once.
            let is_fatal = is_cut_off && !was_cut_off
                || outcome.is_some_and(|outcome| outcome.death.is_some());
            let reward = FOOD_REWARD * (self.game.eaten() - eaten) as f32
                - if is_fatal { settings.death_penalty as f32 } else { 0.0 };
            if let Some(outcome) = outcome {
                self.lives.add(outcome);
                self.game = new_game(self.game.board(), &mut self.rng);
            }
            glance = Glance::with(simd, &self.game);
            let discount = if outcome.is_some() { 0.0 } else { settings.discount as f32 };
            Transition { glance: before, choice: choice as u32, reward, next: glance, discount }
        };
        (0..moves).map(make_move).collect()
    }
}

fn new_game(board: Board, rng: &mut Rng) -> Game {
    Game::new(board, Variant::Dqn, streams::seed(Purpose::Training, &[rng.random()]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Cell;

    #[test]
    fn food_pays_and_a_death_costs_and_ends_the_forecast() {
        let settings = DqnSettings { discount: 0.5, death_penalty: 8.0, ..DqnSettings::default() };
        let new = |seed| Explorer::new(Variant::Dqn.board(), streams::breeder(&[seed]));
        let mut explorer =
            (0..).map(new).find(|explorer| explorer.game.food() == Cell { x: 3, y: 0 }).unwrap();
        // Straight up from the fifth row, into the wall.
        let moves = explorer.explore(Level::new(), &settings, 5, 0.0, |_| 0);
        let found: Vec<_> = moves.iter().map(|made| (made.reward, made.discount)).collect();
        assert_eq!(found, [(0.0, 0.5), (0.0, 0.5), (0.0, 0.5), (10.0, 0.5), (-8.0, 0.0)]);
        assert_eq!(explorer.lives.summary().deaths.wall, 1.0);
    }

    #[test]
    fn the_move_that_shuts_the_snake_in_is_charged() {
        let settings = DqnSettings { death_penalty: 8.0, ..DqnSettings::default() };
        let new = |seed| Explorer::new(Board::new(4, 4).unwrap(), streams::breeder(&[seed]));
        let mut explorer =
            (0..).map(new).find(|explorer| explorer.game.food() == Cell { x: 0, y: 0 }).unwrap();
        // The snake fills the second column. It has room on its left, and reaches its tail from there.
        assert_eq!(explorer.explore(Level::new(), &settings, 1, 0.0, |_| 2)[0].reward, 10.0);
        let mut moves = (0..)
            .map(new)
            .flat_map(|mut explorer| explorer.explore(Level::new(), &settings, 200, 1.0, |_| 0))
            .take(100_000);
        assert!(moves.any(|made| made.reward == -8.0 && made.discount > 0.0));
    }
}
