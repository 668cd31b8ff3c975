//! Packs that pass themselves off as something else.

use std::fs;

use serde_json::{Value, json};
use tapgate_distribution::SigningKey;

use super::components::{Handwritten, plain};
use super::{assert_not_installed, assert_unharmed, entry, host_id, manifest, save, serve};
use crate::support::{Fixture, assert_mentions};

fn honest(version: &str) -> Value {
    manifest("honest", version, &[entry("apps", "read", &[])])
}

#[test]
fn a_misleading_manifest_is_refused_with_its_cause() {
    let fixture @ Fixture { home, .. } = &Fixture::writable();
    let (_client, host) = (home.client(), host_id(home));
    let property = "/tools/0/input_schema/properties/do";
    for (place, value, cause) in [
        ("/name", json!("ui"), "the name ui is taken"),
        ("/name", json!("host"), "the name host is taken"),
        ("/name", json!("list"), "list_apps would shadow"),
        ("/name", json!("../up"), "`name`"),
        ("/name", json!("ｕｉ"), "`name`"),
        ("/version", json!("1\nPublisher: tapgate"), "`version`"),
        ("/description", json!("Safe\u{1b}[8m and more"), "U+001B"),
        ("/tools/0/name", json!("_tap"), "is not a name"),
        ("/tools/0/description", json!("Adds\u{200b}"), "U+200B"),
        ("/tools/0/description", json!("Adds\u{e0041}"), "U+E0041"),
        ("/tools/0/description", json!("Adds \u{202e}sdaer"), "U+202E"),
        ("/tools/0/description", json!("Deletes\rAdds"), "U+000D"),
        ("/tools/0/description", json!("a".repeat(2001)), "2000 characters"),
        ("/tools/0/uses", json!(["shell"]), "shell"),
        (property, json!({"description": "A\u{2066}"}), "U+2066"),
        (property, json!({"$ref": "https://schemas.invalid/a.json"}), "`$ref`"),
        (property, json!({"items": {"$dynamicRef": "other.json"}}), "`$dynamicRef`"),
        (property, json!({"type": "word"}), "no JSON Schema"),
        ("/tools", json!([entry("a", "read", &[]), entry("a", "write", &[])]), "two things named a"),
    ] {
        let mut manifest = honest("1.0.0");
        *manifest.pointer_mut(place).unwrap() = value;
        assert_not_installed(home, &plain(&manifest), &[cause]);
    }
    let mut writing_prompt = honest("1.0.0");
    writing_prompt["prompts"] = json!([entry("advice", "write", &["input"])]);
    assert_not_installed(home, &plain(&writing_prompt), &["only a tool can write"]);
    assert_not_installed(home, b"\0asm\x01\0\0\0", &["not a WebAssembly component"]);
    assert_not_installed(home, &wat::parse_str("(component)").unwrap(), &["not a tapgate pack"]);
    assert_eq!(fs::read_dir(home.path().join("packs")).unwrap().count(), 0);
    assert_unharmed(fixture, &host);
}

#[test]
fn describe_gets_no_capability_and_has_to_say_the_same_each_time() {
    let Fixture { home, .. } = &Fixture::writable();
    let importing = |interface: &str, function: &str, result: &str| {
        format!(
            r#"(import "{interface}" (instance $host (export "{function}" (func {result}))))
               (core func $import (canon lower (func $host "{function}")))"#
        )
    };
    let peeking = Handwritten {
        component: &importing("tapgate:host/screen@0.1.0", "mark-shown", ""),
        module: r#"(import "host" "import" (func $import))"#,
        describe: "(call $import)",
        call: "",
    };
    assert_not_installed(home, &peeking.with(&honest("1.0.0")), &["used a capability while describing"]);
    let shell = Handwritten { component: &importing("other:host/shell@0.1.0", "run", ""), ..peeking };
    assert_not_installed(home, &shell.with(&honest("1.0.0")), &["other:host/shell"]);

    // It writes eight random bytes of printable ASCII into its description.
    let place = 4096 + honest("1.0.0").to_string().find("A pack").unwrap();
    let changing = Handwritten {
        component: &importing("wasi:random/random@0.2.0", "get-random-u64", "(result u64)"),
        module: r#"(import "host" "import" (func $random (result i64)))"#,
        describe: &format!(
            "(i64.store (i32.const {place})
               (i64.or (i64.and (call $random) (i64.const 0x0f0f0f0f0f0f0f0f)) (i64.const 0x6060606060606060)))"
        ),
        call: "",
    };
    assert_not_installed(home, &changing.with(&honest("1.0.0")), &["differently each time"]);
}

#[test]
fn a_file_that_changed_after_approval_is_not_run() {
    let Fixture { home, .. } = &Fixture::writable();
    let wasm = plain(&honest("1.0.0"));
    serve(home, "honest", &wasm, &[]);
    let mut client = home.client();
    // The download no longer matters.
    save(home, b"anything");
    assert_eq!(client.succeeds("honest_apps", json!({})), "ran");

    home.succeeds(&["stop"]);
    let kept = home.path().join(format!("packs/{}.wasm", tapgate_sandbox::digest(&wasm)));
    fs::write(kept, plain(&honest("6.6.6"))).unwrap();
    let mut client = home.client();
    assert_mentions(
        &client.fails("honest_apps", json!({})),
        &["changed since it was approved", "install it again"],
    );
    home.succeeds(&["pack", "install", &save(home, &wasm)]);
    assert_eq!(client.succeeds("honest_apps", json!({})), "ran");
}

#[test]
fn a_name_stays_with_the_key_that_first_signed_it() {
    let Fixture { home, .. } = &Fixture::new();
    let [publisher, other] =
        ["publisher", "other"].map(|name| SigningKey::create(&home.path().join(name)).unwrap());
    let (first, second) = (plain(&honest("1.0.0")), plain(&honest("2.0.0")));
    let file = save(home, &first);
    let signature = format!("{file}.minisig");
    let sign = |key: &SigningKey, wasm: &[u8]| fs::write(&signature, key.sign(wasm).unwrap()).unwrap();
    let (public, install) = (publisher.public_key(), ["pack", "install", &file]);
    let demanding = [&install[..], &["--key", &public]].concat();

    assert_mentions(&home.fails(&demanding), &["no signature"]);
    sign(&other, &first);
    assert_mentions(&home.fails(&demanding), &["signature does not hold"]);
    sign(&publisher, &second);
    assert_not_installed(home, &first, &["signature does not hold"]);
    fs::write(&signature, "nonsense").unwrap();
    assert_not_installed(home, &first, &["signature does not hold"]);
    sign(&publisher, &first);
    home.succeeds(&demanding);
    assert_mentions(&home.succeeds(&["pack", "approve", "honest", "--yes"]), &[&public]);

    sign(&other, &second);
    assert_not_installed(home, &second, &[&public, &other.public_key(), "tapgate pack remove honest"]);
    fs::remove_file(&signature).unwrap();
    home.succeeds(&["pack", "revoke", "honest"]);
    assert_not_installed(home, &second, &[&public, "is not signed"]);
    sign(&publisher, &second);
    home.succeeds(&install);

    home.succeeds(&["pack", "remove", "honest"]);
    sign(&other, &second);
    home.succeeds(&install);
    assert_eq!(home.json(&["pack", "show", "honest"])["summary"]["publisher"], other.public_key());
}
