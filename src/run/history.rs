//! A run's rounds, kept beside their CSV, so that a save encodes none of them again.

use std::ops::Deref;

use serde::Serialize;

use super::metrics::Metrics;
use crate::env::Spec;
use crate::error::Result;
use crate::policy::PolicyKind;

/// A round in the history, its line of CSV, and that line again while a checkpoint is read.
const BYTES_PER_ROUND: u64 = 440;

#[derive(Clone, Default)]
pub struct History {
    rounds: Vec<Metrics>,
    csv: Vec<u8>,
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
