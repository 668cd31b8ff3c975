//! The default driver: a resident helper on the phone, with the shell driver behind it.

mod actions;
mod blank;
mod connection;
mod events;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod fuzz;
mod launch;
mod reads;
#[cfg(test)]
mod recorded;
mod reply;
mod request;
mod session;
mod supervisor;

use std::time::Duration;

use async_trait::async_trait;

use self::blank::BlankApps;
use self::request::{Operation, Request};
use self::session::{Decode, Fault, Session};
use self::supervisor::Supervisor;
use crate::shell::ShellDriver;
use crate::slot::Slot;
use crate::timing::Deadline;
use crate::{
    Display, Driver, DriverStatus, Foreground, Identity, Input, Picture, PictureRequest, Result, Transport,
    Tree, Window, driver,
};

pub(crate) struct HelperDriver {
    supervisor: Supervisor,
    shell: ShellDriver,
    blank_apps: BlankApps,
    may_crop_screenshots: bool,
}

/// What came of asking the helper alone.
pub(crate) enum Outcome<T> {
    Done(T),
    /// It changed nothing, for that reason, so the shell driver may try.
    Declined(String),
}

/// A label can take 30 ms, since it opens the app's resources. All at once could be taken for a hang.
const LABEL_BATCH: usize = 50;

impl HelperDriver {
    pub(crate) fn new(transport: Transport, identity: &Identity, slot: Slot, idle_limit: Duration) -> Self {
        Self {
            supervisor: Supervisor::new(transport.clone(), slot.clone(), idle_limit),
            shell: ShellDriver::new(transport, identity.api, slot, "it has not started"),
            blank_apps: BlankApps::default(),
            may_crop_screenshots: identity.may_crop_screenshots(),
        }
    }

    pub(crate) async fn start(&self, deadline: Deadline) -> Result<Outcome<()>> {
        self.attempt(deadline, |_| async { Ok(()) }).await
    }

    pub(crate) async fn own_display(&self, deadline: Deadline) -> Result<Outcome<Display>> {
        self.read(deadline, || Request::new(Operation::Display), |reply| reply.display()).await
    }

    pub(crate) async fn own_tree(&self, deadline: Deadline) -> Result<Outcome<Tree>> {
        self.attempt(deadline, |session| reads::tree(session, &self.blank_apps)).await
    }

    pub(crate) async fn own_picture(
        &self,
        request: &PictureRequest,
        deadline: Deadline,
    ) -> Result<Outcome<Picture>> {
        self.attempt(deadline, |session| reads::picture(session, request)).await
    }

    /// A frozen app's window gives no root, and so no package. The window manager still knows it.
    async fn name_frozen_app(&self, mut tree: Tree, deadline: Deadline) -> Tree {
        let is_nameless = |window: &&mut Window| window.active && window.package.is_empty();
        if tree.frozen.as_deref() == Some("")
            && let Some(window) = tree.windows.iter_mut().find(is_nameless)
            && let Ok(Some(app)) = deadline.enforce(self.shell.foreground()).await
        {
            window.package.clone_from(&app.package);
            tree.frozen = Some(app.package.clone());
            tree.foreground = Some(Foreground { activity: None, ..app });
        }
        tree
    }

    async fn read<T: Send + 'static>(
        &self,
        deadline: Deadline,
        request: impl Fn() -> Request,
        decode: Decode<T>,
    ) -> Result<Outcome<T>> {
        let request = &request;
        self.attempt(deadline, |mut session| async move { session.read(request(), decode).await }).await
    }

    /// Does `work` on the helper, and on its successor if the helper ends before the work has acted.
    async fn attempt<T, Work>(&self, deadline: Deadline, work: impl Fn(Session) -> Work) -> Result<Outcome<T>>
    where
        Work: Future<Output = Result<T, Fault>>,
    {
        let _lease = self.supervisor.lease();
        let reason = loop {
            let connection = match deadline.enforce(async { Ok(self.supervisor.connection().await) }).await? {
                Ok(connection) => connection,
                Err(reason) => break reason,
            };
            match work(Session::new(connection, deadline)).await {
                Ok(value) => return Ok(Outcome::Done(value)),
                Err(Fault::Final(error)) => return Err(error),
                Err(Fault::Unable(reason)) => break reason,
                Err(Fault::Gone) => {}
            }
        };
        self.shell.set_reason(reason.clone());
        Ok(Outcome::Declined(reason))
    }
}

impl<T> Outcome<T> {
    async fn or_else(self, fallback: impl Future<Output = Result<T>>) -> Result<T> {
        match self {
            Self::Done(value) => Ok(value),
            Self::Declined(_) => fallback.await,
        }
    }
}

#[async_trait]
impl Driver for HelperDriver {
    fn status(&self) -> DriverStatus {
        self.supervisor.status()
    }

    async fn display(&self) -> Result<Display> {
        let deadline = Deadline::from_now();
        self.own_display(deadline).await?.or_else(deadline.enforce(self.shell.display())).await
    }

    async fn foreground(&self) -> Result<Option<Foreground>> {
        let deadline = Deadline::from_now();
        let decode: Decode<_> = |reply| {
            let package = reply.string()?;
            Ok((!package.is_empty()).then_some(Foreground { package, activity: None }))
        };
        match self.read(deadline, || Request::new(Operation::Foreground), decode).await? {
            Outcome::Done(found @ Some(_)) => Ok(found),
            // The window manager knows the app even while its window gives no root.
            _ => deadline.enforce(self.shell.foreground()).await,
        }
    }

    async fn tree(&self) -> Result<Tree> {
        let deadline = Deadline::from_now();
        loop {
            if let Outcome::Done(tree) = self.own_tree(deadline).await? {
                return Ok(self.name_frozen_app(tree, deadline).await);
            }
            tokio::select! {
                biased;
                tree = self.shell.tree_by(deadline) => return tree,
                // Another call has started a helper, and the dump would wait behind it for the slot.
                () = self.supervisor.running() => {}
            }
        }
    }

    async fn picture(&self, request: &PictureRequest) -> Result<Picture> {
        if self.may_crop_screenshots {
            return self.shell.picture(request).await;
        }
        let deadline = Deadline::from_now();
        self.own_picture(request, deadline)
            .await?
            .or_else(deadline.enforce(self.shell.picture(request)))
            .await
    }

    async fn frame(&self) -> Result<crate::Canvas> {
        self.shell.frame().await
    }

    async fn notices_changes(&self) -> bool {
        matches!(self.start(Deadline::from_now()).await, Ok(Outcome::Done(())))
    }

    async fn wait_for_change(&self, since: u64, timeout: Duration) -> Result<u64> {
        let timeout = Duration::from_millis(request::milliseconds(timeout).into());
        let deadline = Deadline::from_now().later_by(timeout);
        let outcome = self.attempt(deadline, |session| reads::wait(session, since, timeout)).await?;
        outcome.or_else(self.shell.wait_for_change(since, timeout)).await
    }

    async fn input(&self, input: &Input) -> Result<()> {
        input.check_limits()?;
        let deadline = Deadline::from_now();
        let outcome = self.attempt(deadline, |session| actions::perform(session, input)).await?;
        outcome.or_else(self.shell.input_by(input, deadline)).await
    }

    async fn wake(&self) -> Result<Display> {
        driver::wake(self).await
    }

    async fn clipboard(&self) -> Result<String> {
        let outcome =
            self.read(Deadline::from_now(), || Request::new(Operation::Clipboard), |reply| reply.string());
        outcome.await?.or_else(self.shell.clipboard()).await
    }

    async fn set_clipboard(&self, text: &str) -> Result<()> {
        let work =
            |mut session: Session| async move { session.act(Request::set_clipboard(text), |_| Ok(())).await };
        self.attempt(Deadline::from_now(), work).await?.or_else(self.shell.set_clipboard(text)).await
    }

    async fn app_labels(&self, packages: &[String]) -> Result<Vec<Option<String>>> {
        let deadline = Deadline::from_now();
        let mut labels = Vec::with_capacity(packages.len());
        for batch in packages.chunks(LABEL_BATCH) {
            // Labels only add to a list of packages, so those that there is no time for are left out.
            if !deadline.sooner_by(session::READ_LIMIT).leaves(Duration::ZERO) {
                break;
            }
            let outcome = self.read(deadline, || Request::labels(batch), |reply| reply.strings()).await?;
            let Outcome::Done(found) = outcome else { break };
            let mut found = found.into_iter();
            labels.extend(batch.iter().map(|_| found.next().filter(|label| !label.is_empty())));
        }
        labels.resize(packages.len(), None);
        Ok(labels)
    }
}
