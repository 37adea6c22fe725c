//! Runs a sample robot as Robocode does: a main routine and event handlers, on one stack.
//!
//! A routine is a list of steps, each of which makes one [`Call`]. So a program in mid-wait is plain data.

use serde::{Deserialize, Serialize};

use super::event::Event;
use super::geometry::{absolute, radians};
use super::physics::{Field, Tank};
use super::robots::{Memory, Robot};

/// What a step does. Angles are in degrees.
pub enum Call {
    /// These three give an order, and wait until it is used up.
    Move(f64),
    Turn(f64),
    Gun(f64),
    /// A turn that is watched by a condition, as in Robocode's `waitFor`.
    WatchedTurn(f64),
    /// These three wait for one turn.
    Fire(f64),
    Look,
    Pass,
    /// Goes on to the next step at once.
    Skip,
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Wait {
    Distance,
    Body,
    Gun,
    /// One turn, in which a new scan restarts a scan's handler.
    Look,
    Once,
}

/// A routine that is under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Frame {
    /// What it handles, and the turn of that. The main routine has none.
    event: Option<(u32, Event)>,
    next_step: u32,
    wait: Wait,
}

impl Frame {
    fn new(event: Option<(u32, Event)>) -> Self {
        Self { event, next_step: 0, wait: Wait::Once }
    }

    fn priority(&self) -> u8 {
        self.event.map_or(0, |(_, event)| event.priority())
    }

    fn is_waiting(&self, tank: &Tank) -> bool {
        match self.wait {
            Wait::Distance => tank.remainders.distance != 0.0,
            Wait::Body => tank.remainders.body != 0.0,
            Wait::Gun => tank.remainders.gun != 0.0,
            Wait::Look | Wait::Once => false,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    robot: Robot,
    pub memory: Memory,
    stack: Vec<Frame>,
    /// Events that have yet to be handled, with their turns, oldest first.
    queue: Vec<(u32, Event)>,
    /// Whether a [`Call::WatchedTurn`] is under way. The first wait that finds it done asks for a scan.
    is_watching: bool,
}

impl Program {
    pub fn new(robot: Robot, memory: Memory) -> Self {
        Self { robot, memory, stack: vec![Frame::new(None)], queue: Vec::new(), is_watching: false }
    }

    /// Takes a turn's events, and runs until it waits again.
    pub fn run(&mut self, tank: &mut Tank, field: &Field, turn: u32) {
        self.queue.retain(|&(when, _)| when.saturating_add(2) > turn);
        self.queue.extend(tank.events.iter().map(|&event| (turn, event)));
        while let Some(top) = self.stack.last() {
            match self.queue.first().map(|(_, event)| event) {
                Some(event) if event.priority() > top.priority() => {
                    self.stack.push(Frame::new(Some(self.queue.remove(0))));
                }
                Some(event @ Event::Scan(_))
                    if top.wait == Wait::Look && event.priority() == top.priority() =>
                {
                    self.stack.pop();
                    continue;
                }
                _ if top.is_waiting(tank) => return self.begin_wait(tank),
                _ => self.is_watching &= top.event.is_some(),
            }
            if self.resume(tank, field, turn) {
                return self.begin_wait(tank);
            }
        }
    }

    /// Runs the innermost routine. Returns whether it waits, and has not returned.
    fn resume(&mut self, tank: &mut Tank, field: &Field, turn: u32) -> bool {
        while let Some(Frame { event, next_step, wait }) = self.stack.last_mut() {
            let handled = event.as_ref().map(|(_, event)| event);
            let call = self.robot.step(handled, *next_step, &mut self.memory, tank, field);
            *next_step = next_step.wrapping_add(1);
            self.is_watching |= matches!(call, Call::WatchedTurn(_));
            *wait = match call {
                Call::Move(distance) => {
                    tank.set_distance(distance);
                    Wait::Distance
                }
                Call::Turn(angle) | Call::WatchedTurn(angle) => {
                    tank.set_turn(radians(angle));
                    Wait::Body
                }
                Call::Gun(angle) => {
                    tank.remainders.gun = radians(angle);
                    Wait::Gun
                }
                Call::Fire(power) => {
                    tank.set_fire(power, assisted_aim(tank, event, turn).unwrap_or(tank.gun));
                    Wait::Once
                }
                Call::Look => {
                    tank.wants_scan = true;
                    Wait::Look
                }
                Call::Pass => Wait::Once,
                Call::Skip => continue,
                Call::Return => break,
            };
            return true;
        }
        self.stack.pop();
        false
    }

    fn begin_wait(&mut self, tank: &mut Tank) {
        if self.is_watching && tank.remainders.body == 0.0 {
            (self.is_watching, tank.wants_scan) = (false, true);
        }
    }
}

/// Robocode sends a basic robot's bullet straight at what its radar has just seen.
fn assisted_aim(tank: &Tank, handled: &Option<(u32, Event)>, turn: u32) -> Option<f64> {
    let Some((when, Event::Scan(scan))) = handled else { return None };
    (*when == turn && !tank.is_advanced && tank.gun == tank.radar)
        .then(|| absolute(tank.body + scan.bearing))
}
