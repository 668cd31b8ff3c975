//! Selectors and conditions.

use crate::fields::Fields;
use crate::flow::Reader;
use crate::yaml::{Node, Result, Value, mistake};
use crate::{Condition, Relation, Selector, State, Tap, Trait};

const STATES: [(&str, State); 4] = [
    ("enabled", State::Enabled),
    ("selected", State::Selected),
    ("checked", State::Checked),
    ("focused", State::Focused),
];

const RELATIONS: [(&str, Relation); 6] = [
    ("below", Relation::Below),
    ("above", Relation::Above),
    ("leftOf", Relation::LeftOf),
    ("rightOf", Relation::RightOf),
    ("containsChild", Relation::ContainsChild),
    ("childOf", Relation::ChildOf),
];

/// Between the taps of a double or repeated one.
const DELAY_MS: u32 = 100;

/// A selector, with the options of a tap that any selector may carry.
pub struct Aim {
    pub selector: Selector,
    pub tap: Tap,
    pub label: Option<String>,
}

impl Reader<'_> {
    pub fn selector(&mut self, node: &Node) -> Result<Selector> {
        Ok(self.aim(node)?.selector)
    }

    /// The value as Maestro takes it, with a warning where that is not what was written.
    pub fn as_printed(&mut self, node: &Node) -> Result<String> {
        let printed = node.printed()?;
        if !printed.eq_ignore_ascii_case(&node.text()?) {
            self.warn(node.line, "Without quotes, this is read as a number or as true or false, and changes. Put it in quotes.");
        }
        Ok(printed)
    }

    pub fn aim(&mut self, node: &Node) -> Result<Aim> {
        let fields = match node.value {
            Value::Scalar(..) => Fields::bare("A selector", "text", node),
            _ => Fields::of("A selector", node)?,
        };
        let mut selector = Selector {
            text: fields.get("text", |node| self.as_printed(node))?,
            id: fields.get("id", Node::printed)?,
            index: fields.get("index", Node::printed)?,
            width: fields.get("width", Node::whole)?,
            height: fields.get("height", Node::whole)?,
            tolerance: fields.get("tolerance", Node::whole)?.unwrap_or(0),
            traits: fields.get("traits", traits)?.unwrap_or_default(),
            ..Selector::default()
        };
        for (key, state) in STATES {
            selector.states.extend(fields.get(key, Node::boolean)?.map(|wanted| (state, wanted)));
        }
        for (key, relation) in RELATIONS {
            selector
                .relations
                .extend(fields.get(key, |other| self.selector(other))?.map(|other| (relation, other)));
        }
        let descendants =
            fields.get("containsDescendants", |list| list.list(|other| self.selector(other)))?;
        selector
            .relations
            .extend(descendants.into_iter().flatten().map(|other| (Relation::ContainsDescendant, other)));
        if let Some(line) = fields.get("css", |css| css.text().map(|_| css.line))? {
            self.refuse(line, "The web selector `css`", "Select by `text` or `id`.");
        }
        let tap = Tap {
            point: fields.get("point", Node::printed)?,
            count: fields.get("repeat", Node::whole)?.map_or(1, |count| count.max(1).unsigned_abs()),
            delay_ms: fields
                .get("delay", Node::whole)?
                .and_then(|delay| delay.try_into().ok())
                .unwrap_or(DELAY_MS),
            retries_if_unchanged: fields.flag("retryTapIfNoChange")?,
            settle_ms: settle_ms(&fields)?,
            is_optional: fields.flag("optional")?,
            ..Tap::default()
        };
        // Every tap waits until its element can be reached, and Maestro reads the other two and never uses them.
        fields.flag("waitUntilVisible")?;
        fields.get("start", Node::text).and(fields.get("end", Node::text))?;
        let label = fields.get("label", Node::printed)?;
        fields.finish().map(|()| Aim { selector, tap, label })
    }

    /// The condition under `key`, and whatever `guarded` reads, which it may keep from ever running.
    pub fn guarding<T>(
        &mut self,
        fields: &Fields,
        key: &'static str,
        guarded: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Condition, T)> {
        let condition =
            fields.get(key, |node| Fields::of(key, node))?.unwrap_or(Fields::none(key, fields.line));
        let platforms = [("Android", false), ("iOS", true), ("Web", true)];
        let is_for_another_platform =
            condition.get("platform", |node| node.word(&platforms))?.unwrap_or(false);
        let was_elsewhere = self.is_elsewhere;
        self.is_elsewhere |= is_for_another_platform;
        let read = Condition {
            is_for_another_platform,
            script: condition.get("true", Node::text)?.map(|script| script.trim().into()),
            visible: condition.get("visible", |node| self.selector(node))?.map(Box::new),
            not_visible: condition.get("notVisible", |node| self.selector(node))?.map(Box::new),
        };
        condition
            .get("label", Node::text)
            .and(condition.flag("optional"))
            .and_then(|_| condition.finish())?;
        let guarded = guarded(self)?;
        self.is_elsewhere = was_elsewhere;
        Ok((read, guarded))
    }
}

pub fn settle_ms(fields: &Fields) -> Result<Option<u32>> {
    /// Maestro's limit.
    const LONGEST: i32 = 30_000;
    Ok(fields.get("waitToSettleTimeoutMs", Node::whole)?.map(|limit| limit.clamp(0, LONGEST).unsigned_abs()))
}

fn traits(node: &Node) -> Result<Vec<Trait>> {
    let one = |word: &str| match word {
        "text" => Ok(Trait::Text),
        "square" => Ok(Trait::Square),
        "long_text" | "long-text" => Ok(Trait::LongText),
        _ => mistake(node.line, "`traits` takes text, square and long-text, with a space between two."),
    };
    node.text()?.to_lowercase().split(' ').map(one).collect()
}
