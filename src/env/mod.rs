//! What any world offers: its spaces, a batch of environments, and the outcome of an episode.

mod fitness;
mod list;
mod observations;
mod outcome;
mod spec;
pub(crate) mod state;
mod tally;
mod topology;
mod vec_env;
mod words;

pub use fitness::{Fitness, FitnessSettings};
pub use list::{Env, EnvList};
pub(crate) use observations::state_of;
pub use observations::{Encoding, Observations};
pub(crate) use outcome::MAX_COUNT;
pub use outcome::{Ending, EndingSpec, Outcome};
pub use spec::{Actions, Spec, Symmetry};
pub(crate) use tally::mean_and_variance;
pub use tally::{Summary, Tally};
pub use topology::{ExtraInput, ExtraInputs, NetworkSettings, Topology};
pub use vec_env::{Buffers, Step, VecEnv};
pub use words::Figure;
pub(crate) use words::counted;
