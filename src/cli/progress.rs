//! Progress on stderr: a bar on a terminal, and a plain line now and then anywhere else.

use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::{output, run_args};
use crate::env::Figure;
use crate::run::{Run, Steps};

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR_LENGTH: u64 = 1000;

/// A bar followed by an indicatif template. It clears itself when dropped.
pub fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:12.green/dim}} {template}"))
        .expect("a valid template");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// The progress of one `train`.
pub struct TrainingProgress {
    bar: ProgressBar,
    started: Instant,
    first_step: u64,
    shown: Instant,
    /// Steps a second, weighted to the last few seconds: steps get slower as policies get better.
    rate: Option<f64>,
    steps_when_shown: u64,
    /// The notes of the backend and of the run, as last seen.
    notes: (Option<String>, usize),
}

impl TrainingProgress {
    pub fn new(run: &Run) -> Self {
        let (now, steps) = (Instant::now(), run.steps());
        let bar = bar(BAR_LENGTH, "{wide_msg}");
        Self {
            bar,
            started: now,
            first_step: steps,
            shown: now,
            rate: None,
            steps_when_shown: steps,
            notes: Default::default(),
        }
    }

    pub fn update(&mut self, run: &Run) {
        if (run.backend().note(), run.notes().len()) != (self.notes.0.as_deref(), self.notes.1) {
            self.notes = (run.backend().note().map(String::from), run.notes().len());
            self.bar.suspend(|| run_args::announce_notes(run));
        }
        let interval = self.shown.elapsed();
        if interval < if self.bar.is_hidden() { LINE_INTERVAL } else { BAR_INTERVAL } {
            return;
        }
        let latest =
            run.steps().saturating_sub(self.steps_when_shown) as f64 / interval.as_secs_f64();
        let kept = (-interval.as_secs_f64() / 4.0).exp();
        let rate = self.rate.map_or(latest, |rate| kept * rate + (1.0 - kept) * latest);
        (self.rate, self.shown, self.steps_when_shown) = (Some(rate), Instant::now(), run.steps());

        let (done, left) = self.remaining(run, rate);
        let results = run.history().last().map_or("first generation".into(), |round| {
            format!("gen {}  best {}  mean {:.1}", round.generation, Figure(round.best), round.mean)
        });
        let left = match Duration::try_from_secs_f64(left) {
            Ok(left) if !left.is_zero() => format!("{} left", FormattedDuration(left)),
            _ => "finishing".into(),
        };
        let line = format!("{} steps/s  {results}  {left}", Steps(rate as u64));
        if self.bar.is_hidden() {
            output::note(format_args!("{:3.0}%  {line}", 100.0 * done));
        } else {
            self.bar.set_message(line);
            self.bar.set_position((done * BAR_LENGTH as f64) as u64);
        }
    }

    /// The share of this `train` that is done and the seconds left, by whichever limit is nearer.
    fn remaining(&self, run: &Run, rate: f64) -> (f64, f64) {
        let by_steps = run.config().steps.map(|Steps(budget)| {
            let left = budget.saturating_sub(run.steps()) as f64;
            (1.0 - left / budget.saturating_sub(self.first_step).max(1) as f64, left / rate)
        });
        let by_time = run.config().time.map(|limit| {
            let left = limit.0.saturating_sub(self.started.elapsed());
            (1.0 - left.div_duration_f64(limit.0), left.as_secs_f64())
        });
        by_steps
            .into_iter()
            .chain(by_time)
            .fold((0.0, f64::MAX), |all, one| (one.0.max(all.0), one.1.min(all.1)))
    }
}
