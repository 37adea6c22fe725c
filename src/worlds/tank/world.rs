//! The duel as a world.

use std::sync::Arc;

use egui::Vec2;

use super::duel::{Duel, Player};
use super::env::TankEnv;
use super::episode::TankEpisode;
use super::interface::Controls;
use super::java;
use super::opponent::{self, Opponent, Opponents, Rival};
use super::physics::Field;
use super::reward::Reward;
use super::rules::TankRules;
use super::scene::{self, Traces};
use crate::backend::{BackendOptions, Cpu, Demand, Evaluator, SimdLevel, WholeEpisodes};
use crate::env::{EnvList, Spec, VecEnv, state};
use crate::error::Result;
use crate::policy::{Actor, Network, Policy, QTable};
use crate::render::Scene;
use crate::world::{Episode, Look, World, WorldKind};

pub const KIND: WorldKind = {
    let mut kind = WorldKind::of::<TankWorld>("tank");
    kind.default_for = &["q-learning"];
    kind.variants = &["controls = 'full'", "controls = 'article'"];
    kind.interface = &["controls", "reward"];
    kind.opponent_rule = Some("opponent");
    kind.source_extension = Some("java");
    kind.models = &[
        ("champion-tank", || {
            Policy::from_safetensors(include_bytes!("../../../genomes/champion-tank.safetensors"))
        }),
        ("tank:random", || Ok(QTable::blank(&Controls::Article.spec(), 1.0)?.into())),
    ];
    kind
};

/// The duel, under one set of rules.
#[derive(Clone)]
pub struct TankWorld {
    pub(super) field: Field,
    pub(super) controls: Controls,
    pub(super) reward: Reward,
    pub(super) opponents: Arc<[Rival]>,
}

impl TankWorld {
    /// The place in the list of a seed's opponent.
    pub(super) fn opponent_of(&self, seed: u64) -> usize {
        self.spec().opponent_of(seed)
    }

    pub(super) fn duel(&self, player: Player, seed: u64) -> Result<Duel> {
        Duel::new(self.field, [player, self.opponents[self.opponent_of(seed)].player.clone()], seed)
    }

    pub(super) fn player(&self, policy: &Policy, simd: SimdLevel) -> Result<Player> {
        Ok(match policy.network() {
            Network::Script(name) => Player::Robot(opponent::robot(name)?),
            _ => Player::Policy(
                self.controls,
                Some(Actor::with_simd(policy, &self.spec(), simd.level())?),
            ),
        })
    }
}

impl World for TankWorld {
    type Rules = TankRules;

    fn new(rules: &TankRules) -> Result<Self> {
        Ok(Self {
            field: rules.field()?,
            controls: rules.controls.unwrap_or(Controls::Full),
            reward: rules.reward.unwrap_or(Reward::Score),
            opponents: rules
                .opponent
                .as_ref()
                .unwrap_or(&Opponents::every_robot())
                .rivals()?
                .into(),
        })
    }

    fn spec(&self) -> Spec {
        Spec { opponents: self.opponents.len(), ..self.controls.spec() }
    }

    fn envs(&self, count: usize, _: SimdLevel) -> Box<dyn VecEnv> {
        let world = self.clone();
        Box::new(EnvList::new(self.spec(), count, move |seed| TankEnv::new(&world, seed)))
    }

    /// A table cannot tell its opponents apart, so it gets the article's.
    fn complete(rules: &mut TankRules, algorithm: &str) {
        let (controls, reward) = match algorithm {
            "q-learning" => (Controls::Article, Reward::ArticleStrict),
            "dqn" => (Controls::Full, Reward::ArticleMended),
            _ => (Controls::Full, Reward::Score),
        };
        rules.opponent.get_or_insert_with(|| match controls {
            Controls::Article => Opponents::One(Opponent::Robot("fire".into())),
            Controls::Full => Opponents::every_robot(),
        });
        rules.controls.get_or_insert(controls);
        rules.reward.get_or_insert(reward);
    }

    fn describe(&self) -> Option<String> {
        let (Self { field: Field { size, cooling }, controls, .. }, names) =
            (self, self.opponents());
        let opponents = match &names[..] {
            [_, _, _, _, ..] => format!("{} opponents", names.len()),
            few => few.join(", "),
        };
        let mut text = format!("{controls} controls against {opponents}");
        if TankRules::default().field().ok() != Some(self.field) {
            text += &format!(", on a field of {} × {} with a cooling of {cooling}", size.x, size.y);
        }
        Some(text)
    }

    fn opponents(&self) -> Vec<String> {
        self.opponents.iter().map(|rival| rival.name.clone()).collect()
    }

    fn learner_defaults(&self) -> &'static str {
        include_str!("learners.toml")
    }

    /// With room for the bullets, the events, and a trained opponent's activations.
    fn bytes_per_env(&self) -> u64 {
        size_of::<TankEnv>() as u64 + 4096
    }

    fn evaluator(
        &self,
        cpu: &Cpu,
        _: &BackendOptions,
        _: Demand,
    ) -> Result<Option<Box<dyn Evaluator>>> {
        let (world, simd) = (self.clone(), cpu.simd());
        let accepts = |policy: &Policy| !matches!(policy.network(), Network::Onnx(_));
        let play =
            move |policy: &Policy, seed| world.duel(world.player(policy, simd)?, seed)?.play();
        Ok(Some(Box::new(WholeEpisodes::new(cpu, accepts, play))))
    }

    fn scene(&self, state: &[u8]) -> Result<(Vec2, Scene)> {
        let TankEnv { duel: Duel { battle, .. }, opponent, .. } = &state::from_bytes(state, Some)?;
        let names = ["model", self.opponents.get(*opponent).map_or("", |rival| &rival.name)];
        let shapes = scene::draw(battle, &Traces::new(battle), names, Look::default());
        Ok((scene::size(&self.field), shapes))
    }

    fn episode(&self, policy: &Policy, seed: u64) -> Result<Box<dyn Episode>> {
        Ok(Box::new(TankEpisode::new(self, policy, seed)?))
    }

    fn source_code(&self, policy: &Policy, name: &str) -> Result<String> {
        java::robot(policy, self.controls, name)
    }
}
