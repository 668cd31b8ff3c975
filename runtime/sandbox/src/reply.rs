//! Making and measuring replies.

use crate::wit::types::{Content, Reply};

/// The JSON around one piece of content.
const WRAPPING_BYTES: usize = 48;

impl Reply {
    pub fn from_text(text: impl Into<String>) -> Self {
        Self { content: vec![Content::Text(text.into())], structured: None, is_error: false }
    }

    pub fn from_error(message: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::from_text(message) }
    }

    /// Its text pieces, a line break between each two.
    pub fn text(&self) -> String {
        let texts = self.content.iter().filter_map(|content| match content {
            Content::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    /// About how many bytes it takes to send.
    pub fn size(&self) -> usize {
        self.content.iter().map(Content::size).sum::<usize>()
            + self.structured.as_ref().map_or(0, String::len)
    }
}

impl Content {
    /// About how many bytes it takes to send.
    pub fn size(&self) -> usize {
        let base64 = |data: &[u8]| data.len().div_ceil(3) * 4;
        let optional = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        WRAPPING_BYTES
            + match self {
                Self::Text(text) => text.len(),
                Self::Image(media) | Self::Audio(media) => media.mime_type.len() + base64(&media.data),
                Self::Link(link) => {
                    link.uri.len() + link.name.len() + optional(&link.description) + optional(&link.mime_type)
                }
                Self::TextResource(resource) => {
                    resource.uri.len() + optional(&resource.mime_type) + resource.text.len()
                }
                Self::BinaryResource(resource) => {
                    resource.uri.len() + optional(&resource.mime_type) + base64(&resource.data)
                }
            }
    }
}
