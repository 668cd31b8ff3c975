//! From what a person calls an app to its package.

use crate::host::info::{App, installed_apps};
use crate::text::{closest, quoted};
use crate::{Error, Result};

const CANDIDATES_SHOWN: usize = 12;

/// How well a name fits an app. Later is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// As "Google Maps" is in `com.google.android.apps.maps`.
    EveryWord,
    InActivity,
    InPackage,
    InLabel,
    PackageWord,
    PackageEnding,
    Label,
    Package,
}

/// As [`choose`], among the phone's apps. It needs the `info` capability.
pub fn package_of(name: &str) -> Result<String> {
    choose(&installed_apps()?, name)
}

/// The package of the one app that `name` fits best. Apps in the launcher come before other packages.
pub fn choose(apps: &[App], name: &str) -> Result<String> {
    let rank =
        |app: &App| fit(app, name).map(|fit| (fit == Fit::Package, app.launcher_activity.is_some(), fit));
    let best = apps.iter().filter_map(rank).max();
    let chosen: Vec<&App> = apps.iter().filter(|app| best.is_some() && rank(app) == best).collect();
    match chosen[..] {
        [app] => Ok(app.package.clone()),
        [] => {
            let launchable = apps.iter().filter(|app| app.launcher_activity.is_some());
            let like = closest(name, launchable.map(|app| (likeliest_name(app, name), line(app))), 3);
            let like =
                if like.is_empty() { String::new() } else { format!(" Closest: {}.", like.join(", ")) };
            Err(Error::invalid(format!(
                "`app` {} matches no installed app.{like} `list_apps` shows them.",
                quoted(name)
            )))
        }
        _ => Err(Error::invalid(format!(
            "`app` {} matches {} apps. Give the package:\n{}",
            quoted(name),
            chosen.len(),
            chosen.into_iter().take(CANDIDATES_SHOWN).map(line).collect::<Vec<_>>().join("\n")
        ))),
    }
}

pub fn fit(app: &App, name: &str) -> Option<Fit> {
    let wanted = letters(name);
    let label = letters(app.label.as_deref().unwrap_or_default());
    let mut words = app.package.rsplit('.').map(letters);
    let activity = app.launcher_activity.as_deref().and_then(|activity| activity.rsplit('.').next());
    Some(match () {
        () if app.package == name.trim() => Fit::Package,
        () if wanted.is_empty() => return None,
        () if label == wanted => Fit::Label,
        // A whole package that is not installed must not stand for a longer one that is.
        () if name.matches('.').count() > 1 => return None,
        () if words.next().is_some_and(|last| last == wanted) => Fit::PackageEnding,
        () if words.any(|word| word == wanted) => Fit::PackageWord,
        () if label.contains(&wanted) => Fit::InLabel,
        () if letters(&app.package).contains(&wanted) => Fit::InPackage,
        () if activity.is_some_and(|activity| letters(activity).contains(&wanted)) => Fit::InActivity,
        () if has_every_word(app, name) => Fit::EveryWord,
        () => return None,
    })
}

pub fn line(app: &App) -> String {
    let label = app.label.as_deref().map(|label| format!(" {}", quoted(label))).unwrap_or_default();
    let note = if app.launcher_activity.is_some() { "" } else { " (not in the launcher)" };
    format!("{}{label}{note}", app.package)
}

fn has_every_word(app: &App, name: &str) -> bool {
    let names =
        [Some(&app.package), app.label.as_ref(), app.launcher_activity.as_ref()].into_iter().flatten();
    let words: Vec<String> = names.flat_map(|name| name.split(['.', ' ', '/'])).map(letters).collect();
    name.contains(' ') && name.split_whitespace().all(|word| words.contains(&letters(word)))
}

fn likeliest_name<'a>(app: &'a App, name: &str) -> &'a str {
    match &app.label {
        _ if name.contains('.') => &app.package,
        Some(label) => label,
        None => app.package.rsplit('.').next().unwrap_or_default(),
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(name: &str, expected: &str) {
        let app = |package: &str, label: Option<&str>, activity: Option<&str>| App {
            package: package.into(),
            label: label.map(Into::into),
            launcher_activity: activity.map(Into::into),
            system: false,
        };
        let apps = [
            app("org.phone.settings", None, Some(".Main")),
            app("org.phone.providers.settings", None, None),
            app("org.video.tube", None, Some(".Main")),
            app("org.video.tube.music", None, Some(".Main")),
            app("org.chat.mm", Some("微信"), Some(".Main")),
            app("org.post.pm", None, Some(".InboxPostMail")),
            app("org.one.notes", None, Some(".Main")),
            app("org.two.notes", None, Some(".Main")),
        ];
        let chosen = choose(&apps, name).unwrap_or_else(|error| error.message);
        assert!(
            chosen == expected || (expected.starts_with('`') && chosen.starts_with(expected)),
            "{chosen}"
        );
    }

    #[test]
    fn names_find_their_app() {
        check("Settings", "org.phone.settings");
        check("org.phone.providers.settings", "org.phone.providers.settings");
        check("Tube", "org.video.tube");
        check("Tube Music", "org.video.tube.music");
        check("Org Settings", "org.phone.settings");
        check("微信", "org.chat.mm");
        check("postmail", "org.post.pm");
    }

    #[test]
    fn ties_and_misses_are_refused() {
        check("notes", "`app` \"notes\" matches 2 apps");
        check("Setings", "`app` \"Setings\" matches no installed app. Closest: org.phone.settings");
        check("org.video.tub", "`app` \"org.video.tub\" matches no installed app.");
        check("", "`app` \"\" matches no installed app.");
    }
}
