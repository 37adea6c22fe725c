//! A game as an environment. A step is one order, and the half second that follows it.

use serde::{Deserialize, Serialize};

use super::game::{Balance, End, Game, TICKS_PER_SECOND};
use super::orders::{self, ACTIONS, GROUPS, INPUTS, Offer, TICKS_PER_ORDER};
use crate::env::{Actions, Encoding, Ending, EndingSpec, Env, Observations, Outcome, Spec};

const ENDINGS: [EndingSpec; 2] = [
    EndingSpec::terminal("wiped_out", "lost every virus"),
    EndingSpec::truncation("timeout", "ran out of time"),
];
/// What a win adds to a fitness, and in a champion test. Even a loss takes nearly every cell.
const WIN_BONUS: f64 = 20.0;

pub fn spec() -> Spec {
    Spec {
        observations: Observations { len: INPUTS, groups: &GROUPS, encoding: Encoding::Floats },
        bounds: [-1.0, 6.0],
        unit: "cells",
        can_win: true,
        win_bonus: WIN_BONUS,
        scripts: &["greedy"],
        ticks_per_second: TICKS_PER_SECOND,
        ticks_per_step: TICKS_PER_ORDER,
        ..Spec::new(INPUTS, Actions::Discrete(&ACTIONS), &ENDINGS)
    }
}

pub fn outcome(game: &Game) -> Option<Outcome> {
    let (ending, bonus) = match game.end()? {
        End::Won => (Ending::WIN, WIN_BONUS),
        End::WipedOut => (Ending::named(0), 0.0),
        End::OutOfTime => (Ending::named(1), 0.0),
    };
    let result = game.infections() as f64;
    let ticks = game.tick.div_ceil(TICKS_PER_ORDER);
    Some(Outcome { fitness: result + bonus, ..Outcome::new(result, ticks, ending) })
}

#[derive(Serialize, Deserialize)]
pub struct VirusEnv {
    pub game: Game,
    /// As of the last observation.
    #[serde(skip)]
    offer: Offer,
}

impl VirusEnv {
    pub fn new(balance: Balance, seed: u64) -> Self {
        Self { game: Game::new(balance, seed), offer: Offer::default() }
    }
}

impl Env for VirusEnv {
    fn observe(&mut self, observation: &mut [f32]) {
        self.offer = Offer::new(&self.game);
        observation.copy_from_slice(&self.offer.observation);
    }

    fn step(&mut self, action: &[f32]) -> f32 {
        let before = self.game.infections();
        self.offer.take(action[0] as usize, &mut self.game);
        orders::wait(&mut self.game);
        (self.game.infections() - before) as f32
    }

    fn outcome(&self) -> Option<Outcome> {
        outcome(&self.game)
    }

    fn restore(self, new: Self) -> Option<Self> {
        self.game.is_valid(new.game.balance).then_some(self)
    }
}
