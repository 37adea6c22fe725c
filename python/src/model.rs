//! A policy and its world.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use snakepit::env::Actions;
use snakepit::gym::ModelActor;
use snakepit::policy::{ByteNetwork, Policy, Shape};
use snakepit::world::AnyWorld;
use snakepit::{run, worlds};

use crate::error::Result;
use crate::world::{World, with_rules};

#[pyclass(frozen, module = "_snakepit.native")]
pub struct Model {
    pub model: run::Model,
    actor: Mutex<ModelActor>,
}

pub fn of_genome(world: &AnyWorld, genome: &[u8]) -> snakepit::Result<Policy> {
    ByteNetwork::new(Shape::of(&world.spec()), genome.into()).map(Policy::from)
}

impl Model {
    fn of(model: run::Model) -> Result<Self> {
        Ok(Self { actor: ModelActor::new(&model)?.into(), model })
    }
}

#[pymethods]
impl Model {
    /// From the contents of a `.safetensors` file, which is how it is pickled.
    #[new]
    fn new(bytes: &[u8]) -> Result<Self> {
        Self::of(run::Model::from_safetensors(bytes)?)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &self.model.to_safetensors()?),))
    }

    #[staticmethod]
    fn load(path: PathBuf, world: Option<&str>) -> Result<Self> {
        let wanted = world.map(worlds::named).transpose()?;
        Self::of(run::Model::load_with_source(&path, wanted)?.0)
    }

    #[staticmethod]
    fn from_genome(world: &World, genome: PyReadonlyArray1<u8>) -> Result<Self> {
        Self::of(run::Model::new(of_genome(&world.0, genome.as_slice()?)?, world.0.clone())?)
    }

    /// The same policy with some rules changed. It fails if a world is named that is not its own.
    fn under(&self, world: Option<&str>, rules: &str) -> Result<Self> {
        let own = self.model.world();
        let mut settings = with_rules(own.kind(), rules)?;
        settings
            .set_table(world.into_iter().map(|name| ("world".into(), name.into())).collect())?;
        Self::of(run::Model::new(self.model.agent(), settings.for_playing(&own, None, &[])?.0)?)
    }

    #[getter]
    fn world(&self) -> World {
        World(self.model.world())
    }

    #[getter]
    fn is_discrete(&self) -> bool {
        matches!(self.model.world().spec().actions, Actions::Discrete(_))
    }

    #[getter]
    fn memory(&self, py: Python) -> usize {
        py.detach(|| self.actor.lock().memory())
    }

    #[getter]
    fn genome<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<u8>>> {
        self.model.agent().as_bytes().map(|network| PyArray1::from_slice(py, network.genome()))
    }

    fn act<'py>(
        &self,
        py: Python<'py>,
        observations: PyReadonlyArrayDyn<f32>,
        mut memories: Option<PyReadwriteArrayDyn<u8>>,
    ) -> Result<Bound<'py, PyArray1<f32>>> {
        let (observations, spec) = (observations.as_slice()?, self.model.world().spec());
        let mut actions =
            vec![0.0; observations.len() / spec.observations.len * spec.actions.width()];
        let memories = memories.as_mut().map(|all| all.as_slice_mut()).transpose()?;
        let memories = memories.unwrap_or_default();
        py.detach(|| self.actor.lock().act_remembering(observations, memories, &mut actions))?;
        Ok(PyArray1::from_vec(py, actions))
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.model.save(&path)?)
    }
}
