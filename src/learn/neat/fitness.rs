//! What one game is worth to NEAT: the original's formula, which rewards far more than the result.

use crate::grid::{Cells, Game};
use crate::life::{Death, Outcome};

/// Watches a game, move by move.
#[derive(Default)]
pub struct Judge {
    /// The rewards for how the snake came by its food.
    style: f64,
    /// Since the last meal.
    visited: Cells,
    /// As of the last move.
    eaten: u32,
    hunger: u32,
    hunger_limit: u32,
    distance: u32,
}

impl Judge {
    /// Call it before the first move, and after each.
    pub fn watch(&mut self, game: &Game) {
        let (distance, has_eaten) = (game.head().distance(game.food()), game.eaten() > self.eaten);
        if has_eaten || game.hunger() > self.hunger {
            self.style += if has_eaten || distance < self.distance { 1.5 } else { -0.75 };
            self.visited.insert(game.head());
        }
        if has_eaten {
            let (steps, distinct) =
                (f64::from(self.hunger + 1), f64::from(std::mem::take(&mut self.visited).count()));
            self.style +=
                1000.0 * (1.0 - steps / f64::from(self.hunger_limit)) + 500.0 * distinct / steps;
        }
        (self.eaten, self.hunger, self.hunger_limit, self.distance) =
            (game.eaten(), game.hunger(), game.hunger_limit(), distance);
    }

    /// The fitness of the game that it has watched.
    pub fn verdict(&self, outcome: Outcome) -> f64 {
        let result = f64::from(outcome.eaten);
        let late = (result - 200.0).max(0.0);
        let total =
            self.style + 5000.0 * result + 500.0 * result * result + 50.0 * late * late * late;
        match outcome.death {
            None => total + 500_000.0,
            Some(Death::Wall | Death::Itself) if outcome.eaten > 10 => 0.9 * total,
            Some(_) => total,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Cell, Direction, Variant};

    #[test]
    fn a_meal_by_a_detour_is_worth_the_stated_sum() {
        let new = |seed| Game::new(Variant::Neat.board(), Variant::Neat, seed);
        let mut game = (0..).map(new).find(|game| game.food() == Cell { x: 12, y: 7 }).unwrap();
        let mut judge = Judge::default();
        judge.watch(&game);
        // Once round a square, and then round half of it again: three steps away, five toward, and six cells.
        for way in [1, 0, 3, 2, 1, 0, 1, 2] {
            game.step(Direction::ALL[way]);
            judge.watch(&game);
        }
        let expected =
            5500.0 + 1000.0 * (1.0 - 8.0 / 200.0) + 1.5 * 5.0 - 0.75 * 3.0 + 500.0 * 6.0 / 8.0;
        assert_eq!(
            judge.verdict(Outcome { eaten: game.eaten(), ticks: 8, death: Some(Death::Wall) }),
            expected
        );
    }

    #[test]
    fn late_food_and_wins_count_for_more_and_crashes_for_less() {
        let verdict = |death| Judge::default().verdict(Outcome { eaten: 210, ticks: 1, death });
        let plain = 1_050_000.0 + 22_050_000.0 + 50_000.0;
        assert_eq!(
            [Some(Death::Starved), Some(Death::Itself), None].map(verdict),
            [plain, 0.9 * plain, plain + 500_000.0]
        );
    }
}
