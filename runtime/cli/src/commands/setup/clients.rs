//! Where each client keeps its servers, for the user as a whole.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;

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

impl Client {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn file(self) -> Result<PathBuf> {
        let home = std::env::home_dir().context("There is no home folder. Set HOME, or use `--print`.")?;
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

fn folder(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|path| !path.is_empty()).map(Into::into)
}
