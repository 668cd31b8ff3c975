//! Facts and figures about a phone, its apps and its processes.

mod device;
#[cfg(any(test, feature = "fuzz"))]
pub(super) mod fuzz;
mod package;
mod process;

use std::collections::BTreeMap;

pub use device::{Battery, DisplayMetrics, Size};
pub use package::{PackageDetails, UIDS_PER_USER};
pub use process::{Activity, CpuTimes, Memory, ProcessFigures};

use super::Phone;
use crate::adb::Command;
use crate::apps::check_package;
use crate::identity::properties;
use crate::timing::Deadline;
use crate::{Error, Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Info(pub(super) Phone);

impl Info {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// Every system property that adb may read.
    pub async fn properties(&self) -> Result<BTreeMap<String, String>> {
        let listing = self.ask(Command::new("getprop")).await?;
        Ok(properties(&listing).map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    /// `None` for a device without one.
    pub async fn battery(&self) -> Result<Option<Battery>> {
        self.0.read(Command::new("dumpsys battery"), device::battery).await
    }

    /// The rows of `dumpsys batterystats -c` by section, such as `bt` or `pwi`. A row has all its columns: the
    /// format's version, the uid, the period, the section, and then the section's own. The history is left out.
    pub async fn battery_statistics(&self) -> Result<BTreeMap<String, Vec<Vec<String>>>> {
        self.0.read(Command::new("dumpsys batterystats -c"), device::battery_statistics).await
    }

    pub async fn display(&self) -> Result<DisplayMetrics> {
        self.0.read(Command::new("wm size; wm density"), device::display).await
    }

    /// `None` if the current user does not have it.
    pub async fn package(&self, package: &str) -> Result<Option<PackageDetails>> {
        check_package(package)?;
        let dump = self.ask(Command::new("dumpsys package").with([package])?);
        let (dump, user) = tokio::try_join!(dump, self.0.current_user(Deadline::from_now()))?;
        Ok(package::parse(&dump, package, user))
    }

    /// The top activity of each task, in Android's order: from Android 8, the one in front is last.
    pub async fn top_activities(&self) -> Result<Vec<Activity>> {
        Ok(process::activities(&self.ask(Command::new("dumpsys activity top")).await?))
    }

    /// Of the app's main process. `None` if that is not running.
    pub async fn memory(&self, package: &str) -> Result<Option<Memory>> {
        check_package(package)?;
        self.0.read(Command::new("dumpsys meminfo").with([package])?, process::memory).await
    }

    /// Of the app's main process. `None` if that is not running.
    pub async fn pid(&self, package: &str) -> Result<Option<u32>> {
        check_package(package)?;
        let names = self.process_names().await?;
        Ok(names.into_iter().find(|(_, name)| name == package).map(|(pid, _)| pid))
    }

    pub async fn cpu_times(&self) -> Result<CpuTimes> {
        self.0.read(Command::new("cat /proc/stat"), process::cpu_times).await
    }

    /// Including cores that are switched off to save power.
    pub async fn cpu_count(&self) -> Result<u32> {
        self.0.read(Command::new("cat /sys/devices/system/cpu/present"), process::cpu_count).await
    }

    pub async fn process(&self, pid: u32) -> Result<ProcessFigures> {
        Ok(self.figures(pid, "/stat").await?.swap_remove(0))
    }

    /// Each thread of a process, by id.
    pub async fn threads(&self, pid: u32) -> Result<Vec<ProcessFigures>> {
        self.figures(pid, "/task/*/stat").await
    }

    pub(super) async fn installed(&self, package: &str) -> Result<PackageDetails> {
        let missing =
            || Error::failed(format!("{package} is not installed. List the apps to see which are."));
        self.package(package).await?.ok_or_else(missing)
    }

    /// The running processes, by pid.
    pub async fn process_names(&self) -> Result<BTreeMap<u32, String>> {
        // Android 7's `ps` lists everything, and takes `-A` for a name to look for.
        let command = Command::new(if self.0.api >= 26 { "ps -A -w -o USER,PID,NAME" } else { "ps" });
        Ok(process::names(&self.ask(command).await?))
    }

    /// Never empty.
    async fn figures(&self, pid: u32, files: &'static str) -> Result<Vec<ProcessFigures>> {
        let command = Command::new("cat /proc/").joined_to(&pid.to_string())?.joined_to_pattern(files);
        // A thread that ends meanwhile fails the command, and is merely missing.
        let output = self.0.transport.run(&command, Deadline::from_now()).await?;
        let mut figures: Vec<_> = output.text().lines().filter_map(process::figures).collect();
        if figures.is_empty() {
            return Err(Error::failed(format!(
                "No process has the id {pid}. Look up the app's present one."
            )));
        }
        figures.sort_by_key(|figures| figures.id);
        Ok(figures)
    }

    async fn ask(&self, command: Command) -> Result<String> {
        self.0.ask(command, Deadline::from_now()).await
    }
}
