//! What tapgate keeps in its home: the config, the database, the secrets and the packs' components. Decides
//! nothing, and knows no call or session.

mod app_data;
mod compiler;
mod components;
mod config;
mod database;
mod error;
mod file_identity;
mod folder;
mod names;
mod rules;
mod secrets;
mod signposts;
mod store;

pub use compiler::{Compiler, compile_pack};
pub use components::Loader;
pub use config::{Config, ConfigFile, link_scheme, web_host};
pub use database::{Database, Step, Stop, named, time};
pub use error::{Error, Result};
pub use file_identity::FileIdentity;
pub use folder::{Home, expanded};
pub use names::{Client, DeviceId, DeviceName, RouteName, check_name, check_package};
pub use rules::{EVERY_DEVICE, Narrowing, PolicyTables, Rule, SYSTEM_UI, Standing};
pub use secrets::Secrets;
pub use store::{
    ANNOTATIONS, Activity, ActivityPage, ActivityQuery, Change, Event, FoundActivity, Installed, Outcome,
    STATE_QUOTA_BYTES, Shelf, StateChanges, StateScope, Store, StoredSecret, StoredToken, Tables, UndoEntry,
    Version, WirelessPhone,
};
