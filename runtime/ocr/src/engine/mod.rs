//! From a picture to its lines: a detector finds them, and a recogniser reads each.

mod changes;
mod detect;
mod picture;
mod recognise;
mod rect;

use std::cmp::Reverse;
use std::collections::VecDeque;

use rayon::prelude::*;

use self::changes::Changes;
use self::detect::detect;
use self::picture::Picture;
use self::recognise::recognise;
use self::rect::{Rect, merged};
use crate::networks::{Detector, Recogniser};
use crate::{Error, Line, Models};

/// The sources' last pictures may take this many pixels together: 64 MB, or about 14 phones.
const KEPT_PIXELS: usize = 16 << 20;
const KEPT_SOURCES: usize = 32;

/// The loaded models. It reads in this process, on every core.
pub struct Reader {
    detector: Detector,
    recogniser: Recogniser,
    /// The latest first.
    frames: VecDeque<Frame>,
}

/// What was last read from a source.
struct Frame {
    source: String,
    picture: Picture,
    spots: Vec<Spot>,
}

/// A place that the detector found. An icon has no text, and is kept so that it is not read again.
#[derive(Clone)]
struct Spot {
    place: Rect,
    text: Option<String>,
}

impl Reader {
    pub fn load(models: &Models) -> Result<Self, Error> {
        let (detector, recogniser) = rayon::join(|| Detector::load(models), || Recogniser::load(models));
        Ok(Self { detector: detector?, recogniser: recogniser?, frames: VecDeque::new() })
    }

    /// The lines of a JPEG or PNG, in reading order.
    pub fn read(&self, file: &[u8]) -> Result<Vec<Line>, Error> {
        Ok(lines(&self.read_whole(&Picture::decode(file)?)?))
    }

    /// As [`read`](Self::read), but reads only where the picture differs from the last of its source.
    pub fn read_next(&mut self, source: &str, file: &[u8]) -> Result<Vec<Line>, Error> {
        let picture = Picture::decode(file)?;
        let last =
            self.frames.iter().position(|frame| frame.source == source).and_then(|at| self.frames.remove(at));
        let frame = match last.filter(|frame| frame.picture.bounds() == picture.bounds()) {
            Some(mut frame) => {
                let changes = Changes::take(&mut frame.picture, &picture);
                Frame { spots: self.read_changes(&picture, &changes, frame.spots)?, ..frame }
            }
            None => Frame { source: source.to_owned(), spots: self.read_whole(&picture)?, picture },
        };
        let lines = lines(&frame.spots);
        self.frames.push_front(frame);
        self.frames.truncate(KEPT_SOURCES);
        let mut pixels = 0;
        self.frames.retain(|frame| {
            pixels += frame.picture.width * frame.picture.height;
            pixels <= KEPT_PIXELS
        });
        Ok(lines)
    }

    fn read_whole(&self, picture: &Picture) -> Result<Vec<Spot>, Error> {
        // On the pool's threads, so that no layer has to wake them.
        rayon::scope(|_| self.read_places(picture, detect(&self.detector, picture, picture.bounds())?))
    }

    fn read_changes(&self, picture: &Picture, changes: &Changes, old: Vec<Spot>) -> Result<Vec<Spot>, Error> {
        // A new word may continue a line, so the lines beside a change are looked for again with it.
        let gap = picture.width.min(picture.height) as i32 / 40;
        let patches: Vec<_> = changes.patches().map(|patch| patch.grown(gap, 0)).collect();
        let is_near = |spot: &Spot| patches.iter().any(|patch| patch.overlaps(spot.place));
        let (near, mut spots): (Vec<_>, Vec<_>) = old.into_iter().partition(is_near);
        let parts = patches.iter().copied().chain(near.iter().map(|spot| spot.place));
        let parts = merged(parts.map(|part| part.grown(gap, gap).within(picture.bounds())), Rect::overlaps);
        let found = parts.into_par_iter().map(|part| detect(&self.detector, picture, part));
        let mut places = found.collect::<Result<Vec<_>, _>>()?.concat();

        // A part's edge may show a piece of a line that stays.
        places.retain(|place| !spots.iter().any(|spot| spot.place.holds_middle_of(*place)));
        for spot in near.into_iter().filter(|spot| !changes.touch(spot.place)) {
            // A line that has not changed stays too, unless it is now part of a longer one.
            let has_grown = |place: &Rect| place.holds_middle_of(spot.place) && changes.touch(*place);
            if !places.iter().any(has_grown) {
                places.retain(|place| !spot.place.holds_middle_of(*place));
                spots.push(spot);
            }
        }
        spots.extend(self.read_places(picture, places)?);
        Ok(spots)
    }

    fn read_places(&self, picture: &Picture, mut places: Vec<Rect>) -> Result<Vec<Spot>, Error> {
        // The longest first, so that the cores finish together.
        places.sort_by_key(|place| Reverse(place.width() / place.height()));
        let read = |place| Ok(Spot { place, text: recognise(&self.recogniser, picture, place)? });
        places.into_par_iter().with_max_len(1).map(read).collect()
    }
}

fn lines(spots: &[Spot]) -> Vec<Line> {
    let line = |Spot { place, text }: &Spot| {
        // The recogniser needs room around the text, and callers do not.
        let room = place.width().min(place.height()) / 10;
        Some(Line { text: text.clone()?, bounds: place.grown(-room, -room).edges() })
    };
    let mut lines: Vec<_> = spots.iter().filter_map(line).collect();
    sort_for_reading(&mut lines);
    lines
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_read_from_the_left_though_its_lines_are_not_quite_level() {
        let mut lines = [("c", [0, 32, 50, 62]), ("b", [100, 0, 150, 30]), ("a", [0, 6, 50, 34])]
            .map(|(text, bounds)| Line { text: text.into(), bounds });
        sort_for_reading(&mut lines);
        assert_eq!(lines.map(|line| line.text), ["a", "b", "c"]);
    }
}
