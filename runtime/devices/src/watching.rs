//! Following a phone's screen for its owner, with no picture taken while it is still.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tapgate_home::Result;
use tapgate_sandbox::wit::types::FailureKind;
use tokio::sync::watch;
use tokio::time::sleep;

use crate::actor::LastTap;
use crate::actors::ask;
use crate::choosing::Wanted;
use crate::fleet::Phones;
use crate::link::Link;
use crate::reading::Reading;
use crate::view::{View, marks};

/// Twenty pictures a second are smooth enough.
const SHORTEST_FRAME: Duration = Duration::from_millis(50);
/// An animation goes on after the event that announced it.
const AFTER_CHANGE: Duration = Duration::from_secs(1);
/// Compose and web pages answer an input late, and may announce nothing.
const AFTER_INPUT: Duration = Duration::from_secs(4);
/// Between two pictures of a still screen whose driver notices nothing, and between two tries after a failure.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A wait that is given up keeps a thread on the phone for this long.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Nothing runs unless [`Self::next`] is awaited, so the helper leaves as usual once it is not.
pub struct Watcher {
    device: Wanted,
    shown: Option<Result<View>>,
    /// When the picture last differed, or the phone last said that it would.
    changed: Instant,
    last_look: Option<Look>,
    /// The latest tree, and whether the picture has changed since it was first drawn on one.
    marked: Option<(Arc<Reading>, bool)>,
}

struct Look {
    link: Link,
    began: Instant,
    /// The change counter before the picture, if the driver has one.
    version: Option<u64>,
    stirred: watch::Receiver<Option<Instant>>,
}

impl Watcher {
    pub fn new(device: &str) -> Self {
        let device = Wanted::written(device);
        Self { device, shown: None, changed: Instant::now(), last_look: None, marked: None }
    }

    /// The screen, or why there is none, once that differs from what was given last. `phones` is asked for each
    /// picture, since the config may change meanwhile.
    pub async fn next(&mut self, phones: impl Fn() -> Phones) -> Result<View> {
        loop {
            if self.shown.is_some() {
                self.rest().await;
            }
            let now = self.look(&phones()).await;
            let is_same = match (&now, &self.shown) {
                (Ok(now), Some(Ok(shown))) => now == shown,
                (Err(now), Some(Err(shown))) => now.to_string() == shown.to_string(),
                _ => false,
            };
            if !is_same {
                return self.shown.insert(now).clone();
            }
        }
    }

    /// Until the next picture is due. The longer the screen has been still, the later that is.
    async fn rest(&mut self) {
        let Some(Look { link, began, version, mut stirred }) = self.last_look.take() else {
            return sleep(LONGEST_PAUSE).await;
        };
        // Without the helper a picture is costly, and the phone is left as much time for calls.
        let frame = if version.is_some() { SHORTEST_FRAME } else { SHORTEST_FRAME.max(2 * began.elapsed()) };
        tokio::time::sleep_until((began + frame).into()).await;
        let input = *stirred.borrow();
        let may_change = version.is_none()
            || self.changed.elapsed() < AFTER_CHANGE
            || input.is_some_and(|input| input.elapsed() < AFTER_INPUT);
        let still = began.saturating_duration_since(self.changed.max(input.unwrap_or(self.changed)));
        let announced = async {
            let Some(version) = version else { return std::future::pending().await };
            while link.driver.wait_for_change(version, LONGEST_WAIT).await.is_ok_and(|now| now == version) {}
        };
        tokio::select! {
            biased;
            () = std::future::ready(()), if still.is_zero() => {}
            () = announced => self.changed = Instant::now(),
            _ = stirred.changed() => {}
            () = sleep((still / 2).min(LONGEST_PAUSE)), if may_change => {}
        }
    }

    async fn look(&mut self, phones: &Phones) -> Result<View> {
        let mut link = phones.link(Some(&self.device)).await?;
        let notices = link.driver.notices_changes().await;
        // No client has refs on this phone yet, so a first reading cannot end any.
        if notices
            && link.latest.is_none()
            && self.shown.is_none()
            && let Ok(tree) = link.driver.tree().await
        {
            link.give_refs(tree).await?;
        }
        // What happens from here on is a reason for another look.
        let stirred = link.outside.stirred.subscribe();
        let (link, began) = (phones.link(Some(&self.device)).await?, Instant::now());
        let version =
            if notices { Some(link.driver.wait_for_change(0, Duration::ZERO).await?) } else { None };
        let view = match View::of(&link).await {
            Ok(view) => Ok(self.drawn_on(view, &link, version).await?),
            // A screen that comes on says so.
            Err(error) if error.kind == FailureKind::Asleep => Err(error),
            Err(error) => return Err(error),
        };
        self.last_look = Some(Look { link, began, version, stirred });
        view
    }

    /// With the refs and the last tap, as far as they belong on this picture.
    async fn drawn_on(&mut self, view: View, link: &Link, version: Option<u64>) -> Result<View> {
        let has_moved = matches!(&self.shown, Some(Ok(shown)) if shown.jpeg != view.jpeg);
        if has_moved {
            self.changed = Instant::now();
        }
        let Some(read) = link.latest.as_ref().filter(|read| read.display.width == view.width) else {
            return Ok(view);
        };
        let marked = self.marked.take().filter(|(marked, _)| Arc::ptr_eq(marked, read));
        let has_moved_since = marked.is_some_and(|(_, had_moved)| had_moved || has_moved);
        self.marked = Some((Arc::clone(read), has_moved_since));
        let marks_are_old =
            version.map_or(has_moved_since || link.since.written, |version| version != read.version);
        // Asking what is in front would slow a picture that moves.
        if (marks_are_old && has_moved) || (version != Some(read.version) && !is_in_front(link, read).await?)
        {
            return Ok(view);
        }
        let refs = |screen: &Reading| Vec::from_iter(screen.nodes.iter().filter_map(|node| node.ref_));
        let tap = ask(&link.actor, LastTap()).await?;
        let tap =
            tap.filter(|(_, aimed_on)| !marks_are_old && aimed_on.as_deref().map(refs) == Some(refs(read)));
        Ok(View { marks: marks(read), marks_are_old, tap: tap.map(|(tap, _)| tap), ..view })
    }
}

async fn is_in_front(link: &Link, read: &Reading) -> Result<bool> {
    Ok(link.driver.foreground().await?.zip(read.app.as_ref()).is_none_or(|(now, then)| {
        now.package == then.package && (then.activity.is_none() || now.activity == then.activity)
    }))
}
