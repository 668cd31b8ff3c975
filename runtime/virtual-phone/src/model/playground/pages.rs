//! The playground's pages.

use embedded_graphics::primitives::Rectangle;

use super::{PAGES, Press, Process, Screen};
use crate::model::pages::{field, inner_page, line, list, text};
use crate::model::ui::{Action, App, Ui};
use crate::model::view::{SCREEN, Style, View, Widget, Window, area};

pub const KEYBOARD: &str = "com.google.android.inputmethod.latin";

const TOP: i32 = 420;
const CARD_WIDTH: i32 = 400;
const CARDS: i32 = 12;
const GOODS: [(&str, &str); 3] = [("Apple", "$1.20"), ("Pear", "$2.50"), ("Plum", "$1.20")];
/// Each means something else, or nothing, as a regular expression.
const TEXTS: [&str; 10] =
    ["Price (USD)", "1+1=2", "[draft", "Two\nlines", "Größe", "你好", " padded ", "a.c", "abc", "Order 4711"];

pub fn keyboard() -> Window {
    let bounds = area(0, 1600, 1080, 800);
    let keys = View::new(Widget::Button { enabled: false }, "keyboard_holder", bounds);
    Window::new(KEYBOARD, "Keyboard", bounds, vec![keys])
}

pub fn app(ui: &Ui) -> Window {
    let process = ui.playground.process.clone().unwrap_or_default();
    let window = |bounds, mut views: Vec<View>| {
        views.iter_mut().zip(1..).for_each(|(view, order)| view.drawing_order = order);
        let mut window = Window::new(App::Playground.package(), App::Playground.label(), bounds, views);
        window.active = true;
        window
    };
    // Android reports no window that lies under a modal one.
    if process.has_dialog {
        let views = vec![
            text(Style::Title, "android:id/message", area(150, 1000, 780, 120), "Delete the draft?"),
            button("android:id/button2", "Cancel", area(150, 1220, 360, 136), Press::Pick),
            button("android:id/button1", "Delete", area(570, 1220, 360, 136), Press::Pick)
                .named("Delete for good"),
        ];
        return window(area(100, 950, 880, 460), views);
    }
    let screen = ui.playground.place().0;
    let status = text(Style::Summary, "status", line(340, 70), &process.status);
    let mut views = match screen {
        Screen::Home => vec![text(Style::Heading, "title", line(176, 126), App::Playground.label())],
        _ => inner_page(&format!("{screen:?} page"), status),
    };
    views.extend(content(ui, &process, screen));
    window(SCREEN, views)
}

fn content(ui: &Ui, process: &Process, screen: Screen) -> Vec<View> {
    let pick = |id, label, place| button(id, label, row(place), Press::Pick);
    match screen {
        Screen::Home => {
            let tile = |(page, place): (Screen, i32)| {
                let bounds = area(63 + place % 2 * 492, TOP + place / 2 * 190, 462, 150);
                button("tile", &format!("{page:?}"), bounds, Press::Open(page))
            };
            let starts = label("starts", 10, format!("Starts: {}", ui.playground.disk.starts));
            PAGES.into_iter().zip(0..).map(tile).chain([starts]).collect()
        }
        Screen::Counter => vec![
            label("count", 0, format!("Count: {}", process.count)),
            button("increase", "Increase", row(1), Press::Add(1)),
            button("decrease", "Decrease", row(2), Press::Add(-1)),
            button("idle", "Do nothing", row(3), Press::Add(0)),
            button("save", "Save", row(4), Press::Save),
            label("saved", 5, format!("Saved: {}", ui.playground.disk.saved)),
            button("hold", "Hold me", row(6), Press::Hold),
            label("holds", 7, format!("Long presses: {}", process.holds)),
            button("twice", "Tap twice", row(8), Press::Twice),
            label("double_taps", 9, format!("Double taps: {}", process.double_taps)),
        ],
        Screen::Shop => shop(),
        Screen::Grid => grid(),
        Screen::States => states(process),
        Screen::Texts => {
            let mut views: Vec<_> =
                TEXTS.iter().zip(0..).map(|(words, place)| pick("text", words, place)).collect();
            views.push(pick("terms", &"Terms apply. ".repeat(16), 10).named("Terms"));
            views
        }
        Screen::Form => {
            let fields = ["user", "pin", "random"].into_iter().zip(0..);
            let mut views: Vec<_> = fields.filter_map(|(id, place)| field(ui, id, row(place))).collect();
            views[0].error = if process.lacks_name { "A name is required" } else { "" };
            views.push(pick("submit", "Submit", 3).on_tap(Action::Submit));
            views.extend((!ui.has_keyboard()).then(|| pick("help", "Help", 9)));
            views
        }
        Screen::List => {
            let items: Vec<_> = (1..=40).map(|number| format!("Item {number}")).collect();
            vec![list("list", TOP, ui.task().scroll, &items, |item, top| {
                let name = text(Style::Title, "item", line(top + 59, 71), item);
                holder("row", area(0, top, 1080, 189), vec![name])
                    .on_tap(Action::Play(Press::Pick))
                    .named(item)
            })]
        }
        Screen::Cards => {
            let card = |place| {
                let bounds = area(place * CARD_WIDTH + 10 - ui.task().scroll, 1000, CARD_WIDTH - 20, 400);
                button("card", &format!("Card {}", place + 1), bounds, Press::Pick)
            };
            let cards = Widget::List { range: CARDS * CARD_WIDTH - 1080 };
            vec![View::new(cards, "cards", area(0, 1000, 1080, 400)).holding((0..CARDS).map(card).collect())]
        }
        Screen::Pad => vec![
            holder("pad", area(0, TOP, 1080, 1917), Vec::new())
                .described("Pad")
                .on_tap(Action::Play(Press::Locate)),
            button("target", "Target", area(100, 600, 401, 201), Press::Locate),
        ],
        Screen::Late if process.loaded_at.is_some() => vec![label("progress", 0, "Loading".into())],
        Screen::Late => vec![pick("ready", "Ready", 1)],
        Screen::Draft => vec![button("delete", "Delete", row(0), Press::Ask)],
        Screen::Covered => {
            let banner = button("banner", "Banner", area(0, 720, 1080, 300), Press::Dismiss);
            [pick("beneath", "Beneath", 2)]
                .into_iter()
                .chain((!process.banner_is_gone).then_some(banner))
                .collect()
        }
        Screen::Phone => lines("fact", &ui.playground.facts),
        Screen::Intent if process.intent.is_empty() => vec![label("extra", 0, "No extras".into())],
        Screen::Intent => lines("extra", &process.intent),
        Screen::Trouble => vec![
            pick("crash", "Crash", 0).on_tap(Action::Crash),
            button("freeze", "Freeze", row(1), Press::Freeze),
        ],
    }
}

fn shop() -> Vec<View> {
    let rows = GOODS.into_iter().zip(1..).map(|((name, price), place)| {
        let top = row(place).top_left.y;
        let details = vec![
            text(Style::Title, "name", area(63, top, 500, 80), name),
            text(Style::Summary, "price", area(63, top + 80, 500, 60), price),
        ];
        let parts = vec![
            holder("details", area(63, top, 500, 140), details),
            button("add", "Add", area(717, top, 300, 140), Press::Pick).named(&format!("Add {name}")),
        ];
        holder("row", row(place), parts)
            .described(name)
            .on_tap(Action::Play(Press::Pick))
            .named(&format!("{name} row"))
    });
    vec![
        label("heading", 0, "Add".into()),
        holder("goods", area(0, row(1).top_left.y, 1080, 510), rows.collect()),
        button("pay", "Pay", row(5), Press::Pick),
    ]
}

/// The tree has the cells in another order than the eye does.
fn grid() -> Vec<View> {
    let cell = |place: i32| {
        let (column, row) = (2 - place / 3, place % 3);
        let name = format!("{}{}", ["A", "B", "C"][column as usize], row + 1);
        let bounds = area(63 + column * 327, TOP + row * 200, 300, 160);
        button("cell", if place == 4 { "Middle" } else { "Cell" }, bounds, Press::Pick).named(&name)
    };
    let shapes = [("Wide", 420), ("Star", 200), ("Moon", 210)].into_iter().zip([63, 540, 800]);
    let shapes = shapes.map(|((name, width), left)| {
        button("shape", "", area(left, 1100, width, 200), Press::Pick).described(name)
    });
    (0..9).map(cell).chain(shapes).collect()
}

fn states(process: &Process) -> Vec<View> {
    let [first, second, third] = process.flipped;
    let flip = |widget, bounds, place| View::new(widget, "", bounds).on_tap(Action::Play(Press::Flip(place)));
    let mut views = vec![
        flip(Widget::CheckBox { on: first }, row(0), 0).text("Option").named("first Option"),
        flip(Widget::CheckBox { on: !second }, row(1), 1).text("Option").named("second Option"),
        flip(Widget::Switch { on: third }, area(880, 790, 137, 84), 2).described("Sound"),
        View::new(Widget::Button { enabled: false }, "send", row(3))
            .text("Send")
            .on_tap(Action::Nothing)
            .named("disabled Send"),
        button("send", "Send", row(4), Press::Pick),
    ];
    views.extend(["Day", "Week", "Month"].into_iter().zip(0..).map(|(tab, place)| {
        let selected = process.tab.unwrap_or("Week") == tab;
        View::new(Widget::Tab { selected }, "tab", area(63 + place * 327, 1400, 300, 140))
            .text(tab)
            .on_tap(Action::Play(Press::Select(tab)))
    }));
    views
}

fn lines(id: &'static str, lines: &[String]) -> Vec<View> {
    lines
        .iter()
        .zip(0..)
        .map(|(words, place)| text(Style::Summary, id, line(TOP + place * 90, 80), words))
        .collect()
}

fn row(place: i32) -> Rectangle {
    line(TOP + place * 170, 140)
}

fn label(id: &'static str, place: i32, words: String) -> View {
    text(Style::Title, id, row(place), &words)
}

fn button(id: &'static str, label: &str, bounds: Rectangle, press: Press) -> View {
    View::new(Widget::Button { enabled: true }, id, bounds).text(label).on_tap(Action::Play(press))
}

fn holder(id: &'static str, bounds: Rectangle, children: Vec<View>) -> View {
    View::new(Widget::Row, id, bounds).holding(children)
}
