//! Leaving out what was learned of an app that the owner has blocked since.

use tapgate_host_api::host::info::App;
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::{ErrorKind, Result, host, naming};

use crate::routine::{Routine, Step};
use crate::store::ROUTINES;

/// `apps` are those that the host lists, which leaves out the blocked ones, but also those of a work profile and
/// those that a routine has yet to install. So it is asked about the others.
pub fn is_blocked(apps: &[App], package: &str) -> bool {
    apps.iter().all(|app| app.package != package)
        && host::processes::details(package).is_err_and(|error| error.kind == ErrorKind::Refused)
}

/// The saved routines that touch no blocked app.
pub fn open_routines(apps: &[App]) -> Result<Vec<Routine>> {
    let saved = state::scan::<Routine>(Scope::Device, ROUTINES)?.into_iter().map(|(_, routine)| routine);
    Ok(saved.filter(|routine| !touch_blocked_app(&routine.steps, apps)).collect())
}

pub fn touch_blocked_app(steps: &[Step], apps: &[App]) -> bool {
    let mut names: Vec<&str> = steps.iter().flat_map(Step::apps).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().filter(|name| !name.contains('{')).any(|name| {
        // A name that fits no listed app may be a blocked one's.
        if name.contains('.') { is_blocked(apps, name) } else { naming::choose(apps, name).is_err() }
    })
}
