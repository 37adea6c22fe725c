//! The continuous world, in fixed point.
//!
//! An [`Arena`] is plain data. To advance many, an [`Engine`] loads them into blocks, which hold one
//! snake in each SIMD lane, or hands them to a GPU. [`Stepper`] runs the same stages on one arena,
//! one stage at a time.

mod auto_reset;
pub(crate) mod batch;
mod block;
mod diagram;
mod dot;
pub(crate) mod engine;
mod envs;
mod episode;
mod extra;
mod genome;
mod inertia;
mod lanes;
mod motion;
mod network;
mod nibbles;
mod objects;
mod overlap;
mod physics;
mod player;
mod rng;
mod rules;
mod scene;
mod sense;
mod spec;
mod state;
mod stepper;
mod tables;
mod think;
pub mod units;
mod view;
mod vision;
mod world;

pub use auto_reset::AutoReset;
pub use batch::Handler;
pub use engine::{Engine, Split, compute_shaders};
pub use genome::{Genome, HIDDEN, INPUTS, OUTPUTS, SECTORS};
pub use network::PackedNetwork;
pub use physics::Physics;
pub use rules::Rules;
pub use scene::{scene, segment_colour};
pub use state::{Arena, Nibble, Snake};
pub use stepper::Stepper;
pub use think::Activity;
pub use units::{Heading, Health, Point, Turn};
pub use vision::{Kind, Vision};
pub use world::ArenaWorld;
pub(super) use world::KIND;
