//! One training run: its config, its loop, its champion and its folder. And evaluating the result.

mod applicable;
mod budget;
mod champion;
mod champion_test;
mod checkpoint;
mod config;
mod config_file;
mod curves;
mod episode_choice;
mod episode_tables;
mod evaluation;
mod files;
mod folder;
mod fork;
#[cfg(test)]
mod fuzz;
mod history;
mod judge;
mod layout;
mod metrics;
mod model;
mod model_file;
mod opponents;
mod outputs;
mod ranks;
mod saved;
mod session;
mod settings;
mod sweep;
mod tables;
mod target;
mod tensorboard;
mod trainer;

pub use budget::{Steps, TimeLimit, parse_count};
pub use champion::{Champion, ChampionSettings};
pub use config::{Config, Overrides};
pub use config_file::{ConfigFile, RulesSource};
pub use curves::{learning_curves, metric_curves};
pub use episode_choice::EpisodeChoice;
pub use episode_tables::{write_outcomes, write_trace};
pub use evaluation::{
    Gap, Standing, by_opponent, compare, episode_seed, evaluate, play, standings, try_play,
};
pub use metrics::Metrics;
pub use model::Model;
pub use model_file::is_model_name;
pub use saved::SavedRun;
pub use session::{Ending, Run};
pub(crate) use settings::Settings;
pub use sweep::{SettingSummary, Sweep, SweepEvent, SweepResults, Variation};
pub(crate) use trainer::Trainer;
