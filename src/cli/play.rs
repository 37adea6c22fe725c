//! `snakepit play`

use std::path::PathBuf;

use snakepit::run::{Config, Model};
use snakepit::viewer::Programme;

/// Steer a snake with the left and right arrow keys
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  snakepit play\n  snakepit play runs/1")]
pub struct Args {
    /// A rival for the nibbles: a `.dna` file, a run, or `champion`
    #[arg(value_name = "MODEL|RUN")]
    rival: Option<PathBuf>,
    /// Take the rules from this TOML file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let rival = args.rival.as_deref().map(Model::load).transpose()?;
    let mut rules = rival.as_ref().map(|rival| rival.rules.clone()).unwrap_or_default();
    if let Some(path) = &args.config {
        rules = Config::load_for(path, &rules)?.rules;
    }
    Ok(super::view::connect()?
        .show(Programme::Play(rules, rival.map(|rival| rival.genome.into())))?)
}
