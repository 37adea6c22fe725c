//! What a player is told, and the states that stand for that where there are few.

use std::ops::Range;

/// With no more states than this, every observation can have a place in a table.
const MAX_STATES: usize = 1 << 16;

/// The values that a world's inputs can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Any, each about as large as 1.
    Floats,
    /// Each is 0 or 1. Input i is bit i of the state.
    Bits,
    /// One in each group is 1, and the rest are 0. The groups are the state's digits, the highest first.
    OneHot,
}

/// What a player is told before each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Observations {
    /// How many floats.
    pub len: usize,
    /// Names for runs of them, in order.
    pub groups: &'static [(&'static str, Range<usize>)],
    /// Their values.
    pub encoding: Encoding,
}

impl Observations {
    /// How many different ones there can be, if they are few enough to list.
    pub fn states(&self) -> Option<usize> {
        let states = match self.encoding {
            Encoding::Floats => None,
            Encoding::Bits => 1usize.checked_shl(self.len as u32),
            Encoding::OneHot => {
                self.ranges().try_fold(1, |all, group| group.len().checked_mul(all))
            }
        };
        states.filter(|&states| states <= MAX_STATES)
    }

    /// The observation that a state stands for, if there are [few](Self::states).
    #[inline]
    pub fn write_state(&self, mut state: u32, observation: &mut [f32]) {
        if self.encoding != Encoding::OneHot {
            return (0..)
                .zip(observation)
                .for_each(|(bit, input)| *input = (state >> bit & 1) as f32);
        }
        observation.fill(0.0);
        for group in self.ranges().rev() {
            observation[group.start + state as usize % group.len()] = 1.0;
            state /= group.len() as u32;
        }
    }

    /// What each input adds to the state when it is 1, if there are [few](Self::states).
    pub(crate) fn places(&self) -> Vec<u32> {
        if self.encoding != Encoding::OneHot {
            return (0..self.len).map(|bit| 1 << bit).collect();
        }
        let (mut places, mut unit) = (vec![0; self.len], 1);
        for group in self.ranges().rev() {
            (0..).zip(&mut places[group.clone()]).for_each(|(digit, place)| *place = digit * unit);
            unit *= group.len() as u32;
        }
        places
    }

    /// Whether its groups lie in order among its inputs, and fill them if they must.
    pub(super) fn is_valid(&self) -> bool {
        let edges = self.ranges().flat_map(|group| [group.start, group.end]);
        edges.chain([self.len]).is_sorted()
            && self.ranges().all(|group| !group.is_empty())
            && (self.encoding != Encoding::OneHot
                || self.ranges().map(|group| group.len()).sum::<usize>() == self.len)
    }

    fn ranges(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        self.groups.iter().map(|(_, inputs)| inputs.clone())
    }
}

/// The state that an observation stands for: the sum of the [places](Observations::places) of its lit inputs.
#[inline]
pub fn state_of(places: &[u32], observation: &[f32]) -> usize {
    let lit = places.iter().zip(observation).map(|(&place, &on)| if on > 0.0 { place } else { 0 });
    lit.fold(0, u32::wrapping_add) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_state_has_an_observation_whose_places_add_up_to_it() {
        for (encoding, states) in [(Encoding::Bits, 512), (Encoding::OneHot, 24)] {
            let groups = &[("a", 0..3), ("b", 3..7), ("c", 7..9)];
            let (kind, mut observation) = (Observations { len: 9, groups, encoding }, [0.0; 9]);
            assert_eq!((kind.states(), kind.is_valid()), (Some(states as usize), true));
            for state in 0..states {
                kind.write_state(state, &mut observation);
                assert_eq!(state_of(&kind.places(), &observation), state as usize);
            }
        }
    }
}
