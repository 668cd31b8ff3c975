//! A small phone that speaks the adb server protocol on a loopback port, so that the production drivers
//! run against it unchanged. It is the demo's phone and a test double, not an emulator.
//!
//! ```
//! let server = tapgate_virtual_phone::VirtualServer::start()?;
//! let phone = server.attach("virtual-1");
//! // Point an adb client at `server.address()`.
//! assert_eq!(phone.package(), "dev.tapgate.launcher");
//! # std::io::Result::Ok(())
//! ```

mod adb;
mod costs;
mod helper;
mod model;
mod phone;
mod picture;
mod server;
mod shell;
mod storage;

pub use model::Event;
pub use phone::{Fault, VirtualPhone};
pub use server::VirtualServer;
