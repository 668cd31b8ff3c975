//! The library: keeping, finding, confinement, and what a kill or a full disk leaves.

use std::fs;
use std::path::Path;
use std::process::Command;

use base64::prelude::*;
use serde_json::json;
use tapgate_virtual_phone::Fault;

use crate::support::{Fixture, Home, SmallDisk, assert_mentions, eventually, link_in};

const SETTINGS: &str = "dev.tapgate.settings";

fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let mut names: Vec<String> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn items(home: &Home) -> Vec<String> {
    let items = home.json(&["library", "list"]);
    items.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap().into()).collect()
}

fn content(home: &Home, link: &str) -> Vec<u8> {
    fs::read(home.succeeds(&["open", link, "--print"]).trim()).unwrap()
}

#[test]
fn a_screenshot_is_kept_with_writes_off_and_found_by_what_was_on_screen() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut client = home.client();
    let dump = r#"<hierarchy rotation="0"><node package="com.example.pay" class="android.widget.TextView" text="扫一扫付款成功 Café" enabled="true" bounds="[0,100][900,300]"/></hierarchy>"#;
    client.succeeds("screenshot", json!({"save": true}));
    phone.show_dump(dump.as_bytes()).unwrap();
    let shot = client.call("screenshot", json!({"save": true}));
    let link = link_in(&shot.text);
    for query in ["付款", "款", "cafe 成功", "CAF", "example.pay", "\"付款\" (cafe)"] {
        let found = client.call("search_library", json!({"query": query}));
        assert_eq!((link_in(&found.text), found.text.lines().count()), (link.clone(), 1), "{query}");
        assert_eq!(found.result["content"].as_array().unwrap().len(), 1);
    }
    for query in ["款付", "cafe OR nothing", "*", "name:"] {
        assert_mentions(&client.succeeds("search_library", json!({"query": query})), &["Nothing matches"]);
    }
    let page = client.succeeds("search_library", json!({"limit": 1}));
    assert_mentions(&page, &[&link, "There are more"]);
    assert_ne!(link_in(&client.succeeds("search_library", json!({"before": link}))), link);

    assert_eq!(client.call("get_thumbnail", json!({"item": link})).picture().size.1, 256);
    let resource = client.request("resources/read", json!({"uri": link}));
    let jpeg = BASE64_STANDARD.decode(resource["contents"][0]["blob"].as_str().unwrap()).unwrap();
    assert!(jpeg == shot.picture().jpeg && jpeg == content(home, &link));
    let tree = link_in(page.split_once("needs").unwrap().1);
    let tree = client.request("resources/read", json!({"uri": tree}));
    assert_mentions(
        tree["contents"][0]["text"].as_str().unwrap(),
        &["扫一扫", "[0,100][900,300]", "enabled"],
    );
    assert_mentions(&client.fails("tag_items", json!({"items": [link], "tags": ["a"]})), &["writes on"]);
    assert_mentions(&client.fails("export_items", json!({"items": [link]})), &["writes on"]);
}

#[test]
fn bundles_nest_export_as_folders_and_only_the_owner_deletes() {
    let Fixture { home, .. } = &Fixture::writable();
    let mut client = home.client();
    let shot = link_in(&client.succeeds("screenshot", json!({"save": true})));
    let outer = link_in(&client.succeeds("create_bundle", json!({"name": "Release"})));
    client.succeeds("create_bundle", json!({"name": "Crashes", "parent": outer}));
    client.succeeds("move_items", json!({"items": [shot], "bundle": "release/crashes"}));
    client.succeeds("tag_items", json!({"items": [shot], "tags": ["登录失败", "Flaky"]}));
    assert_mentions(
        &client.succeeds("search_library", json!({"query": "失败 flaky", "bundle": outer})),
        &[&shot],
    );
    let listed = client.request("resources/read", json!({"uri": outer}));
    assert_mentions(listed["contents"][0]["text"].as_str().unwrap(), &["Release/Crashes", &shot]);
    assert_mentions(&client.fails("create_bundle", json!({"name": "../up"})), &["bundle's name"]);

    assert_mentions(&client.succeeds("export_items", json!({"items": [outer]})), &["Exported 2 files"]);
    let folder = home.path().join("exports/Release/Crashes");
    let picture = folder.join(&names_in(&folder)[0]);
    fs::write(&picture, "mine").unwrap();
    assert_mentions(
        &client.succeeds("export_items", json!({"items": [outer]})),
        &["Exported 0 files", "skipped"],
    );
    assert_eq!(fs::read(picture).unwrap(), b"mine");

    assert_mentions(&home.succeeds(&["library", "delete", &outer]), &["Deleted 2 items"]);
    assert!(names_in(home.path().join("library/files")).is_empty());
    assert_eq!(home.json(&["library", "bundles"]), json!([]));
}

#[test]
fn a_blocked_apps_items_and_files_are_out_of_sight() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    phone.launch(SETTINGS);
    phone.put_file("/sdcard/Android/data/dev.tapgate.settings/notes.txt", b"private");
    let shot = link_in(&client.succeeds("screenshot", json!({"save": true})));
    let bundle = link_in(&client.succeeds("create_bundle", json!({"name": "All"})));
    client.succeeds("move_items", json!({"items": [shot], "bundle": bundle}));
    home.succeeds(&["app", "block", SETTINGS]);
    assert_mentions(&client.succeeds("search_library", json!({"query": "bluetooth"})), &["Nothing matches"]);
    assert_mentions(&client.fails("get_thumbnail", json!({"item": shot})), &["has no item"]);
    assert_mentions(&client.fails("export_items", json!({"items": [bundle]})), &["nothing to export"]);
    assert!(!client.succeeds("list_files", json!({"path": "Android/data"})).contains(SETTINGS));
    for path in ["Android/data/dev.tapgate.settings/notes.txt", "android/data/DEV.tapgate.settings/notes.txt"]
    {
        assert_mentions(&client.fails("pull_file", json!({"path": path})), &["blocked"]);
    }
    assert_eq!(items(home).len(), 1);
    home.succeeds(&["app", "unblock", SETTINGS]);
    assert_mentions(&client.succeeds("search_library", json!({"query": "bluetooth"})), &[&shot]);
}

#[test]
#[cfg(unix)]
fn paths_stay_in_the_allowed_folders() {
    use std::os::unix::fs::symlink;

    let Fixture { home, .. } = &Fixture::writable();
    let (allowed, outside) = (home.allow_folder(&[("plain.txt", b"plain")]), tempfile::tempdir().unwrap());
    fs::write(outside.path().join("secret.txt"), "secret").unwrap();
    symlink(outside.path(), allowed.path().join("out")).unwrap();
    symlink(outside.path().join("secret.txt"), allowed.path().join("link.txt")).unwrap();
    symlink(home.path(), allowed.path().join("home")).unwrap();
    for tool in ["import_files", "push_file"] {
        home.succeeds(&["permit", tool, "allow"]);
    }
    let mut client = home.client();
    let shot = link_in(&client.succeeds("screenshot", json!({"save": true})));
    let escapes = [
        "../x".into(),
        "../config.toml".into(),
        outside.path().to_owned(),
        home.path().join("tapgate.db"),
        allowed.path().join("missing/../../x"),
        allowed.path().join("out"),
        allowed.path().join("out/new"),
        allowed.path().join("link.txt"),
        allowed.path().join("home/library"),
    ];
    for path in escapes {
        assert_mentions(
            &client.fails("export_items", json!({"items": [shot], "folder": path})),
            &["allowed_folders"],
        );
        assert_mentions(&client.fails("import_files", json!({"path": path})), &["allowed_folders"]);
        assert_mentions(&client.fails("push_file", json!({"path": path})), &["allowed_folders"]);
    }
    assert_eq!(names_in(outside.path()), ["secret.txt"]);
    assert_mentions(&client.succeeds("import_files", json!({"path": allowed.path()})), &["Imported 1 file."]);
    for path in ["/data/local/tmp", "/sdcard/../data"] {
        assert_mentions(&client.fails("list_files", json!({"path": path})), &["outside"]);
    }

    // Not even allowing the home itself opens it.
    home.configure(&format!("allowed_folders = ['{}']", home.path().display()));
    assert_mentions(
        &client.fails("import_files", json!({"path": home.path().join("config.toml")})),
        &["allowed_folders"],
    );
    client.succeeds("export_items", json!({"items": [shot], "folder": home.path().join("exports/fine")}));
}

#[test]
#[cfg(unix)]
fn a_bundles_name_does_not_lead_an_export_into_the_home() {
    let Fixture { home, .. } = &Fixture::writable();
    let (around, name) = (home.path().parent().unwrap(), home.path().file_name().unwrap());
    let mut client = home.client();
    let shot = link_in(&client.succeeds("screenshot", json!({"save": true})));
    // A bundle's name cannot start with a dot, as the home's may, so a link with a plain name leads there.
    let folder = tempfile::tempdir_in(around).unwrap();
    std::os::unix::fs::symlink(Path::new("..").join(name), folder.path().join("Rocks")).unwrap();
    home.configure_quietly(&format!("allowed_folders = ['{}']", around.display()));
    let bundle = link_in(&client.succeeds("create_bundle", json!({"name": "Rocks"})));
    client.succeeds("move_items", json!({"items": [shot], "bundle": bundle}));
    let export = json!({"items": [bundle], "folder": folder.path()});
    assert_mentions(&client.fails("export_items", export), &["allowed_folders"]);
    assert!(!names_in(home.path()).iter().any(|name| name.contains("screenshot")));
}

#[test]
fn a_folder_that_is_closed_while_the_owner_is_asked_is_not_imported() {
    let Fixture { home, .. } = &Fixture::writable();
    let folder = home.allow_folder(&[("a.txt", b"granite")]);
    let (_, answer) =
        home.deciding(&mut home.client(), "import_files", json!({"path": folder.path()}), |_| {
            home.configure_quietly("");
            "yes"
        });
    assert_mentions(&answer.text, &["allowed_folders"]);
    assert!(items(home).is_empty());
}

#[test]
fn a_yes_to_an_import_holds_for_exactly_the_files_that_were_shown() {
    let Fixture { home, .. } = &Fixture::writable();
    let folder =
        home.allow_folder(&[("a.txt", b"granite"), ("deep/b.txt", &[b'x'; 1500]), (".hidden", b"no")]);
    home.succeeds(&["library", "create-bundle", "Rocks"]);
    let mut client = home.client();
    let import = json!({"path": folder.path(), "bundle": "Rocks"});
    let (_, refused) = home.deciding(&mut client, "import_files", import.clone(), |action| {
        let name = folder.path().file_name().unwrap().to_str().unwrap();
        assert_mentions(action, &[name, "2 files, 1.5 KB", "\"Rocks\""]);
        "no"
    });
    assert!(refused.is_error);
    let (_, swapped) = home.deciding(&mut client, "import_files", import.clone(), |_| {
        fs::write(folder.path().join("deep/b.txt"), [b'y'; 1500]).unwrap();
        "yes"
    });
    assert_mentions(&swapped.text, &["b.txt", "changed meanwhile"]);
    assert!(items(home).is_empty() && names_in(home.path().join("library/incoming")).is_empty());
    let (_, imported) = home.deciding(&mut client, "import_files", import, |_| {
        fs::write(folder.path().join("late.txt"), "late").unwrap();
        "yes"
    });
    assert_mentions(&imported.text, &["Imported 2 files into 'Rocks'"]);
    assert_mentions(&client.succeeds("search_library", json!({"query": "granite"})), &["a.txt"]);
}

#[test]
fn a_file_goes_to_the_phone_and_back_with_progress_and_within_the_limit() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let data: Vec<u8> = (0..3_000_000_u32).map(|number| (number % 251) as u8).collect();
    let folder = home.allow_folder(&[("it's $big.bin", &data)]);
    home.succeeds(&["permit", "push_file", "allow"]);
    let mut client = home.client();
    let push = json!({"path": folder.path().join("it's $big.bin")});
    let call = client
        .begin("tools/call", json!({"name": "push_file", "arguments": push, "_meta": {"progressToken": 1}}));
    let progress = client.receive(|message| message["method"] == "notifications/progress");
    assert_eq!(progress["params"]["total"].as_f64(), Some(3e6));
    let answer = client.answer(call);
    assert!(!client.outcome(answer).is_error);
    assert!(phone.file("/sdcard/Download/it's $big.bin").unwrap() == data);
    assert_mentions(&client.fails("push_file", push), &["exists already"]);
    assert_mentions(&client.succeeds("list_files", json!({"path": "Download"})), &["big.bin", "3.0 MB"]);

    let pull = json!({"path": "Download/it's $big.bin"});
    let link = link_in(&client.succeeds("pull_file", pull.clone()));
    assert!(content(home, &link) == data);
    client.succeeds("push_file", json!({"item": link, "to": "Pictures/copy.bin"}));
    assert!(phone.file("/sdcard/Pictures/copy.bin").unwrap() == data);
    home.configure("library_megabytes = 5");
    assert_mentions(&client.fails("pull_file", pull), &["5 MB", "library_megabytes"]);
}

#[test]
#[cfg(unix)]
fn a_kill_in_mid_transfer_leaves_no_half_item_and_no_recording() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    phone.put_file("/sdcard/Download/early.txt", b"early");
    let early = link_in(&client.succeeds("pull_file", json!({"path": "Download/early.txt"})));
    let pid = home.json(&["status"])["pid"].to_string();
    client.succeeds("start_recording", json!({}));
    // The transfer then begins, and cannot end.
    phone.set_fault(Fault::Hung, true);
    client.begin_call("stop_recording", json!({}));
    let incoming = home.path().join("library/incoming");
    eventually("the transfer began", || !names_in(&incoming).is_empty());
    assert!(Command::new("kill").args(["-KILL", &pid]).status().unwrap().success());
    drop(client);
    phone.set_fault(Fault::Hung, false);
    eventually("the recorder ended", || !phone.is_recording());

    // As if the kill had also come between an item's row and the move of its file.
    let files = home.path().join("library/files");
    let name = names_in(&files).remove(0);
    fs::rename(files.join(&name), incoming.join(&name)).unwrap();
    assert_eq!(names_in(&incoming).len(), 2);
    assert_eq!(items(home), ["early.txt"]);
    assert_eq!(content(home, &early), b"early");
    assert!(names_in(&incoming).is_empty());
}

#[test]
#[ignore = "needs root on Linux, to mount a small tmpfs"]
fn a_full_disk_leaves_no_half_item_and_loses_no_earlier_one() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let library = home.path().join("library");
    let disk = SmallDisk::at(&library, 2);
    let mut client = home.client();
    phone.put_file("/sdcard/small.txt", b"small");
    phone.put_file("/sdcard/large.bin", &vec![7; 4 << 20]);
    let small = link_in(&client.succeeds("pull_file", json!({"path": "small.txt"})));
    assert_mentions(&client.fails("pull_file", json!({"path": "large.bin"})), &["space"]);

    // Now the file fits, and its row does not.
    let filler = disk.fill(4096);
    assert_mentions(&client.fails("pull_file", json!({"path": "small.txt"})), &["index.db", "space"]);
    assert!(names_in(library.join("incoming")).is_empty());
    assert_eq!((items(home), content(home, &small)), (vec!["small.txt".to_owned()], b"small".into()));
    fs::remove_file(filler).unwrap();
    client.succeeds("pull_file", json!({"path": "small.txt"}));
    assert_eq!(names_in(library.join("files")).len(), 2);
}
