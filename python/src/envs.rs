//! A batch of environments.

use numpy::{
    PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray1, PyReadonlyArrayDyn,
    PyReadwriteArrayDyn,
};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use snakepit::env::{Actions, Outcome};
use snakepit::gym::{Transition, VectorEnv};

use crate::error::Result;
use crate::world::{World, code};

type Vector<'py, T> = Bound<'py, PyArray1<T>>;
/// The rewards, and the terminated and truncated flags.
type Signals<'py> = (Vector<'py, f64>, Vector<'py, bool>, Vector<'py, bool>);
/// Of those that have ended: their indices, results, endings and last observations.
type Ended<'py> =
    (Vector<'py, isize>, Vector<'py, f64>, Vector<'py, u8>, Bound<'py, PyArray2<f32>>);
/// A result, and an ending.
type End = (f64, u8);

/// Each call fills an array of observations that Python brings.
#[pyclass(module = "_snakepit.native")]
pub struct Envs(VectorEnv);

#[pymethods]
impl Envs {
    /// From what it is pickled as.
    #[new]
    fn new(bytes: &[u8]) -> Result<Self> {
        Ok(Self(VectorEnv::from_bytes(bytes)?))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &self.0.to_bytes()?),))
    }

    #[staticmethod]
    fn open(py: Python, world: &World, count: usize, options: &str) -> Result<Self> {
        let options = serde_json::from_str(options)?;
        Ok(Self(py.detach(|| VectorEnv::new(&world.0, count, options))?))
    }

    #[getter]
    fn world(&self) -> World {
        World(self.0.world().clone())
    }

    #[getter]
    fn actions(&self) -> Vec<&str> {
        self.0.actions().names().into()
    }

    #[getter]
    fn is_discrete(&self) -> bool {
        matches!(self.0.actions(), Actions::Discrete(_))
    }

    fn reset(
        &mut self,
        py: Python,
        seeds: Option<Vec<Option<u64>>>,
        mask: Option<PyReadonlyArray1<bool>>,
        mut observations: PyReadwriteArrayDyn<f32>,
    ) -> Result<()> {
        let seeds = seeds.unwrap_or_else(|| vec![None; self.0.count()]);
        let (mask, observations) =
            (mask.as_ref().map(|mask| mask.as_slice()).transpose()?, observations.as_slice_mut()?);
        Ok(py.detach(|| self.0.reset(&seeds, mask, observations))?)
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArrayDyn<f32>,
        observations: PyReadwriteArrayDyn<f32>,
    ) -> Result<(Signals<'py>, Option<Ended<'py>>)> {
        let inputs = self.0.inputs();
        let Transition { rewards, terminated, truncated, ended, final_observations } =
            self.play(py, actions, observations)?;
        let rewards = PyArray1::from_iter(py, rewards.iter().map(|&reward| f64::from(reward)));
        let signals =
            (rewards, PyArray1::from_slice(py, terminated), PyArray1::from_slice(py, truncated));
        if ended.is_empty() {
            return Ok((signals, None));
        }
        let ended = (
            PyArray1::from_iter(py, ended.iter().map(|&(index, _)| index as isize)),
            PyArray1::from_iter(py, ended.iter().map(|(_, outcome)| outcome.result)),
            PyArray1::from_iter(py, ended.iter().map(|(_, outcome)| code(outcome.ending))),
            PyArray1::from_slice(py, final_observations).reshape([ended.len(), inputs])?,
        );
        Ok((signals, Some(ended)))
    }

    /// The same for a batch of one, in scalars.
    fn step_one(
        &mut self,
        py: Python,
        action: PyReadonlyArrayDyn<f32>,
        observation: PyReadwriteArrayDyn<f32>,
    ) -> Result<(f32, bool, bool, Option<End>)> {
        let Transition { rewards, terminated, truncated, ended, .. } =
            self.play(py, action, observation)?;
        let end = ended.first().map(|&(_, Outcome { result, ending, .. })| (result, code(ending)));
        Ok((rewards[0], terminated[0], truncated[0], end))
    }

    fn render<'py>(&mut self, py: Python<'py>, index: usize) -> Result<Bound<'py, PyArray3<u8>>> {
        let picture = py.detach(|| self.0.render(index))?;
        let colours = picture.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]);
        Ok(PyArray1::from_iter(py, colours).reshape([
            picture.height as usize,
            picture.width as usize,
            3,
        ])?)
    }
}

impl Envs {
    fn play(
        &mut self,
        py: Python,
        actions: PyReadonlyArrayDyn<f32>,
        mut observations: PyReadwriteArrayDyn<f32>,
    ) -> Result<&Transition> {
        let (envs, actions, observations) =
            (&mut self.0, actions.as_slice()?, observations.as_slice_mut()?);
        Ok(py.detach(move || envs.step(actions, observations))?)
    }
}
