//! Finding whether a champion has reached the result that a run is to stop at.
//!
//! An early rating rests on a few episodes, and of many such ratings some are lucky. So one that reaches
//! the target is checked on more episodes. They are no part of the run, which breeds the same without them.

use super::champion::Champion;
use crate::backend::{Backend, Episodes};
use crate::env::Tally;
use crate::error::Result;
use crate::learn::streams::{self, Purpose};

/// A mean of this many episodes is trusted.
const EPISODES: usize = 256;

#[derive(Default)]
pub struct TargetCheck {
    /// Those of the champion that won its title at these steps.
    episodes: Option<(u64, Episodes)>,
}

impl TargetCheck {
    /// Whether a champion has reached the target, unless that takes more [play](Self::advance) to tell.
    pub fn verdict(&self, champion: &Champion, target: f64) -> Option<bool> {
        let rating = champion.score();
        if rating.mean < target || rating.episodes >= EPISODES as u64 {
            return Some(rating.mean >= target);
        }
        let (_, episodes) = self.episodes.as_ref().filter(|(steps, _)| *steps == champion.steps)?;
        episodes.is_done().then(|| episodes.outcomes().collect::<Tally>().summary().mean >= target)
    }

    /// Plays for a fraction of a second.
    pub fn advance(&mut self, champion: &Champion, backend: &mut Backend) -> Result<()> {
        self.episodes.take_if(|(steps, _)| *steps != champion.steps);
        let (_, episodes) =
            self.episodes.get_or_insert_with(|| (champion.steps, Episodes::new(EPISODES)));
        let spec = *backend.spec();
        let episode = |index| {
            let seed =
                streams::seed(Purpose::Championship, &[u64::MAX, champion.steps, index as u64]);
            (champion.policy.clone(), spec.seed_in_turn(seed, index as u64))
        };
        episodes.advance(backend, episode).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::BackendOptions;
    use crate::env::{Ending, Outcome};
    use crate::run::Model;

    #[test]
    fn a_lucky_rating_does_not_reach_the_target() {
        let model = Model::built_in("champion-dqn").unwrap();
        let mut backend =
            Backend::for_world(&model.world(), &BackendOptions::default(), Default::default())
                .unwrap();
        let record = [Outcome::new(60.0, 1, Ending::WIN); 8].into_iter().collect();
        let champion = Champion { policy: model.agent(), generation: 1, steps: 1, record };
        let mut check = TargetCheck::default();
        assert_eq!(
            [50.0, 61.0].map(|target| check.verdict(&champion, target)),
            [None, Some(false)]
        );
        while check.verdict(&champion, 50.0).is_none() {
            check.advance(&champion, &mut backend).unwrap();
        }
        assert_eq!(
            [50.0, 60.0].map(|target| check.verdict(&champion, target)),
            [Some(true), Some(false)]
        );
    }
}
