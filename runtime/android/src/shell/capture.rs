//! Running `screencap` on the panel that is in use.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::adb::{Command, Output};
use crate::complaint::gist;
use crate::picture::Frame;
use crate::timing::Deadline;
use crate::{Error, Result, Transport};

pub(crate) struct Camera {
    transport: Transport,
    compresses: bool,
    can_choose_panel: bool,
    /// Unknown until the first capture.
    has_several_panels: Mutex<Option<bool>>,
    /// Room for the next frame is made at once, since growing a buffer of 10 MB copies it.
    last_length: AtomicUsize,
}

/// What `screencap` wrote.
pub(super) struct Capture {
    output: Output,
    compressed: bool,
}

impl Camera {
    pub(crate) fn new(transport: Transport, api: u32) -> Self {
        Self {
            // A raw frame takes a third of a second over USB 2, and PNG longer to encode. Android 8 added gzip.
            compresses: api >= 26 && !transport.is_local(),
            // Android 10 added foldables, and the ids of panels.
            can_choose_panel: api >= 29,
            has_several_panels: Mutex::default(),
            last_length: AtomicUsize::new(0),
            transport,
        }
    }

    pub(super) async fn capture(&self, deadline: Deadline) -> Result<Capture> {
        let panel = self.active_panel(deadline).await?;
        let mut output = self.screencap(panel, deadline).await?;
        if panel.is_none() && String::from_utf8_lossy(&output.stderr).contains("Multiple displays") {
            // A display was attached after the panels were counted.
            *self.has_several_panels.lock() = Some(true);
            if let Some(panel) = self.active_panel(deadline).await? {
                output = self.screencap(Some(panel), deadline).await?;
            }
        }
        Ok(Capture { output, compressed: self.compresses })
    }

    /// `None` where `screencap` has no choice to make. Folding changes the answer, so it is never kept.
    pub(crate) async fn active_panel(&self, deadline: Deadline) -> Result<Option<u64>> {
        if !self.can_choose_panel {
            return Ok(None);
        }
        let ask = |line| async move { self.transport.run(&Command::new(line), deadline).await };
        let known = *self.has_several_panels.lock();
        let several = match known {
            Some(several) => several,
            None => {
                let panels = ask("dumpsys SurfaceFlinger --display-id").await?;
                *self.has_several_panels.lock().insert(panels.text().matches("(HWC display").count() > 1)
            }
        };
        if !several {
            return Ok(None);
        }
        Ok(default_panel(&ask("dumpsys display | grep mViewports=").await?.text()))
    }

    async fn screencap(&self, panel: Option<u64>, deadline: Deadline) -> Result<Output> {
        let mut command = match panel {
            Some(panel) => Command::new("screencap -d").with([panel])?,
            None => Command::new("screencap"),
        };
        if self.compresses {
            command = command.then("| gzip -1");
        }
        let stdout = Vec::with_capacity(self.last_length.load(Ordering::Relaxed));
        let mut output = Output { stdout, ..Output::default() };
        deadline.enforce(self.transport.run_into(&command, &mut output)).await?;
        self.last_length.store(output.stdout.len(), Ordering::Relaxed);
        Ok(output)
    }
}

impl Capture {
    /// `None` if Android refused the capture, which up to Android 13 it does without a word.
    pub(super) fn into_frame(self) -> Result<Option<Frame>> {
        let Output { stdout, stderr, .. } = self.output;
        let bytes = if self.compressed && !stdout.is_empty() { Frame::inflate(&stdout)? } else { stdout };
        if !bytes.is_empty() {
            return Frame::parse(bytes).map(Some);
        }
        let complaint = String::from_utf8_lossy(&stderr);
        if ["not found", "usage:"].iter().any(|words| complaint.contains(words)) {
            return Err(Error::unreadable(format!(
                "`screencap` does not work on this phone ({}). The outline from `screen` still works.",
                gist(&complaint)
            )));
        }
        Ok(None)
    }
}

/// The panel behind logical display 0, which is the one that gets input.
pub(super) fn default_panel(viewports: &str) -> Option<u64> {
    let mut viewports = viewports.split("DisplayViewport{");
    let default = viewports
        .find(|viewport| viewport.contains(" displayId=0,") && !viewport.contains("isActive=false"))?;
    default.split_once("uniqueId='local:")?.1.split_once('\'')?.0.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_panel_in_use() {
        let folded = "mViewports=[DisplayViewport{valid=true, isActive=false, displayId=1, uniqueId='local:11'}, \
                      DisplayViewport{valid=true, isActive=true, displayId=0, uniqueId='local:22', physicalPort=1}]";
        assert_eq!(default_panel(folded), Some(22));
        assert_eq!(default_panel("mViewports=[]"), None);
    }
}
