//! A round: a battle, and whoever drives each tank. Side 0 is the player's.

use glam::DVec2;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::battle::{Battle, IDLE_ENERGY, Rng};
use super::interface::{Controls, Interface};
use super::physics::{FULL_ENERGY, Field, Remainders, Tank};
use super::program::Program;
use super::robots::{Memory, Robot};
use crate::env::{Ending, EndingSpec, Outcome};
use crate::error::Result;
use crate::policy::Actor;

pub const ENDINGS: [EndingSpec; 2] =
    [EndingSpec::terminal("lost", "lost"), EndingSpec::terminal("draw", "drew")];

/// Who is to drive a tank.
#[derive(Clone)]
pub enum Player {
    Robot(Robot),
    /// With no actor, its actions come from outside.
    Policy(Controls, Option<Actor>),
}

impl Player {
    pub fn into_actor(self) -> Option<Actor> {
        if let Self::Policy(_, actor) = self { actor } else { None }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Controller {
    Robot(Program),
    Policy(Interface),
}

#[derive(Serialize, Deserialize)]
pub struct Duel {
    pub battle: Battle,
    pub controllers: [Controller; 2],
    rng: Rng,
    /// Those of the interfaces that decide for themselves.
    #[serde(skip)]
    pub actors: [Option<Actor>; 2],
}

impl Duel {
    /// A round of a long battle. What Robocode carries over from the round before is drawn at random.
    /// An interface on side 0 has made its opening sweep.
    pub fn new(field: Field, players: [Player; 2], seed: u64) -> Result<Self> {
        let mut rng = Rng::seed_from_u64(seed);
        let starts = Battle::random_starts(field, &mut rng);
        let memories = [(); 2].map(|()| Memory::new(rng.random_range(0..4), Remainders::default()));
        let idle_pool = IDLE_ENERGY * rng.random::<f64>();
        let mut duel = Self::from_starts(field, players, starts, memories, rng);
        duel.battle.idle_pool = idle_pool;
        if let Some(actor) = &mut duel.actors[0] {
            actor.reseed(seed);
        }
        while matches!(&duel.controllers[0], Controller::Policy(interface) if !interface.is_ready) {
            duel.step()?;
        }
        Ok(duel)
    }

    /// A round that is about to play its first turn.
    pub fn from_starts(
        field: Field,
        players: [Player; 2],
        starts: [(DVec2, f64); 2],
        memories: [Memory; 2],
        rng: Rng,
    ) -> Self {
        let tanks = [0, 1].map(|side| {
            let is_basic = matches!(players[side], Player::Robot(robot) if !robot.is_advanced());
            Tank::new(starts[side].0, starts[side].1, !is_basic)
        });
        let controllers = [0, 1].map(|side| match players[side] {
            Player::Robot(robot) => Controller::Robot(Program::new(robot, memories[side])),
            Player::Policy(controls, _) => Controller::Policy(Interface::new(controls, &field)),
        });
        let (battle, actors) = (Battle::new(field, tanks), players.map(Player::into_actor));
        let mut duel = Self { battle, controllers, rng, actors };
        duel.deliver_events();
        duel
    }

    /// Plays a turn. It fails only if a model from elsewhere does.
    pub fn step(&mut self) -> Result<()> {
        for side in 0..2 {
            self.decide(side)?;
        }
        self.battle.play_turn(Some(&mut self.rng));
        self.deliver_events();
        Ok(())
    }

    pub fn deliver_events(&mut self) {
        let Battle { tanks, field, turn, .. } = &mut self.battle;
        for (controller, tank) in
            self.controllers.iter_mut().zip(tanks).filter(|(_, tank)| tank.is_alive)
        {
            match controller {
                Controller::Robot(program) => program.run(tank, field, *turn),
                Controller::Policy(interface) => interface.watch(tank, *turn),
            }
        }
    }

    fn decide(&mut self, side: usize) -> Result<()> {
        let (Controller::Policy(interface @ Interface { is_ready: true, .. }), Some(actor)) =
            (&mut self.controllers[side], &mut self.actors[side])
        else {
            return Ok(());
        };
        // An opponent's chance comes from the round, so that it is saved with that.
        if side == 1 {
            actor.reseed(self.rng.random());
        }
        let (Battle { tanks, field, turn, .. }, room) =
            (&mut self.battle, &mut [0.0; Controls::MOST_INPUTS]);
        let action = actor.choose(interface.observe(&tanks[side], field, *turn, room))?;
        interface.act(action, &mut tanks[side], field, *turn);
        Ok(())
    }

    /// What an interface on side 0 sees, at the start of some room. A robot has no observation.
    pub fn observe<'a>(&self, room: &'a mut [f32]) -> &'a [f32] {
        let Battle { tanks, field, turn, .. } = &self.battle;
        match &self.controllers[0] {
            Controller::Policy(interface) => interface.observe(&tanks[0], field, *turn, room),
            Controller::Robot(_) => &[],
        }
    }

    /// Gives that interface its action for the next turn.
    pub fn act(&mut self, action: usize) {
        let Battle { tanks, field, turn, .. } = &mut self.battle;
        if let Controller::Policy(interface) = &mut self.controllers[0] {
            interface.act(action, &mut tanks[0], field, *turn);
        }
    }

    /// The score takes no notice of the hits that a tank suffers, so its fitness adds its lead in energy.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        let battle = &self.battle;
        let ending = match battle.tanks.each_ref().map(|tank| tank.is_alive) {
            [true, true] => return None,
            [true, false] => Ending::WIN,
            [false, true] => Ending::named(0),
            [false, false] => Ending::named(1),
        };
        let result = battle.scores[0].total();
        let fitness = result + battle.tanks[0].energy - battle.tanks[1].energy + FULL_ENERGY;
        Some(Outcome { fitness, ..Outcome::new(result, battle.turn, ending) })
    }

    pub fn play(mut self) -> Result<Outcome> {
        loop {
            self.step()?;
            if let Some(outcome) = self.outcome() {
                return Ok(outcome);
            }
        }
    }
}
