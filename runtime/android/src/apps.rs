//! Listing, launching and stopping apps. These are shell commands under either driver.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::adb::{Command, Output};
use crate::launcher::own_activity;
use crate::services::{Phone, refused};
use crate::timing::Deadline;
use crate::{Error, Foreground, Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Apps(Phone);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct App {
    pub package: String,
    /// The full class name of what a launcher would start.
    pub launcher_activity: Option<String>,
    pub system: bool,
}

/// An extra of the intent that starts an app.
pub struct Extra {
    /// What `am` calls its type, such as `--es`.
    pub option: &'static str,
    pub name: String,
    pub value: String,
}

/// What a phone's launcher shows, then a television's.
const CATEGORIES: [&str; 2] =
    ["android.intent.category.LAUNCHER", "android.intent.category.LEANBACK_LAUNCHER"];

/// How long to wait for an app's first frame. One that takes longer has still been started.
const FIRST_FRAME_WAIT: Duration = Duration::from_secs(4);

const NO_HANDLER: &str = "No app on the phone can open that. Install one that can, or check the link.";

impl Apps {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// Every package of the current user, sorted.
    pub async fn list(&self) -> Result<Vec<App>> {
        let deadline = Deadline::from_now();
        let user = self.0.current_user(deadline).await?;
        let list = |start| async move { self.0.ask(Command::new(start).with([user])?, deadline).await };
        let (all, system, phone, television) = tokio::try_join!(
            list("cmd package list packages --user"),
            list("cmd package list packages -s --user"),
            self.launchable(user, CATEGORIES[0], None, deadline),
            self.launchable(user, CATEGORIES[1], None, deadline),
        )?;
        let system = packages(&system);
        let describe = |package: &str| App {
            package: package.to_owned(),
            launcher_activity: own_activity(package, &phone)
                .or_else(|| own_activity(package, &television))
                .map(str::to_owned),
            system: system.contains(package),
        };
        Ok(packages(&all).into_iter().map(describe).collect())
    }

    /// Starts the app as its launcher icon would. `monkey` could too, but it turns auto-rotate on.
    pub async fn launch(&self, package: &str, extras: &[Extra]) -> Result<()> {
        check_package(package)?;
        let deadline = Deadline::from_now();
        let user = self.0.current_user(deadline).await?;
        for category in CATEGORIES {
            // `resolve-activity` would answer with Android's chooser for an app that has two icons.
            let found = self.launchable(user, category, Some(package), deadline).await?;
            if let Some(activity) = own_activity(package, &found) {
                // The flags are a launcher's: NEW_TASK and RESET_TASK_IF_NEEDED.
                let command = Command::new("am start -W -a android.intent.action.MAIN -f 0x10200000 -c");
                let mut command = command.with([category, "-n", &format!("{package}/{activity}")])?;
                for Extra { option, name, value } in extras {
                    command = command.then(option).with([name, value])?;
                }
                return self.start(command, deadline).await;
            }
        }
        Err(Error::failed(format!(
            "{package} cannot be launched: it is not installed, is disabled, or has no launcher icon. List the \
             apps to see which can."
        )))
    }

    pub async fn stop(&self, package: &str) -> Result<()> {
        check_package(package)?;
        self.0
            .ask(Command::new("am force-stop --user current").with([package])?, Deadline::from_now())
            .await?;
        Ok(())
    }

    /// Ends its process if that is in the background. Android keeps its tasks and their saved state.
    pub async fn kill(&self, package: &str) -> Result<()> {
        check_package(package)?;
        self.0.ask(Command::new("am kill").with([package])?, Deadline::from_now()).await.map(drop)
    }

    /// Opens a link of any scheme: which ones are allowed is the caller's decision. With a `package`, only
    /// that app may open it.
    pub async fn open(&self, url: &str, package: Option<&str>) -> Result<()> {
        if url.is_empty() || url.contains(char::is_control) {
            return Err(Error::failed(
                "A link cannot be empty or hold control characters. Percent-encode them.",
            ));
        }
        let command = Command::new("am start -W -a android.intent.action.VIEW -d").with([url])?;
        let Some(package) = package else { return self.start(command, Deadline::from_now()).await };
        check_package(package)?;
        match self.start(command.with(["-p", package])?, Deadline::from_now()).await {
            Err(error) if error.message == NO_HANDLER => Err(Error::failed(format!(
                "{package} cannot open that link, or is not installed. Check both, or name no app."
            ))),
            outcome => outcome,
        }
    }

    /// The packages that offer to open a link.
    pub async fn handlers(&self, url: &str) -> Result<Vec<String>> {
        let deadline = Deadline::from_now();
        let user = self.0.current_user(deadline).await?;
        let command =
            Command::new("cmd package query-activities --brief -a android.intent.action.VIEW --user");
        let answer = self.0.ask(command.with([user])?.with(["-d", url])?, deadline).await?;
        Ok(answer
            .lines()
            .filter_map(|line| Foreground::from_component(line.trim()))
            .map(|app| app.package)
            .collect())
    }

    async fn launchable(
        &self,
        user: u32,
        category: &str,
        package: Option<&str>,
        deadline: Deadline,
    ) -> Result<Vec<Foreground>> {
        let command =
            Command::new("cmd package query-activities --brief -a android.intent.action.MAIN --user");
        let command = command.with([user])?.with(["-c", category])?.with(package)?;
        let answer = self.0.ask(command, deadline).await?;
        Ok(answer.lines().filter_map(|line| Foreground::from_component(line.trim())).collect())
    }

    async fn start(&self, command: Command, deadline: Deadline) -> Result<()> {
        let mut output = Output::default();
        deadline
            .at_most(FIRST_FRAME_WAIT)
            .race(self.0.transport.run_into(&command, &mut output))
            .await
            .transpose()?;
        check_started(&output)
    }
}

impl Foreground {
    /// Reads `package/class`, where a class that begins with a dot is inside the package.
    pub(crate) fn from_component(component: &str) -> Option<Self> {
        let (package, class) = component.split_once('/')?;
        let prefix = if class.starts_with('.') { package } else { "" };
        (is_package(package) && !class.is_empty() && !class.contains(' '))
            .then(|| Self { package: package.to_owned(), activity: Some(format!("{prefix}{class}")) })
    }
}

pub(crate) fn is_package(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte))
}

/// Quoting keeps a name from the shell, but `am` would still take some for an option or a link.
pub(crate) fn check_package(name: &str) -> Result<()> {
    if is_package(name) {
        return Ok(());
    }
    Err(Error::failed(format!("\"{name}\" is not a package name. Give one such as com.android.settings.")))
}

pub(crate) fn packages(list: &str) -> BTreeSet<&str> {
    list.lines().filter_map(|line| line.trim().strip_prefix("package:")).collect()
}

/// `am start` exits with 0 after most failures, and warns "Activity not started" after some successes.
pub(crate) fn check_started(output: &Output) -> Result<()> {
    let report = output.report();
    let message = match report.lines().find_map(|line| line.strip_prefix("Error: ")) {
        Some(error) if error.contains("unable to resolve") => NO_HANDLER,
        Some(error) if error.contains("does not exist") => {
            "The app's activity does not exist or is disabled. Enable or reinstall the app."
        }
        _ if ["Permission Denial", "do not have permission"].iter().any(|words| report.contains(words)) => {
            "The app does not let adb start it. Open it from the phone's launcher."
        }
        Some(error) => return Err(refused(error)),
        None => {
            return match output.status {
                Some(0) => Ok(()),
                Some(_) => Err(refused(&report)),
                None if report.contains("Starting: ") => Ok(()),
                None => Err(Error::may_have_landed()),
            };
        }
    };
    Err(Error::failed(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(stdout: &str, stderr: &str, status: Option<u8>, expected: &str) {
        let outcome = check_started(&Output { stdout: stdout.into(), stderr: stderr.into(), status });
        let message = outcome.map_or_else(|error| error.message, |()| "started".to_owned());
        assert!(message.contains(expected), "{message}");
    }

    #[test]
    fn judges_a_start_by_its_words() {
        let starting = "Starting: Intent { dat=https://example.com/Error: }\n";
        let after = |rest| format!("{starting}{rest}\n");
        check(&after("Status: ok"), "", Some(0), "started");
        check(
            &after("Warning: Activity not started, its current task has been brought"),
            "",
            Some(0),
            "started",
        );
        check(starting, "", None, "started");
        check("", "", None, "stopped answering");
        check(&after("Error: Activity not started, unable to resolve Intent"), "", Some(0), "No app");
        check(starting, "Error type 3\nError: Activity class {a/b} does not exist.", Some(1), "reinstall");
        check(&after("Error: Activity not started, you do not have permission"), "", Some(0), "launcher");
        check(&after("Error: Activity not started, unknown error code 101"), "", Some(0), "code 101");
        check(starting, "\nException occurred while executing 'start':\nBoom", Some(255), "(Boom)");
    }

    #[test]
    fn reads_components() {
        let activity = |text| Foreground::from_component(text).and_then(|found| found.activity);
        assert_eq!(activity("a.b/.Shell$Home").as_deref(), Some("a.b.Shell$Home"));
        assert_eq!(activity("a.b/c.D").as_deref(), Some("c.D"));
        assert_eq!(activity("2 activities found:"), None);
        assert!(["-n", "tel:1", "a/b", ""].into_iter().all(|name| check_package(name).is_err()));
    }
}
