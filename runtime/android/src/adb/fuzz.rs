//! See [`crate::fuzz`].

use tokio::io::{AsyncRead, AsyncReadExt, join, sink};

use super::stream::MAX_STDERR;
use super::sync::MAX_NAME;
use super::wire::Socket;
use super::{Announcement, FileSync, Listing, Output, StreamReader};
use crate::fuzz::block_on;

/// What an adb server sent, in any of its protocols.
pub fn adb(bytes: &[u8]) {
    check_listing(&String::from_utf8_lossy(bytes));
    block_on(async {
        check_server(bytes).await;
        check_shell(bytes).await;
        // One version of Android for each form of entry.
        for api in [29, 30] {
            check_sync(bytes, api).await;
        }
    });
}

/// One packet of the shell protocol.
pub(crate) fn packet(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[kind][..], &(data.len() as u32).to_le_bytes(), data].concat()
}

fn check_listing(list: &str) {
    let listings = Listing::parse_all(list);
    assert_eq!(listings.len(), list.lines().filter(|line| !line.trim().is_empty()).count());
    for listing in listings.iter() {
        assert!(!listing.serial.is_empty() && listing.is_ready() == listing.remedy().is_none());
    }
    let announcements = Announcement::parse_all(list);
    assert!(announcements.len() <= list.matches("\t_adb-tls-connect.").count());
}

async fn check_server(bytes: &[u8]) {
    let mut socket = Socket(join(bytes, sink()));
    assert_eq!(socket.request("host:track-devices-l").await.is_ok(), bytes.starts_with(b"OKAY"));
    while let Ok(list) = socket.string().await {
        assert!(list.chars().count() <= u16::MAX.into());
        check_listing(&list);
    }
}

async fn check_shell(bytes: &[u8]) {
    async fn collect(source: impl AsyncRead + Unpin) -> Output {
        let (mut reader, mut output) = (StreamReader::new(source), Output::default());
        while output.status.is_none() && reader.read_packet(&mut output).await.is_ok() {}
        output
    }
    let output = collect(bytes).await;
    assert!(output.stderr.len() <= MAX_STDERR && output.stdout.len() + output.stderr.len() <= bytes.len());
    let (first, second) = bytes.split_at(bytes.len() / 2);
    assert_eq!(collect(first.chain(second)).await, output, "where the link divides bytes does not matter");
}

async fn check_sync(bytes: &[u8], api: u32) {
    let sync = || FileSync::new(join(bytes, sink()), api);
    if let Ok(Some(entry)) = sync().stat("/sdcard/name").await {
        assert_eq!(entry.name, "name");
    }
    for entry in sync().list("/sdcard").await.unwrap_or_default() {
        assert!(entry.name.chars().count() <= MAX_NAME && entry.name != "." && entry.name != "..");
    }
    let (mut file, mut reported) = (Vec::new(), 0);
    if let Ok(size) = sync().receive("/sdcard/name", &mut file, |size| reported = size).await {
        assert_eq!((size, reported), (file.len() as u64, size), "a file is whole or refused");
    }
}
