//! Playing episodes with any policy in any world, by stepping environments.

use std::collections::VecDeque;
use std::time::Instant;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::envs::EnvSource;
use super::evaluator::{CHUNK_TIME, Evaluator, Job, Progress, Queue};
use crate::env::{Buffers, VecEnv};
use crate::error::{Error, Result};
use crate::policy::onnx::on_runtime_thread;
use crate::policy::{Actor, Network, Policy};

/// A run of an ONNX model costs so much that it should serve this many episodes.
const ONNX_LANES: usize = 64;
/// Ticks between looks at the clock.
const TICKS_PER_LOOK: usize = 32;

/// Each thread keeps its episodes from call to call.
pub struct Stepping {
    source: EnvSource,
    is_onnx: bool,
    workers: Vec<Worker>,
}

impl Stepping {
    /// For this many episodes, of policies like this one.
    pub fn new(source: &EnvSource, policy: &Policy, episodes: usize) -> Self {
        let (is_onnx, threads) =
            (matches!(policy.network(), Network::Onnx(_)), source.cpu.threads());
        let lanes = source.spec.lanes.max(if is_onnx { ONNX_LANES } else { 1 });
        let lanes = lanes.min(episodes.div_ceil(threads));
        let workers = (0..threads.min(episodes)).map(|_| Worker::new(source, lanes)).collect();
        Self { source: source.clone(), is_onnx, workers }
    }
}

impl Job for Stepping {
    fn play(&mut self, _: Option<&mut dyn Evaluator>, queue: &mut Queue) -> Result<Progress> {
        let (Self { source, is_onnx, workers }, setup) = (self, queue.setup);
        let (waiting, deadline) = (Mutex::new(&mut *queue.waiting), Instant::now() + CHUNK_TIME);
        let play = |worker: &mut Worker| {
            let mut play = || worker.play(source, &waiting, setup, deadline);
            if *is_onnx { on_runtime_thread(play) } else { play() }
        };
        let parts: Vec<_> = source.cpu.install(|| workers.par_iter_mut().map(play).collect());
        let mut progress = Progress::default();
        for part in parts {
            progress.merge(part?);
        }
        Ok(progress)
    }

    fn living(&self) -> usize {
        self.workers.iter().map(|worker| worker.episodes.len() - worker.vacant.len()).sum()
    }
}

struct Worker {
    envs: Box<dyn VecEnv>,
    buffers: Buffers,
    actions: Vec<f32>,
    /// The number of the episode in each lane.
    episodes: Vec<usize>,
    vacant: Vec<usize>,
    /// Each policy that is at play, and its lanes.
    players: Vec<(Actor, Vec<usize>)>,
    /// One policy's observations and actions, side by side.
    gathered: [Vec<f32>; 2],
}

impl Worker {
    fn new(source: &EnvSource, lanes: usize) -> Self {
        Self {
            envs: source.open(lanes),
            buffers: Buffers::new(&source.spec, lanes),
            actions: vec![0.0; lanes * source.spec.actions.width()],
            episodes: vec![0; lanes],
            vacant: (0..lanes).rev().collect(),
            players: Vec::new(),
            gathered: Default::default(),
        }
    }

    fn play(
        &mut self,
        source: &EnvSource,
        waiting: &Mutex<&mut VecDeque<usize>>,
        setup: impl Fn(usize) -> (Policy, u64),
        deadline: Instant,
    ) -> Result<Progress> {
        let (mut progress, mut has_more) = (Progress::default(), true);
        for tick in 1.. {
            while has_more && let Some(&lane) = self.vacant.last() {
                let next = waiting.lock().pop_front();
                has_more = next.is_some();
                if let Some(episode) = next {
                    self.episodes[lane] = episode;
                    self.start(source, lane, setup(episode))?;
                    self.vacant.pop();
                }
            }
            if self.players.is_empty() || tick % TICKS_PER_LOOK == 0 && Instant::now() >= deadline {
                break;
            }
            self.act(source)?;
            self.envs.step(&self.actions, self.buffers.step());
            progress.steps += (self.episodes.len() - self.vacant.len()) as u64;
            self.collect(&mut progress)?;
        }
        Ok(progress)
    }

    fn start(
        &mut self,
        source: &EnvSource,
        lane: usize,
        (policy, seed): (Policy, u64),
    ) -> Result<()> {
        // Chance must follow the episode, and not the company that it keeps.
        let can_share = |actor: &Actor| actor.policy().is(&policy) && !policy.is_random();
        match self.players.iter_mut().find(|(actor, _)| can_share(actor)) {
            Some((_, lanes)) => lanes.push(lane),
            None => {
                let mut actor = Actor::with_simd(&policy, &source.spec, source.cpu.level)?;
                actor.reseed(seed);
                self.players.push((actor, vec![lane]));
            }
        }
        let inputs = source.spec.observations.len;
        self.envs.reset(lane, seed, &mut self.buffers.observations[lane * inputs..][..inputs]);
        Ok(())
    }

    fn act(&mut self, source: &EnvSource) -> Result<()> {
        let (inputs, width) = (source.spec.observations.len, source.spec.actions.width());
        let seen = |lane: usize| &self.buffers.observations[lane * inputs..][..inputs];
        let [observations, actions] = &mut self.gathered;
        for (actor, lanes) in &mut self.players {
            if let [lane] = lanes[..] {
                actor.act(seen(lane), &mut self.actions[lane * width..][..width])?;
                continue;
            }
            observations.clear();
            lanes.iter().for_each(|&lane| observations.extend_from_slice(seen(lane)));
            actions.resize(lanes.len() * width, 0.0);
            actor.act(observations, actions)?;
            for (lane, action) in lanes.iter().zip(actions.chunks(width)) {
                self.actions[lane * width..][..width].copy_from_slice(action);
            }
        }
        Ok(())
    }

    /// Frees the lanes whose episodes have ended.
    fn collect(&mut self, progress: &mut Progress) -> Result<()> {
        let before = self.vacant.len();
        for (_, lanes) in &mut self.players {
            if lanes.iter().any(|&lane| self.buffers.is_done(lane)) {
                self.vacant.extend(lanes.extract_if(.., |lane| self.buffers.is_done(*lane)));
            }
        }
        for &lane in &self.vacant[before..] {
            let unexplained =
                || Error::Invalid("the world ended an episode, and gave no outcome".into());
            progress
                .ended
                .push((self.episodes[lane], self.envs.outcome(lane).ok_or_else(unexplained)?));
        }
        if self.vacant.len() > before {
            self.players.retain(|(_, lanes)| !lanes.is_empty());
        }
        Ok(())
    }
}
