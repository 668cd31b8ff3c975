//! What the page may ask for, each as a call of the runtime.

use serde::Deserialize;
use serde_json::{Value, json};
use tapgate_runtime::{
    AdbAccess, Answer, AppStanding, Arguments, Edit, Error, ItemId, Narrowing, Query, Result, SessionOptions,
    Verdict, Via,
};

use crate::Subject;
use crate::servers::ServerOperation;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Operation {
    Devices,
    Pause { device: Option<String> },
    Resume { device: Option<String> },
    Requests,
    Answer { id: String, answer: Answer },
    Activity { limit: u32 },
    UndoStack,
    Undo { id: u32 },
    ForgetUndo { id: u32 },
    Packs,
    ReviewPack { name: String },
    ApprovePack { name: String, digest: String, observes: bool },
    EnablePack { name: String, enabled: bool },
    LetPackObserve { name: String, observes: bool },
    RevokePack { name: String },
    RollBackPack { name: String },
    RemovePack { name: String },
    Permissions,
    Writes { on: bool },
    Permit { tool: String, narrowing: Narrowing, verdict: Option<Verdict> },
    ListApp { package: String, standing: AppStanding },
    UnlistApp { package: String, standing: AppStanding },
    Clients,
    Http { on: bool },
    CreateToken { client: String },
    RotateToken { client: String },
    RevokeToken { client: String },
    Servers { operation: ServerOperation },
    Learned { device: String, after: String },
    ForgetLearned { device: String, what: String },
    SearchLibrary { query: Query },
    Bundles,
    Item { id: ItemId },
    EditLibrary { edit: Edit },
    DeleteItem { id: String },
}

impl Subject {
    pub(crate) async fn operate(&self, adb: AdbAccess, operation: Operation) -> Result<Value> {
        use Operation::*;
        let runtime = &self.runtime;
        Ok(match operation {
            Devices => json!(runtime.devices(&adb).await?),
            Pause { device } => json!(runtime.pause(&adb, device.as_deref()).await?),
            Resume { device } => json!(runtime.resume(&adb, device.as_deref()).await?),
            Requests => json!(runtime.requests()),
            Answer { id, answer } => json!(runtime.answer(&id, answer)?),
            Activity { limit } => json!(runtime.activity(limit).await?),
            UndoStack => json!(runtime.undo_stack().await?),
            Undo { id } => json!(runtime.undo(&adb, Some(id)).await?),
            ForgetUndo { id } => json!(runtime.forget_undo(Some(id)).await?),
            Packs => json!(runtime.packs()),
            ReviewPack { name } => json!(runtime.review_pack(&name)?),
            ApprovePack { name, digest, observes } => {
                json!(runtime.approve_pack(&name, &digest, observes).await?)
            }
            EnablePack { name, enabled } => json!(runtime.enable_pack(&name, enabled).await?),
            LetPackObserve { name, observes } => json!(runtime.let_pack_observe(&name, observes).await?),
            RevokePack { name } => json!(runtime.revoke_pack(&name).await?),
            RollBackPack { name } => json!(runtime.roll_back_pack(&name).await?),
            RemovePack { name } => json!(runtime.remove_pack(&name).await?),
            Permissions => json!(runtime.permissions()),
            Writes { on } => json!(runtime.set_writes(on).await?),
            Permit { tool, narrowing, verdict } => {
                json!(runtime.permit(&adb, &tool, narrowing, verdict).await?)
            }
            ListApp { package, standing } => json!(runtime.list_app(&package, standing).await?),
            UnlistApp { package, standing } => json!(runtime.unlist_app(&package, standing).await?),
            Clients => {
                let url = self.hosting.http_url().await;
                let problem = url.as_ref().err().map(ToString::to_string);
                json!({"url": url.unwrap_or_default(), "problem": problem, "tokens": runtime.tokens()})
            }
            Http { on } => json!(self.hosting.switch_http(on).await?),
            CreateToken { client } => json!(runtime.create_token(&client).await?),
            RotateToken { client } => json!(runtime.rotate_token(&client).await?),
            RevokeToken { client } => json!(runtime.revoke_token(&client).await?),
            Servers { operation } => self.operate_servers(operation).await?,
            Learned { device, after } => {
                self.ask_learn(adb, device, "export_entries", ("after", after)).await?
            }
            ForgetLearned { device, what } => self.ask_learn(adb, device, "forget", ("what", what)).await?,
            SearchLibrary { query } => json!(runtime.search_library(query).await?),
            Bundles => json!(runtime.library_bundles().await?),
            Item { id } => json!(runtime.library_item(id).await?),
            EditLibrary { edit } => json!(runtime.edit_library(Via::Console, edit).await?),
            DeleteItem { id } => json!(runtime.delete_from_library(&[id]).await?),
        })
    }

    /// The text of one of the `learn` pack's tools for its owner.
    async fn ask_learn(
        &self,
        adb: AdbAccess,
        device: String,
        tool: &str,
        (name, value): (&str, String),
    ) -> Result<Value> {
        let client = Some("console".into());
        let options = SessionOptions { client, packs: Vec::new(), device: Some(device), adb };
        let arguments = Arguments::from_iter([(name.into(), value.into())]);
        let reply = self.runtime.open_session(options)?.call_as_owner("learn", tool, arguments).await?;
        if reply.is_error { Err(Error::failed(reply.text())) } else { Ok(reply.text().into()) }
    }
}
