//! Which of an app's launcher icons is its own. Debug builds get more from the libraries in them.

use std::cmp::Reverse;

use crate::Foreground;

/// Parts of the class names of developers' tools. They only order an app's icons, and never rule one out.
const TOOLS: [&str; 14] = [
    "leakcanary",
    "blockcanary",
    "chuck",
    "showkase",
    "hyperion",
    "flipper",
    "doraemonkit",
    "pluto.",
    "ui.tooling.",
    "debug",
    "devtools",
    "devmenu",
    "devsettings",
    "inspector",
];

/// Enough for `com.example.bank`. What follows is often a build's suffix, which no class shares.
const NAME_PARTS: usize = 3;

/// The class of the activity to start. Of equally likely ones, it is Android's first.
pub(crate) fn own_activity<'a>(package: &str, icons: &'a [Foreground]) -> Option<&'a str> {
    let classes =
        icons.iter().filter(|icon| icon.package == package).filter_map(|icon| icon.activity.as_deref());
    classes.min_by_key(|class| (is_tool(class, package), Reverse(kinship(class, package))))
}

fn is_tool(class: &str, package: &str) -> bool {
    let class = class.to_lowercase();
    // An app may have such a word in its own name, but `.debug` at the end is not part of that.
    let name = package.strip_suffix(".debug").unwrap_or(package).to_lowercase();
    TOOLS.iter().any(|word| class.matches(word).count() > name.matches(word).count())
}

/// How many leading parts the two names share. `com` alone says nothing.
fn kinship(class: &str, package: &str) -> usize {
    let parts = class.split('.').zip(package.split('.')).take(NAME_PARTS);
    parts.take_while(|(ours, theirs)| ours == theirs).count().saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefers_the_apps_own_icon_in_either_order() {
        for (package, own, other) in [
            ("com.example.bank", ".SignIn", "leakcanary.internal.activity.LeakLauncherActivity"),
            ("com.example.bank.debug", "com.example.bank.SignIn", "com.unheard.of.Console"),
            ("com.example.bank.debug", "com.example.bank.SignIn", ".Switches"),
            ("com.example.bank", ".SignIn", ".DebugMenuActivity"),
            ("com.example.game", "org.engine.Player", "com.chuckerteam.chucker.MainActivity"),
            ("com.squareup.cash", "app.cash.Main", "com.squareup.leakcanary.DisplayLeakActivity"),
            ("org.chuck.jokes", ".Main", "com.unheard.of.Console"),
        ] {
            let icon = |class| Foreground::from_component(&format!("{package}/{class}")).unwrap();
            for icons in [[icon(own), icon(other)], [icon(other), icon(own)]] {
                assert_eq!(own_activity(package, &icons), icon(own).activity.as_deref());
            }
            assert_eq!(own_activity(package, &[icon(other)]), icon(other).activity.as_deref());
        }
    }
}
