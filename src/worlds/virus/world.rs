//! The game as a world.

use egui::Vec2;

use super::env::{self, VirusEnv};
use super::episode::VirusEpisode;
use super::game::{Balance, Game};
use super::orders::{self, Player};
use super::play::Play;
use super::rules::VirusRules;
use super::scene;
use crate::backend::{BackendOptions, Cpu, Demand, Evaluator, SimdLevel, WholeEpisodes};
use crate::env::{EnvList, Spec, VecEnv, state};
use crate::error::Result;
use crate::policy::{Actor, Network, Policy};
use crate::render::Scene;
use crate::world::{Episode, Look, Mode, View, World, WorldKind};

pub const KIND: WorldKind = {
    let mut kind = WorldKind::of::<VirusWorld>("virus");
    kind.models = &[("champion-virus", || {
        Policy::from_safetensors(include_bytes!("../../../genomes/champion-virus.safetensors"))
    })];
    kind
};

/// The game, under one set of rules.
#[derive(Clone)]
pub struct VirusWorld {
    pub(super) rules: VirusRules,
    pub(super) balance: Balance,
}

pub(super) fn player(policy: &Policy, simd: SimdLevel) -> Result<Player> {
    policy.check(&env::spec())?;
    Ok(match policy.network() {
        Network::Script(_) => Player::Greedy,
        _ => Player::Model(Actor::with_simd(policy, &env::spec(), simd.level())?.into()),
    })
}

impl World for VirusWorld {
    type Rules = VirusRules;

    fn new(rules: &VirusRules) -> Result<Self> {
        Ok(Self { rules: rules.clone(), balance: rules.balance()? })
    }

    fn spec(&self) -> Spec {
        env::spec()
    }

    fn envs(&self, count: usize, _: SimdLevel) -> Box<dyn VecEnv> {
        let balance = self.balance;
        Box::new(EnvList::new(self.spec(), count, move |seed| VirusEnv::new(balance, seed)))
    }

    fn describe(&self) -> Option<String> {
        let difficulty = self.rules.difficulty;
        (self.rules == VirusRules::of(difficulty)).then(|| format!("the {difficulty} difficulty"))
    }

    fn learner_defaults(&self) -> &'static str {
        include_str!("learners.toml")
    }

    /// With room for the bodies, and for the viruses that become defenders.
    fn bytes_per_env(&self) -> u64 {
        size_of::<VirusEnv>() as u64 + 256 * (u64::from(self.balance.defenders) + 32)
    }

    fn evaluator(
        &self,
        cpu: &Cpu,
        _: &BackendOptions,
        _: Demand,
    ) -> Result<Option<Box<dyn Evaluator>>> {
        let (balance, simd) = (self.balance, cpu.simd());
        let accepts = |policy: &Policy| !matches!(policy.network(), Network::Onnx(_));
        let play = move |policy: &Policy, seed| {
            let (mut player, mut game) = (player(policy, simd)?, Game::new(balance, seed));
            loop {
                player.order(&mut game)?;
                orders::wait(&mut game);
                if let Some(outcome) = env::outcome(&game) {
                    return Ok(outcome);
                }
            }
        };
        Ok(Some(Box::new(WholeEpisodes::new(cpu, accepts, play))))
    }

    fn scene(&self, state: &[u8]) -> Result<(Vec2, Scene)> {
        let env: VirusEnv = state::from_bytes(state, Some)?;
        Ok((scene::SIZE, scene::draw(&env.game, None, Look::default())))
    }

    fn episode(&self, policy: &Policy, seed: u64) -> Result<Box<dyn Episode>> {
        Ok(Box::new(VirusEpisode::new(self.balance, player(policy, SimdLevel::best())?, seed)))
    }

    fn view(&self, mode: Mode) -> Option<Box<dyn View>> {
        (mode == Mode::Play).then(|| Box::new(Play::new(self.clone())) as _)
    }
}
