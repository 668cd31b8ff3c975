//! Reading notifications, and waiting for one.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::notifications::{Notification, posted};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Error, Observe, Phone, Reply, Result, host, naming, tool};

/// About 4,000 tokens.
const LONGEST_LISTING: usize = 16_000;

/// Each look makes Android print all its notifications.
const PAUSE: Duration = Duration::from_millis(500);
/// Ends before the call would become a job.
const DEFAULT_WAIT_MS: u32 = 5000;

#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Only this app's: a package, or a name that matches one
    app: Option<String>,
    /// Only those whose title or text contains this
    text: Option<String>,
}

/// List the notifications with their full text, without opening the shade.
#[tool(
    read,
    uses(notifications, info),
    unlisted,
    keywords = "read, sms, message, verification code, one-time code, otp, 2fa, alerts, unread"
)]
fn notifications(_: &Phone, filter: Filter) -> Result<Reply> {
    let found = filter.resolved()?.matching()?;
    Ok(Reply::text(if found.is_empty() { "There is no such notification.".into() } else { listing(&found) }))
}

#[derive(Deserialize, JsonSchema)]
struct Wait {
    #[serde(flatten)]
    filter: Filter,
    /// Pass over those that are there already
    #[serde(default)]
    new: bool,
    /// Default 5000
    #[schemars(range(max = 300_000))]
    timeout_ms: Option<u32>,
}

/// Wait until a matching notification is there, and return it. With no app or text, waits for any new one.
#[tool(
    read,
    uses(notifications, info),
    unlisted,
    timeout_ms = 330_000,
    keywords = "sms, message, verification code, one-time code, otp, 2fa, arrive, incoming, push"
)]
fn wait_for_notification(_: &Phone, Wait { filter, new, timeout_ms }: Wait) -> Result<Reply> {
    let (filter, timeout_ms) = (filter.resolved()?, timeout_ms.unwrap_or(DEFAULT_WAIT_MS));
    let deadline = Instant::now() + Duration::from_millis(timeout_ms.into());
    let wants_new = new || (filter.app.is_none() && filter.text.is_none());
    let old = if wants_new { filter.matching()? } else { Vec::new() };
    loop {
        let mut found = filter.matching()?;
        found.retain(|notification| !old.contains(notification));
        if !found.is_empty() {
            return Ok(Reply::text(listing(&found)));
        }
        let Some(left) = deadline.checked_duration_since(Instant::now()) else {
            return Err(Error::failed(format!(
                "No such notification came within {timeout_ms} ms. Raise `timeout_ms`, or see what is there with \
                 `notifications`."
            )));
        };
        std::thread::sleep(left.min(PAUSE));
    }
}

#[derive(Deserialize, JsonSchema)]
struct OpenShade {
    #[serde(default)]
    observe: Observe,
}

/// Pull the notification shade down, so that a notification can be tapped. The back key closes it.
#[tool(
    write,
    uses(input, screen),
    unlisted,
    keywords = "panel, status bar, quick settings, tray, expand, drawer, notification bar"
)]
fn open_notifications(phone: &Phone, OpenShade { observe }: OpenShade) -> Result<Reply> {
    phone.act(observe, || host::input::open_shade().map(|()| "Opened the notification shade.".into()))
}

impl Filter {
    fn resolved(self) -> Result<Self> {
        Ok(Self {
            app: self.app.as_deref().map(naming::package_of).transpose()?,
            text: self.text.as_deref().map(folded),
        })
    }

    fn matching(&self) -> Result<Vec<Notification>> {
        let fits = |Notification { package, title, text, sub_text, .. }: &Notification| {
            self.app.as_ref().is_none_or(|app| app == package)
                && self
                    .text
                    .as_ref()
                    .is_none_or(|wanted| folded(&format!("{title} {text} {sub_text}")).contains(wanted))
        };
        Ok(posted()?.into_iter().filter(fits).collect())
    }
}

fn listing(notifications: &[Notification]) -> String {
    let mut lines = Vec::new();
    let mut size = 0;
    for (place, notification) in notifications.iter().enumerate() {
        if size > LONGEST_LISTING {
            lines.push(format!("{} more. Give `app` or `text` to see them.", notifications.len() - place));
            break;
        }
        let line = line(notification);
        size += line.len();
        lines.push(line);
    }
    lines.join("\n")
}

fn line(Notification { package, title, text, sub_text, actions, ongoing, .. }: &Notification) -> String {
    let mut words = vec![package.clone()];
    words
        .extend([title, text, sub_text].into_iter().filter(|text| !text.is_empty()).map(|text| quoted(text)));
    words.extend(ongoing.then(|| "(ongoing)".into()));
    words.extend(actions.iter().map(|action| format!("button {}", quoted(action))));
    words.join(" ")
}
