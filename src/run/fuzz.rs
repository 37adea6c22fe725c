//! Fuzzing the readers of checkpoints and models, and all that trusts what they read.
//!
//! `SNAKEPIT_FUZZ=100 cargo test --lib fuzz` tries a hundred times as many inputs. One that fails is
//! left in the temporary folder. Once it is handled, a checkpoint belongs in `tests/data/damaged`.

use std::convert::Infallible;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clap::ValueEnum;
use rand::RngExt;
use rand::seq::{IndexedMutRandom, IndexedRandom};

use super::history::History;
use super::trainer::Trainer;
use super::{Config, Model, Settings, checkpoint, curves, model_file, tensorboard};
use crate::backend::{Backend, BackendKind, BackendOptions};
use crate::learn::Algorithm;
use crate::learn::streams::{Rng, breeder};
use crate::policy::{Policy, PolicyKind};

/// The most that reading a small file may allocate.
const MAX_BYTES: u64 = 16 << 20;
/// No round of these runs takes this many chunks.
const MAX_CHUNKS: usize = 2000;
const SMALL_RUN: &str = "
seed = 1
population = 4
rules = { width = 300, height = 300, hunger = 0.2, max_ticks = 200, inertia = true }
grid.width = 5
grid.height = 4
ga.selection = { kind = 'truncation', share = 1.0, most = 2 }
ppo.decision_ticks = 2
classic.snakes_per_arena = 2
dqn = { hidden = 2, batch = 4, replay = 1, attempt_rounds = 2 }
champion = { candidates = 3, growth = 0.0, min_episodes = 2, max_episodes = 2 }
";

fn small_run(algorithm: &str, more: &str, founder: Option<Policy>) -> Settings {
    let config = Config::from_toml(&format!("algorithm = '{algorithm}'{SMALL_RUN}{more}")).unwrap();
    Settings::new(config.pruned().unwrap().completed().unwrap(), founder).unwrap()
}

fn cases(usual: usize) -> usize {
    usual * std::env::var("SNAKEPIT_FUZZ").map_or(1, |times| times.parse().unwrap())
}

/// Tries inputs, each with a test that says whether it was accepted. Some must be, and some not.
fn fuzz(name: &str, inputs: impl Iterator<Item = Vec<u8>>, test: impl Fn(&[u8]) -> bool) {
    let (mut verdicts, mut failures) = ([0; 2], Vec::new());
    for (case, input) in inputs.enumerate() {
        match catch_unwind(AssertUnwindSafe(|| test(&input))) {
            Ok(is_accepted) => verdicts[usize::from(is_accepted)] += 1,
            Err(_) => {
                let path = std::env::temp_dir().join(format!("fuzz-{case}.{name}"));
                eprintln!("{} failed", path.display());
                std::fs::write(&path, input).unwrap();
                failures.push(path);
            }
        }
    }
    println!("{name}: {} refused, {} accepted", verdicts[0], verdicts[1]);
    assert!(failures.is_empty() && !verdicts.contains(&0), "{failures:?}");
}

/// Tries a text with a few of its bytes changed, dropped or repeated.
pub(super) fn fuzz_text(name: &str, text: &str, test: impl Fn(&[u8]) -> bool) {
    let rng = &mut breeder(&[4]);
    let inputs = (0..cases(500)).map(|_| {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..3) {
            let place = rng.random_range(0..bytes.len());
            let new: &[u8] = [
                &b""[..],
                b"-",
                b"9",
                b"0",
                b"e99",
                b"e-99",
                b"NaN",
                b"inf",
                b"\xff",
                b"\"",
                b",",
                b"\n",
            ]
            .choose(rng)
            .unwrap();
            bytes.splice(place..place + rng.random_range(0..2), new.iter().copied());
        }
        bytes
    });
    fuzz(name, inputs, test);
}

#[test]
fn any_metrics_that_are_accepted_can_be_plotted() {
    let settings = small_run("ga", "", None);
    let (spec, mut backend) = (settings.setup.spec, open(&settings));
    let mut trainer = Trainer::new(&settings, &mut backend).unwrap();
    while trainer.history.len() < 3 {
        trainer.advance(&settings, &mut backend, u32::MAX).unwrap();
    }
    fuzz_text("csv", str::from_utf8(trainer.history.csv()).unwrap(), |bytes| {
        let Ok(history) = History::from_csv(bytes, &spec, PolicyKind::Bytes) else { return false };
        assert!(
            history.is_empty()
                || !curves::of_one_run(&settings.config, &history).unwrap().contains("NaN")
        );
        true
    });
}

fn frugally<T>(read: impl FnOnce() -> T) -> T {
    let mut result = None;
    let bytes = allocation_counter::measure(|| result = Some(read())).bytes_max;
    assert!(bytes < MAX_BYTES, "it allocated {bytes} bytes");
    result.unwrap()
}

fn open(settings: &Settings) -> Backend {
    let options = BackendOptions { threads: Some(1), ..BackendOptions::of(BackendKind::Cpu) };
    Backend::for_world(&settings.setup.world, &options, Default::default()).unwrap()
}

/// Plays to the end of a round, and uses all that a save and the viewer would. It may fail cleanly.
fn finish_round(settings: &Settings, mut trainer: Trainer) {
    let (mut backend, rounds) = (open(settings), trainer.history.len());
    trainer.learner.samples(&settings.setup, &settings.tables, 0..2);
    let mut chunks = 0;
    while trainer.history.len() == rounds
        && trainer.advance(settings, &mut backend, u32::MAX).is_ok()
    {
        chunks += 1;
        assert!(chunks < MAX_CHUNKS, "it is stuck");
    }
    curves::of_one_run(&settings.config, &trainer.history).unwrap();
    for round in trainer.history.iter() {
        tensorboard::event(round, &settings.setup.spec, trainer.progress.began);
    }
}

/// A run in postcard, where each of its numbers, lengths and strings is easy to find and to change.
#[derive(Default)]
struct Fields {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl postcard::ser_flavors::Flavor for Fields {
    type Output = Self;
    type PushError = Infallible;
    type FinalizeError = Infallible;

    fn try_push(&mut self, byte: u8) -> Result<(), Infallible> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.spans.push(self.bytes.len()..self.bytes.len() + bytes.len());
        self.bytes.extend(bytes);
        Ok(())
    }

    fn finalize(self) -> Result<Self, Infallible> {
        Ok(self)
    }
}

impl Fields {
    /// Changes one field. If it is a list's length, the list may follow suit.
    fn mutated(&self, rng: &mut Rng) -> Vec<u8> {
        let Self { bytes, spans } = self;
        // Long arrays of weights would take nearly all the turns.
        let is_dull = |field: usize| {
            let around = &spans[field.saturating_sub(12)..spans.len().min(field + 12)];
            around.iter().all(|span| span.len() == spans[field].len())
        };
        let field = loop {
            let field = rng.random_range(0..spans.len());
            if !is_dull(field) || rng.random_ratio(1, 200) {
                break field;
            }
        };
        let (span, far) = (&spans[field], (field + rng.random_range(1..24)).min(spans.len() - 1));
        let (mut own, item) = (bytes[span.clone()].to_vec(), span.end..spans[far].end);
        let (number, varint) = (postcard::from_bytes(&own).unwrap_or(0u64), |number: u64| {
            postcard::to_vec(&number).unwrap()
        });
        let floats = [f64::NAN, f64::INFINITY, f64::MAX, -1.0, 0.0].choose(rng).unwrap();
        let (new, rest) = match (rng.random_range(0..8), own.len()) {
            (0, _) => (varint(number.saturating_sub(1)), item.end),
            (1, _) => ([&varint(number.wrapping_add(1)), &bytes[item]].concat(), span.end),
            (2, _) => (varint(0), item.end),
            (3 | 4, 4) => ((*floats as f32).to_le_bytes().into(), span.end),
            (3..7, 8) => (floats.to_le_bytes().into(), span.end),
            (_, length @ 11..) => {
                own[rng.random_range(0..length)] ^= 1 << rng.random_range(0..8);
                (own, span.end)
            }
            (3 | 4, _) => (varint(number.wrapping_add_signed(rng.random_range(-2..3))), span.end),
            (5, _) => (varint(rng.random::<u64>() >> rng.random_range(0..64)), span.end),
            _ => {
                (varint(u64::MAX >> [0, 0, 32, 32, 33, 48, 56, 63].choose(rng).unwrap()), span.end)
            }
        };
        [&bytes[..span.start], &new, &bytes[rest..]].concat()
    }
}

fn fuzz_checkpoints(algorithm: &str, more: &str) {
    let settings = small_run(algorithm, more, None);
    let (mut backend, rng) = (open(&settings), &mut breeder(&[0]));
    let mut trainer = Trainer::new(&settings, &mut backend).unwrap();
    let mut moments = Vec::new();
    while trainer.history.len() < 3 {
        assert!(trainer.is_valid(&settings));
        let fields = postcard::serialize_with_flavor(&trainer, Fields::default()).unwrap();
        moments.push((fields, trainer.history.clone()));
        trainer.advance(&settings, &mut backend, u32::MAX).unwrap();
    }
    let payloads = (0..cases(500)).filter_map(|_| {
        let ((fields, history), mut payload) = (moments.choose(rng).unwrap(), Vec::new());
        let trainer = Trainer {
            history: history.clone(),
            ..postcard::from_bytes(&fields.mutated(rng)).ok()?
        };
        checkpoint::encode(&settings, &trainer, &mut payload).ok().map(|()| payload)
    });
    fuzz(algorithm, payloads, is_accepted);
}

fn is_accepted(payload: &[u8]) -> bool {
    let decoded = frugally(|| checkpoint::decode(payload));
    decoded.map(|(settings, trainer)| finish_round(&settings, trainer)).is_ok()
}

#[test]
fn no_stray_byte_in_either_version_panics_hangs_or_takes_much_memory() {
    let rng = &mut breeder(&[2]);
    for algorithm in ["ga", "es", "neat", "dqn"] {
        let path =
            format!("{}/tests/data/runs/{algorithm}/checkpoint.bin", env!("CARGO_MANIFEST_DIR"));
        let old = std::fs::read(path).unwrap().split_off(size_of::<checkpoint::Header>());
        let new = checkpoint::migrate_v3(old.clone()).unwrap();
        let mut damaged = |payload: &[u8]| {
            let mut payload = payload.to_vec();
            *payload.choose_mut(rng).unwrap() = rng.random();
            payload
        };
        let inputs = (0..cases(100)).flat_map(|_| {
            let migrated = frugally(|| checkpoint::migrate_v3(damaged(&old)));
            migrated.into_iter().chain([damaged(&new)])
        });
        fuzz(algorithm, inputs, is_accepted);
    }
}

#[test]
fn no_checkpoint_panics_hangs_or_takes_much_memory() {
    for algorithm in Algorithm::value_variants() {
        // With more inputs, the genes would take nearly all the turns.
        let more = if *algorithm == Algorithm::Neat { "grid.inputs = 14" } else { "" };
        fuzz_checkpoints(&algorithm.to_string(), more);
    }
    fuzz_checkpoints("dqn", "grid.inputs = 64");
}

#[test]
fn any_genome_that_is_accepted_plays_breeds_and_survives_its_file() {
    const WORDS: &str =
        "0 1 2 -1 63 64 67 68 69 4294967295 4294967296 3e38 -3e38 1e39 nan inf é N C";
    let original = Model::built_in("champion-neat").unwrap().agent().to_bytes();
    let original: Vec<Vec<_>> =
        str::from_utf8(&original).unwrap().lines().map(|line| line.split(' ').collect()).collect();
    let (rng, words) = (&mut breeder(&[1]), WORDS.split(' ').collect::<Vec<_>>());
    let inputs = (0..cases(400)).map(|_| {
        let mut lines = original.clone();
        for _ in 0..rng.random_range(1..4) {
            let [line, other] = [(); 2].map(|()| rng.random_range(0..lines.len()));
            match rng.random_range(0..8) {
                0 => lines[line] = lines[other].clone(),
                1 => lines.swap(line, other),
                _ => {
                    let word = rng.random_range(0..lines[line].len());
                    lines[line][word] = words.choose(rng).unwrap();
                }
            }
        }
        let mut bytes =
            lines.iter().map(|line| line.join(" ") + "\n").collect::<String>().into_bytes();
        let place = rng.random_range(0..bytes.len());
        match rng.random_range(0..16) {
            0 => bytes.truncate(place),
            1 => bytes[place] = rng.random(),
            _ => {}
        }
        bytes
    });

    fuzz("genome", inputs, |bytes| {
        let Ok(policy) = frugally(|| Policy::from_bytes(PolicyKind::Neat, bytes)) else {
            return false;
        };
        assert_eq!(Policy::from_bytes(PolicyKind::Neat, &policy.to_bytes()).unwrap(), policy);
        let settings = small_run("neat", "", Some(policy));
        finish_round(&settings, Trainer::new(&settings, &mut open(&settings)).unwrap());
        true
    });
}

#[test]
fn any_safetensors_file_that_is_accepted_plays_and_survives_its_file() {
    let rng = &mut breeder(&[3]);
    for name in ["champion", "champion-neat", "champion-dqn"] {
        let original = Model::built_in(name).unwrap().to_safetensors().unwrap();
        let header = 8 + usize::from(u16::from_le_bytes([original[0], original[1]]));
        let inputs = (0..cases(300)).map(|_| {
            let mut bytes = original.clone();
            // Digits keep the header JSON, so that the damage goes further in.
            match bytes[..header].choose_mut(rng).filter(|byte| byte.is_ascii_digit()) {
                Some(digit) => *digit = rng.random_range(b'0'..=b'9'),
                None => *bytes.choose_mut(rng).unwrap() = rng.random(),
            }
            bytes
        });
        fuzz("safetensors", inputs, |bytes| {
            let Ok((policy, world)) = frugally(|| model_file::decode(bytes)) else { return false };
            let mut episode = world.episode(&policy, 0).unwrap();
            while episode.ticks() < 50 && episode.outcome().is_none() {
                episode.step().unwrap();
            }
            assert_eq!(
                model_file::decode(&model_file::encode(&policy, &world).unwrap()).unwrap(),
                (policy, world)
            );
            true
        });
    }
}
