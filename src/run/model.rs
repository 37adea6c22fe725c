//! A trained snake, from a file, a run or the binary itself.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::read_agent;
use super::saved::SavedRun;
use crate::agent::{Agent, Format, Pilot};
use crate::arena::{Brain, Rules};
use crate::error::{Error, Result};
use crate::grid::Board;
use crate::world::World;

/// The best that snakepit has bred. The config of each name in `examples/configs` makes it again.
const BUILT_IN: [(&str, Format, &[u8]); 3] = [
    ("champion", Format::Dna, include_bytes!("../../genomes/champion.dna")),
    ("champion-neat", Format::Genome, include_bytes!("../../genomes/champion-neat.genome")),
    ("champion-dqn", Format::Onnx, include_bytes!("../../genomes/champion-dqn.onnx")),
];

/// A network, and the rules that it is meant for: its run's, or else the defaults.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// From a `.dna` file.
    Arena(Arc<Brain>, Rules),
    /// From a `.genome` or an `.onnx` file.
    Grid(Pilot, Board),
}

impl Model {
    /// Loads a model file, or the champion of a run folder. A model that was bred in a run, and is
    /// still in its folder, has that run's rules.
    ///
    /// The names of the [built-in](Self::built_in) models stand for those, unless there is a file or
    /// a folder of that name.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_with_source(path).map(|(model, _)| model)
    }

    /// The same, with the file that its rules came from, unless they are the defaults for want of one.
    pub fn load_with_source(path: &Path) -> Result<(Self, Option<PathBuf>)> {
        if !path.exists()
            && let Some(model) = path.to_str().and_then(Self::built_in)
        {
            return Ok((model, None));
        }
        let none_yet = || {
            Error::content(
                path,
                "this run has no champion, since its first generation has not ended",
            )
        };
        let (agent, run) = match SavedRun::named_by(path)? {
            Some(run) => (run.champion()?.ok_or_else(none_yet)?, Some(run)),
            None => (read_agent(path)?, SavedRun::home_of(path)?),
        };
        Ok(match run {
            Some(run) => {
                (Self::from(agent).in_world(run.config().world()?), Some(run.source().into()))
            }
            None => (agent.into(), None),
        })
    }

    /// `champion`, `champion-neat` or `champion-dqn`.
    pub fn built_in(name: &str) -> Option<Self> {
        let (_, format, bytes) = BUILT_IN.into_iter().find(|(known, ..)| *known == name)?;
        Some(Agent::from_bytes(format, bytes).expect("the tests play each built-in model").into())
    }

    /// Its network.
    pub fn agent(&self) -> Agent {
        match self {
            Self::Arena(brain, _) => Agent::Arena(Arc::clone(brain)),
            Self::Grid(pilot, _) => Agent::Grid(pilot.clone()),
        }
    }

    /// Its rules.
    pub fn world(&self) -> World {
        match self {
            Self::Arena(_, rules) => World::Arena(rules.clone()),
            Self::Grid(_, board) => World::Grid(*board),
        }
    }

    /// Whether its rules are the defaults for its kind of network.
    pub fn has_default_rules(&self) -> bool {
        Self::from(self.agent()).world() == self.world()
    }

    /// The same network under other rules. Those of another world change nothing.
    pub fn in_world(self, world: World) -> Self {
        match (self, world) {
            (Self::Arena(brain, _), World::Arena(rules)) => Self::Arena(brain, rules),
            (Self::Grid(pilot, _), World::Grid(board)) => Self::Grid(pilot, board),
            (model, _) => model,
        }
    }

    /// What a config file means by a model's name: a path from its own folder, or a built-in model.
    pub(super) fn locate(name: &Path, config: &Path) -> PathBuf {
        let beside = config.with_file_name("").join(name);
        if BUILT_IN.iter().any(|(known, ..)| name == *known) && !beside.exists() {
            name.into()
        } else {
            beside
        }
    }
}

/// Under the default rules.
impl From<Agent> for Model {
    fn from(agent: Agent) -> Self {
        match agent {
            Agent::Arena(brain) => Self::Arena(brain, Rules::default()),
            Agent::Grid(pilot) => {
                let board = pilot.variant().board();
                Self::Grid(pilot, board)
            }
        }
    }
}
