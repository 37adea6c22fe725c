//! A run's rounds, kept beside their CSV, so that a save encodes none of them again.

use std::ops::Deref;

use serde::Serialize;

use super::metrics::Metrics;
use crate::env::Spec;
use crate::error::Result;
use crate::learn::Census;
use crate::policy::PolicyKind;

/// A round in the history, its line of CSV, and that line again while a checkpoint is read.
const BYTES_PER_ROUND: u64 = 440;

#[derive(Clone, Default)]
pub struct History {
    rounds: Vec<Metrics>,
    csv: Vec<u8>,
    pub censuses: Censuses,
}

/// The censuses of evenly spaced rounds since the run was opened, and of the last, each after its generation.
#[derive(Clone, Default)]
pub struct Censuses {
    pub kept: Vec<(u64, Census)>,
    rounds: usize,
    /// One round in two to this power is kept.
    halvings: u32,
}

impl Censuses {
    const MOST: usize = 256;

    pub fn push(&mut self, generation: u64, census: Census) {
        if census.histogram.is_empty() {
            return;
        }
        self.kept.truncate(self.rounds.div_ceil(1 << self.halvings));
        if self.kept.len() > Self::MOST {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
        self.kept.push((generation, census));
        self.rounds += 1;
    }
}

impl History {
    pub fn new(spec: &Spec, kind: PolicyKind) -> Self {
        let mut history = Self::default();
        history.write(Metrics::header(spec, kind));
        history
    }

    pub fn from_csv(csv: &[u8], spec: &Spec, kind: PolicyKind) -> Result<Self> {
        let mut history = Self::new(spec, kind);
        for round in Metrics::read_all(csv::Reader::from_reader(csv), spec)? {
            history.push(round, spec);
        }
        Ok(history)
    }

    pub fn push(&mut self, round: Metrics, spec: &Spec) {
        self.write(round.row(spec));
        self.rounds.push(round);
    }

    /// The contents of `metrics.csv`.
    pub fn csv(&self) -> &[u8] {
        &self.csv
    }

    /// The most memory that it takes.
    pub fn footprint(&self) -> u64 {
        BYTES_PER_ROUND * self.rounds.len() as u64
    }

    fn write(&mut self, row: impl Serialize) {
        let mut builder = csv::WriterBuilder::new();
        let builder = builder.has_headers(false).buffer_capacity(256);
        builder.from_writer(&mut self.csv).serialize(row).expect("a row goes into memory");
    }
}

impl Deref for History {
    type Target = [Metrics];

    fn deref(&self) -> &[Metrics] {
        &self.rounds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn censuses_stay_few_and_even_and_end_with_the_last() {
        let mut all = Censuses::default();
        for generation in 0..3000 {
            all.push(generation, Census { histogram: vec![1], ..Census::default() });
            let ((last, _), others) = all.kept.split_last().unwrap();
            let even = (0..).step_by(1 << all.halvings).take(others.len());
            assert!(
                *last == generation && others.iter().map(|(generation, _)| *generation).eq(even)
            );
        }
        assert!((Censuses::MOST / 2..=Censuses::MOST + 1).contains(&all.kept.len()));
    }
}
