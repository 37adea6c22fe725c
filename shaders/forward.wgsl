// How a workgroup senses and thinks for LANES snakes, with 16 invocations, or units, for each.
// Needs `shared.wgsl`, `sense.wgsl` and `think.wgsl`.
//
// A snake's units first share out its objects, then take one sector each, and then one neuron of
// each hidden layer. They pass results through workgroup memory, a word from each unit.

// A unit's neurons, which stay in its registers.
struct Neurons {
    first: InputNeuron,
    second: Neuron,
}

// Zero between ticks.
var<workgroup> sightings: array<array<atomic<i32>, SECTORS>, LANES>;
var<workgroup> inputs: array<array<u32, SECTORS>, LANES>;
// Each activation is shifted to its place in a packed word, so that an OR of four packs them.
var<workgroup> first_layer: array<array<u32, SECTORS>, LANES>;
var<workgroup> second_layer: array<array<u32, SECTORS>, LANES>;
var<workgroup> output_neurons: array<array<Neuron, OUTPUTS>, LANES>;

// Loads a unit's share of the network in a slot, and clears its sector. A barrier must follow.
fn load_network(lane: u32, unit: u32, slot: u32) -> Neurons {
    atomicStore(&sightings[lane][unit], 0);
    if unit < OUTPUTS {
        output_neurons[lane][unit] = load_output(slot, unit);
    }
    return Neurons(load_first(slot, unit), load_second(slot, unit));
}

fn in_fours(words: array<u32, SECTORS>) -> array<vec4u, 4> {
    return array(
        vec4(words[0], words[1], words[2], words[3]),
        vec4(words[4], words[5], words[6], words[7]),
        vec4(words[8], words[9], words[10], words[11]),
        vec4(words[12], words[13], words[14], words[15]),
    );
}

fn pack_four(bytes: vec4u) -> u32 {
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

fn pack_layer(layer: array<u32, SECTORS>) -> vec4u {
    let fours = in_fours(layer);
    return vec4(pack_four(fours[0]), pack_four(fours[1]), pack_four(fours[2]), pack_four(fours[3]));
}

// Shows a snake one of its objects. The nibbles are the first rows, and then the body from the neck.
fn observe(lane: u32, row: u32, offset: vec2i, facing: vec2i) {
    let seen = see_object(offset, facing, select(BODY, NIBBLE, row < NIBBLES));
    if seen.sighting != 0 {
        atomicMax(&sightings[lane][seen.sector], seen.sighting);
    }
}

// Adds the walls to what was observed, and runs the hidden layers. Every invocation must call it.
fn forward(lane: u32, unit: u32, neurons: Neurons, head: vec2i, direction: u32) {
    let wall = see_walls(head, direction, unit);
    let place = unit % 4u * 8u;
    workgroupBarrier();
    let sighting = max(wall, atomicExchange(&sightings[lane][unit], 0));
    inputs[lane][unit] = sector_inputs(kind_of(sighting), level_of(sighting));
    workgroupBarrier();
    first_layer[lane][unit] = activate(neurons.first.bias + dot64(neurons.first.weights, in_fours(inputs[lane]))) << place;
    workgroupBarrier();
    second_layer[lane][unit] = activate(neurons.second.bias + dot16(neurons.second.weights, pack_layer(first_layer[lane]))) << place;
    workgroupBarrier();
}

// The turn that a lane's snake takes, after `forward`. Any one invocation can work it out.
fn decided_turn(lane: u32) -> i32 {
    return turn_of(output_neurons[lane], pack_layer(second_layer[lane]));
}
