//! What one node or window says of itself.

use crate::host::screen::{Window, WindowKind};
use crate::text::is_blank;
use crate::{Node, Traits};

impl Node {
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    pub fn parent(&self) -> Option<usize> {
        self.parent.map(|parent| parent as usize)
    }

    /// Its text, description and hint, where they are more than blanks and an icon font's glyphs.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        [&self.text, &self.description, &self.hint]
            .into_iter()
            .map(|label| label.trim())
            .filter(|label| !is_blank(label))
    }

    /// `title` for `com.android.settings:id/title`.
    pub fn short_id(&self) -> &str {
        self.id.split_once(":id/").map_or(&self.id, |(_, short)| short)
    }

    /// A link inside its parent's text.
    pub fn is_link(&self) -> bool {
        self.class.ends_with("ClickableSpan")
    }

    /// A line of text that was read from the screen's picture.
    pub fn is_picture_text(&self) -> bool {
        self.class == tapgate_shared::PICTURE_TEXT
    }

    pub fn is_control(&self) -> bool {
        self.takes_touches() || self.has(Traits::CHECKABLE) || self.has(Traits::FOCUSED)
    }

    /// Whether a touch stops here rather than at something around it.
    pub fn takes_touches(&self) -> bool {
        self.traits
            .intersects(Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::EDITABLE | Traits::SCROLLABLE)
            || self.class.ends_with("SeekBar")
    }

    /// Android does not say which way a view scrolls, so its class and shape have to.
    pub fn scrolls_along(&self, vertical: bool) -> bool {
        let sideways =
            ["HorizontalScrollView", "ViewPager", "Gallery"].iter().any(|class| self.class.ends_with(class))
                || self.bounds.width() > self.bounds.height().saturating_mul(3);
        self.has(Traits::SCROLLABLE) && self.is_list() && sideways != vertical
    }

    /// Old lists take the taps for their rows, and say that they scroll only when they overflow.
    pub fn is_list(&self) -> bool {
        (self.has(Traits::SCROLLABLE) && !self.has(Traits::EDITABLE) && !self.class.ends_with("Spinner"))
            || ["ListView", "GridView", "RecyclerView", "WebView"]
                .iter()
                .any(|class| self.class.ends_with(class))
    }
}

impl Window {
    /// The status bar, the navigation bar and the like.
    pub(crate) fn is_bar(&self) -> bool {
        self.kind == WindowKind::System && !self.active
    }
}
