//! The screen as text and as a picture.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::screen::{Mark, PictureRequest};
use tapgate_host_api::text::{normalized, quoted};
use tapgate_host_api::{
    DEFAULT_PICTURE_SIDE, Detail, Error, Phone, Point, Reply, Result, Screen, Space, Target, Wanted, host,
    tool,
};

const MOST_FOUND: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct Look {
    /// Only elements with this text, uncut
    find: Option<String>,
    /// Add [left,top,right,bottom] to each element
    #[serde(default)]
    bounds: bool,
    /// Add a screenshot
    #[serde(default)]
    image: bool,
    /// Add the text in pictures
    #[serde(default)]
    ocr: bool,
}

/// Read the screen as an outline of labels and controls, each with a ref (e12).
#[tool(
    read,
    uses(screen),
    lists = "find, ocr",
    keywords = "look, see, show, text, page, elements, ui tree, layout, inspect, accessibility, ocr, recognise"
)]
fn screen(phone: &Phone, Look { find, bounds, image, ocr }: Look) -> Result<Reply> {
    let screen = phone.screen_with_text(ocr)?;
    let text = match find.filter(|find| !find.trim().is_empty()) {
        Some(find) => found(&screen, &find, Detail { bounds, whole_labels: true }),
        None => phone.show(&screen, Detail { bounds, whole_labels: false }),
    };
    Ok(if image { phone.with_picture(text) } else { Reply::text(text) })
}

#[derive(Deserialize, JsonSchema)]
struct Screenshot {
    /// Longest side in pixels (default 1024, at most 1568)
    #[schemars(range(min = 16))]
    max_size: Option<u32>,
    /// Crop to this element
    r#ref: Option<String>,
    /// Draw the refs on it
    #[serde(default)]
    marks: bool,
    /// Also keep it in the library, with its UI tree
    #[serde(default)]
    save: bool,
}

/// Take a picture, for what the outline cannot show. Its pixels are the x,y that tools take.
#[tool(read, uses(screen, library), lists = "marks", keywords = "capture, image, photo, snapshot, see")]
fn screenshot(phone: &Phone, Screenshot { max_size, r#ref, marks, save }: Screenshot) -> Result<Reply> {
    let max_side = max_size.unwrap_or(DEFAULT_PICTURE_SIDE);
    let mut request = PictureRequest { max_side, crop: None, marks: Vec::new() };
    if r#ref.is_some() || marks {
        let screen = phone.screen()?;
        if r#ref.is_some() {
            let target = Target { r#ref, ..Target::default() };
            target.check()?;
            let node = target
                .find(&screen, Wanted::Anything)
                .map_err(|miss| phone.failure_on(&screen, &miss.message))?;
            let crop = screen.nodes()[node].bounds.intersection(screen.display().bounds());
            if crop.area() == 0 {
                return Err(Error::failed(format!("{target} is off the screen. Use `scroll_to` first.")));
            }
            request.crop = Some(crop);
        }
        if marks {
            request.marks = marks_of(&screen);
        }
    }
    // The host keeps the tree that was read last. A screen that gives none is still worth its picture.
    let lacks_tree = save && request.crop.is_none() && !marks && phone.screen().is_err();
    let picture = host::screen::capture(&request)?;
    let space = Space::Picture(picture.display);
    let whole = space.of_rect(picture.display.bounds());
    let mut text = format!("Screenshot, {}x{}.", picture.width, picture.height);
    if let Some(crop) = request.crop.map(|crop| space.of_rect(crop)) {
        let Point { x, y } = crop.center();
        text += &format!(
            " It shows [{},{},{},{}], around x,y {x},{y}.",
            crop.left, crop.top, crop.right, crop.bottom
        );
    } else if picture.width.max(picture.height) != whole.right.max(whole.bottom).cast_unsigned() {
        text += &format!(" Other tools take x,y on a {}x{} picture.", whole.right, whole.bottom);
    }
    if picture.display.locked {
        text += " The phone is locked.";
    }
    if lacks_tree {
        text += " Its UI tree could not be read.";
    }
    if save {
        text += &format!(" Saved as {}", host::library::keep_picture()?);
    }
    Ok(Reply::text(text).with_jpeg(picture.jpeg))
}

fn found(screen: &Screen, find: &str, detail: Detail) -> String {
    let wanted = normalized(find);
    let matching = screen.elements().iter().filter(|element| {
        let mut nodes = element.labelled.iter().chain([&element.node]);
        nodes.any(|node| screen.nodes()[*node].mentions(&wanted))
    });
    let mut lines: Vec<String> =
        matching.take(MOST_FOUND + 1).map(|element| screen.line(element.node, detail)).collect();
    if lines.is_empty() {
        lines.push(format!("Nothing on the screen holds {}. It may take `scroll_to`.", quoted(find)));
    } else if let Some(last) = lines.get_mut(MOST_FOUND) {
        *last = "There are more. Make `find` longer.".into();
    }
    format!("{}\n{}", screen.heading(), lines.join("\n"))
}

fn marks_of(screen: &Screen) -> Vec<Mark> {
    let nodes = screen
        .elements()
        .iter()
        .filter(|element| !element.is_container)
        .map(|element| &screen.nodes()[element.node]);
    nodes
        .filter(|node| node.is_control())
        .filter_map(|node| Some(Mark { bounds: node.bounds, label: format!("e{}", node.ref_?) }))
        .collect()
}
