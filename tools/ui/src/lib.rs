//! The `ui` pack: reading the screen, and touching and typing on it.

mod clipboard;
mod fingers;
mod keys;
mod look;
mod scroll;
mod swipe;
mod tap;
mod typing;
mod wait;

tapgate_host_api::pack! {
    name: "ui",
    tools: [
        look::screen,
        look::screenshot,
        tap::tap,
        swipe::swipe,
        scroll::scroll_to,
        typing::type_text,
        keys::press_key,
        wait::wait_for,
        fingers::pinch,
        fingers::gesture,
        clipboard::get_clipboard,
        clipboard::set_clipboard,
    ],
}
