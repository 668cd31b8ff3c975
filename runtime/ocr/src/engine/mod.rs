//! From a picture to its lines: a detector finds them, and a recogniser reads each.

mod detect;
mod network;
mod picture;
mod recognise;
mod rect;

use rayon::prelude::*;

use self::network::Network;
use self::picture::Picture;
use self::recognise::Recogniser;
use crate::{Error, Line, ModelFile, Models};

/// The loaded models. It reads in this process, on every core.
pub struct Reader {
    detector: Network,
    recogniser: Recogniser,
}

impl Reader {
    pub fn load(models: &Models) -> Result<Self, Error> {
        let load = |file| Network::load(file, models.folder());
        let (detector, recogniser) = rten::thread_pool()
            .run(|| rayon::join(|| load(ModelFile::DETECTOR), || load(ModelFile::RECOGNISER)));
        Ok(Self { detector: detector?, recogniser: Recogniser::new(recogniser?) })
    }

    /// The lines of a JPEG or PNG, in reading order.
    pub fn read(&self, file: &[u8]) -> Result<Vec<Line>, Error> {
        let picture = Picture::decode(file)?;
        let places = detect::detect(&self.detector, &picture)?;
        let read = |place| Ok(self.recogniser.read(&picture, place)?.map(|text| (place, text)));
        let found: Result<Vec<_>, Error> =
            rten::thread_pool().run(|| places.into_par_iter().map(read).collect());
        let mut lines: Vec<_> = found?
            .into_iter()
            .flatten()
            .map(|(place, text)| Line { text, bounds: [place.left, place.top, place.right, place.bottom] })
            .collect();
        sort_for_reading(&mut lines);
        Ok(lines)
    }

    /// As [`read`](Self::read), for the next picture of a source.
    pub fn read_next(&mut self, _source: &str, file: &[u8]) -> Result<Vec<Line>, Error> {
        self.read(file)
    }
}

/// Rows from the top, and each from the left. A row is the lines that are level with the middle of its first.
fn sort_for_reading(mut lines: &mut [Line]) {
    let middle = |line: &Line| line.bounds[1].midpoint(line.bounds[3]);
    lines.sort_by_key(middle);
    while let [first, others @ ..] = &*lines {
        let is_level = |line: &&Line| line.bounds[1] <= middle(first) && middle(line) < first.bounds[3];
        let length = 1 + others.iter().take_while(is_level).count();
        let (row, rest) = lines.split_at_mut(length);
        row.sort_by_key(|line| line.bounds[0]);
        lines = rest;
    }
}

fn knob(name: &str, usual: f32) -> f32 {
    std::env::var(name).ok().and_then(|value| value.parse().ok()).unwrap_or(usual)
}
