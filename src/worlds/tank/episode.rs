//! A round on show, with its panel and its controls.

use egui::{InputState, Key, Pos2, Response, Ui, Vec2};
use glam::DVec2;

use super::duel::{Controller, Duel};
use super::full::{HEAVY, LIGHT, STRIDE};
use super::geometry::{degrees, direction, relative};
use super::interface::{Controls, Interface};
use super::physics::{BODY_RATE, Tank};
use super::scene::{self, COLOURS, Traces};
use super::world::TankWorld;
use crate::backend::SimdLevel;
use crate::env::{Outcome, Spec};
use crate::error::Result;
use crate::policy::{Actor, Network, Policy};
use crate::render::{Scene, network, theme};
use crate::world::{Episode, Look, World, take_presses};

/// The keys that drive ahead and back, and that turn right and left.
const KEYS: [[Key; 2]; 4] = [
    [Key::ArrowUp, Key::W],
    [Key::ArrowDown, Key::S],
    [Key::ArrowRight, Key::D],
    [Key::ArrowLeft, Key::A],
];

/// What a person is asking for.
#[derive(Clone, Copy, Default)]
struct Wishes {
    /// Each is −1, 0 or 1.
    drive: f64,
    turn: f64,
    target: Option<DVec2>,
    /// A click lasts until the next turn, however brief it is.
    power: Option<f64>,
}

impl Wishes {
    fn order(&mut self, tank: &mut Tank) {
        tank.set_distance(self.drive * STRIDE);
        tank.set_turn(self.turn * BODY_RATE);
        if let Some(target) = self.target {
            tank.remainders.gun = relative(direction(target - tank.at) - tank.gun);
        }
        if let Some(power) = self.power.take() {
            tank.set_fire(power, tank.gun);
        }
    }
}

/// A person at the controls, and what they have taken over from.
struct Person {
    wishes: Wishes,
    actor: Option<Actor>,
    robot: Option<Controller>,
}

pub struct TankEpisode {
    duel: Duel,
    spec: Spec,
    names: [String; 2],
    traces: Traces,
    person: Option<Person>,
}

impl TankEpisode {
    pub fn new(world: &TankWorld, policy: &Policy, seed: u64) -> Result<Self> {
        let duel = world.duel(world.player(policy, SimdLevel::best())?, seed)?;
        let player = if let Network::Script(name) = policy.network() { name } else { "model" };
        let names = [player, &world.opponents[world.opponent_of(seed)].name].map(String::from);
        Ok(Self {
            traces: Traces::new(&duel.battle),
            duel,
            spec: world.spec(),
            names,
            person: None,
        })
    }

    fn names(&self) -> [&str; 2] {
        [if self.person.is_some() { "you" } else { &self.names[0] }, &self.names[1]]
    }
}

impl Episode for TankEpisode {
    fn step(&mut self) -> Result<()> {
        if let Some(person) = &mut self.person {
            person.wishes.order(&mut self.duel.battle.tanks[0]);
        }
        self.traces.before_turn(&self.duel.battle);
        self.duel.step()?;
        self.traces.after_turn(&self.duel.battle);
        Ok(())
    }

    fn ticks(&self) -> u32 {
        self.duel.battle.turn
    }

    fn result(&self) -> f64 {
        self.duel.battle.scores[0].total()
    }

    fn outcome(&self) -> Option<Outcome> {
        self.duel.outcome()
    }

    fn state(&self) -> Vec<(&'static str, f64)> {
        let [own, enemy] = &self.duel.battle.tanks;
        vec![
            ("x", own.at.x),
            ("y", own.at.y),
            ("heading", degrees(own.body)),
            ("gun", degrees(own.gun)),
            ("speed", own.speed),
            ("energy", own.energy),
            ("enemy_x", enemy.at.x),
            ("enemy_y", enemy.at.y),
            ("enemy_energy", enemy.energy),
        ]
    }

    fn size(&self) -> Vec2 {
        scene::size(&self.duel.battle.field)
    }

    fn scene(&mut self, look: Look) -> Scene {
        let mut scene = scene::draw(&self.duel.battle, &self.traces, self.names(), look);
        if let Some(target) = self.person.as_ref().and_then(|person| person.wishes.target) {
            scene::sight(&mut scene, &self.duel.battle.field, target);
        }
        scene
    }

    fn panel(&mut self, ui: &mut Ui) {
        let battle = &self.duel.battle;
        let both = |figures: [f64; 2]| format!("{:.0} : {:.0}", figures[0], figures[1]);
        let figures = [
            ("Points", both(battle.scores.map(|score| score.total()))),
            ("Energy", both(battle.tanks.each_ref().map(|tank| tank.energy))),
            ("Turn", battle.turn.to_string()),
        ];
        theme::figures(ui, &figures);
        ui.horizontal(|ui| {
            COLOURS
                .into_iter()
                .zip(self.names())
                .for_each(|(colour, name)| theme::key(ui, colour, name));
        });
        ui.add_space(6.0);
        let room = &mut [0.0; Controls::MOST_INPUTS];
        let observation = self.duel.observe(room);
        match (&mut self.duel.actors[0], &self.person) {
            (Some(actor), _) => network::diagram(ui, &self.spec, actor, observation),
            (None, None) => _ = ui.weak("A sample robot follows a script, and has no network."),
            (None, Some(_)) => {
                ui.weak(
                    "Drive with the arrows or WASD, and aim with the mouse. The left button fires a fast, \
                     light bullet, and the right a slow, heavy one. A shot costs energy, and a hit wins \
                     back three times that.",
                );
            }
        }
    }

    /// An interface stays at work beside a person, for its radar.
    fn set_manual(&mut self, is_manual: bool) {
        let Duel { battle, controllers: [controller, _], actors: [actor, _], .. } = &mut self.duel;
        if let Some(person) = self.person.take() {
            *actor = person.actor;
            if let Some(robot) = person.robot {
                (*controller, battle.tanks[0].freedoms) = (robot, Default::default());
            }
        }
        if is_manual {
            let robot = matches!(controller, Controller::Robot(_)).then(|| {
                let mut interface = Interface::new(Controls::Full, &battle.field);
                interface.watch(&mut battle.tanks[0], 0);
                std::mem::replace(controller, Controller::Policy(interface))
            });
            self.person = Some(Person { wishes: Wishes::default(), actor: actor.take(), robot });
        }
    }

    fn steer(&mut self, input: &mut InputState) {
        take_presses(input, |key| KEYS.as_flattened().contains(&key).then_some(()));
        if let Some(Person { wishes, .. }) = &mut self.person {
            let [ahead, back, right, left] =
                KEYS.map(|keys| f64::from(keys.iter().any(|&key| input.key_down(key))));
            (wishes.drive, wishes.turn) = (ahead - back, right - left);
        }
    }

    fn point(&mut self, at: Pos2, area: &Response) {
        let Some(Person { wishes, .. }) = &mut self.person else { return };
        wishes.target = Some(scene::in_field(&self.duel.battle.field, at));
        let buttons = area.ctx.input(|input| {
            let pointer = &input.pointer;
            [
                (pointer.primary_down() || pointer.primary_pressed(), LIGHT),
                (pointer.secondary_down() || pointer.secondary_pressed(), HEAVY),
            ]
        });
        let pressed = buttons.into_iter().find_map(|(is_down, power)| is_down.then_some(power));
        wishes.power = pressed.or(wishes.power);
    }

    fn controls(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("Arrows, WASD", "Drive and turn"),
            ("Mouse", "Aim"),
            ("Left, right button", "Fire a light or a heavy bullet"),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tank::KIND;

    #[test]
    fn a_person_aims_and_fires_once_for_a_click_and_can_hand_over() {
        let world = KIND.world("opponent = 'sittingduck'".parse().unwrap(), "").unwrap();
        for stand_in in ["champion-tank", "tank:trackfire"] {
            let mut episode =
                TankEpisode::new(world.downcast().unwrap(), &KIND.model(stand_in).unwrap(), 1)
                    .unwrap();
            episode.set_manual(true);
            let [start, duck] = episode.duel.battle.tanks.each_ref().map(|tank| tank.at);
            for turn in 0..150 {
                let wishes = &mut episode.person.as_mut().unwrap().wishes;
                wishes.target = Some(duck);
                wishes.power = wishes.power.or((turn == 40).then_some(HEAVY));
                episode.step().unwrap();
            }
            assert_eq!((episode.result(), episode.duel.battle.tanks[0].at), (16.0, start));
            episode.set_manual(false);
            while episode.outcome().is_none() {
                episode.step().unwrap();
            }
            assert_eq!(episode.result(), 180.0);
        }
    }
}
