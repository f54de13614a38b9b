//! One resource's file.

use std::fmt::Write;

use foldhash::HashMap;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use schema_runtime::Resource;
use schema_runtime::table::{Block, DefaultValue, Field, Presence};

use super::tokens::{line, number, slice, text, texts};
use super::{examples, idents, rules};
use crate::check::Checked;
use crate::naming::name_blocks;

const ROOT: &str = "FIELDS";

fn address(block: &Block<'_>) -> *const () {
    std::ptr::from_ref(block).cast()
}

pub(super) fn source(resource: &Resource<'_>, checked: &Checked<'_>) -> String {
    let children = |block| {
        let fields = Block::fields(block).iter();
        fields.flat_map(|field| resource.blocks_in(field.ty()).into_iter().map(|inner| (field.name(), inner))).collect()
    };
    let spell = |path: &[&str]| idents::snake(&path.join("_")).to_uppercase();
    let mut blocks = name_blocks(resource.block(), address, children, spell, &[ROOT, "RESOURCE", "FORMAT"]);
    blocks.sort_by(|a, b| a.1.cmp(&b.1));
    blocks.insert(0, (resource.block(), ROOT.into()));
    let statics: HashMap<_, _> = blocks.iter().map(|(block, name)| (address(block), format_ident!("{name}"))).collect();
    let static_of = |block: &Block<'_>| statics[&address(block)].clone();

    let mut source = format!("use ::schema_runtime::table::*;\n\n{};\n", table(resource, &static_of));
    for (block, name) in &blocks {
        _ = writeln!(source, "\nstatic {name}: Block = Block::new(&[");
        for field in block.fields() {
            _ = writeln!(source, "    {},", line(row(field, &static_of)));
        }
        source += "]);\n";
    }
    source + &examples::tests(checked.examples(resource.name()))
}

fn table(resource: &Resource<'_>, static_of: &impl Fn(&Block<'_>) -> Ident) -> String {
    let list = |items: &[&str]| (!items.is_empty()).then(|| line(texts(items)));
    let flag = |on: bool| on.then(String::new);
    let rows = |rows: Vec<String>, indent: &str| {
        let each: String = rows.iter().map(|row| format!("{indent}    {row},\n")).collect();
        (!rows.is_empty()).then(|| format!("&[\n{each}{indent}]"))
    };
    let upgrades = resource.all_upgrades().iter().map(|upgrade| {
        let steps = upgrade.steps().iter().map(|step| line(rules::step(step, static_of))).collect();
        format!(
            "Upgrade::new({}, {})",
            line(rules::guard(&upgrade.guard())),
            rows(steps, "        ").unwrap_or_default()
        )
    });
    let recursive =
        resource.recursive_blocks().iter().map(|(name, block)| format!("({}, &{})", text(name), static_of(block)));
    let conditions = resource.identity_conditions().iter().map(|(path, json)| {
        let (path, json) = (text(path), text(json));
        quote!((#path, #json))
    });
    let allowed = resource.allowed().iter().map(rules::variant).map(|code| quote!(Code::#code));
    let calls = [
        ("schema_version", (resource.version() > 0).then(|| number(resource.version()).to_string())),
        ("replacement_known", flag(resource.is_replacement_known())),
        ("identity", list(resource.identity_keys())),
        ("identity_when", (!resource.identity_conditions().is_empty()).then(|| line(slice(conditions)))),
        ("scope", list(resource.scope_settings())),
        ("soft_delete", flag(resource.is_soft_deleted())),
        ("guard_deletes", flag(resource.guards_deletes())),
        (
            "constraints",
            rows(resource.all_constraints().iter().map(|each| line(rules::constraint(each))).collect(), "    "),
        ),
        ("upgrades", rows(upgrades.collect(), "    ")),
        ("previous_types", list(resource.previous_type_names())),
        ("also_secret", list(resource.other_secrets())),
        ("allow", (!resource.allowed().is_empty()).then(|| line(slice(allowed)))),
        ("recursive", rows(recursive.collect(), "    ")),
    ];
    let calls: String =
        calls.into_iter().filter_map(|(method, argument)| Some(format!("\n    .{method}({})", argument?))).collect();
    format!("pub static RESOURCE: Resource = Resource::new({}, &{ROOT}){calls}", text(resource.name()))
}

fn row(field: &Field<'_>, static_of: &impl Fn(&Block<'_>) -> Ident) -> TokenStream {
    let (name, ty) = (text(field.name()), rules::ty(&field.ty(), static_of));
    let mut row = match field.presence() {
        Presence::Required => quote!(required(#name, #ty)),
        Presence::Computed => quote!(computed(#name, #ty)),
        Presence::Output => quote!(output(#name, #ty)),
        _ => quote!(optional(#name, #ty)),
    };
    let flag = |on: bool| on.then(TokenStream::new);
    let default = field.default_value();
    let calls = [
        ("sensitive", flag(field.is_sensitive())),
        ("write_only", flag(field.is_write_only())),
        ("input_only", flag(field.is_input_only())),
        ("replaces", flag(field.replacement() == Some(true))),
        ("in_place", flag(field.replacement() == Some(false))),
        (
            "replaces_when",
            (!field.conditions().is_empty()).then(|| slice(field.conditions().iter().map(rules::condition))),
        ),
        ("insensitive", (!field.kinds().is_empty()).then(|| slice(field.kinds().iter().map(rules::kind)))),
        (
            "default",
            if let Some(DefaultValue::Json(json)) = default {
                Some(quote::ToTokens::into_token_stream(text(json)))
            } else {
                None
            },
        ),
        ("constant", flag(field.is_constant())),
        ("default_from", if let Some(DefaultValue::Rust(hook)) = default { Some(rules::hook(&hook)) } else { None }),
        ("autoname", field.naming().map(|options| slice(options.iter().map(rules::naming)))),
    ];
    for (method, argument) in calls
        .into_iter()
        .filter_map(|(method, argument)| argument.map(|argument| (format_ident!("{method}"), argument)))
    {
        row.extend(quote!(.#method(#argument)));
    }
    row
}
