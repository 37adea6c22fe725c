//! What acts: networks of several kinds, tables, and the bytes of their files. It knows worlds only by their [`Spec`].

mod actor;
mod byte_network;
mod growth;
pub(crate) mod mlp;
mod neat;
mod network;
pub(crate) mod onnx;
pub(crate) mod safetensors;
pub(crate) mod table;

#[cfg(doc)]
use crate::env::Spec;
pub use actor::Actor;
pub(crate) use byte_network::{ACTION_GAIN, WEIGHT_UNIT};
pub use byte_network::{ByteNetwork, Shape};
pub use mlp::Mlp;
pub use neat::{Link, NeatGenome, NeatNetwork, Node};
pub use network::{Network, Policy, PolicyKind};
pub use onnx::{OnnxModel, to_onnx};
pub use table::QTable;
pub(crate) use table::first_maximum;

use crate::env::counted;

/// As in `48 inputs and 1 output`.
fn widths_in_words([inputs, outputs]: [usize; 2]) -> String {
    format!("{} and {}", counted(inputs, "inputs"), counted(outputs, "outputs"))
}
