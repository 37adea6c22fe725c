//! What a game is worth to evolution: the original NEAT's formula, which rewards far more than the result.

use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::game::{Game, Variant};
use crate::env::{Ending, Outcome};
use crate::worlds::snake::Death;

/// Watches a game, move by move. In the game of 14 inputs it counts no style, which would slow a step by a tenth.
#[derive(Default, Serialize, Deserialize)]
pub struct Fitness {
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

impl Fitness {
    /// For a game that has yet to start.
    pub fn new(game: &Game) -> Self {
        let mut fitness = Self::default();
        fitness.watch(game);
        fitness
    }

    /// Whether a saved one can go on with its game.
    pub fn is_valid(&self, game: &Game) -> bool {
        self.style.abs() < 1e12 && self.hunger <= game.hunger()
    }

    /// Call it after each move.
    #[inline]
    pub fn watch(&mut self, game: &Game) {
        if game.variant() == Variant::Floats {
            self.add_style(game);
        }
    }

    fn add_style(&mut self, game: &Game) {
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

    /// How the game that it has watched went, once that is over.
    #[inline]
    pub fn outcome(&self, game: &Game) -> Option<Outcome> {
        game.is_over().then(|| Outcome {
            result: game.eaten().into(),
            ticks: game.steps(),
            turning: game.turns() as f32,
            ending: game.death().map_or(Ending::WIN, Ending::from),
            fitness: self.total(game.eaten(), game.death()),
        })
    }

    fn total(&self, eaten: u32, death: Option<Death>) -> f64 {
        let result = f64::from(eaten);
        let late = (result - 200.0).max(0.0);
        let total =
            self.style + 5000.0 * result + 500.0 * result * result + 50.0 * late * late * late;
        match death {
            None => total + 500_000.0,
            Some(Death::Wall | Death::Itself) if eaten > 10 => 0.9 * total,
            Some(_) => total,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Cell, Direction};

    #[test]
    fn a_meal_by_a_detour_is_worth_the_stated_sum() {
        let new = |seed| Game::new(Variant::Floats.board(), Variant::Floats, seed);
        let mut game = (0..).map(new).find(|game| game.food() == Cell { x: 12, y: 7 }).unwrap();
        let mut fitness = Fitness::new(&game);
        // Once round a square, and then round half of it again: three steps away, five toward, and six cells.
        for way in [1, 0, 3, 2, 1, 0, 1, 2] {
            game.step(Direction::ALL[way]);
            fitness.watch(&game);
        }
        let expected =
            5500.0 + 1000.0 * (1.0 - 8.0 / 200.0) + 1.5 * 5.0 - 0.75 * 3.0 + 500.0 * 6.0 / 8.0;
        assert_eq!(fitness.total(game.eaten(), Some(Death::Wall)), expected);
    }

    #[test]
    fn late_food_and_wins_count_for_more_and_crashes_for_less() {
        let total = |death| Fitness::default().total(210, death);
        let plain = 1_050_000.0 + 22_050_000.0 + 50_000.0;
        assert_eq!(
            [Some(Death::Starved), Some(Death::Itself), None].map(total),
            [plain, 0.9 * plain, plain + 500_000.0]
        );
    }
}
