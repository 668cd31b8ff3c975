//! Asks the owner in a dialog of the system's, which no page can draw over or answer.

use std::sync::Arc;

use async_trait::async_trait;
use tapgate_runtime::{Answer, Approver, Request};
use tauri::AppHandle;
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind, MessageDialogResult};
use tokio::sync::{Mutex, oneshot};

const ONCE: &str = "Allow once";
const SESSION: &str = "Allow for this session";
const DENY: &str = "Deny";

pub struct Dialog {
    app: AppHandle,
    /// Held while a dialog is up, so that another cannot slip under the pointer.
    turn: Arc<Mutex<()>>,
}

impl Dialog {
    pub fn new(app: AppHandle) -> Self {
        Self { app, turn: Arc::default() }
    }
}

#[async_trait]
impl Approver for Dialog {
    async fn ask(&self, request: &Request) -> Option<Answer> {
        let turn = Arc::clone(&self.turn).lock_owned().await;
        let (sender, pressed) = oneshot::channel();
        self.app
            .dialog()
            .message(format!("{request}."))
            .title("Allow this?")
            .kind(MessageDialogKind::Warning)
            .buttons(MessageDialogButtons::YesNoCancelCustom(ONCE.into(), SESSION.into(), DENY.into()))
            .show_with_result(move |button| {
                // A dialog outlives a request whose time ran out, and then nobody listens.
                let _ = sender.send(button);
                drop(turn);
            });
        Some(match pressed.await.ok()? {
            MessageDialogResult::Custom(label) if label == ONCE => Answer::Once,
            MessageDialogResult::Custom(label) if label == SESSION => Answer::Session,
            _ => Answer::No,
        })
    }
}
