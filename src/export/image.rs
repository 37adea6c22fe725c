//! A model at play, as a PNG or a GIF.

use super::animation::{Animation, Census};
use super::episode::Episode;
use super::studio::Studio;
use crate::error::{Error, Result, check_range};
use crate::render::{Canvas, Picture};
use crate::run::Model;

/// A film keeps a snake's end on show for this long, in seconds.
const LINGER: f64 = 1.5;
/// About this many of a film's frames decide its palette.
const PALETTE_FRAMES: usize = 16;
const MAX_FILM_SIDE: u32 = 2048;

/// What to draw. Drawing needs a GPU adapter, which may be a software one, and no display.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// It plays the first episode that [`evaluate`](crate::run::evaluate) does with this seed.
    pub seed: u64,
    /// The moment to draw, or to film from. A life that ends too soon is shown at its end.
    pub tick: u32,
    /// The picture's longer side, in pixels.
    pub size: u32,
    /// Whether to show what the snake sees.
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
    /// How the snake stands in its last frame.
    pub caption: String,
}

impl Shot {
    /// One moment.
    pub fn png(&self, model: &Model) -> Result<Image> {
        check_range("size", self.size, 16..=Canvas::MAX_SIDE)?;
        let mut episode = Episode::new(model, self.seed)?;
        let studio = Studio::new(&episode, self)?;
        episode.play_to(self.tick)?;
        let bytes = studio.photograph(&episode, 0.0)?.to_png().map_err(cannot_encode)?;
        Ok(Image { bytes, caption: episode.caption() })
    }

    /// A film that loops.
    pub fn gif(&self, model: &Model, Film { seconds, speed }: Film) -> Result<Image> {
        check_range("size", self.size, 16..=MAX_FILM_SIDE)?;
        check_range("seconds", seconds, 0.1..=60.0)?;
        check_range("speed", speed, 0.1..=100.0)?;
        let mut episode = Episode::new(model, self.seed)?;
        let studio = Studio::new(&episode, self)?;
        let (real_time, frame_rate) = episode.ticks_and_frames_per_second();
        let tick_rate = speed * f64::from(real_time);

        // A rehearsal finds whether the life ends before the film would.
        let mut end = f64::from(self.tick) + seconds * tick_rate;
        episode.play_to(end as u32)?;
        if episode.is_over() {
            end = end.min(f64::from(episode.tick()) + LINGER.min(seconds / 2.0) * tick_rate);
        }
        let (start, stride) =
            ((end - seconds * tick_rate).max(0.0), tick_rate / f64::from(frame_rate));
        let frames = ((end - start) / stride).round().max(1.0) as usize;
        let roll = |step, develop: &mut dyn FnMut(&Picture) -> Result<()>| -> Result<Episode> {
            let (mut episode, mut last) = (Episode::new(model, self.seed)?, None);
            for frame in (0..frames).step_by(step) {
                let tick = start + frame as f64 * stride;
                episode.play_to(tick as u32)?;
                let since_end = (tick - f64::from(episode.tick())) / tick_rate;
                // A move on the grid lasts for several frames.
                let picture = match last.take() {
                    Some((drawn, picture)) if drawn == episode.tick() && !episode.is_over() => {
                        picture
                    }
                    _ => studio.photograph(&episode, since_end as f32)?,
                };
                develop(&last.insert((episode.tick(), picture)).1)?;
            }
            Ok(episode)
        };

        let mut census = Census::default();
        roll(frames.div_ceil(PALETTE_FRAMES), &mut |picture| {
            census.count(picture);
            Ok(())
        })?;
        let mut animation = Animation::new(census, frame_rate).map_err(cannot_encode)?;
        let episode = roll(1, &mut |picture| animation.add(picture).map_err(cannot_encode))?;
        Ok(Image { bytes: animation.finish().map_err(cannot_encode)?, caption: episode.caption() })
    }
}

fn cannot_encode(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("cannot encode the picture: {cause}"))
}
