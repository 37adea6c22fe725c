//! Results and counts, as people read them.

use serde::{Serialize, Serializer};

/// A result, which is written as an integer if it is whole, and shown to at most two decimals.
pub struct Figure(pub f64);

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        ((self.0 * 100.0).round() / 100.0).fmt(f)
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 as i64 {
            whole if whole as f64 == self.0 => serializer.serialize_i64(whole),
            _ => serializer.serialize_f64(self.0),
        }
    }
}

/// An amount and what it counts, which is given in the plural: `3 nibbles`, but `1 nibble`.
pub(crate) fn counted(amount: impl std::fmt::Display, plural: &str) -> String {
    match amount.to_string() {
        one if one == "1" => format!("1 {}", plural.strip_suffix('s').unwrap_or(plural)),
        amount => format!("{amount} {plural}"),
    }
}
