//! The layout of every screen.

use embedded_graphics::primitives::Rectangle;

use super::ui::{Action, App, Page, Ui};
use super::view::{SCREEN, SYSTEM_UI, Style, View, Widget, Window, area};
use super::{game, playground};

/// Every switch and checkbox, as a new phone has it.
pub const SWITCHES: [(&str, bool); 7] = [
    ("Wi-Fi", true),
    ("Airplane mode", false),
    ("Bluetooth", false),
    ("Do Not Disturb", false),
    ("Location", true),
    ("Dark theme", false),
    ("Remember me", false),
];

/// Each row's title and summary.
const SETTINGS: [(&str, &str); 30] = [
    ("Network & internet", "Mobile, wireless, hotspot"),
    ("Bluetooth", ""),
    ("Connected devices", "Pairing, casting"),
    ("Apps", "Recent and default"),
    ("Notifications", "History, conversations"),
    ("Battery", "100%"),
    ("Storage", "34% used, 84 GB free"),
    ("Sound & vibration", "Volume, haptics"),
    ("Do Not Disturb", ""),
    ("Display", "Brightness, font size"),
    ("Wallpaper & style", "Colours, icons"),
    ("Home screen", ""),
    ("Accessibility", "Vision, hearing, dexterity"),
    ("Security", "Screen lock, fingerprint"),
    ("Privacy", "Permissions, activity"),
    ("Location", ""),
    ("Safety & emergency", "Medical info, alerts"),
    ("Accounts", ""),
    ("Digital wellbeing", "Screen time, bedtime"),
    ("Languages", "English"),
    ("Keyboard", ""),
    ("Gestures", ""),
    ("Date & time", "GMT+00:00"),
    ("Dark theme", ""),
    ("Backup", "Never backed up"),
    ("Software update", "Up to date"),
    ("Multiple users", ""),
    ("Reset options", ""),
    ("Tips & support", "Help articles"),
    ("About phone", "Virtual Phone"),
];
const NETWORK: [(&str, &str); 4] =
    [("Wi-Fi", ""), ("Airplane mode", ""), ("Hotspot & tethering", "Off"), ("Private DNS", "Automatic")];
const ABOUT: [(&str, &str); 3] =
    [("Device name", "Virtual Phone"), ("Android version", "14"), ("Build number", "VIRTUAL.1")];

const TIME: &str = "9:30";
const MARGIN: i32 = 63;
const WIDTH: i32 = 1080 - 2 * MARGIN;
const CONTENT_TOP: i32 = 336;
const CONTENT_BOTTOM: i32 = 2337;
const ROW_HEIGHT: i32 = 189;

pub fn status_bar() -> Window {
    let clock = text(Style::Summary, "clock", area(MARGIN, 30, 140, 66), TIME);
    let battery =
        View::new(Widget::Battery, "battery", area(951, 46, 66, 34)).described("Battery 100 percent.");
    Window::new(SYSTEM_UI, "Status bar", area(0, 0, 1080, 126), vec![clock, battery])
}

pub fn lock_screen() -> Window {
    let clock = text(Style::Clock, "lock_screen_clock", line(560, 260), TIME);
    let advice = text(Style::Caption, "keyguard_indication_text", line(2130, 70), "Swipe up to unlock");
    Window::new(SYSTEM_UI, "Lock screen", SCREEN, vec![clock, advice])
}

pub fn shade(texts: &[String]) -> Window {
    let rows = list("notification_stack_scroller", CONTENT_TOP, 0, texts, |words, top| {
        text(Style::Title, "android:id/text", line(top, ROW_HEIGHT), words)
    });
    Window::new(SYSTEM_UI, "Notification shade", SCREEN, vec![rows])
}

pub fn app(ui: &Ui) -> Window {
    let window = |views| Window::new(ui.app.package(), ui.app.label(), SCREEN, views);
    window(match (ui.app, ui.task().page) {
        (App::Game, _) => return window(game::views(ui)).without_tree(),
        (App::Playground, _) => return playground::app(ui),
        (_, Some(Page::Network)) => inner_page("Network & internet", preferences(ui, &NETWORK, 0)),
        (_, Some(Page::About)) => inner_page("About phone", preferences(ui, &ABOUT, 0)),
        (_, Some(Page::Welcome)) => {
            let greeting = format!("Welcome, {}", ui.text_of("name"));
            let mut views =
                inner_page("Account", text(Style::Heading, "greeting", line(480, 110), &greeting));
            views.push(button("pay", "Pay now", Action::Nothing));
            views
        }
        (App::Launcher, _) => launcher(ui),
        (App::Crashy, _) => vec![heading(ui), button("crash", "Crash", Action::Crash)],
        (App::Settings, _) => vec![heading(ui), preferences(ui, &SETTINGS, ui.task().scroll)],
        (App::SignIn, _) => sign_in(ui),
        (App::Notes, _) => notes(ui),
    })
}

fn launcher(ui: &Ui) -> Vec<View> {
    let icons = ui.with_icons().zip(0..).map(|(app, place)| {
        View::new(
            Widget::Icon(app),
            "icon",
            area(MARGIN + place % 3 * WIDTH / 3, 1750 + place / 3 * 300, WIDTH / 3, 300),
        )
        .text(app.label())
        .described(app.label())
        .on_tap(Action::Launch(app))
    });
    vec![
        text(Style::Clock, "clock", line(420, 260), TIME),
        View::new(Widget::Frame, "workspace", line(1750, (ui.with_icons().count() as i32 + 2) / 3 * 300))
            .holding(icons.collect()),
    ]
}

fn sign_in(ui: &Ui) -> Vec<View> {
    let label = "Remember me";
    let remember =
        View::new(Widget::CheckBox { on: ui.switches[label] }, "remember", area(MARGIN, 810, 480, 126));
    let enabled = !ui.text_of("name").is_empty();
    let button = View::new(Widget::Button { enabled }, "submit", line(1000, 136)).text("Continue");
    let mut views = vec![heading(ui)];
    views.extend(field(ui, "name", line(400, 150)));
    views.extend(field(ui, "password", line(610, 150)));
    views.extend([remember.text(label).on_tap(Action::Toggle(label)), button.on_tap(Action::Submit)]);
    views
}

fn notes(ui: &Ui) -> Vec<View> {
    let button = View::new(Widget::Button { enabled: true }, "add", area(787, 557, 230, 136)).text("Add");
    let mut views = vec![heading(ui)];
    views.extend(field(ui, "search", line(360, 150)));
    views.extend(field(ui, "note", area(MARGIN, 550, 690, 150)));
    views.push(button.on_tap(Action::Submit));
    views.extend(ui.link.iter().map(|link| text(Style::Summary, "link", line(725, 60), link)));
    views.push(list("notes", 800, ui.task().scroll, &ui.notes, |note, top| {
        text(Style::Title, "note_text", line(top, ROW_HEIGHT), note)
    }));
    views
}

fn button(id: &'static str, label: &str, action: Action) -> View {
    View::new(Widget::Button { enabled: true }, id, line(1400, 136)).text(label).on_tap(action)
}

fn heading(ui: &Ui) -> View {
    text(Style::Heading, "title", line(176, 126), ui.app.label())
}

pub(super) fn inner_page(title: &str, content: View) -> Vec<View> {
    let up = View::new(Widget::Up, "", area(21, 166, 147, 147)).described("Navigate up").on_tap(Action::Back);
    let title = text(Style::Heading, "title", area(189, 176, 828, 126), title);
    vec![View::new(Widget::Row, "toolbar", area(0, 126, 1080, 210)).holding(vec![up, title]), content]
}

/// As in Android's Settings, the row takes the tap, and its switch has no label.
fn preferences(ui: &Ui, rows: &[(&'static str, &str)], scroll: i32) -> View {
    list("recycler_view", CONTENT_TOP, scroll, rows, |&(title, summary), top| {
        let title_top = top + if summary.is_empty() { 59 } else { 32 };
        let mut parts = vec![text(Style::Title, "android:id/title", area(MARGIN, title_top, 780, 71), title)];
        if !summary.is_empty() {
            parts.push(text(Style::Summary, "android:id/summary", area(MARGIN, top + 103, 780, 54), summary));
        }
        let switch = ui.switches.get(title).copied();
        let bounds = area(880, top + 53, 137, 84);
        parts.extend(switch.map(|on| View::new(Widget::Switch { on }, "android:id/switch_widget", bounds)));
        let action = match title {
            "Network & internet" => Action::Show(Page::Network),
            "About phone" => Action::Show(Page::About),
            _ if switch.is_some() => Action::Toggle(title),
            _ => Action::Nothing,
        };
        View::new(Widget::Row, "", area(0, top, 1080, ROW_HEIGHT)).on_tap(action).holding(parts)
    })
}

pub(super) fn list<T>(
    id: &'static str,
    top: i32,
    scroll: i32,
    items: &[T],
    row: impl Fn(&T, i32) -> View,
) -> View {
    let height = CONTENT_BOTTOM - top;
    let range = (items.len() as i32 * ROW_HEIGHT - height).max(0);
    let rows = items.iter().zip(0..).map(|(item, place)| row(item, top + place * ROW_HEIGHT - scroll));
    View::new(Widget::List { range }, id, area(0, top, 1080, height)).holding(rows.collect())
}

pub(super) fn field(ui: &Ui, id: &str, bounds: Rectangle) -> Option<View> {
    ui.field(id).map(|field| field.view(bounds, ui.task().focus == Some(id)))
}

pub(super) fn text(style: Style, id: &'static str, bounds: Rectangle, text: &str) -> View {
    View::new(Widget::Text(style), id, bounds).text(text)
}

/// From margin to margin.
pub(super) fn line(top: i32, height: i32) -> Rectangle {
    area(MARGIN, top, WIDTH, height)
}
