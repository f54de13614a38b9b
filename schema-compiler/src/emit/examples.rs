//! An overlay's examples as tests of the generated crate, where hooks are linked.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::idents::{escaped, snake, unique};
use super::rules::variant;
use super::tokens::{item, number, text};
use crate::overlay::{ExampleRule, Outcome};

pub(super) fn tests<'e>(examples: impl Iterator<Item = &'e ExampleRule<'e>>) -> String {
    let mut examples: Vec<_> = examples.map(|rule| (rule.about, builder(rule))).collect();
    examples.sort_by_cached_key(|(about, builder)| (*about, builder.to_string()));
    // A test of one of these names would shadow the function that the table's rows call.
    let mut taken = HashSet::from(["computed", "optional", "output", "required"].map(String::from));
    let test = |(about, builder): (Option<&str>, TokenStream)| {
        let name = format_ident!(
            "{}",
            escaped(&unique(snake(about.unwrap_or("example")), |name| taken.insert(name.to_owned())))
        );
        let test = item(quote! {
            #[test]
            fn #name() {
                let example = ::schema_runtime::Example::#builder;
                let verdict = example.run(&RESOURCE);
                assert_eq!(verdict, ::schema_runtime::Verdict::Passed);
            }
        });
        format!("\n{test}")
    };
    examples.into_iter().map(test).collect()
}

fn builder(rule: &ExampleRule<'_>) -> TokenStream {
    let start = match rule.outcome {
        Outcome::Action(action) => (format_ident!("action"), quote!(::schema_runtime::Action), variant(&action)),
        Outcome::Error(code) => (format_ident!("error"), quote!(Code), variant(&code)),
    };
    let (function, owner, outcome) = start;
    let [state, inputs, upgraded] = [rule.state, rule.inputs, rule.upgraded].map(|json| json.map(text).into_iter());
    let (version, renamed) = (rule.schema_version.map(number).into_iter(), rule.renamed.then(|| quote!(.renamed())));
    quote!(#function(#owner::#outcome) #(.state(#state))* #(.inputs(#inputs))* #(.upgraded(#upgraded))* #(.schema_version(#version))* #renamed)
}
