//! A picture's pixels, for whoever wants them and not a JPEG.

use super::{Canvas, Frame};
use crate::{Picture, Result};

impl Picture {
    /// Four bytes a pixel, row by row.
    pub fn rgba(&self) -> Result<Vec<u8>> {
        Ok(Canvas::decode(&self.jpeg)?.pixels)
    }

    /// The red, green and blue of each cell of a square grid.
    pub fn cells(&self, across: u32) -> Result<Vec<u8>> {
        let canvas = Canvas::decode(&self.jpeg)?;
        let whole = [0, 0, canvas.width, canvas.height].map(f64::from);
        let cells = Frame::from(canvas).scale(whole, (across, across))?.pixels;
        Ok(cells.as_chunks::<4>().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect())
    }
}
