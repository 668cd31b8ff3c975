//! From what a caller wrote, or left out, to one phone.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::fleet::{Known, Route, Survey};
use super::servers::Await;
use super::{AdbAccess, Link};
use crate::store::WirelessPhone;
use crate::text::quoted;
use crate::{Error, Result, Runtime};

/// What to say when adb lists nothing.
pub const NO_PHONE: &str = "No phone is attached. Plug one in with USB debugging on, start an emulator, or run \
                                   `tapgate connect HOST:PORT`. To try tapgate with no phone, use `tapgate stdio --virtual`.";

pub(crate) const SEVERAL: &str = "Several phones are attached";

/// How long a call waits for its wireless phone to be found again. It leaves the call time to run.
const RECONNECTING: Duration = Duration::from_secs(3);

const ID_MARK: char = '#';

/// For `wanted`: this device and no other, where one clone's id may be the other's serial.
pub(crate) fn by_id(id: &str) -> String {
    format!("{ID_MARK}{id}")
}

pub(crate) struct Chosen {
    pub id: String,
    pub(super) known: Arc<Known>,
    /// Every route to it, the best first.
    pub(super) routes: Vec<Route>,
}

impl Runtime {
    /// The phone's driver, and what else its actor holds.
    pub(crate) async fn link(&self, adb: &AdbAccess, wanted: Option<&str>) -> Result<Link> {
        self.link_to(self.choose_device(adb, wanted).await?).await
    }

    /// `wanted` is a route's name, a device's id or the owner's name for a phone. A remembered wireless phone that
    /// is away is looked for.
    pub(crate) async fn choose_device(&self, adb: &AdbAccess, wanted: Option<&str>) -> Result<Chosen> {
        let error = match self.choose_attached(adb, wanted).await {
            Err(error) if error.is_unreachable() && !self.tables().wireless.is_empty() => error,
            chosen => return chosen,
        };
        let Ok(survey) = self.survey(adb, Await::Sound).await else { return Err(error) };
        let mut missing = self.missing_wireless(adb, &survey.routes);
        missing.retain(|(id, _)| wanted.is_none_or(|wanted| self.is_called(id, wanted)));
        if self.reconnect(adb, missing, RECONNECTING).await {
            self.choose_attached(adb, wanted).await
        } else {
            Err(error)
        }
    }

    /// Also for a phone that is away, if the owner has named, paused or connected it, or made a rule for it.
    pub(crate) async fn device_id(&self, adb: &AdbAccess, wanted: &str) -> Result<String> {
        let attached = self.survey(adb, Await::Sound).await.unwrap_or_default().routes;
        if let Some(route) = attached.iter().find(|route| route.name == wanted && route.listing.is_ready())
            && let Ok(known) = route.identified().await
        {
            return Ok(known.id.clone());
        }
        let tables = self.tables();
        let ruled = tables.policy.rules.iter().filter_map(|rule| rule.narrowing.device.as_ref());
        let mut ids = tables
            .device_names
            .keys()
            .chain(&tables.policy.paused)
            .chain(ruled)
            .chain(tables.wireless.keys());
        match ids.find(|id| self.is_called(id, wanted)) {
            Some(id) => Ok(id.clone()),
            None => Ok(self.choose_attached(adb, Some(wanted)).await?.id),
        }
    }

    pub(super) async fn choose_attached(&self, adb: &AdbAccess, wanted: Option<&str>) -> Result<Chosen> {
        let survey = self.survey(adb, Await::Sound).await?;
        match self.choose_from(&survey, wanted).await {
            Err(error) if error.is_unreachable() && survey.is_partial => {
                self.choose_from(&self.survey(adb, Await::All).await?, wanted).await
            }
            chosen => chosen,
        }
    }

    async fn choose_from(&self, survey: &Survey, wanted: Option<&str>) -> Result<Chosen> {
        let known = match wanted {
            Some(wanted) => self.named(survey, wanted).await?,
            None => only(survey).await?,
        };
        Ok(Chosen::among(&survey.routes, known))
    }

    async fn named(&self, survey: &Survey, wanted: &str) -> Result<Arc<Known>> {
        let routes = &survey.routes;
        let listed = routes.iter().find(|route| route.name == wanted);
        if let Some(route) = listed.filter(|route| route.listing.is_ready()) {
            let (known, server) = (route.identified().await?, route.key.server.to_string());
            let is_anothers = |(id, phone): (&String, &WirelessPhone)| {
                phone.address == wanted && phone.server == server && *id != known.id
            };
            if !self.tables().wireless.iter().any(is_anothers) {
                return Ok(known);
            }
        }
        // In the order in which they answer, so that a hung phone delays no other.
        let mut identified: FuturesUnordered<_> = routes.iter().map(Route::identified).collect();
        while let Some(known) = identified.next().await {
            if let Ok(known) = known
                && self.is_called(&known.id, wanted)
            {
                return Ok(known);
            }
        }
        if let Some(route) = listed {
            route.identified().await?;
            return Err(Error::unreachable(format!(
                "The phone that was connected at {wanted} is away, and another is there now. To use that one, its \
                 owner can run `tapgate connect {wanted}`."
            )));
        }
        let others = if routes.is_empty() {
            NO_PHONE.into()
        } else {
            format!("Attach it, or choose from: {}.", names(routes))
        };
        Err(survey.absence(&format!(
            "`device` {} is not attached. {others}",
            quoted(wanted.trim_start_matches(ID_MARK))
        )))
    }

    /// A wireless phone keeps answering to the address that the owner connected it at.
    fn is_called(&self, id: &str, wanted: &str) -> bool {
        let tables = self.tables();
        let is_plain = tables.cloned_serials.get(id).is_none_or(|holder| holder == id);
        wanted.strip_prefix(ID_MARK).map_or(is_plain && id == wanted, |marked| marked == id)
            || tables.device_names.get(id).is_some_and(|name| name == wanted)
            || tables.wireless.get(id).is_some_and(|phone| phone.address == wanted)
    }
}

impl Chosen {
    pub(super) fn among(routes: &[Route], known: Arc<Known>) -> Self {
        let leads_there = |route: &&Route| {
            route
                .known()
                .is_some_and(|other| other.id == known.id && other.identity.boot_id == known.identity.boot_id)
        };
        let mut routes: Vec<Route> = routes.iter().filter(leads_there).cloned().collect();
        routes.sort_by_key(Route::is_wireless);
        Self { id: known.id.clone(), known, routes }
    }
}

impl Survey {
    /// The phone may be behind a server that gave no list.
    fn absence(&self, message: &str) -> Error {
        let failures = self.failures.iter().map(|(_, failure)| format!(" {failure}"));
        Error::unreachable(format!("{message}{}", failures.collect::<String>()))
    }
}

async fn only(survey: &Survey) -> Result<Arc<Known>> {
    let routes = &survey.routes[..];
    let ready: Vec<&Route> = routes.iter().filter(|route| route.listing.is_ready()).collect();
    let several = || {
        let names = names(routes);
        Error::invalid(format!("{SEVERAL}: {names}. Give `device`, or choose one with `devices {{use}}`."))
    };
    match (&ready[..], routes) {
        ([], []) => Err(survey.absence(NO_PHONE)),
        ([route], _) => route.identified().await,
        ([], [route, ..]) => route.identified().await,
        _ => {
            let mut identified: FuturesUnordered<_> = ready.iter().map(|route| route.identified()).collect();
            let mut only: Option<Arc<Known>> = None;
            while let Some(known) = identified.next().await {
                let known = known.map_err(|_| several())?;
                if only.as_ref().is_some_and(|only| only.id != known.id) {
                    return Err(several());
                }
                only = Some(known);
            }
            only.ok_or_else(several)
        }
    }
}

fn names(routes: &[Route]) -> String {
    routes.iter().map(|route| quoted(&route.name)).collect::<Vec<_>>().join(", ")
}
