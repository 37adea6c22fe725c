//! An evaluator for episodes that are brief enough to be played at one go.

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::cpu::Cpu;
use super::evaluator::{CHUNK_TIME, Evaluator, Job, Progress, Queue, SavedEpisode};
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::Policy;

type Play = dyn Fn(&Policy, u64) -> Result<Outcome> + Send + Sync;

/// Plays each episode in one call of a function, on every thread.
#[derive(Clone)]
pub struct WholeEpisodes {
    cpu: Cpu,
    accepts: Arc<dyn Fn(&Policy) -> bool + Send + Sync>,
    play: Arc<Play>,
}

impl WholeEpisodes {
    /// `play` is given a seed, and a policy that it `accepts`.
    pub fn new(
        cpu: &Cpu,
        accepts: impl Fn(&Policy) -> bool + Send + Sync + 'static,
        play: impl Fn(&Policy, u64) -> Result<Outcome> + Send + Sync + 'static,
    ) -> Self {
        Self { cpu: cpu.clone(), accepts: Arc::new(accepts), play: Arc::new(play) }
    }
}

impl Evaluator for WholeEpisodes {
    fn accepts(&self, policy: &Policy) -> bool {
        (self.accepts)(policy)
    }

    fn start(&self, _: &[SavedEpisode]) -> Result<Box<dyn Job>> {
        Ok(Box::new(self.clone()))
    }
}

impl Job for WholeEpisodes {
    fn play(&mut self, _: Option<&mut dyn Evaluator>, queue: &mut Queue) -> Result<Progress> {
        let (began, Queue { waiting, setup }) = (Instant::now(), queue);
        let in_time = std::iter::from_fn(|| waiting.pop_front_if(|_| began.elapsed() < CHUNK_TIME));
        let play = |episode| {
            let (policy, seed) = setup(episode);
            Ok((episode, (self.play)(&policy, seed)?))
        };
        let ended: Vec<_> =
            self.cpu.install(|| in_time.par_bridge().map(play).collect::<Result<_>>())?;
        Ok(Progress {
            steps: ended.iter().map(|(_, outcome)| u64::from(outcome.ticks)).sum(),
            ended,
        })
    }

    fn living(&self) -> usize {
        0
    }
}
