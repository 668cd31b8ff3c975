//! The skill that teaches an agent with a shell to use `tapgate call`.

/// A `SKILL.md`, whose `name` is `tapgate`. It teaches none of the owner's commands.
pub fn text() -> &'static str {
    include_str!("skill.md")
}
