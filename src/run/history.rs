//! A run's rounds, kept beside their CSV, so that a save encodes none of them again.

use std::ops::Deref;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::metrics::Metrics;

#[derive(Default)]
pub struct History {
    rounds: Vec<Metrics>,
    /// Empty until the first round, which brings the header.
    csv: Vec<u8>,
}

impl History {
    pub fn push(&mut self, round: Metrics) {
        let mut builder = csv::WriterBuilder::new();
        let builder = builder.has_headers(self.rounds.is_empty()).buffer_capacity(256);
        builder.from_writer(&mut self.csv).serialize(&round).expect("numbers go into memory");
        self.rounds.push(round);
    }

    /// Lends `read` the contents of `metrics.csv`, which has its header even if it has no round.
    pub fn with_csv<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        if !self.rounds.is_empty() {
            return read(&self.csv);
        }
        let mut sample = Self::default();
        sample.push(Metrics::default());
        read(sample.csv.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default())
    }
}

impl Deref for History {
    type Target = [Metrics];

    fn deref(&self) -> &[Metrics] {
        &self.rounds
    }
}

impl Serialize for History {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.csv)
    }
}

impl<'de> Deserialize<'de> for History {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (csv, mut history) = (<&[u8]>::deserialize(deserializer)?, Self::default());
        for round in csv::Reader::from_reader(csv).into_deserialize() {
            history.push(round.map_err(D::Error::custom)?);
        }
        Ok(history)
    }
}
