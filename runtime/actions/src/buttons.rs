//! Which of the things that an input may press are buttons that spend money. In doubt a thing is a button.

use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::screen::{Node, Traits, WindowKind};
use tapgate_sandbox::wit::types::{Point, Rect};
use tapgate_shared::PICTURE_TEXT;

use crate::money::{Words, has_price};
use crate::step::{Contact, TOUCH_SLOP, is_upright};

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
                    controls.extend(screen.layout().views_at((at.x, at.y)).filter(|node| is_control(&screen.nodes[*node])));
                }
                controls.into_iter().any(|control| self.spends(Touch::At(at), control))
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
            (labels.len() <= MOST_LABELS_WITH_PRICE && labels.iter().any(|label| has_price(label)))
                || labels.iter().any(|label| self.words.are_in(label))
                || self.words.name(&node.id)
        } else {
            // Some toolkits mark nothing as taking taps.
            let marks_nothing = || !self.screen.nodes.iter().any(is_control);
            labels.retain(|label| label.chars().count() <= LONGEST_PLAIN_LABEL);
            labels.iter().any(|label| self.words.are_in(label) || (has_price(label) && marks_nothing()))
        }
    }

    /// The enter key may do what any button of its form does. A list of results below a search is no part of that.
    fn form_spends(&self) -> bool {
        let screen = self.screen;
        let own_list = screen.focused_field().and_then(|field| self.row_of(field)).map(|(list, _)| list);
        (0..screen.nodes.len()).any(|place| {
            let node = &screen.nodes[place];
            is_control(node)
                && screen.windows[node.window as usize].kind == WindowKind::Application
                && self.row_of(place).is_none_or(|(list, _)| Some(list) == own_list)
                && self.spends(Touch::At(middle(node.bounds)), place)
        })
    }

    /// A thumb has no label of its own, so a sideways stroke is judged by the labels that are level with it.
    fn slides_to_pay(&self, start: Point, end: Point) -> bool {
        let screen = self.screen;
        let under: Vec<usize> = screen.layout().views_at((start.x, start.y)).collect();
        if is_upright(start, end) {
            let labels = Touch::At(start).labels(screen);
            return !under.iter().any(|node| scrolls(&screen.nodes[*node]))
                && labels.iter().any(|label| self.words.are_in(label));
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
        // Compose gives a button's class to a child that has no label.
        let mut children = nodes[place + 1..].iter().take_while(|inner| inner.parent >= Some(place as u32));
        let id = node.id.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        if node.class.ends_with("Button")
            || children
                .any(|inner| inner.class.ends_with("Button") && !inner.traits.contains(Traits::CLICKABLE))
            || ["button", "btn"].iter().any(|word| id.contains(word))
        {
            return false;
        }
        let package = &self.screen.windows[node.window as usize].package;
        let is_whole_row =
            |(_, row): (usize, usize)| !is_control(node) || 2 * area(node) >= area(&nodes[row]);
        node.traits.contains(Traits::LONG_CLICKABLE)
            || package.contains("launcher")
            || self.row_of(place).is_some_and(is_whole_row)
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
