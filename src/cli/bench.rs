//! `snakepit bench`

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use super::destination::{Destination, Force};
use super::settings::SettingsArgs;
use super::{output, progress};
use crate::backend::ResidentTuning;
use crate::bench::{Crossover, Machine, Plan, Rate, Report, Row};
use crate::run::{Steps, parse_count};

/// Time the CPU against each GPU, for inference alone, the whole tick and a whole run
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  snakepit bench --quick\n  snakepit bench --json > bench.json")]
pub struct Args {
    /// Take under 30 seconds, and not about 5 minutes
    #[arg(long)]
    quick: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Where to draw throughput against population
    #[arg(long, value_name = "FILE.svg", default_value = "bench.svg")]
    chart: PathBuf,
    /// The populations to time, with commas between [default: 64 to 1048576]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = parse_count)]
    population: Vec<usize>,
    #[command(flatten)]
    settings: SettingsArgs,
    /// Threads for the paths that use more than one [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Time gpu-resident with other lanes/ticks/slots too, at a population of 131072 by default
    #[arg(long, conflicts_with = "cpu_only")]
    sweep: bool,
    /// Leave the GPUs out
    #[arg(long)]
    cpu_only: bool,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut plan = if args.quick { Plan::quick() } else { Plan::full() };
    if args.sweep {
        plan.populations = vec![ResidentTuning::default().slots];
    }
    if !args.population.is_empty() {
        plan.time = plan
            .time
            .mul_f64((args.population.len() as f64 / plan.populations.len() as f64).min(1.0));
        plan.populations.clone_from(&args.population);
    }
    plan.configure(&args.settings.read()?)?;
    if args.sweep {
        (plan.tunings, plan.run_limit) = (plan.tunings[0].neighbours(), Duration::ZERO);
    }
    (plan.threads, plan.gpus) = (args.threads.or(plan.threads), !args.cpu_only);

    let chart = Destination::new(&args.chart, &["svg"], &args.force)?;

    let bar = progress::bar(1, "{pos}/{len} rows, {elapsed}");
    let report = plan.run(|done, rows| {
        bar.set_length(rows as u64);
        bar.set_position(done as u64);
    })?;
    drop(bar);
    if args.json { output::json(&report) } else { output::result(describe(&report)?) }?;
    chart.write(report.to_svg()?.as_bytes())?;
    output::note(format_args!("Drew the chart in {}", args.chart.display()));
    Ok(())
}

fn describe(report: &Report) -> Result<String, std::fmt::Error> {
    let Machine { cpu, threads, os, adapters, .. } = &report.hardware;
    let mut text = format!("cpu    {cpu}, {}, {os}\n", crate::env::counted(threads, "threads"));
    for (index, adapter) in adapters.iter().enumerate() {
        writeln!(text, "gpu {index}  {adapter}")?;
    }
    if let Some(world) = report.rules.world().ok().filter(|world| !world.has_default_rules()) {
        writeln!(text, "rules  {world}")?;
    }
    writeln!(text, "net    {}", report.network)?;
    writeln!(
        text,
        "All paths gave the same bytes. Rates are steps a second: the median, ± half the interquartile range.\n\
         A whole run is a generation of ga and a champion test. One that takes too long is left out."
    )?;
    for rows in report.rows.chunk_by(|a, b| a.workload == b.workload) {
        write_rates(&mut text, rows)?;
        write_splits(&mut text, rows)?;
    }
    writeln!(text)?;
    for (index, crossover) in report.crossovers.iter().enumerate() {
        if index == 0 {
            writeln!(text, "The population from which each overtakes the CPU:")?;
        }
        let Crossover { workload, path, tick, inference, run } = crossover;
        let from =
            |snakes: &Option<usize>| snakes.map_or("none".into(), |snakes| snakes.to_string());
        write!(text, "{path}, {workload}: whole tick {}, whole run {}", from(tick), from(run))?;
        if path.tuning.is_none() {
            write!(text, ", inference {}", from(inference))?;
        }
        writeln!(text)?;
    }
    for reason in &report.skipped {
        writeln!(text, "Skipped: {reason}")?;
    }
    Ok(text.trim_end().into())
}

fn write_rates(text: &mut String, rows: &[Row]) -> std::fmt::Result {
    let width = rows.iter().map(|row| row.path.to_string().len()).max().unwrap_or(0);
    let shown = |rate: Rate| format!("{} ±{:3.0}%", Steps(rate.median as u64), 100.0 * rate.spread);
    writeln!(
        text,
        "\n{:8} {:>8}  {:width$} {:>6} {:>13} {:>13} {:>10}",
        "workload", "snakes", "path", "length", "whole tick", "inference", "whole run"
    )?;
    rows.iter().try_for_each(|Row { workload, snakes, path, tick, inference, run, .. }| {
        let run = run.map_or("-".into(), |run| Steps(run.rate() as u64).to_string());
        let (length, tick, inference) =
            (tick.mean_length, shown(*tick), inference.map_or("-".into(), shown));
        writeln!(
            text,
            "{workload:8} {snakes:8}  {path:width$} {length:6.1} {tick:>13} {inference:>13} {run:>10}"
        )
    })
}

fn write_splits(text: &mut String, rows: &[Row]) -> std::fmt::Result {
    let splits = rows.iter().filter_map(|row| Some((row, row.split?)));
    for (index, (Row { workload, snakes, path, .. }, split)) in splits.enumerate() {
        if index == 0 {
            writeln!(
                text,
                "\nA GPU's tick with nothing overlapped, in nanoseconds and bytes a step:"
            )?;
            let columns = ["packing", "upload", "kernel", "readback", "physics", "sent", "read"]
                .map(|name| format!("{name:>9}"));
            writeln!(text, "{:8} {:>8}  {:16}{}", "workload", "snakes", "path", columns.concat())?;
        }
        let times = [
            Some(split.packing),
            Some(split.upload),
            split.kernel,
            Some(split.readback),
            Some(split.physics),
        ];
        let figures = times.into_iter().chain([Some(split.bytes_sent), Some(split.bytes_read)]);
        let columns: String = figures
            .map(|figure| figure.map_or(format!("{:>9}", "-"), |figure| format!("{figure:9.1}")))
            .collect();
        writeln!(text, "{workload:8} {snakes:8}  {path:16}{columns}")?;
    }
    Ok(())
}
