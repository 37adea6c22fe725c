//! An arena as plain data, and the rare events that change it: births, meals and deaths.

use std::collections::VecDeque;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::extra::ExtraLevels;
use super::network::PackedNetwork;
use super::physics::Physics;
use super::rng::Rng;
use super::spec;
use super::tables::TABLES;
use super::think::Activity;
use super::units::{
    FADE_TICKS, Heading, Health, MAX_DRIFT, Point, RADIUS, REACH, SCORE_PER_NIBBLE, Turn,
    WALL_MARGIN,
};
use crate::env::{Fitness, MAX_COUNT, Outcome};
use crate::error::{Error, Result};
use crate::worlds::snake::Death;

/// Further from the origin than the longest body reaches from the largest arena, in subpixels.
const FAR: u32 = 1 << 26;

/// One snake, living or dead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snake {
    /// What steers it.
    pub network: Arc<PackedNetwork>,
    /// The centres of its segments, head first.
    pub segments: Vec<Point>,
    /// Under [inertia](super::Rules::inertia), its segments' velocities. Those past the end are zero.
    pub(crate) velocities: Vec<Point>,
    /// Where its head points.
    pub heading: Heading,
    /// It starves when this reaches zero.
    pub health: Health,
    /// Nibbles eaten: the result of a life.
    pub eaten: u32,
    /// Ticks lived.
    pub age: u32,
    /// The [total](Turn::total) of its turns.
    #[serde(default)]
    pub(crate) turned: u32,
    /// What its network's last hidden layer passes on to the next tick. It is all zeros at birth.
    #[serde(default)]
    pub memory: Vec<u8>,
    /// A dead snake stays as it fell, and takes no part.
    pub death: Option<Death>,
}

impl Snake {
    /// Whether it still takes part.
    pub fn is_alive(&self) -> bool {
        self.death.is_none()
    }

    /// How its life went. `None` while it lives.
    pub fn outcome(&self) -> Option<Outcome> {
        self.death.map(|death| spec::outcome(self.eaten, self.age, self.turned, death))
    }

    /// What its life is worth so far.
    pub fn fitness(&self, fitness: &Fitness) -> f64 {
        let turning = Turn::total(self.turned).into();
        let so_far = fitness.so_far(self.eaten.into(), self.age.into(), turning);
        so_far + self.death.map_or(0.0, |death| fitness.of_ending(death.into()))
    }

    /// Keeps what its memory holds of a tick that was [thought through](super::Stepper::think) apart.
    pub fn remember(&mut self, activity: &Activity) {
        let last = activity.hidden.last().into_iter().flatten();
        self.memory.iter_mut().zip(last).for_each(|(kept, &level)| *kept = level);
    }

    pub(super) fn extra_levels(&self, physics: &Physics) -> ExtraLevels {
        physics.extra_levels(self.health, self.segments.len() as i32)
    }

    /// 33 for each nibble, halved by death.
    pub fn score(&self) -> f64 {
        SCORE_PER_NIBBLE * f64::from(self.eaten) / if self.is_alive() { 1.0 } else { 2.0 }
    }

    fn born(physics: &Physics, rng: &mut Rng, network: Arc<PackedNetwork>) -> Self {
        let head = rng.place(physics.size, WALL_MARGIN);
        let to_centre =
            Point { x: (physics.size.x / 2 - head.x) >> 6, y: (physics.size.y / 2 - head.y) >> 6 };
        Self {
            network,
            segments: vec![head],
            velocities: Vec::new(),
            heading: TABLES.heading_of(to_centre),
            health: physics.health_at_birth,
            eaten: 0,
            age: 0,
            turned: 0,
            memory: vec![0; physics.topology().memory()],
            death: None,
        }
    }

    fn fits(&self, physics: &Physics) -> bool {
        (1..=physics.rules().max_length as usize).contains(&self.segments.len())
            && (0..Heading::FULL_TURN).contains(&self.heading.0)
            && self.network.layout == physics.layout
            && self.memory.len() == physics.topology().memory()
    }

    fn reaches(&self, nibble: &Nibble) -> bool {
        let (head, at) = (self.segments[0], nibble.position);
        let square = |from: i32, to: i32| (to.abs_diff(from).min(REACH as u32) as i32).pow(2);
        square(head.x, at.x) + square(head.y, at.y) < REACH * REACH
    }

    /// This tick's hunger has already been taken, so the cap is lower by as much.
    fn eat(&mut self, physics: &Physics) {
        let fed = self.health.0.saturating_add(physics.health_per_nibble.0);
        self.health = Health(fed.min(physics.max_health.0 - physics.hunger.0));
        self.eaten = self.eaten.saturating_add(1);
        let length = self.segments.len();
        if length < physics.rules().max_length as usize {
            self.segments.push(self.segments[length - 1]);
            if physics.rules().inertia {
                self.velocities.resize(length + 1, Point::default());
            }
        }
    }
}

/// A piece of food.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub struct Nibble {
    /// Its centre.
    pub position: Point,
    /// Its drift in a tick.
    pub velocity: Point,
}

impl Nibble {
    fn random(physics: &Physics, rng: &mut Rng) -> Self {
        let position = rng.place(physics.size, RADIUS);
        let [x, y] = [(); 2].map(|()| rng.between(-MAX_DRIFT, MAX_DRIFT));
        Self { position, velocity: Point { x, y } }
    }
}

/// One world: snakes that compete for the same nibbles, but neither see nor touch each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arena {
    /// Indexed by slot. The lower slot eats first.
    pub snakes: Vec<Snake>,
    /// As many as the rules say.
    pub nibbles: Vec<Nibble>,
    /// Ticks played. Time stands still while no snake lives.
    pub tick: u64,
    pub(crate) rng: Rng,
    /// Snakes that were replaced, oldest first, each with the tick in which it was.
    replaced: VecDeque<(u64, Snake)>,
}

impl Arena {
    /// A new arena with a newborn snake for each network. The seed decides all that is random in it.
    pub fn new(
        physics: &Physics,
        seed: u64,
        networks: impl IntoIterator<Item = Arc<PackedNetwork>>,
    ) -> Self {
        let mut rng = Rng::new(seed);
        let nibbles =
            (0..physics.rules().nibbles).map(|_| Nibble::random(physics, &mut rng)).collect();
        let snakes =
            networks.into_iter().map(|network| Snake::born(physics, &mut rng, network)).collect();
        Self { snakes, nibbles, tick: 0, rng, replaced: VecDeque::new() }
    }

    /// Gives it another future: the seed decides all that is random in it from now on.
    pub fn reseed(&mut self, seed: u64) {
        self.rng = Rng::new(seed);
    }

    /// Puts a newborn snake in a slot, and leaves the one that was there to fade.
    ///
    /// # Panics
    /// If there is no such slot.
    pub fn replace(&mut self, physics: &Physics, slot: usize, network: Arc<PackedNetwork>) {
        let newborn = Snake::born(physics, &mut self.rng, network);
        while self.replaced.pop_front_if(|(tick, _)| *tick + FADE_TICKS <= self.tick).is_some() {}
        self.replaced.push_back((self.tick, std::mem::replace(&mut self.snakes[slot], newborn)));
    }

    /// The snakes replaced in the last 300 ticks, oldest first, each with how far it has faded, in `0..1`.
    pub fn fading(&self) -> impl Iterator<Item = (&Snake, f32)> {
        let replaced = self.replaced.iter();
        let faded = replaced.map(|(tick, snake)| {
            (snake, self.tick.saturating_sub(*tick) as f32 / FADE_TICKS as f32)
        });
        faded.filter(|&(_, faded)| faded < 1.0)
    }

    /// The snakes replaced after a tick, which must be less than 300 ago for the list to be whole.
    pub fn replaced_since(&self, tick: u64) -> impl Iterator<Item = &Snake> {
        self.replaced.iter().filter(move |(replaced, _)| *replaced > tick).map(|(_, snake)| snake)
    }

    /// Whether any snake lives.
    pub fn is_alive(&self) -> bool {
        self.snakes.iter().any(Snake::is_alive)
    }

    /// Refuses an arena that these rules could not have made.
    pub(crate) fn check(&self, physics: &Physics) -> Result<()> {
        let rules = physics.rules();
        let fits = |snake: &Snake| snake.fits(physics);
        if self.nibbles.len() == rules.nibbles as usize && self.snakes.iter().all(fits) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "an arena does not fit the rules: expected {} nibbles, and snakes of 1 to {} segments with networks of {}",
            rules.nibbles,
            rules.max_length,
            physics.shape()
        )))
    }

    /// Whether a saved arena can be played on with this many snakes.
    pub(crate) fn is_valid(&self, physics: &Physics, snakes: usize) -> bool {
        let rules = physics.rules();
        let within =
            |limit| move |at: &Point| at.x.unsigned_abs().max(at.y.unsigned_abs()) <= limit;
        let is_valid = |snake: &Snake| {
            snake.fits(physics)
                && snake.segments.iter().all(within(FAR))
                && snake.velocities.len() <= rules.max_length as usize
                && snake.health.0.unsigned_abs() <= physics.max_health.0 as u32
                && snake.age <= rules.max_ticks
        };
        let drifts = |nibble: &Nibble| {
            within(FAR)(&nibble.position) && within(MAX_DRIFT as u32)(&nibble.velocity)
        };
        self.nibbles.len() == rules.nibbles as usize
            && self.tick < MAX_COUNT
            && self.nibbles.iter().all(drifts)
            && self.snakes.len() == snakes
            && self.snakes.iter().all(is_valid)
            && self.replaced.iter().all(|(tick, snake)| *tick <= self.tick && is_valid(snake))
    }

    /// Ends a tick for a snake that has moved and hungered: it eats, and then it may die.
    pub(super) fn settle(&mut self, physics: &Physics, slot: usize, crash: Option<Death>) {
        let snake = &mut self.snakes[slot];
        for nibble in &mut self.nibbles {
            if snake.reaches(nibble) {
                snake.eat(physics);
                *nibble = Nibble::random(physics, &mut self.rng);
            }
        }
        snake.death = crash
            .or((snake.health.0 <= 0).then_some(Death::Starved))
            .or((snake.age >= physics.rules().max_ticks).then_some(Death::Timeout));
    }
}
