//! Written by `cargo xtask fit`.

use crate::Model;

#[rustfmt::skip]
pub const FITTED: Model = Model {
    limit: 3.23,
    weights: [
        0.98, 0.98, // ids of the frame
        0.51, 0.84, // ids of large panes
        0.00, 1.35, // ids in rows
        0.89, 1.38, // views of the frame
        0.54, 1.71, // views in rows
        1.78, 4.17, // places of controls and labels
        0.27, 0.67, // fields
        0.11, 1.35, // labels by their ids
        1.62, 1.74, // labels of the top bar
        1.82, 0.00, // labels of buttons in rows
        0.99, 2.74, // labels of fixed controls
        0.21, 1.55, // plain labels of the frame
        0.62, 2.42, // short labels of the frame
        0.00, 0.77, // all labels
        0.00, 0.83, // the title
        0.00, 1.19, // the chosen tabs
        1.39, // no title or tab in common
        0.00, // few labels of the frame in common
        0.00, // few labels in common
    ],
};
