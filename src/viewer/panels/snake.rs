//! The side panel: the followed snake.

use egui::{Align, Layout, RichText, Sense, Ui, vec2};

use crate::arena::{Rules, Snake, Thought, Vision};
use crate::render::{network, palette, vitals};
use crate::viewer::keys::Action;

pub struct Followed<'a> {
    pub slot: usize,
    pub snake: &'a Snake,
    pub vision: Vision,
    /// `None` for the player's snake.
    pub thought: Option<Thought>,
}

pub fn snake(ui: &mut Ui, rules: &Rules, followed: Option<&Followed>) -> Option<Action> {
    let Some(Followed { slot, snake, vision, thought }) = followed else {
        ui.centered_and_justified(|ui| ui.weak("Click a snake to see\nwhat it sees and thinks"));
        return None;
    };
    let genome = snake.brain.genome();
    let save = ui.horizontal(|ui| {
        let (dot, _) = ui.allocate_exact_size(vec2(16.0, 24.0), Sense::hover());
        ui.painter().circle_filled(dot.center(), 7.0, palette::segment(genome.hue(), 0, 1));
        ui.label(
            RichText::new(if thought.is_some() {
                format!("Snake {}", slot + 1)
            } else {
                "You".into()
            })
            .size(16.0),
        );
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            thought.is_some() && ui.button("Save this snake").clicked()
        })
        .inner
    });
    ui.add_space(4.0);

    vitals::in_arena(ui, rules, snake);
    match thought {
        Some(thought) => network::in_arena(ui, genome, vision, thought),
        None => _ = ui.weak("Eat the red nibbles before your health runs out. The walls and your own body kill; other snakes do not."),
    }
    save.inner.then_some(Action::SaveSnake)
}
