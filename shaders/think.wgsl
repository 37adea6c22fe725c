// The 48-16-16-2 network, one neuron a call. The twin of `src/worlds/arena/think.rs`.
// Needs `shared.wgsl`.
//
// Weights and activations are bytes, four to a word. The dot product instruction takes both as
// signed, so an activation is kept less 128, and `load_*` adds that share to the bias.

struct Weights {
    first: array<array<u32, HIDDEN>, INPUT_WORDS>,
    second: array<array<u32, HIDDEN>, HIDDEN_WORDS>,
    first_bias: array<i32, HIDDEN>,
    second_bias: array<i32, HIDDEN>,
    output: array<vec4u, OUTPUTS>,
    output_bias: array<i32, OUTPUTS>,
    padding: array<i32, 6>,
}

const INPUT_WORDS = INPUTS / 4u;
const HIDDEN_WORDS = HIDDEN / 4u;
const MINUS_128 = 0x80808080u;

// By slot. A snake's weights stay here for its whole life.
@group(0) @binding(1) var<storage> networks: array<Weights>;

// A neuron of the first layer. Its weights, like its inputs, are a word for each sector, with a
// byte for each kind.
struct InputNeuron {
    weights: array<vec4u, 4>,
    bias: i32,
}

// A neuron that reads a hidden layer.
struct Neuron {
    weights: vec4u,
    bias: i32,
}

// Only this may call the builtin. For Metal, naga declares a variable for each argument of each
// call, and would declare it twice if two calls in a block shared one.
fn dot4(a: u32, b: u32) -> i32 {
    return dot4I8Packed(a, b);
}

fn dot16(a: vec4u, b: vec4u) -> i32 {
    return dot4(a.x, b.x) + dot4(a.y, b.y) + dot4(a.z, b.z) + dot4(a.w, b.w);
}

fn dot64(a: array<vec4u, 4>, b: array<vec4u, 4>) -> i32 {
    return dot16(a[0], b[0]) + dot16(a[1], b[1]) + dot16(a[2], b[2]) + dot16(a[3], b[3]);
}

// A first-layer neuron's weights for the four sectors from `4 * quad`.
fn load_quad(slot: u32, neuron: u32, quad: u32) -> vec4u {
    var words = vec4(0u);
    for (var kind = 0u; kind < INPUTS / SECTORS; kind++) {
        words |= unpack4xU8(networks[slot].first[kind * (SECTORS / 4u) + quad][neuron]) << vec4(8u * kind);
    }
    return words;
}

fn load_first(slot: u32, neuron: u32) -> InputNeuron {
    let weights = array(load_quad(slot, neuron, 0u), load_quad(slot, neuron, 1u), load_quad(slot, neuron, 2u), load_quad(slot, neuron, 3u));
    let zeros = vec4(MINUS_128);
    return InputNeuron(weights, networks[slot].first_bias[neuron] - dot64(weights, array(zeros, zeros, zeros, zeros)));
}

fn load_second(slot: u32, neuron: u32) -> Neuron {
    let words = &networks[slot].second;
    let weights = vec4(words[0][neuron], words[1][neuron], words[2][neuron], words[3][neuron]);
    return Neuron(weights, networks[slot].second_bias[neuron] - dot16(weights, vec4(MINUS_128)));
}

fn load_output(slot: u32, neuron: u32) -> Neuron {
    let weights = networks[slot].output[neuron];
    return Neuron(weights, networks[slot].output_bias[neuron] - dot16(weights, vec4(MINUS_128)));
}

// A sector's word of the inputs. It sees one kind at most.
fn sector_inputs(kind: u32, level: u32) -> u32 {
    return (level << (8u * kind)) ^ MINUS_128;
}

// How far the logistic is from one half, in fractions of a level.
fn off_centre(sum: i32) -> i32 {
    let size = min(abs(sum), MAX_SUM);
    let piece = size >> PIECE_SHIFT;
    let place = (size >> (PIECE_SHIFT - LOGISTIC_BITS)) & ((1i << LOGISTIC_BITS) - 1);
    return tables.piece_start[piece] + ((tables.piece_rise[piece] * place) >> RISE_BITS);
}

// A hidden neuron's activation less 128, as a byte.
fn activate(sum: i32) -> u32 {
    return u32((off_centre(sum) >> LOGISTIC_BITS) ^ (sum >> 31u)) & 0xffu;
}

// An output less one half. It keeps its fraction, since the turn magnifies it.
fn output(neuron: Neuron, hidden: vec4u) -> i32 {
    let sum = neuron.bias + dot16(neuron.weights, hidden);
    return select(1, -1, sum < 0) * off_centre(sum);
}

// The turn, from the second layer's activations.
fn turn_of(outputs: array<Neuron, OUTPUTS>, hidden: vec4u) -> i32 {
    let difference = output(outputs[0], hidden) - output(outputs[1], hidden);
    return clamp(round_shift(difference * TURN_GAIN, GAIN_BITS), -FULL_TURN, FULL_TURN);
}
