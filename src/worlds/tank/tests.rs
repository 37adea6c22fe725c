//! Replays of rounds that were recorded in Robocode 1.9.3.9, with tank 0 and the oldest bullet first.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::DVec2;
use rand::SeedableRng;
use serde_json::{Value, json};

use super::battle::{Battle, Rng};
use super::duel::{Controller, Duel, Player};
use super::event::{Event, Scan};
use super::interface::Controls;
use super::physics::{Field, Remainders, Tank};
use super::reward::Reward;
use super::robots::Memory;
use super::rules::TankRules;
use crate::env::{mean_and_variance, state_of};

fn lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn field() -> Field {
    TankRules::default().field().unwrap()
}

fn starts(recorded: &Value) -> [(DVec2, f64); 2] {
    let starts: [[f64; 3]; 2] = serde_json::from_value(recorded["start"].clone()).unwrap();
    starts.map(|[x, y, heading]| (DVec2::new(x, y), heading))
}

/// Numbers agree to the recording's tolerance, or else as angles do.
fn agree(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| agree(a, b))
        }
        (Value::Number(ours), Value::Number(theirs)) => {
            let gap = (ours.as_f64().unwrap() - theirs.as_f64().unwrap()).abs();
            gap < 1e-6 || (gap - TAU).abs() < 1e-6
        }
        _ => ours == theirs,
    }
}

fn give(orders: &Value, tank: &mut Tank) {
    for (order, amount) in orders.as_object().into_iter().flatten() {
        let amount = amount.as_f64().unwrap();
        match order.as_str() {
            "move" => tank.set_distance(amount),
            "body" => tank.set_turn(amount),
            "gun" => tank.remainders.gun = amount,
            "radar" => tank.remainders.radar = amount,
            "cap" => tank.speed_cap = amount,
            "fire" => tank.set_fire(amount, tank.gun),
            "scan" => tank.wants_scan = true,
            "gun_free" => tank.freedoms.gun_of_body = amount > 0.0,
            "radar_free_body" => tank.freedoms.radar_of_body = amount > 0.0,
            "radar_free_gun" => tank.freedoms.radar_of_gun = amount > 0.0,
            _ => panic!("{order}"),
        }
    }
}

fn as_recorded(event: &Event) -> Value {
    match *event {
        Event::Miss { power } => json!(["miss", power]),
        Event::Collide { power, other_power } => json!(["collide", power, other_power]),
        Event::Hit { power, energy } => json!(["hit", power, energy]),
        Event::Ram { bearing, energy, is_at_fault } => {
            json!(["ram", bearing, energy, u8::from(is_at_fault)])
        }
        Event::Wall { bearing } => json!(["wall", bearing]),
        Event::Shot { heading, power } => json!(["shot", heading, power]),
        Event::Scan(Scan { bearing, distance, energy, heading, speed, .. }) => {
            json!(["scan", bearing, distance, energy, heading, speed])
        }
    }
}

fn end_of(battle: &Battle) -> Value {
    let alive = battle.tanks.each_ref().map(|tank| u8::from(tank.is_alive));
    json!([alive, battle.scores.map(|score| score.total())])
}

#[test]
fn every_recorded_turn_is_matched() {
    let (mut recording, mut turns) =
        (lines(include_str!("../../../tests/data/robocode/ticks.jsonl")), 0);
    while let Some(header) = recording.next() {
        let tanks = starts(&header).map(|(at, heading)| Tank::new(at, heading, true));
        let mut battle = Battle::new(field(), tanks);
        for turn in recording.by_ref().take(header["turns"].as_u64().unwrap() as usize) {
            (0..2).for_each(|side| give(&turn["orders"][side], &mut battle.tanks[side]));
            battle.play_turn(None);
            let each = |of: fn(&Tank) -> Value| json!(battle.tanks.each_ref().map(of));
            let remainders = |tank: &Tank| {
                let Remainders { distance, body, gun, radar } = tank.remainders;
                json!([distance, body, gun, radar])
            };
            let bullets = battle
                .bullets
                .iter()
                .map(|it| json!([it.owner, it.at.x, it.at.y, it.heading, it.power]));
            let fields = [
                (
                    "tanks",
                    each(|it| {
                        json!([
                            it.at.x, it.at.y, it.body, it.gun, it.radar, it.speed, it.energy,
                            it.heat
                        ])
                    }),
                    json!(null),
                ),
                ("rem", each(remainders), json!([[0, 0, 0, 0], [0, 0, 0, 0]])),
                ("bullets", bullets.collect(), json!([])),
                (
                    "events",
                    each(|tank| tank.events.iter().map(as_recorded).collect()),
                    json!([[], []]),
                ),
            ];
            for (name, ours, absent) in fields {
                let theirs = turn.get(name).unwrap_or(&absent);
                assert!(
                    agree(&ours, theirs),
                    "{} {} {name}: {ours} for {theirs}",
                    header["battle"],
                    turn["t"]
                );
            }
            assert_eq!(battle.is_over(), turn.get("alive").is_some());
            assert!(
                !battle.is_over()
                    || agree(&end_of(&battle), &json!([turn["alive"], turn["score"]]))
            );
            turns += 1;
        }
    }
    assert_eq!(turns, 1371);
}

/// The article's learner, as plainly as it can be written, with the recording's random numbers.
struct Learner {
    table: Vec<[f64; 6]>,
    random: u64,
    last: Option<(usize, usize)>,
}

impl Learner {
    fn decide(&mut self, duel: &mut Duel, reward: f64) {
        let room = &mut [0.0; Controls::MOST_INPUTS];
        let state = state_of(&Controls::Article.spec().observations.places(), duel.observe(room));
        self.random = 48271 * self.random % 0x7fff_ffff;
        let (weights, mut sum) = (self.table[state].map(f64::exp), 0.0);
        let mark = self.random as f64 / f64::from(0x7fff_ffff) * weights.iter().sum::<f64>();
        let passes = |weight: &f64| {
            sum += weight;
            sum > mark
        };
        let action = weights.iter().position(passes).unwrap();
        if let Some((before, taken)) = self.last.replace((state, action)) {
            let target = reward + 0.9 * self.table[state].into_iter().fold(f64::MIN, f64::max);
            self.table[before][taken] = 0.9 * self.table[before][taken] + 0.1 * target;
        }
        duel.act(action);
    }
}

/// Plays a round, and says where it first left the recording.
fn replay(duel: &mut Duel, round: &Value, learner: &mut Learner) -> Option<String> {
    let (mut checks, mut reward) = (round["checks"].as_array().unwrap().iter(), 0.0);
    learner.last = None;
    while !duel.battle.is_over() {
        if matches!(&duel.controllers[0], Controller::Policy(interface) if interface.is_ready) {
            learner.decide(duel, reward);
        }
        let measure = Reward::Article.measure(&duel.battle);
        duel.battle.play_turn(None);
        duel.deliver_events();
        reward = measure(&duel.battle);
        let [a, b] =
            duel.battle.tanks.each_ref().map(|it| [it.at.x, it.at.y, it.body, it.gun, it.energy]);
        let ours = json!([duel.battle.turn, a, b]);
        if duel.battle.turn.is_multiple_of(50)
            && let Some(theirs) = checks.next().filter(|theirs| !agree(&ours, theirs))
        {
            return Some(format!("{ours} for {theirs}"));
        }
    }
    let ours = json!([duel.battle.turn, end_of(&duel.battle)]);
    let theirs = json!([round["turns"], [round["alive"], round["score"]]]);
    (!agree(&ours, &theirs)).then(|| format!("{ours} for {theirs}"))
}

/// A blocking move ends on a remainder of exactly zero, so the last bit of a sine can add a turn.
/// The rounds were picked as those that glibc's sines repeat, and with `libm`'s one of them differs.
#[test]
fn the_sample_robots_and_the_learner_play_their_recorded_rounds() {
    let (mut rounds, mut differing) = (0, Vec::new());
    for battle in lines(include_str!("../../../tests/data/robocode/samples.jsonl")) {
        let players = [0, 1].map(|side| {
            match battle["tanks"][side].as_str().unwrap().to_lowercase().parse() {
                Ok(robot) => Player::Robot(robot),
                Err(_) => Player::Policy(Controls::Article, None),
            }
        });
        let mut learner = Learner { table: vec![[0.0; 6]; 1280], random: 12345, last: None };
        let (mut memories, mut idle_pool) = ([Memory::default(); 2], 0.0);
        for round in battle["rounds"].as_array().unwrap() {
            let rng = Rng::seed_from_u64(0);
            let mut duel =
                Duel::from_starts(field(), players.clone(), starts(round), memories, rng);
            duel.battle.idle_pool = idle_pool;
            let difference = replay(&mut duel, round, &mut learner);
            differing
                .extend(difference.map(|difference| format!("{}: {difference}", battle["tanks"])));
            for (side, controller) in duel.controllers.iter().enumerate() {
                if let Controller::Robot(program) = controller {
                    let Memory { corner, saved, .. } = program.memory;
                    memories[side] =
                        Memory::new(corner + u8::from(!duel.battle.tanks[side].is_alive), saved);
                }
            }
            (idle_pool, rounds) = (duel.battle.idle_pool, rounds + 1);
        }
    }
    let is_sensitive =
        |round: &String| ["RamFire", "Track"].iter().any(|robot| round.contains(robot));
    assert!(
        rounds == 64 && differing.len() <= 1 && differing.iter().all(is_sensitive),
        "{differing:#?}"
    );
}

#[test]
fn nine_pairings_come_out_as_they_do_in_robocode() {
    const ROUNDS: u64 = 1000;
    let text = include_str!("../../../tests/data/robocode/duels.csv");
    let rows: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 9);
    for row in rows {
        let players =
            ["a", "b"].map(|side| Player::Robot(row[side].to_lowercase().parse().unwrap()));
        let play = |seed| {
            let mut duel = Duel::new(field(), players.clone(), seed).unwrap();
            while !duel.battle.is_over() {
                duel.step().unwrap();
            }
            duel.battle
        };
        let battles: Vec<_> = (0..ROUNDS).map(play).collect();
        let check = |name: &str, figure: fn(&Battle) -> f64| {
            let (mean, variance) = mean_and_variance(&Vec::from_iter(battles.iter().map(figure)));
            let [theirs, error] =
                [name, &format!("{name}_se")].map(|key| row[key].parse::<f64>().unwrap());
            let tolerance = (4.0 * (variance + error * error).sqrt()).max(0.01);
            assert!(
                (mean - theirs).abs() <= tolerance,
                "{} and {}: {name} {mean}",
                row["a"],
                row["b"]
            );
        };
        check("win_rate_a", |battle| battle.tanks[0].is_alive.into());
        check("turns", |battle| battle.turn.into());
        check("bullet_damage_a", |battle| battle.scores[0].bullet_damage);
        check("bullet_damage_b", |battle| battle.scores[1].bullet_damage);
        check("score_a", |battle| battle.scores[0].total());
        check("score_b", |battle| battle.scores[1].total());
    }
}
