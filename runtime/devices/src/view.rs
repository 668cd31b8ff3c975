//! The owner's view of a phone. It takes no lease, and replaces no tree that a client's refs come from.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use jiff::Timestamp;
use serde::Serialize;
use tapgate_android::{Picture, PictureRequest};
use tapgate_home::Result;
use tapgate_sandbox::wit::screen::Traits;
use tapgate_sandbox::wit::types::Point;

use crate::choosing::Wanted;
use crate::fleet::Phones;
use crate::link::Link;
use crate::reading::Reading;

/// Sharp in a column of a page, also on a dense display.
const PICTURE_SIDE: u32 = 1280;

/// Places are in device pixels.
#[derive(Clone, PartialEq, Serialize)]
pub struct View {
    #[serde(skip)]
    pub jpeg: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// The controls of the tree that was read last, unless another activity has come to the front.
    pub marks: Vec<Mark>,
    /// The phone has reported a change since that tree.
    pub marks_are_old: bool,
    /// The last one while its screen shows or, for a request, the one that is asked about.
    pub tap: Option<Tap>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Mark {
    /// Such as `e12`.
    pub name: String,
    /// Left, top, right and bottom.
    pub bounds: [i32; 4],
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Tap {
    pub x: i32,
    pub y: i32,
    pub time: Timestamp,
}

/// A view that is being taken, or has been.
pub type PendingView = Shared<BoxFuture<'static, Result<View>>>;

/// With the tree that it was aimed on.
pub(crate) type TapOnScreen = (Tap, Option<Arc<Reading>>);

impl Phones {
    /// Begins to picture a phone, with a mark where a finger would go down. The caller does not wait for that.
    pub fn begin_view(self, device: Wanted, aim: Option<Point>) -> PendingView {
        let tap = aim.map(|Point { x, y }| Tap { x, y, time: Timestamp::now() });
        let taking =
            tokio::spawn(
                async move { Ok(View { tap, ..View::of(&self.link(Some(&device)).await?).await? }) },
            );
        async { taking.await? }.boxed().shared()
    }
}

impl View {
    /// With nothing drawn on it.
    pub(crate) async fn of(link: &Link) -> Result<Self> {
        let request = PictureRequest { max_side: PICTURE_SIDE, ..PictureRequest::default() };
        let Picture { jpeg, display, .. } = link.driver.picture(&request).await?;
        let (width, height) = (display.width, display.height);
        Ok(Self { jpeg, width, height, marks: Vec::new(), marks_are_old: false, tap: None })
    }
}

pub(crate) fn marks(reading: &Reading) -> Vec<Mark> {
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
