//! The arena's bottom panel: figures, and plots of results and of deaths.

use std::time::Duration;

use egui::Ui;
use indicatif::FormattedDuration;

use super::plots;
use crate::arena::units::TICKS_PER_SECOND;
use crate::run::Steps;
use crate::viewer::stage::Snapshot;

pub fn statistics(ui: &mut Ui, snapshot: &Snapshot, paused: bool) {
    // Until a run has rounds to plot, the lives on show stand in.
    let watched = snapshot.lives.samples();
    let (samples, axis) = match &snapshot.bulletin.training {
        Some(training) if training.samples.len() > 1 => (&training.samples, "generation"),
        _ => (&watched, "life"),
    };
    plots::beside(ui, figures(snapshot, paused), |[left, right]| {
        plots::results(left, samples, &format!("Nibbles by {axis}"));
        plots::endings(right, samples, "timeout");
    });
}

fn figures(snapshot: &Snapshot, paused: bool) -> Vec<(&'static str, String)> {
    let rate = |rate: f64| Steps(if paused { 0 } else { rate.round() as u64 }).to_string();
    let arena_time =
        FormattedDuration(Duration::from_secs(snapshot.arena.tick / u64::from(TICKS_PER_SECOND)))
            .to_string();
    let ticks = ("Ticks a second", rate(snapshot.ticks_per_second));
    let Some(training) = &snapshot.bulletin.training else {
        let lives = snapshot.lives.total().summary();
        return vec![
            ("Time", arena_time),
            ("Lives", lives.episodes.to_string()),
            ("Best result", lives.max.to_string()),
            ("Mean result", format!("{:.1}", lives.mean)),
            ticks,
        ];
    };
    vec![
        (
            "Time",
            if snapshot.is_live {
                arena_time
            } else {
                FormattedDuration(training.time).to_string()
            },
        ),
        ("Generation", training.generation.to_string()),
        ("Mutation rate", ((training.mutation_rate * 1e4).round() / 1e4).to_string()),
        ("Best fitness", format!("{:.0}", training.best_fitness)),
        (
            "Champion",
            training.champion.map_or("none yet".into(), |mean| format!("{mean:.1} nibbles")),
        ),
        ("Steps a second", rate(training.steps_per_second)),
        ticks,
        ("Backend", training.backend.clone()),
    ]
}
