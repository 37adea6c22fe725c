//! Steps a second on one core: the `cpu` backend against the plain `f64` baseline.
//!
//! `tick` is a population in steady play, as in `snakepit bench`. `episodes` plays lives from birth
//! to death, stragglers included.

#[path = "../tests/plain/mod.rs"]
mod plain;

use std::ops::ControlFlow;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use snakepit::arena::{Engine, Rules};
use snakepit::backend::{Backend, BackendKind, BackendOptions, Episodes};
use snakepit::bench::Workload;
use snakepit::run::{Config, Run, Steps};

const SNAKES: usize = 4096;

fn steps(criterion: &mut Criterion) {
    let rules = Rules::default();
    let options = BackendOptions { threads: Some(1), ..BackendOptions::of(BackendKind::Cpu) };
    let mut backend =
        Backend::for_world(&rules.world().unwrap(), &options, Default::default()).unwrap();
    println!("backend: {backend}");

    for (workload, baseline_episodes, episodes) in
        [(Workload::Short, 8, SNAKES), (Workload::Long, 2, 512)]
    {
        let genome = workload.ancestor();
        let mut group = criterion.benchmark_group(workload.to_string());
        group
            .sampling_mode(SamplingMode::Flat)
            .sample_size(10)
            .warm_up_time(Duration::from_millis(500));
        // Every call of a player takes the same number of steps as the one that counts them.
        let mut bench = |path: &str, play: &mut dyn FnMut() -> u64| {
            group.throughput(Throughput::Elements(play()));
            group.bench_function(path, |bencher| bencher.iter(&mut *play));
        };
        bench("baseline", &mut || {
            let play =
                |seed| plain::World::new(&rules, seed).play(&genome.0, plain::Walls::Sampled);
            (0..baseline_episodes).map(|seed| u64::from(play(seed).ticks)).sum()
        });
        let engine = Engine::of(&mut backend).unwrap();
        let mut population = workload.populate(engine.physics(), SNAKES).unwrap();
        bench("tick", &mut || engine.advance(&mut population, 128).unwrap());
        bench("episodes", &mut || {
            // Each snake has its own copy of the weights, as in training.
            let setup = |episode| (genome.clone().into(), episode as u64);
            let outcomes = Episodes::play_all(&mut backend, episodes, setup).unwrap();
            outcomes.iter().map(|outcome| u64::from(outcome.ticks)).sum()
        });
    }
}

/// Crossover, mutation and repacking for play, on one core.
fn breeding(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let config = Config {
        population: Some(SNAKES),
        steps: Some(Steps(1)),
        backend: BackendKind::Cpu,
        ..Config::default()
    };
    let mut run = Run::create(folder.path(), config).unwrap();
    run.train(|_| ControlFlow::Continue(())).unwrap();
    let mut group = criterion.benchmark_group("breeding");
    group.throughput(Throughput::Elements(256));
    let mut firsts = (0..SNAKES).step_by(256).cycle();
    group.bench_function("children", |bencher| {
        bencher.iter(|| firsts.next().map(|first| run.samples(first..first + 256)))
    });
}

criterion_group!(benches, steps, breeding);
criterion_main!(benches);
