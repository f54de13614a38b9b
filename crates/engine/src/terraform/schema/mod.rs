//! A live schema. Unlike a snapshot it tells blocks from attributes, which an engine sends
//! differently.

pub mod messages;
mod printed;
mod table;

use bytes::Bytes;
pub use printed::printed;
use schema_runtime::table::Presence;

use self::messages::{self as wire, Nesting};
use super::cty::CtyType;
use super::{Flags, Protocol};
use crate::message::{Malformed, malformed};

/// Nested attributes are decoded one level at a time, so `prost`'s own limit does not see them add
/// up.
const MOST_NESTED_ATTRIBUTES: usize = 100;

#[derive(Default)]
pub struct Block {
    /// Sorted by name.
    pub members: Vec<Member>,
    pub deprecated: bool,
}

pub struct Member {
    pub name: String,
    pub presence: Presence,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub form: Form,
}

pub enum Form {
    /// With its type in cty's JSON notation too.
    Plain(CtyType, String),
    Nested(Nested),
}

pub struct Nested {
    pub block: Block,
    pub nesting: Nesting,
    pub syntax: Syntax,
    pub min_items: u32,
    /// 0 is no limit.
    pub max_items: u32,
}

#[derive(PartialEq)]
pub enum Syntax {
    /// Where none is written, the engine sends an empty collection and not null.
    Block,
    NestedAttribute,
    /// An attribute whose type holds an object, with that type in cty's JSON notation.
    ObjectType(String),
}

impl Block {
    pub fn decode(block: Option<&wire::Block>, protocol: Protocol) -> Result<Block, Malformed> {
        let Some(block) = block else { return Ok(Block::default()) };
        let mut members = attributes(&block.attributes, protocol, MOST_NESTED_ATTRIBUTES)?;
        for inner in &block.block_types {
            let wire::NestedBlock { min_items, max_items, .. } = *inner;
            let block = Block::decode(inner.block.as_ref(), protocol)?;
            let nesting = inner.nesting();
            let presence = if min_items > 0 { Presence::Required } else { Presence::Optional };
            let nested = Nested { block, nesting, syntax: Syntax::Block, min_items, max_items };
            members.push(Member::new(&inner.name, presence, Form::Nested(nested)));
        }
        Ok(Block { deprecated: block.deprecated, ..Block::of(members) })
    }

    fn of(mut members: Vec<Member>) -> Block {
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Block { members, deprecated: false }
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    /// The fields at every depth.
    pub fn size(&self) -> usize {
        self.members
            .iter()
            .map(|member| 1 + member.nested().map_or(0, |nested| nested.block.size()))
            .sum()
    }
}

impl Member {
    fn new(name: &str, presence: Presence, form: Form) -> Member {
        Member {
            name: name.to_owned(),
            presence,
            sensitive: false,
            write_only: false,
            deprecated: false,
            form,
        }
    }

    pub fn nested(&self) -> Option<&Nested> {
        if let Form::Nested(nested) = &self.form { Some(nested) } else { None }
    }

    pub fn plain_type(&self) -> Option<&CtyType> {
        if let Form::Plain(ty, _) = &self.form { Some(ty) } else { None }
    }
}

impl Nested {
    pub fn is_single(&self) -> bool {
        !matches!(self.nesting, Nesting::List | Nesting::Set | Nesting::Map)
    }
}

fn attributes(all: &[Bytes], protocol: Protocol, room: usize) -> Result<Vec<Member>, Malformed> {
    let room = room.checked_sub(1).ok_or_else(|| malformed("the schema is nested too deeply"))?;
    let mut members = Vec::new();
    for bytes in all {
        let (attribute, extras) = wire::attribute(bytes, protocol)?;
        let presence = Flags {
            required: attribute.required(),
            optional: attribute.optional,
            computed: attribute.computed,
        }
        .presence();
        let form = match &extras.nested_type {
            Some(object) => {
                let block = Block::of(attributes(&object.attributes, protocol, room)?);
                unbounded(block, object.nesting(), Syntax::NestedAttribute)
            }
            // A type of a later release holds any value, and so fits no rule.
            None => match CtyType::parse(&attribute.r#type) {
                Ok(ty) => form_of(ty, attribute.r#type, presence),
                Err(_) => Form::Plain(CtyType::Dynamic, r#""dynamic""#.to_owned()),
            },
        };
        let sensitive = attribute.sensitive;
        let write_only = extras.write_only;
        members.push(Member {
            sensitive,
            write_only,
            deprecated: attribute.deprecated,
            ..Member::new(&attribute.name, presence, form)
        });
    }
    Ok(members)
}

fn unbounded(block: Block, nesting: Nesting, syntax: Syntax) -> Form {
    Form::Nested(Nested { block, nesting, syntax, min_items: 0, max_items: 0 })
}

/// An object's members have facts of their own, so they are fields here. Any of them may be null.
fn form_of(ty: CtyType, notation: String, owner: Presence) -> Form {
    let (nesting, element) = match &ty {
        CtyType::List(element) => (Nesting::List, &**element),
        CtyType::Set(element) => (Nesting::Set, &**element),
        CtyType::Map(element) => (Nesting::Map, &**element),
        other => (Nesting::Single, other),
    };
    let CtyType::Object(members) = element else { return Form::Plain(ty, notation) };
    let presence = if owner == Presence::Output { owner } else { Presence::Optional };
    let member = |(name, ty): &(String, CtyType)| {
        Member::new(name, presence, form_of(ty.clone(), String::new(), owner))
    };
    unbounded(
        Block::of(members.iter().map(member).collect()),
        nesting,
        Syntax::ObjectType(notation),
    )
}
