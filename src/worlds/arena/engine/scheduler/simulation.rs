//! The scheduler against simulated hardware, on a simulated clock.
//!
//! `cargo test --lib simulation -- --nocapture` prints the estimates in `docs/performance.md`.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::device::DISPATCH_TIME;
use super::*;
use crate::arena::{Arena, Genome, PackedNetwork, Physics, Rules};
use crate::backend::Progress;
use crate::worlds::snake::Death;

/// What it costs the host to breed and admit one episode, and a device to run one dispatch.
const BIRTH_SECONDS: f64 = 0.3e-6;
const DISPATCH_SECONDS: f64 = 100e-6;
const SLOTS: usize = 16_384;

#[derive(Clone, Copy)]
struct Machine {
    cpu: Speed,
    gpu: Speed,
    gpus: usize,
}

const fn speed(latency_microseconds: f64, millions_a_second: f64) -> Speed {
    Speed { latency: latency_microseconds * 1e-6, throughput: millions_a_second * 1e6 }
}

const SERVER: Machine = Machine { cpu: speed(3.0, 80.0), gpu: speed(6.0, 1200.0), gpus: 1 };
const DESKTOP: Machine = Machine { cpu: speed(2.0, 65.0), gpu: speed(5.0, 400.0), gpus: 1 };
const LAPTOP: Machine = Machine { cpu: speed(3.0, 25.0), gpu: speed(12.0, 40.0), gpus: 1 };
const WEAK_GPU: Machine = Machine { gpu: speed(40.0, 5.0), ..SERVER };

/// How long an episode lasts: up to 25,000 ticks, and one in four crashes early.
fn lifetime(index: usize) -> u32 {
    let rng = &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(index as u64);
    let longest = if rng.random_ratio(1, 4) { 2000 } else { 25_000 };
    rng.random_range(1..=longest)
}

/// Plays some episodes, and returns the seconds that takes at some speed, and the steps of each.
fn play<'a>(
    episodes: impl Iterator<Item = &'a mut LiveEpisode>,
    ticks: u32,
    speed: Speed,
) -> (f64, Vec<u32>) {
    let play = |LiveEpisode { index, arena, .. }: &mut LiveEpisode| {
        let (snake, lifetime) = (&mut arena.snakes[0], lifetime(*index));
        let steps = ticks.min(lifetime - snake.age);
        snake.age += steps;
        snake.death = (snake.age == lifetime).then_some(Death::Starved);
        arena.tick += u64::from(steps);
        steps
    };
    let steps: Vec<_> = episodes.map(play).collect();
    let longest = f64::from(steps.iter().copied().fold(0, u32::max));
    let all: f64 = steps.iter().copied().map(f64::from).sum();
    ((longest * speed.latency).max(all / speed.throughput), steps)
}

struct SimulatedGpu {
    clock: Rc<Cell<f64>>,
    speed: Speed,
    idle: Vec<LiveEpisode>,
    /// When each dispatch ends, its episodes, and their steps.
    in_flight: VecDeque<(f64, Vec<LiveEpisode>, Vec<u32>)>,
    longest_dispatch: f64,
    most_in_flight: usize,
}

impl Device for SimulatedGpu {
    fn capacity(&self) -> usize {
        SLOTS
    }

    fn most_ticks(&self, is_backlog: bool) -> u32 {
        if is_backlog { 256 } else { 2048 }
    }

    fn living(&self) -> usize {
        self.idle.len()
            + self.in_flight.iter().map(|(_, episodes, _)| episodes.len()).sum::<usize>()
    }

    fn idle(&self) -> usize {
        self.idle.len()
    }

    fn admit(&mut self, episodes: Vec<LiveEpisode>) -> Result<()> {
        self.idle.extend(episodes);
        assert!(self.living() <= SLOTS);
        Ok(())
    }

    fn evict(&mut self, count: usize) -> Result<Vec<LiveEpisode>> {
        assert!(self.in_flight.is_empty(), "it would wait for a dispatch");
        self.clock.update(|now| now + DISPATCH_SECONDS + count as f64 * BIRTH_SECONDS);
        Ok(self.idle.drain(..count).collect())
    }

    fn launch(&mut self, snakes: usize, ticks: u32) {
        assert!((1..=SLOTS / 2).contains(&snakes));
        let mut episodes: Vec<_> = self.idle.drain(..snakes).collect();
        let (seconds, steps) = play(episodes.iter_mut(), ticks, self.speed);
        let start = self.in_flight.back().map_or(0.0, |last| last.0).max(self.clock.get());
        self.in_flight.push_back((start + DISPATCH_SECONDS + seconds, episodes, steps));
        self.longest_dispatch = self.longest_dispatch.max(seconds);
        self.most_in_flight = self.most_in_flight.max(self.in_flight.len());
    }

    fn is_ready(&self) -> bool {
        self.in_flight.front().is_some_and(|oldest| oldest.0 <= self.clock.get())
    }

    fn collect(&mut self, jobs: &mut Jobs) -> Result<u64> {
        let (end, episodes, steps) = self.in_flight.pop_front().unwrap();
        self.clock.update(|now| now.max(end));
        for (episode, &steps) in episodes.into_iter().zip(&steps) {
            jobs.count_steps(episode.job, steps.into());
            match episode.arena.snakes[0].outcome() {
                Some(outcome) => jobs.end(&episode, outcome),
                None => self.idle.push(episode),
            }
        }
        Ok(steps.into_iter().map(u64::from).sum())
    }

    fn copy_of(&self, job: JobId) -> Result<Vec<LiveEpisode>> {
        Ok(self.idle.iter().filter(|episode| episode.job == job).cloned().collect())
    }

    fn cancel(&mut self, job: JobId) {
        self.idle.retain(|episode| episode.job != job);
    }
}

struct SimulatedHost {
    clock: Rc<Cell<f64>>,
    speed: Speed,
    newborn: Arena,
    waiting: Range<usize>,
}

impl Host for SimulatedHost {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(self.clock.get())
    }

    fn waiting(&self, _living: usize) -> usize {
        self.waiting.len()
    }

    fn start(&mut self, count: usize) -> Vec<LiveEpisode> {
        self.clock.update(|now| now + count as f64 * BIRTH_SECONDS);
        let start = |index| LiveEpisode::new(index, self.newborn.clone());
        self.waiting.by_ref().take(count).map(start).collect()
    }

    fn capacity(&self) -> usize {
        8192
    }

    fn advance(&mut self, slots: &mut [HostSlot], living: usize, time: Duration) -> Result<()> {
        let ticks = (time.as_secs_f64() * self.speed.throughput / living as f64) as u32;
        let episodes = slots.iter_mut().map(|slot| &mut slot.episode);
        let (seconds, _) = play(episodes, ticks.clamp(1, 128), self.speed);
        self.clock.update(|now| now + seconds);
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Uses {
    Cpu,
    Gpus,
    Both,
}

struct Simulation {
    scheduler: Scheduler<SimulatedGpu>,
    host: SimulatedHost,
}

impl Simulation {
    fn new(Machine { cpu, gpu, gpus }: Machine, uses: Uses) -> Self {
        let (clock, mut scheduler) = (Rc::new(Cell::new(0.0)), Scheduler::default());
        for _ in 0..if uses == Uses::Cpu { 0 } else { gpus } {
            let (idle, in_flight, longest_dispatch, most_in_flight) = Default::default();
            let (clock, speed) = (Rc::clone(&clock), gpu);
            let device =
                SimulatedGpu { clock, speed, idle, in_flight, longest_dispatch, most_in_flight };
            scheduler.add_device(device);
        }
        scheduler.set_speeds(&vec![gpu; gpus]);
        scheduler.cpu_throughput = if uses == Uses::Both { cpu.throughput } else { 0.0 };
        let physics = Physics::new(&Rules::default()).unwrap();
        let newborn = Arena::new(&physics, 0, [Arc::new(PackedNetwork::new(Genome::ZERO))]);
        Self { scheduler, host: SimulatedHost { clock, speed: cpu, newborn, waiting: 0..0 } }
    }

    /// Plays jobs of these sizes at once, checks all that they are told, and returns the seconds taken.
    fn run(&mut self, sizes: &[usize]) -> f64 {
        let Self { scheduler, host } = self;
        let began = host.clock.get();
        let mut jobs: Vec<_> =
            sizes.iter().map(|&size| (scheduler.open(Vec::new()), 0..size)).collect();
        while scheduler.jobs.all_living() > 0 || jobs.iter().any(|(_, waiting)| !waiting.is_empty())
        {
            for (job, waiting) in &mut jobs {
                std::mem::swap(&mut host.waiting, waiting);
                if scheduler.jobs.living(*job) + host.waiting.len() > 0 {
                    scheduler.play(*job, host).unwrap();
                }
                std::mem::swap(&mut host.waiting, waiting);
            }
        }
        for ((job, _), &size) in jobs.into_iter().zip(sizes) {
            let Progress { steps, mut ended } = scheduler.jobs.take_progress(job);
            ended.sort_by_key(|&(index, _)| index);
            let ended = ended.into_iter().map(|(index, outcome)| (index, outcome.ticks));
            assert!(ended.eq((0..size).map(|index| (index, lifetime(index)))));
            assert_eq!(steps, steps_of(size));
            scheduler.close(job);
        }
        host.clock.get() - began
    }
}

fn steps_of(episodes: usize) -> u64 {
    (0..episodes).map(|index| u64::from(lifetime(index))).sum()
}

fn seconds(machine: Machine, uses: Uses, episodes: usize) -> f64 {
    Simulation::new(machine, uses).run(&[episodes])
}

#[test]
fn sharing_is_never_much_slower_than_the_faster_side_alone() {
    let machines =
        [("server", SERVER), ("desktop", DESKTOP), ("laptop", LAPTOP), ("weak", WEAK_GPU)];
    for (name, machine) in machines {
        for episodes in [1, 64, 512, 1024, 4096, 32_768] {
            let [cpu, gpu, both] =
                [Uses::Cpu, Uses::Gpus, Uses::Both].map(|uses| seconds(machine, uses, episodes));
            println!(
                "{name:8} {episodes:6}: gpu-resident {:5.2}x, auto {:5.2}x",
                cpu / gpu,
                cpu / both
            );
            assert!(both <= 1.05 * cpu.min(gpu), "{name}, {episodes}: {both}, {cpu}, {gpu}");
        }
    }
}

#[test]
fn a_large_stage_keeps_the_cpu_and_every_gpu_busy_with_short_dispatches() {
    for machine in [LAPTOP, Machine { gpus: 3, ..LAPTOP }] {
        let mut simulation = Simulation::new(machine, Uses::Both);
        let rate = steps_of(60_000) as f64 / simulation.run(&[60_000]);
        let most = machine.cpu.throughput + machine.gpus as f64 * machine.gpu.throughput;
        assert!(rate > 0.9 * most, "{rate} of {most}");
        let longest = 2.0 * DISPATCH_TIME.as_secs_f64();
        assert!(simulation.scheduler.devices().all(|gpu| gpu.longest_dispatch < longest));
    }
}

#[test]
fn only_what_does_not_fit_one_dispatch_is_split() {
    for (episodes, dispatches) in [(SLOTS / 2, 1), (SLOTS, 2)] {
        let mut simulation = Simulation::new(SERVER, Uses::Gpus);
        simulation.run(&[episodes]);
        assert_eq!(simulation.scheduler.devices().next().unwrap().most_in_flight, dispatches);
    }
}

#[test]
fn two_jobs_share_their_dispatches_and_so_their_tails() {
    let slow_ticks = Machine { gpu: speed(100.0, 1000.0), ..SERVER };
    let together = Simulation::new(slow_ticks, Uses::Gpus).run(&[1000, 1000]);
    assert!(together < 1.1 * seconds(slow_ticks, Uses::Gpus, 1000));
}

#[test]
fn a_job_can_be_copied_or_closed_wherever_its_episodes_are() {
    let mut simulation = Simulation::new(Machine { gpus: 2, ..LAPTOP }, Uses::Both);
    let Simulation { scheduler, host } = &mut simulation;
    let job = scheduler.open(Vec::new());
    host.waiting = 0..5000;
    scheduler.play(job, host).unwrap();
    assert!(scheduler.on_host.living() > 0 && scheduler.devices().all(|gpu| gpu.living() > 0));
    let living = scheduler.copy_of(job).unwrap().into_iter().map(|episode| episode.index);
    let ended = scheduler.jobs.take_progress(job).ended.into_iter().map(|(index, _)| index);
    let mut all: Vec<_> = living.chain(ended).collect();
    all.sort_unstable();
    assert!(all.into_iter().eq(0..5000));

    scheduler.close(job);
    simulation.run(&[300]);
}
