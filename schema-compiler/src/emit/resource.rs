//! One resource's file.

use foldhash::HashMap;
use schema_overlay::naming::name_blocks;
use schema_overlay::resolved::ResolvedResource;
use schema_runtime::internal::{Source, ToSource};
use schema_runtime::table::Block;

use super::expression::Printer;
use super::{examples, idents};

const ROOT: &str = "FIELDS";

fn address(block: &Block<'_>) -> *const () {
    std::ptr::from_ref(block).cast()
}

pub(super) fn source(resolved: &ResolvedResource<'_>) -> String {
    let resource = &resolved.table;
    let children = |block| {
        let fields = Block::fields(block).iter();
        fields.flat_map(|field| resource.blocks_in(field.ty()).into_iter().map(|inner| (field.name(), inner))).collect()
    };
    let spell = |path: &[&str]| idents::snake(&path.join("_")).to_uppercase();
    let mut blocks = name_blocks(resource.block(), address, children, spell, &[ROOT, "RESOURCE", "FORMAT"]);
    blocks.sort_by(|a, b| a.1.cmp(&b.1));
    blocks.insert(0, (resource.block(), ROOT.into()));
    let statics: HashMap<_, _> = blocks.iter().map(|(block, name)| (address(block), name.as_str())).collect();
    let static_of = |address| statics[&address];

    let mut source = String::from("use ::schema_runtime::table::*;\n\npub static RESOURCE: Resource = ");
    Printer::new(&static_of, &mut source).over_lines(&resource.to_source());
    source += ";\n";
    for (block, name) in &blocks {
        source += &format!("\nstatic {name}: Block = Block::new(");
        let rows = Source::Rows(block.fields().iter().map(ToSource::to_source).collect());
        Printer::new(&static_of, &mut source).expression(&rows, 0);
        source += ");\n";
    }
    source + &examples::tests(&resolved.examples)
}
