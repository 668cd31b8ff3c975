//! ADB, and the drivers that read and operate an Android phone. Knows no WASM, MCP or policy.

mod driver;
mod error;
mod input;
mod screen;

pub use driver::{ANSWER_LIMIT, Driver, DriverStatus, Mark, Picture, PictureRequest};
pub use error::{Error, ErrorKind, Result};
pub use input::{Input, Waypoint};
pub use screen::{Display, Foreground, Node, NodeFlags, Point, Rect, Tree, Window, WindowKind};
