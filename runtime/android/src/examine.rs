//! A harmless trial of both drivers on one phone, fit for a public bug report.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::helper::{HelperDriver, Outcome};
use crate::shell::ShellDriver;
use crate::slot::Slot;
use crate::timing::Deadline;
use crate::{
    ANSWER_LIMIT, Display, Driver, Error, Identity, Picture, PictureRequest, Result, Transport, Tree,
};

/// Holds counts and sizes, never anything that the screen says.
#[derive(Clone, Debug, Default)]
pub struct Examination {
    pub steps: Vec<ExaminedStep>,
    /// Where the two drivers' answers differ, in whole sentences.
    pub disagreements: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ExaminedStep {
    pub driver: &'static str,
    pub step: &'static str,
    pub took: Duration,
    pub outcome: Result<String>,
}

/// The size of a default screenshot.
const PICTURE_SIDE: u32 = 1024;

/// Only reads, though it leaves the helper's jar on the phone. Any other driver's helper must have exited.
pub async fn examine(transport: Transport, identity: &Identity) -> Examination {
    let mut examination = Examination::default();
    let request = PictureRequest { max_side: PICTURE_SIDE, ..PictureRequest::default() };
    let slot = Slot::default();

    let shell = ShellDriver::new(transport.clone(), identity.api, slot.clone(), "under examination");
    let by_shell = examination.read("shell", shell.display(), shell.tree(), shell.picture(&request)).await;

    let helper = HelperDriver::new(transport, identity, slot.clone(), ANSWER_LIMIT);
    let start = alone(|deadline| helper.start(deadline));
    if examination.time("helper", "start", start, |()| "started".to_owned()).await.is_some() {
        let display = alone(|deadline| helper.own_display(deadline));
        let tree = alone(|deadline| helper.own_tree(deadline));
        let picture = alone(|deadline| helper.own_picture(&request, deadline));
        examination.disagreements =
            compare(&by_shell, &examination.read("helper", display, tree, picture).await);
    }
    // The slot comes free once the helper has exited.
    drop(helper);
    slot.take().await.finish();
    examination
}

#[derive(Default)]
struct Readings {
    display: Option<Display>,
    tree: Option<Tree>,
    picture: Option<Picture>,
}

impl Examination {
    async fn read(
        &mut self,
        driver: &'static str,
        display: impl Future<Output = Result<Display>>,
        tree: impl Future<Output = Result<Tree>>,
        picture: impl Future<Output = Result<Picture>>,
    ) -> Readings {
        Readings {
            display: self.time(driver, "display", display, describe_display).await,
            tree: self.time(driver, "tree", tree, describe_tree).await,
            picture: self.time(driver, "picture", picture, describe_picture).await,
        }
    }

    async fn time<T>(
        &mut self,
        driver: &'static str,
        step: &'static str,
        work: impl Future<Output = Result<T>>,
        describe: fn(&T) -> String,
    ) -> Option<T> {
        let began = Instant::now();
        let result = work.await;
        let (took, outcome) = (began.elapsed(), result.as_ref().map(describe).map_err(Error::clone));
        self.steps.push(ExaminedStep { driver, step, took, outcome });
        result.ok()
    }
}

/// The helper's own answer, with no falling back. Its time begins when the future is first polled.
async fn alone<T, Work>(work: impl FnOnce(Deadline) -> Work) -> Result<T>
where
    Work: Future<Output = Result<Outcome<T>>>,
{
    match work(Deadline::from_now()).await? {
        Outcome::Done(value) => Ok(value),
        Outcome::Declined(reason) => {
            Err(Error::failed(format!("The shell driver would be used ({reason}).")))
        }
    }
}

fn compare(shell: &Readings, helper: &Readings) -> Vec<String> {
    let mut disagreements = Vec::new();
    let mut differ = |what: &str, answers: Option<(String, String)>| {
        if let Some((shell, helper)) = answers.filter(|(shell, helper)| shell != helper) {
            disagreements
                .push(format!("The {what} is {shell} to the shell driver, but {helper} to the helper."));
        }
    };
    let [displays, sizes] = [
        |readings: &Readings| readings.display.as_ref().map(describe_display),
        |readings: &Readings| {
            readings.picture.as_ref().map(|picture| format!("{}x{}", picture.width, picture.height))
        },
    ]
    .map(|describe| describe(shell).zip(describe(helper)));
    differ("display", displays);
    differ("picture", sizes);
    if let (Some(shell), Some(helper)) = (&shell.tree, &helper.tree) {
        let package = |tree: &Tree| tree.foreground.as_ref().map(|foreground| foreground.package.clone());
        if package(shell) != package(helper) {
            disagreements.push("The drivers name different apps as the one in front.".to_owned());
        }
        // The helper sees every window and a dump only one, so only this direction counts.
        let dumped = labels(shell);
        if let missing @ 1.. = dumped.difference(&labels(helper)).count() {
            disagreements.push(format!(
                "The helper's tree lacks {missing} of the dump's {} labels. A screen that changed meanwhile \
                 explains a few.",
                dumped.len()
            ));
        }
    }
    disagreements
}

fn labels(tree: &Tree) -> HashSet<&str> {
    let nodes = tree.windows.iter().flat_map(|window| &window.nodes);
    nodes
        .flat_map(|node| [&node.text[..], &node.description, &node.hint])
        .filter(|label| !label.is_empty())
        .collect()
}

fn describe_display(Display { width, height, rotation, awake, locked }: &Display) -> String {
    let (awake, locked) =
        (if *awake { "awake" } else { "asleep" }, if *locked { "locked" } else { "unlocked" });
    format!("{width}x{height}, rotation {rotation}, {awake}, {locked}")
}

fn describe_tree(tree: &Tree) -> String {
    let nodes: usize = tree.windows.iter().map(|window| window.nodes.len()).sum();
    format!("windows: {}, nodes: {nodes}, labels: {}", tree.windows.len(), labels(tree).len())
}

fn describe_picture(Picture { jpeg, width, height, .. }: &Picture) -> String {
    format!("{width}x{height}, {} KB", jpeg.len().div_ceil(1000))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{nodes, parse_dump};

    fn readings(width: u32, package: &str, text: &str) -> Readings {
        let dump = format!("<hierarchy><node package='{package}' text='{text}'/></hierarchy>");
        let windows = parse_dump(dump.as_bytes()).unwrap();
        let tree = Tree { foreground: nodes::foreground(&windows), windows, ..Tree::default() };
        Readings { display: Some(Display { width, ..Display::default() }), tree: Some(tree), picture: None }
    }

    #[test]
    fn disagreements_hold_nothing_from_the_screen() {
        let shell = readings(720, "secret.bank", "secret balance");
        assert!(compare(&shell, &shell).is_empty());
        assert!(compare(&shell, &Readings::default()).is_empty());
        let found = compare(&shell, &readings(1080, "secret.chat", "secret message"));
        assert_eq!(found.len(), 3);
        assert!(!found.concat().contains("secret"), "{found:?}");
    }
}
