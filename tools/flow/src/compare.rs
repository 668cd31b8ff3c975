//! Comparing the screen with a baseline, and saying which elements differ.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::screen::{PictureRequest, WindowKind};
use tapgate_host_api::host::types::Media;
use tapgate_host_api::host::{folders, frames, library};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{
    Content, Detail, Error, Phone, Rect, Reply, Result, Screen, Target, Wanted, host, tool,
};

use crate::image::{Difference, Image, is_jpeg};

/// A changed digit is a ten-thousandth of a screen, so anything less would let one pass.
const DEFAULT_THRESHOLD: f64 = 100.0;
const MOST_ELEMENTS: usize = 12;

/// Where the phone does not list its bars, they are taken to be this part of the longer side, at its two ends.
const BAR_FRACTION: i32 = 18;

#[derive(Deserialize, JsonSchema)]
struct CompareScreenshot {
    /// A screenshot in the library, as `screenshot` with `save` makes, or a PNG or JPEG in a folder that the owner allowed
    baseline: String,
    /// The percent of pixels that have to be alike (default 100)
    #[schemars(range(min = 0, max = 100))]
    threshold: Option<f64>,
    /// Leave out the status and navigation bars (default true)
    mask_bars: Option<bool>,
    /// The labels or ids of more elements to leave out
    #[serde(default)]
    mask: Vec<String>,
}

/// Check that the screen looks as in an earlier screenshot. If not, it fails, and names and draws what differs.
#[tool(
    read,
    uses(screen, library, folders),
    unlisted,
    keywords = "visual, diff, regression, golden, snapshot, pixel"
)]
fn compare_screenshot(
    phone: &Phone,
    CompareScreenshot { baseline, threshold, mask_bars, mask }: CompareScreenshot,
) -> Result<Reply> {
    let name = baseline.trim();
    let is_item = name.starts_with("tapgate://")
        || name.strip_prefix('i').is_some_and(|number| number.parse::<u64>().is_ok());
    let file = if is_item { library::read_item(name)? } else { folders::read(name)? };
    let decode = |file: &[u8]| {
        Image::decode(file).map_err(|cause| Error::invalid(format!("{}: {cause}", quoted(name))))
    };
    let (baseline, screen) = (decode(&file)?, phone.screen()?);
    let display = screen.display().bounds();
    // A scaled picture is compared with one that was scaled in the same way.
    let now = if is_jpeg(&file) && baseline.bounds() != display {
        let max_side = baseline.width.max(baseline.height) as u32;
        decode(&host::screen::capture(&PictureRequest { max_side, crop: None, marks: Vec::new() })?.jpeg)?
    } else {
        frames::capture()?.into()
    };
    let mut masks = if mask_bars.unwrap_or(true) { bars(&screen) } else { Vec::new() };
    for name in mask {
        let targets = [
            Target { label: Some(name.clone()), ..Target::default() },
            Target { id: Some(name), ..Target::default() },
        ];
        for target in targets {
            masks.extend(
                target
                    .matches(&screen, Wanted::Anything)?
                    .into_iter()
                    .map(|node| screen.nodes()[node].bounds),
            );
        }
    }
    let masks: Vec<Rect> = masks.into_iter().map(|mask| in_image(mask, display, &now)).collect();
    let difference = now.differences_from(&baseline, &masks).map_err(Error::failed)?;
    let (alike, threshold) = (difference.percent_alike(), threshold.unwrap_or(DEFAULT_THRESHOLD));
    if alike >= threshold {
        return Ok(Reply::text(format!(
            "The screen is like the baseline: {} of its pixels are.",
            percent(alike)
        )));
    }
    let drawn = Media { mime_type: "image/png".into(), data: now.drawn_with(&difference).to_png() };
    let mut reply = Reply::from(Error::failed(described(difference, threshold, &screen, display, &now)));
    reply.content.push(Content::Image(drawn));
    Ok(reply)
}

/// `image` shows that `area` of the screen. A pixel counts for the smallest element that it lies in.
pub fn described(
    mut difference: Difference,
    threshold: f64,
    screen: &Screen,
    area: Rect,
    image: &Image,
) -> String {
    let alike = percent(difference.percent_alike());
    let mut elements: Vec<usize> = screen
        .elements()
        .iter()
        .filter(|element| !element.is_container)
        .map(|element| element.node)
        .collect();
    elements.sort_by_key(|node| screen.nodes()[*node].bounds.area());
    let counted = |node: usize| (difference.take(in_image(screen.nodes()[node].bounds, area, image)), node);
    let mut differing: Vec<(usize, usize)> =
        elements.into_iter().map(counted).filter(|(count, _)| *count > 0).collect();
    differing.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let lines = differing
        .iter()
        .take(MOST_ELEMENTS)
        .map(|(count, node)| format!("\n{} ({count} pixels)", screen.line(*node, Detail::default())));
    let mut text = format!(
        "Only {alike} of the pixels are like the baseline's, and {threshold}% have to be. The most differ in:"
    ) + &String::from_iter(lines);
    if differing.len() > MOST_ELEMENTS {
        text += &format!("\nand in {} more elements", differing.len() - MOST_ELEMENTS);
    }
    if let Some(first) = difference.first() {
        let (count, down) = (difference.count_in(image.bounds()), first.y as usize * 100 / image.height);
        text += &format!("\nplaces with no element now, from {down}% of the way down ({count} pixels)");
    }
    text
}

/// Rounded down, so that it never reads as the threshold that it misses.
fn percent(alike: f64) -> String {
    format!("{}%", (alike * 100.0).floor() / 100.0)
}

fn bars(screen: &Screen) -> Vec<Rect> {
    let (display, windows) = (screen.display().bounds(), &screen.snapshot().windows);
    let is_bar = |kind, bounds: Rect| kind == WindowKind::System && bounds.area() * 5 < display.area();
    let listed: Vec<Rect> = windows
        .iter()
        .filter(|window| is_bar(window.kind, window.bounds))
        .map(|window| window.bounds)
        .collect();
    let depth = display.width().max(display.height()) / BAR_FRACTION;
    if listed.is_empty() {
        vec![Rect { bottom: depth, ..display }, Rect { top: display.bottom - depth, ..display }]
    } else {
        listed
    }
}

/// A place on the screen, in the pixels of an image of `area`. It takes in every pixel that the place touches.
fn in_image(place: Rect, area: Rect, image: &Image) -> Rect {
    let scale = image.width as f64 / f64::from(area.width());
    let scaled = |length: i32| f64::from(length) * scale;
    let (left, top) =
        (scaled(place.left - area.left).floor() as i32, scaled(place.top - area.top).floor() as i32);
    let (right, bottom) =
        (scaled(place.right - area.left).ceil() as i32, scaled(place.bottom - area.top).ceil() as i32);
    Rect { left, top, right, bottom }.intersection(image.bounds())
}
