//! `setup` and `doctor`, for a user whose folders are all temporary.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Client, Era, Fixture, Output, PROGRAM, assert_mentions};

const SETTINGS: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { "settings" };

struct User {
    fixture: Fixture,
    folder: tempfile::TempDir,
}

impl User {
    fn new() -> Self {
        Self { fixture: Fixture::new(), folder: tempfile::tempdir().unwrap() }
    }

    fn setup(&self, arguments: &[&str]) -> Output {
        let mut command = self.fixture.home.command(&[&["setup"], arguments].concat());
        command.envs(["HOME", "USERPROFILE", "LOCALAPPDATA"].map(|name| (name, self.folder.path())));
        command.envs(["XDG_CONFIG_HOME", "APPDATA"].map(|name| (name, self.path(SETTINGS))));
        command.env("PATH", self.path("bin")).env("ANDROID_HOME", self.path("sdk"));
        for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"] {
            command.env_remove(name);
        }
        Output::of(command.current_dir(self.folder.path()))
    }

    #[track_caller]
    fn sets_up(&self, arguments: &[&str]) -> String {
        let output = self.setup(arguments);
        assert_eq!(output.status, 0, "{output:#?}");
        output.stdout
    }

    fn start(&self, entry: &Value) -> Client {
        let mut command = std::process::Command::new(entry["command"].as_str().unwrap());
        command.args(entry["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
        Client::start(self.fixture.home.enter(&mut command), Era::Sessions)
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }
}

#[test]
fn each_client_gets_an_entry_that_starts_tapgate() {
    let user = User::new();
    for (client, file, section) in [
        ("claude-code", ".claude.json".into(), "mcpServers"),
        ("claude-desktop", format!("{SETTINGS}/Claude/claude_desktop_config.json"), "mcpServers"),
        ("cursor", ".cursor/mcp.json".into(), "mcpServers"),
        ("vscode", format!("{SETTINGS}/Code/User/mcp.json"), "servers"),
        ("windsurf", ".codeium/windsurf/mcp_config.json".into(), "mcpServers"),
        ("gemini", ".gemini/settings.json".into(), "mcpServers"),
        ("airi", format!("{SETTINGS}/ai.moeru.airi/mcp.json"), "mcpServers"),
    ] {
        let printed: Value = serde_json::from_str(&user.sets_up(&[client, "--print"])).unwrap();
        assert!(!user.path(&file).exists());
        user.sets_up(&[client]);
        assert_eq!(serde_json::from_str::<Value>(&user.read(&file)).unwrap(), printed);
        assert_mentions(&user.sets_up(&[client]), &["already"]);
        let entry = &printed[section]["tapgate"];
        assert_eq!(entry["env"], json!({"TAPGATE_HOME": user.fixture.home.path()}));
        user.start(entry).succeeds("devices", json!({}));
    }
    assert_eq!(user.fixture.home.json(&["status"])["writes"], false);
}

#[test]
fn an_entry_made_through_uvx_outlasts_the_cache() {
    let user = User::new();
    user.write("uv/CACHEDIR.TAG", "");
    let cached = user.path(&format!("uv/archive-v0/id/bin/tapgate{}", std::env::consts::EXE_SUFFIX));
    fs::create_dir_all(cached.parent().unwrap()).unwrap();
    // A link where that is possible: a file that was just written may be busy, while other tests start programs.
    fs::hard_link(PROGRAM, &cached).or_else(|_| fs::copy(PROGRAM, &cached).map(drop)).unwrap();
    let mut setup = std::process::Command::new(cached);
    let output = Output::of(user.fixture.home.enter(setup.args(["setup", "cursor", "--print"])));
    fs::remove_dir_all(user.path("uv")).unwrap();
    let printed: Value = serde_json::from_str(&output.stdout).unwrap();
    user.start(&printed["mcpServers"]["tapgate"]).succeeds("devices", json!({}));
}

#[test]
fn the_rest_of_a_file_stays_as_it_was() {
    let user = User::new();
    for (client, file, start, end, added) in [
        (
            "gemini",
            ".gemini/settings.json",
            "\u{feff}{\r\n\t// mine\r\n\t\"z\": 1.50,\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"command\":\"x\"}",
            "\r\n\t},\r\n\t\"a\": \"\\u00e9\"\r\n}",
            "\r\n\t\t\"tapgate\": {\r\n\t\t\t\"command\"",
        ),
        (
            "codex",
            ".codex/config.toml",
            "\u{feff}model = 'o' # mine\r\n\r\n[mcp_servers.other]\r\ncommand='x'\r\n",
            "\r\n[tui]\r\n  a = 1\r\n",
            "\r\n[mcp_servers.tapgate]\r\ncommand = ",
        ),
    ] {
        user.write(file, &format!("{start}{end}"));
        user.sets_up(&[client]);
        let text = user.read(file);
        assert!(text.starts_with(start) && text.ends_with(end) && text.contains(added), "{text:?}");
        assert!(!text.replace("\r\n", "").contains('\n'));
    }
    user.write(
        ".cursor/mcp.json",
        r#"{"mcpServers": {"tapgate": {"command": "old", "env": {"ADB_PORT": "1"}}}}"#,
    );
    user.sets_up(&["cursor"]);
    let text = user.read(".cursor/mcp.json");
    assert!(text.contains(r#""ADB_PORT": "1""#) && !text.contains("\"old\""), "{text}");
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let user = User::new();
    user.write("dotfiles/claude.json", "{}");
    fs::set_permissions(user.path("dotfiles/claude.json"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("dotfiles/claude.json", user.path(".claude.json")).unwrap();
    user.sets_up(&["claude-code"]);
    assert!(user.path(".claude.json").is_symlink());
    assert_mentions(&user.read("dotfiles/claude.json"), &["tapgate"]);
    assert_eq!(user.path(".claude.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_is_not_understood_is_left_alone() {
    let user = User::new();
    for (client, file, text, cause) in [
        ("cursor", ".cursor/mcp.json", "{\n\"a\": 1 \"b\": 2}", "line 2"),
        ("cursor", ".cursor/mcp.json", "[]", "not a JSON object"),
        ("cursor", ".cursor/mcp.json", r#"{"mcpServers": []}"#, "not an object"),
        ("cursor", ".cursor/mcp.json", r#"{"mcpServers": {}, "mcpServers": {}}"#, "twice"),
        ("codex", ".codex/config.toml", "model = ", "line 1"),
        ("codex", ".codex/config.toml", "mcp_servers = 1", "not a table"),
    ] {
        user.write(file, text);
        let output = user.setup(&[client]);
        assert_mentions(&output.stderr, &["left as it is", cause]);
        assert_eq!((output.status, user.read(file).as_str()), (1, text));
    }
}

#[test]
fn the_qa_profile_adds_to_the_config() {
    let user = User::new();
    let (before, after) = ("# mine\nlink_schemes = [\"tel\"] # calls\n", "\n[http]\nport = 4000\n");
    user.fixture.home.configure(&format!("{before}{after}"));
    assert_eq!(user.setup(&["cursor", "--folder", "project"]).status, 2);
    assert_eq!(user.setup(&["cursor", "--schemes", "*"]).status, 2);
    fs::create_dir(user.path("project")).unwrap();
    user.sets_up(&["cursor", "--profile", "qa", "--folder", "project", "--schemes", "MyApp://,tel"]);
    let config = fs::read_to_string(user.fixture.home.path().join("config.toml")).unwrap();
    assert!(
        config.starts_with("# mine\nlink_schemes = [\"tel\", \"myapp\"] # calls\nallowed_folders = ["),
        "{config}"
    );
    assert!(config.contains("project") && config.ends_with(after), "{config}");
}

#[test]
fn the_qa_profile_lists_testing_tools_that_fit_every_client() {
    let user = User::new();
    let printed: Value =
        serde_json::from_str(&user.sets_up(&["cursor", "--profile", "qa", "--print"])).unwrap();
    let listed = || -> Vec<Value> {
        user.start(&printed["mcpServers"]["tapgate"])
            .tools()
            .iter()
            .map(|tool| tool["name"].clone())
            .collect()
    };
    let names = listed();
    assert!(names.len() <= 40 && !names.contains(&json!("guide")), "{} tools: {names:?}", names.len());
    for name in ["call_tool", "tap", "install_app", "crashes", "rotate", "export_items"] {
        assert!(names.contains(&json!(name)), "{name}");
    }
    user.fixture.home.succeeds(&["pack", "disable", "device"]);
    assert!(!listed().contains(&json!("rotate")));
}

#[test]
fn an_entry_keeps_its_phone() {
    let user = User::new();
    for (client, file, text, kept) in [
        (
            "cursor",
            ".cursor/mcp.json",
            r#"{"mcpServers": {"tapgate": {"command": "old", "args": ["stdio", "--device", "R5", "--tools", "ui"]}}}"#,
            r#""cursor", "--device", "R5"]"#,
        ),
        (
            "codex",
            ".codex/config.toml",
            "[mcp_servers.tapgate]\ncommand = 'old'\nargs = ['stdio', '--device=R5', '--tools', 'ui']\n",
            r#""codex", "--device=R5"]"#,
        ),
    ] {
        user.write(file, text);
        user.sets_up(&[client]);
        assert_mentions(&user.read(file), &[kept]);
        assert_mentions(&user.sets_up(&[client]), &["already"]);
    }
}

#[test]
fn adding_to_an_entry_keeps_what_it_does_and_whatever_is_replaced_is_kept_in_a_copy() {
    let user = User::new();
    let (file, skill) = (".cursor/mcp.json", ".cursor/skills/tapgate/SKILL.md");
    let entry = || serde_json::from_str::<Value>(&user.read(file)).unwrap()["mcpServers"]["tapgate"].take();
    let args = json!(["stdio", "--client", "intern", "--tools", "airi", "--virtual"]);
    user.write(file, &json!({"mcpServers": {"tapgate": {"command": "old", "args": args}}}).to_string());
    user.write(skill, "My own rule");
    user.sets_up(&["cursor", "--unattended", "--skill"]);
    assert_eq!(
        (&entry()["args"], user.read(&format!("{skill}.before-tapgate"))),
        (&args, "My own rule".into())
    );
    assert_mentions(&user.sets_up(&["cursor"]), &["arguments were", "--virtual", "before-tapgate"]);
    assert_eq!(entry()["args"], json!(["stdio", "--client", "intern"]));

    let http = r#"{"mcpServers": {"tapgate": {"url": "u", "headers": {}, "disabled": true}}}"#;
    user.write(file, http);
    assert_mentions(&user.sets_up(&["cursor"]), &["turned off", "ADB_SERVER_SOCKET"]);
    assert_eq!((&entry()["disabled"], &entry()["url"]), (&json!(true), &Value::Null));
    assert_eq!(user.read(&format!("{file}.before-tapgate")), http);
}

#[test]
fn only_unattended_lifts_a_clients_approvals() {
    let user = User::new();
    user.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(ls)"], "deny": []}}"#);
    for (client, file, setting) in [
        ("codex", ".codex/config.toml", r#"default_tools_approval_mode = "approve""#),
        ("gemini", ".gemini/settings.json", r#""trust": true"#),
        ("claude-code", ".claude/settings.json", r#""mcp__tapgate""#),
    ] {
        assert_mentions(&user.sets_up(&[client]), &[&format!("`tapgate setup {client} --unattended`")]);
        let printed = user.setup(&[client, "--unattended", "--print"]);
        assert_mentions(&(printed.stdout + &printed.stderr), &[setting]);
        assert!(!user.read(file).contains(setting));
        for flags in [&["--unattended"][..], &["--unattended"], &[]] {
            assert_mentions(&user.sets_up(&[&[client], flags].concat()), &["approvals are lifted", "remove"]);
            assert_eq!(user.read(file).matches(setting).count(), 1);
        }
    }
    assert_mentions(&user.read(".claude/settings.json"), &["Bash(ls)", "deny"]);
    assert_mentions(&user.sets_up(&["cursor", "--unattended"]), &["cannot lift", "allowlist"]);
    assert_eq!(user.fixture.home.json(&["status"])["writes"], false);
}

#[test]
fn setup_tells_what_else_a_client_needs_and_notices_airi_android() {
    let user = User::new();
    assert_mentions(&user.sets_up(&["gemini"]), &["does not trust", "--skip-trust"]);
    assert_mentions(&user.sets_up(&["claude-desktop"]), &["Close Claude Desktop first"]);
    assert!(!user.sets_up(&["airi"]).contains("airi-android"));
    for (client, file, text, said) in [
        (
            "cursor",
            ".cursor/mcp.json",
            r#"{"mcpServers": {"phone": {"command": "docker", "args": ["run", "-i", "ghcr.io/lemonnekogh/airi-android:v0.2.1"]}}}"#,
            "\"phone\" starts airi-android",
        ),
        (
            "codex",
            ".codex/config.toml",
            "[mcp_servers.airi-android]\ncommand = 'uv'\n",
            "starts airi-android",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"mcpServers": {"airi-android": {"command": "tapgate", "args": ["stdio", "--tools", "airi"]}}}"#,
            "starts tapgate too",
        ),
    ] {
        user.write(file, text);
        assert_mentions(&user.sets_up(&[client]), &[said]);
        assert_mentions(&user.read(file), &["airi-android"]);
    }
}

#[test]
fn the_skill_goes_where_each_client_looks() {
    let user = User::new();
    let skill = user.fixture.home.succeeds(&["skill"]);
    for (client, folder) in [
        ("claude-code", ".claude"),
        ("cursor", ".cursor"),
        ("vscode", ".copilot"),
        ("windsurf", ".codeium/windsurf"),
        ("codex", ".agents"),
        ("gemini", ".gemini"),
    ] {
        let file = format!("{folder}/skills/tapgate/SKILL.md");
        user.sets_up(&[client]);
        user.sets_up(&[client, "--skill", "--print"]);
        assert!(!user.path(&file).exists());
        assert_mentions(&user.sets_up(&[client, "--skill"]), &["SKILL.md", "not on your PATH"]);
        assert_eq!(user.read(&file).trim_end(), skill.trim_end());
    }
    let refused = user.setup(&["claude-desktop", "--skill"]);
    assert_mentions(&refused.stderr, &["reads no skills"]);
    assert_eq!((refused.status, user.path(&format!("{SETTINGS}/Claude")).exists()), (1, false));
}

#[test]
fn setup_records_the_adb_that_it_sees_unless_the_config_names_one_that_exists() {
    let user = User::new();
    // It is found, and never run.
    let place_adb = |folder: &str| {
        let adb = user.path(folder).join(format!("adb{}", std::env::consts::EXE_SUFFIX));
        fs::create_dir_all(user.path(folder)).unwrap();
        fs::hard_link(PROGRAM, &adb).or_else(|_| fs::copy(PROGRAM, &adb).map(drop)).unwrap();
        adb
    };
    let recorded = || {
        user.sets_up(&["cursor"]);
        let config = fs::read_to_string(user.fixture.home.path().join("config.toml")).unwrap();
        PathBuf::from(config.parse::<toml::Table>().unwrap()["adb_path"].as_str().unwrap())
    };
    user.fixture.home.configure_quietly("[http]\nport = 4000\n");
    let in_sdk = place_adb("sdk/platform-tools");
    assert_eq!(recorded(), in_sdk);
    let on_path = place_adb("bin");
    assert_eq!(recorded(), in_sdk);
    fs::remove_file(in_sdk).unwrap();
    assert_eq!(recorded(), on_path);
    user.fixture.home.configure("driver = ");
    assert!(!user.sets_up(&["cursor"]).contains("adb_path"));
}

#[test]
fn setup_tells_of_the_text_recogniser_and_downloads_nothing_unasked() {
    let user = User::new();
    assert_mentions(&user.sets_up(&["cursor"]), &["tapgate ocr install"]);
    assert!(!user.fixture.home.path().join("ocr").exists());
}

#[test]
fn doctor_finds_a_taken_port_and_a_broken_file() {
    let Fixture { home, .. } = &Fixture::new();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    home.configure(&format!("[http]\nport = {port}"));
    assert_mentions(
        &home.succeeds(&["doctor"]),
        &["home", "adb", "virtual-1 is ready", "is taken", "packs", "mcp.json"],
    );
    home.configure(&format!("[http]\nenabled = true\nport = {port}"));
    assert_mentions(&home.fails(&["doctor"]), &["PROBLEM", &port]);
    home.configure("driver = 1");
    fs::write(home.path().join("mcp.json"), r#"{"mcpServer": {}}"#).unwrap();
    assert_mentions(&home.fails(&["doctor"]), &["`driver`", "mcpServer: unknown key"]);
}
