// One tick's sensing and thinking, for the `gpu` backend. A workgroup takes one block of snakes.
// Needs `forward.wgsl`, and what that needs.

struct Header {
    // Where the block's rows of objects start, and how many there are.
    first_row: u32,
    rows: u32,
    // Comes back with each turn, to show that the dispatch ran to its end.
    receipt: u32,
    x: array<i32, LANES>,
    y: array<i32, LANES>,
    // The slot above DIRECTION_BITS, and the direction below.
    slot_and_direction: array<u32, LANES>,
}

@group(0) @binding(2) var<storage> headers: array<Header>;
// Packed offsets from each lane's head: a block's nibbles, and then its segments from the neck.
// Its rows of own inputs follow those.
@group(0) @binding(3) var<storage> objects: array<array<i32, LANES>>;
// By block: a row with the receipt in the high 16 bits and the turn in the low, and then the memory.
@group(0) @binding(4) var<storage, read_write> answers: array<array<array<u32, LANES>, 1u + MEMORY_WORDS>>;

@compute @workgroup_size(SECTORS, LANES)
fn decide(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_id) id: vec3u) {
    let unit = id.x;
    let lane = id.y;
    let header = &headers[block.x];
    let slot = header.slot_and_direction[lane] >> DIRECTION_BITS;
    let direction = header.slot_and_direction[lane] & ((1u << DIRECTION_BITS) - 1u);
    let facing = unpack(tables.facing[direction]);
    let neurons = load_network(lane, unit, slot);
    workgroupBarrier();

    for (var row = unit; row < header.rows; row += SECTORS) {
        observe(lane, row, unpack(objects[header.first_row + row][lane]), facing);
    }
    for (var word = unit; word < OWN_WORDS; word += SECTORS) {
        own_inputs[lane][word] = u32(objects[header.first_row + header.rows + word][lane]) ^ MINUS_128;
    }
    forward(lane, unit, neurons, vec2(header.x[lane], header.y[lane]), direction);
    if unit == 0u {
        answers[block.x][0][lane] = (header.receipt << 16u) | (u32(decided_turn(lane)) & 0xffffu);
    }
    if unit < MEMORY_WORDS {
        answers[block.x][1u + unit][lane] = remembered(lane, unit) ^ MINUS_128;
    }
}
