//! The Terraform schema that a mapping holds. It lacks schema versions, identities and write-only
//! marks.

use std::collections::BTreeMap;

use schema_engine::pulumi::bridge::{Fields, Form, Mapping};

use crate::model::{Attribute, BlockId, Blocks, Engine, Facts, Release, ResourceSchema, Shape};

pub(crate) fn read(mapping: &Mapping, blocks: &mut Blocks) -> Release {
    let mut resources = BTreeMap::new();
    for each in mapping.types() {
        let block = block(each.fields(), blocks);
        resources.insert(each.name.clone(), ResourceSchema::new(0, block));
    }
    let settings = mapping.settings.0.iter().map(|setting| setting.terraform.clone()).collect();
    Release {
        engine: Engine::Terraform,
        provider: mapping.package.clone(),
        only: Vec::new(),
        settings,
        typed_settings: None,
        surface: None,
        resources,
    }
}

fn block(fields: &Fields, blocks: &mut Blocks) -> BlockId {
    let mut attributes = Vec::new();
    for field in &fields.0 {
        let facts = Facts { sensitive: field.is_sensitive, ..Facts::default() };
        attributes.push(Attribute {
            facts,
            ..Attribute::new(&field.terraform, shape(&field.form, blocks), field.presence.into())
        });
    }
    blocks.add(attributes)
}

fn shape(form: &Form, blocks: &mut Blocks) -> Shape {
    match form {
        Form::String => Shape::String,
        Form::Number => Shape::Number,
        Form::Bool => Shape::Bool,
        Form::Any => Shape::Any,
        Form::Sequence { item, is_set: true, .. } => Shape::Set(shape(item, blocks).into()),
        Form::Sequence { item, .. } => Shape::List(shape(item, blocks).into()),
        Form::Map(item) => Shape::Map(shape(item, blocks).into()),
        Form::Block(fields) => Shape::Block(block(fields, blocks)),
    }
}
