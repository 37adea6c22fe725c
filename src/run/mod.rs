//! One training run: its config, its loop, its champion and its folder. And evaluating the result.

mod budget;
mod champion;
mod checkpoint;
mod config;
mod files;
mod folder;
mod footprint;
mod metrics;
mod model;
mod ranks;
mod saved;
mod session;
mod trainer;

pub use budget::{Steps, TimeLimit};
pub use champion::{Champion, ChampionSettings};
pub use config::{Config, Overrides};
pub use files::save_genome;
pub use metrics::Metrics;
pub use model::{Model, evaluate};
pub use saved::SavedRun;
pub use session::{Ending, Run};
