//! Turning the clock into ticks, and counts into rates.

use std::fmt;
use std::time::{Duration, Instant};

/// After a stall, no more than this much time is caught up.
const MAX_BACKLOG: Duration = Duration::from_secs(1);

/// A multiple of real time, which is infinite for flat out.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Speed(pub f64);

impl Speed {
    const FLAT_OUT: Self = Self(f64::INFINITY);
    pub const ALL: [Self; 7] =
        [Self(0.25), Self(0.5), Self(1.0), Self(2.0), Self(4.0), Self(16.0), Self::FLAT_OUT];

    pub fn faster(self) -> Self {
        Self::ALL.into_iter().find(|&speed| speed > self).unwrap_or(self)
    }

    pub fn slower(self) -> Self {
        Self::ALL.into_iter().rfind(|&speed| speed < self).unwrap_or(self)
    }

    /// Ticks a second, where this many are real time. Flat out is a rate that no machine reaches, which
    /// keeps the arithmetic finite.
    pub fn rate(self, real_time: u32) -> f64 {
        (self.0 * f64::from(real_time)).min(1e9)
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self(1.0)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::FLAT_OUT { f.write_str("Flat out") } else { write!(f, "{}×", self.0) }
    }
}

/// The ticks that the clock has made due and that have yet to be played.
#[derive(Default)]
pub struct Backlog(f64);

impl Backlog {
    pub fn accrue(&mut self, elapsed: Duration, rate: f64) {
        self.0 = (self.0 + elapsed.as_secs_f64() * rate).min(MAX_BACKLOG.as_secs_f64() * rate);
    }

    pub fn add(&mut self, ticks: u32) {
        self.0 += f64::from(ticks);
    }

    pub fn spend(&mut self, ticks: u32) {
        self.0 -= f64::from(ticks);
    }

    pub fn due(&self) -> u32 {
        self.0 as u32
    }

    /// How long until a tick is due.
    pub fn wait(&self, rate: f64) -> Duration {
        Duration::from_secs_f64((1.0 - self.0).max(0.0) / rate)
    }
}

/// How fast a count rises, refreshed slowly enough to be read.
pub struct Meter {
    since: Instant,
    count: u64,
    rate: f64,
}

impl Meter {
    pub fn new(count: u64) -> Self {
        Self { since: Instant::now(), count, rate: 0.0 }
    }

    /// Starts timing afresh, so that a pause is not counted.
    pub fn restart(&mut self, count: u64) {
        (self.since, self.count) = (Instant::now(), count);
    }

    pub fn rate(&mut self, count: u64) -> f64 {
        let seconds = self.since.elapsed().as_secs_f64();
        if seconds >= 1.0 {
            self.rate = count.saturating_sub(self.count) as f64 / seconds;
            self.restart(count);
        }
        self.rate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn real_time_is_125_ticks_a_second_however_it_is_sliced() {
        for (speed, expected) in [(1.0, 1250), (0.25, 312), (16.0, 20_000)] {
            for wakes_per_second in [2, 7, 60, 144, 1000] {
                let (mut backlog, mut played) = (Backlog::default(), 0);
                for _ in 0..10 * wakes_per_second {
                    backlog
                        .accrue(Duration::from_secs(1) / wakes_per_second, Speed(speed).rate(125));
                    played += backlog.due();
                    backlog.spend(backlog.due());
                }
                assert!(played.abs_diff(expected) <= 1, "{played} ticks at {wakes_per_second} Hz");
            }
        }
    }

    #[test]
    fn a_long_stall_is_not_caught_up() {
        let mut backlog = Backlog::default();
        backlog.accrue(Duration::from_secs(3600), 125.0);
        assert_eq!(backlog.due(), 125);
    }
}
