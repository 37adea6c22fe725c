//! Robocode's nine sample robots. They think in degrees.
//!
//! Each is a function from a routine and a step to a [`Call`]. The routine is the event that it
//! handles, or `None` for the main one, which never returns.

use serde::{Deserialize, Serialize};

use super::event::Event::{self, Ram, Scan, Shot, Wall};
use super::geometry::{centred, degrees, radians};
use super::physics::{Field, Remainders, Tank};
use super::program::Call::{self, Fire, Gun, Look, Move, Pass, Return, Skip, Turn, WatchedTurn};

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Robot {
    Corners,
    Crazy,
    Fire,
    RamFire,
    SittingDuck,
    SpinBot,
    Tracker,
    TrackFire,
    Walls,
}

/// The robots' variables. Each uses a few.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// Whether it next drives backward, or turns left.
    is_reversed: bool,
    /// Whether it keeps its gun on an enemy that it sees.
    is_alert: bool,
    /// A turn of the gun.
    aim: f64,
    /// The turns of the gun since it last saw the enemy.
    misses: u32,
    /// Corners' goal, in right angles. Robocode keeps this, and the next, from round to round.
    pub corner: u8,
    /// Its orders, from before it halted.
    pub saved: Remainders,
    /// A round begins as if it had halted, so its first halt saves nothing.
    is_under_way: bool,
}

impl Memory {
    /// What a round begins with.
    pub fn new(corner: u8, saved: Remainders) -> Self {
        Self { corner, saved, ..Self::default() }
    }

    fn signed(&self, amount: f64) -> f64 {
        if self.is_reversed { -amount } else { amount }
    }
}

impl Robot {
    pub fn is_advanced(self) -> bool {
        matches!(self, Self::SittingDuck | Self::Crazy | Self::SpinBot)
    }

    pub fn step(
        self,
        event: Option<&Event>,
        step: u32,
        memory: &mut Memory,
        tank: &mut Tank,
        field: &Field,
    ) -> Call {
        let at = (event, step);
        match self {
            Self::SittingDuck => event.map_or(Pass, |_| Return),
            Self::Fire => fire(at, memory, tank),
            Self::Crazy => crazy(at, memory, tank),
            Self::SpinBot => spin_bot(at, tank),
            Self::Walls => walls(at, memory, tank, field.size.max_element()),
            Self::RamFire => ram_fire(at, memory),
            Self::Tracker => tracker(at, memory, tank),
            Self::Corners => corners(at, memory, tank),
            Self::TrackFire => track_fire(at, memory, tank),
        }
    }
}

/// A routine, and a step of it.
type Place<'a> = (Option<&'a Event>, u32);

fn relative(angle: f64) -> f64 {
    centred(angle, 360.0)
}

/// The turn that points the gun along a bearing, which is in radians.
fn aim(tank: &Tank, bearing: f64) -> f64 {
    relative(degrees(bearing) + degrees(tank.body) - degrees(tank.gun))
}

/// A short move away from a bearing, which is in radians.
fn retreat(bearing: f64, distance: f64) -> Call {
    Move(if degrees(bearing).abs() < 90.0 { -distance } else { distance })
}

fn only_if(condition: bool, call: Call) -> Call {
    if condition { call } else { Skip }
}

/// Sits and spins its gun, and sidesteps when it is hit.
fn fire(at: Place, memory: &mut Memory, tank: &Tank) -> Call {
    match at {
        (None, _) => Gun(5.0),
        (Some(Scan(scan)), 0) => {
            Fire(if scan.distance < 50.0 && tank.energy > 50.0 { 3.0 } else { 1.0 })
        }
        (Some(Scan(_)), 1) => Look,
        (Some(&Shot { heading, .. }), 0) => {
            Turn(relative(90.0 - (degrees(tank.body) - degrees(heading))))
        }
        (Some(Shot { .. }), 1) => Move(memory.signed(50.0)),
        (Some(Shot { .. }), 2) => {
            memory.is_reversed ^= true;
            Look
        }
        (Some(&Ram { bearing, .. }), 0) => Gun(aim(tank, bearing)),
        (Some(Ram { .. }), 1) => Fire(3.0),
        _ => Return,
    }
}

/// Drives in arcs, and bounces off whatever it meets.
fn crazy(at: Place, memory: &mut Memory, tank: &mut Tank) -> Call {
    const FAR: f64 = 40_000.0;
    match at {
        (None, step) if step % 3 == 0 => {
            memory.is_reversed = false;
            tank.set_distance(FAR);
            WatchedTurn(90.0)
        }
        (None, step) => WatchedTurn(if step % 3 == 1 { -180.0 } else { 180.0 }),
        (Some(Scan(_)), 0) => Fire(1.0),
        (Some(Wall { .. } | Ram { is_at_fault: true, .. }), _) => {
            memory.is_reversed ^= true;
            tank.set_distance(memory.signed(FAR));
            Return
        }
        _ => Return,
    }
}

/// Drives in a circle, and fires hard.
fn spin_bot(at: Place, tank: &mut Tank) -> Call {
    match at {
        (None, _) => {
            tank.speed_cap = 5.0;
            tank.set_turn(radians(10_000.0));
            Move(10_000.0)
        }
        (Some(Scan(_)), 0) => Fire(3.0),
        (Some(&Ram { bearing, .. }), 0) => only_if(degrees(bearing).abs() < 10.0, Fire(3.0)),
        (Some(Ram { is_at_fault: true, .. }), 1) => Turn(10.0),
        _ => Return,
    }
}

/// Drives along the walls, with its gun facing in.
fn walls(at: Place, memory: &mut Memory, tank: &Tank, length: f64) -> Call {
    match at {
        (None, 0) => Turn(-(degrees(tank.body) % 90.0)),
        (None, 1) => Move(length),
        (None, 2) => {
            memory.is_alert = true;
            Gun(90.0)
        }
        (None, 3) => Turn(90.0),
        (None, step) => {
            memory.is_alert = step % 2 == 0;
            if memory.is_alert { Move(length) } else { Turn(90.0) }
        }
        (Some(Scan(_)), 0) => Fire(2.0),
        (Some(Scan(_)), 1) if memory.is_alert => Look,
        (Some(&Ram { bearing, .. }), 0) => retreat(bearing, 100.0),
        _ => Return,
    }
}

/// Charges, and fires at point-blank range, but leaves the kill to a ram.
fn ram_fire(at: Place, memory: &mut Memory) -> Call {
    const POWER_ABOVE: [(f64, f64); 5] =
        [(3.0, 16.0), (2.0, 10.0), (1.0, 4.0), (0.5, 2.0), (0.1, 0.4)];
    match at {
        (None, _) => Turn(memory.signed(5.0)),
        (Some(&(Scan(super::event::Scan { bearing, .. }) | Ram { bearing, .. })), 0) => {
            memory.is_reversed = bearing < 0.0;
            Turn(degrees(bearing))
        }
        (Some(Scan(scan)), 1) => Move(scan.distance + 5.0),
        (Some(Scan(_)), 2) => Look,
        (Some(&Ram { energy, .. }), 1) => POWER_ABOVE
            .iter()
            .find(|(_, above)| energy > *above)
            .map_or(Skip, |&(power, _)| Fire(power)),
        (Some(Ram { .. }), 2) => Move(40.0),
        _ => Return,
    }
}

/// Closes in, and fires from near by.
fn tracker(at: Place, memory: &mut Memory, tank: &mut Tank) -> Call {
    match at {
        (None, 0) => {
            (tank.freedoms.gun_of_body, memory.aim) = (true, 10.0);
            Gun(memory.aim)
        }
        (None, _) => {
            memory.misses = memory.misses.saturating_add(1);
            memory.aim = match memory.misses {
                ..=2 => memory.aim,
                3..=5 => -10.0,
                _ => 10.0,
            };
            Gun(memory.aim)
        }
        (Some(Scan(scan)), 0) => {
            (memory.misses, memory.aim) = (0, aim(tank, scan.bearing));
            Gun(memory.aim)
        }
        (Some(Scan(scan)), step) => match (scan.distance > 150.0, step) {
            (true, 1) => Turn(degrees(scan.bearing)),
            (true, 2) => Move(scan.distance - 140.0),
            (false, 1) => Fire(3.0),
            (false, 2) => only_if(scan.distance < 100.0, retreat(scan.bearing, 40.0)),
            (false, 3) => Look,
            _ => Return,
        },
        (Some(&Ram { bearing, .. }), 0) => {
            memory.aim = aim(tank, bearing);
            Gun(memory.aim)
        }
        (Some(Ram { .. }), 1) => Fire(3.0),
        (Some(Ram { .. }), 2) => Move(-50.0),
        _ => Return,
    }
}

/// Goes to a corner, and sweeps its gun from there. It halts to fire.
fn corners(at: Place, memory: &mut Memory, tank: &mut Tank) -> Call {
    let power = |distance| match distance {
        _ if distance > 200.0 || tank.energy < 15.0 => 1.0,
        _ if distance > 50.0 => 2.0,
        _ => 3.0,
    };
    match at {
        (None, 0) => Turn(relative(
            [0.0, 90.0, 180.0, -90.0][usize::from(memory.corner % 4)] - degrees(tank.body),
        )),
        (None, 1 | 3) => {
            memory.is_alert = true;
            Move(5000.0)
        }
        (None, 2) => Turn(-90.0),
        (None, 4) => Gun(-90.0),
        (None, step) => Gun(if (step - 5) % 60 < 30 { -3.0 } else { 3.0 }),
        (Some(Scan(scan)), step) => match (memory.is_alert, step) {
            (false, 0) | (true, 1) => Fire(power(scan.distance)),
            (true, 0) => {
                let orders = std::mem::take(&mut tank.remainders);
                if std::mem::take(&mut memory.is_under_way) {
                    memory.saved = orders;
                }
                Pass
            }
            (true, 2) => Look,
            (true, 3) => {
                if !std::mem::replace(&mut memory.is_under_way, true) {
                    tank.remainders = memory.saved;
                }
                Pass
            }
            _ => Return,
        },
        _ => Return,
    }
}

/// Sits, and keeps its gun on the enemy.
fn track_fire(at: Place, memory: &mut Memory, tank: &Tank) -> Call {
    let error = memory.aim.abs();
    match at {
        (None, _) => Gun(10.0),
        (Some(Scan(scan)), 0) => {
            memory.aim = aim(tank, scan.bearing);
            Gun(memory.aim)
        }
        (Some(Scan(_)), 1) => {
            only_if(error <= 3.0 && tank.heat == 0.0, Fire((3.0 - error).min(tank.energy - 0.1)))
        }
        (Some(Scan(_)), 2) if error == 0.0 => Look,
        _ => Return,
    }
}
