//! A round as an environment.

use serde::{Deserialize, Serialize};

use super::duel::{Controller, Duel, Player};
use super::world::TankWorld;
use crate::env::{Env, Outcome};

const NO_FOREIGN_OPPONENT: &str = "only a model from elsewhere can fail, and none is an opponent";

#[derive(Serialize, Deserialize)]
pub struct TankEnv {
    pub duel: Duel,
    /// Its opponent's place in the list.
    pub opponent: usize,
    #[serde(skip)]
    world: Option<TankWorld>,
}

impl TankEnv {
    pub fn new(world: &TankWorld, seed: u64) -> Self {
        let duel =
            world.duel(Player::Policy(world.controls, None), seed).expect(NO_FOREIGN_OPPONENT);
        Self { duel, opponent: world.opponent_of(seed), world: Some(world.clone()) }
    }
}

impl Env for TankEnv {
    fn observe(&mut self, observation: &mut [f32]) {
        self.duel.observe(observation);
    }

    fn step(&mut self, action: &[f32]) -> f32 {
        let reward = self.world.as_ref().map(|world| world.reward.measure(&self.duel.battle));
        self.duel.act(usize::from(action[0] as u8));
        self.duel.step().expect(NO_FOREIGN_OPPONENT);
        reward.map_or(0.0, |reward| reward(&self.duel.battle) as f32)
    }

    #[inline]
    fn outcome(&self) -> Option<Outcome> {
        self.duel.outcome()
    }

    fn restore(mut self, new: Self) -> Option<Self> {
        let world = new.world?;
        let opponent = world.opponents.get(self.opponent)?.player.clone();
        let is_played_by =
            |side: usize, player: &Player| match (&self.duel.controllers[side], player) {
                (Controller::Policy(interface), Player::Policy(controls, _)) => {
                    interface.controls() == *controls
                }
                (controller, player) => {
                    matches!((controller, player), (Controller::Robot(_), Player::Robot(_)))
                }
            };
        let is_valid = self.duel.battle.is_valid(world.field)
            && is_played_by(0, &Player::Policy(world.controls, None))
            && is_played_by(1, &opponent);
        (self.duel.actors[1], self.world) = (opponent.into_actor(), Some(world));
        is_valid.then_some(self)
    }
}
