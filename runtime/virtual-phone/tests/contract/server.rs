//! The device list, routes, connecting and pairing.

use tapgate_virtual_phone::VirtualServer;

use crate::{client, eventually};

#[tokio::test]
async fn the_list_follows_attaching_and_detaching() {
    let server = VirtualServer::start().unwrap();
    let client = client(&server);
    let listed = async |expected: &[(&str, &str)]| {
        let list = client.devices(None).await.unwrap();
        list.iter().map(|listing| (&*listing.serial, &*listing.state)).eq(expected.iter().copied())
    };
    assert!(listed(&[]).await);
    server.attach("one");
    server.list_only("two\tunauthorized");
    eventually(async || listed(&[("one", "device"), ("two", "unauthorized")]).await).await;
    server.detach("one");
    eventually(async || listed(&[("two", "unauthorized")]).await).await;
}

#[tokio::test]
async fn routes_to_one_phone_share_its_identity() {
    let server = VirtualServer::start().unwrap();
    server.attach_route("wireless", &server.attach("one"));
    server.attach("two");
    let identify = async |serial| client(&server).transport(serial).identify().await.unwrap();
    assert_eq!(identify("one").await.hardware_serial.unwrap(), "one");
    assert_eq!(identify("one").await, identify("wireless").await);
    assert_ne!(identify("one").await.boot_id, identify("two").await.boot_id);
}

#[tokio::test]
async fn only_an_offered_phone_pairs_and_connects() {
    // The virtual server only looks this address up: nothing connects to it.
    let address = "192.0.2.7:5555";
    let server = VirtualServer::start().unwrap();
    let client = client(&server);
    client.attach(address).await.unwrap_err();
    server.offer(address, "123456");
    client.pair(address, "654321").await.unwrap_err();
    client.pair(address, "123456").await.unwrap();
    client.attach(address).await.unwrap();
    client.transport(address).identify().await.unwrap();
}
