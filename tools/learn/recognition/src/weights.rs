//! Written by `cargo xtask fit`.

use crate::Model;

#[rustfmt::skip]
pub const FITTED: Model = Model {
    limit: 2.99,
    weights: [
        0.96, 1.02, // ids of the frame
        0.47, 0.94, // ids of large panes
        0.00, 1.30, // ids in rows
        0.88, 1.49, // views of the frame
        0.43, 1.59, // views in rows
        1.73, 4.42, // places of controls and labels
        0.26, 0.62, // fields
        0.12, 1.19, // labels by their ids
        1.77, 1.87, // labels of the top bar
        2.02, 0.00, // labels of buttons in rows
        0.97, 2.45, // labels of fixed controls
        0.43, 1.53, // plain labels of the frame
        0.60, 2.45, // short labels of the frame
        0.00, 0.90, // all labels
        0.00, 1.17, // the title
        0.00, 1.03, // the chosen tabs
        1.08, // no title or tab in common
        0.00, // few labels of the frame in common
        0.00, // few labels in common
    ],
};
