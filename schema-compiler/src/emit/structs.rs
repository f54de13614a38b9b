//! A struct for a resource and for each of its blocks, where the overlay asks for them.

use std::collections::HashSet;

use heck::ToUpperCamelCase;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use schema_runtime::Resource;
use schema_runtime::table::{Block, Field, Presence, Type};

use super::idents::{escaped, snake, unique};
use super::tokens::{item, text};

/// Names that the structs' own fields need.
const RESERVED: &[&str] =
    &["BTreeMap", "Box", "Number", "Option", "Secret", "Self", "String", "Value", "Vec"];

struct Struct<'a> {
    block: &'a Block<'a>,
    /// The first way to it.
    path: String,
    name: Ident,
}

struct Emitter<'r, 'a> {
    resource: &'r Resource<'a>,
    structs: Vec<Struct<'a>>,
    taken: HashSet<String>,
}

pub(super) fn module(resource: &Resource<'_>, module_name: &str) -> String {
    let mut emitter = Emitter {
        resource,
        structs: Vec::new(),
        taken: RESERVED.iter().map(|name| name.to_string()).collect(),
    };
    emitter.name_of(resource.block(), "", module_name);
    let mut items = String::new();
    for position in 0.. {
        let Some(tokens) = emitter.definition(position) else { break };
        items.push('\n');
        items.extend(item(tokens).lines().map(|line| format!("    {line}\n")));
    }
    let imports = "    #[allow(unused_imports)]\n    use {::schema_runtime::{Number, Secret, Value}, ::std::collections::BTreeMap};";
    format!("\npub mod structs {{\n{imports}\n{items}}}\n")
}

/// State never holds a write-only field, required or not.
fn may_be_unset(field: &Field<'_>) -> bool {
    field.presence() != Presence::Required || field.is_write_only()
}

impl<'a> Emitter<'_, 'a> {
    fn name_of(&mut self, block: &'a Block<'a>, path: &str, field: &str) -> Ident {
        if let Some(known) = self.structs.iter().find(|known| std::ptr::eq(known.block, block)) {
            return known.name.clone();
        }
        let spell = |words: &str| match words.to_upper_camel_case() {
            name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("_{name}"),
            name => name,
        };
        let short = Some(snake(field)).filter(|short| !self.taken.contains(&spell(short)));
        let words = unique(
            short.unwrap_or_else(|| snake(if path.is_empty() { field } else { path })),
            |words| self.taken.insert(spell(words)),
        );
        let name = format_ident!("{}", spell(&words));
        self.structs.push(Struct { block, path: path.to_owned(), name: name.clone() });
        name
    }

    fn definition(&mut self, position: usize) -> Option<TokenStream> {
        let Struct { block, path, name } = self.structs.get(position)?;
        let block = *block;
        let path = path.clone();
        let name = name.clone();
        let (derive, attribute) = if position == 0 {
            (quote!(Resource), quote!(resource))
        } else {
            (quote!(Block), quote!(block))
        };
        let place = (position > 0).then(|| text(&path)).into_iter();
        let mut taken = HashSet::new();
        let fields = block.fields().iter().map(|field| {
            let own = unique(snake(field.name()), |name| taken.insert(name.to_owned()));
            let rename = (own != field.name())
                .then(|| text(field.name()))
                .map(|name| quote!(#[#attribute(rename = #name)]));
            let ident = format_ident!("{}", escaped(&own));
            let ty = self.field_type(field, &path);
            quote!(#rename pub #ident: #ty)
        });
        let fields: Vec<_> = fields.collect();
        let may_be_empty = block.fields().iter().all(may_be_unset);
        let default = may_be_empty.then(|| quote!(Default,));
        Some(quote! {
            #[derive(Clone, Debug, #default PartialEq, ::schema_macros::#derive)]
            #[#attribute(table = super::RESOURCE #(, path = #place)*)]
            pub struct #name { #(#fields),* }
        })
    }

    fn field_type(&mut self, field: &Field<'a>, outer: &str) -> TokenStream {
        let path = if outer.is_empty() {
            field.name().to_owned()
        } else {
            format!("{outer}.{}", field.name())
        };
        let mut ty = self.ty(field.ty(), &path, field.name());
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
        if may_be_unset(field) { quote!(Option<#ty>) } else { ty }
    }

    fn ty(&mut self, ty: Type<'a>, path: &str, field: &str) -> TokenStream {
        match (ty, self.resource.block_of(ty)) {
            (Type::String, _) => quote!(String),
            (Type::Number, _) => quote!(Number),
            (Type::Integer, _) => quote!(i64),
            (Type::Bool, _) => quote!(bool),
            (Type::List(inner) | Type::Set(inner), _) => {
                let inner = self.ty(*inner, path, field);
                quote!(Vec<#inner>)
            }
            (Type::Map(inner), _) => {
                let inner = self.ty(*inner, path, field);
                quote!(BTreeMap<String, #inner>)
            }
            // No path leads through a name that has a dot.
            (_, Some(block)) if !field.contains('.') && !field.is_empty() => {
                let name = self.name_of(block, path, field);
                quote!(#name)
            }
            _ => quote!(Value),
        }
    }
}
