//! What the shaders' unit tests share.

use std::io::{Write, stderr};

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{Adapter, adapters};

/// An adapter, or `None` to skip the test. In CI, having none is a failure.
pub fn adapter() -> Option<&'static Adapter> {
    if adapters().is_empty() {
        assert!(std::env::var_os("CI").is_none(), "CI needs a GPU adapter");
        // Written directly, since the harness hides what a passing test prints.
        let test = std::thread::current();
        _ = writeln!(
            stderr(),
            "skipped for want of a GPU adapter: {}",
            test.name().unwrap_or("a test")
        );
    }
    adapters().first()
}

/// Parses a shader, which must need nothing beyond core WGSL.
pub fn validated(source: &str) -> naga::Module {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    module
}

/// The names and offsets of a WGSL struct's members, and its size.
pub fn layout(module: &naga::Module, name: &str) -> (Vec<(String, usize)>, usize) {
    let (_, found) =
        module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else {
        panic!("{name} is no struct")
    };
    (
        members
            .iter()
            .map(|member| (member.name.clone().unwrap(), member.offset as usize))
            .collect(),
        *span as usize,
    )
}

/// Holds a Rust struct to the layout of its namesake in a shader.
macro_rules! assert_layout {
    ($module:expr, $name:ident: $($field:ident),+) => {
        let members = vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field))),+];
        assert_eq!($crate::gpu::testing::layout(&$module, stringify!($name)), (members, size_of::<$name>()));
    };
}
pub(crate) use assert_layout;
