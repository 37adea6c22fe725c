//! The bottom panel: figures, and plots of results, of endings or species, and of fitness.

use std::time::Duration;

use egui::Ui;
use indicatif::FormattedDuration;

use super::{census, plots};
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
    let censuses = training.map_or(&[][..], |training| &training.censuses);
    let count = if censuses.is_empty() { 2 } else { 3 };
    plots::beside(ui, figures(views, training, paused), count, |columns| {
        plots::results(&mut columns[0], points, &format!("{} by {axis}", spec.unit));
        match (points.iter().any(|point| point.species > 0.0), censuses.len()) {
            (true, 2..) => census::species(&mut columns[1], censuses),
            (true, _) => plots::species(&mut columns[1], points),
            (false, _) => plots::endings(&mut columns[1], points, &spec),
        }
        if let Some(latest) = censuses.last() {
            census::fitness(&mut columns[2], latest);
        }
    });
}

fn figures(views: &Views, training: Option<&Training>, paused: bool) -> Vec<(String, String)> {
    let spec = views.world().spec();
    let row = |name: &str, figure: String| (name.to_owned(), figure);
    let rate = |rate: f64| Steps(if paused { 0 } else { rate.round() as u64 }).to_string();
    let wins = |share: f64| spec.can_win.then(|| row("Win rate", format!("{:.0}%", 100.0 * share)));
    let most = |result: f64| (format!("Most {}", spec.unit), Figure(result).to_string());
    let mean = |result: f64| (format!("Mean {}", spec.unit), format!("{result:.1}"));
    let time = |time: Duration| row("Time", FormattedDuration(time).to_string());
    let time_on_show = time(Duration::from_secs(views.ticks / u64::from(spec.ticks_per_second)));
    let ticks = row("Ticks a second", rate(views.ticks_per_second));
    let Some(training) = training else {
        let all = views.episodes.total().summary();
        let figures = [
            time_on_show,
            row("Episodes", all.episodes.to_string()),
            most(all.max),
            mean(all.mean),
        ];
        return figures.into_iter().chain(wins(all.wins)).chain([ticks]).collect();
    };
    let mutation_rate =
        row("Mutation rate", ((training.mutation_rate * 1e4).round() / 1e4).to_string());
    let last = training.last();
    let [time, best, pace] = match training.best_fitness.filter(|_| views.is_live) {
        Some(fitness) => [time_on_show, row("Best fitness", format!("{fitness:.0}")), ticks],
        None => [time(training.time), most(last.best), mean(last.mean)],
    };
    vec![
        time,
        row("Generation", training.generation.to_string()),
        wins(last.wins).unwrap_or(mutation_rate),
        best,
        pace,
        row(
            "Champion's mean",
            training.champion.map_or("none yet".into(), |mean| format!("{mean:.1} {}", spec.unit)),
        ),
        row("Steps a second", rate(training.steps_per_second)),
        row("Backend", training.backend.clone()),
    ]
}
