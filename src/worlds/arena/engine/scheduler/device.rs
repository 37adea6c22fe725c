//! Keeping one GPU busy, with dispatches that are neither wasteful nor long.

use std::collections::VecDeque;
use std::time::Duration;

use super::jobs::{JobId, Jobs, LiveEpisode};
use super::shares::Speed;
use crate::error::Result;

/// Dispatches this short are far from any watchdog's limit.
pub const DISPATCH_TIME: Duration = Duration::from_millis(20);
/// A dispatch has at most this many times the ticks of the last, whose time may have been misread.
const MAX_GROWTH: u32 = 4;

/// Something that holds episodes, and plays them while the host does other work.
///
/// A living episode is either idle, or in a dispatch. Dispatches run one at a time, in order.
pub trait Device {
    /// The most episodes that it holds. A dispatch may have half as many, rounded up.
    fn capacity(&self) -> usize;

    /// The most ticks in a dispatch, by whether episodes are waiting for its slots.
    fn most_ticks(&self, is_backlog: bool) -> u32;

    fn living(&self) -> usize;

    fn idle(&self) -> usize;

    /// Takes in living episodes, for which it must have room.
    fn admit(&mut self, episodes: Vec<LiveEpisode>) -> Result<()>;

    /// Gives up this many idle episodes.
    fn evict(&mut self, count: usize) -> Result<Vec<LiveEpisode>>;

    /// Starts a dispatch of the episodes that have been idle longest.
    fn launch(&mut self, snakes: usize, ticks: u32);

    /// Whether the oldest dispatch has ended.
    fn is_ready(&self) -> bool;

    /// Waits for the oldest dispatch, tells the jobs what it did, and returns its steps.
    fn collect(&mut self, jobs: &mut Jobs) -> Result<u64>;

    /// A copy of a job's idle episodes.
    fn copy_of(&self, job: JobId) -> Result<Vec<LiveEpisode>>;

    /// Drops a job's idle episodes.
    fn cancel(&mut self, job: JobId);
}

#[derive(Clone, Copy)]
struct Dispatch {
    snakes: usize,
    ticks: u32,
    launched: Duration,
}

/// A device, and the dispatches that it has been given.
pub struct Dispatcher<D> {
    pub device: D,
    pub speed: Speed,
    in_flight: VecDeque<Dispatch>,
    /// The last dispatch that ended, when it did, and the seconds that each tick of it took.
    last: Dispatch,
    last_ended: Duration,
    tick_seconds: f64,
}

impl<D: Device> Dispatcher<D> {
    pub fn new(device: D) -> Self {
        // Slow enough for any adapter.
        let (last, tick_seconds) =
            (Dispatch { snakes: 1, ticks: 2, launched: Duration::ZERO }, 1e-5);
        let (speed, in_flight) = (Speed::ALONE, VecDeque::new());
        Self { device, speed, in_flight, last, last_ended: Duration::ZERO, tick_seconds }
    }

    /// When its oldest dispatch was launched, if it has any.
    pub fn busy_since(&self) -> Option<Duration> {
        self.in_flight.front().map(|dispatch| dispatch.launched)
    }

    /// How many episodes to admit before the next launch, if it is to have `share`.
    pub fn room(&self, share: usize) -> usize {
        share.min(self.device.capacity()).saturating_sub(self.device.living()).min(self.half())
    }

    /// Launches a dispatch if one is due, and says whether it did.
    ///
    /// Episodes that fit one dispatch all go in one, since a second would add its own latency to every
    /// tick. More are split evenly into two, and the host deals with one while the other runs.
    pub fn launch(&mut self, now: Duration, is_backlog: bool) -> bool {
        let living = self.device.living();
        let dispatches = if living > self.half() { 2 } else { 1 };
        let snakes = self.device.idle().min(living.div_ceil(dispatches));
        if snakes == 0 || self.in_flight.len() >= dispatches {
            return false;
        }
        // Fewer snakes may be no faster, and more are at worst slower in proportion.
        let tick = self.tick_seconds * (snakes as f64 / self.last.snakes as f64).max(1.0);
        let most = self.device.most_ticks(is_backlog).min(MAX_GROWTH * self.last.ticks);
        let ticks = ((DISPATCH_TIME.as_secs_f64() / tick) as u32).clamp(1, most);
        self.device.launch(snakes, ticks);
        self.in_flight.push_back(Dispatch { snakes, ticks, launched: now });
        true
    }

    /// Waits for the oldest dispatch, and learns from its time.
    pub fn collect(&mut self, jobs: &mut Jobs, now: impl Fn() -> Duration) -> Result<()> {
        let Some(dispatch) = self.in_flight.pop_front() else { return Ok(()) };
        let steps = self.device.collect(jobs)?;
        let began = dispatch.launched.max(self.last_ended);
        (self.last, self.last_ended) = (dispatch, now());
        // By its steps and not its ticks, since snakes that died early make it look cheap.
        let ticks = steps as f64 / dispatch.snakes as f64;
        self.tick_seconds = (self.last_ended - began).as_secs_f64() / ticks;
        Ok(())
    }

    fn half(&self) -> usize {
        self.device.capacity().div_ceil(2)
    }
}
