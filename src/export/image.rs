//! A model at play, as a PNG or a GIF.

use super::animation::{Animation, Histogram};
use super::offscreen::OffscreenRenderer;
use crate::error::{Error, Result, check_range};
use crate::render::{Canvas, Picture};
use crate::run::Model;
use crate::world::Episode;

/// A film keeps an episode's end on show for this long, in seconds.
const LINGER: f64 = 1.5;
/// About this many of a film's frames decide its palette.
const PALETTE_FRAMES: usize = 16;
const MAX_FILM_SIDE: u32 = 2048;

/// What to draw. Drawing needs a GPU adapter, which may be a software one, and no display.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// The seed of an [evaluation](crate::run::evaluate).
    pub seed: u64,
    /// Which of that one's episodes to play, from 0.
    pub episode: usize,
    /// The moment to draw, or to film from. A life that ends too soon is shown at its end.
    pub tick: u32,
    /// The picture's longer side, in pixels.
    pub size: u32,
    /// Whether to show what the player sees.
    pub vision: bool,
    /// Whether to add a panel with its figures and its network.
    pub network: bool,
}

/// How a [`Shot`] moves.
#[derive(Clone, Copy, Debug)]
pub struct Film {
    /// Its length, unless the whole life is shorter.
    pub seconds: f64,
    /// A multiple of real time.
    pub speed: f64,
}

/// A finished file.
pub struct Image {
    /// Its contents.
    pub bytes: Vec<u8>,
    /// How the episode stands in its last frame.
    pub caption: String,
}

impl Shot {
    /// One moment.
    pub fn png(&self, model: &Model) -> Result<Image> {
        check_range("size", self.size, 16..=Canvas::MAX_SIDE)?;
        let mut episode = model.episode(self.seed, self.episode)?;
        let renderer =
            OffscreenRenderer::new(episode.size(), self.size, self.vision, self.network)?;
        play_to(&mut *episode, self.tick)?;
        let bytes = renderer.render(&mut *episode, 0.0)?.to_png().map_err(cannot_encode)?;
        Ok(Image { bytes, caption: caption(&*episode, model) })
    }

    /// A film that loops.
    pub fn gif(&self, model: &Model, Film { seconds, speed }: Film) -> Result<Image> {
        check_range("size", self.size, 16..=MAX_FILM_SIDE)?;
        check_range("seconds", seconds, 0.1..=60.0)?;
        check_range("speed", speed, 0.1..=100.0)?;
        let mut episode = model.episode(self.seed, self.episode)?;
        let renderer =
            OffscreenRenderer::new(episode.size(), self.size, self.vision, self.network)?;
        let real_time = model.world().spec().ticks_per_second;
        // Frames are even if they divide real time.
        let frame_rate = if real_time.is_multiple_of(25) { 25 } else { 20 };
        let tick_rate = speed * f64::from(real_time);

        // A rehearsal finds whether the life ends before the film would.
        let mut end = f64::from(self.tick) + seconds * tick_rate;
        play_to(&mut *episode, end as u32)?;
        if episode.outcome().is_some() {
            end = end.min(f64::from(episode.ticks()) + LINGER.min(seconds / 2.0) * tick_rate);
        }
        let (start, stride) =
            ((end - seconds * tick_rate).max(0.0), tick_rate / f64::from(frame_rate));
        let frames = ((end - start) / stride).round().max(1.0) as usize;
        let roll =
            |step, develop: &mut dyn FnMut(&Picture) -> Result<()>| -> Result<Box<dyn Episode>> {
                let (mut episode, mut last) = (model.episode(self.seed, self.episode)?, None);
                for frame in (0..frames).step_by(step) {
                    let tick = start + frame as f64 * stride;
                    play_to(&mut *episode, tick as u32)?;
                    let since_end = (tick - f64::from(episode.ticks())) / tick_rate;
                    // A slow world's tick lasts for several frames.
                    let picture = match last.take() {
                        Some((drawn, picture))
                            if drawn == episode.ticks() && episode.outcome().is_none() =>
                        {
                            picture
                        }
                        _ => renderer.render(&mut *episode, since_end as f32)?,
                    };
                    develop(&last.insert((episode.ticks(), picture)).1)?;
                }
                Ok(episode)
            };

        let mut histogram = Histogram::default();
        roll(frames.div_ceil(PALETTE_FRAMES), &mut |picture| {
            histogram.count(picture);
            Ok(())
        })?;
        let mut animation = Animation::new(histogram, frame_rate).map_err(cannot_encode)?;
        let episode = roll(1, &mut |picture| animation.add(picture).map_err(cannot_encode))?;
        Ok(Image {
            bytes: animation.finish().map_err(cannot_encode)?,
            caption: caption(&*episode, model),
        })
    }
}

/// Plays on to a tick, or to the end if that comes first.
fn play_to(episode: &mut dyn Episode, tick: u32) -> Result<()> {
    while episode.outcome().is_none() && episode.ticks() < tick {
        episode.step()?;
    }
    Ok(())
}

/// How an episode has gone so far.
fn caption(episode: &dyn Episode, model: &Model) -> String {
    let spec = model.world().spec();
    let fate =
        episode.outcome().map(|outcome| format!(", in which it {}", spec.phrase(outcome.ending)));
    format!(
        "{} by tick {}{}",
        spec.amount(episode.result()),
        episode.ticks(),
        fate.unwrap_or_default()
    )
}

fn cannot_encode(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("cannot encode the picture: {cause}"))
}
