//! What the owner's operations need of this process.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::ensure;
use async_trait::async_trait;
use serde_json::json;
use tapgate_owner::Hosting;
use tapgate_runtime::{Error, Result, Runtime};

use super::http::Http;
use crate::commands::setup::{Edit, switch_http};

pub(super) struct ThisHost {
    pub runtime: Runtime,
    pub http: Http,
    pub clients: AtomicUsize,
}

#[async_trait]
impl Hosting for ThisHost {
    fn clients(&self) -> usize {
        self.clients.load(Ordering::Relaxed)
    }

    async fn http_url(&self) -> Result<Option<String>> {
        self.http.follow_config().await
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
