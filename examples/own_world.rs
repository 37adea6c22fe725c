//! Defines a world outside snakepit, and trains it with `es`: a puck on ice, which visits one goal after another.
//!
//! ```sh
//! cargo run --release --example own_world
//! ```

use std::ops::ControlFlow;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};
use snakepit::backend::SimdLevel;
use snakepit::env::{Actions, Ending, EndingSpec, Env, EnvList, Outcome, Spec, VecEnv};
use snakepit::run::{Config, Run};
use snakepit::world::{World, WorldKind};

/// The world is its rules, which are the config's `[puck]` table.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rink {
    ticks: u32,
}

impl Default for Rink {
    fn default() -> Self {
        Self { ticks: 300 }
    }
}

impl World for Rink {
    type Rules = Self;

    fn new(rules: &Self) -> snakepit::Result<Self> {
        Ok(*rules)
    }

    fn spec(&self) -> Spec {
        const ENDINGS: &[EndingSpec] = &[EndingSpec::truncation("timeout", "ran out of time")];
        Spec { unit: "goals", ..Spec::new(4, Actions::Continuous(&["push x", "push y"]), ENDINGS) }
    }

    fn envs(&self, count: usize, _: SimdLevel) -> Box<dyn VecEnv> {
        let rules = *self;
        Box::new(EnvList::new(self.spec(), count, move |seed| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
            Puck { rules, to_goal: new_goal(&mut rng), velocity: [0.0; 2], goals: 0, tick: 0, rng }
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct Puck {
    rules: Rink,
    to_goal: [f32; 2],
    velocity: [f32; 2],
    goals: u32,
    tick: u32,
    rng: Xoshiro256PlusPlus,
}

fn new_goal(rng: &mut impl RngExt) -> [f32; 2] {
    [(); 2].map(|()| rng.random_range(-1.0..1.0))
}

impl Puck {
    fn distance(&self) -> f32 {
        self.to_goal.iter().map(|axis| axis * axis).sum::<f32>().sqrt()
    }
}

impl Env for Puck {
    fn observe(&mut self, observation: &mut [f32]) {
        observation.copy_from_slice([self.to_goal, self.velocity].as_flattened());
    }

    fn step(&mut self, action: &[f32]) -> f32 {
        for (axis, push) in action.iter().enumerate() {
            self.velocity[axis] = 0.95 * self.velocity[axis] + 0.1 * push.clamp(-1.0, 1.0);
            self.to_goal[axis] -= 0.1 * self.velocity[axis];
        }
        self.tick += 1;
        let has_arrived = self.distance() < 0.15;
        if has_arrived {
            (self.goals, self.to_goal) = (self.goals + 1, new_goal(&mut self.rng));
        }
        f32::from(has_arrived)
    }

    fn outcome(&self) -> Option<Outcome> {
        let outcome = Outcome::new(self.goals.into(), self.tick, Ending::named(0));
        // Ending near the next goal breaks ties, which gives the first generations something to climb.
        let fitness = outcome.result + 1.0 / f64::from(2.0 + self.distance());
        (self.tick >= self.rules.ticks).then_some(Outcome { fitness, ..outcome })
    }
}

fn main() -> snakepit::Result<()> {
    snakepit::worlds::register(WorldKind::of::<Rink>("puck"))?;
    let config =
        Config::from_toml("world = 'puck'\nalgorithm = 'es'\nsteps = '5M'\npuck.ticks = 400")?;
    let mut run = Run::create_numbered(Path::new("runs"), config)?;
    run.train(|_| ControlFlow::Continue(()))?;
    if let Some(champion) = run.champion() {
        println!("{} reaches {:.1} goals", run.champion_path().display(), champion.score().mean);
    }
    Ok(())
}
