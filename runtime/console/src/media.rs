//! Pictures and files. They go out as plain bytes, so that no browser takes one for a page.

use axum::body::Body;
use serde::Deserialize;
use tapgate_runtime::{AdbAccess, Error, ItemId, Result, Runtime, View};
use tokio_util::codec::{BytesCodec, FramedRead};

#[derive(Deserialize)]
#[serde(tag = "of", rename_all = "snake_case")]
pub(crate) enum Media {
    Phone { device: String },
    Request { id: String },
    Thumbnail { id: ItemId },
    Item { id: ItemId },
}

impl Media {
    pub(crate) async fn fetch(self, runtime: &Runtime, adb: &AdbAccess) -> Result<Body> {
        Ok(match self {
            Self::Phone { device } => framed(&runtime.phones(adb).watch(&device).await?),
            Self::Request { id } => framed(&runtime.view_at_request(&id).await?),
            Self::Thumbnail { id } => runtime.library_thumbnail(id).await?.into(),
            Self::Item { id } => {
                let (_, path) = runtime.library_item(id).await?;
                let unreadable = |error| Error::failed(format!("Cannot read {}: {error}.", path.display()));
                let file = tokio::fs::File::open(&path).await.map_err(unreadable)?;
                Body::from_stream(FramedRead::new(file, BytesCodec::new()))
            }
        })
    }
}

/// A line of JSON, then the JPEG, so that the marks arrive with their picture.
fn framed(view: &View) -> Body {
    [serde_json::json!(view).to_string().as_bytes(), b"\n", &view.jpeg].concat().into()
}
