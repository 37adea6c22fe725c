//! The grid as a world.

use egui::Vec2;

use super::bits::BitObservation;
use super::board::Board;
use super::env::GridEnv;
use super::episode::GridEpisode;
use super::floats::FloatObservation;
use super::game::{Game, Variant};
use super::player::Player;
use super::rules::GridRules;
use super::scene;
use crate::backend::{BackendOptions, Cpu, Demand, Evaluator, SimdLevel, WholeEpisodes};
use crate::env::{EnvList, Spec, VecEnv, state};
use crate::error::Result;
use crate::policy::{Policy, PolicyKind};
use crate::render::Scene;
use crate::world::{Episode, Look, World, WorldKind};

pub const KIND: WorldKind = {
    let mut kind = WorldKind::of::<GridWorld>("grid");
    kind.default_for = &["neat", "dqn"];
    kind.variants = &["inputs = 64", "inputs = 14"];
    kind.models = &[
        ("champion-neat", || {
            Policy::from_bytes(
                PolicyKind::Neat,
                include_bytes!("../../../genomes/champion-neat.genome"),
            )
        }),
        ("champion-dqn", || {
            Policy::from_bytes(
                PolicyKind::Floats,
                include_bytes!("../../../genomes/champion-dqn.onnx"),
            )
        }),
    ];
    kind
};

/// The grid, under one set of rules.
#[derive(Clone, Copy, Debug)]
pub struct GridWorld {
    /// Its board.
    pub board: Board,
    /// Its game.
    pub variant: Variant,
}

impl World for GridWorld {
    type Rules = GridRules;

    fn new(rules: &GridRules) -> Result<Self> {
        Ok(Self { board: rules.board()?, variant: rules.variant()? })
    }

    fn spec(&self) -> Spec {
        self.variant.spec()
    }

    fn envs(&self, count: usize, simd: SimdLevel) -> Box<dyn VecEnv> {
        let (Self { board, variant }, simd) = (*self, simd.level());
        let new = move |seed| GridEnv::new(simd, Game::new(board, variant, seed));
        Box::new(EnvList::new(self.spec(), count, new))
    }

    fn complete(rules: &mut GridRules, algorithm: &str) {
        let has_states = matches!(algorithm, "dqn" | "q-learning");
        let usual = if has_states { BitObservation::LEN } else { FloatObservation::LEN };
        rules.inputs.get_or_insert(usual);
        if let Ok(board) = rules.board() {
            (rules.width, rules.height) = (Some(board.width() as u32), Some(board.height() as u32));
        }
    }

    fn describe(&self) -> Option<String> {
        Some(format!("{} inputs on a board of {}", self.spec().observations.len, self.board))
    }

    fn learner_defaults(&self) -> &'static str {
        match self.variant {
            Variant::Floats => include_str!("learners.toml"),
            Variant::Bits => include_str!("learners-14.toml"),
        }
    }

    fn bytes_per_env(&self) -> u64 {
        (size_of::<GridEnv>() + 2 * self.board.area() * size_of::<super::board::Cell>()) as u64
    }

    /// A network of floats may be so large that one game of it would outlast a call, unless its choices fit a table.
    fn evaluator(
        &self,
        cpu: &Cpu,
        _: &BackendOptions,
        _: Demand,
    ) -> Result<Option<Box<dyn Evaluator>>> {
        let (Self { board, variant }, simd) = (*self, cpu.level);
        let accepts =
            move |policy: &Policy| variant == Variant::Bits || policy.kind() != PolicyKind::Floats;
        let play = move |policy: &Policy, seed| {
            Player::with_simd(policy, variant, simd)?
                .seeded(seed)
                .play(Game::new(board, variant, seed))
        };
        Ok(Some(Box::new(WholeEpisodes::new(cpu, accepts, play))))
    }

    fn scene(&self, state: &[u8]) -> Result<(Vec2, Scene)> {
        let (env, mut shapes): (GridEnv, _) = (state::from_bytes(state, Some)?, Scene::default());
        scene::draw(&mut shapes, &env.game, Look::default());
        Ok((scene::size(self.board), shapes))
    }

    fn episode(&self, policy: &Policy, seed: u64) -> Result<Box<dyn Episode>> {
        Ok(Box::new(GridEpisode::new(policy, Game::new(self.board, self.variant, seed), seed)?))
    }
}
