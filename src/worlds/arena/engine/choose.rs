//! Which engine a new backend gets.

use std::time::{Duration, Instant};

use super::resident::{Pool, Slots};
use super::standby::{Standby, require_hardware};
use super::{Engine, Kernels, sample};
use crate::arena::Arena;
use crate::backend::{BackendKind, BackendOptions, Demand, Evaluator};
use crate::error::{Error, Result};
use crate::gpu::{self, Adapter};

/// Below this, a round trip to a GPU takes longer than the CPU takes to think for every snake.
const FEWEST_FOR_ROUND_TRIPS: usize = 2048;
/// `auto` times no more snakes than this, for about this long on each backend, so that it chooses quickly.
const MOST_IN_RACE: usize = 65_536;
const RACE_TIME: Duration = Duration::from_millis(100);
const RACE_TICKS: u32 = 48;

/// Gives a new backend the engine that the options call for, and a note on the choice.
pub fn equip(engine: &mut Engine, options: &BackendOptions, demand: Demand) -> Result<()> {
    match (options.backend, &options.adapter, demand) {
        (BackendKind::Cpu, ..) => {}
        (BackendKind::GpuResident, _, Demand::SharedEnvs(_)) => return Err(solo_only()),
        (BackendKind::Auto, None, Demand::Episodes(_)) => {
            engine.standby = Some(Standby::new(options.resident));
            engine.note =
                Some("auto starts on the CPU, and adds any GPUs if the job is large".into());
        }
        (BackendKind::Auto, None, Demand::SharedEnvs(snakes)) => {
            choose(engine, options, snakes, BackendKind::Gpu);
        }
        (BackendKind::Auto, None, Demand::SoloEnvs(snakes)) => {
            choose(engine, options, snakes, BackendKind::GpuResident);
        }
        (kind, wanted, _) => {
            let adapter = wanted
                .as_deref()
                .map_or_else(|| gpu::best_adapter(options.gpu_turn), gpu::find_adapter)?;
            attach(engine, adapter, kind, options)?;
            let takes_all = kind == BackendKind::GpuResident && wanted.is_none();
            engine.standby = takes_all.then(|| Standby::new(options.resident));
            engine.note = adapter.is_software().then(|| {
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
    Error::Invalid(
        "`gpu-resident` plays only lone snakes; for `classic`, use `gpu` or `cpu`".into(),
    )
}

/// Gives it the `rival` engine if that is faster than the CPU, and notes why it is or is not.
fn choose(engine: &mut Engine, options: &BackendOptions, snakes: usize, rival: BackendKind) {
    let mut trial = || {
        if snakes < FEWEST_FOR_ROUND_TRIPS {
            return Ok(format!(
                "a GPU does not pay for fewer than {FEWEST_FOR_ROUND_TRIPS} snakes"
            ));
        }
        let adapter = gpu::best_adapter(options.gpu_turn)?;
        require_hardware(adapter)?;
        let [on_cpu, on_gpu] =
            race(engine, adapter, options, snakes, rival)?.map(|rate| rate / 1e6);
        let name = adapter.name();
        Ok(format!(
            "in a trial with {name}, steps a second were cpu {on_cpu:.1}M, {rival} {on_gpu:.1}M"
        ))
    };
    let reason = trial().unwrap_or_else(|error: Error| {
        detach(engine);
        error.to_string()
    });
    engine.note = Some(format!("auto chose {}: {reason}", engine.kind()));
}

/// Times the CPU and a rival, keeps the faster, and returns their steps a second.
fn race(
    engine: &mut Engine,
    adapter: &Adapter,
    options: &BackendOptions,
    snakes: usize,
    rival: BackendKind,
) -> Result<[f64; 2]> {
    let mut arenas = sample::typical_arenas(engine.physics(), snakes.min(MOST_IN_RACE));
    let on_cpu = rate(engine, &mut arenas.clone())?;
    attach(engine, adapter, rival, options)?;
    let on_gpu = rate(engine, &mut arenas)?;
    if on_gpu <= on_cpu {
        detach(engine);
    }
    Ok([on_cpu, on_gpu])
}

/// Steps a second while these arenas are played, after a tick to warm up.
fn rate(engine: &mut Engine, arenas: &mut [Arena]) -> Result<f64> {
    engine.advance_alone(arenas, 1)?;
    let (started, mut steps) = (Instant::now(), 0);
    while started.elapsed() < RACE_TIME {
        steps += engine.advance_alone(arenas, engine.chunk(arenas.len()).min(RACE_TICKS))?;
    }
    Ok(steps as f64 / started.elapsed().as_secs_f64())
}

fn attach(
    engine: &mut Engine,
    adapter: &Adapter,
    kind: BackendKind,
    options: &BackendOptions,
) -> Result<()> {
    engine.kernels = if kind == BackendKind::GpuResident {
        let resident = engine.context.open_resident(adapter, options.resident)?;
        engine.scheduler.lock().add_device(Pool::new(&resident));
        Kernels::Resident(Slots::new(&resident, 1))
    } else {
        Kernels::Gpu(engine.context.open_gpu(adapter)?.into())
    };
    Ok(())
}

fn detach(engine: &mut Engine) {
    (engine.kernels, engine.scheduler) = (Kernels::Cpu, Default::default());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Physics, Rules};

    #[test]
    fn a_race_keeps_the_fastest_backend_that_can_do_the_job() {
        let Some(adapter) = gpu::testing::adapter() else { return };
        for rival in [BackendKind::Gpu, BackendKind::GpuResident] {
            let (physics, options) =
                (Physics::new(&Rules::default()).unwrap(), BackendOptions::of(BackendKind::Cpu));
            let mut engine = Engine::open(physics, &options, Demand::default()).unwrap();
            let [on_cpu, on_gpu] = race(&mut engine, adapter, &options, 200, rival).unwrap();
            assert!(on_cpu > 0.0 && on_gpu > 0.0);
            assert_eq!(engine.kind(), if on_gpu > on_cpu { rival } else { BackendKind::Cpu });
        }
    }
}
