//! A result's picture as a file.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tapgate_runtime::{Content, Reply};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// A file with one of these endings has to be of that format, since programs go by the ending.
const FORMATS: [(&str, &str); 6] = [
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("png", "image/png"),
    ("webp", "image/webp"),
    ("gif", "image/gif"),
    ("bmp", "image/bmp"),
];

/// Saves the reply's last picture, in the format that the file's name says.
pub fn save_picture(reply: &Reply, path: &Path) -> Result<()> {
    let mut pictures = reply.content.iter().filter_map(|content| match content {
        Content::Image(media) => Some(media),
        _ => None,
    });
    let picture = pictures.next_back().context("The result has no picture to save. Leave out `--output`.")?;
    let ending = path.extension().unwrap_or_default();
    let wanted =
        FORMATS.iter().find(|(known, _)| ending.eq_ignore_ascii_case(known)).map(|(_, format)| *format);
    let own_ending =
        FORMATS.iter().find(|(_, format)| *format == picture.mime_type).map(|(ending, _)| *ending);
    let written = match (wanted, own_ending) {
        (Some("image/png"), Some("jpg")) => std::fs::write(
            path,
            as_png(&picture.data).context("Cannot make a PNG of the picture. Save it as .jpg")?,
        ),
        (Some(format), Some(own)) if format != picture.mime_type => {
            bail!(
                "The picture was not saved: it cannot be made {format}. Give `--output` a name that ends in .{own}."
            )
        }
        _ => std::fs::write(path, &picture.data),
    };
    written.with_context(|| format!("Cannot write {}", path.display()))
}

fn as_png(jpeg: &[u8]) -> Result<Vec<u8>> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(jpeg), options);
    let pixels = decoder.decode()?;
    let (width, height) = decoder.dimensions().context("it has no size")?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
}
