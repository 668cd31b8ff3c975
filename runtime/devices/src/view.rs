//! The owner's view of a phone. It takes no lease, and replaces no tree that a client's refs come from.

use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use jiff::Timestamp;
use serde::Serialize;
use tapgate_android::PictureRequest;
use tapgate_home::Result;
use tapgate_sandbox::wit::screen::Traits;
use tapgate_sandbox::wit::types::Point;

use crate::actor::LastTap;
use crate::actors::ask;
use crate::choosing::Wanted;
use crate::fleet::Phones;
use crate::link::Link;
use crate::reading::Reading;

/// Sharp in a column of a page, also on a dense display.
const PICTURE_SIDE: u32 = 1280;

/// Places are in device pixels.
#[derive(Clone, Serialize)]
pub struct View {
    #[serde(skip)]
    pub jpeg: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// The controls of the tree that was read last, unless another activity has come to the front.
    pub marks: Vec<Mark>,
    /// The phone has reported a change since that tree.
    pub marks_are_old: bool,
    /// The last one or, for a request, the one that is asked about.
    pub tap: Option<Tap>,
}

#[derive(Clone, Serialize)]
pub struct Mark {
    /// Such as `e12`.
    pub name: String,
    /// Left, top, right and bottom.
    pub bounds: [i32; 4],
}

#[derive(Clone, Copy, Serialize)]
pub struct Tap {
    pub x: i32,
    pub y: i32,
    pub time: Timestamp,
}

/// A view that is being taken, or has been.
pub type PendingView = Shared<BoxFuture<'static, Result<View>>>;

impl Phones {
    /// The screen now. Nothing runs between two looks, so the helper leaves as usual once they stop.
    pub async fn watch(&self, device: &str) -> Result<View> {
        let mut link = self.link(Some(&Wanted::written(device))).await?;
        // No client has refs on this phone yet, so a first reading cannot end any.
        if link.latest.is_none()
            && link.driver.notices_changes().await
            && let Ok(tree) = link.driver.tree().await
        {
            link.give_refs(tree).await?;
        }
        let view = view(&link).await?;
        Ok(View { tap: ask(&link.actor, LastTap()).await?, ..view })
    }

    /// Begins to picture a phone, with a mark where a finger would go down. The caller does not wait for that.
    pub fn begin_view(self, device: Wanted, aim: Option<Point>) -> PendingView {
        let tap = aim.map(|Point { x, y }| Tap { x, y, time: Timestamp::now() });
        let taking =
            tokio::spawn(async move { Ok(View { tap, ..view(&self.link(Some(&device)).await?).await? }) });
        async { taking.await? }.boxed().shared()
    }
}

async fn view(link: &Link) -> Result<View> {
    let request = PictureRequest { max_side: PICTURE_SIDE, ..PictureRequest::default() };
    let picture = link.driver.picture(&request).await?;
    let (width, height) = (picture.display.width, picture.display.height);
    let mut view =
        View { jpeg: picture.jpeg, width, height, marks: Vec::new(), marks_are_old: false, tap: None };
    let Some(read) = link.latest.as_ref().filter(|read| read.display.width == width) else { return Ok(view) };
    let front = link.driver.foreground().await?;
    if front.zip(read.app.as_ref()).is_none_or(|(now, then)| {
        now.package == then.package && (then.activity.is_none() || now.activity == then.activity)
    }) {
        view.marks = marks(read);
        view.marks_are_old = link.driver.notices_changes().await
            && link.driver.wait_for_change(read.version, Duration::ZERO).await? != read.version;
    }
    Ok(view)
}

fn marks(reading: &Reading) -> Vec<Mark> {
    let control = Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::EDITABLE | Traits::CHECKABLE;
    let nodes = reading.nodes.iter().enumerate();
    nodes
        .filter(|(place, node)| node.traits.intersects(control) && !reading.layout().is_hidden(*place))
        .filter_map(|(_, node)| {
            let bounds = [node.bounds.left, node.bounds.top, node.bounds.right, node.bounds.bottom];
            node.ref_.map(|number| Mark { name: format!("e{number}"), bounds })
        })
        .collect()
}
