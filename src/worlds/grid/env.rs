//! A game as an environment.

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use super::bits::BitObservation;
use super::fitness::Fitness;
use super::floats::FloatObserver;
use super::game::{Game, Variant};
use crate::env::{Env, Outcome};

#[derive(Serialize, Deserialize)]
pub struct GridEnv {
    pub game: Game,
    #[serde(default)]
    fitness: Fitness,
    #[serde(skip)]
    observer: FloatObserver,
}

impl GridEnv {
    pub fn new(simd: Level, game: Game) -> Self {
        Self { fitness: Fitness::new(&game), game, observer: FloatObserver::with(simd) }
    }
}

impl Env for GridEnv {
    fn observe(&mut self, observation: &mut [f32]) {
        match self.game.variant() {
            Variant::Floats => observation.copy_from_slice(&self.observer.observe(&self.game).0),
            Variant::Bits => {
                observation.copy_from_slice(
                    &BitObservation::with(self.observer.simd, &self.game).inputs(),
                );
            }
        }
    }

    fn step(&mut self, action: &[f32]) -> f32 {
        let eaten = self.game.eaten();
        self.game.step(self.game.direction_of(usize::from(action[0] as u8)));
        self.fitness.watch(&self.game);
        (self.game.eaten() - eaten) as f32
    }

    #[inline]
    fn outcome(&self) -> Option<Outcome> {
        self.fitness.outcome(&self.game)
    }

    fn is_doomed(&self) -> bool {
        self.game.is_cut_off(self.observer.simd)
    }

    fn restore(self, new: Self) -> Option<Self> {
        let is_valid = self.game.is_valid(new.game.board(), new.game.variant())
            && self.fitness.is_valid(&self.game);
        is_valid.then_some(Self { observer: new.observer, ..self })
    }
}
