//! Timing one path on one population.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;

use crate::arena::engine::live::{LiveEpisodes, Supply};
use crate::arena::engine::{Engine, LiveEpisode, Split, Work};
use crate::arena::{Arena, AutoReset, Handler};
use crate::backend::{BackendKind, Evaluator};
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
    /// How many chunks were timed.
    pub samples: usize,
    /// The mean number of segments of the snakes that were timed.
    pub mean_length: f64,
}

/// Sensing and thinking alone. `None` for `gpu-resident`, which cannot part them from the rest.
pub fn inference(
    engine: &mut Engine,
    handlers: &mut [AutoReset],
    time_box: Duration,
) -> Result<Option<Rate>> {
    let can = engine.kind() != BackendKind::GpuResident;
    can.then(|| chunks(engine, handlers, Work::Inference, time_box)).transpose()
}

/// The whole tick.
pub fn tick(engine: &mut Engine, handlers: &mut [AutoReset], time_box: Duration) -> Result<Rate> {
    match engine.kind() {
        BackendKind::GpuResident => episodes(engine, handlers, time_box),
        _ => chunks(engine, handlers, Work::Ticks, time_box),
    }
}

/// Times chunks as training plays them: of as many snakes as the backend holds at once, for as many
/// ticks as it asks for. A larger population takes turns.
fn chunks(
    engine: &mut Engine,
    handlers: &mut [AutoReset],
    work: Work,
    time_box: Duration,
) -> Result<Rate> {
    let window = handlers.len().div_ceil(handlers.len().div_ceil(engine.capacity()));
    // To warm up, and to let the backend find its pace.
    engine.work(&mut handlers[..window], 1, work)?;
    let mut firsts = (0..=handlers.len() - window).step_by(window).cycle();
    sample(time_box, || {
        let handlers = &mut handlers[firsts.next().unwrap_or(0)..][..window];
        let (ticks, started) = (engine.chunk(window), Instant::now());
        let rate = engine.work(handlers, ticks, work)? as f64 / started.elapsed().as_secs_f64();
        let segments: usize =
            handlers.iter().map(|handler| handler.arena().snakes[0].segments.len()).sum();
        Ok((rate, segments as f64 / window as f64))
    })
}

/// Times episodes that start from the population's states. Each death frees a slot for a newborn.
fn episodes(engine: &mut Engine, handlers: &[AutoReset], time_box: Duration) -> Result<Rate> {
    let mut births = Births { handlers, at_once: handlers.len().min(engine.capacity()), born: 0 };
    let mut live = LiveEpisodes::default();
    let mut play = || {
        let started = Instant::now();
        let rate =
            live.advance(engine, &mut births)?.steps as f64 / started.elapsed().as_secs_f64();
        Ok((rate, live.mean_length()?))
    };
    play()?;
    sample(time_box, play)
}

/// Keeps a number of episodes under way for ever.
#[derive(Clone, Copy)]
struct Births<'a> {
    handlers: &'a [AutoReset],
    at_once: usize,
    born: usize,
}

impl Supply for Births<'_> {
    fn waiting(&self, living: usize) -> usize {
        self.at_once - living
    }

    fn start(&mut self, engine: &Engine, count: usize) -> Vec<LiveEpisode> {
        let (Self { handlers, at_once, born }, physics) = (*self, engine.physics());
        let start = |index: usize| {
            let warmed = handlers[index % handlers.len()].arena();
            let newborn =
                || Arena::new(physics, index as u64, [Arc::clone(&warmed.snakes[0].network)]);
            LiveEpisode::new(index, if index < at_once { warmed.clone() } else { newborn() })
        };
        self.born += count;
        engine.cpu().install(|| (born..born + count).into_par_iter().map(start).collect())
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
pub fn split(engine: &mut Engine, handlers: &mut [AutoReset]) -> Result<Option<Split>> {
    let window = handlers.len().min(engine.capacity());
    engine.split(&mut handlers[..window], engine.chunk(window).min(32))
}
