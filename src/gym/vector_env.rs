//! Environments that play one episode after another.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::options::{Autoreset, Options};
use crate::backend::{Backend, BackendKind, BackendOptions, Envs, check_repeat};
use crate::env::{Actions, Outcome, Step, state};
use crate::error::{Error, Result, check_range};
use crate::export::OffscreenRenderer;
use crate::render::Picture;
use crate::run::episode_seed;
use crate::world::{AnyWorld, random_seed};
use crate::worlds;

/// The longer side of a picture, in pixels.
const PICTURE_SIDE: u32 = 640;
/// Of what [`VectorEnv::to_bytes`] writes, in its first byte.
const VERSION: u8 = 1;

/// A batch with the behaviour of Gymnasium's `VectorEnv`.
///
/// Each environment has a seed, and plays in turn the episodes that [`evaluate`](crate::run::evaluate)
/// plays with that seed. Every call writes every observation, so the caller may bring a new buffer each time.
pub struct VectorEnv {
    world: AnyWorld,
    options: Options,
    actions: Actions,
    envs: Envs,
    streams: Vec<Stream>,
    /// Those that wait for a reset, in order. It is `None` before the first.
    waiting: Option<Vec<usize>>,
    last: Transition,
    /// Room for the world's own actions, and for a reset's seeds and mask. The mask is clear between calls.
    own_actions: Vec<f32>,
    seeds: Vec<u64>,
    mask: Vec<bool>,
    renderer: Option<OffscreenRenderer>,
}

/// One environment's episodes.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stream {
    seed: u64,
    started: usize,
}

/// What came of a step, but for the observations.
#[derive(Default)]
pub struct Transition {
    /// What the step added to each result.
    pub rewards: Vec<f32>,
    /// Whether each has just ended by its rules.
    pub terminated: Vec<bool>,
    /// Whether each has just ended at a time limit.
    pub truncated: Vec<bool>,
    /// The index of each that has just ended, in order, and how its episode went.
    pub ended: Vec<(usize, Outcome)>,
    /// The last observation of each of those.
    pub final_observations: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    world: String,
    rules: toml::Table,
    options: Options,
    streams: Vec<Stream>,
    waiting: Option<Vec<usize>>,
    final_observations: Vec<f32>,
    /// Those of the environments that are in mid-episode.
    states: Vec<ByteBuf>,
}

impl VectorEnv {
    /// Their seeds are random until a reset gives others.
    pub fn new(world: &AnyWorld, count: usize, options: Options) -> Result<Self> {
        check_repeat(options.action_repeat)?;
        let hardware =
            BackendOptions { threads: options.threads, ..BackendOptions::of(BackendKind::Cpu) };
        let envs = Backend::for_world(world, &hardware, Default::default())?.envs(count)?;
        Ok(Self {
            world: world.clone(),
            options,
            actions: options.actions(envs.spec())?,
            envs,
            streams: (0..count).map(|_| Stream { seed: random_seed(), started: 0 }).collect(),
            waiting: None,
            last: Transition {
                rewards: vec![0.0; count],
                terminated: vec![false; count],
                truncated: vec![false; count],
                ..Transition::default()
            },
            own_actions: Vec::new(),
            seeds: vec![0; count],
            mask: vec![false; count],
            renderer: None,
        })
    }

    /// Their world.
    pub fn world(&self) -> &AnyWorld {
        &self.world
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.envs.count()
    }

    /// The floats in an observation.
    pub fn inputs(&self) -> usize {
        self.envs.spec().observations.len
    }

    /// What each can do.
    pub fn actions(&self) -> Actions {
        self.actions
    }

    /// Starts an episode in each that the mask picks, and in all if there is no mask or it is the first reset.
    /// One that is given a seed starts on that seed's episodes, and any other on its next.
    pub fn reset(
        &mut self,
        seeds: &[Option<u64>],
        mask: Option<&[bool]>,
        observations: &mut [f32],
    ) -> Result<()> {
        self.envs.check_len("seeds", seeds.len(), 1)?;
        self.envs.check_len("mask entries", mask.map_or(self.count(), <[_]>::len), 1)?;
        self.envs.check_len("observation values", observations.len(), self.inputs())?;
        let (inputs, mask) = (self.inputs(), mask.filter(|_| self.waiting.is_some()));
        let is_picked = |index: usize| mask.is_none_or(|mask| mask[index]);
        let picked = Vec::from_iter((0..self.count()).filter(|&index| is_picked(index)));
        if picked.len() < self.count() {
            self.envs.observe(observations)?;
        }
        let (mut waiting, mut finals) = (Vec::new(), Vec::new());
        let ended = self.waiting.iter().flatten().zip(self.last.final_observations.chunks(inputs));
        for (&index, observation) in ended.filter(|&(&index, _)| !is_picked(index)) {
            observations[index * inputs..][..inputs].copy_from_slice(observation);
            waiting.push(index);
            finals.extend(observation);
        }
        (self.waiting, self.last.final_observations) = (Some(waiting), finals);
        for &index in &picked {
            if let Some(seed) = seeds[index] {
                self.streams[index] = Stream { seed, started: 0 };
            }
        }
        self.start(&picked, observations)
    }

    /// Starts the next episode in some.
    fn start(&mut self, indices: &[usize], observations: &mut [f32]) -> Result<()> {
        if indices.is_empty() {
            return Ok(());
        }
        for &index in indices {
            let Stream { seed, started } = &mut self.streams[index];
            (self.seeds[index], self.mask[index]) =
                (episode_seed(self.envs.spec(), *seed, *started), true);
            *started += 1;
        }
        let result = self.envs.reset(&self.seeds, Some(&self.mask), observations);
        indices.iter().for_each(|&index| self.mask[index] = false);
        result
    }

    /// Plays a step in each. A discrete action is one float: its index. If it fails, none has moved.
    pub fn step(&mut self, actions: &[f32], observations: &mut [f32]) -> Result<&Transition> {
        match (self.waiting.as_deref(), self.options.autoreset) {
            (None, _) => {
                return Err(Error::Invalid("expected a reset before the first step".into()));
            }
            (Some([index, ..]), Autoreset::Disabled) => {
                return Err(Error::Invalid(format!(
                    "environment {index} has ended, and needs a reset before a step"
                )));
            }
            _ => {}
        }
        let mut actions = actions;
        if self.options.continuous.is_some() && self.actions != self.envs.spec().actions {
            self.actions.check(actions)?;
            self.own_actions.clear();
            self.own_actions.extend(actions.iter().map(|choice| choice - 1.0));
            actions = &self.own_actions;
        }
        let Transition { rewards, terminated, truncated, .. } = &mut self.last;
        let out = Step { observations, rewards, terminated, truncated };
        self.envs.repeat(actions, self.options.action_repeat, out)?;

        let mut waiting = self.waiting.take().unwrap_or_default();
        self.start(&waiting, observations)?;
        for index in waiting.drain(..) {
            (self.last.terminated[index], self.last.truncated[index]) = (false, false);
        }
        self.note_endings(observations);
        waiting.extend(self.last.ended.iter().map(|&(index, _)| index));
        if self.options.autoreset == Autoreset::SameStep {
            self.start(&waiting, observations)?;
            waiting.clear();
        }
        self.waiting = Some(waiting);
        Ok(&self.last)
    }

    fn note_endings(&mut self, observations: &[f32]) {
        /// Endings are rare, so this many are ruled out at a time.
        const RUN: usize = 64;
        let inputs = self.inputs();
        let Transition { terminated, truncated, ended, final_observations, .. } = &mut self.last;
        ended.clear();
        final_observations.clear();
        for (run, (terminated, truncated)) in
            terminated.chunks(RUN).zip(truncated.chunks(RUN)).enumerate()
        {
            let are_done = terminated.iter().zip(truncated).map(|(a, b)| a | b);
            if are_done.clone().fold(false, |any, is_done| any | is_done) {
                for (index, _) in (run * RUN..).zip(are_done).filter(|&(_, is_done)| is_done) {
                    ended.extend(self.envs.outcome(index).map(|outcome| (index, outcome)));
                    final_observations.extend(&observations[index * inputs..][..inputs]);
                }
            }
        }
    }

    /// A picture of one. It needs a GPU adapter, which may be a software one, and no display.
    pub fn render(&mut self, index: usize) -> Result<Picture> {
        check_range("index", index, 0..=self.count() - 1)?;
        let scene = self.waiting.as_ref().map(|_| self.world.scene(&self.envs.save(index)?));
        let (reach, scene) = scene
            .unwrap_or_else(|| Err(Error::Invalid("expected a reset before a picture".into())))?;
        let renderer = self
            .renderer
            .take()
            .map_or_else(|| OffscreenRenderer::new(reach, PICTURE_SIDE, false, false), Ok)?;
        self.renderer.insert(renderer).render_scene(reach, scene, |_| ())
    }

    /// The environments that are in mid-episode.
    fn playing(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|index| {
            self.waiting.as_ref().is_some_and(|waiting| waiting.binary_search(index).is_err())
        })
    }

    /// All that a copy needs to go on as it does.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let saved = Saved {
            world: self.world.kind().name.into(),
            rules: self.world.settings(),
            options: self.options,
            streams: self.streams.clone(),
            waiting: self.waiting.clone(),
            final_observations: self.last.final_observations.clone(),
            states: self
                .playing()
                .map(|index| self.envs.save(index).map(ByteBuf::from))
                .collect::<Result<_>>()?,
        };
        Ok([vec![VERSION], state::to_bytes(&saved)?].concat())
    }

    /// That copy.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let foreign =
            || Error::Invalid(format!("expected saved environments of version {VERSION}"));
        let saved = bytes.strip_prefix(&[VERSION]).ok_or_else(foreign)?;
        let saved: Saved = state::from_bytes(saved, Some).map_err(|_| foreign())?;
        let world = worlds::named(&saved.world)?.world(saved.rules, "")?;
        let mut copy = Self::new(&world, saved.streams.len(), saved.options)?;
        (copy.streams, copy.waiting) = (saved.streams, saved.waiting);
        copy.last.final_observations = saved.final_observations;
        let (playing, waiting) =
            (Vec::from_iter(copy.playing()), copy.waiting.as_deref().unwrap_or_default());
        let is_valid = playing.len() == saved.states.len()
            && waiting.iter().chain([&copy.count()]).is_sorted_by(|a, b| a < b)
            && copy.last.final_observations.len() >= waiting.len() * copy.inputs();
        if !is_valid {
            return Err(foreign());
        }
        let observation = &mut vec![0.0; copy.inputs()];
        for (index, state) in playing.into_iter().zip(saved.states) {
            copy.envs.restore(index, &state, observation)?;
        }
        Ok(copy)
    }
}
