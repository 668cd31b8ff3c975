//! Restrictions that the owner makes while the host does not answer. They wait in a file, and the runtime refuses
//! every call while that exists, so a host that goes on does nothing before it has applied them.

use std::fs::{self, OpenOptions};
use std::io::Write;

use anyhow::{Result, bail};
use tapgate_owner::operations::{AddApp, AnyOperation, FindApp, Permit, SetWrites};
use tapgate_owner::{Caller, Operation, Owner};
use tapgate_runtime::{AdbAccess, AppStanding, Home, Verdict, Via};

use super::protocol::{Envelope, Request, line};

pub fn is_restriction(request: &Request) -> bool {
    matches!(
        request,
        Request::Owner(
            AnyOperation::Pause(_)
                | AnyOperation::SetWrites(SetWrites { on: false })
                | AnyOperation::AddApp(AddApp { standing: AppStanding::Blocked, .. })
                | AnyOperation::Permit(Permit { verdict: Some(Verdict::Deny), .. })
                | AnyOperation::RevokeToken(_)
        )
    )
}

pub fn leave(home: &Home, envelope: &Envelope) -> Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(home.waiting_restrictions())?;
    file.write_all(&line(envelope)?)?;
    Ok(file.sync_all()?)
}

/// `adb` is a virtual phone's, in place of the command's. A restriction that cannot be applied pauses every phone
/// instead, since nobody is there to be told.
pub async fn apply(owner: &Owner, adb: Option<AdbAccess>) -> Result<()> {
    let path = owner.runtime.home().waiting_restrictions();
    while path.exists() {
        let waiting = fs::read(&path)?;
        for line in waiting.split_inclusive(|byte| *byte == b'\n') {
            if let Err(error) = apply_one(owner, line, adb.clone()).await {
                tracing::error!("a restriction that waited failed, so every phone is paused: {error:#}");
                owner.runtime.pause(&AdbAccess::default(), None).await?;
            }
        }
        // Or another has come meanwhile.
        if fs::read(&path)? == waiting {
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}

async fn apply_one(owner: &Owner, line: &[u8], own_adb: Option<AdbAccess>) -> Result<()> {
    let Envelope { adb, request: Request::Owner(mut operation) } = serde_json::from_slice(line)? else {
        bail!("it is not one of the owner's operations");
    };
    let caller = Caller { via: Via::Cli, adb: own_adb.map_or(adb, Ok) };
    let app = match &mut operation {
        AnyOperation::AddApp(AddApp { package, .. }) => Some(package),
        AnyOperation::Permit(Permit { narrowing, .. }) => narrowing.app.as_mut(),
        _ => None,
    };
    let mut found = Ok(());
    if let Some(app) = app {
        found = FindApp { name: app.clone(), force: false }
            .run(owner, &caller)
            .await
            .map(|package| *app = package);
    }
    // It may be for an app that is yet to be installed, so it is kept too.
    operation.run(owner, &caller).await?;
    Ok(found?)
}
