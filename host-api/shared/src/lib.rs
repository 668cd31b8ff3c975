//! What the host and a pack both know: the manifest, argument schemas, key names, and how text is quoted and compared.

pub mod keys;
pub mod manifest;
pub mod private;
pub mod schema;
pub mod text;

/// The class of a node that is a line of text read from the screen's picture.
pub const PICTURE_TEXT: &str = "tapgate.PictureText";
