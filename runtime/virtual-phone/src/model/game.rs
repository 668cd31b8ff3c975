//! A small game that draws everything itself, so that its tree has no label.

use super::pages::{line, list, text};
use super::ui::{Action, Page, Ui};
use super::view::{Style, View, Widget, area};

pub fn views(ui: &Ui) -> Vec<View> {
    let button = |label: &str, top: i32, action: Action| {
        View::new(Widget::Button { enabled: true }, "", area(240, top, 600, 160)).text(label).on_tap(action)
    };
    let heading = |words: &str| text(Style::Heading, "", line(300, 126), words);
    let menu = button("Menu", 2100, Action::Back);
    match ui.task().page {
        Some(Page::Mine) => {
            let score = format!("Gems found: {}", ui.task().score);
            vec![
                heading(&score),
                View::new(Widget::Firefly, "", line(600, 500)),
                button("Dig", 1300, Action::Score),
                menu,
            ]
        }
        Some(Page::Shop) => vec![heading("Gem shop"), button("Buy 100 gems", 1000, Action::Nothing), menu],
        Some(Page::Levels) => {
            let levels: Vec<String> = (1..=30).map(|number| format!("Level {number}")).collect();
            vec![list("", 300, ui.task().scroll, &levels, |level, top| {
                text(Style::Title, "", line(top, 189), level).on_tap(Action::Show(Page::Mine))
            })]
        }
        _ => vec![
            heading("Gem Quest"),
            button("Play", 900, Action::Show(Page::Mine)),
            button("Levels", 1150, Action::Show(Page::Levels)),
            button("Shop", 1400, Action::Show(Page::Shop)),
        ],
    }
}
