//! Drawing, mixing and mutating a genome's numbers.
//!
//! The board looks the same after a quarter turn. So a *symmetric* birth gives one draw to each four
//! connections that such turns carry into each other, and a lesson learnt facing up holds facing left.

use rand::RngExt;

use super::NeatSettings;
use super::species::aligned;
use crate::agent::{Link, NeatGenome};
use crate::grid::Survey;
use crate::learn::noise::normal;
use crate::learn::streams::Rng;

const MAX_WEIGHT: f32 = 4.0;
/// In a birth that mutates, the chance that each bias does, if every weight would.
const BIAS_CHANCE: f64 = 0.9;

/// One draw for each connection, and the sign to use it with.
fn draws<T: Copy>(
    rng: &mut Rng,
    links: &[Link],
    is_symmetric: bool,
    draw: impl Fn(&mut Rng) -> T,
) -> Vec<(T, f32)> {
    let mut shared = [None; Survey::LEN];
    let mut draw_for = |link: &Link| {
        if !(is_symmetric
            && NeatGenome::INPUTS.contains(&link.from)
            && NeatGenome::OUTPUTS.contains(&link.to))
        {
            return (draw(rng), 1.0);
        }
        // Turn the board until the output is the first.
        let (input, sign) = (link.to..NeatGenome::OUTPUTS.end).fold(
            (link.from as usize, 1.0),
            |(input, sign), _| {
                let (input, flip) = Survey::turned(input);
                (input, sign * flip)
            },
        );
        (*shared[input].get_or_insert_with(|| draw(rng)), sign)
    };
    links.iter().map(&mut draw_for).collect()
}

/// Gives every weight and bias its first value.
pub fn randomise(rng: &mut Rng, genome: &mut NeatGenome, is_symmetric: bool) {
    let draws = draws(rng, &genome.links, is_symmetric, |rng| rng.random_range(-1.0..1.0f32));
    genome
        .links
        .iter_mut()
        .zip(draws)
        .for_each(|(link, (weight, sign))| link.weight = sign * weight);
    if !is_symmetric {
        genome.nodes.iter_mut().for_each(|node| node.bias = rng.random_range(-0.5..0.5));
    }
}

/// Matching genes come from either parent evenly. The rest, and the biases, come from the fitter.
pub fn cross(
    rng: &mut Rng,
    fitter: &NeatGenome,
    other: &NeatGenome,
    is_symmetric: bool,
) -> NeatGenome {
    let (mut child, draws) =
        (fitter.clone(), draws(rng, &fitter.links, is_symmetric, |rng| rng.random::<bool>()));
    for (index, theirs) in aligned(fitter, other).filter(|&(index, _)| draws[index].0) {
        child.links[index] = *theirs;
    }
    child
}

pub fn mutate(rng: &mut Rng, genome: &mut NeatGenome, settings: &NeatSettings, is_symmetric: bool) {
    let sigma = settings.sigma as f32;
    // How much of a weight is kept, and what is added to it.
    let change = |rng: &mut Rng| match rng.random_bool(settings.weight_chance) {
        false => (1.0, 0.0),
        true if rng.random_bool(settings.redraw_chance) => (0.0, rng.random_range(-1.0..1.0)),
        true => (1.0, sigma * normal(rng)),
    };
    let draws = draws(rng, &genome.links, is_symmetric, change);
    for (link, ((kept, added), sign)) in genome.links.iter_mut().zip(draws) {
        // A founder's weight may be past the limit already.
        let limit = MAX_WEIGHT.max(link.weight.abs());
        link.weight = (kept * link.weight + sign * added).clamp(-limit, limit);
    }
    // One change to every output's bias would change no move.
    for node in genome
        .nodes
        .iter_mut()
        .filter(|node| !(is_symmetric && NeatGenome::OUTPUTS.contains(&node.id)))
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
    use crate::agent::NeatNetwork;
    use crate::learn::streams::breeder;

    fn random(rng: &mut Rng, is_symmetric: bool) -> NeatGenome {
        let mut genome = Innovations::default().first_genome();
        randomise(rng, &mut genome, is_symmetric);
        genome
    }

    #[test]
    fn only_symmetric_births_answer_a_turned_board_with_a_turned_move() {
        for is_symmetric in [true, false] {
            let rng = &mut breeder(&[1]);
            let parents = [(); 2].map(|()| random(rng, is_symmetric));
            let mut child = cross(rng, &parents[0], &parents[1], is_symmetric);
            mutate(rng, &mut child, &NeatSettings::default(), is_symmetric);
            let (survey, mut turned) =
                (Survey(std::array::from_fn(|_| rng.random())), Survey([0.0; Survey::LEN]));
            for (input, level) in survey.0.into_iter().enumerate() {
                turned.0[Survey::turned(input).0] = Survey::turned(input).1 * level;
            }
            let network = NeatNetwork::new(child).unwrap();
            let [before, after] =
                [survey, turned].map(|survey| network.think(&survey, &mut Vec::new()));
            assert_eq!(
                (0..4).all(|way| (before[way] - after[(way + 1) % 4]).abs() < 1e-4),
                is_symmetric
            );
        }
    }

    #[test]
    fn crossover_takes_matching_genes_evenly_and_all_else_from_the_fitter() {
        let rng = &mut breeder(&[2]);
        let [mut fitter, mut other] = [(); 2].map(|()| random(rng, false));
        fitter.links.drain(..10);
        other.links.truncate(210);
        let children: Vec<_> = (0..50).map(|_| cross(rng, &fitter, &other, false)).collect();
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
            let mut genome = random(rng, false);
            genome.links.iter_mut().for_each(|link| link.weight = 3.0);
            mutate(rng, &mut genome, &settings, false);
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
