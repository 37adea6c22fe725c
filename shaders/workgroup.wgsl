// How a workgroup senses and thinks for LANES snakes, with 16 invocations, or units, for each.
//
// The units first share out the snake's objects, then take one sector each, and then one neuron
// each, so that neighbouring invocations read neighbouring weights.

// Levels come in groups of 16 bytes: one for each kind of input, and one for each hidden layer.
const FIRST_LAYER = 3u;
const SECOND_LAYER = 4u;

// Zero between ticks.
var<workgroup> sightings: array<array<atomic<i32>, SECTORS>, LANES>;
var<workgroup> levels: array<array<array<atomic<u32>, 4>, SECOND_LAYER + 1u>, LANES>;

fn put_level(lane: u32, group: u32, index: u32, level: u32) {
    atomicOr(&levels[lane][group][index / 4u], level << (index % 4u * 8u));
}

fn get_levels(lane: u32, group: u32) -> vec4u {
    let words = &levels[lane][group];
    return vec4(atomicLoad(&words[0]), atomicLoad(&words[1]), atomicLoad(&words[2]), atomicLoad(&words[3]));
}

// Shows a snake one of its objects. The nibbles are the first rows, and then the body from the neck.
fn notice(lane: u32, row: u32, packed_offset: i32, direction: u32) {
    let seen = see_object(packed_offset, unpack(tables.facing[direction]), select(BODY, NIBBLE, row < NIBBLES));
    if seen.sighting != 0 {
        atomicMax(&sightings[lane][seen.sector], seen.sighting);
    }
}

// Adds the walls to what was noticed, and runs the hidden layers. Every invocation must call it.
fn deliberate(lane: u32, unit: u32, is_alive: bool, seat: u32, head: vec2i, direction: u32) {
    atomicStore(&levels[lane][unit / 4u][unit % 4u], 0u);
    if unit < 4u {
        atomicStore(&levels[lane][SECOND_LAYER][unit], 0u);
    }
    workgroupBarrier();
    if is_alive {
        let sighting = max(see_walls(head, direction, unit), atomicExchange(&sightings[lane][unit], 0));
        put_level(lane, kind_of(sighting), unit, level_of(sighting));
    }
    workgroupBarrier();
    if is_alive {
        let inputs = array(get_levels(lane, 0u), get_levels(lane, 1u), get_levels(lane, 2u));
        put_level(lane, FIRST_LAYER, unit, activate(first_layer(seat, unit, inputs)));
    }
    workgroupBarrier();
    if is_alive {
        put_level(lane, SECOND_LAYER, unit, activate(second_layer(seat, unit, get_levels(lane, FIRST_LAYER))));
    }
    workgroupBarrier();
}

// The turn that a lane's deliberation came to.
fn decision(lane: u32, seat: u32) -> i32 {
    return turn_of(seat, get_levels(lane, SECOND_LAYER));
}
