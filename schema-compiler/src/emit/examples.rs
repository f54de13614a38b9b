//! An overlay's examples as tests of the generated crate, where hooks are linked.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use schema_overlay::resolved::ResolvedExample;
use schema_runtime::source::ToSource;

use super::expression::Printer;
use super::idents::{escaped, snake, unique};
use super::tokens::item;

pub(super) fn tests(examples: &[ResolvedExample<'_>]) -> String {
    let mut examples: Vec<_> = examples.iter().map(|each| (each.about, builder(each))).collect();
    examples.sort_by_cached_key(|(about, builder)| (*about, builder.to_string()));
    // A test of one of these names would shadow the function that the table's rows call.
    let mut taken = HashSet::from(["computed", "optional", "output", "required"].map(String::from));
    let mut tests = String::new();
    for (about, builder) in examples {
        let name = unique(snake(about.unwrap_or("example")), |name| taken.insert(name.to_owned()));
        let name = format_ident!("{}", escaped(&name));
        tests += "\n";
        tests += &item(quote! {
            #[test]
            fn #name() {
                let example = #builder;
                let verdict = example.run(&RESOURCE);
                assert_eq!(verdict, ::schema_runtime::Verdict::Passed);
            }
        });
    }
    tests
}

fn builder(resolved: &ResolvedExample<'_>) -> TokenStream {
    let mut source = String::new();
    let mut printer = Printer::new(&|_| "", &mut source);
    printer.expression(&resolved.example.to_source(), 0);

    source.parse().expect("the printer writes whole expressions")
}
