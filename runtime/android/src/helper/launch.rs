//! Putting the helper's jar on the phone and starting it.

use std::sync::LazyLock;

use memchr::memmem;
use sha2::{Digest, Sha256};

use crate::adb::{Command, FileSync, Output, Stream};
use crate::complaint::gist;
use crate::timing::Deadline;
use crate::{Error, Result, Transport};

const JAR: &[u8] = include_bytes!("../../bundled/helper.jar");
const JAR_PREFIX: &str = "/data/local/tmp/tapgate-";
/// A push is the same on every version.
const OLDEST_API: u32 = 24;
const GREETING: &[u8] = b"\0TAPGATE";

static JAR_PATH: LazyLock<String> = LazyLock::new(|| {
    let digest: String = Sha256::digest(JAR)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{JAR_PREFIX}{digest}.jar")
});

/// Gives the helper's stream once it has greeted, with whatever came after the greeting.
pub(super) async fn launch(transport: &Transport) -> Result<(Stream, Output)> {
    install(transport).await?;
    // A broken stream brings SIGHUP, which would kill the helper with a finger down. It also closes stdin, on
    // which the helper lifts its fingers and exits.
    let command = Command::new("trap '' HUP; CLASSPATH=")
        .joined_to(&JAR_PATH)?
        .then("exec app_process / tapgate.helper.Main");
    let mut stream = transport.start(&command).await?;
    let mut output = Output::default();
    while output.status.is_none() {
        stream.reader.read_packet(&mut output).await?;
        if let Some(noise) = memmem::find(&output.stdout, GREETING) {
            output.stdout.drain(..noise + GREETING.len());
            return Ok((stream, output));
        }
    }
    let report = output.report();
    Err(Error::failed(if report.contains("already registered") {
        "Another automation tool holds the phone's one UiAutomation slot.".to_owned()
    } else {
        gist(&report)
    }))
}

async fn install(transport: &Transport) -> Result<()> {
    let run = |command| async move { transport.run(&command, Deadline::from_now()).await };
    let listing = run(Command::new("stat -c '%s %n' /data/local/tmp/tapgate-*.jar")).await?;
    let listing = listing.text();
    let jars = || listing.lines().filter_map(|line| line.split_once(' ')).filter(|(_, path)| is_jar(path));
    // The name vouches for the content, unless a push was cut short.
    if !jars().any(|(size, path)| path == *JAR_PATH && size.parse() == Ok(JAR.len())) {
        FileSync::open(transport, OLDEST_API).await?.send(JAR, &JAR_PATH, drop).await?;
        // It arrives writable by all, and is about to run with the shell's powers.
        warn_on_failure(&run(Command::new("chmod 644").with([&*JAR_PATH])?).await?);
    }
    let older: Vec<_> = jars().map(|(_, path)| path).filter(|path| *path != *JAR_PATH).collect();
    if !older.is_empty() {
        warn_on_failure(&run(Command::new("rm -f").with(older)?).await?);
    }
    Ok(())
}

/// Someone else's `tapgate-notes.jar` is not ours to remove.
fn is_jar(path: &str) -> bool {
    let digest = path.strip_prefix(JAR_PREFIX).and_then(|name| name.strip_suffix(".jar"));
    digest.is_some_and(|digest| digest.len() == 16 && digest.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn warn_on_failure(output: &Output) {
    if !output.succeeded() {
        tracing::warn!(reason = gist(&output.report()), "the helper's files could not be tidied");
    }
}
