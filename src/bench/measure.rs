//! Timing one path on one population.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;

use crate::arena::{Arena, Pen, Troupe};
use crate::backend::live::{LiveEpisodes, Supply};
use crate::backend::{Backend, BackendKind, LiveEpisode, Split, Work};
use crate::error::Result;

/// A slow path may overrun its time box by this factor, to get [`FEWEST_SAMPLES`].
const OVERRUN: u32 = 3;
const FEWEST_SAMPLES: usize = 3;

/// Steps a second, over several samples.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    /// The median sample.
    pub median: f64,
    /// Half the range between the quartiles, as a share of the median.
    pub spread: f64,
    /// How many stints were timed.
    pub samples: usize,
    /// The mean number of segments of the snakes that were timed.
    pub mean_length: f64,
}

/// Sensing and thinking alone. `None` for `gpu-resident`, which cannot part them from the rest.
pub fn inference(
    backend: &mut Backend,
    pens: &mut [Troupe],
    time_box: Duration,
) -> Result<Option<Rate>> {
    let can = backend.kind() != BackendKind::GpuResident;
    can.then(|| stints(backend, pens, Work::Inference, time_box)).transpose()
}

/// The whole tick.
pub fn tick(backend: &mut Backend, pens: &mut [Troupe], time_box: Duration) -> Result<Rate> {
    match backend.kind() {
        BackendKind::GpuResident => episodes(backend, pens, time_box),
        _ => stints(backend, pens, Work::Ticks, time_box),
    }
}

/// Times stints as training plays them: of as many snakes as the backend holds at once, for as many
/// ticks as it asks for. A larger population takes turns.
fn stints(
    backend: &mut Backend,
    pens: &mut [Troupe],
    work: Work,
    time_box: Duration,
) -> Result<Rate> {
    let window = pens.len().div_ceil(pens.len().div_ceil(backend.capacity()));
    // To warm up, and to let the backend find its pace.
    backend.work(&mut pens[..window], 1, work)?;
    let mut firsts = (0..=pens.len() - window).step_by(window).cycle();
    sample(time_box, || {
        let pens = &mut pens[firsts.next().unwrap_or(0)..][..window];
        let (ticks, started) = (backend.stint(window), Instant::now());
        let rate = backend.work(pens, ticks, work)? as f64 / started.elapsed().as_secs_f64();
        let segments: usize = pens.iter().map(|pen| pen.arena().snakes[0].segments.len()).sum();
        Ok((rate, segments as f64 / window as f64))
    })
}

/// Times episodes that start from the population's states. Each death frees a slot for a newborn.
fn episodes(backend: &mut Backend, pens: &[Troupe], time_box: Duration) -> Result<Rate> {
    let mut births = Births { pens, at_once: pens.len().min(backend.capacity()), born: 0 };
    let mut live = LiveEpisodes::default();
    let mut play = || {
        let started = Instant::now();
        let rate = live.play(backend, &mut births)?.steps as f64 / started.elapsed().as_secs_f64();
        Ok((rate, live.mean_length()?))
    };
    play()?;
    sample(time_box, play)
}

/// Keeps a number of episodes under way for ever.
#[derive(Clone, Copy)]
struct Births<'a> {
    pens: &'a [Troupe],
    at_once: usize,
    born: usize,
}

impl Supply for Births<'_> {
    fn waiting(&self, living: usize) -> usize {
        self.at_once - living
    }

    fn start(&mut self, backend: &Backend, count: usize) -> Vec<LiveEpisode> {
        let (Self { pens, at_once, born }, physics) = (*self, backend.physics());
        let start = |index: usize| {
            let warmed = pens[index % pens.len()].arena();
            let newborn =
                || Arena::new(physics, index as u64, [Arc::clone(&warmed.snakes[0].brain)]);
            LiveEpisode::new(index, if index < at_once { warmed.clone() } else { newborn() })
        };
        self.born += count;
        backend.install(|| (born..born + count).into_par_iter().map(start).collect())
    }
}

/// Fills a time box with samples, each a rate and a mean length.
fn sample(time_box: Duration, mut take: impl FnMut() -> Result<(f64, f64)>) -> Result<Rate> {
    let (started, mut rates, mut lengths) = (Instant::now(), Vec::new(), 0.0);
    while rates.is_empty()
        || started.elapsed() < time_box * if rates.len() < FEWEST_SAMPLES { OVERRUN } else { 1 }
    {
        let (rate, length) = take()?;
        rates.push(rate);
        lengths += length;
    }
    rates.sort_by(f64::total_cmp);
    let quantile = |share: f64| {
        let place = share * (rates.len() - 1) as f64;
        rates[place.floor() as usize].midpoint(rates[place.ceil() as usize])
    };
    Ok(Rate {
        median: quantile(0.5),
        spread: (quantile(0.75) - quantile(0.25)) / 2.0 / quantile(0.5),
        samples: rates.len(),
        mean_length: lengths / rates.len() as f64,
    })
}

/// Where a GPU's tick goes, once the weights are on the device. `None` for all but `gpu`.
pub fn split(backend: &mut Backend, pens: &mut [Troupe]) -> Result<Option<Split>> {
    let window = pens.len().min(backend.capacity());
    backend.split(&mut pens[..window], backend.stint(window).min(32))
}
