//! For tests of the library: allowing a folder, answering a request, and reading a link.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::{Answer, Client, Home, eventually};

impl Home {
    /// A new folder with these files, which the config then allows. It replaces the config.
    pub fn allow_folder(&self, files: &[(&str, &[u8])]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        self.configure(&format!(
            "desktop_notifications = false\nallowed_folders = ['{}']",
            folder.path().display()
        ));
        folder
    }

    /// Makes a call that must ask the owner. `decide` gets the request's action, and gives the words of the answer.
    pub fn call_asking(
        &self,
        client: &mut Client,
        tool: &str,
        arguments: Value,
        decide: impl FnOnce(&str) -> &'static str,
    ) -> Answer {
        let call = client.begin_call(tool, arguments);
        let mut request = Value::Null;
        eventually("the owner was asked", || {
            request = self.json(&["requests"])[0].clone();
            !request.is_null()
        });
        let words = decide(request["action"].as_str().unwrap());
        self.succeeds(
            &["answer", request["id"].as_str().unwrap()]
                .into_iter()
                .chain(words.split(' '))
                .collect::<Vec<_>>(),
        );
        client.outcome(call)
    }
}

impl Client {
    /// A call's result, even if a busy machine made a job of it.
    pub fn outcome(&mut self, call: u64) -> Answer {
        let mut answer = self.answer(call);
        while let Some((_, rest)) = answer.text.split_once(", as job ") {
            answer = self.call("job", serde_json::json!({"id": rest.split('.').next()}));
        }
        answer
    }
}

/// The first link in a result.
#[track_caller]
pub fn link_in(text: &str) -> String {
    let link = text.split_whitespace().find(|word| word.starts_with("tapgate://"));
    link.unwrap_or_else(|| panic!("there is no link in:\n{text}")).trim_end_matches(['.', ',']).into()
}
