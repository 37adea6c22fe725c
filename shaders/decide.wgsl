// One tick's sensing and thinking, for the `gpu` backend.
//
// A workgroup takes one block of 16 snakes, with 16 invocations for each. Those first share out the
// snake's objects, then take one sector each, and then one neuron each, so that neighbouring
// invocations read neighbouring weights.

struct Header {
    // Where the block's rows of objects start, and how many there are.
    first_row: u32,
    rows: u32,
    // Comes back with each turn, to show that the dispatch ran to its end.
    receipt: u32,
    x: array<i32, LANES>,
    y: array<i32, LANES>,
    // The seat above DIRECTION_BITS, and the direction below.
    seat_and_direction: array<u32, LANES>,
}

@group(0) @binding(2) var<storage> headers: array<Header>;
// Packed offsets from each lane's head: a block's nibbles, and then its segments from the neck.
@group(0) @binding(3) var<storage> objects: array<array<i32, LANES>>;
// For each snake, the receipt in the high 16 bits and the turn in the low.
@group(0) @binding(4) var<storage, read_write> answers: array<u32>;

// Levels come in groups of 16 bytes: one for each kind of input, and one for each hidden layer.
const FIRST_LAYER = 3u;
const SECOND_LAYER = 4u;

// Both start as zero.
var<workgroup> sightings: array<array<atomic<i32>, SECTORS>, LANES>;
var<workgroup> levels: array<array<array<atomic<u32>, 4>, SECOND_LAYER + 1u>, LANES>;

fn put_level(lane: u32, group: u32, index: u32, level: u32) {
    atomicOr(&levels[lane][group][index / 4u], level << (index % 4u * 8u));
}

fn get_levels(lane: u32, group: u32) -> vec4u {
    let words = &levels[lane][group];
    return vec4(atomicLoad(&words[0]), atomicLoad(&words[1]), atomicLoad(&words[2]), atomicLoad(&words[3]));
}

@compute @workgroup_size(SECTORS, LANES)
fn decide(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_id) id: vec3u) {
    let unit = id.x;
    let lane = id.y;
    let header = &headers[block.x];
    let seat = header.seat_and_direction[lane] >> DIRECTION_BITS;
    let direction = header.seat_and_direction[lane] & ((1u << DIRECTION_BITS) - 1u);

    let facing = unpack(tables.facing[direction]);
    for (var row = unit; row < header.rows; row += SECTORS) {
        let seen = see_object(objects[header.first_row + row][lane], facing, select(BODY, NIBBLE, row < NIBBLES));
        if seen.sighting != 0 {
            atomicMax(&sightings[lane][seen.sector], seen.sighting);
        }
    }
    workgroupBarrier();

    let wall = see_walls(vec2(header.x[lane], header.y[lane]), direction, unit);
    let sighting = max(wall, atomicLoad(&sightings[lane][unit]));
    put_level(lane, kind_of(sighting), unit, level_of(sighting));
    workgroupBarrier();

    let inputs = array(get_levels(lane, 0u), get_levels(lane, 1u), get_levels(lane, 2u));
    put_level(lane, FIRST_LAYER, unit, activate(first_layer(seat, unit, inputs)));
    workgroupBarrier();

    put_level(lane, SECOND_LAYER, unit, activate(second_layer(seat, unit, get_levels(lane, FIRST_LAYER))));
    workgroupBarrier();

    if unit == 0u {
        let turn = turn_of(seat, get_levels(lane, SECOND_LAYER));
        answers[block.x * LANES + lane] = (header.receipt << 16u) | (u32(turn) & 0xffffu);
    }
}
