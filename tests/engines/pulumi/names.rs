//! A mapping states few names, and leaves the rest to the bridge's habits. Ours must be the same.

use schema_engine::pulumi::bridge::{Fields, Form, Mapping};
use schema_runtime::table::{Block, Type};
use serde_json::Value;

use super::stack::Stack;
use super::under_pulumi;

/// The package's object type in a property, if it holds one.
fn object_in<'s>(schema: &'s Value, property: &'s Value) -> &'s Value {
    match property["$ref"].as_str().and_then(|reference| reference.strip_prefix("#/types/")) {
        Some(token) => &schema["types"][token],
        None if property.is_null() => property,
        None => object_in(
            schema,
            if property["type"] == "array" {
                &property["items"]
            } else {
                &property["additionalProperties"]
            },
        ),
    }
}

fn is_alike(form: &Form, ty: Type<'_>) -> bool {
    match (form, ty) {
        (Form::Sequence { item, .. }, Type::List(inner) | Type::Set(inner))
        | (Form::Map(item), Type::Map(inner)) => is_alike(item, *inner),
        (Form::String, Type::String) | (Form::Number, Type::Number) | (Form::Bool, Type::Bool) => {
            true
        }
        (Form::Any, Type::Any) | (Form::Block(_), Type::Block(_)) => true,
        _ => false,
    }
}

struct Comparison<'c> {
    schema: &'c Value,
    table: &'c schema_runtime::Resource<'c>,
    count: &'c mut usize,
    wrong: &'c mut Vec<String>,
}

impl<'c> Comparison<'c> {
    fn block(&mut self, fields: &Fields, object: &Value, block: &'c Block<'c>) {
        let all = ["properties", "inputProperties"]
            .into_iter()
            .flat_map(|side| object[side].as_object())
            .flatten();
        for (name, property) in all.collect::<std::collections::BTreeMap<_, _>>() {
            *self.count += 1;
            let found = fields.0.iter().find(|field| field.pulumi == *name);
            let is_list = |form: &Form| matches!(form, Form::Sequence { is_flat: false, .. });
            let field = found.filter(|field| is_list(&field.form) == (property["type"] == "array"));
            match field.and_then(|field| Some((field, block.field(&field.terraform)?))) {
                Some((field, own)) if is_alike(&field.form, own.ty()) => {
                    if let Some(inner) = self.table.block_of(own.ty()) {
                        self.block(field.form.fields(), object_in(self.schema, property), inner);
                    }
                }
                _ => self.wrong.push(format!("{} {name}", self.table.name())),
            }
        }
    }
}

under_pulumi! {
    fn each_field_has_the_name_and_shape_of_the_schema_and_the_type_of_the_table() {
        // Where two blocks get one type's name, the schema shows one of them with the other's fields.
        for (package, least, misplaced) in [("google-7.33.0", 30_000, 3), ("keycloak-5.7.0", 1000, 0), ("tls-4.3.0", 60, 0)] {
let stack = Stack::new(&[]);
let (name, version) = package.split_once('-').unwrap();
            let address = crate::project::Mirror::plain(package).address;
            let ask = |words: &[&str]| {
                let mut command = stack.bridge(package).program("pulumi");
                let output = command.arg("package").args(words).args([&address, version]).output().unwrap();
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                String::from_utf8(output.stdout).unwrap()
            };
            let mapping = Mapping::read(&ask(&["get-mapping", "terraform", "terraform-provider", ""])).ok().unwrap();
            let schema: Value = serde_json::from_str(&ask(&["get-schema", "terraform-provider"])).unwrap();
            let provider = schema_generated::PROVIDERS.iter().find(|provider| provider.name() == name).unwrap();
let mut count = 0;
let mut wrong = Vec::new();
            for bridged in mapping.types() {
                let table = provider.resource(&bridged.name).unwrap();
                let mut comparison = Comparison { schema: &schema, table, count: &mut count, wrong: &mut wrong };
                comparison.block(bridged.fields(), &schema["resources"][&bridged.token], table.block());
            }
            assert!(count > least && wrong.len() == misplaced, "{package}, of {count}: {wrong:?}");
        }
    }
}
