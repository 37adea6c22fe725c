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
//! | `viewer` | The window, behind the default cargo feature of that name |
//! | [`bench`](mod@bench) | Timing the CPU against GPUs |
//! | [`export`] | Models as ONNX files, pictures and films |
//! | [`render`] | Drawing either world, into a window or a picture |
//! | [`run`] | Training runs, their folders, and evaluation |
//! | [`learn`] | The algorithms that breed |
//! | [`backend`] | Advancing arenas and playing episodes, on the CPU or a GPU |
//! | [`gpu`] | Finding GPUs |
//! | [`agent`] | The networks that steer snakes, and their files' bytes |
//! | [`arena`], [`grid`] | The two worlds and their rules |
//! | [`life`] | How a life ends |

#![warn(missing_docs)]

pub mod agent;
pub mod arena;
pub mod backend;
pub mod bench;
mod chart;
mod error;
pub mod export;
pub mod gpu;
pub mod grid;
pub mod learn;
pub mod life;
mod memory;
mod pod_bytes;
pub mod render;
pub mod run;
#[cfg(feature = "viewer")]
pub mod viewer;
mod world;

pub use error::{Error, Result};
pub use world::World;
