//! A workspace's `config.yaml`.

use crate::Problem;
use crate::fields::Fields;
use crate::yaml::{self, Mistake, Node, Result, Value};

/// The last three are for Maestro's cloud.
const KEYS: [&str; 9] = [
    "flows",
    "includeTags",
    "excludeTags",
    "executionOrder",
    "testOutputDir",
    "platform",
    "baselineBranch",
    "notifications",
    "disableRetries",
];

#[derive(Debug, Default, PartialEq)]
pub struct Workspace {
    /// Globs, of which one that starts with `!` leaves flows out. With none, the folder's own files are the flows.
    pub flows: Option<Vec<String>>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    /// The names of the flows that run first, in this order.
    pub order: Vec<String>,
    pub stops_on_failure: bool,
    pub output_folder: Option<String>,
    /// The keys that mean nothing, with their lines.
    pub unknown: Vec<(usize, String)>,
}

impl Workspace {
    pub fn read(path: &str, text: &str) -> std::result::Result<Self, Problem> {
        Self::parse(text).map_err(|Mistake { line, message }| Problem { path: path.into(), line, message })
    }

    /// Whether a file of any name is a workspace's config, and so no flow.
    pub fn is_in(text: &str) -> bool {
        let has_keys = text.lines().any(|line| KEYS.iter().any(|key| line.starts_with(key)));
        has_keys
            && !text.contains("\n---")
            && Self::parse(text).is_ok_and(|workspace| workspace.unknown.is_empty())
    }

    fn parse(text: &str) -> Result<Self> {
        let (documents, _) = yaml::documents(text, 1)?;
        let Some(root) = documents.first().filter(|root| !matches!(root.value, Value::Null)) else {
            return Ok(Self::default());
        };
        let fields = Fields::of("config.yaml", root)?;
        let one_or_more = |node: &Node| node.texts().or_else(|_| node.text().map(|text| vec![text]));
        let order = fields.get("executionOrder", |node| Fields::of("executionOrder", node))?;
        let order = order.unwrap_or(Fields::none("executionOrder", root.line));
        let keys = root.pairs(|node| Ok(node.line))?.into_iter();
        let workspace = Self {
            flows: fields.get("flows", one_or_more)?,
            include_tags: fields.get("includeTags", one_or_more)?.unwrap_or_default(),
            exclude_tags: fields.get("excludeTags", one_or_more)?.unwrap_or_default(),
            order: order.or("flowsOrder", Vec::new(), Node::texts)?,
            stops_on_failure: order.get("continueOnFailure", Node::boolean)? == Some(false),
            output_folder: fields.get("testOutputDir", Node::text)?,
            unknown: keys
                .filter(|(key, _)| !KEYS.contains(&key.as_str()))
                .map(|(key, line)| (line, key))
                .collect(),
        };
        order.finish().map(|()| workspace)
    }
}
