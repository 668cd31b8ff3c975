//! ADB, and the drivers that read and operate an Android phone. Knows no WASM, MCP or policy.

mod adb;
mod apk;
mod apps;
mod choice;
mod complaint;
mod driver;
mod dump;
mod error;
mod examine;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;
mod helper;
mod identity;
mod input;
mod keys;
mod launcher;
mod nodes;
mod picture;
mod screen;
mod services;
mod shell;
mod slot;
#[cfg(test)]
mod testing;
mod timing;

pub use adb::{Announcement, FileEntry, FileKind, Listing, Server, ServerAddress, Transport, find_adb};
pub use apk::package_of_apk;
pub use apps::{App, Apps, Extra};
pub use choice::{DriverChoice, DriverSettings, open_driver};
pub use driver::{ANSWER_LIMIT, Driver, DriverStatus, Mark, Picture, PictureRequest};
pub use dump::parse_dump;
pub use error::{Error, ErrorKind, Result};
pub use examine::{Examination, ExaminedStep, examine};
pub use identity::Identity;
pub use input::{Input, Waypoint};
pub use picture::{Canvas, thumbnail};
pub use screen::{Display, Foreground, Node, NodeFlags, Point, Range, Rect, Tree, Window, WindowKind};
pub use services::*;
pub use shell::{ShownWindow, WindowList};
