//! What any world offers: its spaces, a batch of environments, and the outcome of an episode.

mod list;
mod outcome;
mod spec;
pub(crate) mod state;
mod tally;
mod vec_env;

pub use list::{Env, EnvList};
pub(crate) use outcome::MAX_COUNT;
pub use outcome::{Ending, EndingSpec, Outcome};
pub use spec::{Actions, Observations, Spec, Symmetry};
pub(crate) use tally::{Figure, mean_and_variance};
pub use tally::{Summary, Tally};
pub use vec_env::{Buffers, Step, VecEnv};
