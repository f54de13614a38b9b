//! The struct and its attributes.

use std::collections::HashSet;

use heck::ToLowerCamelCase;
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DataStruct, DeriveInput, Error, Fields, Ident, LitStr, Path, Result, Type,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Resource,
    Block,
}

pub(crate) struct Input {
    pub(crate) name: Ident,
    pub(crate) table: Path,
    /// Given for a block, and for no resource.
    pub(crate) path: Option<LitStr>,
    pub(crate) fields: Vec<Field>,
}

pub(crate) struct Field {
    pub(crate) ident: Ident,
    pub(crate) ty: Type,
    /// What it is called in the table.
    pub(crate) name: String,
    /// What else it may be called there.
    pub(crate) camel: Option<String>,
}

impl Role {
    fn attributes(self, all: &[Attribute]) -> impl Iterator<Item = &Attribute> {
        all.iter().filter(move |attribute| {
            attribute.path().is_ident(if self == Role::Resource { "resource" } else { "block" })
        })
    }

    fn usage(self) -> &'static str {
        match self {
            Role::Resource => "write `#[resource(table = path::to::RESOURCE)]`",
            Role::Block => "write `#[block(table = path::to::RESOURCE, path = \"name\")]`",
        }
    }
}

impl Input {
    pub(crate) fn read(item: DeriveInput, role: Role) -> Result<Input> {
        let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = item.data else {
            return Err(Error::new(
                item.ident.span(),
                "only a struct with named fields can be a view of a table",
            ));
        };
        if !item.generics.params.is_empty() {
            return Err(Error::new_spanned(
                item.generics,
                "a generic struct cannot be checked against a table",
            ));
        }
        let mut table = None;
        let mut path = None;
        for attribute in role.attributes(&item.attrs) {
            attribute.parse_nested_meta(|meta| {
                if meta.path.is_ident("table") && table.is_none() {
                    table = Some(meta.value()?.parse()?)
                } else if meta.path.is_ident("path") && path.is_none() && role == Role::Block {
                    path = Some(meta.value()?.parse()?)
                } else {
                    return Err(meta.error(format!("unknown or repeated key: {}", role.usage())));
                }
                Ok(())
            })?;
        }
        let Some(table) = table.filter(|_| path.is_some() == (role == Role::Block)) else {
            return Err(Error::new(
                item.ident.span(),
                format!("the table is not given in full: {}", role.usage()),
            ));
        };

        let mut read = Vec::new();
        let mut names = HashSet::new();
        let mut errors = Vec::new();
        for field in fields.named {
            match Field::read(field, role) {
                Ok(field) if !names.insert(field.name.clone()) => {
                    errors.push(Error::new(
                        field.ident.span(),
                        format!("another field is `{}` already", field.name),
                    ));
                }
                Ok(field) => read.push(field),
                Err(error) => errors.push(error),
            }
        }
        let all = errors.into_iter().reduce(|mut all, error| {
            all.combine(error);
            all
        });
        all.map_or(Ok(Input { name: item.ident, table, path, fields: read }), Err)
    }
}

impl Field {
    fn read(field: syn::Field, role: Role) -> Result<Field> {
        let mut renamed = None;
        for attribute in role.attributes(&field.attrs) {
            attribute.parse_nested_meta(|meta| {
                if !meta.path.is_ident("rename") || renamed.is_some() {
                    return Err(meta.error("a field takes one key, `rename = \"name\"`"));
                }
                renamed = Some(meta.value()?.parse::<LitStr>()?.value());
                Ok(())
            })?;
        }
        let ident =
            field.ident.ok_or_else(|| Error::new_spanned(&field.ty, "a field needs a name"))?;
        let own = ident.unraw().to_string();
        let camel = renamed.is_none().then(|| own.to_lower_camel_case());
        Ok(Field { ident, ty: field.ty, name: renamed.unwrap_or(own), camel })
    }
}
