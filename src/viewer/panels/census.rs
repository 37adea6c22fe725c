//! Plots of what a population is made of.

use std::collections::BTreeSet;

use egui::Ui;
use egui_plot::{AxisHints, Bar, BarChart, FilledArea};

use super::plots::{plot, show};
use crate::learn::Census;
use crate::render::{palette, theme};
use crate::run::Steps;

/// The members of each species, stacked, with the oldest at the bottom.
pub fn species(ui: &mut Ui, censuses: &[(u64, Census)]) {
    let living = censuses.last().map_or(0, |(_, census)| census.species.len());
    theme::caption(ui, &format!("Genomes by generation: {living} species"));
    show(ui, plot("species", AxisHints::new_y()), censuses.len(), |plot| {
        let all = censuses.iter().flat_map(|(_, census)| &census.species);
        let across = Vec::from_iter(censuses.iter().map(|&(generation, _)| generation as f64));
        let mut below = vec![0.0; censuses.len()];
        for number in BTreeSet::from_iter(all.map(|&(number, _)| number)) {
            let members = |(_, census): &(u64, Census)| {
                let place = census.species.binary_search_by_key(&number, |&(number, _)| number);
                place.map_or(0.0, |place| census.species[place].1 as f64)
            };
            // Most species are brief, so each is drawn only from just before its first census to just after its last.
            let first = censuses.iter().position(|census| members(census) > 0.0).unwrap_or(0);
            let count = censuses[first..].iter().take_while(|census| members(census) > 0.0).count();
            let span = first.saturating_sub(1)..censuses.len().min(first + count + 1);
            let (below, censuses) = (&mut below[span.clone()], &censuses[span.clone()]);
            let above = Vec::from_iter(
                below.iter().zip(censuses).map(|(below, census)| below + members(census)),
            );
            let area = FilledArea::new(format!("species {number}"), &across[span], below, &above);
            plot.add(area.fill_color(palette::species(number).gamma_multiply(0.8)));
            below.copy_from_slice(&above);
        }
    });
}

/// How many of a generation had each fitness.
pub fn fitness(
    ui: &mut Ui,
    (generation, Census { range: [low, high], histogram, .. }): &(u64, Census),
) {
    theme::caption(ui, &format!("Members by fitness, in generation {generation}"));
    let width = if high > low {
        (high - low) / histogram.len() as f64
    } else {
        1.0 / histogram.len() as f64
    };
    let short = |mark: egui_plot::GridMark, _: &_| match mark.value {
        ..10_000.0 => mark.value.to_string(),
        large => Steps(large as u64).to_string(),
    };
    let plot = plot("fitness", AxisHints::new_y().formatter(short));
    let plot =
        plot.custom_x_axes(vec![AxisHints::new_x().label_spacing(20.0..=21.0).formatter(short)]);
    show(ui, plot, histogram.len(), |plot| {
        let bar = |(bin, &count): (usize, &u32)| {
            Bar::new(low + width * (bin as f64 + 0.5), count.into()).width(0.9 * width)
        };
        plot.bar_chart(
            BarChart::new("members", histogram.iter().enumerate().map(bar).collect())
                .color(theme::MEAN),
        );
    });
}
