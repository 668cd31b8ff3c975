//! The steps that multiply.

use std::ops::Range;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Softmax};

use super::tensor::{Tensor, add};
use crate::Error;

/// How many pixels go through a layer together. They stay in the cache, and fill the kernel's tiles of six.
const BATCH: usize = 192;
/// How many channels are summed in registers. It divides the count of every depthwise layer.
const LANES: usize = 24;

/// A convolution whose output has its input's size, divided by the stride. A matrix product is one of size 1.
pub(super) struct Layer {
    /// Down and across, as is the stride.
    size: [usize; 2],
    stride: [usize; 2],
    weights: Weights,
    bias: Vec<f32>,
}

enum Weights {
    Dense(PackedBMatrix<f32>),
    /// Each channel by itself.
    Depthwise(Vec<f32>),
}

/// Is applied to a part of a layer's output while that is in the cache.
type Activation = fn(&mut [f32]);
/// Adds to a run of the output's pixels.
type Work<'a> = dyn Fn(Range<usize>, &mut [f32]) -> Result<(), Error> + Sync + 'a;

impl Layer {
    /// The weights go by row, column, input channel and output channel. With one input channel, it is depthwise.
    pub(super) fn new(size: [usize; 2], stride: [usize; 2], weights: Vec<f32>, bias: Vec<f32>) -> Self {
        let depth = weights.len() / bias.len();
        let weights = if depth == size[0] * size[1] {
            Weights::Depthwise(weights)
        } else {
            let gemm = GemmExecutor::<f32>::new();
            Weights::Dense(gemm.prepack_b(Matrix::from_data([depth, bias.len()], &weights[..])))
        };
        Self { size, stride, weights, bias }
    }

    pub(super) fn apply(&self, input: &Tensor, activate: Activation) -> Result<Tensor, Error> {
        self.in_batches(input, &|pixels, output| {
            match &self.weights {
                Weights::Depthwise(weights) => {
                    Depthwise { layer: self, weights, input, pixels, output }.dispatch()
                }
                Weights::Dense(_) if self.size == [1, 1] => {
                    self.multiply(input.pixels(pixels.start, 0, pixels.len()), output)?;
                }
                Weights::Dense(_) => self.multiply(&self.patches(input, pixels), output)?,
            }
            activate(output);
            Ok(())
        })
    }

    /// Two layers of size 1 with GELU between them. The input is added, unless the count of channels changes.
    pub(super) fn mix(widen: &Self, narrow: &Self, input: &Tensor) -> Result<Tensor, Error> {
        narrow.in_batches(input, &|pixels, output| {
            let source = input.pixels(pixels.start, 0, pixels.len());
            let mut hidden = widen.bias.repeat(pixels.len());
            widen.multiply(source, &mut hidden)?;
            Gelu {}.map_mut(&mut hidden);
            if input.channels == narrow.bias.len() {
                add(output, source);
            }
            narrow.multiply(&hidden, output)
        })
    }

    /// The output starts as the bias, and the cores share out its pixels.
    fn in_batches(&self, input: &Tensor, work: &Work) -> Result<Tensor, Error> {
        let (height, width) = (input.height.div_ceil(self.stride[0]), input.width.div_ceil(self.stride[1]));
        let (channels, mut values) = (self.bias.len(), self.bias.repeat(width * height));
        let batches = values.par_chunks_mut(BATCH * channels).enumerate();
        batches
            .try_for_each(|(at, output)| work(at * BATCH..at * BATCH + output.len() / channels, output))?;
        Ok(Tensor { width, height, channels, values })
    }

    fn multiply(&self, rows: &[f32], output: &mut [f32]) -> Result<(), Error> {
        let Weights::Dense(weights) = &self.weights else {
            return Err(Error::failed("a layer is not dense"));
        };
        let count = output.len() / self.bias.len();
        let rows = Matrix::from_data([count, rows.len() / count], rows);
        add_product(output, rows, GemmInputB::Packed(weights), 1.0)
    }

    /// For each of the output's pixels, the input under the kernel, with zeros past its edges.
    fn patches(&self, input: &Tensor, pixels: Range<usize>) -> Vec<f32> {
        let length = self.size[0] * self.size[1] * input.channels;
        let mut patches = vec![0.0; pixels.len() * length];
        for (pixel, patch) in pixels.zip(patches.chunks_exact_mut(length)) {
            self.window(input, pixel).for_each(|(at, row)| patch[at..][..row.len()].copy_from_slice(row));
        }
        patches
    }

    /// The rows of the input under the kernel for one output pixel, each with where it starts in the kernel.
    #[inline(always)]
    fn window<'a>(
        &self,
        input: &'a Tensor,
        pixel: usize,
    ) -> impl Iterator<Item = (usize, &'a [f32])> + Clone {
        let width = input.width.div_ceil(self.stride[1]);
        let span = |axis: usize, at: usize, length: usize| {
            let (middle, before) = (at * self.stride[axis], (self.size[axis] - 1) / 2);
            let inside = middle.saturating_sub(before)..length.min(middle + self.size[axis] - before);
            (before.saturating_sub(middle), inside)
        };
        let ((top, rows), (left, columns)) =
            (span(0, pixel / width, input.height), span(1, pixel % width, input.width));
        let across = self.size[1];
        rows.enumerate().map(move |(row, y)| {
            (((top + row) * across + left) * input.channels, input.pixels(columns.start, y, columns.len()))
        })
    }
}

struct Depthwise<'a> {
    layer: &'a Layer,
    weights: &'a [f32],
    input: &'a Tensor,
    pixels: Range<usize>,
    output: &'a mut [f32],
}

impl SimdOp for Depthwise<'_> {
    type Output = ();

    /// Inlined, so that it is compiled once for each set of vector instructions.
    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let groups = self.input.channels / LANES;
        let mut taps = Vec::new();
        for (pixel, output) in self.pixels.zip(self.output.chunks_exact_mut(self.input.channels)) {
            taps.clear();
            for (at, row) in self.layer.window(self.input, pixel) {
                let (mut values, mut weights) =
                    (row.as_chunks::<LANES>().0, self.weights[at..].as_chunks::<LANES>().0);
                while !values.is_empty() {
                    taps.push((&values[..groups], &weights[..groups]));
                    (values, weights) = (&values[groups..], &weights[groups..]);
                }
            }
            for (group, output) in output.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let mut sums = *output;
                for (values, weights) in &taps {
                    let (values, weights) = (&values[group], &weights[group]);
                    for lane in 0..LANES {
                        sums[lane] += values[lane] * weights[lane];
                    }
                }
                *output = sums;
            }
        }
    }
}

/// Attention along one row, whose channels are the queries, the keys and the values of each head.
pub(super) fn attend(input: &Tensor, heads: usize) -> Result<Tensor, Error> {
    let (steps, channels) = (input.width, input.channels / 3);
    let size = channels / heads;
    let all = Matrix::from_data([steps, input.channels], &input.values[..]);
    let mut values = vec![0.0; steps * channels];
    for head in (0..channels).step_by(size) {
        let [queries, keys, worths] =
            [0, 1, 2].map(|part| part * channels + head).map(|at| all.slice((.., at..at + size)));
        let (mut shares, mut mixed) = (vec![0.0; steps * steps], vec![0.0; steps * size]);
        add_product(
            &mut shares,
            queries,
            GemmInputB::Unpacked(keys.transposed()),
            (size as f32).sqrt().recip(),
        )?;
        shares.chunks_exact_mut(steps).for_each(|row| _ = Softmax::new_mut(row).dispatch());
        add_product(
            &mut mixed,
            Matrix::from_data([steps, steps], &shares[..]),
            GemmInputB::Unpacked(worths),
            1.0,
        )?;
        for (step, mixed) in values.chunks_exact_mut(channels).zip(mixed.chunks_exact(size)) {
            step[head..][..size].copy_from_slice(mixed);
        }
    }
    Ok(Tensor { width: steps, height: 1, channels, values })
}

fn add_product(sums: &mut [f32], left: Matrix, right: GemmInputB<f32>, scale: f32) -> Result<(), Error> {
    thread_local!(static GEMM: GemmExecutor = GemmExecutor::new());
    let options = GemmOptions { alpha: scale, beta: 1.0, ..GemmOptions::default() };
    GEMM.with(|gemm| gemm.gemm(sums, GemmInputA::Unpacked(left), right, options)).map_err(Error::failed)
}
