//! What the phone's owner does in the middle of a test.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Client, Home, ToolResult, eventually};

impl Home {
    /// The first request, once there is one.
    pub fn waiting_request(&self) -> Value {
        let mut request = Value::Null;
        eventually("the owner is asked", || {
            request = self.json(&["requests"])[0].clone();
            !request.is_null()
        });
        request
    }

    /// Makes a call that asks the owner, who answers with `words`, such as `no` or `yes --session`. Gives the
    /// request, and the call's result.
    pub fn answering(
        &self,
        client: &mut Client,
        tool: &str,
        arguments: Value,
        words: &str,
    ) -> (Value, ToolResult) {
        self.deciding(client, tool, arguments, |_| words)
    }

    /// As [`Self::answering`], where `decide` gets the request's action while the call waits, and gives the words.
    pub fn deciding<'a>(
        &self,
        client: &mut Client,
        tool: &str,
        arguments: Value,
        decide: impl FnOnce(&str) -> &'a str,
    ) -> (Value, ToolResult) {
        let call = client.begin_call(tool, arguments);
        let request = self.waiting_request();
        let mut answer = vec!["answer", request["id"].as_str().unwrap()];
        answer.extend(decide(request["action"].as_str().unwrap()).split(' '));
        self.succeeds(&answer);
        let answer = client.answer(call);
        (request, client.outcome(answer))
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

impl Client {
    /// The call's own answer, should it have gone on as a job.
    pub fn outcome(&mut self, mut answer: ToolResult) -> ToolResult {
        while let Some(id) = answer.result["_meta"].get("tapgate/job") {
            answer = self.call("job", json!({"id": id}));
        }
        answer
    }
}
