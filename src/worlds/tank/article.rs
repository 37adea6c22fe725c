//! The controls of Robo cool's article on Q-learning (2006): 1,280 states and six moves, with a scripted gun.

use std::convert::identity;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bullet::{self, POWERS};
use super::event::Event;
use super::geometry::{degrees, direction, radians, relative};
use super::physics::Tank;
use super::track::Track;

/// One input in each group is 1.
pub const GROUPS: [(&str, Range<usize>); 5] = [
    ("heading", 0..4),
    ("distance", 4..24),
    ("bearing", 24..28),
    ("wall", 28..30),
    ("shot", 30..32),
];
pub const INPUTS: usize = GROUPS[4].1.end;
pub const ACTIONS: [&str; 6] =
    ["ahead", "back", "ahead left", "ahead right", "back left", "back right"];

/// The distance that is assumed before the first scan.
pub const UNSEEN: f64 = 100_000.0;
/// The width of a class of distances.
pub const BAND: f64 = 30.0;
/// How far a move drives and turns.
pub const STRIDE: f64 = 300.0;
pub const SWERVE: f64 = radians(45.0);
/// The power is this over the distance.
pub const POWER_DISTANCE: f64 = 400.0;
/// The gun aims at where the enemy is this many turns before the bullet arrives.
pub const LAG: f64 = 10.0;

/// What has happened since the last decision.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Article {
    has_hit_wall: bool,
    was_shot: bool,
}

impl Article {
    pub fn notice(&mut self, event: &Event) {
        self.has_hit_wall |= matches!(event, Event::Wall { .. });
        self.was_shot |= matches!(event, Event::Shot { .. });
    }

    pub fn observe(self, tank: &Tank, track: &Track, observation: &mut [f32]) {
        let quarter = |angle: f64| ((degrees(angle) + 405.0) / 90.0) as usize % 4;
        let classes = [
            quarter(tank.body),
            ((track.scan.distance / BAND) as usize).min(GROUPS[1].1.len() - 1),
            quarter(track.scan.bearing),
            self.has_hit_wall.into(),
            self.was_shot.into(),
        ];
        let observation = &mut observation[..INPUTS];
        observation.fill(0.0);
        for ((_, inputs), class) in GROUPS.into_iter().zip(classes) {
            observation[inputs.start + class] = 1.0;
        }
    }

    pub fn act(&mut self, action: usize, tank: &mut Tank, track: &Track, turn: u32) {
        *self = Self::default();
        tank.set_distance(if matches!(action, 0 | 2 | 3) { STRIDE } else { -STRIDE });
        if action >= 2 {
            tank.set_turn(if action.is_multiple_of(2) { -SWERVE } else { SWERVE });
        }
        let power = (POWER_DISTANCE / track.scan.distance).min(*POWERS.end());
        let delay = f64::from(track.age(turn)) - LAG;
        let target = track.intercept(tank.at, bullet::speed(power), delay, identity);
        let aim = match target == track.scan.at {
            true => track.direction(tank, turn),
            false => direction(target - tank.at),
        };
        tank.remainders.gun = relative(aim - tank.gun);
        tank.set_fire(power, tank.gun);
    }
}
