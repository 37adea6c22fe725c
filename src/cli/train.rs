//! `snakepit train`

use super::output::{self, quoted};
use super::progress::TrainingProgress;
use super::run_args::{self, RunArgs};
use super::signals::{self, EXIT_INTERRUPTED};
use crate::Error;
use crate::backend::Cluster;
use crate::env::counted;
use crate::run::{Ending, Run, Steps};

/// Train policies, and save the run with its champion
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  snakepit train\n  snakepit train --algorithm neat\n  \
    snakepit train --world grid --algorithm es --set grid.width=12\n  \
    snakepit train --backend gpu-resident --population 65536 --time 10m\n  \
    snakepit train --resume runs/1 --steps 2G\n  \
    snakepit train --fork runs/1 --set rules.nibbles=2")]
pub struct Args {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: &Args, cluster: Cluster) -> anyhow::Result<u8> {
    let go_on = signals::watch()?;
    let mut run = args.run.open(cluster)?;
    let is_leader = cluster.rank() == 0;
    let mut progress = is_leader.then(|| TrainingProgress::new(&run));
    let ending = run.train(move |run| {
        progress.iter_mut().for_each(|progress| progress.update(run));
        go_on()
    });
    if !is_leader {
        return Ok(ending.map(|_| 0)?);
    }
    let ending = ending.map_err(|error| with_advice(error, &run))?;
    report(&run, ending, args.json)?;
    Ok(if ending == Ending::Interrupted { EXIT_INTERRUPTED } else { 0 })
}

/// An error that stopped a run, with how to go on from there.
pub fn with_advice(error: Error, run: &Run) -> anyhow::Error {
    let advice = match error {
        Error::Displaced(_) => String::new(),
        _ => format!(
            "; `snakepit train --resume {}` goes on from its last save",
            quoted(run.folder())
        ),
    };
    anyhow::Error::from(error).context(format!("training stopped{advice}"))
}

pub fn report(run: &Run, ending: Ending, json: bool) -> anyhow::Result<()> {
    run_args::announce_notes(run);
    if json { output::json(&run.to_json(ending)) } else { output::result(describe(run, ending)) }
}

/// What the run made, and what to do next.
fn describe(run: &Run, ending: Ending) -> String {
    let (folder, seconds) = (quoted(run.folder()), run.time().as_secs_f64());
    let verb = match ending {
        Ending::Finished => "Finished",
        Ending::OutOfTime => "Out of time",
        Ending::ReachedTarget => "Reached the target",
        Ending::Interrupted => "Stopped",
    };
    let rate = Steps((run.steps() as f64 / seconds) as u64);
    let (generations, steps) = (run.generations(), counted(Steps(run.steps()), "steps"));
    let mut lines = vec![format!(
        "{verb} at generation {generations}: {steps} in {seconds:.1} s, {rate} a second."
    )];
    if let Some(champion) = run.champion() {
        let (score, path) = (champion.score(), run.champion_path());
        lines.push(format!(
            "The champion averages {} {} ({} test episodes): {}",
            output::with_error(score.mean, score.sem, 1),
            run.world().spec().unit,
            score.episodes,
            path.display()
        ));
        if let Some(target) = run.config().target.filter(|_| ending != Ending::ReachedTarget) {
            lines.push(format!(
                "It has not reached the target of {}.",
                run.world().spec().amount(target)
            ));
        }
        lines.push(format!("\nMeasure it:  snakepit eval {folder}"));
        if cfg!(feature = "viewer") {
            lines.push(format!("Watch it:    snakepit view {folder}"));
        }
    } else {
        lines.push("There is no champion yet, since the first generation has not ended.\n".into());
    }
    let more = if matches!(ending, Ending::Finished | Ending::ReachedTarget) {
        format!(" --steps {}", Steps(2 * run.steps().max(1)))
    } else {
        String::new()
    };
    lines.push(format!("Train on:    snakepit train --resume {folder}{more}"));
    lines.join("\n")
}
