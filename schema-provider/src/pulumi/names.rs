//! Names and shapes under Pulumi: camel case, and an object for a block of at most one.

use heck::ToUpperCamelCase;
use schema_engine::pulumi::bridge::{BridgedField, Fields, Form};
use schema_runtime::table::Type;

use crate::host::Host;
use crate::layout::Layout;

pub(super) fn token(host: &Host, type_name: &str) -> String {
    format!("{}:index:{}", host.tables.name(), host.short_name(type_name).to_upper_camel_case())
}

pub(super) fn function_token(host: &Host, type_name: &str) -> String {
    format!("{}:index:get{}", host.tables.name(), host.short_name(type_name).to_upper_camel_case())
}

/// The fields under both of their names, by which values are translated as those of a bridged
/// provider are.
pub(super) fn fields(layout: &Layout) -> Fields {
    let mut all = Vec::new();
    for member in &layout.members {
        let form = form(member.field.ty(), member.inner.as_ref(), member.is_single());
        let field = BridgedField::new(
            member.name(),
            member.camel_name.clone(),
            form,
            member.field.presence(),
        );
        // What an upgrade step has put there has the table's name already.
        all.push(BridgedField { other_names: vec![member.name().to_owned()], ..field });
    }
    Fields(all)
}

fn form(ty: Type<'_>, block: Option<&Layout>, is_flat: bool) -> Form {
    let item = |ty: &Type<'_>| Box::new(form(*ty, block, false));
    match ty {
        Type::String => Form::String,
        Type::Number | Type::Integer => Form::Number,
        Type::Bool => Form::Bool,
        Type::List(inner) => Form::Sequence { item: item(inner), is_set: false, is_flat },
        Type::Set(inner) => Form::Sequence { item: item(inner), is_set: true, is_flat },
        Type::Map(inner) => Form::Map(item(inner)),
        _ => block.map_or(Form::Any, |block| Form::Block(fields(block))),
    }
}

/// The runtime quotes paths in the table's names.
pub(super) fn in_message(layout: &Layout, message: &str) -> String {
    let mut parts = Vec::new();
    for (position, part) in message.split('`').enumerate() {
        parts.push(if position % 2 == 1 { path(layout, part) } else { part.to_owned() });
    }
    parts.join("`")
}

fn path(layout: &Layout, text: &str) -> String {
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    let Some(member) = layout.member(name) else { return text.to_owned() };
    match (&member.inner, rest.split_once('.')) {
        (Some(inner), Some((index, below))) => {
            format!(
                "{}{}.{}",
                member.camel_name,
                if member.is_single() { "" } else { index },
                path(inner, below)
            )
        }
        _ => format!("{}{rest}", member.camel_name),
    }
}
