//! Rectangles, and the one coordinate space that a model sees.

use crate::{Display, Error, Point, Rect, Result, host};

/// The longest side of the default screenshot, whose pixels are the model's coordinates.
pub const DEFAULT_PICTURE_SIDE: u32 = 1024;

/// The space in which a caller gives coordinates.
#[derive(Clone, Copy, Debug)]
pub enum Space {
    Device,
    /// The default screenshot of this display.
    Picture(Display),
}

impl Space {
    /// The space that a tool's `device_pixels` argument chooses.
    pub fn chosen(device_pixels: bool) -> Result<Self> {
        Ok(if device_pixels { Self::Device } else { Self::Picture(host::screen::get_display()?) })
    }

    pub fn to_device(self, x: f64, y: f64) -> Result<Point> {
        let scale = self.scale();
        let point = Point { x: (x / scale).round() as i32, y: (y / scale).round() as i32 };
        let Self::Picture(display) = self else { return Ok(point) };
        let Point { x: width, y: height } = self.of_point(display.corner());
        if !(0.0..=f64::from(width)).contains(&x) || !(0.0..=f64::from(height)).contains(&y) {
            return Err(Error::invalid(format!(
                "({x}, {y}) is off the screen, which is {width}x{height} in screenshot pixels. For the \
                 phone's own {}x{}, add `device_pixels: true`.",
                display.width, display.height
            )));
        }
        Ok(display.bounds().clamp(point))
    }

    pub fn of_point(self, point: Point) -> Point {
        let scaled = |length: i32| (f64::from(length) * self.scale()).round() as i32;
        Point { x: scaled(point.x), y: scaled(point.y) }
    }

    pub fn of_rect(self, rect: Rect) -> Rect {
        let start = self.of_point(Point { x: rect.left, y: rect.top });
        let end = self.of_point(Point { x: rect.right, y: rect.bottom });
        Rect { left: start.x, top: start.y, right: end.x, bottom: end.y }
    }

    fn scale(self) -> f64 {
        match self {
            Self::Device => 1.0,
            Self::Picture(display) => {
                let longest = display.width.max(display.height).max(DEFAULT_PICTURE_SIDE);
                f64::from(DEFAULT_PICTURE_SIDE) / f64::from(longest)
            }
        }
    }
}

impl Display {
    pub fn bounds(&self) -> Rect {
        let Point { x: right, y: bottom } = self.corner();
        Rect { left: 0, top: 0, right, bottom }
    }

    fn corner(&self) -> Point {
        Point { x: self.width.cast_signed(), y: self.height.cast_signed() }
    }
}

impl Rect {
    pub fn width(&self) -> i32 {
        self.right.saturating_sub(self.left).max(0)
    }

    pub fn height(&self) -> i32 {
        self.bottom.saturating_sub(self.top).max(0)
    }

    pub fn area(&self) -> i64 {
        i64::from(self.width()) * i64::from(self.height())
    }

    /// The point these fractions of the way across and down.
    pub fn at(&self, across: f64, down: f64) -> Point {
        Point {
            x: self.left + (f64::from(self.width()) * across) as i32,
            y: self.top + (f64::from(self.height()) * down) as i32,
        }
    }

    pub fn center(&self) -> Point {
        self.at(0.5, 0.5)
    }

    pub fn contains(&self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    /// The point inside that is nearest to `point`.
    pub fn clamp(&self, point: Point) -> Point {
        Point { x: point.x.min(self.right - 1).max(self.left), y: point.y.min(self.bottom - 1).max(self.top) }
    }

    #[must_use]
    pub fn intersection(&self, other: Rect) -> Rect {
        Rect {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture_of(width: u32, height: u32) -> Space {
        Space::Picture(Display { width, height, rotation: 0, awake: true, locked: false })
    }

    #[test]
    fn picture_coordinates_scale_by_the_longest_side() {
        assert_eq!(picture_of(1080, 2400).to_device(230.0, 512.0), Ok(Point { x: 539, y: 1200 }));
        assert_eq!(picture_of(2400, 1080).to_device(512.0, 230.0), Ok(Point { x: 1200, y: 539 }));
        assert_eq!(picture_of(480, 800).to_device(100.0, 700.0), Ok(Point { x: 100, y: 700 }));
        assert_eq!(picture_of(1080, 2400).to_device(461.0, 1024.0), Ok(Point { x: 1079, y: 2399 }));
    }

    #[test]
    fn device_pixels_given_by_mistake_are_refused() {
        let message = picture_of(1080, 2400).to_device(540.0, 1200.0).unwrap_err().message;
        assert!(message.contains("461x1024") && message.contains("device_pixels"), "{message}");
    }
}
