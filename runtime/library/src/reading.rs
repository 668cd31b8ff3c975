//! Reading one item.

use tapgate_home::{Error, Result};
use tokio::fs::File;
use tokio::io::AsyncReadExt;

use crate::Library;
use crate::arrangement::Found;
use crate::item::{Item, ItemId};
use crate::viewer::Viewer;

const THUMBNAIL_SIDE: u32 = 256;
/// More than a phone's camera makes.
const LARGEST_PICTURE_BYTES: u64 = 32 << 20;

impl Library {
    pub async fn item(&self, id: ItemId, viewer: Viewer) -> Result<Found> {
        let item = self.index.items(vec![id], viewer).await?.remove(0);
        Ok(self.index.bundles().await?.place(item))
    }

    pub async fn read_start(&self, item: &Item, most_bytes: u64) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        let reading = async {
            File::open(self.files.join(&item.file)).await?.take(most_bytes).read_to_end(&mut content).await
        };
        reading.await.map_err(|error| {
            Error::failed(format!(
                "The file of {} cannot be read: {error}. Its owner can delete the item.",
                item.id
            ))
        })?;
        Ok(content)
    }

    pub async fn thumbnail(&self, id: ItemId, viewer: Viewer) -> Result<Vec<u8>> {
        let item = self.item(id, viewer).await?.item;
        let jpeg = self.read_start(&item, LARGEST_PICTURE_BYTES).await?;
        let scaled =
            tokio::task::spawn_blocking(move || tapgate_android::thumbnail(&jpeg, THUMBNAIL_SIDE)).await?;
        scaled.ok_or_else(|| {
            Error::invalid(format!("{id} has no thumbnail: only screenshots and JPEG files of up to 6,000 px do. Export it to look at it."))
        })
    }
}
