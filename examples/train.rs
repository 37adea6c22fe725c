//! Trains snakes for a small arena, and then measures the champion.
//!
//! ```sh
//! cargo run --release --example train
//! ```

use std::ops::ControlFlow;
use std::path::Path;

use snakepit::arena::Rules;
use snakepit::backend::{Backend, BackendOptions, Demand};
use snakepit::run::{Config, Model, Run, Steps, evaluate};

fn main() -> snakepit::Result<()> {
    let config = Config {
        population: Some(256),
        seed: Some(1),
        steps: Some(Steps(30_000_000)),
        rules: Rules { width: 1200, height: 800, ..Rules::default() },
        ..Config::default()
    };
    let mut run = Run::create_numbered(Path::new("runs"), config)?;
    println!("training {} on {}", run.folder().display(), run.backend());

    let mut printed = 0;
    run.train(|run| {
        for round in &run.history()[printed..] {
            println!(
                "generation {:3}: best {:2}, mean {:5.2}",
                round.generation, round.best, round.mean
            );
        }
        printed = run.history().len();
        ControlFlow::Continue(())
    })?;

    let model = Model::load(run.folder())?;
    let mut backend =
        Backend::for_world(&model.world(), &BackendOptions::default(), Demand::Episodes(1000))?;
    let summary = evaluate(&mut backend, &model.agent(), 1000, 0, |_| ())?;
    println!("the champion eats {:.1} ± {:.1} nibbles a life", summary.mean, summary.sem);
    Ok(())
}
