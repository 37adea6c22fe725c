//! A round's decisions, and how much better than expected each turned out.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::observation::{FEATURES, Observation};
use super::settings::PpoSettings;
use crate::policy::mlp::{Column, SAMPLES};
use crate::worlds::snake::Death;

/// One snake's action noise, held for some ticks, and what came of it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Decision {
    /// Added to the first output's bias, and taken from the second's.
    pub noise: i16,
    /// The [code](Death::code) of the death that followed.
    pub death: u16,
    pub meals: u32,
    /// The rest is filled in once the round has been played. This is the [mean](super::actor_critic) of its policy.
    pub mean: f32,
    /// The critic's forecast of the discounted reward.
    pub value: f32,
    /// What that fell short by. Until then, it is what a fitness of the user's own adds to the meals.
    pub advantage: f32,
}

/// Decisions in the order of time, and then of arena.
#[derive(Default, Serialize, Deserialize)]
pub struct Experience {
    #[serde(with = "crate::pod_bytes")]
    pub decisions: Vec<Decision>,
    /// The one before each.
    #[serde(with = "crate::pod_bytes")]
    pub observations: Vec<Observation>,
}

impl Experience {
    /// The features of up to [`SAMPLES`] decisions. Columns are padded with zeros.
    pub fn columns(&self, decisions: impl Iterator<Item = usize>) -> Vec<Column> {
        let mut columns = vec![[0.0; SAMPLES]; FEATURES];
        for (sample, decision) in decisions.enumerate() {
            let features = self.observations[decision].features();
            columns.iter_mut().zip(features).for_each(|(column, feature)| column[sample] = feature);
        }
        columns
    }

    /// Works out generalised advantages from the values. Each arena's last decision is there only
    /// for its value, and is dropped.
    pub fn find_advantages(&mut self, settings: &PpoSettings, arenas: usize) {
        let (discount, trace) = (settings.discount as f32, settings.trace as f32);
        let played = self.decisions.len() - arenas;
        self.decisions[played..].iter_mut().for_each(|decision| decision.advantage = 0.0);
        for index in (0..played).rev() {
            let (next, decision) = (self.decisions[index + arenas], &mut self.decisions[index]);
            let future = match Death::of_code(decision.death.into()) {
                None => discount * (next.value + trace * next.advantage),
                Some(Death::Wall | Death::Itself) => -settings.crash_penalty as f32,
                Some(Death::Starved) => -settings.starving_penalty as f32,
                // The tick limit is no fault of the snake's, and it could not see it coming.
                Some(Death::Timeout) => discount * decision.value,
            };
            decision.advantage =
                decision.meals as f32 + decision.advantage + future - decision.value;
        }
        self.decisions.truncate(played);
        self.observations.truncate(played);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credit_flows_back_within_a_life_and_no_further() {
        let settings =
            PpoSettings { discount: 0.5, trace: 1.0, crash_penalty: 8.0, ..PpoSettings::default() };
        let decision = |meals, death, value| Decision {
            meals,
            death: Death::code(death) as u16,
            value,
            ..Decision::default()
        };
        let crashing =
            [decision(1, None, 2.0), decision(0, Some(Death::Wall), 7.0), decision(0, None, 100.0)];
        let living = [decision(0, None, 1.0), decision(2, None, 7.0), decision(0, None, 4.0)];
        let decisions = crashing.into_iter().zip(living).flat_map(<[_; 2]>::from).collect();
        let mut experience = Experience { decisions, observations: Vec::new() };
        experience.find_advantages(&settings, 2);
        let returns: Vec<_> =
            experience.decisions.iter().map(|made| made.value + made.advantage).collect();
        assert_eq!(returns, [1.0 - 4.0, 2.0, -8.0, 2.0 + 2.0]);
    }
}
