//! One version of one pack, from its bytes to a call of it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tapgate_devices::{Fleet, Reading};
use tapgate_home::{DeviceId, Loader};
use tapgate_sandbox::digest;
use tapgate_sandbox::wit::observe::Action;
use tapgate_shared::manifest::Manifest;
use tokio::sync::OnceCell;

use super::annotations::{Annotations, add_notes};
use super::observers::Backlog;
use crate::call::{Call, Handler, Kind, Tool, Trace};
use crate::capabilities::{Capabilities, Observed};
use crate::gate::Gate;
use crate::policy::Origin;
use crate::{Arguments, Error, Reply, Result};

pub(super) struct Pack {
    pub manifest: Arc<Manifest>,
    pub backlog: Backlog,
    pub annotations: Annotations,
    code: Code,
    loader: Arc<Loader>,
    fleet: Arc<Fleet>,
    loaded: OnceCell<tapgate_sandbox::Pack>,
}

pub(super) enum Code {
    Bundled(&'static [u8]),
    Installed { digest: String },
}

impl Pack {
    pub fn new(manifest: Arc<Manifest>, code: Code, loader: &Arc<Loader>, fleet: &Arc<Fleet>) -> Arc<Self> {
        let (backlog, annotations, loaded) = Default::default();
        let (loader, fleet) = (Arc::clone(loader), Arc::clone(fleet));
        Arc::new(Self { manifest, backlog, annotations, code, loader, fleet, loaded })
    }

    pub fn origin(&self) -> Origin {
        match &self.code {
            Code::Bundled(_) => Origin::Bundled,
            Code::Installed { digest } => Origin::ThirdParty { digest: digest.clone() },
        }
    }

    pub fn digest(&self) -> String {
        match &self.code {
            Code::Bundled(wasm) => digest(wasm),
            Code::Installed { digest } => digest.clone(),
        }
    }

    pub async fn load(&self) -> Result<&tapgate_sandbox::Pack> {
        let name = &self.manifest.name;
        let loading = self.loaded.get_or_try_init(|| async {
            let wasm = match &self.code {
                Code::Bundled(wasm) => Cow::Borrowed(*wasm),
                Code::Installed { digest } => Cow::Owned(self.loader.component(name, digest).await?),
            };
            self.loader
                .load(name, &wasm)
                .await
                .map_err(|fault| Error::failed(format!("The {name} pack {fault}.")))
        });
        loading.await
    }

    pub async fn run(
        &self,
        call: &Call,
        tool: &Arc<Tool>,
        arguments: &str,
        observed: Option<(Observed, DeviceId)>,
    ) -> Result<Reply> {
        let pack = self.load().await?;
        let gate = Gate::new(call.clone(), Arc::clone(tool), Arc::clone(&self.fleet));
        let lease = gate.lease().clone();
        let capabilities = Capabilities::new(call, tool, gate, observed);
        let time_up = call.tracker.time_up(Duration::from_millis(tool.manifest.timeout_ms.into()));
        let for_log = |printed: &str| call.printed_for_log(printed);
        let reply = tokio::select! {
            biased;
            reply = pack.call(tool.own_name(), arguments, Box::new(capabilities), time_up, for_log) => reply,
            never = lease.release_when_idle() => match never {},
        };
        reply.map_err(|fault| {
            Error::failed(format!(
                "{} was stopped: its pack {fault}. What it had done stays done.",
                tool.name()
            ))
        })
    }
}

#[async_trait]
impl Handler for Pack {
    async fn call(&self, call: &Call, tool: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        // What its observer has yet to hear of may be just what this call is about.
        if tool.kind != Kind::Observer {
            self.backlog.catch_up().await;
        }
        let mut reply = self.run(call, tool, &Value::Object(arguments).to_string(), None).await?;
        add_notes(call, &mut reply).await;
        Ok(reply)
    }

    fn observe(self: Arc<Self>, call: Call, observer: Arc<Tool>, action: Action, trace: Trace) {
        self.backlog.push(Arc::clone(&self).tell(call, observer, action, trace));
    }

    async fn annotate(
        &self,
        call: &Call,
        observer: &Arc<Tool>,
        device: &DeviceId,
        screen: &Reading,
    ) -> Result<Vec<String>> {
        self.notes_for(call, observer, device, screen).await
    }
}
