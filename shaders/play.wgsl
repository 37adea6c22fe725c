// Many whole ticks in one dispatch, for the `gpu-resident` backend.
//
// All of a workgroup senses, thinks and looks for overlaps. But each segment waits for the one
// before it, so one invocation moves each snake. These movers are the workgroup's first, which puts
// them in one warp.

struct Shift {
    // How many entries of `order` are in use.
    snakes: u32,
    ticks: u32,
    // The segments to move. Where loops are limited, one tick of a long snake takes several dispatches.
    first_segment: u32,
    end_segment: u32,
    receipt: u32,
    // Always 2, but the compiler cannot know.
    canary: u32,
}

struct Status {
    eaten: u32,
    age: u32,
    length: u32,
    death: u32,
    // The shift's, or zero if the slot is spoilt.
    receipt: u32,
}

@group(0) @binding(4) var<uniform> shift: Shift;
// The living snakes' slots, longest first. A slot is also the seat of its snake's weights.
@group(0) @binding(5) var<storage> order: array<u32>;
// In that order.
@group(0) @binding(6) var<storage, read_write> statuses: array<Status>;

var<workgroup> tangled: array<atomic<u32>, LANES>;

struct Charge {
    exists: bool,
    slot: u32,
}

fn charge(place: u32, exists: bool) -> Charge {
    return Charge(exists && place < shift.snakes, order[min(place, shift.snakes - 1u)]);
}

fn is_alive(snake: Charge) -> bool {
    return snake.exists && slots[snake.slot].life.death == ALIVE;
}

// Drifts the nibbles, and then senses and thinks.
fn look(lane: u32, unit: u32, snake: Charge) {
    let life = &slots[snake.slot].life;
    let body = &slots[snake.slot].bodies[life.side];
    let head = body[0];
    let direction = direction_of(life.heading);
    let rows = select(0u, NIBBLES + life.length - 1u, is_alive(snake));
    for (var row = unit; row < rows; row += SECTORS) {
        var object: vec2i;
        if row < NIBBLES {
            object = drift(snake.slot, row);
        } else {
            object = body[row + 1u - NIBBLES];
        }
        let offset = clamp((object - head) >> vec2(OFFSET_SHIFT), vec2(-MAX_OFFSET), vec2(MAX_OFFSET));
        notice(lane, row, (offset.x & 0xffff) | (offset.y << 16u), direction);
    }
    deliberate(lane, unit, is_alive(snake), snake.slot, head, direction);
}

fn synchronise() {
    storageBarrier();
    workgroupBarrier();
}

@compute @workgroup_size(SECTORS, LANES)
fn play(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) flat: u32) {
    let unit = id.x;
    let lane = id.y;
    let thinker = charge(group.x * LANES + lane, true);
    let mover = charge(group.x * LANES + flat, flat < LANES);
    let starts_tick = shift.first_segment == 1u;
    let ends_tick = shift.end_segment >= MAX_LENGTH;

    for (var tick = 0u; tick < shift.ticks; tick++) {
        let moves = is_alive(mover);
        if starts_tick {
            look(lane, unit, thinker);
            storageBarrier();
            if moves {
                steer(mover.slot, decision(flat, mover.slot));
            }
        }
        // Bodies seldom overlap. So move as if none did, and share out the quadratic search for one that does.
        var untangling = true;
        if starts_tick && ends_tick {
            if moves {
                follow(mover.slot, 1u, MAX_LENGTH, false);
            }
            synchronise();
            let length = select(0u, slots[thinker.slot].life.length, is_alive(thinker));
            for (var index = 2u + unit; index < length; index += SECTORS) {
                if is_tangled(thinker.slot, index) {
                    atomicStore(&tangled[lane], 1u);
                }
            }
            synchronise();
            untangling = moves && atomicExchange(&tangled[flat], 0u) != 0u;
        }
        if moves && untangling {
            follow(mover.slot, shift.first_segment, shift.end_segment, true);
        }
        if moves && ends_tick {
            settle(mover.slot);
        }
        synchronise();
    }

    // A driver that has begun to cut loops short cuts this one too.
    var turns = 0u;
    for (var left = shift.canary; left != 0u; left >>= 1u) {
        turns += left;
    }
    if turns <= shift.canary && thinker.exists {
        slots[thinker.slot].life.spoilt = 1u;
    }
    storageBarrier();
    if mover.exists {
        let life = slots[mover.slot].life;
        let receipt = select(0u, shift.receipt, life.spoilt == 0u);
        statuses[group.x * LANES + flat] = Status(life.eaten, life.age, life.length, life.death, receipt);
    }
}
