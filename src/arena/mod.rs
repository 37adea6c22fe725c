//! The continuous world, in fixed point. It knows no learner, no device and no file.
//!
//! An [`Arena`] is plain data. To advance many, a backend loads them into a batch, which holds one
//! snake in each SIMD lane. [`Stepper`] runs the same stages on one arena, one stage at a time.

pub(crate) mod batch;
pub(crate) mod block;
pub(crate) mod brain;
pub(crate) mod dice;
mod genome;
pub(crate) mod inertia;
pub(crate) mod lanes;
pub(crate) mod motion;
pub(crate) mod nibbles;
pub(crate) mod physics;
mod rules;
pub(crate) mod sense;
mod state;
mod stepper;
pub(crate) mod tables;
pub(crate) mod think;
mod trail;
mod troupe;
pub mod units;

pub use batch::Pen;
pub use brain::Brain;
pub use genome::{Genome, HIDDEN, INPUTS, Layer, OUTPUTS, SECTORS};
pub use physics::Physics;
pub use rules::Rules;
pub use sense::{Kind, Vision};
pub use state::{Arena, Nibble, Snake};
pub use stepper::Stepper;
pub use think::Thought;
pub use troupe::Troupe;
pub use units::{Heading, Health, Point, Turn};
