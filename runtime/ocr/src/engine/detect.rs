//! Finds where the lines are.

use super::knob;
use super::network::Network;
use super::picture::Picture;
use super::rect::{Rect, groups};
use crate::Error;

pub(super) fn detect(network: &Network, picture: &Picture) -> Result<Vec<Rect>, Error> {
    let scale = (knob("AREA", 400e3) / (picture.width * picture.height) as f32).sqrt().min(1.0);
    let [width, height] = [picture.width, picture.height]
        .map(|side| ((side as f32 * scale / 32.0).round() as usize).max(1) * 32);
    let small = picture.scaled(picture.bounds(), width, height)?;
    let (_, chances) = network.run::<4>(width, height, |x, y| small.row(y)[x])?;
    let (across, down) = (picture.width as f32 / width as f32, picture.height as f32 / height as f32);
    let mut found = Vec::new();
    for (core, cells) in groups(chances.iter().map(|&chance| chance > 0.3).collect(), width) {
        if cells.iter().map(|&at| chances[at]).sum::<f32>() < 0.5 * cells.len() as f32 || core.height() < 2 {
            continue;
        }
        let (w, h) = (core.width() as f32, core.height() as f32);
        let margin = knob("UNCLIP", 1.6) * w * h / (2.0 * (w + h));
        let edge = |at: i32, by: f32, scale: f32| ((at as f32 + by) * scale).round() as i32;
        let rect = Rect::new(
            edge(core.left, -margin, across),
            edge(core.top, -margin, down),
            edge(core.right, margin, across),
            edge(core.bottom, margin, down),
        );
        found.push(rect.within(picture.bounds()));
    }
    Ok(found)
}
