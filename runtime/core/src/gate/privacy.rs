//! Keeping blocked apps and the owner's secrets out of what a pack is given.

use tapgate_android::{NodeFlags, Rect, ShownWindow, Tree, WindowKind};
use tapgate_devices::{Convert, Link, Reader, Reading};
use tapgate_sandbox::wit::screen::Snapshot;
use tapgate_sandbox::wit::types::{FailureKind, Point};

use super::Gate;
use crate::Result;

/// A window that leaves the system bars their room still covers this much of the display, in percent.
const WHOLE_SCREEN: u64 = 80;

/// What had to be kept out of a tree.
#[derive(Default)]
pub(super) struct Withheld {
    app: bool,
    secret: bool,
    /// Where the windows that were taken out show their text.
    pub areas: Vec<Rect>,
}

impl Gate {
    /// `None` is an app that cannot be told.
    pub fn check_app(&self, app: Option<&str>) -> Result<()> {
        self.call.policy().check_app(app).map_err(|refusal| self.refuse(refusal))
    }

    pub fn may_see(&self, app: Option<&str>) -> bool {
        self.call.policy().check_app(app).is_ok()
    }

    /// Refuses unless a picture of the screen now would show no blocked app and no secret. It reads the screen
    /// only while the owner has either.
    pub(super) async fn check_fit_to_picture(&self, link: &Link) -> Result<()> {
        let tables = self.call.host.store.tables();
        if !tables.policy.blocks_apps() {
            let front = if tables.secrets.is_empty() { None } else { self.front_app(link).await? };
            if front.is_none_or(|front| tables.secrets.values().all(|secret| secret.app != front)) {
                return Ok(());
            }
        }
        let withheld = match self.lease.during(link, link.driver.tree()).await {
            Ok(mut tree) => {
                let mut withheld = self.withhold(&mut tree).await?;
                if !withheld.app && !tree.windows.is_empty() && !link.driver.notices_changes().await {
                    withheld.app = self.shows_blocked_app(link, fills_display(&tree)).await?;
                }
                withheld
            }
            // A screen that keeps moving has no tree to go by, so the app in front and the list of windows have to do.
            Err(error) if error.kind == FailureKind::Unreadable => {
                let front = self.front_app(link).await?;
                self.check_app(front.as_deref())?;
                Withheld {
                    app: self.shows_blocked_app(link, true).await?,
                    secret: tables.secrets.values().any(|secret| Some(&secret.app) == front.as_ref()),
                    ..Withheld::default()
                }
            }
            Err(error) => return Err(error),
        };
        match withheld {
            Withheld { app: true, .. } => {
                Err(self.refuse("a blocked app shows on the screen. `screen` gives the rest as text."))
            }
            Withheld { secret: true, .. } => {
                Err(self.refuse("the screen may show one of the owner's secrets. Use `screen`."))
            }
            _ => Ok(()),
        }
    }

    /// In a split screen, the app under a finger need not be the one in front.
    pub(super) async fn check_clear_of_blocked_apps(&self, link: &Link, points: &[Point]) -> Result<()> {
        if points.is_empty() || !self.call.policy().blocks_apps() {
            return Ok(());
        }
        let reading = async {
            Ok(if link.driver.notices_changes().await { link.driver.tree().await.ok() } else { None })
        };
        let apps: Vec<(String, Option<Rect>)> = match self.lease.during(link, reading).await? {
            Some(tree) => {
                let apps = tree.windows.into_iter().filter(|window| window.kind == WindowKind::Application);
                apps.map(|window| (window.package, Some(window.bounds))).collect()
            }
            None => {
                let apps = self.shown_windows(link).await?.into_iter().filter(|window| window.is_application);
                apps.map(|window| (window.package, window.frame)).collect()
            }
        };
        let holds = |bounds: Rect, Point { x, y }: &Point| {
            (bounds.left..bounds.right).contains(x) && (bounds.top..bounds.bottom).contains(y)
        };
        points.iter().try_for_each(|point| {
            // A window whose place is not known may be anywhere, so those below it count too.
            for (app, bounds) in
                apps.iter().filter(|(_, bounds)| bounds.is_none_or(|bounds| holds(bounds, point)))
            {
                self.check_app(Some(app))?;
                if bounds.is_some() {
                    break;
                }
            }
            // A screen that was off had no window.
            let was_read = |latest: &Reading| {
                latest.nodes.is_empty()
                    || latest.windows.iter().any(|window| holds(window.bounds.convert(), point))
            };
            if apps.is_empty() && !link.latest.as_deref().is_none_or(was_read) {
                return Err(self.refuse(
                    "some apps are blocked, and that point is outside the window that was read last. Look at \
                     `screen`, and choose a point inside it.",
                ));
            }
            Ok(())
        })
    }

    /// The apps that show, where the driver's tree holds only the one in front.
    pub async fn apps_beside_tree(&self) -> Result<impl Iterator<Item = String> + use<>> {
        let windows = match &self.link {
            Some(link) if !link.driver.notices_changes().await => self.shown_windows(link).await?,
            _ => Vec::new(),
        };
        Ok(windows.into_iter().filter(|window| window.is_application).map(|window| window.package))
    }

    /// By the window manager's list. Where that names no app, only a front that `fills` the display is known to be alone.
    async fn shows_blocked_app(&self, link: &Link, fills: bool) -> Result<bool> {
        let policy = self.call.policy();
        if !policy.blocks_apps() {
            return Ok(false);
        }
        let windows = self.shown_windows(link).await?;
        let is_blocked = |window: &ShownWindow| {
            policy.blocked_apps.contains(&window.package)
                || (window.is_application && !self.may_see(Some(&window.package)))
        };
        if !fills && !windows.iter().any(|window| window.is_application) {
            return Err(self.refuse(
                "some apps are blocked, and the phone does not say what shows beside the window in front. `screen` \
                 gives that window as text.",
            ));
        }
        Ok(windows.iter().any(is_blocked))
    }

    async fn shown_windows(&self, link: &Link) -> Result<Vec<ShownWindow>> {
        Reader::new(link.clone(), self.lease.clone()).shown_windows().await
    }

    /// Whether a tree that was read earlier may still be handed out.
    pub fn may_still_show(&self, snapshot: &Snapshot) -> bool {
        let policy = self.call.policy();
        snapshot
            .nodes
            .iter()
            .all(|node| policy.check_app(Some(&snapshot.windows[node.window as usize].package)).is_ok())
    }

    pub(super) async fn withhold(&self, tree: &mut Tree) -> Result<Withheld> {
        let (secrets, policy) = (&self.call.host.secrets, self.call.policy());
        let mut withheld = Withheld::default();
        if policy.blocks_apps() {
            let front =
                tree.windows.iter().find(|window| window.active).map(|window| window.package.as_str());
            if !tree.windows.is_empty() {
                self.check_app(front.filter(|package| !package.is_empty()))?;
            }
            tree.frozen.iter_mut().filter(|app| !self.may_see(Some(app))).for_each(String::clear);
            // A toast does not say whose it is.
            tree.toasts.clear();
            tree.foreground.take_if(|app| !self.may_see(Some(&app.package)));
            tree.windows.retain_mut(|window| {
                let seen = self.may_see(Some(window.package.as_str()).filter(|package| !package.is_empty()));
                if window.kind == WindowKind::Keyboard && !seen {
                    window.nodes.clear();
                    return true;
                }
                withheld.app |= !seen
                    && (window.kind == WindowKind::Application
                        || policy.blocked_apps.contains(&window.package));
                match window.kind {
                    _ if seen => {}
                    // An overlay may span the screen, and be seen through.
                    WindowKind::Overlay => {
                        let labels = window.nodes.iter().filter(|node| !node.text.is_empty());
                        withheld.areas.extend(labels.map(|node| node.bounds));
                    }
                    _ => withheld.areas.push(window.bounds),
                }
                seen
            });
        }
        for window in &tree.windows {
            secrets.recall(&window.package).await;
        }
        if secrets.any() {
            let tables = self.call.host.store.tables();
            for window in &mut tree.windows {
                let keeps_secrets = tables.secrets.values().any(|secret| secret.app == window.package);
                for node in &mut window.nodes {
                    let is_field = keeps_secrets && node.flags.contains(NodeFlags::EDITABLE);
                    for text in [&mut node.text, &mut node.description, &mut node.state, &mut node.error] {
                        withheld.secret |= secrets.mask(text);
                    }
                    withheld.secret |= is_field && secrets.mask_field(&mut node.text);
                }
            }
            withheld.secret |=
                tree.toasts.iter_mut().fold(false, |masked, toast| secrets.mask(toast) | masked);
        }
        Ok(withheld)
    }
}

fn fills_display(tree: &Tree) -> bool {
    let mut apps = tree.windows.iter().filter(|window| window.kind == WindowKind::Application);
    apps.any(|window| 100 * window.bounds.area() >= WHOLE_SCREEN * tree.display.bounds().area())
}
