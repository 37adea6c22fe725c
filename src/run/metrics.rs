//! A run's history, one row a round.

use std::io::Read;

use csv::StringRecord;
use serde::Deserialize;
use serde_json::Value;

use super::champion::Champion;
use crate::env::{Ending, Figure, Spec};
use crate::error::{Error, Result};
use crate::learn::Report;
use crate::policy::PolicyKind;

/// One round: a generation, or 8,064 ticks of `classic`. It is a row of `metrics.csv`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Metrics {
    /// Generations completed.
    pub generation: u64,
    /// Steps since the run began, champion tests included.
    pub steps: u64,
    /// Seconds spent training. It is the only figure that differs between repeats of a run.
    pub seconds: f64,
    /// The episodes that ended in the round. The next five figures are of these.
    pub lives: u64,
    /// The best result.
    pub best: f64,
    /// The mean result.
    pub mean: f64,
    /// The mean ticks lived.
    pub mean_ticks: f64,
    /// The share that had each of the world's [endings](Spec::endings), in their order. Each has a column of its name.
    #[serde(skip)]
    pub endings: [f64; Ending::MAX_NAMED],
    /// The share that won.
    pub wins: f64,
    /// The chance that a bit flips, the σ of a gene's change, the ε that a round of `dqn` began with, or
    /// `q-learning`'s temperature.
    pub mutation_rate: f64,
    /// How many `neat` has.
    pub species: usize,
    /// The champion's mean result.
    pub champion: f64,
    /// The standard error of that mean.
    pub champion_sem: f64,
    /// The sum of the squared changes of `q-learning`'s values. No other algorithm has this column.
    pub table_change: Option<f64>,
}

impl Metrics {
    pub(super) fn new(
        report: &Report,
        steps: u64,
        seconds: f64,
        champion: Option<&Champion>,
    ) -> Self {
        let (lives, champion) = (report.lives.summary(), champion.map(Champion::score));
        Self {
            generation: report.generation,
            steps,
            seconds: rounded(seconds),
            lives: lives.episodes,
            best: rounded(lives.max),
            mean: rounded(lives.mean),
            mean_ticks: rounded(lives.mean_ticks),
            endings: lives.endings.map(rounded),
            wins: rounded(lives.wins),
            mutation_rate: rounded(report.mutation_rate),
            species: report.species,
            table_change: report.table_change.map(rounded),
            champion: champion.map_or(0.0, |score| rounded(score.mean)),
            champion_sem: champion.map_or(0.0, |score| rounded(score.sem)),
        }
    }

    /// The names of the columns. A world's endings come between the same ones in every world.
    pub(super) fn header(spec: &Spec, kind: PolicyKind) -> Vec<&'static str> {
        let before = ["generation", "steps", "seconds", "lives", "best", "mean", "mean_ticks"];
        let after = ["wins", "mutation_rate", "species", "champion", "champion_sem"];
        before
            .into_iter()
            .chain(spec.endings.iter().map(|ending| ending.name))
            .chain(after)
            .chain((kind == PolicyKind::Table).then_some("table_change"))
            .collect()
    }

    /// Its figures, in the order of the [header](Self::header).
    pub(super) fn row(&self, spec: &Spec) -> impl serde::Serialize {
        let before = (
            self.generation,
            self.steps,
            self.seconds,
            self.lives,
            Figure(self.best),
            self.mean,
            self.mean_ticks,
        );
        let after = (self.wins, self.mutation_rate, self.species, self.champion, self.champion_sem);
        (before, &self.endings[..spec.endings.len()], after, self.table_change.as_slice())
    }

    /// Its figures, by the names of their columns.
    pub fn to_json(&self, spec: &Spec) -> Value {
        let parts = serde_json::json!(self.row(spec));
        let figures = parts.as_array().into_iter().flatten().filter_map(Value::as_array).flatten();
        Self::header(spec, PolicyKind::Table).into_iter().zip(figures.cloned()).collect()
    }

    /// Reads a `metrics.csv`, by the names of its columns.
    pub(super) fn read_all(mut reader: csv::Reader<impl Read>, spec: &Spec) -> Result<Vec<Self>> {
        let header = reader.headers().map_err(Error::foreign)?.clone();
        let read = |record: csv::Result<StringRecord>| {
            let record = record.map_err(Error::foreign)?;
            let mut round: Self = record.deserialize(Some(&header)).map_err(Error::foreign)?;
            for (share, ending) in round.endings.iter_mut().zip(spec.endings) {
                let found = header.iter().zip(&record).find(|&(name, _)| name == ending.name);
                let missing = || {
                    Error::Invalid(format!("expected a number for `{}` in each row", ending.name))
                };
                *share = found.and_then(|(_, share)| share.parse().ok()).ok_or_else(missing)?;
            }
            Ok(round)
        };
        reader.records().map(read).collect()
    }
}

/// To five decimal places.
pub(super) fn rounded(figure: f64) -> f64 {
    (figure * 1e5).round() / 1e5
}
