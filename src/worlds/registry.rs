//! Finding a world, among those that are built in and those that a program has added.

use parking_lot::RwLock;

use super::BUILT_IN;
use crate::env::{ExtraInputs, Topology};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::world::{AnyWorld, WorldKind};

static ADDED: RwLock<Vec<WorldKind>> = RwLock::new(Vec::new());

/// Adds a world to the list for the rest of this process, so that configs, runs and models can name it.
/// It fails if its name or its table is another world's.
pub fn register(kind: WorldKind) -> Result<()> {
    let mut added = ADDED.write();
    if BUILT_IN
        .iter()
        .chain(&*added)
        .any(|other| other.name == kind.name || other.table == kind.table)
    {
        return Err(Error::Invalid(format!("there already is a world like `{}`", kind.name)));
    }
    added.push(kind);
    Ok(())
}

/// Every world.
pub fn all() -> Vec<WorldKind> {
    [BUILT_IN, &ADDED.read()].concat()
}

/// The world of some name.
pub fn named(name: &str) -> Result<WorldKind> {
    all().into_iter().find(|kind| kind.name == name).ok_or_else(|| {
        let names: Vec<_> = all().iter().map(|kind| kind.name).collect();
        Error::Invalid(format!("expected one of the worlds {}, found `{name}`", names.join(", ")))
    })
}

/// Where the algorithm of some name plays, unless it is told otherwise.
pub fn default_for(algorithm: &str) -> WorldKind {
    *BUILT_IN.iter().find(|kind| kind.default_for.contains(&algorithm)).unwrap_or(&BUILT_IN[0])
}

/// The first of some worlds whose spaces a policy fits, under its default rules, and with no extra inputs or with all.
pub fn fitting(policy: &Policy, kinds: &[WorldKind]) -> Result<AnyWorld> {
    let (mut expected, mut misfits) = (Vec::new(), Vec::new());
    for world in kinds.iter().flat_map(|kind| kind.each_variant()) {
        let world = world?.suited_to(policy);
        let Some(misfit) = policy.misfit(&world.spec()) else { return Ok(world) };
        let told_all = Topology::new(world.spec().topology.hidden(), ExtraInputs::ALL, 0)?;
        if let Some(world) = world.with_topology(told_all).ok().filter(|it| it.fits(policy)) {
            return Ok(world);
        }
        expected.push(format!("{} ({})", world.spec(), world.kind().name));
        misfits.push(misfit);
    }
    // The nearest miss says most: that is of a world whose inputs the policy takes, and runs on.
    let found = misfits
        .into_iter()
        .min_by_key(|misfit| ["an input", "one that fails"].map(|far| misfit.starts_with(far)));
    let (expected, found) = (expected.join(", or "), found.unwrap_or_default());
    Err(Error::Invalid(format!("expected a model from float32 {expected}, found {found}")))
}
