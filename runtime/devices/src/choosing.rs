//! From what a caller wrote, or left out, to one phone.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_home::{Change, DeviceId, DeviceName, Error, Result, WirelessPhone, check_name};
use tapgate_shared::text::quoted;

use crate::fleet::{Known, Phones, Route, Survey};
use crate::servers::Await;

/// What to say when adb lists nothing.
pub const NO_PHONE: &str = "No phone is attached. Plug one in with USB debugging on, start an emulator, or run \
                                   `tapgate connect HOST:PORT`. To try tapgate with no phone, use `tapgate stdio --virtual`.";

/// How long a call waits for its wireless phone to be found again. It leaves the call time to run.
const RECONNECTING: Duration = Duration::from_secs(3);

/// Marks an id where it has to travel as text, as a session's choice does from one host to the next.
const ID_MARK: char = '#';

/// Which phone a caller means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Wanted {
    /// This device and no other, even where one clone's id is the other's serial.
    Id(DeviceId),
    /// A route's name, a device's id or the owner's name for a phone.
    Written(String),
}

#[derive(Debug)]
pub enum NotChosen {
    /// None was named. It holds the names of the routes.
    Several(String),
    Failed(Error),
}

pub struct Chosen {
    pub known: Arc<Known>,
    /// Every route to it, the best first.
    pub(crate) routes: Vec<Route>,
}

impl Phones {
    /// A remembered wireless phone that is away is looked for.
    pub async fn choose(&self, wanted: Option<&Wanted>) -> Result<Chosen, NotChosen> {
        let error = match self.choose_attached(wanted).await {
            Err(NotChosen::Failed(error)) if error.is_unreachable() && !self.tables().wireless.is_empty() => {
                error
            }
            chosen => return chosen,
        };
        let Ok(survey) = self.survey(Await::Sound).await else { return Err(error.into()) };
        let mut missing = self.missing_wireless(&survey.routes);
        missing.retain(|(id, _)| wanted.is_none_or(|wanted| self.is_called(id, wanted)));
        if self.reconnect(missing, RECONNECTING).await {
            self.choose_attached(wanted).await
        } else {
            Err(error.into())
        }
    }

    /// Also for a phone that is away, if the owner has named, paused or connected it, or made a rule for it.
    pub async fn device_id(&self, written: &str) -> Result<DeviceId> {
        let wanted = &Wanted::written(written);
        let attached = self.survey(Await::Sound).await.unwrap_or_default().routes;
        if let Some(route) = attached.iter().find(|route| *route.name == *written && route.listing.is_ready())
            && let Ok(known) = route.identified().await
        {
            return Ok(known.id.clone());
        }
        let tables = self.tables();
        let ruled = tables.policy.rules.iter().filter_map(|rule| rule.narrowing.device.as_ref());
        let ruled =
            tables.policy.paused.iter().chain(&tables.policy.taken_over).chain(ruled).cloned().map(DeviceId);
        let mut ids = tables.device_names.keys().cloned().chain(ruled).chain(tables.wireless.keys().cloned());
        match ids.find(|id| self.is_called(id, wanted)) {
            Some(id) => Ok(id),
            None => Ok(self.choose_attached(Some(wanted)).await?.known.id.clone()),
        }
    }

    /// The name then works wherever a serial does. With no name, the phone loses the one it has.
    pub async fn name(&self, device: &str, name: Option<&str>) -> Result<()> {
        let id = self.device_id(device).await?;
        if let Some(name) = name {
            check_name("A phone's", name)?;
            if self.device_id(name).await.is_ok_and(|holder| holder != id) {
                return Err(Error::invalid(format!("Another phone is called {name}. Choose another name.")));
            }
        }
        let change = Change::device_name(id, name.map(|name| DeviceName(name.into())));
        self.fleet.store.administer(change, "name", json!({"device": device, "name": name})).await
    }

    pub(crate) async fn choose_attached(&self, wanted: Option<&Wanted>) -> Result<Chosen, NotChosen> {
        let survey = self.survey(Await::Sound).await?;
        match self.choose_from(&survey, wanted).await {
            Err(NotChosen::Failed(error)) if error.is_unreachable() && survey.is_partial => {
                self.choose_from(&self.survey(Await::All).await?, wanted).await
            }
            chosen => chosen,
        }
    }

    async fn choose_from(&self, survey: &Survey, wanted: Option<&Wanted>) -> Result<Chosen, NotChosen> {
        let known = match wanted {
            Some(wanted) => self.named(survey, wanted).await?,
            None => only(survey).await?,
        };
        Ok(Chosen::among(&survey.routes, known))
    }

    async fn named(&self, survey: &Survey, wanted: &Wanted) -> Result<Arc<Known>> {
        let text = wanted.text();
        let routes = &survey.routes;
        let listed = routes.iter().find(|route| wanted.is_written(&route.name));
        if let Some(route) = listed.filter(|route| route.listing.is_ready()) {
            let (known, server) = (route.identified().await?, route.key.server.to_string());
            let is_anothers = |(id, phone): (&DeviceId, &WirelessPhone)| {
                phone.address == text && phone.server == server && *id != known.id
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
                "The phone that was connected at {text} is away, and another is there now. To use that one, its \
                 owner can run `tapgate connect {text}`."
            )));
        }
        let others = if routes.is_empty() {
            NO_PHONE.into()
        } else {
            format!("Attach it, or choose from: {}.", names(routes))
        };
        Err(survey.absence(&format!("`device` {} is not attached. {others}", quoted(text))))
    }

    /// A wireless phone keeps answering to the address that the owner connected it at.
    fn is_called(&self, id: &DeviceId, wanted: &Wanted) -> bool {
        let tables = self.tables();
        let is_plain = tables.cloned_serials.get(&id.0).is_none_or(|holder| *holder == id.0);
        matches!(wanted, Wanted::Id(wanted) if wanted == id)
            || (is_plain && wanted.is_written(id))
            || self.is_emulator_called(id, wanted)
            || tables.device_names.get(id).is_some_and(|name| wanted.is_written(name))
            || tables.wireless.get(id).is_some_and(|phone| wanted.is_written(&phone.address))
    }
}

impl Wanted {
    pub fn written(text: &str) -> Self {
        text.strip_prefix(ID_MARK)
            .map_or_else(|| Self::Written(text.into()), |id| Self::Id(DeviceId(id.into())))
    }

    pub(crate) fn is_written(&self, name: &str) -> bool {
        matches!(self, Self::Written(text) if text == name)
    }

    pub(crate) fn text(&self) -> &str {
        let (Self::Id(DeviceId(text)) | Self::Written(text)) = self;
        text
    }
}

impl From<String> for Wanted {
    fn from(text: String) -> Self {
        Self::written(&text)
    }
}

impl From<Wanted> for String {
    fn from(wanted: Wanted) -> Self {
        match wanted {
            Wanted::Id(id) => format!("{ID_MARK}{id}"),
            Wanted::Written(text) => text,
        }
    }
}

impl From<Error> for NotChosen {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<NotChosen> for Error {
    fn from(why: NotChosen) -> Self {
        match why {
            NotChosen::Several(names) => Self::invalid(format!(
                "Several phones are attached: {names}. Give `device`, or choose one with `devices {{use}}`."
            )),
            NotChosen::Failed(error) => error,
        }
    }
}

impl Chosen {
    pub(crate) fn among(routes: &[Route], known: Arc<Known>) -> Self {
        let leads_there = |route: &&Route| {
            route
                .known()
                .is_some_and(|other| other.id == known.id && other.identity.boot_id == known.identity.boot_id)
        };
        let mut routes: Vec<Route> = routes.iter().filter(leads_there).cloned().collect();
        routes.sort_by_key(Route::is_wireless);
        Self { known, routes }
    }
}

impl Survey {
    /// The phone may be behind a server that gave no list.
    fn absence(&self, message: &str) -> Error {
        let failures = self.failures.iter().map(|(_, failure)| format!(" {failure}"));
        Error::unreachable(format!("{message}{}", failures.collect::<String>()))
    }
}

async fn only(survey: &Survey) -> Result<Arc<Known>, NotChosen> {
    let routes = &survey.routes[..];
    let ready: Vec<&Route> = routes.iter().filter(|route| route.listing.is_ready()).collect();
    let several = || NotChosen::Several(names(routes));
    match (&ready[..], routes) {
        ([], []) => Err(survey.absence(NO_PHONE).into()),
        (&[route], _) | (&[], [route, ..]) => Ok(route.identified().await?),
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
