// Vision: the nearest thing in each of 16 sectors. The twin of `src/worlds/arena/sense.rs` and `objects.rs`.
// Needs `shared.wgsl`.
//
// Each thing in view makes a sighting, `nearness << KIND_BITS | kind`, and a sector keeps its
// greatest. So the nearest wins, and on a tie a nibble beats a segment, which beats a wall.

struct Seen {
    sector: u32,
    // Zero if the object is out of view.
    sighting: i32,
}

// What a head with this cosine and sine makes of an object at an offset of up to MAX_OFFSET.
fn see_object(from_head: vec2i, facing: vec2i, kind: i32) -> Seen {
    let offset = vec2(select(from_head.x, ZERO_OFFSET, (from_head.x | from_head.y) == 0), from_head.y);
    let sector = sector_of(dot(offset, facing), dot(offset, vec2(-facing.y, facing.x)));
    let square = dot(offset, offset) >> (2u * DISTANCE_SHIFT);
    if sector >= SECTORS || square >= SIGHT * SIGHT {
        return Seen(0u, 0);
    }
    return Seen(sector, ((SIGHT - floor_sqrt(square)) << KIND_BITS) | kind);
}

// The sector that holds a vector in the head's frame, or SECTORS if none does.
// The vector is folded into the first 45°, where two tangents part three wedges, and unfolded.
fn sector_of(ahead: i32, aside: i32) -> u32 {
    let along = abs(ahead) >> FRAME_SHIFT;
    let across = abs(aside) >> FRAME_SHIFT;
    let rise = min(along, across) << TANGENT_BITS;
    let run = max(along, across);
    var wedge = u32(rise > run * TAN_15) + u32(rise > run * TAN_30);
    wedge = select(wedge, 5u - wedge, across > along);
    wedge = select(wedge, 11u - wedge, ahead < 0);
    return select(SECTORS, select(wedge, SECTORS - 1u - wedge, aside < 0), wedge < SECTORS / 2u);
}

// The sighting of the nearest wall in one sector, or zero.
fn see_walls(head: vec2i, direction: u32, sector: u32) -> i32 {
    // In the order of the walls' normals: +x, +y, -x, -y.
    let straight = vec4(vec2(WIDTH, HEIGHT) - head, head) >> vec4(OFFSET_SHIFT + DISTANCE_SHIFT - WALL_BITS);
    let gaps = vec4u(clamp(straight, vec4(0), vec4((SIGHT + WALL_INSET) << WALL_BITS)));
    let wedges = (direction / PHASES + WEDGES - vec4(0u, 1u, 2u, 3u) * (WEDGES / 4u)) % WEDGES;
    let at = direction % PHASES * SECANT_ROW + wedges + (sector ^ (SECTORS / 2u));
    let slant = gaps * vec4(tables.secants[at.x], tables.secants[at.y], tables.secants[at.z], tables.secants[at.w]);
    let distance = i32(min(min(slant.x, slant.y), min(slant.z, slant.w)) >> (SECANT_BITS + WALL_BITS));
    return clamp(SIGHT + WALL_INSET - distance, 0, SIGHT) << KIND_BITS;
}

fn level_of(sighting: i32) -> u32 {
    return u32(round_shift((sighting >> KIND_BITS) * LEVEL_SCALE, LEVEL_BITS));
}

fn kind_of(sighting: i32) -> u32 {
    return u32(sighting) & ((1u << KIND_BITS) - 1u);
}
