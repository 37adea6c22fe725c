// Nibbles, steering, segment physics, meals and hunger, for the lone snake in one lane of a workgroup.
// The twin of `motion.rs`, `inertia.rs`, `nibbles.rs`, `rng.rs` and `Arena::settle` in `src/worlds/arena/`.
// Needs `shared.wgsl`.

struct Life {
    heading: i32,
    health: i32,
    age: u32,
    turned: u32,
    eaten: u32,
    length: u32,
    // ALIVE, or a cause of death.
    death: u32,
    // What it has run into in this tick, or ALIVE.
    crash: u32,
    rng_key: array<u32, 2>,
    rng_counter: u32,
    // Set if the driver has ever cut a loop short while this snake played.
    is_corrupt: u32,
}

// What saves most ticks the quadratic search for overlaps.
struct Clearance {
    // It speaks of this many segments, from the head. A meal adds one that it does not cover.
    segments: u32,
    // Any two of them that are not neighbours are at least this much further apart than GAP.
    margin: i32,
}

// Lengths that are odd put neighbouring lanes in different banks.
var<workgroup> lives: array<Life, LANES>;
var<workgroup> bodies: array<array<vec2i, MAX_LENGTH | 1u>, LANES>;
var<workgroup> velocities: array<array<vec2i, VELOCITIES | 1u>, LANES>;
// Positions in xy, and velocities in zw.
var<workgroup> nibbles: array<array<vec4i, NIBBLES | 1u>, LANES>;
var<workgroup> clearances: array<Clearance, LANES>;

// The stride and the agility, by length.
@group(0) @binding(2) var<storage> gaits: array<vec2i>;

const INERTIA = VELOCITIES > 0u;

fn round_shift2(value: vec2i, bits: u32) -> vec2i {
    return vec2(round_shift(value.x, bits), round_shift(value.y, bits));
}

// The square of a vector's length, if that is below `cap`. Otherwise it is at least the cap's square.
fn capped_square(vector: vec2i, cap: i32) -> i32 {
    let capped = min(abs(vector), vec2(cap));
    return dot(capped, capped);
}

fn shorter_than(vector: vec2i, length: i32) -> bool {
    return capped_square(vector, length) < length * length;
}

// An estimate is one out only beside a whole number, where it still is the answer or one less.
fn round_sqrt(value: i32) -> i32 {
    let estimate = truncate(sqrt(f32(value)));
    return estimate + i32(estimate * estimate + estimate < value);
}

fn round_div(dividend: i32, divisor: i32) -> i32 {
    let estimate = truncate(f32(dividend) / f32(divisor));
    return estimate + i32(estimate * divisor + (divisor >> 1u) < dividend);
}

fn longer_axis(vector: vec2i) -> i32 {
    return max(abs(vector.x), abs(vector.y));
}

// The vector of length GAP along another. Zero points along +x.
fn to_gap(toward: vec2i) -> vec2i {
    var vector = toward;
    if u32(longer_axis(vector) - MIN_AXIS) > u32(MAX_AXIS - MIN_AXIS) {
        vector.x |= i32(all(vector == vec2(0)));
        let top_bit = firstLeadingBit(longer_axis(vector));
        vector <<= vec2(u32(max(firstLeadingBit(MIN_AXIS) - top_bit, 0)));
        vector >>= vec2(u32(max(top_bit - firstLeadingBit(MAX_AXIS), 0)));
        vector >>= vec2(u32(longer_axis(vector) > MAX_AXIS));
    }
    return round_shift2(vector * round_div(GAP << SCALE_BITS, round_sqrt(dot(vector, vector))), SCALE_BITS);
}

fn direction_of(heading: i32) -> u32 {
    return u32(round_shift(heading, DIRECTION_SHIFT)) % DIRECTIONS;
}

// Moves one nibble, and returns where it is.
fn drift(lane: u32, index: u32) -> vec2i {
    let nibble = nibbles[lane][index];
    let moved = nibble.xy + nibble.zw;
    let kept = clamp(moved, vec2(BOUNCE_MARGIN), vec2(WIDTH, HEIGHT) - BOUNCE_MARGIN);
    nibbles[lane][index] = vec4(kept, select(round_shift2(nibble.zw * REBOUND, REBOUND_BITS), nibble.zw, kept == moved));
    return kept;
}

// Turns and advances the head.
fn steer(lane: u32, turn: i32) {
    let life = &lives[lane];
    let gait = gaits[life.length];
    life.heading = i32(u32(life.heading + round_shift(turn * gait.y, TURN_BITS) + FULL_CIRCLE) % u32(FULL_CIRCLE));
    life.turned += u32(round_shift(abs(turn), TOTAL_SHIFT));
    let head = bodies[lane][0];
    life.crash = select(ALIVE, WALL, any(min(head, vec2(WIDTH, HEIGHT) - head) < vec2(WALL_MARGIN)));
    let stride = round_shift2(unpack(tables.facing[direction_of(life.heading)]) * gait.x, TRIG_BITS + STRIDE_BITS);
    bodies[lane][0] = head + stride;
    if INERTIA {
        velocities[lane][0] = stride << vec2(FINE_BITS);
    }
}

// Further than the head moves in a tick, and than a segment nearly always does.
fn usual_step(lane: u32) -> i32 {
    let stride = gaits[lives[lane].length].x >> STRIDE_BITS;
    return stride + (stride >> select(4u, 1u, INERTIA)) + 16;
}

// Marks a crash as having stopped the body, whatever its cause.
const TOUCHED = 0x100u;

// Drags the segments from `first` up to `end` after their leaders, and updates the clearance.
//
// Two segments that each move less than a step come less than two steps nearer. So while the margin
// is that wide and they do, none can overlap.
fn follow(lane: u32, first: u32, end: u32) {
    let length = lives[lane].length;
    let step = usual_step(lane);
    let margin = clearances[lane].margin - 2 * step;
    let clear_end = min(end, select(0u, clearances[lane].segments, margin >= 0));
    var leader = bodies[lane][first - 1u];
    var index = first;
    for (; index < clear_end; index++) {
        let was = bodies[lane][index];
        let moved = drag(lane, index, was, leader);
        var at = moved.xy;
        if INERTIA {
            at = push_out(at, leader);
        }
        if !shorter_than(at - was, step) || (INERTIA && !shorter_than(moved.xy - was, step)) {
            break;
        }
        place(lane, index, at, moved.zw);
        leader = at;
    }
    clearances[lane] = Clearance(length, select(0, margin, index >= length));
    for (; index < min(end, length) && (lives[lane].crash & TOUCHED) == 0u; index++) {
        let moved = drag(lane, index, bodies[lane][index], leader);
        leader = untangle(lane, index, moved.xy);
        place(lane, index, leader, moved.zw);
    }
}

// Where a segment goes if nothing is in its way, in xy, and its new velocity under inertia, in zw.
fn drag(lane: u32, index: u32, was: vec2i, leader: vec2i) -> vec4i {
    let spot = leader + to_gap(was - leader);
    if !INERTIA {
        return vec4(spot, 0, 0);
    }
    let lag = clamp(spot - was, vec2(-MAX_LAG), vec2(MAX_LAG));
    let velocity = clamp(velocities[lane][index] + round_shift2(lag * SPRING, SHARE_BITS), vec2(-MAX_SPEED), vec2(MAX_SPEED));
    let drawn = lag * CLOSING + round_shift2(velocities[lane][index - 1u], FINE_BITS) * CARRYING;
    return vec4(was + round_shift2(drawn, SHARE_BITS) + round_shift2(velocity, FINE_BITS), velocity);
}

fn place(lane: u32, index: u32, at: vec2i, velocity: vec2i) {
    bodies[lane][index] = at;
    if INERTIA {
        velocities[lane][index] = velocity;
    }
}

// Pushes a segment straight out to a gap from another, if it is nearer.
fn push_out(at: vec2i, other: vec2i) -> vec2i {
    if shorter_than(at - other, GAP) {
        return other + to_gap(at - other);
    }
    return at;
}

// Pushes a segment out of each one ahead of it in turn, and notes whether it touched the head.
fn untangle(lane: u32, index: u32, start: vec2i) -> vec2i {
    let head = bodies[lane][0];
    let is_neck = index == 1u;
    var at = start;
    if is_neck || !shorter_than(at - head, GAP) {
        // Without inertia, a segment is a gap from its leader, but for rounding, until it is pushed.
        var is_loose = INERTIA;
        for (var other = 1u; other + 1u < index; other++) {
            is_loose |= shorter_than(at - bodies[lane][other], GAP);
            at = push_out(at, bodies[lane][other]);
        }
        if is_loose {
            at = push_out(at, bodies[lane][index - 1u]);
        }
    }
    if !is_neck && shorter_than(at - head, GAP) {
        lives[lane].crash |= TOUCHED;
    }
    return at;
}

fn scramble(word: u32) -> u32 {
    let once = (word ^ (word >> 16u)) * SCRAMBLE_1;
    let twice = (once ^ (once >> 13u)) * SCRAMBLE_2;
    return twice ^ (twice >> 16u);
}

// Uniform from `low` to `high`, both included.
fn between(lane: u32, low: i32, high: i32) -> i32 {
    let life = &lives[lane];
    life.rng_counter++;
    return low + i32(scramble(scramble(life.rng_counter ^ life.rng_key[0]) + life.rng_key[1]) % u32(high - low + 1));
}

fn random_nibble(lane: u32) -> vec4i {
    let x = between(lane, RADIUS, WIDTH - RADIUS);
    let y = between(lane, RADIUS, HEIGHT - RADIUS);
    let across = between(lane, -MAX_DRIFT, MAX_DRIFT);
    return vec4(x, y, across, between(lane, -MAX_DRIFT, MAX_DRIFT));
}

fn eat(lane: u32) {
    let life = &lives[lane];
    life.health = min(life.health + HEALTH_PER_NIBBLE, MAX_HEALTH - HUNGER);
    life.eaten++;
    if life.length < MAX_LENGTH {
        place(lane, life.length, bodies[lane][life.length - 1u], vec2(0));
        life.length++;
    }
}

// Ends a tick for a snake that has moved: it hungers and eats, and then it may die.
fn settle(lane: u32) {
    let life = &lives[lane];
    life.health -= HUNGER;
    life.age++;
    let head = bodies[lane][0];
    for (var index = 0u; index < NIBBLES; index++) {
        if shorter_than(nibbles[lane][index].xy - head, REACH) {
            eat(lane);
            nibbles[lane][index] = random_nibble(lane);
        }
    }
    if life.crash != ALIVE {
        life.death = select(WALL, ITSELF, life.crash == TOUCHED);
    } else if life.health <= 0 {
        life.death = STARVED;
    } else if life.age >= MAX_TICKS {
        life.death = TIMEOUT;
    }
}
