// The 48-16-16-2 network, one neuron a call. The twin of `src/arena/think.rs`.
//
// Weights and levels are bytes, four to a word.

struct Weights {
    first: array<array<u32, HIDDEN>, INPUT_WORDS>,
    second: array<array<u32, HIDDEN>, HIDDEN_WORDS>,
    first_bias: array<i32, HIDDEN>,
    second_bias: array<i32, HIDDEN>,
    output: array<array<u32, HIDDEN_WORDS>, OUTPUTS>,
    output_bias: array<i32, OUTPUTS>,
    padding: array<i32, 6>,
}

const INPUT_WORDS = INPUTS / 4u;
const HIDDEN_WORDS = HIDDEN / 4u;

// Indexed by seat. A snake's weights stay here for its whole life.
@group(0) @binding(1) var<storage> brains: array<Weights>;

// Signed weights times unsigned levels. The instruction takes both as signed, so 128 is taken from
// each level and its share is added back.
fn dot4(weights: u32, levels: u32) -> i32 {
    const MINUS_128 = 0x80808080u;
    return dot4I8Packed(weights, levels ^ MINUS_128) - dot4I8Packed(weights, MINUS_128);
}

// `levels` has the 16 sectors of each kind in turn.
fn first_layer(seat: u32, neuron: u32, levels: array<vec4u, 3>) -> i32 {
    var sum = brains[seat].first_bias[neuron];
    for (var word = 0u; word < INPUT_WORDS; word++) {
        sum += dot4(brains[seat].first[word][neuron], levels[word / 4u][word % 4u]);
    }
    return sum;
}

fn second_layer(seat: u32, neuron: u32, levels: vec4u) -> i32 {
    var sum = brains[seat].second_bias[neuron];
    for (var word = 0u; word < HIDDEN_WORDS; word++) {
        sum += dot4(brains[seat].second[word][neuron], levels[word]);
    }
    return sum;
}

fn output_layer(seat: u32, neuron: u32, levels: vec4u) -> i32 {
    var sum = brains[seat].output_bias[neuron];
    for (var word = 0u; word < HIDDEN_WORDS; word++) {
        sum += dot4(brains[seat].output[neuron][word], levels[word]);
    }
    return sum;
}

// How far the logistic is from one half, in fractions of a level.
fn off_centre(sum: i32) -> i32 {
    let size = min(abs(sum), MAX_SUM);
    let piece = size >> PIECE_SHIFT;
    let place = (size >> (PIECE_SHIFT - LOGISTIC_BITS)) & ((1i << LOGISTIC_BITS) - 1);
    return tables.piece_start[piece] + ((tables.piece_rise[piece] * place) >> RISE_BITS);
}

// A hidden neuron, rounded to a level.
fn activate(sum: i32) -> u32 {
    let distance = u32(off_centre(sum) >> LOGISTIC_BITS);
    return select(128u + distance, 127u - distance, sum < 0);
}

// An output less one half. It keeps its fraction, since the turn magnifies it.
fn output(sum: i32) -> i32 {
    return select(1, -1, sum < 0) * off_centre(sum);
}

// The turn, from the second layer's levels.
fn turn_of(seat: u32, levels: vec4u) -> i32 {
    let pull = output(output_layer(seat, 0u, levels)) - output(output_layer(seat, 1u, levels));
    return clamp(round_shift(pull * TURN_GAIN, GAIN_BITS), -FULL_TURN, FULL_TURN);
}
