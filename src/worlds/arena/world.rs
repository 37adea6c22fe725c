//! The arena as a world.

use egui::Vec2;

use super::engine::{Engine, resume};
use super::envs::ArenaEnvs;
use super::episode::ArenaEpisode;
use super::network::PackedNetwork;
use super::physics::Physics;
use super::rules::Rules;
use super::scene::scene;
use super::think;
use super::view::ArenaView;
use crate::backend::{BackendOptions, Cpu, Demand, Evaluator, SimdLevel};
use crate::env::{Spec, Topology, VecEnv, state};
use crate::error::{Error, Result};
use crate::policy::{Policy, PolicyKind};
use crate::render::Scene;
use crate::world::{AnyWorld, Episode, Mode, View, World, WorldKind};

pub const KIND: WorldKind = {
    let mut kind = WorldKind::of::<ArenaWorld>("arena");
    kind.table = "rules";
    kind.models = &[
        ("champion", || {
            Policy::from_bytes(PolicyKind::Bytes, include_bytes!("../../../genomes/champion.dna"))
        }),
        ("champion-large", || {
            Policy::from_safetensors(include_bytes!("../../../genomes/champion-large.safetensors"))
        }),
    ];
    kind.plays_without_model = true;
    kind
};

/// The arena, under one set of rules.
pub struct ArenaWorld {
    /// Those rules.
    pub physics: Physics,
}

impl Rules {
    /// The arena under these rules. It fails if one is out of range.
    pub fn world(&self) -> Result<AnyWorld> {
        KIND.world(toml::Table::try_from(self).map_err(Error::foreign)?, "")
    }
}

impl Physics {
    /// The arena under these rules, and with these networks.
    pub fn world(&self) -> Result<AnyWorld> {
        self.rules().world()?.with_topology(*self.topology())
    }
}

impl World for ArenaWorld {
    type Rules = Rules;

    fn new(rules: &Rules) -> Result<Self> {
        Ok(Self { physics: Physics::new(rules)? })
    }

    fn spec(&self) -> Spec {
        self.physics.spec()
    }

    fn set_topology(&mut self, topology: Topology) -> Result<()> {
        self.physics.clone().with_topology(topology).map(|physics| self.physics = physics)
    }

    fn envs(&self, count: usize, simd: SimdLevel) -> Box<dyn VecEnv> {
        Box::new(ArenaEnvs::new(&self.physics, count, simd.level()))
    }

    fn bytes_per_env(&self) -> u64 {
        ArenaEnvs::bytes_each(self.physics.rules())
    }

    fn evaluator(
        &self,
        cpu: &Cpu,
        options: &BackendOptions,
        demand: Demand,
    ) -> Result<Option<Box<dyn Evaluator>>> {
        Ok(Some(Box::new(Engine::on(cpu, self.physics.clone(), options, demand)?)))
    }

    fn uses_gpus(&self) -> bool {
        true
    }

    fn can_resume(&self, state: &[u8]) -> bool {
        resume(&self.physics, state).is_ok()
    }

    fn act(
        &self,
        policy: &Policy,
        observations: &[f32],
        memories: &mut [u8],
        actions: &mut [f32],
    ) -> bool {
        PackedNetwork::of(&self.physics, policy)
            .map(|network| think::act(network, observations, memories, actions))
            .is_some()
    }

    fn scene(&self, state: &[u8]) -> Result<(Vec2, Scene)> {
        let rules = self.physics.rules();
        Ok((rules.size(), scene(rules, &state::from_bytes(state, Some)?, None)))
    }

    fn episode(&self, policy: &Policy, seed: u64) -> Result<Box<dyn Episode>> {
        Ok(Box::new(ArenaEpisode::new(&self.physics, policy, seed)?))
    }

    fn view(&self, mode: Mode) -> Option<Box<dyn View>> {
        Some(Box::new(ArenaView::new(&self.physics, mode)))
    }
}
