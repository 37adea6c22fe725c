//! One metric of some runs, as a line with a band around it.

use crate::env::Spec;
use crate::run::metrics::Metrics;

/// Points along a line, evenly spaced on a logarithmic axis.
const POINTS: usize = 120;
/// Between two points, at most this many rounds are read.
const MOST_ROUNDS: usize = 32;
/// A round's noise is judged from at least this many.
const FEWEST_ROUNDS: usize = 6;
/// A champion's rating is rough if its standard error is over this share of it, as it is below 20 episodes.
pub const ROUGH_ERROR: f64 = 0.05;
/// Any other figure is rough if fewer episodes than this ended.
pub const ROUGH_EPISODES: u64 = 20;

/// The metric that is the champion's rating.
pub const CHAMPION: &str = "champion";

/// What goes along the bottom: steps or seconds.
pub type Cost = fn(&Metrics) -> f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub cost: f64,
    pub value: f64,
    pub band: [f64; 2],
    /// Whether it rests on too few episodes to be a finding.
    pub is_rough: bool,
}

/// A column of `metrics.csv`, in runs that differ only by seed.
pub struct Line<'a> {
    pub label: String,
    pub spec: Spec,
    pub metric: &'a str,
    /// None is empty.
    pub histories: Vec<&'a [Metrics]>,
}

impl Line<'_> {
    /// Where each run ends.
    pub fn ends(&self, cost: Cost) -> impl Iterator<Item = f64> {
        // These bounds keep out whatever a spreadsheet or damage has put in the metrics.
        self.histories
            .iter()
            .filter_map(|history| history.last())
            .map(cost)
            .filter(|end| (1e-9..1e19).contains(end))
    }

    /// From `first` on, for as long as most of the runs go on: their median, with a band from the lowest
    /// to the highest. A lone run's band is its standard error.
    pub fn points(&self, cost: Cost, first: f64) -> Vec<Point> {
        let mut ends = Vec::from_iter(self.ends(cost));
        ends.sort_by(f64::total_cmp);
        let Some(&last) = ends.get(ends.len().saturating_sub(1) / 2) else { return Vec::new() };
        let at =
            |point: usize| last * (first.min(last) / last).powf(1.0 - point as f64 / POINTS as f64);
        let point = |index: usize| {
            let span = [at(index.saturating_sub(1)), at(index)];
            let mut all = Vec::from_iter(
                self.histories.iter().filter_map(|history| self.of_run(history, cost, span)),
            );
            all.sort_by(|a, b| a.value.total_cmp(&b.value));
            let (lowest, highest) =
                all.first().zip(all.last()).filter(|_| 2 * all.len() > self.histories.len())?;
            Some(Point {
                cost: span[1],
                value: all[(all.len() - 1) / 2].value.midpoint(all[all.len() / 2].value),
                band: if self.histories.len() == 1 {
                    lowest.band
                } else {
                    [lowest.value, highest.value]
                },
                is_rough: 2 * all.iter().filter(|point| point.is_rough).count() >= all.len(),
            })
        };
        (0..=POINTS).filter_map(point).collect()
    }

    /// The champion at the end of a span, or any other metric's mean over its rounds.
    fn of_run(&self, history: &[Metrics], cost: Cost, span: [f64; 2]) -> Option<Point> {
        let [start, end] = span.map(|edge| history.partition_point(|round| cost(round) <= edge));
        let latest =
            history[..end].last().filter(|_| cost(&history[history.len() - 1]) >= 0.9 * span[1])?;
        let (value, error, is_rough) = if self.metric == CHAMPION {
            (
                latest.champion,
                latest.champion_sem,
                latest.champion_sem > ROUGH_ERROR * latest.champion.abs(),
            )
        } else {
            let count = end.saturating_sub(start).clamp(1, MOST_ROUNDS);
            let rounds = &history[end.saturating_sub(count.max(FEWEST_ROUNDS))..end];
            let figure = |round: &Metrics| round.to_json(&self.spec)[self.metric].as_f64();
            let figures = rounds.iter().map(figure).collect::<Option<Vec<_>>>()?;
            // Steps from round to round show the noise, and little of the trend.
            let squares: f64 = figures.array_windows().map(|[a, b]| (b - a) * (b - a)).sum();
            let variance = squares / (2 * figures.len().max(2) - 2) as f64;
            let lives = history[end - count..end]
                .iter()
                .fold(0, |all, round| round.lives.saturating_add(all));
            let mean = figures[figures.len() - count..].iter().sum::<f64>() / count as f64;
            (mean, (variance / count as f64).sqrt(), lives < ROUGH_EPISODES)
        };
        let band = [value - error, value + error];
        band.iter().all(|edge| edge.abs() < 1e19).then_some(Point {
            cost: span[1],
            value,
            band,
            is_rough,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Model;

    /// A champion that is worth its hundreds of steps times a gain, and that is well rated from 500.
    fn history(gain: f64) -> Vec<Metrics> {
        let round = |index: u32| Metrics {
            steps: 100 * u64::from(index),
            lives: 30,
            mean: f64::from(index % 2) * 2.0,
            champion: gain * f64::from(index),
            champion_sem: if index < 5 { gain } else { 0.25 },
            ..Metrics::default()
        };
        (1..=10).map(round).collect()
    }

    fn points(metric: &str, gains: &[f64]) -> Vec<Point> {
        let (histories, spec) = (
            Vec::from_iter(gains.iter().copied().map(history)),
            Model::built_in("champion").unwrap().world().spec(),
        );
        let line = Line {
            label: String::new(),
            spec,
            metric,
            histories: histories.iter().map(|it| &it[..]).collect(),
        };
        line.points(|round| round.steps as f64, 10.0)
    }

    #[test]
    fn seeds_give_their_median_and_range_and_a_lone_run_its_error() {
        let end = |value, band| Some(Point { cost: 1000.0, value, band, is_rough: false });
        assert_eq!(points(CHAMPION, &[9.0, 2.0, 3.0]).pop(), end(30.0, [20.0, 90.0]));
        assert_eq!(points(CHAMPION, &[2.0]).pop(), end(20.0, [19.75, 20.25]));
        assert_eq!(points("mean", &[2.0]).pop(), end(0.0, [-(2f64.sqrt()), 2f64.sqrt()]));
    }

    #[test]
    fn a_line_starts_with_the_first_round_and_is_rough_until_it_is_well_rated() {
        let points = points(CHAMPION, &[2.0, 3.0]);
        assert!((100.0..105.0).contains(&points[0].cost));
        assert!(points.iter().all(|point| point.is_rough == (point.cost < 500.0)));
    }
}
