//! A change: `from`, `to` and `when`, to which `replace_on_change`, `ignore_change` and `refuse`
//! give a verdict.

use bumpalo::Bump;
use schema_runtime::Value;
use schema_runtime::table::{Motion, Transition};

use super::{FieldRule, Site, Within};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, misfit};
use crate::diagnostic::Diagnostic;
use crate::model::{Attribute, Blocks, Shape};
use crate::rules::condition::{self, check_test, lower_test};
use crate::spelling::{self, Spelling, later};
use crate::syntax::node::Node;

pub(super) const MOTIONS: &[(&str, Motion)] = &[
    ("added", Motion::Added),
    ("decreases", Motion::Decreases),
    ("increases", Motion::Increases),
    ("removed", Motion::Removed),
];

#[derive(Default)]
pub(super) struct Change {
    from: Option<Value>,
    to: Option<Value>,
    motion: Option<(&'static str, Motion)>,
    condition: Option<condition::WrittenCondition>,
}

impl Change {
    pub(super) fn read(item: &Node<'_>) -> Result<Change, Diagnostic> {
        let [from, to] =
            ["from", "to"].map(|key| item.get(key).map(|test| test.literal()).transpose());
        let mut change = Change { from: from?, to: to?, motion: None, condition: None };
        match item.get("when") {
            Some(when) if when.is_table() => {
                change.condition = Some(condition::WrittenCondition::exact(&when)?)
            }
            Some(when) => {
                when.text().map_err(|_| when.expected("a word or a condition"))?;
                let words: Vec<_> = MOTIONS.iter().map(|entry| (entry.0, *entry)).collect();
                change.motion = Some(when.word("condition", &words)?);
            }
            None => {}
        }
        Ok(change)
    }

    /// Whether it says nothing, and so is any change.
    pub(super) fn is_any(&self) -> bool {
        !self.reads_values() && self.motion.is_none()
    }

    /// The way that the value moves, if it says nothing else.
    pub(super) fn only_motion(&self) -> Option<Motion> {
        self.motion.filter(|_| !self.reads_values()).map(|(_, motion)| motion)
    }

    fn reads_values(&self) -> bool {
        self.from.is_some() || self.to.is_some() || self.condition.is_some()
    }

    pub(super) fn fits(
        &self,
        field: &Attribute,
        within: Within,
        blocks: &Blocks,
    ) -> Result<(), Misfit> {
        fit::compared(field)?;
        if let Some((word, Motion::Decreases | Motion::Increases)) = self.motion
            && !field.shape.can_be(&Shape::is_number)
        {
            return Err(misfit(format!("`{word}` needs a number")));
        }
        if within.an_unkeyed_set && self.reads_values() {
            let help =
                "give the set the kind `keys`, as in `insensitive.SET = { keys = [\"name\"] }`";
            let cause = "it lies in a set, whose blocks pair up only by `keys`";
            return Err(Misfit { cause: cause.into(), help: Some(help.into()) });
        }
        self.from.iter().chain(&self.to).try_for_each(|test| check_test(test, field, blocks))
    }

    /// The change as a table has it, unless this resource lacks a field of its condition.
    pub(super) fn lower<'a>(
        &self,
        checker: &mut Checker<'_, 'a>,
        site: &Site<'_, 'a>,
        rule: &FieldRule<'a>,
    ) -> Option<Transition<'a>> {
        let mut change = Transition::new();
        if let Some(test) = &self.from {
            change = change.from(lower_test(checker.arena, test, &site.field.shape));
        }
        if let Some(test) = &self.to {
            change = change.to(lower_test(checker.arena, test, &site.field.shape));
        }
        if let Some((_, motion)) = self.motion {
            change = change.moving(motion);
        }
        if let Some(condition) = &self.condition {
            change = change.when(condition.resolve(checker, site.lookup(rule), fit::input)?);
        }
        Some(change)
    }

    pub(super) fn spelling<'a>(&self, arena: &'a Bump, message: Option<&'a str>) -> Spelling<'a> {
        let [from, to] = [&self.from, &self.to]
            .map(|test| test.as_ref().map(|test| &*arena.alloc_str(&spelling::value(test))));
        let motion = self.motion;
        let condition = self.condition.as_ref().map(|condition| condition.spelling(arena));
        later(arena, move |speller, path| {
            let entries = [
                from.map(|test| ("from", speller.literal(path, test.to_owned()))),
                to.map(|test| ("to", speller.literal(path, test.to_owned()))),
                motion.map(|(word, _)| ("when", spelling::string(word))),
                condition.map(|spell| ("when", spell(speller, path))),
                message.map(|message| ("message", spelling::string(message))),
            ];
            spelling::table(entries.into_iter().flatten())
        })
    }
}
