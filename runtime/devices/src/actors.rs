//! The thread that the actors live on, and their messages.

use actix::{Actor, Addr, ArbiterHandle, Context, Handler, Message, System};
use tapgate_home::{Error, Result};

/// Actors only hold state and admit work, so one thread serves them all. They cannot start from an
/// ordinary tokio task, hence a thread of the runtime's own.
pub struct Actors {
    system: System,
    arbiter: ArbiterHandle,
}

/// Declares an actor's messages, each served by the method that it names. A panic there fails the one who asked,
/// and ends the actor unless it `survives_a_panic`.
#[macro_export]
macro_rules! messages {
    ($actor:ty, survives_a_panic: $survives:literal;
     $($visibility:vis $message:ident => $method:ident($($field:ident: $kind:ty),*) -> $reply:ty;)*) => {$(
        $visibility struct $message($(pub $kind),*);

        impl $crate::actix::Message for $message {
            type Result = Option<$reply>;
        }

        impl $crate::actix::Handler<$message> for $actor {
            type Result = Option<$reply>;

            fn handle(&mut self, $message($($field),*): $message, context: &mut Self::Context) -> Self::Result {
                let reply = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.$method($($field),*)));
                if reply.is_err() && !$survives {
                    $crate::actix::ActorContext::stop(context);
                }
                reply.ok()
            }
        }
    )*};
}

/// Sends a message, and waits for the reply.
pub async fn ask<A, M, T>(actor: &Addr<A>, message: M) -> Result<T>
where
    A: Actor<Context = Context<A>> + Handler<M>,
    M: Message<Result = Option<T>> + Send + 'static,
    T: Send,
{
    actor.send(message).await.ok().flatten().ok_or_else(Error::stopped)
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
