//! The trait that a world implements.

use std::any::Any;

use egui::{InputState, Pos2, Response, Ui, Vec2};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::view::{Mode, View};
use crate::backend::{BackendOptions, Cpu, Demand, Evaluator, SimdLevel};
use crate::env::{Outcome, Spec, Topology, VecEnv};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::render::Scene;

/// A game under one set of rules. The first four items are enough to train, evaluate and export its
/// policies, and [`Self::episode`] to watch them.
pub trait World: Any + Send + Sync {
    /// Its table in the config.
    type Rules: Default + Serialize + DeserializeOwned
    where
        Self: Sized;

    /// Fails if a rule is out of range.
    fn new(rules: &Self::Rules) -> Result<Self>
    where
        Self: Sized;

    /// Its spaces, and how its episodes end.
    fn spec(&self) -> Spec;

    /// Some environments, for one thread to step. [`EnvList`](crate::env::EnvList) makes them of single ones.
    fn envs(&self, count: usize, simd: SimdLevel) -> Box<dyn VecEnv>;

    /// Fills in any rules whose defaults follow other rules, or the algorithm of this name.
    fn complete(_rules: &mut Self::Rules, _algorithm: &str)
    where
        Self: Sized,
    {
    }

    /// Takes another topology for its networks of bytes. By default, only their hidden layers can differ.
    fn set_topology(&mut self, topology: Topology) -> Result<()> {
        match topology == Topology::of(topology.hidden()) {
            true => Ok(()),
            false => Err(Error::Invalid(
                "this world has no `network.extra_inputs`, and no `network.memory`".into(),
            )),
        }
    }

    /// Its rules in a few words. By default they are those that differ from the defaults.
    fn describe(&self) -> Option<String> {
        None
    }

    /// The name of each of its [opponents](Spec::opponents), if it has any.
    fn opponents(&self) -> Vec<String> {
        Vec::new()
    }

    /// Defaults that suit it better than the learners' own, as TOML: a table for each algorithm, which may also
    /// have a `population` and `steps`.
    fn learner_defaults(&self) -> &'static str {
        ""
    }

    /// An upper estimate of the memory that one environment takes.
    fn bytes_per_env(&self) -> u64 {
        1024
    }

    /// A faster way to play whole episodes than stepping, if it has one.
    fn evaluator(
        &self,
        _cpu: &Cpu,
        _options: &BackendOptions,
        _demand: Demand,
    ) -> Result<Option<Box<dyn Evaluator>>> {
        Ok(None)
    }

    /// Whether that can play networks of bytes on a GPU.
    fn uses_gpus(&self) -> bool {
        false
    }

    /// Whether that can go on from an episode that it saved.
    fn can_resume(&self, _state: &[u8]) -> bool {
        false
    }

    /// Writes a policy's action for each of some observations, if its evaluator would round otherwise than
    /// an [`Actor`](crate::policy::Actor) does, and brings their [memories](Topology::memory) up to date. Returns whether it did.
    fn act(
        &self,
        _policy: &Policy,
        _observations: &[f32],
        _memories: &mut [u8],
        _actions: &mut [f32],
    ) -> bool {
        false
    }

    /// The scene of an environment that has been [saved](VecEnv::save), and how far that reaches.
    fn scene(&self, _state: &[u8]) -> Result<(Vec2, Scene)> {
        Err(cannot_be_drawn())
    }

    /// An episode to look at, which goes as it would in an evaluation.
    fn episode(&self, _policy: &Policy, _seed: u64) -> Result<Box<dyn Episode>> {
        Err(cannot_be_drawn())
    }

    /// What a window shows of it, if not a [`Gallery`](super::Gallery) of its episodes.
    fn view(&self, _mode: Mode) -> Option<Box<dyn View>> {
        None
    }

    /// A program of some name that plays as a policy does, in the game that this world is a copy of.
    fn source_code(&self, _policy: &Policy, _name: &str) -> Result<String> {
        Err(Error::Invalid("this world writes no source code".into()))
    }
}

fn cannot_be_drawn() -> Error {
    Error::Invalid("this world cannot be drawn".into())
}

/// How to draw an episode.
#[derive(Clone, Copy, Default)]
pub struct Look {
    /// Whether to show what the player sees.
    pub vision: bool,
    /// Whether it stands out among others.
    pub is_marked: bool,
    /// Seconds since it ended.
    pub since_end: f32,
}

/// One episode on show.
pub trait Episode: Send {
    /// Plays a tick. It is not called after the end.
    fn step(&mut self) -> Result<()>;

    /// The ticks so far.
    fn ticks(&self) -> u32;

    /// The result so far.
    fn result(&self) -> f64;

    /// How it went, once it has ended.
    fn outcome(&self) -> Option<Outcome>;

    /// Its chief figures by name, such as where its player is, for a trace. The names never change.
    fn state(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// How far its scene reaches from the origin.
    fn size(&self) -> Vec2;

    /// It as shapes.
    fn scene(&mut self, look: Look) -> Scene;

    /// Fills a side panel with its figures and its [network](crate::render::network::diagram).
    fn panel(&mut self, _ui: &mut Ui) {}

    /// Gives a person the controls, or gives them back to the policy.
    fn set_manual(&mut self, _is_manual: bool) {}

    /// Takes a person's keys out of the input.
    fn steer(&mut self, _input: &mut InputState) {}

    /// Says where in its scene the mouse is, in each frame that it is over the `area` of a lone episode.
    fn point(&mut self, _at: Pos2, _area: &Response) {}

    /// Its keys and buttons, and what they do.
    fn controls(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}
