//! One command of a flow.

use std::rc::Rc;

use tapgate_shared::text::quoted;

use crate::fields::{Fields, suggestion};
use crate::flow::{Reader, unreadable};
use crate::gestures::{KEYS, scroll};
use crate::selector::Aim;
use crate::yaml::{Kind, Mistake, Node, Result, Value, mistake};
use crate::{
    Action, Command, Condition, Flow, Launch, Selector, Stroke, Swipe, Tap, Variables, paths, quarter_turns,
};

/// How a command may be written, beside `NAME:` with keys below it.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Keys,
    /// Its name alone.
    Alone,
    /// `NAME: VALUE`, which stands for this key.
    Short(&'static str),
    AloneOrShort(&'static str),
    Selector,
}

use Form::{Alone, AloneOrShort, Keys, Short};

#[rustfmt::skip]
const COMMANDS: [(&str, Form); 54] = [
    ("tapOn", Form::Selector), ("doubleTapOn", Form::Selector), ("longPressOn", Form::Selector),
    ("assertVisible", Form::Selector), ("assertNotVisible", Form::Selector), ("copyTextFrom", Form::Selector),
    ("assertTrue", Short("condition")), ("extendedWaitUntil", Keys), ("waitForAnimationToEnd", Alone),
    ("assertScreenshot", Short("path")), ("takeScreenshot", Short("path")),
    ("startRecording", Short("path")), ("stopRecording", Alone),
    ("swipe", Keys), ("scroll", Alone), ("scrollUntilVisible", Keys),
    ("back", Alone), ("hideKeyboard", Alone), ("pressKey", Short("key")),
    ("inputText", Short("text")), ("eraseText", AloneOrShort("charactersToErase")),
    ("setClipboard", Short("text")), ("pasteText", Alone),
    ("inputRandomText", Alone), ("inputRandomNumber", Alone), ("inputRandomEmail", Alone),
    ("inputRandomPersonName", Alone), ("inputRandomCityName", Alone), ("inputRandomCountryName", Alone),
    ("inputRandomColorName", Alone),
    ("launchApp", AloneOrShort("appId")), ("stopApp", AloneOrShort("appId")), ("killApp", AloneOrShort("appId")),
    ("clearState", AloneOrShort("appId")), ("clearKeychain", Alone), ("setPermissions", Keys),
    ("openLink", Short("link")), ("addMedia", Short("files")),
    ("setLocation", Keys), ("travel", Keys), ("setOrientation", Short("orientation")),
    ("setAirplaneMode", Short("value")), ("toggleAirplaneMode", Alone),
    ("setDarkMode", Short("value")), ("toggleDarkMode", Alone), ("assertDarkMode", Alone), ("assertLightMode", Alone),
    ("evalScript", Short("script")), ("runScript", Short("file")),
    ("runFlow", Short("file")), ("retry", Keys), ("repeat", Keys),
    ("assertWithAI", Short("assertion")), ("extractTextWithAI", Short("query")),
];

/// Maestro passes over an unknown key of these.
const LENIENT: [&str; 6] =
    ["assertTrue", "inputText", "evalScript", "setOrientation", "setAirplaneMode", "setDarkMode"];

/// The most characters of a command's title.
const LONGEST_TITLE: usize = 160;

impl Reader<'_> {
    pub fn commands(&mut self, list: &Node) -> Result<Vec<Command>> {
        list.list(|node| self.command(node))
    }

    fn command(&mut self, node: &Node) -> Result<Command> {
        let (name, value) = name_and_value(node)?;
        let line = node.line;
        let form =
            COMMANDS.iter().chain(&[("assertNoDefectsWithAI", Alone)]).find(|(known, _)| *known == name);
        let fields = match (form.map(|(_, form)| *form), value) {
            (None, _) => {
                let advice = suggestion(name, COMMANDS.iter().map(|(name, _)| *name));
                return mistake(line, format!("{} is not a command. {advice}", quoted(name)));
            }
            (Some(Alone | AloneOrShort(_)), None) => Fields::none(name, line),
            (Some(Alone | AloneOrShort(_)), Some(Node { value: Value::Null, .. })) => {
                return mistake(
                    line,
                    format!("`{name}:` has nothing after it. Remove the colon, or indent its keys."),
                );
            }
            (_, None | Some(Node { value: Value::Null, .. })) => {
                return mistake(line, format!("`{name}` needs a value, or keys that are indented below it."));
            }
            (Some(Form::Selector), Some(value)) => Fields::bare(name, "selector", value),
            (Some(Short(key) | AloneOrShort(key)), Some(value)) if !matches!(value.value, Value::Map(_)) => {
                check_short(name, value)?;
                Fields::bare(name, key, value)
            }
            (_, Some(value)) => Fields::of(name, value)?,
        };
        value.iter().for_each(|value| self.check_expressions(value));
        let mut title = value.map_or(name.into(), |value| format!("{name}: {}", summary(value)));
        title.truncate(title.floor_char_boundary(LONGEST_TITLE));
        let (label, optional) = (fields.get("label", Node::text)?, fields.flag("optional")?);
        let mut command =
            Command { action: Action::Nothing, title, label, path: self.path(), line, optional };
        command.action = match fields
            .entry("selector")
            .filter(|_| form.is_some_and(|(_, form)| *form == Form::Selector))
        {
            Some(selector) => self.aimed(name, selector, &mut command)?,
            None => self.action(name, &fields, &mut command.optional)?,
        };
        let is_plain_swipe = matches!(
            command.action,
            Action::Swipe(Swipe { stroke: Stroke::Across(_) | Stroke::Between(..), .. })
        );
        match fields.finish() {
            Err(unknown) if LENIENT.contains(&name) || (name == "swipe" && is_plain_swipe) => {
                self.warn(unknown.line, &unknown.message)
            }
            finished => finished?,
        }
        Ok(command)
    }

    fn aimed(&mut self, name: &str, selector: &Node, command: &mut Command) -> Result<Action> {
        let Aim { selector, tap, label } = self.aim(selector)?;
        (command.label, command.optional) = (label, tap.is_optional);
        let assert = |condition| Action::Assert { condition, timeout: None };
        Ok(match name {
            "assertVisible" => assert(Condition { visible: Some(selector.into()), ..Condition::default() }),
            "assertNotVisible" => {
                assert(Condition { not_visible: Some(selector.into()), ..Condition::default() })
            }
            "copyTextFrom" => Action::Copy(selector),
            _ => {
                let selector =
                    Some(selector).filter(|selector| tap.point.is_none() || *selector != Selector::default());
                let count = if name == "doubleTapOn" { 2 } else { tap.count };
                Action::Tap(Tap { selector, count, is_long: name == "longPressOn", ..tap })
            }
        })
    }

    fn action(&mut self, name: &str, fields: &Fields, optional: &mut bool) -> Result<Action> {
        let own_app = self.app.clone();
        let app = || Ok(fields.get("appId", Node::text)?.unwrap_or(own_app.clone()));
        let app_or_url = || fields.get("url", Node::text)?.map_or_else(app, Ok);
        let length = || Ok(fields.get("length", Node::whole)?.filter(|length| *length > 0).unwrap_or(8));
        let switch =
            || fields.need("value", |node| node.exact_word(&[("enabled", true), ("disabled", false)]));
        let random = |call: &str| Action::InputRandom(format!("faker.{call}"));
        Ok(match name {
            "assertTrue" => {
                let script = Some(self.wording(fields, "condition")?);
                Action::Assert { condition: Condition { script, ..Condition::default() }, timeout: None }
            }
            "extendedWaitUntil" => {
                let visible = fields.get("visible", |node| self.aim(node))?;
                let hidden = fields.get("notVisible", |node| self.aim(node))?;
                let Some(first) = visible.as_ref().or(hidden.as_ref()) else {
                    return mistake(
                        fields.line,
                        "`extendedWaitUntil` needs `visible` or `notVisible`. Add one.",
                    );
                };
                *optional |= first.tap.is_optional;
                let [visible, not_visible] = [visible, hidden].map(|aim| aim.map(|aim| aim.selector.into()));
                let condition = Condition { visible, not_visible, ..Condition::default() };
                Action::Assert { condition, timeout: fields.get("timeout", Node::text)? }
            }
            "waitForAnimationToEnd" => Action::AwaitStillness(fields.get("timeout", Node::text)?),
            "assertScreenshot" => Action::AssertScreenshot {
                path: fields.need("path", Node::text)?,
                threshold: fields.or("thresholdPercentage", "95".into(), Node::text)?,
                crop: fields.get("cropOn", |node| self.selector(node))?,
            },
            "takeScreenshot" => Action::TakeScreenshot {
                path: fields.need("path", Node::text)?,
                crop: fields.get("cropOn", |node| self.selector(node))?,
            },
            "startRecording" => Action::StartRecording(fields.need("path", Node::text)?),
            "stopRecording" => Action::StopRecording,
            "scroll" => scroll(),
            "swipe" | "scrollUntilVisible" => {
                let (action, is_optional) =
                    if name == "swipe" { self.swipe(fields)? } else { self.search(fields)? };
                *optional |= is_optional;
                action
            }
            "back" => Action::Key(4),
            "hideKeyboard" => Action::HideKeyboard,
            "pressKey" => Action::Key(fields.need("key", |node| node.word(&KEYS))?),
            "inputText" => Action::Input(self.wording(fields, "text")?),
            "eraseText" => Action::Erase(fields.get("charactersToErase", Node::whole)?.unwrap_or(50)),
            "setClipboard" => Action::SetClipboard(fields.need("text", Node::text)?),
            "pasteText" => Action::Paste,
            "inputRandomText" => random(&format!("text().text({})", length()?)),
            "inputRandomNumber" => random(&format!("number().randomNumber({})", length()?)),
            "inputRandomEmail" => random("internet().emailAddress()"),
            "inputRandomPersonName" => random("name().fullName()"),
            "inputRandomCityName" => random("address().cityName()"),
            "inputRandomCountryName" => random("address().country()"),
            "inputRandomColorName" => random("color().name()"),
            "launchApp" => {
                if fields.flag("clearKeychain")? {
                    self.warn_of_keychain(fields.line);
                }
                Action::Launch(Launch {
                    app: app().and(app_or_url())?,
                    clears: fields.flag("clearState")?,
                    stops: fields.get("stopApp", Node::boolean)?.unwrap_or(true),
                    permissions: fields.get("permissions", |node| self.permissions(node))?,
                    arguments: fields.get("arguments", |node| node.pairs(argument))?.unwrap_or_default(),
                })
            }
            "stopApp" => Action::Stop(app()?),
            "killApp" => Action::Kill(app()?),
            "clearState" => Action::Clear(app()?),
            "clearKeychain" => {
                self.warn_of_keychain(fields.line);
                Action::Nothing
            }
            "setPermissions" => Action::SetPermissions {
                app: app().and(app_or_url())?,
                permissions: fields.need("permissions", |node| self.permissions(node))?,
            },
            "openLink" => Action::OpenLink {
                link: fields.need("link", Node::text)?,
                in_browser: fields.flag("browser")?,
                verifies: fields.flag("autoVerify")?,
            },
            "addMedia" => {
                Action::AddMedia(fields.need("files", |files| files.list(|file| self.media(file)))?)
            }
            "setLocation" => Action::SetLocation([
                fields.need("latitude", Node::text)?,
                fields.need("longitude", Node::text)?,
            ]),
            "travel" => Action::Travel {
                points: fields.need("points", |points| points.list(place))?,
                speed: fields.get("speed", Node::real)?.unwrap_or(4.0),
            },
            "setOrientation" => Action::SetOrientation(fields.need("orientation", orientation)?),
            "setAirplaneMode" => Action::SetAirplaneMode(Some(switch()?)),
            "toggleAirplaneMode" => Action::SetAirplaneMode(None),
            "setDarkMode" => Action::SetDarkMode(Some(switch()?)),
            "toggleDarkMode" => Action::SetDarkMode(None),
            "assertDarkMode" | "assertLightMode" => Action::AssertDarkMode(name == "assertDarkMode"),
            "evalScript" => Action::Evaluate(self.wording(fields, "script")?),
            "runScript" => {
                let file = fields.need("file", Ok)?;
                let (condition, (path, source)) =
                    self.guarding(fields, "when", |reader| reader.script(file))?;
                Action::RunScript {
                    path,
                    source,
                    env: fields.or("env", Vec::new(), Node::variables)?,
                    condition,
                }
            }
            "runFlow" => {
                let (condition, flow) =
                    self.guarding(fields, "when", |reader| reader.file_or_commands(name, fields))?;
                Action::RunFlow { flow, env: fields.or("env", Vec::new(), Node::variables)?, condition }
            }
            "retry" => Action::Retry {
                flow: self.file_or_commands(name, fields)?,
                env: fields.or("env", Vec::new(), Node::variables)?,
                retries: fields.get("maxRetries", Node::text)?.unwrap_or_default(),
            },
            "repeat" => {
                let commands = |reader: &mut Self| fields.need("commands", |list| reader.inline(list));
                let (condition, flow) = self.guarding(fields, "while", commands)?;
                Action::Repeat { flow, times: fields.get("times", Node::text)?, condition }
            }
            _ => {
                ["assertion", "query", "outputVariable"]
                    .into_iter()
                    .try_for_each(|key| fields.get(key, Node::text).map(drop))?;
                self.refuse(
                    fields.line,
                    &format!("The AI command `{name}`"),
                    "Remove it, or leave its flow out by a tag.",
                );
                Action::Nothing
            }
        })
    }

    /// Under its key it has to be text. In the short form it may be any value.
    fn wording(&mut self, fields: &Fields, key: &'static str) -> Result<String> {
        fields.or(
            key,
            String::new(),
            |node| if fields.is_bare() { self.as_printed(node) } else { node.string() },
        )
    }

    fn file_or_commands(&mut self, name: &str, fields: &Fields) -> Result<Rc<Flow>> {
        match (fields.get("file", Ok)?, fields.get("commands", Ok)?) {
            (Some(file), None) => self.subflow(file),
            (None, Some(list)) => self.inline(list),
            _ => {
                mistake(fields.line, format!("`{name}` takes either `file` or `commands`. Give one of them."))
            }
        }
    }

    fn inline(&mut self, list: &Node) -> Result<Rc<Flow>> {
        Ok(Rc::new(Flow { commands: self.commands(list)?, ..Flow::default() }))
    }

    fn script(&mut self, file: &Node) -> Result<(String, String)> {
        let path = paths::beside(&self.path(), &file.text()?);
        let source = self.files.text(&path).or_else(|cause| unreadable(file, &cause))?;
        self.check_script(&path, 1, &source);
        Ok((path, source))
    }

    fn media(&mut self, file: &Node) -> Result<String> {
        let path = paths::beside(&self.path(), &file.text()?);
        self.files.check(&path).or_else(|cause| unreadable(file, &cause)).map(|()| path)
    }

    fn permissions(&mut self, node: &Node) -> Result<Variables> {
        let permissions = node.variables()?;
        let is_odd =
            |value: &&String| !["allow", "deny", "unset"].contains(&value.as_str()) && !value.contains("${");
        for value in permissions.iter().map(|(_, value)| value).filter(is_odd) {
            self.warn(
                node.line,
                &format!("On Android, {} denies a permission. Write allow, deny or unset.", quoted(value)),
            );
        }
        Ok(permissions)
    }

    fn warn_of_keychain(&mut self, line: usize) {
        self.warn(line, "`clearKeychain` is for iOS. On Android it does nothing, as under Maestro.");
    }
}

fn name_and_value(node: &Node) -> Result<(&str, Option<&Node>)> {
    match &node.value {
        Value::Scalar(name, _) => Ok((if name == "hide keyboard" { "hideKeyboard" } else { name }, None)),
        Value::Map(entries) => match &entries[..] {
            // An old way to write five of the commands.
            [(key, Node { value: Value::Scalar(name, _), .. })]
                if key.name == "action"
                    && ["back", "hideKeyboard", "scroll", "clearKeychain", "pasteText"]
                        .contains(&&**name) =>
            {
                Ok((name, None))
            }
            [(key, value)] => Ok((&key.name, Some(value))),
            [(first, _), (second, _), ..] => mistake(
                second.line,
                format!(
                    "{} stands beside {}. Indent it further, or begin it with a dash.",
                    quoted(&second.name),
                    quoted(&first.name)
                ),
            ),
            [] => mistake(node.line, "This command is empty. Remove it."),
        },
        _ => mistake(node.line, "This is no command. Write one such as `- tapOn: Sign in`."),
    }
}

/// A short form takes fewer kinds of value than its key does.
fn check_short(name: &str, value: &Node) -> Result<()> {
    match (name, &value.value) {
        ("eraseText", Value::Scalar(_, Kind::Whole(_) | Kind::Text)) | ("addMedia", _) => Ok(()),
        ("eraseText", _) => mistake(value.line, "`eraseText` takes a whole number."),
        (_, Value::Scalar(_, Kind::Whole(whole))) if i64::try_from(*whole).is_err() => {
            value.string().map(drop)
        }
        ("inputText" | "assertTrue" | "evalScript", _) => Ok(()),
        _ => value.string().map(drop),
    }
}

fn argument(node: &Node) -> Result<serde_json::Value> {
    Ok(match node.value {
        Value::Scalar(_, Kind::Boolean(boolean)) => boolean.into(),
        Value::Scalar(_, Kind::Whole(whole)) => {
            i64::try_from(whole).map_or(whole.to_string().into(), Into::into)
        }
        Value::Scalar(_, Kind::Real(real)) => real.into(),
        Value::List(_) => format!("[{}]", node.list(Node::printed)?.join(", ")).into(),
        Value::Map(_) => {
            let pairs = node.pairs(Node::printed)?.into_iter().map(|(name, value)| format!("{name}={value}"));
            format!("{{{}}}", Vec::from_iter(pairs).join(", ")).into()
        }
        _ => node.text()?.into(),
    })
}

fn place(node: &Node) -> Result<[f64; 2]> {
    let numbers: Option<Vec<f64>> =
        node.text()?.split(',').map(|number| number.trim().parse().ok()).collect();
    let place = numbers.and_then(|numbers| numbers.try_into().ok());
    place.map_or_else(|| mistake(node.line, "A point is a latitude and a longitude, as in 48.85, 2.35."), Ok)
}

fn orientation(node: &Node) -> Result<String> {
    let written = node.string()?;
    if !written.contains("${") {
        quarter_turns(&written).map_err(|message| Mistake { line: node.line, message })?;
    }
    Ok(written)
}

/// On one line, without the commands inside it or the values of its variables.
fn summary(node: &Node) -> String {
    let nested = |node: &Node| {
        if let Value::Map(_) = node.value { format!("{{{}}}", summary(node)) } else { summary(node) }
    };
    match &node.value {
        Value::Null => String::new(),
        Value::Scalar(text, _) => text.trim().replace('\n', " "),
        Value::List(nodes) => format!("[{}]", Vec::from_iter(nodes.iter().map(nested)).join(", ")),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| match key.name.as_str() {
                name @ ("commands" | "env" | "arguments") => format!("{name}: …"),
                name => format!("{name}: {}", nested(value)),
            });
            Vec::from_iter(entries).join(", ")
        }
    }
}
