//! What it takes to be a world. The worlds themselves are in [`worlds`](crate::worlds).

mod any;
mod definition;
mod embedded;
mod gallery;
mod view;

pub use any::{AnyWorld, WorldKind};
pub use definition::{Episode, Look, World};
pub use embedded::EmbeddedModel;
pub use gallery::Gallery;
pub(crate) use view::{LINGER_SECONDS, ending_of_replay, verdict};
pub use view::{Mode, Scores, View, random_seed, take_presses};
