//! Steps a second on one core, with the caller's actions and float observations, beside the whole tick
//! of the same snakes.
//!
//! The actions are worked out between steps and not timed. Resets are.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use snakepit::arena::{Engine, Rules};
use snakepit::backend::{Backend, BackendKind, BackendOptions};
use snakepit::bench::Workload;
use snakepit::env::Buffers;
use snakepit::policy::{Actor, Policy};
use snakepit::run::Model;

const ENVS: usize = 4096;
/// Ticks before the timing, so that lengths are as they are in play.
const WARM_UP: u32 = 3000;

/// A function that times some steps of a batch.
fn stepper(backend: &Backend, policy: &Policy) -> impl FnMut(u64) -> Duration + use<> {
    let spec = *backend.spec();
    let (mut envs, mut actor) = (backend.envs(ENVS).unwrap(), Actor::new(policy, &spec).unwrap());
    let (mut out, mut actions) = (Buffers::new(&spec, ENVS), vec![0.0; ENVS]);
    let (mut seeds, mut ended) = (Vec::from_iter(0..ENVS as u64), vec![true; ENVS]);
    let mut step = move || {
        let started = Instant::now();
        envs.reset(&seeds, Some(&ended), &mut out.observations).unwrap();
        let resetting = started.elapsed();
        actor.act(&out.observations, &mut actions).unwrap();
        let started = Instant::now();
        envs.step(&actions, out.step()).unwrap();
        let stepping = started.elapsed();
        (0..ENVS).for_each(|env| {
            (ended[env], seeds[env]) = (out.is_done(env), seeds[env] + ENVS as u64)
        });
        resetting + stepping
    };
    (0..WARM_UP / spec.ticks_per_step).for_each(|_| _ = step());
    move |steps| (0..steps).map(|_| step()).sum()
}

fn steps(criterion: &mut Criterion) {
    let options = BackendOptions { threads: Some(1), ..BackendOptions::of(BackendKind::Cpu) };
    let mut group = criterion.benchmark_group("envs");
    group
        .sampling_mode(SamplingMode::Flat)
        .sample_size(10)
        .measurement_time(Duration::from_secs(2));
    let mut backend =
        Backend::for_world(&Rules::default().world().unwrap(), &options, Default::default())
            .unwrap();
    let engine = Engine::of(&mut backend).unwrap();
    let mut population = Workload::Short.populate(engine.physics(), ENVS).unwrap();
    group.throughput(Throughput::Elements(128 * ENVS as u64));
    group.bench_function("short/tick", |bencher| {
        bencher.iter(|| engine.advance(&mut population, 128).unwrap())
    });
    group.throughput(Throughput::Elements(ENVS as u64));
    let short =
        Model::new(Workload::Short.ancestor().into(), Rules::default().world().unwrap()).unwrap();
    let champions = ["champion-neat", "champion-dqn", "champion-tank", "champion-virus"];
    let champions = champions.map(|name| (name, Model::built_in(name).unwrap()));
    for (name, model) in [("short", short)].into_iter().chain(champions) {
        let backend = Backend::for_world(&model.world(), &options, Default::default()).unwrap();
        let mut step = None;
        group.bench_function(format!("{name}/step"), |bencher| {
            bencher.iter_custom(step.get_or_insert_with(|| stepper(&backend, &model.agent())))
        });
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
