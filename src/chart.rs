//! The look that every chart shares.

use plotters::coord::Shift;
use plotters::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use crate::error::{Error, Result};

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 6] = [
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
];

/// The SVG of a white page, after `draw` has had it.
pub fn svg(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    page.fill(&WHITE)
        .and_then(|()| draw(&page))
        .and_then(|()| page.present())
        .map_err(cannot_draw)?;
    drop(page);
    Ok(svg)
}

/// One of those as a PNG, with two pixels for each of its own.
pub fn png(svg: &str) -> Result<Vec<u8>> {
    const SCALE: f32 = 2.0;
    let resolvers = Resolvers { font: &BuiltInFont, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(cannot_draw)?;
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|side| (SCALE * side) as u32);
    let mut pixmap = Pixmap::new(width, height).ok_or_else(|| cannot_draw("it is too large"))?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixmap.as_mut());
    pixmap.encode_png().map_err(cannot_draw)
}

/// The viewer's, so that a machine with no fonts draws the same picture.
struct BuiltInFont;

impl FontResolver for BuiltInFont {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(epaint_default_fonts::UBUNTU_LIGHT, 0))
    }
}

fn cannot_draw(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("cannot draw the chart: {cause}"))
}

/// An entry in a legend: a stroke that starts at a place, and what it stands for.
pub fn key(area: &Area, (x, y): (i32, i32), colour: RGBColor, label: &str) -> Drawn {
    area.draw(&PathElement::new([(x, y), (x + 22, y)], colour.stroke_width(3)))?;
    area.draw_text(label, &(FONT, 16).into(), (x + 30, y - 5))
}
