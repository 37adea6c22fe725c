//! Every shader translates for Metal, Direct3D and Vulkan, as far as can be checked without them.

use std::collections::HashSet;
use std::process::Command;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use snakepit::arena::{Physics, Rules, compute_shaders};
use snakepit::backend::ResidentTuning;
use snakepit::env::{ExtraInputs, Topology};

use crate::support::{Sandbox, available};

fn parse(source: &str) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    let info = validator.validate(&module).unwrap();
    (module, info)
}

/// The renderer's shader, and the compute shaders under rules and networks that change their types.
fn every_shader() -> Vec<(naga::Module, ModuleInfo)> {
    let rules = [
        Rules::default(),
        Rules { inertia: true, ..Rules::default() },
        Rules { nibbles: 0, max_length: 1, ..Rules::default() },
    ];
    let topologies =
        [Topology::of(&[5]), Topology::new(&[40, 64, 20], ExtraInputs::ALL, 9).unwrap()];
    let plain = |rules: &Rules| Physics::new(rules).unwrap();
    let others = topologies.map(|topology| plain(&rules[0]).with_topology(topology).unwrap());
    let all = rules.iter().map(plain).chain(others);
    let compute = all.flat_map(|physics| compute_shaders(&physics, ResidentTuning::default()));
    let sources = compute.map(|(_, source)| source);
    sources
        .chain([include_str!("../../shaders/draw.wgsl").into()])
        .map(|text| parse(&text))
        .collect()
}

fn to_metal((module, info): &(naga::Module, ModuleInfo)) -> String {
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (text, written) = msl::write_string(module, info, &options, &Default::default()).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
    text
}

fn to_hlsl((module, info): &(naga::Module, ModuleInfo), shader_model: hlsl::ShaderModel) -> String {
    let (mut text, options) = (String::new(), hlsl::Options { shader_model, ..Default::default() });
    let pipeline = Default::default();
    let written =
        hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
    text
}

/// The first variable that naga's C-like output declares twice in one block.
fn redeclared(text: &str) -> Option<&str> {
    let mut blocks = vec![HashSet::new()];
    for line in text.lines() {
        let target = line.split_once(" = ").map(|(target, _)| target.trim());
        let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "_: ".contains(c));
        if let Some((_, name)) =
            target.filter(|&target| is_word(target)).and_then(|target| target.rsplit_once(' '))
            && !blocks.last_mut().unwrap().insert(name)
        {
            return Some(name);
        }
        for character in line.chars() {
            match character {
                '{' => blocks.push(HashSet::new()),
                '}' => _ = blocks.pop(),
                _ => {}
            }
        }
    }
    None
}

#[test]
fn no_metal_or_hlsl_block_declares_a_variable_twice() {
    for shader in &every_shader() {
        let [fxc, dxc] = [hlsl::ShaderModel::V5_1, hlsl::ShaderModel::V6_4];
        for text in [to_metal(shader), to_hlsl(shader, fxc), to_hlsl(shader, dxc)] {
            assert_eq!(redeclared(&text), None);
        }
    }
}

#[test]
fn the_check_catches_a_word_that_two_dot_products_share() {
    let shader =
        parse("fn f(a: u32, b: u32) -> i32 { return dot4I8Packed(a, b) - dot4I8Packed(a, 1u); }");
    assert_eq!(redeclared(&to_metal(&shader)), Some("reinterpreted_packed_char4_e0"));
}

#[test]
fn the_spir_v_is_valid_for_vulkan() {
    let (sandbox, tool) = (Sandbox::new(), || Command::new("spirv-val"));
    let has_tool = available("spirv-val", tool().arg("--version").output().is_ok());
    for (module, info) in every_shader() {
        let words = spv::write_vec(&module, &info, &Default::default(), None).unwrap();
        if has_tool {
            sandbox.write("shader.spv", bytemuck::cast_slice(&words));
            let mut validator = sandbox.prepare(tool());
            let output =
                validator.args(["--target-env", "vulkan1.1", "shader.spv"]).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
}
