//! Sorting genomes into species, and sharing the births among those.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::settings::NeatSettings;
use crate::policy::{Link, NeatGenome};

/// Past this many, a genome joins the nearest, so that no threshold makes sorting quadratic.
pub const MAX_SPECIES: usize = 256;
/// What the mean difference of matching weights counts for in a distance.
const WEIGHT_FACTOR: f64 = 1.5;

/// How many times the threshold has been raised, less how many times it has been lowered.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Adjustments(i8);

impl Adjustments {
    const FACTOR: f64 = 1.1;

    pub fn threshold(self, settings: &NeatSettings) -> f64 {
        settings.threshold * libm::pow(Self::FACTOR, self.0.into())
    }

    /// Moves toward the number of species that is wanted.
    pub fn follow(&mut self, species: usize, settings: &NeatSettings) {
        if settings.species > 0 {
            self.0 = self.0.saturating_add(species.cmp(&settings.species) as i8);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Species {
    /// Its best member in the last generation.
    representative: NeatGenome,
    /// Its best fitness ever, and the generations since that rose.
    record: f64,
    stale: u32,
    /// Ranks in the generation that is breeding, best first.
    #[serde(skip)]
    pub members: Vec<usize>,
    /// What a [`Census`](crate::learn::Census) calls it.
    #[serde(skip)]
    pub number: Option<u32>,
}

impl Species {
    /// Forgets its best fitness, which may be out of reach under other rules.
    pub fn forget_record(&mut self) {
        (self.record, self.stale) = (f64::MIN, 0);
    }
}

/// Each gene that both have: its index in the first, and the gene of the second.
pub fn aligned<'a>(
    first: &'a NeatGenome,
    second: &'a NeatGenome,
) -> impl Iterator<Item = (usize, &'a Link)> {
    let mut theirs = second.links.iter().peekable();
    first.links.iter().enumerate().filter_map(move |(index, ours)| {
        while theirs.next_if(|link| link.innovation < ours.innovation).is_some() {}
        Some((index, theirs.next_if(|link| link.innovation == ours.innovation)?))
    })
}

/// Excess and disjoint genes count alike.
fn distance(a: &NeatGenome, b: &NeatGenome) -> f64 {
    let (matching, apart) = aligned(a, b).fold((0, 0.0), |(count, sum), (index, theirs)| {
        (count + 1, sum + f64::from(a.links[index].weight - theirs.weight).abs())
    });
    let genes = a.links.len().max(b.links.len());
    let scale = if genes < 20 { 1 } else { genes.min(100) };
    (a.links.len() + b.links.len() - 2 * matching) as f64 / scale as f64
        + WEIGHT_FACTOR * apart / matching.max(1) as f64
}

/// Sorts a generation, best first, into species, and drops those that are empty or stagnant.
/// The best genome's always stays.
pub fn speciate(all: &mut Vec<Species>, ranked: &[NeatGenome], settings: &NeatSettings) {
    let home_among = |species: &[Species], genome| {
        species
            .iter()
            .position(|species| distance(&species.representative, genome) < settings.threshold)
    };
    all.iter_mut().for_each(|species| species.members.clear());
    let (old, homes): (_, Vec<_>) =
        (all.len(), ranked.par_iter().map(|genome| home_among(all, genome)).collect());
    for (rank, (genome, home)) in ranked.iter().zip(homes).enumerate() {
        let nearest = || {
            all.iter()
                .map(|species| distance(&species.representative, genome))
                .zip(0..)
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let home = (home.or_else(|| Some(old + home_among(&all[old..], genome)?)))
            .or_else(|| Some((all.len() >= MAX_SPECIES).then(nearest)??.1));
        match home {
            Some(home) => all[home].members.push(rank),
            None => all.push(Species {
                representative: genome.clone(),
                record: f64::MIN,
                stale: 0,
                members: vec![rank],
                number: None,
            }),
        }
    }
    all.retain_mut(|species| {
        let Some(&best) = species.members.first() else { return false };
        species.representative = ranked[best].clone();
        species.stale =
            if ranked[best].fitness > species.record { 0 } else { species.stale.saturating_add(1) };
        species.record = species.record.max(ranked[best].fitness);
        best == 0 || species.stale < settings.stagnation
    });
}

/// Shares out exactly `births`, in proportion to mean fitness, or evenly if no species has any.
pub fn quotas(all: &[Species], ranked: &[NeatGenome], births: usize) -> Vec<usize> {
    let merit = |species: &Species| {
        let total: f64 = species.members.iter().map(|&rank| ranked[rank].fitness).sum();
        (total / species.members.len() as f64).max(1e-9)
    };
    let totals = crate::learn::breeding::running_totals(all.iter().map(merit));
    let ends = totals
        .iter()
        .map(|total| (total / totals[totals.len() - 1] * births as f64).round() as usize);
    ends.scan(0, |start, end| Some(end - std::mem::replace(start, end))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn genome(innovations: std::ops::Range<u32>, weight: f32, fitness: f64) -> NeatGenome {
        let link = |innovation| Link { from: 0, to: 64, weight, enabled: true, innovation };
        NeatGenome { fitness, links: innovations.map(link).collect(), ..NeatGenome::default() }
    }

    fn members(all: &[Species]) -> Vec<Vec<usize>> {
        all.iter().map(|species| species.members.clone()).collect()
    }

    #[test]
    fn distance_follows_the_stated_formula() {
        for (a, b, expected) in
            [(0..10, 2..13, 5.0), (0..50, 10..55, 15.0 / 50.0), (0..256, 0..266, 0.1)]
        {
            assert_eq!(distance(&genome(a, 1.0, 0.0), &genome(b, -1.0, 0.0)), expected + 3.0);
        }
    }

    #[test]
    fn stagnant_species_go_but_never_the_best_genomes() {
        let settings = NeatSettings { threshold: 2.0, stagnation: 3, ..NeatSettings::default() };
        let (ranked, mut all) =
            ([0.0, 3.0, 0.5].map(|weight| genome(0..30, weight, 0.0)), Vec::new());
        (0..3).for_each(|_| speciate(&mut all, &ranked, &settings));
        assert_eq!(
            (members(&all), quotas(&all, &ranked, 10)),
            (vec![vec![0, 2], vec![1]], vec![5, 5])
        );
        speciate(&mut all, &ranked, &settings);
        assert_eq!(members(&all), [[0, 2]]);
    }

    #[test]
    fn births_follow_mean_fitness_and_add_up_at_any_threshold() {
        let ranked = [(0.0, 80.0), (0.0, 40.0), (3.0, 30.0), (-3.0, -5.0)]
            .map(|(weight, fitness)| genome(0..30, weight, fitness));
        let mut all = Vec::new();
        speciate(&mut all, &ranked, &NeatSettings { threshold: 2.0, ..NeatSettings::default() });
        assert_eq!(quotas(&all, &ranked, 100), [67, 33, 0]);

        let crowd: Vec<_> = (0..600).map(|rank| genome(0..30, rank as f32, 1.0)).collect();
        speciate(&mut all, &crowd, &NeatSettings { threshold: 0.0, ..NeatSettings::default() });
        assert_eq!(
            (members(&all).concat().len(), quotas(&all, &crowd, 599).iter().sum()),
            (600, 599)
        );
        assert!(all.len() <= MAX_SPECIES);
    }
}
