//! The `library` capability.

use std::io::{self, Write};
use std::path::Path;

use async_trait::async_trait;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use tapgate_host_api::manifest::Capability;
use tapgate_sandbox::Answer;

use super::Capabilities;
use crate::call::Place;
use crate::{Effect, Error, Home};

/// About 700 MB of ordinary screenshots. Keeping one needs no write permission, so there has to be an end.
const MOST_PICTURES: usize = 10_000;

#[async_trait]
impl tapgate_sandbox::Library for Capabilities {
    async fn keep_picture(&mut self) -> Answer<String> {
        self.check(Capability::Library, Effect::Read, Place::PENDING)?;
        let jpeg = self
            .picture
            .take()
            .ok_or_else(|| Error::invalid("There is no picture to keep. Capture one first."))?;
        let folder = self.call.runtime().home.folder("screenshots")?;
        let name = format!(
            "{}-{:04x}.jpg",
            jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"),
            uuid::Uuid::new_v4().as_u128() >> 112
        );
        let keeping = tokio::task::spawn_blocking(move || match keep(&folder, &name, &jpeg) {
            Ok(()) => Ok(folder.join(name).display().to_string()),
            Err(error) => Err(Home::unwritable(&folder, &error)),
        });
        Ok(keeping.await.map_err(Error::from)??)
    }
}

fn keep(folder: &Path, name: &str, jpeg: &[u8]) -> io::Result<()> {
    let folder = Dir::open_ambient_dir(folder, ambient_authority())?;
    if folder.entries()?.count() >= MOST_PICTURES {
        return Err(io::Error::other(format!("it holds {MOST_PICTURES} pictures, the most; delete some")));
    }
    let written = folder.open_with(name, OpenOptions::new().write(true).create_new(true))?.write_all(jpeg);
    written.or_else(|error| folder.remove_file(name).and(Err(error)))
}
