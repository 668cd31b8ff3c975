//! Whose windows are on the screen. A dump holds only the active one, and so not the other half of a split screen.

use super::covers::{frame, is_showing, value, windows};
use crate::adb::Command;
use crate::services::Phone;
use crate::timing::Deadline;
use crate::{Identity, Rect, Result, Transport};

#[derive(Clone, Debug)]
pub struct WindowList(Phone);

#[derive(Clone, Debug, PartialEq)]
pub struct ShownWindow {
    pub package: String,
    /// It is an activity's, and not a bar, a keyboard, a wallpaper or an overlay.
    pub is_application: bool,
    pub frame: Option<Rect>,
}

/// Android numbers the types of the system's windows from here.
const FIRST_SYSTEM_TYPE: u32 = 2000;

impl WindowList {
    pub fn new(transport: Transport, identity: &Identity) -> Self {
        Self(Phone::new(transport, identity))
    }

    /// The topmost first.
    pub async fn shown(&self) -> Result<Vec<ShownWindow>> {
        Ok(parse(&self.0.ask(Command::new("dumpsys window windows"), Deadline::from_now()).await?))
    }
}

fn parse(dump: &str) -> Vec<ShownWindow> {
    let lines: Vec<&str> = dump.lines().map(str::trim).collect();
    let describe = |window: &[&str]| {
        // A number up to Android 8.0, and a name since.
        let is_application = value(window, "ty=").is_none_or(|kind| match kind.parse::<u32>() {
            Ok(number) => number < FIRST_SYSTEM_TYPE,
            Err(_) => kind.contains("APPLICATION") && kind != "APPLICATION_OVERLAY",
        });
        Some(ShownWindow { package: value(window, "package=")?.into(), is_application, frame: frame(window) })
    };
    windows(&lines).filter(|window| is_showing(window)).filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_the_windows_that_show_in_old_and_new_wording() {
        let window = |package: &str, more: &str| {
            format!(
                "  Window #1 Window{{a u0 Title}}:\n    mOwnerUid=1 package={package} appop=NONE\n    {more}\n"
            )
        };
        let dump = [
            window("a.bubble", "mAttrs={(0,0)(9x9) ty=APPLICATION_OVERLAY fmt=1}\nisVisible=true"),
            window("a.bar", "mAttrs=WM.LayoutParams{(0,0)(9x9) ty=2000 fl=#1}"),
            window("a.top", "mAttrs={ty=BASE_APPLICATION fmt=1}\nFrames: parent=[0,0][1,1] frame=[0,0][9,4]"),
            window("a.bottom", "mAttrs=WM.LayoutParams{ty=1 fl=#1}\nmFrame=[0,5][9,9] last=[0,0][0,0]"),
            window("a.stopped", "mAttrs={ty=BASE_APPLICATION fmt=1}\nmViewVisibility=0x8 mHaveFrame=true"),
            window("a.behind", "mAttrs={ty=BASE_APPLICATION fmt=1}\nmViewVisibility=0x0\nisVisible=false"),
        ];
        let shown = parse(&dump.concat());
        let facts =
            shown.iter().map(|one| (&*one.package, one.is_application, one.frame.map(|frame| frame.top)));
        assert_eq!(
            facts.collect::<Vec<_>>(),
            [
                ("a.bubble", false, None),
                ("a.bar", false, None),
                ("a.top", true, Some(0)),
                ("a.bottom", true, Some(5))
            ]
        );
    }
}
