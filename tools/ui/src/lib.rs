//! The `ui` pack: reading the screen, and touching and typing on it.

mod clipboard;
mod fingers;
mod keyboard;
mod keys;
mod look;
mod masks;
mod picker;
mod readback;
mod scroll;
mod stroke;
mod swipe;
mod tap;
mod typing;
mod value;
mod wait;

tapgate_host_api::pack! {
    name: "ui",
    tools: [
        look::screen,
        look::screenshot,
        tap::tap,
        swipe::swipe,
        scroll::scroll,
        scroll::scroll_to,
        typing::type_text,
        keyboard::hide_keyboard,
        value::set_value,
        keys::press_key,
        wait::wait_for,
        fingers::pinch,
        fingers::gesture,
        clipboard::get_clipboard,
        clipboard::set_clipboard,
    ],
}
