// Nibbles, steering, segment physics, meals and hunger, for one lone snake in one slot.
// The twin of `motion.rs`, `nibbles.rs`, `dice.rs` and `Arena::settle` in `src/arena/`.

struct Life {
    heading: i32,
    health: i32,
    age: u32,
    eaten: u32,
    length: u32,
    // ALIVE, or a cause of death.
    death: u32,
    // What it has run into in this tick, or ALIVE.
    crash: u32,
    // Which of the two bodies is its own. A move reads that one and writes the other.
    side: u32,
    dice_key: vec2u,
    rolls: u32,
    // Set if a dispatch did not finish its work here.
    spoilt: u32,
}

struct Slot {
    life: Life,
    // Positions in xy, and velocities in zw.
    nibbles: array<vec4i, max(NIBBLES, 1u)>,
    bodies: array<array<vec2i, MAX_LENGTH>, 2>,
}

@group(0) @binding(2) var<storage, read_write> slots: array<Slot>;
// The stride and the agility, by length.
@group(0) @binding(3) var<storage> gaits: array<vec2i>;

fn round_shift2(value: vec2i, bits: u32) -> vec2i {
    return vec2(round_shift(value.x, bits), round_shift(value.y, bits));
}

fn shorter_than(vector: vec2i, length: i32) -> bool {
    let capped = min(abs(vector), vec2(length));
    return dot(capped, capped) < length * length;
}

// An estimate is one out only beside a whole number, where it still is the answer or one less.
fn round_sqrt(value: i32) -> i32 {
    let estimate = i32(sqrt(f32(value)));
    return estimate + i32(estimate * estimate + estimate < value);
}

fn round_div(dividend: i32, divisor: i32) -> i32 {
    let estimate = i32(f32(dividend) / f32(divisor));
    return estimate + i32(estimate * divisor + (divisor >> 1u) < dividend);
}

fn longer_axis(vector: vec2i) -> i32 {
    return max(abs(vector.x), abs(vector.y));
}

// The vector of length GAP along another. Zero points along +x.
fn to_gap(toward: vec2i) -> vec2i {
    var vector = toward;
    if longer_axis(vector) < MIN_AXIS || longer_axis(vector) > MAX_AXIS {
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
fn drift(slot: u32, index: u32) -> vec2i {
    let nibble = slots[slot].nibbles[index];
    let moved = nibble.xy + nibble.zw;
    let kept = clamp(moved, vec2(BOUNCE_MARGIN), vec2(WIDTH, HEIGHT) - BOUNCE_MARGIN);
    slots[slot].nibbles[index] = vec4(kept, select(round_shift2(nibble.zw * REBOUND, REBOUND_BITS), nibble.zw, kept == moved));
    return kept;
}

// Turns and advances the head.
fn steer(slot: u32, turn: i32) {
    let life = &slots[slot].life;
    let gait = gaits[life.length];
    life.heading = (life.heading + round_shift(turn * gait.y, TURN_BITS) + FULL_CIRCLE) % FULL_CIRCLE;
    let head = slots[slot].bodies[life.side][0];
    life.crash = select(ALIVE, WALL, any(min(head, vec2(WIDTH, HEIGHT) - head) < vec2(WALL_MARGIN)));
    let facing = unpack(tables.facing[direction_of(life.heading)]);
    slots[slot].bodies[1u - life.side][0] = head + round_shift2(facing * gait.x, TRIG_BITS + STRIDE_BITS);
}

// Drags the segments from `first` up to `end` after their leaders. Without `untangling`, that is
// right only if `is_tangled` then finds nothing.
fn follow(slot: u32, first: u32, end: u32, untangling: bool) {
    let life = &slots[slot].life;
    let was = &slots[slot].bodies[life.side];
    let now = &slots[slot].bodies[1u - life.side];
    var leader = now[first - 1u];
    for (var index = first; index < min(end, life.length); index++) {
        if untangling && (life.crash & TOUCHED) != 0u {
            now[index] = was[index];
            continue;
        }
        leader += to_gap(was[index] - leader);
        if untangling && index >= 2u {
            leader = untangle(slot, index, leader);
        }
        now[index] = leader;
    }
}

// Marks a crash as having stopped the body, whatever its cause.
const TOUCHED = 0x100u;

// Pushes a segment out of each one ahead of it in turn, and notes whether it touched the head.
fn untangle(slot: u32, index: u32, start: vec2i) -> vec2i {
    let now = &slots[slot].bodies[1u - slots[slot].life.side];
    var at = start;
    if !shorter_than(at - now[0], GAP) {
        var pushed = false;
        for (var other = 1u; other < index; other++) {
            // Until it is pushed, a segment is a gap from its leader, but for rounding.
            if (pushed || other + 1u < index) && shorter_than(at - now[other], GAP) {
                at = now[other] + to_gap(at - now[other]);
                pushed = true;
            }
        }
    }
    if shorter_than(at - now[0], GAP) {
        slots[slot].life.crash |= TOUCHED;
    }
    return at;
}

// Whether a moved segment overlaps any ahead of its leader.
fn is_tangled(slot: u32, index: u32) -> bool {
    let now = &slots[slot].bodies[1u - slots[slot].life.side];
    let at = now[index];
    var found = false;
    for (var other = 0u; other + 1u < index; other++) {
        found |= shorter_than(at - now[other], GAP);
    }
    return found;
}

fn scramble(word: u32) -> u32 {
    let once = (word ^ (word >> 16u)) * SCRAMBLE_1;
    let twice = (once ^ (once >> 13u)) * SCRAMBLE_2;
    return twice ^ (twice >> 16u);
}

// Uniform from `low` to `high`, both included.
fn between(slot: u32, low: i32, high: i32) -> i32 {
    let life = &slots[slot].life;
    life.rolls++;
    return low + i32(scramble(scramble(life.rolls ^ life.dice_key.x) + life.dice_key.y) % u32(high - low + 1));
}

fn random_nibble(slot: u32) -> vec4i {
    let x = between(slot, RADIUS, WIDTH - RADIUS);
    let y = between(slot, RADIUS, HEIGHT - RADIUS);
    let across = between(slot, -MAX_DRIFT, MAX_DRIFT);
    return vec4(x, y, across, between(slot, -MAX_DRIFT, MAX_DRIFT));
}

// Ends a tick for a snake that has moved: it hungers and eats, and then it may die.
fn settle(slot: u32) {
    let life = &slots[slot].life;
    life.side = 1u - life.side;
    life.health -= HUNGER;
    life.age++;
    let body = &slots[slot].bodies[life.side];
    for (var index = 0u; index < NIBBLES; index++) {
        if shorter_than(slots[slot].nibbles[index].xy - body[0], REACH) {
            life.health = min(life.health + HEALTH_PER_NIBBLE, MAX_HEALTH - HUNGER);
            life.eaten++;
            if life.length < MAX_LENGTH {
                body[life.length] = body[life.length - 1u];
                life.length++;
            }
            slots[slot].nibbles[index] = random_nibble(slot);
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
