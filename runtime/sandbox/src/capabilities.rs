//! The host's side of each WIT interface, as a trait.

use crate::pack::Instance;
use crate::wit::info::App;
use crate::wit::input::Waypoint;
use crate::wit::observe::{Action, Shown};
use crate::wit::scene::{Extras, Reach, Reading};
use crate::wit::screen::{Picture, PictureRequest, Snapshot};
use crate::wit::state::Scope;
use crate::wit::types::{Display, Failure, ForegroundApp, Point, Reply};
use crate::wit::{command, hardware, logs, notifications, processes};
use crate::wit::{files, installer, library};

pub type Answer<T> = Result<T, Failure>;

/// Declares a trait for each interface and forwards the generated bindings to it. Going through a trait
/// object keeps wasmtime's generic code, which is slow to compile, inside this crate.
macro_rules! interfaces {
    ($($name:ident for $module:ident {
        $(fn $function:ident($($parameter:ident: $kind:ty),*) -> $output:ty;)*
    })*) => {
        /// Everything that one call of a pack can reach.
        pub trait Capabilities: $($name +)* Send {}

        impl<T: $($name +)* Send> Capabilities for T {}

        $(
            #[doc = concat!("The `", stringify!($module), "` interface of `wit/`.")]
            #[async_trait::async_trait]
            pub trait $name {
                $(async fn $function(&mut self, $($parameter: $kind),*) -> $output;)*
            }

            impl crate::wit::$module::Host for Instance {
                $(async fn $function(&mut self, $($parameter: $kind),*) -> wasmtime::Result<$output> {
                    Ok($name::$function(self.capabilities()?, $($parameter),*).await)
                })*
            }
        )*
    };
}

interfaces! {
    Screen for screen {
        fn read() -> Answer<Snapshot>;
        fn get_display() -> Answer<Display>;
        fn capture(request: PictureRequest) -> Answer<Picture>;
        fn notices_changes() -> Answer<bool>;
        fn wait_for_change(since: u64, timeout_ms: u32) -> Answer<u64>;
        fn last_shown() -> Answer<Option<Snapshot>>;
        fn mark_shown() -> ();
    }
    Scene for scene {
        fn read() -> Answer<Reading>;
        fn last_shown() -> Answer<Option<Reading>>;
        fn get_reach(node: u32) -> Answer<Reach>;
        fn hidden() -> Answer<Vec<u32>>;
        fn observed() -> Answer<(Option<Extras>, Option<Extras>)>;
    }
    Health for health {
        fn has_crashed(package: String, within_ms: u32) -> Answer<bool>;
    }
    Controls for controls {
        fn set_progress(node: u32, value: f32) -> Answer<()>;
    }
    Links for links {
        fn open_in(url: String, package: String) -> Answer<()>;
    }
    Info for info {
        fn installed_apps() -> Answer<Vec<App>>;
        fn foreground() -> Answer<Option<ForegroundApp>>;
    }
    Input for input {
        fn tap(at: Point, count: u32, hold_ms: u32) -> Answer<()>;
        fn swipe(start: Point, end: Point, duration_ms: u32, hold_ms: u32) -> Answer<()>;
        fn gesture(fingers: Vec<Vec<Waypoint>>) -> Answer<()>;
        fn key(code: u32, hold_ms: u32) -> Answer<()>;
        fn text(text: String, replace: Option<u32>) -> Answer<()>;
        fn secret(name: String, replace: Option<u32>) -> Answer<()>;
        fn wake() -> Answer<Display>;
        fn press_trackball() -> Answer<()>;
        fn roll_trackball(dx: i32, dy: i32) -> Answer<()>;
        fn open_shade() -> Answer<()>;
    }
    Hardware for hardware {
        fn properties() -> Answer<Vec<(String, String)>>;
        fn get_battery() -> Answer<Option<hardware::Battery>>;
        fn battery_statistics() -> Answer<Vec<hardware::BatteryRow>>;
        fn display_state() -> Answer<Display>;
        fn get_display_metrics() -> Answer<hardware::DisplayMetrics>;
        fn get_cpu_times() -> Answer<hardware::CpuTimes>;
        fn cpu_percent(interval_ms: u32) -> Answer<f64>;
        fn cpu_count() -> Answer<u32>;
    }
    Processes for processes {
        fn details(package: String) -> Answer<Option<processes::PackageDetails>>;
        fn top_activities() -> Answer<Vec<processes::Activity>>;
        fn get_memory(package: String) -> Answer<Option<processes::Memory>>;
        fn pid(package: String) -> Answer<Option<u32>>;
        fn process(pid: u32) -> Answer<processes::Figures>;
        fn threads(pid: u32) -> Answer<Vec<processes::Figures>>;
    }
    Logs for logs {
        fn entries(query: logs::Query, least: logs::Level) -> Answer<(Vec<logs::Entry>, logs::Extent)>;
        fn crashes(query: logs::Query) -> Answer<(Vec<logs::Crash>, logs::Extent)>;
        fn mark() -> Answer<String>;
    }
    Notifications for notifications {
        fn posted() -> Answer<Vec<notifications::Notification>>;
    }
    Packages for packages {
        fn uninstall(package: String) -> Answer<()>;
        fn clear(package: String) -> Answer<()>;
        fn grant(package: String, permission: String) -> Answer<()>;
        fn revoke(package: String, permission: String) -> Answer<()>;
    }
    Settings for settings {
        fn get(key: String, package: Option<String>) -> Answer<Option<String>>;
        fn put(key: String, package: Option<String>, value: Option<String>) -> Answer<()>;
    }
    Connect for connect {
        fn attach(address: String) -> Answer<String>;
        fn forget_choice() -> Answer<()>;
    }
    Command for command {
        fn run(line: String, values: Vec<String>) -> Answer<command::Output>;
    }
    Apps for apps {
        fn launch(package: String) -> Answer<()>;
        fn stop(package: String) -> Answer<()>;
        fn open_link(url: String) -> Answer<()>;
    }
    Clipboard for clipboard {
        fn get() -> Answer<String>;
        fn set(text: String) -> Answer<()>;
    }
    Library for library {
        fn keep_picture() -> Answer<String>;
        fn keep_text(capture: library::TextCapture) -> Answer<String>;
        fn search(query: library::Query) -> Answer<Vec<library::Item>>;
        fn get_item(item: String) -> Answer<library::Item>;
        fn read_item(item: String) -> Answer<Vec<u8>>;
        fn thumbnail(item: String) -> Answer<Vec<u8>>;
        fn bundles() -> Answer<Vec<library::Bundle>>;
        fn tag(items: Vec<String>, add: Vec<String>, remove: Vec<String>) -> Answer<library::Change>;
        fn create_bundle(name: String, parent: Option<String>) -> Answer<library::Change>;
        fn move_items(items: Vec<String>, bundle: Option<String>) -> Answer<library::Change>;
        fn export_items(items: Vec<String>, folder: String) -> Answer<library::Exported>;
        fn import_files(path: String, bundle: Option<String>) -> Answer<library::Change>;
    }
    Files for files {
        fn list_folder(path: String) -> Answer<Vec<files::Entry>>;
        fn pull(path: String) -> Answer<library::Item>;
        fn push(source: library::Source, path: String) -> Answer<String>;
    }
    Installer for installer {
        fn install(sources: Vec<library::Source>, options: installer::Options) -> Answer<()>;
    }
    Recorder for recorder {
        fn start(seconds: u32) -> Answer<u32>;
        fn finish() -> Answer<library::Item>;
    }
    Tools for tools {
        fn call(name: String, arguments: String) -> Answer<Reply>;
        fn would_ask(name: String, at: Point) -> Answer<bool>;
    }
    State for state {
        fn get(scope: Scope, key: String) -> Answer<Option<Vec<u8>>>;
        fn scan(scope: Scope, prefix: String, after: String, limit: u32) -> Answer<Vec<(String, Vec<u8>)>>;
        fn write(scope: Scope, changes: Vec<(String, Option<Vec<u8>>)>) -> Answer<()>;
        fn write_undoable(scope: Scope, changes: Vec<(String, Option<Vec<u8>>)>, label: String) -> Answer<()>;
    }
    Observe for observe {
        fn get_action() -> Answer<Action>;
        fn get_shown() -> Answer<Option<Shown>>;
    }
    Report for report {
        fn progress(done: u32, total: Option<u32>, message: String) -> ();
    }
}

impl crate::wit::types::Host for Instance {}
