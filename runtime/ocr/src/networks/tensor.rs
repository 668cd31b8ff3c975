//! What passes between layers, and the steps that have no weights.

/// Rows of pixels, each with its channels together.
#[derive(Clone)]
pub(crate) struct Tensor {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) channels: usize,
    pub(crate) values: Vec<f32>,
}

impl Tensor {
    /// From pixels of red, green and blue, to blue, green and red between -1 and 1.
    pub(crate) fn of_picture(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Self {
        let mut values = Vec::with_capacity(width * height * 3);
        for y in 0..height {
            for [red, green, blue, _] in (0..width).map(|x| pixel(x, y)) {
                values.extend([blue, green, red].map(|value| f32::from(value) / 127.5 - 1.0));
            }
        }
        Self { width, height, channels: 3, values }
    }

    /// The channels of all the parts, each enlarged by a whole factor to `width`.
    pub(super) fn stacked(parts: &[&Self], width: usize) -> Self {
        let factors: Vec<_> = parts.iter().map(|part| (width / part.width).ilog2()).collect();
        let (height, channels) =
            (parts[0].height << factors[0], parts.iter().map(|part| part.channels).sum());
        let mut values = Vec::with_capacity(width * height * channels);
        for y in 0..height {
            for x in 0..width {
                for (part, factor) in parts.iter().zip(&factors) {
                    values.extend_from_slice(part.pixels(x >> factor, y >> factor, 1));
                }
            }
        }
        Self { width, height, channels, values }
    }

    pub(super) fn pixels(&self, x: usize, y: usize, count: usize) -> &[f32] {
        &self.values[(y * self.width + x) * self.channels..][..count * self.channels]
    }

    pub(super) fn plus(mut self, other: &Self) -> Self {
        add(&mut self.values, &other.values);
        self
    }

    pub(super) fn weighed(mut self, weights: &[f32]) -> Self {
        for pixel in self.values.chunks_exact_mut(self.channels) {
            pixel.iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
        }
        self
    }

    /// One row, with the mean of every `columns` columns.
    pub(super) fn averaged(&self, columns: usize) -> Self {
        let (width, channels) = (self.width / columns, self.channels);
        let mut values = vec![0.0; width * channels];
        for (x, sum) in values.chunks_exact_mut(channels).enumerate() {
            let rows = (0..self.height).map(|y| self.pixels(x * columns, y, columns));
            rows.flat_map(|row| row.chunks_exact(channels)).for_each(|pixel| add(sum, pixel));
            sum.iter_mut().for_each(|sum| *sum /= (columns * self.height) as f32);
        }
        Self { width, height: 1, channels, values }
    }

    /// The greatest of each pixel and those to its right and below.
    pub(super) fn brightest_nearby(&self) -> Self {
        let mut values = Vec::with_capacity(self.values.len());
        let greater = |(&this, &that): (&f32, &f32)| if this > that { this } else { that };
        for y in 0..self.height {
            let [row, below] = [y, (y + 1).min(self.height - 1)].map(|y| self.pixels(0, y, self.width));
            let both: Vec<_> = row.iter().zip(below).map(greater).collect();
            values.extend(both.iter().zip(&both[self.channels..]).map(greater));
            values.extend_from_slice(&both[both.len() - self.channels..]);
        }
        Self { values, ..*self }
    }

    /// Each pixel's channels with a mean of 0 and a variance of 1.
    pub(super) fn normalised(&self, epsilon: f32) -> Self {
        let mut values = self.values.clone();
        for pixel in values.chunks_exact_mut(self.channels) {
            let mean = pixel.iter().sum::<f32>() / self.channels as f32;
            let variance =
                pixel.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / self.channels as f32;
            pixel.iter_mut().for_each(|value| *value = (*value - mean) / (variance + epsilon).sqrt());
        }
        Self { values, ..*self }
    }
}

pub(super) fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
