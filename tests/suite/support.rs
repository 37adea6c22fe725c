//! What the tests share.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, prop_oneof};
use proptest::sample::subsequence;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use snakepit::arena::{Arena, Genome, Heading, PackedNetwork, Physics, Point, Rules};
use snakepit::backend::{Backend, BackendKind, BackendOptions};
use snakepit::env::{ExtraInput, Topology};
use snakepit::gpu::adapters;
use snakepit::policy::{ByteNetwork, Link, NeatGenome, Node, Shape};
use snakepit::run::{Model, Overrides, Run};
use tempfile::TempDir;

/// Configs for runs that take moments, even on a software adapter, yet go through every stage.
pub const TINY_RUN: &str = "
seed = 7
[rules]
width = 500
height = 400
hunger = 0.1
max_ticks = 300
[champion]
min_episodes = 4
max_episodes = 8
";
pub const TINY_GRID_RUN: &str = "
seed = 7
[grid]
width = 6
height = 5
[dqn]
hidden = 16
attempt_rounds = 2
batch = 256
replay = 5000
[champion]
candidates = 3
min_episodes = 4
max_episodes = 8
";

/// Some flags that may name an algorithm, with the tiny config of its world.
pub fn tiny(flags: &str) -> String {
    let is_grid = flags.contains("neat") || flags.contains("dqn");
    format!("--config {} {flags}", if is_grid { "tiny-grid.toml" } else { "tiny.toml" })
}

/// Other tests start processes, which hold this one's locks from their fork until their exec.
pub fn resume(folder: &Path, overrides: &Overrides) -> Run {
    let mut run = None;
    wait_until("the run is free", || match Run::resume(folder, overrides) {
        Err(error) if error.to_string().contains("another process") => false,
        resumed => run.replace(resumed.unwrap()).is_none(),
    });
    run.unwrap()
}

/// Passes on whether something that a test needs is here, and says so if it is not. In CI it must be.
pub fn available(what: &str, is_here: bool) -> bool {
    if !is_here {
        assert!(std::env::var_os("CI").is_none(), "CI needs {what}");
        let thread = std::thread::current();
        // Written directly, since the harness hides what a passing test prints.
        _ = writeln!(
            std::io::stderr(),
            "skipped for want of {what}: some or all of {}",
            thread.name().unwrap_or("a test")
        );
    }
    is_here
}

pub fn has_adapter() -> bool {
    available("a GPU adapter", !adapters().is_empty())
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn original(name: &str) -> PathBuf {
    let folder = if name.ends_with(".dna") || name.ends_with(".genome") {
        "genomes"
    } else {
        "tests/data/original"
    };
    in_repository(folder).join(name)
}

pub fn original_genome(name: &str) -> Genome {
    Genome::from_bytes(&fs::read(original(name)).unwrap()).unwrap()
}

pub fn open(rules: &Rules, options: &BackendOptions) -> Backend {
    Backend::for_world(&rules.world().unwrap(), options, Default::default()).unwrap()
}

pub fn cpu(rules: &Rules) -> Backend {
    open(rules, &BackendOptions::of(BackendKind::Cpu))
}

pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// A genome whose weights are uniform in `-spread - 1..=spread`.
pub fn random_genome(rng: &mut impl RngExt, spread: i8) -> Genome {
    Genome(std::array::from_fn(|_| rng.random_range(!spread..=spread) as u8))
}

/// The same, in any shape.
pub fn random_network(rng: &mut impl RngExt, shape: &Shape, spread: i8) -> ByteNetwork {
    let genome = (0..shape.genome_len()).map(|_| rng.random_range(!spread..=spread) as u8);
    ByteNetwork::new(shape.clone(), genome.collect()).unwrap()
}

/// Widths from all over their range, and often at the edge of a tile.
pub fn any_topology() -> impl Strategy<Value = Topology> {
    let width = prop_oneof![Just(1usize), Just(16), Just(17), Just(64), 1..=64usize];
    let extra_inputs = subsequence(vec![ExtraInput::Health, ExtraInput::Length], 0..=2);
    let memory = prop_oneof![Just(0), Just(64), 1..=20usize];
    (vec(width, 1..=3), extra_inputs, memory).prop_map(|(hidden, extra_inputs, memory)| {
        Topology::new(&hidden, extra_inputs.into(), memory.min(hidden[hidden.len() - 1])).unwrap()
    })
}

/// A feed-forward genome, in which neither ids nor kinds say which node comes first.
pub fn random_neat(rng: &mut impl RngExt, hidden: u32, links: u32) -> NeatGenome {
    let ids = (64..68).chain((0..hidden).map(|node| 70 + 9 * node));
    let nodes: Vec<_> = ids.map(|id| Node { id, bias: rng.random_range(-1.0..1.0) }).collect();
    let mut order: Vec<_> = (0..64).chain(nodes.iter().map(|node| node.id)).collect();
    order[64..].shuffle(rng);
    let link = |innovation| {
        let to = rng.random_range(64..order.len());
        let from = order[rng.random_range(if innovation % 8 == 0 { 63 } else { 0 }..to)];
        let (weight, enabled) = (rng.random_range(-4.0..4.0), rng.random_bool(0.8));
        Link { from, to: order[to], weight, enabled, innovation }
    };
    NeatGenome {
        fitness: 1e9 / 7.0,
        links: (0..links).map(link).collect(),
        nodes,
        inputs: 64,
        outputs: 4,
    }
}

/// An arena of snakes that face anywhere, with any weights, and with bodies that wander at random.
pub fn random_arena(physics: &Physics, seed: u64, snakes: usize) -> Arena {
    let rng = &mut rng(seed);
    let spread = [8, 30, 127][rng.random_range(0..3)];
    let network = |_| PackedNetwork::try_from(random_network(rng, physics.shape(), spread));
    let networks: Vec<_> = (0..snakes).map(network).map(|it| Arc::new(it.unwrap())).collect();
    let mut arena = Arena::new(physics, seed, networks);
    for snake in &mut arena.snakes {
        snake.heading = Heading::from_radians(rng.random_range(0.0..7.0));
        let (mut at, mut angle) = (snake.segments[0].pixels(), snake.heading.radians());
        let (longest, curl) =
            (rng.random_range(1..=physics.rules().max_length), rng.random_range(-0.3..0.3));
        for _ in 1..rng.random_range(1..=longest) {
            at = [at[0] - 40.0 * angle.cos(), at[1] - 40.0 * angle.sin()];
            angle += curl + rng.random_range(-0.5..0.5);
            snake.segments.push(Point::from_pixels(at));
        }
    }
    arena
}

/// An empty folder in which to run the binary, with [`TINY_RUN`] as `tiny.toml`, and
/// [`TINY_GRID_RUN`] as `tiny-grid.toml`.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("snake pit é").tempdir().unwrap());
        sandbox.write("tiny.toml", TINY_RUN);
        sandbox.write("tiny-grid.toml", TINY_GRID_RUN);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// A CSV file's rows, with its header first.
    pub fn table(&self, name: &str) -> Vec<Vec<String>> {
        let reader = csv::ReaderBuilder::new().has_headers(false).from_path(self.path(name));
        reader.unwrap().into_deserialize().map(Result::unwrap).collect()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// The binary, with arguments that are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.prepare(Command::new(env!("CARGO_BIN_EXE_snakepit")));
        command.args(arguments.split_whitespace());
        command
    }

    /// Makes a command run here, with its output caught.
    pub fn prepare(&self, mut command: Command) -> Command {
        command
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, arguments: &str) -> Running {
        self.command(arguments).spawn().unwrap().into()
    }

    /// Runs a command that must succeed.
    pub fn ok(&self, arguments: &str) -> Printed {
        let printed = Printed::from(self.command(arguments).output().unwrap());
        assert_eq!(printed.code, Some(0), "snakepit {arguments}\n{}", printed.stderr);
        printed
    }

    /// Runs a command that must fail cleanly, with a message that has each of these in it.
    pub fn refuses(&self, arguments: &str, mentions: &[&str]) {
        Printed::from(self.command(arguments).output().unwrap()).assert_refusal(mentions);
    }

    /// Runs a command that can write no file past 512 bytes, as if the disk were then full.
    #[cfg(unix)]
    pub fn with_little_disk(&self, arguments: &str) -> Printed {
        let line = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments}");
        let mut shell = self.prepare(Command::new("sh"));
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_snakepit")]).output().unwrap().into()
    }

    /// Each file in a folder, by name.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.is_file())
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }

    /// All of a run that must repeat exactly: its champion, and its metrics less the seconds.
    pub fn fingerprint(&self, folder: &str) -> (Vec<u8>, Vec<Vec<String>>) {
        let mut rows = self.table(&format!("{folder}/metrics.csv"));
        let seconds = rows[0].iter().position(|column| column == "seconds").unwrap();
        rows.iter_mut().for_each(|row| _ = row.remove(seconds));
        (Model::load(&self.path(folder)).unwrap().agent().to_bytes(), rows)
    }
}

/// Waits for something that another process is about to do.
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A process, which is killed with no warning when this is dropped.
pub struct Running(Option<Child>);

#[cfg(unix)]
impl Running {
    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    pub fn wait(mut self) -> Printed {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl From<Child> for Running {
    fn from(child: Child) -> Self {
        Self(Some(child))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

pub struct Printed {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn assert_refusal(&self, mentions: &[&str]) {
        let Self { code, stdout, stderr } = self;
        assert!(
            matches!(code, Some(1 | 2)) && stdout.is_empty() && !stderr.contains("panicked"),
            "{code:?}\n{stderr}"
        );
        for mention in mentions {
            assert!(stderr.contains(mention), "no `{mention}` in:\n{stderr}");
        }
    }
}

impl From<Output> for Printed {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}
