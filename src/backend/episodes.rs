//! The upper seam: "play these episodes".
//!
//! An episode's outcome is a pure function of the rules, a genome and a seed. So slots, lanes,
//! threads and ranks are only scheduling, and a slot whose snake has died takes the next episode.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::live::{LiveEpisodes, Supply};
use super::{Backend, Cluster, LiveEpisode};
use crate::agent::Agent;
use crate::arena::{Arena, Brain, Physics};
use crate::error::{Error, Result};
use crate::life::Outcome;

/// Ranks play this long between exchanges, so that little of their time goes on waiting for each other.
const EXCHANGE_INTERVAL: Duration = Duration::from_millis(200);

/// Who plays an episode, and in what arena.
pub struct Entrant {
    /// What steers the snake.
    pub brain: Arc<Brain>,
    /// Decides the birth and every nibble.
    pub seed: u64,
}

/// Numbered episodes, each of one snake alone in a new arena or on a new board.
///
/// It can be saved between any two stints, and carried on with any backend and any number of ranks.
/// In a [`Cluster`], every rank must make the same calls; each plays its share and learns every outcome.
#[derive(Serialize, Deserialize)]
#[serde(from = "Saved<T>")]
pub struct Episodes<T = Outcome> {
    outcomes: Vec<Option<T>>,
    #[serde(skip)]
    finished: usize,
    live: LiveEpisodes,
    /// This rank's episodes that have not started. It is worked out at the first stint.
    #[serde(skip)]
    waiting: Option<VecDeque<usize>>,
}

#[derive(Deserialize)]
struct Saved<T> {
    outcomes: Vec<Option<T>>,
    live: LiveEpisodes,
}

impl<T> From<Saved<T>> for Episodes<T> {
    fn from(Saved { outcomes, live }: Saved<T>) -> Self {
        Self { finished: outcomes.iter().flatten().count(), outcomes, live, waiting: None }
    }
}

impl Episodes {
    /// Plays episodes `0..count` in the arena, to their ends.
    pub fn play_all(
        backend: &mut Backend,
        count: usize,
        entrant: impl Fn(usize) -> Entrant + Sync,
    ) -> Result<Vec<Outcome>> {
        let mut episodes = Self::new(count);
        while !episodes.is_done() {
            episodes.play_stint(backend, &entrant)?;
        }
        Ok(episodes.outcomes().collect())
    }

    /// The steps that those which have ended took.
    pub fn steps(&self) -> u64 {
        self.outcomes().map(|outcome| u64::from(outcome.ticks)).sum()
    }

    /// Plays in the arena for a fraction of a second, and returns the steps taken, by all ranks.
    ///
    /// `entrant` is called for each episode, in parallel, when a slot is free for it.
    pub fn play_stint(
        &mut self,
        backend: &mut Backend,
        entrant: impl Fn(usize) -> Entrant + Sync,
    ) -> Result<u64> {
        let cluster = backend.cluster;
        let waiting = self.waiting.take().map_or_else(|| self.take_share(cluster), Ok)?;
        let mut unplayed = Unplayed { waiting, entrant };
        let (began, mut steps, mut ended) = (Instant::now(), 0, Vec::new());
        loop {
            let progress = self.live.play(backend, &mut unplayed)?;
            steps += progress.steps;
            ended.extend(progress.ended);
            let is_done = unplayed.waiting.len() + self.live.living() == 0;
            if is_done || cluster.ranks() == 1 || began.elapsed() >= EXCHANGE_INTERVAL {
                break;
            }
        }
        self.waiting = Some(unplayed.waiting);
        self.exchange(cluster, steps, ended)
    }

    /// The same in either world, for a few agents. `pick` gives an episode's agent and its seed.
    pub fn play_agents(
        &mut self,
        backend: &mut Backend,
        agents: &[Agent],
        pick: impl Fn(usize) -> (usize, u64) + Sync,
    ) -> Result<u64> {
        let misplaced = || {
            Error::Invalid("expected models of the backend's world, found one of the other".into())
        };
        let (Some(board), simd) = (backend.board, backend.level()) else {
            let brains: Vec<_> =
                agents.iter().map(Agent::brain).collect::<Option<_>>().ok_or_else(misplaced)?;
            return self.play_stint(backend, |index| {
                let (agent, seed) = pick(index);
                Entrant { brain: Arc::clone(brains[agent]), seed }
            });
        };
        let pilots: Vec<_> =
            agents.iter().map(Agent::pilot).collect::<Option<_>>().ok_or_else(misplaced)?;
        self.play_whole(backend, |index| {
            let (agent, seed) = pick(index);
            let outcome = pilots[agent].play(simd, board, seed, |_| ());
            (outcome, outcome.ticks)
        })
    }
}

impl<T: Copy + Send + Serialize + DeserializeOwned> Episodes<T> {
    /// Episodes `0..count`, none of them started.
    pub fn new(count: usize) -> Self {
        Self {
            outcomes: vec![None; count],
            finished: 0,
            live: LiveEpisodes::default(),
            waiting: None,
        }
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

    /// Whether any stint has been played since it was made or loaded.
    pub(crate) fn is_under_way(&self) -> bool {
        self.waiting.is_some()
    }

    /// The outcomes of those that have ended, in the order of their numbers.
    pub fn outcomes(&self) -> impl Iterator<Item = T> {
        self.outcomes.iter().flatten().copied()
    }

    /// Whether saved episodes number `count`, and can be played on: by `physics`, or else on the grid.
    pub(crate) fn is_sound(&self, count: usize, physics: Option<&Physics>) -> bool {
        let mut seen = HashSet::new();
        let is_sound = |LiveEpisode { index, arena, .. }: &LiveEpisode| {
            matches!(self.outcomes.get(*index), Some(None))
                && seen.insert(*index)
                && physics.is_some_and(|physics| arena.is_sound(physics, 1))
        };
        self.outcomes.len() == count
            && self.live.to_vec().is_ok_and(|live| live.iter().all(is_sound))
    }

    /// Plays for a fraction of a second, each episode at one go, and returns the steps taken by all ranks.
    ///
    /// `play` is called in parallel, and gives an episode's outcome and its steps.
    pub(crate) fn play_whole(
        &mut self,
        backend: &Backend,
        play: impl Fn(usize) -> (T, u32) + Sync,
    ) -> Result<u64> {
        let mut waiting =
            self.waiting.take().map_or_else(|| self.take_share(backend.cluster), Ok)?;
        let began = Instant::now();
        let in_time =
            std::iter::from_fn(|| waiting.pop_front_if(|_| began.elapsed() < EXCHANGE_INTERVAL));
        let played: Vec<_> = backend
            .install(|| in_time.par_bridge().map(|episode| (episode, play(episode))).collect());
        self.waiting = Some(waiting);
        let steps = played.iter().map(|(_, (_, steps))| u64::from(*steps)).sum();
        self.exchange(
            backend.cluster,
            steps,
            played.into_iter().map(|(episode, (outcome, _))| (episode, outcome)).collect(),
        )
    }

    /// Tells every rank what has ended here, and learns the same of them. Returns the steps of all.
    fn exchange(&mut self, cluster: Cluster, steps: u64, ended: Vec<(usize, T)>) -> Result<u64> {
        let mut all_steps = 0;
        for (steps, ended) in cluster.exchange((steps, ended))? {
            all_steps += steps;
            self.finished += ended.len();
            ended.into_iter().for_each(|(episode, outcome)| self.outcomes[episode] = Some(outcome));
        }
        Ok(all_steps)
    }

    /// Gives up other ranks' live episodes, and returns this rank's episodes that have not started.
    fn take_share(&mut self, cluster: Cluster) -> Result<VecDeque<usize>> {
        let is_ours = |episode: &usize| episode % cluster.ranks() == cluster.rank();
        let mut live = self.live.to_vec()?;
        live.retain(|episode| is_ours(&episode.index));
        let started: HashSet<_> = live.iter().map(|episode| episode.index).collect();
        self.live = LiveEpisodes::Listed(live);
        let unplayed =
            |episode: &usize| self.outcomes[*episode].is_none() && !started.contains(episode);
        Ok((0..self.outcomes.len()).filter(is_ours).filter(unplayed).collect())
    }
}

/// The numbers of the episodes that have not started, and the function that says who plays each.
struct Unplayed<F> {
    waiting: VecDeque<usize>,
    entrant: F,
}

impl<F: Fn(usize) -> Entrant + Sync> Supply for Unplayed<F> {
    fn waiting(&self, _living: usize) -> usize {
        self.waiting.len()
    }

    fn start(&mut self, backend: &Backend, count: usize) -> Vec<LiveEpisode> {
        let (physics, entrant) = (backend.physics(), &self.entrant);
        let start = |index| {
            let Entrant { brain, seed } = entrant(index);
            LiveEpisode::new(index, Arena::new(physics, seed, [brain]))
        };
        let indices: Vec<_> = self.waiting.drain(..count).collect();
        backend.install(|| indices.into_par_iter().map(start).collect())
    }
}
