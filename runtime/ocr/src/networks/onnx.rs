//! Takes the layers that have weights out of an ONNX file.

use std::collections::HashMap;

use rayon::prelude::*;
use rten_onnx::onnx::{ModelProto, NodeProto, TensorProto};
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;

use super::layer::Layer;
use crate::Error;

/// The layers in the order in which they run, and the characters that the file lists.
pub(super) fn load(file: Vec<u8>) -> Result<(Vec<Layer>, String), Error> {
    let ModelProto { graph, metadata_props, .. } = ModelProto::parse_buf(&file).map_err(Error::failed)?;
    drop(file);
    let graph = graph.unwrap_or_default();
    let constants: HashMap<_, _> =
        graph.initializer.iter().map(|tensor| (tensor.name.as_deref(), tensor)).collect();
    let (mut drafts, mut follows_layer) = (Vec::<Draft>::new(), false);
    for node in graph.node.iter().filter(|node| node.op_type.as_deref() != Some("Identity")) {
        let inputs: Vec<_> =
            node.input.iter().filter_map(|name| constants.get(&Some(name.as_str()))).collect();
        let count = drafts.len();
        match (node.op_type.as_deref().unwrap_or_default(), &inputs[..], drafts.last_mut()) {
            ("Add", [bias], Some(last)) if follows_layer => {
                last.bias = numbers(bias).into_iter().cycle().take(last.bias.len()).collect();
            }
            ("BatchNormalization", [scale, shift, mean, variance], Some(last)) => {
                last.normalise([scale, shift, mean, variance].map(|tensor| numbers(tensor)));
            }
            (kind, [weights], _) => drafts.extend(Draft::new(kind, node, weights)),
            _ => {}
        }
        follows_layer = drafts.len() > count;
    }
    let layers =
        drafts.into_par_iter().map(|draft| Layer::new(draft.size, draft.stride, draft.weights, draft.bias));
    let characters = metadata_props.into_iter().find(|entry| entry.key.as_deref() == Some("character"));
    Ok((layers.collect(), characters.and_then(|entry| entry.value).unwrap_or_default()))
}

/// A layer that the next node may still change.
struct Draft {
    size: [usize; 2],
    stride: [usize; 2],
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Draft {
    fn new(kind: &str, node: &NodeProto, tensor: &TensorProto) -> Option<Self> {
        let shape: Vec<_> = tensor.dims.iter().map(|&length| length as usize).collect();
        let ordered = |shape, order| {
            NdTensorView::<f32, 4>::from_data(shape, &numbers(tensor)[..]).permuted(order).to_vec()
        };
        let pointwise =
            |weights, outputs| Self { size: [1, 1], stride: [1, 1], weights, bias: vec![0.0; outputs] };
        Some(match (kind, &shape[..]) {
            ("Conv", &[outputs, inputs, down, across]) => {
                let strides =
                    node.attribute.iter().find(|attribute| attribute.name.as_deref() == Some("strides"))?;
                let stride = strides.ints.first_chunk()?.map(|stride| stride as usize);
                let weights = ordered([outputs, inputs, down, across], [2, 3, 1, 0]);
                Self { size: [down, across], stride, ..pointwise(weights, outputs) }
            }
            ("ConvTranspose", &[inputs, outputs, 2, 2]) => {
                pointwise(ordered([inputs, outputs, 2, 2], [0, 2, 3, 1]), outputs * 4)
            }
            ("MatMul", &[_, outputs]) | ("Mul", &[outputs @ (2..)]) => pointwise(numbers(tensor), outputs),
            _ => return None,
        })
    }

    fn normalise(&mut self, [scale, shift, mean, variance]: [Vec<f32>; 4]) {
        let outputs = self.bias.len();
        for (output, bias) in self.bias.iter_mut().enumerate() {
            let factor = scale[output] / (variance[output] + 1e-5).sqrt();
            self.weights[output..].iter_mut().step_by(outputs).for_each(|weight| *weight *= factor);
            *bias = (*bias - mean[output]) * factor + shift[output];
        }
    }
}

fn numbers(tensor: &TensorProto) -> Vec<f32> {
    match &tensor.raw_data {
        Some(bytes) => bytes.borrow().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        None => tensor.float_data.clone(),
    }
}
