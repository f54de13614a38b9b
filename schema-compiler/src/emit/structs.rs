//! A struct for a type and for each of its blocks, where the overlay asks for them.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use schema_runtime::Resource;
use schema_runtime::table::{Block, Field, Presence, Type};

use super::idents::{escaped, snake, unique};
use super::tokens::{item, text};

/// Names that the structs' own fields need.
const RESERVED: &[&str] = &[
    "BTreeMap",
    "Box",
    "MaybeUnknown",
    "Number",
    "Option",
    "Secret",
    "Self",
    "String",
    "Value",
    "Vec",
];
const IMPORTS: &str = "#[allow(unused_imports)]
use {::schema_runtime::{Number, Secret, Value}, ::std::collections::BTreeMap};
";
const DRAFT_IMPORTS: &str = "#[allow(unused_imports)]
use {super::*, ::schema_runtime::MaybeUnknown};
";

/// Whether the structs come a second time, for what a program has written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drafts {
    With,
    Without,
}

/// Which values a struct holds.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Known,
    /// The inputs, each of which may be unset or unknown.
    Draft,
}

struct Struct<'a> {
    block: &'a Block<'a>,
    /// The first way to it.
    path: String,
    name: Ident,
}

struct Emitter<'r, 'a> {
    resource: &'r Resource<'a>,
    structs: Vec<Struct<'a>>,
    /// Each enum's name, by the path of its field.
    enums: Vec<(String, Ident)>,
    taken: HashSet<String>,
}

pub(super) fn module(resource: &Resource<'_>, name: &str, drafts: Drafts) -> String {
    let mut emitter = Emitter {
        resource,
        structs: Vec::new(),
        enums: Vec::new(),
        taken: RESERVED.iter().map(|name| name.to_string()).collect(),
    };
    emitter.struct_for(resource.block(), "", name);
    let mut content = IMPORTS.to_owned() + &emitter.all_structs(Stage::Known);
    for (path, name) in &emitter.enums {
        content += "\n";
        content += &item(enumeration(name, resource.values_of(path)));
    }
    if drafts == Drafts::With {
        content +=
            &inside("draft", &(DRAFT_IMPORTS.to_owned() + &emitter.all_structs(Stage::Draft)));
    }
    inside("structs", &content)
}

fn inside(module: &str, content: &str) -> String {
    let mut source = format!("\npub mod {module} {{\n");
    for line in content.lines() {
        source.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
    }
    source + "}\n"
}

fn camel(words: &str) -> String {
    match words.to_upper_camel_case() {
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("_{name}"),
        name => name,
    }
}

fn enumeration(name: &Ident, values: &[&str]) -> TokenStream {
    let mut taken = HashSet::from(["Self".to_owned()]);
    let mut variants = Vec::new();
    for value in values {
        let variant = camel(&unique(snake(value), |words| taken.insert(camel(words))));
        let literal = text(value);
        let rename =
            (variant.to_snake_case() != *value).then(|| quote!(#[value(rename = #literal)]));
        let variant = format_ident!("{variant}");
        variants.push(quote!(#rename #variant));
    }
    quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ::schema_macros::Enum)]
        pub enum #name { #(#variants),* }
    }
}

impl<'a> Emitter<'_, 'a> {
    /// The field's own name, or else that of its path.
    fn new_name(&mut self, path: &str, field: &str) -> Ident {
        let short = Some(snake(field)).filter(|short| !self.taken.contains(&camel(short)));
        let words = short.unwrap_or_else(|| snake(if path.is_empty() { field } else { path }));
        format_ident!("{}", camel(&unique(words, |words| self.taken.insert(camel(words)))))
    }

    fn struct_for(&mut self, block: &'a Block<'a>, path: &str, field: &str) -> Ident {
        if let Some(known) = self.structs.iter().find(|known| std::ptr::eq(known.block, block)) {
            return known.name.clone();
        }
        let name = self.new_name(path, field);
        self.structs.push(Struct { block, path: path.to_owned(), name: name.clone() });
        name
    }

    fn enum_for(&mut self, path: &str, field: &str) -> Ident {
        if let Some((_, name)) = self.enums.iter().find(|(own, _)| own == path) {
            return name.clone();
        }
        let name = self.new_name(path, field);
        self.enums.push((path.to_owned(), name.clone()));
        name
    }

    /// Each struct may add those of its blocks.
    fn all_structs(&mut self, stage: Stage) -> String {
        let mut source = String::new();
        let mut position = 0;
        while position < self.structs.len() {
            source += "\n";
            source += &item(self.definition(position, stage));
            position += 1;
        }
        source
    }

    fn definition(&mut self, position: usize, stage: Stage) -> TokenStream {
        let Struct { block, path, name } = &self.structs[position];
        let block = *block;
        let outer = path.clone();
        let name = name.clone();
        let (derive, attribute) = if position == 0 {
            (quote!(Resource), quote!(resource))
        } else {
            (quote!(Block), quote!(block))
        };
        let mut taken = HashSet::new();
        let mut fields = Vec::new();
        let mut may_be_empty = true;
        for field in block.fields() {
            let own = unique(snake(field.name()), |name| taken.insert(name.to_owned()));
            if stage == Stage::Draft && field.presence() == Presence::Output {
                continue;
            }
            let dot = if outer.is_empty() { "" } else { "." };
            let path = format!("{outer}{dot}{}", field.name());
            let mut ty = self.field_type(field, &path, stage);
            if stage == Stage::Draft || self.may_be_unset(field, &path) {
                ty = quote!(Option<#ty>);
            } else {
                may_be_empty = false;
            }
            let literal = text(field.name());
            let rename = (own != field.name()).then(|| quote!(#[#attribute(rename = #literal)]));
            let ident = format_ident!("{}", escaped(&own));
            fields.push(quote!(#rename pub #ident: #ty));
        }
        let default = may_be_empty.then(|| quote!(Default,));
        let further_up = (stage == Stage::Draft).then(|| quote!(super::));
        let place = (position > 0).then(|| text(&outer)).into_iter();
        quote! {
            #[derive(Clone, Debug, #default PartialEq, ::schema_macros::#derive)]
            #[#attribute(table = #further_up super::RESOURCE #(, path = #place)*)]
            pub struct #name { #(#fields),* }
        }
    }

    /// State never holds a write-only field, required or not.
    fn may_be_unset(&self, field: &Field<'_>, path: &str) -> bool {
        match field.presence() {
            Presence::Required => field.is_write_only(),
            Presence::Output => {
                // It is unset in a create, and an enum or a block has no empty value for that.
                let has_empty_value = match field.ty() {
                    Type::String => self.resource.values_of(path).is_empty(),
                    other => !matches!(other, Type::Block(_)),
                };
                !(has_empty_value && self.resource.is_always_set(path))
            }
            _ => true,
        }
    }

    fn field_type(&mut self, field: &Field<'a>, path: &str, stage: Stage) -> TokenStream {
        let mut ty = self.ty(field.ty(), path, field.name(), stage);
        if matches!(field.ty(), Type::Recursive(_)) {
            ty = quote!(Box<#ty>);
        }
        // A block's struct serves every path to it.
        let mut outers = self
            .resource
            .other_secrets()
            .iter()
            .filter_map(|secret| secret.strip_suffix(field.name()));
        let is_secret_elsewhere = outers.any(|outer| outer.is_empty() || outer.ends_with('.'));
        if field.is_sensitive() || field.is_write_only() || is_secret_elsewhere {
            ty = quote!(Secret<#ty>);
        }
        stage.holding(ty)
    }

    fn ty(&mut self, ty: Type<'a>, path: &str, field: &str, stage: Stage) -> TokenStream {
        match (ty, self.resource.block_of(ty)) {
            (Type::String, _) if self.resource.values_of(path).is_empty() => quote!(String),
            (Type::String, _) => {
                let name = self.enum_for(path, field);
                quote!(#name)
            }
            (Type::Number, _) => quote!(Number),
            (Type::Integer, _) => quote!(i64),
            (Type::Bool, _) => quote!(bool),
            (Type::List(inner) | Type::Set(inner), _) => {
                let inner = stage.holding(self.ty(*inner, path, field, stage));
                quote!(Vec<#inner>)
            }
            (Type::Map(inner), _) => {
                let inner = stage.holding(self.ty(*inner, path, field, stage));
                quote!(BTreeMap<String, #inner>)
            }
            // No path leads through a name that has a dot.
            (_, Some(block)) if !field.contains('.') && !field.is_empty() => {
                let name = self.struct_for(block, path, field);
                quote!(#name)
            }
            _ => quote!(Value),
        }
    }
}

impl Stage {
    fn holding(self, ty: TokenStream) -> TokenStream {
        if self == Stage::Draft { quote!(MaybeUnknown<#ty>) } else { ty }
    }
}
