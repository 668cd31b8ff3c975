//! Every operation: its request, the type of what it gives, and what it does.

use std::collections::BTreeSet;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tapgate_mcp::{GatewayConfig, HttpSettings, ServerReport};
use tapgate_runtime::{
    Activity, ActivityPage, ActivityQuery, Answer, AppStanding, Arguments, Bundle, Control, DeviceReport,
    Edit, Edited, Effect, Error, Exported, Found, FoundActivity, InstalledApp, ItemId, Narrowing, OwnerInput,
    PackReview, PackSummary, PackUpload, Permissions, PhoneChange, Query, Request, Result, SecretSummary,
    TokenSummary, ToolSummary, UndoEntry, Usage, Verdict, Via,
};

use crate::{Caller, HttpClients, McpReply, Operation, Owner, PhoneCheck, Status, servers};

/// Makes a struct and its [`Operation`] of each entry, and [`AnyOperation`] of them all.
macro_rules! operations {
    (
        |$runtime:ident, $owner:ident, $caller:ident|
        $($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* } -> $output:ty = $work:expr;)*
    ) => {
        $(
            $(#[$doc])*
            #[derive(Serialize, Deserialize)]
            pub struct $name { $(pub $field: $type),* }

            impl Operation for $name {
                type Output = $output;

                #[allow(unused_variables, reason = "few operations need all three")]
                async fn run(self, $owner: &Owner, $caller: &Caller) -> Result<$output> {
                    let (Self { $($field),* }, $runtime) = (self, &$owner.runtime);
                    $work
                }
            }

            impl From<$name> for AnyOperation {
                fn from(operation: $name) -> Self {
                    Self::$name(operation)
                }
            }
        )*
        crate::any_of! { #[derive(Serialize)] pub enum AnyOperation { $($name($name),)* } }
    };
}

operations! {
    |runtime, owner, caller|

    GetStatus {} -> Status = Ok(owner.status(&caller.adb()?).await);
    ListActivity { limit: u32 } -> Vec<Activity> = runtime.activity(limit).await;
    PageActivity { count: u32, after: Option<i64> } -> ActivityPage = runtime.activity_page(count, after).await;
    SearchActivity { query: ActivityQuery } -> FoundActivity = runtime.search_activity(query).await;
    /// What the disk has not taken, in words.
    GetUnsaved {} -> Option<String> = Ok(runtime.unsaved());
    ListTools {} -> Vec<ToolSummary> = owner.tools().await;
    /// Relative paths start at `folder`.
    CallTool { tool: String, arguments: Arguments, device: Option<String>, folder: Option<PathBuf> } -> McpReply =
        Ok(owner.session(caller.adb()?, device)?.call_from(folder.as_deref(), &tool, arguments).await.into());
    /// Calls a tool that a pack keeps for its owner.
    CallOwnerTool { pack: String, tool: String, arguments: Arguments, device: Option<String> } -> McpReply =
        Ok(owner.session(caller.adb()?, device)?.call_as_owner(&pack, &tool, arguments).await?.into());
    ListLearned { device: String, after: String } -> String =
        owner.ask_learn(caller.adb()?, device, "export_entries", ("after", after)).await;
    ForgetLearned { device: String, what: String } -> String =
        owner.ask_learn(caller.adb()?, device, "forget", ("what", what)).await;
    /// In the format of `tapgate learned export`.
    SaveRoutine { device: String, routine: Value } -> String = {
        let document = ("json", json!({"routines": [routine]}).to_string());
        let saved = owner.ask_learn(caller.adb()?, device.clone(), "import_entries", document).await?;
        runtime.record_owner("console teach", json!({"routine": routine["name"], "device": device}));
        Ok(saved)
    };
    /// Differs once what has been learned may have.
    GetStateEdition {} -> u64 = Ok(runtime.state_edition());

    ListDevices {} -> Vec<DeviceReport> = runtime.phones(&caller.adb()?).list().await;
    NameDevice { device: String, name: Option<String> } -> () =
        runtime.phones(&caller.adb()?).name(&device, name.as_deref()).await;
    ReleaseDevice { device: String } -> () = runtime.phones(&caller.adb()?).release(&device).await;
    Connect { address: String } -> String = runtime.phones(&caller.adb()?).connect(&address).await;
    Disconnect { device: String } -> () = runtime.phones(&caller.adb()?).disconnect(&device).await;
    Pair { address: String, code: String } -> String = runtime.phones(&caller.adb()?).pair(&address, &code).await;
    CheckPhone { device: Option<String> } -> PhoneCheck = owner.check_phone(&caller.adb()?, device.as_deref()).await;
    ListApps {} -> Vec<InstalledApp> = Ok(runtime.phones(&caller.adb()?).installed_apps().await.0);

    TakeOver { device: String } -> () = runtime.phones(&caller.adb()?).take_over(&device).await;
    HandBack { device: String } -> () = owner.hand_back(&caller.adb()?, Some(&device)).await;
    SendInput { device: String, input: OwnerInput } -> () = runtime.phones(&caller.adb()?).send(&device, input).await;
    /// What is at a point, or with none the field that has the focus.
    FindControl { device: String, at: Option<(i32, i32)> } -> Control =
        runtime.phones(&caller.adb()?).control(&device, at).await;

    GetPermissions {} -> Permissions = Ok(runtime.permissions());
    SetWrites { on: bool } -> () = runtime.set_writes(on).await;
    Pause { device: Option<String> } -> () = runtime.pause(&caller.adb_for(&device)?, device.as_deref()).await;
    Resume { device: Option<String> } -> () = {
        runtime.resume(&caller.adb_for(&device)?, device.as_deref()).await?;
        match caller.via {
            Via::Cli => owner.hand_back(&caller.adb().unwrap_or_default(), device.as_deref()).await,
            // It has a button of its own for that.
            Via::Console => Ok(()),
        }
    };
    Permit { tool: String, narrowing: Narrowing, verdict: Option<Verdict> } -> () =
        runtime.permit(&caller.adb_for(&narrowing.device)?, &tool, narrowing, verdict).await;
    AddApp { package: String, standing: AppStanding } -> () = runtime.list_app(&package, standing).await;
    RemoveApp { package: String, standing: AppStanding } -> () = runtime.unlist_app(&package, standing).await;
    FindApp { name: String, force: bool } -> String = runtime.find_app(&caller.adb()?, &name, force).await;
    CheckClient { name: String } -> () = runtime.check_client(&name).await;
    ListClients {} -> BTreeSet<String> = runtime.known_clients().await;
    ListUnmatched {} -> Vec<String> = runtime.unmatched(&caller.adb()?).await;
    ListRequests {} -> Vec<Request> = Ok(runtime.requests());
    /// Gives the answer as it counts.
    AnswerRequest { id: String, answer: Answer } -> Answer = owner.answer(caller, &id, answer).await;
    RevokeGrant { id: Option<u32> } -> () = runtime.revoke_grant(id);

    ListSecrets {} -> Vec<SecretSummary> = Ok(runtime.secrets());
    SetSecret { name: String, app: String, value: String } -> SecretSummary = runtime.set_secret(&name, &app, value).await;
    RemoveSecret { name: String } -> () = runtime.remove_secret(&name).await;
    ListTokens {} -> Vec<TokenSummary> = Ok(runtime.tokens());
    CreateToken { client: String } -> String = runtime.create_token(&client).await;
    RotateToken { client: String } -> String = runtime.rotate_token(&client).await;
    RevokeToken { client: String } -> () = runtime.revoke_token(&client).await;
    GetHttpClients {} -> HttpClients = Ok(owner.http_clients().await);
    GetHttpPort {} -> u16 = Ok(HttpSettings::of(runtime)?.port.get());
    SwitchHttp { on: bool } -> () = owner.http.switch(on).await;

    ListChanges {} -> Vec<UndoEntry> = runtime.undo_stack().await;
    /// The latest, each with what it changed on a phone.
    DescribeChanges { limit: usize } -> Vec<(UndoEntry, Option<PhoneChange>)> = {
        let mut changes = Vec::new();
        for entry in runtime.undo_stack().await?.into_iter().take(limit) {
            let change = runtime.phone_change(entry.id).await;
            changes.push((entry, change));
        }
        Ok(changes)
    };
    UndoChange { id: u32 } -> UndoEntry = runtime.undo(&caller.adb()?, Some(id)).await;
    UndoLatestChange {} -> UndoEntry = runtime.undo(&caller.adb()?, None).await;
    ForgetChange { id: u32 } -> UndoEntry = runtime.forget_undo(Some(id)).await;
    ForgetLatestChange {} -> UndoEntry = runtime.forget_undo(None).await;

    ListPacks {} -> Vec<PackSummary> = Ok(runtime.packs().list());
    InstallPack { wasm_base64: String, source: String, signature: Option<String>, key: Option<String> } -> PackSummary = {
        let wasm = BASE64_STANDARD.decode(wasm_base64).map_err(|error| Error::invalid(error.to_string()))?;
        runtime.packs().install(PackUpload { wasm, source, signature, key }).await
    };
    ReviewPack { name: String } -> PackReview = runtime.packs().review(&name);
    /// With no word on `observes`, an upgrade keeps that grant unless it asks for more.
    ApprovePack { name: String, digest: String, observes: Option<bool> } -> () = {
        // First, so that the new code is never told.
        if observes == Some(false) && runtime.packs().review(&name)?.summary.observes == Some(true) {
            runtime.packs().let_observe(&name, false).await?;
        }
        runtime.packs().approve(&name, &digest, observes == Some(true)).await
    };
    EnablePack { name: String, enabled: bool } -> () = runtime.packs().enable(&name, enabled).await;
    LetPackObserve { name: String, observes: bool } -> () = runtime.packs().let_observe(&name, observes).await;
    RevokePack { name: String } -> () = runtime.packs().revoke(&name).await;
    RollBackPack { name: String } -> () = runtime.packs().roll_back(&name).await;
    RemovePack { name: String } -> () = runtime.packs().remove(&name).await;

    SearchLibrary { query: Query } -> Vec<Found> = runtime.search_library(query).await;
    /// With the path of its file.
    GetItem { id: ItemId } -> (Found, PathBuf) = runtime.library_item(id).await;
    ListBundles {} -> Vec<Bundle> = runtime.library_bundles().await;
    /// What is used, and the limit.
    GetUsage {} -> (Usage, Usage) = runtime.library_usage().await;
    EditLibrary { edit: Edit } -> Edited = runtime.edit_library(caller.via, edit).await;
    /// The path is absolute, since the host has a working folder of its own. So is an export's.
    ImportFiles { path: PathBuf, bundle: Option<String> } -> Edited =
        runtime.import_files(caller.via, &path, bundle.as_deref()).await;
    ExportItems { items: Vec<String>, folder: Option<PathBuf> } -> Exported =
        runtime.export_items(&items, folder.as_deref()).await;
    DeleteItem { id: String } -> usize = runtime.delete_from_library(&[id]).await;
    DeleteItems { items: Vec<String> } -> usize = runtime.delete_from_library(&items).await;

    ListServers {} -> Vec<ServerReport> = Ok(owner.gateway.servers());
    /// Waits for those that are starting.
    ListSettledServers {} -> Vec<ServerReport> = Ok(owner.gateway.settled_servers().await);
    /// The names in `mcp.json` as it stands, or what is wrong with it.
    ListConfiguredServers {} -> Vec<String> = Ok(servers::names(&owner.gateway.read_file()?));
    TestServer { name: String } -> ServerReport = Ok(owner.gateway.test(owner.gateway.read_file()?.server(&name)?).await);
    RestartServer { name: String } -> ServerReport = owner.restart_server(&name).await;
    RestartServers {} -> Vec<ServerReport> = owner.restart_servers().await;
    MarkTool { tool: String, effect: Effect } -> () = owner.gateway.mark(&tool, effect).await;

    /// A draft is the text of `mcp.json` as an editor holds it, which only [`SaveDraft`] writes.
    OpenDraft {} -> String = owner.read_servers();
    CheckDraft { text: String } -> Vec<String> = Ok(servers::names(&owner.check_servers(&text)?));
    AddToDraft { text: String, name: String, entry: Value } -> String = servers::with_server(&text, &name, entry);
    TestDraft { text: String, name: String } -> ServerReport =
        Ok(owner.gateway.test(GatewayConfig::parse(&text)?.server(&name)?).await);
    SaveDraft { text: String, was: String } -> String = owner.save_servers(text, &was).await;
}
