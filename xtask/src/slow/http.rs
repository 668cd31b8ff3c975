//! What HTTP adds to a call: the same `screen` of the virtual phone, in turn over stdio and over HTTP.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::harness::{Client, Home, Protocol, median};

const MOST_ADDED: Duration = Duration::from_millis(1);

/// Enough for a median that moves by microseconds from run to run.
const ROUNDS: usize = 1000;

/// The first calls compile the pack and start the helper.
const WARM_UP: usize = 50;

pub fn run() -> Result<()> {
    let mut home = Home::on_virtual_phone()?;
    let endpoint = home.serve_http()?;
    home.client(&[])?.warm_up("screen", &json!({}))?;
    println!("A `screen` call, median of {ROUNDS}:");
    let mut added = Duration::ZERO;
    for protocol in [Protocol::WithSessions, Protocol::Stateless] {
        let mut stdio = Client::over_stdio(&mut home.command(&["stdio"]), protocol)?;
        let mut http = Client::over_http(&endpoint, protocol)?;
        let rounds = (0..WARM_UP + ROUNDS).map(|_| Ok((time(&mut stdio)?, time(&mut http)?)));
        let (stdio, http): (Vec<_>, Vec<_>) = rounds.collect::<Result<_>>()?;
        let (stdio, http) = (median(&stdio[WARM_UP..]), median(&http[WARM_UP..]));
        println!("  {}: {stdio:.2?} over stdio, {http:.2?} over HTTP", protocol.version());
        added = added.max(http.saturating_sub(stdio));
    }
    ensure!(added <= MOST_ADDED, "HTTP adds {added:.2?}, which is more than {MOST_ADDED:?}");
    Ok(())
}

fn time(client: &mut Client) -> Result<Duration> {
    let answer = client.call("screen", &json!({}))?;
    ensure!(answer.text().contains("Settings"), "the call failed: {}", answer.text());
    Ok(answer.took)
}
