//! The WGSL sources, headed by the constants that they share with Rust.

use std::fmt::Display;

use crate::arena::engine::gpu::DIRECTION_BITS;
use crate::arena::lanes::LANES;
use crate::arena::network::{self, TILE};
use crate::arena::{Heading, INPUTS, Kind, OUTPUTS, Physics, Rules, SECTORS, Turn};
use crate::arena::{
    extra, inertia, motion, nibbles, objects, physics, rng, sense, tables, think, units, vision,
};
use crate::backend::ResidentTuning;
use crate::env::{ExtraInput, Topology};
use crate::worlds::snake::Death;

macro_rules! wgsl {
    ($($name:literal),+) => { concat!($(include_str!(concat!("../../../../../shaders/", $name, ".wgsl"))),+) };
}

pub const COPY: &str = wgsl!("copy");

/// Each compute shader's entry point and its whole source, as a backend would compile it for these rules.
pub fn compute_shaders(physics: &Physics, tuning: ResidentTuning) -> [(&'static str, String); 3] {
    [("decide", decide(physics)), ("play", play(physics, tuning.lanes)), ("copy", COPY.into())]
}

/// The `gpu` backend's shader.
pub fn decide(physics: &Physics) -> String {
    [
        &sensing(physics, LANES),
        &declare("u32", &[("DIRECTION_BITS", DIRECTION_BITS)]),
        wgsl!("decide"),
    ]
    .concat()
}

/// The `gpu-resident` backend's shader, with this many snakes in a workgroup.
pub fn play(physics: &Physics, lanes: usize) -> String {
    [&sensing(physics, lanes), &moving(physics), wgsl!("play")].concat()
}

/// The most snakes that fit in the workgroup memory of [`play`].
pub fn most_lanes(physics: &Physics, limits: &wgpu::Limits) -> usize {
    // The senses, the outputs' biases and the life; and flags, and each variable's padding.
    const FIXED_PER_LANE: u32 = 220;
    const FIXED: u32 = 256;
    // Two layers' activations, and the outputs' weights.
    const PER_TILE: usize = 2 * 4 * TILE + OUTPUTS * TILE;
    let (rules, layout) = (physics.rules(), physics.layout);
    let own_words = (layout.extra_words() + layout.memory_words()) | 1;
    let network = (PER_TILE * most_tiles(physics) + 4 * own_words) as u32;
    let arrays =
        8 * (rules.max_length | 1) + 8 * (velocities(rules) | 1) + 16 * (rules.nibbles | 1);
    ((limits.max_compute_workgroup_storage_size - FIXED) / (FIXED_PER_LANE + network + arrays))
        as usize
}

/// Those of the widest layer.
fn most_tiles(physics: &Physics) -> usize {
    (0..physics.layout.depth()).map(|layer| physics.layout.tiles(layer)).fold(1, usize::max)
}

/// The shape of the network, and where its weights are.
fn thinking(physics: &Physics) -> String {
    let layout = physics.layout;
    let by_layer = |of: &dyn Fn(usize) -> usize| {
        let [first, second, third]: [_; Topology::MAX_DEPTH] =
            std::array::from_fn(|layer| if layer < layout.depth() { of(layer) } else { 0 });
        format!("vec3({first}, {second}, {third})")
    };
    let vectors = [
        ("TILES", by_layer(&|layer| layout.tiles(layer))),
        ("FIRST_ROWS", by_layer(&|layer| layout.start(layer))),
        ("TILE_ROWS", by_layer(&|layer| layout.tile_rows(layer, 0).len())),
    ];
    let counts = [
        ("TILE", TILE),
        ("DEPTH", layout.depth()),
        ("MOST_TILES", most_tiles(physics)),
        ("VISION_WORDS", network::VISION_WORDS),
        ("EXTRA_WORDS", layout.extra_words()),
        ("MEMORY_WORDS", layout.memory_words()),
        ("OUTPUT_ROW", layout.output_rows().start),
        ("OUTPUT_BIASES", network::OUTPUT_BIASES),
        ("ROWS", layout.output_rows().end),
    ];
    declare("vec3u", &vectors) + &declare("u32", &counts)
}

/// How many velocities a snake may have.
fn velocities(rules: &Rules) -> u32 {
    if rules.inertia { rules.max_length } else { 0 }
}

/// The rules are constants too, so that the driver can fold them.
fn sensing(physics: &Physics, lanes: usize) -> String {
    let optics = &physics.optics;
    let counts = [
        ("LANES", lanes),
        ("SECTORS", SECTORS),
        ("INPUTS", INPUTS),
        ("OUTPUTS", OUTPUTS),
        ("WEDGES", tables::WEDGES),
        ("PHASES", tables::PHASES),
        ("DIRECTIONS", tables::DIRECTIONS),
        ("SECANT_ROW", tables::SECANT_ROW),
        ("PIECES", tables::PIECES),
        ("NIBBLES", physics.rules().nibbles as usize),
    ];
    let shifts = [
        ("SECANT_BITS", tables::SECANT_BITS),
        ("PIECE_SHIFT", tables::PIECE_SHIFT),
        ("LOGISTIC_BITS", tables::LOGISTIC_BITS),
        ("RISE_BITS", tables::RISE_BITS),
        ("KIND_BITS", vision::KIND_BITS),
        ("DISTANCE_SHIFT", vision::DISTANCE_SHIFT),
        ("FRAME_SHIFT", objects::FRAME_SHIFT),
        ("TANGENT_BITS", objects::TANGENT_BITS),
        ("WALL_BITS", sense::WALL_BITS),
        ("LEVEL_BITS", vision::LEVEL_BITS),
        ("GAIN_BITS", think::GAIN_BITS),
        ("OFFSET_SHIFT", optics.offset_shift),
    ];
    let values = [
        ("BODY", Kind::Body as i32),
        ("NIBBLE", Kind::Nibble as i32),
        ("ZERO_OFFSET", objects::ZERO_OFFSET),
        ("TAN_15", objects::TAN_15),
        ("TAN_30", objects::TAN_30),
        ("MAX_SUM", think::MAX_SUM),
        ("TURN_GAIN", think::TURN_GAIN),
        ("FULL_TURN", Turn::FULL),
        ("WIDTH", physics.size.x),
        ("HEIGHT", physics.size.y),
        ("SIGHT", optics.sight),
        ("WALL_INSET", optics.wall_inset),
        ("LEVEL_SCALE", optics.level_scale),
    ];
    let stages = wgsl!("shared", "sense", "think", "forward");
    [
        &thinking(physics),
        &declare("u32", &counts),
        &declare("u32", &shifts),
        &declare("i32", &values),
        stages,
    ]
    .concat()
}

fn moving(physics: &Physics) -> String {
    let unsigned = [
        ("MAX_LENGTH", physics.rules().max_length),
        ("MAX_TICKS", physics.rules().max_ticks),
        ("VELOCITIES", velocities(physics.rules())),
        ("FINE_BITS", inertia::FINE_BITS),
        ("SHARE_BITS", inertia::SHARE_BITS),
        ("ALIVE", Death::code(None)),
        ("WALL", Death::code(Some(Death::Wall))),
        ("ITSELF", Death::code(Some(Death::Itself))),
        ("STARVED", Death::code(Some(Death::Starved))),
        ("TIMEOUT", Death::code(Some(Death::Timeout))),
        ("TURN_BITS", Turn::BITS),
        ("TOTAL_SHIFT", Turn::TOTAL_SHIFT),
        ("GAUGE_BITS", extra::GAUGE_BITS),
        ("HEALTH_SHIFT", physics.health_gauge.shift),
        ("LENGTH_SHIFT", physics.length_gauge.shift),
        ("HAS_HEALTH", physics.topology().extra_inputs().contains(ExtraInput::Health).into()),
        ("TRIG_BITS", tables::TRIG_BITS),
        ("DIRECTION_SHIFT", tables::DIRECTION_SHIFT),
        ("STRIDE_BITS", physics::STRIDE_BITS),
        ("SCALE_BITS", motion::SCALE_BITS),
        ("REBOUND_BITS", nibbles::REBOUND_BITS),
        ("SCRAMBLE_1", rng::SCRAMBLE[0]),
        ("SCRAMBLE_2", rng::SCRAMBLE[1]),
    ];
    let signed = [
        ("FULL_CIRCLE", Heading::FULL_TURN),
        ("RADIUS", units::RADIUS),
        ("GAP", units::GAP),
        ("REACH", units::REACH),
        ("WALL_MARGIN", units::WALL_MARGIN),
        ("MAX_DRIFT", units::MAX_DRIFT),
        ("MAX_OFFSET", objects::MAX_OFFSET),
        ("MIN_AXIS", motion::MIN_AXIS),
        ("MAX_AXIS", motion::MAX_AXIS),
        ("BOUNCE_MARGIN", nibbles::BOUNCE_MARGIN),
        ("REBOUND", nibbles::REBOUND),
        ("SPRING", inertia::SPRING),
        ("CLOSING", inertia::CLOSING),
        ("CARRYING", inertia::CARRYING),
        ("MAX_LAG", inertia::MAX_LAG),
        ("MAX_SPEED", inertia::MAX_SPEED),
        ("HEALTH_SCALE", physics.health_gauge.scale),
        ("LENGTH_SCALE", physics.length_gauge.scale),
        ("HUNGER", physics.hunger.0),
        ("MAX_HEALTH", physics.max_health.0),
        ("HEALTH_PER_NIBBLE", physics.health_per_nibble.0),
    ];
    [&declare("u32", &unsigned), &declare("i32", &signed), wgsl!("motion")].concat()
}

fn declare(wgsl_type: &str, constants: &[(&str, impl Display)]) -> String {
    constants
        .iter()
        .map(|(name, value)| format!("const {name}: {wgsl_type} = {value};\n"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::engine::gpu::Header;
    use crate::arena::engine::resident::record::{Layout, Life};
    use crate::arena::engine::resident::slots::{Dispatch, Status};
    use crate::arena::tables::Tables;
    use crate::gpu::testing::{assert_layout, layout, validated};

    #[test]
    fn the_shaders_are_valid_and_their_structs_are_laid_out_as_in_rust() {
        validated(COPY);
        let physics =
            Physics::new(&Rules { nibbles: 3, max_length: 7, ..Rules::default() }).unwrap();
        let module = validated(&decide(&physics));
        assert_layout!(module, Tables: facing, secants, piece_start, piece_rise);
        assert_layout!(module, Header: first_row, rows, receipt, x, y, slot_and_direction);

        let module = validated(&play(&physics, LANES));
        assert_layout!(module, Life: heading, health, age, turned, eaten, length, death, crash, rng_key, rng_counter, is_corrupt);
        assert_layout!(module, Dispatch: snakes, ticks, first_segment, end_segment, canary);
        assert_layout!(module, Status: eaten, age, turned, length, death, receipt);
        let slot = Layout::new(&physics);
        let members = [
            ("life".into(), 0),
            ("memory".into(), Layout::MEMORY),
            ("nibbles".into(), slot.nibbles),
            ("segments".into(), slot.segments),
        ];
        assert_eq!(layout(&module, "Slot"), (members.into(), slot.slot_bytes()));
    }

    #[test]
    fn the_lanes_that_are_allowed_fit_the_default_workgroup_memory_and_nearly_fill_it() {
        let limits = wgpu::Limits::default();
        let large = Topology::new(&[20, 64, 50], crate::env::ExtraInputs::ALL, 50).unwrap();
        let usual = network::Layout::DEFAULT.0;
        for (nibbles, max_length, inertia, topology) in [
            (4, 128, false, usual),
            (4, 128, true, large),
            (0, 1, false, usual),
            (0, 1, false, large),
            (256, 1024, false, usual),
            (7, 33, true, usual),
        ] {
            let rules = Rules { nibbles, max_length, inertia, ..Rules::default() };
            let physics = Physics::new(&rules).unwrap().with_topology(topology).unwrap();
            let bytes = |lanes| {
                let module = validated(&play(&physics, lanes));
                let variables = module.global_variables.iter().map(|(_, variable)| variable);
                let shared = variables.filter(|one| one.space == naga::AddressSpace::WorkGroup);
                let size = |ty| module.types[ty].inner.size(module.to_ctx());
                shared.map(|variable| size(variable.ty).next_multiple_of(16)).sum::<u32>()
            };
            let (lanes, limit) =
                (most_lanes(&physics, &limits), limits.max_compute_workgroup_storage_size);
            assert!(bytes(lanes) <= limit && bytes(lanes + 2) > limit, "{rules:?}");
        }
    }
}
