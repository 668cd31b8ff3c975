//! What can be done to a phone, parted into reading and writing. Neither handle leads back to its link.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use tapgate_android::{
    self as android, Apk, App, Apps, CommandOutput, Commands, Display, Existing, Extra, FileEntry, Files,
    Foreground, Info, Input, InstallOptions, Location, Logs, Notification, Notifications, Packages,
    ShownWindow, Trackball, WindowList,
};
use tapgate_home::{DeviceId, Result};
use tokio::fs::File;

use crate::actor::NoteTap;
use crate::command::{CommandLine, ReadOnly};
use crate::lease::Lease;
use crate::link::Link;
use crate::setting::{Setting, SettingChange};
use crate::view::Tap;

/// Changes nothing on the phone.
pub struct Reader {
    pub(crate) link: Link,
    lease: Lease,
}

/// Reads too.
pub struct Writer(Reader);

/// Each keeps the call's lease while it runs.
macro_rules! operations {
    ($link:ident; $($name:ident($($parameter:ident: $kind:ty),*) -> $output:ty = $work:expr;)*) => {$(
        pub async fn $name(&self, $($parameter: $kind),*) -> Result<$output> {
            let $link = &self.link;
            self.lease.during($link, async { $work.await }).await
        }
    )*};
}

impl Reader {
    pub fn new(link: Link, lease: Lease) -> Self {
        Self { link, lease }
    }

    pub fn id(&self) -> &DeviceId {
        &self.link.known.id
    }

    pub fn is_wireless(&self) -> bool {
        self.link.is_wireless()
    }

    pub async fn notices_changes(&self) -> bool {
        self.link.driver.notices_changes().await
    }

    operations! { link;
        display() -> Display = link.driver.display();
        foreground() -> Option<Foreground> = link.driver.foreground();
        wait_for_change(since: u64, timeout: Duration) -> u64 = link.driver.wait_for_change(since, timeout);
        clipboard() -> String = link.driver.clipboard();
        apps() -> Vec<App> = link.service(Apps::new).list();
        app_labels(packages: &[String]) -> Vec<Option<String>> = link.driver.app_labels(packages);
        shown_windows() -> Vec<ShownWindow> = link.service(WindowList::new).shown();
        link_handlers(url: &str) -> Vec<String> = link.service(Apps::new).handlers(url);
        notifications() -> Vec<Notification> = link.service(Notifications::new).list();
        setting(setting: Setting<'_>) -> Option<String> = setting.read(link);
        is_granted(app: &str, permission: &str) -> bool = link.service(Packages::new).is_granted(app, permission);
        granted(app: &str) -> BTreeSet<String> = link.service(Packages::new).granted(app);
        locate(path: &str) -> (String, Option<FileEntry>) = link.service(Files::new).locate(path);
        list_folder(path: &str) -> Vec<FileEntry> = link.service(Files::new).list(path);
        stat(path: &str) -> Option<FileEntry> = link.service(Files::new).stat(path);
        digest(path: &str) -> String = link.service(Files::new).digest(path);
        run_read_only(command: ReadOnly<'_>) -> CommandOutput = run(link, command.0);
    }

    /// [`Info`] and [`Logs`] only read, so they are lent whole.
    pub async fn info<T>(&self, read: impl AsyncFnOnce(Info) -> android::Result<T>) -> Result<T> {
        self.lease.during(&self.link, read(self.link.service(Info::new))).await
    }

    pub async fn logs<T>(&self, read: impl AsyncFnOnce(Logs) -> android::Result<T>) -> Result<T> {
        self.lease.during(&self.link, read(self.link.service(Logs::new))).await
    }

    /// A transfer is no reason to keep the lease.
    pub async fn pull(&self, path: &str, sink: &mut File, progress: impl FnMut(u64)) -> Result<u64> {
        self.link
            .outside
            .turnstile
            .note_silence(self.link.service(Files::new).pull(path, sink, progress).await)
    }
}

impl Writer {
    pub fn new(link: Link, lease: Lease) -> Self {
        Self(Reader { link, lease })
    }

    operations! { link;
        wake() -> Display = link.driver.wake();
        input(input: &Input) -> () = link.driver.input(input);
        set_clipboard(text: &str) -> () = link.driver.set_clipboard(text);
        press_trackball() -> () = link.service(Trackball::new).press();
        roll_trackball(dx: i32, dy: i32) -> () = link.service(Trackball::new).roll(dx, dy);
        open_shade() -> () = link.service(Notifications::new).open_shade();
        launch(app: &str, extras: &[Extra]) -> () = link.service(Apps::new).launch(app, extras);
        kill(app: &str) -> () = link.service(Apps::new).kill(app);
        stop(app: &str) -> () = link.service(Apps::new).stop(app);
        open_link(url: &str, app: Option<&str>) -> () = link.service(Apps::new).open(url, app);
        uninstall(app: &str) -> () = link.service(Packages::new).uninstall(app);
        clear(app: &str) -> () = link.service(Packages::new).clear(app);
        grant(app: &str, permission: &str) -> () = link.service(Packages::new).grant(app, permission);
        revoke(app: &str, permission: &str) -> () = link.service(Packages::new).revoke(app, permission);
        set_permissions(app: &str, changes: &[(String, bool)]) -> () =
            link.service(Packages::new).set_permissions(app, changes);
        set_location(latitude: f64, longitude: f64) -> () = link.service(Location::new).set(latitude, longitude);
        reset_location() -> () = link.service(Location::new).reset();
        install(apks: Vec<Apk<File>>, options: InstallOptions, progress: impl FnMut(u64)) -> () =
            link.service(Packages::new).install(apks, options, progress);
        change(change: &SettingChange<'_>) -> () = change.apply(link);
        push(file: File, path: &str, progress: impl FnMut(u64)) -> FileEntry =
            link.service(Files::new).push(file, path, Existing::Keep, progress);
        remove_file(path: &str) -> () = link.service(Files::new).remove(path);
        run(command: &CommandLine<'_>) -> CommandOutput = run(link, command);
    }

    /// For the owner's view of the phone.
    pub fn note_tap(&self, android::Point { x, y }: android::Point) {
        self.link.actor.do_send(NoteTap((Tap { x, y, time: Timestamp::now() }, self.link.latest.clone())));
    }
}

impl std::ops::Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.0
    }
}

async fn run(link: &Link, command: &CommandLine<'_>) -> android::Result<CommandOutput> {
    /// Room for the longest of the read-only reports.
    const LARGEST_OUTPUT: usize = 1 << 20;
    /// A command that writes keeps the phone from everyone else.
    const TIME_LIMIT: Duration = Duration::from_secs(30);
    let words: Vec<String> = command.words().iter().map(ToString::to_string).collect();
    link.service(Commands::new).run(&words, LARGEST_OUTPUT, TIME_LIMIT).await
}
