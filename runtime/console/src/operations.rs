//! All that the page may ask for, under the page's names for it.

use serde::Deserialize;
use tapgate_owner::operations::*;
use tapgate_owner::{Caller, Operation, Owner, any_of};
use tapgate_runtime::Result;

any_of! {
    #[serde(tag = "do", rename_all = "snake_case")]
    pub(crate) enum PageOperation {
        Devices(ListDevices), Pause(Pause), Resume(Resume), Unsaved(GetUnsaved),
        TakeOver(TakeOver), HandBack(HandBack), Input(SendInput), Control(FindControl),
        Requests(ListRequests), Answer(AnswerRequest), RevokeGrant(RevokeGrant),
        Activity(SearchActivity), UndoStack(DescribeChanges), Undo(UndoChange), ForgetUndo(ForgetChange),
        Packs(ListPacks), ReviewPack(ReviewPack), ApprovePack(ApprovePack), EnablePack(EnablePack),
        LetPackObserve(LetPackObserve), RevokePack(RevokePack), RollBackPack(RollBackPack), RemovePack(RemovePack),
        Permissions(GetPermissions), Writes(SetWrites), Permit(Permit), ListApp(AddApp), UnlistApp(RemoveApp),
        FindApp(FindApp), CheckClient(CheckClient), Apps(ListApps), KnownClients(ListClients),
        Clients(GetHttpClients), Http(SwitchHttp),
        CreateToken(CreateToken), RotateToken(RotateToken), RevokeToken(RevokeToken),
        Servers(Servers),
        Learned(ListLearned), ForgetLearned(ForgetLearned), SaveRoutine(SaveRoutine), StateEdition(GetStateEdition),
        SearchLibrary(SearchLibrary), Bundles(ListBundles), Item(GetItem), EditLibrary(EditLibrary), DeleteItem(DeleteItem),
    }
}

any_of! {
    #[serde(tag = "do", rename_all = "snake_case")]
    pub(crate) enum ServerOperation {
        List(ListServers), Read(OpenDraft), Check(CheckDraft), Add(AddToDraft), Test(TestDraft), Save(SaveDraft),
        Restart(RestartServer),
    }
}

#[derive(Deserialize)]
pub(crate) struct Servers {
    operation: ServerOperation,
}

impl Operation for Servers {
    type Output = <ServerOperation as Operation>::Output;

    async fn run(self, owner: &Owner, caller: &Caller) -> Result<Self::Output> {
        self.operation.run(owner, caller).await
    }
}
