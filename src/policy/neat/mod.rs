//! Networks of any feed-forward shape, as NEAT breeds them.

mod genome;
mod network;
mod text;

pub use genome::{Link, NeatGenome, Node};
pub(super) use network::LANES;
pub use network::NeatNetwork;
