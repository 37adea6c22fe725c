//! Small GIFs of mostly still pictures: one palette, and in each frame only the pixels that change.

use std::collections::{BTreeMap, HashMap};

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use crate::render::Picture;

type Colour = [u8; 4];

/// The commonest colours are kept exactly, since the floor's differ by only a few levels.
const EXACT_COLOURS: usize = 15;
const LEARNT_COLOURS: usize = 240;
/// The index that leaves a pixel as it was.
const UNCHANGED: u8 = (EXACT_COLOURS + LEARNT_COLOURS) as u8;
/// A pixel is left as it is while no channel would change by more than this, unless it returns to
/// an exact colour, where it would show as a smear.
const TOLERANCE: u8 = 6;

/// How often each colour turns up in some of the frames.
#[derive(Default)]
pub struct Histogram {
    size: [u16; 2],
    counts: BTreeMap<Colour, usize>,
}

impl Histogram {
    pub fn count(&mut self, picture: &Picture) {
        self.size = [picture.width, picture.height].map(|side| side as u16);
        for run in picture.pixels.chunk_by(PartialEq::eq) {
            *self.counts.entry(run[0]).or_default() += run.len();
        }
    }

    fn palette(self) -> Vec<Colour> {
        let mut counts: Vec<_> = self.counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let (common, rare) = counts.split_at(counts.len().min(EXACT_COLOURS));
        // The root gives small things, such as eyes, their share of the palette.
        let samples: Vec<_> = rare
            .iter()
            .flat_map(|&(colour, count)| std::iter::repeat_n(colour, count.isqrt()))
            .collect();
        let mut palette: Vec<_> = common.iter().map(|&(colour, _)| colour).collect();
        if !samples.is_empty() {
            let learnt = NeuQuant::new(1, LEARNT_COLOURS, samples.as_flattened());
            palette.extend((0..LEARNT_COLOURS).filter_map(|index| learnt.lookup(index)));
        }
        palette.resize(usize::from(UNCHANGED) + 1, palette[0]);
        palette
    }
}

pub struct Animation {
    encoder: Encoder<Vec<u8>>,
    palette: Vec<Colour>,
    nearest: HashMap<Colour, u8>,
    /// In hundredths of a second.
    delay: u16,
    /// Each pixel's true colour when it was last drawn. Before the first frame, there are none.
    shown: Vec<Colour>,
}

impl Animation {
    /// The histogram must have counted a frame.
    pub fn new(histogram: Histogram, frames_per_second: u16) -> Result<Self, EncodingError> {
        let ([width, height], palette) = (histogram.size, histogram.palette());
        let rgb: Vec<_> = palette.iter().flat_map(|colour| &colour[..3]).copied().collect();
        let mut encoder = Encoder::new(Vec::new(), width, height, &rgb)?;
        encoder.set_repeat(Repeat::Infinite)?;
        let delay = 100 / frames_per_second;
        Ok(Self { encoder, palette, nearest: HashMap::new(), delay, shown: Vec::new() })
    }

    pub fn add(
        &mut self,
        Picture { width, height, pixels }: &Picture,
    ) -> Result<(), EncodingError> {
        // No pixel of a picture is transparent, so the first frame draws them all.
        self.shown.resize(pixels.len(), [0; 4]);
        let draw = |(shown, &colour): (&mut Colour, &Colour)| {
            let is_near = || gaps(*shown, colour).all(|gap| gap <= TOLERANCE);
            if *shown == colour || is_near() && !self.palette[..EXACT_COLOURS].contains(&colour) {
                return UNCHANGED;
            }
            *shown = colour;
            *self.nearest.entry(colour).or_insert_with(|| nearest(&self.palette, colour))
        };
        self.encoder.write_frame(&Frame {
            delay: self.delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            width: *width as u16,
            height: *height as u16,
            buffer: self.shown.iter_mut().zip(pixels).map(draw).collect(),
            ..Frame::default()
        })
    }

    pub fn finish(self) -> Result<Vec<u8>, EncodingError> {
        self.encoder.into_inner()
    }
}

fn gaps(a: Colour, b: Colour) -> impl Iterator<Item = u8> {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b))
}

fn nearest(palette: &[Colour], colour: Colour) -> u8 {
    let distance =
        |entry| gaps(entry, colour).take(3).map(|gap| u32::from(gap).pow(2)).sum::<u32>();
    (0..UNCHANGED).min_by_key(|&index| distance(palette[usize::from(index)])).unwrap_or(0)
}
