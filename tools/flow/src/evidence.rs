//! Telling of each step, with what the phone showed and logged, and without secrets.

use std::rc::Rc;
use std::time::Duration;

use tapgate_flows::journal::{Ending, Entry, MASK, Outcome, Secrets};
use tapgate_flows::paths;
use tapgate_host_api::host::logs::{self, Level, Query};
use tapgate_host_api::host::screen::PictureRequest;
use tapgate_host_api::{Detail, Screen, host};

use crate::watch::Watch;

/// Large enough to read, at about 30 KB.
const PICTURE_SIDE: u32 = 800;
/// A step's newest lines, about a hundred.
const LOG_BYTES: u32 = 12_000;
/// A client's reply has to stay small, however long the flow.
const MOST_REMARKS: usize = 30;

#[derive(Default)]
pub struct Evidence {
    /// `tapgate test` runs this, and takes its notes.
    pub is_for_owner: bool,
    /// How many steps have begun.
    pub steps: usize,
    pub secrets: Secrets,
    /// What a client is told beside the verdict.
    pub remarks: Vec<String>,
    /// Where the lines that no step has taken begin.
    pub log_mark: String,
    keeps_all: bool,
    /// For the present step.
    said: Vec<String>,
    /// The last picture, with the screen that it shows.
    picture: Option<(Rc<Screen>, Vec<u8>)>,
}

pub struct Heading {
    pub title: String,
    pub path: String,
    pub line: usize,
    /// Those have the evidence.
    pub holds_steps: bool,
}

impl Evidence {
    pub fn for_client() -> Self {
        Self::default()
    }

    pub fn for_owner(keeps_all: bool) -> Self {
        Self { is_for_owner: true, keeps_all, ..Self::default() }
    }

    pub fn note(&self, entry: &Entry, attachment: &[u8]) {
        if self.is_for_owner {
            host::trial::note(&serde_json::json!(entry).to_string(), attachment);
        }
    }

    pub fn keep_secret(&mut self, secret: &str) {
        if self.secrets.add(secret) {
            self.note(&Entry::Secret(secret.into()), &[]);
        }
    }

    /// Adds a line to what the present step says.
    pub fn say(&mut self, line: String) {
        self.said.push(line);
    }

    pub fn begin(&mut self, heading @ Heading { title, path, line, .. }: &Heading) {
        host::report::progress(self.steps as u32, None, &self.secrets.masked(&heading.to_string()));
        self.steps += 1;
        self.note(&Entry::Began { title: title.clone(), path: path.clone(), line: *line }, &[]);
    }

    pub fn end(
        &mut self,
        heading: &Heading,
        (outcome, why, time): (Outcome, &str, Duration),
        watch: &mut Watch,
        app: Option<&str>,
    ) {
        let mut said = std::mem::take(&mut self.said);
        if !why.is_empty() && (self.is_for_owner || outcome == Outcome::Warned) {
            said.push(why.into());
        }
        let message = said.join("\n");
        if !self.is_for_owner {
            let is_told = !message.is_empty() && self.remarks.len() < MOST_REMARKS;
            return self
                .remarks
                .extend(is_told.then(|| self.secrets.masked(&format!("{heading}: {message}"))));
        }
        let mut ending =
            Ending { outcome, milliseconds: time.as_millis() as u64, message, ..Ending::default() };
        let is_wanted =
            if outcome == Outcome::Failed { !why.is_empty() } else { self.keeps_all && !heading.holds_steps };
        // What the phone cannot give is left out: that is no reason to fail a test.
        let screen = is_wanted.then(|| watch.look().ok()).flatten();
        ending.outline =
            screen.as_ref().map(|screen| self.masked(screen).outline(Detail::default())).unwrap_or_default();
        if is_wanted && self.keeps_all {
            ending.log = app.and_then(|app| self.new_lines(app)).unwrap_or_default();
        }
        let picture =
            screen.filter(|_| self.keeps_all).map(|screen| self.picture_of(screen, outcome)).transpose();
        let picture = picture.unwrap_or_else(|why| {
            ending.outline += &format!("\nNo picture: {why}");
            None
        });
        self.note(&Entry::Ended(ending), &picture.unwrap_or_default());
    }

    /// An outline cuts a long text short, and what is left of a secret would not be known again.
    pub fn masked(&self, screen: &Rc<Screen>) -> Rc<Screen> {
        if !self.shows_secret(screen) {
            return Rc::clone(screen);
        }
        let mut snapshot = screen.snapshot().clone();
        let labels = snapshot
            .nodes
            .iter_mut()
            .flat_map(|node| [&mut node.text, &mut node.description, &mut node.hint]);
        labels.chain(&mut snapshot.toasts).for_each(|text| *text = self.secrets.masked(text));
        Rc::new(Screen::new(snapshot))
    }

    fn shows_secret(&self, screen: &Screen) -> bool {
        let labels = screen.nodes().iter().flat_map(|node| node.labels());
        labels
            .chain(screen.snapshot().toasts.iter().map(String::as_str))
            .any(|text| self.secrets.are_in(text))
    }

    fn picture_of(&mut self, screen: Rc<Screen>, outcome: Outcome) -> Result<Vec<u8>, String> {
        if self.shows_secret(&screen) {
            return Err(format!("the screen shows a secret, {MASK} above."));
        }
        if let Some((_, jpeg)) = self
            .picture
            .as_ref()
            .filter(|(shown, _)| Rc::ptr_eq(shown, &screen) && outcome != Outcome::Failed)
        {
            return Ok(jpeg.clone());
        }
        let request = PictureRequest { max_side: PICTURE_SIDE, crop: None, marks: Vec::new() };
        let jpeg = host::screen::capture(&request).map_err(|error| error.message)?.jpeg;
        Ok(self.picture.insert((screen, jpeg)).1.clone())
    }

    fn new_lines(&mut self, app: &str) -> Option<String> {
        let query = Query {
            package: Some(app.into()),
            pattern: None,
            since: Some(self.log_mark.clone()),
            budget: LOG_BYTES,
        };
        let (entries, extent) = logs::entries(&query, Level::Verbose).ok()?;
        self.log_mark = extent.mark;
        let older = (extent.left_out > 0).then(|| format!("Older lines left out: {}.", extent.left_out));
        Some(Vec::from_iter(older.into_iter().chain(entries.iter().map(logs::Entry::line))).join("\n"))
    }
}

impl Heading {
    pub fn of_the_end() -> Self {
        Self { title: "the end of the test".into(), path: String::new(), line: 0, holds_steps: false }
    }
}

impl std::fmt::Display for Heading {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            0 => formatter.write_str(&self.title),
            line => write!(formatter, "{}:{line}, {}", paths::name(&self.path), self.title),
        }
    }
}
