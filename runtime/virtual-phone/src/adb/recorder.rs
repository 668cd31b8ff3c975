//! What the script around `screenrecord` does, which is beyond this phone's shell: it says that it has begun,
//! and sends the video if a line comes on stdin.

use std::io;

use super::{Stdin, Stdout};
use crate::{Event, VirtualPhone};

/// An MP4's boxes, with no frames in them.
const VIDEO: &[u8] = b"\0\0\0\x18ftypmp42\0\0\0\0isommp42\0\0\0\x08mdat\0\0\0\x08moov";

struct Running<'a>(&'a VirtualPhone);

pub async fn serve(phone: &VirtualPhone, mut stdin: Stdin, stdout: &mut Stdout) -> io::Result<u8> {
    phone.update(|state| {
        state.recorders += 1;
        state.model.record(Event::RecordingStarted);
    });
    let _running = Running(phone);
    stdout.write(b"\n").await?;
    if stdin.recv().await.is_none() {
        return Ok(1);
    }
    phone.until_responsive().await;
    stdout.write(VIDEO).await.map(|()| 0)
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.update(|state| {
            state.recorders -= 1;
            state.model.record(Event::RecordingStopped);
        });
    }
}
