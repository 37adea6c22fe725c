//! ONNX: writing any network as a model, and running models from elsewhere.

mod builder;
pub(super) mod export;
pub mod external_data;
mod runtime;

pub use runtime::{OnnxModel, on_runtime_thread};

use super::network::{Network, Policy};

/// The bytes of an `.onnx` file, in float32, from a `[batch, inputs]` `input` to a `[batch, outputs]`
/// `output`: a score for each discrete action, or each continuous one.
///
/// A table's scores are its values, so its export always chooses the best. A scripted player has none.
pub fn to_onnx(policy: &Policy) -> Vec<u8> {
    match policy.network() {
        Network::Table(table) => export::table(table),
        Network::Script(_) => Vec::new(),
        Network::Bytes(network) => export::bytes(network),
        Network::Neat(network) => export::neat(network),
        Network::Mlp(_) | Network::Onnx(_) => policy.to_bytes(),
    }
}
