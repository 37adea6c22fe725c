// Draws a scene in one instanced pass. Each instance is a quad around one shape, and each pixel is
// covered by as much as its distance to the shape's edge says, so edges are smooth at any zoom.

// From the world's pixels to the target's.
struct View {
    origin: vec2f,
    target_size: vec2f,
    scale: f32,
}

@group(0) @binding(0) var<uniform> view: View;

struct Shape {
    @location(0) centre: vec2f,
    // The unit vector along the shape's own x.
    @location(1) axis: vec2f,
    @location(2) half_size: vec2f,
    // The radius of a box's corners. Below zero, the shape is a wedge with its tip at -x.
    @location(3) rounding: f32,
    @location(4) colour: vec4f,
}

// Lengths are the target's pixels, in the shape's own frame.
struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) half_size: vec2f,
    @location(2) @interpolate(flat) rounding: f32,
    @location(3) @interpolate(flat) colour: vec4f,
}

@vertex
fn place(@builtin(vertex_index) corner: u32, shape: Shape) -> Fragment {
    // A shape thinner than a pixel is drawn one pixel wide and fainter, so that it does not flicker.
    let half_size = max(shape.half_size * view.scale, vec2(0.5));
    let thinness = shape.half_size * view.scale / half_size;
    let at = (vec2f(vec2(corner & 1u, corner >> 1u)) * 2.0 - 1.0) * (half_size + 1.0);
    let pixel = view.origin + shape.centre * view.scale + at.x * shape.axis + at.y * vec2(-shape.axis.y, shape.axis.x);
    let clip = (pixel / view.target_size * 2.0 - 1.0) * vec2(1.0, -1.0);
    let colour = vec4(shape.colour.rgb, 1.0) * shape.colour.a * min(thinness.x, thinness.y);
    return Fragment(vec4(clip, 0.0, 1.0), at, half_size, shape.rounding * view.scale, colour);
}

fn box_distance(at: vec2f, half_size: vec2f, rounding: f32) -> f32 {
    let past = abs(at) - half_size + rounding;
    return length(max(past, vec2(0.0))) + min(max(past.x, past.y), 0.0) - rounding;
}

fn wedge_distance(at: vec2f, half_size: vec2f) -> f32 {
    let radius = 2.0 * half_size.x;
    let from_tip = vec2(at.x + half_size.x, abs(at.y));
    let sine = half_size.y / radius;
    return max(length(from_tip) - radius, dot(from_tip, vec2(-sine, sqrt(1.0 - sine * sine))));
}

@fragment
fn cover(fragment: Fragment) -> @location(0) vec4f {
    var distance = box_distance(fragment.at, fragment.half_size, fragment.rounding);
    if fragment.rounding < 0.0 {
        distance = wedge_distance(fragment.at, fragment.half_size);
    }
    return fragment.colour * saturate(0.5 - distance);
}
