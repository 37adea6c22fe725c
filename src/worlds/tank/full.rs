//! The controls for networks: a course around the enemy, an aim and a power.
//!
//! All is told and chosen relative to the *orbit*, the way round the enemy that the tank last chose.
//! So a policy learns once what would otherwise be many turned and mirrored cases.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bullet::{self, POWERS};
use super::event::{Event, Scan};
use super::geometry::{HALF_SIDE, direction, relative};
use super::physics::{BODY_RATE, FULL_ENERGY, Field, TOP_SPEED, Tank};
use super::track::{FRESH_TURNS, Track};

pub const GROUPS: [(&str, Range<usize>); 7] = [
    ("distance", 0..1),
    ("energy", 1..3),
    ("speed", 3..4),
    ("enemy", 4..8),
    ("heat", 8..9),
    ("bullet", 9..10),
    ("walls", 10..INPUTS),
];
pub const INPUTS: usize = 16;
/// The first scan's heading is compared with an assumed one, so the enemy may seem to make a half turn at once.
pub const BOUNDS: [f32; 2] = [-2.0, (PI / BODY_RATE) as f32];

macro_rules! actions {
    ($($course:literal),+) => {
        [$(
            concat!($course, ", hold"),
            concat!($course, ", light direct"),
            concat!($course, ", heavy direct"),
            concat!($course, ", light lead"),
            concat!($course, ", heavy lead"),
        )+]
    };
}
/// Each course, with each use of the gun.
pub const ACTIONS: [&str; 6 * GUNS] =
    actions!("on in", "on level", "on out", "back in", "back level", "back out");
pub const GUNS: usize = 5;
pub const LIGHT: f64 = 1.0;
pub const HEAVY: f64 = 3.0;

/// The distance that is told as 0. Twice as far is 1.
pub const MIDDLE_DISTANCE: f64 = 300.0;
/// A wall is felt from this far.
pub const FEELER: f64 = 200.0;
/// An enemy that has kept its speed for this many turns is wholly steady.
pub const STEADY_TURNS: f64 = 30.0;
/// Far enough that the tank never brakes.
pub const STRIDE: f64 = 100.0;
/// The gun leads the enemy only in the last turns of its cooling, which is soon enough.
pub const LEADING_TURNS: f64 = 3.5;
/// Rounding may put a shot's cost this far outside the range of powers.
pub const SLACK: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Full {
    is_clockwise: bool,
    /// The power of the shot that the gun is turning for.
    aimed: Option<f64>,
    /// The turn of the enemy's last shot, and its speed, as its loss of energy gave them away.
    enemy_shot: Option<(u32, f64)>,
    /// The turn in which the enemy's speed last changed.
    steady_since: u32,
}

impl Full {
    /// It is called before the track is updated.
    pub fn notice(&mut self, event: &Event, track: &Track, turn: u32) {
        let &Event::Scan(Scan { energy, speed, .. }) = event else { return };
        let loss = track.scan.energy - energy;
        if loss > POWERS.start() - SLACK && loss < POWERS.end() + SLACK {
            self.enemy_shot = Some((turn, bullet::speed(loss)));
        }
        if speed != track.scan.speed {
            self.steady_since = turn;
        }
    }

    fn sign(self) -> f64 {
        if self.is_clockwise { -1.0 } else { 1.0 }
    }

    pub fn observe(
        self,
        tank: &Tank,
        track: &Track,
        field: &Field,
        turn: u32,
        observation: &mut [f32],
    ) {
        let offset = track.scan.at - tank.at;
        let distance = offset.length().max(1.0);
        let inward = offset / distance;
        let onward = -self.sign() * inward.perp();
        let enemy = track.forward * (track.scan.speed / TOP_SPEED);
        let since = |then: u32| f64::from(turn.saturating_sub(then));
        let flown = |(fired, speed): (u32, f64)| since(fired) * speed / distance;

        let wall = |way: f64, slant: f64| {
            let course = match slant {
                0.0 => way * onward,
                _ => FRAC_1_SQRT_2 * (way * onward + slant * inward),
            };
            1.0 - (field.room(tank.at, course, HALF_SIDE) / FEELER).min(1.0)
        };
        let inputs: [f64; INPUTS] = [
            (distance / MIDDLE_DISTANCE - 1.0).min(2.0),
            tank.energy / FULL_ENERGY,
            track.scan.energy / FULL_ENERGY,
            tank.speed / TOP_SPEED * tank.forward.dot(onward),
            enemy.dot(onward),
            -enemy.dot(inward),
            (track.turn_rate / BODY_RATE).abs(),
            (since(self.steady_since) / STEADY_TURNS).min(1.0),
            tank.heat.min(1.0),
            self.enemy_shot.map_or(0.0, |shot| (1.0 - flown(shot)).max(0.0)),
            wall(1.0, 1.0),
            wall(1.0, 0.0),
            wall(1.0, -1.0),
            wall(-1.0, 1.0),
            wall(-1.0, 0.0),
            wall(-1.0, -1.0),
        ];
        observation.copy_from_slice(&inputs.map(|input| input as f32));
    }

    pub fn act(&mut self, action: usize, tank: &mut Tank, track: &Track, field: &Field, turn: u32) {
        let (course, gun, toward) = (action / GUNS, action % GUNS, track.direction(tank, turn));
        self.is_clockwise ^= course >= 3;
        let swerve =
            relative(toward + self.sign() * FRAC_PI_4 * (1 + course % 3) as f64 - tank.body);
        // It drives backward where that takes less turning.
        let is_ahead = swerve.abs() <= FRAC_PI_2;
        tank.set_turn(if is_ahead { swerve } else { relative(swerve + PI) });
        tank.set_distance(if is_ahead { STRIDE } else { -STRIDE });

        // A bullet leaves before the gun turns, so a shot is fired in the turn after its aim is reached.
        let is_on_target = tank.remainders.gun == 0.0 && track.age(turn) <= FRESH_TURNS;
        if let Some(power) = self.aimed.filter(|_| is_on_target) {
            tank.set_fire(power, tank.gun);
        }
        self.aimed = (gun > 0).then_some(if gun % 2 == 1 { LIGHT } else { HEAVY });
        let aim = match self.aimed.filter(|_| tank.heat < LEADING_TURNS * field.cooling) {
            None => toward,
            Some(power) => {
                let from = tank.at + tank.speed * tank.forward;
                let (speed, delay) = (bullet::speed(power), f64::from(track.age(turn)));
                let lead = || track.intercept(from, speed, delay, |at| field.nearest_place(at));
                direction(if gun > 2 { lead() } else { track.scan.at } - from)
            }
        };
        tank.remainders.gun = relative(aim - tank.gun);
    }
}
