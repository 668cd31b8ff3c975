//! What the phone's owner does in the middle of a test.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use super::{Answer, Client, Home, eventually};

impl Home {
    /// Makes a call that asks the owner, who answers `yes` or `no`. Gives the request, and the call's result.
    pub fn answering(
        &self,
        client: &mut Client,
        tool: &str,
        arguments: Value,
        word: &str,
    ) -> (Value, Answer) {
        let (call, mut request) = (client.begin_call(tool, arguments), Value::Null);
        eventually("the owner is asked", || {
            request = self.json(&["requests"]).get(0).cloned().unwrap_or_default();
            !request.is_null()
        });
        self.succeeds(&["answer", request["id"].as_str().unwrap(), word]);
        (request, client.answer(call))
    }

    /// Stores a password for an app, in a file of this home and never in the developer's keychain.
    pub fn keep_secret(&self, app: &str, value: &str) {
        self.configure("keychain = false");
        let mut command = self.command(&["secret", "set", "password", "--app", app]);
        let mut setting = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        setting.stdin.take().unwrap().write_all(value.as_bytes()).unwrap();
        assert!(setting.wait().unwrap().success());
    }
}
