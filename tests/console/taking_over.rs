//! The owner's own hand on the live screen, in Chromium.

use serde_json::json;
use tapgate_virtual_phone::Event;

use super::browser::Browser;
use super::{HOSTILE, named_client};
use crate::support::{Fixture, SERIAL, assert_mentions, eventually};

/// Places on the virtual phone.
const SETTINGS_ICON: &str = "222,1900";
const NOTES_ICON: &str = "858,1900";
const NOTE_FIELD: &str = "400,625";
const ADD_BUTTON: &str = "900,625";
const FIRST_NOTE: &str = "200,890";
const NAME_FIELD: &str = "500,475";
const FIRST_ROW: &str = "500,430";
const SECOND_ROW: &str = "500,620";

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn the_owner_clicks_drags_and_types_while_the_assistants_wait() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let (mut browser, mut client) = (Browser::at(home, "phones"), home.client());
    phone.launch("dev.tapgate.notes");
    browser.press(&format!("Refresh {SERIAL}"));
    browser.press(&format!("Take over {SERIAL}"));
    browser.see("Assistants wait while you are in control");
    assert_mentions(&client.fails("press_key", json!({"key": "home"})), &["paused"]);
    browser.step(&["touch", NOTE_FIELD]);
    browser.step(&["type", "Grüße!"]);
    browser.step(&["press", "Backspace"]);
    eventually("the text arrives", || phone.field("note").as_deref() == Some("Grüße"));
    browser.picture("taken-over");

    // The second half of a double click on a button may land on the screen.
    phone.take_events();
    browser.step(&["click astray", "button", &format!("Refresh {SERIAL}"), ".taken img"]);
    browser.step(&["touch", "500,1400", "500,1200", "500,900"]);
    for key in ["Back", "Recents", "Home", "Wake"] {
        browser.press(key);
    }
    browser.press(&format!("Hand back {SERIAL}"));
    let events = phone.take_events();
    assert!(matches!(events[0], Event::Swipe { from, to } if from.1 > 1350 && to.1 < 950), "{events:?}");
    assert_eq!(events[1..], [4, 187, 3, 224].map(Event::Key));
    client.succeeds("tap", json!({"label": "Settings"}));
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn an_assistant_hands_the_phone_over_and_goes_on_from_what_the_owner_did() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let (mut browser, mut client) = (Browser::at(home, "requests"), named_client(home, "assistant"));
    client.succeeds("launch_app", json!({"app": "Sign in"}));
    for (button, said) in
        [("Decline", "said no"), (&*format!("Hand back {SERIAL}"), "Ada"), ("I am done", "AdaAda")]
    {
        let call = client.begin_call("ask_owner", json!({"message": format!("Please sign in. {HOSTILE}")}));
        browser.find("p:has-text('the assistant\\'s words') + blockquote:has-text('Please sign in. <img')");
        browser.see("Assistants wait while you are in control");
        if button != "Decline" {
            browser.press("Take over");
            browser.step(&["touch", NAME_FIELD]);
            browser.step(&["type", "Ada"]);
            browser.picture("handover");
        }
        browser.press(button);
        let result = client.answer(call);
        assert_mentions(&client.outcome(result).text, &[said]);
        browser.miss("An assistant hands you the phone");
    }
    assert_eq!((phone.field("name").unwrap(), browser.count("b")), ("AdaAda".into(), json!(0)));
    client.succeeds("tap", json!({"label": "Continue"}));
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_routine_is_taught_by_showing_and_any_assistant_runs_it() {
    // Teaching needs no write switch.
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut browser = Browser::at(home, "phones");
    let teach = format!("Teach {SERIAL}");
    browser.press(&teach);
    browser.press("Back");
    browser.see("press_key key “back”");
    browser.confirm("Discard", "yes");

    browser.press(&teach);
    browser.step(&["touch", "500,1000"]);
    browser.told("It has no label or id");
    for place in [NOTES_ICON, NOTE_FIELD] {
        browser.step(&["touch", place]);
    }
    browser.step(&["type", "quinces"]);
    browser.step(&["press", "Backspace"]);
    browser.step(&["touch", ADD_BUTTON]);
    browser.press("Point at a check");
    browser.step(&["touch", FIRST_NOTE]);
    browser.see("wait_for label “{note}”");
    browser.press("Home");
    for place in [SETTINGS_ICON, FIRST_ROW, SECOND_ROW] {
        browser.step(&["touch", place]);
    }
    for check in ["Nonsense", "Private DNS"] {
        browser.fill("Text that has to show", check);
        browser.press("Add the check");
    }
    browser.press("Remove step 9");
    browser.miss("Nonsense");
    browser.fill("Routine's name", "note and fly");
    browser.picture("teaching");
    for _ in 0..2 {
        browser.click("checkbox", "Restart the apps that it opens");
    }
    browser.press("Save the routine");
    browser.told("Saved note and fly");
    browser.press(&format!("Hand back {SERIAL}"));
    let routine = home.succeeds(&["learned", "export", "note and fly"]);
    assert_mentions(&routine, &["dev.tapgate.notes", "{note}", "checked = true", "Private DNS"]);
    assert!(!routine.contains("quince") && !home.succeeds(&["activity"]).contains("quince"), "{routine}");

    home.succeeds(&["writes", "on"]);
    let mut client = home.client();
    client.succeeds("tap", json!({"label": "Airplane mode", "checked": false}));
    client.succeeds("run_routine", json!({"name": "note and fly", "arguments": {"note": "tea"}}));
    assert_eq!(phone.is_checked("Airplane mode"), Some(true));
    assert_mentions(&client.succeeds("launch_app", json!({"app": "Notes"})), &["tea"]);
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_field_that_repeats_what_was_typed_puts_none_of_it_in_the_routine() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let show_field = |label: &str| {
        let node = format!(
            r#"<node class="android.widget.EditText" content-desc="{label}" package="a.b" focused="true"
                focusable="true" clickable="true" enabled="true" bounds="[0,0][900,900]"/>"#
        );
        phone.show_dump(format!(r#"<hierarchy rotation="0">{node}</hierarchy>"#).as_bytes()).unwrap();
    };
    let mut browser = Browser::at(home, "phones");
    browser.press(&format!("Teach {SERIAL}"));
    show_field("User");
    // A slip is mended with the arrow keys.
    browser.fill("Type on the phone", "quine");
    for key in ["ArrowLeft", "c", "Enter"] {
        browser.step(&["press", key]);
    }
    browser.see("press_key");
    show_field("Password of quince");
    browser.step(&["type", "x"]);
    browser.see("{password_of_user}");
    assert_eq!(browser.count(".lesson:has-text('quince')"), 0);
}
