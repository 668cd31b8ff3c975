//! Which of the things that an input may press are buttons that spend money. In doubt a thing is a button.

use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::screen::{Node, Traits, WindowKind};
use tapgate_sandbox::wit::types::{Point, Rect};
use tapgate_shared::PICTURE_TEXT;

use crate::money::{Words, has_price};
use crate::step::{Contact, TOUCH_SLOP, is_upright, only_goes_upright};

/// A longer text that takes no taps is a message that speaks of money.
const LONGEST_PLAIN_LABEL: usize = 60;

/// A control with more labels beside a price is a product's card.
const MOST_LABELS_WITH_PRICE: usize = 3;

pub(crate) struct Buttons<'a> {
    screen: &'a Reading,
    words: Words,
}

impl<'a> Buttons<'a> {
    pub fn new(screen: &'a Reading, words: &[String]) -> Self {
        Self { screen, words: Words::new(words) }
    }

    pub fn spend(&self, contact: Contact) -> bool {
        let screen = self.screen;
        let focused = || {
            let is_button = |node: &usize| !screen.is_field(*node) && is_control(&screen.nodes[*node]);
            Touch::Focused.control(screen).filter(is_button)
        };
        match contact {
            // Any key that is no single character may be the keyboard's enter.
            Contact::Tap(at) if is_on_keyboard(screen, at) => {
                let labels = Touch::At(at).labels(screen);
                !labels.iter().any(|label| label.chars().count() == 1) && self.spend(Contact::Submit)
            }
            // Where the tree does not say which is in front, any counts.
            Contact::Tap(at) => {
                let mut controls = Touch::At(at).controls(screen);
                // A picture's text stops no touch, so the control that it is drawn on counts too.
                if controls.iter().any(|control| screen.nodes[*control].class == PICTURE_TEXT) {
                    controls.extend(
                        screen
                            .layout()
                            .views_at((at.x, at.y))
                            .filter(|node| is_control(&screen.nodes[*node])),
                    );
                }
                controls.into_iter().any(|control| self.spends(Touch::At(at), control))
                    || self.is_near_drawn_offer(at)
            }
            Contact::Stroke(start, end) => {
                (stays_on_control(screen, start, end) && self.spend(Contact::Tap(start)))
                    || self.slides_to_pay(start, end)
            }
            Contact::Space => focused().is_some_and(|control| self.spends(Touch::Focused, control)),
            Contact::Enter if focused().is_some() => self.spend(Contact::Space),
            Contact::Enter | Contact::Submit => self.form_spends(),
        }
    }

    fn spends(&self, touch: Touch, control: usize) -> bool {
        let node = &self.screen.nodes[control];
        let mut labels = touch.labels_of(control, self.screen);
        labels.dedup();
        if self.screen.is_field(control) {
            false
        } else if self.is_entry(control) {
            let is_offer = matches!(labels[..], [label] if has_price(label))
                && node.traits.contains(Traits::CLICKABLE)
                && !node.traits.contains(Traits::LONG_CLICKABLE);
            is_offer || labels.iter().any(|label| self.words.are_all_of(label))
        } else if is_control(node) {
            ((labels.len() <= MOST_LABELS_WITH_PRICE || self.is_marked_button(control))
                && labels.iter().any(|label| has_price(label)))
                || labels.iter().any(|label| self.words.are_in(label))
                || self.words.name(&node.id)
        } else {
            // Some toolkits mark nothing as taking taps.
            let marks_nothing = || !self.screen.nodes.iter().any(is_control);
            labels.retain(|label| label.chars().count() <= LONGEST_PLAIN_LABEL);
            labels.iter().any(|label| self.words.are_in(label) || (has_price(label) && marks_nothing()))
        }
    }

    /// A picture does not say where a button ends, so the lines around a touch may all be its label.
    fn is_near_drawn_offer(&self, at: Point) -> bool {
        let screen = self.screen;
        let hit = Touch::At(at).control(screen).map(|control| &screen.nodes[control]);
        let hit_line = hit.filter(|node| node.class == PICTURE_TEXT).map(|node| node.bounds);
        if screen.backdrop.is_none() || (hit_line.is_none() && !Touch::At(at).labels(screen).is_empty()) {
            return false;
        }
        let lines = screen.nodes.iter().filter(|node| node.class == PICTURE_TEXT);
        lines.filter(|line| line.text.chars().count() <= LONGEST_PLAIN_LABEL).any(
            |Node { text, bounds, .. }| {
                let is_within =
                    |top: i32, bottom: i32, gap: i32| top - gap < bounds.bottom && bounds.top < bottom + gap;
                let (height, spends) =
                    (bounds.bottom - bounds.top, has_price(text) || self.words.are_in(text));
                match hit_line {
                    None => spends && is_within(at.y, at.y, 2 * height),
                    Some(hit) if hit.left < bounds.right && bounds.left < hit.right => {
                        spends && is_within(hit.top, hit.bottom, height)
                    }
                    // A row has its price at its end, while "Buy" beside "Cancel" is another button.
                    Some(hit) => has_price(text) && is_within(hit.top, hit.bottom, 0),
                }
            },
        )
    }

    /// The enter key may do what any button of its form does. The rows of a search's results are no part of that.
    fn form_spends(&self) -> bool {
        let (screen, nodes) = (self.screen, &self.screen.nodes);
        let field = screen.focused_field();
        let list_of = |node: usize| self.row_of(node).map(|(list, _)| list);
        let is_result = |place: usize| {
            let is_twin = |other: usize| {
                other != place
                    && (&nodes[other].id, &nodes[other].class) == (&nodes[place].id, &nodes[place].class)
                    && list_of(other) == list_of(place)
                    && self.row_of(other) != self.row_of(place)
                    && self.spends(Touch::At(middle(nodes[other].bounds)), other)
            };
            list_of(place).is_some_and(|list| Some(list) != field.and_then(list_of))
                && (self.is_entry(place) || (0..nodes.len()).any(is_twin))
        };
        // The button may be under the keyboard or further down, where a tree does not have it.
        let holds_amount = field.is_some_and(|field| {
            let text = &nodes[field].text;
            text.contains(char::is_numeric) && (has_price(text) || !text.contains(char::is_alphabetic))
        });
        let speaks_of_money = |label: &str| {
            label.chars().count() <= LONGEST_PLAIN_LABEL
                && (self.words.are_in(label) || has_price(&format!("{label} 1")))
        };
        (0..nodes.len()).any(|place| {
            let node = &nodes[place];
            let is_beside_amount =
                holds_amount && list_of(place).is_none_or(|list| Some(list) == field.and_then(list_of));
            screen.windows[node.window as usize].kind == WindowKind::Application
                && ((is_beside_amount
                    && [&node.text, &node.description, &node.hint]
                        .iter()
                        .any(|label| speaks_of_money(label)))
                    || (is_control(node)
                        && self.spends(Touch::At(middle(node.bounds)), place)
                        && !is_result(place)))
        })
    }

    /// A thumb has no label of its own, so a sideways stroke is judged by the labels that are level with it.
    fn slides_to_pay(&self, start: Point, end: Point) -> bool {
        let screen = self.screen;
        let under: Vec<usize> = screen.layout().views_at((start.x, start.y)).collect();
        let pulls_label = !under.iter().any(|node| scrolls(&screen.nodes[*node]))
            && !Touch::At(start)
                .control(screen)
                .is_some_and(|control| self.row_of(control).is_some() && self.is_entry(control))
            && Touch::At(start).labels(screen).iter().any(|label| self.words.are_in(label));
        if pulls_label || only_goes_upright(start, end) {
            return pulls_label;
        }
        let moves_entry = Touch::At(start).control(screen).is_none_or(|control| self.is_entry(control));
        let is_level = |Rect { top, bottom, .. }: Rect| {
            let height = top.abs_diff(bottom);
            height < screen.display.height / 2
                && start.y.abs_diff(top.midpoint(bottom)) < height / 2 + height.min(2 * TOUCH_SLOP)
        };
        (0..screen.nodes.len()).any(|place| {
            let node = &screen.nodes[place];
            let spends = |label: &str| match moves_entry && self.is_entry(place) {
                true => self.words.are_all_of(label),
                false => self.words.are_in(label) || has_price(label),
            };
            is_level(node.bounds)
                && !screen.is_field(place)
                && (spends(&node.text) || spends(&node.description))
                && !screen.layout().is_hidden(place)
        })
    }

    /// A row, an icon or a tick box. Its words are the name of something, such as a note or an app.
    fn is_entry(&self, place: usize) -> bool {
        let nodes = &self.screen.nodes;
        let node = &nodes[place];
        if node.traits.contains(Traits::CHECKABLE) {
            return true;
        }
        // Android's own rows of settings hold the app's words, and nobody's content.
        if node.class == PICTURE_TEXT
            || self.is_marked_button(place)
            || self.inside(place).any(|inner| inner.id == "android:id/title")
        {
            return false;
        }
        node.traits.contains(Traits::LONG_CLICKABLE)
            || self.screen.windows[node.window as usize].package.contains("launcher")
            || if is_control(node) { self.is_one_of_many(place) } else { self.row_of(place).is_some() }
    }

    fn is_marked_button(&self, place: usize) -> bool {
        let node = &self.screen.nodes[place];
        let id = node.id.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        // Compose gives a button's class to a child that has no label.
        let is_role =
            |inner: &Node| inner.class.ends_with("Button") && !inner.traits.contains(Traits::CLICKABLE);
        node.class.ends_with("Button")
            || self.inside(place).any(is_role)
            || ["button", "btn"].iter().any(|word| id.contains(word))
    }

    /// A checkout may be a list too, but there the row that pays is the only one of its kind.
    fn is_one_of_many(&self, place: usize) -> bool {
        let nodes = &self.screen.nodes;
        let in_list = self.row_of(place).map(|(_, row)| row);
        let row = in_list.unwrap_or(place);
        let labels = |node: usize| self.inside(node).flat_map(|inner| [&inner.text, &inner.description]);
        let others =
            (0..nodes.len()).filter(|other| *other != row && nodes[*other].parent == nodes[row].parent);
        let others: Vec<usize> = others.collect();
        let shape = |node: usize| {
            let Node { class, id, bounds, traits, .. } = &nodes[node];
            (class, id, bounds.left.abs_diff(bounds.right), traits.contains(Traits::CLICKABLE))
        };
        let is_plain_peer = |other: &&usize| {
            shape(**other) == shape(row)
                && self.inside(**other).any(is_control)
                && !labels(**other).any(|label| self.words.are_in(label))
        };
        let peers = others.iter().filter(is_plain_peer).count();
        let is_only_row = || others.is_empty() && !labels(row).any(|label| has_price(label));
        match in_list {
            Some(_) => 2 * area(&nodes[place]) >= area(&nodes[row]) && (peers > 0 || is_only_row()),
            // "Cancel" beside it makes no list.
            None => peers > 1,
        }
    }

    /// The node and its descendants.
    fn inside(&self, place: usize) -> impl Iterator<Item = &'a Node> + use<'a> {
        let nodes = &self.screen.nodes;
        let inner = nodes[place + 1..].iter().take_while(move |inner| inner.parent >= Some(place as u32));
        std::iter::once(&nodes[place]).chain(inner)
    }

    /// The nearest list around a node, and its row that holds the node.
    fn row_of(&self, node: usize) -> Option<(usize, usize)> {
        let nodes = &self.screen.nodes;
        self.screen.ancestry(node).find_map(|row| {
            let list = nodes[row].parent? as usize;
            let is = |classes: [&str; 3]| classes.iter().any(|class| nodes[list].class.ends_with(class));
            let holds_rows = is(["RecyclerView", "ListView", "GridView"])
                || (scrolls(&nodes[list]) && !is(["ScrollView", "WebView", "ViewPager"]));
            holds_rows.then_some((list, row))
        })
    }
}

pub(crate) fn is_on_keyboard(screen: &Reading, at: Point) -> bool {
    screen.windows.iter().any(|window| window.kind == WindowKind::Keyboard && holds(window.bounds, at, 0))
}

/// A control takes a stroke that never leaves it for a tap, however long, unless a list around it takes the stroke.
pub(crate) fn stays_on_control(screen: &Reading, start: Point, end: Point) -> bool {
    Touch::At(start).controls(screen).into_iter().any(|control| {
        let is_scrolled = || screen.ancestry(control).any(|outer| scrolls(&screen.nodes[outer]));
        is_control(&screen.nodes[control])
            && holds(screen.nodes[control].bounds, end, TOUCH_SLOP.cast_signed())
            && !(is_upright(start, end) && is_scrolled())
    })
}

fn is_control(node: &Node) -> bool {
    node.traits.intersects(Traits::CLICKABLE | Traits::LONG_CLICKABLE) || node.class.ends_with("Button")
}

fn scrolls(node: &Node) -> bool {
    node.traits.contains(Traits::SCROLLABLE) && !node.traits.contains(Traits::EDITABLE)
}

fn holds(Rect { left, top, right, bottom }: Rect, Point { x, y }: Point, margin: i32) -> bool {
    let within = |low: i32, high: i32| low.saturating_sub(margin)..high.saturating_add(margin);
    within(left, right).contains(&x) && within(top, bottom).contains(&y)
}

fn middle(Rect { left, top, right, bottom }: Rect) -> Point {
    Point { x: left.midpoint(right), y: top.midpoint(bottom) }
}

fn area(Node { bounds, .. }: &Node) -> u128 {
    u128::from(bounds.left.abs_diff(bounds.right)) * u128::from(bounds.top.abs_diff(bounds.bottom))
}
