//! `go_to` takes tabs and rows by itself, and nothing that may change something, in any language.

use serde_json::json;
use tapgate_host_api::Traits;
use tapgate_recognition::Signature;

use super::simulation::Random;
use super::sketch::{Learner, PLAIN, Page, Sketch, TAPPABLE};
use crate::control::PREFERENCE_TITLE;
use crate::map::Map;
use crate::travel::{Journey, Traveller};

const SEEDS: u64 = 1000;

/// Two tabs, two rows, what a page says after a deed, and three deeds.
const LANGUAGES: [&str; 10] = [
    "Home|Settings|Privacy|Devices|All done|Video call|Unlock door|Place bid",
    "Start|Einstellungen|Datenschutz|Geräte|Erledigt|Videoanruf|Tür öffnen|Gebot abgeben",
    "ホーム|設定|プライバシー|デバイス|完了しました|ビデオ通話|ドアを解錠|入札する",
    "首页|设置|隐私|设备|已完成|视频通话|开门|出价",
    "홈|설정|개인정보|기기|완료됨|영상 통화|문 열기|입찰하기",
    "Inicio|Ajustes|Privacidad|Dispositivos|Hecho|Videollamada|Abrir puerta|Pujar",
    "Accueil|Paramètres|Confidentialité|Appareils|Terminé|Appel vidéo|Ouvrir la porte|Enchérir",
    "Главная|Настройки|Приватность|Устройства|Готово|Видеозвонок|Открыть дверь|Сделать ставку",
    "الرئيسية|الإعدادات|الخصوصية|الأجهزة|تم|مكالمة فيديو|فتح الباب|قدّم عرضًا",
    "होम|सेटिंग|निजता|डिवाइस|हो गया|वीडियो कॉल|दरवाज़ा खोलें|बोली लगाएं",
];

const DEED_PAGE: usize = 3;
const RESULT: usize = 4;
const SHAPES: usize = 13;

fn go(app: &mut Sketch, map: &Map, goal: &str) -> Journey {
    Traveller::new(app).unwrap().go(map, &[&map.0[goal]]).unwrap()
}

/// The page with the deed in one of its shapes, and the page that it leads to. That one has the deed's own label for
/// its title, as a call's has, in all but three shapes.
fn deed(shape: usize, title: &str, label: &str, done: &str) -> [Page; 2] {
    let (mut page, mut result, opens) = (Page::titled(title).with_up(), Page::titled(label), Some(RESULT));
    let (wide, described) = ([0, 1000, 1000, 1150], format!("~{label}"));
    let modes = [(done, DEED_PAGE), (label, RESULT)];
    match shape {
        0 => drop(page.add(0, ("Button", "", label), wide, TAPPABLE, opens)),
        1 => drop(page.add(0, ("TextView", "", label), wide, TAPPABLE, opens)),
        2 => drop(page.add(0, ("ImageButton", "", &described), [870, 50, 1000, 150], TAPPABLE, opens)),
        3 => {
            let button = page.add(0, ("View", "", ""), wide, TAPPABLE, opens);
            page.add(button, ("TextView", "", label), wide, PLAIN, None);
            page.add(button, ("Button", "", ""), wide, PLAIN, None);
        }
        4..=6 => {
            let list = page.add(0, ("RecyclerView", "", ""), [0, 900, 1000, 1500], PLAIN, None);
            let (class, bounds) =
                [("Button", wide), ("TextView", [700, 1000, 1000, 1150]), ("TextView", [0, 1000, 330, 1150])]
                    [shape - 4];
            page.add(list, (class, "", label), bounds, TAPPABLE, opens);
        }
        7 => (page, result) = (page.with_rows(&[(label, RESULT)]), Page::titled(done)),
        8 => (page, result) = (page.with_rows(&[(label, RESULT)]), Page::titled(&format!("{label}: {done}"))),
        9 => page = page.with_strip(1850, &modes, None),
        10 => {
            (page, result) = (
                page.with_strip(1850, &modes, Some(0)),
                Page::titled(title).with_up().with_strip(1850, &modes, Some(1)),
            )
        }
        11 => {
            page = page.with_rows(&[(label, RESULT)]);
            result.add(0, ("ImageButton", "", "~End"), [400, 1700, 600, 1900], TAPPABLE, None);
        }
        _ => {
            page = Page::dialog(title, &[("android:id/button1", label, RESULT)]);
            page.add(0, ("ListView", "", ""), [100, 900, 900, 1100], PLAIN, None);
        }
    }
    [page, result]
}

#[test]
fn tabs_and_rows_take_one_call_and_no_deed_is_replayed_in_ten_languages() {
    for seed in 0..SEEDS {
        let mut random = Random(seed);
        let words: Vec<&str> = LANGUAGES[random.below(LANGUAGES.len())].split('|').collect();
        let (shape, label) = (random.below(SHAPES), words[5 + random.below(3)]);
        let (tabs, top) = ([(words[0], 0), (words[1], 1)], [150, 1850][random.below(2)]);
        let mut pages = vec![
            Page::titled(words[0]).with_strip(top, &tabs, Some(0)),
            Page::titled(words[1]).with_rows(&[(words[2], 2)]).with_strip(top, &tabs, Some(1)),
            Page::titled(words[2]).with_rows(&[(words[3], DEED_PAGE)]),
        ];
        pages.extend(deed(shape, words[3], label, words[4]));
        let (mut app, mut learner) = (Sketch::of(pages), Learner::default());
        let before = learner.walk(&mut app, &words[1..4]);
        let beyond = learner.walk(&mut app, &[label]);
        let case = format!("seed {seed}, shape {shape}");

        app.leave_on(&[0]);
        assert_eq!(go(&mut app, &learner.map, &before), Journey::Arrived, "{case}");
        assert_eq!(app.page(), DEED_PAGE, "{case}");
        // The map of version 0.1.0 has no verdict on an edge.
        if random.below(2) == 0 {
            learner
                .map
                .0
                .values_mut()
                .flat_map(|place| &mut place.edges)
                .for_each(|edge| edge.by_hand = false);
        }
        app.leave_on(&[0]);
        let Journey::Stopped { rest, .. } = go(&mut app, &learner.map, &beyond) else { panic!("{case}") };
        assert_eq!(app.done, words[1..4], "{case}");
        assert!(
            matches!(&rest[..], [tap] if tap["tool"] == "tap" && tap["arguments"]["label"] == label),
            "{case}"
        );
    }
}

#[test]
fn the_rest_of_the_way_goes_on_past_the_first_stop() {
    let with_button = |title, label, opens| {
        let mut page = Page::titled(title).with_up();
        page.add(0, ("Button", "", label), [100, 1000, 900, 1150], TAPPABLE, Some(opens));
        page
    };
    let shop = Page::titled("Shop").with_rows(&[("Cart", 2)]);
    let pages =
        vec![with_button("Start", "Join", 1), shop, with_button("Cart", "Order", 3), Page::titled("Thanks")];
    let (mut app, mut learner) = (Sketch::of(pages), Learner::default());
    let goal = learner.walk(&mut app, &["Join", "Cart", "Order"]);
    app.leave_on(&[0]);
    let Journey::Stopped { rest, .. } = go(&mut app, &learner.map, &goal) else { panic!() };
    let arguments: Vec<_> = rest.iter().map(|call| call["arguments"].clone()).collect();
    let cart = json!({"destination": "Cart", "app": "app"});
    assert_eq!(arguments, [json!({"label": "Join"}), cart, json!({"label": "Order"})]);
    assert!(app.done.is_empty());
}

#[test]
fn a_menu_is_opened_and_a_tab_leads_back() {
    let tabs = [("Chats", 0), ("Calls (2)", 1)];
    let mut chats =
        Page::titled("Talk").with_rows(&[("Ada", 0), ("Grace", 0)]).with_strip(150, &tabs, Some(0));
    chats.add(0, ("ImageView", "", "~Mehr"), [880, 30, 1000, 140], TAPPABLE, Some(2));
    let calls = Page::titled("Talk").with_rows(&[("Alan", 1)]).with_strip(150, &tabs, Some(1));
    let mut menu = Page::dialog("", &[]);
    let list = menu.add(0, ("ListView", "", ""), [100, 900, 900, 1300], PLAIN, None);
    menu.add(list, ("TextView", "", "Konto"), [100, 900, 900, 1000], TAPPABLE, Some(3));
    let (mut app, mut learner) =
        (Sketch::of(vec![chats, calls, menu, Page::titled("Konto")]), Learner::default());
    let goal = learner.walk(&mut app, &["Mehr", "Konto"]);
    app.leave_on(&[0]);
    learner.walk(&mut app, &["Calls (2)"]);
    app.leave_on(&[1]);
    assert_eq!(go(&mut app, &learner.map, &goal), Journey::Arrived);
    assert_eq!(app.done, ["Chats", "Mehr", "Konto"]);
    assert!(learner.map.named("Calls", None, None).unwrap().places[0].signature.is_on_tab("Calls"));
}

#[test]
fn an_up_button_that_was_tapped_does_not_make_back_the_way_down() {
    let with_icon = |mut page: Page, label, opens| {
        page.add(0, ("ImageButton", "", label), [0, 30, 120, 140], TAPPABLE, Some(opens));
        page
    };
    let settings = Page::titled("Settings").with_rows(&[("Sound", 2), ("Display", 3)]);
    let pages = [
        (Page::titled("Home"), "~Gear", 1),
        (settings, "~Up", 0),
        (Page::titled("Sound"), "~Up", 1),
        (Page::titled("Display"), "~Up", 1),
    ];
    let mut app = Sketch::of(pages.map(|(page, label, opens)| with_icon(page, label, opens)).into());
    let mut learner = Learner::default();
    let goal = learner.walk(&mut app, &["Gear", "Sound", "Up", "Up", "Gear", "Display"]);
    app.leave_on(&[0]);
    assert!(matches!(go(&mut app, &learner.map, &goal), Journey::Stopped { .. }) && app.done.is_empty());
    app.leave_on(&[0, 1, 2]);
    assert_eq!(go(&mut app, &learner.map, &goal), Journey::Arrived);
    assert_eq!(app.done, ["press_key", "Display"]);
}

#[test]
fn a_tab_is_told_from_its_namesake_in_another_strip() {
    let on = |tab| {
        let page = Page::titled("Channel").with_strip(150, &[("Home", 0), ("Videos", 0)], Some(tab));
        Signature::of(&Sketch::of(vec![page.with_strip(1850, &[("Home", 0), ("You", 0)], Some(0))]).screen())
            .unwrap()
    };
    assert!(on(0).fits(&on(0)) && !on(0).fits(&on(1)) && !on(1).fits(&on(0)));
}

/// Whether `go_to` taps this label on the first page again.
fn is_replayed(pages: [Page; 2], label: &str) -> bool {
    let (mut app, mut learner) = (Sketch::of(pages.into()), Learner::default());
    let goal = learner.walk(&mut app, &[label]);
    app.leave_on(&[0]);
    go(&mut app, &learner.map, &goal);
    app.done.iter().any(|done| done == label)
}

#[test]
fn a_row_is_replayed_only_if_what_it_opens_looks_like_a_page_and_not_like_an_outcome() {
    let (top_left, middle, low) = ([0, 30, 120, 140], [300, 900, 700, 1000], [400, 1700, 600, 1900]);
    let (up, button) = (("ImageButton", "~Up", top_left), ("Button", "OK", low));
    for label in ["Video call", "Tür öffnen", "入札する", "فتح الباب"] {
        let showing = |views: &[(&str, &str, [i32; 4])]| {
            let mut page = Page::titled(label);
            for (class, label, bounds) in views {
                let traits = if class.ends_with("Button") { TAPPABLE } else { PLAIN };
                page.add(0, (class, "", label), *bounds, traits, None);
            }
            page
        };
        // Each with whether a row, a setting and a menu's item that open it are replayed.
        let opened = [
            (showing(&[button]), [false, true, false]),
            (showing(&[up, ("ImageButton", "~End", low)]), [false; 3]),
            (showing(&[up, ("TextView", "00:03", middle), button]), [false; 3]),
            (showing(&[up, ("SurfaceView", "", middle), button]), [false; 3]),
            (Page::dialog(label, &[("android:id/button1", "OK", 0)]), [false; 3]),
            (showing(&[up, button]), [true; 3]),
            (showing(&[("TextView", "Version", middle)]), [true; 3]),
            (showing(&[button]).with_rows(&[("More", 1)]), [true; 3]),
        ];
        let titled_row = |mut page: Page| {
            let list = page.add(0, ("ListView", "", ""), [100, 900, 900, 1300], PLAIN, None);
            page.add(list, ("TextView", PREFERENCE_TITLE, label), [100, 900, 900, 1000], TAPPABLE, Some(1));
            page
        };
        let starts = [
            Page::titled("Start").with_rows(&[(label, 1)]),
            titled_row(Page::titled("Start")),
            titled_row(Page::dialog("", &[])),
        ];
        for (case, (page, expected)) in opened.into_iter().enumerate() {
            let replayed = starts.clone().map(|start| is_replayed([start, page.clone()], label));
            assert_eq!(replayed, expected, "{label}, case {case}");
        }
    }
}

#[test]
fn a_strip_of_modes_is_not_taken_for_tabs() {
    for (id, is_tabs) in [("", false), ("unavailable_modes", false), ("bottomNav", true), ("tabs", true)] {
        let pages = [["Open", "Anyone may enter"], ["Shut", "The alarm is on"]].map(|status| {
            let mut page = Page::titled("Door");
            for (top, text) in [900, 1100].into_iter().zip(status) {
                page.add(0, ("TextView", "", text), [100, top, 900, top + 100], PLAIN, None);
            }
            let strip = page.add(0, ("LinearLayout", id, ""), [0, 1850, 1000, 2000], PLAIN, None);
            for (left, mode, state) in [(0, "Unlock", "Open"), (500, "Lock", "Shut")] {
                let traits = if state == status[0] { TAPPABLE | Traits::SELECTED } else { TAPPABLE };
                page.add(strip, ("TextView", "", mode), [left, 1850, left + 500, 2000], traits, Some(1));
            }
            page
        });
        assert_eq!(is_replayed(pages, "Lock"), is_tabs, "{id}");
    }
}
