//! Telling the owner that something waits for them: the desktop's notification, and their own command.

use std::process::Stdio;
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_home::Config;
use tapgate_shared::text::quoted;
use tokio::process::Command;

/// A command that announces a request has no business running longer.
const ANNOUNCING_LIMIT: Duration = Duration::from_secs(30);

/// Why the latest notification was not shown. The desktop is the process's, whatever its runtimes.
static PROBLEM: Mutex<Option<String>> = Mutex::new(None);

/// The texts and `variables` reach each program as an argument or in its environment, never as part of a script.
pub(crate) fn announce(text: &str, on_desktop: &str, variables: &[(&str, &str)], config: &Config) {
    let prepare = |command: &mut Command| {
        command.envs(variables.iter().copied()).env("TAPGATE_REQUEST_TEXT", text);
        command.stdin(Stdio::null()).stdout(Stdio::null()).kill_on_drop(true);
    };
    if config.desktop_notifications {
        let mut command = notification(on_desktop);
        prepare(command.stderr(Stdio::piped()));
        command.env("TAPGATE_REQUEST_TEXT", on_desktop);
        tokio::spawn(async move {
            let problem = run(command).await.err().map(|cause| {
                format!(
                    "A request's notification was not shown: {cause}. {}Watch `tapgate console`, or set `on_request` \
                     and `desktop_notifications = false` in config.toml.",
                    if cfg!(target_os = "linux") { "It needs libnotify and a desktop session. " } else { "" }
                )
            });
            problem.iter().for_each(|problem| tracing::warn!("{problem}"));
            *PROBLEM.lock() = problem;
        });
    }
    if let Some((program, arguments)) = config.on_request.split_first() {
        let mut command = Command::new(program);
        prepare(command.args(arguments));
        tokio::spawn(async {
            run(command).await.inspect_err(|cause| tracing::warn!("`on_request` failed: {cause}"))
        });
    }
}

/// With its remedy, until a notification is shown or the owner turns them off.
pub fn problem(config: &Config) -> Option<String> {
    PROBLEM.lock().clone().filter(|_| config.desktop_notifications)
}

async fn run(mut command: Command) -> Result<(), String> {
    let running = async { command.spawn()?.wait_with_output().await };
    let cause = match tokio::time::timeout(ANNOUNCING_LIMIT, running).await {
        Ok(Ok(output)) if output.status.success() => return Ok(()),
        Ok(Ok(output)) => {
            let said = String::from_utf8_lossy(&output.stderr);
            let said = said.trim().lines().next().map(|line| format!(" and said {}", quoted(line)));
            format!("ended with {}{}", output.status, said.unwrap_or_default())
        }
        Ok(Err(error)) => format!("cannot be run ({error})"),
        Err(_) => format!("did not end in {} s", ANNOUNCING_LIMIT.as_secs()),
    };
    Err(format!("{} {cause}", command.as_std().get_program().display()))
}

fn notification(text: &str) -> Command {
    const BALLOON: &str = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; \
        $icon = New-Object System.Windows.Forms.NotifyIcon; $icon.Icon = [System.Drawing.SystemIcons]::Question; \
        $icon.Visible = $true; $icon.ShowBalloonTip(10000, 'tapgate', $env:TAPGATE_REQUEST_TEXT, 'Info'); \
        Start-Sleep 10; $icon.Dispose()";
    // Notification daemons read the body as markup.
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('\\', "\\\\");
    let (program, arguments): (&str, &[&str]) = match std::env::consts::OS {
        "macos" => (
            "osascript",
            &[
                "-e",
                "on run text_",
                "-e",
                "display notification (item 1 of text_) with title \"tapgate\"",
                "-e",
                "end run",
                text,
            ],
        ),
        "windows" => ("powershell", &["-NoProfile", "-Command", BALLOON]),
        _ => ("notify-send", &["--app-name=tapgate", "--", "tapgate", &escaped]),
    };
    let mut command = Command::new(program);
    command.args(arguments);
    // PowerShell's own way of hiding would hide the terminal of `tapgate serve` with it.
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    command
}
