//! Timing one path on one population.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::arena::{Pen, Troupe};
use crate::backend::{Backend, Split, Work};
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

/// Times stints as training plays them: of as many snakes as the backend holds at once, for as many
/// ticks as it asks for. A larger population takes turns.
pub fn rate(
    backend: &mut Backend,
    pens: &mut [Troupe],
    work: Work,
    time_box: Duration,
) -> Result<Rate> {
    let window = pens.len().div_ceil(pens.len().div_ceil(backend.capacity()));
    // To warm up, and to let the backend find its pace.
    backend.work(&mut pens[..window], 1, work)?;

    let (started, mut rates, mut lengths) = (Instant::now(), Vec::new(), 0.0);
    while started.elapsed()
        < if rates.len() < FEWEST_SAMPLES { time_box * OVERRUN } else { time_box }
        || rates.is_empty()
    {
        let first = rates.len() % (pens.len() / window) * window;
        let pens = &mut pens[first..first + window];
        let (ticks, stint) = (backend.stint(window), Instant::now());
        let steps = backend.work(pens, ticks, work)?;
        rates.push(steps as f64 / stint.elapsed().as_secs_f64());
        lengths += pens.iter().map(|pen| pen.arena().snakes[0].segments.len()).sum::<usize>()
            as f64
            / window as f64;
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

/// Where a GPU's tick goes, once the weights are on the device. `None` for the CPU.
pub fn split(backend: &mut Backend, pens: &mut [Troupe]) -> Result<Option<Split>> {
    let window = pens.len().min(backend.capacity());
    backend.split(&mut pens[..window], backend.stint(window).min(32))
}
