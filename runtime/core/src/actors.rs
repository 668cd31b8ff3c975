//! The thread that the actors live on.

use actix::{Actor, Addr, ArbiterHandle, Context, System};

use crate::{Error, Result};

/// Actors only hold state and admit work, so one thread serves them all. They cannot start from an
/// ordinary tokio task, hence a thread of the runtime's own.
pub(crate) struct Actors {
    system: System,
    arbiter: ArbiterHandle,
}

impl Actors {
    pub fn start() -> Result<Self> {
        let (sender, receiver) = std::sync::mpsc::channel();
        let run = move || {
            let runner = System::new();
            if sender.send(System::current()).is_ok()
                && let Err(error) = runner.run()
            {
                tracing::error!("the actors' thread ended: {error}");
            }
        };
        let cannot_start =
            |error: &dyn std::error::Error| Error::failed(format!("Cannot start a thread: {error}."));
        std::thread::Builder::new().name("actors".into()).spawn(run).map_err(|error| cannot_start(&error))?;
        let system = receiver.recv().map_err(|error| cannot_start(&error))?;
        Ok(Self { arbiter: system.arbiter().clone(), system })
    }

    pub fn spawn<A: Actor<Context = Context<A>> + Send>(&self, actor: A) -> Addr<A> {
        A::start_in_arbiter(&self.arbiter, |_| actor)
    }
}

impl Drop for Actors {
    fn drop(&mut self) {
        self.system.stop();
    }
}
