//! A policy as the source of one Robocode robot. The templates beside this file are its interface, in Java.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::interface::Controls;
use super::physics::{BODY_RATE, FULL_ENERGY, TOP_SPEED};
use super::{article, bullet, full, geometry, track};
use crate::error::{Error, Result};
use crate::policy::mlp::Activation;
use crate::policy::{Mlp, NeatNetwork, Network, Policy, QTable};

const ROBOT: &str = include_str!("java/Robot.java");
/// Robocode leaves out a robot with a longer name.
const MAX_NAME: usize = 32;
/// A string constant holds at most 65,535 bytes. Shorter ones keep the file readable in an editor.
const LINE: usize = 4096;
/// A class's initialiser has room for about 8,000 such lines.
const MAX_BYTES: usize = 16 << 20;
const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int interface \
    long native new null package permits private protected public record return sealed short static strictfp \
    super switch synchronized this throw throws transient true try var void volatile while yield";
/// The classes and packages that the templates name, which a robot of that name would hide.
const TAKEN: &str = "AdvancedRobot Base64 ByteBuffer Double HitByBulletEvent HitWallEvent Math Override Rules \
    ScannedRobotEvent String Utils";

pub fn robot(policy: &Policy, controls: Controls, name: &str) -> Result<String> {
    check_name(name)?;
    let (chooser, data) = match policy.network() {
        Network::Table(table) => (include_str!("java/Table.java"), table_data(table)),
        Network::Bytes(network) => (NETWORK, mlp_data(&network.to_mlp())),
        Network::Mlp(mlp) => (NETWORK, mlp_data(mlp)),
        Network::Neat(network) => (NETWORK, neat_data(network)),
        Network::Onnx(_) => {
            return refuse("only snakepit's own networks and tables can be written in Java");
        }
        Network::Script(_) => return refuse("Robocode already has its sample robots"),
    };
    if data.0.len() > MAX_BYTES {
        return refuse("the model is too large for a Java class");
    }
    let interface = match controls {
        Controls::Article => include_str!("java/Article.java"),
        Controls::Full => include_str!("java/Full.java"),
    };
    let quote = |bytes| format!("        \"{}\",\n", BASE64_STANDARD.encode(bytes));
    let lines: String = data.0.chunks(LINE / 4 * 3).map(quote).collect();
    let parts = [
        ("    // CONSTANTS\n", &*constants(controls)),
        ("    // INTERFACE\n", interface),
        ("    // CHOOSER\n", chooser),
        ("        // DATA\n", &lines),
        ("ROBOT_NAME", name),
    ];
    Ok(parts.into_iter().fold(ROBOT.into(), |text: String, (mark, part)| text.replace(mark, part)))
}

const NETWORK: &str = include_str!("java/Network.java");

fn refuse<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(problem.into()))
}

fn check_name(name: &str) -> Result<()> {
    let is_among = |words: &str| words.split_whitespace().any(|word| word == name);
    let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && name.starts_with(|first: char| !first.is_ascii_digit());
    let problem = match name {
        _ if !is_word => {
            "a Java identifier has only letters from A to Z, digits and `_`, and no digit first"
        }
        _ if is_among(KEYWORDS) => "Java keeps that word for itself",
        _ if is_among(TAKEN) => "the robot needs a class of that name",
        _ if name.len() > MAX_NAME => "Robocode allows 32 characters",
        _ => return Ok(()),
    };
    refuse(format!("`{name}` cannot be a robot's name: {problem}"))
}

fn constants(controls: Controls) -> String {
    macro_rules! declare {
        ($($($module:ident::)?{$($name:ident),+}),+) => {{
            $($(use $module::*;)?)+
            [$($(format!("    private static final double {} = {:?};\n", stringify!($name), $name as f64)),+),+].concat()
        }};
    }
    let [inputs, outputs] = controls.spec().widths();
    let own = match controls {
        Controls::Article => declare!(article::{UNSEEN, BAND, STRIDE, SWERVE, POWER_DISTANCE, LAG}),
        Controls::Full => {
            let (least, most) = bullet::POWERS.into_inner();
            format!(
                "    private static final double LEAST_POWER = {least:?}, MOST_POWER = {most:?};\n"
            ) + &declare!(full::{GUNS, LIGHT, HEAVY, MIDDLE_DISTANCE, FEELER, STEADY_TURNS, STRIDE, LEADING_TURNS, SLACK})
                + &declare!(geometry::{HALF_SIDE}, {FULL_ENERGY, TOP_SPEED, BODY_RATE})
        }
    };
    format!("    private static final int INPUTS = {inputs}, OUTPUTS = {outputs};\n")
        + &declare!(track::{FRESH_TURNS, SWEEP, OVERSHOOT, STRAIGHT, REFINEMENTS})
        + &own
}

/// As Java's `ByteBuffer` reads it.
#[derive(Default)]
struct Data(Vec<u8>);

impl Data {
    fn int(&mut self, number: usize) {
        self.0.extend((number as u32).to_be_bytes());
    }

    fn float(&mut self, number: f32) {
        self.0.extend(number.to_be_bytes());
    }

    /// The head of a network: its inputs and neurons in all, and the first of its outputs among those.
    fn network(slots: usize, first_output: usize) -> Self {
        let mut data = Self::default();
        [slots, first_output].into_iter().for_each(|number| data.int(number));
        data
    }

    fn neuron(&mut self, slot: usize, is_logistic: bool, bias: f32, sources: &[(usize, f32)]) {
        [slot, is_logistic.into(), sources.len()].into_iter().for_each(|number| self.int(number));
        self.float(bias);
        for &(source, weight) in sources {
            self.int(source);
            self.float(weight);
        }
    }
}

fn table_data(table: &QTable) -> Data {
    let mut data = Data::default();
    data.float(table.temperature());
    table.places().iter().for_each(|&place| data.int(place as usize));
    table.values().iter().for_each(|&value| data.float(value));
    data
}

fn mlp_data(mlp: &Mlp) -> Data {
    let (architecture, [inputs, outputs]) = (mlp.architecture(), mlp.architecture().ends());
    let slots = architecture.widths.iter().sum::<usize>();
    let (mut data, mut slot) = (Data::network(slots, slots - outputs), inputs);
    let (is_logistic, gain) = (architecture.activation == Activation::Logistic, architecture.gain);
    for (layer, width) in architecture.layers() {
        let below = slot - width..slot;
        for row in mlp.parameters()[layer].chunks(width + 1) {
            let sources: Vec<_> =
                below.clone().zip(row.iter().map(|weight| gain * weight)).collect();
            data.neuron(slot, is_logistic, gain * row[width], &sources);
            slot += 1;
        }
    }
    data
}

fn neat_data(network: &NeatNetwork) -> Data {
    let inputs = network.genome().widths()[0];
    let mut data = Data::network(inputs + network.genome().nodes.len(), inputs);
    for neuron in network.neurons() {
        let dense = neuron.dense.iter().flat_map(|weights| weights.as_flattened()).copied();
        let sources: Vec<_> = dense.enumerate().chain(neuron.sparse.iter().copied()).collect();
        data.neuron(neuron.slot, true, neuron.bias, &sources);
    }
    data
}
