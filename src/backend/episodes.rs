//! Numbered episodes, played to their ends on any backend and any number of ranks.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use serde::{Deserialize, Serialize, Serializer};

use super::evaluator::{CHUNK_TIME, Job, Progress, Queue, SavedEpisode};
use super::open::Backend;
use crate::env::Outcome;
use crate::error::{Error, Result};
use crate::policy::Policy;

/// Numbered episodes, whose policies are all of one kind.
///
/// It can be saved between any two calls, and carried on with any backend and any number of ranks.
/// In a [`Cluster`](super::Cluster), every rank must make the same calls; each plays its share and
/// learns every outcome.
#[derive(Deserialize)]
#[serde(from = "Saved<Vec<Option<Outcome>>>")]
pub struct Episodes {
    outcomes: Vec<Option<Outcome>>,
    finished: usize,
    state: State,
}

enum State {
    /// No backend has them yet. These were in mid-play when they were saved.
    Idle(Vec<SavedEpisode>),
    /// This rank's job, unless it has no share, and the episodes of its share that have not started.
    Playing(Option<Box<dyn Job>>, VecDeque<usize>),
}

#[derive(Serialize, Deserialize)]
struct Saved<O> {
    outcomes: O,
    live: Vec<SavedEpisode>,
}

impl From<Saved<Vec<Option<Outcome>>>> for Episodes {
    fn from(Saved { outcomes, live }: Saved<Vec<Option<Outcome>>>) -> Self {
        Self { finished: outcomes.iter().flatten().count(), outcomes, state: State::Idle(live) }
    }
}

/// Those that are on a GPU are read back for it, so that can fail.
impl Serialize for Episodes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let live = self.live().map_err(serde::ser::Error::custom)?;
        Saved { outcomes: &self.outcomes, live }.serialize(serializer)
    }
}

impl Episodes {
    /// Episodes `0..count`, none of them started.
    pub fn new(count: usize) -> Self {
        Self { outcomes: vec![None; count], finished: 0, state: State::Idle(Vec::new()) }
    }

    /// Plays episodes `0..count` to their ends. `setup` is as for [`Self::advance`].
    pub fn play_all(
        backend: &mut Backend,
        count: usize,
        setup: impl Fn(usize) -> (Policy, u64) + Sync,
    ) -> Result<Vec<Outcome>> {
        let mut episodes = Self::new(count);
        while !episodes.is_done() {
            episodes.advance(backend, &setup)?;
        }
        Ok(episodes.outcomes().collect())
    }

    /// Plays for a fraction of a second, and returns the steps taken, by all ranks.
    ///
    /// `setup` gives an episode's policy and its seed. It is called in parallel, when a slot is free for it.
    pub fn advance(
        &mut self,
        backend: &mut Backend,
        setup: impl Fn(usize) -> (Policy, u64) + Sync,
    ) -> Result<u64> {
        if let State::Idle(live) = &self.state {
            self.state = self.start_share(backend, live, &setup)?;
        }
        let (cluster, began, mut ours) = (backend.cluster(), Instant::now(), Progress::default());
        while let State::Playing(Some(job), waiting) = &mut self.state {
            ours.merge(backend.play(&mut **job, &mut Queue { waiting, setup: &setup })?);
            let is_done = waiting.len() + job.living() == 0;
            if is_done || cluster.ranks() == 1 || began.elapsed() >= CHUNK_TIME {
                break;
            }
        }
        if let Some(fitness) = backend.fitness {
            ours.ended.iter_mut().for_each(|(_, outcome)| outcome.fitness = fitness.of(*outcome));
        }
        let mut steps = 0;
        for progress in cluster.exchange(ours)? {
            steps += progress.steps;
            self.finished += progress.ended.len();
            for (episode, outcome) in progress.ended {
                if !outcome.is_valid() {
                    return Err(Error::Invalid(format!(
                        "the world gave {outcome:?}, which is out of range"
                    )));
                }
                self.outcomes[episode] = Some(outcome);
            }
        }
        Ok(steps)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.outcomes.len()
    }

    /// How many have ended.
    pub fn finished(&self) -> usize {
        self.finished
    }

    /// Whether all have.
    pub fn is_done(&self) -> bool {
        self.finished == self.outcomes.len()
    }

    /// The outcomes of those that have ended, in the order of their numbers.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.outcomes.iter().flatten().copied()
    }

    /// The steps that those took.
    pub fn steps(&self) -> u64 {
        self.outcomes().map(|outcome| u64::from(outcome.ticks)).sum()
    }

    /// Whether any has been played since it was made or loaded.
    pub(crate) fn is_under_way(&self) -> bool {
        matches!(self.state, State::Playing(..))
    }

    /// Whether saved episodes number `count`, and each that is in mid-play `can_resume`.
    pub(crate) fn is_valid(&self, count: usize, can_resume: impl Fn(&[u8]) -> bool) -> bool {
        let mut seen = HashSet::new();
        let is_valid = |SavedEpisode { index, state }: &SavedEpisode| {
            matches!(self.outcomes.get(*index), Some(None))
                && seen.insert(*index)
                && can_resume(state)
        };
        self.outcomes.len() == count
            && self.outcomes().all(|outcome| outcome.is_valid())
            && self.live().is_ok_and(|live| live.iter().all(is_valid))
    }

    fn live(&self) -> Result<Vec<SavedEpisode>> {
        match &self.state {
            State::Idle(live) => Ok(live.clone()),
            State::Playing(job, _) => job.as_ref().map_or(Ok(Vec::new()), |job| job.save()),
        }
    }

    /// Leaves other ranks' episodes to them.
    fn start_share(
        &self,
        backend: &Backend,
        live: &[SavedEpisode],
        setup: impl Fn(usize) -> (Policy, u64),
    ) -> Result<State> {
        let cluster = backend.cluster();
        let is_ours = |episode: &usize| episode % cluster.ranks() == cluster.rank();
        let live: Vec<_> = live.iter().filter(|episode| is_ours(&episode.index)).cloned().collect();
        let started: HashSet<_> = live.iter().map(|episode| episode.index).collect();
        let is_unplayed =
            |episode: &usize| self.outcomes[*episode].is_none() && !started.contains(episode);
        let waiting: VecDeque<_> = (0..self.count()).filter(is_ours).filter(is_unplayed).collect();
        let first = waiting.front().map(|&episode| setup(episode).0);
        let has_share = waiting.len() + live.len() > 0;
        let job = has_share.then(|| backend.start(first.as_ref(), &live, waiting.len()));
        Ok(State::Playing(job.transpose()?, waiting))
    }
}
