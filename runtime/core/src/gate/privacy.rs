//! Keeping blocked apps and the owner's secrets out of what a pack is given.

use tapgate_android::{NodeFlags, Tree, WindowKind};
use tapgate_devices::Link;
use tapgate_sandbox::wit::screen::Snapshot;
use tapgate_sandbox::wit::types::{FailureKind, Point};

use super::Gate;
use crate::Result;

/// What had to be kept out of a tree.
#[derive(Default)]
pub(super) struct Withheld {
    app: bool,
    secret: bool,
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
            Ok(mut tree) => self.withhold(&mut tree).await?,
            // A screen that keeps moving has no tree to go by, so the app in front has to do.
            Err(error) if error.kind == FailureKind::Unreadable => {
                let front = self.front_app(link).await?;
                self.check_app(front.as_deref())?;
                Withheld {
                    app: false,
                    secret: tables.secrets.values().any(|secret| Some(&secret.app) == front.as_ref()),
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

    /// In a split screen, the app under a finger need not be the one in front. A driver that is slow to read
    /// shows only the one in front, so it is not asked.
    pub(super) async fn check_clear_of_blocked_apps(&self, link: &Link, points: &[Point]) -> Result<()> {
        if points.is_empty() || !self.call.policy().blocks_apps() {
            return Ok(());
        }
        let reading = async {
            Ok(if link.driver.notices_changes().await { link.driver.tree().await.ok() } else { None })
        };
        let tree = self.lease.during(link, reading).await?;
        let apps = tree
            .iter()
            .flat_map(|tree| &tree.windows)
            .filter(|window| window.kind == WindowKind::Application);
        points.iter().try_for_each(|Point { x, y }| {
            let holds = |bounds: &tapgate_android::Rect| {
                (bounds.left..bounds.right).contains(x) && (bounds.top..bounds.bottom).contains(y)
            };
            apps.clone()
                .find(|window| holds(&window.bounds))
                .map_or(Ok(()), |window| self.check_app(Some(&window.package)))
        })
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
