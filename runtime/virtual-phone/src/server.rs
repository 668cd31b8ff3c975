//! The listening port, and the phones behind it.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::VirtualPhone;
use crate::adb::{self, Devices, Offer};
use crate::phone::Watched;

/// An adb server. Dropping it closes the port and its connections.
pub struct VirtualServer {
    address: SocketAddr,
    devices: Arc<Watched<Devices>>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl VirtualServer {
    /// Serves on a free loopback port, with no phone yet. It has a thread of its own, so it works with or
    /// without a surrounding runtime.
    pub fn start() -> io::Result<Self> {
        Self::start_at(0)
    }

    /// As [`Self::start`], on this port: that of a server that has gone, say.
    pub fn start_at(port: u16) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
        let listener = {
            let _context = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let devices = Arc::<Watched<Devices>>::default();
        runtime.spawn(adb::serve(listener, devices.clone()));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("virtual-phone".into()).spawn(move || {
            // Nothing is ever sent: dropping the sender is the signal.
            runtime.block_on(stopped).ok();
        })?;
        Ok(Self { address, devices, running: Some((stop, thread)) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Plugs in a new phone, whose hardware serial is `serial` too.
    pub fn attach(&self, serial: &str) -> VirtualPhone {
        let phone = VirtualPhone::new(serial);
        self.attach_route(serial, &phone);
        phone
    }

    /// Plugs in a new phone that also has `dev.tapgate.playground`, a debuggable app for flows to drive.
    pub fn attach_playground(&self, serial: &str) -> VirtualPhone {
        let phone = VirtualPhone::new(serial);
        phone.reset_with_playground();
        self.attach_route(serial, &phone);
        phone
    }

    /// Starts an emulator of this AVD, under a serial such as `emulator-5554`.
    pub fn attach_emulator(&self, serial: &str, avd: &str) -> VirtualPhone {
        let phone = VirtualPhone::new("EMULATOR36X1X9X0");
        phone.update(|state| state.avd = Some(avd.into()));
        self.attach_route(serial, &phone);
        phone
    }

    /// Adds a route to a phone, as Wi-Fi does beside USB.
    pub fn attach_route(&self, serial: &str, phone: &VirtualPhone) {
        self.devices.update(|devices| devices.attach(serial, phone.clone()));
    }

    /// A phone on the network, which `adb pair` accepts with this code and `adb connect` attaches. Its
    /// hardware serial is `address` too.
    pub fn offer(&self, address: &str, pairing_code: &str) -> VirtualPhone {
        let phone = VirtualPhone::new(address);
        let offer =
            Offer { pairing_code: pairing_code.to_owned(), phone: phone.clone(), is_announced: false };
        self.devices.update(|devices| devices.offers.insert(address.to_owned(), offer));
        phone
    }

    /// Has an offered phone answer at another address and announce it, as when wireless debugging starts anew.
    pub fn move_offer(&self, from: &str, to: &str) {
        self.devices.update(|devices| {
            devices.detach(from);
            let moved = devices.offers.remove(from).map(|offer| Offer { is_announced: true, ..offer });
            devices.offers.extend(moved.map(|offer| (to.to_owned(), offer)));
        });
    }

    /// Adds a raw line to the device list, such as that of an unauthorized phone.
    pub fn list_only(&self, line: &str) {
        self.devices.update(|devices| devices.extra_lines.push(line.trim_end().to_owned()));
    }

    /// Unplugs a route, which closes its streams.
    pub fn detach(&self, serial: &str) {
        self.devices.update(|devices| devices.detach(serial));
    }
}

impl Drop for VirtualServer {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic over there has been printed already.
            thread.join().ok();
        }
    }
}
