//! What a generation is made of, for people to look at. It is not saved.

/// A generation's fitness, and its species.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Census {
    /// The lowest fitness and the highest.
    pub range: [f64; 2],
    /// How many members are in each equal part of that range. It is empty for a learner with no population.
    pub histogram: Vec<u32>,
    /// Each species' number and its members, oldest first. Only `neat` has any.
    pub species: Vec<(u32, usize)>,
}

impl Census {
    const BINS: usize = 24;

    pub(super) fn of(fitness: impl Iterator<Item = f64>) -> Self {
        let fitness = Vec::from_iter(fitness);
        let [low, high] =
            [f64::min, f64::max].map(|end| fitness.iter().copied().reduce(end).unwrap_or(0.0));
        let mut histogram = vec![0; Self::BINS];
        for fitness in fitness {
            // If all are equal, the share is not a number, which casts to the first bin.
            let bin = (Self::BINS as f64 * (fitness - low) / (high - low)) as usize;
            histogram[bin.min(Self::BINS - 1)] += 1;
        }
        Self { range: [low, high], histogram, species: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_counts_every_member_once() {
        let Census { range, histogram, .. } =
            Census::of((0..48).map(|member| f64::from(member) - 7.0));
        assert_eq!((range, histogram), ([-7.0, 40.0], vec![2; Census::BINS]));
        assert_eq!(Census::of([3.0; 5].into_iter()).histogram[..2], [5, 0]);
    }
}
