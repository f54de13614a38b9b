//! One resource's file.

use foldhash::HashMap;
use schema_overlay::naming::name_blocks;
use schema_overlay::resolved::ResolvedResource;
use schema_runtime::source::{Source, ToSource};
use schema_runtime::table::{Block, Resource};

use super::expression::Printer;
use super::{examples, idents};

const ROOT: &str = "FIELDS";

fn address(block: &Block<'_>) -> *const () {
    std::ptr::from_ref(block).cast()
}

pub(super) fn source(resolved: &ResolvedResource<'_>) -> String {
    table(&resolved.table) + &examples::tests(&resolved.examples)
}

/// The statics of one table.
pub(super) fn table(resource: &Resource<'_>) -> String {
    let children = |block| {
        let fields = Block::fields(block).iter();
        fields
            .flat_map(|field| {
                resource.blocks_in(field.ty()).into_iter().map(|inner| (field.name(), inner))
            })
            .collect()
    };
    let spell = |path: &[&str]| idents::snake(&path.join("_")).to_uppercase();
    let mut blocks =
        name_blocks(resource.block(), address, children, spell, &[ROOT, "RESOURCE", "FORMAT"]);
    blocks.sort_by(|a, b| a.1.cmp(&b.1));
    blocks.insert(0, (resource.block(), ROOT.into()));
    let statics: HashMap<_, _> =
        blocks.iter().map(|(block, name)| (address(block), name.as_str())).collect();
    let static_of = |address| statics[&address];

    let mut source =
        String::from("use ::schema_runtime::table::*;\n\npub static RESOURCE: Resource = ");
    let mut printer = Printer::new(&static_of, &mut source);
    printer.over_lines(&resource.to_source());
    printer.text(";\n");
    for (block, name) in &blocks {
        printer.text(&format!("\nstatic {name}: Block = Block::new("));
        printer
            .expression(&Source::Rows(block.fields().iter().map(ToSource::to_source).collect()), 0);
        printer.text(");\n");
    }
    source
}
