//! Written by `cargo xtask fit`.

use crate::Model;

#[rustfmt::skip]
pub const FITTED: Model = Model {
    limit: 3.70,
    weights: [
        0.75, 1.22, // ids of the frame
        0.43, 1.56, // ids of large panes
        0.00, 1.20, // ids in rows
        0.99, 1.72, // views of the frame
        1.25, 2.67, // views in rows
        2.40, 3.91, // places of controls and labels
        0.29, 0.80, // fields
        0.00, 0.98, // labels by their ids
        1.60, 1.68, // labels of the top bar
        1.26, 0.00, // labels of buttons in rows
        1.04, 2.99, // labels of fixed controls
        0.93, 1.67, // plain labels of the frame
        0.68, 1.91, // short labels of the frame
        0.00, 1.04, // all labels
        0.51, 1.03, // the title
        1.54, 2.51, // the chosen tabs
        1.86, // no title or tab in common
        0.00, // few labels of the frame in common
        0.00, // few labels in common
    ],
};
