//! The host's side of each WIT interface, as a trait.

use crate::pack::Instance;
use crate::wit::info::App;
use crate::wit::input::Waypoint;
use crate::wit::observe::{Action, Shown};
use crate::wit::scene::{Extras, Reach, Reading};
use crate::wit::screen::{Picture, PictureRequest, Snapshot};
use crate::wit::state::Scope;
use crate::wit::types::{Display, Failure, ForegroundApp, Point, Rect, Reply};
use crate::wit::{command, hardware, logs, notifications, processes};
use crate::wit::{files, installer, launcher, library, plan, sight, web};

pub type HostResult<T> = Result<T, Failure>;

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
        fn read() -> HostResult<Snapshot>;
        fn get_display() -> HostResult<Display>;
        fn capture(request: PictureRequest) -> HostResult<Picture>;
        fn notices_changes() -> HostResult<bool>;
        fn wait_for_change(since: u64, timeout_ms: u32) -> HostResult<u64>;
        fn last_shown() -> HostResult<Option<Snapshot>>;
        fn mark_shown() -> ();
    }
    Scene for scene {
        fn read() -> HostResult<Reading>;
        fn last_shown() -> HostResult<Option<Reading>>;
        fn get_reach(node: u32) -> HostResult<Reach>;
        fn hidden() -> HostResult<Vec<u32>>;
        fn shown_by_inner_call() -> bool;
        fn observed() -> HostResult<(Option<Extras>, Option<Extras>)>;
    }
    Sight for sight {
        fn read(everywhere: bool) -> HostResult<Reading>;
        fn get_backdrop() -> Option<sight::Backdrop>;
        fn glance() -> HostResult<Vec<u8>>;
        fn read_text() -> HostResult<Vec<sight::Line>>;
        fn get_pixels(area: Rect, max_side: u32) -> HostResult<sight::Pixels>;
    }
    Health for health {
        fn has_crashed(package: String, within_ms: u32) -> HostResult<bool>;
    }
    Secrets for secrets {
        fn fitting() -> HostResult<Vec<String>>;
    }
    Controls for controls {
        fn set_progress(node: u32, value: f32) -> HostResult<()>;
    }
    Plan for plan {
        fn announce(steps: Vec<plan::Step>) -> HostResult<()>;
    }
    Links for links {
        fn open_in(url: String, package: String) -> HostResult<()>;
    }
    Launcher for launcher {
        fn launch_with(package: String, arguments: Vec<launcher::Argument>) -> HostResult<()>;
        fn kill(package: String) -> HostResult<()>;
    }
    Permissions for permissions {
        fn set(package: String, changes: Vec<(String, bool)>) -> HostResult<()>;
    }
    Location for location {
        fn set(latitude: f64, longitude: f64) -> HostResult<()>;
        fn reset() -> HostResult<()>;
    }
    Frames for frames {
        fn capture() -> HostResult<sight::Pixels>;
    }
    Folders for folders {
        fn read(path: String) -> HostResult<Vec<u8>>;
    }
    Web for web {
        fn send(request: web::Request) -> HostResult<web::Response>;
    }
    Trial for trial {
        fn begin(package: String) -> HostResult<bool>;
        fn is_free(tool: String, package: String) -> HostResult<bool>;
        fn note(entry: String, attachment: Vec<u8>) -> ();
    }
    Info for info {
        fn installed_apps() -> HostResult<Vec<App>>;
        fn foreground() -> HostResult<Option<ForegroundApp>>;
    }
    Input for input {
        fn tap(at: Point, count: u32, hold_ms: u32) -> HostResult<()>;
        fn swipe(start: Point, end: Point, duration_ms: u32, hold_ms: u32) -> HostResult<()>;
        fn gesture(fingers: Vec<Vec<Waypoint>>) -> HostResult<()>;
        fn key(code: u32, hold_ms: u32) -> HostResult<()>;
        fn text(text: String, replace: Option<u32>) -> HostResult<()>;
        fn secret(name: String, replace: Option<u32>) -> HostResult<()>;
        fn wake() -> HostResult<Display>;
        fn press_trackball() -> HostResult<()>;
        fn roll_trackball(dx: i32, dy: i32) -> HostResult<()>;
        fn open_shade() -> HostResult<()>;
    }
    Hardware for hardware {
        fn properties() -> HostResult<Vec<(String, String)>>;
        fn get_battery() -> HostResult<Option<hardware::Battery>>;
        fn battery_statistics() -> HostResult<Vec<hardware::BatteryRow>>;
        fn display_state() -> HostResult<Display>;
        fn get_display_metrics() -> HostResult<hardware::DisplayMetrics>;
        fn get_cpu_times() -> HostResult<hardware::CpuTimes>;
        fn cpu_percent(interval_ms: u32) -> HostResult<f64>;
        fn cpu_count() -> HostResult<u32>;
    }
    Processes for processes {
        fn details(package: String) -> HostResult<Option<processes::PackageDetails>>;
        fn top_activities() -> HostResult<Vec<processes::Activity>>;
        fn get_memory(package: String) -> HostResult<Option<processes::Memory>>;
        fn pid(package: String) -> HostResult<Option<u32>>;
        fn process(pid: u32) -> HostResult<processes::Figures>;
        fn threads(pid: u32) -> HostResult<Vec<processes::Figures>>;
    }
    Logs for logs {
        fn entries(query: logs::Query, least: logs::Level) -> HostResult<(Vec<logs::Entry>, logs::Extent)>;
        fn crashes(query: logs::Query) -> HostResult<(Vec<logs::Crash>, logs::Extent)>;
        fn mark() -> HostResult<String>;
    }
    Notifications for notifications {
        fn posted() -> HostResult<Vec<notifications::Notification>>;
    }
    Packages for packages {
        fn uninstall(package: String) -> HostResult<()>;
        fn clear(package: String) -> HostResult<()>;
        fn grant(package: String, permission: String) -> HostResult<()>;
        fn revoke(package: String, permission: String) -> HostResult<()>;
    }
    Settings for settings {
        fn get(key: String, package: Option<String>) -> HostResult<Option<String>>;
        fn put(key: String, package: Option<String>, value: Option<String>) -> HostResult<()>;
    }
    Connect for connect {
        fn attach(address: String) -> HostResult<String>;
        fn forget_choice() -> HostResult<()>;
    }
    Command for command {
        fn run(line: String, values: Vec<String>) -> HostResult<command::Output>;
    }
    Apps for apps {
        fn launch(package: String) -> HostResult<()>;
        fn stop(package: String) -> HostResult<()>;
        fn open_link(url: String) -> HostResult<()>;
    }
    Clipboard for clipboard {
        fn get() -> HostResult<String>;
        fn set(text: String) -> HostResult<()>;
    }
    Library for library {
        fn keep_picture() -> HostResult<String>;
        fn keep_text(capture: library::TextCapture) -> HostResult<String>;
        fn search(query: library::Query) -> HostResult<Vec<library::Item>>;
        fn get_item(item: String) -> HostResult<library::Item>;
        fn read_item(item: String) -> HostResult<Vec<u8>>;
        fn thumbnail(item: String) -> HostResult<Vec<u8>>;
        fn bundles() -> HostResult<Vec<library::Bundle>>;
        fn tag(items: Vec<String>, add: Vec<String>, remove: Vec<String>) -> HostResult<library::Change>;
        fn create_bundle(name: String, parent: Option<String>) -> HostResult<library::Change>;
        fn move_items(items: Vec<String>, bundle: Option<String>) -> HostResult<library::Change>;
        fn export_items(items: Vec<String>, folder: String) -> HostResult<library::Exported>;
        fn import_files(path: String, bundle: Option<String>) -> HostResult<library::Change>;
    }
    Files for files {
        fn list_folder(path: String) -> HostResult<Vec<files::Entry>>;
        fn pull(path: String) -> HostResult<library::Item>;
        fn push(source: library::Source, path: String) -> HostResult<String>;
    }
    Installer for installer {
        fn install(sources: Vec<library::Source>, options: installer::Options) -> HostResult<()>;
    }
    Recorder for recorder {
        fn start(seconds: u32) -> HostResult<u32>;
        fn finish() -> HostResult<library::Item>;
    }
    Tools for tools {
        fn call(name: String, arguments: String) -> HostResult<Reply>;
        fn would_ask(name: String, at: Point) -> HostResult<bool>;
    }
    State for state {
        fn get(scope: Scope, key: String) -> HostResult<Option<Vec<u8>>>;
        fn scan(scope: Scope, prefix: String, after: String, limit: u32) -> HostResult<Vec<(String, Vec<u8>)>>;
        fn write(scope: Scope, changes: Vec<(String, Option<Vec<u8>>)>) -> HostResult<()>;
        fn write_undoable(scope: Scope, changes: Vec<(String, Option<Vec<u8>>)>, label: String) -> HostResult<()>;
    }
    Observe for observe {
        fn get_action() -> HostResult<Action>;
        fn get_shown() -> HostResult<Option<Shown>>;
    }
    Report for report {
        fn progress(done: u32, total: Option<u32>, message: String) -> ();
    }
}

impl crate::wit::types::Host for Instance {}
