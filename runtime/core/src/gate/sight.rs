//! Reading the text of a screen's picture where its tree is silent. Blocks and secrets hold for that text too.

use std::time::{Duration, Instant};

use tapgate_android::{self as android, Picture, PictureRequest, Rect, Tree};
use tapgate_devices::{Backdrop, Link, add_lines, areas_to_read, bare_tree};
use tapgate_ocr::Models;
use tapgate_sandbox::wit::sight::Recognition;
use tapgate_sandbox::wit::types::FailureKind;
use tapgate_shared::manifest::Capability;

use super::deciding::Access;
use super::{About, Gate, Intent};
use crate::call::Place;
use crate::{Effect, Error, Result};

/// The largest that a phone gives. Small text needs it.
const READING_SIDE: u32 = 1568;
/// Several pixels for each cell of a glance.
const GLANCE_SIDE: u32 = 192;

/// A picture that took longer to read is no longer fresh enough to touch by.
const FRESH: Duration = Duration::from_millis(200);

const NO_MODELS: &str =
    "Text cannot be read from pictures yet. The phone's owner can run `tapgate ocr install`.";

impl Gate {
    /// A picture too small to read.
    pub async fn small_picture(&mut self) -> Result<Picture> {
        let link = self.link(Capability::Screen, Effect::Read).await?;
        self.pass_reading(&link, Capability::Screen, &Intent::slight(About::Front), Access::Shared).await?;
        Ok(self.take_picture(&link, GLANCE_SIDE).await??)
    }

    /// Every line in a picture of the screen, in device pixels.
    pub async fn read_text(&mut self) -> Result<Vec<(String, Rect)>> {
        let models = self.models().ok_or_else(|| Error::new(FailureKind::Unsupported, NO_MODELS))?;
        let picture =
            self.picture(&PictureRequest { max_side: READING_SIDE, ..PictureRequest::default() }).await?;
        let link = self.link(Capability::Screen, Effect::Read).await?;
        let app = self.front_app(&link).await?;
        self.lines_of(&link, &models, &picture, app.as_deref().unwrap_or_default()).await
    }

    /// The tree as a call may see it, with the text of its silent parts.
    pub(super) async fn whole_tree(&self, link: &Link) -> Result<(Tree, Option<Backdrop>)> {
        let (mut tree, failure) = match self.lease.during(link, link.driver.tree()).await {
            Err(error) if error.kind == FailureKind::Unreadable && self.models().is_some() => {
                let state = async { Ok((link.driver.display().await?, link.driver.foreground().await?)) };
                let Ok((display, Some(app))) = self.lease.during(link, state).await else {
                    return Err(error);
                };
                (bare_tree(display, app), Some(error))
            }
            tree => (tree?, None),
        };
        let withheld = self.withhold(&mut tree).await?.areas;
        // The refs that a client was given for a picture's text have to be there when it taps one.
        let was_everywhere = self.latest().is_some_and(|latest| {
            let app = latest.app.as_ref().map(|app| (&app.package, &app.activity));
            latest.backdrop.as_ref().is_some_and(|backdrop| backdrop.is_everywhere)
                && app == tree.foreground.as_ref().map(|app| (&app.package, &app.activity))
        });
        let is_everywhere = self.reads_everywhere.unwrap_or(was_everywhere);
        let areas = areas_to_read(&tree, is_everywhere);
        let backdrop = match &areas[..] {
            [] => None,
            areas => {
                Some(Backdrop { is_everywhere, ..self.read_areas(link, &mut tree, areas, &withheld).await? })
            }
        };
        let is_read =
            backdrop.as_ref().is_some_and(|backdrop| matches!(backdrop.recognition, Recognition::Done));
        failure.filter(|_| !is_read).map_or(Ok((tree, backdrop)), Err)
    }

    async fn read_areas(
        &self,
        link: &Link,
        tree: &mut Tree,
        areas: &[Rect],
        withheld: &[Rect],
    ) -> Result<Backdrop> {
        let (models, acts) = (self.models(), self.tool.manifest.effect == Effect::Write);
        let backdrop = |recognition, picture| Ok(Backdrop { recognition, picture, is_everywhere: false });
        if models.is_none() && !acts {
            return backdrop(Recognition::NoModels, None);
        }
        let app = tree.windows.iter().find(|window| window.active).map(|window| window.package.clone());
        let mut may_read_again = acts;
        loop {
            let picture =
                match self.take_picture(link, models.as_ref().map_or(GLANCE_SIDE, |_| READING_SIDE)).await {
                    Ok(Ok(picture)) => picture,
                    Ok(Err(error)) if error.is_blank_picture() => return backdrop(Recognition::Secure, None),
                    _ if models.is_none() => return backdrop(Recognition::NoModels, None),
                    Ok(Err(error)) => return backdrop(Recognition::Failed(error.message), None),
                    Err(refusal) => return backdrop(Recognition::Failed(refusal.to_string()), None),
                };
            let Some(models) = &models else { return backdrop(Recognition::NoModels, Some(picture)) };
            let began = Instant::now();
            match self.lines_of(link, models, &picture, app.as_deref().unwrap_or_default()).await {
                Err(error) => return backdrop(Recognition::Failed(error.to_string()), Some(picture)),
                // The second reading has only the changes to do.
                Ok(_) if std::mem::take(&mut may_read_again) && began.elapsed() > FRESH => {}
                Ok(mut lines) => {
                    lines.retain(|(_, line)| withheld.iter().all(|area| area.intersection(line).is_none()));
                    add_lines(tree, areas, lines);
                    return backdrop(Recognition::Done, Some(picture));
                }
            }
        }
    }

    /// The outer error is a refusal, for a picture that the owner's rules forbid or that may show what they hide.
    async fn take_picture(&self, link: &Link, max_side: u32) -> Result<android::Result<Picture>> {
        self.check_screenshot_rules(link).await?;
        self.check_fit_to_picture(link).await?;
        let request = PictureRequest { max_side, ..PictureRequest::default() };
        let picture = self.lease.during(link, async { Ok(link.driver.picture(&request).await) }).await?;
        self.check_fit_to_picture(link).await?;
        Ok(picture)
    }

    /// These pictures are many and nobody sees them, so a rule to ask stops them too.
    async fn check_screenshot_rules(&self, link: &Link) -> Result<()> {
        if self.call.policy().rules_like("screenshot").next().is_none() {
            return Ok(());
        }
        let app = self.front_app(link).await?;
        let subject = self.call.subject(&self.tool, Place::on(&link.known.id, app.as_deref().into()));
        match self.call.policy().check_like(subject, "screenshot") {
            Ok(None) => Ok(()),
            _ => {
                Err(self
                    .refuse("the owner's rule for `screenshot` keeps this screen's picture from being read."))
            }
        }
    }

    async fn lines_of(
        &self,
        link: &Link,
        models: &Models,
        picture: &Picture,
        app: &str,
    ) -> Result<Vec<(String, Rect)>> {
        let host = &self.call.host;
        let (ocr, _) = host.ocr.get().ok_or_else(Error::stopped)?;
        let reading = async { Ok(ocr.read(models, &link.known.id, picture.jpeg.clone()).await) };
        let lines =
            self.lease.during(link, reading).await?.map_err(|error| Error::failed(error.to_string()))?;
        host.secrets.recall(app).await;
        let keeps_secrets = host.store.tables().secrets.values().any(|secret| secret.app == app);
        let scale = f64::from(picture.display.width) / f64::from(picture.width);
        let line = |tapgate_ocr::Line { mut text, bounds }| {
            host.secrets.mask(&mut text);
            // One misread character would get the rest of a secret past that.
            if keeps_secrets {
                host.secrets.mask_field(&mut text);
            }
            let [left, top, right, bottom] = bounds.map(|edge: i32| (f64::from(edge) * scale).round() as i32);
            (text, Rect { left, top, right, bottom })
        };
        Ok(lines.into_iter().map(line).collect())
    }

    fn models(&self) -> Option<Models> {
        Models::find(&self.call.host.ocr.get()?.1)
    }
}
