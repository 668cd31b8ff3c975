//! Where each client keeps its servers and skills, for the user as a whole, and what else it needs.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::Value;

/// Claude Desktop as a packaged Windows app reads a private copy of the roaming folder.
const PACKAGED_CLAUDE: &str = r"Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Windsurf,
    Codex,
    Gemini,
    Airi,
}

/// How a client is told not to ask before each of tapgate's tools.
pub enum Lifting {
    /// By this key and value in the server's entry.
    InEntry(&'static str, Value),
    /// By a rule under `permissions.allow` in this file.
    Rule(PathBuf),
    /// Only by the user, in this way.
    ByHand(&'static str),
}

impl Client {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn file(self) -> Result<PathBuf> {
        let home = user_folder()?;
        let settings = match std::env::consts::OS {
            "windows" => folder("APPDATA").unwrap_or_else(|| home.join(r"AppData\Roaming")),
            "macos" => home.join("Library/Application Support"),
            _ => folder("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")),
        };
        Ok(match self {
            Self::ClaudeCode => folder("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::ClaudeDesktop => {
                let packaged = folder("LOCALAPPDATA").map(|local| local.join(PACKAGED_CLAUDE));
                let folder =
                    packaged.filter(|folder| folder.is_dir()).unwrap_or_else(|| settings.join("Claude"));
                folder.join("claude_desktop_config.json")
            }
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => settings.join("Code/User/mcp.json"),
            Self::Windsurf => home.join(".codeium/windsurf/mcp_config.json"),
            Self::Codex => folder("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("config.toml"),
            Self::Gemini => folder("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini/settings.json"),
            Self::Airi => settings.join("ai.moeru.airi/mcp.json"),
        })
    }

    /// `None` for a client that reads no skills from a folder.
    pub fn skill_file(self) -> Result<Option<PathBuf>> {
        let home = user_folder()?;
        let folder = match self {
            Self::ClaudeCode => claude_folder()?,
            Self::Cursor | Self::Windsurf | Self::Gemini => self.file()?.with_file_name(""),
            Self::Vscode => home.join(".copilot"),
            Self::Codex => home.join(".agents"),
            Self::ClaudeDesktop | Self::Airi => return Ok(None),
        };
        Ok(Some(folder.join("skills/tapgate/SKILL.md")))
    }

    pub fn lifting(self) -> Result<Lifting> {
        Ok(match self {
            Self::Codex => Lifting::InEntry("default_tools_approval_mode", "approve".into()),
            Self::Gemini => Lifting::InEntry("trust", true.into()),
            Self::ClaudeCode => Lifting::Rule(claude_folder()?.join("settings.json")),
            // It has a file for this, which would replace the list that the user has made in the app.
            Self::Cursor => Lifting::ByHand("add `tapgate:*` to the MCP allowlist in its settings"),
            Self::ClaudeDesktop | Self::Vscode | Self::Windsurf | Self::Airi => {
                Lifting::ByHand("if it asks, allow tapgate's tools for good in its prompt")
            }
        })
    }

    /// What it needs besides the entry and a restart.
    pub fn advice(self) -> Option<&'static str> {
        match self {
            Self::ClaudeDesktop => Some(
                "Close Claude Desktop first, by quitting it from the tray or the menu bar: while it runs, it can write \
                 its old settings over this file. If it was running, quit it and run `setup` again.",
            ),
            Self::ClaudeCode => Some(
                "Claude Code writes this file too. If `/mcp` does not list tapgate, close it and run `setup` again.",
            ),
            Self::Gemini => Some(
                "Gemini CLI starts no server in a folder that it does not trust. Trust yours when it asks; in a \
                 script, pass `--skip-trust` or set GEMINI_CLI_TRUST_WORKSPACE=true.",
            ),
            Self::Codex => Some(
                "Unless its approvals are lifted, `codex exec` cancels every call that acts on the phone. Outside a \
                 git repository or a trusted folder, it also needs `--skip-git-repo-check`.",
            ),
            Self::Vscode => Some("VS Code asks whether you trust the server when it first starts it."),
            Self::Cursor | Self::Windsurf | Self::Airi => None,
        }
    }

    /// The key under which its servers stand.
    pub fn section(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    /// Whether its entries have a `type`. AIRI refuses one.
    pub fn names_transport(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Vscode)
    }
}

fn user_folder() -> Result<PathBuf> {
    std::env::home_dir().context("There is no home folder. Set HOME, or use `--print`.")
}

fn claude_folder() -> Result<PathBuf> {
    folder("CLAUDE_CONFIG_DIR").map_or_else(|| Ok(user_folder()?.join(".claude")), Ok)
}

fn folder(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|path| !path.is_empty()).map(Into::into)
}
