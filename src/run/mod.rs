//! One training run: its config, its loop, its champion and its folder. And evaluating the result.

mod applicable;
mod budget;
mod champion;
mod checkpoint;
mod config;
mod config_file;
mod contest;
mod curves;
mod evaluation;
mod files;
mod folder;
mod footprint;
#[cfg(test)]
mod fuzz;
mod history;
mod judge;
mod metrics;
mod model;
mod outputs;
mod ranks;
mod saved;
mod session;
mod tensorboard;
mod trainer;

pub use budget::{Steps, TimeLimit, parse_count};
pub use champion::{Champion, ChampionSettings};
pub use config::{Config, GridSettings, Overrides};
pub use config_file::ConfigFile;
pub use curves::learning_curves;
pub use evaluation::{Gap, Standing, compare, episode_seed, evaluate};
pub use files::save_agent;
pub use metrics::Metrics;
pub use model::Model;
pub use saved::SavedRun;
pub use session::{Ending, Run};
pub(crate) use trainer::Trainer;
