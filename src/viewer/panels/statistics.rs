//! The bottom panel: figures, and plots of results and of endings.

use std::time::Duration;

use egui::Ui;
use indicatif::FormattedDuration;

use super::plots;
use crate::env::Figure;
use crate::run::Steps;
use crate::viewer::status::Training;
use crate::viewer::views::Views;

pub fn statistics(ui: &mut Ui, views: &Views, paused: bool) {
    let (spec, watched) = (views.world().spec(), views.episodes.points());
    let training = views.status.training.as_ref().filter(|_| !views.has_guest());
    // Until a run has rounds to plot, the episodes on show stand in.
    let (points, axis) = match training {
        Some(training) if training.points.len() > 1 => (&training.points, "generation"),
        _ => (&watched, "episode"),
    };
    plots::beside(ui, figures(views, training, paused), |[left, right]| {
        plots::results(left, points, &format!("{} by {axis}", spec.unit));
        match points.iter().any(|point| point.species > 0.0) {
            true => plots::species(right, points, spec.can_win),
            false => plots::endings(right, points, &spec),
        }
    });
}

fn figures(
    views: &Views,
    training: Option<&Training>,
    paused: bool,
) -> Vec<(&'static str, String)> {
    let spec = views.world().spec();
    let rate = |rate: f64| Steps(if paused { 0 } else { rate.round() as u64 }).to_string();
    let wins = |share: f64| spec.can_win.then(|| ("Win rate", format!("{:.0}%", 100.0 * share)));
    let time_on_show = Duration::from_secs(views.ticks / u64::from(spec.ticks_per_second));
    let ticks = ("Ticks a second", rate(views.ticks_per_second));
    let Some(training) = training else {
        let all = views.episodes.total().summary();
        let figures = [
            ("Time", FormattedDuration(time_on_show).to_string()),
            ("Episodes", all.episodes.to_string()),
            ("Best result", Figure(all.max).to_string()),
            ("Mean result", format!("{:.1}", all.mean)),
        ];
        return figures.into_iter().chain(wins(all.wins)).chain([ticks]).collect();
    };
    let mutation_rate =
        ("Mutation rate", ((training.mutation_rate * 1e4).round() / 1e4).to_string());
    let (last, is_live) = (training.last(), views.is_live);
    vec![
        ("Time", FormattedDuration(if is_live { time_on_show } else { training.time }).to_string()),
        ("Generation", training.generation.to_string()),
        wins(last.wins).unwrap_or(mutation_rate),
        (
            if is_live { "Best fitness" } else { "Best result" },
            format!("{:.0}", training.best_fitness),
        ),
        if is_live { ticks } else { ("Mean result", format!("{:.1}", last.mean)) },
        (
            "Champion",
            training.champion.map_or("none yet".into(), |mean| format!("{mean:.1} {}", spec.unit)),
        ),
        ("Steps a second", rate(training.steps_per_second)),
        ("Backend", training.backend.clone()),
    ]
}
