//! Proximal policy optimisation (Schulman et al., 2017), of a snake's own network.
//!
//! Evolution learns one number from a whole life. Here each snake's steering is *nudged* at random
//! every few ticks, and a critic judges each nudge. A nudge is a change to two bias bytes, so the
//! backends play ordinary genomes.

mod coach;
mod experience;
mod network;
mod survey;

use std::sync::Arc;

use bytemuck::Zeroable;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blueprint::Blueprint;
use super::noise::Noise;
use super::streams::{self, Purpose};
use super::{Origin, Report, schedule};
use crate::arena::batch::Batch;
use crate::arena::{Arena, Brain, Genome, HIDDEN, Layer, Physics};
use crate::backend::{Backend, Tally};
use crate::error::{Result, check_range};
use crate::life::{Death, MAX_COUNT};
use coach::{Coach, Lesson};
use experience::{Decision, Experience};
use survey::{Observation, survey};

/// Each snake's decisions in a round.
const DECISIONS: usize = 64;
/// A round's decisions are dealt into this many batches, this many times over.
const BATCHES: usize = 16;
const EPOCHS: usize = 2;
/// Arenas that one thread surveys at a time.
const SURVEY_SHARE: usize = 64;

/// The settings of [`Algorithm::Ppo`](super::Algorithm::Ppo).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PpoSettings {
    /// The first steps' size, in units of a byte.
    pub learning_rate: f64,
    /// The learning rate is divided by √(1 + rounds ÷ this).
    pub decay_rounds: f64,
    /// The σ of a nudge, in units of a byte.
    pub sigma: f64,
    /// The ticks that a nudge is held for: one decision.
    pub decision_ticks: u32,
    /// What a reward is worth one decision sooner. A nibble's is 1.
    pub discount: f64,
    /// λ: how far credit follows what really happened, and not the critic's forecast.
    pub trace: f64,
    /// The reward lost by hitting a wall or itself.
    pub crash_penalty: f64,
    /// The reward lost by starving.
    pub starving_penalty: f64,
}

impl Default for PpoSettings {
    fn default() -> Self {
        Self {
            learning_rate: 0.3,
            decay_rounds: 30.0,
            sigma: 6.0,
            decision_ticks: 48,
            discount: 0.995,
            trace: 0.8,
            crash_penalty: 10.0,
            starving_penalty: 6.0,
        }
    }
}

impl PpoSettings {
    /// The memory that a snake's decisions take in a round.
    pub(crate) const BYTES_PER_SNAKE: usize =
        (DECISIONS + 1) * (size_of::<Decision>() + size_of::<Observation>());

    pub(crate) fn validate(&self) -> Result<()> {
        check_range("ppo.learning_rate", self.learning_rate, 0.0..=2.0)?;
        check_range("ppo.decay_rounds", self.decay_rounds, schedule::DECAY_RANGE)?;
        check_range("ppo.sigma", self.sigma, 1.0..=32.0)?;
        check_range("ppo.decision_ticks", self.decision_ticks, 1..=1024)?;
        check_range("ppo.discount", self.discount, 0.0..=1.0)?;
        check_range("ppo.trace", self.trace, 0.0..=1.0)?;
        check_range("ppo.crash_penalty", self.crash_penalty, 0.0..=1000.0)?;
        check_range("ppo.starving_penalty", self.starving_penalty, 0.0..=1000.0)
    }
}

/// What the next stint does.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Phase {
    Deciding,
    Playing { ticks_left: u32 },
    Learning { lesson: usize },
}

#[derive(Serialize, Deserialize)]
pub struct Ppo {
    #[serde(skip)]
    settings: PpoSettings,
    seed: u64,
    /// Rounds before this one.
    round: u64,
    phase: Phase,
    coach: Coach,
    /// The actor's running average, which has shed its jitter.
    average: Blueprint,
    /// One snake in each. Lives run on from round to round.
    arenas: Vec<Arena>,
    births: u64,
    experience: Experience,
    /// The lives that ended in this round, and the steps that it has taken.
    lives: Tally,
    steps: u64,
}

impl Ppo {
    pub fn new(settings: &PpoSettings, origin: Origin<Genome>, physics: &Physics) -> Self {
        let coach = Coach::new(&mut streams::breeder(&[origin.seed]), origin.founder);
        let brain = Arc::new(Brain::new(coach.actor.genome()));
        let births = origin.population as u64;
        Self {
            settings: settings.clone(),
            seed: origin.seed,
            round: 0,
            phase: Phase::Deciding,
            average: coach.actor.clone(),
            coach,
            arenas: (0..births)
                .map(|birth| new_arena(physics, [origin.seed, birth], &brain))
                .collect(),
            births,
            experience: Experience::default(),
            lives: Tally::default(),
            steps: 0,
        }
    }

    /// Gives a saved one its run's settings.
    pub fn restore(&mut self, settings: &PpoSettings) {
        self.settings = settings.clone();
    }

    /// Whether it was saved whole.
    pub fn is_sound(&self, population: usize, physics: &Physics) -> bool {
        let Experience { decisions, observations } = &self.experience;
        let made = decisions.len() / population;
        let is_in_step = match self.phase {
            Phase::Deciding => made <= DECISIONS,
            Phase::Playing { ticks_left } => {
                let mut latest = decisions.iter().rev().zip(self.arenas.iter().rev());
                (1..=DECISIONS).contains(&made)
                    && ticks_left <= self.settings.decision_ticks
                    && latest.all(|(decision, arena)| {
                        arena.snakes.iter().all(|snake| decision.meals <= snake.eaten)
                    })
            }
            Phase::Learning { .. } => made == DECISIONS,
        };
        self.arenas.len() == population
            && is_in_step
            && [decisions.len(), observations.len()] == [made * population; 2]
            && [self.round, self.births, self.steps].iter().all(|&count| count < MAX_COUNT)
            && self.arenas.iter().all(|arena| arena.is_sound(physics, 1))
            && self.coach.is_sound()
            && self.average.is_sound()
            && self.lives.is_sound()
    }

    pub fn play_stint(&mut self, backend: &mut Backend) -> Result<(u64, Option<Report>)> {
        match self.phase {
            Phase::Deciding => self.decide(backend),
            Phase::Playing { ticks_left } => return Ok((self.play(backend, ticks_left)?, None)),
            Phase::Learning { lesson } if lesson < EPOCHS * BATCHES => self.learn(backend, lesson),
            Phase::Learning { .. } => return Ok((0, Some(self.end_round()))),
        }
        Ok((0, None))
    }

    /// The snake that it has learnt so far.
    pub fn best_guess(&self) -> Genome {
        self.average.genome()
    }

    /// Surveys every arena, and nudges its snake afresh. After the last decision, it only surveys.
    fn decide(&mut self, backend: &Backend) {
        let (count, made) = (self.arenas.len(), self.experience.decisions.len());
        self.experience.observations.resize(made + count, Observation::zeroed());
        let features = &mut self.experience.observations[made..];
        let (simd, physics) = (backend.level(), backend.physics());
        backend.install(|| {
            features
                .par_chunks_mut(SURVEY_SHARE)
                .zip(self.arenas.par_chunks(SURVEY_SHARE))
                .for_each(|(features, arenas)| {
                    let mut batch = Batch::new(simd);
                    batch.load(physics, &arenas.iter().collect::<Vec<_>>());
                    for ((features, arena), vision) in
                        features.iter_mut().zip(arenas).zip(batch.visions(physics))
                    {
                        *features = survey(physics.rules(), arena, &vision);
                    }
                })
        });

        let rng = &mut streams::breeder(&[self.seed, self.round, made as u64]);
        let (noise, genome) = (Noise::new(self.settings.sigma), self.coach.actor.genome());
        let mut brains = [const { None }; 256];
        for arena in &mut self.arenas {
            let nudge = noise.sample(rng);
            let brain = brains[usize::from(nudge as u8)]
                .get_or_insert_with(|| Arc::new(Brain::new(nudged(&genome, nudge))));
            arena.snakes[0].brain = Arc::clone(brain);
            self.experience.decisions.push(Decision {
                nudge: nudge.into(),
                meals: arena.snakes[0].eaten,
                ..Decision::default()
            });
        }

        self.phase = Phase::Playing { ticks_left: self.settings.decision_ticks };
        if made == DECISIONS * count {
            backend.install(|| self.coach.appraise(simd, &mut self.experience));
            self.experience.find_advantages(&self.settings, count);
            self.phase = Phase::Learning { lesson: 0 };
        }
    }

    /// Plays on. When the decisions have run their course, it notes what came of them and replaces the dead.
    fn play(&mut self, backend: &mut Backend, ticks_left: u32) -> Result<u64> {
        let ticks = backend.stint(self.arenas.len()).min(ticks_left);
        let steps = backend.advance_alone(&mut self.arenas, ticks)?;
        self.steps += steps;
        if ticks < ticks_left {
            self.phase = Phase::Playing { ticks_left: ticks_left - ticks };
            return Ok(steps);
        }
        let latest = self.experience.decisions.len() - self.arenas.len();
        for (arena, decision) in
            self.arenas.iter_mut().zip(&mut self.experience.decisions[latest..])
        {
            let snake = &arena.snakes[0];
            // Until now, `meals` held those before the decision.
            (decision.meals, decision.death) =
                (snake.eaten - decision.meals, Death::code(snake.death) as u16);
            if let Some(outcome) = snake.outcome() {
                self.lives.add(outcome);
                *arena = new_arena(backend.physics(), [self.seed, self.births], &snake.brain);
                self.births += 1;
            }
        }
        self.phase = Phase::Deciding;
        Ok(steps)
    }

    fn learn(&mut self, backend: &Backend, lesson: usize) {
        // Each run of consecutive decisions gives one to each of an epoch's batches.
        let epoch = lesson / BATCHES;
        let rng = &mut streams::breeder(&[self.seed, self.round, u64::MAX - epoch as u64]);
        let runs = (0..self.experience.decisions.len()).step_by(BATCHES);
        let batch: Vec<_> =
            runs.map(|start| start + (rng.random_range(0..BATCHES) + lesson) % BATCHES).collect();
        let PpoSettings { learning_rate, decay_rounds, sigma, .. } = self.settings;
        let rate = (learning_rate * schedule::decay(self.round, decay_rounds)) as f32;
        let plan = Lesson {
            experience: &self.experience,
            batch: &batch,
            sigma: sigma as f32,
            rate,
            includes_critic: epoch == 0,
        };
        let simd = backend.level();
        backend.install(|| self.coach.learn(simd, &plan));
        self.phase = Phase::Learning { lesson: lesson + 1 };
    }

    fn end_round(&mut self) -> Report {
        self.round += 1;
        self.average.approach(&self.coach.actor, schedule::averaging(self.round));
        self.experience.decisions.clear();
        self.experience.observations.clear();
        self.phase = Phase::Deciding;
        Report {
            generation: self.round,
            steps: std::mem::take(&mut self.steps),
            lives: std::mem::take(&mut self.lives),
            mutation_rate: self.settings.sigma,
            species: 0,
        }
    }
}

fn new_arena(physics: &Physics, place: [u64; 2], brain: &Arc<Brain>) -> Arena {
    Arena::new(physics, streams::seed(Purpose::Training, &place), [Arc::clone(brain)])
}

/// A genome that leans further by `nudge`.
fn nudged(genome: &Genome, nudge: i8) -> Genome {
    let mut genome = genome.clone();
    for (neuron, nudge) in
        genome.0[Layer::Output.genes()].chunks_mut(HIDDEN + 1).zip([nudge, -nudge])
    {
        neuron[HIDDEN] = (neuron[HIDDEN] as i8).saturating_add(nudge) as u8;
    }
    genome
}
