//! Writes each compute shader, whole, for a GPU vendor's tools or a validator to read.
//!
//! `cargo run --example shaders -- DIR`

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use snakepit::arena::{Physics, Rules, compute_shaders};
use snakepit::backend::ResidentTuning;

fn main() -> anyhow::Result<()> {
    let folder =
        PathBuf::from(std::env::args_os().nth(1).context("expected a folder to write in")?);
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let physics = Physics::new(&Rules::default())?;
    for (entry, source) in compute_shaders(&physics, ResidentTuning::default()) {
        let path = folder.join(format!("{entry}.wgsl"));
        fs::write(&path, source).with_context(|| format!("cannot write {}", path.display()))?;
        println!("{}", path.display());
    }
    Ok(())
}
