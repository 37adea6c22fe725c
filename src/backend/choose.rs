//! Whether to use a GPU and how, and whether the one chosen can be trusted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::gpu::Gpu;
use super::options::{BackendKind, BackendOptions};
use super::resident::Resident;
use super::seats::{Seat, Seats};
use super::{Backend, Engine, sample};
use crate::arena::Arena;
use crate::error::{Error, Result};
use crate::gpu::{self, Adapter};

/// Below this, a round trip to a GPU takes longer than the CPU takes to think for every snake.
const FEWEST_FOR_GPU: usize = 2048;
/// `auto` times no more snakes than this, for about this long on each backend, so that it chooses quickly.
const MOST_IN_RACE: usize = 65_536;
const RACE_TIME: Duration = Duration::from_millis(150);

/// What a backend is wanted for, which is what `auto` chooses by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// [Advancing](Backend::advance) arenas with about this many snakes in all. It rules out `gpu-resident`.
    Arenas(usize),
    /// Playing about this many [episodes](super::Episodes) at a time.
    Episodes(usize),
}

impl Default for Demand {
    fn default() -> Self {
        Self::Episodes(1)
    }
}

/// Gives a new backend the engine that the options call for, and a note on the choice.
pub fn equip(backend: &mut Backend, options: &BackendOptions, demand: Demand) -> Result<()> {
    match (options.backend, &options.adapter) {
        (BackendKind::Cpu, _) => {}
        (BackendKind::GpuResident, _) if matches!(demand, Demand::Arenas(_)) => {
            return Err(solo_only());
        }
        (BackendKind::GpuResident, _) if backend.physics.rules().inertia => {
            let problem = "`gpu-resident` cannot play with `rules.inertia`; use `gpu` or `cpu`";
            return Err(Error::Invalid(problem.into()));
        }
        (BackendKind::Auto, None) => {
            let reason = choose(backend, options, demand).unwrap_or_else(|error| {
                backend.engine = Engine::Cpu;
                error.to_string()
            });
            backend.note = Some(format!("auto chose {}: {reason}", backend.kind()));
        }
        (kind, wanted) => {
            let adapter = wanted
                .as_deref()
                .map_or_else(|| gpu::best_adapter(options.gpu_turn), gpu::find_adapter)?;
            attach(backend, adapter, kind, options)?;
            backend.note = adapter.is_software().then(|| {
                format!(
                    "{} is a software adapter: it runs the shaders on the CPU, and slowly",
                    adapter.name()
                )
            });
        }
    }
    Ok(())
}

pub fn solo_only() -> Error {
    Error::Invalid("`gpu-resident` plays only solo episodes, as `ga`, `es` and `eval` do; for `classic` or `ppo`, use `gpu` or `cpu`".into())
}

/// Attaches an adapter if that pays, and says why it does or does not.
fn choose(backend: &mut Backend, options: &BackendOptions, demand: Demand) -> Result<String> {
    let (Demand::Arenas(snakes) | Demand::Episodes(snakes)) = demand;
    match gpu::best_adapter(options.gpu_turn) {
        Err(_) => Ok("no GPU adapter was found".into()),
        Ok(adapter) if adapter.is_software() => {
            Ok(format!("the only adapter, {}, is software", adapter.name()))
        }
        Ok(_) if snakes < FEWEST_FOR_GPU => {
            Ok(format!("a GPU does not pay for fewer than {FEWEST_FOR_GPU} snakes"))
        }
        Ok(adapter) => {
            let rates = race(backend, adapter, options, demand)?;
            let rates: Vec<_> =
                rates.iter().map(|(kind, rate)| format!("{kind} {:.1}M", rate / 1e6)).collect();
            Ok(format!(
                "in a trial with {}, steps a second were {}",
                adapter.name(),
                rates.join(", ")
            ))
        }
    }
}

/// Times each backend that can do the job, keeps the fastest, and returns their steps a second.
fn race(
    backend: &mut Backend,
    adapter: &Adapter,
    options: &BackendOptions,
    demand: Demand,
) -> Result<Vec<(BackendKind, f64)>> {
    let (snakes, kind) = match demand {
        // It does all that `gpu` does on the device, and without the round trips.
        Demand::Episodes(snakes) if !backend.physics.rules().inertia => {
            (snakes, BackendKind::GpuResident)
        }
        Demand::Arenas(snakes) | Demand::Episodes(snakes) => (snakes, BackendKind::Gpu),
    };
    let arenas = sample::arenas(&backend.physics, snakes.min(MOST_IN_RACE));
    let on_cpu = rate(backend, &arenas)?;
    attach(backend, adapter, kind, options)?;
    let on_gpu = rate(backend, &arenas)?;
    if on_gpu <= on_cpu {
        backend.engine = Engine::Cpu;
    }
    Ok(vec![(BackendKind::Cpu, on_cpu), (kind, on_gpu)])
}

/// Steps a second while these arenas are played over and over, after a stint to find the pace.
fn rate(backend: &mut Backend, arenas: &[Arena]) -> Result<f64> {
    let (mut seats, mut supply) = (Seats::Host(Vec::new()), arenas.iter().cycle());
    let mut play = || {
        let start = |_: &Backend, count| {
            supply
                .by_ref()
                .take(count)
                .map(|arena| Seat { episode: 0, arena: arena.clone() })
                .collect()
        };
        seats.play(backend, arenas.len(), start, |_, _| ())
    };
    play()?;
    let (started, mut steps) = (Instant::now(), 0);
    while started.elapsed() < RACE_TIME {
        steps += play()?;
    }
    Ok(steps as f64 / started.elapsed().as_secs_f64())
}

/// Opens an adapter, and holds it to the CPU on a small batch: drivers have bugs of their own.
fn attach(
    backend: &mut Backend,
    adapter: &Adapter,
    kind: BackendKind,
    options: &BackendOptions,
) -> Result<()> {
    const TICKS: u32 = 8;
    let mut on_gpu = sample::arenas(&backend.physics, 100);
    let mut on_cpu = on_gpu.clone();
    backend.advance_alone(&mut on_cpu, TICKS)?;
    backend.engine = match kind {
        BackendKind::GpuResident => {
            Engine::Resident(Arc::new(Resident::open(adapter, &backend.physics, options.resident)?))
        }
        _ => Engine::Gpu(
            Gpu::open(adapter, &backend.physics, backend.level, backend.threads())?.into(),
        ),
    };
    backend.advance_alone(&mut on_gpu, TICKS)?;
    if on_gpu != on_cpu {
        return Err(Error::Gpu(format!(
            "{} disagrees with the CPU on a test batch; update its driver, or use the `cpu` backend",
            adapter.name()
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Physics, Rules};

    #[test]
    fn a_race_keeps_the_fastest_backend_that_can_do_the_job() {
        let Some(adapter) = gpu::testing::adapter() else { return };
        for (demand, rival) in [
            (Demand::Arenas(200), BackendKind::Gpu),
            (Demand::Episodes(200), BackendKind::GpuResident),
        ] {
            let options = BackendOptions::of(BackendKind::Cpu);
            let mut backend =
                Backend::open(Physics::new(&Rules::default()).unwrap(), &options, demand).unwrap();
            let rates = race(&mut backend, adapter, &options, demand).unwrap();
            assert!(rates[1].0 == rival && rates.iter().all(|&(_, rate)| rate > 0.0));
            assert_eq!(backend.kind(), rates.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0);
        }
    }
}
