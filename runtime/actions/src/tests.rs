use std::time::Duration;

use tapgate_android::{Display, Tree, parse_dump};
use tapgate_devices::Reading;
use tapgate_sandbox::wit::types::Point;

use super::*;

/// Each line is a node, indented under its parent: a class, then `top-bottom` or `left,top,right,bottom`, then flags
/// and `id=`, and after `|` its text.
fn screen_in(package: &str, outline: &str) -> Reading {
    let (mut xml, mut depth) = (String::new(), 0);
    for line in format!("Frame 0-2400\n {}", outline.replace('\n', "\n ")).lines() {
        let indent = line.len() - line.trim_start().len();
        xml += &"</node>".repeat(std::mem::replace(&mut depth, indent + 1) - indent);
        let (words, text) = line.trim().split_once('|').unwrap_or((line.trim(), ""));
        let words: Vec<&str> = words.split(' ').collect();
        let edges: Vec<&str> = words[1].split([',', '-']).collect();
        let bounds = match edges[..] {
            [top, bottom] => format!("[0,{top}][1080,{bottom}]"),
            _ => format!("[{},{}][{},{}]", edges[0], edges[1], edges[2], edges[3]),
        };
        let flag = |flag: &&str| match flag.strip_prefix("id=") {
            Some(id) => format!(r#" resource-id="a.b:id/{id}""#),
            None => format!(r#" {flag}="true""#),
        };
        let flags: String = words[2..].iter().map(flag).collect();
        let class = words[0];
        xml += &format!(
            r#"<node class="android.widget.{class}" package="{package}" text="{text}" bounds="{bounds}"{flags}>"#
        );
    }
    let windows = parse_dump(format!("<hierarchy>{xml}{}</hierarchy>", "</node>".repeat(depth)).as_bytes());
    let display = Display { width: 1080, height: 2400, rotation: 0, awake: true, locked: false };
    Reading::of(Tree { windows: windows.unwrap(), display, ..Tree::default() })
}

fn screen(outline: &str) -> Reading {
    screen_in("a.b", outline)
}

/// It lands on whatever lies at `1000-1200`.
const AT: Point = Point { x: 100, y: 1100 };

fn tap() -> Step {
    Step::Tap { at: AT, count: 1, hold_ms: 0 }
}

fn stroke(x: i32, y: i32) -> Step {
    Step::Strokes { paths: vec![vec![AT, Point { x, y }]], hold_ms: 0 }
}

fn key(code: u32) -> Step {
    Step::Key { code, hold_ms: 0 }
}

fn text(text: &str) -> Step {
    Step::Text { text: text.into(), replace: false }
}

fn risk(step: Step, screen: Option<&Reading>) -> Option<Risk> {
    Action::of(step).risk(screen, &["pay", "buy", "place order", "kaufen", "支付"].map(String::from))
}

#[track_caller]
fn check(spends: bool, step: &Step, outlines: &[&str]) {
    for outline in outlines {
        assert_eq!(risk(step.clone(), Some(&screen(outline))).is_some(), spends, "{step:?} on\n{outline}");
    }
}

#[test]
fn a_button_spends_by_its_words_its_price_or_its_id() {
    let long = format!("Button 1000-1200 clickable|{} and pay", "I accept the terms ".repeat(9));
    check(
        true,
        &tap(),
        &[
            &long,
            "Button 1000-1200 clickable|4,99 €",
            "Button 1000-1200 clickable id=btn_buy|Osta",
            "ViewGroup 1000-1200 clickable\n TextView 1000-1200|Buy a ticket",
            "TextView 1000-1200|Pay now",
            "RecyclerView 0-2400\n TextView 800-1000|Your order\n TextView 1000-1200 clickable|Pay with Visa",
            "RecyclerView 0-2400\n TextView 1000-1200 clickable|Pay with Visa\n TextView 1200-1400 clickable|Pay by bank",
            "TextView 1000-1200 clickable|Pay with Visa\nTextView 1200-1400 clickable|Cancel",
            "RecyclerView 0-2400\n Frame 1000-1200 clickable\n  TextView 1000-1100|Subscribe\n  TextView 1100-1200|$4.99",
            "RecyclerView 0-2400\n TextView 1000-1200 clickable|Jetzt kaufen",
            "RecyclerView 0-2400\n TextView 1000-1200 clickable|Send $500",
            "RecyclerView 0-2400\n Frame 1000-1200 clickable\n  TextView 0,1050,200,1150 clickable|Buy the album",
            "View 0-2400 scrollable\n View 1000-1200 clickable\n  TextView 1000-1200|Buy it\n  Button 1000-1200",
        ],
    );
}

#[test]
fn the_name_of_a_note_or_an_app_does_not_spend() {
    check(
        false,
        &tap(),
        &[
            "RecyclerView 0-2400\n TextView 1000-1200|Buy milk",
            "ListView 0-2400\n Frame 1000-1200 clickable\n  TextView 1000-1100|Milch kaufen\n  TextView 1100-1200|Today",
            "RecyclerView 0-2400\n Frame 1000-1200 clickable\n  TextView 1000-1100|Shoes\n  TextView 1100-1200|$59\n Frame 1200-1400 clickable",
            "View 1000-1200 clickable|Buy milk\nView 1200-1400 clickable|Call Ann\nView 1400-1600 clickable|Post it",
            "CheckBox 1000-1200 clickable checkable|Buy milk",
            "TextView 1000-1200 clickable long-clickable|支付宝",
            "EditText 1000-1200 clickable|Pay $5",
            "Button 1000-1200 clickable id=purchase_cancel|Cancel\nButton 1200-1400 clickable|Pay",
            "TextView 1000-1200|Total $5\nButton 1200-1400 clickable|Pay",
        ],
    );
    let icon = screen_in("com.android.launcher3", "TextView 0,1000,200,1200 clickable|Google Pay");
    assert_eq!(risk(tap(), Some(&icon)), None);
}

#[test]
fn a_thumb_spends_by_the_words_on_its_track_and_scrolling_does_not() {
    let nested =
        "Frame 1000-1200\n TextView 300,1070,800,1130|Slide to pay\n ImageView 0,1000,200,1200 clickable";
    let flat = "ImageView 0,1000,200,1200\nTextView 300,1070,800,1130|Glisser pour envoyer 20 €";
    let in_list = "RecyclerView 0-2400\n Frame 1000-1200\n  ImageView 0,1000,200,1200 clickable\n  TextView 300,1070,800,1130|Slide to pay";
    check(true, &stroke(1000, 1100), &[nested, flat, in_list]);
    check(false, &stroke(1000, 1100), &["RecyclerView 0-2400\n TextView 1000-1200 clickable|Buy milk"]);
    check(true, &stroke(1000, 2050), &[nested]);
    let slow = Step::strokes(&[vec![(AT, 0), (Point { x: 100, y: 1145 }, 2000)]]);
    check(true, &slow, &["ScrollView 0-2400 scrollable\n Button 1000-1200 clickable|Hold to pay"]);
    check(true, &stroke(100, 200), &["TextView 1000-1200|Swipe up to pay"]);
    check(false, &stroke(100, 200), &["ScrollView 0-2400 scrollable\n Button 1000-1200 clickable|Pay"]);
}

#[test]
fn any_key_that_may_press_or_submit_is_judged() {
    let button = "Button 1000-1200 clickable focused|Pay";
    let form = "EditText 800-1000 clickable focused|500\nButton 1000-1200 clickable|Pay";
    for step in
        [key(23), key(66), key(96), key(188), key(999), text("5\n"), text("\t "), Step::PressTrackball]
    {
        check(true, &step, &[button, form]);
    }
    for step in [key(62), text("a b")] {
        check(true, &step, &[button]);
        check(false, &step, &[form]);
    }
    for step in [key(4), key(20), key(24), key(29), key(67), text("500")] {
        check(false, &step, &[button, form]);
    }
    let search = "EditText 0-200 clickable focused\nRecyclerView 200-2400\n Button 1000-1200 clickable|Buy\n Button 1200-1400 clickable|Buy";
    let in_list =
        "EditText 0-200 clickable focused\nRecyclerView 200-2400\n Button 1000-1200 clickable|Pay now";
    let out_of_sight = "TextView 0-200|€\nEditText 200-400 clickable focused|500";
    check(true, &key(66), &[in_list, out_of_sight]);
    check(
        false,
        &key(66),
        &[search, "Button 800-1000 clickable focused|Back\nButton 1000-1200 clickable|Pay"],
    );
}

#[test]
fn with_no_tree_only_scrolling_and_typing_are_known_not_to_spend() {
    let risks = [tap(), stroke(1000, 1100), key(66), stroke(100, 200), text("a b"), key(4)]
        .map(|step| risk(step, None));
    assert_eq!(risks[..3], [Some(Risk::Unknown); 3]);
    assert_eq!(risks[3..], [None; 3]);
    assert_eq!(Action::of(tap()).risk(None, &[]), None);
}

#[test]
fn an_input_is_bound_by_the_rules_of_whatever_it_may_do() {
    let row = screen("ListView 0-2400 scrollable\n TextView 1000-1200 clickable|Ann");
    for (step, tools) in [
        (stroke(101, 1100), "tap swipe"),
        (stroke(900, 1100), "tap swipe"),
        (stroke(100, 200), "swipe"),
        (Step::Strokes { paths: vec![vec![AT, Point { x: 100, y: 200 }, AT]], hold_ms: 0 }, "tap swipe"),
        (key(29), "type_text press_key"),
        (key(279), "type_text press_key"),
        (key(4), "press_key"),
        (text("a\n"), "type_text press_key"),
    ] {
        assert_eq!(Action::of(step.clone()).tools(Some(&row)).join(" "), tools, "{step:?}");
    }
}

#[test]
fn the_owner_is_told_all_of_an_action() {
    let form =
        screen("EditText 1000-1200 clickable focused id=note\nSwitch 1200-1400 clickable checkable|Alarm");
    let words = |first: Step, plan: Vec<Step>| Plan::new(plan).action(&first).words(Some(&form));
    let typing = Step::Text { text: "I\u{200b} quit".into(), replace: true };
    assert_eq!(
        words(tap(), vec![typing, key(66)]),
        "tap the unlabelled \"a.b:id/note\", then type \"I<U+200B> quit\" into the field \"note\", replacing all that \
         it holds, then press Enter to submit it"
    );
    let switch = Point { x: 5, y: 1300 };
    assert_eq!(
        words(Step::Tap { at: switch, count: 10, hold_ms: 0 }, vec![]),
        "tap \"Alarm\" (now off) 10 times"
    );
    assert_eq!(words(Step::Key { code: 4, hold_ms: 800 }, vec![]), "press Back and hold it for 800 ms");
    let turning =
        Step::strokes(&[vec![(switch, 0), (Point { x: 5, y: 200 }, 100), (Point { x: 900, y: 1900 }, 200)]]);
    assert_eq!(words(turning, vec![]), "swipe up from \"Alarm\" (now off) by 5,200 to 900,1900");
    assert!(words(stroke(100, 200), vec![Step::MoreSwipes]).starts_with("swipe up from "));
    assert_eq!(
        described(
            &serde_json::json!({"steps": [{"tool": "tap", "arguments": {"count": 2, "key": 4}}]}),
            None
        ),
        "steps: [1. tool: \"tap\", arguments: (count: 2, key: 4 (Back))]"
    );
}

#[test]
fn a_yes_to_a_plan_covers_only_its_steps_in_the_field_that_was_shown() {
    let form = |name: &str, password: &str| {
        screen(&format!(
            "EditText 1000-1200 clickable id=name{name}\nEditText 1200-1400 clickable password id=pin{password}"
        ))
    };
    let (shown, on_name, on_password) = (form("", ""), form(" focused", ""), form("", " focused"));
    let mut plan = Plan::new(vec![text("Ann"), key(66)]);
    assert!(!plan.covers(&text("Ann"), &on_name));
    plan.agree(&plan.action(&tap()), Some(&shown));
    for other in [text("Bob"), text("Anne"), Step::Text { text: "Ann".into(), replace: true }, key(66), tap()]
    {
        assert!(!plan.covers(&other, &on_name), "{other:?}");
    }
    assert!(!plan.covers(&text("Ann"), &on_password));
    for step in [key(123), text("A"), text("nn"), key(66)] {
        assert!(plan.covers(&step, &on_name), "{step:?}");
        plan.note_sent(&step);
    }
    assert!(!plan.covers(&key(66), &on_name));
}

#[test]
fn only_a_clock_may_change_while_the_owner_decides() {
    let is_same = |before: &str, after: &str| {
        let with = |line: &str| screen(&format!("{line}\nButton 1000-1200 clickable|Confirm"));
        is_same_screen(&with(before), &with(after), &[AT], Duration::from_secs(5))
    };
    let label = |before: &str, after: &str| {
        is_same(&format!("TextView 0-200|{before}"), &format!("TextView 0-200|{after}"))
    };
    for (before, after) in [
        ("9:30", "9:31"),
        ("12:59 PM", "1:00 PM"),
        ("Pay within 04:59", "Pay within 04:52"),
        ("12:00:01", "12:00:44"),
        ("Resend in 59s", "Resend in 53s"),
        ("11:59 AM", "12:00 PM"),
        ("23:59", "0:00"),
        ("00h 05m 02s", "00h 04m 58s"),
        ("2 min ago", "3 min ago"),
        ("59秒后重发", "54秒后重发"),
    ] {
        assert!(label(before, after), "{before} to {after}");
    }
    for (before, after) in [
        ("$5.00 to Cafe", "$5,000.00 to Stranger"),
        ("$5.00", "$6.00"),
        ("5 seats", "6 seats"),
        ("Leaves at 10:30", "Leaves at 11:00"),
        ("10:30", "10:45"),
        ("07:30", "19:30"),
        ("19:30", "07:30"),
        ("7:30 AM", "7:30 PM"),
        ("Ann 9:30", "Bob 9:31"),
    ] {
        assert!(!label(before, after), "{before} to {after}");
    }
    let pressed = |before: &str, after: &str| {
        let with = |text: &str| screen(&format!("Button 1000-1200 clickable|{text}"));
        is_same_screen(&with(before), &with(after), &[AT], Duration::from_secs(40))
    };
    assert!(pressed("Confirm (0:59)", "Confirm (0:19)") && !pressed("Book 10:30", "Book 11:00"));
    assert!(!is_same("Switch 0-200 checkable", "Switch 0-200 checkable checked"));
    assert!(!is_same("EditText 0-200|9:30", "EditText 0-200|9:31"));
    assert!(!is_same("EditText 0-200 focused\nEditText 200-400", "EditText 0-200\nEditText 200-400 focused"));
}
