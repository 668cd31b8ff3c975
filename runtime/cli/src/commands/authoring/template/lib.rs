//! A tapgate pack. Try it on the virtual phone with `tapgate pack test`.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{Observe, Phone, Reply, Result, host, pack, tool};

pack!(name: "packname", tools: [hello, tap_center]);

#[derive(Deserialize, JsonSchema)]
struct Hello {
    /// Whom to greet
    name: Option<String>,
}

/// Say hello, and count what is on the screen.
#[tool(read, uses(screen))]
fn hello(phone: &Phone, Hello { name }: Hello) -> Result<Reply> {
    let screen = phone.screen()?;
    eprintln!("The tree has {} nodes.", screen.nodes().len());
    let greeting = greeting(name.as_deref(), screen.elements().len());
    Ok(Reply::text(greeting))
}

#[derive(Deserialize, JsonSchema)]
struct TapCenter {
    #[serde(default)]
    observe: Observe,
}

/// Tap the middle of the screen.
#[tool(write, uses(input, screen))]
fn tap_center(phone: &Phone, TapCenter { observe }: TapCenter) -> Result<Reply> {
    let center = host::screen::get_display()?.bounds().center();
    phone.act(observe, || {
        host::input::tap(center, 1, 0)?;
        Ok("Tapped the middle of the screen.".into())
    })
}

fn greeting(name: Option<&str>, elements: usize) -> String {
    let name = name.unwrap_or("world");
    format!("Hello, {name}! The screen shows {elements} elements.")
}

// `cargo test` has no phone, so keep logic in plain functions.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn greets_by_name() {
        let expected = "Hello, Ada! The screen shows 3 elements.";
        assert_eq!(greeting(Some("Ada"), 3), expected);
    }
}
