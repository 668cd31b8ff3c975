//! Reads one line.

use super::knob;
use super::network::Network;
use super::picture::Picture;
use super::rect::Rect;
use crate::Error;

pub(super) struct Recogniser {
    network: Network,
    /// What each class stands for. The first is the blank between characters.
    characters: Vec<String>,
}

impl Recogniser {
    pub(super) fn new(network: Network) -> Self {
        let characters = [""].into_iter().chain(network.metadata("character").lines()).chain([" "]);
        Self { characters: characters.map(str::to_owned).collect(), network }
    }

    pub(super) fn read(&self, picture: &Picture, place: Rect) -> Result<Option<String>, Error> {
        let width = (48.0 * knob("SQUEEZE", 1.0) * place.width() as f32 / place.height() as f32) as usize;
        let width = width.clamp(16, 4096).next_multiple_of(8);
        let line = picture.scaled(place, width, 48)?;
        let ([_, _, classes], chances) = self.network.run(width, 48, |x, y| line.row(y)[x])?;
        let (mut text, mut sure, mut count, mut last) = (String::new(), 0.0, 0.0, 0);
        for step in chances.chunks_exact(classes) {
            let best = step.iter().copied().fold(0.0, f32::max);
            let class = step.iter().position(|&chance| chance == best).unwrap_or_default();
            if class != 0 && class != last {
                text.push_str(self.characters.get(class).map_or("", String::as_str));
                (sure, count) = (sure + best, count + 1.0);
            }
            last = class;
        }
        let text = text.trim();
        Ok((!text.is_empty() && sure / count >= 0.5).then(|| text.to_owned()))
    }
}
