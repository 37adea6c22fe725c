//! The integration tests, in one binary so that they link once.

mod bad_input;
mod bench;
mod command_line;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod desktop;
mod envs;
mod episodes;
mod faithful;
mod fitness;
mod grid;
mod grid_runs;
mod layers;
mod learning;
mod lost_work;
mod models;
mod networks;
mod options;
#[expect(dead_code, reason = "its `main` is for people")]
#[path = "../../examples/own_world.rs"]
mod own_world;
mod pairs;
mod parity;
mod peers;
mod pictures;
#[path = "../plain/mod.rs"]
mod plain;
#[path = "../plain/grid.rs"]
mod plain_grid;
#[cfg(unix)]
mod ranks;
mod reporting;
mod resume;
mod rules;
mod run_control;
mod settings;
mod shaders;
mod stored;
mod support;
mod sweeps;
mod tank;
mod virus;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
