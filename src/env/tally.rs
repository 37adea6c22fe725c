//! How many episodes went, in sum.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::outcome::{Ending, MAX_COUNT, Outcome};
use super::spec::Spec;
use super::words::Figure;

/// Totals over many episodes. Results that are not whole must be added in a fixed order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    episodes: u64,
    results: f64,
    squares: f64,
    best: Option<f64>,
    ticks: u64,
    #[serde(default)]
    turning: f64,
    /// How many had each ending but a win.
    endings: [u64; Ending::MAX_NAMED],
}

impl Tally {
    /// Counts one more episode.
    pub fn add(&mut self, Outcome { result, ticks, turning, ending, .. }: Outcome) {
        self.episodes += 1;
        self.results += result;
        self.squares += result * result;
        self.best = Some(self.best.map_or(result, |best| best.max(result)));
        self.ticks += u64::from(ticks);
        self.turning += f64::from(turning);
        if let Some(index) = ending.index() {
            self.endings[index] += 1;
        }
    }

    /// Counts the episodes of another tally too.
    pub fn merge(&mut self, other: &Self) {
        self.episodes += other.episodes;
        self.results += other.results;
        self.squares += other.squares;
        self.best = self.best.into_iter().chain(other.best).reduce(f64::max);
        self.ticks += other.ticks;
        self.turning += other.turning;
        self.endings.iter_mut().zip(other.endings).for_each(|(ours, theirs)| *ours += theirs);
    }

    /// Whether a saved tally adds up.
    pub(crate) fn is_valid(&self) -> bool {
        self.episodes.max(self.ticks) < MAX_COUNT
            && [self.results, self.squares, self.turning]
                .iter()
                .chain(&self.best)
                .all(|sum| sum.abs() < 1e100)
            && self.endings.map(u128::from).iter().sum::<u128>() <= self.episodes.into()
    }

    /// The statistics, which are all zero if no episode was counted.
    pub fn summary(&self) -> Summary {
        let count = self.episodes.max(1) as f64;
        let mean = self.results / count;
        let variance = (self.squares - self.results * mean) / (count - 1.0).max(1.0);
        Summary {
            episodes: self.episodes,
            mean,
            sem: (variance.max(0.0) / count).sqrt(),
            max: self.best.unwrap_or(0.0),
            mean_ticks: self.ticks as f64 / count,
            mean_turning: self.turning / count,
            endings: self.endings.map(|ended| ended as f64 / count),
            wins: (self.episodes - self.endings.iter().sum::<u64>()) as f64 / count,
        }
    }
}

impl Extend<Outcome> for Tally {
    fn extend<I: IntoIterator<Item = Outcome>>(&mut self, outcomes: I) {
        outcomes.into_iter().for_each(|outcome| self.add(outcome));
    }
}

impl FromIterator<Outcome> for Tally {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut tally = Self::default();
        tally.extend(outcomes);
        tally
    }
}

/// Statistics of many episodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// How many.
    pub episodes: u64,
    /// Their mean result.
    pub mean: f64,
    /// The standard error of that mean, or zero for a single episode.
    pub sem: f64,
    /// The best result.
    pub max: f64,
    /// Their mean length in ticks.
    pub mean_ticks: f64,
    /// Their mean [turning](Outcome::turning).
    pub mean_turning: f64,
    /// The share that had each of the world's [endings](Spec::endings), in their order.
    pub endings: [f64; Ending::MAX_NAMED],
    /// The share that won.
    pub wins: f64,
}

impl Summary {
    /// The share that ended in some way.
    pub fn share(&self, ending: impl Into<Ending>) -> f64 {
        ending.into().index().map_or(self.wins, |index| self.endings[index])
    }

    /// As `eval --json` prints it, with the endings by name.
    pub fn to_json(&self, spec: &Spec) -> Value {
        let Self { episodes, mean, sem, max, mean_ticks, mean_turning, endings, wins } = *self;
        let named = spec.endings.iter().zip(endings);
        let deaths: Map<_, _> =
            named.map(|(ending, share)| (ending.name.into(), share.into())).collect();
        let mut figures = json!({
            "episodes": episodes, "mean": mean, "sem": sem, "max": Figure(max),
            "mean_ticks": mean_ticks, "deaths": deaths, "wins": wins,
        });
        if spec.counts_turning {
            figures["mean_turning"] = mean_turning.into();
        }
        figures
    }
}

/// The mean of some samples, and the variance of that mean.
pub(crate) fn mean_and_variance(samples: &[f64]) -> (f64, f64) {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let squares: f64 = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum();
    (mean, squares / (count - 1.0).max(1.0) / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_tallies_give_the_textbook_statistics() {
        let outcome = |(result, ending)| Outcome::new(result - 20.5, 100 * result as u32, ending);
        let tally = |outcomes: [_; 2]| outcomes.map(outcome).into_iter().collect::<Tally>();
        let mut all = tally([(2.0, Ending::named(0)), (4.0, Ending::named(0))]);
        all.merge(&tally([(4.0, Ending::named(1)), (10.0, Ending::WIN)]));
        let expected = Summary {
            episodes: 4,
            mean: -15.5,
            sem: 3f64.sqrt(),
            max: -10.5,
            mean_ticks: 500.0,
            mean_turning: 0.0,
            endings: [0.5, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0],
            wins: 0.25,
        };
        assert_eq!(all.summary(), expected);
    }
}
