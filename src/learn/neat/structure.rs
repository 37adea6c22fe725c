//! Growing a genome, and numbering what is new so that kin can be lined up.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::seq::{IndexedMutRandom, IndexedRandom};
use serde::{Deserialize, Serialize};

use super::settings::NeatSettings;
use crate::learn::streams::Rng;
use crate::policy::{Link, NeatGenome, Node};

/// Tries at a new connection, most of which already exist.
const ATTEMPTS: usize = 32;

/// Every structural change in a run. The same change gets the same numbers, whenever it is made.
#[derive(Default, Serialize, Deserialize)]
pub struct Innovations {
    links: BTreeMap<(u32, u32), u32>,
    /// The node that splits a connection, by that one's innovation.
    splits: BTreeMap<u32, u32>,
    hidden_nodes: u32,
}

impl Innovations {
    /// Every input joined to every output, by weights of zero.
    pub fn first_genome(&mut self, widths: [usize; 2]) -> NeatGenome {
        let mut genome = NeatGenome::empty(widths);
        genome.nodes = genome.output_ids().map(|id| Node { id, bias: 0.0 }).collect();
        for from in 0..genome.inputs {
            genome.output_ids().for_each(|to| self.connect(&mut genome, from, to, 0.0));
        }
        genome
    }

    /// A genome from elsewhere, with this run's numbers. Disabled connections are dropped, since they
    /// might close a cycle.
    pub fn adopt(&mut self, foreign: &NeatGenome) -> NeatGenome {
        let renumbered = |id| foreign.slot(id).map_or(id, |slot| slot as u32);
        let nodes: Vec<_> =
            foreign.nodes.iter().map(|node| Node { id: renumbered(node.id), ..*node }).collect();
        self.hidden_nodes = nodes.len() as u32 - foreign.outputs;
        let mut genome = NeatGenome { nodes, ..NeatGenome::empty(foreign.widths()) };
        for link in foreign.links.iter().filter(|link| link.enabled) {
            self.connect(&mut genome, renumbered(link.from), renumbered(link.to), link.weight);
        }
        genome
    }

    /// Whether saved numbers leave room for more, and name only hidden nodes.
    pub fn is_valid(&self, first_hidden: usize) -> bool {
        self.hidden_nodes < 1 << 31 && self.splits.values().all(|&id| id as usize >= first_hidden)
    }

    /// Perhaps adds a connection, adds a node, and toggles a connection.
    pub fn mutate(&mut self, rng: &mut Rng, genome: &mut NeatGenome, settings: &NeatSettings) {
        if rng.random_bool(settings.connection_chance)
            && let Some((from, to)) = (0..ATTEMPTS).find_map(|_| open_pair(rng, genome))
        {
            self.connect(genome, from, to, rng.random_range(-1.0..1.0));
        }
        if rng.random_bool(settings.node_chance) && !genome.links.is_empty() {
            self.split(genome, rng.random_range(0..genome.links.len()));
        }
        if rng.random_bool(settings.toggle_chance)
            && let Some(link) = genome.links.choose_mut(rng)
        {
            link.enabled ^= true;
        }
    }

    /// Puts a node in place of an enabled connection, unless the genome has that node already.
    fn split(&mut self, genome: &mut NeatGenome, index: usize) {
        let Link { from, to, weight, enabled: true, innovation } = genome.links[index] else {
            return;
        };
        let id = *self.splits.entry(innovation).or_insert_with(|| {
            self.hidden_nodes += 1;
            genome.output_ids().end + self.hidden_nodes - 1
        });
        if let Err(place) = genome.nodes.binary_search_by_key(&id, |node| node.id) {
            genome.nodes.insert(place, Node { id, bias: 0.0 });
            genome.links[index].enabled = false;
            self.connect(genome, from, id, 1.0);
            self.connect(genome, id, to, weight);
        }
    }

    /// Adds a connection, or adds to its weight if it is there.
    fn connect(&mut self, genome: &mut NeatGenome, from: u32, to: u32, weight: f32) {
        let next = self.links.len() as u32;
        let innovation = *self.links.entry((from, to)).or_insert(next);
        match genome.links.binary_search_by_key(&innovation, |link| link.innovation) {
            Ok(place) => genome.links[place].weight += weight,
            Err(place) => {
                genome.links.insert(place, Link { from, to, weight, enabled: true, innovation })
            }
        }
    }
}

/// A random source and node, unless they are joined or joining them would close a cycle.
fn open_pair(rng: &mut Rng, genome: &NeatGenome) -> Option<(u32, u32)> {
    let [inputs, outputs] = genome.widths();
    let hidden = &genome.nodes[outputs..];
    let pick = rng.random_range(0..inputs + hidden.len());
    let from = pick.checked_sub(inputs).map_or(pick as u32, |index| hidden[index].id);
    let to = genome.nodes.choose(rng)?.id;
    let is_joined = genome.links.iter().any(|link| (link.from, link.to) == (from, to));
    (!is_joined && !reaches(genome, to, from)).then_some((from, to))
}

/// Disabled connections count, so that no toggle can close a cycle.
fn reaches(genome: &NeatGenome, start: u32, goal: u32) -> bool {
    let (mut seen, mut waiting) = (BTreeSet::from([start]), vec![start]);
    while let Some(id) = waiting.pop() {
        let onward = genome.links.iter().filter(|link| link.from == id).map(|link| link.to);
        waiting.extend(onward.filter(|&next| seen.insert(next)));
    }
    seen.contains(&goal)
}

#[cfg(test)]
mod tests {
    use super::super::weights::cross;
    use super::*;
    use crate::learn::streams::breeder;
    use crate::policy::NeatNetwork;

    #[test]
    fn any_lineage_stays_feed_forward_and_one_number_means_one_connection() {
        let settings = NeatSettings {
            connection_chance: 1.0,
            node_chance: 0.7,
            toggle_chance: 1.0,
            ..NeatSettings::default()
        };
        let (rng, mut innovations) = (&mut breeder(&[1]), Innovations::default());
        let mut family = vec![innovations.first_genome([64, 4]); 4];
        for birth in 0..800 {
            let mut child = cross(rng, &family[birth % 4], &family[(birth + 1) % 4], None);
            innovations.mutate(rng, &mut child, &settings);
            assert!(child.links.is_sorted_by(|a, b| a.innovation < b.innovation));
            assert!(
                child
                    .links
                    .iter()
                    .all(|link| innovations.links[&(link.from, link.to)] == link.innovation)
            );
            family[birth % 4] = NeatNetwork::new(child).unwrap().into();
        }
        let is_hidden = |id| id >= 68;
        assert!(
            family[0]
                .links
                .iter()
                .filter(|link| is_hidden(link.from) && is_hidden(link.to))
                .count()
                > 50
        );
    }

    #[test]
    fn a_new_node_has_weight_one_in_and_the_old_weight_out_and_one_id_for_all() {
        let mut innovations = Innovations::default();
        let [mut first, mut second] = [(); 2].map(|()| innovations.first_genome([64, 4]));
        first.links[5].weight = -2.5;
        [5, 5].into_iter().for_each(|index| innovations.split(&mut first, index));
        [9, 5].into_iter().for_each(|index| innovations.split(&mut second, index));
        let added: Vec<_> =
            first.links[256..].iter().map(|link| (link.from, link.to, link.weight)).collect();
        assert_eq!(added, [(1, 68, 1.0), (68, 65, -2.5)]);
        assert!(!first.links[5].enabled && second.links[256] == first.links[256]);
    }
}
