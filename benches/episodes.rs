//! Steps a second over whole episodes: the `cpu` backend on one core, against the plain baseline.

#[path = "../tests/plain/mod.rs"]
mod plain;

use std::sync::Arc;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use snakepit::arena::{Brain, Genome, Physics, Rules};
use snakepit::backend::{Backend, BackendKind, BackendOptions, Entrant, Episodes};

const TIMID: Genome = Genome(*include_bytes!("../tests/data/original/timid.dna"));
const EXPERT: Genome = Genome(*include_bytes!("../tests/data/original/expert.dna"));

fn episodes(criterion: &mut Criterion) {
    let rules = Rules::default();
    let options = BackendOptions { threads: Some(1), ..BackendOptions::of(BackendKind::Cpu) };
    let mut backend = Backend::open(Physics::new(&rules).unwrap(), &options, 0).unwrap();
    println!("backend: {backend}");

    for (name, genome, baseline_episodes, cpu_episodes) in
        [("timid", TIMID, 8, 4096), ("expert", EXPERT, 2, 512)]
    {
        let mut group = criterion.benchmark_group(name);
        group
            .sampling_mode(SamplingMode::Flat)
            .sample_size(10)
            .warm_up_time(Duration::from_millis(500));
        // Each player is seeded, so every call takes the same steps as the one that counts them.
        let mut bench = |path: &str, play: &mut dyn FnMut() -> u64| {
            group.throughput(Throughput::Elements(play()));
            group.bench_function(path, |bencher| bencher.iter(&mut *play));
        };
        bench("baseline", &mut || {
            let play =
                |seed| plain::World::new(&rules, seed).play(&genome.0, plain::Walls::Sampled);
            (0..baseline_episodes).map(|seed| u64::from(play(seed).ticks)).sum()
        });
        bench("cpu", &mut || {
            // Each snake has its own copy of the weights, as in training.
            let entrant = |episode| Entrant {
                brain: Arc::new(Brain::new(genome.clone())),
                seed: episode as u64,
            };
            let outcomes = Episodes::play_all(&mut backend, cpu_episodes, entrant).unwrap();
            outcomes.iter().map(|outcome| u64::from(outcome.ticks)).sum()
        });
    }
}

criterion_group!(benches, episodes);
criterion_main!(benches);
