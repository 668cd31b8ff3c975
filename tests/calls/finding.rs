//! The default list, `list_tools`, and the secrets that an outline names.

use serde_json::{Value, json};

use super::{SIGN_IN, serve_shop};
use crate::support::{Client, Era, Fixture, assert_mentions, with_each_driver};

/// As Python writes JSON, with a space after each comma and colon.
fn spaced_size(value: &Value) -> usize {
    let around = |count: usize| (count * 2).max(2);
    match value {
        Value::Array(items) => around(items.len()) + items.iter().map(spaced_size).sum::<usize>(),
        Value::Object(members) => {
            around(members.len())
                + members.iter().map(|(key, member)| key.len() + 4 + spaced_size(member)).sum::<usize>()
        }
        other => other.to_string().len(),
    }
}

#[test]
fn the_default_list_is_small_and_what_it_leaves_out_can_be_found() {
    let Fixture { home, .. } = &Fixture::new();
    let mut client = home.client();
    let listed = client.tools();
    assert!(spaced_size(&json!(listed)) <= 8000, "{} bytes", spaced_size(&json!(listed)));
    assert_mentions(
        client.server["instructions"].as_str().unwrap(),
        &["list_tools", "call_tool", "`device`"],
    );

    let whole =
        Client::start(&mut home.command(&["stdio", "--tools", "ui,apps,learn"]), Era::Sessions).tools();
    for tool in &listed {
        let (name, short) = (&tool["name"], &tool["inputSchema"]);
        let long = &whole.iter().find(|other| other["name"] == *name).unwrap()["inputSchema"];
        assert_eq!(
            (&short["required"], short.get("additionalProperties")),
            (&long["required"], None),
            "{name}"
        );
        let found = client.succeeds("list_tools", json!({"query": name}));
        let schema: Value = serde_json::from_str(found.lines().nth(1).unwrap()).unwrap();
        let names =
            |schema: &Value| Vec::from_iter(schema["properties"].as_object().unwrap().keys().cloned());
        assert_eq!(names(&schema), names(long));
    }
}

#[test]
fn no_key_stands_beside_a_choice_in_any_schema() {
    fn choices(schema: &Value) -> usize {
        let members = schema.as_object().into_iter().flat_map(|members| members.values());
        let inner: usize = members.chain(schema.as_array().into_iter().flatten()).map(choices).sum();
        let is_choice = schema.get("anyOf").is_some();
        assert!(!is_choice || schema.as_object().unwrap().len() == 1, "{schema}");
        inner + usize::from(is_choice)
    }
    let Fixture { home, .. } = &Fixture::new();
    serve_shop(home);
    let packs = "ui,apps,learn,device,debug,library,airi,shop";
    let all = Client::start(&mut home.command(&["stdio", "--tools", packs]), Era::Sessions).tools();
    for tools in [json!(all), json!(home.client().tools()), home.json(&["tools"])] {
        assert!(choices(&tools) >= 5);
    }
}

#[test]
fn a_query_puts_the_right_tool_first() {
    let Fixture { home, .. } = &Fixture::new();
    serve_shop(home);
    let mut client = home.client();
    let mut first = |query: &str| {
        let found = client.succeeds("list_tools", json!({"query": query}));
        found.split(' ').next().unwrap().to_owned()
    };
    for section in include_str!("queries.txt").split("\n[").skip(1) {
        let (name, cases) = section.split_once("]\n").unwrap();
        let cases = Vec::from_iter(cases.lines().filter_map(|line| line.split_once(": ")));
        let answers = cases.iter().map(|(query, right)| (query, first(query), right));
        let misses =
            Vec::from_iter(answers.filter(|(_, got, right)| right.split(' ').all(|tool| tool != got)));
        println!("{name}: {} of {}, and not {misses:?}", cases.len() - misses.len(), cases.len());
        // Nothing is tuned to the held-out queries, so some of them miss.
        let allowed = if name == "held out" { cases.len() / 4 } else { 0 };
        assert!(misses.len() <= allowed, "{name}: {misses:#?}");
    }
    assert_eq!(["takeaway", "screensh"].map(first), ["shop_order", "screenshot"]);
    assert_mentions(&client.succeeds("list_tools", json!({"query": "swpie"})), &["Closest: swipe"]);
}

#[test]
fn a_password_field_names_the_secrets_of_its_own_app() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let keep = |name: &str, app: &str| {
            let value = home.path().join("value");
            std::fs::write(&value, "hunter2").unwrap();
            let mut setting = home.command(&["secret", "set", name, "--app", app]);
            assert!(setting.stdin(std::fs::File::open(value).unwrap()).output().unwrap().status.success());
        };
        keep("diary", "dev.tapgate.notes");
        phone.launch(SIGN_IN);
        assert!(!client.succeeds("screen", json!({})).contains("secret"));

        keep("home", SIGN_IN);
        keep("work", SIGN_IN);
        let outline = client.succeeds("screen", json!({}));
        let named = Vec::from_iter(outline.lines().filter(|line| line.contains("secret")));
        assert!(matches!(named[..], [line] if line.contains("field password")), "{outline}");
        assert!(
            named[0].ends_with(r#"(secret: "home" or "work")"#) && !outline.contains("hunter2"),
            "{outline}"
        );
        assert!(!client.succeeds("type_text", json!({"label": "Name", "text": "Ada"})).contains("secret"));

        phone.launch("dev.tapgate.notes");
        assert!(!client.succeeds("screen", json!({})).contains("diary"));
    });
}
