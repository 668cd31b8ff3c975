//! A flow as it was read. Any `String` in it may still hold `${…}`.

use std::rc::Rc;

pub type Variables = Vec<(String, String)>;

#[derive(Debug, Default)]
pub struct Flow {
    pub path: String,
    pub app: String,
    pub name: Option<String>,
    pub tags: Vec<String>,
    /// For the JUnit report.
    pub properties: Variables,
    pub env: Variables,
    pub on_start: Vec<Command>,
    pub commands: Vec<Command>,
    pub on_complete: Vec<Command>,
}

#[derive(Debug)]
pub struct Command {
    pub action: Action,
    /// The command much as it was written, on one line.
    pub title: String,
    pub label: Option<String>,
    pub path: Rc<str>,
    pub line: usize,
    /// Its failure is only a warning.
    pub optional: bool,
}

#[derive(Debug)]
pub enum Action {
    Tap(Tap),
    Swipe(Swipe),
    ScrollUntilVisible(Search),
    Key(u32),
    HideKeyboard,
    Input(String),
    /// With the `faker` call that makes it.
    InputRandom(String),
    Erase(i32),
    Copy(Selector),
    SetClipboard(String),
    Paste,
    Assert {
        condition: Condition,
        timeout: Option<String>,
    },
    AssertDarkMode(bool),
    AssertScreenshot {
        path: String,
        threshold: String,
        crop: Option<Selector>,
    },
    TakeScreenshot {
        path: String,
        crop: Option<Selector>,
    },
    StartRecording(String),
    StopRecording,
    AwaitStillness(Option<String>),
    Launch(Launch),
    Stop(String),
    Kill(String),
    Clear(String),
    SetPermissions {
        app: String,
        permissions: Variables,
    },
    OpenLink {
        link: String,
        in_browser: bool,
        verifies: bool,
    },
    SetLocation([String; 2]),
    Travel {
        points: Vec<[f64; 2]>,
        speed: f64,
    },
    SetOrientation(String),
    /// With no value, it is toggled.
    SetAirplaneMode(Option<bool>),
    SetDarkMode(Option<bool>),
    AddMedia(Vec<String>),
    Evaluate(String),
    RunScript {
        path: String,
        source: String,
        env: Variables,
        condition: Condition,
    },
    RunFlow {
        flow: Rc<Flow>,
        env: Variables,
        condition: Condition,
    },
    Retry {
        flow: Rc<Flow>,
        env: Variables,
        retries: String,
    },
    Repeat {
        flow: Rc<Flow>,
        times: Option<String>,
        condition: Condition,
    },
    /// It does nothing on Android, or is never reached there. The reader has said so.
    Nothing,
}

#[derive(Debug, Default)]
pub struct Tap {
    pub selector: Option<Selector>,
    /// In the element if there is one, and otherwise on the screen.
    pub point: Option<String>,
    pub is_long: bool,
    pub count: u32,
    pub delay_ms: u32,
    pub retries_if_unchanged: bool,
    pub settle_ms: Option<u32>,
    /// It looks for its element for a shorter time.
    pub is_optional: bool,
}

#[derive(Debug)]
pub struct Swipe {
    pub stroke: Stroke,
    pub duration_ms: u32,
    pub settle_ms: Option<u32>,
}

#[derive(Debug)]
pub enum Stroke {
    /// The way that the finger goes.
    Across(Direction),
    From(Box<Selector>, Option<String>, Direction),
    Between(String, String),
}

#[derive(Debug)]
pub struct Search {
    pub selector: Selector,
    /// The way that the finger goes.
    pub direction: Direction,
    pub timeout: String,
    pub speed: String,
    pub centres: bool,
    pub settle_ms: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Debug)]
pub struct Launch {
    pub app: String,
    pub clears: bool,
    pub stops: bool,
    pub permissions: Option<Variables>,
    pub arguments: Vec<(String, serde_json::Value)>,
}

/// It holds when all of its parts do.
#[derive(Debug, Default)]
pub struct Condition {
    pub is_for_another_platform: bool,
    pub script: Option<String>,
    pub visible: Option<Box<Selector>>,
    pub not_visible: Option<Box<Selector>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector {
    pub text: Option<String>,
    pub id: Option<String>,
    pub index: Option<String>,
    pub width: Option<i32>,
    pub height: Option<i32>,
    pub tolerance: i32,
    pub traits: Vec<Trait>,
    pub states: Vec<(State, bool)>,
    pub relations: Vec<(Relation, Selector)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trait {
    Text,
    Square,
    LongText,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Enabled,
    Selected,
    Checked,
    Focused,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Below,
    Above,
    LeftOf,
    RightOf,
    ContainsChild,
    ContainsDescendant,
    ChildOf,
}

impl Command {
    pub fn holds_steps(&self) -> bool {
        matches!(self.action, Action::RunFlow { .. } | Action::Retry { .. } | Action::Repeat { .. })
    }
}

impl Flow {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(crate::paths::stem(&self.path))
    }
}

/// The quarter turns for one of `setOrientation`'s words.
pub fn quarter_turns(orientation: &str) -> Result<usize, String> {
    let written = orientation.to_lowercase().replace('_', "");
    ["portrait", "landscapeleft", "upsidedown", "landscaperight"].iter().position(|word| *word == written).ok_or_else(|| {
        format!("{orientation:?} is no orientation. Write PORTRAIT, LANDSCAPE_LEFT, LANDSCAPE_RIGHT or UPSIDE_DOWN.")
    })
}

/// The numbers of `50%, 20%` or `100, 200`, and whether they are percentages.
pub fn coordinates(point: &str) -> Result<([i32; 2], bool), String> {
    let (is_relative, plain) = (point.contains('%'), point.replace('%', ""));
    let numbers: Option<Vec<i32>> = plain.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, ..]) if !is_relative || [x, y].iter().all(|percent| (0..=100).contains(percent)) => {
            Ok(([x, y], is_relative))
        }
        _ => Err(format!(
            "{point:?} is no point. Write two whole numbers, as in \"100, 200\" or \"50%, 90%\"."
        )),
    }
}
