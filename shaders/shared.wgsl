// What the stages share. Every SHOUTING_CONSTANT comes from Rust, through `device/shader.rs`, and a
// test there checks each struct's layout against its namesake.

struct Tables {
    facing: array<i32, DIRECTIONS>,
    secants: array<u32, PHASES * SECANT_ROW>,
    piece_start: array<i32, PIECES>,
    piece_rise: array<i32, PIECES>,
}

@group(0) @binding(0) var<storage> tables: Tables;

// The two signed halves of a word, low first.
fn unpack(word: i32) -> vec2i {
    return vec2(word << 16u, word) >> vec2(16u);
}

// value / 2^bits, rounded to the nearest.
fn round_shift(value: i32, bits: u32) -> i32 {
    return (value + ((1i << bits) >> 1u)) >> bits;
}

// A float from 0 to 2^31, rounded down.
fn truncate(value: f32) -> i32 {
    return i32(value);
}

// The square root of a value below 2^24, rounded down. A driver's estimate may be one out.
fn floor_sqrt(value: i32) -> i32 {
    let estimate = truncate(sqrt(f32(value)));
    let above = estimate + 1;
    return estimate + i32(above * above <= value) - i32(estimate * estimate > value);
}
