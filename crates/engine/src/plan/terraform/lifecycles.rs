//! The provisioners and the `ignore_changes` of each block. The JSON has no `lifecycle`, and does
//! not say when a provisioner runs.

use std::collections::HashMap;
use std::rc::Rc;

use hcl_edit::structure::Block;

use super::json::Declared;
use crate::plan::{Lifecycle, SavedPlan};
use crate::terraform::address::without_keys;

pub(super) struct Lifecycles<'s> {
    saved: Option<&'s SavedPlan>,
    /// The blocks of each module that may matter. `None` where some cannot be read.
    modules: HashMap<String, Option<Vec<Block>>>,
    known: HashMap<String, Rc<Lifecycle>>,
}

impl<'s> Lifecycles<'s> {
    pub(super) fn new(saved: Option<&'s SavedPlan>) -> Self {
        Lifecycles { saved, modules: HashMap::new(), known: HashMap::new() }
    }

    pub(super) fn of(&mut self, address: &str, declared: Option<&Declared<'_>>) -> Rc<Lifecycle> {
        let address = without_keys(address);
        if let Some(known) = self.known.get(&address) {
            return known.clone();
        }
        let mut parts = address.rsplitn(3, '.');
        let name = parts.next().unwrap_or_default();
        let type_name = parts.next().unwrap_or_default();
        let module = parts.next().unwrap_or_default();

        let blocks = self.modules.entry(module.to_owned()).or_insert_with(|| {
            self.saved?.blocks(module, &["resource", "removed"], &["provisioner", "ignore_changes"])
        });
        let lifecycle = match blocks {
            Some(blocks) => read(blocks, type_name, name),
            None => at_worst(&address, declared),
        };
        self.known.entry(address).or_insert(Rc::new(lifecycle)).clone()
    }
}

/// An override file may have a second block for the resource, so all of them count.
fn read(blocks: &[Block], type_name: &str, name: &str) -> Lifecycle {
    let own_address = format!("{type_name}.{name}");
    let mut lifecycle = Lifecycle::default();
    for block in blocks {
        let is_own = block.has_exact_labels(&[type_name, name])
            || expression(block, "from").is_some_and(|from| from == own_address);
        if !is_own {
            continue;
        }
        for provisioner in block.body.get_blocks("provisioner") {
            if expression(provisioner, "when").is_some_and(|when| when.contains("destroy")) {
                lifecycle.has_destroy_provisioner = true;
            } else {
                let source = provisioner.body.to_string();
                lifecycle.create_provisioners += "provisioner";
                lifecycle.create_provisioners.extend(source.split_whitespace());
            }
        }
        for inner in block.body.get_blocks("lifecycle") {
            note_ignored(inner, &mut lifecycle);
        }
    }
    lifecycle
}

fn note_ignored(block: &Block, lifecycle: &mut Lifecycle) {
    let Some(attribute) = block.body.get_attribute("ignore_changes") else { return };
    let Some(paths) = attribute.value.as_array() else {
        lifecycle.ignores_all = true;
        return;
    };
    for path in paths {
        let mut bare = path.clone();
        hcl_edit::Decorate::decor_mut(&mut bare).clear();
        let text = bare.to_string();
        let field = text.trim_matches('"').split(['.', '[']).next().unwrap_or_default();
        lifecycle.ignored_fields.push(field.to_owned());
    }
}

fn expression(block: &Block, name: &str) -> Option<String> {
    Some(block.body.get_attribute(name)?.value.to_string().trim().to_owned())
}

/// What must be assumed of a block whose source cannot be read.
fn at_worst(address: &str, declared: Option<&Declared<'_>>) -> Lifecycle {
    let has_provisioner = declared.is_some_and(|declared| !declared.provisioners.is_empty());
    Lifecycle {
        ignored_fields: Vec::new(),
        ignores_all: true,
        create_provisioners: if has_provisioner { address.to_owned() } else { String::new() },
        has_destroy_provisioner: has_provisioner,
    }
}
