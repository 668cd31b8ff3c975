//! The commands that take, compare and record pictures of the screen.

use std::rc::Rc;
use std::time::{Duration, Instant};

use tapgate_flows::journal::Entry;
use tapgate_flows::{Command, Selector, paths};
use tapgate_host_api::host::screen::PictureRequest;
use tapgate_host_api::host::{folders, frames, library, recorder, sight};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{DEFAULT_PICTURE_SIDE, ErrorKind, Rect, Screen, host};

use crate::compare::described;
use crate::failure::{Failure, Result};
use crate::image::Image;
use crate::runner::Runner;
use crate::select::shown_bounds;

const ANIMATION: Duration = Duration::from_secs(15);
/// Two pictures are alike if their colours differ by no more than this on the whole, of 255.
const STILL: f64 = 0.005 * 255.0;
const BETWEEN_GLANCES: Duration = Duration::from_millis(100);

/// The longest that a phone records.
const RECORDING_SECONDS: u32 = 1800;

const ENDINGS: [&str; 3] = [".png", ".jpg", ".jpeg"];

impl Runner<'_> {
    pub fn take_screenshot(&mut self, path: &str, crop: Option<&Selector>, is_optional: bool) -> Result<()> {
        let (path, (_, area, image)) = (self.text(path)? + ".png", self.picture(crop, is_optional)?);
        let png = image.to_png();
        if self.evidence.is_for_owner {
            self.evidence.note(&Entry::Screenshot { path: path.clone() }, &png);
        } else {
            host::screen::capture(&PictureRequest {
                max_side: DEFAULT_PICTURE_SIDE,
                crop: Some(area),
                marks: Vec::new(),
            })?;
            self.evidence.say(format!("Saved as {}", library::keep_picture()?));
        }
        self.screenshots.insert(path, png);
        Ok(())
    }

    pub fn assert_screenshot(
        &mut self,
        command: &Command,
        path: &str,
        threshold: &str,
        crop: Option<&Selector>,
    ) -> Result<()> {
        let (mut path, threshold) = (self.text(path)?, self.number("thresholdPercentage", threshold)?);
        if !ENDINGS.iter().any(|ending| path.to_lowercase().ends_with(ending)) {
            path += ".png";
        }
        let file = folders::read(&paths::beside(&command.path, &path)).or_else(|error| {
            let elsewhere = [format!("{}/", self.output_folder), String::new()]
                .into_iter()
                .filter(|_| self.evidence.is_for_owner);
            let mut elsewhere =
                elsewhere.filter_map(|folder| folders::read(&paths::beside(&folder, &path)).ok());
            self.screenshots.get(&path).cloned().or_else(|| elsewhere.next()).ok_or(error)
        });
        let baseline = file.map_err(|error| error.message).and_then(|file| Image::decode(&file));
        let baseline =
            baseline.map_err(|cause| Failure::unmet(format!("The baseline {}: {cause}", quoted(&path))))?;
        let (screen, area, image) = self.picture(crop, command.optional)?;
        let difference = image.differences_from(&baseline, &[]).map_err(Failure::unmet)?;
        if difference.percent_alike() >= threshold {
            return Ok(());
        }
        let masked = self.evidence.masked(&screen);
        if Rc::ptr_eq(&masked, &screen) {
            self.evidence.note(&Entry::Difference, &image.drawn_with(&difference).to_png());
        }
        Err(Failure::unmet(described(difference, threshold, &masked, area, &image)))
    }

    pub fn start_recording(&mut self, path: &str) -> Result<()> {
        let path = self.text(path)? + ".mp4";
        if self.recording.is_some() {
            self.evidence.say("A recording is running already, and goes on.".into());
            return Ok(());
        }
        recorder::start(RECORDING_SECONDS)?;
        self.recording = Some(path);
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        let Some(path) = self.recording.take() else { return Ok(()) };
        let item = recorder::finish()?.link;
        self.evidence.remarks.push(format!("The recording is {item}"));
        self.evidence.note(&Entry::Recording { path, item }, &[]);
        Ok(())
    }

    /// It ends at its time-out without failing.
    pub fn await_stillness(&mut self, timeout: Option<&str>) -> Result<()> {
        let timeout = timeout.map(|timeout| self.duration("timeout", timeout)).transpose()?;
        let (deadline, mut before) = (Instant::now() + timeout.unwrap_or(ANIMATION), Vec::new());
        while Instant::now() < deadline {
            let began = Instant::now();
            let now = match sight::glance() {
                // With no pictures to go by, the tree has to do.
                Err(error) if error.kind != ErrorKind::Unreachable => {
                    return Ok(self.watch.ready(None).map(drop)?);
                }
                glance => glance?,
            };
            let change: f64 = now
                .iter()
                .zip(&before)
                .map(|(now, before): (&u8, &u8)| f64::from(now.abs_diff(*before)))
                .sum();
            if before.len() == now.len() && change <= STILL * now.len() as f64 {
                break;
            }
            before = now;
            std::thread::sleep(BETWEEN_GLANCES.saturating_sub(began.elapsed()));
        }
        self.watch.disturb();
        Ok(())
    }

    /// With the screen, and the part of it that the picture shows.
    fn picture(&mut self, crop: Option<&Selector>, is_optional: bool) -> Result<(Rc<Screen>, Rect, Image)> {
        let query = crop.map(|selector| self.query(selector)).transpose()?;
        let area = |screen: &Screen| match &query {
            Some(query) => crate::finding::first(query, screen).map(|node| shown_bounds(screen, node)),
            None => Ok(screen.display().bounds()),
        };
        let (screen, area) = self.find_at_rest(is_optional, None, area)?;
        let whole = Image::from(frames::capture()?);
        Ok((screen, area, if crop.is_some() { whole.cropped(area) } else { whole }))
    }
}
