//! Episodes that live on the device from stint to stint.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Resident;
use super::shard::Shard;
use crate::backend::MAX_STINT_TIME;
use crate::backend::seats::Seat;
use crate::error::Result;
use crate::life::Outcome;

/// Submissions this short are far from any watchdog's limit.
const SUBMISSION_TIME: Duration = Duration::from_millis(30);
/// With nobody waiting for a slot, a dispatch may be this many times longer: only sorting is put off.
const UNHURRIED: u32 = 8;

pub struct Lodging {
    pub resident: Arc<Resident>,
    shards: Vec<Shard>,
    /// Episodes in mid-life that have yet to get a slot.
    queue: Vec<Seat>,
}

impl Lodging {
    /// Room for up to `episodes` at once, of which these living ones come first.
    pub fn new(resident: &Arc<Resident>, episodes: usize, queue: Vec<Seat>) -> Result<Self> {
        let (shards, capacity) = resident.shards_for(episodes);
        let shards = (0..shards).map(|_| Shard::new(resident, capacity)).collect::<Result<_>>()?;
        Ok(Self { resident: Arc::clone(resident), shards, queue })
    }

    /// How many episodes are under way.
    pub fn living(&self) -> usize {
        self.queue.len() + self.shards.iter().map(Shard::living).sum::<usize>()
    }

    /// The segments of the snakes that have slots.
    pub fn segments(&self) -> u64 {
        self.shards.iter().map(Shard::segments).sum()
    }

    /// Plays for a fraction of a second, and returns the steps taken. `start` makes up to some
    /// number of new episodes, while the GPU works on the other shards.
    pub fn play(
        &mut self,
        mut start: impl FnMut(usize) -> Vec<Seat>,
        mut report: impl FnMut(usize, Outcome),
    ) -> Result<u64> {
        let (resident, began) = (&*self.resident, Instant::now());
        let (mut steps, mut pace) = (0, resident.pace.lock());
        loop {
            let round = Instant::now();
            let is_last = began.elapsed() >= MAX_STINT_TIME;
            for shard in &mut self.shards {
                steps += shard.collect(resident, &mut report)?;
                if is_last {
                    continue;
                }
                let mut newcomers =
                    self.queue.split_off(self.queue.len().saturating_sub(shard.vacancies()));
                newcomers.extend(start(shard.vacancies() - newcomers.len()));
                let snakes = shard.living() + newcomers.len();
                let most = resident.tuning.ticks
                    * if newcomers.len() < shard.vacancies() { UNHURRIED } else { 1 };
                let ticks = pace.plan(snakes, most.min(resident.schedule.ticks));
                shard.launch(resident, newcomers, ticks);
            }
            if !pace.end_round(round.elapsed()) {
                return Ok(steps);
            }
        }
    }

    /// Reads back the episodes that are under way.
    pub fn download(&self) -> Result<Vec<Seat>> {
        let mut seats = self.queue.clone();
        for shard in &self.shards {
            seats.extend(
                shard.download(&self.resident)?.into_iter().filter(|seat| seat.arena.is_alive()),
            );
        }
        Ok(seats)
    }
}

/// Sizes submissions from how long the last ones took.
pub struct Pace {
    time_per_step: f64,
    /// Dispatches only ever double, since few long snakes take far more time a step than many do.
    most_ticks: u32,
    /// The steps of the last round of launches, and of this one so far.
    last_steps: u64,
    steps: u64,
}

impl Pace {
    /// Slow enough for any adapter.
    pub const CAUTIOUS: Self = Self { time_per_step: 1e-5, most_ticks: 8, last_steps: 0, steps: 0 };

    /// The ticks for a dispatch of this many snakes.
    fn plan(&mut self, snakes: usize, most: u32) -> u32 {
        let affordable = SUBMISSION_TIME.as_secs_f64() / self.time_per_step / snakes as f64;
        let ticks = (affordable as u32).clamp(1, most.min(self.most_ticks));
        if snakes > 0 {
            self.most_ticks = 2 * ticks;
        }
        self.steps += snakes as u64 * u64::from(ticks);
        ticks
    }

    /// Ends a round, which waited for the launches of the one before. Returns whether it made any.
    fn end_round(&mut self, elapsed: Duration) -> bool {
        if self.last_steps > 0 {
            // It speeds up by steps, since snakes that died early make a dispatch look cheap.
            self.time_per_step =
                (elapsed.as_secs_f64() / self.last_steps as f64).max(self.time_per_step / 2.0);
        }
        self.last_steps = std::mem::take(&mut self.steps);
        self.last_steps > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_settle_at_their_time_on_fast_and_slow_devices() {
        for time_per_step in [1e-9, 1e-7, 1e-6] {
            let (mut pace, mut in_flight) = (Pace::CAUTIOUS, Duration::ZERO);
            for _ in 0..40 {
                let ticks = pace.plan(10_000, u32::MAX);
                pace.end_round(in_flight);
                in_flight = Duration::from_secs_f64(time_per_step * 10_000.0 * f64::from(ticks));
                assert!(in_flight <= SUBMISSION_TIME.mul_f64(1.01));
            }
            assert!(in_flight >= SUBMISSION_TIME / 2);
        }
    }
}
