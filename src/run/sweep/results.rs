//! What a sweep has found: a row for each run, a row for each setting, and a plot.

use std::path::Path;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::trial::{Entry, Trial};
use crate::env::mean_and_variance;
use crate::error::{Error, Result};
use crate::run::episode_tables::as_text;
use crate::run::metrics::rounded;
use crate::run::saved::SavedRun;
use crate::run::{curves, files};

pub const FILES: [&str; 3] = ["results.csv", "summary.csv", "curves.svg"];

/// The settings of a sweep that have a run that is done.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SweepResults {
    /// The keys that were varied.
    pub keys: Vec<String>,
    /// In the order of their values.
    pub settings: Vec<SettingSummary>,
}

/// How one setting did, over its seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SettingSummary {
    /// One for each key.
    pub values: Vec<String>,
    /// Its runs that are done.
    pub seeds: usize,
    /// What a result counts.
    pub unit: String,
    /// The mean of their champions' mean results.
    pub mean: f64,
    /// Student's 95% confidence interval for that. One seed gives none.
    pub interval: Option<[f64; 2]>,
}

impl SweepResults {
    /// Writes the [`FILES`].
    pub(super) fn write(folder: &Path, keys: &[String], done: &[(&Trial, &Entry)]) -> Result<Self> {
        let mut by_setting: Vec<Vec<(&Trial, &Entry)>> = Vec::new();
        for &(trial, entry) in done {
            match by_setting.iter_mut().find(|runs| runs[0].0.values == trial.values) {
                Some(runs) => runs.push((trial, entry)),
                None => by_setting.push(vec![(trial, entry)]),
            }
        }
        let settings = Vec::from_iter(by_setting.iter().map(|runs| SettingSummary::of(runs)));
        let [results, summary, plot] = FILES.map(|name| folder.join(name));

        let columns = [
            "seed",
            "mean",
            "sem",
            "wins",
            "mean_ticks",
            "steps_taken",
            "seconds",
            "ending",
            "run",
        ];
        let rows = by_setting.iter().flatten().map(|(trial, entry)| {
            let figures = [entry.mean, entry.sem, entry.wins, entry.mean_ticks].map(rounded);
            (
                &trial.values,
                (
                    trial.config.seed,
                    figures,
                    entry.steps,
                    rounded(entry.seconds),
                    entry.ending,
                    as_text(&trial.name),
                ),
            )
        });
        write_table(&results, keys, &columns, rows)?;
        let rows =
            settings.iter().map(|SettingSummary { values, seeds, mean, interval, .. }| {
                (
                    values,
                    (
                        seeds,
                        rounded(*mean),
                        [0, 1].map(|end| interval.map(|ends| rounded(ends[end]))),
                    ),
                )
            });
        write_table(&summary, keys, &["seeds", "mean", "low", "high"], rows)?;
        if !done.is_empty() {
            let runs = by_setting.iter().flatten().map(|(trial, _)| SavedRun::open(&trial.folder));
            files::replace(
                &plot,
                curves::learning_curves(&runs.collect::<Result<Vec<_>>>()?)?.as_bytes(),
            )?;
        }
        Ok(Self { keys: keys.into(), settings })
    }
}

impl SettingSummary {
    fn of(runs: &[(&Trial, &Entry)]) -> Self {
        let (mean, interval) =
            confidence_interval(&Vec::from_iter(runs.iter().map(|(_, entry)| entry.mean)));
        let (trial, entry) = runs[0];
        Self {
            values: trial.values.clone(),
            seeds: runs.len(),
            unit: entry.unit.clone(),
            mean,
            interval,
        }
    }
}

fn confidence_interval(samples: &[f64]) -> (f64, Option<[f64; 2]>) {
    let (mean, variance) = mean_and_variance(samples);
    let errors =
        StudentsT::new(0.0, 1.0, samples.len() as f64 - 1.0).ok().map(|t| t.inverse_cdf(0.975));
    (mean, errors.map(|errors| [-errors, errors].map(|errors| mean + errors * variance.sqrt())))
}

/// Each row starts with a value of each key.
fn write_table<'a>(
    path: &Path,
    keys: &[String],
    columns: &[&str],
    rows: impl Iterator<Item = (&'a Vec<String>, impl Serialize)>,
) -> Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    table.serialize((keys, columns)).map_err(Error::foreign)?;
    for (values, rest) in rows {
        table
            .serialize((Vec::from_iter(values.iter().map(|value| as_text(value))), rest))
            .map_err(Error::foreign)?;
    }
    files::replace(path, &table.into_inner().map_err(Error::foreign)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_seeds_give_the_textbook_interval_and_one_gives_none() {
        let (mean, interval) = confidence_interval(&[1.0, 2.0, 3.0]);
        let [low, high] = interval.unwrap();
        assert!(
            mean == 2.0 && low + high == 4.0 && (high - 2.0 - 4.303 / 3f64.sqrt()).abs() < 1e-3
        );
        assert_eq!(confidence_interval(&[7.0]), (7.0, None));
    }
}
