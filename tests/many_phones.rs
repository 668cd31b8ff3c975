//! Several adb servers, reservations, and wireless phones that come back.

use std::net::TcpListener;

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, VirtualServer};

use crate::support::{Client, Era, Fixture, Home, SERIAL, assert_mentions, eventually};

fn press(device: &str) -> Value {
    json!({"key": 24, "observe": "none", "device": device})
}

fn listed(home: &Home) -> Vec<String> {
    let line = |device: &Value| format!("{} {}", device["serial"], device["state"]).replace('"', "");
    home.json(&["devices"]).as_array().unwrap().iter().map(line).collect()
}

fn join(home: &Home, name: &str, address: std::net::SocketAddr) {
    home.configure_quietly(&format!("[adb_servers]\n{name} = \"{address}\""));
}

#[test]
fn two_servers_that_show_one_serial_have_two_phones_with_their_own_rules() {
    // An emulator has no hardware serial of its own.
    for (serial, meets_lab_first) in [("R5CLONE", false), ("R5CLONE", true), ("emulator-5554", true)] {
        let (here, lab) = (VirtualServer::start().unwrap(), VirtualServer::start().unwrap());
        let (home, near, far) = (Home::new(here.address()), here.attach(serial), lab.attach(serial));
        let remote = format!("lab/{serial}");
        home.succeeds(&["writes", "on"]);
        if meets_lab_first {
            here.detach(serial);
            join(&home, "lab", lab.address());
        }
        let mut early = home.client();
        early.succeeds("devices", json!({"use": if meets_lab_first { &remote } else { serial }}));
        join(&home, "lab", lab.address());
        if meets_lab_first {
            here.attach_route(serial, &near);
        }
        eventually("both are there", || listed(&home).len() == 2);
        early.succeeds("press_key", press(""));
        assert_eq!(if meets_lab_first { &far } else { &near }.take_events(), [Event::Key(24)]);
        assert_eq!(listed(&home), [format!("{serial} ready"), format!("{remote} ready")]);
        let mut client = home.client();
        assert_mentions(&client.fails("screen", json!({})), &["Several phones", &remote]);
        client.succeeds("press_key", press(&remote));
        assert_eq!((near.take_events(), far.take_events()), (vec![], vec![Event::Key(24)]));
        assert_mentions(&home.succeeds(&["activity"]), &[&remote]);

        // The pause stays with its phone, whichever a new host meets first.
        home.succeeds(&["pause", "--device", &remote]);
        for (server, phone) in [(&here, &near), (&lab, &far)] {
            home.succeeds(&["stop"]);
            server.detach(serial);
            assert_eq!(listed(&home).len(), 1);
            server.attach_route(serial, phone);
            eventually("it is back", || listed(&home).len() == 2);
            assert_mentions(&client.fails("press_key", press(&remote)), &["paused"]);
            client.succeeds("press_key", press(serial));
            assert_eq!((near.take_events(), far.take_events()), (vec![Event::Key(24)], vec![]));
        }

        // Nor does a call for one go to the other when it is the only one left.
        home.succeeds(&["resume"]);
        here.detach(serial);
        eventually("it has gone", || listed(&home).len() == 1);
        assert_mentions(&client.fails("press_key", press(serial)), &["not attached"]);
        assert_eq!(far.take_events(), []);
    }
}

#[test]
fn one_phone_on_two_servers_is_one_device() {
    let (Fixture { home, phone, .. }, lab) = (&Fixture::writable(), VirtualServer::start().unwrap());
    lab.attach_route("192.0.2.1:5555", phone);
    join(home, "lab", lab.address());
    assert_eq!(home.json(&["devices"])[0]["other_routes"], json!(["lab/192.0.2.1:5555"]));
    home.succeeds(&["pause", "--device", SERIAL]);
    assert_mentions(&home.client().fails("press_key", press("lab/192.0.2.1:5555")), &["paused"]);
}

#[test]
fn a_server_that_is_down_is_named_costs_only_its_own_phones_and_comes_back() {
    let Fixture { home, .. } = &Fixture::new();
    // As a tunnel whose far end has gone: it accepts, and says nothing.
    let tunnel = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = tunnel.local_addr().unwrap();
    join(home, "lab", address);
    let mut client = home.client();
    client.succeeds("screen", json!({}));
    assert_eq!(listed(home), [format!("{SERIAL} ready"), "lab/ not answering".into()]);
    assert_mentions(&client.fails("screen", json!({"device": "lab/far"})), &["`lab`", "tunnel"]);
    assert_mentions(&home.fails(&["doctor"]), &["`lab`", "tunnel"]);

    drop(tunnel);
    let lab = VirtualServer::start_at(address.port()).unwrap();
    lab.attach("far").launch("dev.tapgate.notes");
    eventually("it is back", || client.call("screen", json!({"device": "lab/far"})).text.contains("notes"));
}

#[test]
fn a_reserved_phone_takes_only_its_holders_writes_until_it_is_let_go() {
    let Fixture { home, server, phone } = &Fixture::writable();
    server.attach("free");
    let start = || Client::start(&mut home.command(&["stdio", "--client", "nightly"]), Era::Sessions);
    let (mut holder, mut other) = (start(), home.client());
    let reserve = json!({"use": SERIAL, "reserve": true});
    assert_mentions(&holder.fails("devices", json!({"reserve": true})), &["Several phones"]);
    assert_mentions(&holder.succeeds("devices", reserve.clone()), &["reserved by you"]);

    assert_mentions(&other.succeeds("devices", json!({})), &["reserved by \"nightly\""]);
    assert_mentions(&home.succeeds(&["devices"]), &["reserved by nightly"]);
    assert_mentions(&other.fails("devices", reserve.clone()), &["nightly"]);
    assert_mentions(&other.fails("press_key", press(SERIAL)), &["nightly", "tapgate devices release"]);
    other.fails("batch", json!({"steps": [{"tool": "press_key", "arguments": press(SERIAL)}]}));
    // A label proves nothing.
    start().fails("press_key", press(SERIAL));
    other.succeeds("devices", json!({"reserve": false}));
    other.fails("press_key", press(SERIAL));
    other.succeeds("screen", json!({"device": SERIAL}));
    other.succeeds("press_key", press("free"));
    holder.succeeds("press_key", press(SERIAL));
    assert_eq!(phone.take_events(), [Event::Key(24)]);

    holder.succeeds("devices", json!({"reserve": false}));
    other.succeeds("press_key", press(SERIAL));
    holder.succeeds("devices", reserve.clone());
    home.succeeds(&["devices", "release", SERIAL]);
    other.succeeds("press_key", press(SERIAL));
    assert_mentions(&home.fails(&["devices", "release", SERIAL]), &["not reserved"]);
    holder.succeeds("devices", reserve);
    holder.succeeds("press_key", press(SERIAL));
    drop(holder);
    eventually("the reservation ended with its session", || !other.call("press_key", press(SERIAL)).is_error);
}

#[test]
fn a_paired_phone_is_found_again_at_its_new_port_until_it_is_forgotten() {
    let server = VirtualServer::start().unwrap();
    let home = Home::new(server.address());
    let ports = [40001, 40002, 40003, 40004].map(|port| format!("192.0.2.1:{port}"));
    server.offer("R5WIFI", "123456").launch("dev.tapgate.notes");
    server.move_offer("R5WIFI", &ports[0]);
    assert_mentions(&home.succeeds(&["pair", &ports[0], "123456"]), &["Paired", "Connected"]);

    home.succeeds(&["stop"]);
    server.move_offer(&ports[0], &ports[1]);
    let mut client = home.client();
    assert_mentions(&client.succeeds("screen", json!({})), &["dev.tapgate.notes"]);

    // On another address too, and by the name that it was first given.
    server.attach("other");
    server.move_offer(&ports[1], "192.0.2.9:40009");
    eventually("it is back", || client.call("screen", json!({"device": ports[0]})).text.contains("notes"));
    server.move_offer("192.0.2.9:40009", &ports[2]);
    eventually("listing finds it", || listed(&home).contains(&format!("{} ready", ports[2])));

    home.succeeds(&["disconnect", &ports[2]]);
    server.move_offer(&ports[2], &ports[3]);
    client.fails("screen", json!({"device": "R5WIFI"}));
    assert_eq!(listed(&home), ["other ready"]);
    assert_mentions(&home.fails(&["disconnect", "other"]), &["not connected over Wi-Fi"]);
}

#[test]
fn another_phone_at_a_remembered_address_is_not_taken_for_it() {
    let server = VirtualServer::start().unwrap();
    let (home, address) = (Home::new(server.address()), "192.0.2.1:5555");
    server.offer(address, "");
    home.succeeds(&["writes", "on"]);
    home.succeeds(&["connect", address]);
    // With no announcement, as after `adb tcpip`.
    server.detach(address);
    eventually("it is back", || !home.client().call("press_key", press(address)).is_error);

    home.succeeds(&["stop"]);
    let stranger = server.offer("STRANGER", "");
    server.move_offer("STRANGER", address);
    server.detach(address);
    home.client().fails("press_key", press(address));
    assert_eq!(stranger.take_events(), []);
    eventually("it is listed as away", || listed(&home) == [format!("{address} away")]);

    // Nor when adb attaches it by itself.
    eventually("it is attached", || {
        server.attach_route(address, &stranger);
        home.client().fails("press_key", press(address)).contains("another is there")
    });
    assert_eq!(stranger.take_events(), []);
    home.succeeds(&["connect", address]);
    home.client().succeeds("press_key", press(address));
}

#[test]
fn a_write_that_names_no_phone_does_not_pass_to_the_one_that_is_left() {
    let Fixture { home, server, .. } = &Fixture::writable();
    let (mut used_first, mut saw_both) = (home.client(), home.client());
    used_first.succeeds("press_key", press(""));
    let other = server.attach("other");
    eventually("both are there", || listed(home).len() == 2);
    saw_both.fails("screen", json!({}));
    server.detach(SERIAL);
    eventually("one is left", || listed(home).len() == 1);
    for mut client in [used_first, saw_both] {
        assert_mentions(&client.fails("press_key", press("")), &["have changed", "other"]);
        assert_eq!(other.take_events(), []);
        client.succeeds("screen", json!({}));
        client.succeeds("press_key", press(""));
        assert_eq!(other.take_events(), [Event::Key(24)]);
    }
}

#[test]
fn a_phone_that_restarts_and_comes_by_another_server_keeps_its_pause() {
    let (Fixture { home, server, .. }, first) = (&Fixture::writable(), VirtualServer::start().unwrap());
    first.attach("R5MOVED");
    join(home, "lab", first.address());
    home.succeeds(&["pause", "--device", "lab/R5MOVED"]);
    home.configure_quietly("");
    drop(first);
    server.attach("R5MOVED");
    eventually("it is there", || listed(home).len() == 2);
    assert_mentions(&home.client().fails("press_key", press("R5MOVED")), &["paused"]);
}
