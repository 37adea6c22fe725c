//! Shows what a larger population buys: `ga`'s champion after 40 generations at each size.
//!
//! ```sh
//! cargo run --release --example populations -- 101 102 103    # the seeds
//! ```

use std::ops::ControlFlow;

use snakepit::arena::Rules;
use snakepit::backend::{Backend, BackendOptions, Demand};
use snakepit::run::{Config, Model, Run, Steps, evaluate};

const GENERATIONS: u64 = 40;
const EPISODES: usize = 1000;

fn main() -> anyhow::Result<()> {
    let world = Rules::default().world()?;
    let mut backend =
        Backend::for_world(&world, &BackendOptions::default(), Demand::Episodes(EPISODES))?;
    for seed in std::env::args().skip(1) {
        for population in [256, 1024, 4096, 16_384] {
            let config = Config {
                population: Some(population),
                seed: Some(seed.parse()?),
                steps: Some(Steps(1 << 50)),
                ..Config::default()
            };
            let folder = tempfile::tempdir()?;
            let mut run = Run::create(folder.path(), config)?;
            run.train(|run| match run.generations() {
                ..GENERATIONS => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            })?;
            let score =
                evaluate(&mut backend, &Model::load(folder.path())?.agent(), EPISODES, 0, |_| ())?;
            println!(
                "seed {seed}, {population:5} snakes, {:>5} steps: {:.1} ± {:.1}",
                Steps(run.steps()).to_string(),
                score.mean,
                score.sem
            );
        }
    }
    Ok(())
}
