//! The two networks of PP-OCRv6, on rten's ONNX reader and vector kernels.
//!
//! rten's own graph runner keeps each channel in a plane, which suits these narrow inputs badly: it spends most of
//! its time outside the multiplications. Here a pixel's channels lie together, and each network is a function that
//! takes the file's layers in their order. The files are pinned by digest, so that order is fixed.

mod layer;
mod onnx;
mod tensor;

use std::slice;

use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Silu};

use self::Block::{Gated, Plain};
use self::layer::{Layer, attend};
pub(crate) use self::tensor::Tensor;
use crate::{Error, ModelFile, Models};

pub(crate) struct Detector(Vec<Layer>);

impl Detector {
    /// The sides of its input are multiples of this.
    pub(crate) const STEP: usize = 32;

    pub(crate) fn load(models: &Models) -> Result<Self, Error> {
        Ok(Self(onnx::load(models.read(ModelFile::DETECTOR)?)?.0))
    }

    /// For each pixel, row by row, the chance that it is in the core of a line.
    pub(crate) fn run(&self, picture: Tensor) -> Result<Vec<f32>, Error> {
        let (width, height, mut pass) = (picture.width, picture.height, Pass(self.0.iter()));
        let mut features = pass.stem(picture)?;
        let mut levels = Vec::new();
        let stages: [&[Block]; 4] = [
            &[Gated, Plain],
            &[Plain, Gated, Plain],
            &[Plain, Gated, Plain, Gated, Plain],
            &[Plain, Gated, Plain],
        ];
        for stage in stages {
            features = pass.blocks(&features, stage)?;
            levels.insert(0, features.clone());
        }

        // From the coarsest level to the finest, each with the sum of those before it.
        let mut sums: Vec<Tensor> = Vec::new();
        for level in levels {
            let level = pass.apply(&level)?;
            let level = pass.gate(level, 0.2, 1.0)?;
            sums.push(match sums.last() {
                Some(coarser) => level.plus(&Tensor::stacked(&[coarser], coarser.width * 2)),
                None => level,
            });
        }
        for sum in &mut sums {
            let spread = pass.apply(sum)?;
            let narrow = pass.apply(&spread)?;
            *sum = pass.gate(narrow, 0.2, 1.0)?;
        }
        let joined = pass.rectified(&Tensor::stacked(&sums.iter().collect::<Vec<_>>(), width / 4))?;

        // Each of two layers turns a pixel into a square of four, which stay side by side until the end.
        let doubled = pass.rectified(&joined)?;
        let doubled = Tensor { width, channels: doubled.channels / 4, ..doubled };
        let mut squares = pass.apply(&doubled)?.values;
        Sigmoid {}.map_mut(&mut squares);
        let at = |x: usize, y: usize| {
            (y / 4 * width / 4 + x / 4) * 16 + (y & 2) * 4 + (x & 2) * 2 + (y & 1) * 2 + (x & 1)
        };
        Ok((0..height).flat_map(|y| (0..width).map(move |x| at(x, y))).map(|at| squares[at]).collect())
    }
}

pub(crate) struct Recogniser {
    layers: Vec<Layer>,
    /// What each class stands for. The first is the blank between characters.
    pub(crate) characters: Vec<String>,
}

impl Recogniser {
    /// It gives one answer for this many columns.
    pub(crate) const STEP: usize = 8;

    pub(crate) fn load(models: &Models) -> Result<Self, Error> {
        let (layers, characters) = onnx::load(models.read(ModelFile::RECOGNISER)?)?;
        let characters = [""].into_iter().chain(characters.lines()).chain([" "]);
        Ok(Self { layers, characters: characters.map(str::to_owned).collect() })
    }

    /// For each step along a line that is 33 to 48 pixels high, a score for each class.
    pub(crate) fn run(&self, line: Tensor) -> Result<Tensor, Error> {
        let mut pass = Pass(self.layers.iter());
        let features = pass.stem(line)?;
        let blocks =
            [Gated, Plain, Plain, Plain, Gated, Plain, Gated, Plain, Gated, Plain, Plain, Gated, Plain];
        let features = pass.blocks(&features, &blocks)?.averaged(2);

        let shortcut = pass.smoothed(&features)?;
        let steps = pass.smoothed(&features)?;
        let mut steps = pass.smoothed(&steps)?.plus(&steps);
        for _ in 0..2 {
            let normal = pass.apply(&steps.normalised(1e-5))?;
            let attended = attend(&pass.apply(&normal)?, 8)?;
            steps = pass.apply(&attended)?.plus(&steps);
            let normal = pass.apply(&steps.normalised(1e-5))?;
            let hidden = pass.smoothed(&normal)?;
            steps = pass.apply(&hidden)?.plus(&steps);
        }
        let steps = pass.apply(&steps.normalised(1e-6))?.plus(&shortcut);
        pass.apply(&steps)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Plain,
    Gated,
}

/// The layers that one run has yet to apply.
struct Pass<'a>(slice::Iter<'a, Layer>);

impl<'a> Pass<'a> {
    /// Both networks begin so, and come out at a quarter of the width and height.
    fn stem(&mut self, picture: Tensor) -> Result<Tensor, Error> {
        let half = self.rectified(&picture)?;
        let narrow = self.rectified(&half)?;
        let branch = self.rectified(&narrow)?;
        let quarter = self.rectified(&Tensor::stacked(&[&half.brightest_nearby(), &branch], half.width))?;
        self.rectified(&quarter)
    }

    /// Each block mixes neighbouring pixels, and then the channels of each pixel.
    fn blocks(&mut self, input: &Tensor, blocks: &[Block]) -> Result<Tensor, Error> {
        let mut output = None;
        for &block in blocks {
            let mut spread = self.apply(output.as_ref().unwrap_or(input))?;
            if block == Gated {
                spread = self.gate(spread, 1.0 / 6.0, 0.0)?;
            }
            output = Some(Layer::mix(self.next()?, self.next()?, &spread)?);
        }
        Ok(output.unwrap_or_else(|| input.clone()))
    }

    /// Squeeze and excitation: weighs each channel by what the whole input holds.
    fn gate(&mut self, input: Tensor, slope: f32, least: f32) -> Result<Tensor, Error> {
        let squeezed = self.rectified(&input.averaged(input.width))?;
        let mut weights = self.apply(&squeezed)?.values;
        weights.iter_mut().for_each(|weight| *weight = least + (*weight * slope + 0.5).clamp(0.0, 1.0));
        Ok(input.weighed(&weights))
    }

    fn rectified(&mut self, input: &Tensor) -> Result<Tensor, Error> {
        self.next()?.apply(input, |values| values.iter_mut().for_each(|value| *value = value.max(0.0)))
    }

    fn smoothed(&mut self, input: &Tensor) -> Result<Tensor, Error> {
        self.next()?.apply(input, |values| Silu {}.map_mut(values))
    }

    fn apply(&mut self, input: &Tensor) -> Result<Tensor, Error> {
        self.next()?.apply(input, |_| ())
    }

    fn next(&mut self) -> Result<&'a Layer, Error> {
        self.0.next().ok_or_else(|| Error::failed("the model has too few layers"))
    }
}
