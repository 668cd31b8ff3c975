//! Why something is refused, and the way out.

use std::fmt;

use tapgate_devices::Reserved;
use tapgate_shared::manifest::Capability;

#[derive(Debug, PartialEq)]
pub enum Refusal {
    NotApproved { pack: String },
    Disabled { pack: String },
    Undeclared(Capability),
    ReadToolWrites,
    NoObserverGrant { pack: String },
    WritesOff,
    Paused,
    WithOwner,
    Denied { tool: String, narrowed: bool },
    DeniedAction { tool: String },
    BlockedApp,
    UnknownApp,
    Reserved(Reserved),
    Shade,
    Recording,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const OWNER: &str = "The phone's owner can run";
        formatter.write_str(&match self {
            Self::NotApproved { pack } => {
                format!("its pack is not approved. {OWNER} `tapgate pack approve {pack}`.")
            }
            Self::Disabled { pack } => format!("its pack is disabled. {OWNER} `tapgate pack enable {pack}`."),
            Self::Undeclared(capability) => {
                format!("it did not declare the `{capability}` capability. Its author has to add that to `uses`.")
            }
            Self::ReadToolWrites => {
                "it is a read tool, and tried to write. Its author has to declare it `write`.".into()
            }
            Self::NoObserverGrant { pack } => {
                format!("its pack may not watch actions. {OWNER} `tapgate pack observe {pack} on`.")
            }
            Self::WritesOff => format!("write tools are off. {OWNER} `tapgate writes on`."),
            Self::Paused => "the phone is paused. Its owner can run `tapgate resume`.".into(),
            Self::WithOwner => "the phone is paused while its owner is using it. `ask_owner` waits until they hand it \
                                back, in the console, with `tapgate resume` or by answering its request."
                .into(),
            Self::Denied { tool, narrowed: false } => {
                format!("it is denied. {OWNER} `tapgate permit {tool} allow`.")
            }
            Self::Denied { narrowed: true, .. } => format!(
                "it is denied for this client, phone or app. {OWNER} `tapgate permissions` and `tapgate permit`."
            ),
            Self::DeniedAction { tool } => format!(
                "it would do what {tool} does, and {tool} is denied. {OWNER} `tapgate permissions` and `tapgate permit`."
            ),
            Self::BlockedApp => "the app is blocked. Use another (the home key and `launch_app` still work), or \
                                 its owner can change that with `tapgate app`."
                .into(),
            Self::UnknownApp => "some apps are blocked, and what is in front may be showing one. Press the home \
                                 key or use `launch_app`."
                .into(),
            Self::Reserved(reserved) => reserved.to_string(),
            Self::Shade => "the shade may show a blocked app. `notifications` gives the others'.".into(),
            Self::Recording => "some apps are blocked, and a video could show one. Take screenshots, or the owner \
                                can change that with `tapgate app`."
                .into(),
        })
    }
}
