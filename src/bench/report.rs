//! What a benchmark found. It serialises as `bench --json` prints it.

use std::fmt;

use serde::Serialize;

use super::{Machine, Rate, WholeRun, Workload};
use crate::arena::{Engine, Rules, Split};
use crate::backend::{Backend, BackendKind, ResidentTuning, SimdLevel};
use crate::gpu::Adapter;

/// The results of one run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// What it ran on.
    pub hardware: Machine,
    /// The world that was played.
    pub rules: Rules,
    /// The shape of the snakes' networks.
    pub network: String,
    /// By workload, then by population, then by path.
    pub rows: Vec<Row>,
    /// For each workload and GPU.
    pub crossovers: Vec<Crossover>,
    /// Why any population or adapter was left out.
    pub skipped: Vec<String>,
}

impl Report {
    /// The paths that were timed, in order.
    pub(crate) fn paths(&self) -> Vec<&Path> {
        let first =
            self.rows.chunk_by(|a, b| (a.workload, a.snakes) == (b.workload, b.snakes)).next();
        first.into_iter().flatten().map(|row| &row.path).collect()
    }

    /// Whether to time a whole run for a new row: if it uses the whole CPU, and finished the last.
    pub(super) fn is_worth_a_run(&self, Row { workload, path, .. }: &Row, threads: usize) -> bool {
        let last = self.rows.iter().rfind(|row| (&row.workload, &row.path) == (workload, path));
        (path.threads, path.simd) == (threads, SimdLevel::best())
            && last.is_none_or(|row| row.run.is_some())
    }
}

/// A way of running snakes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Path {
    /// The backend. A CPU path below the best instruction set has that in its name: `cpu-fallback`.
    #[serde(rename = "path")]
    pub name: String,
    /// The CPU threads that it uses.
    pub threads: usize,
    /// The CPU's instruction set.
    pub simd: SimdLevel,
    /// A GPU's index among the machine's adapters.
    pub adapter: Option<usize>,
    /// Whether that adapter is only a program on the CPU.
    pub software: bool,
    /// How `gpu-resident` was tuned.
    pub tuning: Option<ResidentTuning>,
}

impl Path {
    pub(super) fn of(backend: &mut Backend, adapter: Option<(usize, &Adapter)>) -> Self {
        let (kind, simd) = (backend.kind(), backend.cpu().simd());
        Self {
            name: if simd == SimdLevel::best() {
                kind.to_string()
            } else {
                format!("{kind}-{simd}")
            },
            threads: backend.cpu().threads(),
            simd,
            adapter: adapter.map(|(index, _)| index),
            software: adapter.is_some_and(|(_, adapter)| adapter.is_software()),
            tuning: backend.evaluator().and_then(|engine: &mut Engine| engine.tuning()),
        }
    }

    /// The CPU together with the best adapter, and any that are as good.
    pub(super) fn of_auto(backend: &mut Backend, best: usize) -> Self {
        Self { name: BackendKind::Auto.to_string(), adapter: Some(best), ..Self::of(backend, None) }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, threads, simd, .. } = self;
        let tuning = self.tuning.map_or(String::new(), |tuning| {
            format!(" {}/{}/{}", tuning.lanes, tuning.ticks, tuning.slots)
        });
        f.pad(&match self.adapter {
            Some(index) => {
                format!("{name} {index}{tuning}{}", if self.software { " (software)" } else { "" })
            }
            None => format!("cpu {simd}, {threads} thread{}", if *threads == 1 { "" } else { "s" }),
        })
    }
}

/// One path, on one population of one workload.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// What was played.
    pub workload: Workload,
    /// What played it.
    #[serde(flatten)]
    pub path: Path,
    /// The population.
    pub snakes: usize,
    /// The median of `tick`.
    pub steps_per_second: f64,
    /// The whole tick.
    pub tick: Rate,
    /// Sensing and thinking alone. On a GPU that includes the round trip. `gpu-resident` has none.
    pub inference: Option<Rate>,
    /// Where a GPU's tick goes.
    pub split: Option<Split>,
    /// A whole round of training, for the paths that use every thread, if it ended in time.
    pub run: Option<WholeRun>,
}

impl Row {
    pub(super) fn new(
        workload: Workload,
        path: Path,
        snakes: usize,
        tick: Rate,
        inference: Option<Rate>,
        split: Option<Split>,
    ) -> Self {
        Self {
            workload,
            path,
            snakes,
            steps_per_second: tick.median,
            tick,
            inference,
            split,
            run: None,
        }
    }
}

/// The population from which a GPU stays ahead of every CPU path, or `None` if it does not.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Crossover {
    /// What was played.
    pub workload: Workload,
    /// The GPU.
    #[serde(flatten)]
    pub path: Path,
    /// For the whole tick.
    pub tick: Option<usize>,
    /// For inference alone.
    pub inference: Option<usize>,
    /// For a whole run, among the populations that either finished.
    pub run: Option<usize>,
}

impl Crossover {
    pub(super) fn find(rows: &[Row]) -> Vec<Self> {
        let smallest =
            rows.iter().filter(|row| row.path.adapter.is_some() && row.snakes == rows[0].snakes);
        let crossover = |Row { workload, path, .. }: &Row| {
            let of_workload = || rows.iter().filter(|row| row.workload == *workload);
            let overtakes = |rate: fn(&Row) -> f64| {
                let on_cpu = |snakes| {
                    let rows = of_workload().filter(|row| row.path.adapter.is_none());
                    rows.filter(|row| row.snakes == snakes).map(rate).fold(0.0, f64::max)
                };
                let rows = of_workload().filter(|row| row.path == *path);
                let timed = rows.filter(|row| rate(row).max(on_cpu(row.snakes)) > 0.0);
                let ahead = timed.rev().take_while(|row| rate(row) > on_cpu(row.snakes));
                ahead.last().map(|row| row.snakes)
            };
            Self {
                workload: *workload,
                path: path.clone(),
                tick: overtakes(|row| row.tick.median),
                inference: overtakes(|row| row.inference.map_or(0.0, |rate| rate.median)),
                run: overtakes(|row| row.run.map_or(0.0, WholeRun::rate)),
            }
        };
        smallest.map(crossover).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_overtakes_where_it_gets_ahead_for_good() {
        let row = |adapter, snakes, [tick, inference]: [f64; 2]| {
            let path = Path {
                name: String::new(),
                threads: 1,
                simd: SimdLevel::Fallback,
                adapter,
                software: false,
                tuning: None,
            };
            let rate = |median| Rate { median, spread: 0.0, samples: 1, mean_length: 1.0 };
            // The CPU gives whole runs up from 3 snakes, and the GPU from 4.
            let finishes = snakes < 3 + usize::from(adapter.is_some());
            let run = finishes.then_some(WholeRun { steps: 1, seconds: 1.0 / inference });
            Row {
                run,
                ..Row::new(Workload::Short, path, snakes, rate(tick), Some(rate(inference)), None)
            }
        };
        let on_gpu = [(1, [9.0, 1.0]), (2, [1.0, 9.0]), (3, [9.0, 9.0]), (4, [9.0, 1.0])];
        let rows = on_gpu.map(|(snakes, rates)| {
            [row(None, snakes, [2.0; 2]), row(None, snakes, [5.0; 2]), row(Some(0), snakes, rates)]
        });
        let found = Crossover::find(rows.as_flattened());
        assert_eq!(
            found.iter().map(|found| (found.tick, found.inference, found.run)).collect::<Vec<_>>(),
            [(Some(3), None, Some(2))]
        );
    }
}
