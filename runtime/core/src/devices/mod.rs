//! The phones: which there are, which one a call means, and what each one's actor holds.

mod actor;
mod choosing;
mod claims;
mod fleet;
mod lease;
mod reading;
mod ref_counter;
mod refs;
mod report;
mod reservation;
mod saved;
mod servers;
mod setting;
mod snapshot;
mod wireless;

pub(crate) use actor::Link;
pub use choosing::NO_PHONE;
pub(crate) use choosing::{SEVERAL, by_id};
pub(crate) use fleet::Fleet;
pub(crate) use lease::Lease;
pub(crate) use reading::Reading;
pub(crate) use ref_counter::RefCounter;
pub use report::{DeviceReport, DriverReport};
pub use saved::read_saved_dump;
pub use servers::AdbAccess;
pub(crate) use setting::Setting;
pub(crate) use snapshot::Convert;
