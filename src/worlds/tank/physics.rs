//! One tank: the orders that it takes, and how it turns and drives.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::bullet::{Bullet, POWERS};
use super::event::Event;
use super::geometry::{HALF_SIDE, HitBox, absolute, along, radians, relative};

pub const FULL_ENERGY: f64 = 100.0;
pub const TOP_SPEED: f64 = 8.0;
/// The most that each part turns in a turn. The body's is for a tank at rest.
pub const BODY_RATE: f64 = radians(10.0);
const GUN_RATE: f64 = radians(20.0);
const RADAR_RATE: f64 = radians(45.0);
const FIRST_HEAT: f64 = 3.0;
/// What Robocode takes for no difference.
const NEAR: f64 = 1e-5;

/// Where a duel is fought.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub size: DVec2,
    /// The heat that a gun loses in a turn.
    pub cooling: f64,
}

impl Field {
    /// How far it is from a place, along a unit vector, until a wall is as near as the margin.
    pub fn room(&self, at: DVec2, course: DVec2, margin: f64) -> f64 {
        let gaps = DVec2::select(course.cmpgt(DVec2::ZERO), self.size - at, at) - margin;
        (gaps / course.abs().max(DVec2::splat(1e-9))).min_element()
    }

    /// The nearest place where a tank's centre can be.
    pub fn nearest_place(&self, at: DVec2) -> DVec2 {
        at.max(DVec2::splat(HALF_SIDE)).min(self.size - HALF_SIDE)
    }
}

/// What is left of a tank's orders to move. Each lasts until it is used up or overwritten.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Remainders {
    pub distance: f64,
    pub body: f64,
    pub gun: f64,
    pub radar: f64,
}

/// Which parts turn back by as much as their carrier turns them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Freedoms {
    pub gun_of_body: bool,
    pub radar_of_body: bool,
    pub radar_of_gun: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tank {
    pub at: DVec2,
    pub body: f64,
    pub gun: f64,
    pub radar: f64,
    /// The unit vectors of the body and the radar.
    pub forward: DVec2,
    pub beam: DVec2,
    pub speed: f64,
    pub energy: f64,
    pub heat: f64,
    pub is_alive: bool,
    /// Only Robocode's advanced robots are hurt by walls.
    pub is_advanced: bool,
    /// It lags behind the tank after a ram.
    pub hit_box: HitBox,
    pub has_rammed: bool,
    /// Whether it is too fast to stop where it was told to.
    is_overshooting: bool,
    pub remainders: Remainders,
    pub speed_cap: f64,
    pub freedoms: Freedoms,
    /// The power and the heading of a shot in the next turn.
    shot: Option<(f64, f64)>,
    pub wants_scan: bool,
    /// Those of the last turn.
    pub events: Vec<Event>,
}

impl Tank {
    pub fn new(at: DVec2, heading: f64, is_advanced: bool) -> Self {
        let forward = along(heading);
        Self {
            at,
            body: heading,
            gun: heading,
            radar: heading,
            forward,
            beam: forward,
            speed: 0.0,
            energy: FULL_ENERGY,
            heat: FIRST_HEAT,
            is_alive: true,
            is_advanced,
            hit_box: HitBox::around(at),
            has_rammed: false,
            is_overshooting: false,
            remainders: Remainders::default(),
            speed_cap: TOP_SPEED,
            freedoms: Freedoms::default(),
            shot: None,
            wants_scan: false,
            events: Vec::new(),
        }
    }

    /// With no energy, it ignores this order and the next two.
    pub fn set_distance(&mut self, distance: f64) {
        if self.energy > 0.0 {
            self.remainders.distance = distance;
        }
    }

    pub fn set_turn(&mut self, angle: f64) {
        if self.energy > 0.0 {
            self.remainders.body = angle;
        }
    }

    /// Asks for a shot along some heading, which is the gun's unless Robocode helps with the aim.
    pub fn set_fire(&mut self, power: f64, heading: f64) {
        self.shot = Some((power, heading));
    }

    /// The bullet that was asked for, if the gun is cold and there is energy for it.
    pub(super) fn fire(&mut self, owner: usize) -> Option<Bullet> {
        let (power, heading) =
            self.shot.take().filter(|_| self.heat == 0.0 && self.energy > 0.0)?;
        let power = power.clamp(*POWERS.start(), *POWERS.end()).min(self.energy);
        self.heat = 1.0 + power / 5.0;
        Some(Bullet::new(owner, self.at, heading, power))
    }

    pub(super) fn set_energy(&mut self, energy: f64) {
        self.energy = energy;
        if energy < 0.01 {
            (self.energy, self.remainders.distance, self.remainders.body) = (0.0, 0.0, 0.0);
        }
    }

    /// Cools, turns and drives for one turn.
    pub(super) fn advance(&mut self, field: &Field) {
        self.heat = (self.heat - field.cooling).max(0.0);
        self.turn();
        self.drive();
        self.stop_at_wall(field);
    }

    fn turn(&mut self) {
        let (left, free, radar) = (&mut self.remainders, self.freedoms, self.radar);
        if !self.has_rammed && left.body != 0.0 {
            let rate = (0.4 + 0.6 * (1.0 - self.speed.abs() / TOP_SPEED)) * BODY_RATE;
            let step = take_step(&mut left.body, rate);
            self.body = absolute(self.body + step);
            if left.body == 0.0 {
                self.body = snapped(self.body);
            }
            (self.forward, self.gun, self.radar) =
                (along(self.body), self.gun + step, self.radar + step);
            left.gun -= if free.gun_of_body { step } else { 0.0 };
            left.radar -= if free.radar_of_body { step } else { 0.0 };
        }
        let step = take_step(&mut left.gun, GUN_RATE);
        left.radar -= if free.radar_of_gun { step } else { 0.0 };
        self.gun = absolute(self.gun + step);
        self.radar = absolute(self.radar + step + take_step(&mut left.radar, RADAR_RATE));
        if self.radar != radar {
            self.beam = if self.radar == self.body { self.forward } else { along(self.radar) };
        }
    }

    fn drive(&mut self) {
        let distance = &mut self.remainders.distance;
        if *distance == 0.0 && self.speed == 0.0 {
            self.is_overshooting = false;
            return;
        }
        self.speed = match *distance < 0.0 {
            true => -next_speed(-self.speed, -*distance, self.speed_cap),
            false => next_speed(self.speed, *distance, self.speed_cap),
        };
        if self.is_overshooting && self.speed.abs() < NEAR {
            (*distance, self.is_overshooting) = (0.0, false);
        }
        if *distance * self.speed >= 0.0 {
            let braking: f64 =
                [2.0, 4.0, 6.0].map(|lost| (self.speed.abs() - lost).max(0.0)).iter().sum();
            self.is_overshooting = braking > distance.abs();
        }
        *distance -= self.speed;
        if self.speed != 0.0 {
            self.at += self.speed * self.forward;
            self.hit_box = HitBox::around(self.at);
        }
    }

    /// Backs up along its heading, to where it met the wall.
    fn stop_at_wall(&mut self, field: &Field) {
        let back = field.nearest_place(self.at) - self.at;
        if back == DVec2::ZERO {
            return;
        }
        let slope = (self.body % FRAC_PI_2 != 0.0).then(|| libm::tan(self.body));
        let (shift, wall) = match back.x != 0.0 {
            true => (
                DVec2::new(back.x, slope.map_or(0.0, |slope| back.x / slope)),
                if back.x < 0.0 { FRAC_PI_2 } else { 3.0 * FRAC_PI_2 },
            ),
            false => (
                DVec2::new(slope.map_or(0.0, |slope| back.y * slope), back.y),
                if back.y < 0.0 { 0.0 } else { PI },
            ),
        };
        self.at = field.nearest_place(self.at + shift);
        self.hit_box = HitBox::around(self.at);
        if self.is_advanced {
            self.set_energy(self.energy - wall_damage(self.speed));
        }
        (self.speed, self.remainders.distance) = (0.0, 0.0);
        self.events.push(Event::Wall { bearing: relative(wall - self.body) });
    }
}

/// What a wall costs an advanced robot.
pub fn wall_damage(speed: f64) -> f64 {
    (speed.abs() / 2.0 - 1.0).max(0.0)
}

/// As much of a remainder as a rate allows, which is taken from it.
fn take_step(remainder: &mut f64, rate: f64) -> f64 {
    let step = remainder.clamp(-rate, rate);
    *remainder -= step;
    step
}

/// A multiple of a right angle, if it is near one.
fn snapped(heading: f64) -> f64 {
    let square = (heading / FRAC_PI_2).round() * FRAC_PI_2;
    if (heading - square).abs() < NEAR { square % TAU } else { heading }
}

/// The speed after one more turn toward a place ahead. A tank gains 1 in a turn, and brakes by 2.
fn next_speed(speed: f64, distance: f64, cap: f64) -> f64 {
    // From this far, it can still stop at its top speed.
    let goal = if distance >= 20.0 {
        cap
    } else {
        let turns = (((4.0 * distance + 1.0).sqrt() - 1.0) / 2.0).ceil().max(1.0);
        cap.min(2.0 * (turns - 1.0) + (distance - turns * (turns - 1.0)) / turns)
    };
    match speed >= 0.0 {
        true => goal.min(speed + 1.0).max(speed - 2.0),
        false => goal.min(speed + ((-speed).min(2.0) + (1.0 + speed / 2.0).max(0.0))),
    }
}
