//! Batches that reset themselves, as Gymnasium's do, and models that act in them. The Python package stands on this.
//!
//! ```
//! use snakepit::gym::{ModelActor, Options, VectorEnv};
//! use snakepit::run::Model;
//!
//! let model = Model::load("champion".as_ref())?;
//! let (mut envs, mut actor) = (VectorEnv::new(&model.world(), 8, Options::default())?, ModelActor::new(&model)?);
//! let (mut observations, mut actions) = ([0.0; 8 * 48], [0.0; 8]);
//! envs.reset(&[Some(1); 8], None, &mut observations)?;
//! let mut nibbles = 0.0;
//! for _ in 0..1000 {
//!     actor.act(&observations, &mut actions)?;
//!     nibbles += envs.step(&actions, &mut observations)?.rewards[0];
//! }
//! assert!(nibbles > 0.0);
//! # Ok::<(), snakepit::Error>(())
//! ```

mod actor;
mod options;
mod vector_env;

pub use actor::ModelActor;
pub use options::{Autoreset, Options};
pub use vector_env::{Transition, VectorEnv};
