//! `snakepit sweep`

use std::path::PathBuf;

use super::output::{self, quoted};
use super::run_args::TrainingArgs;
use super::signals::{self, EXIT_INTERRUPTED};
use super::{episode, progress};
use crate::env::counted;
use crate::run::{
    ConfigFile, SettingSummary, Sweep, SweepEvent, SweepResults, Variation, parse_count,
};

/// Train every combination of some settings over several seeds, and compare their champions
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    snakepit sweep --vary ga.mutation.sigma=2,5,10 --seeds 3 --steps 50M --out sigma\n  \
    snakepit sweep --vary algorithm=ga,es --vary rules.nibbles=2,8 --out grid\n\n\
    The same command goes on with a sweep that was stopped.")]
pub struct Args {
    /// A key of the config, and the values to try. Each value is TOML, or a bare word
    #[arg(long, value_name = "KEY=A,B,C")]
    vary: Vec<Variation>,
    /// How many seeds each setting gets. They count up from --seed, or from 1
    #[arg(long, value_name = "N", default_value_t = 3)]
    seeds: usize,
    /// The folder for the runs, results.csv, summary.csv and curves.svg
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many episodes each champion plays
    #[arg(long, value_name = "N", default_value_t = episode::EPISODES, value_parser = parse_count)]
    episodes: usize,
    /// Print the table of settings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    training: TrainingArgs,
}

pub fn run(args: &Args) -> anyhow::Result<u8> {
    for key in args.vary.iter().map(Variation::key) {
        let is_hardware =
            ConfigFile::HARDWARE.iter().any(|table| key.split('.').next() == Some(table));
        anyhow::ensure!(!is_hardware, "`{key}` never changes a result, so it cannot be varied");
        anyhow::ensure!(
            !args.training.gives(key),
            "`{key}` is varied, so `--{key}` cannot be given too"
        );
    }
    let (go_on, settings) = (signals::watch()?, args.training.settings.read()?);
    let configure = |assignments: &[String]| {
        let mut settings = settings.clone();
        settings.set(assignments)?;
        args.training.config(settings)
    };
    let sweep = Sweep::new(&args.out, &args.vary, args.seeds, args.episodes, configure)?;
    let (runs, folder) = (sweep.runs(), args.out.display());
    let done = runs - sweep.remaining();
    let before = if done > 0 { format!(", {done} of them done before") } else { String::new() };
    output::note(format_args!("Sweeping {folder}: {}{before}", counted(runs, "runs")));

    let bar =
        progress::bar(runs as u64, "{pos}/{len} runs, {elapsed} so far").with_position(done as u64);
    let results = sweep.run(|event| {
        match event {
            SweepEvent::Working => bar.tick(),
            SweepEvent::Finished { folder, result } => {
                bar.inc(1);
                let line = format!("{}/{runs}  {}: {result}", bar.position(), folder.display());
                bar.suspend(|| output::note(line));
            }
        }
        go_on()
    })?;
    drop(bar);

    let left = runs - results.settings.iter().map(|setting| setting.seeds).sum::<usize>();
    if left > 0 {
        output::note(format_args!(
            "Stopped with {} to go. The same command goes on.",
            counted(left, "runs")
        ));
    }
    if args.json {
        output::json(&results)?;
    } else if left < runs {
        let folder = quoted(&args.out);
        output::result(format_args!(
            "{}\n\nEach champion played the same {}. An interval is over seeds.\n\
             {folder} has results.csv, summary.csv and curves.svg.",
            table(&results),
            counted(args.episodes, "episodes")
        ))?;
    }
    Ok(if left > 0 { EXIT_INTERRUPTED } else { 0 })
}

/// The settings, best first.
fn table(SweepResults { keys, settings }: &SweepResults) -> String {
    let mut settings = Vec::from_iter(settings);
    settings.sort_by(|a, b| a.unit.cmp(&b.unit).then(b.mean.total_cmp(&a.mean)));
    let header = [&keys[..], &["seeds", "mean", "95% interval"].map(String::from)].concat();
    let row = |SettingSummary { values, seeds, unit, mean, interval }: &SettingSummary| {
        let interval = interval
            .map_or("needs two seeds".into(), |[low, high]| format!("{low:.1} to {high:.1}"));
        [&values[..], &[seeds.to_string(), format!("{mean:.1} {unit}"), interval]].concat()
    };
    let rows = Vec::from_iter([header].into_iter().chain(settings.into_iter().map(row)));
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max);
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    };
    Vec::from_iter(rows.iter().map(line)).join("\n")
}
