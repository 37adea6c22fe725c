//! Whole games of the virus world a second, on one core, with every defender's steering.

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use snakepit::backend::{Backend, BackendOptions};
use snakepit::run::{Model, play};

const GAMES: usize = 200;

fn games(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("virus");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.throughput(Throughput::Elements(GAMES as u64));
    for (name, difficulty) in
        [("virus:greedy", "original"), ("virus:greedy", "hard"), ("champion-virus", "hard")]
    {
        let model = Model::built_in(name).unwrap();
        let world = model
            .world()
            .with_rules(format!("difficulty = '{difficulty}'").parse().unwrap())
            .unwrap();
        let options = BackendOptions { threads: Some(1), ..BackendOptions::default() };
        let mut backend = Backend::for_world(&world, &options, Default::default()).unwrap();
        group.bench_function(format!("{name} on {difficulty}"), |bencher| {
            bencher.iter(|| play(&mut backend, &[model.agent()], GAMES, 0, |_| ()).unwrap())
        });
    }
}

criterion_group!(benches, games);
criterion_main!(benches);
