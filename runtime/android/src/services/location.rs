//! A made-up place for the phone, through the test providers of Android's location service.

use super::Phone;
use crate::adb::Command;
use crate::{Error, Identity, Result, Transport};

/// Android 12 gave `cmd location` its test providers.
const FIRST_API: u32 = 31;

/// An app may listen to any of them.
const PROVIDERS: [&str; 3] = ["gps", "network", "fused"];

#[derive(Clone, Debug)]
pub struct Location(Phone);

impl Location {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    pub async fn set(&self, latitude: f64, longitude: f64) -> Result<()> {
        if self.0.api < FIRST_API {
            return Err(Error::unsupported(
                "Setting the location needs Android 12 or later. On an emulator, use its own `geo fix`.",
            ));
        }
        let place = format!("{latitude},{longitude}");
        let moving = for_each_provider("set-test-provider-location", &["--location", &place])?;
        // Adding a provider again would drop its listeners' last fix, so that is done only when moving fails.
        if self.0.tell(moving.clone()).await.is_ok() {
            return Ok(());
        }
        self.0.tell(Command::new("appops set com.android.shell android:mock_location allow")).await?;
        self.0.tell(for_each_provider("add-test-provider", &[])?).await?;
        self.0.tell(for_each_provider("set-test-provider-enabled", &["true"])?).await?;
        self.0.tell(moving).await
    }

    pub async fn reset(&self) -> Result<()> {
        if self.0.api < FIRST_API {
            return Ok(());
        }
        self.0.tell(Command::new("appops set com.android.shell android:mock_location allow")).await?;
        self.0.tell(for_each_provider("remove-test-provider", &[])?).await?;
        self.0.tell(Command::new("appops set com.android.shell android:mock_location deny")).await
    }
}

fn for_each_provider(verb: &'static str, rest: &[&str]) -> Result<Command> {
    PROVIDERS.iter().try_fold(Command::new("true"), |line, provider| {
        line.then("&& cmd location providers").then(verb).with([provider])?.with(rest)
    })
}
