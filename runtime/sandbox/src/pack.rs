//! One call of a pack, in an instance of its own.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::Semaphore;
use wasmtime::component::{Component, HasSelf, Linker, ResourceTable};
use wasmtime::{Engine, Store, Trap, UpdateDeadline};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::bindings::{Pack as World, PackPre};
use crate::limits::{Limiter, MOST_COPIED_BYTES, MOST_HANDLES, MOST_RANDOM_BYTES};
use crate::log::Log;
use crate::pool::{self, POOLED_CALLS};
use crate::ticker::Ticker;
use crate::wit::types::Reply;
use crate::{Cache, Capabilities, MOST_MEMORY_BYTES, MOST_REPLY_BYTES};

/// Describing is building some JSON, after an interpreter's start at worst.
const DESCRIBE_LIMIT: Duration = Duration::from_secs(5);

/// How much of a crashed pack's log goes into the message.
const LAST_WORDS: usize = 400;

/// Room for wasmtime's chain of causes, with names of a sensible length.
const LONGEST_CAUSE: usize = 600;

pub struct Sandbox {
    cache: Cache,
    pool: Option<Engine>,
    shared: Arc<Shared>,
}

struct Shared {
    ticker: Ticker,
    pool_room: Semaphore,
    unpooled: Engine,
}

/// A compiled pack, ready to be called any number of times at once.
#[derive(Clone)]
pub struct Pack {
    name: Arc<str>,
    prepared: PackPre<Instance>,
    /// If `prepared` is in the pool: the same outside it, made when the pool is first found full.
    overflow: Option<Arc<OnceLock<Linked>>>,
    shared: Arc<Shared>,
}

type Linked = Result<PackPre<Instance>, Fault>;

/// Why a pack gave no answer. Each reads on from the pack's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("is not a tapgate pack: {0}")]
    NotAPack(String),
    #[error("could not be compiled: {0}")]
    Compile(String),
    #[error("ran past its time limit of {0:?}")]
    Time(Duration),
    #[error("asked for more than {} MiB of memory", MOST_MEMORY_BYTES >> 20)]
    Memory,
    #[error("overflowed its stack")]
    Stack,
    #[error("gave more than {} MiB of output", MOST_REPLY_BYTES >> 20)]
    Output,
    #[error("used a capability while describing itself")]
    NoCapabilities,
    #[error("crashed: {0}")]
    Crash(String),
    #[error("could not be run: {0}")]
    Host(String),
}

pub(crate) struct Instance {
    wasi: WasiCtx,
    handles: ResourceTable,
    limiter: Limiter,
    capabilities: Option<Box<dyn Capabilities>>,
}

impl Sandbox {
    pub fn new(cache: Cache) -> Result<Self, Fault> {
        let (pool, unpooled) = (pool::engine(), cache.engine().clone());
        let ticker = Ticker::start(pool.iter().chain([&unpooled]).cloned().collect()).map_err(Fault::host)?;
        let shared = Arc::new(Shared { ticker, pool_room: Semaphore::new(POOLED_CALLS), unpooled });
        Ok(Self { cache, pool, shared })
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The pack with this digest, or `None` if the cache lacks it. `name` is for the log.
    pub fn load(&self, name: &str, digest: &str) -> Result<Option<Pack>, Fault> {
        let pooled = self.pool.as_ref().and_then(|pool| self.cache.component(pool, digest));
        let overflow = pooled.is_some().then(Arc::default);
        let Some(component) = pooled.or_else(|| self.cache.component(&self.shared.unpooled, digest)) else {
            return Ok(None);
        };
        let prepared = link(&component)?;
        Ok(Some(Pack { name: name.into(), prepared, overflow, shared: Arc::clone(&self.shared) }))
    }
}

fn link(component: &Component) -> Linked {
    let mut linker = Linker::new(component.engine());
    wasmtime_wasi::p2::add_to_linker_async(&mut linker).map_err(Fault::host)?;
    World::add_to_linker::<_, HasSelf<Instance>>(&mut linker, |state| state).map_err(Fault::host)?;
    linker.instantiate_pre(component).and_then(PackPre::new).map_err(Fault::not_a_pack)
}

impl Pack {
    /// The pack's manifest, as it gives it with no capability.
    pub async fn describe(&self) -> Result<String, Fault> {
        let describe = async |world: World, store: &mut Store<Instance>| {
            world.tapgate_host_provider().call_describe(store).await
        };
        let time_up = async {
            tokio::time::sleep(DESCRIBE_LIMIT).await;
            DESCRIBE_LIMIT
        };
        let manifest = self.run(None, time_up, str::to_owned, describe).await?;
        if manifest.len() > MOST_REPLY_BYTES { Err(Fault::Output) } else { Ok(manifest) }
    }

    /// The pack is stopped when `time_up` gives the limit that it has passed, or when the future is dropped.
    /// `for_log` gives what may be kept of what it prints.
    pub async fn call(
        &self,
        name: &str,
        arguments: &str,
        capabilities: Box<dyn Capabilities>,
        time_up: impl Future<Output = Duration>,
        for_log: impl FnOnce(&str) -> String,
    ) -> Result<Reply, Fault> {
        let call = async |world: World, store: &mut Store<Instance>| {
            world.tapgate_host_provider().call_call(store, name, arguments).await
        };
        let reply = self.run(Some(capabilities), time_up, for_log, call).await?;
        if reply.size() > MOST_REPLY_BYTES { Err(Fault::Output) } else { Ok(reply) }
    }

    async fn run<T>(
        &self,
        capabilities: Option<Box<dyn Capabilities>>,
        time_up: impl Future<Output = Duration>,
        for_log: impl FnOnce(&str) -> String,
        export: impl AsyncFnOnce(World, &mut Store<Instance>) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        // Before the store, so that it is given back after the store's slots.
        let room = self.overflow.as_ref().map(|_| self.shared.pool_room.try_acquire());
        let prepared = match (&room, &self.overflow) {
            (Some(Err(_)), Some(overflow)) => {
                overflow.get_or_init(|| self.unpooled()).as_ref().map_err(Clone::clone)?
            }
            _ => &self.prepared,
        };
        let log = Log::default();
        let mut store = Self::store(prepared.engine(), capabilities, &log);
        let _ticking = self.shared.ticker.keep_ticking();
        // Epochs do not interrupt a call to the host, such as a sleep, so the limit is on the wall clock.
        let running = async {
            let world = prepared.instantiate_async(&mut store).await?;
            export(world, &mut store).await
        };
        let outcome = tokio::select! {
            biased;
            outcome = running => Ok(outcome),
            limit = time_up => Err(Fault::Time(limit)),
        };
        let log = log.text();
        if !log.is_empty() {
            tracing::info!(pack = &*self.name, log = for_log(&log).as_str());
        }
        outcome?.map_err(|error| Fault::of_call(&error, &log))
    }

    fn unpooled(&self) -> Linked {
        let native = self.prepared.instance_pre().component().serialize().map_err(Fault::host)?;
        #[expect(unsafe_code, reason = "it is the code that is loaded already")]
        let component = unsafe { Component::deserialize(&self.shared.unpooled, native) };
        link(&component.map_err(Fault::host)?)
    }

    fn store(engine: &Engine, capabilities: Option<Box<dyn Capabilities>>, log: &Log) -> Store<Instance> {
        let wasi = WasiCtx::builder()
            .stdout(log.clone())
            .stderr(log.clone())
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .max_random_size(MOST_RANDOM_BYTES)
            .build();
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MOST_HANDLES);
        let mut store =
            Store::new(engine, Instance { wasi, handles, limiter: Limiter::default(), capabilities });
        store.limiter(|state| &mut state.limiter);
        store.set_hostcall_fuel(MOST_COPIED_BYTES);
        store.set_epoch_deadline(1);
        // tokio's own yield lets timers and sockets go first, which a plain wake-up does not.
        store.epoch_deadline_callback(|_| {
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        store
    }
}

impl Fault {
    pub(crate) fn host(error: impl std::fmt::Display) -> Self {
        Self::Host(format!("{error:#}"))
    }

    pub(crate) fn not_a_pack(error: wasmtime::Error) -> Self {
        // It quotes names that the pack chose, and is bound for the owner's terminal.
        let cause = format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ");
        let plain =
            |character: char| if character.is_ascii() && !character.is_control() { character } else { '?' };
        Self::NotAPack(cause.chars().take(LONGEST_CAUSE).map(plain).collect())
    }

    fn of_call(error: &wasmtime::Error, log: &str) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        if error.downcast_ref::<Trap>() == Some(&Trap::StackOverflow) {
            return Self::Stack;
        }
        let cause = error.root_cause().to_string();
        // wasmtime has no public type for this one.
        if cause.contains("hostcall") {
            return Self::Output;
        }
        let last_words = &log[log.ceil_char_boundary(log.len().saturating_sub(LAST_WORDS))..];
        Self::Crash(if log.is_empty() { cause } else { format!("{cause}, after logging {last_words:?}") })
    }
}

impl Instance {
    pub(crate) fn capabilities(&mut self) -> Result<&mut dyn Capabilities, Fault> {
        match &mut self.capabilities {
            Some(capabilities) => Ok(capabilities.as_mut()),
            None => Err(Fault::NoCapabilities),
        }
    }
}

impl WasiView for Instance {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.handles }
    }
}
