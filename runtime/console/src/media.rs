//! Pictures and files. They go out as plain bytes, so that no browser takes one for a page.

use axum::body::Body;
use serde::Deserialize;
use tapgate_runtime::{Error, ItemId, Result, Runtime};
use tokio_util::codec::{BytesCodec, FramedRead};

use crate::screens::frame;

#[derive(Deserialize)]
#[serde(tag = "of", rename_all = "snake_case")]
pub(crate) enum Media {
    Request { id: String },
    Thumbnail { id: ItemId },
    Item { id: ItemId },
}

impl Media {
    pub(crate) async fn fetch(self, runtime: &Runtime) -> Result<Body> {
        Ok(match self {
            Self::Request { id } => frame(&runtime.view_at_request(&id).await?).to_string().into(),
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
