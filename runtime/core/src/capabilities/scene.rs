//! The `scene` and `health` interfaces of the `screen` capability.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_devices::Reading;
use tapgate_home::check_package;
use tapgate_reach::Blocked;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::scene::{self, Extras, Reach};
use tapgate_sandbox::wit::types::Point;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::gate::About;
use crate::{Error, Result};

/// As long as a call can last.
const LONGEST_LOOK_BACK_MS: usize = 30 * 60_000;

#[async_trait]
impl tapgate_sandbox::Scene for Capabilities {
    async fn read(&mut self) -> HostResult<scene::Reading> {
        Ok(self.gate.read_screen().await?.for_pack())
    }

    async fn last_shown(&mut self) -> HostResult<Option<scene::Reading>> {
        Ok(self.gate.shown_last().await?.map(|shown| shown.for_pack()))
    }

    async fn get_reach(&mut self, node: u32) -> HostResult<Reach> {
        let reading = self.reading_with(node)?;
        let reach = move || match reading.layout().touch_point(node as usize) {
            Ok((x, y)) => Reach::At(Point { x, y }),
            Err(Blocked::OffScreen | Blocked::Sliver) => Reach::OffScreen,
            Err(Blocked::Keyboard) => Reach::UnderKeyboard,
            Err(Blocked::Bar | Blocked::Window(_)) => Reach::UnderWindow,
            Err(Blocked::Covered(other)) => Reach::Under(other as u32),
            Err(Blocked::Unsure(other)) => Reach::Unsure(other as u32),
        };
        Ok(tokio::task::spawn_blocking(reach).await.map_err(Error::from)?)
    }

    async fn hidden(&mut self) -> HostResult<Vec<u32>> {
        let reading = self.read_last()?;
        let hidden = move || {
            let named = (0..).zip(&reading.nodes).filter(|(_, node)| node.ref_.is_some());
            named
                .map(|(place, _)| place)
                .filter(|place| reading.layout().is_hidden(*place as usize))
                .collect()
        };
        Ok(tokio::task::spawn_blocking(hidden).await.map_err(Error::from)?)
    }

    async fn shown_by_inner_call(&mut self) -> bool {
        self.shown_by_inner_call
    }

    async fn observed(&mut self) -> HostResult<(Option<Extras>, Option<Extras>)> {
        let (_, readings) = self.observed_action()?;
        Ok(readings.map(|reading| reading.map(|reading| reading.extras.clone())).into())
    }
}

#[async_trait]
impl tapgate_sandbox::Health for Capabilities {
    async fn has_crashed(&mut self, package: String, within_ms: u32) -> HostResult<bool> {
        at_most("`within-ms`", within_ms as usize, LONGEST_LOOK_BACK_MS)?;
        let (package, within) = (check_package(&package)?, Duration::from_millis(within_ms.into()));
        let phone = self.gate.reader(Capability::Screen, About::App(package)).await?;
        Ok(phone.logs(async |logs| logs.has_crashed(package, within).await).await?)
    }
}

impl Capabilities {
    /// The screen that this call read last, which has to have this node.
    pub(super) fn reading_with(&self, node: u32) -> Result<Arc<Reading>> {
        let reading = self.read_last()?;
        if node as usize >= reading.nodes.len() {
            return Err(Error::invalid(format!(
                "The screen that was read last has no node {node}. Give a place in its `nodes`."
            )));
        }
        Ok(reading)
    }

    pub(super) fn read_last(&self) -> Result<Arc<Reading>> {
        self.gate
            .read_last()
            .cloned()
            .ok_or_else(|| Error::invalid("This call has not read the screen. Read it first."))
    }
}
