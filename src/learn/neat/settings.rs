//! What users can set about NEAT.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};

/// The settings of [`Algorithm::Neat`](crate::learn::Algorithm::Neat).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NeatSettings {
    /// A genome's fitness is its mean over this many games.
    pub games: usize,
    /// A genome joins the first species that is nearer than this.
    pub threshold: f64,
    /// Unless this is 0, the threshold moves in each generation, toward this many species.
    pub species: usize,
    /// A species is dropped after this many generations with no new best.
    pub stagnation: u32,
    /// The share of a species, best first, that breeds.
    pub parent_share: f64,
    /// The share of births that mix two parents. The rest copy one.
    pub crossover_chance: f64,
    /// How many of the best overall are copied unchanged. At most half the population is.
    pub elites: usize,
    /// The same within each species, of its share of the births.
    pub species_elites: usize,
    /// The share of births whose weights and biases mutate.
    pub mutation_chance: f64,
    /// In those, the chance that each weight does.
    pub weight_chance: f64,
    /// The chance that such a weight is drawn afresh, and does not gain noise.
    pub redraw_chance: f64,
    /// The σ of that noise. A bias's is half as wide.
    pub sigma: f64,
    /// The share of births that treat the actions alike, in a world with discrete ones and a symmetry.
    pub symmetry: f64,
    /// The share of births that add a connection.
    pub connection_chance: f64,
    /// The share that split a connection with a new node.
    pub node_chance: f64,
    /// The share that switch a connection on or off.
    pub toggle_chance: f64,
}

impl Default for NeatSettings {
    fn default() -> Self {
        Self {
            games: 2,
            threshold: 2.0,
            species: 0,
            stagnation: 30,
            parent_share: 0.25,
            crossover_chance: 0.75,
            elites: 2,
            species_elites: 1,
            mutation_chance: 0.9,
            weight_chance: 0.6,
            redraw_chance: 0.01,
            sigma: 0.15,
            symmetry: 1.0,
            connection_chance: 0.08,
            node_chance: 0.02,
            toggle_chance: 0.02,
        }
    }
}

impl NeatSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("neat.games", self.games, 1..=1000)?;
        check_range("neat.threshold", self.threshold, 0.0..=1000.0)?;
        check_range("neat.species", self.species, 0..=super::species::MAX_SPECIES)?;
        check_range("neat.sigma", self.sigma, 0.0..=8.0)?;
        let shares = [
            ("parent_share", self.parent_share),
            ("crossover_chance", self.crossover_chance),
            ("mutation_chance", self.mutation_chance),
            ("weight_chance", self.weight_chance),
            ("redraw_chance", self.redraw_chance),
            ("symmetry", self.symmetry),
            ("connection_chance", self.connection_chance),
            ("node_chance", self.node_chance),
            ("toggle_chance", self.toggle_chance),
        ];
        shares
            .into_iter()
            .try_for_each(|(key, share)| check_range(&format!("neat.{key}"), share, 0.0..=1.0))
    }
}
