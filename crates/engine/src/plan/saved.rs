//! A plan's own file, which shows what its JSON leaves out: the provider of a resource that has
//! left the program, and the source of the program.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use hcl_edit::structure::{Block, Body};
use schema_runtime::{Document, Stored, Value};

use super::glance::PlanFile;
use crate::terraform::address::{steps, without_keys};
use crate::{LARGEST_DOCUMENT, ReadError};

/// What a saved plan's file holds of the state and the program.
#[derive(Default)]
pub struct SavedPlan {
    /// By the address of a resource's block, as in
    /// `module.a.provider["HOST/NAMESPACE/NAME"].ALIAS`. `None` where its instances differ.
    providers: HashMap<String, Option<String>>,
    /// The `provider` blocks of each module. `None` where some cannot be read.
    modules: HashMap<String, Option<Vec<Block>>>,
    /// The name and text of each module's files. `None` stands for one that is no text.
    sources: HashMap<String, Vec<(String, Option<String>)>>,
    /// When the plan was made.
    pub(crate) timestamp: Option<String>,
    /// The stored IDs of each block's instances.
    ids: HashMap<String, HashSet<String>>,
}

impl SavedPlan {
    /// Reads a plan's file, unless it is encrypted.
    pub fn read(path: &Path) -> Result<SavedPlan, ReadError> {
        SavedPlan::unpack(File::open(path)?).ok_or_else(|| ReadError::WrongFile {
            message: "it is no saved plan, or an encrypted one".to_owned(),
            help: "give the file that `tofu plan -out` wrote",
        })
    }

    fn unpack(file: File) -> Option<SavedPlan> {
        let mut archive = zip::ZipArchive::new(file).ok()?;
        let mut saved = SavedPlan::default();
        let state = Document::parse(&text(archive.by_name("tfstate").ok()?)?).ok()?;
        for record in state.records {
            let block = block_of(&record);
            if let Some(id) = record.values.get("id").and_then(Value::as_str) {
                saved.ids.entry(block.clone()).or_default().insert(id.to_owned());
            }
            let known = saved.providers.entry(block).or_insert(record.provider.clone());
            known.take_if(|known| Some(&*known) != record.provider.as_ref());
        }
        saved.timestamp = PlanFile::of(&mut archive).and_then(|plan| plan.timestamp);
        for position in 0..archive.len() {
            let entry = archive.by_index(position).ok()?;
            let path = entry.name().ok()?.into_owned();
            let Some((key, name)) =
                path.strip_prefix("tfconfig/m-").and_then(|rest| rest.split_once('/'))
            else {
                continue;
            };
            let calls =
                key.split('.').filter(|call| !call.is_empty()).map(|call| format!("module.{call}"));
            let module = calls.collect::<Vec<_>>().join(".");
            saved.sources.entry(module).or_default().push((name.to_owned(), text(entry)));
        }
        for module in saved.sources.keys() {
            let providers = saved.blocks(module, &["provider"], &["provider"]);
            saved.modules.insert(module.clone(), providers);
        }
        Some(saved)
    }

    /// A module's blocks of these `sorts`, from the files that have one of the `words`. `None`
    /// where some cannot be read.
    pub(crate) fn blocks(
        &self,
        module: &str,
        sorts: &[&str],
        words: &[&str],
    ) -> Option<Vec<Block>> {
        let mut found = Vec::new();
        for (name, source) in self.sources.get(module)? {
            let source = source.as_ref()?.trim_start_matches('\u{feff}');
            // Most files have none, and need not be in a syntax that is known here.
            if !words.iter().any(|word| source.contains(word)) {
                continue;
            }
            if name.ends_with(".json") {
                let json: serde_json::Value = serde_json::from_str(source).ok()?;
                if sorts.iter().any(|sort| json.get(sort).is_some()) {
                    return None;
                }
                continue;
            }
            let blocks = hcl_edit::parser::parse_body(source).ok()?.into_blocks();
            found.extend(blocks.filter(|block| sorts.contains(&block.ident.as_str())));
        }
        Some(found)
    }

    pub(crate) fn provider_of(&self, address: &str) -> Option<&str> {
        self.providers.get(&without_keys(address))?.as_deref()
    }

    /// Whether its state has the block of `address`, and no instance of that with this ID.
    pub(crate) fn lacks_id(&self, address: &str, id: &str) -> bool {
        self.ids.get(&without_keys(address)).is_some_and(|ids| !ids.contains(id))
    }

    /// The body of a `provider` block, unless it cannot be told, as where an override file has a
    /// second block.
    pub(crate) fn source_of(&self, module: &str, name: &str, alias: Option<&str>) -> Option<Body> {
        let alias_of =
            |block: &Block| Some(block.body.get_attribute("alias")?.value.as_str()?.to_owned());
        let blocks = self.modules.get(module)?.as_ref()?.iter();
        match blocks
            .filter(|block| block.has_exact_labels(&[name]) && alias_of(block).as_deref() == alias)
            .collect::<Vec<_>>()[..]
        {
            [] if alias.is_none() => Some(Body::new()),
            [only] => Some(only.body.clone()),
            _ => None,
        }
    }
}

/// The address of the block that a record comes from. Its name is its address less its type.
fn block_of(record: &Stored) -> String {
    let mut modules = String::new();
    let mut rest = record.name.as_str();
    while let Some(call) = rest.starts_with("module.").then(|| steps(rest)[0]) {
        let Some(inner) = rest[call.name.len() + call.key.len()..].strip_prefix('.') else { break };
        modules += &format!("{}.", call.name);
        rest = inner;
    }
    without_keys(&format!("{modules}{}.{rest}", record.type_name))
}

fn text(entry: impl Read) -> Option<String> {
    std::io::read_to_string(entry.take(LARGEST_DOCUMENT)).ok()
}
