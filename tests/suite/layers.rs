//! The source keeps to the layers of `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::in_repository;

/// From the bottom. The four after `worlds` are in it.
const LAYERS: [&str; 19] = [
    "env", "genetics", "policy", "gpu", "backend", "render", "world", "worlds", "arena", "grid",
    "tank", "virus", "learn", "run", "export", "gym", "bench", "viewer", "cli",
];
/// All that names a world outside `src/worlds/`: the learners that serve only one, the config's tables, and the benchmark.
const MAY_KNOW_A_WORLD: [&str; 4] = ["learn/ppo", "learn/classic.rs", "run/config.rs", "bench"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn imports_point_down_and_only_a_world_knows_itself() {
    let (source, mut checked) = (in_repository("src"), 0);
    for (height, layer) in LAYERS.into_iter().enumerate() {
        for path in sources(&source.join(layer)) {
            let text = fs::read_to_string(&path).unwrap();
            let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let code: String =
                before_tests.lines().filter(|line| !line.trim().starts_with("//")).collect();
            let names = |module: &str| {
                ["crate", "snakepit"]
                    .iter()
                    .any(|root| code.contains(&format!("{root}::{module}::")))
            };
            let may_know = layer == "worlds"
                || MAY_KNOW_A_WORLD.iter().any(|known| path.starts_with(source.join(known)));
            if !["tests.rs", "fuzz.rs"].iter().any(|name| path.ends_with(name)) {
                for (above, module) in
                    LAYERS.into_iter().enumerate().filter(|(_, module)| names(module))
                {
                    let is_allowed = if ["arena", "grid", "tank", "virus"].contains(&module) {
                        may_know
                    } else {
                        above <= height
                    };
                    assert!(is_allowed, "{} uses `{module}`", path.display());
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 200, "{checked}");
}
