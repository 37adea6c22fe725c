//! A batch simulator that evolves neural-network snakes, on the CPU's SIMD units or on a GPU.
//!
//! One seed gives the same snakes on every backend, thread count and instruction set, and across
//! any stop and resume.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use snakepit::backend::{Backend, Demand, BackendOptions};
//! use snakepit::run::{Config, Model, Run, Steps, evaluate};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let folder = folder.path();
//! let config = Config { population: Some(64), steps: Some(Steps(200_000)), ..Config::default() };
//! Run::create(folder, config)?.train(|_| ControlFlow::Continue(()))?;
//!
//! let model = Model::load(folder)?;
//! let mut backend = Backend::for_world(&model.world(), &BackendOptions::default(), Demand::Episodes(100))?;
//! let summary = evaluate(&mut backend, &model.agent(), 100, 0, |_| ())?;
//! assert_eq!(summary.episodes, 100);
//! # Ok::<(), snakepit::Error>(())
//! ```
//!
//! Each module uses only those below it:
//!
//! | Module | Job |
//! |---|---|
//! | [`cli`] | The `snakepit` command |
//! | `viewer` | The window, behind the default cargo feature of that name |
//! | [`bench`](mod@bench) | Timing the CPU against GPUs, in the arena |
//! | [`gym`] | Batches that reset themselves, as Gymnasium's do, and models that act in them |
//! | [`export`] | Models as ONNX files, pictures and films |
//! | [`run`] | Training runs, their folders, models, and evaluation |
//! | [`learn`] | The algorithms that make policies |
//! | [`worlds`] | The list of worlds: the [`arena`], the [`grid`], the [`tank`] duel and the [`virus`] game |
//! | [`world`] | What it takes to be one |
//! | [`render`] | Drawing, into a window or a picture |
//! | [`backend`] | Stepping batches and playing episodes, on threads, GPUs and ranks |
//! | [`gpu`] | Finding GPUs |
//! | [`policy`] | The networks that act, and their files' bytes |
//! | [`env`](mod@env) | Spaces, environments and outcomes |
//!
//! The examples `step`, `optimiser` and `own_world` show how to bring your own policy, optimiser or world.

#![warn(missing_docs)]

pub mod backend;
pub mod bench;
mod chart;
pub mod cli;
pub mod env;
mod error;
pub mod export;
mod genetics;
pub mod gpu;
pub mod gym;
pub mod learn;
mod memory;
mod pod_bytes;
pub mod policy;
pub mod render;
pub mod run;
#[cfg(feature = "viewer")]
pub mod viewer;
pub mod world;
pub mod worlds;

/// What worlds draw their panels with.
pub use egui;
pub use error::{Error, Result};
pub use worlds::{arena, grid, tank, virus};
