//! One ONNX model, run by rten.

use std::path::Path;

use rten::{Model, ModelOptions, Value, op_registry};

use super::picture::Pixel;
use crate::{Error, ModelFile};

pub(super) struct Network(Model);

impl Network {
    pub(super) fn load(file: ModelFile, folder: &Path) -> Result<Self, Error> {
        // Naming them leaves the other operators out of the program.
        #[rustfmt::skip]
        let operators = op_registry!(
            Add, AveragePool, BatchNormalization, Concat, Conv, ConvTranspose, Div, Erf, GlobalAveragePool,
            HardSigmoid, Identity, MatMul, MaxPool, Mul, Pow, ReduceMean, Relu, Reshape, Resize, Shape, Sigmoid,
            Slice, Softmax, Sqrt, Squeeze, Sub, Transpose, Unsqueeze
        );
        let model = ModelOptions::with_ops(operators).prepack_weights(true).load(file.read(folder)?);
        model.map(Self).map_err(Error::failed)
    }

    pub(super) fn metadata(&self, name: &str) -> &str {
        self.0.metadata().get(name).unwrap_or_default()
    }

    /// The output's shape and values, for an input whose pixel at `x` and `y` is `pixel(x, y)`.
    pub(super) fn run<const RANK: usize>(
        &self,
        width: usize,
        height: usize,
        pixel: impl Fn(usize, usize) -> Pixel,
    ) -> Result<([usize; RANK], Vec<f32>), Error> {
        // Planes of blue, green and red, from -1 to 1.
        let mut planes = vec![0.0; 3 * width * height];
        for y in 0..height {
            for x in 0..width {
                let [red, green, blue, _] = pixel(x, y);
                for (plane, value) in [blue, green, red].into_iter().enumerate() {
                    planes[(plane * height + y) * width + x] = f32::from(value) / 127.5 - 1.0;
                }
            }
        }
        let input = Value::from_shape([1, 3, height, width], planes).map_err(Error::failed)?;
        let output = self.0.run_one(input.into(), None).map_err(Error::failed)?;
        output.into_shape_vec().map_err(Error::failed)
    }
}
