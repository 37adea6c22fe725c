//! Whole episodes of many policies, on a backend that stays open.

use numpy::{PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use parking_lot::Mutex;
use pyo3::prelude::*;
use snakepit::backend::{self, Demand};
use snakepit::policy::Policy;
use snakepit::run::{ConfigFile, try_play};
use snakepit::world::AnyWorld;

use crate::error::{Error, Result};
use crate::model::{Model, of_genome};
use crate::world::{World, code};

type Vector<'py, T> = Bound<'py, PyArray1<T>>;
/// Each episode's result, ticks, ending and fitness.
type Outcomes<'py> = (Vector<'py, f64>, Vector<'py, i64>, Vector<'py, u8>, Vector<'py, f64>);

#[derive(FromPyObject)]
enum Population<'py> {
    Genomes(PyReadonlyArray2<'py, u8>),
    Models(Vec<Bound<'py, Model>>),
}

#[pyclass(frozen, module = "_snakepit.native")]
pub struct Backend {
    world: AnyWorld,
    backend: Mutex<backend::Backend>,
}

#[pymethods]
impl Backend {
    #[new]
    fn new(py: Python, world: &World, hardware: &str, episodes: usize) -> Result<Self> {
        let mut settings = ConfigFile::default();
        settings.set_table(serde_json::from_str(hardware)?)?;
        let options = settings.config()?.backend_options();
        let backend = py.detach(|| {
            backend::Backend::for_world(&world.0, &options, Demand::Episodes(episodes))
        })?;
        Ok(Self { world: world.0.clone(), backend: backend.into() })
    }

    fn describe(&self, py: Python) -> String {
        py.detach(|| self.backend.lock().to_string())
    }

    fn play<'py>(
        &self,
        py: Python<'py>,
        population: Population,
        episodes: usize,
        seed: u64,
    ) -> Result<Outcomes<'py>> {
        let policies: Vec<Policy> = match population {
            Population::Models(models) => models.iter().map(|it| it.get().model.agent()).collect(),
            Population::Genomes(genomes) => {
                let rows = genomes.as_slice()?.chunks(genomes.shape()[1].max(1));
                rows.map(|genome| of_genome(&self.world, genome))
                    .collect::<snakepit::Result<_>>()?
            }
        };
        let heed_ctrl_c = |_| Python::attach(|py| py.check_signals()).map_err(Error::from);
        let outcomes = py.detach(|| {
            try_play(&mut self.backend.lock(), &policies, episodes, seed, heed_ctrl_c)
        })?;
        Ok((
            PyArray1::from_iter(py, outcomes.iter().map(|outcome| outcome.result)),
            PyArray1::from_iter(py, outcomes.iter().map(|outcome| outcome.ticks.into())),
            PyArray1::from_iter(py, outcomes.iter().map(|outcome| code(outcome.ending))),
            PyArray1::from_iter(py, outcomes.iter().map(|outcome| outcome.fitness)),
        ))
    }
}
