//! See [`crate::fuzz`].

use std::time::Duration;

use super::connection::Connection;
use super::events::{MAX_FINGERS, gesture};
use super::reply::Reply;
use super::request::Operation;
use crate::adb::fuzz::packet;
use crate::adb::{Output, StreamReader};
use crate::fuzz::{block_on, check_windows};
use crate::{Display, Point, Waypoint, picture};

/// A frame's length, id and status.
const HEADER: usize = 9;
const STDOUT: u8 = 1;

/// What a helper wrote after its greeting. The same bytes also make a gesture to send to it.
pub fn helper(bytes: &[u8]) {
    block_on(check_framing(bytes));
    // Whatever the header says, so that a body can change its length.
    check_body(bytes.get(HEADER..).unwrap_or_default());
    check_gesture(bytes);
}

async fn check_framing(bytes: &[u8]) {
    let connection = Connection::default();
    let waiting: Vec<_> = (0..3).filter_map(|_| connection.expect(Operation::Tree)).collect();
    let packets: Vec<_> = bytes.chunks(bytes.len() / 3 + 1).flat_map(|data| packet(STDOUT, data)).collect();
    connection.serve(StreamReader::new(&packets[..]), Output::default()).await;
    assert!(connection.has_ended());
    for (id, answer) in waiting {
        // This also shows that no caller is left waiting.
        let Ok(answer) = answer.await else { continue };
        let length = (HEADER - 4 + answer.body.len()) as u32;
        let frame = [&length.to_be_bytes()[..], &id.to_be_bytes(), &[answer.status], &answer.body].concat();
        assert!(memchr::memmem::find(bytes, &frame).is_some(), "a caller gets its own frame, whole");
    }
}

fn check_body(body: &[u8]) {
    if let Ok(tree) = Reply(body).tree() {
        check_display(tree.display);
        check_windows(&tree.windows);
    }
    if let Ok((_, Some(field))) = Reply(body).field() {
        assert!(field.selection.is_none_or(|selection| selection.start <= selection.end));
    }
    if let Ok(strings) = Reply(body).strings() {
        assert!(strings.iter().map(|string| 4 + string.chars().count()).sum::<usize>() < body.len());
    }
    if let Ok(taken) = Reply(body).picture() {
        check_display(taken.display);
        picture::fuzz::check_jpeg(taken);
    }
}

fn check_display(display: Display) {
    assert!(display.rotation < 4 && (1..1 << 32).contains(&display.bounds().area()));
}

/// Each four bytes are a finger's two points: a start, a duration and two places.
fn check_gesture(bytes: &[u8]) {
    let waypoint = |time: u64, place: u8| Waypoint {
        at: Point { x: i32::from(place.cast_signed()) << 24, y: place.into() },
        time: Duration::from_millis(time),
    };
    let path = |&[start, duration, from, to]: &[u8; 4]| {
        vec![waypoint(start.into(), from), waypoint(u64::from(start) + u64::from(duration), to)]
    };
    let fingers: Vec<_> = bytes.as_chunks().0.iter().take(2 * usize::from(MAX_FINGERS)).map(path).collect();
    let Ok(motions) = gesture(&fingers) else { return };
    assert!(motions.is_sorted_by_key(|motion| motion.time));
    assert!(motions.iter().all(|motion| (1..=MAX_FINGERS.into()).contains(&motion.pointers.len())));
    // Android's numbers for the first finger or another going down, and for the last or another going up.
    let count =
        |actions: [u8; 2]| motions.iter().filter(|motion| actions.contains(&(motion.action as u8))).count();
    assert_eq!((count([0, 5]), count([1, 6])), (fingers.len(), fingers.len()), "every finger lifts");
}
