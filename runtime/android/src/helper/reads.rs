//! The reads that take more than decoding one reply.

use std::time::Duration;

use super::blank::BlankApps;
use super::request::{Operation, Request};
use super::session::{Fault, Session};
use crate::{Error, Picture, PictureRequest, Tree, picture};

/// Between two apps, and just after the helper connects, Android has no window for a few frames.
/// The pauses between further looks come to about a second.
const WINDOW_PAUSES: [u64; 5] = [30, 70, 150, 300, 450];

/// Flutter takes a frame or two to build its nodes, and a large page several more.
const BLANK_PAUSES: [u64; 4] = [30, 70, 150, 250];

pub(super) async fn tree(mut session: Session, blank_apps: &BlankApps) -> Result<Tree, Fault> {
    let mut pauses = BLANK_PAUSES.map(Duration::from_millis).into_iter();
    let is_first = !session.connection.has_given_tree();
    let mut tree = screen(&mut session).await?;
    while is_first && blank_apps.may_fill(&tree) {
        let Some(pause) = pauses.next().filter(|&pause| session.has_time_for(pause)) else {
            blank_apps.note_still_blank(&tree);
            break;
        };
        tokio::time::sleep(pause).await;
        tree = screen(&mut session).await?;
    }
    blank_apps.note_if_filled(&tree);
    session.connection.note_tree_given();
    Ok(tree)
}

/// A tree that has a window, unless the phone sleeps.
async fn screen(session: &mut Session) -> Result<Tree, Fault> {
    let mut pauses = WINDOW_PAUSES.map(Duration::from_millis).into_iter();
    loop {
        let tree = match session.read(Request::new(Operation::Tree), |reply| reply.tree()).await {
            // A dump can take over only once the helper has given up the slot.
            Err(Fault::Unable(reason)) => return Err(session.reject(reason)),
            tree => tree?,
        };
        if !tree.windows.is_empty() || !tree.display.awake {
            return Ok(Tree { version: session.connection.version(tree.version), ..tree });
        }
        let pause =
            pauses.next().filter(|&pause| session.has_time_for(pause)).ok_or_else(Error::no_window)?;
        tokio::time::sleep(pause).await;
    }
}

pub(super) async fn picture(mut session: Session, request: &PictureRequest) -> Result<Picture, Fault> {
    // An empty crop would be taken for the whole screen.
    if request.crop.is_some_and(|crop| crop.area() == 0) {
        return Err(picture::off_screen().into());
    }
    let asked = Request::picture(request.crop, request.longest_side(), picture::QUALITY);
    let taken = session.read(asked, |reply| reply.picture()).await?;
    let display = taken.display;
    let finished = if taken.jpeg.is_empty() { None } else { picture::from_jpeg(taken, request).await? };
    match finished {
        Some(picture) => Ok(picture),
        None if !display.awake => Err(Error::asleep().into()),
        // Cropping and scaling can blacken a dark screen too, so `screencap`'s whole frame gets the last word.
        None => Err(Fault::Unable("its picture was blank, or not of the whole screen".to_owned())),
    }
}

pub(super) async fn wait(mut session: Session, since: u64, timeout: Duration) -> Result<u64, Fault> {
    // Changes since another helper's version, or the shell's, went unseen, so that counts as one.
    let request = match session.connection.counter(since) {
        Some(counter) => Request::wait(counter, timeout),
        None => Request::wait(0, Duration::ZERO),
    };
    let counter = session.read(request, |reply| reply.counter()).await?;
    Ok(session.connection.version(counter))
}
