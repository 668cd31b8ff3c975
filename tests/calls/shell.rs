//! `tapgate call` with words and flags, its help and completions, and the skill.

use std::fs;
use std::io::Cursor;

use serde_json::json;

use super::{SETTINGS, SIGN_IN, logged, serve_shop, taps};
use crate::support::{Fixture, Output, SERIAL, assert_mentions, ref_of};

#[test]
fn words_and_flags_become_a_bundled_tools_arguments() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let row = ref_of(&home.succeeds(&["call", "tap", "Settings"]), "Bluetooth");
    assert_eq!(taps(phone), ["Settings"]);
    for (words, meant) in [
        (&["tap", &row][..], json!({"ref": row})),
        (&["tap", "230", "265"], json!({"x": 230, "y": 265})),
        (
            &["tap", "--exact", "Bluetooth", "--hold-ms", "0"],
            json!({"label": "Bluetooth", "exact": true, "hold_ms": 0}),
        ),
        (&["tap", "Bluetooth", "--checked", "false"], json!({"label": "Bluetooth", "checked": false})),
        (&["tap", r#"{"label": "Bluetooth"}"#, "--hold_ms=0"], json!({"label": "Bluetooth", "hold_ms": 0})),
        (&["scroll", "Down", "--device", SERIAL, "--json"], json!({"direction": "down"})),
        (&["set_setting", "brightness", "50"], json!({"name": "brightness", "value": "50"})),
        (&["press_key", "home"], json!({"key": "home"})),
        (&["launch_app", "Sign in", "--restart"], json!({"app": "Sign in", "restart": true})),
    ] {
        home.succeeds(&[&["call"], words].concat());
        assert_eq!(logged(home, words[0]), meant, "{words:?}");
    }
    for (words, typed) in
        [(&["007"][..], "007"), (&["-5"], "-5"), (&["--", "--json"], "--json"), (&["--", "{}"], "{}")]
    {
        home.succeeds(&[&["call", "type_text", "--label", "Name", "--replace"], words].concat());
        assert_eq!(phone.field("name").unwrap(), typed);
    }
    home.succeeds(&["call", "batch", r#"[{"tool": "press_key", "arguments": {"key": "home"}}]"#]);
    assert!(!home.succeeds(&["call", "screen"]).contains(SIGN_IN));
}

#[test]
fn wrong_usage_sends_nothing_and_says_what_is_wrong() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    for (words, named) in [
        (&["tap", "Sign", "in"][..], "Quote"),
        (&["tap", "Settings", "--label", "Notes"], "too many"),
        (&["tap", "--lable", "Settings"], "--label"),
        (&["tap", "Settings", "--count", "twice"], "number"),
        (&["tap", r#"{"label": "Notes"}"#, "--label", "Settings"], "both"),
        (&["scroll", "sideways"], "up, down"),
        (&["launch_app", "--restart"], "`app` is missing"),
    ] {
        let output = home.run(&[&["call"], words].concat());
        assert!(output.status == 2 && output.stderr.contains(named), "{words:?}: {output:#?}");
    }
    assert_mentions(&home.fails(&["call", "tapp", "Settings"]), &["Closest: tap"]);
    assert_eq!(phone.take_events(), []);
}

#[test]
fn a_late_virtual_flag_keeps_the_call_from_the_real_phone() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.prepare_virtual();
    assert_mentions(&home.succeeds(&["call", "tap", "Settings", "--virtual"]), &[SETTINGS]);
    assert_eq!(phone.take_events(), []);
}

#[test]
fn a_third_partys_tool_has_flags_help_and_completions() {
    let Fixture { home, .. } = &Fixture::new();
    serve_shop(home);
    let words =
        "call shop_order 42 --how-many 2 --size small --hot --extras rice --extras 7 --arg-output bag";
    home.succeeds(&Vec::from_iter(words.split(' ')));
    assert_eq!(
        logged(home, "shop_order"),
        json!({"dish": "42", "how_many": 2, "size": "small", "hot": true, "extras": ["rice", "7"], "output": "bag"})
    );
    assert_mentions(
        &home.succeeds(&["call", "shop_order", "--help"]),
        &["Does order.", "tapgate call shop_order <DISH>", "--how-many", "What to eat", "small", "--output"],
    );
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = home.succeeds(&["completions", shell]);
        assert_mentions(&script, &["shop_order", "how-many", "hold-ms"]);
        assert!(!script.contains("pwned") && !script.contains("a;b"), "{shell}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_tools_flags_and_choices_with_no_host() {
    let Fixture { home, .. } = &Fixture::new();
    let script = home.path().join("completions.bash");
    fs::write(&script, home.succeeds(&["completions", "bash"])).unwrap();
    assert_mentions(&home.succeeds(&["stop"]), &["No host"]);
    let complete = r#"source "$0"; COMP_WORDS=(tapgate "$@"); COMP_CWORD=$#
        _tapgate tapgate "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [
        ("call type_t", "type_text"),
        ("call type_text hello --su", "--submit"),
        ("call scroll --direction d", "down"),
    ] {
        let mut bash = std::process::Command::new("bash");
        let output = Output::of(bash.args(["-c", complete]).arg(&script).args(typed.split(' ')));
        assert_eq!(output.stdout.trim(), offered, "{output:?}");
    }
}

#[test]
fn the_skill_teaches_only_calls_and_each_of_them_is_well_formed() {
    let Fixture { home, .. } = &Fixture::new();
    home.succeeds(&["pause"]);
    let skill = home.succeeds(&["skill"]);
    assert!(skill.starts_with("---\nname: tapgate\ndescription: "));
    let commands =
        Vec::from_iter(skill.split("tapgate ").skip(1).filter_map(|rest| rest.split(['`', '\n']).next()));
    assert!(
        commands.len() > 15 && commands.iter().all(|command| command.starts_with("call")),
        "{commands:?}"
    );
    for command in commands.iter().filter(|command| **command != "call" && !command.contains("TOOL")) {
        // A wait would run to its end.
        let words = shlex::split(&command.replace("20000", "0")).unwrap();
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let output = Output::of(home.command(&words).current_dir(home.path()));
        let is_ill_formed = ["was not run", "no tool named"].iter().any(|sign| output.stdout.contains(sign));
        assert!(output.status < 2 && !is_ill_formed, "{command}: {output:#?}");
    }
}

#[test]
fn a_picture_is_saved_in_the_format_of_its_name() {
    let Fixture { home, .. } = &Fixture::new();
    let save = |name: &str| {
        Output::of(home.command(&["call", "screenshot", "--output", name]).current_dir(home.path()))
    };
    assert_eq!([save("s.png").status, save("s.jpg").status], [0, 0]);
    let file = Cursor::new(fs::read(home.path().join("s.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let jpeg = Cursor::new(fs::read(home.path().join("s.jpg")).unwrap());
    assert_eq!((frame.width, frame.height), (461, 1024));
    assert!(pixels == zune_jpeg::JpegDecoder::new(jpeg).decode().unwrap());

    assert_mentions(&save("s.webp").stderr, &[".jpg"]);
    assert!(!home.path().join("s.webp").exists());
}

#[test]
fn a_relative_path_starts_at_the_current_folder_which_still_has_to_be_allowed() {
    let Fixture { home, .. } = &Fixture::writable();
    let project = tempfile::tempdir().unwrap();
    let inner = project.path().join("inner");
    fs::create_dir(&inner).unwrap();
    fs::write(project.path().join("report.txt"), "All is well").unwrap();
    home.succeeds(&["permit", "import_files", "allow"]);
    let call = |words: &[&str]| Output::of(home.command(&[&["call"], words].concat()).current_dir(&inner));
    assert_mentions(&call(&["import_files", "../report.txt"]).stdout, &["allowed_folders", "report.txt"]);

    home.configure_quietly(&format!("allowed_folders = [{}]", json!(project.path())));
    assert_eq!(call(&["import_files", "../report.txt"]).status, 0);
    let export = r#"{"items": ["i1"], "folder": "./out"}"#;
    assert_eq!(call(&["call_tool", "export_items", "--arguments", export]).status, 0);
    assert_eq!(fs::read_to_string(inner.join("out/report.txt")).unwrap(), "All is well");

    // A client has no current folder.
    home.client().succeeds("export_items", json!({"items": ["i1"], "folder": "out"}));
    assert!(home.path().join("exports/out/report.txt").exists());
}
