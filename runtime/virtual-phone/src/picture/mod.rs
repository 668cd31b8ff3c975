//! How the views look.

mod canvas;

use std::f32::consts::TAU;
use std::time::UNIX_EPOCH;

use embedded_graphics::geometry::AnchorPoint;
use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;

use crate::model::{App, Node, SCREEN, Style, Ui, Widget, area};
use canvas::{Canvas, Colour, text_width};

const WHITE: Colour = 0xffffff;
const BODY_HEIGHT: i32 = 58;
const SMALL_HEIGHT: i32 = 46;

struct Theme {
    background: Colour,
    surface: Colour,
    text: Colour,
    faint: Colour,
    accent: Colour,
}

const LIGHT: Theme =
    Theme { background: 0xf8f9ff, surface: 0xe1e4ee, text: 0x191c22, faint: 0x5c6270, accent: 0x2b5fc4 };
const DARK: Theme =
    Theme { background: 0x111318, surface: 0x2e323b, text: 0xe3e5ec, faint: 0x9aa0ad, accent: 0xa9c5ff };
const WALLPAPER: Theme = Theme { text: WHITE, faint: WHITE, ..DARK };

/// The part `crop` of the screen as `size` RGBA pixels.
pub fn draw(ui: &Ui, crop: Rectangle, size: Size) -> Vec<u8> {
    if !ui.awake {
        return Canvas::new(crop, size, 0).pixels;
    }
    let on_wallpaper = ui.locked || ui.app == App::Launcher && ui.saved.is_none();
    let theme = match (on_wallpaper, ui.switches["Dark theme"]) {
        (true, _) => &WALLPAPER,
        (false, true) => &DARK,
        (false, false) => &LIGHT,
    };
    let mut canvas = Canvas::new(crop, size, theme.background);
    if on_wallpaper {
        for band in 0..100 {
            let colour = (0x18 + band / 3) << 16 | (0x24 + band) << 8 | (0x5c + band * 2 / 3);
            canvas.fill(area(0, band as i32 * 24, 1080, 24), colour);
        }
    }
    for node in ui.windows().iter().rev().flat_map(|window| window.drawn()) {
        canvas.clip = node.visible;
        draw_node(&mut canvas, node, theme);
    }
    canvas.clip = SCREEN;
    canvas.rounded(area(400, 2362, 280, 12), 6, theme.faint);
    for toast in ui.recent_toasts() {
        let bounds = area(340, 2120, 400, 116);
        canvas.rounded(bounds, 58, theme.text);
        centred(&mut canvas, bounds.center(), SMALL_HEIGHT, toast, theme.background);
    }
    canvas.pixels
}

fn draw_node(canvas: &mut Canvas, Node { view, .. }: &Node, theme: &Theme) {
    let (bounds, text) = (view.bounds, view.text.as_str());
    let (centre, left) = (bounds.center(), bounds.anchor_point(AnchorPoint::CenterLeft));
    match view.widget {
        Widget::Frame | Widget::Surface | Widget::Row | Widget::List { .. } => {}
        Widget::Firefly => {
            let phase = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() % 2000;
            let (down, across) = (phase as f32 * TAU / 2000.0).sin_cos();
            canvas.disc(centre + Point::new((across * 350.0) as i32, (down * 150.0) as i32), 120, 0xf2a524);
        }
        Widget::Saved { .. } => canvas.text(left, SMALL_HEIGHT, text, theme.text),
        Widget::Text(Style::Clock) => centred(canvas, centre, 200, text, theme.text),
        Widget::Text(Style::Caption) => centred(canvas, centre, SMALL_HEIGHT, text, theme.text),
        Widget::Text(Style::Heading) => canvas.text(left, 88, text, theme.text),
        Widget::Text(Style::Title) => canvas.text(left, BODY_HEIGHT, text, theme.text),
        Widget::Text(Style::Summary) => canvas.text(left, SMALL_HEIGHT, text, theme.faint),
        Widget::Icon(app) => {
            draw_icon(canvas, app, centre - Point::new(0, 50));
            centred(canvas, centre + Point::new(0, 96), SMALL_HEIGHT, text, theme.text);
        }
        Widget::Up => {
            for end in [(24, 0), (0, -24), (0, 24)] {
                canvas.line(centre, [(-24, 0), end], 7, theme.text);
            }
        }
        Widget::Battery => {
            canvas.rounded(Rectangle::new(bounds.top_left, bounds.size - Size::new(8, 0)), 8, theme.faint);
            canvas.line(centre, [(30, -4), (30, 5)], 5, theme.faint);
        }
        Widget::Switch { on: true } => {
            canvas.rounded(bounds, 42, theme.accent);
            canvas.disc(centre + Point::new(27, 0), 62, theme.background);
        }
        Widget::Switch { on: false } => {
            canvas.rounded(bounds, 42, theme.faint);
            canvas.rounded(bounds.offset(-5), 42, theme.surface);
            canvas.disc(centre - Point::new(27, 0), 42, theme.faint);
        }
        Widget::CheckBox { on } => {
            let square = Rectangle::with_center(left + Point::new(36, 0), Size::new_equal(56));
            canvas.rounded(square, 10, if on { theme.accent } else { theme.faint });
            if on {
                for end in [(-16, 1), (16, -12)] {
                    canvas.line(square.center(), [(-5, 12), end], 7, theme.background);
                }
            } else {
                canvas.rounded(square.offset(-6), 5, theme.background);
            }
            canvas.text(left + Point::new(100, 0), BODY_HEIGHT, text, theme.text);
        }
        Widget::Button { enabled } | Widget::Tab { selected: enabled } => {
            canvas.rounded(bounds, 68, if enabled { theme.accent } else { theme.surface });
            centred(canvas, centre, BODY_HEIGHT, text, if enabled { theme.background } else { theme.faint });
        }
        Widget::Field { empty, cursor, .. } => {
            canvas.rounded(bounds, 24, if cursor.is_some() { theme.accent } else { theme.faint });
            canvas.rounded(bounds.offset(if cursor.is_some() { -6 } else { -3 }), 20, theme.background);
            canvas.clip = bounds.offset(-30);
            let before_cursor = text_width(text.chars().take(cursor.unwrap_or(0)), BODY_HEIGHT);
            // Long text slides left to keep the cursor in view.
            let start = left + Point::new((bounds.size.width as i32 - 42 - before_cursor).min(42), 0);
            canvas.text(start, BODY_HEIGHT, text, if empty { theme.faint } else { theme.text });
            if cursor.is_some() {
                canvas.line(start, [(before_cursor, -30), (before_cursor, 30)], 5, theme.accent);
            }
        }
    }
}

fn draw_icon(canvas: &mut Canvas, app: App, centre: Point) {
    let colour = match app {
        App::Launcher | App::Settings => 0x232b3d,
        App::SignIn => 0x1fa36b,
        App::Notes => 0xf2a524,
        App::Crashy => 0xd23f31,
        App::Game => 0x8a3ffc,
        App::Playground => 0x0f8b8d,
    };
    canvas.disc(centre, 176, colour);
    match app {
        App::Launcher | App::Settings => {
            for (x, y) in [(42, 0), (30, 30), (0, 42), (-30, 30)] {
                canvas.line(centre, [(x, y), (-x, -y)], 22, WHITE);
            }
            canvas.disc(centre, 80, WHITE);
            canvas.disc(centre, 36, colour);
        }
        App::SignIn => {
            canvas.disc(centre - Point::new(0, 24), 52, WHITE);
            canvas.line(centre, [(-24, 30), (24, 30)], 40, WHITE);
        }
        App::Playground => canvas.disc(centre, 80, WHITE),
        App::Game => {
            for (from, to) in
                [((-40, 0), (0, -44)), ((0, -44), (40, 0)), ((40, 0), (0, 44)), ((0, 44), (-40, 0))]
            {
                canvas.line(centre, [from, to], 13, WHITE);
            }
        }
        App::Crashy => {
            for y in [-32, 32] {
                canvas.line(centre, [(-32, y), (32, -y)], 16, WHITE);
            }
        }
        App::Notes => {
            for (y, end) in [(-28, 38), (0, 38), (28, 8)] {
                canvas.line(centre, [(-38, y), (end, y)], 13, WHITE);
            }
        }
    }
}

fn centred(canvas: &mut Canvas, centre: Point, height: i32, text: &str, colour: Colour) {
    canvas.text(centre - Point::new(text_width(text.chars(), height) / 2, 0), height, text, colour);
}
