//! Signing packs, and moving them through files, web servers and registries.

pub mod servers;

use std::fs;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use servers::{Registry, Web, redirect, response};
use tapgate_distribution::{Download, fetch};

use crate::authoring::text;
use crate::support::{Fixture, Home, Output, assert_mentions};

const ACCOUNT: [&str; 2] = ["ada", "correct:horse"];
const NAME: &str = "greeter";

#[test]
fn a_key_is_made_once_and_names_the_publisher() {
    let home = Fixture::new().home;
    let (file, key) = signed_pack(&home);
    assert!(!home.succeeds(&["pack", "sign", &file]).contains("new secret key"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(home.path().join("signing.key").metadata().unwrap().mode() & 0o777, 0o600);
    }
    home.succeeds(&["pack", "install", &file]);
    assert_mentions(&home.succeeds(&["pack", "show", NAME]), &[&key]);

    assert_mentions(&home.fails(&["pack", "sign", &file, "--key", &file]), &["secret key"]);
    assert_eq!(fs::read(&file).unwrap(), pack());
}

#[test]
fn a_signature_of_an_earlier_build_is_not_published() {
    let (home, web) = (Fixture::new().home, Web::plain(|_, _| response("500 Unexpected", "")));
    let (file, _) = signed_pack(&home);
    fs::write(&file, [pack(), b"\0\x02\x01a".into()].concat()).unwrap();
    assert_mentions(
        &home.fails(&["pack", "publish", &file, &format!("{}/a:1", web.address)]),
        &["pack sign"],
    );
    assert_eq!(web.requests(), "");
}

#[test]
#[ignore = "needs minisign"]
fn signatures_and_keys_are_minisigns() {
    let home = Fixture::new().home;
    let (file, key) = signed_pack(&home);
    run(&home, "minisign", &["-V", "-P", &key, "-m", &file]);
    run(&home, "minisign", &["-S", "-s", "signing.key", "-m", &file]);
    home.succeeds(&["pack", "install", &file, "--key", &key]);

    run(&home, "minisign", &["-G", "-W", "-s", "theirs.key", "-p", "theirs.pub"]);
    home.succeeds(&["pack", "sign", &file, "--key", text(&home.path().join("theirs.key"))]);
    run(&home, "minisign", &["-V", "-p", "theirs.pub", "-m", &file]);
}

#[test]
fn https_needs_a_trusted_certificate_and_never_falls_to_http() {
    let home = Fixture::new().home;
    let (file, key) = signed_pack(&home);
    let signature = fs::read(format!("{file}.minisig")).unwrap();
    let plain = Web::plain(|_, _| response("200 OK", pack()));
    let downgrade = format!("http://{}/a.wasm", plain.address);
    let (web, certificate) = Web::secure(move |path, _| match path {
        "/a.wasm?v=1" => redirect("/moved"),
        "/moved" => response("200 OK", pack()),
        "/a.wasm.minisig?v=1" => response("200 OK", &signature),
        _ => redirect(&downgrade),
    });
    let url = |path: &str| format!("https://{}/{path}", web.address);
    let install = |path| {
        Output::of(home.command(&["pack", "install", &url(path)]).env("SSL_CERT_FILE", certificate.path()))
    };

    assert_mentions(&home.fails(&["pack", "install", &url("a.wasm?v=1")]), &["certificate"]);
    assert_mentions(&install("downgrade").stderr, &["not https"]);
    assert_eq!(plain.requests(), "");
    assert_eq!(install("a.wasm?v=1").status, 0);
    assert_mentions(&home.succeeds(&["pack", "show", NAME]), &[&key]);
}

#[test]
fn bad_sources_are_refused_with_their_cause() {
    let web = Web::plain(|path, _| match path {
        "/loop" => redirect("/loop"),
        "/huge" => b"HTTP/1.1 200 OK\r\ncontent-length: 99999999999\r\n\r\n".into(),
        "/endless" => [&b"HTTP/1.1 200 OK\r\n\r\n"[..], &[0; 200]].concat(),
        "/v2/image/manifests/1" => response("200 OK", r#"{"layers": []}"#),
        _ if path.starts_with("/v2/changed/manifests/") => response("200 OK", manifest(b"wasm")),
        _ if path.starts_with("/v2/changed/blobs/") => response("200 OK", "evil"),
        _ => response("404 Not Found", ""),
    });
    let (address, folder) = (&web.address, tempfile::tempdir().unwrap());
    for (source, cause) in [
        (text(folder.path()).into(), "not a file"),
        (format!("{address}/mistyped.wasm"), "There is no file"),
        (format!("ftp://{address}/a.wasm"), "https URL"),
        (format!("http://{address}/missing"), "404"),
        (format!("http://{address}/loop"), "redirects"),
        (format!("http://{address}/huge"), "larger than the limit"),
        (format!("http://{address}/endless"), "larger than the limit"),
        (format!("{address}/missing:1"), "404"),
        (format!("{address}/image:1"), "not a Wasm artifact"),
        (format!("{address}/changed:1"), "damaged or was changed"),
        (format!("{address}/changed@sha256:{}", "0".repeat(64)), "digest sha256:0000"),
    ] {
        assert_mentions(&format!("{:#}", fetch(&source, 100, &mut |_, _| ()).unwrap_err()), &[cause]);
    }
    assert!(!web.requests().contains("mistyped"));
}

#[test]
fn a_download_reports_progress_and_may_be_unsigned() {
    let web = Web::plain(|path, _| response(if path == "/a" { "200 OK" } else { "404 Not Found" }, "wasm"));
    let mut reports = Vec::new();
    let download =
        fetch(&format!("http://{}/a", web.address), 4, &mut |done, total| reports.push((done, total)));
    assert_eq!(download.unwrap(), Download { wasm: b"wasm".into(), signature: None });
    assert_eq!(reports, [(0, Some(4)), (4, Some(4))]);
}

#[test]
fn a_token_stays_with_its_registry_and_a_password_with_its_host() {
    let storage = Web::plain(|_, _| response("200 OK", pack()));
    let blob = format!("http://{}/blob", storage.address);
    let tokens = Web::plain(|_, head| match head.contains(&basic()) {
        true => response("200 OK", r#"{"token": "granted"}"#),
        false => response("401 Unauthorized", ""),
    });
    let tokens_address = tokens.address.clone();
    let registry = Web::plain(move |path, head| {
        if !head.contains("Bearer granted") {
            // The same server by another name is another host.
            let host = if path.starts_with("/v2/foreign/") { "localhost" } else { "127.0.0.1" };
            let realm = tokens_address.replace("127.0.0.1", host);
            response(
                &format!(
                    "401 Unauthorized\r\nwww-authenticate: Bearer realm=\"http://{realm}/\",service=\"s\""
                ),
                "",
            )
        } else if path.contains("/manifests/") {
            response("200 OK", manifest(&pack()))
        } else {
            redirect(&blob)
        }
    });
    let home = Fixture::new().home;
    log_in(&home, json!({"auths": {&registry.address: {"auth": basic()}}}));
    let install = |name| docker(&home, &["pack", "install", &format!("{}/{name}:1", registry.address)]);

    assert_mentions(&install("foreign").stderr, &["another host"]);
    assert!(!tokens.requests().contains("authorization"));
    assert_eq!(install("own").status, 0);
    assert_mentions(&tokens.requests(), &["service=s&scope=repository%3Aown%3Apull "]);
    assert!(!storage.requests().contains("authorization"));
}

#[test]
fn dockers_login_is_found_in_the_users_folder() {
    let registry = Web::plain(|path, head| match () {
        () if !head.contains(&basic()) => {
            response("401 Unauthorized\r\nwww-authenticate: Basic realm=\"r\"", "")
        }
        () if path.contains("/manifests/") => response("200 OK", manifest(&pack())),
        () => response("200 OK", pack()),
    });
    let (home, user) = (Fixture::new().home, tempfile::tempdir().unwrap());
    let config = json!({"auths": {&registry.address: {"auth": basic()}}, "currentContext": "desktop-linux"});
    fs::create_dir(user.path().join(".docker")).unwrap();
    fs::write(user.path().join(".docker/config.json"), format!("\u{feff}{config:#}")).unwrap();
    let mut install = home.command(&["pack", "install", &format!("{}/own:1", registry.address)]);
    install.env("DOCKER_CONFIG", "").env_remove("HOME");
    let output = Output::of(install.env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, user.path()));
    assert_eq!(output.status, 0, "{output:#?}");
}

#[test]
#[ignore = "needs docker-registry and skopeo"]
fn a_published_pack_installs_by_tag_or_digest_and_standard_tools_pull_it() {
    let (author, registry) = (Fixture::new().home, Registry::start(None));
    let (file, key) = signed_pack(&author);
    let tagged = format!("{}/team/{NAME}:1.0", registry.address);
    let published = author.succeeds(&["pack", "publish", &file, &tagged]);
    for reference in [&tagged, published.lines().last().unwrap()] {
        let owner = Fixture::new();
        owner.home.succeeds(&["pack", "install", reference]);
        assert_mentions(&owner.home.succeeds(&["pack", "approve", NAME, "--yes"]), &[&key]);
        assert_eq!(owner.home.succeeds(&["call", "greeter_hello"]), "Hello.\n");
    }

    run(&author, "skopeo", &["copy", "--src-tls-verify=false", &format!("docker://{tagged}"), "dir:pulled"]);
    let read =
        |name: &str| fs::read(author.path().join("pulled").join(name.trim_start_matches("sha256:"))).unwrap();
    let manifest: Value = serde_json::from_slice(&read("manifest.json")).unwrap();
    let [layer] = &manifest["layers"].as_array().unwrap()[..] else { panic!("{manifest}") };
    assert_eq!(layer["mediaType"], "application/wasm");
    assert_eq!(read(layer["digest"].as_str().unwrap()), pack());
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    let config: Value =
        serde_json::from_slice(&read(manifest["config"]["digest"].as_str().unwrap())).unwrap();
    assert_eq!(config["layerDigests"], json!([layer["digest"]]));
    assert_eq!(config["component"]["exports"], json!(["tapgate:host/provider@0.1.0"]));
}

#[test]
#[cfg(unix)]
#[ignore = "needs docker-registry and htpasswd"]
fn a_private_registry_takes_dockers_file_or_its_helper() {
    use std::os::unix::fs::PermissionsExt;

    let (home, registry) = (Fixture::new().home, Registry::start(Some(ACCOUNT)));
    let (file, _) = signed_pack(&home);
    let reference = format!("{}/{NAME}:1", registry.address);
    let (publish, install) = (["pack", "publish", &file, &reference], ["pack", "install", &reference]);
    let remedy = format!("docker login {}", registry.address);

    assert_mentions(&docker(&home, &publish).stderr, &[&remedy]);
    log_in(&home, json!({"auths": {&registry.address: {"auth": basic()}}}));
    assert_eq!(docker(&home, &publish).status, 0);
    log_in(&home, json!({"auths": {&registry.address: {"auth": BASE64_STANDARD.encode("ada:wrong")}}}));
    assert_mentions(&docker(&home, &install).stderr, &[&remedy]);

    let helper = home.path().join("docker-credential-test");
    let answer = json!({"Username": ACCOUNT[0], "Secret": ACCOUNT[1]});
    fs::write(&helper, format!("#!/bin/sh\nread -r server\necho '{answer}'\n")).unwrap();
    fs::set_permissions(helper, fs::Permissions::from_mode(0o700)).unwrap();
    log_in(&home, json!({"credsStore": "test"}));
    assert_eq!(docker(&home, &install).status, 0);
}

fn pack() -> Vec<u8> {
    wat::parse_str(include_str!("distribution/greeter.wat")).unwrap()
}

/// The pack's path, and the public key.
fn signed_pack(home: &Home) -> (String, String) {
    let path = home.path().join("a.wasm");
    fs::write(&path, pack()).unwrap();
    let said = home.succeeds(&["pack", "sign", text(&path)]);
    let key = said.lines().find_map(|line| line.strip_prefix("Signed with the public key ")).unwrap();
    (text(&path).into(), key.into())
}

fn manifest(wasm: &[u8]) -> String {
    let digest = format!("sha256:{}", tapgate_sandbox::digest(wasm));
    json!({"layers": [{"mediaType": "application/wasm", "digest": digest, "size": wasm.len()}]}).to_string()
}

fn basic() -> String {
    BASE64_STANDARD.encode(ACCOUNT.join(":"))
}

fn log_in(home: &Home, config: Value) {
    fs::write(home.path().join("config.json"), config.to_string()).unwrap();
}

/// Runs tapgate with Docker's config and helpers in the home, in place of the developer's.
fn docker(home: &Home, arguments: &[&str]) -> Output {
    Output::of(home.command(arguments).env("DOCKER_CONFIG", home.path()).env("PATH", home.path()))
}

#[track_caller]
fn run(home: &Home, program: &str, arguments: &[&str]) {
    let output = Output::of(Command::new(program).args(arguments).current_dir(home.path()));
    assert_eq!(output.status, 0, "{output:#?}");
}
