//! The console, which listens only once it has been asked for.

use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;
use async_trait::async_trait;
use serde_json::json;
use tapgate_console::{Console, Hosting, Subject};
use tapgate_runtime::{AdbAccess, Error, Result, Runtime};

use super::http::Http;
use super::serve::Shared;
use crate::commands::setup::{Edit, switch_http};

impl Shared {
    pub(super) async fn console_link(&self, adb: AdbAccess) -> Result<String> {
        let (runtime, gateway) = (self.runtime.clone(), Arc::clone(&self.gateway));
        let hosting = Arc::new(ThisHost { runtime: runtime.clone(), http: Arc::clone(&self.http) });
        let console = self.console.get_or_try_init(|| Console::start(Subject { runtime, gateway, hosting }));
        Ok(console.await?.link(adb))
    }
}

struct ThisHost {
    runtime: Runtime,
    http: Arc<Http>,
}

#[async_trait]
impl Hosting for ThisHost {
    async fn http_url(&self) -> Result<Option<String>> {
        self.http.follow_config().await.map_err(failed)
    }

    async fn switch_http(&self, on: bool) -> Result<()> {
        self.runtime.check_config()?;
        let edit = Edit::prepare(&self.runtime.home().config(), |text| switch_http(text, on));
        edit.and_then(Edit::write).map_err(failed)?;
        self.runtime.record_owner("http", json!({"on": on}));
        self.http.switch(on);
        self.http_url().await.map(drop)
    }

    fn read_text(&self, file: &Path) -> Result<String> {
        let mut read = String::new();
        let unchanged = |text: &str| {
            read = text.into();
            Ok(text.into())
        };
        Edit::prepare(file, unchanged).map_err(failed)?;
        Ok(read)
    }

    fn replace_text(&self, file: &Path, old: &str, new: &str) -> Result<()> {
        let change = |text: &str| {
            ensure!(text == old, "it has changed since this page read it; copy your text, and reload");
            Ok(new.into())
        };
        Edit::prepare(file, change).and_then(Edit::write).map(drop).map_err(failed)
    }
}

fn failed(error: anyhow::Error) -> Error {
    // What follows the first line is advice for the command line.
    Error::failed(format!("{error:#}").lines().next().unwrap_or_default())
}
