//! `snakepit render`

use std::path::PathBuf;

use indicatif::HumanBytes;

use super::destination::{Destination, Force};
use super::episode::EpisodeArgs;
use super::output;
use super::settings::{self, SettingsArgs};
use crate::backend::BackendOptions;
use crate::export::{Film, Image, Shot};

/// Draw a model at play, as a picture or a looping film, with no display
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  snakepit render champion -o snake.gif\n  \
    snakepit render runs/1 -o snake.png --vision --network\n  \
    snakepit render runs/1 -o crash.gif --episode worst")]
pub struct Args {
    /// A model file, a run for its champion under its rules, or a built-in model
    #[arg(value_name = "MODEL|RUN")]
    model: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE.gif|FILE.png")]
    out: PathBuf,
    /// The moment to draw, or to film from. An episode that ends too soon is shown at its end
    #[arg(long, value_name = "N", default_value_t = 5000)]
    tick: u32,
    /// The seed of the `eval` whose episode is drawn. Without --episode, that is a typical one
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    episode: EpisodeArgs,
    /// The picture's longer side, in pixels [default: 1280 for a PNG, 800 for a GIF]
    #[arg(long, value_name = "N")]
    size: Option<u32>,
    /// Show what the player sees
    #[arg(long)]
    vision: bool,
    /// Show its figures and its network, beside the world
    #[arg(long)]
    network: bool,
    /// A GIF's length [default: 10]
    #[arg(long, value_name = "N")]
    seconds: Option<f64>,
    /// A GIF's speed, as a multiple of real time [default: 1]
    #[arg(long, value_name = "N")]
    speed: Option<f64>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let &Args { tick, seed, size, vision, network, seconds, speed, .. } = args;
    let destination = Destination::new(&args.out, &["gif", "png"], &args.force)?;
    let (model, source) = settings::load_model(&args.model, &args.settings.read()?, &[])?;
    settings::announce(&model.world(), &source);
    let episode =
        args.episode.choose(&model, seed, &BackendOptions::default(), Default::default())?;
    let shot = |usual| Shot { seed, episode, tick, size: size.unwrap_or(usual), vision, network };
    let film = Film { seconds: seconds.unwrap_or(10.0), speed: speed.unwrap_or(1.0) };
    let Image { bytes, caption } = match destination.extension {
        "gif" => shot(800).gif(&model, film),
        _ if seconds.or(speed).is_some() => anyhow::bail!("`--seconds` and `--speed` need a .gif"),
        _ => shot(1280).png(&model),
    }?;
    destination.write(&bytes)?;
    let (out, size) = (args.out.display(), HumanBytes(bytes.len() as u64));
    output::result(format_args!("Drew {out} ({size}): episode {episode}, {caption}"))
}
