//! The episodes that live on one device from dispatch to dispatch.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;

use super::slots::{Launch, Status};
use super::{Resident, Slots};
use crate::arena::engine::scheduler::{Device, JobId, Jobs, LiveEpisode};
use crate::arena::spec;
use crate::error::Result;
use crate::worlds::snake::Death;

/// A living snake, as of its last dispatch.
#[derive(Clone, Copy)]
struct Occupant {
    slot: u32,
    job: JobId,
    length: u32,
    age: u32,
}

pub struct Pool {
    slots: Slots,
    /// By slot: each episode as it was admitted.
    admitted: Vec<Option<LiveEpisode>>,
    vacant: Vec<u32>,
    /// Those that are in no dispatch. The first has waited longest.
    idle: Vec<Occupant>,
    in_flight: VecDeque<(Launch, Vec<Occupant>)>,
}

impl Pool {
    pub fn new(resident: &Arc<Resident>) -> Self {
        let (admitted, vacant, idle, in_flight) = Default::default();
        Self { slots: Slots::new(resident, 1), admitted, vacant, idle, in_flight }
    }

    pub fn resident(&self) -> &Arc<Resident> {
        &self.slots.resident
    }

    /// Reads back a copy of each of these.
    fn read(&self, occupants: &[Occupant]) -> Result<Vec<LiveEpisode>> {
        let slots: Vec<_> = occupants.iter().map(|occupant| occupant.slot).collect();
        let longest = occupants.iter().map(|occupant| occupant.length).fold(0, u32::max);
        let copies = slots.par_iter().filter_map(|&slot| self.admitted[slot as usize].clone());
        let mut episodes: Vec<_> = self.resident().threads.install(|| copies.collect());
        let mut arenas: Vec<_> = episodes.iter_mut().map(|episode| &mut episode.arena).collect();
        self.slots.read(&slots, longest as usize, &mut arenas)?;
        Ok(episodes)
    }

    fn vacate(&mut self, slots: impl Iterator<Item = u32>) {
        let mut gone = Vec::new();
        for slot in slots {
            gone.push(self.admitted[slot as usize].take());
            self.vacant.push(slot);
        }
        // They were bred on every thread, so freeing them on one would be the serial part.
        let gone = gone.into_par_iter().with_min_len(512);
        self.resident().threads.install(|| gone.for_each(drop));
    }
}

impl Device for Pool {
    fn capacity(&self) -> usize {
        self.resident().tuning.slots
    }

    fn most_ticks(&self, is_backlog: bool) -> u32 {
        self.resident().most_ticks(is_backlog)
    }

    fn living(&self) -> usize {
        self.admitted.len() - self.vacant.len()
    }

    fn idle(&self) -> usize {
        self.idle.len()
    }

    fn admit(&mut self, episodes: Vec<LiveEpisode>) -> Result<()> {
        if episodes.is_empty() {
            return Ok(());
        }
        let count = self.admitted.len().max(self.living() + episodes.len());
        self.slots.reserve(count)?;
        self.vacant.extend(self.admitted.len() as u32..count as u32);
        self.admitted.resize_with(count, || None);
        let slots = self.vacant.split_off(self.vacant.len() - episodes.len());
        self.slots.write(&slots, &episodes.iter().map(|live| &live.arena).collect::<Vec<_>>());
        let occupants = slots.par_iter().zip(&episodes).with_min_len(512).map(|(&slot, live)| {
            let snake = &live.arena.snakes[0];
            Occupant { slot, job: live.job, length: snake.segments.len() as u32, age: snake.age }
        });
        self.slots.resident.threads.install(|| self.idle.par_extend(occupants));
        for (slot, episode) in slots.into_iter().zip(episodes) {
            self.admitted[slot as usize] = Some(episode);
        }
        Ok(())
    }

    fn evict(&mut self, count: usize) -> Result<Vec<LiveEpisode>> {
        let episodes = self.read(&self.idle[..count])?;
        let evicted: Vec<_> = self.idle.drain(..count).collect();
        self.vacate(evicted.iter().map(|occupant| occupant.slot));
        Ok(episodes)
    }

    fn launch(&mut self, snakes: usize, ticks: u32) {
        let mut occupants: Vec<_> = self.idle.drain(..snakes).collect();
        occupants.sort_unstable_by_key(|occupant| Reverse(occupant.length));
        let order: Vec<_> = occupants.iter().map(|occupant| occupant.slot).collect();
        self.in_flight.push_back((self.slots.launch(&order, ticks), occupants));
    }

    fn is_ready(&self) -> bool {
        self.in_flight.front().is_some_and(|(launch, _)| self.slots.is_done(launch))
    }

    fn collect(&mut self, jobs: &mut Jobs) -> Result<u64> {
        let Some((launch, occupants)) = self.in_flight.pop_front() else { return Ok(0) };
        let (mut all_steps, mut dead) = (0, Vec::new());
        self.slots.finish(launch, |statuses| {
            for (occupant, &Status { eaten, age, turned, length, death, .. }) in
                occupants.into_iter().zip(statuses)
            {
                let steps = u64::from(age - occupant.age);
                all_steps += steps;
                jobs.count_steps(occupant.job, steps);
                match (Death::of_code(death), &self.admitted[occupant.slot as usize]) {
                    (Some(death), Some(episode)) => {
                        jobs.end(episode, spec::outcome(eaten, age, turned, death));
                        dead.push(occupant.slot);
                    }
                    _ => self.idle.push(Occupant { length, age, ..occupant }),
                }
            }
        })?;
        self.vacate(dead.into_iter());
        Ok(all_steps)
    }

    fn copy_of(&self, job: JobId) -> Result<Vec<LiveEpisode>> {
        self.read(&self.idle.iter().copied().filter(|idle| idle.job == job).collect::<Vec<_>>())
    }

    fn cancel(&mut self, job: JobId) {
        let cancelled: Vec<_> = self.idle.extract_if(.., |idle| idle.job == job).collect();
        self.vacate(cancelled.iter().map(|occupant| occupant.slot));
    }
}
