//! A fitness of the user's own.

use std::collections::BTreeMap;

use super::outcome::{Ending, Outcome};
use super::spec::Spec;
use super::tally::Summary;
use crate::error::{Error, Result, check_range};

const MAX_WEIGHT: f64 = 1e6;

/// The `[fitness]` table of a config: a weight for any of `result`, `ticks`, `turning`, `win` and the world's other endings.
pub type FitnessSettings = BTreeMap<String, f64>;

/// A weighted sum of an episode's figures, which takes the place of its world's [fitness](Outcome::fitness).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fitness {
    /// For each unit of the result. It is 1 unless it is set, and every other weight is 0.
    pub result: f64,
    /// For each tick lived.
    pub ticks: f64,
    /// For each unit of [turning](Outcome::turning).
    pub turning: f64,
    /// By code.
    endings: [f64; Ending::MAX_NAMED + 1],
}

impl Fitness {
    /// `None` if there are no weights. It fails on one that means nothing in the world.
    pub fn new(settings: &FitnessSettings, spec: &Spec) -> Result<Option<Self>> {
        let mut fitness = Self { result: 1.0, ticks: 0.0, turning: 0.0, endings: [0.0; _] };
        let Self { result, ticks, turning, endings: [win, others @ ..] } = &mut fitness;
        let mut weights = vec![("result", result), ("ticks", ticks)];
        weights.extend(spec.counts_turning.then_some(("turning", turning)));
        weights.extend(spec.can_win.then_some(("win", win)));
        let possible = spec.endings.iter().zip(others).filter(|(ending, _)| ending.can_happen);
        weights.extend(possible.map(|(ending, weight)| (ending.name, weight)));
        for (key, &given) in settings {
            let Some((_, weight)) = weights.iter_mut().find(|(name, _)| name == key) else {
                let names = Vec::from_iter(weights.iter().map(|&(name, _)| name)).join(", ");
                return Err(Error::Invalid(format!(
                    "`fitness.{key}` means nothing in this world; expected one of {names}"
                )));
            };
            check_range(&format!("fitness.{key}"), given, -MAX_WEIGHT..=MAX_WEIGHT)?;
            **weight = given;
        }
        if weights.iter().all(|(_, weight)| **weight == 0.0) {
            return Err(Error::Invalid("every weight in `fitness` is zero".into()));
        }
        Ok((!settings.is_empty()).then_some(fitness))
    }

    /// That of a whole episode.
    pub fn of(&self, Outcome { result, ticks, turning, ending, .. }: Outcome) -> f64 {
        self.so_far(result, ticks.into(), turning.into()) + self.of_ending(ending)
    }

    /// That of one that has yet to end.
    pub fn so_far(&self, result: f64, ticks: f64, turning: f64) -> f64 {
        self.result * result + self.ticks * ticks + self.turning * turning
    }

    /// What an ending adds.
    pub fn of_ending(&self, ending: Ending) -> f64 {
        self.endings[usize::from(u8::from(ending))]
    }

    /// The mean over some episodes.
    pub fn mean(&self, summary: &Summary) -> f64 {
        let shares = [summary.wins].into_iter().chain(summary.endings);
        self.so_far(summary.mean, summary.mean_ticks, summary.mean_turning)
            + shares.zip(self.endings).map(|(share, weight)| share * weight).sum::<f64>()
    }

    /// The size of the largest weight of an ending.
    pub(crate) fn largest_ending(&self) -> f64 {
        self.endings.iter().fold(0.0, |largest, weight| weight.abs().max(largest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::env::{Actions, EndingSpec, Tally};

    fn fitness(settings: &str) -> Result<Option<Fitness>> {
        const ENDINGS: &[EndingSpec] = &[EndingSpec::terminal("fell", "fell")];
        let spec = Spec { can_win: true, ..Spec::new(1, Actions::Discrete(&["go"]), ENDINGS) };
        let spec = Spec { counts_turning: settings.contains("ticks"), ..spec };
        Fitness::new(&toml::from_str(settings).unwrap(), &spec)
    }

    #[test]
    fn it_is_the_weighted_sum_and_so_is_its_mean() {
        let fitness = fitness("ticks = 0.5\nturning = -2\nfell = -8\nwin = 100").unwrap().unwrap();
        let outcomes = [(3.0, 10, 1.0, Ending::named(0)), (5.0, 20, 4.0, Ending::WIN)].map(
            |(result, ticks, turning, end)| Outcome { turning, ..Outcome::new(result, ticks, end) },
        );
        assert_eq!(outcomes.map(|outcome| fitness.of(outcome)), [-2.0, 107.0]);
        assert_eq!(fitness.mean(&Tally::from_iter(outcomes).summary()), 52.5);
    }

    #[test]
    fn weights_that_mean_nothing_are_refused() {
        assert_eq!(fitness("").unwrap(), None);
        for (settings, cause) in [
            ("turning = 1", "expected one of result, ticks, win, fell"),
            ("result = 0", "every weight"),
            ("win = nan", "fitness.win"),
        ] {
            assert!(fitness(settings).unwrap_err().to_string().contains(cause), "{settings}");
        }
    }
}
