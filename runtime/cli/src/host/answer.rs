//! Each request as a call of the runtime.

use std::sync::atomic::Ordering;

use anyhow::{Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tapgate_runtime::{AdbAccess, PackUpload, Session, SessionOptions};

use super::serve::Shared;
use super::{Examination, PackRequest, Request, Status};

impl Shared {
    pub(super) async fn answer(&self, adb: Result<AdbAccess, String>, request: Request) -> Result<Value> {
        let runtime = &self.runtime;
        let adb = || adb.clone().map_err(anyhow::Error::msg);
        let adb_for =
            |device: &Option<String>| if device.is_some() { adb() } else { Ok(AdbAccess::default()) };
        Ok(match request {
            Request::Mcp(..) | Request::Stop => bail!("That request is for the connection, not the runtime."),
            Request::Status => json!(self.status(&adb()?).await),
            Request::Console => json!(self.console_link(adb()?).await?),
            Request::Call { tool, arguments, device } => {
                tapgate_mcp::reply_to_json(self.session(adb()?, device)?.call(&tool, arguments).await)
            }
            Request::CallAsOwner { pack, tool, arguments, device } => tapgate_mcp::reply_to_json(
                self.session(adb()?, device)?.call_as_owner(&pack, &tool, arguments).await?,
            ),
            Request::Tools => {
                runtime.await_tools().await;
                json!(self.session(AdbAccess::default(), None)?.tools())
            }
            Request::Devices => json!(runtime.devices(&adb()?).await?),
            Request::NameDevice { device, name } => {
                json!(runtime.name_device(&adb()?, &device, name.as_deref()).await?)
            }
            Request::ReleaseDevice { device } => json!(runtime.release_device(&adb()?, &device).await?),
            Request::Disconnect { device } => json!(runtime.disconnect(&adb()?, &device).await?),
            Request::Connect { address } => json!(runtime.connect(&adb()?, &address).await?),
            Request::Pair { address, code } => json!(runtime.pair(&adb()?, &address, &code).await?),
            Request::HttpPort => json!(tapgate_mcp::HttpSettings::of(runtime)?.port),
            Request::Examine { device } => json!(self.examine(&adb()?, device.as_deref()).await?),
            Request::Writes(on) => json!(runtime.set_writes(on).await?),
            Request::Pause { device } => json!(runtime.pause(&adb_for(&device)?, device.as_deref()).await?),
            Request::Resume { device } => json!(runtime.resume(&adb_for(&device)?, device.as_deref()).await?),
            Request::Permit { tool, narrowing, verdict } => {
                json!(runtime.permit(&adb_for(&narrowing.device)?, &tool, narrowing, verdict).await?)
            }
            Request::Permissions => json!(runtime.permissions()),
            Request::ListApp { package, standing } => json!(runtime.list_app(&package, standing).await?),
            Request::UnlistApp { package, standing } => json!(runtime.unlist_app(&package, standing).await?),
            Request::Requests => json!(runtime.requests()),
            Request::Answer { id, answer } => json!(runtime.answer(&id, answer)?),
            Request::Secrets => json!(runtime.secrets()),
            Request::SetSecret { name, app, value } => json!(runtime.set_secret(&name, &app, value).await?),
            Request::RemoveSecret { name } => json!(runtime.remove_secret(&name).await?),
            Request::Tokens => json!(runtime.tokens()),
            Request::CreateToken { client } => json!(runtime.create_token(&client).await?),
            Request::RotateToken { client } => json!(runtime.rotate_token(&client).await?),
            Request::RevokeToken { client } => json!(runtime.revoke_token(&client).await?),
            Request::Server(request) => self.answer_server(request).await?,
            Request::Pack(request) => self.answer_pack(request).await?,
            Request::Activity { limit } => json!(runtime.activity(limit).await?),
            Request::Library(request) => request.answer(runtime).await?,
            Request::UndoStack => json!(runtime.undo_stack().await?),
            Request::Undo { id } => json!(runtime.undo(&adb()?, id).await?),
            Request::ForgetUndo { id } => json!(runtime.forget_undo(id).await?),
        })
    }

    async fn answer_pack(&self, request: PackRequest) -> Result<Value> {
        let runtime = &self.runtime;
        Ok(match request {
            PackRequest::Install { wasm_base64, source, signature, key } => {
                json!(
                    runtime
                        .install_pack(PackUpload {
                            wasm: BASE64_STANDARD.decode(wasm_base64)?,
                            source,
                            signature,
                            key
                        })
                        .await?
                )
            }
            PackRequest::List => json!(runtime.packs()),
            PackRequest::Review { name } => json!(runtime.review_pack(&name)?),
            PackRequest::Approve { name, digest, observes } => {
                json!(runtime.approve_pack(&name, &digest, observes).await?)
            }
            PackRequest::Enable { name, enabled } => json!(runtime.enable_pack(&name, enabled).await?),
            PackRequest::Observe { name, observes } => {
                json!(runtime.let_pack_observe(&name, observes).await?)
            }
            PackRequest::Revoke { name } => json!(runtime.revoke_pack(&name).await?),
            PackRequest::Rollback { name } => json!(runtime.roll_back_pack(&name).await?),
            PackRequest::Remove { name } => json!(runtime.remove_pack(&name).await?),
        })
    }

    fn session(&self, adb: AdbAccess, device: Option<String>) -> Result<Session> {
        let options = SessionOptions { client: Some("cli".into()), packs: Vec::new(), device, adb };
        let mut sessions = self.sessions.lock();
        if let Some(session) = sessions.get(&options) {
            return Ok(session.clone());
        }
        let session = self.runtime.open_session(options.clone())?;
        Ok(sessions.entry(options).or_insert(session).clone())
    }

    async fn status(&self, adb: &AdbAccess) -> Status {
        let devices = self.runtime.devices(adb).await;
        let permissions = self.runtime.permissions();
        let http = self.http.follow_config().await;
        Status {
            version: env!("CARGO_PKG_VERSION").into(),
            pid: std::process::id(),
            home: self.runtime.home().path().into(),
            clients: self.clients.load(Ordering::Relaxed),
            jobs: self.runtime.running_jobs(),
            writes: permissions.writes,
            paused: permissions.paused,
            problem: devices.as_ref().err().map(ToString::to_string),
            devices: devices.unwrap_or_default(),
            config_is_valid: self.runtime.check_config().is_ok(),
            http_problem: http.as_ref().err().map(ToString::to_string),
            http_url: http.unwrap_or_default(),
        }
    }

    async fn examine(&self, adb: &AdbAccess, device: Option<&str>) -> Result<Examination> {
        let (identity, examination) = self.runtime.examine(adb, device).await?;
        let steps = examination.steps.into_iter().map(|step| {
            let outcome = step.outcome.map_err(|error| error.to_string());
            (step.driver.into(), step.step.into(), step.took.as_secs_f64() * 1000.0, outcome)
        });
        Ok(Examination {
            steps: steps.collect(),
            disagreements: examination.disagreements,
            model: identity.model,
            android: format!("{} (API {})", identity.release, identity.api),
        })
    }
}
