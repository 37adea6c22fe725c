//! What an interface knows of the enemy from its scans, and where it expects it to be.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::event::Scan;
use super::geometry::{along, direction, radians, relative};
use super::physics::Tank;

/// A scan is fresh for this many turns. After that, the radar sweeps.
pub const FRESH_TURNS: u32 = 4;
pub const SWEEP: f64 = radians(-720.0);
/// How far the radar swings past the enemy, so that it crosses it in every turn.
pub const OVERSHOOT: f64 = radians(18.0);
/// An enemy that turns by no more than this is taken to drive straight.
pub const STRAIGHT: f64 = 1e-5;
/// The most times that a bullet's flight is worked out again, for the place that the last flight led to.
pub const REFINEMENTS: u32 = 20;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Track {
    pub scan: Scan,
    /// The turn of that scan.
    pub turn: u32,
    /// The unit vector of the enemy's heading.
    pub forward: DVec2,
    /// The change of that heading in a turn, between the last two scans.
    pub turn_rate: f64,
}

impl Track {
    /// What is assumed before the first scan.
    pub fn assume(at: DVec2, distance: f64) -> Self {
        let scan = Scan { at, distance, ..Scan::default() };
        Self { scan, turn: 0, forward: DVec2::Y, turn_rate: 0.0 }
    }

    pub fn update(&mut self, scan: Scan, turn: u32) {
        let change = scan.heading - self.scan.heading;
        if change != 0.0 {
            self.forward = along(scan.heading);
        }
        self.turn_rate = relative(change) / f64::from(turn.saturating_sub(self.turn).max(1));
        (self.scan, self.turn) = (scan, turn);
    }

    pub fn age(&self, turn: u32) -> u32 {
        turn.saturating_sub(self.turn)
    }

    /// The heading from a tank to the scanned place.
    pub fn direction(&self, tank: &Tank, turn: u32) -> f64 {
        match self.age(turn) {
            0 => tank.body + self.scan.bearing,
            _ => direction(self.scan.at - tank.at),
        }
    }

    /// Keeps a tank's radar on the enemy.
    pub fn lock_radar(&self, tank: &mut Tank, turn: u32) {
        tank.remainders.radar = if self.age(turn) > FRESH_TURNS {
            SWEEP
        } else {
            let error = relative(self.direction(tank, turn) - tank.radar);
            error + if error > 0.0 { OVERSHOOT } else { -OVERSHOOT }
        };
    }

    /// Where the enemy is some turns after the scan, if it keeps its speed and its rate of turn.
    fn after(&self, turns: f64) -> DVec2 {
        let Self { scan: Scan { at, heading, speed, .. }, forward, turn_rate, .. } = *self;
        match turn_rate.abs() <= STRAIGHT {
            true => at + speed * turns * forward,
            false => at + speed / turn_rate * (along(heading + turn_rate * turns) - forward).perp(),
        }
    }

    /// Where a bullet would meet the enemy, if it left `from` at some speed, `delay` turns after the scan.
    /// Each guess is passed through `limit`.
    pub fn intercept(
        &self,
        from: DVec2,
        speed: f64,
        delay: f64,
        limit: impl Fn(DVec2) -> DVec2,
    ) -> DVec2 {
        // The two last guesses, with their turns. They soon repeat, or else alternate.
        let mut guesses = [(f64::NAN, self.scan.at); 2];
        for left in (0..REFINEMENTS).rev().take_while(|_| self.scan.speed != 0.0) {
            let [before, last] = guesses;
            // Unlike `round`, this needs no call on a plain x86-64.
            let turns = delay + f64::from((from.distance(last.1) / speed + 0.5) as u32);
            if turns == last.0 || turns == before.0 {
                return if turns == last.0 || left % 2 == 1 { last.1 } else { before.1 };
            }
            guesses = [last, (turns, limit(self.after(turns)))];
        }
        guesses[1].1
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn stopping_early_gives_what_every_refinement_would() {
        let rng = &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..2000 {
            let mut track = Track::assume(DVec2::ZERO, 0.0);
            let at = DVec2::new(rng.random(), rng.random()) * 600.0;
            let (heading, speed) = (rng.random_range(-3.0..3.0), rng.random_range(-8.0..8.0));
            track.update(Scan { at, heading, speed, ..Scan::default() }, 30);
            let refine = |at: DVec2, _| track.after((at.length() / 11.0).round() - 10.0);
            let plain = (0..REFINEMENTS).fold(at, refine);
            assert_eq!(track.intercept(DVec2::ZERO, 11.0, -10.0, |at| at), plain);
        }
    }
}
