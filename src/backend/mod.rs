//! Where work runs: the CPU's threads, any GPUs, and the ranks of a cluster. It knows no world.
//!
//! An episode's outcome is a pure function of the rules, a policy and a seed, so every backend gives
//! the same results, bit for bit. [`Episodes`] plays whole ones, and [`Envs`] lets the caller act.

mod cluster;
mod cpu;
mod envs;
mod episodes;
mod evaluator;
mod helpers;
mod open;
mod options;
mod simd;
mod stepping;
mod tuning;
mod whole;

pub use cluster::Cluster;
pub use cpu::Cpu;
pub use envs::Envs;
pub(crate) use envs::check_repeat;
pub use episodes::Episodes;
pub use evaluator::{Evaluator, Job, Progress, Queue, SavedEpisode};
pub use open::Backend;
pub use options::{BackendKind, BackendOptions, Demand};
pub use simd::SimdLevel;
pub use tuning::ResidentTuning;
pub use whole::WholeEpisodes;
