// Many whole ticks in one dispatch, for the `gpu-resident` backend.
// Needs `forward.wgsl` and `motion.wgsl`, and what those need.
//
// A workgroup loads its snakes once: their weights into registers, and the rest into workgroup
// memory. All of it senses and thinks. But each segment waits for the one before it, so one
// invocation moves each snake. These movers are neighbours, which puts them in one warp.

struct Dispatch {
    // How many entries of `order` are in use.
    snakes: u32,
    ticks: u32,
    // The segments to move. Where loops are limited, one tick of a long snake takes several dispatches.
    first_segment: u32,
    end_segment: u32,
    // Always 2, but the compiler cannot know.
    canary: u32,
}

struct Slot {
    life: Life,
    memory: array<u32, max(MEMORY_WORDS, 1u)>,
    nibbles: array<vec4i, max(NIBBLES, 1u)>,
    // Each segment's position, followed under inertia by its velocity.
    segments: array<array<vec2i, 1u + u32(INERTIA)>, MAX_LENGTH>,
}

struct Status {
    eaten: u32,
    age: u32,
    turned: u32,
    length: u32,
    death: u32,
    // Shows that the dispatch ran to its end: its `end_segment`, or zero if a loop has been cut short.
    receipt: u32,
}

@group(0) @binding(3) var<storage, read_write> slots: array<Slot>;
@group(0) @binding(4) var<uniform> dispatch: Dispatch;
// The slots to play, longest snake first.
@group(0) @binding(5) var<storage> order: array<u32>;
// In that order.
@group(0) @binding(6) var<storage, read_write> statuses: array<Status>;

// Segments with one between them are never further apart than this.
const MAX_CLEARANCE = 2 * GAP;

// How far the square of the distance between the nearest two segments is below MAX_CLEARANCE's.
var<workgroup> crowding: array<atomic<i32>, LANES>;
// The last tick for which some mover has asked that the clearances be measured, and the last
// in which some snake is alive.
var<workgroup> measured_tick: atomic<u32>;
var<workgroup> living_tick: atomic<u32>;
var<workgroup> is_corrupt: atomic<u32>;

// Copies a unit's share of a slot to workgroup memory. A lane with no snake gets a dead copy of one.
fn load_slot(lane: u32, unit: u32, slot: u32, has_snake: bool) {
    var life = slots[slot].life;
    life.death = select(TIMEOUT, life.death, has_snake);
    if unit == 0u {
        atomicStore(&crowding[lane], 0);
        lives[lane] = life;
        clearances[lane] = Clearance(life.length, 0);
    }
    if unit < MEMORY_WORDS {
        own_inputs[lane][EXTRA_WORDS + unit] = slots[slot].memory[unit] ^ MINUS_128;
    }
    for (var index = unit; index < NIBBLES; index += SECTORS) {
        nibbles[lane][index] = slots[slot].nibbles[index];
    }
    for (var index = unit; index < life.length; index += SECTORS) {
        let segment = slots[slot].segments[index];
        place(lane, index, segment[0], segment[u32(INERTIA)]);
    }
}

fn store_slot(lane: u32, unit: u32, slot: u32) {
    if unit == 0u {
        slots[slot].life = lives[lane];
    }
    if unit < MEMORY_WORDS {
        slots[slot].memory[unit] = own_inputs[lane][EXTRA_WORDS + unit] ^ MINUS_128;
    }
    for (var index = unit; index < NIBBLES; index += SECTORS) {
        slots[slot].nibbles[index] = nibbles[lane][index];
    }
    for (var index = unit; index < lives[lane].length; index += SECTORS) {
        slots[slot].segments[index][0] = bodies[lane][index];
        if INERTIA {
            slots[slot].segments[index][u32(INERTIA)] = velocities[lane][index];
        }
    }
}

fn is_alive(lane: u32) -> bool {
    return lives[lane].death == ALIVE;
}

// A snake's word of extra inputs. The twin of `src/worlds/arena/extra.rs`. Any that its network lacks has no weight.
fn extra_inputs(lane: u32) -> u32 {
    let health = u32(round_shift((max(lives[lane].health, 0) >> HEALTH_SHIFT) * HEALTH_SCALE, GAUGE_BITS));
    let length = u32(round_shift(i32(lives[lane].length >> LENGTH_SHIFT) * LENGTH_SCALE, GAUGE_BITS));
    return select(length, health | (length << 8u), HAS_HEALTH == 1u);
}

// Drifts the nibbles, and then senses and thinks. Every invocation must call it.
fn sense_and_think(lane: u32, unit: u32, neurons: Neurons) {
    let head = bodies[lane][0];
    let direction = direction_of(lives[lane].heading);
    let facing = unpack(tables.facing[direction]);
    let rows = select(0u, NIBBLES + lives[lane].length - 1u, is_alive(lane));
    for (var row = unit; row < rows; row += SECTORS) {
        var object: vec2i;
        if row < NIBBLES {
            object = drift(lane, row);
        } else {
            object = bodies[lane][row + 1u - NIBBLES];
        }
        observe(lane, row, clamp((object - head) >> vec2(OFFSET_SHIFT), vec2(-MAX_OFFSET), vec2(MAX_OFFSET)), facing);
    }
    if unit < EXTRA_WORDS {
        own_inputs[lane][unit] = extra_inputs(lane) ^ MINUS_128;
    }
    // By the end of `forward`, a mover may be at work.
    let remembers = unit < MEMORY_WORDS && is_alive(lane);
    forward(lane, unit, neurons, head, direction);
    if remembers {
        own_inputs[lane][EXTRA_WORDS + unit] = remembered(lane, unit);
    }
}

// A unit's share of the search for the nearest two segments that are not neighbours.
fn measure_crowding(lane: u32, unit: u32) {
    var nearest = MAX_CLEARANCE * MAX_CLEARANCE;
    // From the tail, so that the round with idle units is the cheapest.
    for (var index = i32(clearances[lane].segments) - 1 - i32(unit); index >= 2; index -= i32(SECTORS)) {
        let at = bodies[lane][index];
        for (var other = 0; other < index - 1; other++) {
            nearest = min(nearest, capped_square(at - bodies[lane][other], MAX_CLEARANCE));
        }
    }
    atomicMax(&crowding[lane], MAX_CLEARANCE * MAX_CLEARANCE - nearest);
}

// A mover's part of a tick.
fn move_snake(lane: u32, tick: u32, is_measured: bool) {
    if is_measured {
        let nearest = MAX_CLEARANCE * MAX_CLEARANCE - atomicExchange(&crowding[lane], 0);
        clearances[lane].margin = truncate(sqrt(f32(nearest))) - 1 - GAP;
    }
    if dispatch.first_segment == 1u {
        steer(lane, decided_turn(lane));
    }
    follow(lane, dispatch.first_segment, dispatch.end_segment);
    if dispatch.end_segment >= MAX_LENGTH {
        settle(lane);
    }
    if lives[lane].death == ALIVE {
        atomicStore(&living_tick, tick + 1u);
        if clearances[lane].margin < 2 * usual_step(lane) {
            atomicStore(&measured_tick, tick + 1u);
        }
    }
}

// A driver that has begun to cut loops short cuts this one too.
fn loops_are_cut() -> bool {
    var sum = 0u;
    for (var left = dispatch.canary; left != 0u; left >>= 1u) {
        sum += left;
    }
    return sum <= dispatch.canary;
}

@compute @workgroup_size(SECTORS, LANES)
fn play(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) flat: u32) {
    let unit = id.x;
    let lane = id.y;
    let mover = flat;
    let position = group.x * LANES + lane;
    let has_snake = position < dispatch.snakes;
    let slot = order[min(position, dispatch.snakes - 1u)];
    let neurons = load_network(lane, unit, slot);
    load_slot(lane, unit, slot, has_snake);
    if flat == 0u {
        atomicStore(&measured_tick, 0u);
        atomicStore(&living_tick, 0u);
        atomicStore(&is_corrupt, 0u);
    }
    let is_whole_tick = dispatch.first_segment == 1u && dispatch.end_segment >= MAX_LENGTH;

    for (var tick = 0u; tick < dispatch.ticks; tick++) {
        if workgroupUniformLoad(&living_tick) != tick {
            break;
        }
        // When one snake needs it all are measured, which keeps them in step.
        let is_measured = is_whole_tick && atomicLoad(&measured_tick) == tick;
        if is_measured && is_alive(lane) {
            measure_crowding(lane, unit);
        }
        if dispatch.first_segment == 1u {
            sense_and_think(lane, unit, neurons);
        }
        if mover < LANES && is_alive(mover) {
            move_snake(mover, tick, is_measured);
        }
    }

    workgroupBarrier();
    if has_snake {
        store_slot(lane, unit, slot);
    }
    if loops_are_cut() {
        atomicStore(&is_corrupt, 1u);
    }
    workgroupBarrier();
    if has_snake && unit == 0u {
        let life = lives[lane];
        let corrupt = life.is_corrupt | atomicLoad(&is_corrupt);
        slots[slot].life.is_corrupt = corrupt;
        statuses[position] = Status(life.eaten, life.age, life.turned, life.length, life.death, select(0u, dispatch.end_segment, corrupt == 0u));
    }
}
