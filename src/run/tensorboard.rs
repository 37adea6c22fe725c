//! A run's history as a TensorBoard event file.
//!
//! The file is TFRecords of `Event` messages, here cut down to the fields that scalars need. A longer
//! history only adds bytes to its end, so no step is ever written twice.

use prost::Message;

use super::metrics::Metrics;
use crate::env::Spec;

/// The start of the file, for a run that `began` this many seconds after 1970.
pub fn header(began: f64) -> Vec<u8> {
    let file_version = Some("brain.Event:2".into());
    record(&Event { wall_time: began, file_version, ..Event::default() })
}

/// A round's step is the run's total steps, so that runs of any population and algorithm compare.
/// Its time is `began` plus the time spent training.
pub fn event(round: &Metrics, spec: &Spec, began: f64) -> Vec<u8> {
    let summary = Some(Summary { value: scalars(round, spec) });
    let (wall_time, step) = (began + round.seconds, round.steps as i64);
    record(&Event { wall_time, step, summary, file_version: None })
}

fn record(event: &Event) -> Vec<u8> {
    let (event, mut bytes) = (event.encode_to_vec(), Vec::new());
    for part in [&(event.len() as u64).to_le_bytes()[..], &event] {
        bytes.extend(part);
        bytes.extend(masked_crc(part).to_le_bytes());
    }
    bytes
}

fn scalars(round: &Metrics, spec: &Spec) -> Vec<Value> {
    let mut all = Vec::new();
    let mut add = |group: &str, name: &str, value: f64| {
        all.push(Value { tag: format!("{group}/{name}"), number: Some(value as f32) })
    };
    add("result", "champion", round.champion);
    add("result", "champion_sem", round.champion_sem);
    add("result", "best", round.best);
    add("result", "mean", round.mean);
    add("life", "mean_ticks", round.mean_ticks);
    for (ending, share) in
        spec.endings.iter().zip(round.endings).filter(|(ending, _)| ending.can_happen)
    {
        add("life", ending.name, share);
    }
    if spec.can_win {
        add("life", "wins", round.wins);
    }
    add("training", "generation", round.generation as f64);
    add("training", "mutation_rate", round.mutation_rate);
    if round.species > 0 {
        add("training", "species", round.species as f64);
    }
    if let Some(change) = round.table_change {
        add("training", "table_change", change);
    }
    all
}

/// TFRecord's checksum.
fn masked_crc(bytes: &[u8]) -> u32 {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8)
}

#[derive(Message)]
struct Event {
    #[prost(double, tag = 1)]
    wall_time: f64,
    #[prost(int64, tag = 2)]
    step: i64,
    #[prost(string, optional, tag = 3)]
    file_version: Option<String>,
    #[prost(message, optional, tag = 5)]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = 1)]
    value: Vec<Value>,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = 1)]
    tag: String,
    /// `simple_value`. It is optional so that a zero is written too.
    #[prost(float, optional, tag = 2)]
    number: Option<f32>,
}
