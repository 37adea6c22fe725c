//! The work behind what is on show. It sleeps while the viewer is paused.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::bulletin::{Bulletin, Training};
use super::link::Link;
use super::pace::Meter;
use crate::error::Result;
use crate::run::{Run, SavedRun};

const POST_INTERVAL: Duration = Duration::from_millis(100);
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Trains flat out until the run ends or the window closes, and saves.
pub fn train(run: &mut Run, link: &Link) -> Result<()> {
    let (mut meter, mut posted, mut issue) = (Meter::new(run.steps()), Instant::now(), 0);
    run.train(|run| {
        if posted.elapsed() >= POST_INTERVAL {
            (posted, issue) = (Instant::now(), issue + 1);
            link.post(Bulletin::of_run(run, issue, meter.rate(run.steps())));
        }
        if link.controls().paused {
            link.sleep_while(Duration::MAX, |controls| controls.paused);
            meter.restart(run.steps());
        }
        if link.controls().closing { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    link.post(Bulletin::of_run(run, 0, 0.0));
    Ok(())
}

/// Keeps up with a run's files until the window closes. A file that cannot be read just now, as
/// when the folder is being moved, leaves the last news standing.
pub fn follow(run: &SavedRun, link: &Link) {
    while !link.sleep_while(Duration::MAX, |controls| controls.paused).closing {
        if let Ok(Some(agent)) = run.champion() {
            let backend = format!("{} (as configured)", run.config().backend);
            link.post(Bulletin {
                specimens: Vec::new(),
                champion: Some(agent),
                training: run.history().ok().map(|history| Training::of_history(&history, backend)),
            });
        }
        link.sleep_while(POLL_INTERVAL, |_| true);
    }
}
