//! The checks and the impls. Each check is a free `const` of its own, since an unused associated
//! one is never evaluated, and has the span of what it checks.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use crate::input::{Field, Input};

pub(crate) fn expand(Input { name, table, path, fields }: &Input) -> TokenStream {
    let typed = quote!(::schema_runtime::typed);
    let members: Vec<_> = fields.iter().map(|field| member(field, Span::call_site())).collect();
    let idents: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let names: BTreeSet<_> =
        fields.iter().flat_map(|field| field.camel.iter().chain([&field.name])).collect();

    let path_text = path.as_ref().map(syn::LitStr::value).unwrap_or_default();
    let path_check =
        path.as_ref().map(|path| quote_spanned!(path.span()=> const _: () = __PLACE.check_path();));
    let required_check = quote_spanned!(name.span()=> const _: () = __PLACE.check_required(&[#(#members),*], &[#(#names),*]););
    let field_checks = fields.iter().map(|field| check(field, name));
    let distinct_checks = distinct_checks(fields);
    let resource = path.is_none().then(|| {
        quote! {
            #[automatically_derived]
            impl #typed::TypedResource for #name {
                const TABLE: &'static ::schema_runtime::Resource<'static> = &#table;
            }
        }
    });
    quote! {
        const _: () = {
            use #typed::derive::Member as __Member;
            const __PLACE: &#typed::derive::Place = &#typed::derive::Place::new(&#table, #path_text);

            #path_check
            #(#field_checks)*
            #distinct_checks
            #required_check

            #[automatically_derived]
            impl #typed::View for #name {
                const FORM: #typed::Form = #typed::Form::Block(__PLACE);

                fn read(value: &::schema_runtime::Value) -> ::core::result::Result<Self, #typed::Mismatch> {
                    let _members = __PLACE.open(value)?;
                    ::core::result::Result::Ok(#name { #(#idents: __PLACE.read(_members, #members)?),* })
                }

                fn write(&self, stored: &mut ::schema_runtime::Value) -> ::core::result::Result<(), #typed::Mismatch> {
                    let _members = __PLACE.open_mut(stored)?;
                    #(__PLACE.write(_members, #members, &self.#idents)?;)*
                    ::core::result::Result::Ok(())
                }
            }

            #resource
        };
    }
}

fn member(Field { name, camel, .. }: &Field, span: Span) -> TokenStream {
    let camel = match camel {
        Some(camel) => quote!(::core::option::Option::Some(#camel)),
        None => quote!(::core::option::Option::None),
    };
    quote_spanned!(span=> __Member { name: #name, camel: #camel })
}

fn check(field: &Field, owner: &Ident) -> TokenStream {
    let span = field.ident.span();
    let ty = with_self_as(owner, field.ty.to_token_stream());
    let member = member(field, span);
    quote_spanned!(span=> const _: () = __PLACE.check_field(#member, <#ty as ::schema_runtime::typed::View>::FORM);)
}

/// A free `const` has no `Self`.
fn with_self_as(owner: &Ident, tokens: TokenStream) -> TokenStream {
    let swap = |token| match token {
        TokenTree::Ident(word) if word == "Self" => owner.clone().into(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), with_self_as(owner, group.stream())).into()
        }
        other => other,
    };
    tokens.into_iter().map(swap).collect()
}

/// Only the table can tell whether names that differ in case and underscores are one field.
fn distinct_checks(fields: &[Field]) -> TokenStream {
    let mut alike = HashMap::<_, Vec<_>>::new();
    let mut checks = TokenStream::new();
    for field in fields {
        let span = field.ident.span();
        let others = alike.entry(field.name.replace('_', "").to_lowercase()).or_default();
        for other in others.iter().copied() {
            let earlier = member(other, span);
            let later = member(field, span);
            checks.extend(
                quote_spanned!(span=> const _: () = __PLACE.check_distinct(#earlier, #later);),
            );
        }
        others.push(field);
    }
    checks
}
