//! Drawing, mixing and mutating a genome's numbers.
//!
//! A board looks the same after a quarter turn. So a *symmetric* birth gives one draw to each set of
//! connections that a world's symmetry carries into each other, and what is learnt facing up holds facing left.

use rand::RngExt;

use super::settings::NeatSettings;
use super::species::aligned;
use crate::env::Symmetry;
use crate::genetics::noise::normal;
use crate::learn::streams::Rng;
use crate::policy::{Link, NeatGenome};

const MAX_WEIGHT: f32 = 4.0;
/// In a birth that mutates, the chance that each bias does, if every weight would.
const BIAS_CHANCE: f64 = 0.9;

/// One draw for each connection, and the sign to use it with.
fn draws<T: Copy>(
    rng: &mut Rng,
    genome: &NeatGenome,
    symmetry: Option<Symmetry>,
    draw: impl Fn(&mut Rng) -> T,
) -> Vec<(T, f32)> {
    let (mut shared, outputs) = (vec![None; genome.inputs as usize], genome.output_ids());
    let draw_for = |link: &Link| {
        let Some(symmetry) =
            symmetry.filter(|_| link.from < genome.inputs && outputs.contains(&link.to))
        else {
            return (draw(rng), 1.0);
        };
        // Turn the world until the output is the first.
        let (input, sign) =
            (link.to..outputs.end).fold((link.from as usize, 1.0), |(input, sign): (_, f32), _| {
                let (input, is_negated) = (symmetry.input)(input);
                (input, if is_negated { -sign } else { sign })
            });
        (*shared[input].get_or_insert_with(|| draw(rng)), sign)
    };
    genome.links.iter().map(draw_for).collect()
}

/// Gives every weight and bias its first value.
pub fn randomise(rng: &mut Rng, genome: &mut NeatGenome, symmetry: Option<Symmetry>) {
    let draws = draws(rng, genome, symmetry, |rng| rng.random_range(-1.0..1.0f32));
    genome
        .links
        .iter_mut()
        .zip(draws)
        .for_each(|(link, (weight, sign))| link.weight = sign * weight);
    if symmetry.is_none() {
        genome.nodes.iter_mut().for_each(|node| node.bias = rng.random_range(-0.5..0.5));
    }
}

/// Matching genes come from either parent evenly. The rest, and the biases, come from the fitter.
pub fn cross(
    rng: &mut Rng,
    fitter: &NeatGenome,
    other: &NeatGenome,
    symmetry: Option<Symmetry>,
) -> NeatGenome {
    let (mut child, draws) =
        (fitter.clone(), draws(rng, fitter, symmetry, |rng| rng.random::<bool>()));
    for (index, theirs) in aligned(fitter, other).filter(|&(index, _)| draws[index].0) {
        child.links[index] = *theirs;
    }
    child
}

pub fn mutate(
    rng: &mut Rng,
    genome: &mut NeatGenome,
    settings: &NeatSettings,
    symmetry: Option<Symmetry>,
) {
    let sigma = settings.sigma as f32;
    // How much of a weight is kept, and what is added to it.
    let change = |rng: &mut Rng| match rng.random_bool(settings.weight_chance) {
        false => (1.0, 0.0),
        true if rng.random_bool(settings.redraw_chance) => (0.0, rng.random_range(-1.0..1.0)),
        true => (1.0, sigma * normal(rng)),
    };
    let draws = draws(rng, genome, symmetry, change);
    for (link, ((kept, added), sign)) in genome.links.iter_mut().zip(draws) {
        // A founder's weight may be past the limit already.
        let limit = MAX_WEIGHT.max(link.weight.abs());
        link.weight = (kept * link.weight + sign * added).clamp(-limit, limit);
    }
    let outputs = genome.output_ids();
    // One change to every output's bias would change no move.
    for node in
        genome.nodes.iter_mut().filter(|node| !(symmetry.is_some() && outputs.contains(&node.id)))
    {
        if rng.random_bool(BIAS_CHANCE * settings.weight_chance) {
            node.bias += sigma / 2.0 * normal(rng);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::structure::Innovations;
    use super::*;
    use crate::grid::Variant;
    use crate::learn::streams::breeder;
    use crate::policy::{Actor, NeatNetwork};

    fn random(rng: &mut Rng, symmetry: Option<Symmetry>) -> NeatGenome {
        let mut genome = Innovations::default().first_genome([64, 4]);
        randomise(rng, &mut genome, symmetry);
        genome
    }

    #[test]
    fn only_symmetric_births_answer_a_turned_board_with_a_turned_move() {
        let (spec, turn) = (Variant::Floats.spec(), Variant::Floats.spec().symmetry.unwrap());
        for symmetry in [Some(turn), None] {
            let rng = &mut breeder(&[1]);
            let parents = [(); 2].map(|()| random(rng, symmetry));
            let mut child = cross(rng, &parents[0], &parents[1], symmetry);
            mutate(rng, &mut child, &NeatSettings::default(), symmetry);
            let (seen, mut turned): ([f32; 64], _) =
                (std::array::from_fn(|_| rng.random()), [0.0; 64]);
            for (input, level) in seen.into_iter().enumerate() {
                let (image, is_negated) = (turn.input)(input);
                turned[image] = if is_negated { -level } else { level };
            }
            let mut actor = Actor::new(&NeatNetwork::new(child).unwrap().into(), &spec).unwrap();
            let [before, after] = [seen, turned].map(|seen| actor.outputs(&seen).unwrap().to_vec());
            assert_eq!(
                (0..4).all(|way| (before[way] - after[(way + 1) % 4]).abs() < 1e-4),
                symmetry.is_some()
            );
        }
    }

    #[test]
    fn crossover_takes_matching_genes_evenly_and_all_else_from_the_fitter() {
        let rng = &mut breeder(&[2]);
        let [mut fitter, mut other] = [(); 2].map(|()| random(rng, None));
        fitter.links.drain(..10);
        other.links.truncate(210);
        let children: Vec<_> = (0..50).map(|_| cross(rng, &fitter, &other, None)).collect();
        assert!(
            children
                .iter()
                .all(|child| child.nodes == fitter.nodes
                    && child.links[200..] == fitter.links[200..])
        );
        let links = children.iter().flat_map(|child| &child.links);
        let share = links.filter(|link| other.links.contains(link)).count() as f64 / (50.0 * 200.0);
        assert!((share - 0.5).abs() < 0.02, "{share}");
    }

    #[test]
    fn weights_gain_noise_or_are_redrawn_at_their_chances() {
        let settings = NeatSettings {
            weight_chance: 0.5,
            redraw_chance: 0.2,
            sigma: 0.1,
            ..NeatSettings::default()
        };
        let (rng, mut weights) = (&mut breeder(&[3]), Vec::new());
        for _ in 0..100 {
            let mut genome = random(rng, None);
            genome.links.iter_mut().for_each(|link| link.weight = 3.0);
            mutate(rng, &mut genome, &settings, None);
            weights.extend(genome.links.iter().map(|link| f64::from(link.weight)));
        }
        let redrawn =
            weights.extract_if(.., |weight| weight.abs() <= 1.0).count() as f64 / 25_600.0;
        let variance = weights.iter().map(|weight| (weight - 3.0).powi(2)).sum::<f64>() / 25_600.0;
        assert!(
            (redrawn - 0.1).abs() < 0.01 && (variance / (0.4 * 0.01) - 1.0).abs() < 0.05,
            "{redrawn}, {variance}"
        );
    }
}
