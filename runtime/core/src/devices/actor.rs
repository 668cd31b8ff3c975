//! One actor for each phone. It holds the driver, the refs and the latest tree; callers do the I/O.

use std::sync::Arc;
use std::time::{Duration, Instant};

use actix::{Actor, Addr, Context, Handler, Message};
use parking_lot::Mutex;
use tapgate_android::{Apps, Driver, DriverSettings, Transport, Tree, open_driver};
use tokio::sync::OwnedSemaphorePermit;

use super::choosing::Chosen;
use super::fleet::{Known, RouteKey};
use super::lease::Turnstile;
use super::refs::{Fingerprints, RefTable};
use super::{Reading, RefCounter, snapshot};
use crate::{Error, Result, Runtime};

const FIRST_BACK_OFF: Duration = Duration::from_millis(50);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(5);

/// What outlasts the actor's death.
pub(super) struct Device {
    life: Mutex<Life>,
    turnstile: Arc<Turnstile>,
}

struct Life {
    actor: Addr<DeviceActor>,
    born: Instant,
    back_off: Duration,
}

/// A call's hold on its phone.
#[derive(Clone)]
pub(crate) struct Link {
    pub known: Arc<Known>,
    /// Of the route in use, as the caller writes it.
    pub name: Arc<str>,
    pub transport: Transport,
    pub driver: Arc<dyn Driver>,
    pub apps: Apps,
    /// The tree that any call read last.
    pub latest: Option<Arc<Reading>>,
    pub(super) turnstile: Arc<Turnstile>,
    actor: Addr<DeviceActor>,
    refs: Arc<RefCounter>,
}

impl Runtime {
    pub(super) async fn link_to(&self, Chosen { id, known, routes }: Chosen) -> Result<Link> {
        let device = self.device(&id);
        let actor = device.actor(self).await;
        let open = Open {
            routes: routes.iter().map(|route| (route.key.clone(), route.transport.clone())).collect(),
            known: Arc::clone(&known),
            settings: self.config.current()?.driver_settings(),
        };
        let (Attachment { route: in_use, transport, driver, .. }, latest) = actor.send(open).await??;
        let name =
            routes.iter().find(|route| route.key == in_use).map_or(&id, |route| &route.name)[..].into();
        let apps = Apps::new(transport.clone(), &known.identity);
        let turnstile = Arc::clone(&device.turnstile);
        Ok(Link {
            known,
            name,
            transport,
            driver,
            apps,
            latest,
            turnstile,
            actor,
            refs: Arc::clone(&self.refs),
        })
    }
}

impl Device {
    pub fn new(runtime: &Runtime) -> Self {
        Self { life: Mutex::new(Life::begin(runtime, FIRST_BACK_OFF)), turnstile: Arc::default() }
    }

    /// The actor, recreated if it has died: at once if it had lived a while, else after a growing pause.
    async fn actor(&self, runtime: &Runtime) -> Addr<DeviceActor> {
        loop {
            let pause = {
                let mut life = self.life.lock();
                let age = life.born.elapsed();
                if life.actor.connected() {
                    return life.actor.clone();
                }
                if age >= life.back_off {
                    let back_off = if age > 2 * LONGEST_BACK_OFF {
                        FIRST_BACK_OFF
                    } else {
                        LONGEST_BACK_OFF.min(2 * life.back_off)
                    };
                    *life = Life::begin(runtime, back_off);
                    return life.actor.clone();
                }
                life.back_off - age
            };
            tokio::time::sleep(pause).await;
        }
    }
}

impl Life {
    fn begin(runtime: &Runtime, back_off: Duration) -> Self {
        let actor = DeviceActor {
            attachment: None,
            table: RefTable::default(),
            counter: Arc::clone(&runtime.refs),
            latest: None,
        };
        Self { actor: runtime.actors.spawn(actor), born: Instant::now(), back_off }
    }
}

impl Link {
    /// One of the phone's services, as in `link.service(Logs::new)`.
    pub fn service<T>(&self, new: fn(Transport, &tapgate_android::Identity) -> T) -> T {
        new(self.transport.clone(), &self.known.identity)
    }

    pub fn is_wireless(&self) -> bool {
        super::fleet::is_wireless(self.transport.serial())
    }

    /// The tree as packs see it, with its refs.
    pub async fn observe(&mut self, tree: Tree) -> Result<Arc<Reading>> {
        let reading = snapshot::of(tree);
        let fingerprints = Fingerprints::of(&reading);
        let reading = self.actor.send(Observe { reading, fingerprints }).await?;
        self.refs.secure().await;
        self.latest = Some(Arc::clone(&reading));
        Ok(reading)
    }

    /// Waits for the write lease, and lets go of the driver, which ends its helper.
    pub(super) async fn rest(self) -> Result<OwnedSemaphorePermit> {
        let lease = self.turnstile.enter().await?;
        self.actor.send(Detach).await?;
        Ok(lease)
    }
}

struct DeviceActor {
    attachment: Option<Attachment>,
    table: RefTable,
    counter: Arc<RefCounter>,
    latest: Option<Arc<Reading>>,
}

#[derive(Clone)]
struct Attachment {
    route: RouteKey,
    settings: DriverSettings,
    transport: Transport,
    driver: Arc<dyn Driver>,
}

impl Actor for DeviceActor {
    type Context = Context<Self>;
}

#[derive(Message)]
#[rtype("Result<(Attachment, Option<Arc<Reading>>)>")]
struct Open {
    routes: Vec<(RouteKey, Transport)>,
    known: Arc<Known>,
    settings: DriverSettings,
}

#[derive(Message)]
#[rtype("Arc<Reading>")]
struct Observe {
    reading: Reading,
    fingerprints: Fingerprints,
}

#[derive(Message)]
#[rtype("()")]
struct Detach;

impl Handler<Open> for DeviceActor {
    type Result = Result<(Attachment, Option<Arc<Reading>>)>;

    fn handle(&mut self, Open { routes, known, settings }: Open, _: &mut Context<Self>) -> Self::Result {
        // A route that works is kept, even when a better one turns up: changing restarts the helper.
        let serves = |attachment: &Attachment| {
            attachment.settings == settings && routes.iter().any(|(route, _)| *route == attachment.route)
        };
        let attachment = match self.attachment.take().filter(serves) {
            Some(attachment) => attachment,
            None => {
                let (route, transport) =
                    routes.into_iter().next().ok_or_else(|| Error::unreachable(super::NO_PHONE))?;
                Attachment {
                    driver: open_driver(transport.clone(), &known.identity, settings),
                    route,
                    settings,
                    transport,
                }
            }
        };
        Ok((self.attachment.insert(attachment).clone(), self.latest.clone()))
    }
}

impl Handler<Observe> for DeviceActor {
    type Result = Arc<Reading>;

    fn handle(
        &mut self,
        Observe { mut reading, fingerprints }: Observe,
        _: &mut Context<Self>,
    ) -> Self::Result {
        for (node, number) in self.table.assign(fingerprints, || self.counter.next()) {
            reading.snapshot.nodes[node].ref_ = Some(number);
        }
        Arc::clone(self.latest.insert(Arc::new(reading)))
    }
}

impl Handler<Detach> for DeviceActor {
    type Result = ();

    fn handle(&mut self, _: Detach, _: &mut Context<Self>) {
        self.attachment = None;
    }
}

#[cfg(test)]
mod tests {
    use tapgate_virtual_phone::VirtualServer;

    use super::*;
    use crate::AdbAccess;

    #[derive(Message)]
    #[rtype("()")]
    struct Panic;

    impl Handler<Panic> for DeviceActor {
        type Result = ();

        fn handle(&mut self, _: Panic, _: &mut Context<Self>) {
            panic!("on purpose");
        }
    }

    #[tokio::test]
    async fn an_actor_that_panics_is_recreated_and_harms_no_other() {
        let (server, (runtime, _home)) = (VirtualServer::start().unwrap(), Runtime::for_test().await);
        let _phones = [server.attach("a"), server.attach("b")];
        let adb = AdbAccess { server: Some(server.address().to_string()), program: None };
        let refs = async |serial| {
            let mut link = runtime.link(&adb, Some(serial)).await.unwrap();
            let snapshot = link.observe(link.driver.tree().await.unwrap()).await.unwrap();
            (snapshot.nodes.iter().filter_map(|node| node.ref_).collect::<Vec<_>>(), link.actor)
        };
        let (others, _) = refs("b").await;
        let mut newest = 0;
        for _ in 0..3 {
            let (given, actor) = refs("a").await;
            assert!(given[0] > newest, "a ref was given twice");
            newest = given.into_iter().max().unwrap();
            actor.send(Panic).await.unwrap_err();
            while actor.connected() {
                tokio::task::yield_now().await;
            }
        }
        assert_eq!(refs("b").await.0, others);
    }
}
