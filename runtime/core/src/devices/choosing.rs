//! From what a caller wrote, or left out, to one phone.

use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::fleet::{Known, Route};
use super::{AdbAccess, Link};
use crate::text::quoted;
use crate::{Error, Result, Runtime};

/// What to say when adb lists nothing.
pub const NO_PHONE: &str = "No phone is attached. Plug one in with USB debugging on, start an emulator, or run \
                                   `tapgate connect HOST:PORT`. To try tapgate with no phone, use `tapgate stdio --virtual`.";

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

    /// `wanted` is a serial, a hardware serial or the owner's name for a phone.
    pub(crate) async fn choose_device(&self, adb: &AdbAccess, wanted: Option<&str>) -> Result<Chosen> {
        let routes = self.routes(adb).await?;
        let known = match wanted {
            Some(wanted) => self.named(&routes, wanted).await?,
            None => only(&routes).await?,
        };
        Ok(Chosen::among(&routes, known))
    }

    /// Also for a phone that is away, if the owner has named it, paused it or made a rule for it.
    pub(crate) async fn device_id(&self, adb: &AdbAccess, wanted: &str) -> Result<String> {
        let tables = self.tables();
        let named =
            tables.device_names.iter().find(|(id, name)| *name == wanted || *id == wanted).map(|(id, _)| id);
        let ruled = tables
            .policy
            .rules
            .iter()
            .filter_map(|rule| rule.narrowing.device.as_ref())
            .find(|id| *id == wanted);
        match named.or(tables.policy.paused.get(wanted)).or(ruled) {
            Some(id) => Ok(id.clone()),
            None => Ok(self.choose_device(adb, Some(wanted)).await?.id),
        }
    }

    async fn named(&self, routes: &[Route], wanted: &str) -> Result<Arc<Known>> {
        if let Some(route) = routes.iter().find(|route| route.listing.serial == wanted) {
            return route.identified().await;
        }
        let tables = self.tables();
        // In the order in which they answer, so that a hung phone delays no other.
        let mut identified: FuturesUnordered<_> = routes.iter().map(Route::identified).collect();
        while let Some(known) = identified.next().await {
            if let Ok(known) = known
                && (known.id == wanted
                    || tables.device_names.get(&known.id).is_some_and(|name| name == wanted))
            {
                return Ok(known);
            }
        }
        let others = if routes.is_empty() {
            NO_PHONE.into()
        } else {
            format!("Attach it, or choose from: {}.", serials(routes))
        };
        Err(Error::unreachable(format!("`device` {} is not attached. {others}", quoted(wanted))))
    }
}

impl Chosen {
    pub(super) fn among(routes: &[Route], known: Arc<Known>) -> Self {
        let leads_there = |route: &&Route| route.known().is_some_and(|other| other.id == known.id);
        let mut routes: Vec<Route> = routes.iter().filter(leads_there).cloned().collect();
        routes.sort_by_key(Route::is_wireless);
        Self { id: known.id.clone(), known, routes }
    }
}

async fn only(routes: &[Route]) -> Result<Arc<Known>> {
    let ready: Vec<&Route> = routes.iter().filter(|route| route.listing.is_ready()).collect();
    let several = || {
        let serials = serials(routes);
        Error::invalid(format!(
            "Several phones are attached: {serials}. Give `device`, or choose one with `devices {{use}}`."
        ))
    };
    match (&ready[..], routes) {
        ([], []) => Err(Error::unreachable(NO_PHONE)),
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

fn serials(routes: &[Route]) -> String {
    routes.iter().map(|route| quoted(&route.listing.serial)).collect::<Vec<_>>().join(", ")
}
