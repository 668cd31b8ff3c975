//! Where the phone says that it is.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::location;
use tapgate_host_api::{Error, Phone, Reply, Result, tool};

#[derive(Deserialize, JsonSchema)]
struct SetLocation {
    /// From -90 to 90
    latitude: Option<f64>,
    /// From -180 to 180
    longitude: Option<f64>,
    /// Go back to the true location instead
    #[serde(default)]
    reset: bool,
}

/// Make every app see the phone at another place, until `reset`. Needs Android 12. The owner is asked first.
#[tool(write, uses(location), unlisted, ask, keywords = "gps, mock, fake, coordinates, geo, position")]
fn set_location(_: &Phone, SetLocation { latitude, longitude, reset }: SetLocation) -> Result<Reply> {
    Ok(Reply::text(match (latitude, longitude, reset) {
        (Some(latitude), Some(longitude), false) => {
            location::set(latitude, longitude)?;
            format!(
                "The phone says that it is at {latitude}, {longitude}, until `set_location` with `reset`."
            )
        }
        (None, None, true) => location::reset().map(|()| "The phone gives its true location.".into())?,
        _ => return Err(Error::invalid("Give `latitude` and `longitude`, or else `reset`.")),
    }))
}
