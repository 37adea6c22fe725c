//! The rules in plain `f64`, one snake at a time, with nothing shared with the library.
//!
//! With exact walls it is the tests' oracle. With sampled walls it works as the original program
//! does, and is the benchmarks' baseline.

#![allow(dead_code, reason = "the tests and the benchmarks each use a part")]

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use snakepit::arena::Rules;
use snakepit::worlds::snake::Death;

pub type Xy = [f64; 2];

const SECTOR: f64 = PI / 12.0;
const GAP: f64 = 40.0;

#[derive(Clone, Copy)]
pub enum Walls {
    /// The nearest point in each sector.
    Exact,
    /// A point every 7 pixels, each through `atan2`.
    Sampled,
}

#[derive(Clone, Debug)]
pub struct World {
    pub rules: Rules,
    pub segments: Vec<Xy>,
    /// The segments' velocities, which only inertia uses.
    pub velocities: Vec<Xy>,
    pub heading: f64,
    pub health: f64,
    /// Position and velocity.
    pub nibbles: Vec<(Xy, Xy)>,
    pub eaten: u32,
    pub ticks: u32,
    pub death: Option<Death>,
    rng: Xoshiro256PlusPlus,
}

pub fn distance(a: Xy, b: Xy) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The point one gap from `anchor`, toward `target`.
fn one_gap_from(anchor: Xy, target: Xy) -> Xy {
    match distance(anchor, target) {
        0.0 => [anchor[0] + GAP, anchor[1]],
        length => [0, 1].map(|axis| anchor[axis] + (target[axis] - anchor[axis]) * GAP / length),
    }
}

/// An angle brought into −π..π.
fn wrap(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

/// The turn that a genome makes of its inputs.
pub fn think(genome: &[u8], inputs: &[f64; 48]) -> f64 {
    fn layer<const N: usize>(genes: &[u8], inputs: &[f64]) -> [f64; N] {
        std::array::from_fn(|neuron| {
            let genes =
                genes[neuron * (inputs.len() + 1)..].iter().map(|&gene| f64::from(gene as i8));
            let sum: f64 =
                inputs.iter().chain(&[1.0]).zip(genes).map(|(input, weight)| input * weight).sum();
            1.0 / (1.0 + (-sum / 20.0).exp())
        })
    }
    let first: [f64; 16] = layer(genome, inputs);
    let second: [f64; 16] = layer(&genome[16 * 49..], &first);
    let [up, down] = layer(&genome[16 * 49 + 16 * 17..], &second);
    (10.0 * (up - down)).clamp(-1.0, 1.0)
}

impl World {
    pub fn new(rules: &Rules, seed: u64) -> Self {
        let mut world = Self {
            rules: rules.clone(),
            segments: Vec::new(),
            velocities: Vec::new(),
            heading: 0.0,
            health: rules.health_at_birth,
            nibbles: Vec::new(),
            eaten: 0,
            ticks: 0,
            death: None,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        let ([x, y], [width, height]) = (world.place(24.0), world.size());
        world.segments.push([x, y]);
        world.heading = (height / 2.0 - y).atan2(width / 2.0 - x);
        world.nibbles = (0..rules.nibbles).map(|_| world.new_nibble()).collect();
        world
    }

    /// Plays a whole episode.
    pub fn play(mut self, genome: &[u8], walls: Walls) -> Self {
        while self.death.is_none() {
            self.drift();
            self.act(think(genome, &self.sense(walls)));
        }
        self
    }

    pub fn drift(&mut self) {
        let size = self.size();
        for (position, velocity) in &mut self.nibbles {
            for axis in 0..2 {
                let moved = position[axis] + velocity[axis];
                position[axis] = moved.clamp(70.0, size[axis] - 70.0);
                if position[axis] != moved {
                    velocity[axis] *= -0.9;
                }
            }
        }
    }

    pub fn sense(&self, walls: Walls) -> [f64; 48] {
        let (head, sight, [width, height]) = (self.segments[0], self.rules.sight, self.size());
        // The distance and the kind, by sector. Later kinds win ties.
        let mut nearest = [(sight, 0); 16];
        let mut see = |sector: usize, distance: f64, kind: usize| {
            if distance <= nearest[sector].0 {
                nearest[sector] = (distance.max(0.0), kind);
            }
        };
        let mut look = |at: Xy, inset: f64, kind: usize| {
            let bearing = wrap((at[1] - head[1]).atan2(at[0] - head[0]) - self.heading);
            let wedge = (bearing.abs() / SECTOR) as usize;
            if wedge < 8 {
                see(
                    if bearing >= 0.0 { wedge } else { 15 - wedge },
                    distance(head, at) - inset,
                    kind,
                );
            }
        };
        match walls {
            Walls::Exact => self.nearest_wall_points().for_each(|at| look(at, 9.5, 0)),
            Walls::Sampled => {
                for x in (0..self.rules.width).step_by(7).map(f64::from) {
                    look([x, 0.0], 9.5, 0);
                    look([x, height], 9.5, 0);
                }
                for y in (0..self.rules.height).step_by(7).map(f64::from) {
                    look([0.0, y], 9.5, 0);
                    look([width, y], 9.5, 0);
                }
            }
        }
        self.segments[1..].iter().for_each(|&at| look(at, 0.0, 1));
        self.nibbles.iter().for_each(|&(at, _)| look(at, 0.0, 2));

        let mut inputs = [0.0; 48];
        for (sector, (distance, kind)) in nearest.into_iter().enumerate() {
            inputs[16 * kind + sector] = (sight - distance) / sight;
        }
        inputs
    }

    /// A sector's nearest wall point is straight toward a wall, or else just inside one of its edges.
    fn nearest_wall_points(&self) -> impl Iterator<Item = Xy> {
        let edges = (-8..=8).flat_map(|edge| {
            [-1e-9, 1e-9].map(|offset| self.heading + f64::from(edge) * SECTOR + offset)
        });
        edges.chain([0.0, PI / 2.0, PI, -PI / 2.0]).map(|angle| {
            let (head, size, ray) = (self.segments[0], self.size(), [angle.cos(), angle.sin()]);
            let [x, y] = [0, 1].map(|axis| if ray[axis] > 0.0 { size[axis] - head[axis] } else { head[axis] } / ray[axis].abs());
            [0, 1].map(|axis| head[axis] + ray[axis] * x.min(y))
        })
    }

    /// Steers, moves, eats and hungers.
    pub fn act(&mut self, turn: f64) {
        let slowdown = 49.0 / (48 + self.segments.len()) as f64;
        self.heading += slowdown * turn * self.rules.turn_degrees.to_radians();
        let ([x, y], [width, height]) = (self.segments[0], self.size());
        let hit_wall = x.min(width - x).min(y).min(height - y) < 24.0;

        let stride = self.rules.speed * slowdown;
        let head = [x + stride * self.heading.cos(), y + stride * self.heading.sin()];
        self.segments[0] = head;
        if self.rules.inertia {
            self.velocities.resize(self.segments.len(), [0.0; 2]);
            self.velocities[0] = [head[0] - x, head[1] - y];
        }
        let hit_itself = (1..self.segments.len()).any(|index| self.drag(index));

        for index in 0..self.nibbles.len() {
            if distance(head, self.nibbles[index].0) < 30.0 {
                self.nibbles[index] = self.new_nibble();
                self.eaten += 1;
                self.health += self.rules.health_per_nibble;
                if self.segments.len() < self.rules.max_length as usize {
                    self.segments.push(self.segments[self.segments.len() - 1]);
                }
            }
        }
        self.health = self.health.min(self.rules.max_health) - self.rules.hunger;
        self.ticks += 1;
        let causes = [
            (hit_wall, Death::Wall),
            (hit_itself, Death::Itself),
            (self.health < 1e-9, Death::Starved),
            (self.ticks >= self.rules.max_ticks, Death::Timeout),
        ];
        self.death = causes.into_iter().find_map(|(applies, death)| applies.then_some(death));
    }

    /// Moves one segment, and says whether it touched the head.
    fn drag(&mut self, index: usize) -> bool {
        let body = &mut self.segments;
        let touches = |body: &[Xy]| index >= 2 && distance(body[index], body[0]) < GAP;
        let target = one_gap_from(body[index - 1], body[index]);
        if self.rules.inertia {
            for (axis, at) in body[index].iter_mut().enumerate() {
                let lag = target[axis] - *at;
                self.velocities[index][axis] += lag / 1280.0;
                *at += 0.6 * lag
                    + 0.24 * self.velocities[index - 1][axis]
                    + self.velocities[index][axis];
            }
            if index == 1 && distance(body[1], body[0]) < GAP {
                body[1] = one_gap_from(body[0], body[1]);
            }
        } else {
            body[index] = target;
        }
        if touches(body) {
            return true;
        }
        for other in 1..index {
            if distance(body[index], body[other]) < GAP {
                body[index] = one_gap_from(body[other], body[index]);
            }
        }
        touches(body)
    }

    fn size(&self) -> Xy {
        [self.rules.width.into(), self.rules.height.into()]
    }

    fn place(&mut self, margin: f64) -> Xy {
        self.size().map(|side| self.rng.random_range(margin..side - margin))
    }

    fn new_nibble(&mut self) -> (Xy, Xy) {
        (self.place(20.0), [(); 2].map(|()| self.rng.random_range(-1.0..1.0)))
    }
}
