//! `snakepit eval`

use std::path::PathBuf;

use snakepit::arena::{Physics, Rules};
use snakepit::backend::{Backend, BackendOptions, Cluster, Demand, Summary};
use snakepit::run::{Config, Model, evaluate};

use super::hardware::{self, HardwareArgs};
use super::{output, progress};

/// Measure a snake over episodes that it has never played
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snakepit eval runs/1 --episodes 10000")]
pub struct Args {
    /// A `.dna` file, or a run folder for its champion under its rules
    #[arg(value_name = "MODEL|RUN")]
    model: PathBuf,
    /// How many episodes to play
    #[arg(long, value_name = "N", default_value_t = 1000)]
    episodes: usize,
    /// Which episodes to play
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take the hardware, and any [rules], from this TOML file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: HardwareArgs,
}

pub fn run(args: &Args, cluster: Cluster) -> anyhow::Result<()> {
    let Model { genome, rules } = Model::load(&args.model)?;
    let mut config = match &args.config {
        Some(path) => Config::load_for(path, &rules)?,
        None => Config { rules, ..Config::default() },
    };
    config.apply(&args.hardware.overrides());
    let options = BackendOptions { gpu_turn: cluster.rank_on_host(), ..config.backend_options() };
    let demand = Demand::Episodes(args.episodes.div_ceil(cluster.ranks()));
    let mut backend = Backend::open(Physics::new(&config.rules)?, &options, demand)?;
    backend.join(cluster);
    hardware::announce(&backend);
    if cluster.rank() > 0 {
        return Ok(evaluate(&mut backend, &genome, args.episodes, args.seed, |_| ()).map(drop)?);
    }
    if config.rules != Rules::default() {
        output::note(
            "Note: these are not the default rules, so the result compares only with others under them",
        );
    }

    let bar = progress::bar(args.episodes as u64, "{pos}/{len} episodes, {eta} left");
    let summary = evaluate(&mut backend, &genome, args.episodes, args.seed, |ended| {
        bar.set_position(ended as u64)
    })?;
    drop(bar);
    if args.json { output::json(&summary) } else { output::result(describe(&summary)) }
}

fn describe(summary: &Summary) -> String {
    let Summary { episodes, mean, sem, max, mean_ticks, deaths } = *summary;
    let [wall, itself, starved, timeout] = <[f64; 4]>::from(deaths).map(|share| 100.0 * share);
    format!(
        "episodes  {episodes}\n\
         nibbles   mean {mean:.2} ± {sem:.2} (standard error), best {max}\n\
         ticks     mean {mean_ticks:.0}\n\
         deaths    wall {wall:.1}%, self {itself:.1}%, starved {starved:.1}%, timeout {timeout:.1}%"
    )
}
