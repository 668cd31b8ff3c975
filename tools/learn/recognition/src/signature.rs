//! All that is kept of a screen's looks.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};
use tapgate_host_api::Screen;
use tapgate_host_api::text::folded;

use crate::marks::{self, Marks, hash, mark, outside, sample, shared, tab_mark, words};
use crate::page::{self, in_front, list_around, without_badge, without_count};
use crate::parts::{ALL_LABELS, FRAME_LABELS, PARTS, parts};
use crate::{Distances, FITTED, Shape};

/// Two captures of a screen have more ids in common than not, with room for a few views that come and go.
const LEAST_SHARED: f64 = 0.6;

/// An open drawer adds only a few ids to those of its page.
const LEAST_SHARED_WITH_A_MENU: f64 = 0.9;

/// Is added to the size of a set, since one mark of one says less than ten of ten.
const FEW_MARKS: f32 = 2.0;

/// One capture, or a known screen with what its visits have taught.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub app: String,
    /// A hash of the fixed title, a web page's title and the chosen tabs. Screens are filed under it.
    pub kind: u32,
    #[serde(default, deserialize_with = "title_unless_null")]
    pub title: Option<String>,
    /// As it was at the last visit.
    #[serde(default, skip_serializing_if = "Shape::is_browsable")]
    pub shape: Shape,
    #[serde(flatten)]
    certain: Certain,
    /// For each part, the marks that every visit has shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steady: Vec<Marks>,
    /// For each part, the marks of the first visit that a later one lacked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    content: Vec<Marks>,
    layout: Marks,
    /// Version 0.1.0 kept these in place of the parts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Marks,
    /// Every label of a capture, hashed as those are.
    #[serde(skip)]
    all_labels: Marks,
}

/// What tells two screens apart whatever else they share. A wrong split costs little, and a wrong merge misleads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Certain {
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tabs: Marks,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    floating: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    menu: bool,
}

impl Signature {
    /// `None` for a screen that is dark, locked or blank.
    pub fn of(screen: &Screen) -> Option<Self> {
        if !screen.display().awake || screen.display().locked {
            return None;
        }
        let nodes = screen.nodes();
        let front: Vec<usize> = in_front(screen).collect();
        let window = screen.window_of(*front.first()?);
        let mut frame = front.clone();
        frame.retain(|node| list_around(screen, *node).is_none());
        let title = page::title(screen, &frame);
        let label = |node: usize| nodes[node].labels().next().map(without_count);
        let selected = page::selected(screen, &front);
        let web_pages = front.iter().copied().filter(|node| nodes[*node].class.ends_with("WebView"));
        let heading = title.filter(|title| page::is_fixed(screen, *title));
        let titles = heading.into_iter().chain(web_pages);
        let tabs = tab_marks(screen, &selected);
        let app = screen.snapshot().app.as_ref().filter(|app| app.package == window.package);
        // Android titles a window with its activity's label.
        let activity = app.and_then(|app| app.activity.as_deref()).unwrap_or(&window.title);
        let labels = front.iter().filter_map(|node| nodes[*node].labels().next());
        let mut all_labels: Marks =
            labels.map(|label| marks::first_mark(&folded(without_count(label)))).collect();
        all_labels.sort_unstable();
        Some(Self {
            app: window.package.clone(),
            kind: kind(
                titles.filter_map(label).chain(BTreeSet::from_iter(selected.iter().map(|(_, label)| *label))),
            ),
            title: title.and_then(label).map(Into::into),
            shape: Shape::of(screen, &front, !tabs.is_empty()),
            certain: Certain {
                activity: words(activity),
                heading: heading.and_then(label).map(|title| mark(&folded(title))),
                tabs: tabs.clone(),
                floating: page::is_floating(screen),
                menu: page::is_menu(screen, &front),
            },
            steady: parts(screen, &front, title.and_then(label), &tabs),
            layout: marks::layout(frame.iter().map(|node| &nodes[*node])),
            all_labels,
            ..Self::default()
        })
    }

    /// The id of the screen of which this is the first capture.
    pub fn id(&self) -> String {
        format!(
            "{:012x}",
            hash(&format!("{:?}", (&self.app, self.kind, &self.certain, &self.steady, &self.layout))) >> 16
        )
    }

    /// Whether `capture` shows this screen.
    pub fn fits(&self, capture: &Self) -> bool {
        FITTED.likeness(self, capture).is_some()
    }

    /// Takes in another visit: what it lacks of the earlier ones is content, and is not missed again.
    pub fn learn(&mut self, capture: &Self) {
        if self.has_no_parts() {
            *self = Self { kind: self.kind, title: self.title.take(), ..capture.clone() };
        }
        self.shape = capture.shape;
        self.content.resize(self.steady.len(), Marks::new());
        for ((steady, content), seen) in self.steady.iter_mut().zip(&mut self.content).zip(&capture.steady) {
            content.extend(steady.extract_if(.., |mark| !seen.contains(mark)));
            content.sort_unstable();
        }
        // A title that had scrolled away at the first visit must still tell this page from its siblings.
        let (mine, theirs) = (&mut self.certain, &capture.certain);
        (mine.activity, mine.heading) = (mine.activity.or(theirs.activity), mine.heading.or(theirs.heading));
        if mine.tabs.is_empty() {
            mine.tabs.clone_from(&theirs.tabs);
        }
    }

    /// Whether `capture` is certainly of another screen.
    pub(crate) fn rules_out(&self, capture: &Self) -> bool {
        self.app != capture.app || self.certain.contradicts(&capture.certain)
    }

    pub fn distances(&self, capture: &Self) -> Distances {
        let part = |part: usize| {
            [&self.steady, &self.content, &capture.steady]
                .map(|parts| parts.get(part).map_or(&[][..], Vec::as_slice))
        };
        // Squared, so that one part that is replaced outweighs a little change in many.
        let share = |count: usize, of: &[u16]| (count as f32 / (of.len() as f32 + FEW_MARKS)).powi(2);
        let changes = (0..PARTS.len()).map(part).flat_map(|[steady, content, seen]| {
            let (gone, new) =
                (share(outside(steady, &[seen]), steady), share(outside(seen, &[steady, content]), seen));
            [gone.min(new), gone.max(new)]
        });
        let scarcity = |[steady, _, seen]: [&[u16]; 3]| {
            FEW_MARKS / (FEW_MARKS + (steady.len() - outside(steady, &[seen])) as f32)
        };
        let doubts = [
            f32::from(!self.certain.confirms(&capture.certain)),
            scarcity(part(FRAME_LABELS)),
            scarcity(part(ALL_LABELS)),
        ];
        let mut all = changes.chain(doubts);
        std::array::from_fn(|_| all.next().unwrap_or_default())
    }

    /// Whether scrolling can have made `later` of this screen: its title may go, but no other may come.
    pub fn may_scroll_to(&self, later: &Self) -> bool {
        self.fits(later)
            || (self.app == later.app
                && shared(&self.layout, &later.layout) >= LEAST_SHARED
                && (self.kind == later.kind || self.title.is_none() || later.title.is_none()))
    }

    pub fn is_titled(&self, wanted: &str) -> bool {
        self.title.as_ref().is_some_and(|title| folded(title) == folded(wanted))
    }

    /// Whether the tab with this label is a chosen one.
    pub fn is_on_tab(&self, label: &str) -> bool {
        let tab = without_badge(label);
        tab_mark(label).is_some_and(|tab| self.certain.tabs.contains(&tab))
            || (self.has_no_parts()
                && [kind([tab]), kind(self.title.as_deref().into_iter().chain([tab]))].contains(&self.kind))
    }

    /// Whether the two differ in their headings, or in at least this many labels.
    pub fn differs_from(&self, other: &Self, labels: usize) -> bool {
        let Some((mine, theirs)) = self.steady.get(ALL_LABELS).zip(other.steady.get(ALL_LABELS)) else {
            return self.kind != other.kind;
        };
        self.certain.heading != other.certain.heading
            || outside(mine, &[theirs]) + outside(theirs, &[mine]) >= labels
    }

    pub fn is_menu(&self) -> bool {
        self.certain.menu
    }

    pub fn is_dialog(&self) -> bool {
        self.certain.floating && !self.certain.menu
    }

    /// A hash of all the labels of a capture, numbers aside.
    pub fn wording(&self) -> u32 {
        (hash(&format!("{:?}", self.steady.get(ALL_LABELS))) >> 16) as u32
    }

    /// Whether version 0.1.0 stored it, and it has not been visited since.
    pub(crate) fn has_no_parts(&self) -> bool {
        self.steady.is_empty()
    }

    pub(crate) fn likeness_as_first_released(&self, capture: &Self) -> Option<f32> {
        let labels =
            1.0 - outside(&self.labels, &[&capture.all_labels]) as f64 / self.labels.len().max(1) as f64;
        let layout = shared(&self.layout, &capture.layout);
        let least = if capture.is_menu() { LEAST_SHARED_WITH_A_MENU } else { LEAST_SHARED };
        ((&self.app, self.kind) == (&capture.app, capture.kind) && layout >= least && labels >= LEAST_SHARED)
            .then_some((layout + labels) as f32)
    }
}

impl Certain {
    fn confirms(&self, other: &Self) -> bool {
        (self.heading.is_some() && self.heading == other.heading)
            || (!self.tabs.is_empty() && self.tabs == other.tabs)
    }

    fn contradicts(&self, other: &Self) -> bool {
        let differ = |a: Option<u16>, b: Option<u16>| a.zip(b).is_some_and(|(a, b)| a != b);
        // A strip of tabs may scroll out of sight, so only another choice counts.
        let other_tab = outside(&self.tabs, &[&other.tabs]) > 0 && outside(&other.tabs, &[&self.tabs]) > 0;
        other_tab
            || differ(self.activity, other.activity)
            || differ(self.heading, other.heading)
            || (self.floating, self.menu) != (other.floating, other.menu)
    }
}

/// A page may have a tab "Home" in each of two strips, so a second one gets a mark of its own.
fn tab_marks(screen: &Screen, selected: &[(usize, &str)]) -> Marks {
    let mut tabs: Vec<(usize, u16)> = Vec::new();
    for (tab, label) in selected.iter().filter(|(tab, _)| !page::peers(screen, *tab).is_empty()) {
        let Some(mark) = tab_mark(label) else { continue };
        let is_second =
            tabs.iter().any(|(first, other)| *other == mark && !screen.subtree(*first).contains(tab));
        tabs.push((*tab, if is_second { !mark } else { mark }));
    }
    sample(tabs.into_iter().map(|(_, mark)| mark))
}

fn kind<'a>(names: impl IntoIterator<Item = &'a str>) -> u32 {
    hash(&folded(&Vec::from_iter(names).join(" | "))) as u32
}

fn title_unless_null<'de, D: Deserializer<'de>>(stored: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(stored)?.filter(|title| !page::is_null(title)))
}
