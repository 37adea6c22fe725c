//! The work behind what is on show. It sleeps while the viewer is paused.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::pace::Meter;
use super::shared::Shared;
use super::status::{Status, Training};
use crate::error::Result;
use crate::run::{Run, SavedRun};

const POST_INTERVAL: Duration = Duration::from_millis(100);
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Trains flat out until the run ends or the window closes, and saves.
pub fn train(run: &mut Run, shared: &Shared) -> Result<()> {
    let (mut meter, mut posted, mut turn) = (Meter::new(run.steps()), Instant::now(), 0);
    run.train(|run| {
        if posted.elapsed() >= POST_INTERVAL {
            (posted, turn) = (Instant::now(), turn + 1);
            shared.post(Status::of_run(run, turn, meter.rate(run.steps())));
        }
        if shared.controls().paused {
            shared.sleep_while(Duration::MAX, |controls| controls.paused);
            meter.restart(run.steps());
        }
        if shared.controls().closing { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    shared.post(Status::of_run(run, 0, 0.0));
    Ok(())
}

/// Keeps up with a run's files until the window closes. A file that cannot be read just now, as
/// when the folder is being moved, leaves the last status standing.
pub fn follow(run: &SavedRun, shared: &Shared) {
    while !shared.sleep_while(Duration::MAX, |controls| controls.paused).closing {
        if let Ok(Some(policy)) = run.champion() {
            let backend = format!("{} (as configured)", run.config().backend);
            shared.post(Status {
                champion: Some(policy),
                training: run.history().ok().map(|history| Training::of_history(&history, backend)),
                ..Status::default()
            });
        }
        shared.sleep_while(POLL_INTERVAL, |_| true);
    }
}
