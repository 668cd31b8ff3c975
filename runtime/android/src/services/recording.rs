//! Screen recordings. One shell on the phone owns the recorder and its file, and removes both when its stdin
//! closes, so that nothing is left even if this process is killed or the cable is pulled.

use std::time::Duration;

use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};

use super::{Phone, unique};
use crate::adb::{Command, Output, Stream, TRANSFER_BUFFER, unwritable_sink};
use crate::complaint::gist;
use crate::shell::Camera;
use crate::timing::Deadline;
use crate::{Error, Identity, Result, Transport};

#[derive(Clone, Debug)]
pub struct Recorder(Phone);

/// Dropping it discards the video.
pub struct Recording(Stream);

/// The file has content once frames are being written, by when the recorder handles SIGINT, on which it
/// finishes the MP4. A line on stdin asks for the video.
const SCRIPT: &str = "$file >&2 & \
    while [ ! -s $file ] && kill -0 $! 2>/dev/null; do sleep 0.05; done; \
    [ -s $file ] && echo && read wanted; \
    kill -INT $! 2>/dev/null; wait $! && [ \"$wanted\" ] && cat $file; \
    status=$?; rm -f $file; exit $status";

impl Recorder {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// Android's own three minutes before Android 14. From then, half an hour, or about 1 GB on the phone.
    pub fn longest(&self) -> Duration {
        Duration::from_secs(if self.0.api >= 34 { 1800 } else { 180 })
    }

    /// Returns once the screen is being recorded, without sound. At `time_limit`, or at [`Self::longest`],
    /// the video ends and waits to be fetched.
    pub async fn start(&self, time_limit: Duration) -> Result<Recording> {
        let mut command = Command::new("trap '' HUP PIPE; file=")
            .joined_to(&format!("/data/local/tmp/tapgate-{}.mp4", unique()))?
            // A fifth of Android's default rate still shows text clearly.
            .then("; screenrecord --bit-rate 4000000");
        // Left to itself it takes the first panel, which on a closed foldable is dark. Android 11 added the choice.
        if self.0.api >= 30
            && let Some(panel) =
                Camera::new(self.0.transport.clone(), self.0.api).active_panel(Deadline::from_now()).await?
        {
            command = command.then("--display-id").with([panel])?;
        }
        let seconds = time_limit.min(self.longest()).as_secs().max(1);
        let command = command.then("--time-limit").with([seconds])?.then(SCRIPT);
        let starting = async {
            let (mut stream, mut output) = (self.0.transport.start(&command).await?, Output::default());
            while output.stdout.is_empty() {
                if output.status.is_some() {
                    return Err(failed(&output));
                }
                stream.reader.read_packet(&mut output).await?;
            }
            Ok(Recording(stream))
        };
        Deadline::from_now().enforce(starting).await
    }
}

impl Recording {
    /// Writes the MP4 to `sink`, and gives its size. `progress` gets the bytes so far.
    pub async fn stop(mut self, sink: impl AsyncWrite + Unpin, mut progress: impl FnMut(u64)) -> Result<u64> {
        self.0.writer.write_patiently(b"video\n").await?.map_err(crate::adb::lost)?;
        let (mut sink, mut output, mut size) =
            (BufWriter::with_capacity(TRANSFER_BUFFER, sink), Output::default(), 0);
        while output.status.is_none() {
            Deadline::from_now().enforce(self.0.reader.read_packet(&mut output)).await?;
            sink.write_all(&output.stdout).await.map_err(unwritable_sink)?;
            size += output.stdout.len() as u64;
            output.stdout.clear();
            progress(size);
        }
        sink.flush().await.map_err(unwritable_sink)?;
        if output.succeeded() { Ok(size) } else { Err(failed(&output)) }
    }
}

fn failed(output: &Output) -> Error {
    Error::failed(format!(
        "The phone could not record its screen ({}). Check that the screen is on and that there is free space; \
         where the maker has removed `screenrecord`, take screenshots.",
        gist(&output.report())
    ))
}
