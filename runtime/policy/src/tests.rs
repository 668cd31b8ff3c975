use tapgate_home::{EVERY_DEVICE, Standing};

use super::*;

fn tool(effect: Effect) -> Entry {
    Entry { name: "poke".into(), effect, uses: vec![Capability::Input], ..Entry::default() }
}

fn writable() -> Policy {
    Policy(writable_tables().into())
}

fn writable_tables() -> PolicyTables {
    let standing = Standing { enabled: true, approved: Some("v1".into()), observes: false };
    PolicyTables { writes: true, packs: [("pack".into(), standing)].into(), ..PolicyTables::default() }
}

fn third_party(digest: &str) -> Origin {
    Origin::ThirdParty { digest: digest.into() }
}

fn decide(policy: &Policy, origin: &Origin, client: &Client, app: Fact) -> Result<Permit, Refusal> {
    let subject = Subject {
        pack: "pack",
        origin,
        tool: &tool(Effect::Write),
        client,
        device: Fact::Is("phone"),
        app,
        under_test: None,
    };
    policy.check_use(subject, Capability::Input, Effect::Write)
}

/// Each rule is a verdict, then any of `client=`, `device=` and `app=`.
#[track_caller]
fn check(origin: &Origin, rules: &[&str], client: Client, app: Fact, expected: Verdict) {
    let rule = |text: &&str| {
        let value = |key: &str| text.split(' ').find_map(|word| word.strip_prefix(key)).map(String::from);
        let verdict = serde_json::from_value(text.split(' ').next().into()).unwrap();
        let narrowing = Narrowing { client: value("client="), device: value("device="), app: value("app=") };
        Rule { pack: "pack".into(), tool: "poke".into(), narrowing, verdict }
    };
    let policy = Policy(Arc::new(PolicyTables {
        rules: rules.iter().map(rule).collect(),
        token_holders: ["web".into()].into(),
        ..writable_tables()
    }));
    let verdict = match decide(&policy, origin, &client, app) {
        Ok(Permit::Go) => Verdict::Allow,
        Ok(Permit::AskFirst) => Verdict::Ask,
        Err(_) => Verdict::Deny,
    };
    assert_eq!(verdict, expected);
}

#[test]
fn a_write_needs_an_approved_pack_the_switch_and_an_unpaused_phone() {
    let write =
        |policy: &Policy, origin: &Origin| decide(policy, origin, &Client::Label("a".into()), Fact::Unknown);
    let paused =
        |device: &str| Policy(Arc::new(PolicyTables { paused: [device.into()].into(), ..writable_tables() }));
    assert_eq!(write(&writable(), &Origin::Bundled), Ok(Permit::Go));
    assert_eq!(write(&Policy::default(), &Origin::Bundled), Err(Refusal::WritesOff));
    assert_eq!(write(&paused("phone"), &Origin::Bundled), Err(Refusal::Paused));
    assert_eq!(write(&paused(EVERY_DEVICE), &Origin::Bundled), Err(Refusal::Paused));
    assert_eq!(write(&paused("other"), &Origin::Bundled), Ok(Permit::Go));
    assert_eq!(write(&writable(), &third_party("v2")), Err(Refusal::NotApproved { pack: "pack".into() }));
}

#[test]
fn a_tool_is_held_to_what_it_declared() {
    let (tool, client) = (tool(Effect::Read), Client::Label("a".into()));
    let subject = Subject {
        under_test: None,
        pack: "pack",
        origin: &Origin::Bundled,
        tool: &tool,
        client: &client,
        device: Fact::Pending,
        app: Fact::Pending,
    };
    assert_eq!(Policy::default().check_use(subject, Capability::Input, Effect::Read), Ok(Permit::Go));
    assert_eq!(writable().check_use(subject, Capability::Input, Effect::Write), Err(Refusal::ReadToolWrites));
    assert_eq!(
        writable().check_use(subject, Capability::Apps, Effect::Read),
        Err(Refusal::Undeclared(Capability::Apps))
    );
}

#[test]
fn the_strictest_matching_rule_wins_and_the_default_needs_none_to_match() {
    let (stranger, label) = (third_party("v1"), || Client::Label("a".into()));
    check(&stranger, &[], label(), Fact::Is("mail"), Verdict::Deny);
    check(&stranger, &["allow app=mail"], label(), Fact::Is("mail"), Verdict::Allow);
    check(&stranger, &["allow app=mail"], label(), Fact::Is("bank"), Verdict::Deny);
    check(
        &stranger,
        &["allow", "ask device=phone", "deny device=other"],
        label(),
        Fact::Is("mail"),
        Verdict::Ask,
    );
    check(&Origin::Bundled, &["deny", "allow app=mail"], label(), Fact::Is("mail"), Verdict::Deny);
}

#[test]
fn what_cannot_be_told_never_loosens_a_rule() {
    let (stranger, label) = (third_party("v1"), || Client::Label("a".into()));
    check(&stranger, &["allow app=mail"], label(), Fact::Pending, Verdict::Allow);
    check(&stranger, &["allow app=mail"], label(), Fact::Unknown, Verdict::Deny);
    check(&stranger, &["ask app=mail"], label(), Fact::Unknown, Verdict::Deny);
    check(&Origin::Bundled, &["deny app=bank"], label(), Fact::Unknown, Verdict::Deny);
}

#[test]
fn only_a_token_passes_for_a_token_holder_and_a_claim_gains_nothing() {
    let stranger = third_party("v1");
    check(&stranger, &["allow client=web"], Client::Token("web".into()), Fact::Absent, Verdict::Allow);
    check(&stranger, &["allow client=web"], Client::Label("web".into()), Fact::Absent, Verdict::Deny);
    check(&stranger, &["allow client=desk"], Client::Label("desk".into()), Fact::Absent, Verdict::Allow);
    check(&stranger, &["allow client=desk"], Client::Claim("desk".into()), Fact::Absent, Verdict::Deny);
    check(&Origin::Bundled, &["deny client=desk"], Client::Claim("desk".into()), Fact::Absent, Verdict::Deny);
}

#[test]
fn blocking_any_app_refuses_an_unknown_one() {
    let blocking =
        Policy(Arc::new(PolicyTables { blocked_apps: ["bank".into()].into(), ..Default::default() }));
    let listing =
        Policy(Arc::new(PolicyTables { allowed_apps: ["mail".into()].into(), ..Default::default() }));
    assert_eq!(Policy::default().check_app(None), Ok(()));
    for policy in [blocking, listing] {
        assert_eq!(policy.check_app(Some("mail")), Ok(()));
        assert_eq!(policy.check_app(Some("bank")), Err(Refusal::BlockedApp));
        assert_eq!(policy.check_app(None), Err(Refusal::UnknownApp));
    }
}
