//! `snakepit eval`

use std::path::PathBuf;

use serde_json::json;

use super::destination::{Destination, Force};
use super::episode::{self, EpisodeArgs};
use super::hardware::{self, HardwareArgs};
use super::output;
use super::settings::{self, SettingsArgs};
use crate::backend::{BackendOptions, Cluster};
use crate::env::{Figure, Outcome, Summary, Tally, counted};
use crate::run::{self, ConfigFile, Gap, Model, Standing, by_opponent, standings};
use crate::world::AnyWorld;

/// Measure a model over episodes that it has never played, or compare several on the same ones
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit eval runs/1 --episodes 10000\n  snakepit eval runs/1 runs/2 champion\n  \
    snakepit eval runs/1@16M runs/1 --per-episode episodes.csv\n  snakepit eval runs/1 --episode worst --trace worst.csv"
)]
pub struct Args {
    /// A .safetensors, .onnx, .dna or .genome file; a run, for its champion; RUN@STEPS, for a past one; or a built-in model such as champion
    #[arg(value_name = "MODEL|RUN", required = true)]
    models: Vec<PathBuf>,
    #[command(flatten)]
    episode: EpisodeArgs,
    /// Which episodes to play
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write a row for each episode: its number, result, ticks and ending
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["episode", "trace"])]
    per_episode: Option<PathBuf>,
    /// Write a row for each tick of one episode [default episode: a typical one]
    #[arg(long, value_name = "FILE.csv")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    settings: SettingsArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: HardwareArgs,
}

pub fn run(args: &Args, cluster: Cluster) -> anyhow::Result<()> {
    let settings = args.settings.read()?;
    let models = load(args, &settings, cluster)?;
    let mut config = settings.config()?;
    config.apply(&args.hardware.overrides());
    let options = BackendOptions { gpu_turn: cluster.rank_on_host(), ..config.backend_options() };
    if args.episode.episode.is_some() || args.trace.is_some() {
        anyhow::ensure!(models.len() == 1, "`--episode` and `--trace` take one model");
        return run_one(args, &models[0], &options, cluster);
    }
    let list = args.per_episode.as_deref().filter(|_| cluster.rank() == 0);
    let list = list.map(|path| Destination::new(path, &["csv"], &args.force)).transpose()?;
    let (episodes, mut outcomes) = (args.episode.episodes.unwrap_or(episode::EPISODES), Vec::new());
    for alike in models.chunk_by(|a, b| a.world() == b.world()) {
        let mut backend = episode::open(alike, episodes, &options, cluster)?;
        hardware::announce(&backend);
        outcomes.extend(episode::play(&mut backend, alike, episodes, args.seed)?);
        hardware::announce_note(&backend);
    }
    let (world, lives) = (models[0].world(), Vec::from_iter(outcomes.chunks(episodes)));
    let mut standings = standings(&lives);
    if models.iter().any(|model| model.world().game_rules() != world.game_rules()) {
        standings.iter_mut().for_each(|standing| standing.behind = None);
    }
    let names: Vec<_> = args.models.iter().map(|path| path.display().to_string()).collect();
    if let Some(list) = list {
        let named = Vec::from_iter(names.iter().map(String::as_str).zip(lives.iter().copied()));
        list.write_with(|out| Ok(run::write_outcomes(out, &world, args.seed, &named)?))?;
    }
    let to_json = |index: usize| {
        let (spec, mut row) = (world.spec(), standings[index].summary.to_json(&world.spec()));
        let against = opponents(&world, args.seed, lives[index]).map(|(name, summary)| {
            let mut row = summary.to_json(&spec);
            row["opponent"] = name.into();
            row
        });
        if !world.opponents().is_empty() {
            row["opponents"] = against.collect();
        }
        if names.len() > 1 {
            (row["model"], row["behind"]) = (json!(names[index]), json!(standings[index].behind));
        }
        row
    };
    let breakdown = breakdown(&names, &lives, &world, args.seed);
    match (&standings[..], args.json) {
        _ if cluster.rank() > 0 => Ok(()),
        ([_], true) => output::json(&to_json(0)),
        ([alone], false) => output::result(describe(&alone.summary, &world) + &breakdown),
        (_, true) => {
            output::json(&json!({ "models": Vec::from_iter((0..names.len()).map(to_json)) }))
        }
        (_, false) => output::result(table(&names, &standings, &world) + &breakdown),
    }
}

/// Each opponent that was met, and how that went.
fn opponents(
    world: &AnyWorld,
    seed: u64,
    outcomes: &[Outcome],
) -> impl Iterator<Item = (String, Summary)> {
    let all = world.opponents().into_iter().zip(by_opponent(&world.spec(), seed, outcomes));
    all.filter(|(_, summary)| summary.episodes > 0)
}

/// For each model, a row for each opponent, if there are several.
fn breakdown(names: &[String], lives: &[&[Outcome]], world: &AnyWorld, seed: u64) -> String {
    let (spec, mut text) = (world.spec(), String::new());
    let titles: Vec<_> = names.iter().map(|name| format!("{name} against")).collect();
    let width = titles
        .iter()
        .chain(&world.opponents())
        .map(|name| name.chars().count())
        .fold(0, usize::max);
    for (title, lives) in titles.iter().zip(lives).filter(|_| spec.opponents > 1) {
        text +=
            &format!("\n\n{title:width$}  episodes  {:>15}    wins", format!("mean {}", spec.unit));
        for (name, Summary { episodes, mean, sem, wins, .. }) in opponents(world, seed, lives) {
            let mean = output::with_error(mean, sem, 2);
            text += &format!("\n{name:width$}  {episodes:8}  {mean:>15}  {:5.1}%", 100.0 * wins);
        }
    }
    text
}

/// The models, whose rules must be the same but for their spaces. There is at least one.
fn load(args: &Args, settings: &ConfigFile, cluster: Cluster) -> anyhow::Result<Vec<Model>> {
    let load = |path: &PathBuf| settings::load_model(path, settings, &ConfigFile::HARDWARE);
    let loaded = args.models.iter().map(load).collect::<anyhow::Result<Vec<_>>>()?;
    let first = loaded[0].0.world();
    for (path, (model, _)) in args.models.iter().zip(&loaded) {
        let (world, both) =
            (model.world(), format!("{} and {}", args.models[0].display(), path.display()));
        anyhow::ensure!(world.kind().name == first.kind().name, "{both} play in different worlds");
        anyhow::ensure!(
            world.common_rules() == first.common_rules(),
            "{both} have different rules; choose one set with `--set`, or with `--config` and a [{}] table",
            first.kind().table
        );
    }
    if cluster.rank() == 0 {
        loaded.iter().for_each(|(model, source)| settings::announce(&model.world(), source));
    }
    Ok(loaded.into_iter().map(|(model, _)| model).collect())
}

/// Plays one episode, and perhaps writes its trace.
fn run_one(
    args: &Args,
    model: &Model,
    options: &BackendOptions,
    cluster: Cluster,
) -> anyhow::Result<()> {
    let trace = args
        .trace
        .as_deref()
        .map(|path| Destination::new(path, &["csv"], &args.force))
        .transpose()?;
    let number = args.episode.choose(model, args.seed, options, cluster)?;
    if cluster.rank() > 0 {
        return Ok(());
    }
    let (mut episode, spec) = (model.episode(args.seed, number)?, model.world().spec());
    if let Some(trace) = trace {
        trace.write_with(|out| Ok(run::write_trace(out, &mut *episode)?))?;
    }
    let outcome = loop {
        match episode.outcome() {
            Some(outcome) => break outcome,
            None => episode.step()?,
        }
    };
    let Outcome { result, ticks, ending, .. } = outcome;
    if args.json {
        let mut figures = Tally::from_iter([outcome]).summary().to_json(&spec);
        (figures["episode"], figures["result"]) = (json!(number), json!(Figure(result)));
        (figures["ticks"], figures["ending"]) = (json!(ticks), json!(spec.ending_name(ending)));
        return output::json(&figures);
    }
    let (result, ticks) = (spec.amount(result), counted(ticks, "ticks"));
    output::result(format_args!(
        "Episode {number}: {result} in {ticks}, and then it {}",
        spec.phrase(ending)
    ))
}

fn table(names: &[String], standings: &[Standing], world: &AnyWorld) -> String {
    let width = names.iter().map(|name| name.chars().count()).fold("model".len(), usize::max);
    let are_compared = standings.iter().any(|standing| standing.behind.is_some());
    let (mean, gap) =
        (format!("mean {}", world.spec().unit), if are_compared { "behind by" } else { "" });
    let wins =
        |text: String| if world.spec().can_win { format!("{text:>8}") } else { String::new() };
    let mut lines = vec![format!(
        "{:width$}  {mean:>15}  {:>6}{}  {gap:>15}",
        "model",
        "best",
        wins("wins".into())
    )];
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
        lines.push(format!(
            "{name:width$}  {mean:>15}  {:6}{}  {gap:>15}  {verdict}",
            Figure(summary.max),
            wins(format!("{:.1}%", 100.0 * summary.wins))
        ));
    }
    let episodes = counted(standings[0].summary.episodes, "episodes");
    lines.push(match are_compared {
        true => format!("\nAll played the same {episodes}. ± is a standard error."),
        false => format!(
            "\nEach played {episodes}. These models play different games, so they are not ranked. \
             ± is a standard error."
        ),
    });
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

fn describe(summary: &Summary, world: &AnyWorld) -> String {
    let (Summary { episodes, mean, sem, max, mean_ticks, endings, wins, .. }, spec) =
        (*summary, world.spec());
    let error = if sem > 0.0 { "standard error" } else { "in every episode" };
    let mean = output::with_error(mean, sem, 2);
    let endings = spec.endings.iter().zip(endings).filter(|(ending, _)| ending.can_happen);
    let endings: Vec<_> =
        endings.map(|(ending, share)| format!("{} {:.1}%", ending.name, 100.0 * share)).collect();
    let wins = if spec.can_win {
        format!("\nwins      {:.1}%, with {world}", 100.0 * wins)
    } else {
        String::new()
    };
    format!(
        "episodes  {episodes}\n\
         {:9} mean {mean} ({error}), best {}\n\
         ticks     mean {mean_ticks:.0}\n\
         deaths    {}{wins}",
        spec.unit,
        Figure(max),
        endings.join(", ")
    )
}
