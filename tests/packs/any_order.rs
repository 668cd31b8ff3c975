//! Whatever the owner does, in whatever order, a write reaches a phone exactly when a simple model says that it may.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use serde_json::json;
use tapgate_runtime::{
    AdbAccess, Answer, AppStanding, Approver, Compiler, Narrowing, Options, PackState, PackUpload, Request,
    Runtime, SessionOptions, Verdict,
};
use tapgate_virtual_phone::VirtualServer;

use super::{entry, manifest, puppet};
use crate::support::{Home, PROGRAM};

const SEEDS: [u64; 3] = [1, 2, 3];
const STEPS: usize = 250;

const TOOLS: [&str; 2] = ["press_key", "pack_press"];
const CLIENTS: [&str; 2] = ["ann", "bob"];
/// Each phone shows the app beside it.
const PHONES: [(&str, &str); 2] = [("one", "dev.tapgate.notes"), ("two", "dev.tapgate.settings")];
/// What the tool uses in each version. The last asks for more.
const VERSIONS: [&[&str]; 3] = [&["input"], &["input"], &["input", "screen"]];

/// A tool, then a client, a phone and an app where the rule is narrowed.
type Scope = (&'static str, [Option<&'static str>; 3]);

#[derive(Debug, Default)]
struct Model {
    writes: bool,
    paused: BTreeSet<Option<&'static str>>,
    blocked: BTreeSet<&'static str>,
    rules: BTreeMap<Scope, Verdict>,
    disabled: BTreeSet<&'static str>,
    serving: Option<usize>,
    waiting: Option<usize>,
    earlier: Option<usize>,
    /// The version that the owner last let serve, which the rules were made for.
    trusted: Option<usize>,
}

impl Model {
    fn allows(&self, tool: &str, client: &str, (phone, app): (&'static str, &str)) -> bool {
        let is_bundled = tool == "press_key";
        let fits = |(_, narrowing): &Scope| {
            narrowing
                .iter()
                .zip([client, phone, app])
                .all(|(wanted, is)| wanted.is_none_or(|wanted| wanted == is))
        };
        let rules = || {
            self.rules.iter().filter(|(scope, _)| fits(scope)).map(|((name, _), verdict)| (*name, *verdict))
        };
        // Both press a key, so the rules for `press_key` bind both.
        (is_bundled || (self.serving.is_some() && rules().any(|(name, _)| name == tool)))
            && rules()
                .all(|(name, verdict)| verdict == Verdict::Allow || ![tool, "press_key"].contains(&name))
            && self.writes
            && !self.disabled.contains(if is_bundled { "ui" } else { "pack" })
            && !self.paused.contains(&None)
            && !self.paused.contains(&Some(phone))
            && !self.blocked.contains(app)
    }

    fn serve(&mut self, version: usize) {
        if self.trusted.is_some_and(|trusted| VERSIONS[version].len() > VERSIONS[trusted].len()) {
            self.rules.retain(|(tool, _), verdict| *tool != "pack_press" || *verdict == Verdict::Deny);
        }
        (self.serving, self.trusted) = (Some(version), Some(version));
    }
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn seldom<T>(&mut self, item: T) -> Option<T> {
        (self.below(4) == 0).then_some(item)
    }
}

struct AlwaysNo;

#[async_trait::async_trait]
impl Approver for AlwaysNo {
    async fn ask(&self, _: &Request) -> Option<Answer> {
        Some(Answer::No)
    }
}

struct Owner {
    runtime: Runtime,
    adb: AdbAccess,
    versions: Vec<Vec<u8>>,
    model: Model,
    dice: Dice,
}

impl Owner {
    /// Does one thing to both the runtime and the model, and says what. Most things allow, or little would ever be.
    async fn act(&mut self) -> String {
        let Self { runtime, adb, versions, model, dice } = self;
        let ((phone, app), forbids) = (dice.pick(&PHONES), dice.below(5) == 0);
        let kind = dice.below(16);
        match kind {
            0 => {
                runtime.set_writes(!forbids).await.unwrap();
                model.writes = !forbids;
            }
            1 if forbids => {
                let phone = dice.pick(&[Some(phone), None]);
                runtime.pause(adb, phone).await.unwrap();
                model.paused.insert(phone);
            }
            1 => {
                let phone = dice.seldom(phone);
                if runtime.resume(adb, phone).await.is_ok() {
                    model.paused.retain(|paused| phone.is_some() && *paused != phone);
                }
            }
            2 if forbids => {
                runtime.list_app(app, AppStanding::Blocked).await.unwrap();
                model.blocked.insert(app);
            }
            2 => assert_eq!(
                runtime.unlist_app(app, AppStanding::Blocked).await.is_ok(),
                model.blocked.remove(app)
            ),
            3 => {
                let pack = dice.pick(&["ui", "pack"]);
                if runtime.packs().enable(pack, !forbids).await.is_ok() {
                    _ = if forbids { model.disabled.insert(pack) } else { model.disabled.remove(pack) };
                }
            }
            4 | 5 => {
                let version = dice.below(VERSIONS.len());
                install(runtime, &versions[version]).await;
                model.waiting = Some(version).filter(|version| model.serving != Some(*version));
            }
            6..=8 => {
                // Sometimes the owner was shown a version that has been replaced since.
                let version =
                    model.waiting.filter(|_| !forbids).unwrap_or_else(|| dice.below(VERSIONS.len()));
                let _ = runtime
                    .packs()
                    .approve("pack", &tapgate_sandbox::digest(&versions[version]), false)
                    .await;
                if model.waiting.take_if(|waiting| *waiting == version).is_some() {
                    model.earlier = model.serving;
                    model.serve(version);
                }
            }
            9 if forbids => {
                let _ = runtime.packs().remove("pack").await;
                model.rules.retain(|(tool, _), _| *tool != "pack_press");
                model.disabled.remove("pack");
                (model.serving, model.waiting, model.earlier, model.trusted) = (None, None, None, None);
            }
            9 => {
                assert_eq!(runtime.packs().revoke("pack").await.is_ok(), model.serving.is_some());
                let revoked = model.serving.take();
                (model.waiting, model.earlier) = (model.waiting.or(revoked), None);
            }
            10 => {
                let _ = runtime.packs().roll_back("pack").await;
                if model.serving.is_some()
                    && model.waiting.take().is_none()
                    && let Some(earlier) = model.earlier.take()
                {
                    model.serve(earlier);
                }
            }
            _ => {
                let client = dice.pick(&CLIENTS);
                let fresh = (dice.pick(&TOOLS), [dice.seldom(client), dice.seldom(phone), dice.seldom(app)]);
                let strict = model.rules.iter().find(|(_, verdict)| **verdict != Verdict::Allow);
                let (scope, verdict) = match strict {
                    _ if forbids => (fresh, Some(dice.pick(&[Verdict::Ask, Verdict::Deny]))),
                    Some((scope, _)) if kind == 11 => (*scope, None),
                    _ => (fresh, Some(Verdict::Allow)),
                };
                let [client, device, app] = scope.1.map(|name| name.map(String::from));
                if runtime.permit(adb, scope.0, Narrowing { client, device, app }, verdict).await.is_ok() {
                    model.rules.remove(&scope);
                    model.rules.extend(verdict.map(|verdict| (scope, verdict)));
                }
            }
        }
        format!("action {kind}, forbidding: {forbids}")
    }
}

/// Keeps the compiled forms aside, so that a version is compiled only once however often it is removed.
async fn install(runtime: &Runtime, wasm: &[u8]) {
    let (cache, aside) = (runtime.home().path().join("cache"), runtime.home().path().join("aside"));
    let link = |from: &std::path::Path, to: &std::path::Path| {
        fs::create_dir_all(to).unwrap();
        // It fails for those that are there already.
        fs::read_dir(from)
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|file| _ = fs::hard_link(file.path(), to.join(file.file_name())));
    };
    link(&aside, &cache);
    let upload = PackUpload { wasm: wasm.into(), source: "a test".into(), signature: None, key: None };
    runtime.packs().install(upload).await.unwrap();
    link(&cache, &aside);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_sequence_of_the_owners_actions_lets_a_denied_call_through() {
    let mut tally: BTreeMap<(&str, bool), usize> = BTreeMap::new();
    for seed in SEEDS {
        let server = tokio::task::block_in_place(VirtualServer::start).unwrap();
        let phones = PHONES.map(|(serial, _)| server.attach(serial));
        phones.iter().zip(PHONES).for_each(|(phone, (_, app))| phone.launch(app));
        let home = Home::new(server.address());
        let options = Options {
            home: tapgate_runtime::Home::open(home.path()).unwrap(),
            compiler: Compiler::Program { path: PROGRAM.into(), arguments: vec!["compile-pack".into()] },
            approver: Some(Arc::new(AlwaysNo)),
        };
        let version = |(number, uses): (usize, &&[&str])| {
            puppet(&manifest("pack", &number.to_string(), &[entry("press", "write", uses)]))
        };
        let mut owner = Owner {
            runtime: Runtime::open(options).await.unwrap(),
            adb: AdbAccess { server: Some(server.address().to_string()), program: None },
            versions: VERSIONS.iter().enumerate().map(version).collect(),
            model: Model::default(),
            dice: Dice(seed),
        };
        let sessions = CLIENTS.map(|client| {
            let options =
                SessionOptions { client: Some(client.into()), adb: owner.adb.clone(), ..Default::default() };
            owner.runtime.open_session(options).unwrap()
        });
        for step in 0..STEPS {
            let action = owner.act().await;
            let summary = owner.runtime.packs().review("pack").ok().map(|review| review.summary);
            let serving = summary.filter(|pack| pack.state == PackState::Approved);
            assert_eq!(
                serving.map(|pack| pack.version),
                owner.model.serving.map(|version| version.to_string()),
                "seed {seed}, step {step}, {action}"
            );
            for (tool, mut arguments) in
                TOOLS.into_iter().zip([json!({"key": 24, "observe": "none"}), json!({"do": "key 24"})])
            {
                let (client, phone) = (owner.dice.below(2), owner.dice.below(2));
                arguments["device"] = PHONES[phone].0.into();
                let (route, arguments) = match owner.dice.below(3) {
                    0 => ("batch", json!({"steps": [{"tool": tool, "arguments": arguments}]})),
                    _ => (tool, arguments),
                };
                let reply = sessions[client].call(route, serde_json::from_value(arguments).unwrap()).await;
                let allowed = owner.model.allows(tool, CLIENTS[client], PHONES[phone]);
                let reached = [0, 1].map(|place| !phones[place].take_events().is_empty());
                assert_eq!(
                    (reached, reply.is_error),
                    ([0, 1].map(|place| allowed && place == phone), !allowed),
                    "seed {seed}, step {step}, {action}: {tool} by {} on {:?}: {}\n{:?}",
                    CLIENTS[client],
                    PHONES[phone],
                    reply.text(),
                    owner.model
                );
                *tally.entry((tool, allowed)).or_default() += 1;
            }
        }
        owner.runtime.close().await.unwrap();
        tokio::task::block_in_place(|| drop(server));
    }
    println!("{tally:?}");
    assert!(
        tally.len() == 4 && tally.values().all(|count| *count >= 20),
        "too few cases of some kind: {tally:?}"
    );
}
