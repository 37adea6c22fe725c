//! The episodes that are played in the host's own memory, by the `cpu` or the `gpu` backend.

use std::time::Duration;

use super::jobs::{JobId, Jobs, LiveEpisode};
use crate::arena::{Arena, Handler};
use crate::error::Result;

/// What a scheduler needs of its caller: a clock, new episodes, and the CPU.
pub trait Host {
    /// The time since any fixed moment.
    fn now(&self) -> Duration;

    /// How many more of the job's episodes may start, if this many are alive.
    fn waiting(&self, living: usize) -> usize;

    /// Starts some of those.
    fn start(&mut self, count: usize) -> Vec<LiveEpisode>;

    /// How many episodes it is best to play at once.
    fn capacity(&self) -> usize;

    /// Plays a tick or more, in about this time or less, in slots of which `living` are alive.
    fn advance(&mut self, slots: &mut [HostSlot], living: usize, time: Duration) -> Result<()>;
}

pub struct HostSlot {
    pub episode: LiveEpisode,
    /// Its arena's tick when its job was last told, or `None` once that has been told of its end.
    counted: Option<u64>,
}

impl Handler for HostSlot {
    fn arena(&self) -> &Arena {
        &self.episode.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.episode.arena
    }
}

/// The dead keep their slots until newcomers take them, so that the living seldom move: the `gpu`
/// backend would send their weights again.
#[derive(Default)]
pub struct HostPool {
    slots: Vec<HostSlot>,
    living: usize,
}

impl HostPool {
    pub fn living(&self) -> usize {
        self.living
    }

    pub fn admit(&mut self, episodes: Vec<LiveEpisode>) {
        self.living += episodes.len();
        let mut newcomers = episodes
            .into_iter()
            .map(|episode| HostSlot { counted: Some(episode.arena.tick), episode });
        let vacant = self.slots.iter_mut().filter(|slot| slot.counted.is_none());
        vacant.zip(&mut newcomers).for_each(|(slot, newcomer)| *slot = newcomer);
        self.slots.extend(newcomers);
    }

    /// Gives up this many of the living.
    pub fn evict(&mut self, count: usize) -> Vec<LiveEpisode> {
        self.compact();
        self.living -= count;
        self.slots.drain(self.living..).map(|slot| slot.episode).collect()
    }

    pub fn play(&mut self, host: &mut impl Host, jobs: &mut Jobs, time: Duration) -> Result<()> {
        if self.living < self.slots.len() / 2 {
            self.compact();
        }
        host.advance(&mut self.slots, self.living, time)?;
        for HostSlot { episode, counted } in &mut self.slots {
            let Some(before) = *counted else { continue };
            jobs.count_steps(episode.job, episode.arena.tick - before);
            *counted = Some(episode.arena.tick);
            if let Some(outcome) = episode.arena.snakes[0].outcome() {
                jobs.end(episode, outcome);
                (*counted, self.living) = (None, self.living - 1);
            }
        }
        Ok(())
    }

    pub fn episodes(&self) -> impl Iterator<Item = &LiveEpisode> {
        self.slots.iter().filter(|slot| slot.counted.is_some()).map(|slot| &slot.episode)
    }

    pub fn cancel(&mut self, job: JobId) {
        self.slots.retain(|slot| slot.counted.is_some() && slot.episode.job != job);
        self.living = self.slots.len();
    }

    fn compact(&mut self) {
        self.slots.retain(|slot| slot.counted.is_some());
    }
}
