//! The seam between the runtime and the ways of operating a phone.

use std::time::Duration;

use async_trait::async_trait;

use crate::timing::Deadline;
use crate::{Display, Error, Foreground, Input, Rect, Result, Tree, keys};

/// How long a phone gets to answer one request, queueing and fallback included, beyond the time that the
/// request itself asks for. It leaves room to reply within the 8 s after which a call becomes a job.
pub const ANSWER_LIMIT: Duration = Duration::from_secs(7);

/// Reads and operates one phone. Methods may be called concurrently, and dropping a future abandons it safely.
#[async_trait]
pub trait Driver: Send + Sync {
    fn status(&self) -> DriverStatus;

    async fn display(&self) -> Result<Display>;

    async fn foreground(&self) -> Result<Option<Foreground>>;

    /// A reading that began after this call did.
    async fn tree(&self) -> Result<Tree>;

    async fn picture(&self, request: &PictureRequest) -> Result<Picture>;

    /// The whole screen, neither scaled nor compressed.
    async fn frame(&self) -> Result<crate::Canvas>;

    /// Whether [`Self::wait_for_change`] is told of changes. Where it is not, trees come settled.
    async fn notices_changes(&self) -> bool;

    /// Waits until the change counter differs from `since`, or for `timeout`, and gives the counter.
    /// A driver that notices nothing pauses briefly and reports a change.
    async fn wait_for_change(&self, since: u64, timeout: Duration) -> Result<u64>;

    /// Fails as [`crate::ErrorKind::Asleep`] while the screen is off, except for the power, sleep and wake keys.
    async fn input(&self, input: &Input) -> Result<()>;

    /// Turns the screen on if it is off, and gives the display once it is on.
    async fn wake(&self) -> Result<Display>;

    async fn clipboard(&self) -> Result<String>;

    async fn set_clipboard(&self, text: &str) -> Result<()>;

    /// The names under which the launcher shows these packages, where the driver can tell.
    async fn app_labels(&self, packages: &[String]) -> Result<Vec<Option<String>>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DriverStatus {
    /// `helper` or `shell`.
    pub name: &'static str,
    /// Why that one, as a short phrase.
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PictureRequest {
    /// The longest side wanted. A picture is never enlarged, and never passes 1568 px or 700 KB in base64.
    pub max_side: u32,
    pub crop: Option<Rect>,
    pub marks: Vec<Mark>,
}

/// A labelled box to draw on a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub bounds: Rect,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub jpeg: Vec<u8>,
    pub width: u32,
    pub height: u32,
    pub display: Display,
}

/// [`Driver::wake`] in terms of a driver's other methods.
pub(crate) async fn wake(driver: &impl Driver) -> Result<Display> {
    /// A panel lights up within about half a second.
    const PATIENCE: Duration = Duration::from_secs(2);
    const PAUSE: Duration = Duration::from_millis(50);

    let waking = async {
        let mut display = driver.display().await?;
        if !display.awake {
            driver.input(&Input::Key { code: keys::WAKE_UP, hold: Duration::ZERO }).await?;
        }
        let patience = Deadline::from_now().at_most(PATIENCE);
        while !display.awake {
            if !patience.leaves(PAUSE) {
                return Err(Error::failed("The screen did not turn on. Press the phone's power button."));
            }
            tokio::time::sleep(PAUSE).await;
            display = driver.display().await?;
        }
        Ok(display)
    };
    Deadline::from_now().enforce(waking).await
}
