//! The picture in a tool's result.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use zune_jpeg::JpegDecoder;

use super::ToolResult;

pub struct Picture {
    /// Width and height.
    pub size: (usize, usize),
    pub jpeg: Vec<u8>,
    pub is_black: bool,
}

impl ToolResult {
    #[track_caller]
    pub fn picture(&self) -> Picture {
        let image = self.result["content"].as_array().unwrap().iter().find(|block| block["type"] == "image");
        let image = image.unwrap_or_else(|| panic!("there is no picture, only: {}", self.text));
        assert_eq!(image["mimeType"], "image/jpeg");
        let jpeg = BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap();
        let mut decoder = JpegDecoder::new(Cursor::new(&jpeg));
        let is_black = decoder.decode().unwrap().iter().all(|level| *level < 8);
        Picture { size: decoder.dimensions().unwrap(), is_black, jpeg }
    }
}
