//! The adb server's own services: the device list, choosing a transport, connecting and pairing.

mod recorder;
mod stream;
mod sync;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::VirtualPhone;
use crate::phone::Watched;
use crate::shell::Mode;
pub use stream::{Stdin, Stdout};

const FEATURES: &str = "shell_v2,cmd";

#[derive(Default)]
pub struct Devices {
    pub offers: BTreeMap<String, Offer>,
    pub extra_lines: Vec<String>,
    routes: Vec<Route>,
    last_transport: u64,
}

pub struct Offer {
    pub pairing_code: String,
    pub phone: VirtualPhone,
    pub is_announced: bool,
}

pub async fn serve(listener: TcpListener, devices: Arc<Watched<Devices>>) {
    loop {
        match listener.accept().await {
            // A connection's error only says that its client has gone.
            Ok((socket, _)) => drop(tokio::spawn(answer(socket, devices.clone()))),
            // Out of descriptors, most likely: let some connections end.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

impl Devices {
    pub fn attach(&mut self, serial: &str, phone: VirtualPhone) {
        self.detach(serial);
        self.last_transport += 1;
        self.routes.push(Route { serial: serial.to_owned(), transport: self.last_transport, phone });
    }

    pub fn detach(&mut self, serial: &str) {
        self.routes.retain(|route| route.serial != serial);
    }

    fn list(&self, line: fn(&Route) -> String) -> String {
        self.routes.iter().map(line).chain(self.extra_lines.iter().cloned()).map(|line| line + "\n").collect()
    }

    fn with_serial(&self, serial: &str) -> Result<Route, String> {
        let found = self.routes.iter().find(|route| route.serial == serial);
        found.cloned().ok_or_else(|| format!("device '{serial}' not found"))
    }

    fn with_transport(&self, id: &str) -> Result<Route, String> {
        let found = self.routes.iter().find(|route| id.parse() == Ok(route.transport));
        found.cloned().ok_or_else(|| format!("no device with transport id '{id}'"))
    }

    fn only(&self) -> Result<Route, String> {
        match self.routes.as_slice() {
            [route] => Ok(route.clone()),
            [] => Err("no devices/emulators found".into()),
            _ => Err("more than one device/emulator".into()),
        }
    }

    /// As with adb, a failure to connect or to pair is an ordinary answer.
    fn connect(&mut self, address: &str) -> String {
        if self.with_serial(address).is_ok() {
            return format!("already connected to {address}");
        }
        let Some(offer) = self.offers.get(address) else {
            return format!("failed to connect to '{address}': Connection refused");
        };
        self.attach(address, offer.phone.clone());
        format!("connected to {address}")
    }

    fn pair(&self, code: &str, address: &str) -> String {
        match self.offers.get(address) {
            Some(offer) if offer.pairing_code == code => {
                format!("Successfully paired to {address} [guid=adb-virtual]")
            }
            Some(_) => "Failed: Wrong password or connection was dropped.".into(),
            None => "Failed: Unable to start pairing client.".into(),
        }
    }

    fn announcements(&self) -> String {
        let line = |(address, offer): (&String, &Offer)| {
            format!(
                "adb-{}\t_adb-tls-connect._tcp\t{address}\n",
                offer.phone.read(|state| state.serial.clone())
            )
        };
        self.offers.iter().filter(|(_, offer)| offer.is_announced).map(line).collect()
    }

    fn decide(&mut self, request: &str) -> Result<Response, String> {
        let text = |text: &str| Response::Text(text.to_owned());
        Ok(match request.splitn(3, ':').collect::<Vec<_>>()[..] {
            ["host", "version"] => text("0029"),
            ["host", "features" | "host-features"] => text(FEATURES),
            ["host", "devices"] => Response::Text(self.list(Route::short_line)),
            ["host", "devices-l"] => Response::Text(self.list(Route::long_line)),
            ["host", "track-devices"] => Response::Track(Route::short_line),
            ["host", "track-devices-l"] => Response::Track(Route::long_line),
            ["host", "transport", serial] => Response::Transport(self.with_serial(serial)?),
            ["host", "transport-id", id] => Response::Transport(self.with_transport(id)?),
            ["host", "transport-any"] => Response::Transport(self.only()?),
            ["host", "tport", "any"] => Response::NumberedTransport(self.only()?),
            ["host", "tport", choice] if let Some(serial) = choice.strip_prefix("serial:") => {
                Response::NumberedTransport(self.with_serial(serial)?)
            }
            ["host", "mdns", "services"] => Response::Text(self.announcements()),
            ["host", "connect", address] => Response::Text(self.connect(address)),
            ["host", "disconnect", address] => {
                self.with_serial(address).map_err(|_| format!("no such device '{address}'"))?;
                self.detach(address);
                Response::Text(format!("disconnected {address}"))
            }
            ["host", "pair", rest] if let Some((code, address)) = rest.split_once(':') => {
                Response::Text(self.pair(code, address))
            }
            ["host-transport-id", id, "features"] => self.with_transport(id).map(|_| text(FEATURES))?,
            // A serial may hold colons itself.
            ["host-serial", ..]
                if let Some(serial) = request["host-serial".len()..].strip_suffix(":features") =>
            {
                self.with_serial(serial.trim_start_matches(':')).map(|_| text(FEATURES))?
            }
            _ => return Err("unknown host service".into()),
        })
    }
}

#[derive(Clone)]
struct Route {
    serial: String,
    transport: u64,
    phone: VirtualPhone,
}

impl Route {
    fn short_line(&self) -> String {
        format!("{}\tdevice", self.serial)
    }

    fn long_line(&self) -> String {
        let Self { serial, transport, .. } = self;
        format!(
            "{serial:22} device product:virtual model:Virtual_Phone device:virtual transport_id:{transport}"
        )
    }
}

enum Response {
    Text(String),
    Track(fn(&Route) -> String),
    Transport(Route),
    NumberedTransport(Route),
}

async fn answer(mut socket: TcpStream, devices: Arc<Watched<Devices>>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let request = read_request(&mut socket).await?;
    let answer = match devices.update(|devices| devices.decide(&request)) {
        Ok(answer) => answer,
        Err(reason) => return refuse(&mut socket, &reason).await,
    };
    socket.write_all(b"OKAY").await?;
    let route = match answer {
        Response::Text(text) => return write_text(&mut socket, &text).await,
        Response::Track(line) => return track(socket, &devices, line).await,
        Response::Transport(route) => route,
        Response::NumberedTransport(route) => {
            socket.write_u64_le(route.transport).await?;
            route
        }
    };
    let detached =
        devices.until(|devices| devices.routes.iter().all(|other| other.transport != route.transport));
    tokio::select! {
        biased;
        () = detached => Ok(()),
        result = open_service(socket, &route.phone) => result,
    }
}

async fn track(
    mut socket: TcpStream,
    devices: &Watched<Devices>,
    line: fn(&Route) -> String,
) -> io::Result<()> {
    loop {
        let list = devices.read(|devices| devices.list(line));
        write_text(&mut socket, &list).await?;
        tokio::select! {
            () = devices.until(|devices| devices.list(line) != list) => {}
            _closed = socket.read_u8() => return Ok(()),
        }
    }
}

async fn open_service(mut socket: TcpStream, phone: &VirtualPhone) -> io::Result<()> {
    let request = read_request(&mut socket).await?;
    match request.split_once(':') {
        Some(("sync", "")) => {
            socket.write_all(b"OKAY").await?;
            sync::serve(socket, phone).await
        }
        Some((service, line)) if service.starts_with("shell,v2") => {
            socket.write_all(b"OKAY").await?;
            let mode = if service.contains(",pty") { Mode::Terminal } else { Mode::Raw };
            stream::serve(socket, phone, line, mode).await
        }
        _ => refuse(&mut socket, "closed").await,
    }
}

async fn read_request(socket: &mut TcpStream) -> io::Result<String> {
    let mut digits = [0; 4];
    socket.read_exact(&mut digits).await?;
    let length = usize::from_str_radix(&String::from_utf8_lossy(&digits), 16).map_err(io::Error::other)?;
    let mut request = vec![0; length];
    socket.read_exact(&mut request).await?;
    String::from_utf8(request).map_err(io::Error::other)
}

async fn write_text(socket: &mut TcpStream, text: &str) -> io::Result<()> {
    socket.write_all(format!("{:04x}{text}", text.len()).as_bytes()).await
}

async fn refuse(socket: &mut TcpStream, reason: &str) -> io::Result<()> {
    socket.write_all(b"FAIL").await?;
    write_text(socket, reason).await
}
