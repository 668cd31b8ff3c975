//! The `sight` interface of the `screen` capability.

use async_trait::async_trait;
use tapgate_android::{Picture, PictureRequest};
use tapgate_devices::Convert;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::scene::Reading;
use tapgate_sandbox::wit::sight::{Backdrop, Line, Pixels};
use tapgate_sandbox::wit::types::Rect;

use super::Capabilities;
use crate::{Effect, Error, Result};

const GLANCE_CELLS: u32 = 24;

/// Four megabytes.
const LONGEST_SIDE: u32 = 1024;

#[async_trait]
impl tapgate_sandbox::Sight for Capabilities {
    async fn read(&mut self, everywhere: bool) -> HostResult<Reading> {
        self.gate.reads_everywhere = Some(everywhere);
        Ok(self.gate.read_screen().await?.for_pack())
    }

    async fn get_backdrop(&mut self) -> Option<Backdrop> {
        let backdrop = self.gate.read_last()?.backdrop.as_ref()?;
        let glance = match backdrop.picture.as_ref().filter(|_| self.tool.manifest.effect == Effect::Write) {
            Some(picture) => cells(picture.clone()).await.ok(),
            None => None,
        };
        Some(Backdrop {
            recognition: backdrop.recognition.clone(),
            was_asked_for: backdrop.is_everywhere,
            glance,
        })
    }

    async fn glance(&mut self) -> HostResult<Vec<u8>> {
        Ok(cells(self.gate.small_picture().await?).await?)
    }

    async fn read_text(&mut self) -> HostResult<Vec<Line>> {
        let lines = self.gate.read_text().await?.into_iter();
        Ok(lines.map(|(text, bounds)| Line { text, bounds: bounds.convert() }).collect())
    }

    async fn get_pixels(&mut self, area: Rect, max_side: u32) -> HostResult<Pixels> {
        let request = PictureRequest {
            max_side: max_side.min(LONGEST_SIDE),
            crop: Some(area.convert()),
            marks: Vec::new(),
        };
        let picture = self.gate.picture(&request).await?;
        let decode =
            move || Ok(Pixels { width: picture.width, height: picture.height, rgba: picture.rgba()? });
        let pixels: Result<Pixels> = tokio::task::spawn_blocking(decode).await.map_err(Error::from)?;
        Ok(pixels?)
    }
}

#[async_trait]
impl tapgate_sandbox::Frames for Capabilities {
    async fn capture(&mut self) -> HostResult<Pixels> {
        let frame = self.gate.frame().await?;
        Ok(Pixels { width: frame.width, height: frame.height, rgba: frame.pixels })
    }
}

async fn cells(picture: Picture) -> Result<Vec<u8>> {
    Ok(tokio::task::spawn_blocking(move || picture.cells(GLANCE_CELLS)).await??)
}
