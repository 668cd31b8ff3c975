//! Keeping blocked apps and the owner's secrets out of what a pack is given.

use std::sync::Arc;

use tapgate_android::{NodeFlags, Tree, WindowKind};
use tapgate_sandbox::wit::screen::Snapshot;
use tapgate_sandbox::wit::types::{FailureKind, Point};

use super::Capabilities;
use crate::call::Trace;
use crate::devices::{Link, Reading};
use crate::policy::Refusal;
use crate::{Effect, Result};

/// Draws the notification shade, the lock screen and banners, any of which may show a blocked app's words.
pub(crate) const SYSTEM_UI: &str = "com.android.systemui";

/// What had to be kept out of a tree.
#[derive(Default)]
struct Withheld {
    app: bool,
    secret: bool,
}

impl Capabilities {
    /// `None` is an app that cannot be told.
    pub(super) fn check_app(&self, app: Option<&str>) -> Result<()> {
        self.judge_app(app).map_err(|refusal| self.refuse(refusal))
    }

    pub(super) fn may_see(&self, app: Option<&str>) -> bool {
        self.judge_app(app).is_ok()
    }

    /// The screen now, as a pack may see it. The call remembers it as the tree that it read last.
    pub(super) async fn read_tree(&mut self, link: &Link) -> Result<Arc<Reading>> {
        let tree = self.heed(self.at_phone(link.driver.tree()).await)?;
        self.take_in(link.clone(), tree).await
    }

    pub(super) async fn take_in(&mut self, mut link: Link, mut tree: Tree) -> Result<Arc<Reading>> {
        self.withhold(&mut tree).await?;
        let snapshot = link.observe(tree).await?;
        let is_first_look = self.call.runtime().packs.sights.put(&link.known.id, &snapshot);
        let mut notes = self.call.notes.lock();
        // A write tool's first look is the `before` of its own action.
        if is_first_look && self.tool.manifest.effect == Effect::Read {
            notes.trace.get_or_insert_with(|| Trace::on(&link.known.id));
        }
        if let Some(trace) = &mut notes.trace {
            trace.after = Some(Arc::clone(&snapshot));
        } else if self.tool.manifest.effect == Effect::Write {
            notes.needless = Some(Trace { after: Some(Arc::clone(&snapshot)), ..Trace::on(&link.known.id) });
        }
        drop(notes);
        (self.link, self.read, self.focus_is_known) = (Some(link), Some(Arc::clone(&snapshot)), true);
        Ok(snapshot)
    }

    /// Refuses unless a picture of the screen now would show no blocked app and no secret. It reads the screen
    /// only while the owner has either.
    pub(super) async fn check_fit_to_picture(&self, link: &Link) -> Result<()> {
        let tables = self.call.runtime().tables();
        if !tables.policy.blocks_apps() {
            let front =
                if tables.secrets.is_empty() { None } else { self.heed(link.driver.foreground().await)? };
            if front.is_none_or(|front| tables.secrets.values().all(|secret| secret.app != front.package)) {
                return Ok(());
            }
        }
        let withheld = match self.heed(self.at_phone(link.driver.tree()).await) {
            Ok(mut tree) => self.withhold(&mut tree).await?,
            // A screen that keeps moving has no tree to go by, so the app in front has to do.
            Err(error) if error.kind == FailureKind::Unreadable => {
                let front = self.heed(link.driver.foreground().await)?.map(|app| app.package);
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
        let tree = if link.driver.notices_changes().await { link.driver.tree().await.ok() } else { None };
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
    pub(super) fn may_still_show(&self, snapshot: &Snapshot) -> bool {
        snapshot.nodes.iter().all(|node| self.may_see(Some(&snapshot.windows[node.window as usize].package)))
    }

    async fn withhold(&self, tree: &mut Tree) -> Result<Withheld> {
        let runtime = self.call.runtime();
        let mut withheld = Withheld::default();
        if runtime.tables().policy.blocks_apps() {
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
                        || runtime.tables().policy.blocked_apps.contains(&window.package));
                seen
            });
        }
        for window in &tree.windows {
            runtime.recall_secrets(&window.package).await;
        }
        if runtime.secrets.any() {
            let tables = runtime.tables();
            for window in &mut tree.windows {
                let keeps_secrets = tables.secrets.values().any(|secret| secret.app == window.package);
                for node in &mut window.nodes {
                    let is_field = keeps_secrets && node.flags.contains(NodeFlags::EDITABLE);
                    for text in [&mut node.text, &mut node.description, &mut node.state, &mut node.error] {
                        withheld.secret |= runtime.secrets.mask(text);
                    }
                    withheld.secret |= is_field && runtime.secrets.mask_field(&mut node.text);
                }
            }
            withheld.secret |=
                tree.toasts.iter_mut().fold(false, |masked, toast| runtime.secrets.mask(toast) | masked);
        }
        Ok(withheld)
    }

    fn judge_app(&self, app: Option<&str>) -> Result<(), Refusal> {
        let tables = self.call.runtime().tables();
        tables
            .policy
            .check_app(app.filter(|app| *app != SYSTEM_UI || tables.policy.allowed_apps.contains(SYSTEM_UI)))
    }
}

pub(super) fn app_in_front(snapshot: &Snapshot) -> Option<&str> {
    let active = snapshot.windows.iter().find(|window| window.active).map(|window| window.package.as_str());
    active.or(snapshot.app.as_ref().map(|app| app.package.as_str()))
}
