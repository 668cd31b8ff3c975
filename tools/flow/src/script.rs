//! A flow's JavaScript, on QuickJS. A script reaches only what `prelude.js` gives it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rquickjs::{CatchResultExt, CaughtError, Context, Ctx, Exception, Function, Runtime};
use serde_json::{Value, json};
use tapgate_flows::journal::names_a_secret;
use tapgate_flows::paths;

use crate::failure::{Failure, Result};
use crate::{faker, http};

/// Scripts wait by spinning, since they have no timers. A request starts this time anew.
const LONGEST_RUN: Duration = Duration::from_secs(300);
/// Half of what a pack may use.
const MOST_MEMORY: usize = 128 << 20;
/// Of what one step prints.
const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 2000;

#[derive(Default)]
pub struct Scripts {
    pub env: BTreeMap<String, String>,
    /// `maestro.copiedText`, which is apart from the phone's clipboard.
    pub copied: Option<String>,
    /// Most flows need none.
    context: Option<Context>,
    shared: Rc<Shared>,
}

#[derive(Default)]
struct Shared {
    printed: RefCell<Vec<String>>,
    /// The values in `output` whose names say that they are secrets.
    secrets: RefCell<Vec<String>>,
    deadline: Cell<Option<Instant>>,
}

impl Scripts {
    /// As in Maestro, an expression runs to the last `}` before the next `$`, and `\${` is no expression.
    pub fn interpolate(&mut self, written: &str) -> Result<String> {
        let (mut text, mut rest) = (String::new(), written);
        while let Some((before, after)) = rest.split_once("${") {
            let Some(end) = after[..after.find('$').unwrap_or(after.len())].rfind('}') else {
                (text, rest) = (text + before + "${", after);
                continue;
            };
            let script = &after[..end];
            text += &match before.strip_suffix('\\') {
                Some(before) => format!("{before}${{{script}}}"),
                None if script.trim().is_empty() => before.into(),
                None if let Some(value) = self.env.get(script) => format!("{before}{value}"),
                None => before.to_owned() + &self.evaluate(script, "")?,
            };
            rest = &after[end + 1..];
        }
        Ok(text + rest)
    }

    /// The value of its last statement, as text. `path` is that of its file, if it has one.
    pub fn evaluate(&mut self, source: &str, path: &str) -> Result<String> {
        let broken = |cause: String| Failure::broken(format!("The script failed: {cause}"));
        let context = self
            .context
            .take()
            .map_or_else(|| self.start(), Ok)
            .map_err(|error| broken(error.to_string()))?;
        self.shared.deadline.set(Some(Instant::now() + LONGEST_RUN));
        let scope = json!({"env": self.env, "copied": self.copied, "path": path}).to_string();
        self.context.insert(context).with(|ctx| {
            let run = ctx.globals().get::<_, Function>("__run").and_then(|run| run.call((source, scope)));
            run.catch(&ctx).map_err(|error| broken(cause(&error, path)))
        })
    }

    pub fn take_printed(&mut self) -> Vec<String> {
        self.shared.printed.take()
    }

    pub fn take_secrets(&mut self) -> Vec<String> {
        self.shared.secrets.take()
    }

    fn start(&self) -> rquickjs::Result<Context> {
        let (runtime, shared) = (Runtime::new()?, Rc::clone(&self.shared));
        runtime.set_memory_limit(MOST_MEMORY);
        runtime.set_interrupt_handler(Some(Box::new(move || {
            shared.deadline.get().is_some_and(|deadline| Instant::now() > deadline)
        })));
        let (context, shared) = (Context::full(&runtime)?, Rc::clone(&self.shared));
        context.with(|ctx| {
            let host = move |ctx: Ctx, name: String, argument: String| {
                let answer = serde_json::from_str(&argument)
                    .map_err(|error| error.to_string())
                    .and_then(|argument| shared.answer(&name, argument));
                answer
                    .map(|value| value.to_string())
                    .map_err(|message| Exception::throw_message(&ctx, &message))
            };
            ctx.globals().set("__host", Function::new(ctx.clone(), host)?)?;
            ctx.eval::<(), _>(include_str!("prelude.js"))
        })?;
        Ok(context)
    }
}

impl Shared {
    fn answer(&self, name: &str, argument: Value) -> std::result::Result<Value, String> {
        match name {
            "print" => {
                let (mut printed, line) = (self.printed.borrow_mut(), argument.as_str().unwrap_or_default());
                if printed.len() < MOST_LINES {
                    printed.push(line.chars().take(LONGEST_LINE).collect());
                }
                Ok(Value::Null)
            }
            "output" => {
                let values: Vec<(String, String)> = serde_json::from_value(argument).unwrap_or_default();
                let secrets = values.into_iter().filter(|(name, _)| names_a_secret(name));
                self.secrets.borrow_mut().extend(secrets.map(|(_, value)| value));
                Ok(Value::Null)
            }
            "http" => http::send(argument).inspect(|_| self.deadline.set(Some(Instant::now() + LONGEST_RUN))),
            _ => faker::answer(name, &argument),
        }
    }
}

/// With the line of the script, where the engine knows it.
fn cause(error: &CaughtError, path: &str) -> String {
    let CaughtError::Exception(exception) = error else {
        return match error {
            CaughtError::Value(value) => {
                value.get::<rquickjs::Coerced<String>>().map_or(error.to_string(), |text| text.0)
            }
            _ => error.to_string(),
        };
    };
    let stack = exception.stack().unwrap_or_default();
    let line = stack
        .split("<input>:")
        .nth(1)
        .and_then(|rest| rest.split(|sign: char| !sign.is_ascii_digit()).next());
    let place = line.filter(|_| !path.is_empty()).map(|line| format!(" ({}:{line})", paths::name(path)));
    exception.message().unwrap_or_default() + &place.unwrap_or_default()
}
