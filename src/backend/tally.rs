//! How many lives went, in sum.

use serde::{Deserialize, Serialize};

use crate::life::{MAX_COUNT, Outcome};

/// Totals over many lives. They are integers, so the order of adding does not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    lives: u64,
    eaten: u64,
    eaten_squared: u128,
    most_eaten: u32,
    ticks: u64,
    deaths: [u64; 4],
}

impl Tally {
    /// Counts one more life.
    pub fn add(&mut self, outcome: Outcome) {
        self.lives += 1;
        self.eaten += u64::from(outcome.eaten);
        self.eaten_squared += u128::from(outcome.eaten).pow(2);
        self.most_eaten = self.most_eaten.max(outcome.eaten);
        self.ticks += u64::from(outcome.ticks);
        outcome.death.into_iter().for_each(|death| self.deaths[death as usize] += 1);
    }

    /// Counts the lives of another tally too.
    pub fn merge(&mut self, other: &Self) {
        self.lives += other.lives;
        self.eaten += other.eaten;
        self.eaten_squared += other.eaten_squared;
        self.most_eaten = self.most_eaten.max(other.most_eaten);
        self.ticks += other.ticks;
        self.deaths = std::array::from_fn(|cause| self.deaths[cause] + other.deaths[cause]);
    }

    /// Whether a saved tally adds up.
    pub(crate) fn is_sound(&self) -> bool {
        [self.lives, self.eaten, self.ticks].iter().all(|&count| count < MAX_COUNT)
            && self.eaten_squared < u128::from(MAX_COUNT).pow(2)
            && self.deaths.iter().map(|&deaths| u128::from(deaths)).sum::<u128>()
                <= self.lives.into()
    }

    /// The statistics, which are all zero if no life was counted.
    pub fn summary(&self) -> Summary {
        let lives = self.lives.max(1) as f64;
        let mean = self.eaten as f64 / lives;
        let variance =
            (self.eaten_squared as f64 - self.eaten as f64 * mean) / (lives - 1.0).max(1.0);
        let [wall, itself, starved, timeout] = self.deaths.map(|deaths| deaths as f64 / lives);
        Summary {
            episodes: self.lives,
            mean,
            sem: (variance.max(0.0) / lives).sqrt(),
            max: self.most_eaten,
            mean_ticks: self.ticks as f64 / lives,
            deaths: DeathShares { wall, itself, starved, timeout },
            wins: (self.lives - self.deaths.iter().sum::<u64>()) as f64 / lives,
        }
    }
}

impl FromIterator<Outcome> for Tally {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut tally = Self::default();
        outcomes.into_iter().for_each(|outcome| tally.add(outcome));
        tally
    }
}

/// Statistics of many lives, in food eaten.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// How many lives.
    pub episodes: u64,
    /// Their mean result.
    pub mean: f64,
    /// The standard error of that mean, or zero for a single life.
    pub sem: f64,
    /// The best result.
    pub max: u32,
    /// Their mean length in ticks.
    pub mean_ticks: f64,
    /// How they ended.
    pub deaths: DeathShares,
    /// The share that filled the board, which only the grid allows.
    pub wins: f64,
}

/// The share of lives that each [`Death`](crate::life::Death) ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "one for each cause of death")]
pub struct DeathShares {
    pub wall: f64,
    #[serde(rename = "self")]
    pub itself: f64,
    pub starved: f64,
    pub timeout: f64,
}

/// In the order of [`Death`](crate::life::Death)'s variants.
impl From<DeathShares> for [f64; 4] {
    fn from(DeathShares { wall, itself, starved, timeout }: DeathShares) -> Self {
        [wall, itself, starved, timeout]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Death;

    #[test]
    fn merged_tallies_give_the_textbook_statistics() {
        let life = |eaten, death| Outcome { eaten, ticks: 100 * eaten, death };
        let mut tally: Tally =
            [life(2, Some(Death::Wall)), life(4, Some(Death::Wall))].into_iter().collect();
        tally.merge(&[life(4, Some(Death::Itself)), life(10, None)].into_iter().collect());
        let deaths = DeathShares { wall: 0.5, itself: 0.25, starved: 0.0, timeout: 0.0 };
        let expected = Summary {
            episodes: 4,
            mean: 5.0,
            sem: 3f64.sqrt(),
            max: 10,
            mean_ticks: 500.0,
            deaths,
            wins: 0.25,
        };
        assert_eq!(tally.summary(), expected);
    }
}
