//! Where a picture differs from the one that was read before it.

use super::picture::{Picture, differ};
use super::rect::{Rect, groups};

/// The side of the squares that are compared, as in a JPEG.
const TILE: usize = 16;

pub(super) struct Changes {
    /// For each tile, row by row.
    is_changed: Vec<bool>,
    columns: usize,
}

impl Changes {
    /// Copies the tiles that have changed into `known`, which has the picture's size. The others stay as they were
    /// when they were read, so that a slow fade adds up to a change.
    pub(super) fn take(known: &mut Picture, picture: &Picture) -> Self {
        let columns = picture.width.div_ceil(TILE);
        let mut is_changed = vec![false; columns * picture.height.div_ceil(TILE)];
        for (band, is_changed) in is_changed.chunks_mut(columns).enumerate() {
            let rows = band * TILE..picture.height.min((band + 1) * TILE);
            for y in rows.clone().filter(|&y| differ(known.row(y), picture.row(y))) {
                let tiles = known.row(y).chunks(TILE).zip(picture.row(y).chunks(TILE));
                for ((old, new), is_changed) in tiles.zip(&mut *is_changed) {
                    *is_changed = *is_changed || differ(old, new);
                }
            }
            for y in rows {
                let tiles = known.row_mut(y).chunks_mut(TILE).zip(picture.row(y).chunks(TILE));
                for ((old, new), _) in tiles.zip(&*is_changed).filter(|(_, is_changed)| **is_changed) {
                    old.copy_from_slice(new);
                }
            }
        }
        Self { is_changed, columns }
    }

    /// Whether anything has changed in a part of the picture.
    pub(super) fn touch(&self, part: Rect) -> bool {
        let tiles = |from: i32, to: i32| from as usize / TILE..(to as usize).div_ceil(TILE);
        let row = |y| &self.is_changed[y * self.columns..][tiles(part.left, part.right)];
        tiles(part.top, part.bottom).any(|y| row(y).contains(&true))
    }

    /// The bounds of each patch of changes.
    pub(super) fn patches(&self) -> impl Iterator<Item = Rect> {
        groups(self.is_changed.clone(), self.columns).into_iter().map(|(tiles, _)| {
            let [left, top, right, bottom] = tiles.edges().map(|edge| edge * TILE as i32);
            Rect::new(left, top, right, bottom)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grey(shade: impl Fn(usize, usize) -> u8) -> Picture {
        Picture::from_samples(70, 40, (0..70 * 40).map(|at| shade(at % 70, at / 70)).collect()).unwrap()
    }

    #[test]
    fn one_pixel_is_a_change_and_noise_is_not() {
        let mut known = grey(|_, _| 100);
        let next = grey(|x, y| if (x, y) == (69, 39) { 120 } else { 95 + (x * y % 11) as u8 });
        let changes = Changes::take(&mut known, &next);
        assert_eq!(changes.patches().collect::<Vec<_>>(), [Rect::new(64, 32, 80, 48)]);
        assert!(changes.touch(known.bounds()) && !changes.touch(Rect::new(0, 0, 64, 40)));
        assert_eq!(Changes::take(&mut known, &next).patches().count(), 0);
    }

    #[test]
    fn a_slow_fade_adds_up() {
        let mut known = grey(|_, _| 100);
        let seen = [105, 110, 115, 120]
            .map(|shade| Changes::take(&mut known, &grey(|_, _| shade)).patches().count());
        assert_eq!(seen, [0, 0, 1, 0]);
    }
}
