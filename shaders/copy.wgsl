// Scatters records that lie end to end to their places in a larger buffer, or gathers them from
// there. A workgroup copies one.

struct Plan {
    is_gather: u32,
    record_words: u32,
    // From one place to the next.
    stride_words: u32,
    places: array<u32>,
}

@group(0) @binding(0) var<storage> plan: Plan;
@group(0) @binding(1) var<storage> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

const WIDTH = 64u;

@compute @workgroup_size(WIDTH)
fn copy(@builtin(workgroup_id) record: vec3u, @builtin(local_invocation_index) first: u32) {
    let packed_and_placed = vec2(record.x * plan.record_words, plan.places[record.x] * plan.stride_words);
    let starts = select(packed_and_placed, packed_and_placed.yx, plan.is_gather != 0u);
    for (var word = first; word < plan.record_words; word += WIDTH) {
        destination[starts.y + word] = source[starts.x + word];
    }
}
