//! Turns of a duel a second, on one core. `.ci/robocode speed` times Robocode beside it.

use std::ops::ControlFlow;
use std::time::Instant;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use snakepit::backend::{Backend, BackendOptions};
use snakepit::run::{Config, Model, Run, play};

const ROUNDS: usize = 500;

fn rounds(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tank");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for (name, opponent) in [
        ("tank:fire", "walls"),
        ("tank:fire", "crazy"),
        ("tank:random", "fire"),
        ("champion-tank", "crazy"),
    ] {
        let model = Model::built_in(name).unwrap();
        let world =
            model.world().with_rules(format!("opponent = '{opponent}'").parse().unwrap()).unwrap();
        let options = BackendOptions { threads: Some(1), ..BackendOptions::default() };
        let mut backend = Backend::for_world(&world, &options, Default::default()).unwrap();
        let mut turns = || {
            let outcomes = play(&mut backend, &[model.agent()], ROUNDS, 0, |_| ()).unwrap();
            outcomes.iter().map(|outcome| u64::from(outcome.ticks)).sum()
        };
        group.throughput(Throughput::Elements(turns()));
        group.bench_function(format!("{name} against {opponent}"), |bencher| {
            bencher.iter(&mut turns)
        });
    }
    let train = || {
        let folder = tempfile::tempdir().unwrap();
        let config =
            Config::from_toml("algorithm = 'q-learning'\nseed = 1\nsteps = '2M'\nthreads = 1");
        let (mut run, began) =
            (Run::create(folder.path(), config.unwrap()).unwrap(), Instant::now());
        run.train(|_| ControlFlow::Continue(())).unwrap();
        (run.steps(), began.elapsed())
    };
    group.throughput(Throughput::Elements(train().0));
    group.bench_function("q-learning against fire", |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| train().1).sum())
    });
}

criterion_group!(benches, rounds);
criterion_main!(benches);
