//! Keeping screenshots and text in the library, which is not a write.

use serde_json::{Value, json};
use tapgate_devices::Reading;
use tapgate_home::check_package;
use tapgate_library::{Item, ItemKind, Library, MOST_INDEXED_BYTES, NewItem, Shows, Viewer};
use tapgate_sandbox::wit::library::{TextCapture, TextKind};
use tapgate_sandbox::wit::screen::{Node, Traits};
use tapgate_shared::PICTURE_TEXT;
use tapgate_shared::manifest::Capability;
use tapgate_shared::private::{HIDDEN, without_private};

use super::{Capabilities, at_most};
use crate::call::{Call, Place};
use crate::{Effect, Error, Result};

/// Several times all that a phone's log holds by default.
const LARGEST_TEXT: usize = 8 << 20;
const MOST_NEEDS: usize = 100;

impl Capabilities {
    /// The library to read or to keep a capture in, and what of it this call may see.
    pub(super) async fn library_to_read(&self) -> Result<(Library, Viewer)> {
        self.gate.check(Capability::Library, Effect::Read, Place::PENDING)?;
        Ok((self.call.library().await?, Viewer::Tool(self.call.policy().0)))
    }

    /// An item that comes from this call's phone, and shows these apps or, with none, any.
    pub(super) fn capture_of(&self, kind: ItemKind, name: &str, apps: Vec<String>) -> NewItem {
        let shows = Shows::captured(apps, &self.call.policy());
        NewItem { device: self.call.notes.lock().device.clone(), ..NewItem::new(kind, name, shows) }
    }

    pub(super) async fn keep_screenshot(&mut self) -> Result<Item> {
        let (library, _) = self.library_to_read().await?;
        let jpeg = self
            .picture
            .take()
            .ok_or_else(|| Error::invalid("There is no picture to keep. Capture one first."))?;
        let name = timed_name("screenshot");
        let mut apps = self.gate.read_last().map(|read| apps_on(read)).unwrap_or_default();
        if !apps.is_empty() {
            let beside: Vec<String> =
                self.gate.apps_beside_tree().await?.filter(|app| !apps.contains(app)).collect();
            apps.extend(beside);
        }
        let mut picture = self.capture_of(ItemKind::Screenshot, &format!("{name}.jpg"), apps.clone());
        let mut staged = Vec::new();
        if let Some(snapshot) = self.gate.read_last() {
            let toasts = snapshot.toasts.iter().map(|toast| without_private(toast));
            let labels = snapshot.nodes.iter().flat_map(|node| kept_texts(node, &self.call)).chain(toasts);
            let labels: Vec<String> = labels.filter(|label| !label.is_empty() && label != HIDDEN).collect();
            picture.text = start_of(&labels.join(" · ")).into();
            let tree = self.capture_of(ItemKind::Tree, &format!("{name}.json"), apps);
            staged.push(
                library.stage(tree, format!("{:#}\n", tree_of(snapshot, &self.call)).as_bytes()).await?,
            );
        }
        let place = staged.len();
        staged.push(library.stage(picture, &jpeg).await?);
        Ok(library.add(staged).await?.remove(place))
    }

    pub(super) async fn keep_text_capture(
        &self,
        TextCapture { kind, name, text, app, needs }: TextCapture,
    ) -> Result<Item> {
        let (library, viewer) = self.library_to_read().await?;
        at_most("The size of the text", text.len(), LARGEST_TEXT)?;
        at_most("The number of items that it needs", needs.len(), MOST_NEEDS)?;
        app.as_deref().map(check_package).transpose()?;
        // A crash says what it is at its start, and a log has the latest lines at its end.
        let (kind, indexed) = match kind {
            TextKind::Crash => (ItemKind::Crash, start_of(&text)),
            TextKind::Log => (
                ItemKind::Log,
                &text[text.ceil_char_boundary(text.len().saturating_sub(MOST_INDEXED_BYTES))..],
            ),
        };
        let needs: Vec<_> = needs.iter().map(|needed| needed.parse()).collect::<Result<_>>()?;
        library.index.items(needs.clone(), viewer).await?;
        let new = NewItem {
            text: indexed.into(),
            needs,
            ..self.capture_of(kind, &name, app.into_iter().collect())
        };
        library.add_one(library.stage(new, text.as_bytes()).await?).await
    }
}

/// To the millisecond, so that a folder of them lists in order.
pub(super) fn timed_name(start: &str) -> String {
    format!("{start}-{}", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S-%3f"))
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_INDEXED_BYTES)]
}

fn apps_on(snapshot: &Reading) -> Vec<String> {
    let front = snapshot.app_in_front();
    let others = snapshot.apps().filter(|app| Some(*app) != front);
    front.into_iter().chain(others).filter(|app| !app.is_empty()).map(Into::into).collect()
}

/// Its text, description and hint. What a field holds was typed, and some fields repeat that in their description.
fn kept_texts(node: &Node, call: &Call) -> [String; 3] {
    let is_field = node.traits.intersects(Traits::EDITABLE | Traits::PASSWORD);
    let is_filled = is_field && !node.text.is_empty() && node.text != node.hint;
    [&node.text, &node.description, &node.hint].map(|text| {
        // A code may be shown one digit to a box.
        let is_digit = text.trim().chars().count() == 1 && text.contains(char::is_numeric);
        if is_digit || (is_filled && text.contains(&node.text)) {
            HIDDEN.into()
        } else if node.class == PICTURE_TEXT {
            // A picture does not say what is a field.
            without_private(&call.unless_typed(text))
        } else {
            without_private(text)
        }
    })
}

fn tree_of(snapshot: &Reading, call: &Call) -> Value {
    let node = |node: &Node| {
        let [text, description, hint] = kept_texts(node, call);
        let mut fields = json!({
            "app": snapshot.windows[node.window as usize].package,
            "parent": node.parent,
            "class": node.class,
            "id": node.id,
            "text": text,
            "description": description,
            "hint": hint,
            "bounds": format!("[{},{}][{},{}]", node.bounds.left, node.bounds.top, node.bounds.right, node.bounds.bottom),
            "traits": format!("{:?}", node.traits).trim_matches(['(', ')']).replace('|', " ").to_lowercase(),
        });
        fields
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|_, value| !value.is_null() && value != ""));
        fields
    };
    json!({
        "app": snapshot.app_in_front(),
        "activity": snapshot.app.as_ref().and_then(|app| app.activity.as_ref()),
        "width": snapshot.display.width,
        "height": snapshot.display.height,
        "nodes": snapshot.nodes.iter().map(node).collect::<Vec<_>>(),
    })
}
