//! `snakepit eval`

use std::path::PathBuf;

use snakepit::World;
use snakepit::agent::Agent;
use snakepit::backend::{Backend, BackendOptions, Cluster, Demand, Summary};
use snakepit::run::{ConfigFile, Gap, Standing, compare, parse_count};

use super::hardware::{self, HardwareArgs};
use super::rules::{self, ChosenRules};
use super::{output, progress};

/// Measure a snake over episodes that it has never played, or compare several on the same ones
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit eval runs/1 --episodes 10000\n  snakepit eval runs/1 runs/2 champion"
)]
pub struct Args {
    /// A .dna, .genome or .onnx file; a run, for its champion under its rules; or a built-in snake: champion, champion-neat or champion-dqn
    #[arg(value_name = "MODEL|RUN", required = true)]
    models: Vec<PathBuf>,
    /// How many episodes each plays, such as 10k
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = parse_count)]
    episodes: usize,
    /// Which episodes to play
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take the hardware, and any [rules] or [grid], from this TOML file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: HardwareArgs,
}

pub fn run(args: &Args, cluster: Cluster) -> anyhow::Result<()> {
    let file = rules::read_config(args.config.as_deref())?;
    let (agents, rules) = load(args, file.as_ref())?;
    let world = rules[0].world.clone();
    let mut config = file.map(ConfigFile::into_config).transpose()?.unwrap_or_default();
    let total = args.episodes.saturating_mul(agents.len());
    config.apply(&args.hardware.overrides());
    let options = BackendOptions { gpu_turn: cluster.rank_on_host(), ..config.backend_options() };
    let demand = Demand::Episodes(total.div_ceil(cluster.ranks()));
    let mut backend = Backend::for_world(&world, &options, demand)?;
    backend.join(cluster);
    hardware::announce(&backend);
    if cluster.rank() > 0 {
        return Ok(compare(&mut backend, &agents, args.episodes, args.seed, |_| ()).map(drop)?);
    }
    rules.iter().for_each(ChosenRules::announce);

    let bar = progress::bar(total as u64, "{pos}/{len} episodes, {eta} left");
    let standings = compare(&mut backend, &agents, args.episodes, args.seed, |ended| {
        bar.set_position(ended as u64)
    })?;
    drop(bar);
    hardware::announce_note(&backend);
    let names: Vec<_> = args.models.iter().map(|path| path.display().to_string()).collect();
    match (&standings[..], args.json) {
        ([alone], true) => output::json(&alone.summary),
        ([alone], false) => output::result(describe(&alone.summary, &world)),
        (_, true) => {
            let rows: Vec<_> = names
                .iter()
                .zip(&standings)
                .map(|(model, standing)| Row { model, standing })
                .collect();
            output::json(&serde_json::json!({ "models": rows }))
        }
        (_, false) => output::result(table(&names, &standings, &world)),
    }
}

#[derive(serde::Serialize)]
struct Row<'a> {
    model: &'a str,
    #[serde(flatten)]
    standing: &'a Standing,
}

/// The agents, and the rules of each, which must be the same. There is at least one.
fn load(
    args: &Args,
    config: Option<&ConfigFile>,
) -> anyhow::Result<(Vec<Agent>, Vec<ChosenRules>)> {
    let (mut agents, mut all) = (Vec::new(), Vec::<ChosenRules>::new());
    for path in &args.models {
        let (model, rules) = rules::load_model(path, config)?;
        let problem = match (&all.first().unwrap_or(&rules).world, &rules.world) {
            (first, world) if first == world => None,
            (World::Arena(_), World::Arena(_)) => {
                Some("have different rules; choose one set with `--config` and a [rules] table")
            }
            (World::Grid(_), World::Grid(_)) => {
                Some("have different boards; choose one with `--config` and a [grid] table")
            }
            _ => Some("play in different worlds"),
        };
        if let Some(problem) = problem {
            anyhow::bail!("{} and {} {problem}", args.models[0].display(), path.display());
        }
        agents.push(model.agent());
        all.push(rules);
    }
    Ok((agents, all))
}

fn table(names: &[String], standings: &[Standing], world: &World) -> String {
    let width = names.iter().map(|name| name.chars().count()).fold("model".len(), usize::max);
    let are_compared = standings.iter().any(|standing| standing.behind.is_some());
    let (mean, gap) =
        (format!("mean {}", world.food()), if are_compared { "behind by" } else { "" });
    let mut lines = vec![format!("{:width$}  {mean:>15}  {:>5}  {gap:>15}", "model", "best")];
    for (name, Standing { summary, behind }) in names.iter().zip(standings) {
        let (gap, verdict) = match *behind {
            None => (String::new(), if are_compared { "the leader" } else { "" }),
            Some(Gap { mean, sem, significant }) => {
                let verdict = match significant {
                    Some(true) => "beyond sampling error",
                    Some(false) => "within sampling error",
                    None => "too few episodes to tell",
                };
                (output::with_error(mean, sem, 2), verdict)
            }
        };
        let mean = output::with_error(summary.mean, summary.sem, 2);
        lines.push(format!("{name:width$}  {mean:>15}  {:5}  {gap:>15}  {verdict}", summary.max));
    }
    let episodes = standings[0].summary.episodes;
    lines.push(match are_compared {
        true => format!("\nAll played the same {episodes} episodes. ± is a standard error."),
        false => format!(
            "\nEach played {episodes} episodes. NEAT and DQN networks play different games, so they are not ranked. \
             ± is a standard error."
        ),
    });
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

fn describe(summary: &Summary, world: &World) -> String {
    let Summary { episodes, mean, sem, max, mean_ticks, deaths, wins } = *summary;
    let [wall, itself, starved, timeout] = <[f64; 4]>::from(deaths).map(|share| 100.0 * share);
    let error = if sem > 0.0 { "standard error" } else { "in every episode" };
    let mean = output::with_error(mean, sem, 2);
    let rest = match world {
        World::Arena(_) => format!(", timeout {timeout:.1}%"),
        World::Grid(board) => format!("\nwins      {:.1}%, on {board}", 100.0 * wins),
    };
    format!(
        "episodes  {episodes}\n\
         {:9} mean {mean} ({error}), best {max}\n\
         ticks     mean {mean_ticks:.0}\n\
         deaths    wall {wall:.1}%, self {itself:.1}%, starved {starved:.1}%{rest}",
        world.food()
    )
}
