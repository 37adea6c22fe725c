//! Drives an optimiser of its own, the cross-entropy method, over the batch evaluator.
//!
//! ```sh
//! cargo run --release --example optimiser                  # or name a backend: -- gpu-resident
//! ```

use clap::ValueEnum;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use snakepit::arena::Rules;
use snakepit::backend::{Backend, BackendKind, BackendOptions, Demand};
use snakepit::policy::{ByteNetwork, Policy, Shape};
use snakepit::run::{Model, evaluate, play};

const POPULATION: usize = 256;
const ELITES: usize = 16;
const GENERATIONS: u64 = 25;

fn main() -> anyhow::Result<()> {
    let name = std::env::args().nth(1).unwrap_or("auto".into());
    let options =
        BackendOptions::of(BackendKind::from_str(&name, false).map_err(anyhow::Error::msg)?);
    let world = Rules::default().world()?;
    let mut backend = Backend::for_world(&world, &options, Demand::Episodes(POPULATION))?;

    let shape = Shape::of(backend.spec());
    let policy = |genes: &Vec<f32>| {
        let bytes = genes.iter().map(|gene| gene.round() as i8 as u8).collect();
        ByteNetwork::new(shape.clone(), bytes).map(Policy::from)
    };
    let (mut mean, mut rng) = (vec![0.0; shape.genome_len()], Xoshiro256PlusPlus::seed_from_u64(1));
    for generation in 0..GENERATIONS {
        let spread = 12.0 + 48.0 / (1 + generation) as f32;
        let mut sample =
            || mean.iter().map(|gene| gene + rng.random_range(-spread..spread)).collect();
        let samples: Vec<Vec<f32>> = (0..POPULATION).map(|_| sample()).collect();
        let policies = samples.iter().map(policy).collect::<Result<Vec<_>, _>>()?;

        // One episode each, and other episodes in each generation.
        let outcomes = play(&mut backend, &policies, 1, 1 + generation, |_| ())?;

        let mut ranked: Vec<_> = outcomes.iter().zip(&samples).collect();
        ranked.sort_by(|a, b| b.0.fitness.total_cmp(&a.0.fitness));
        for (index, gene) in mean.iter_mut().enumerate() {
            *gene =
                ranked[..ELITES].iter().map(|(_, genes)| genes[index]).sum::<f32>() / ELITES as f32;
        }
        println!("generation {generation:2}: best {}", ranked[0].0.result);
    }
    let best = policy(&mean)?;
    println!("it eats {:.1} nibbles a life", evaluate(&mut backend, &best, 200, 0, |_| ())?.mean);
    std::fs::write("optimised.safetensors", Model::new(best, world)?.to_safetensors()?)?;
    println!("watch it: snakepit view optimised.safetensors");
    Ok(())
}
