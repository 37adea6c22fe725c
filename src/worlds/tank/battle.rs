//! Two tanks and their bullets, turn by turn, until one dies.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::DVec2;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::bullet::{self, Bullet};
use super::event::{Event, Scan};
use super::geometry::{HALF_SIDE, HitBox, direction, relative, segments_cross};
use super::physics::{Field, TOP_SPEED, Tank};

pub type Rng = Xoshiro256PlusPlus;

const RADAR_RANGE: f64 = 1200.0;
const RAM_DAMAGE: f64 = 0.6;
/// Both tanks are drained once this many turns have passed since they last lost `IDLE_ENERGY` between them.
const IDLE_TURNS: u32 = 450;
pub const IDLE_ENERGY: f64 = 10.0;
const ZAP: f64 = 0.1;
const SURVIVAL_POINTS: f64 = 60.0;
/// The share of all its damage that a tank scores again for a kill.
const BULLET_KILL_BONUS: f64 = 0.2;
const RAM_KILL_BONUS: f64 = 0.3;

/// Two things that are further apart than this, on either axis, cannot meet in one turn. That is a
/// tank's width, two moves, and the lag of two boxes.
const REACH: f64 = 2.0 * HALF_SIDE + 4.0 * TOP_SPEED + 1.0;

fn are_near(a: DVec2, b: DVec2) -> bool {
    let gap = (a - b).abs();
    (gap.x < REACH) & (gap.y < REACH)
}

/// What a tank has earned.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    pub bullet_damage: f64,
    ram_damage: f64,
    bonus: f64,
}

impl Score {
    pub fn total(&self) -> f64 {
        self.bullet_damage + 2.0 * self.ram_damage + self.bonus
    }
}

/// One round. A tank's index is its *side*.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Battle {
    pub field: Field,
    pub tanks: [Tank; 2],
    pub bullets: Vec<Bullet>,
    pub scores: [Score; 2],
    /// The turns so far.
    pub turn: u32,
    idle_turns: u32,
    /// The energy lost since the idle count last began anew. Robocode carries it from round to round.
    pub idle_pool: f64,
}

impl Battle {
    pub fn new(field: Field, tanks: [Tank; 2]) -> Self {
        let (bullets, scores) = Default::default();
        Self { field, tanks, bullets, scores, turn: 0, idle_turns: 0, idle_pool: 0.0 }
    }

    /// Two places that are clear of the walls and of each other, with a heading for each.
    pub fn random_starts(field: Field, rng: &mut Rng) -> [(DVec2, f64); 2] {
        let mut start = || {
            let at = DVec2::new(rng.random(), rng.random()) * (field.size - 4.0 * HALF_SIDE);
            (at + 2.0 * HALF_SIDE, TAU * rng.random::<f64>())
        };
        let first = start();
        loop {
            let second = start();
            if !HitBox::around(first.0).overlaps(HitBox::around(second.0)) {
                return [first, second];
            }
        }
    }

    pub fn is_over(&self) -> bool {
        !(self.tanks[0].is_alive && self.tanks[1].is_alive)
    }

    /// Plays a turn, in a random order. With no generator, side 0 and the oldest bullet go first.
    ///
    /// An order is drawn only where it can matter, since the CPU cannot predict the branches of one.
    pub fn play_turn(&mut self, mut rng: Option<&mut Rng>) {
        self.turn += 1;
        for side in 0..2 {
            self.tanks[side].events.clear();
            if let Some(bullet) = self.tanks[side].fire(side) {
                self.drain(side, bullet.power);
                self.bullets.push(bullet);
            }
        }
        self.fly_all(rng.as_deref_mut());

        let can_ram = are_near(self.tanks[0].at, self.tanks[1].at);
        let sides = if can_ram && rng.is_some_and(|rng| rng.random()) { [1, 0] } else { [0, 1] };
        let pose = |tank: &Tank| (tank.at, tank.body, tank.gun, tank.radar);
        let before = self.tanks.each_ref().map(|tank| (pose(tank), tank.beam));
        let is_idle = self.idle_turns > IDLE_TURNS;
        for side in sides {
            if self.tanks[side].is_alive {
                self.tanks[side].advance(&self.field);
                self.tanks[side].has_rammed = can_ram && self.ram(side);
                if is_idle {
                    self.zap(side);
                }
            }
        }
        for (side, (old_pose, old_beam)) in before.into_iter().enumerate() {
            let tank = &mut self.tanks[side];
            if tank.events.len() > 1 {
                Event::sort(&mut tank.events);
            }
            if std::mem::take(&mut tank.wants_scan) || pose(tank) != old_pose {
                self.scan(side, old_beam);
            }
        }
        self.idle_turns += 1;
        if self.is_over() {
            for (tank, score) in self.tanks.iter().zip(&mut self.scores) {
                score.bonus += if tank.is_alive { SURVIVAL_POINTS } else { 0.0 };
            }
        }
    }

    /// Takes energy in a way that counts against idleness.
    fn drain(&mut self, side: usize, loss: f64) {
        let tank = &mut self.tanks[side];
        let left = tank.energy - loss;
        self.idle_pool += tank.energy - left;
        tank.set_energy(left);
        while self.idle_pool >= IDLE_ENERGY {
            (self.idle_pool, self.idle_turns) = (self.idle_pool - IDLE_ENERGY, 0);
        }
    }

    /// Kills a side's enemy if that has no energy left.
    fn finish_off(&mut self, side: usize, bonus: f64) {
        let (enemy, score) = (&mut self.tanks[1 - side], &mut self.scores[side]);
        if enemy.energy == 0.0 {
            enemy.is_alive = false;
            score.bonus += bonus * (score.bullet_damage + score.ram_damage);
        }
    }

    fn fly_all(&mut self, rng: Option<&mut Rng>) {
        let (mut can_cross, mut can_hit) = (false, 0);
        for (index, bullet) in self.bullets.iter().enumerate() {
            can_hit += u32::from(are_near(bullet.at, self.tanks[1 - bullet.owner].at));
            for other in &self.bullets[..index] {
                can_cross |= (other.owner != bullet.owner) & are_near(bullet.at, other.at);
            }
        }
        if let Some(rng) = rng.filter(|_| can_cross || can_hit > 1) {
            self.bullets.shuffle(rng);
        }
        let mut is_any_spent = false;
        for index in 0..self.bullets.len() {
            let bullet = &mut self.bullets[index];
            (bullet.from, bullet.at) = (bullet.at, bullet.at + bullet.velocity);
            if can_cross || can_hit > 0 || !bullet.is_in_field(self.field.size) {
                is_any_spent |= self.strike(index);
            }
        }
        if is_any_spent {
            self.bullets.retain(|bullet| !bullet.is_spent);
        }
    }

    /// Spends a bullet on the first thing that its latest step has met, and says whether there was one.
    fn strike(&mut self, index: usize) -> bool {
        let bullet = &self.bullets[index];
        if bullet.is_spent {
            return false;
        }
        let (Bullet { owner, power, heading, .. }, [from, step]) = (*bullet, bullet.segment());
        let enemy = &self.tanks[1 - owner];
        let crosses = |other: &Bullet| {
            other.owner != owner && !other.is_spent && segments_cross([from, step], other.segment())
        };
        let event = if !bullet.is_in_field(self.field.size) {
            Event::Miss { power }
        } else if enemy.is_alive && enemy.hit_box.touches(from, step) {
            self.scores[owner].bullet_damage += bullet::damage(power).min(enemy.energy);
            self.drain(1 - owner, bullet::damage(power));
            self.finish_off(owner, BULLET_KILL_BONUS);
            let shooter = &mut self.tanks[owner];
            shooter.set_energy(shooter.energy + bullet::refund(power));
            self.tanks[1 - owner].events.push(Event::Shot { heading, power });
            Event::Hit { power, energy: self.tanks[1 - owner].energy }
        } else if let Some(other) = self.bullets.iter_mut().find(|other| crosses(other)) {
            other.is_spent = true;
            let theirs = Event::Collide { power: other.power, other_power: power };
            self.tanks[1 - owner].events.push(theirs);
            Event::Collide { power, other_power: other.power }
        } else {
            return false;
        };
        self.bullets[index].is_spent = true;
        self.tanks[owner].events.push(event);
        true
    }

    /// Undoes a move into the enemy, and says whether there was one.
    fn ram(&mut self, side: usize) -> bool {
        let (tank, enemy) = (&self.tanks[side], &self.tanks[1 - side]);
        if !enemy.is_alive || !tank.hit_box.overlaps(enemy.hit_box) {
            return false;
        }
        let toward = direction(enemy.at - tank.at);
        let bearings = [relative(toward - tank.body), relative(PI + toward - enemy.body)];
        if tank.speed * (FRAC_PI_2 - bearings[0].abs()) <= 0.0 {
            return false;
        }
        let tank = &mut self.tanks[side];
        tank.at -= tank.speed * tank.forward;
        (tank.speed, tank.remainders.distance) = (0.0, 0.0);
        self.scores[side].ram_damage += RAM_DAMAGE;
        self.drain(side, RAM_DAMAGE);
        self.drain(1 - side, RAM_DAMAGE);
        self.finish_off(side, RAM_KILL_BONUS);
        for (told, bearing) in [side, 1 - side].into_iter().zip(bearings) {
            let energy = self.tanks[1 - told].energy;
            self.tanks[told].events.push(Event::Ram { bearing, energy, is_at_fault: told == side });
        }
        true
    }

    fn zap(&mut self, side: usize) {
        let tank = &mut self.tanks[side];
        tank.is_alive = tank.energy > 0.0;
        let left = tank.energy - ZAP;
        tank.set_energy(if left < ZAP { 0.0 } else { left });
    }

    fn scan(&mut self, side: usize, old_beam: DVec2) {
        let (tank, enemy) = (&self.tanks[side], &self.tanks[1 - side]);
        if !self.is_over()
            && enemy.hit_box.meets_sector(tank.at, [old_beam, tank.beam], RADAR_RANGE)
        {
            let (&Tank { at, energy, body: heading, speed, .. }, offset) =
                (enemy, enemy.at - tank.at);
            let (bearing, distance) = (relative(direction(offset) - tank.body), offset.length());
            let scan = Scan { bearing, distance, at, energy, heading, speed };
            self.tanks[side].events.push(Event::Scan(scan));
        }
    }

    /// Whether a saved one can be played on in this field, and will end.
    pub fn is_valid(&self, field: Field) -> bool {
        let is_modest = |figure: f64| (0.0..1e4).contains(&figure);
        let is_whole = |tank: &Tank| {
            let pose =
                [tank.at.x, tank.at.y, tank.body, tank.gun, tank.radar, tank.energy, tank.heat];
            pose.into_iter().all(is_modest)
                && [tank.speed, tank.speed_cap].iter().all(|speed| speed.abs() <= TOP_SPEED)
        };
        self.field == field
            && self.turn.max(self.idle_turns) < 1 << 30
            && is_modest(self.idle_pool)
            && self.tanks.iter().all(is_whole)
            && self.scores.iter().all(|score| is_modest(score.total()))
            && self.bullets.iter().all(|bullet| bullet.owner < 2 && is_modest(bullet.power))
    }
}
