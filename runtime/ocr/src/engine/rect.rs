//! Upright rectangles of pixels.

/// The right and bottom edges are outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rect {
    pub(super) left: i32,
    pub(super) top: i32,
    pub(super) right: i32,
    pub(super) bottom: i32,
}

impl Rect {
    pub(super) fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    pub(super) fn edges(self) -> [i32; 4] {
        [self.left, self.top, self.right, self.bottom]
    }

    pub(super) fn width(self) -> i32 {
        self.right - self.left
    }

    pub(super) fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub(super) fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    pub(super) fn grown(self, across: i32, down: i32) -> Self {
        Self::new(self.left - across, self.top - down, self.right + across, self.bottom + down)
    }

    pub(super) fn within(self, other: Self) -> Self {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        Self::new(left, top, self.right.min(other.right), self.bottom.min(other.bottom))
    }

    pub(super) fn joined(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Self::new(left, top, self.right.max(other.right), self.bottom.max(other.bottom))
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        !self.within(other).is_empty()
    }

    pub(super) fn holds_middle_of(self, other: Self) -> bool {
        (self.left..self.right).contains(&other.left.midpoint(other.right))
            && (self.top..self.bottom).contains(&other.top.midpoint(other.bottom))
    }
}

/// Joins pairs that belong together, until there are none.
pub(super) fn merged(rects: impl Iterator<Item = Rect>, belong: impl Fn(Rect, Rect) -> bool) -> Vec<Rect> {
    let mut apart: Vec<Rect> = Vec::new();
    for mut rect in rects {
        while let Some(at) = apart.iter().position(|other| belong(*other, rect)) {
            rect = rect.joined(apart.swap_remove(at));
        }
        apart.push(rect);
    }
    apart
}

/// The bounds of each group of marked cells that touch, in a grid of rows of `width`, with the group's cells.
pub(super) fn groups(mut marked: Vec<bool>, width: usize) -> Vec<(Rect, Vec<usize>)> {
    let mut found = Vec::new();
    for start in 0..marked.len() {
        if !std::mem::take(&mut marked[start]) {
            continue;
        }
        let cell = |at: usize| {
            let (x, y) = ((at % width) as i32, (at / width) as i32);
            Rect::new(x, y, x + 1, y + 1)
        };
        let (mut bounds, mut cells, mut next) = (cell(start), vec![start], 0);
        while let Some(&at) = cells.get(next) {
            next += 1;
            bounds = bounds.joined(cell(at));
            let sides = [(at % width > 0).then(|| at - 1), (at % width + 1 < width).then_some(at + 1)];
            for beside in sides.into_iter().chain([at.checked_sub(width), Some(at + width)]).flatten() {
                if marked.get_mut(beside).is_some_and(std::mem::take) {
                    cells.push(beside);
                }
            }
        }
        found.push((bounds, cells));
    }
    found
}
