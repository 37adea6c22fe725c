//! Refusing a run that cannot fit in memory, before it allocates.

use indicatif::HumanBytes;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::config::Config;
use crate::arena::{Arena, Brain, Genome, Nibble, Point, Snake};
use crate::error::{Error, Result};
use crate::learn::Algorithm;

/// Fails if the run needs more than is free. `capacity` is how many snakes play at once.
pub fn check(config: &Config, capacity: usize) -> Result<()> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    // A system that will not say what it has is no reason to refuse a run.
    let Ok(system) = System::new_with_specifics(memory) else { return Ok(()) };
    let container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    check_against(config, capacity, system.available_memory().min(container))
}

fn check_against(config: &Config, capacity: usize, available: u64) -> Result<()> {
    let needed = footprint(config, capacity);
    if needed <= available {
        return Ok(());
    }
    let (population, needed, available) =
        (config.population(), HumanBytes(needed), HumanBytes(available));
    Err(Error::Invalid(format!(
        "a population of {population} needs about {needed} of memory, and {available} is available"
    )))
}

/// An estimate of the peak, which comes while a checkpoint holds a second copy of each genome.
fn footprint(config: &Config, capacity: usize) -> u64 {
    let (rules, population) = (&config.rules, config.population() as u64);
    let body = rules.max_length as usize * size_of::<Point>();
    let snake = (size_of::<Snake>() + size_of::<Brain>() + Genome::LEN + body) as u64;
    let arena = (size_of::<Arena>() + 2 * rules.nibbles as usize * size_of::<Nibble>()) as u64;
    match config.algorithm {
        // An outcome and a rank for each child, two generations of parents, and the snakes at play.
        Algorithm::Ga => {
            let parents = 2 * config.ga.parents(config.population()) as u64 * Genome::LEN as u64;
            32 * population + parents + population.min(capacity as u64) * (snake + arena)
        }
        // At the start, about half as many snakes are fading as living.
        Algorithm::Classic => {
            population * snake * 3 / 2 + population / config.classic.snakes_per_arena as u64 * arena
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_gives_the_size_needed_and_the_size_available() {
        let config =
            |algorithm| Config { algorithm, population: Some(1 << 20), ..Config::default() };
        check_against(&config(Algorithm::Ga), 2048, 1 << 30).unwrap();
        let refusal =
            check_against(&config(Algorithm::Classic), 2048, 1 << 30).unwrap_err().to_string();
        assert!(
            refusal.contains("needs about 6.") && refusal.ends_with("1.00 GiB is available"),
            "{refusal}"
        );
    }
}
