//! An enum as a view of a text that has few values.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Fields, LitStr, Result, Variant};

pub(crate) fn expand(item: DeriveInput) -> Result<TokenStream> {
    let name = &item.ident;
    let variants = match &item.data {
        Data::Enum(data) if !data.variants.is_empty() && item.generics.params.is_empty() => {
            &data.variants
        }
        _ => {
            return Err(Error::new(name.span(), "only an enum with plain variants can be a value"));
        }
    };
    let mut texts = Vec::new();
    for variant in variants {
        let text = text_of(variant)?;
        if texts.contains(&text) {
            let message = format!("another variant is `{text}` already");
            return Err(Error::new(variant.ident.span(), message));
        }
        texts.push(text);
    }

    let idents = Vec::from_iter(variants.iter().map(|variant| &variant.ident));
    let positions = 0..idents.len();
    let typed = quote!(::schema_runtime::typed);
    Ok(quote! {
        impl #name {
            /// The value as programs and state have it.
            pub const fn as_str(&self) -> &'static str {
                match self { #(#name::#idents => #texts,)* }
            }
        }

        #[automatically_derived]
        impl ::core::fmt::Display for #name {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        #[automatically_derived]
        impl ::core::str::FromStr for #name {
            type Err = #typed::Mismatch;

            fn from_str(text: &str) -> ::core::result::Result<Self, #typed::Mismatch> {
                #typed::View::read(&::schema_runtime::Value::from(text))
            }
        }

        #[automatically_derived]
        impl #typed::View for #name {
            const FORM: #typed::Form = #typed::Form::Enum(&[#(#texts),*]);

            fn read(value: &::schema_runtime::Value) -> ::core::result::Result<Self, #typed::Mismatch> {
                ::core::result::Result::Ok(match #typed::derive::variant(value, &[#(#texts),*])? {
                    #(#positions => #name::#idents,)*
                    _ => ::core::unreachable!(),
                })
            }

            fn write(&self, stored: &mut ::schema_runtime::Value) -> ::core::result::Result<(), #typed::Mismatch> {
                #typed::View::write(&::std::string::String::from(self.as_str()), stored)
            }
        }
    })
}

fn text_of(variant: &Variant) -> Result<String> {
    if !matches!(variant.fields, Fields::Unit) {
        return Err(Error::new(variant.ident.span(), "a variant is one text, and holds nothing"));
    }
    let mut renamed = None;
    for attribute in variant.attrs.iter().filter(|attribute| attribute.path().is_ident("value")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("rename") || renamed.is_some() {
                return Err(meta.error("a variant takes one key, `rename = \"text\"`"));
            }
            renamed = Some(meta.value()?.parse::<LitStr>()?.value());
            Ok(())
        })?;
    }
    Ok(renamed.unwrap_or_else(|| variant.ident.unraw().to_string().to_snake_case()))
}
