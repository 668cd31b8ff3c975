//! Who may use the console: its own page, holding a token for which it traded a one-time link.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, HeaderName, header};
use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use tapgate_runtime::AdbAccess;

/// Enough to copy a link into a browser. One that lingers in a terminal is then worth nothing.
pub const LINK_LIFE: Duration = Duration::from_secs(300);

/// Of links, and of tokens: more than anyone has tabs. The oldest go first.
const MOST_PASSES: usize = 64;

pub(crate) struct Access {
    host: String,
    origin: String,
    links: Mutex<Passes>,
    tokens: Mutex<Passes>,
}

#[derive(Default)]
struct Passes(VecDeque<Pass>);

struct Pass {
    secret: String,
    issued: Instant,
    adb: AdbAccess,
    /// For a token: the link that it was traded for, and the secret name of the tab that did so.
    traded: Option<String>,
}

impl Access {
    pub fn new(address: SocketAddr) -> Self {
        let (host, origin) = (address.to_string(), format!("http://{address}"));
        Self { host, origin, links: Mutex::default(), tokens: Mutex::default() }
    }

    /// The secret is in the fragment, which a browser sends to nobody, so a preview does not use it up.
    pub fn link(&self, adb: AdbAccess) -> String {
        format!("{}/#enter/{}", self.origin, self.links.lock().issue(adb, None))
    }

    /// Uses up a link's secret, and gives a token. The `tab` that did so gets the same token if it asks again.
    pub fn trade(&self, secret: &str, tab: Option<&str>, now: Instant) -> Option<String> {
        let (mut links, mut tokens) = (self.links.lock(), self.tokens.lock());
        let traded = tab.map(|tab| format!("{secret} {tab}"));
        let is_repeat = |token: &&Pass| {
            token.traded.as_ref().zip(traded.as_ref()).is_some_and(|(one, other)| is_same(one, other))
        };
        if let Some(token) = tokens.0.iter().find(is_repeat) {
            return Some(token.secret.clone());
        }
        let place = links.find(secret)?;
        let link = links.0.remove(place).filter(|link| now.duration_since(link.issued) < LINK_LIFE)?;
        Some(tokens.issue(link.adb, traded))
    }

    /// The adb server of the command that made this token's link.
    pub fn admit(&self, token: &str) -> Option<AdbAccess> {
        let tokens = self.tokens.lock();
        tokens.find(token).map(|place| tokens.0[place].adb.clone())
    }

    /// Keeps out names that were pointed at this machine.
    pub fn is_own_host(&self, headers: &HeaderMap) -> bool {
        is_exactly(headers, header::HOST, &self.host)
    }

    pub fn is_own_page(&self, headers: &HeaderMap) -> bool {
        is_exactly(headers, header::ORIGIN, &self.origin)
    }
}

impl Passes {
    fn issue(&mut self, adb: AdbAccess, traded: Option<String>) -> String {
        let secret = uuid::Uuid::new_v4().simple().to_string();
        self.0.push_front(Pass { secret: secret.clone(), issued: Instant::now(), adb, traded });
        self.0.truncate(MOST_PASSES);
        secret
    }

    fn find(&self, secret: &str) -> Option<usize> {
        self.0.iter().position(|pass| is_same(&pass.secret, secret))
    }
}

fn is_same(secret: &str, other: &str) -> bool {
    secret.as_bytes().ct_eq(other.as_bytes()).into()
}

fn is_exactly(headers: &HeaderMap, name: HeaderName, expected: &str) -> bool {
    headers.get_all(name).iter().eq([expected].iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_has_waited_too_long_opens_nothing() {
        let access = Access::new(([127, 0, 0, 1], 1).into());
        let opens_after = |wait| {
            let link = access.link(AdbAccess::default());
            access.trade(link.rsplit('/').next().unwrap(), None, Instant::now() + wait).is_some()
        };
        assert_eq!([Duration::ZERO, LINK_LIFE].map(opens_after), [true, false]);
    }
}
