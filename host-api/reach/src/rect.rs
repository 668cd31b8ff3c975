//! Rectangles, and what is left of one when others are cut out of it.

/// Cutting can make very many pieces, and the small ones are of no use to a finger.
const MOST_PIECES: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub(crate) fn width(self) -> i32 {
        self.right.saturating_sub(self.left).max(0)
    }

    pub(crate) fn height(self) -> i32 {
        self.bottom.saturating_sub(self.top).max(0)
    }

    pub(crate) fn narrowest(self) -> i32 {
        self.width().min(self.height())
    }

    pub(crate) fn size(self) -> i64 {
        i64::from(self.width()) * i64::from(self.height())
    }

    pub(crate) fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    /// Whether it is at least this many hundredths of the size of `whole`.
    pub(crate) fn fills(self, percent: i64, whole: Self) -> bool {
        self.size() >= whole.size() / 100 * percent
    }

    pub(crate) fn center(self) -> (i32, i32) {
        (self.left + self.width() / 2, self.top + self.height() / 2)
    }

    pub(crate) fn holds(self, (x, y): (i32, i32)) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.within(other) == other
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        !self.within(other).is_empty()
    }

    pub(crate) fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub(crate) fn around(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                left: self.left.min(other.left),
                top: self.top.min(other.top),
                right: self.right.max(other.right),
                bottom: self.bottom.max(other.bottom),
            },
        }
    }

    /// The largest rectangles in this one that meet no hole and are at least `least` each way. They may overlap.
    pub(crate) fn without(self, holes: impl IntoIterator<Item = Self>, least: i32) -> Vec<Self> {
        let is_wide = |piece: &Self| piece.narrowest() >= least.max(1);
        let mut pieces: Vec<Self> = Some(self).filter(is_wide).into_iter().collect();
        for hole in holes {
            let cut: Vec<Self> = pieces.extract_if(.., |piece| piece.meets(hole)).collect();
            let sides = cut.into_iter().flat_map(|piece| {
                [
                    Self { bottom: hole.top, ..piece },
                    Self { right: hole.left, ..piece },
                    Self { left: hole.right, ..piece },
                    Self { top: hole.bottom, ..piece },
                ]
            });
            for side in sides.filter(is_wide) {
                if !pieces.iter().any(|piece| piece.contains(side)) {
                    pieces.push(side);
                }
            }
            if pieces.len() > MOST_PIECES {
                pieces.sort_by_key(|piece| -piece.size());
                pieces.truncate(MOST_PIECES);
            }
        }
        pieces
    }
}
