//! What a yes covers, what a rule binds, what the spending guard sees, and what clients may read.

mod at_random;
mod reading;
mod requests;
mod rules;
mod spending;

use tapgate_virtual_phone::VirtualPhone;

const NOTES: &str = "dev.tapgate.notes";

/// Shows full-width nodes of 200 pixels each, from the top down. Each is a class, a text and other attributes.
fn show(phone: &VirtualPhone, rows: &[(&str, &str, &str)]) {
    let node = |(top, (class, text, more)): (i32, &(&str, &str, &str))| {
        let bounds = format!("[0,{top}][1080,{}]", top + 200);
        format!(
            r#"<node class="android.widget.{class}" text="{text}" package="a.b" enabled="true" bounds="{bounds}" {more}/>"#
        )
    };
    let nodes: String = (200..).step_by(200).zip(rows).map(node).collect();
    let xml = format!(
        r#"<hierarchy rotation="0"><node package="a.b" bounds="[0,0][1080,2400]">{nodes}</node></hierarchy>"#
    );
    phone.show_dump(xml.as_bytes()).unwrap();
}

fn label(text: &str) -> (&str, &str, &str) {
    ("TextView", text, "")
}

fn button(text: &str) -> (&str, &str, &str) {
    ("Button", text, r#"clickable="true""#)
}
