//! Timing the CPU against GPUs, on real play.

mod chart;
mod machine;
mod measure;
mod report;
mod whole_run;
mod workload;

use std::time::Duration;

pub use machine::Machine;
pub use measure::Rate;
pub use report::{Crossover, Path, Report, Row};
pub use whole_run::WholeRun;
pub use workload::Workload;

use crate::arena::{ArenaWorld, AutoReset, Engine, Handler, Physics, Rules};
use crate::backend::{Backend, BackendKind, BackendOptions, ResidentTuning, SimdLevel};
use crate::env::NetworkSettings;
use crate::error::{Error, Result, check_range};
use crate::run::ConfigFile;
use crate::{gpu, memory};

const MAX_POPULATION: usize = 1 << 24;

/// What to time.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The world.
    pub rules: Rules,
    /// The snakes' networks.
    pub network: NetworkSettings,
    /// Snakes in each row.
    pub populations: Vec<usize>,
    /// About how long the timing of ticks may take in all. It is shared out evenly.
    pub time: Duration,
    /// A whole run is given up after this long, and that path then tries no larger one.
    pub run_limit: Duration,
    /// Threads for the paths that use more than one. The default is one for each core.
    pub threads: Option<usize>,
    /// Whether to time each GPU adapter too.
    pub gpus: bool,
    /// `gpu-resident` is timed with each of these.
    pub tunings: Vec<ResidentTuning>,
}

impl Plan {
    /// Populations from 64 to 1,048,576, in a few minutes.
    pub fn full() -> Self {
        let populations = (3..=10).map(|power| 4usize.pow(power)).collect();
        Self {
            rules: Rules::default(),
            network: NetworkSettings::default(),
            populations,
            time: Duration::from_secs(120),
            run_limit: Duration::from_secs(4),
            threads: None,
            gpus: true,
            tunings: vec![ResidentTuning::default()],
        }
    }

    /// Three populations, in some seconds.
    pub fn quick() -> Self {
        let (time, run_limit) = (Duration::from_secs(10), Duration::from_millis(500));
        Self { populations: vec![64, 4096, 32_768], time, run_limit, ..Self::full() }
    }

    /// Takes the rules, the network, the threads and the tuning of `gpu-resident` from some settings.
    pub fn configure(&mut self, settings: &ConfigFile) -> Result<()> {
        let (world, _) = settings.for_playing(
            &self.rules.world()?,
            None,
            &["network", "resident", "threads"],
        )?;
        if let Some(ArenaWorld { physics }) = world.downcast() {
            self.rules = physics.rules().clone();
        }
        let config = settings.config()?;
        (self.tunings, self.threads) = (vec![config.resident], config.threads);
        self.network = config.network;
        Ok(())
    }

    /// Checks that all paths agree, and then times them. `progress` is told the rows done, and how
    /// many there are.
    pub fn run(&self, mut progress: impl FnMut(usize, usize)) -> Result<Report> {
        let physics = Physics::new(&self.rules)?;
        let topology = physics.topology().with(&self.network)?;
        let physics = physics.with_topology(topology)?;
        let mut populations = self.populations.clone();
        populations
            .iter()
            .try_for_each(|&snakes| check_range("population", snakes, 1..=MAX_POPULATION))?;
        populations.sort_unstable();
        populations.dedup();

        let mut report = Report {
            hardware: Machine::detect(self.gpus),
            rules: self.rules.clone(),
            network: physics.shape().to_string(),
            ..Report::default()
        };
        populations.retain(|&snakes| {
            let fits = memory::require(
                format!("a population of {snakes}"),
                workload::footprint(&physics, snakes),
            );
            fits.inspect_err(|refusal| report.skipped.push(refusal.to_string())).is_ok()
        });
        let mut paths = self.open_paths(&physics, &mut report.skipped)?;
        let most_threads = paths.iter().map(|(path, _)| path.threads).fold(1, usize::max);
        let rows = Workload::ALL.len() * populations.len() * paths.len();
        let time_box = self.time / (2 * rows.max(1)) as u32;

        for workload in Workload::ALL {
            let mut handlers =
                workload.populate(&physics, populations.last().copied().unwrap_or(0))?;
            check_agreement(&mut paths, &handlers[..handlers.len().min(1000)])?;
            for &snakes in &populations {
                let handlers = &mut handlers[..snakes];
                // Inference moves nothing, so every path times it on the very same states.
                let inferences: Vec<_> = paths
                    .iter_mut()
                    .map(|(_, backend)| {
                        measure::inference(Engine::of(backend)?, handlers, time_box)
                    })
                    .collect();
                for (inference, (path, mut backend)) in
                    inferences.into_iter().zip(std::mem::take(&mut paths))
                {
                    progress(report.rows.len(), rows);
                    let row = inference.and_then(|inference| {
                        let tick = measure::tick(Engine::of(&mut backend)?, handlers, time_box)?;
                        let split = measure::split(Engine::of(&mut backend)?, handlers)?;
                        let row = Row::new(workload, path.clone(), snakes, tick, inference, split);
                        let run = match report.is_worth_a_run(&row, most_threads) {
                            true => WholeRun::time(&mut backend, workload, snakes, self.run_limit)?,
                            false => None,
                        };
                        Ok(Row { run, ..row })
                    });
                    match row {
                        Ok(row) => {
                            report.rows.push(row);
                            paths.push((path, backend));
                        }
                        // One GPU's failure should not cost the other paths' rows.
                        Err(error) => report
                            .skipped
                            .push(format!("{path}, from {snakes} {workload} snakes on: {error}")),
                    }
                }
            }
        }
        report.crossovers = Crossover::find(&report.rows);
        Ok(report)
    }

    /// An adapter that will not open is skipped, so that it does not hide the others.
    fn open_paths(
        &self,
        physics: &Physics,
        skipped: &mut Vec<String>,
    ) -> Result<Vec<(Path, Backend)>> {
        let world = physics.world()?;
        let open =
            |options: BackendOptions| Backend::for_world(&world, &options, Default::default());
        let cpu = |simd, threads| {
            open(BackendOptions {
                simd: Some(simd),
                threads,
                ..BackendOptions::of(BackendKind::Cpu)
            })
        };
        let best = SimdLevel::best();
        let mut levels = vec![
            SimdLevel::Fallback,
            if best == SimdLevel::Avx512 { SimdLevel::Avx2 } else { best },
            best,
        ];
        levels.dedup();
        let mut backends =
            levels.into_iter().map(|level| cpu(level, Some(1))).collect::<Result<Vec<_>>>()?;
        backends.extend(
            Some(cpu(best, self.threads)?).filter(|all_cores| all_cores.cpu().threads() > 1),
        );
        let mut paths: Vec<_> = backends
            .into_iter()
            .map(|mut backend| (Path::of(&mut backend, None), backend))
            .collect();

        let adapters = self.gpus.then(gpu::adapters).into_iter().flatten().enumerate();
        for (index, adapter) in adapters.filter(|(_, adapter)| adapter.is_visible()) {
            let resident = self.tunings.iter().map(|&tuning| (BackendKind::GpuResident, tuning));
            for (backend, resident) in
                [(BackendKind::Gpu, ResidentTuning::default())].into_iter().chain(resident)
            {
                let options = BackendOptions {
                    adapter: Some(index.to_string()),
                    threads: self.threads,
                    resident,
                    ..BackendOptions::of(backend)
                };
                match open(options)
                    .map(|mut backend| (Path::of(&mut backend, Some((index, adapter))), backend))
                {
                    // The adapter's limits can make two tunings one.
                    Ok((path, _)) if paths.iter().any(|(other, _)| *other == path) => {}
                    Ok(opened) => paths.push(opened),
                    Err(error) => skipped.push(error.to_string()),
                }
            }
        }
        let best = paths.iter().find(|(path, _)| !path.software && path.adapter.is_some());
        if let (Some(best), [_]) = (best.and_then(|(path, _)| path.adapter), &self.tunings[..]) {
            let (threads, resident) = (self.threads, self.tunings[0]);
            let mut auto = open(BackendOptions { threads, resident, ..BackendOptions::default() })?;
            match Engine::of(&mut auto)?.recruit_now() {
                Ok(()) => paths.push((Path::of_auto(&mut auto, best), auto)),
                Err(error) => skipped.push(format!("auto: {error}")),
            }
        }
        Ok(paths)
    }
}

/// Plays the same arenas on every path, and fails unless all end in the same state.
fn check_agreement(paths: &mut [(Path, Backend)], handlers: &[AutoReset]) -> Result<()> {
    let mut expected = None;
    for (path, backend) in paths {
        let mut played: Vec<_> = handlers.iter().map(|handler| handler.arena().clone()).collect();
        Engine::of(backend)?.advance_alone(&mut played, 16)?;
        if *expected.get_or_insert_with(|| played.clone()) != played {
            return Err(Error::Invalid(format!(
                "`{path}` disagrees with the other paths, so none was timed"
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_plays_differently_is_caught() {
        let physics = |sight| Physics::new(&Rules { sight, ..Rules::default() }).unwrap();
        let path = |sight| {
            let mut backend = Backend::for_world(
                &physics(sight).rules().world().unwrap(),
                &BackendOptions::of(BackendKind::Cpu),
                Default::default(),
            )
            .unwrap();
            (Path::of(&mut backend, None), backend)
        };
        let handlers = Workload::Short.populate(&physics(600.0), 50).unwrap();
        check_agreement(&mut [path(600.0), path(600.0)], &handlers).unwrap();
        assert!(check_agreement(&mut [path(600.0), path(610.0)], &handlers).is_err());
    }
}
