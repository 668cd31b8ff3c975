//! What a session is told of an app unasked. It is written ahead, so that no reply waits for the map to be read.

use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::{Result, host};

use crate::routine::Routine;
use crate::store::{self, OFFERS, ROUTINES};

/// With its lead and its end, a line stays within the 300 characters of a note.
const LONGEST_LIST: usize = 200;

/// Rewrites the lines of these apps.
pub fn refresh<'a>(apps: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let routines = state::scan::<Routine>(Scope::Device, ROUTINES)?;
    for app in apps {
        let map = store::map_of(app)?;
        let places = map.names().remove(app).unwrap_or_default();
        let mut lines = Vec::new();
        if !places.is_empty() {
            lines.push(format!("go_to knows {}; and any row or switch seen before", some_of(&places, 0)));
        }
        // Any other app may be blocked by the time that this is shown, and then its routines must not be.
        let (own, wider): (Vec<&Routine>, Vec<&Routine>) = (routines.iter().map(|(_, routine)| routine))
            .filter(|routine| routine.apps().contains(app))
            .partition(|routine| routine.apps().len() == 1);
        if !own.is_empty() || !wider.is_empty() {
            let calls: Vec<String> = own
                .iter()
                .map(|routine| format!("{}({})", routine.name, routine.parameters.join(", ")))
                .collect();
            lines.push(format!("run_routine knows {}", some_of(&calls, wider.len())));
        }
        let key = format!("{OFFERS}{app}");
        if state::get::<Vec<String>>(Scope::Device, &key)?.unwrap_or_default() != lines {
            let change = if lines.is_empty() { (key, None) } else { store::put(key, &lines) };
            host::state::write(Scope::Device, &[change])?;
        }
    }
    Ok(())
}

fn some_of(names: &[impl AsRef<str>], unnamed: usize) -> String {
    let mut length = 0;
    let fits = |name: &&str| {
        length += name.chars().count() + 2;
        length <= LONGEST_LIST
    };
    let mut listed: Vec<&str> = names.iter().map(AsRef::as_ref).take_while(fits).collect();
    if listed.len() < names.len() + unnamed {
        listed.push("more that guide lists");
    }
    listed.join("; ")
}
