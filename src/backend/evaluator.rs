//! How a world plays whole episodes faster than by stepping its environments.

use std::any::Any;
use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::options::BackendKind;
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::Policy;

/// A call that plays lasts about this long: progress keeps moving, a run can stop promptly, and
/// ranks spend little of their time waiting for each other.
pub(super) const CHUNK_TIME: Duration = Duration::from_millis(200);

/// A world's own way to play some policies.
pub trait Evaluator: Any + Send + Sync {
    /// Whether it plays a policy that fits the world. Any other is played by stepping.
    fn accepts(&self, policy: &Policy) -> bool;

    /// Starts on a set of episodes, of which these were under way when it was saved.
    fn start(&self, live: &[SavedEpisode]) -> Result<Box<dyn Job>>;

    /// Where it plays just now, which is never [`BackendKind::Auto`].
    fn kind(&self) -> BackendKind {
        BackendKind::Cpu
    }

    /// The names of the GPUs that it uses.
    fn gpus(&self) -> Vec<String> {
        Vec::new()
    }

    /// Why it chose its hardware, or a warning about that.
    fn note(&self) -> Option<&str> {
        None
    }

    /// Says that it will be used for about this much longer, as one rank of a cluster.
    fn expect(&mut self, _time: Duration, _cluster: Cluster) {}

    /// The most bytes that it takes on the host, to play this many episodes.
    fn footprint(&self, _episodes: usize) -> u64 {
        0
    }
}

/// One set of episodes, while they are played.
pub trait Job: Send + Sync {
    /// Plays for a fraction of a second, and starts more from the queue as it has room. A job that
    /// an evaluator started is given that evaluator.
    fn play(
        &mut self,
        evaluator: Option<&mut dyn Evaluator>,
        queue: &mut Queue,
    ) -> Result<Progress>;

    /// How many have started, and not ended.
    fn living(&self) -> usize;

    /// Those in mid-play. Any that are left out are played again from their start after a resume.
    fn save(&self) -> Result<Vec<SavedEpisode>> {
        Ok(Vec::new())
    }
}

/// The episodes of a job that have yet to start.
pub struct Queue<'a> {
    /// Their numbers.
    pub waiting: &'a mut VecDeque<usize>,
    /// Gives an episode's policy and its seed. It may be costly, so call it in parallel, and late.
    pub setup: &'a (dyn Fn(usize) -> (Policy, u64) + Sync),
}

/// What a job has done in one call.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// The steps taken.
    pub steps: u64,
    /// The number of each episode that ended, and how it went.
    pub ended: Vec<(usize, Outcome)>,
}

impl Progress {
    /// Counts another's too.
    pub fn merge(&mut self, other: Self) {
        self.steps += other.steps;
        self.ended.extend(other.ended);
    }
}

/// An episode in mid-play.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedEpisode {
    /// Its number.
    pub index: usize,
    /// All that its evaluator needs to go on.
    #[serde(with = "serde_bytes")]
    pub state: Vec<u8>,
}
