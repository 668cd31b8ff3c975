//! The driver that uses only Android's own commands. It is slow, and works on every phone.

mod capture;
mod covers;
mod dumper;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod fuzz;
mod input;
mod shown;
mod state;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures::future::try_join_all;
use parking_lot::Mutex;

pub(crate) use self::capture::Camera;
use self::dumper::Dumper;
use self::input::Plan;
pub(crate) use self::input::send_awake;
pub use self::shown::{ShownWindow, WindowList};
use self::state::State;
use crate::adb::{Command, Output};
use crate::input::TAP_GAP;
use crate::slot::Slot;
use crate::timing::{Deadline, compute};
use crate::{
    Display, Driver, DriverStatus, Error, Foreground, Input, NodeFlags, Picture, PictureRequest, Result,
    Transport, Tree, Window, driver, nodes, picture,
};

pub(crate) struct ShellDriver {
    transport: Transport,
    api: u32,
    dumper: Dumper,
    camera: Camera,
    /// Why the helper is not in use.
    reason: Mutex<String>,
    /// Nothing tells this driver of changes, so every reading counts as one.
    counter: AtomicU64,
}

/// A dump waits for transitions to end, so a state read this long before its end may be of another screen.
const STATE_TRUST: Duration = Duration::from_millis(100);
/// Kept back from a dump's time for reading the state again.
const STATE_TIME: Duration = Duration::from_millis(400);
/// Keeps a caller that polls from spinning. The dump that follows waits for quiet by itself.
const CHANGE_PAUSE: Duration = Duration::from_millis(50);

impl ShellDriver {
    pub(crate) fn new(transport: Transport, api: u32, slot: Slot, reason: &str) -> Self {
        Self {
            dumper: Dumper::new(transport.clone(), slot),
            camera: Camera::new(transport.clone(), api),
            transport,
            api,
            reason: Mutex::new(reason.to_owned()),
            counter: AtomicU64::new(1),
        }
    }

    pub(crate) fn set_reason(&self, reason: String) {
        *self.reason.lock() = reason;
    }

    pub(crate) async fn tree_by(&self, deadline: Deadline) -> Result<Tree> {
        let version = self.counter.fetch_add(1, Ordering::Relaxed);
        let tree = |State { display, foreground, frozen, .. }, windows: Vec<_>| {
            let foreground = match nodes::foreground(&windows) {
                Some(dumped) => foreground.filter(|named| named.package == dumped.package).or(Some(dumped)),
                None => foreground,
            };
            Tree { display, foreground, windows, toasts: Vec::new(), version, settled: true, frozen }
        };
        // Read beside the dump, the state tells a sleeping or silent phone from a screen that keeps moving.
        let awake = async {
            match self.state(deadline).await {
                Ok(state) if state.display.awake => Ok((state, Instant::now())),
                asleep_or_silent => Err(asleep_or_silent),
            }
        };
        let dump = async { Ok(self.dumper.read(deadline.sooner_by(STATE_TIME)).await) };
        match tokio::try_join!(biased; dump, awake) {
            Ok((windows, (state, read))) => {
                let mut windows = windows?;
                let is_current = read.elapsed() < STATE_TRUST && !has_focused_field(&windows);
                let mut state = if is_current { state } else { self.state_with_keyboard(deadline).await? };
                std::mem::take(&mut state.covers).lay_over(&mut windows, state.display.bounds());
                Ok(tree(state, windows))
            }
            Err(state) => Ok(tree(state?, Vec::new())),
        }
    }

    pub(crate) async fn input_by(&self, input: &Input, deadline: Deadline) -> Result<()> {
        input.check_limits()?;
        let plan = input::plan(input, self.api, |what| self.lacks(what))?;
        self.send(input, if input.needs_screen_on() { plan.only_awake() } else { plan }, deadline).await
    }

    async fn send(&self, input: &Input, plan: Plan, mut deadline: Deadline) -> Result<()> {
        let run = |command: Command, deadline: Deadline| async move {
            let mut output = Output::default();
            let sending =
                deadline.later_by(input.duration()).race(self.transport.run_into(&command, &mut output));
            sending.await.ok_or_else(Error::may_have_landed)??;
            input::check_sent(Some(input), &output)
        };
        match plan {
            Plan::InTurn(commands) => {
                for command in commands {
                    run(command, deadline).await?;
                    // Long text takes as long as it takes, while the phone keeps answering.
                    deadline = Deadline::from_now();
                }
            }
            Plan::Staggered(commands) => {
                let taps = (0..).zip(commands).map(|(place, command)| async move {
                    // Even a sleep of nothing waits for the timer's next millisecond.
                    if place > 0 {
                        tokio::time::sleep(TAP_GAP * place).await;
                    }
                    run(command, deadline).await
                });
                try_join_all(taps).await?;
            }
        }
        Ok(())
    }

    async fn state(&self, deadline: Deadline) -> Result<State> {
        State::parse(&self.transport.run(&State::command(self.api), deadline).await?.report())
    }

    async fn state_with_keyboard(&self, deadline: Deadline) -> Result<State> {
        let command = Command::new(covers::KEYBOARD_COMMAND);
        let (mut state, keyboard) =
            tokio::try_join!(self.state(deadline), self.transport.run(&command, deadline))?;
        state.covers.place_keyboard(&keyboard.text(), state.display.bounds());
        Ok(state)
    }

    fn lacks(&self, what: &str) -> Error {
        Error::unsupported(format!(
            "{what} needs tapgate's helper on the phone, which is not in use ({}). `tapgate doctor --phone` \
             tests the helper.",
            self.reason.lock()
        ))
    }
}

fn has_focused_field(windows: &[Window]) -> bool {
    let mut nodes = windows.iter().flat_map(|window| &window.nodes);
    nodes.any(|node| node.flags.contains(NodeFlags::EDITABLE | NodeFlags::FOCUSED))
}

#[async_trait]
impl Driver for ShellDriver {
    fn status(&self) -> DriverStatus {
        DriverStatus { name: "shell", reason: self.reason.lock().clone() }
    }

    async fn display(&self) -> Result<Display> {
        Ok(self.state(Deadline::from_now()).await?.display)
    }

    async fn foreground(&self) -> Result<Option<Foreground>> {
        Ok(self.state(Deadline::from_now()).await?.foreground)
    }

    async fn tree(&self) -> Result<Tree> {
        self.tree_by(Deadline::from_now()).await
    }

    async fn picture(&self, request: &PictureRequest) -> Result<Picture> {
        let deadline = Deadline::from_now();
        let (capture, State { display, .. }) =
            tokio::try_join!(self.camera.capture(deadline), self.state(deadline))?;
        let request = request.clone();
        compute(move || {
            let frame = capture.into_frame()?.ok_or_else(|| picture::blank(&display))?;
            picture::from_frame(&frame, display, &request)
        })
        .await
    }

    async fn frame(&self) -> Result<picture::Canvas> {
        let deadline = Deadline::from_now();
        let (capture, State { display, .. }) =
            tokio::try_join!(self.camera.capture(deadline), self.state(deadline))?;
        compute(move || picture::exact(&capture.into_frame()?.ok_or_else(|| picture::blank(&display))?)).await
    }

    async fn notices_changes(&self) -> bool {
        false
    }

    async fn wait_for_change(&self, since: u64, timeout: Duration) -> Result<u64> {
        tokio::time::sleep(timeout.min(CHANGE_PAUSE)).await;
        let counter = self.counter.fetch_add(2, Ordering::Relaxed);
        Ok(counter + u64::from(counter == since))
    }

    async fn input(&self, input: &Input) -> Result<()> {
        self.input_by(input, Deadline::from_now()).await
    }

    async fn wake(&self) -> Result<Display> {
        driver::wake(self).await
    }

    async fn clipboard(&self) -> Result<String> {
        Err(self.lacks("The clipboard"))
    }

    async fn set_clipboard(&self, _text: &str) -> Result<()> {
        Err(self.lacks("The clipboard"))
    }

    async fn app_labels(&self, packages: &[String]) -> Result<Vec<Option<String>>> {
        Ok(vec![None; packages.len()])
    }
}
