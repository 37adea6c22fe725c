// Copies records that lie end to end to their places in a larger buffer, one a workgroup.

struct Plan {
    record_words: u32,
    // From one place to the next.
    stride_words: u32,
    places: array<u32>,
}

@group(0) @binding(0) var<storage> plan: Plan;
@group(0) @binding(1) var<storage> records: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

const WIDTH = 64u;

@compute @workgroup_size(WIDTH)
fn scatter(@builtin(workgroup_id) record: vec3u, @builtin(local_invocation_index) first: u32) {
    let start = plan.places[record.x] * plan.stride_words;
    for (var word = first; word < plan.record_words; word += WIDTH) {
        destination[start + word] = records[record.x * plan.record_words + word];
    }
}
