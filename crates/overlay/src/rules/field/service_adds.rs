//! `service_adds`: the keys and elements that the service adds by itself.

use bumpalo::Bump;
use schema_runtime::Value;
use schema_runtime::table::{Addition, Rule};

use super::{FieldKey, Meaning, Row, Site, Statement, Within, impact_of_excuses};
use crate::check::Checker;
use crate::check::coverage::Lookup;
use crate::check::fit::{self, Misfit, require};
use crate::diagnostic::Diagnostic;
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Blocks, Shape};
use crate::rules::Vocabulary;
use crate::rules::condition::{self, check_test, lower_test};
use crate::spelling::{self, FALSE, Spelling, TRUE, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InKeys,
    vocabulary,
    read,
    apply,
    loosest,
    finish: None,
    impact,
};
const NAME: &str = "service_adds";
const KEYS: &[&str] = &["element", "key"];

pub(super) enum Adds {
    Nothing,
    Anything,
    Key(Value),
    /// A test of plain elements, or a condition on blocks.
    Element(condition::WrittenCondition),
}

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Keys("addition", KEYS.to_vec())]
}

fn loosest() -> Meaning<'static> {
    Meaning::Adds(Adds::Anything)
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    for (path, adds) in reader.by_path(section, NAME, Tables::WithKeys(KEYS), read_addition) {
        statements.push(Statement {
            key: NAME,
            path,
            spelling: adds.spelling(reader.arena),
            meaning: Meaning::Adds(adds),
        });
    }
    statements
}

fn read_addition(reader: &mut Reader<'_, '_>, node: &Node<'_>) -> Result<Adds, Diagnostic> {
    if let Some(is_on) = node.as_flag() {
        return Ok(if is_on { Adds::Anything } else { Adds::Nothing });
    }
    node.entries()
        .map_err(|_| node.expected("`{ key = TEST }`, `{ element = TEST }`, `true` or `false`"))?;
    node.only(KEYS, reader.sink);
    match (node.get("key"), node.get("element")) {
        (Some(test), None) => test.literal().map(Adds::Key),
        (None, Some(test)) => condition::WrittenCondition::any(&test).map(Adds::Element),
        _ => Err(node.invalid("`service_adds` takes either `key` or `element`")),
    }
}

/// The field as one of its elements. Pulumi has a block where Terraform has a list of at most one.
fn element_of(field: &Attribute) -> Option<Attribute> {
    let shape = match &field.shape {
        Shape::List(inner) | Shape::Set(inner) => (**inner).clone(),
        block @ Shape::Block(_) => block.clone(),
        _ => return None,
    };
    Some(Attribute { shape, ..field.clone() })
}

impl Adds {
    fn spelling<'a>(&self, arena: &'a Bump) -> Spelling<'a> {
        let (key, test) = match self {
            Adds::Nothing => return FALSE,
            Adds::Anything => return TRUE,
            Adds::Key(test) => ("key", test),
            Adds::Element(written) => ("element", &written.value),
        };
        let test = &*arena.alloc_str(&spelling::value(test));
        later(arena, move |speller, path| {
            spelling::table([(key, speller.literal(path, test.to_owned()))])
        })
    }

    pub(super) fn fits(
        &self,
        field: &Attribute,
        within: Within,
        blocks: &Blocks,
    ) -> Result<(), Misfit> {
        fit::compared(field)?;
        within.require_no_key()?;
        let is_map = field.shape.can_be(&|shape| matches!(shape, Shape::Map(_)));
        match (self, element_of(field)) {
            (Adds::Nothing | Adds::Anything, element) => {
                require(is_map || element.is_some(), "only a map, a list or a set has parts to add")
            }
            (Adds::Key(test), _) => {
                require(is_map, "`key` needs a map")?;
                check_test(test, &Attribute::new("", Shape::String, field.presence), blocks)
            }
            (Adds::Element(_), None) => require(false, "`element` needs a list or a set"),
            (Adds::Element(written), Some(Attribute { shape: Shape::Block(_), .. })) => require(
                written.value.as_map().is_some_and(|paths| !paths.is_empty()),
                "for blocks, `element` is a condition on their fields",
            ),
            (Adds::Element(written), Some(element)) => check_test(&written.value, &element, blocks),
        }
    }

    /// What two rules must share to agree.
    fn meaning(&self) -> (bool, Option<&Value>) {
        match self {
            Adds::Nothing => (false, None),
            Adds::Anything => (true, None),
            Adds::Key(test) => (true, Some(test)),
            Adds::Element(written) => (true, Some(&written.value)),
        }
    }
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let Some((rule, _, fact)) = site.strongest(checker, |meaning| {
        if let Meaning::Adds(adds) = meaning { Some(adds.meaning()) } else { None }
    }) else {
        return;
    };
    let Meaning::Adds(adds) = &rule.meaning else { return };
    let is_sole = site.field.facts.max_items == Some(1) && !site.field.shape.blocks().is_empty();
    let of_blocks = if is_sole { Addition::SoleBlock } else { Addition::Block };
    let addition = match (adds, element_of(site.field).map(|element| element.shape)) {
        (Adds::Nothing, _) => return row.facts.push(fact.on_if(false)),
        (Adds::Anything, _) if is_sole => Some(Addition::SoleBlock(&[])),
        (Adds::Anything, _) => Some(Addition::Any),
        (Adds::Key(test), _) => {
            Some(Addition::Key(lower_test(checker.arena, test, &Shape::String)))
        }
        (Adds::Element(written), Some(Shape::Block(root))) => written
            .resolve(checker, Lookup { root, ..site.lookup(rule) }, fit::stored)
            .map(of_blocks),
        (Adds::Element(written), shape) => {
            shape.map(|shape| Addition::Element(lower_test(checker.arena, &written.value, &shape)))
        }
    };
    if let Some(addition) = addition {
        row.add(Rule::ServiceAdds(addition), fact);
    }
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    impact_of_excuses(
        NAME,
        old,
        new,
        "some keys or elements that programs leave out of it no longer show",
    )
}
